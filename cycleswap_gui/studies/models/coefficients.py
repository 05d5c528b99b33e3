"""Coefficients as business sentences: a realistic step, the unit, and what is held constant."""

import math
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.features.block import OTHER_KINDS, Block
from cycleswap_gui.engine.models import effects as engine
from cycleswap_gui.engine.models.effects import Effects
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import coded, numbers
from cycleswap_gui.panel import Evidence, Grid, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Recipe, Workspace, learner_of

STRONGEST = 12


@dataclass(frozen=True)
class Coefficient:
    """One coefficient: `value` is per unit of the column, and `step` units are what `when` describes."""

    name: str
    value: float
    margin: float | None
    step: float
    when: str
    then: str
    evidence: Evidence | None


def realistic_step(spread: float) -> float:
    """The power of ten at or below a column's standard deviation."""
    return 10.0 ** math.floor(math.log10(spread)) if spread > 0 else 1.0


def step_of(block: Block, name: str, problem: Problem, model: Model, progress: Progress) -> tuple[float, str]:
    """A realistic change in one column, and that change in words."""
    column, word = block.source, wording.quoted(name)
    match block.kind:
        case "number" if column.levels:
            return 1, f"{column.title} is {column.levels[1]}, not {column.levels[0]}"
        case "number":
            values = numbers(column)[model.train]
            values = values[~np.isnan(values)]
            if set(np.unique(values)) <= {0, 1}:
                return 1, f"{column.title} is 1, not 0"
            step = realistic_step(values.std())
            step = max(step, 1) if (values % 1 == 0).all() else step
            if column.kind == "date":
                return step, f"{column.title} is {step:g} year{'' if step == 1 else 's'} later"
            return step, f"{column.title} is {wording.amount(step, column.unit)} higher"
        case "log":
            usual = column.usual() or 1
            low, high = wording.change(usual, 2 * usual, column.unit)
            return math.log1p(2 * usual) - math.log1p(usual), f"{column.title} goes from {low} to {high}"
        case "missing":
            return 1, name
        case "category":
            return 1, f"{column.title} is {word}, not {wording.quoted(block.names[0])}"
        case "sentiment":
            return (1, f"the {name} count is 1 higher") if column.counts else (0.1, f"{name} is 0.1 higher")
        case "length":
            lengths = problem.inputs(False, progress).corpus.lengths(progress)[model.train]
            step = max(1, realistic_step(lengths.std()))
            return step, f"the text is {wording.counted(int(step), 'word')} longer"
        case "flag":
            return 1, f"the text has the flag {word}"
        case "picked":
            return 1, f"the text has the word {word}"
        case "counts":
            return 1, f"the text has the word {word} once"
        case "tfidf":
            return 0.1, f"the TF-IDF weight of {word} is 0.1 higher"
        case "topics":
            return 0.1, f"the weight of {name} is 0.1 higher"
        case "components":
            return 0.1, f"{name} of the text is 0.1 higher"


def evidence_of(w: Workspace, recipe: Recipe, block: Block, name: str) -> Evidence | None:
    column = w.roles.archived if recipe.archived else ""
    if block.kind == "flag":
        return Evidence(f"Texts with the flag {wording.quoted(name)}", flag=block.source, column=column)
    if block.kind in ("picked", "counts", "tfidf"):
        return Evidence(
            f"Texts with {wording.quoted(name)}", None, name, block.source.tokeniser, column=column
        )
    if block.kind == "category":
        levels, codes = coded(block.source)
        return Evidence(f"{block.title}: {name}", np.flatnonzero(levels[codes] == name))
    return None


def _times(log_odds: float) -> str:
    ratio = math.exp(min(log_odds, 30))
    return f"{wording.number(ratio)} times as high" if ratio >= 2 else _by_percent(log_odds)


def _by_percent(log_ratio: float) -> str:
    change = 100 * math.expm1(min(log_ratio, 30))
    return f"{wording.number(abs(change), 0 if abs(change) >= 10 else 1)}% {'higher' if change >= 0 else 'lower'}"


def _outcome(problem: Problem, logged: bool, values: list[float], step: float) -> tuple[float, str]:
    """The coefficient to quote, and what one step does."""
    if len(values) > 1:
        high, low = int(np.argmax(values)), int(np.argmin(values))
        value = values[high] - values[low]
        pair = f"{wording.quoted(problem.classes[high])} against {wording.quoted(problem.classes[low])}"
        return value, f"the odds of {pair} are {_times(value * step)}"
    value, title = values[0], problem.target.title
    if problem.classes:
        return (
            value,
            f"the odds that {title} is {wording.quoted(problem.classes[1])} are {_times(value * step)}",
        )
    if logged:
        return value, f"{title} is {_by_percent(value * step)}"
    size = wording.amount(abs(value * step), problem.roles.unit)
    return value, f"{title} is {size} {'higher' if value >= 0 else 'lower'}"


def effects_of(w: Workspace, recipe: Recipe, model: Model, progress: Progress) -> list[Effects]:
    problem = tables.problem_of(w, progress)
    if model.learned.weights is None or learner_of(recipe, bool(problem.classes)) != "least squares":
        return engine.effects(model)
    inputs = problem.inputs(recipe.archived, progress)
    return tables.remembered(
        w,
        ("margins", model),
        lambda: engine.with_margins(model, inputs, problem.y[model.train], progress),
        progress,
    )


def readings(w: Workspace, recipe: Recipe, model: Model, progress: Progress) -> list[Coefficient]:
    """Text features first. Of a block with many columns, only the strongest."""
    problem = tables.problem_of(w, progress)
    found = []
    for each in sorted(
        effects_of(w, recipe, model, progress), key=lambda each: each.block.kind in OTHER_KINDS
    ):
        block = each.block
        size = np.abs(each.values).max(axis=0).round(9)
        for n in np.argsort(-size, kind="stable")[: 20 if block.kind == "picked" else STRONGEST]:
            if block.kind == "category" and n == 0:
                continue
            name = block.names[n]
            step, when = step_of(block, name, problem, model, progress)
            value, then = _outcome(problem, model.logged, list(each.values[:, n]), step)
            margin = None if each.margins is None else float(each.margins[n])
            found.append(
                Coefficient(name, value, margin, step, when, then, evidence_of(w, recipe, block, name))
            )
    return found


def sentence(reading: Coefficient, alone: bool) -> str:
    held = "" if alone else ", holding the rest constant"
    doubt = ""
    if reading.margin is not None and math.isnan(reading.margin):
        doubt = " These rows cannot tell it apart from other columns."
    elif reading.margin and reading.margin >= abs(reading.value):
        doubt = " That may be luck."
    if reading.value == 0:
        return f"The training rows show no change when {reading.when}."
    return f"When {reading.when}, {reading.then}{held}.{doubt}"


def grid(w: Workspace, recipe: Recipe, progress: Progress, intervals: bool = False) -> Grid:
    model = fits.final(w, recipe, progress)
    found = readings(w, recipe, model, progress)
    title = f"What {wording.quoted(fits.label(w, recipe))} learned"
    if not found:
        usual = "the commonest class" if w.roles.task == "classes" else "the mean"
        trees = model.columns and recipe.learner != "mean"
        text = (
            "Trees have no coefficients. See “Inside a model”."
            if trees
            else f"It always predicts {usual} of the training rows."
        )
        return Grid(title, ("In words",), [(text,)], wide=0, wrap=True)
    intervals = intervals and found[0].margin is not None

    def precise(value: float) -> str:
        return wording.number(value, 2 if abs(value) >= 0.5 else None, signed=True)

    def row(reading: Coefficient) -> tuple[str, ...]:
        margin = reading.margin or 0.0
        interval = (
            "–"
            if math.isnan(margin)
            else f"{precise(reading.value - margin)} to {precise(reading.value + margin)}"
        )
        return (
            precise(reading.value),
            *([interval] if intervals else []),
            sentence(reading, model.columns == 1),
        )

    headers = ("Coefficient", *(["95% interval"] if intervals else []), "In words")
    return Grid(
        title,
        headers,
        [row(reading) for reading in found],
        frozenset(range(len(headers) - 1)),
        len(headers) - 1,
        wrap=True,
        evidence=[reading.evidence for reading in found],
    )
