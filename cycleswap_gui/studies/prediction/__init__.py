"""Predicting for rows and texts that no model has seen, and explaining each prediction."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.prediction import game, new_rows, predicting

__getattr__ = lazy.modules_of(__name__)
