"""Measure: the label's and the prediction's share over time, and against an outside series."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
"""A period with fewer rows gets no point, unless it has at least half the rows of the median period."""
MOST_PERIODS = 2_000
"""The chart draws no more periods than this."""


@dataclass(frozen=True, eq=False)
class Share:
    """The share of the label, or of the prediction, in each period."""

    name: str
    tone: Tone
    values: Floats
    """1 or 0 for each row of the table."""
    percent: Floats
    evidence: Sequence[Evidence]
    """Like `percent`, it has an entry for each period that is drawn."""


class Against(NamedTuple):
    """The shares set against an outside series: a chart, and the headline and note that go with it."""

    plot: Plot
    headline: Claim
    note: str


def over_time(w: Workspace, measured: Measured, time: Periods, choices: Choices) -> ExplorePanel:
    """Show the two shares by period. With an outside series, show them against it too, and give the slopes."""
    if len(time.present) > MOST_PERIODS:
        raise UserError(f"{len(time.present):,} {time.unit}s are too many to draw.", "Choose longer periods.")
    rows = measured.problem.rows
    sizes = time.sums(rows)
    drawn = np.flatnonzero(sizes >= min(FEWEST_ROWS, np.median(sizes) / 2))
    shares = _shares(measured, time, drawn)

    against = None
    warning = ""
    try:
        outside = _outside_series(w, measured, time, choices)
        if outside:
            title, values = outside
            against = _against(wording.quoted(measured.name), time, shares, title, values[drawn])
    except UserError as error:
        warning = str(error)

    window = w.explore.measure.window
    plots = [_by_period(measured, time, drawn, shares, window, is_narrow=against is not None)]
    notes = [f"The lines over time are moving averages of {wording.counted(window, time.unit)}."]
    if against:
        headline = against.headline
        plots.append(against.plot)
        notes.append(against.note)
    else:
        headline = _peak_headline(measured, time, drawn, shares[0])
    thin_periods = len(sizes) - len(drawn)
    if thin_periods:
        notes.append(f"The chart leaves out {wording.counted(thin_periods, time.unit)} with very few rows.")
    undated_rows = len(rows) - int(sizes.sum())
    if undated_rows:
        notes.append(f"The chart leaves out {wording.counted(undated_rows, 'row')} with no date.")
    note = shared.noted(measured.problem, *notes)
    return ExplorePanel(headline, (tuple(plots),), note, warning=warning, choices=choices)


def _shares(measured: Measured, time: Periods, drawn: Indices) -> list[Share]:
    """Return the label's share and the prediction's. `drawn` are places in `time.present`."""
    rows = measured.problem.rows
    label_name = wording.quoted(measured.name)

    def share(name: str, tone: Tone, values: Floats, title: str) -> Share:
        positives = rows[(values[rows] == 1) & (time.of_row[rows] >= 0)]
        positives = positives[np.argsort(time.of_row[positives], kind="stable")]
        period_starts = np.searchsorted(time.of_row[positives], np.arange(1, len(time.present)))
        by_period = np.split(positives, period_starts)
        texts = [
            Evidence(f"{title}: {time.unit} {time.name(time.present[period])}", by_period[period])
            for period in drawn
        ]
        return Share(name, tone, values, 100 * time.means(rows, values)[drawn], texts)

    return [
        share("Label", "honest", measured.label, f"Texts labelled {label_name}"),
        share("Prediction", "accent", measured.predicted, f"Texts predicted to be {label_name}"),
    ]


def _by_period(
    measured: Measured, time: Periods, drawn: Indices, shares: list[Share], window: int, is_narrow: bool
) -> Plot:
    """Return the chart of the shares over time: a point for each period, and a moving average of `window` periods."""
    x = time.present[drawn]
    series = [Series(share.name, x, share.percent, share.tone, evidence=share.evidence) for share in shares]
    # A NaN breaks the line wherever the next point is more than a window away.
    gaps = np.flatnonzero(np.diff(x) > window) + 1
    for share in shares:
        line = 100 * time.moving(measured.problem.rows, share.values, window)[drawn]
        series.append(
            Series("", np.insert(x, gaps, x[gaps]), np.insert(line, gaps, np.nan), share.tone, "line")
        )
    # Three or five ticks, and none at either end of the axis.
    ticks = np.linspace(x[0], x[-1], 9)[1::3] if is_narrow else np.linspace(x[0], x[-1], 11)[1::2]
    return Plot(
        f"Share of {wording.quoted(measured.name)} by {time.unit}",
        wording.capital(time.unit),
        "Share (%)",
        tuple(series),
        x_ticks=tuple((tick, time.name(int(tick))) for tick in np.unique(ticks.round())),
        id="over_time",
    )


def _peak_headline(measured: Measured, time: Periods, drawn: Indices, label_share: Share) -> Claim:
    """Give the two overall shares, and the highest of the periods whose labels are high by more than luck."""
    rows = measured.problem.rows
    labelled = wording.percent(measured.label[rows].mean(), 1)
    predicted = wording.percent(measured.predicted[rows].mean(), 1)
    overall = (
        f"The share of {wording.quoted(measured.name)} is {labelled} in the labels, "
        f"and {predicted} in the predictions."
    )
    sizes = time.sums(rows)
    positives = time.sums(rows, measured.label)
    is_high = (
        claims.fisher_directions_from_counts(
            sizes[drawn], positives[drawn], int(sizes.sum()), int(positives.sum())
        )
        > 0
    )
    if not is_high.any():
        return Claim(f"{overall} No {time.unit} has a clearly high share.", False)
    highest = np.where(is_high, label_share.percent, 0).argmax()
    peak = time.name(time.present[drawn[highest]])
    if time.unit == "week":
        return Claim(f"{overall} The share is clearly high in the week of {peak}.", True)
    return Claim(f"{overall} The share is clearly high in {peak}.", True)


def _outside_series(
    w: Workspace, measured: Measured, time: Periods, choices: Choices
) -> tuple[str, Floats] | None:
    """Return the outside series' title and its value in each period, or None if there is none.

    It is the typed series, or else a number column's mean. The usual column is one that changes only from period
    to period, as a rate of inflation does.
    """
    wanted = w.explore.measure
    if wanted.series.strip():
        return "your series", typed_series(wanted.series, time)
    problem = measured.problem
    rows = problem.rows[time.of_row[problem.rows] >= 0]
    time_column = choices.in_use(PATH + "time")
    columns = [
        column for column in shared.usable(problem) if column.kind == "number" and column.name != time_column
    ]

    def is_series(values: Floats) -> bool:
        means = time.means(rows, values)
        if len(np.unique(means)) <= 2:
            return False
        return np.allclose(values[rows], means[time.of_row[rows]], equal_nan=True)

    usual = next((column.name for column in columns if is_series(column.values)), None)
    options = [(None, "None"), *shared.titled(problem, [column.name for column in columns])]
    name = choices.settle(PATH + "outside", options, wanted.outside, usual)
    if name is None:
        return None
    column = problem.table[name]
    return shared.short_title(column), time.means(rows, column.values)


def _against(name: str, time: Periods, shares: list[Share], title: str, outside: Floats) -> Against:
    """Regress each share on the outside series, by least squares with a point per period.

    The fitted lines are drawn only if the label's slope is more than luck.
    """
    known = np.flatnonzero(~np.isnan(outside))
    x = outside[known]
    if len(x) < 3 or np.ptp(x) <= 1e-9 * np.abs(x).max():  # equal but for rounding
        raise UserError(
            f"A slope needs three {time.unit}s in which {wording.quoted(title)} is known and not always the same.",
            "Choose another series, or shorter periods.",
        )
    slopes = [slope_over_time(share.percent[known], x) for share in shares]
    label_slope, prediction_slope = slopes
    ends = np.array([x.min(), x.max()])
    series = []
    for share, slope in zip(shares, slopes, strict=True):
        y = share.percent[known]
        texts = [share.evidence[period] for period in known.tolist()]
        series.append(Series(share.name, x, y, share.tone, evidence=texts))
        if label_slope.clear:
            series.append(Series("", ends, y.mean() + slope.value * (ends - x.mean()), share.tone, "dashed"))
    plot = Plot(
        f"Each {time.unit} against {title}", wording.capital(title), "Share (%)", tuple(series), id="against"
    )
    note = (
        f"The slope is {_with_margin(label_slope)} for the labels, and {_with_margin(prediction_slope)} for the "
        "predictions (95% intervals, which allow for slow changes over time). A slope does not show a cause."
    )
    return Against(plot, _slope_headline(name, title, label_slope, prediction_slope), note)


def _slope_headline(name: str, title: str, label_slope: Estimate, prediction_slope: Estimate) -> Claim:
    """State the two slopes, if the label's is more than luck."""
    if not label_slope.clear:
        return Claim(f"The share of {name} is not clearly related to {wording.quoted(title)}.", False)
    way = "higher" if label_slope.value > 0 else "lower"
    return Claim(
        f"When {wording.quoted(title)} is 1 higher, the share of {name} is "
        f"{wording.number(abs(label_slope.value))} percentage points {way}. "
        f"In the predictions, the change is {wording.number(prediction_slope.value, None, True)}.",
        True,
    )


def _with_margin(slope: Estimate) -> str:
    """Write a slope with half of its 95% interval, or with the reason why it has none."""
    value = wording.number(slope.value, None, True)
    if np.isfinite(slope.margin):
        return f"{value} ± {wording.number(slope.margin)}"
    return f"{value} (too few changes for an interval)"
