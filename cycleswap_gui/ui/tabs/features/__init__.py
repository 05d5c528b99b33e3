"""The Features tab."""

from cycleswap_gui.ui.tabs.features.build import BuildView, FollowView, WordsView
from cycleswap_gui.ui.tabs.features.flags import FlagsView
from cycleswap_gui.ui.tabs.features.proxies import ProxiesView

VIEWS = (BuildView, FlagsView, WordsView, FollowView, ProxiesView)
