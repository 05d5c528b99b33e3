"""Meaning: a text's sentence embedding, as 384 columns. Texts that mean similar things get similar numbers.

"Rusty chain" and "the links have corroded" share no word, but are close. The vectors come from a pretrained model (see
`engine/meaning/`). What they mean for the target is learned from the training rows, as for any other feature.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui import limits
from cycleswap_gui.cache import cached
from cycleswap_gui.content import pretrained
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.features.block import Block, Embedding, Misread, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import call, chain
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus, corpus_of
from cycleswap_gui.engine.linear import solve
from cycleswap_gui.engine.meaning import embedding
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, sampled, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, chunks

NAMES = [f"meaning {n + 1}" for n in range(embedding.SIZE)]
CREDIT = f"Meaning's numbers come from the pretrained model {pretrained.NAME} (MIT licence)."
LENGTH = 2.5
"""The length of a text's vector, as a learner sees it. All of this model's vectors point in much the same direction. At
this length, texts differ about as much as rows of TF-IDF do, so the same alpha suits both, and they weigh the same."""
LEAST_SPREAD = 0.01
"""It stands in for the spread of training texts that are all the same, which would be 0."""
ROWS_AT_ONCE = 50
"""So many rows are compared, or written out, between two reports of progress."""

LEAST_KNOWN_WORDS = 1 / 3
"""The model must know this share of a column's words whole. It knows about 80% in English, and 10% in Polish."""
LANGUAGE_SAMPLE_ROWS = 200
LANGUAGE_SAMPLE_CHARACTERS = 500
"""The language is judged from the starts of so many texts, with so many characters each."""

SAME_SUBJECT = 0.87
"""A text with a training text this similar is about the same subject. With this model, unrelated texts have about 0.8."""
UNKNOWN_BELOW = 0.06
"""A direction is unknown if the training texts' sum of squares in it, after standardising, is below this. Texts that
are made of a few fixed sentences leave most directions unknown."""
USUAL_NOVELTY = 0.1
"""A standardised text may always have this sum of squares in the unknown directions, without a warning."""
WARNED_SHARE = 0.01
"""Each limit for a warning is widened until at most this share of the training texts would be past it."""
LIMITS_SAMPLE_ROWS = 300
"""So many training texts are tried for that."""
LEAST_DIVISOR = 1e-6
"""For a text that alone has some direction, the leave-one-out formula divides by nearly 0. This keeps it positive."""

SCORE_ALPHA = 1.0
"""Ridge's penalty for the meaning score."""
ROUNDING_ERROR = 1e-9
"""Scores whose standard deviation is below this share of the target's count as all equal."""
EXPORTED_DECIMALS = 5
"""A Spark job's data has 384 numbers as text in each row. Rounding them keeps that file small."""


@cached
def _store_for(corpus: Corpus) -> tuple[embedding.Vectors, Mask]:
    """Return the store of a corpus's vectors, of shape (distinct texts, 384), and a mask of those that are filled in.

    Both start empty, and `vectors_of` fills them. Being cached, they last as long as the corpus does.
    """
    return np.zeros((len(corpus.texts), embedding.SIZE), np.float16), np.zeros(len(corpus.texts), bool)


def vectors_of(column: Column, rows: Indices, progress: Progress) -> embedding.Vectors:
    """Return the embeddings of these rows' texts, with shape (len(rows), 384). Each has length 1, or is NaN if blank.

    Only texts that were not asked for before are embedded. Too many rows raise a `UserError`.
    """
    if len(rows) > limits.MEANING_ROWS:
        raise UserError(
            f"There are {len(rows):,} rows; the limit for Meaning is {limits.MEANING_ROWS:,}.",
            "Use a sample of the rows.",
        )
    corpus = corpus_of(column, progress)
    vectors, is_filled = _store_for(corpus)
    wanted = corpus.of_row[rows]
    new = np.unique(wanted[~is_filled[wanted]])
    if len(new):
        vectors[new] = embedding.of_texts([corpus.texts[place] for place in new], progress)
        is_filled[new] = True
    return vectors[wanted]


def _is_blank(vectors: NDArray[Any]) -> Mask:
    """Return a mask of the rows of an array of embeddings that stand for blank texts. Those rows are NaN."""
    return np.isnan(vectors[:, 0])


class _Limits(NamedTuple):
    """How unlike the training texts a text may be, before it gets a warning."""

    least_similarity: float
    """Its nearest training text must have this cosine similarity."""
    unknown: Floats
    """Of shape (384, 384). For a standardised vector x, x @ unknown @ x is its novelty: about its sum of squares in
    the directions in which the training texts hardly vary."""
    most_novelty: float


@dataclass(frozen=True, eq=False)
class Meaning(Embedding):
    """The 384 columns of a text's embedding. The pretrained model is fixed; only the fields below are learned."""

    train: Indices
    """The places of the training rows."""
    average: Floats
    """The mean vector of the training texts. A blank text gets it."""
    spread: float
    """The training texts' root mean squared distance from `average`."""

    def values(self, column: Column, rows: Indices, progress: Progress) -> Floats:
        """Return the rows' embeddings as a learner sees them, with shape (len(rows), 384)."""
        vectors = LENGTH * vectors_of(column, rows, progress).astype(float)
        vectors[_is_blank(vectors)] = self.average
        return vectors

    def standardised(self, column: Column, rows: Indices, progress: Progress) -> Floats:
        """Return the rows' embeddings minus the average, scaled so that the training texts' mean squared length is 1."""
        return (self.values(column, rows, progress) - self.average) / self.spread

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 0.01, f"{name} of {self.text} is 0.01 higher"

    @cached
    def _training_texts(self, progress: Progress) -> tuple[Indices, NDArray[np.float32]]:
        """Return one row for each distinct training text that is not blank, and those texts' vectors, of length 1."""
        text_of_row = corpus_of(self.column, progress).of_row[self.train]
        rows = self.train[distinct_places(text_of_row)]
        vectors = vectors_of(self.column, rows, progress).astype(np.float32)
        has_text = ~_is_blank(vectors)
        return rows[has_text], vectors[has_text]

    def nearest(
        self, column: Column, rows: Indices, count: int, progress: Progress
    ) -> tuple[Indices, Floats]:
        """Find the `count` distinct training texts with the highest cosine similarity to each of these rows' texts.

        Returns
        -------
        training rows, similarities : arrays of shape (len(rows), count)
            The most similar comes first. A blank text's similarities are NaN. If there are fewer training texts than
            `count`, there are only so many columns.
        """
        training_rows, training_vectors = self._training_texts(progress)
        vectors = vectors_of(column, rows, progress)
        count = min(count, len(training_rows))
        places = np.zeros((len(rows), count), np.intp)
        similarities = np.zeros((len(rows), count))
        for chunk in chunks(len(rows), ROWS_AT_ONCE, "Comparing texts", progress):
            cosines = vectors[chunk].astype(np.float32) @ training_vectors.T
            places[chunk] = np.argpartition(-cosines, range(count), axis=1)[:, :count]
            similarities[chunk] = np.take_along_axis(cosines, places[chunk], axis=1)
        return training_rows[places], similarities.clip(-1, 1)

    def score(self, train: Indices, y: Floats, progress: Progress) -> Block:
        """Return the meaning score of this block's text column, learned from the rows `train` and their targets `y`."""
        return score(self.column, train, y, progress)

    @cached
    def _limits(self, progress: Progress) -> _Limits:
        """Work out how unlike the training texts a text may be, by leave-one-out on a sample of them.

        Each limit starts at a fixed value. It is widened until at most one training text in 100, compared with all
        the others, would get a warning.
        """
        rows, vectors = self._training_texts(progress)
        sample = sampled(rows, LIMITS_SAMPLE_ROWS)

        # In a direction in which the training texts have the sum of squares s, this matrix multiplies by
        # UNKNOWN_BELOW / (s + UNKNOWN_BELOW): by nearly 1 if they do not vary in it, and by nearly 0 if they do.
        x = (LENGTH * vectors - self.average) / self.spread
        unknown = UNKNOWN_BELOW * np.linalg.inv(x.T @ x + UNKNOWN_BELOW * np.eye(embedding.SIZE))
        novelty = _novelty(self.standardised(self.column, sample, progress), unknown)
        # The Sherman–Morrison formula gives the novelty that a text would have if it were not a training text.
        shift = len(vectors) / max(len(vectors) - 1, 1)  # without a text, the average moves away from it
        leverage = shift * novelty / UNKNOWN_BELOW
        novelty_if_left_out = shift**2 * novelty / (1 - leverage).clip(min=LEAST_DIVISOR)

        _, similarities = self.nearest(self.column, sample, 2, progress)
        to_nearest_other = similarities[:, -1]  # the nearest of all is the text itself
        return _Limits(
            least_similarity=min(SAME_SUBJECT, np.quantile(to_nearest_other, WARNED_SHARE)),
            unknown=unknown,
            most_novelty=max(USUAL_NOVELTY, np.quantile(novelty_if_left_out, 1 - WARNED_SHARE)),
        )

    def misread(self, column: Column, rows: Indices, progress: Progress) -> Iterator[Misread]:
        """Yield a warning for each of these rows whose text is unlike the training texts (out of distribution).

        Either no training text is similar to it, or it differs from their average in directions in which they hardly
        vary. A text on a similar subject, such as a used laptop among used bicycles, may get no warning.
        """
        allowed = self._limits(progress)
        novelty = _novelty(self.standardised(column, rows, progress), allowed.unknown)
        _, similarities = self.nearest(column, rows, 1, progress)
        is_unlike = (similarities[:, 0] < allowed.least_similarity) | (novelty > allowed.most_novelty)
        for place in np.flatnonzero(is_unlike).tolist():
            yield Misread(place, "far", "has a very different meaning from the training texts.")


def _novelty(x: Floats, unknown: Floats) -> Floats:
    """Return how much of each standardised vector lies in directions in which the training texts hardly vary.

    `x` has shape (rows, 384). `unknown`, of shape (384, 384), keeps those directions and shrinks the others.
    """
    return ((x @ unknown) * x).sum(axis=1)


@cached
def _is_english(column: Column, rows: Indices, progress: Progress) -> bool:
    """Guess, from a sample of these rows, whether a column is in English, the only language that the model reads.

    It is not if most of its texts look foreign, or if the model's tokeniser knows too few of its words whole.
    """
    corpus = corpus_of(column, progress)
    sample = (corpus.at(row) for row in sampled(rows, LANGUAGE_SAMPLE_ROWS))
    texts = [passage[:LANGUAGE_SAMPLE_CHARACTERS] for passage in sample if passage.strip()]
    if sum(map(text.is_foreign, texts)) > len(texts) / 2:
        return False
    # The tokeniser knows most short strings whole, in any language, so only longer words are evidence.
    words = [word for passage in texts for word in text.tokens(passage) if len(word) > 2 and word.isalpha()]
    return sum(map(embedding.model().knows, words)) >= LEAST_KNOWN_WORDS * len(words)


def _fitted(column: Column, train: Indices, rows: Indices, progress: Progress) -> Meaning:
    """Return the block for a text column, with the average and the spread of the training rows `train`.

    `rows` are all the rows that the job will read, test rows too. Nothing is learned from them. They are embedded now so
    that the size limit is checked once, and so that one estimate of the time left covers all the work.
    """
    if not _is_english(column, rows, progress):
        raise UserError(
            "Meaning reads only English, and most of these texts are not English.",
            "Use TF-IDF, which works in any language.",
        )
    vectors_of(column, rows, progress)
    vectors = vectors_of(column, train, progress)
    vectors = vectors[~_is_blank(vectors)]
    if len(vectors) == 0:
        raise UserError(
            "Every training text is blank, so there is no meaning to learn.", "Switch Meaning off."
        )
    average = LENGTH * vectors.mean(axis=0, dtype=float)
    spread = LENGTH * np.sqrt(vectors.var(axis=0, dtype=np.float32).sum())
    return Meaning(column, "meaning", NAMES, train, average, max(float(spread), LEAST_SPREAD))


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Embed a text column, and yield its block. Raises a `UserError` if it is not English, or is too large."""
    yield _fitted(column, training.rows, training.problem.rows, training.progress)


@dataclass(frozen=True, eq=False)
class Score(Block):
    """The embedding as one column: how far a text points to a high target, in standard deviations from the average."""

    meaning: Meaning
    weights: Floats
    """One for each of the 384 standardised columns."""

    def values(self, column: Column, rows: Indices, progress: Progress) -> Floats:
        return self.meaning.standardised(column, rows, progress) @ self.weights[:, None]

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"the {name} is 1 higher"


@cached
def score(column: Column, train: Indices, y: Floats, progress: Progress) -> Score:
    """Learn one score from a text column's 384 embedding columns, for views that need a feature to be a single number.

    The score is the prediction of ridge regression with alpha 1 on the standardised vectors. It is scaled so that the
    training texts have mean 0 and standard deviation 1. If the fit finds nothing, every score is 0.

    Parameters
    ----------
    train : int array of shape (n,)
        The places of the rows to learn from.
    y : array of shape (n,)
        Their targets.
    """
    block = _fitted(column, train, train, progress)
    x = block.standardised(column, train, progress)
    weights = solve(x, y, SCORE_ALPHA, progress).weights
    spread = (x @ weights).std()
    is_more_than_rounding = spread > ROUNDING_ERROR * y.std()
    weights = weights / spread if is_more_than_rounding else np.zeros_like(weights)
    return Score(column, "meaning score", ["meaning score"], block, weights)


def notebook(code: NotebookCode, column: Column) -> None:
    """Export a text column's embeddings as files, and add a step that looks them up. So the notebook needs no model."""

    def npy_file(texts: Column, rows: Indices) -> bytes:
        file = io.BytesIO()
        np.save(file, vectors_of(texts, rows, code.progress))
        return file.getvalue()

    number = code.problem.table.columns.index(column) + 1
    what = "meaning" if column is code.problem.text() else f"meaning-column-{number}"
    files = [code.attach(what, ".npy", lambda: npy_file(column, code.problem.rows))]
    if new := code.new.get(column.name):
        files.append(code.attach(f"new-{what}", ".npy", lambda: npy_file(new, np.arange(len(new.values)))))
    # The imputer gives a blank text the training texts' mean.
    code.steps.append((chain(call("stored_meaning", *files), call("SimpleImputer")), column.name))
    code.looks_up = True
    code.credits.append(CREDIT)


def spark(code: SparkCode, column: Column) -> None:
    """Give a Spark job each row's embedding in the exported data, as a cell of numbers with spaces between them."""
    block = next(block for block in code.blocks if isinstance(block, Meaning) and block.column is column)
    rows = code.problem.rows
    cells = strings([""] * len(column.values))
    for chunk in chunks(len(rows), ROWS_AT_ONCE, "Writing the meaning", code.progress):
        vectors = block.values(column, rows[chunk], code.progress).round(EXPORTED_DECIMALS).tolist()
        cells[rows[chunk]] = [" ".join(map(str, vector)) for vector in vectors]
    code.carry(code.own("meaning", column), cells, f"Meaning, from the pretrained model {pretrained.NAME},")
