"""VADER's four scores for many texts."""

from collections.abc import Sequence

from cycleswap_gui.content.lexicon import ratings
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.sentiment.vader import Vader
from cycleswap_gui.progress import Progress, paced


def score_all(texts: Sequence[str], progress: Progress) -> list[dict[str, float]]:
    """Return each text's neg, neu, pos and compound, with the original lexicon. A repeated text is scored once."""
    corpus = Corpus(texts, progress)
    vader = Vader(ratings())
    distinct = [vader.polarity_scores(text) for text in paced(corpus.texts, "Scoring sentiment", progress)]
    return [distinct[index] for index in corpus.of_row]
