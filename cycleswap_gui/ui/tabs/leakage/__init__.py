"""The Leakage tab."""

from cycleswap_gui.ui.tabs.leakage.archive import ArchiveView

VIEWS = (ArchiveView,)
