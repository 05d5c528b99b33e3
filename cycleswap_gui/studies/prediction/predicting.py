"""A fitted model's answer for any rows or typed text: the prediction, its range, a warning, and what each word did."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.explaining import out_of_distribution, word_effects
from cycleswap_gui.engine.explaining.out_of_distribution import RowWarning
from cycleswap_gui.engine.explaining.word_effects import Explanation
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.language.vocabulary import PLAIN, counts_of
from cycleswap_gui.engine.leakage import fixes
from cycleswap_gui.engine.models import ranges
from cycleswap_gui.engine.models.fitting import Evaluation, Model
from cycleswap_gui.engine.models.target import possible_values
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import BLANK, Column, Floats, Indices, commonest, numbers, sampled, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits
from cycleswap_gui.studies.data import outline
from cycleswap_gui.workspace import Recipe, TypedText, Workspace

ENOUGH_ERRORS, MOST_ERRORS = 1_000, 6_000
"""With fewer test rows than the first, a range also draws on the errors of cross-validation within the training rows."""
MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Predictions:
    values: Floats
    """A number for each row or, for classes, each class's probability."""
    low: Floats
    high: Floats
    """The 90% range of a number. For classes, both are NaN."""
    warnings: list[tuple[RowWarning, ...]]

    def warning(self, n: int) -> str:
        """Why the row is unlike the training rows; "" if it is not."""
        return " ".join(each.sentence for each in self.warnings[n])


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
            facts.append(np.nan_to_num(numbers(inputs[source.name])[rows], nan=_median(source)))
    return np.column_stack(facts)


@cached
def usual_value(column: Column) -> Any:
    """The commonest of a category's values, or the median of numbers or dates."""
    if column.values.dtype == object:
        return _commonest(column)[0]
    known = np.sort(column.values[~column.missing()])
    return known[len(known) // 2] if column.levels or column.kind == "date" else np.median(known)


_median = cached(Column.usual)


@cached
def _commonest(column: Column) -> list[str]:
    return ["" if level == BLANK else level for level in commonest(column, MOST_LEVELS)]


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
        return Predictions(
            values, low, high, out_of_distribution.warnings_for(self.model, inputs, rows, progress)
        )

    def explain(self, inputs: Inputs, row: int, output: int, progress: Progress) -> list[Explanation]:
        """For classes, the effects are on the probability of the class `output`."""
        return word_effects.explain(self.model, inputs, row, output, progress)


@cached
def with_ranges(
    model: Model, tested: Evaluation, validated: Evaluation | None, progress: Progress
) -> Predictor:
    """The model, with 90% ranges from the errors of these tests."""
    problem = tested.problem
    if problem.classes:
        return Predictor(problem, model, None)
    floor, ceiling = possible_values(problem.y[model.train])
    model = replace(model, scale=model.scale._replace(floor=floor, ceiling=ceiling))
    folds = [
        pair
        for each in filter(None, (tested, validated))
        for pair in zip(each.folds, each.predictions, strict=True)
    ]
    # The first folds of a split by time learn from so few rows that their errors say little about this model's.
    least = 0.55 * max(len(fold.train) for fold, _ in folds)
    kept = [(fold.test, found) for fold, found in folds if len(fold.train) >= least]
    rows, predicted = map(np.concatenate, zip(*kept, strict=True))
    some = sampled(np.arange(len(rows)), MOST_ERRORS)
    facts = _facts(model, problem.inputs, rows[some], progress)
    possible = np.clip(predicted[some], floor, ceiling)
    return Predictor(problem, model, ranges.learn(problem.y[rows[some]], possible, facts, floor, ceiling))


def predictor(w: Workspace, recipe: Recipe, progress: Progress) -> Predictor:
    """It predicts with `fits.final`, the model whose score and coefficients the other views show.

    Its predictions are always possible values of the target.
    """
    tested, validated = fits.tested(w, recipe, progress), None
    if w.split.folds == 1 and len(tested.rows) < ENOUGH_ERRORS and not tested.problem.classes:
        with suppress(UserError):  # a fold is too small for this recipe, so the test rows must do
            validated = fits.validated(w, recipe, progress)
    return with_ranges(fits.final(w, recipe, progress), tested, validated, progress)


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
    for name in filter(None, (*w.roles.texts, w.roles.archived)):
        written = inputs[name].values if name in w.roles.more_texts else [each.text for each in typed]
        cleaned = [fixes.cleaned(each, name, w.leakage.all_fixes) for each in written]
        inputs[name] = Column(name, "text", strings(cleaned))
    return inputs


def value_text(source: Column, given: Column, row: int) -> str:
    """A value of one of the other columns, which may have been typed."""
    value = given.values[row]
    if isinstance(value, str) or source.levels or given.kind == "date" or np.isnan(value):
        return source.show(value) or "blank"
    return f"{value:.1f}" if source.kind == "date" else wording.amount(value, source.unit)


def amount(w: Workspace, value: float) -> wording.Cell:
    """A prediction such as 2,070,263 is not that exact, so at most four of its digits are shown."""
    return wording.amount(float(f"{value:.4g}" if abs(value) >= 1e4 else value), w.roles.unit)


def ends(w: Workspace, low: float, high: float) -> tuple[str, str]:
    rounded = amount(w, low), amount(w, high)
    return rounded if rounded[0] != rounded[1] else wording.change(low, high, w.roles.unit)


def range_text(w: Workspace, low: float, high: float) -> str:
    return "between {} and {}, 9 times in 10".format(*ends(w, low, high))


def sentence(
    w: Workspace, problem: Problem, found: Predictions, n: int, output: int, model: str, leaks: bool
) -> str:
    """One row's prediction. A warning comes first, and takes the place of the range."""
    name = wording.quoted(model)
    if problem.classes:
        chance = wording.percent(found.values[n, output])
        said = f"{name} gives {wording.quoted(problem.classes[output])} a probability of {chance}"
    else:
        said = f"{name} predicts {amount(w, found.values[n])}"
    if found.warnings[n]:
        return f"{found.warnings[n][0].sentence} {said}, but do not trust this prediction."
    if leaks:
        return f"{said}. This model leaks, so its real errors may be much larger than its test errors."
    if problem.classes:
        return f"{said}."
    return f"{said}. The actual value is {range_text(w, found.low[n], found.high[n])}."
