"""Measure: the label's and the prediction's share over time, and against an outside series."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explore.periods import Periods, typed_series
from cycleswap_gui.engine.explore.regression import Estimate, slope_over_time
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Claim, Evidence, Plot, Series, Tone, wording
from cycleswap_gui.studies.explore import shared
from cycleswap_gui.studies.explore.measuring import PATH, Measured
from cycleswap_gui.studies.explore.shared import Choices, ExplorePanel
from cycleswap_gui.workspace import Workspace

FEWEST_ROWS = 10
"""A period with fewer rows gets no point, unless most periods are about as thin."""
MOST_PERIODS = 2_000


@dataclass(frozen=True, eq=False)
class Share:
    """The label or the prediction. `percent` and `proofs` are for the periods that are drawn."""

    name: str
    tone: Tone
    values: Floats
    percent: Floats
    proofs: Sequence[Evidence]


def _shares(found: Measured, time: Periods, drawn: Indices) -> list[Share]:
    rows, shares = found.problem.rows, []
    kinds: list[tuple[str, str, Tone, Floats]] = [
        ("Label", "labelled", "honest", found.label),
        ("Prediction", "predicted to be", "accent", found.predicted),
    ]
    for name, verb, tone, values in kinds:
        hits = rows[(values[rows] == 1) & (time.of_row[rows] >= 0)]
        hits = hits[np.argsort(time.of_row[hits], kind="stable")]
        parts = np.split(hits, np.searchsorted(time.of_row[hits], np.arange(1, len(time.present))))
        proofs = [
            Evidence(
                f"Texts {verb} {wording.quoted(found.name)}: {time.unit} {time.name(time.present[n])}",
                parts[n],
            )
            for n in drawn
        ]
        shares.append(Share(name, tone, values, 100 * time.means(rows, values)[drawn], proofs))
    return shares


def _outside(w: Workspace, found: Measured, time: Periods, choices: Choices) -> tuple[str, Floats] | None:
    """The typed series, or a column's mean. The usual column is one that changes only from period to period."""
    problem, wanted = found.problem, w.explore.measure
    if wanted.series.strip():
        return "your series", typed_series(wanted.series, time)
    rows = problem.rows[time.of_row[problem.rows] >= 0]
    columns = [
        c for c in shared.usable(problem) if c.kind == "number" and c.name != choices[PATH + "time"][1]
    ]

    def is_series(values: Floats) -> bool:
        means = time.means(rows, values)
        return len(np.unique(means)) > 2 and np.allclose(
            values[rows], means[time.of_row[rows]], equal_nan=True
        )

    usual = next((column.name for column in columns if is_series(column.values)), None)
    options = [(None, "None"), *shared.titled(problem, [column.name for column in columns])]
    name = choices.settle(PATH + "outside", options, wanted.outside, usual)
    if name is None:
        return None
    return wording.clipped(problem.table[name].title, 24), time.means(rows, problem.table[name].values)


def over_time(w: Workspace, found: Measured, time: Periods, choices: Choices) -> ExplorePanel:
    rows, window, name = found.problem.rows, w.explore.measure.window, wording.quoted(found.name)
    if len(time.present) > MOST_PERIODS:
        raise UserError(f"{len(time.present):,} {time.unit}s are too many to draw.", "Choose longer periods.")
    sizes = time.sums(rows)
    drawn = np.flatnonzero(sizes >= min(FEWEST_ROWS, np.median(sizes) / 2))
    shares, x = _shares(found, time, drawn), time.present[drawn]
    gaps = np.flatnonzero(np.diff(x) > window) + 1
    series = [Series(each.name, x, each.percent, each.tone, evidence=each.proofs) for each in shares]
    for each in shares:
        line = 100 * time.moving(rows, each.values, window)[drawn]
        series.append(
            Series("", np.insert(x, gaps, x[gaps]), np.insert(line, gaps, np.nan), each.tone, "line")
        )
    label, predicted = (wording.percent(each.values[rows].mean(), 1) for each in shares)
    hits = time.sums(rows, found.label)
    high = claims.counted_leanings(sizes[drawn], hits[drawn], int(sizes.sum()), int(hits.sum())) > 0
    peak = "the week of " * (time.unit == "week") + time.name(x[(shares[0].percent * high).argmax()])
    said = Claim(
        f"The share of {name} is {label} in the labels, and {predicted} in the predictions. "
        + (
            f"The share is clearly high in {peak}."
            if high.any()
            else f"No {time.unit} has a clearly high share."
        ),
        high.any(),
    )
    against, warning, slopes = [], "", ""
    try:
        if outside := _outside(w, found, time, choices):
            plot, said, slopes = _against(name, time, shares, outside[0], outside[1][drawn])
            against.append(plot)
    except UserError as error:
        warning = str(error)
    ticks = np.unique(np.linspace(x[0], x[-1], 9 if against else 11)[1 :: 3 if against else 2].round())
    plot = Plot(
        f"Share of {name} by {time.unit}",
        wording.capital(time.unit),
        "Share (%)",
        tuple(series),
        x_ticks=tuple((tick, time.name(int(tick))) for tick in ticks),
        id="over_time",
    )
    thin, blank = len(sizes) - len(drawn), len(rows) - int(sizes.sum())
    note = shared.noted(
        found.problem,
        f"The lines over time are moving averages of {wording.counted(window, time.unit)}.",
        slopes,
        f"The chart leaves out {wording.counted(thin, time.unit)} with very few rows." * (thin > 0),
        f"The chart leaves out {wording.counted(blank, 'row')} with no date." * (blank > 0),
    )
    return ExplorePanel(said, ((plot, *against),), note, warning=warning, choices=choices)


def _against(name: str, time: Periods, shares: list[Share], title: str, x: Floats) -> tuple[Plot, Claim, str]:
    known = np.flatnonzero(~np.isnan(x))
    x = x[known]
    if len(x) < 3 or np.ptp(x) <= 1e-9 * np.abs(x).max():
        raise UserError(
            f"A slope needs three {time.unit}s in which {wording.quoted(title)} is known and not always the same.",
            "Choose another series, or shorter periods.",
        )
    ends, series = np.array([x.min(), x.max()]), []
    slopes: list[Estimate] = []
    for each in shares:
        y = each.percent[known]
        slopes.append(slope_over_time(y, x))
        series.append(Series(each.name, x, y, each.tone, evidence=[each.proofs[n] for n in known.tolist()]))
        if slopes[0].clear:
            line = y.mean() + slopes[-1].value * (ends - x.mean())
            series.append(Series("", ends, line, each.tone, "dashed"))
    label, predicted = slopes
    said = Claim(
        f"When {wording.quoted(title)} is 1 higher, the share of {name} is "
        f"{wording.number(abs(label.value))} percentage points "
        f"{'higher' if label.value > 0 else 'lower'}. "
        f"In the predictions, the change is {wording.number(predicted.value, None, True)}."
        if label.clear
        else f"The share of {name} is not clearly related to {wording.quoted(title)}.",
        label.clear,
    )
    margins = [
        wording.number(each.value, None, True)
        + (
            f" ± {wording.number(each.margin)}"
            if np.isfinite(each.margin)
            else " (too few changes for an interval)"
        )
        for each in slopes
    ]
    note = (
        f"The slope is {margins[0]} for the labels, and {margins[1]} for the predictions "
        "(95% intervals, which allow for slow changes over time). "
        "A slope does not show a cause."
    )
    heading = f"Each {time.unit} against {title}"
    return Plot(heading, wording.capital(title), "Share (%)", tuple(series), id="against"), said, note
