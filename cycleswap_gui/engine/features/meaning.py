"""Meaning: the text's sentence embedding, as 384 columns."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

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
"""Of a text's vector, as a learner sees it. All of this model's vectors point in much the same direction. At this length,
texts differ about as much as rows of TF-IDF do, so the same alpha suits both, and side by side they weigh the same."""
ENGLISH = 1 / 3
"""The least share of words that the model knows whole. It knows about 80% in English, and 10% in Polish."""
NEAR = 0.87
"""A text with a training text this similar is about the same subject. With this model, unrelated texts have about 0.8."""
FLAT, NEW = 0.06, 0.1
"""A direction is unknown if the training texts' sum of squares in it is below `FLAT`. A text may have a sum of squares
of `NEW` in such directions. Both are in units of `Meaning.spread`. Texts made of a few set sentences leave most
directions unknown."""
LEAST_SPREAD = 0.01
"""It stands in for the spread of training texts that are all the same."""


@cached
def _filled(corpus: Corpus) -> tuple[embedding.Vectors, Mask]:
    """Room for each distinct text's vector, and which of them have been asked for so far."""
    return np.zeros((len(corpus.texts), embedding.SIZE), np.float16), np.zeros(len(corpus.texts), bool)


def vectors_of(column: Column, rows: Indices, progress: Progress) -> embedding.Vectors:
    if len(rows) > limits.MEANING_ROWS:
        raise UserError(
            f"There are {len(rows):,} rows; the limit for Meaning is {limits.MEANING_ROWS:,}.",
            "Use a sample of the rows.",
        )
    corpus = corpus_of(column, progress)
    (vectors, done), wanted = _filled(corpus), corpus.of_row[rows]
    if len(new := np.unique(wanted[~done[wanted]])):
        vectors[new] = embedding.of_texts([corpus.texts[n] for n in new], progress)
        done[new] = True
    return vectors[wanted]


@dataclass(frozen=True, eq=False)
class Meaning(Embedding):
    train: Indices
    average: Floats
    """Of the training texts. A blank text gets it."""
    spread: float
    """The training texts' root mean squared distance from `average`."""

    def values(self, column: Column, rows: Indices, progress: Progress) -> Floats:
        vectors = LENGTH * vectors_of(column, rows, progress).astype(float)
        vectors[np.isnan(vectors[:, 0])] = self.average
        return vectors

    def standardised(self, column: Column, rows: Indices, progress: Progress) -> Floats:
        """The vectors' differences from the average. The training texts' mean squared length is then 1."""
        return (self.values(column, rows, progress) - self.average) / self.spread

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 0.01, f"{name} of {self.text} is 0.01 higher"

    @cached
    def _examples(self, progress: Progress) -> tuple[Indices, NDArray[np.float32]]:
        """A row for each distinct training text that is not blank, and their vectors."""
        rows = self.train[distinct_places(corpus_of(self.column, progress).of_row[self.train])]
        vectors = vectors_of(self.column, rows, progress).astype(np.float32)
        return rows[kept := ~np.isnan(vectors[:, 0])], vectors[kept]

    def nearest(
        self, column: Column, rows: Indices, count: int, progress: Progress
    ) -> tuple[Indices, Floats]:
        """For each row: the training rows nearest in meaning, and their similarities, which are NaN if it is blank."""
        (examples, theirs), mine = self._examples(progress), vectors_of(column, rows, progress)
        count = min(count, len(examples))
        places, similarities = np.zeros((len(rows), count), np.intp), np.zeros((len(rows), count))
        for some in chunks(len(rows), 50, "Comparing texts", progress):
            every = mine[some].astype(np.float32) @ theirs.T
            best = np.argpartition(-every, range(count), axis=1)[:, :count]
            places[some], similarities[some] = best, np.take_along_axis(every, best, 1)
        return examples[places], similarities.clip(-1, 1)

    def score(self, train: Indices, y: Floats, progress: Progress) -> Block:
        return score(self.column, train, y, progress)

    @cached
    def _limits(self, progress: Progress) -> tuple[float, Floats, float]:
        """The least similarity, the matrix that leaves what is new in a text, and the most that may be new.

        Left out in turn, at most one training text in 100 is past either limit.
        """
        rows, vectors = self._examples(progress)
        rows, x = sampled(rows, 300), (LENGTH * vectors - self.average) / self.spread
        new = FLAT * np.linalg.inv(x.T @ x + FLAT * np.eye(embedding.SIZE))
        some = self.standardised(self.column, rows, progress)
        own = ((some @ new) * some).sum(axis=1)
        similarities = self.nearest(self.column, rows, 2, progress)[1][:, -1]
        shift = len(vectors) / max(len(vectors) - 1, 1)  # without a text, the average moves away from it
        left_out = shift**2 * own / (1 - shift * own / FLAT).clip(1e-6)
        return min(NEAR, np.quantile(similarities, 0.01)), new, max(NEW, np.quantile(left_out, 0.99))

    def misread(self, column: Column, rows: Indices, progress: Progress) -> Iterator[Misread]:
        """A text is far from every training text, or it differs from them in ways in which they never differ."""
        least_similarity, keep_new, most_new = self._limits(progress)
        x = self.standardised(column, rows, progress)
        is_far = self.nearest(column, rows, 1, progress)[1][:, 0] < least_similarity
        is_new = ((x @ keep_new) * x).sum(axis=1) > most_new
        for place in np.flatnonzero(is_far | is_new).tolist():
            yield Misread(place, "far", "has a very different meaning from the training texts.")


@cached
def _is_english(column: Column, rows: Indices, progress: Progress) -> bool:
    corpus = corpus_of(column, progress)
    texts = [each[:500] for row in sampled(rows, 200) if (each := corpus.at(row)).strip()]
    if 2 * sum(map(text.is_foreign, texts)) > len(texts):
        return False
    words = [word for each in texts for word in text.tokens(each) if len(word) > 2 and word.isalpha()]
    return sum(map(embedding.model().knows, words)) >= ENGLISH * len(words)


def _fitted(column: Column, train: Indices, rows: Indices, progress: Progress) -> Meaning:
    """`rows` teach it nothing. They are read now, so that the whole job has one limit and one time left."""
    if not _is_english(column, rows, progress):
        raise UserError(
            "Meaning reads only English, and most of these texts are not English.",
            "Use TF-IDF, which works in any language.",
        )
    vectors_of(column, rows, progress)
    vectors = vectors_of(column, train, progress)
    if not len(vectors := vectors[~np.isnan(vectors[:, 0])]):
        raise UserError(
            "Every training text is blank, so there is no meaning to learn.", "Switch Meaning off."
        )
    average = LENGTH * vectors.mean(axis=0, dtype=float)
    spread = LENGTH * np.sqrt(vectors.var(axis=0, dtype=np.float32).sum())
    return Meaning(column, "meaning", NAMES, train, average, max(float(spread), LEAST_SPREAD))


def fit(training: Training, column: Column) -> Iterator[Block]:
    yield _fitted(column, training.rows, training.problem.rows, training.progress)


@dataclass(frozen=True, eq=False)
class Score(Block):
    """Meaning as one number: how far a text points to a high target, in standard deviations from the average."""

    meaning: Meaning
    weights: Floats

    def values(self, column: Column, rows: Indices, progress: Progress) -> Floats:
        return self.meaning.standardised(column, rows, progress) @ self.weights[:, None]

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"the {name} is 1 higher"


@cached
def score(column: Column, train: Indices, y: Floats, progress: Progress) -> Score:
    """Learned by ridge with alpha 1, on the standardised vectors. `y` is for `train`."""
    block = _fitted(column, train, train, progress)
    x = block.standardised(column, train, progress)
    weights = solve(x, y, 1.0, progress).weights
    spread = (x @ weights).std()
    weights = weights / spread if spread > 1e-9 * y.std() else 0 * weights
    return Score(column, "meaning score", ["meaning score"], block, weights)


def notebook(code: NotebookCode, column: Column) -> None:
    def content(texts: Column, rows: Indices) -> bytes:
        np.save(file := io.BytesIO(), vectors_of(texts, rows, code.progress))
        return file.getvalue()

    place = code.problem.table.columns.index(column) + 1
    what = "meaning" if column is code.problem.text() else f"meaning-column-{place}"
    files = [code.attach(what, ".npy", lambda: content(column, code.problem.rows))]
    if new := code.new.get(column.name):
        files.append(code.attach(f"new-{what}", ".npy", lambda: content(new, np.arange(len(new.values)))))
    code.steps.append((chain(call("stored_meaning", *files), call("SimpleImputer")), column.name))
    code.looks_up = True
    code.credits.append(CREDIT)


def spark(code: SparkCode, column: Column) -> None:
    block = next(each for each in code.blocks if isinstance(each, Meaning) and each.column is column)
    rows, written = code.problem.rows, strings([""] * len(column.values))
    for some in chunks(len(rows), 50, "Writing the meaning", code.progress):
        vectors = block.values(column, rows[some], code.progress).round(5).tolist()
        written[rows[some]] = [" ".join(map(str, each)) for each in vectors]
    code.carry(code.own("meaning", column), written, f"Meaning, from the pretrained model {pretrained.NAME},")
