"""Is a row like those that a model learned from? If not, its test errors say nothing about that row.

Each check below runs only for a model that the problem can harm. An unknown word harms a bag of words, but it does not
harm a keyword flag, a sentiment score or Meaning.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus, corpus_of
from cycleswap_gui.engine.language.vocabulary import PLAIN, Counts, Sparse, Tokeniser, counts_of
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import BLANK, Column, Floats, Indices, Mask, coded, numbers, sampled
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress

USUAL = 0.05
"""What this share of the training rows have is no reason for a warning: a blank, a value of their own, a language."""
UNKNOWN_SHARE = 0.06
"""A text with a smaller share of unknown words is never unlike the others, even if they have none at all."""
NEW_PAIR_SHARE = 0.25
"""The same for pairs of known words that stand side by side in no training text."""
PAIRS = Tokeniser(pairs=True, within_sentences=True)
REPEATS, REPEATED_SHARE = 4, 0.15
"""A word is repeated if a text has it this many times, and it is this share of the text."""
FOREIGN_LETTERS = 4
"""So many letters of another script can be a whole phrase in Chinese."""
MARGIN = 0.05
"""A number may be this share of the training range beyond it."""
_BLANK = "The value of {} is blank, but it is never blank in the training rows."

Kind = Literal["blank", "language", "repeated", "long", "unknown", "new_use", "far", "negated", "value"]


class RowWarning(NamedTuple):
    kind: Kind
    sentence: str


Found = Iterator[tuple[int | np.integer, Kind, str]]
"""A place among the rows, and the warning for it."""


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


@cached
def _known_pairs(model: Model, column: Column, progress: Progress) -> tuple[set[str], float]:
    """The training texts' pairs of neighbouring words, and the largest usual share of pairs that no other text has."""
    counts = counts_of(corpus_of(column, progress), PAIRS, progress)
    matrix, is_pair = counts.rows(model.train), _is_pair(counts)
    texts_with = matrix.getnnz(axis=0)
    own_share = _unknown_share(_sums(matrix, is_pair & (texts_with == 1)), _sums(matrix, is_pair))
    return set(counts.names[is_pair & (texts_with > 0)]), max(NEW_PAIR_SHARE, np.quantile(own_share, 0.995))


def _is_pair(counts: Counts) -> Mask:
    return np.array([" " in name for name in counts.names], bool)


@dataclass(frozen=True, eq=False)
class _TextChecks:
    """The checks of some rows' texts in one column. Each gives the rest of a sentence that starts with "The text"."""

    model: Model
    source: Column
    """The column that the model was fitted on."""
    column: Column
    rows: Indices
    progress: Progress

    def run(self) -> Found:
        """A row's first warning is its main one."""
        blocks = self.model.blocks_of(self.source)
        needs_known_words = any(block.needs_known_words for block in blocks)
        grows_with_length = any(block.grows_with_length for block in blocks)

        yield from self._blank()
        yield from self._other_language()
        if needs_known_words or grows_with_length:
            yield from self._repeated_word()
        if grows_with_length:
            yield from self._too_long()
        for block in blocks:
            yield from (
                each
                for each in block.misread(self.column, self.rows, self.progress)
                if self._words[each.place]
            )
        if needs_known_words and not self.model.plan.recipe.knows_new_words:
            yield from self._unknown_words()
            yield from self._new_use()

    @cached_property
    def _known(self) -> KnownTexts:
        return known_texts(self.model, self.source, self.progress)

    @cached_property
    def _corpus(self) -> Corpus:
        return corpus_of(self.column, self.progress)

    @cached_property
    def _counts(self) -> Counts:
        return counts_of(self._corpus, PLAIN, self.progress)

    @cached_property
    def _matrix(self) -> Sparse:
        """Word counts, of shape (rows, words)."""
        return self._counts.rows(self.rows)

    @cached_property
    def _most_in_training(self) -> Floats:
        """For each word: the most times that one training text has it."""
        return np.array([self._known.most.get(word, 0) for word in self._counts.names])

    @cached_property
    def _words(self) -> Floats:
        """For each row: its number of words."""
        return _sums(self._matrix)

    @cached_property
    def _unknown(self) -> Floats:
        """For each row: its number of words that no training text has."""
        return _sums(self._matrix, self._most_in_training == 0)

    def _blank(self) -> Found:
        if self._known.blank < USUAL:
            for n in np.flatnonzero(self._words == 0):
                yield n, "blank", "has no words." if self._corpus.at(self.rows[n]).strip() else "is blank."

    def _other_language(self) -> Found:
        learned_english, learned_foreign = self._known.foreign < USUAL, self._known.foreign > 1 - USUAL
        share = _unknown_share(self._unknown, self._words)
        for n in np.flatnonzero(share > min(self._known.unknown_limit, 0.5)):
            whole = self._corpus.at(self.rows[n])
            start = whole[:300]
            if (learned_english and text.is_foreign(start)) or (learned_foreign and start.isascii()):
                yield n, "language", "seems to be in another language than the training texts."
            elif learned_english and text.in_other_scripts(whole) >= FOREIGN_LETTERS:
                yield n, "language", "is partly in another language than the training texts."

    def _repeated_word(self) -> Found:
        cells = self._matrix.tocoo()
        often = cells.data >= REPEATS
        for n, word, times in zip(cells.row[often], cells.col[often], cells.data[often], strict=True):
            if times > 2 * self._most_in_training[word] and times >= REPEATED_SHARE * self._words[n]:
                yield n, "repeated", f"repeats {wording.quoted(self._counts.names[word])} {times:,.0f} times."

    def _too_long(self) -> Found:
        usual = f"A usual training text has {self._known.usual_length:,.0f}."
        for n in np.flatnonzero(self._words > self._known.length_limit):
            yield n, "long", f"is much too long, with {self._words[n]:,.0f} words. {usual}"

    def _unknown_words(self) -> Found:
        for n in np.flatnonzero(_unknown_share(self._unknown, self._words) > self._known.unknown_limit):
            columns = self._matrix[n].indices
            unknown = self._counts.names[columns[self._most_in_training[columns] == 0]]
            yield n, "unknown", f"has words that this model has never seen{self._examples(n, unknown)}."

    def _new_use(self) -> Found:
        """A model that saw "barely" only in "barely used" takes "barely rides" for praise.

        This can happen unnoticed only if the training texts repeat a few set sentences. Where they have words of their
        own, they have new uses too, and the test errors allow for those.
        """
        if self._known.unknown_limit > UNKNOWN_SHARE:
            return
        known_pairs, limit = _known_pairs(self.model, self.source, self.progress)
        counts = counts_of(self._corpus, PAIRS, self.progress)
        matrix, is_pair = counts.rows(self.rows), _is_pair(counts)
        is_new = is_pair & np.array([name not in known_pairs for name in counts.names], bool)
        for n in np.flatnonzero(_unknown_share(_sums(matrix, is_new), _sums(matrix, is_pair)) > limit):
            columns = matrix[n].indices
            examples = self._examples(n, counts.names[columns[is_new[columns]]], most=2)
            yield n, "new_use", f"uses words in a way that is new to this model{examples}."

    def _examples(self, n: int | np.integer, terms: Iterable[str], most: int = 3) -> str:
        """The longest of the terms that stand in this row's text just so, after a colon."""
        whole = text.lower(self._corpus.at(self.rows[n]))
        shown = sorted((term for term in terms if term in whole), key=len, reverse=True)
        return f": {wording.joined([wording.quoted(term) for term in shown], most)}" if shown else ""


@cached
def _known_levels(model: Model, column: Column) -> tuple[set[str], bool]:
    """A category's training values, and whether it is usual for a row to have one of its own."""
    levels, codes = coded(column)
    sizes = np.bincount(codes[model.train], minlength=len(levels))
    return set(levels[sizes > 0]), (sizes == 1).sum() >= USUAL * len(model.train)


def _check_levels(model: Model, source: Column, column: Column, rows: Indices, name: str) -> Found:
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


def _check_numbers(model: Model, source: Column, column: Column, rows: Indices, name: str) -> Found:
    low, high, known, has_blanks = _known_numbers(model, source)
    values, unread = numbers(column)[rows], dict(column.unread)
    for n in np.flatnonzero(np.isnan(values)):
        if rows[n] in unread:
            yield n, "value", f"{wording.quoted(unread[rows[n]])} in {name} is not a {source.kind}."
        elif not has_blanks:
            yield n, "value", _BLANK.format(name)
    for n in np.flatnonzero((values < low) | (values > high)):
        yield n, "value", f"The value of {name} is outside the training rows' range of {known}."


def warnings_for(
    model: Model, inputs: Inputs, rows: Indices, progress: Progress
) -> list[tuple[RowWarning, ...]]:
    """For each row, the main warning about each column that the model reads. Texts come first."""
    texts = model.reads(texts=True)
    warnings: list[dict[str, RowWarning]] = [{} for _ in rows]
    for source in texts:
        subject = f"The text in {wording.quoted(source.title)}" if len(texts) > 1 else "The text"
        for n, kind, problem in _TextChecks(model, source, inputs[source.name], rows, progress).run():
            warnings[n].setdefault(source.name, RowWarning(kind, f"{subject} {problem}"))
    for source in model.reads(texts=False):
        check = _check_levels if source.values.dtype == object else _check_numbers
        for n, kind, sentence in check(
            model, source, inputs[source.name], rows, wording.quoted(source.title)
        ):
            warnings[n].setdefault(source.name, RowWarning(kind, sentence))
    return [tuple(of_row.values()) for of_row in warnings]
