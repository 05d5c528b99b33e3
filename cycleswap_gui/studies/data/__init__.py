"""The Data tab's studies."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.data import clean, cleaning, grids, opening, outline, picture

__getattr__ = lazy.modules_of(__name__)
