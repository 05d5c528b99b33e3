"""Bag of words and TF-IDF, with the results of scikit-learn's `CountVectorizer` and `TfidfVectorizer`.

Those classes would read every text again for each fold and each model. Here the work has three parts:

1. A `Tokeniser` holds the options that need no training, such as stop words and stemming.
2. `counts_of` counts every word of a whole column, once.
3. A `Vocabulary` chooses columns from those counts, and weighs them. It learns from training rows only, so the test rows'
   words cannot leak into a model.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import ceil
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
"""The lengths of character n-grams."""
TEXTS_AT_ONCE = 2_000
PAIRS_AT_ONCE = 20_000
"""So many texts are counted, and so many pairs of words are named, between two reports of progress."""

STOP_WORDS: frozenset[str] = ENGLISH_STOP_WORDS - NEGATIONS  # "not" matters, so it is kept
stem_of = lru_cache(maxsize=200_000)(EnglishStemmer().stem)  # "scratches" becomes "scratch"


@dataclass(frozen=True)
class Tokeniser:
    """How a text becomes the words that are counted: the options that need no training."""

    stop_words: frozenset[str] = frozenset()
    stem: bool = False
    pairs: bool = False
    """Each two neighbouring words are also counted, as one term (a bigram)."""
    within_sentences: bool = False
    """No pair reaches from one sentence into the next."""
    characters: bool = False
    """It counts character n-grams in place of words, as scikit-learn's `char_wb` does."""
    chinese_words: bool = True
    """Chinese is cut into words, and not into characters and their pairs."""

    @classmethod
    def of(cls, recipe: Recipe) -> "Tokeniser":
        """Return the tokeniser for a recipe's word options."""
        stop_words = own_stop_words(recipe)
        if recipe.stop_words:
            stop_words |= STOP_WORDS
            if recipe.chinese_words:
                stop_words |= CHINESE_STOP_WORDS
        return cls(
            stop_words,
            stem=recipe.stem,
            pairs=recipe.pairs,
            within_sentences=recipe.pairs and recipe.within_sentences,
            chinese_words=recipe.chinese_words,
        )

    @property
    def plain(self) -> "Tokeniser":
        """A tokeniser that finds the same tokens, but drops none, stems none and makes no pairs."""
        return Tokeniser(chinese_words=self.chinese_words)

    def placed(self, passage: str) -> Iterator[tuple[str, int, int]]:
        """Yield each word of a text that is counted (as its stem, with stemming), with its start and its end."""
        for token, start in text.placed_tokens(text.lower(passage), self.chinese_words):
            if token not in self.stop_words:
                yield self.form(token), start, start + len(token)

    def form(self, token: str) -> str:
        """Return a token as it is counted: its Snowball stem with stemming, and otherwise unchanged."""
        return stem_of(token) if self.stem else token

    def words(self, piece: str) -> list[str]:
        """Return what is counted in one piece of text between spaces: its words, or its character n-grams.

        Pairs of words are not included, since they reach across pieces.
        """
        if self.characters:
            padded = f" {text.lower(piece)} "
            return [padded[at : at + size] for size in RUN_SIZES for at in range(len(padded) - size + 1)]
        tokens = text.tokens(piece, self.chinese_words)
        if self.stop_words:
            tokens = [token for token in tokens if token not in self.stop_words]
        return list(map(stem_of, tokens)) if self.stem else tokens


def uses_trees(recipe: Recipe) -> bool:
    """Say whether a recipe's learner is a decision tree, a random forest or boosting. Only those have a depth."""
    return recipe.learner in USUAL_DEPTH


def own_stop_words(recipe: Recipe) -> frozenset[str]:
    """Return the stop words that the user has typed for a recipe, as tokens.

    A Chinese entry is also kept whole, since the dictionary may cut it differently when it stands alone.
    """
    typed = text.plain(recipe.own_stop_words)
    words = text.tokens(typed, recipe.chinese_words)
    if recipe.chinese_words:
        words += CHINESE.findall(typed)
    return frozenset(words)


PLAIN = Tokeniser()
CHARACTERS = Tokeniser(characters=True)


@dataclass(frozen=True, eq=False)
class Counts:
    """How often each word occurs in each text of a column (the document-term matrix)."""

    names: NDArray[np.object_]
    """The words and pairs, in alphabetical order."""
    matrix: Sparse
    """In CSR form, of shape (distinct texts, words)."""
    of_row: Indices
    """For each row of the table, its row of `matrix`."""

    def rows(self, rows: Indices) -> Sparse:
        """Return the counts for these rows of the table, as a sparse matrix of shape (len(rows), words)."""
        return self.matrix[self.of_row[rows]]

    def frequency(self, rows: Indices) -> Indices:
        """Return each word's document frequency: how many of these rows have it. The shape is (words,)."""
        return np.bincount(self.rows(rows).indices, minlength=len(self.names))

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's column."""
        return {name: column for column, name in enumerate(self.names)}

    def holding(self, name: str, rows: Indices) -> Indices:
        """Return those of `rows` whose text has this word."""
        return rows[self.select([name], rows).toarray()[:, 0] > 0]

    def select(self, names: Sequence[str] | NDArray[np.object_], rows: Indices) -> Sparse:
        """Return the counts of the words `names` in these rows, as a sparse matrix of shape (len(rows), len(names)).

        A word that is in none of the texts gets a column of zeros, so `names` may be another corpus's vocabulary.
        """
        columns = np.array([self.index.get(name, -1) for name in names], np.intp)
        selector = one_hot(columns, len(self.names)).T  # of shape (words, len(names)); −1 gives only zeros
        return (self.rows(rows) @ selector).sorted_indices()


@cached
def counts_of(corpus: Corpus, tokeniser: Tokeniser, progress: Progress) -> Counts:
    """Count every word in every distinct text of a corpus, as `CountVectorizer` does with no `min_df`.

    For speed, the texts are first split at white space, and the tokeniser reads each distinct piece only once.
    A text's counts are then the sum of its pieces' counts. Nothing is learned here, so test rows may be included.
    """
    if tokeniser.within_sentences:
        return _counts_by_sentence(corpus, tokeniser, progress)

    pieces_of_texts = corpus.pieces(progress)
    distinct_pieces = paced(pieces_of_texts.names, "Counting words", progress)
    words_of_pieces = RaggedStrings.of(map(tokeniser.words, distinct_pieces))
    alphabetical = sorted(range(len(words_of_pieces.names)), key=words_of_pieces.names.__getitem__)
    names = strings(words_of_pieces.names)[alphabetical]
    column_of_word = np.argsort(alphabetical)

    if not tokeniser.pairs:
        counts_of_pieces = _as_matrix(words_of_pieces, column_of_word[words_of_pieces.ids], len(names))
        return Counts(names, _summed(pieces_of_texts, counts_of_pieces, progress), corpus.of_row)

    # Pairs depend on the order of the words, so each text is written out as its list of words.
    words = pieces_of_texts.expand(words_of_pieces)
    progress("Counting words", 1)
    names, columns, texts = _with_pairs(
        names, column_of_word[words.ids], words.owners(), tokeniser.chinese_words, progress
    )
    matrix = sparse.csr_matrix((np.ones(len(columns)), (texts, columns)), (len(corpus.texts), len(names)))
    return Counts(names, matrix, corpus.of_row)


def _counts_by_sentence(corpus: Corpus, tokeniser: Tokeniser, progress: Progress) -> Counts:
    """Count words and pairs in each sentence alone, and add up each text's sentences. So no pair spans two sentences."""
    sentences_of_texts, sentences = corpus.sentences(progress)
    counts = counts_of(sentences, replace(tokeniser, within_sentences=False), progress)
    matrix = _summed(sentences_of_texts, counts.matrix[sentences.of_row], progress)
    return Counts(counts.names, matrix, corpus.of_row)


def _as_matrix(lists: RaggedStrings, columns: NDArray[Any], width: int) -> Sparse:
    """Count the items of some lists of strings, in a sparse matrix of shape (lists, width).

    `columns` gives a column for each item, one list after another. An item that is repeated adds up.
    """
    shape = (len(lists.starts) - 1, width)
    return sparse.csr_matrix((np.ones(len(lists.ids)), columns, lists.starts), shape)


def _summed(texts: RaggedStrings, counts_of_parts: Sparse, progress: Progress) -> Sparse:
    """Add up the word counts of each text's parts, and return a sparse matrix of shape (texts, words).

    `texts` holds each text as a list of parts, such as its sentences. `counts_of_parts` has shape (distinct parts,
    words), with its rows in the order of `texts.names`.
    """
    totals = [counts_of_parts[:0]]  # gives the result its width, even if there are no texts
    for chunk in chunks(len(texts.starts) - 1, TEXTS_AT_ONCE, "Counting words", progress):
        some_texts = texts.part(chunk)
        total = _as_matrix(some_texts, some_texts.ids, len(texts.names)) @ counts_of_parts
        totals.append(total.tocsc().tocsr())  # sorts each row's columns, in linear time
    return sparse.vstack(totals, "csr")


def _with_pairs(
    names: NDArray[np.object_], columns: Indices, texts: Indices, cut: bool, progress: Progress
) -> tuple[NDArray[np.object_], Indices, Indices]:
    """Add every pair of neighbouring words to a list of the words' occurrences.

    Parameters
    ----------
    names : array of str
        The distinct words, in alphabetical order.
    columns, texts : int arrays of shape (occurrences,)
        For each occurrence, in the order of reading: its word's place in `names`, and the number of its text.
    cut
        Whether Chinese was cut into words. Single characters are not paired here, since the tokens have their pairs.

    Returns
    -------
    names, columns, texts
        The same three, with the pairs included. The names are still in alphabetical order.
    """
    can_pair = np.array([text.is_word(name, cut) for name in names], bool)[columns]
    starts_a_pair = (texts[1:] == texts[:-1]) & can_pair[1:] & can_pair[:-1]

    # A term is coded as a number with two digits in this base: its first word, and then 0 or 1 + its second word.
    # Sorting those numbers is far quicker than sorting strings, and gives the same order.
    base = len(names) + 1
    word_codes = columns * base
    pair_codes = (word_codes[:-1] + columns[1:] + 1)[starts_a_pair]
    distinct_codes, term_columns = np.unique(np.concatenate([word_codes, pair_codes]), return_inverse=True)

    endings = strings(["", *(" " + name for name in names)])
    terms = np.empty(len(distinct_codes), object)
    for chunk in chunks(len(distinct_codes), PAIRS_AT_ONCE, "Counting pairs", progress):
        first, second = np.divmod(distinct_codes[chunk], base)
        terms[chunk] = names[first] + endings[second]
    return terms, term_columns, np.concatenate([texts, texts[1:][starts_a_pair]])


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words that a model has columns for, with their IDF. Both are learned from training rows alone."""

    tokeniser: Tokeniser
    counts: Counts
    frequency: Indices
    """For every word of `counts`: how many training rows hold it."""
    columns: Indices
    """The kept words' columns in `counts`."""
    documents: int
    """The number of training rows."""
    fewest: float
    most: float
    """A kept word is in between `fewest` and `most` training rows."""

    @classmethod
    def learn(
        cls,
        recipe: Recipe,
        corpus: Corpus,
        train: Indices,
        progress: Progress,
        tokeniser: Tokeniser | None = None,
    ) -> "Vocabulary":
        """Choose the words that are neither too rare nor too common in the training rows.

        Parameters
        ----------
        recipe
            Gives `min_df` (a number of texts or, below 1, a share of them) and `max_df` (a share), as in scikit-learn.
            If its learner is made of trees, only the most common words are kept.
        corpus
            The texts of the whole column.
        train : int array
            The places of the training rows.
        tokeniser
            Replaces the recipe's own options for finding words.

        Raises
        ------
        UserError
            If no word is left.
        """
        tokeniser = tokeniser or Tokeniser.of(recipe)
        counts = counts_of(corpus, tokeniser, progress)
        frequency = counts.frequency(train)
        fewest = recipe.min_df * len(train) if recipe.min_df < 1 else recipe.min_df
        most = recipe.max_df * len(train)
        columns = np.flatnonzero((frequency >= fewest) & (frequency <= most))
        if not len(columns):
            raise _no_words_error(frequency, fewest, len(train), tokeniser)
        if uses_trees(recipe):
            columns = np.sort(columns[largest(frequency[columns], WORDS_FOR_TREES)])
        return cls(tokeniser, counts, frequency, columns, len(train), fewest, most)

    @cached_property
    def names(self) -> NDArray[np.object_]:
        """The kept words, in alphabetical order."""
        return self.counts.names[self.columns]

    @cached_property
    def idf(self) -> Floats:
        """Each kept word's inverse document frequency, by scikit-learn's smoothed formula. A rare word's is higher."""
        return np.log((1 + self.documents) / (1 + self.frequency[self.columns])) + 1

    def count(self, corpus: Corpus, rows: Indices, sublinear: bool, progress: Progress) -> Sparse:
        """Return the bag of words of these rows' texts, as a sparse matrix of shape (len(rows), kept words).

        `sublinear` replaces a count by 1 + log(count), so that repeating a word matters less. The corpus may be another
        than the training one, such as new texts to predict.
        """
        counts = counts_of(corpus, self.tokeniser, progress)
        # In the training corpus, the words' columns are already known. In another, they are looked up by name.
        is_training_corpus = counts is self.counts
        matrix = counts.rows(rows)[:, self.columns] if is_training_corpus else counts.select(self.names, rows)
        if sublinear:
            matrix.data = 1 + np.log(matrix.data)
        return matrix

    def tfidf(self, corpus: Corpus, rows: Indices, sublinear: bool, progress: Progress) -> Sparse:
        """Return the TF-IDF weights of these rows' texts, as a sparse matrix of shape (len(rows), kept words).

        A weight is the word's count times its IDF, and each row is then scaled to length 1. `sublinear` replaces a count by
        1 + log(count). The corpus may be another than the training one, such as new texts to predict.
        """
        return self.weigh(self.count(corpus, rows, sublinear, progress))

    def weigh(self, matrix: Sparse) -> Sparse:
        """Turn a CSR matrix of counts, of shape (rows, kept words), into TF-IDF in place, and return it.

        Each count is multiplied by its word's IDF, and each row is scaled to length 1.
        """
        matrix.data *= self.idf[matrix.indices]
        inplace_csr_row_normalize_l2(matrix)
        return matrix


def fewest_for_keyword(rows: int) -> int:
    """Return how many of `rows` training texts must have a suggested keyword: 1%, and at least 3.

    A rarer word would only fit outliers.
    """
    return max(3, ceil(rows / 100))


def _no_words_error(frequency: Indices, fewest: float, documents: int, tokeniser: Tokeniser) -> UserError:
    """Return the error that explains why a vocabulary is empty.

    `frequency` holds, for each word, how many of the `documents` training texts have it. `fewest` had to have it.
    """
    if not frequency.any():
        if tokeniser.stop_words:
            problem = "The training texts contain no words of two letters or more other than stop words."
        else:
            problem = "The training texts contain no words of two letters or more."
        return UserError(problem, "Choose a text column that has sentences in it.")
    remedy = "Reduce “Fewest texts for a word” (min_df)."
    if fewest > documents:
        problem = f"A word must be in {fewest:,.0f} texts, but there are only {documents:,} training rows."
    elif frequency.max() < fewest:
        problem = f"No word is in {np.ceil(fewest):,.0f} or more training texts."
    else:
        problem = "Every word is either too rare or too common."
        remedy = "Reduce “Fewest texts for a word” (min_df), or increase “Largest share of texts for a word” (max_df)."
    return UserError(problem, remedy)
