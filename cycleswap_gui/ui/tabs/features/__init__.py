"""The Features tab."""

from cycleswap_gui.ui.tabs.features.build import BuildView, WordsView
from cycleswap_gui.ui.tabs.features.flags import FlagsView

VIEWS = (BuildView, FlagsView, WordsView)
