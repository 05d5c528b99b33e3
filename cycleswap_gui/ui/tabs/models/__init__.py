"""The Models tab."""

from cycleswap_gui.ui.tabs.models.compare import CompareView

VIEWS = (CompareView,)
