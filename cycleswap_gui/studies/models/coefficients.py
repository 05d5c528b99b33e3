"""Coefficients as business sentences and as bars: a realistic step, the unit, and what is held constant."""

import math
from dataclasses import dataclass

import numpy as np

from cycleswap_gui import screen_hints
from cycleswap_gui.engine.explaining.effects import Effects, tested_effects
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.panel import Bar, Bars, Evidence, Grid, Tone, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, leak_labels, tables
from cycleswap_gui.workspace import Recipe, Workspace

MOST_WORDS = 10
"""In a chart of the strongest words."""
MOST_BARS = 14
"""In a chart of coefficients."""
LARGEST_LOG = 30
"""A larger log-ratio is cut to this, so that exp() cannot overflow."""
TIE_DECIMALS = 9
"""Coefficients are rounded before they are ranked, so that rounding errors do not decide between equal ones."""


@dataclass(frozen=True)
class Coefficient:
    """One coefficient, with the two halves of its sentence: "When `when`, `then`"."""

    name: str
    value: float
    """For one unit of the column. With more than two classes, it is the gap between the highest and the lowest."""
    margin: float | None
    """Half of its 95% interval. None if the learner gives none, and NaN if the rows cannot separate its effect."""
    clear: bool
    """It is more than luck."""
    step: float
    """How many units of the column `when` describes."""
    when: str
    then: str
    evidence: Evidence | None
    label: str
    """`when` in a few words, for a bar."""


def _ratio(log_ratio: float) -> float:
    """Return the ratio that has this natural log."""
    return math.exp(min(log_ratio, LARGEST_LOG))


def _percent_change(log_ratio: float) -> str:
    """Return a change on the log scale in words, such as "12% higher"."""
    change = 100 * math.expm1(min(log_ratio, LARGEST_LOG))
    size = wording.number(abs(change), 0 if abs(change) >= 10 else 1)
    return f"{size}% higher" if change >= 0 else f"{size}% lower"


def _odds_change(log_odds: float) -> str:
    """Return a change in the log-odds in words: in percent or, once the odds double, as "3.10 times as high"."""
    if _ratio(log_odds) >= 2:
        return f"{wording.number(_ratio(log_odds))} times as high"
    return _percent_change(log_odds)


def _most_and_least_favoured(problem: Problem, values: Floats) -> tuple[str, str]:
    """Return the names of the classes with the highest and the lowest of a column's coefficients."""
    return wording.quoted(problem.classes[values.argmax()]), wording.quoted(problem.classes[values.argmin()])


def _outcome(w: Workspace, problem: Problem, model: Model, values: Floats, step: float) -> tuple[float, str]:
    """Return the coefficient to quote, and what one step in its column does.

    `values` has the column's one coefficient or, with more than two classes, one for each class.
    """
    if len(values) > 1:
        gap = values.max() - values.min()
        most, least = _most_and_least_favoured(problem, values)
        odds_ratio = wording.number(_ratio(gap * step))
        return gap, f"the class {most} is more likely and {least} is less likely (odds ratio {odds_ratio})"

    value = values[0]
    change = value * step
    target = wording.quoted(problem.target.title)
    if problem.classes:
        return (
            value,
            f"the odds that {target} is {wording.quoted(problem.classes[1])} are {_odds_change(change)}",
        )
    if model.scale.log:
        return value, f"{target} is {_percent_change(change)}"
    size = wording.amount(abs(change), w.roles.unit)
    if value >= 0:
        return value, f"{target} is {size} higher"
    return value, f"{target} is {size} lower"


def _coefficient(w: Workspace, problem: Problem, model: Model, effects: Effects, column: int) -> Coefficient:
    """Put one column of a block in words."""
    block = effects.block
    name = block.names[column]
    values = effects.values[:, column]
    step, when = block.step(name, model.train)
    value, then = _outcome(w, problem, model, values, step)

    if not block.of_text:
        label = when
    elif step == 1:
        label = block.named(name)
    else:
        label = f"{block.named(name)} (+{step:g})"
    if len(values) > 1:
        most, least = _most_and_least_favoured(problem, values)
        label = f"{label}: {most} rather than {least}"

    margin = None if effects.margins is None else float(effects.margins[column])
    clear = effects.clear is not None and bool(effects.clear[:, column].any())
    return Coefficient(name, value, margin, clear, step, when, then, block.evidence(name), label)


def coefficients_of(w: Workspace, model: Model, progress: Progress) -> list[Coefficient]:
    """Return the model's coefficients, text features first. Of a block with many columns, only the largest."""
    problem = tables.problem_of(w, progress)
    coefficients = []
    for effects in sorted(
        tested_effects(model, problem, progress), key=lambda effects: not effects.block.of_text
    ):
        values = effects.values
        sizes = np.ptp(values, axis=0) if len(values) > 1 else np.abs(values[0])
        for column in np.argsort(-sizes.round(TIE_DECIMALS), kind="stable")[: effects.block.explained]:
            is_reference = (
                effects.block.has_reference and column == 0
            )  # the value that the others are compared with
            if not is_reference:
                coefficients.append(_coefficient(w, problem, model, effects, column))
    return coefficients


def _with_doubt(shown: wording.Cell, is_clear: bool) -> wording.Cell:
    """Return the number, followed by a question mark if it could be luck."""
    return shown if is_clear else shown.followed_by(" ?")


def effect_tone(effect: float, is_clear: bool, leaks: bool) -> Tone:
    """Return the tone of an effect's bar: a leak's, grey if it could be luck, and otherwise its direction's."""
    if leaks:
        return "leak"
    if not is_clear:
        return "baseline"
    return "up" if effect > 0 else "down"


def _first_with_leader(in_order: list[int], clear: list[int], most: int) -> list[int]:
    """Return the first `most` places. A headline names the first that is more than luck, so that one is always kept."""
    kept = in_order[:most]
    if clear and clear[0] not in kept:
        kept[-1] = clear[0]
    return kept


def _axis(w: Workspace, problem: Problem, model: Model) -> str:
    """Return what a bar of a coefficient measures."""
    if len(problem.classes) == 2:
        return f"change in the log-odds of {wording.quoted(problem.classes[1])}"
    if problem.classes:
        return "change in the log-odds"
    if model.scale.log:
        return f"change in the log of {problem.target.title}"
    return f"change in {wording.with_unit(problem.target.title, w.roles.unit)}"


def _title(w: Workspace, recipe: Recipe) -> str:
    """Return the title of the model's coefficients, as a chart or as a table."""
    return f"What {wording.quoted(fits.label(w, recipe))} learned"


def chart(w: Workspace, recipe: Recipe, progress: Progress, most: int = MOST_BARS) -> Bars:
    """Return a bar for each of the first sentences of `grid`: the effect of one realistic step in that column."""
    problem = tables.problem_of(w, progress)
    model = fits.final(w, recipe, progress)
    coefficients = coefficients_of(w, model, progress)
    leaks = leak_labels.leaks(w, recipe)
    unit = "" if problem.classes or model.scale.log else w.roles.unit
    places = list(range(len(coefficients)))

    bars = []
    for place in _first_with_leader(places, [place for place in places if coefficients[place].clear], most):
        coefficient = coefficients[place]
        effect = coefficient.value * coefficient.step
        bars.append(
            Bar(
                coefficient.label,
                effect,
                _with_doubt(wording.amount(effect, unit, signed=True), coefficient.clear),
                effect_tone(effect, coefficient.clear, leaks),
                margin=np.nan_to_num(coefficient.margin or 0) * coefficient.step,
                evidence=coefficient.evidence,
            )
        )
    title = _title(w, recipe)
    if len(bars) < model.columns:
        title += f" ({len(bars)} of {model.columns:,} columns)"
    return Bars(title, _axis(w, problem, model), tuple(bars), id="effects")


def word_bars(
    title: str, axis: str, words: Effects, output: int, sign: int, tone: Tone | None = None, id: str = ""
) -> Bars:
    """Return a chart of the words with the largest coefficients of one sign. Those that could be luck are grey.

    `output` is the row of `words.values`, which has one for each class if there are more than two. `sign` is 1 or -1.
    If `tone` is given, every bar has it.
    """
    weights = words.values[output]
    is_clear = np.ones(len(weights), bool) if words.clear is None else words.clear[output]
    order = np.argsort(-sign * weights.round(TIE_DECIMALS), kind="stable")

    bars = []
    for column in _first_with_leader(order.tolist(), order[is_clear[order]].tolist(), MOST_WORDS):
        weight = weights[column]
        word = words.block.names[column]
        if sign * weight > 0:
            text = _with_doubt(wording.number(weight, signed=True), is_clear[column])
            colour = tone or effect_tone(weight, is_clear[column], leaks=False)
            bars.append(Bar(word, weight, text, colour, evidence=words.block.evidence(word)))
    usual_id = "higher" if sign > 0 else "lower"
    return Bars(title, axis, tuple(bars), id=id or usual_id)


def sentence(coefficient: Coefficient, alone: bool) -> str:
    """Return what a coefficient says, and any doubt about it. `alone` means that the model has no other column."""
    if coefficient.value == 0:
        return f"The training rows show no change when {coefficient.when}."
    if alone:
        effect = f"When {coefficient.when}, {coefficient.then}."
    else:
        effect = f"When {coefficient.when}, {coefficient.then}, with the other columns held constant."
    if coefficient.margin is not None and math.isnan(coefficient.margin):
        return f"{effect} These rows cannot separate its effect from the effects of other columns."
    if not coefficient.clear:
        return f"{effect} That could be luck."
    return effect


def _why_none(w: Workspace, recipe: Recipe, model: Model) -> str:
    """Return why a model has no coefficients to show."""
    if recipe.coefficients_note and model.learned.weights is not None:
        return recipe.coefficients_note
    if model.columns and recipe.learner != "mean":
        return f"Trees have no coefficients. {screen_hints.SEE_INSIDE_A_MODEL}"
    if w.roles.task == "classes":
        return "It always predicts the most common class of the training rows."
    return "It always predicts the mean of the training rows."


def _precise(value: float) -> wording.Cell:
    """Return a coefficient with its sign, and with two decimals unless it is very small or very large."""
    return wording.number(value, 2 if 0.5 <= abs(value) < 10_000 else None, signed=True)


def grid(w: Workspace, recipe: Recipe, progress: Progress, intervals: bool = False) -> Grid:
    """Return a table of the coefficients, each with its sentence, and with its 95% interval if that is wanted."""
    model = fits.final(w, recipe, progress)
    coefficients = coefficients_of(w, model, progress)
    title = _title(w, recipe)
    if not coefficients:
        return Grid(
            title, (tr("in_words"),), [(_why_none(w, recipe, model),)], wide=0, wrap=True, id="coefficients"
        )

    has_intervals = intervals and any(coefficient.margin is not None for coefficient in coefficients)
    headers = [tr("coefficient")]
    if has_intervals:
        headers.append(tr("95_interval"))
    headers.append(tr("in_words" if w.sentences else "column"))

    rows: list[tuple[str, ...]] = []
    evidence: list[Evidence | None] = []
    if recipe.coefficients_note:
        empty_cells = [""] * (len(headers) - 1)
        rows.append((*empty_cells, recipe.coefficients_note))
        evidence.append(None)
    for coefficient in coefficients:
        cells: list[str] = [_precise(coefficient.value)]
        if has_intervals:
            margin = math.nan if coefficient.margin is None else coefficient.margin
            cells.append(
                wording.span(_precise(coefficient.value - margin), _precise(coefficient.value + margin))
            )
        cells.append(sentence(coefficient, model.columns == 1) if w.sentences else coefficient.name)
        rows.append(tuple(cells))
        evidence.append(coefficient.evidence)

    last = len(headers) - 1
    return Grid(
        title,
        tuple(headers),
        rows,
        numeric=frozenset(range(last)),
        wide=last,
        wrap=True,
        evidence=evidence,
        id="coefficients",
    )
