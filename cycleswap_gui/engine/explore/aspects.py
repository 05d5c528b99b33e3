"""Which sentences mention an aspect, such as a hotel's breakfast, and what their sentiment is."""

import math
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
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.progress import Progress, paced, silent
from cycleswap_gui.workspace import Flag
from cycleswap_gui.workspace.explore import Aspect

EXAMPLES = 12
SAMPLE_TEXTS = 300
SAMPLE_CHARACTERS = 2_000
"""The first aspects are chosen from the starts of up to SAMPLE_TEXTS texts."""
FITTING_SHARE = 0.02
"""A preset fits if three quarters of its aspects are each in this share of the texts."""
STARTING_WORDS = 6
"""If no preset fits, so many common words become the first aspects."""
SHORTEST_WORD = 4
SHORTEST_UNSPACED_WORD = 2
LONGEST_WORD = 30
NO_ASPECTS = STOP_WORDS | CHINESE_STOP_WORDS | text.NEGATIONS | {"没有", "沒有", "不是"}

Example = tuple[int, str, float]
"""A row, one of its sentences, and that sentence's sentiment score."""


def flag_of(aspect: Aspect) -> Flag:
    """Return an aspect as a keyword flag, since its words match by the same rules: in any case, at the start of a word."""
    return Flag(aspect.name, aspect.words)


@dataclass(frozen=True, eq=False)
class AspectMentions:
    """What the texts say about one aspect."""

    rows: Indices
    """The rows that mention it, whether as praise or as a complaint."""
    sentiment: float
    """The mean score over every sentence that mentions it."""
    examples: list[Example]
    """Evenly spread from the most negative sentence to the most positive."""


def _examples(
    corpus: Corpus, rows: Indices, mentions_it: Mask, scores: Floats, progress: Progress
) -> list[Example]:
    """Return up to 12 different sentences of these rows that mention an aspect, evenly spread over their sentiment.

    `mentions_it` and `scores` have an entry for each distinct sentence of the corpus.
    """
    sentences_of_texts, sentences = corpus.sentences(progress)
    row_of_text = np.full(len(corpus.texts), -1)
    row_of_text[corpus.of_row[rows]] = rows
    # These two have an entry for each sentence of each distinct text.
    row_of_use = row_of_text[sentences_of_texts.owners()]
    sentence_of_use = sentences_of_texts.ids

    uses = np.flatnonzero(mentions_it[sentence_of_use] & (row_of_use >= 0))
    uses = uses[distinct_places(sentence_of_use[uses])]
    uses = uses[np.argsort(scores[sentence_of_use[uses]], kind="stable")]
    even_steps = np.unique(np.linspace(0, len(uses) - 1, EXAMPLES).round().astype(int))
    return [
        (row_of_use[use], sentences.at(sentence_of_use[use]), scores[sentence_of_use[use]])
        for use in uses[even_steps]
    ]


@cached
def aspect_mentions(
    words: str, corpus: Corpus, rows: Indices, scoring: Scoring, progress: Progress
) -> AspectMentions:
    """Find the sentences that mention an aspect, and score their sentiment.

    Only those sentences are scored, because one review can praise the room and complain about the breakfast.

    Parameters
    ----------
    words : str
        The aspect's words or phrases, separated by commas. They match as a keyword flag's do.
    corpus : Corpus
        The texts of a column.
    rows : array of shape (n_rows,)
        The rows to read.
    scoring : Scoring
        The sentiment scorer.

    Returns
    -------
    AspectMentions
        Its sentiment is NaN if no row mentions the aspect.
    """
    sentences_of_texts, sentences = corpus.sentences(progress)
    mentions_it = flagged(Flag("", words), sentences, progress)
    text_of_row = corpus.of_row[rows]
    mentions_by_row = sentences_of_texts.sums(mentions_it)[text_of_row]
    mentioning_rows = rows[mentions_by_row > 0]
    if len(mentioning_rows) == 0:
        return AspectMentions(mentioning_rows, np.nan, [])

    to_score = [sentences.at(n) for n in np.flatnonzero(mentions_it).tolist()]
    scores = np.zeros(len(mentions_it))
    scores[mentions_it] = list(map(scoring.function(), paced(to_score, "Scoring sentences", progress)))
    sentiment = sentences_of_texts.sums(scores)[text_of_row].sum() / mentions_by_row.sum()
    examples = _examples(corpus, mentioning_rows, mentions_it, scores, progress)
    return AspectMentions(mentioning_rows, sentiment, examples)


def _could_be_aspect(word: str) -> bool:
    """Return whether a word could name a subject: it has only letters, a usual length, and is no stop word or negation."""
    shortest = SHORTEST_UNSPACED_WORD if text.HAS_UNSPACED.match(word) else SHORTEST_WORD
    return shortest <= len(word) <= LONGEST_WORD and text.is_letters(word) and word not in NO_ASPECTS


def _common_words(sample: Corpus, progress: Progress) -> list[str]:
    """Return the six words that could name a subject and are in the most texts of the sample."""
    once_for_each_text: list[str] = []
    for passage in paced(sample.texts, "Counting words", progress):
        once_for_each_text += filter(_could_be_aspect, set(text.tokens(passage)))
    words, counts = np.unique(once_for_each_text, return_counts=True)
    return [str(word) for word in words[largest(counts, STARTING_WORDS)]]


@cached
def usual_aspects(corpus: Corpus, progress: Progress) -> tuple[Aspect, ...]:
    """Choose the aspects to start with, before the user has written any.

    Parameters
    ----------
    corpus : Corpus
        The texts of a column. Up to 300 of them are read.

    Returns
    -------
    tuple of Aspect
        The built-in list, such as that for hotels, whose aspects the texts mention most. Three quarters of its aspects
        must each be in 2% of the texts. If no list fits, the texts' six most common words.
    """
    step = math.ceil(len(corpus.texts) / SAMPLE_TEXTS)
    sample = Corpus([passage[:SAMPLE_CHARACTERS] for passage in corpus.texts[::step]], silent)
    lower_quartiles = []
    for preset in presets():
        shares = [flagged(flag_of(aspect), sample, progress).mean() for aspect in preset.aspects]
        lower_quartiles.append(np.quantile(shares, 0.25))
    if max(lower_quartiles) >= FITTING_SHARE:
        return presets()[int(np.argmax(lower_quartiles))].aspects
    return tuple(Aspect(word, word) for word in _common_words(sample, progress))
