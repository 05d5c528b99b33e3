"""What lessons work out."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching import facts, handout, key, lesson, students_copy, typed_numbers

__getattr__ = lazy.modules_of(__name__)
