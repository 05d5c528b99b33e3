"""What lessons work out."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching import facts, gradebook, handout, key, lesson, marking, students_copy

__getattr__ = lazy.modules_of(__name__)
