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

ENOUGH_ERRORS = 1_000
"""With fewer test rows, a range also draws on the errors of cross-validation within the training rows."""
MOST_ERRORS = 6_000
"""The ranges are learned from a sample of at most this many errors."""
SMALLEST_FOLD = 0.55
"""A fold's errors count only if it has this share of the largest fold's training rows.

The first folds of a split by time learn from so few rows that their errors say little about the final model's.
"""
MOST_LEVELS = 12
"""The size of an error may depend on this many of a category's values, the most common ones."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answers for some rows."""

    values: Floats
    """A number for each row or, for classes, each class's probability."""
    low: Floats
    high: Floats
    """The 90% range of a number. For classes, both are NaN."""
    warnings: list[tuple[RowWarning, ...]]

    def warning(self, n: int) -> str:
        """Return why the nth row is unlike the training rows, or "" if it is not."""
        return " ".join(warning.sentence for warning in self.warnings[n])


def _error_features(model: Model, inputs: Inputs, rows: Indices, progress: Progress) -> Floats:
    """Return the columns that the size of an error is predicted from, with a line for each of the rows.

    They are each text's number of different words, each number (its median where it is blank), and 1 or 0 for each
    of a category's most common values.
    """
    features = [np.zeros((len(rows), 0))]  # a model may read no column at all
    for trained_on in model.reads(texts=True):
        counts = counts_of(corpus_of(inputs[trained_on.name], progress), PLAIN, progress)
        different_words = np.diff(counts.matrix.indptr)
        features.append(different_words[counts.of_row[rows]])
    for trained_on in model.reads(texts=False):
        column = inputs[trained_on.name]
        if trained_on.values.dtype == object:
            features += [column.values[rows] == level for level in _commonest(trained_on)]
        else:
            features.append(np.nan_to_num(numbers(column)[rows], nan=_median(trained_on)))
    return np.column_stack(features)


@cached
def usual_value(column: Column) -> Any:
    """Return the most common of a category's values, or the median of numbers or dates."""
    if column.values.dtype == object:
        return _commonest(column)[0]
    known = np.sort(column.values[~column.missing()])
    if column.levels or column.kind == "date":
        return known[len(known) // 2]  # a value that occurs, and never the mean of two
    return np.median(known)


_median = cached(Column.usual)


@cached
def _commonest(column: Column) -> list[str]:
    """Return a category's most common values as its cells hold them, so a blank is an empty string."""
    return ["" if level == BLANK else level for level in commonest(column, MOST_LEVELS)]


@dataclass(frozen=True, eq=False)
class Predictor:
    """A fitted model, with what gives its predictions a range. For classes there are no `ranges`."""

    problem: Problem
    model: Model
    ranges: ranges.Ranges | None

    def predict(self, inputs: Inputs, rows: Indices, progress: Progress) -> Predictions:
        """Return each row's prediction, its 90% range and its warnings."""
        values = self.model.predict(inputs, rows, progress)
        if self.ranges:
            low, high = self.ranges.around(values, _error_features(self.model, inputs, rows, progress))
        else:
            low = high = np.full(len(rows), np.nan)
        warnings = out_of_distribution.warnings_for(self.model, inputs, rows, progress)
        return Predictions(values, low, high, warnings)

    def explain(self, inputs: Inputs, row: int, output: int, progress: Progress) -> list[Explanation]:
        """Return each word's effect, for each of the row's texts. For classes, it is on the class `output`."""
        return word_effects.explain(self.model, inputs, row, output, progress)


@cached
def with_ranges(
    model: Model, tested: Evaluation, validated: Evaluation | None, progress: Progress
) -> Predictor:
    """Return the model with 90% ranges, which are learned from its errors in these evaluations.

    Its predictions and its ranges are then kept within the values that the target can have.
    """
    problem = tested.problem
    if problem.classes:
        return Predictor(problem, model, None)
    floor, ceiling = possible_values(problem.y[model.train])
    model = replace(model, scale=model.scale._replace(floor=floor, ceiling=ceiling))
    rows, predicted = _held_out_predictions([tested, validated] if validated else [tested])
    sample = sampled(np.arange(len(rows)), MOST_ERRORS)
    rows = rows[sample]
    predicted = np.clip(predicted[sample], floor, ceiling)
    features = _error_features(model, problem.inputs, rows, progress)
    return Predictor(problem, model, ranges.learn(problem.y[rows], predicted, features, floor, ceiling))


def _held_out_predictions(evaluations: list[Evaluation]) -> tuple[Indices, Floats]:
    """Return the test rows of every fold that had enough training rows, and the predictions for them."""
    folds = [fold for evaluation in evaluations for fold in evaluation.folds]
    predictions = [predicted for evaluation in evaluations for predicted in evaluation.predictions]
    fewest_rows = SMALLEST_FOLD * max(len(fold.train) for fold in folds)
    kept = [index for index, fold in enumerate(folds) if len(fold.train) >= fewest_rows]
    rows = np.concatenate([folds[index].test for index in kept])
    return rows, np.concatenate([predictions[index] for index in kept])


def predictor(w: Workspace, recipe: Recipe, progress: Progress) -> Predictor:
    """Return the recipe's model, ready to predict with ranges.

    It is `fits.final`, whose score and coefficients the other views show. That learned from the training rows only
    or, with folds, from all rows.
    """
    tested = fits.tested(w, recipe, progress)
    validated = None
    if w.split.folds == 1 and len(tested.rows) < ENOUGH_ERRORS and not tested.problem.classes:
        with suppress(UserError):  # a fold is too small for this recipe, so the test rows must do
            validated = fits.validated(w, recipe, progress)
    return with_ranges(fits.final(w, recipe, progress), tested, validated, progress)


def typed_inputs(w: Workspace, typed: Sequence[TypedText], progress: Progress) -> Inputs:
    """Return the columns that a model reads, with a row for each typed text.

    A value that was not chosen is the column's usual one, and a further text is blank. Texts get the leak fixes.
    """
    inputs = {}
    for field in outline.outline(w, progress).fields:
        if field.name not in w.roles.others:
            continue
        values = _typed_values(typed, field.name, field.usual)
        if isinstance(field.usual, str):
            inputs[field.name] = Column(field.name, "category", strings(values))
        else:
            inputs[field.name] = Column(field.name, "number", np.array(values, float))
    for name in filter(None, (*w.roles.texts, w.roles.archived)):
        texts = _typed_values(typed, name, "") if name in w.roles.more_texts else [row.text for row in typed]
        cleaned = [fixes.cleaned(text, name, w.leakage.all_fixes) for text in texts]
        inputs[name] = Column(name, "text", strings(cleaned))
    return inputs


def _typed_values(typed: Sequence[TypedText], name: str, default: float | str) -> list[Any]:
    """Return each row's value for one column. Words where a number is needed, or the reverse, give the default."""
    values = []
    for row in typed:
        value = dict(row.values).get(name, default)
        is_right_kind = isinstance(value, str) == isinstance(default, str)
        values.append(value if is_right_kind else default)
    return values


def value_text(source: Column, given: Column, row: int) -> str:
    """Write a row's value in one of the other columns. `source` is that column in the training table."""
    value = given.values[row]
    if isinstance(value, str) or source.levels or given.kind == "date" or np.isnan(value):
        return source.show(value) or "blank"
    if source.kind == "date":  # a date is typed as a number of years
        return f"{value:.1f}"
    return wording.amount(value, source.unit)


def amount(w: Workspace, value: float) -> wording.Cell:
    """Write a prediction with the target's unit. One such as 2,070,263 is not that exact, so it keeps four digits."""
    if abs(value) >= 10_000:
        value = float(f"{value:.4g}")
    return wording.amount(float(value), w.roles.unit)


def ends(w: Workspace, low: float, high: float) -> tuple[str, str]:
    """Write the two ends of a range, with more digits if they would otherwise look the same."""
    low_text = amount(w, low)
    high_text = amount(w, high)
    if low_text == high_text:
        return wording.change(low, high, w.roles.unit)
    return low_text, high_text


def range_text(w: Workspace, low: float, high: float) -> str:
    """Write a 90% range as the end of a sentence."""
    low_text, high_text = ends(w, low, high)
    return f"between {low_text} and {high_text}, 9 times in 10"


def sentence(
    w: Workspace, problem: Problem, predictions: Predictions, n: int, output: int, model: str, leaks: bool
) -> str:
    """Write the nth row's prediction or, for classes, its probability of the class `output`.

    The 90% range is not true for a row with a warning or for a model that leaks, so these get none.
    """
    name = wording.quoted(model)
    if problem.classes:
        probability = wording.percent(predictions.values[n, output])
        prediction = f"{name} gives {wording.quoted(problem.classes[output])} a probability of {probability}"
    else:
        prediction = f"{name} predicts {amount(w, predictions.values[n])}"
    if predictions.warnings[n]:
        return f"{predictions.warnings[n][0].sentence} {prediction}, but do not trust this prediction."
    if leaks:
        return f"{prediction}. This model leaks, so its real errors may be much larger than its test errors."
    if problem.classes:
        return f"{prediction}."
    return f"{prediction}. The actual value is {range_text(w, predictions.low[n], predictions.high[n])}."
