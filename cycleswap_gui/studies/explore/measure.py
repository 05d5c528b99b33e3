"""Measure: an effect measured with a classifier's predictions, and its two corrections."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui import screen_hints
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.explore.measurement import FOLDS, Errors, GroupEffects, group_effects
from cycleswap_gui.engine.explore.periods import Periods
from cycleswap_gui.engine.explore.regression import Estimate
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Grid, Tone, tr, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.explore import measuring, shared
from cycleswap_gui.studies.explore.measuring import Grouped, Measured
from cycleswap_gui.studies.explore.over_time import over_time
from cycleswap_gui.studies.explore.shared import Choices, ExplorePanel
from cycleswap_gui.workspace import Generated, Workspace

SHOWCASE = "wire"
"""The built-in data set that is made for this view. Its true effect is known."""
CROSS_FITTING = f"Each text is predicted by a model that was not trained on it ({FOLDS} folds)."


class Line(NamedTuple):
    """One estimate of the group's difference, as a bar of the chart and a row of the regression table."""

    bar_label: str
    row_label: str
    estimate: Estimate
    tone: Tone
    evidence: Evidence


def applies(w: Workspace, progress: Progress) -> bool:
    """Return whether the table has a column of groups, or a time column, to measure a difference by."""
    if shared.groupings(tables.problem_of(w, progress), progress):
        return True
    return measuring.periods(w, progress, Choices()) is not None


def study(w: Workspace, progress: Progress) -> ExplorePanel:
    """Show a group's difference in the label and in its prediction, or their shares over time."""
    problem = tables.problem_of(w, progress)  # a fault in the roles is not this view's to explain
    choices = Choices()
    try:
        time = measuring.periods(w, progress, choices)
        pages = []
        if shared.groupings(problem, progress):
            pages.append(("effect", "A group's difference"))
        if time:
            pages.append(("time", "The share over time"))
        measured = measuring.measured(w, progress, choices)
        if not pages:
            return _shares_only(w, measured, choices)
        page = choices.settle("looking.explore.page", pages, w.looking.explore.page, pages[0][0])
        if time and page == "time":
            return over_time(w, measured, time, choices)
        group = measuring.grouped(w, time, progress, choices)
        return _group_difference(w, measured, time, group, choices, progress)
    except UserError as error:
        return ExplorePanel(
            Claim("Nothing can be measured yet.", False),
            warning=str(error),
            offer=shared.offer(w, SHOWCASE),
            choices=choices,
        )


def _shares_only(w: Workspace, measured: Measured, choices: Choices) -> ExplorePanel:
    """Show the two shares and the error rates of a table with no group or date.

    The window does not offer the view for such a table, but a lesson or a report can ask for it.
    """
    rows = measured.problem.rows
    name = wording.quoted(measured.name)

    def bar(id: str, values: Floats, tone: Tone, title: str) -> Bar:
        share = values[rows].mean()
        return Bar(
            tr(id), 100 * share, wording.percent(share, 1), tone, evidence=_positives(title, values, rows)
        )

    label = bar("label", measured.label, "honest", f"Texts labelled {name}")
    prediction = bar("prediction", measured.predicted, "accent", f"Texts predicted to be {name}")
    return ExplorePanel(
        Claim(
            f"The share of {name} is {label.text} in the labels, and {prediction.text} in the predictions.",
            False,
        ),
        (
            (Bars(f"Share of {name}", "%", (label, prediction), id="shares"),),
            (_error_rates([("all", measured.errors(rows))]),),
        ),
        shared.noted(measured.problem, CROSS_FITTING),
        warning="To measure an effect or a trend, the table needs a column of groups or of dates.",
        offer=shared.offer(w, SHOWCASE),
        choices=choices,
    )


def _positives(title: str, values: Floats, rows: Indices) -> Evidence:
    """Return the texts, among these rows, whose label or prediction is 1."""
    return Evidence(title, np.unique(rows[values[rows] == 1]))


def true_effect(w: Workspace, measured: Measured, group: Grouped) -> float | None:
    """Return the difference that the generator planted, or None unless the label and the group are its own."""
    if not isinstance(w.source, Generated) or w.source.dataset != SHOWCASE:
        return None
    roles = catalog.card(SHOWCASE).preset.roles
    if (w.roles.target, group.column.name) != (roles.target, roles.group):
        return None
    # The rule is about the second class in the second group. Choosing the other class or group reverses its sign.
    row = measured.problem.rows[0]
    is_second_class = measured.label[row] == measured.problem.target.values[row]
    is_second_group = group.members == group.column.levels[1:]
    effect = catalog.rules_of(w.source)["effect"]
    return effect if is_second_class == is_second_group else -effect


def _quoted_names(group: Grouped) -> list[str]:
    """Return the names of the group and of the other rows, as they stand in a sentence."""
    return [name if name == measuring.OTHERS else wording.quoted(name) for name in group.names]


def _points(difference: float) -> wording.Cell:
    """Write a difference between two shares in percentage points, with its sign."""
    return wording.number(100 * difference, 1, True)


def _group_difference(
    w: Workspace,
    measured: Measured,
    time: Periods | None,
    group: Grouped,
    choices: Choices,
    progress: Progress,
) -> ExplorePanel:
    """Show the group's difference in the labels, in the predictions, and after each correction."""
    percent = w.explore.measure.labelled
    effects = group_effects(
        group.design, measured.label, measured.predicted, percent / 100, w.split.seed, progress
    )
    lines = _lines(measured, group, effects, percent)
    bars = [
        Bar(
            line.bar_label,
            100 * line.estimate.value,
            _points(line.estimate.value),
            line.tone,
            100 * np.nan_to_num(line.estimate.margin),
            evidence=line.evidence,
        )
        for line in lines
    ]
    truth = true_effect(w, measured, group)
    if truth is not None:
        bars.insert(
            0, Bar(tr("true_effect"), 100 * truth, _points(truth), "baseline", evidence=lines[0].evidence)
        )

    inside, outside = group.names
    title = f"Share of {wording.quoted(measured.name)}: {inside} minus {outside}"
    error_rates = _error_rates(list(zip(("all", inside, outside), effects.errors, strict=True)))
    return ExplorePanel(
        _headline(measured, effects, group, percent),
        (
            (Bars(title, "Percentage points, with 95% intervals", tuple(bars), id="effects"),),
            (error_rates, _regression_table(lines)),
        ),
        shared.noted(measured.problem, *_notes(w, measured, time, group, effects)),
        (3, 2),
        ((1,), (1, 1)),
        folded=("errors", "regression"),
        warning=_correction_warning(effects, group),
        choices=choices,
    )


def _lines(measured: Measured, group: Grouped, effects: GroupEffects, percent: int) -> list[Line]:
    """Return the estimates to show: of the label, of the prediction, and of each correction that has a value."""
    overall_errors, inside_errors, _ = effects.errors
    name = wording.quoted(measured.name)
    inside = group.names[0]
    labelled = _positives(f"Texts labelled {name}: {inside}", measured.label, inside_errors.rows)
    predicted = _positives(f"Texts predicted to be {name}: {inside}", measured.predicted, inside_errors.rows)
    lines = [
        Line(
            tr("label"), tr("label"), effects.label, "honest" if effects.label.clear else "baseline", labelled
        ),
        Line(tr("prediction"), tr("prediction"), effects.predicted, "accent", predicted),
    ]
    if effects.corrected:
        divided = tr("corrected_{factor}", factor=wording.number(overall_errors.factor, 2))
        tone: Tone = "sky" if effects.verdict == "fine" else "down"
        lines.append(Line(divided, tr("corrected"), effects.corrected, tone, predicted))
    sampled = tr("corrected_{percent}_labelled", percent=percent)
    lines.append(Line(sampled, tr("from_the_sample"), effects.from_sample, "sky", predicted))
    return lines


def _regression_table(lines: list[Line]) -> Grid:
    """Return each estimate with its standard error and its 95% interval."""
    rows = []
    for line in lines:
        estimate = line.estimate
        rows.append(
            (
                line.row_label,
                wording.number(100 * estimate.value, 2, True),
                wording.number(100 * estimate.error, 2),
                wording.span(
                    _points(estimate.value - estimate.margin), _points(estimate.value + estimate.margin)
                ),
            )
        )
    return Grid(
        "Regression on the group, in percentage points",
        trs("on", "effect", "se", "95_interval"),
        rows,
        frozenset({1, 2, 3}),
        wide=0,
        evidence=[line.evidence for line in lines],
        id="regression",
    )


def _headline(measured: Measured, effects: GroupEffects, group: Grouped, percent: int) -> Claim:
    """State a difference only if the label's interval excludes 0.

    The prediction does not decide, since it can differ between groups only because they write differently.
    """
    label = effects.label
    inside, outside = _quoted_names(group)
    share = f"share of {wording.quoted(measured.name)}"
    if np.isnan(label.margin):
        return Claim(
            f"There are too few rows to tell whether the {share} differs between {inside} and {outside}.",
            False,
        )
    if not label.clear:
        return Claim(f"The {share} does not clearly differ between {inside} and {outside}.", False)
    size = wording.number(100 * abs(label.value), 1)
    way = "higher" if label.value > 0 else "lower"
    return Claim(
        f"In the labels, the {share} is {size} percentage points {way} for {inside} than for {outside}. "
        f"In the predictions, the difference is {_points(effects.predicted.value)}. "
        f"{_correction_sentence(effects, percent)}",
        True,
    )


def _correction_sentence(effects: GroupEffects, percent: int) -> str:
    """Give the first of the two corrections that has an interval."""

    def with_margin(estimate: Estimate) -> str:
        return f"{_points(estimate.value)} ± {wording.number(100 * estimate.margin, 1)}"

    if effects.corrected and np.isfinite(effects.corrected.margin):
        return f"Corrected, it is {with_margin(effects.corrected)}."
    if np.isfinite(effects.from_sample.margin):
        return f"Corrected with {percent}% of the labels, it is {with_margin(effects.from_sample)}."
    return "Neither correction is reliable."


def _correction_warning(effects: GroupEffects, group: Grouped) -> str:
    """Say why dividing by 1 − p0 − p1 cannot be trusted. Return "" if it can."""
    if effects.verdict == "fine":
        return ""
    overall, inside, outside = effects.errors
    inside_name, outside_name = _quoted_names(group)

    def unequal(kind: str, inside_rate: float, outside_rate: float) -> str:
        return (
            f"The {kind} rate is {wording.percent(inside_rate, 1)} for {inside_name}, "
            f"but {wording.percent(outside_rate, 1)} for {outside_name}."
        )

    reasons = {
        "weak": f"The model makes too many errors: the correction would divide by {wording.number(overall.factor, 2)}. "
        f"{screen_hints.BALANCE_CLASSES}",
        "unequal misses": unequal("false negative", inside.p1, outside.p1),
        "unequal false alarms": unequal("false positive", inside.p0, outside.p0),
        "biased": "The errors favour one group, so the corrected difference is clearly not that of the labels.",
        "unchecked": "One group has too few rows of each kind to check that the error rates are equal.",
    }
    return f"The correction that uses the error rates is not reliable here. {reasons[effects.verdict]}"


def _error_rates(named_errors: list[tuple[str, Errors]]) -> Grid:
    """Return the false positive rate p0, the false negative rate p1 and 1 − p0 − p1 for each set of rows."""
    return Grid(
        "Error rates",
        trs("rows", "p0", "p1", "1_p0_p1"),
        [
            (
                name,
                wording.percent(errors.p0, 1),
                wording.percent(errors.p1, 1),
                wording.number(errors.factor, 2),
            )
            for name, errors in named_errors
        ],
        frozenset({1, 2, 3}),
        wide=0,
        evidence=[
            Evidence(
                f"False negatives, then false positives: {name}",
                np.concatenate([np.unique(errors.misses), np.unique(errors.false_alarms)]),
            )
            for name, errors in named_errors
        ],
        id="errors",
    )


def _notes(
    w: Workspace, measured: Measured, time: Periods | None, group: Grouped, effects: GroupEffects
) -> list[str]:
    """Say how the regression was set up, which rows it used, and what limits its intervals."""
    line_count = len(group.design.rows)
    used_rows = len(np.unique(group.design.rows))
    blank_rows = len(measured.problem.rows) - used_rows
    rows_repeat = line_count > used_rows

    notes = [CROSS_FITTING]
    if time:
        notes.append(f"The {time.unit} is held constant.")
    if group.cluster and rows_repeat:
        notes.append(f"Standard errors are clustered by {wording.quoted(group.cluster.title)} and by row.")
    elif group.cluster:
        notes.append(f"Standard errors are clustered by {wording.quoted(group.cluster.title)}.")
    if rows_repeat:
        notes.append(
            f"A row counts once for each value that it lists, so {used_rows:,} {tables.noun(w)} count as {line_count:,}."
        )
    if blank_rows:
        notes.append(
            f"{wording.counted(blank_rows, 'row has', 'rows have')} a blank cell. Such rows are not used."
        )
    if group.cluster and group.design.few_clusters:
        notes.append("One group has few clusters, so the intervals are only about these clusters.")
    if any(np.isnan(estimate.margin) for estimate in (effects.label, effects.predicted, effects.from_sample)):
        notes.append("A bar without a thin line has too few rows for an interval.")
    if effects.verdict == "fine":
        notes.append("The error rates of the two groups are not clearly different.")
    return notes
