"""Word counts for a whole column, made once. A fold's vocabulary is a choice of their columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from nltk.stem.snowball import EnglishStemmer
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.chinese import CHINESE, CHINESE_STOP_WORDS
from cycleswap_gui.engine.language.corpus import Corpus, RaggedStrings
from cycleswap_gui.engine.language.text import NEGATIONS
from cycleswap_gui.engine.linear import one_hot
from cycleswap_gui.engine.table import Floats, Indices, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, chunks, paced
from cycleswap_gui.workspace import USUAL_DEPTH, Recipe

Sparse = Any
WORDS_FOR_TREES = 2_000
"""Trees see only this many of the commonest words, which bounds their time and memory."""
RUN_SIZES = (3, 4)

STOP_WORDS: frozenset[str] = ENGLISH_STOP_WORDS - NEGATIONS  # "not" matters, so it is kept
stem_of = lru_cache(maxsize=200_000)(EnglishStemmer().stem)  # "scratches" becomes "scratch"


@dataclass(frozen=True)
class Tokeniser:
    """The word options that need no training."""

    stop_words: frozenset[str] = frozenset()
    stem: bool = False
    pairs: bool = False
    within_sentences: bool = False
    characters: bool = False
    """Its "words" are the runs of letters in each piece, with a space at either end of the piece."""
    chinese_words: bool = True

    @classmethod
    def of(cls, recipe: Recipe) -> "Tokeniser":
        cut, stop_words = recipe.chinese_words, own_stop_words(recipe)
        if recipe.stop_words:
            stop_words |= STOP_WORDS | CHINESE_STOP_WORDS if cut else STOP_WORDS
        by_sentence = recipe.pairs and recipe.within_sentences
        return cls(stop_words, recipe.stem, recipe.pairs, by_sentence, chinese_words=cut)

    @property
    def plain(self) -> "Tokeniser":
        """It finds the same tokens, and keeps each as it is."""
        return Tokeniser(chinese_words=self.chinese_words)

    def placed(self, passage: str) -> Iterator[tuple[str, int, int]]:
        """Each word that is counted, with where it starts and ends."""
        for token, start in text.placed_tokens(text.lower(passage), self.chinese_words):
            if token not in self.stop_words:
                yield self.form(token), start, start + len(token)

    def form(self, token: str) -> str:
        return stem_of(token) if self.stem else token

    def words(self, piece: str) -> list[str]:
        if self.characters:
            padded = f" {text.lower(piece)} "
            return [padded[at : at + size] for size in RUN_SIZES for at in range(len(padded) - size + 1)]
        tokens = text.tokens(piece, self.chinese_words)
        if self.stop_words:
            tokens = [token for token in tokens if token not in self.stop_words]
        return list(map(stem_of, tokens)) if self.stem else tokens


def own_stop_words(recipe: Recipe) -> frozenset[str]:
    """A Chinese word also counts as it was typed, since on its own it may be cut otherwise than in a text."""
    typed, cut = text.plain(recipe.own_stop_words), recipe.chinese_words
    return frozenset(text.tokens(typed, cut) + CHINESE.findall(typed) * cut)


PLAIN = Tokeniser()
CHARACTERS = Tokeniser(characters=True)


@dataclass(frozen=True, eq=False)
class Counts:
    """One row per distinct text, and one column per word or pair, in alphabetical order."""

    names: NDArray[np.object_]
    matrix: Sparse
    of_row: Indices

    def rows(self, rows: Indices) -> Sparse:
        return self.matrix[self.of_row[rows]]

    def frequency(self, rows: Indices) -> Indices:
        """How many of these rows hold each word."""
        return np.bincount(self.rows(rows).indices, minlength=len(self.names))

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    def holding(self, name: str, rows: Indices) -> Indices:
        """Those of the rows that hold a word."""
        return rows[self.select([name], rows).toarray()[:, 0] > 0]

    def select(self, names: Sequence[str] | NDArray[np.object_], rows: Indices) -> Sparse:
        """The counts of these words, which may come from other texts."""
        chooser = one_hot(np.array([self.index.get(name, -1) for name in names], np.intp), len(self.names))
        return (self.rows(rows) @ chooser.T).sorted_indices()


@cached
def counts_of(corpus: Corpus, tokeniser: Tokeniser, progress: Progress) -> Counts:
    if tokeniser.within_sentences:
        runs, sentences = corpus.sentences(progress)
        inner = counts_of(sentences, replace(tokeniser, within_sentences=False), progress)
        return Counts(inner.names, _totals(runs, inner.matrix[sentences.of_row], progress), corpus.of_row)

    pieces = corpus.pieces(progress)
    words = RaggedStrings.of(map(tokeniser.words, paced(pieces.names, "Counting words", progress)))
    order = sorted(range(len(words.names)), key=words.names.__getitem__)
    names, places = strings(words.names)[order], np.argsort(order)
    if not tokeniser.pairs:
        in_pieces = _holding(words, places[words.ids], len(names))
        return Counts(names, _totals(pieces, in_pieces, progress), corpus.of_row)
    words = pieces.expand(words)
    progress("Counting words", 1)
    cut = tokeniser.chinese_words
    names, columns, owners = _with_pairs(names, places[words.ids], words.owners(), cut, progress)
    matrix = sparse.csr_matrix((np.ones(len(columns)), (owners, columns)), (len(corpus.texts), len(names)))
    return Counts(names, matrix, corpus.of_row)


def _holding(lists: RaggedStrings, columns: NDArray[Any], width: int) -> Sparse:
    """A row for each list, with a 1 in the column of each of its strings."""
    shape = (len(lists.starts) - 1, width)
    return sparse.csr_matrix((np.ones(len(lists.ids)), columns, lists.starts), shape)


def _totals(lists: RaggedStrings, counts: Sparse, progress: Progress) -> Sparse:
    """For each list, the sum of its strings' counts. Going by way of columns sorts them in linear time."""
    parts = (lists.part(rows) for rows in chunks(len(lists.starts) - 1, 2_000, "Counting words", progress))
    totals = (_holding(part, part.ids, len(part.names)) @ counts for part in parts)
    return sparse.vstack([counts[:0], *(each.tocsc().tocsr() for each in totals)], "csr")


def _with_pairs(
    names: NDArray[np.object_], columns: Indices, owners: Indices, cut: bool, progress: Progress
) -> tuple[NDArray[np.object_], Indices, Indices]:
    """Words and pairs are coded as numbers whose order is the alphabet's."""
    spaced = np.array([text.is_word(name, cut) for name in names], bool)[columns]
    paired = (owners[1:] == owners[:-1]) & spaced[1:] & spaced[:-1]
    base = len(names) + 1
    codes = np.concatenate([columns * base, (columns[:-1] * base + columns[1:] + 1)[paired]])
    distinct, columns = np.unique(codes, return_inverse=True)
    seconds = strings(["", *(" " + name for name in names)])
    joined = np.empty(len(distinct), object)
    for part in chunks(len(distinct), 20_000, "Counting pairs", progress):
        first, second = np.divmod(distinct[part], base)
        joined[part] = names[first] + seconds[second]
    return joined, columns, np.concatenate([owners, owners[1:][paired]])


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words that a recipe keeps, learned from training rows alone."""

    tokeniser: Tokeniser
    counts: Counts
    frequency: Indices
    """For every word of `counts`: how many training rows hold it."""
    columns: Indices
    documents: int
    fewest: float
    most: float

    @classmethod
    def learn(
        cls,
        recipe: Recipe,
        corpus: Corpus,
        train: Indices,
        progress: Progress,
        tokeniser: Tokeniser | None = None,
    ) -> "Vocabulary":
        tokeniser = tokeniser or Tokeniser.of(recipe)
        counts = counts_of(corpus, tokeniser, progress)
        frequency = counts.frequency(train)
        fewest = recipe.min_df * len(train) if recipe.min_df < 1 else recipe.min_df
        most = recipe.max_df * len(train)
        columns = np.flatnonzero((frequency >= fewest) & (frequency <= most))
        if not len(columns):
            raise _no_words(frequency, fewest, len(train), tokeniser)
        if recipe.learner in USUAL_DEPTH:
            columns = np.sort(columns[largest(frequency[columns], WORDS_FOR_TREES)])
        return cls(tokeniser, counts, frequency, columns, len(train), fewest, most)

    @cached_property
    def names(self) -> NDArray[np.object_]:
        return self.counts.names[self.columns]

    @cached_property
    def idf(self) -> Floats:
        return np.log((1 + self.documents) / (1 + self.frequency[self.columns])) + 1

    def count(self, corpus: Corpus, rows: Indices, sublinear: bool, progress: Progress) -> Sparse:
        counts = counts_of(corpus, self.tokeniser, progress)
        matrix = (
            counts.rows(rows)[:, self.columns] if counts is self.counts else counts.select(self.names, rows)
        )
        if sublinear:
            matrix.data = 1 + np.log(matrix.data)
        return matrix

    def tfidf(self, corpus: Corpus, rows: Indices, sublinear: bool, progress: Progress) -> Sparse:
        return self.weigh(self.count(corpus, rows, sublinear, progress))

    def weigh(self, matrix: Sparse) -> Sparse:
        """Turns counts into TF-IDF, in place."""
        matrix.data *= self.idf[matrix.indices]
        inplace_csr_row_normalize_l2(matrix)
        return matrix


def fewest_for_keyword(rows: int) -> int:
    """A picked keyword is in at least 1% of the training rows. Rarer ones only fit outliers."""
    return max(3, -(-rows // 100))


def _no_words(frequency: Indices, fewest: float, documents: int, tokeniser: Tokeniser) -> UserError:
    if not frequency.any():
        but = " other than stop words" if tokeniser.stop_words else ""
        problem = f"The training texts contain no words of two letters or more{but}."
        return UserError(problem, "Choose a text column that has sentences in it.")
    remedy = "Reduce “Fewest texts for a word” (min_df)"
    if fewest > documents:
        problem = f"A word must be in {fewest:,.0f} texts, but there are only {documents:,} training rows."
    elif frequency.max() < fewest:
        problem = f"No word is in {np.ceil(fewest):,.0f} or more training texts."
    else:
        problem = "Every word is either too rare or too common."
        remedy += ", or increase “Largest share of texts for a word” (max_df)"
    return UserError(problem, f"{remedy}.")
