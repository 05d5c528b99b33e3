"""Measure: an effect measured with a classifier's predictions, and its two corrections."""

import numpy as np

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.explore.measurement import FOLDS, Errors, GroupEffects, group_effects
from cycleswap_gui.engine.explore.periods import Periods
from cycleswap_gui.engine.explore.regression import Estimate
from cycleswap_gui.engine.table import Floats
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
CROSS_FITTING = f"Each text is predicted by a model that was not trained on it ({FOLDS} folds)."


def applies(w: Workspace, progress: Progress) -> bool:
    """Return whether the table has a column of groups, or a time column, to measure a difference by."""
    if shared.groupings(tables.problem_of(w, progress), progress):
        return True
    return measuring.periods(w, progress, Choices()) is not None


def study(w: Workspace, progress: Progress) -> ExplorePanel:
    choices = Choices()
    try:
        time = measuring.periods(w, progress, choices)
        pages = [("effect", "A group's difference")] * bool(
            shared.groupings(tables.problem_of(w, progress), progress)
        )
        pages += [("time", "The share over time")] * bool(time)
        found = measuring.measured(w, progress, choices)
        if not pages:
            return _alone(w, found, choices)
        if (
            choices.settle("looking.explore.page", pages, w.looking.explore.page, pages[0][0]) == "time"
            and time
        ):
            return over_time(w, found, time, choices)
        return _effect(w, found, time, measuring.grouped(w, time, progress, choices), choices, progress)
    except UserError as error:
        tables.problem_of(w, progress)  # a fault in the roles is not this view's to explain
        return ExplorePanel(
            Claim("Nothing can be measured yet.", False),
            warning=str(error),
            offer=shared.offer(w, SHOWCASE),
            choices=choices,
        )


def _alone(w: Workspace, found: Measured, choices: Choices) -> ExplorePanel:
    errors = found.errors(found.problem.rows)

    def bar(id: str, values: Floats, tone: Tone) -> Bar:
        share, proof = values[errors.rows].mean(), _having(found, values is found.predicted, errors)
        return Bar(tr(id), 100 * share, wording.percent(share, 1), tone, evidence=proof)

    bars = bar("label", found.label, "honest"), bar("prediction", found.predicted, "accent")
    return ExplorePanel(
        Claim(
            f"The share of {wording.quoted(found.name)} is {bars[0].text} in the labels, "
            f"and {bars[1].text} in the predictions.",
            False,
        ),
        (
            (Bars(f"Share of {wording.quoted(found.name)}", "%", bars, id="shares"),),
            (_errors([("all", errors)]),),
        ),
        shared.noted(found.problem, CROSS_FITTING),
        warning="To measure an effect or a trend, the table needs a column of groups or of dates.",
        offer=shared.offer(w, SHOWCASE),
        choices=choices,
    )


def _having(found: Measured, predicted: bool, errors: Errors, where: str = "") -> Evidence:
    values, rows = found.predicted if predicted else found.label, errors.rows
    verb = "predicted to be" if predicted else "labelled"
    return Evidence(f"Texts {verb} {wording.quoted(found.name)}{where}", np.unique(rows[values[rows] == 1]))


def true_effect(w: Workspace, found: Measured, group: Grouped) -> float | None:
    """The generator's rule, while the label and the group are those that it links."""
    if not isinstance(w.source, Generated) or w.source.dataset != SHOWCASE:
        return None
    roles = catalog.card(SHOWCASE).preset.roles
    if (w.roles.target, group.column.name) != (roles.target, roles.group):
        return None
    row = found.problem.rows[0]
    same = (found.label[row] == found.problem.target.values[row]) == (
        group.members == group.column.levels[1:]
    )
    return catalog.rules_of(w.source)["effect"] * (1 if same else -1)


def _quoted(group: Grouped) -> list[str]:
    return [name if name == measuring.OTHERS else wording.quoted(name) for name in group.names]


def _points(share: float) -> wording.Cell:
    return wording.number(100 * share, 1, True)


def _effect(
    w: Workspace, found: Measured, time: Periods | None, group: Grouped, choices: Choices, progress: Progress
) -> ExplorePanel:
    percent, (inside, outside) = w.explore.measure.labelled, group.names
    effects = group_effects(group.design, found.label, found.predicted, percent / 100, w.split.seed, progress)
    overall, within, without = effects.errors
    labelled, predicted = (_having(found, each, within, f": {inside}") for each in (False, True))
    divided = tr("corrected_{factor}", factor=wording.number(overall.factor, 2))
    sampled = tr("corrected_{percent}_labelled", percent=percent)
    trusted: Tone = "sky" if effects.verdict == "fine" else "down"
    lines: list[tuple[str, str, Estimate | None, Tone, Evidence]] = [
        (tr("label"), tr("label"), effects.label, "honest" if effects.label.clear else "baseline", labelled),
        (tr("prediction"), tr("prediction"), effects.predicted, "accent", predicted),
        (divided, tr("corrected"), effects.corrected, trusted, predicted),
        (sampled, tr("from_the_sample"), effects.from_sample, "sky", predicted),
    ]
    known = [(name, short, each, tone, proof) for name, short, each, tone, proof in lines if each]
    bars = [
        Bar(
            name,
            100 * each.value,
            _points(each.value),
            tone,
            100 * np.nan_to_num(each.margin),
            evidence=proof,
        )
        for name, _, each, tone, proof in known
    ]
    if (truth := true_effect(w, found, group)) is not None:
        bars.insert(0, Bar(tr("true_effect"), 100 * truth, _points(truth), "baseline", evidence=labelled))
    table = Grid(
        "Regression on the group, in percentage points",
        trs("on", "effect", "se", "95_interval"),
        [
            (
                name,
                wording.number(100 * each.value, 2, True),
                wording.number(100 * each.error, 2),
                wording.span(_points(each.value - each.margin), _points(each.value + each.margin)),
            )
            for _, name, each, _, _ in known
        ],
        frozenset({1, 2, 3}),
        wide=0,
        evidence=[proof for *_, proof in known],
        id="regression",
    )
    title = f"Share of {wording.quoted(found.name)}: {inside} minus {outside}"
    return ExplorePanel(
        _headline(found, effects, group, percent),
        (
            (Bars(title, "Percentage points, with 95% intervals", tuple(bars), id="effects"),),
            (_errors([("all", overall), (inside, within), (outside, without)]), table),
        ),
        shared.noted(found.problem, *_notes(w, found, time, group, effects)),
        (3, 2),
        ((1,), (1, 1)),
        folded=("errors", "regression"),
        warning=_doubt(effects, group),
        choices=choices,
    )


def _headline(found: Measured, effects: GroupEffects, group: Grouped, percent: int) -> Claim:
    """The label decides. A prediction can differ between groups only because they write differently."""
    label, (inside, outside) = effects.label, _quoted(group)
    share = f"share of {wording.quoted(found.name)}"
    if np.isnan(label.margin):
        return Claim(
            f"There are too few rows to tell whether the {share} differs between {inside} and {outside}.",
            False,
        )
    if not label.clear:
        return Claim(f"The {share} does not clearly differ between {inside} and {outside}.", False)
    size, way = wording.number(100 * abs(label.value), 1), "higher" if label.value > 0 else "lower"
    said = (
        f"In the labels, the {share} is {size} percentage points {way} for {inside} than for {outside}. "
        f"In the predictions, the difference is {_points(effects.predicted.value)}."
    )
    for how, each in (("", effects.corrected), (f" with {percent}% of the labels", effects.from_sample)):
        if each and np.isfinite(each.margin):
            margin = wording.number(100 * each.margin, 1)
            return Claim(f"{said} Corrected{how}, it is {_points(each.value)} ± {margin}.", True)
    return Claim(f"{said} Neither correction is reliable.", True)


def _doubt(effects: GroupEffects, group: Grouped) -> str:
    (overall, *sides), names = effects.errors, _quoted(group)

    def unequal(kind: str, rates: list[float]) -> str:
        first, second = (
            f"{wording.percent(rate, 1)} for {name}" for rate, name in zip(rates, names, strict=True)
        )
        return f"The {kind} rate is {first}, but {second}."

    reason = {
        "fine": "",
        "weak": f"The model makes too many errors: the correction would divide by {wording.number(overall.factor, 2)}. "
        "Try “Balance classes” under More, or more rows.",
        "unequal misses": unequal("false negative", [each.p1 for each in sides]),
        "unequal false alarms": unequal("false positive", [each.p0 for each in sides]),
        "biased": "The errors favour one group, so the corrected difference is clearly not that of the labels.",
        "unchecked": "One group has too few rows of each kind to check that the error rates are equal.",
    }[effects.verdict]
    return reason and f"The correction that uses the error rates is not reliable here. {reason}"


def _errors(errors: list[tuple[str, Errors]]) -> Grid:
    return Grid(
        "Error rates",
        trs("rows", "p0", "p1", "1_p0_p1"),
        [
            (name, wording.percent(each.p0, 1), wording.percent(each.p1, 1), wording.number(each.factor, 2))
            for name, each in errors
        ],
        frozenset({1, 2, 3}),
        wide=0,
        evidence=[
            Evidence(
                f"False negatives, then false positives: {name}",
                np.r_[np.unique(each.misses), np.unique(each.false_alarms)],
            )
            for name, each in errors
        ],
        id="errors",
    )


def _notes(
    w: Workspace, found: Measured, time: Periods | None, group: Grouped, effects: GroupEffects
) -> list[str]:
    design, used = group.design, len(np.unique(group.design.rows))
    blank = len(found.problem.rows) - used
    return [
        CROSS_FITTING,
        f"The {time.unit} is held constant." if time else "",
        f"Standard errors are clustered by {wording.quoted(group.cluster.title)}"
        f"{' and by row' * (len(design.rows) > used)}."
        if group.cluster
        else "",
        f"A row counts once for each value that it lists, so {used:,} {tables.noun(w)} count as {len(design.rows):,}."
        * (len(design.rows) > used),
        f"{wording.counted(blank, 'row has', 'rows have')} a blank cell. Such rows are not used."
        * (blank > 0),
        "One group has few clusters, so the intervals are only about these clusters."
        * bool(group.cluster and design.few_clusters),
        "A bar without a thin line has too few rows for an interval."
        * any(np.isnan(each.margin) for each in (effects.label, effects.predicted, effects.from_sample)),
        "The error rates of the two groups are not clearly different." * (effects.verdict == "fine"),
    ]
