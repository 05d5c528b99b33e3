"""The Models tab."""

from cycleswap_gui.ui.tabs.models.compare import CompareView
from cycleswap_gui.ui.tabs.models.details import InsideView, ThresholdView, TuningView

VIEWS = (CompareView, InsideView, TuningView, ThresholdView)
