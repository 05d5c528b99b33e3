"""From a class's files to its marks: `collect`, then `marked`, then `Gradebook` and what it writes."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.marking import class_list, feedback, gradebook, marked_class, platforms, upload

__getattr__ = lazy.modules_of(__name__)
