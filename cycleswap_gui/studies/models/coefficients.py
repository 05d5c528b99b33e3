"""Coefficients as business sentences: a realistic step, the unit, and what is held constant."""

import math
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.explaining import effects as engine
from cycleswap_gui.engine.explaining.effects import Effects
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.panel import Bar, Bars, Evidence, Grid, Tone, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Recipe, Workspace

STRONGEST, MOST_BARS = 10, 14


@dataclass(frozen=True)
class Coefficient:
    """One coefficient: `value` is per unit of the column, and `step` units are what `when` describes."""

    name: str
    value: float
    margin: float | None
    clear: bool
    step: float
    when: str
    then: str
    evidence: Evidence | None
    label: str
    """`when` in a few words, for a bar."""


def _times(log_odds: float) -> str:
    ratio = math.exp(min(log_odds, 30))
    return f"{wording.number(ratio)} times as high" if ratio >= 2 else _by_percent(log_odds)


def _by_percent(log_ratio: float) -> str:
    change = 100 * math.expm1(min(log_ratio, 30))
    return f"{wording.number(abs(change), 0 if abs(change) >= 10 else 1)}% {'higher' if change >= 0 else 'lower'}"


def _pair(problem: Problem, values: list[float]) -> str:
    """The classes that a column favours most and least."""
    high, low = (wording.quoted(problem.classes[int(pick(values))]) for pick in (np.argmax, np.argmin))
    return f"{high} against {low}"


def _outcome(
    problem: Problem, unit: str, logged: bool, values: list[float], step: float
) -> tuple[float, str]:
    """The coefficient to quote, and what one step does."""
    if len(values) > 1:
        value, pair = max(values) - min(values), _pair(problem, values)
        return value, f"the odds of {pair} are {_times(value * step)}"
    value, title = values[0], wording.quoted(problem.target.title)
    if problem.classes:
        return (
            value,
            f"the odds that {title} is {wording.quoted(problem.classes[1])} are {_times(value * step)}",
        )
    if logged:
        return value, f"{title} is {_by_percent(value * step)}"
    size = wording.amount(abs(value * step), unit)
    return value, f"{title} is {size} {'higher' if value >= 0 else 'lower'}"


def readings(w: Workspace, model: Model, progress: Progress) -> list[Coefficient]:
    """Text features first. Of a block with many columns, only the strongest."""
    problem = tables.problem_of(w, progress)
    found = []
    for each in sorted(
        engine.tested_effects(model, problem, progress), key=lambda each: not each.block.of_text
    ):
        block = each.block
        size = (np.ptp(each.values, axis=0) if len(each.values) > 1 else np.abs(each.values[0])).round(9)
        for n in np.argsort(-size, kind="stable")[: block.explained]:
            if block.has_reference and n == 0:
                continue
            name = block.names[n]
            step, when = block.step(name, model.train)
            value, then = _outcome(problem, w.roles.unit, model.scale.log, list(each.values[:, n]), step)
            margin = None if each.margins is None else float(each.margins[n])
            clear = each.clear is not None and bool(each.clear[:, n].any())
            label = block.named(name) + f" (+{step:g})" * (step != 1) if block.of_text else when
            if len(each.values) > 1:
                label += f": {_pair(problem, list(each.values[:, n]))}"
            found.append(
                Coefficient(name, value, margin, clear, step, when, then, block.evidence(name), label)
            )
    return found


def _with_doubt(shown: wording.Cell, is_clear: object) -> wording.Cell:
    """A question mark follows a coefficient that could be luck."""
    return shown if is_clear else shown.followed_by(" ?")


def chart(w: Workspace, recipe: Recipe, progress: Progress, most: int = MOST_BARS) -> Bars:
    """What each sentence of `grid` says, as a bar. The first that is more than luck always has one."""
    problem, model = tables.problem_of(w, progress), fits.final(w, recipe, progress)
    found, leaks = readings(w, model, progress), fits.leaks(w, recipe)
    leader = [n for n, each in enumerate(found) if each.clear][:1]
    places = sorted(list(dict.fromkeys([*leader, *range(len(found))]))[:most])
    logged, target = bool(problem.classes) or model.scale.log, problem.target.title
    unit = "" if logged else w.roles.unit

    def bar(each: Coefficient) -> Bar:
        size = each.value * each.step
        text = _with_doubt(wording.amount(size, unit, signed=True), each.clear)
        tone: Tone = "leak" if leaks else "baseline" if not each.clear else "up" if size > 0 else "down"
        return Bar(
            each.label, size, text, tone, np.nan_to_num(each.margin or 0) * each.step, evidence=each.evidence
        )

    axis = f"change in {'the log of ' * logged}{wording.with_unit(target, unit)}"
    if problem.classes:
        axis = "change in the log-odds" + f" of {wording.quoted(problem.classes[1])}" * (
            len(problem.classes) == 2
        )
    title = f"What {wording.quoted(fits.label(w, recipe))} learned"
    title += f" ({len(places)} of {model.columns:,} columns)" * (len(places) < model.columns)
    return Bars(title, axis, tuple(bar(found[n]) for n in places), id="effects")


def word_bars(
    title: str, axis: str, words: Effects, output: int, sign: int, tone: Tone | None = None, id: str = ""
) -> Bars:
    """The words with the largest coefficients of one sign. Those that may be luck are grey, and say so."""
    block, weights, bars = words.block, words.values[output], []
    order = np.argsort(-sign * weights.round(9), kind="stable").tolist()
    # The headline names the strongest word that is more than luck, so that one always has a bar.
    leader = [n for n in order if words.clear is None or words.clear[output, n]][:1]
    for n in list(dict.fromkeys([*order[: STRONGEST - 1], *leader, *order[:STRONGEST]]))[:STRONGEST]:
        clear, word = words.clear is None or words.clear[output, n], block.names[n]
        if sign * weights[n] > 0:
            text = _with_doubt(wording.number(weights[n], signed=True), clear)
            colour = tone or ("baseline" if not clear else "up" if sign > 0 else "down")
            bars.append(Bar(word, weights[n], text, colour, evidence=block.evidence(word)))
    return Bars(title, axis, tuple(bars), id=id or ("higher" if sign > 0 else "lower"))


def sentence(reading: Coefficient, alone: bool) -> str:
    held = "" if alone else ", with the other columns held constant"
    doubt = ""
    if reading.margin is not None and math.isnan(reading.margin):
        doubt = " These rows cannot separate its effect from the effects of other columns."
    elif not reading.clear:
        doubt = " That could be luck."
    if reading.value == 0:
        return f"The training rows show no change when {reading.when}."
    return f"When {reading.when}, {reading.then}{held}.{doubt}"


def grid(w: Workspace, recipe: Recipe, progress: Progress, intervals: bool = False) -> Grid:
    model = fits.final(w, recipe, progress)
    found = readings(w, model, progress)
    title = f"What {wording.quoted(fits.label(w, recipe))} learned"
    if not found:
        usual = "the most common class" if w.roles.task == "classes" else "the mean"
        trees = model.columns and recipe.learner != "mean"
        text = (
            "Trees have no coefficients. See “Inside a model”."
            if trees
            else f"It always predicts {usual} of the training rows."
        )
        if recipe.coefficients_note and model.learned.weights is not None:
            text = recipe.coefficients_note
        return Grid(title, (tr("in_words"),), [(text,)], wide=0, wrap=True, id="coefficients")
    intervals = intervals and any(reading.margin is not None for reading in found)

    def precise(value: float) -> wording.Cell:
        return wording.number(value, 2 if 0.5 <= abs(value) < 10_000 else None, signed=True)

    def row(reading: Coefficient) -> tuple[str, ...]:
        margin = math.nan if reading.margin is None else reading.margin
        interval = wording.span(precise(reading.value - margin), precise(reading.value + margin))
        return (
            precise(reading.value),
            *([interval] if intervals else []),
            sentence(reading, model.columns == 1) if w.sentences else reading.name,
        )

    named = tr("in_words" if w.sentences else "column")
    headers = (tr("coefficient"), *([tr("95_interval")] if intervals else []), named)
    rows = [row(reading) for reading in found]
    evidence = [reading.evidence for reading in found]
    if recipe.coefficients_note:
        empty_cells = [""] * (len(headers) - 1)
        rows.insert(0, (*empty_cells, recipe.coefficients_note))
        evidence.insert(0, None)
    return Grid(
        title,
        headers,
        rows,
        frozenset(range(len(headers) - 1)),
        len(headers) - 1,
        wrap=True,
        evidence=evidence,
        id="coefficients",
    )
