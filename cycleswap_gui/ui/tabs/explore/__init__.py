"""The Explore tab."""

from cycleswap_gui.ui.tabs.explore.aspects import AspectsView
from cycleswap_gui.ui.tabs.explore.measure import MeasureView
from cycleswap_gui.ui.tabs.explore.words import TopicsView, WordsView

VIEWS = (WordsView, TopicsView, AspectsView, MeasureView)
