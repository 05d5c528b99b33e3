"""The Leakage tab."""

from cycleswap_gui.ui.tabs.leakage.archive import ArchiveView
from cycleswap_gui.ui.tabs.leakage.findings import FindingsView
from cycleswap_gui.ui.tabs.leakage.hunt import HuntView
from cycleswap_gui.ui.tabs.leakage.rules import RulesView

VIEWS = (ArchiveView, FindingsView, RulesView, HuntView)
