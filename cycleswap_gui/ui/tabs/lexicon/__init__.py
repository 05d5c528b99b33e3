"""The Lexicon tab."""

from cycleswap_gui.ui.tabs.lexicon.fit import FitView
from cycleswap_gui.ui.tabs.lexicon.inspector import InspectorView
from cycleswap_gui.ui.tabs.lexicon.pricing import PricingView
from cycleswap_gui.ui.tabs.lexicon.scorers import HardCasesView, ScorersView
from cycleswap_gui.ui.tabs.lexicon.wordlist import WordListView

VIEWS = (InspectorView, PricingView, WordListView, FitView, ScorersView, HardCasesView)
