"""The Lexicon tab."""

from cycleswap_gui.ui.tabs.lexicon.fit import FitView

VIEWS = (FitView,)
