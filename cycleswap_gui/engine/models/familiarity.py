"""Is a row like those that a model learned from? If not, its test errors say nothing about that row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import text
from cycleswap_gui.engine.corpus import corpus_of
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import BLANK, Column, Floats, Indices, Mask, coded, numbers, sampled
from cycleswap_gui.engine.vocabulary import PLAIN, Sparse, counts_of
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress

USUAL = 0.05
"""What this share of the training rows have is no reason for a warning: a blank, a value of their own, a language."""
UNKNOWN_SHARE = 0.06
"""A text with a smaller share of unknown words is never unlike the others, even if they have none at all."""
REPEATS, REPEATED_SHARE = 4, 0.15
FOREIGN_LETTERS = 4
"""So many letters of another script can be a whole phrase in Chinese."""
MARGIN = 0.05
"""A number may be this share of the training range beyond it."""
_BLANK = "The value of {} is blank, but it is never blank in the training rows."

Kind = Literal["blank", "language", "repeated", "long", "unknown", "far", "value"]


class Oddity(NamedTuple):
    kind: Kind
    sentence: str


Found = Iterator[tuple[int | np.integer, Kind, str]]
"""A place among the rows, and what is odd there."""


@dataclass(frozen=True, eq=False)
class KnownTexts:
    """What one column's training texts are like."""

    most: dict[str, float]
    """Each of their words, and the most times that one text has it."""
    unknown_limit: float
    """Left out in turn, only 1 training text in 200 has a larger share of words that no other has."""
    usual_length: float
    length_limit: float
    blank: float
    foreign: float


def _sums(counts: Sparse, chosen: Mask | None = None) -> Floats:
    return counts @ (np.ones(counts.shape[1]) if chosen is None else chosen.astype(float))


def _unknown_share(unknown: Floats, words: Floats) -> Floats:
    """One word in two says less than ten in twenty."""
    return unknown / (words + 1)


@cached
def known_texts(model: Model, column: Column, progress: Progress) -> KnownTexts:
    """Models with the same training rows share it. Found by the model, those rows need not be hashed for each key press."""
    return _known_texts(column, model.train, progress)


@cached
def _known_texts(column: Column, train: Indices, progress: Progress) -> KnownTexts:
    corpus = corpus_of(column, progress)
    counts = counts_of(corpus, PLAIN, progress)
    matrix, most = counts.rows(train), np.zeros(len(counts.names))
    np.maximum.at(most, matrix.indices, matrix.data)
    words, own = _sums(matrix), _sums(matrix, matrix.getnnz(axis=0) == 1)
    written = words > 0
    some = [text.is_foreign(corpus.at(row)[:300]) for row in sampled(train[written], 200)]
    return KnownTexts(
        dict(zip(counts.names[most > 0], most[most > 0].tolist(), strict=True)),
        max(UNKNOWN_SHARE, np.quantile(_unknown_share(own, words), 0.995)),
        float(np.median(words[written])) if some else 0,
        2 * np.quantile(words, 0.99),
        1 - written.mean(),
        sum(some) / max(len(some), 1),
    )


def _odd_texts(
    model: Model, source: Column, column: Column, rows: Indices, name: str, progress: Progress
) -> Found:
    """A row's first oddity is its main one."""
    known, corpus = known_texts(model, source, progress), corpus_of(column, progress)
    counts = counts_of(corpus, PLAIN, progress)
    matrix, most = counts.rows(rows), np.array([known.most.get(word, 0) for word in counts.names])
    words, unknown = _sums(matrix), _sums(matrix, most == 0)
    share = _unknown_share(unknown, words)

    for n in np.flatnonzero((words == 0) & (known.blank < USUAL)):
        yield n, "blank", f"{name} {'has no words' if corpus.at(rows[n]).strip() else 'is blank'}."
    for n in np.flatnonzero(share > min(known.unknown_limit, 0.5)):
        whole = corpus.at(rows[n])
        start = whole[:300]
        if start.isascii() if known.foreign > 1 - USUAL else known.foreign < USUAL and text.is_foreign(start):
            yield n, "language", f"{name} seems to be in another language than the training texts."
        elif known.foreign < USUAL and text.in_other_scripts(whole) >= FOREIGN_LETTERS:
            yield n, "language", f"{name} is partly in another language than the training texts."
    for at in np.flatnonzero(matrix.data >= REPEATS):
        times, word, n = matrix.data[at], matrix.indices[at], np.searchsorted(matrix.indptr, at, "right") - 1
        if times > 2 * most[word] and times >= REPEATED_SHARE * words[n]:
            yield n, "repeated", f"{name} repeats {wording.quoted(counts.names[word])} {times:,.0f} times."
    for n in np.flatnonzero(words > known.length_limit):
        usual = f"A usual training text has {known.usual_length:,.0f}."
        yield n, "long", f"{name} is much too long, with {words[n]:,.0f} words. {usual}"
    blocks = (block for block in model.blocks if block.column is source)
    judged = [far for block in blocks if (far := block.off_topic(column, rows, progress)) is not None]
    for n in np.flatnonzero(np.any(judged, axis=0) & (words > 0)):
        yield n, "far", f"{name} has a very different meaning from the training texts."
    for n in np.flatnonzero((share > known.unknown_limit) & (not judged)):
        new = f"{unknown[n]:,.0f} of its {words[n]:,.0f}" if unknown[n] < words[n] else "any of its"
        said = f"{name} is different from the training texts: the model has never seen {new} words."
        yield n, "unknown", said


@cached
def _known_levels(model: Model, column: Column) -> tuple[set[str], bool]:
    """A category's training values, and whether it is usual for a row to have one of its own."""
    levels, codes = coded(column)
    sizes = np.bincount(codes[model.train], minlength=len(levels))
    return set(levels[sizes > 0]), (sizes == 1).sum() >= USUAL * len(model.train)


def _odd_levels(model: Model, source: Column, column: Column, rows: Indices, name: str) -> Found:
    seen, often_new = _known_levels(model, source)
    for n, value in enumerate(() if often_new else column.values[rows]):
        if (value or BLANK) not in seen:
            said = f"No training row has the value {wording.quoted(value)} in {name}."
            yield n, "value", said if value else _BLANK.format(name)


@cached
def _known_numbers(model: Model, column: Column) -> tuple[float, float, str, bool]:
    """The limits, the training range in words, and whether any training row is blank."""
    known = numbers(column)[model.train]
    ends = [np.nanargmin(known), np.nanargmax(known)]
    (low, high), values = known[ends], column.values[model.train[ends]]
    margin = MARGIN * (high - low)
    shown = wording.change(low, high, column.unit) if column.unit else map(column.show, values)
    return low - min(margin, abs(low) / 2), high + margin, " to ".join(shown), bool(np.isnan(known).any())


def _odd_numbers(model: Model, source: Column, column: Column, rows: Indices, name: str) -> Found:
    low, high, known, has_blanks = _known_numbers(model, source)
    values, unread = numbers(column)[rows], dict(column.unread)
    for n in np.flatnonzero(np.isnan(values)):
        if rows[n] in unread:
            yield n, "value", f"{wording.quoted(unread[rows[n]])} in {name} is not a {source.kind}."
        elif not has_blanks:
            yield n, "value", _BLANK.format(name)
    for n in np.flatnonzero((values < low) | (values > high)):
        yield n, "value", f"The value of {name} is outside the training rows' range of {known}."


def oddities(model: Model, inputs: Inputs, rows: Indices, progress: Progress) -> list[tuple[Oddity, ...]]:
    """For each row, the main oddity of each column that the model reads. Texts come first."""
    found: list[tuple[Oddity, ...]] = [()] * len(rows)
    texts = model.reads(texts=True)
    for source in (*texts, *model.reads(texts=False)):
        column, name = inputs[source.name], wording.quoted(source.title)
        if source in texts:
            name = "The text" + f" in {name}" * (len(texts) > 1)
            odd = _odd_texts(model, source, column, rows, name, progress)
        else:
            find = _odd_levels if source.values.dtype == object else _odd_numbers
            odd = find(model, source, column, rows, name)
        main = {n: Oddity(kind, sentence) for n, kind, sentence in reversed(list(odd))}
        for n, oddity in main.items():
            found[n] += (oddity,)
    return found
