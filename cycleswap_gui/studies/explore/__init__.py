"""The Explore tab's studies. They describe all rows, and train no model of the comparison."""

from cycleswap_gui.studies.explore.aspect_view import AspectsPanel, aspects
from cycleswap_gui.studies.explore.measure_view import measure
from cycleswap_gui.studies.explore.shared import ExplorePanel
from cycleswap_gui.studies.explore.topic_view import TopicsPanel, topics
from cycleswap_gui.studies.explore.word_view import words

__all__ = ["AspectsPanel", "ExplorePanel", "TopicsPanel", "aspects", "measure", "topics", "words"]
