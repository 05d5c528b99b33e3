"""A fitted model's answer for any rows or typed text: the prediction, its range, a warning, and what each word did."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.corpus import corpus_of
from cycleswap_gui.engine.models import familiarity, ranges, word_effects
from cycleswap_gui.engine.models.familiarity import Oddity
from cycleswap_gui.engine.models.fitting import Evaluation, Model
from cycleswap_gui.engine.models.word_effects import Explanation
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Column, Floats, Indices, coded, numbers, sampled, strings
from cycleswap_gui.engine.vocabulary import PLAIN, counts_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Passage, Tone, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.data import outline
from cycleswap_gui.workspace import Recipe, TypedText, Workspace

ENOUGH_ERRORS, MOST_ERRORS = 1_000, 6_000
"""With fewer test rows than the first, a range also draws on the errors of cross-validation within the training rows."""
MOST_LEVELS = 12
FAINT = 0.03
"""A word is not marked if its effect is below this share of the strongest word's."""
LEGEND = (
    "Green words raise the prediction, and pink words with a wavy line lower it. "
    "Each number is the change when that word is added. The model has never seen the grey words with a dashed line."
)


@dataclass(frozen=True, eq=False)
class Predictions:
    values: Floats
    """A number for each row or, for classes, each class's probability."""
    low: Floats
    high: Floats
    """The 90% range of a number. For classes, both are NaN."""
    oddities: list[tuple[Oddity, ...]]

    def warning(self, n: int) -> str:
        """Why the row is unlike the training rows; "" if it is not."""
        return " ".join(each.sentence for each in self.oddities[n])


def _facts(model: Model, inputs: Inputs, rows: Indices, progress: Progress) -> Floats:
    """What the size of an error may follow: each text's length, each number, and each category's commonest values."""
    facts = [np.zeros((len(rows), 0))]
    for source in model.reads(texts=True):
        counts = counts_of(corpus_of(inputs[source.name], progress), PLAIN, progress)
        facts.append(np.diff(counts.matrix.indptr)[counts.of_row[rows]])
    for source in model.reads(texts=False):
        if source.values.dtype == object:
            facts += [inputs[source.name].values[rows] == level for level in _commonest(source)]
        else:
            facts.append(np.nan_to_num(numbers(inputs[source.name])[rows], nan=_usual(source)))
    return np.column_stack(facts)


_usual = cached(Column.usual)


@cached
def _commonest(column: Column) -> list[str]:
    levels, codes = coded(column)
    return list(levels[np.argsort(-np.bincount(codes), kind="stable")[:MOST_LEVELS]])


@cached
def _ranges(
    model: Model, tested: Evaluation, validated: Evaluation | None, progress: Progress
) -> ranges.Ranges:
    held_out = [tested, *([validated] if validated else [])]
    rows = np.concatenate([each.rows for each in held_out])
    some, predicted = (
        sampled(np.arange(len(rows)), MOST_ERRORS),
        np.concatenate([each.predicted for each in held_out]),
    )
    facts = _facts(model, tested.problem.inputs, rows[some], progress)
    return ranges.learn(tested.problem.y[rows[some]], predicted[some], facts)


@dataclass(frozen=True, eq=False)
class Predictor:
    problem: Problem
    model: Model
    ranges: ranges.Ranges | None

    def predict(self, inputs: Inputs, rows: Indices, progress: Progress) -> Predictions:
        values = self.model.predict(inputs, rows, progress)
        low = high = np.full(len(rows), np.nan)
        if self.ranges:
            low, high = self.ranges.around(values, _facts(self.model, inputs, rows, progress))
        return Predictions(values, low, high, familiarity.oddities(self.model, inputs, rows, progress))

    def explain(self, inputs: Inputs, row: int, output: int, progress: Progress) -> list[Explanation]:
        """For classes, the effects are on the probability of the class `output`."""
        return word_effects.explain(self.model, inputs, row, output, progress)


def predictor(w: Workspace, recipe: Recipe, progress: Progress) -> Predictor:
    """It predicts with `fits.final`, the model whose score and coefficients the other views show."""
    problem, model = tables.problem_of(w, progress), fits.final(w, recipe, progress)
    if problem.classes:
        return Predictor(problem, model, None)
    tested, validated = fits.tested(w, recipe, progress), None
    if w.split.folds == 1 and len(tested.rows) < ENOUGH_ERRORS:
        try:
            validated = fits.validated(w, recipe, progress)
        except UserError:  # a fold is too small for this recipe, so the test rows must do
            validated = None
    return Predictor(problem, model, _ranges(model, tested, validated, progress))


def typed_inputs(w: Workspace, typed: Sequence[TypedText], progress: Progress) -> Inputs:
    """A row for each typed text. A value that was not chosen is the column's usual one, and a further text is blank."""
    usual = {f.name: f.usual for f in outline.outline(w, progress).fields if f.name in w.roles.others}
    inputs = {}
    for name, default in (usual | dict.fromkeys(w.roles.more_texts, "")).items():
        words = isinstance(default, str)
        chosen = (dict(each.values).get(name, default) for each in typed)
        values = [value if isinstance(value, str) == words else default for value in chosen]
        inputs[name] = (
            Column(name, "category", strings(values))
            if words
            else Column(name, "number", np.array(values, float))
        )
    texts = Column("", "text", strings([each.text for each in typed]))
    return inputs | dict.fromkeys(filter(None, (w.roles.text, w.roles.archived)), texts)


def change_text(w: Workspace, change: float) -> str:
    """A change in a prediction, or in a probability."""
    if w.roles.task == "classes":
        return wording.amount(100 * change, "%", 0 if abs(change) >= 0.01 else 1, signed=True)
    return wording.amount(change, w.roles.unit, 2 if 0.01 <= abs(change) < 0.1 else None, signed=True)


def range_text(w: Workspace, low: float, high: float) -> str:
    return "between {} and {}, 9 times in 10".format(*wording.change(low, high, w.roles.unit))


def marked(w: Workspace, explanation: Explanation, caption: str = "", most: int = 12) -> Passage:
    """The whole text, with its strongest words' effects, and with the words that the model has never seen."""
    strongest = sorted(explanation.words, key=lambda word: -abs(word.effect))[:most]
    shown = {word for word in strongest if abs(word.effect) > FAINT * abs(strongest[0].effect)}
    marks, notes = list[tuple[int, int, Tone]](), []
    for word in explanation.words:
        if word in shown:
            marks.append((word.start, word.end, "up" if word.effect > 0 else "down"))
            notes.append((word.end, change_text(w, word.effect)))
        elif word.unseen:
            marks.append((word.start, word.end, "unseen"))
    flat = explanation.text.replace("\r", " ").replace("\n", " ")
    return Passage(caption, flat if flat.strip() else "(no text)", tuple(marks), tuple(notes))
