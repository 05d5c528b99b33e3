"""Is a new row like those that a model learned from? If not, the model's test errors say nothing about that row.

Each check below runs only for a model that the problem can harm. An unknown word harms a bag of words, but it does not
harm a keyword flag, a sentiment score or Meaning.

Throughout, `source` is a column as the model was fitted on it, and `column` is the same column in the new table.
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

USUAL_SHARE = 0.05
"""What this share of the training rows have is no reason for a warning: a blank, a value of their own, a language."""
USUAL_QUANTILE = 0.995
"""A text's share of unknown words, or of new pairs, is unusual if it is above this quantile of the training texts'."""
LEAST_UNKNOWN_SHARE = 0.06
"""A text with a smaller share of unknown words is never unlike the others, even if they have none at all."""
LEAST_NEW_PAIR_SHARE = 0.25
"""The same for pairs of words that stand side by side in no training text."""
PAIRS = Tokeniser(pairs=True, within_sentences=True)
FEWEST_REPEATS = 4
REPEATED_SHARE = 0.15
"""A word is repeated if a text has it FEWEST_REPEATS times, and it is this share of the text."""
LONG_QUANTILE = 0.99
"""A text is much too long if it has over twice as many words as this quantile of the training texts."""
MOSTLY_UNKNOWN = 0.5
"""With a larger share of unknown words, a text's language is checked even if such a share is usual."""
FOREIGN_LETTERS = 4
"""So many letters of another script can be a whole phrase in Chinese."""
TEXTS_FOR_LANGUAGE = 200
CHARACTERS_FOR_LANGUAGE = 300
"""A language is judged from so many characters at the start of a text."""
RANGE_MARGIN = 0.05
"""A number may be this share of the training range beyond it."""

Kind = Literal["blank", "language", "repeated", "long", "unknown", "new_use", "far", "negated", "value"]


class RowWarning(NamedTuple):
    """One way in which a row is unlike the training rows."""

    kind: Kind
    sentence: str


Warnings = Iterator[tuple[int | np.integer, RowWarning]]
"""Each is a place among the rows that are checked, and a warning for that row."""


@dataclass(frozen=True, eq=False)
class KnownTexts:
    """What one column's training texts are like."""

    highest_counts: dict[str, float]
    """Each of their words, and the most times that one text has it."""
    unknown_limit: float
    """A share of unknown words that only 1 training text in 200 exceeds, when it is compared with the others."""
    usual_length: float
    """The median number of words."""
    length_limit: float
    blank_share: float
    foreign_share: float
    """The share of the texts that seem not to be English."""


def _row_sums(counts: Sparse, columns: Mask | None = None) -> Floats:
    """Return each row's total in a sparse matrix of word counts: over all words, or over those that `columns` chooses."""
    return counts @ (np.ones(counts.shape[1]) if columns is None else columns.astype(float))


def _smoothed_share(part: Floats, whole: Floats) -> Floats:
    """Return part ÷ (whole + 1). The 1 makes a short text count for less: one word in two says less than ten in twenty."""
    return part / (whole + 1)


@cached
def known_texts(model: Model, column: Column, progress: Progress) -> KnownTexts:
    """Describe the texts that a model learned from in one column: their words, their length and their language.

    The result is cached by the model as well as by its rows, so that the rows need not be hashed for each key press.
    """
    return _known_texts(column, model.train, progress)


@cached
def _known_texts(column: Column, train: Indices, progress: Progress) -> KnownTexts:
    """Describe a column's texts in the training rows: their words, their length and their language.

    A word that only one training text has would be unknown if that text were new. So those words show how many unknown
    words a usual new text has (leave-one-out).
    """
    corpus = corpus_of(column, progress)
    counts = counts_of(corpus, PLAIN, progress)
    matrix = counts.rows(train)
    highest_counts = np.zeros(len(counts.names))
    np.maximum.at(highest_counts, matrix.indices, matrix.data)
    is_known = highest_counts > 0

    lengths = _row_sums(matrix)
    has_words = lengths > 0
    unique_share = _smoothed_share(_row_sums(matrix, matrix.getnnz(axis=0) == 1), lengths)
    is_foreign = [
        text.is_foreign(corpus.at(row)[:CHARACTERS_FOR_LANGUAGE])
        for row in sampled(train[has_words], TEXTS_FOR_LANGUAGE)
    ]
    return KnownTexts(
        highest_counts=dict(zip(counts.names[is_known], highest_counts[is_known].tolist(), strict=True)),
        unknown_limit=max(LEAST_UNKNOWN_SHARE, np.quantile(unique_share, USUAL_QUANTILE)),
        usual_length=float(np.median(lengths[has_words])) if has_words.any() else 0,
        length_limit=2 * np.quantile(lengths, LONG_QUANTILE),
        blank_share=1 - has_words.mean(),
        foreign_share=sum(is_foreign) / max(len(is_foreign), 1),
    )


@cached
def _known_pairs(model: Model, column: Column, progress: Progress) -> tuple[set[str], float]:
    """Return the training texts' pairs of neighbouring words, and the largest share of new pairs that is usual in a text.

    That share comes from the pairs that only one training text has, since those would be new if that text were.
    """
    counts = counts_of(corpus_of(column, progress), PAIRS, progress)
    matrix = counts.rows(model.train)
    is_pair = _is_pair(counts)
    texts_with_it = matrix.getnnz(axis=0)
    unique_share = _smoothed_share(
        _row_sums(matrix, is_pair & (texts_with_it == 1)), _row_sums(matrix, is_pair)
    )
    limit = max(LEAST_NEW_PAIR_SHARE, np.quantile(unique_share, USUAL_QUANTILE))
    return set(counts.names[is_pair & (texts_with_it > 0)]), limit


def _is_pair(counts: Counts) -> Mask:
    """Return, for each counted term, whether it is a pair of words and not a single word."""
    return np.array([" " in name for name in counts.names], bool)


@dataclass(frozen=True, eq=False)
class _TextChecks:
    """The checks of some new rows' texts in one column. `n` is always a place among `rows`."""

    model: Model
    source: Column
    """The column that the model was fitted on."""
    column: Column
    """The same column in the new table."""
    rows: Indices
    subject: str
    """What a warning calls the text: "The text", with its column's name if the model reads several."""
    progress: Progress

    def run(self) -> Warnings:
        """Yield the warnings of every check that concerns this model's features. A row's first one is its main one."""
        blocks = self.model.blocks_of(self.source)
        needs_known_words = any(block.needs_known_words for block in blocks)
        grows_with_length = any(block.grows_with_length for block in blocks)

        yield from self._blank()
        yield from self._other_language()
        if needs_known_words or grows_with_length:
            yield from self._repeated_word()
        if grows_with_length:
            yield from self._too_long()
        for block in blocks:  # a feature can have checks of its own, such as for a negated keyword
            for n, kind, problem in block.misread(self.column, self.rows, self.progress):
                if self._lengths[n] > 0:
                    yield n, RowWarning(kind, f"{self.subject} {problem}")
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
        """The new texts' word counts, of shape (n_rows, n_words)."""
        return self._counts.rows(self.rows)

    @cached_property
    def _highest_in_training(self) -> Floats:
        """For each word of the new texts: the most times that one training text has it."""
        return np.array([self._known.highest_counts.get(word, 0) for word in self._counts.names])

    @cached_property
    def _lengths(self) -> Floats:
        """For each row: its number of words."""
        return _row_sums(self._matrix)

    @cached_property
    def _unknown_shares(self) -> Floats:
        """For each row: the share of its words that no training text has."""
        return _smoothed_share(_row_sums(self._matrix, self._highest_in_training == 0), self._lengths)

    def _text(self, n: int | np.integer) -> str:
        """Return the text of the nth of the rows."""
        return self._corpus.at(self.rows[n])

    def _blank(self) -> Warnings:
        """Warn of texts with no words, unless 5% of the training texts have none either."""
        if self._known.blank_share >= USUAL_SHARE:
            return
        for n in np.flatnonzero(self._lengths == 0):
            if self._text(n).strip():
                yield n, RowWarning("blank", f"{self.subject} has no words.")
            else:
                yield n, RowWarning("blank", f"{self.subject} is blank.")

    def _other_language(self) -> Warnings:
        """Warn of texts with many unknown words, whose script or common short words belong to another language."""
        learned_english = self._known.foreign_share < USUAL_SHARE
        learned_another_language = self._known.foreign_share > 1 - USUAL_SHARE
        for n in np.flatnonzero(self._unknown_shares > min(self._known.unknown_limit, MOSTLY_UNKNOWN)):
            whole = self._text(n)
            start = whole[:CHARACTERS_FOR_LANGUAGE]
            if (learned_english and text.is_foreign(start)) or (learned_another_language and start.isascii()):
                sentence = f"{self.subject} seems to be in another language than the training texts."
                yield n, RowWarning("language", sentence)
            elif learned_english and text.in_other_scripts(whole) >= FOREIGN_LETTERS:
                sentence = f"{self.subject} is partly in another language than the training texts."
                yield n, RowWarning("language", sentence)

    def _repeated_word(self) -> Warnings:
        """Warn of a word that comes 4 times, is 15% of its text, and is over twice as frequent as in any training text."""
        cells = self._matrix.tocoo()
        often = cells.data >= FEWEST_REPEATS
        for n, word, times in zip(cells.row[often], cells.col[often], cells.data[often], strict=True):
            if times > 2 * self._highest_in_training[word] and times >= REPEATED_SHARE * self._lengths[n]:
                quoted = wording.quoted(self._counts.names[word])
                yield n, RowWarning("repeated", f"{self.subject} repeats {quoted} {times:,.0f} times.")

    def _too_long(self) -> Warnings:
        """Warn of texts with over twice the number of words that 99% of the training texts stay under."""
        for n in np.flatnonzero(self._lengths > self._known.length_limit):
            sentence = (
                f"{self.subject} is much too long, with {self._lengths[n]:,.0f} words. "
                f"A usual training text has {self._known.usual_length:,.0f}."
            )
            yield n, RowWarning("long", sentence)

    def _unknown_words(self) -> Warnings:
        """Warn of texts whose share of unknown words is over 6%, and higher than for 99.5% of the training texts."""
        for n in np.flatnonzero(self._unknown_shares > self._known.unknown_limit):
            words = self._matrix[n].indices
            unknown = self._counts.names[words[self._highest_in_training[words] == 0]]
            examples = self._examples(n, unknown, most=3)
            if examples:
                sentence = f"{self.subject} has words that this model has never seen: {examples}."
            else:
                sentence = f"{self.subject} has words that this model has never seen."
            yield n, RowWarning("unknown", sentence)

    def _new_use(self) -> Warnings:
        """Warn of texts in which over a quarter of the pairs of words are in no training text.

        A model that saw "barely" only in "barely used" takes "barely rides" for praise. This can happen unnoticed only
        if the training texts repeat a few set sentences. Where they have words of their own, they have new uses too,
        and the test errors allow for those.
        """
        has_set_sentences = self._known.unknown_limit <= LEAST_UNKNOWN_SHARE
        if not has_set_sentences:
            return
        known_pairs, limit = _known_pairs(self.model, self.source, self.progress)
        counts = counts_of(self._corpus, PAIRS, self.progress)
        matrix = counts.rows(self.rows)
        is_pair = _is_pair(counts)
        is_new_pair = is_pair & np.array([name not in known_pairs for name in counts.names], bool)
        new_shares = _smoothed_share(_row_sums(matrix, is_new_pair), _row_sums(matrix, is_pair))
        for n in np.flatnonzero(new_shares > limit):
            terms = matrix[n].indices
            examples = self._examples(n, counts.names[terms[is_new_pair[terms]]], most=2)
            if examples:
                sentence = f"{self.subject} uses words in a way that is new to this model: {examples}."
            else:
                sentence = f"{self.subject} uses words in a way that is new to this model."
            yield n, RowWarning("new_use", sentence)

    def _examples(self, n: int | np.integer, terms: Iterable[str], most: int) -> str:
        """Return, as a list in quotes, the longest of these terms that stand in the nth text exactly so; "" if none does."""
        whole = text.lower(self._text(n))
        longest_first = sorted((term for term in terms if term in whole), key=len, reverse=True)
        if not longest_first:
            return ""
        return wording.joined([wording.quoted(term) for term in longest_first], most)


def _blank_value(source: Column) -> RowWarning:
    """Return the warning for a blank cell in a column that is never blank in the training rows."""
    name = wording.quoted(source.title)
    return RowWarning("value", f"The value of {name} is blank, but it is never blank in the training rows.")


@cached
def _known_levels(model: Model, column: Column) -> tuple[set[str], bool]:
    """Return a category's values in the model's training rows, and whether 5% of those rows have one of their own."""
    levels, codes = coded(column)
    sizes = np.bincount(codes[model.train], minlength=len(levels))
    return set(levels[sizes > 0]), (sizes == 1).sum() >= USUAL_SHARE * len(model.train)


def _check_category(model: Model, source: Column, column: Column, rows: Indices) -> Warnings:
    """Warn of rows whose value in a new table's `column` is in no training row of `source`, unless new values are usual."""
    known, new_values_are_usual = _known_levels(model, source)
    if new_values_are_usual:
        return
    name = wording.quoted(source.title)
    for n, value in enumerate(column.values[rows]):
        if (value or BLANK) in known:
            continue
        if value:
            yield n, RowWarning("value", f"No training row has the value {wording.quoted(value)} in {name}.")
        else:
            yield n, _blank_value(source)


class _KnownNumbers(NamedTuple):
    """What one column's numbers or dates are like in the training rows."""

    lowest_usual: float
    highest_usual: float
    range_in_words: str
    has_blanks: bool


@cached
def _known_numbers(model: Model, column: Column) -> _KnownNumbers:
    """Describe a column of numbers or dates in the model's training rows. Values up to 5% beyond their range are usual.

    The lower margin is at most half the size of the lowest value, so that 0 is not usual for a price.
    """
    values = numbers(column)[model.train]
    extremes = [np.nanargmin(values), np.nanargmax(values)]
    low, high = values[extremes]
    margin = RANGE_MARGIN * (high - low)
    extreme_cells = column.values[model.train[extremes]]
    ends = wording.change(low, high, column.unit) if column.unit else map(column.show, extreme_cells)
    return _KnownNumbers(
        lowest_usual=low - min(margin, abs(low) / 2),
        highest_usual=high + margin,
        range_in_words=" to ".join(ends),
        has_blanks=bool(np.isnan(values).any()),
    )


def _check_numbers(model: Model, source: Column, column: Column, rows: Indices) -> Warnings:
    """Warn of rows whose number or date in a new table's `column` is unreadable, unusually blank, or out of range."""
    known = _known_numbers(model, source)
    name = wording.quoted(source.title)
    values = numbers(column)[rows]
    unreadable = dict(column.unread)
    for n in np.flatnonzero(np.isnan(values)):
        if rows[n] in unreadable:
            cell = wording.quoted(unreadable[rows[n]])
            yield n, RowWarning("value", f"{cell} in {name} is not a {source.kind}.")
        elif not known.has_blanks:
            yield n, _blank_value(source)
    out_of_range = f"The value of {name} is outside the training rows' range of {known.range_in_words}."
    for n in np.flatnonzero((values < known.lowest_usual) | (values > known.highest_usual)):
        yield n, RowWarning("value", out_of_range)


def warnings_for(
    model: Model, inputs: Inputs, rows: Indices, progress: Progress
) -> list[tuple[RowWarning, ...]]:
    """Check whether new rows are out of distribution: unlike the rows that a model learned from.

    A text can be blank, in another language, much too long, or full of repeated or unknown words. Another column can
    have a new category, a blank, or a number outside the training range. A model gets only the warnings that concern
    its own features.

    Parameters
    ----------
    model : Model
    inputs : dict of Column
        The new table's columns by name.
    rows : array of shape (n_rows,)
        Places in those columns.

    Returns
    -------
    list of n_rows tuples of RowWarning
        For each row, at most one warning about each column that the model reads. Texts come first.
    """
    by_row: list[dict[str, RowWarning]] = [{} for _ in rows]
    texts = model.reads(texts=True)
    for source in texts:
        subject = f"The text in {wording.quoted(source.title)}" if len(texts) > 1 else "The text"
        for n, warning in _TextChecks(model, source, inputs[source.name], rows, subject, progress).run():
            by_row[n].setdefault(source.name, warning)
    for source in model.reads(texts=False):
        check = _check_category if source.values.dtype == object else _check_numbers
        for n, warning in check(model, source, inputs[source.name], rows):
            by_row[n].setdefault(source.name, warning)
    return [tuple(by_column.values()) for by_column in by_row]
