"""The Data tab's studies."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.data import cleaning, grids, left_out, opening, outline, picture

__getattr__ = lazy.modules_of(__name__)
