"""The Models tab's studies."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.models import (
        compare,
        predict_from_a_text,
        predict_new_rows,
        search,
        threshold,
        tuning,
    )

__getattr__ = lazy.modules_of(__name__)
