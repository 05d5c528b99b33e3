"""The Explore tab's studies. They describe all rows, and train no model of the comparison."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.explore import aspects, shared, topics

__getattr__ = lazy.modules_of(__name__)
