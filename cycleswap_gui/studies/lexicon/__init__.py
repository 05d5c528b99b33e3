"""The Lexicon tab's studies."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.lexicon import all_rated_words, describe_this_bike, scores, try_a_text

__getattr__ = lazy.modules_of(__name__)
