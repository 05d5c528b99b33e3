"""Which sentences mention an aspect, and how they sound."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.content.aspects import presets
from cycleswap_gui.engine.arrays import distinct_places, largest
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.chinese import CHINESE_STOP_WORDS
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.flags import flagged
from cycleswap_gui.engine.language.vocabulary import STOP_WORDS
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.progress import Progress, paced, silent
from cycleswap_gui.workspace import Flag
from cycleswap_gui.workspace.explore import Aspect

SAMPLE = 300
FITTING_SHARE = 0.02
"""A preset fits if three quarters of its aspects are each in this share of the texts."""
STARTERS = 6
NO_ASPECTS = STOP_WORDS | CHINESE_STOP_WORDS | text.NEGATIONS | {"没有", "沒有", "不是"}


def flag_of(aspect: Aspect) -> Flag:
    return Flag(aspect.name, aspect.words)


@dataclass(frozen=True, eq=False)
class AspectMentions:
    """What the texts say of one aspect."""

    rows: Indices
    """The rows that mention it."""
    sentiment: float
    """The mean over every sentence that mentions it."""
    examples: list[tuple[int, str, float]]
    """Row, sentence and score, evenly spread from the most negative sentence to the most positive."""


@cached
def aspect_mentions(
    words: str, corpus: Corpus, rows: Indices, scoring: Scoring, progress: Progress
) -> AspectMentions:
    runs, sentences = corpus.sentences(progress)
    holds = flagged(Flag("", words), sentences, progress)
    counts = runs.sums(holds)[corpus.of_row[rows]]
    mentioning = rows[counts > 0]
    if not len(mentioning):
        return AspectMentions(mentioning, np.nan, [])
    scores, wanted = np.zeros(len(holds)), [sentences.at(n) for n in np.flatnonzero(holds).tolist()]
    scores[holds] = list(map(scoring.function(), paced(wanted, "Scoring sentences", progress)))
    sentiment = runs.sums(scores)[corpus.of_row[rows]].sum() / counts.sum()

    row_of_text = np.full(len(corpus.texts), -1)
    row_of_text[corpus.of_row[mentioning]] = mentioning
    owners = row_of_text[runs.owners()]
    places = np.flatnonzero(holds[runs.ids] & (owners >= 0))
    places = places[distinct_places(runs.ids[places])]
    places = places[np.argsort(scores[runs.ids[places]], kind="stable")]
    shown = places[np.unique(np.linspace(0, len(places) - 1, 12).round().astype(int))]
    return AspectMentions(
        mentioning, sentiment, [(owners[n], sentences.at(runs.ids[n]), scores[runs.ids[n]]) for n in shown]
    )


@cached
def usual_aspects(corpus: Corpus, progress: Progress) -> tuple[Aspect, ...]:
    """The preset that the texts mention most or, if none fits, their commonest words to start from."""
    step = -(-len(corpus.texts) // SAMPLE)
    sample = Corpus([each[:2_000] for each in corpus.texts[::step]], silent)
    fits = [
        np.quantile([flagged(flag_of(aspect), sample, progress).mean() for aspect in preset.aspects], 0.25)
        for preset in presets()
    ]
    if max(fits) >= FITTING_SHARE:
        return presets()[int(np.argmax(fits))].aspects
    used = [
        word for each in paced(sample.texts, "Counting words", progress) for word in set(text.tokens(each))
    ]
    words, counts = np.unique([word for word in used if _could_be_aspect(word)], return_counts=True)
    return tuple(Aspect(str(word), str(word)) for word in words[largest(counts, STARTERS)])


def _could_be_aspect(word: str) -> bool:
    long_enough = (2 if text.HAS_UNSPACED.match(word) else 4) <= len(word) <= 30
    return long_enough and text.is_letters(word) and word not in NO_ASPECTS
