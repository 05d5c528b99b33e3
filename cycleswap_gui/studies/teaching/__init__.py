"""What lessons calculate: live results, the result of a step, answer keys, handouts and the copy for students."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching import (
        handout,
        key,
        lesson,
        live_results,
        students_copy,
        typed_numbers,
    )

__getattr__ = lazy.modules_of(__name__)
