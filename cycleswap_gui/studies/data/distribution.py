"""One column on its own: a histogram or its counts, and its facts."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.table import SECONDS_PER_YEAR, Column, Floats, Indices, coded, numbers, rows_by
from cycleswap_gui.panel import Bar, Bars, Evidence, Grid, Plot, Series, Tone, tr, trs, wording
from cycleswap_gui.progress import Progress

MOST_BARS = 12
"""A column with at most this many values gets a bar for each. Of more categories, the commonest get one."""
MOST_BINS = 30
EXTREME_RANGES = 3
"""A value is extreme if it lies this many interquartile ranges outside the middle half (Tukey's "far out")."""
MOST_DECIMALS = 12
YEARS = (1800, 2200)
"""Numbers without a unit that all lie in this range are shown as years are: without a comma."""
LEAST_YEARS_ON_AXIS = 4
DATE_TICKS = 4
"""An axis that spans fewer years than the first is labelled with this many dates, and not with years."""

Group = tuple[str, Indices]
"""A label, and the positions of the rows that it stands for."""


class Fact(NamedTuple):
    """One row of the table of facts. With `evidence`, it leads to the rows that it is about."""

    label: str
    value: str
    evidence: Evidence | None = None


@dataclass(frozen=True, eq=False)
class Quantity:
    """A column as numbers that can be ordered: dates in years, and texts by their length in words."""

    column: Column
    title: str
    unit: str
    values: Floats
    """One for each row of the table."""
    rows: Indices
    """The positions of the rows that are not blank, from the lowest value to the highest."""

    @classmethod
    def of(cls, column: Column, unit: str, progress: Progress) -> "Quantity":
        """Return a column of numbers, dates or texts as a quantity. `unit` is that of the numbers."""
        if column.kind == "text":
            title = f"length of {column.title}"
            unit = "words"
            values = corpus_of(column, progress).lengths(progress)
        else:
            title = column.title
            values = numbers(column)
        rows = np.flatnonzero(~column.missing())
        return cls(column, title, unit, values, rows[np.argsort(values[rows], kind="stable")])

    @property
    def axis(self) -> str:
        return wording.with_unit(self.title, self.unit)

    def quantile(self, share: float) -> float:
        """Return the value that this `share` of the rows lie below, interpolated as in `np.quantile`."""
        position = share * (len(self.rows) - 1)
        low, high = self.values[self.rows[[math.floor(position), math.ceil(position)]]]
        return float(low + (high - low) * (position % 1))

    @property
    def lowest(self) -> float:
        return self.quantile(0)

    @property
    def median(self) -> float:
        return self.quantile(0.5)

    @property
    def highest(self) -> float:
        return self.quantile(1)

    @property
    def interquartile_range(self) -> float:
        return self.quantile(0.75) - self.quantile(0.25)

    def show(self, value: float) -> str:
        """Return a value as text with its unit, and with enough digits to tell this column's values apart."""
        if self.column.kind == "date":
            seconds = round((value - 1970) * SECONDS_PER_YEAR)
            return str(np.datetime64(seconds, "s").astype("datetime64[D]"))
        decimals = self._decimals(value)
        if not self.unit and YEARS[0] <= self.lowest and self.highest <= YEARS[1]:
            return wording.Cell(f"{value:.{decimals}f}", round(value, decimals))
        if decimals == 1 and self.unit and self.unit[-1] in wording.CURRENCY_SIGNS:
            decimals = 2  # $4.50, and not $4.5
        unit = "word" if value == 1 and self.unit == "words" else self.unit
        return wording.amount(value, unit, decimals)

    def _decimals(self, value: float) -> int:
        """Return how many decimals to show: down to the third digit of the column's spread, without zeros at the end."""
        spread = self.interquartile_range or self.highest - self.lowest or abs(value) or 1
        most = min(MOST_DECIMALS, max(0, 2 - math.floor(math.log10(spread))))
        return next(decimals for decimals in range(most + 1) if round(value, decimals) == round(value, most))

    def show_range(self, low: float, high: float) -> str:
        """Return two values as "$5 to $9", or as one value if both are shown alike."""
        low_text = self.show(low)
        high_text = self.show(high)
        return str(low_text) if low_text == high_text else f"{low_text} to {high_text}"

    def ticks(self, low: float, high: float) -> tuple[tuple[float, str], ...]:
        """Return the (value, label) ticks for an axis of dates that spans only a few years. Other axes need none."""
        if self.column.kind != "date" or high - low >= LEAST_YEARS_ON_AXIS:
            return ()
        return tuple(
            (float(value), self.show(value)) for value in np.unique(np.linspace(low, high, DATE_TICKS))
        )

    def extremes(self) -> tuple[Indices, Indices]:
        """Return the rows that are far below the middle half, and those far above it. In both, the farthest is first."""
        spread = self.interquartile_range
        if not spread:  # most rows have one value, so the middle half says nothing about the rest
            spread = self.quantile(0.99) - self.quantile(0.01) or np.inf
        values = self.values[self.rows]
        below = self.rows[values < self.quantile(0.25) - EXTREME_RANGES * spread]
        above = self.rows[values > self.quantile(0.75) + EXTREME_RANGES * spread]
        return below, above[::-1]

    def evidence(self, title: str, rows: Indices) -> Evidence:
        """Return the link to these rows' texts."""
        return Evidence(title, rows, column=self.column.name)


def described(column: Column, unit: str, noun: str, progress: Progress) -> tuple[str, Bars | Plot, Grid]:
    """Describe one column with a sentence, a chart and a table of facts. `noun` is what the rows are called."""
    has_sizes = column.kind != "category" and not column.levels and not column.missing().all()
    quantity = Quantity.of(column, unit, progress) if has_sizes else None
    facts = _facts(column, quantity)
    if quantity and not has_bar_per_value(column):
        return _about_the_median(quantity), _histogram(quantity, noun), facts
    groups = _value_groups(column)
    headline = _about_the_commonest(column, groups, noun, quoted=quantity is None)
    return headline, count_chart(column, groups, noun), facts


def has_bar_per_value(column: Column) -> bool:
    """Return whether a column is drawn with a bar for each value, and not as a histogram."""
    if column.kind == "category" or column.missing().all():
        return True
    return column.kind != "text" and column.series.nunique(dropna=False) <= MOST_BARS


def _about_the_median(quantity: Quantity) -> str:
    """Return the sentences above a histogram: the median, and the range of the middle half of the rows."""
    title = quantity.column.title
    median = quantity.show(quantity.median)
    if quantity.column.kind == "text":
        first_sentence = f"The median length of “{title}” is {median}."
    else:
        first_sentence = f"The median of “{title}” is {median}."
    # These are values that rows really have, unlike interpolated quartiles.
    quarter = (len(quantity.rows) - 1) // 4
    low = quantity.show(quantity.values[quantity.rows[quarter]])
    high = quantity.show(quantity.values[quantity.rows[-1 - quarter]])
    if low == high:
        return f"{first_sentence} Most rows have exactly that value."
    return f"{first_sentence} The middle half of the rows is from {low} to {high}."


def _about_the_commonest(column: Column, groups: list[Group], noun: str, quoted: bool) -> str:
    """Return the sentence above a chart of counts. With `quoted`, the value is a word, and stands in quotes."""
    label, rows = max(groups, key=lambda group: len(group[1]))
    if column.missing()[rows[0]]:
        value = "blank"
    elif quoted:
        value = wording.quoted(label)
    else:
        value = label
    if len(groups) == 1:
        return f"“{column.title}” is {value} in every row, so no model can learn from it."
    if len(rows) == 1:
        return f"Every row has a different value of “{column.title}”."
    share = wording.percent(len(rows) / len(column.values))
    return f"The most common value of “{column.title}” is {value}, in {share} of the {noun}."


def _histogram(quantity: Quantity, noun: str) -> Plot:
    """Draw a histogram. Extreme values share one bar at each end, so that they do not squeeze the rest together."""
    below, above = quantity.extremes()
    rows = quantity.rows[len(below) : len(quantity.rows) - len(above)]
    values = quantity.values[rows]
    width, shift = _bin_width_and_shift(values)
    # The rounding keeps a value on a bin's edge, such as 0.3 / 0.1, from falling into the bin below.
    rows_in_bin = rows_by(np.floor(np.round((values + shift) / width, 6)), rows)
    middles = (np.array(list(rows_in_bin)) + 0.5) * width - shift

    def value_range(bar_rows: Indices) -> str:
        return quantity.show_range(quantity.values[bar_rows].min(), quantity.values[bar_rows].max())

    def bars(name: str, tone: Tone, x: Floats, rows_of_bars: list[Indices]) -> Series:
        heights = np.array([len(bar_rows) for bar_rows in rows_of_bars], float)
        evidence = [
            quantity.evidence(f"{quantity.title}: {value_range(bar_rows)}", bar_rows)
            for bar_rows in rows_of_bars
        ]
        return Series(name, x, heights, tone, "bars", evidence=evidence, width=width)

    series = [bars("", "honest", middles, list(rows_in_bin.values()))]
    for extreme_rows, x in ((below, middles[:1] - 2 * width), (above, middles[-1:] + 2 * width)):
        if len(extreme_rows):
            series.append(bars(f"Extreme: {value_range(extreme_rows)}", "accent", x, [extreme_rows]))
    ticks = quantity.ticks(values[0], values[-1])
    return Plot(
        f"Histogram of {quantity.title}", quantity.axis, noun, tuple(series), x_ticks=ticks, id="histogram"
    )


def _bin_width_and_shift(values: Floats) -> tuple[float, float]:
    """Choose a histogram's bins for sorted `values`. Return their width, and how far their edges move to the left.

    The width is 1, 2 or 5 times a power of ten, for at most about 2√n bins, and at most about `MOST_BINS`. If each
    whole number gets a bin of its own, the edges move by a half, so that its bar is centred on it.
    """
    are_whole = bool((values % 1 == 0).all())
    least_width = (values[-1] - values[0]) / min(MOST_BINS, 2 * math.sqrt(len(values)))
    if least_width == 0 or (are_whole and least_width < 1):
        least_width = 1
    power = 10.0 ** math.floor(math.log10(least_width))
    width = next(multiple * power for multiple in (1, 2, 5, 10) if multiple * power >= least_width)
    shift = 0.5 if are_whole and width == 1 else 0.0
    return width, shift


def _value_groups(column: Column) -> list[Group]:
    """Return the rows of each value, in the values' order. Categories without an order come commonest first."""
    labels, codes = coded(column)
    groups = [(labels[code], rows) for code, rows in rows_by(codes, np.arange(len(codes))).items()]
    if column.kind == "category" and not column.levels:
        groups.sort(key=lambda group: -len(group[1]))
    return groups


def count_chart(column: Column, groups: list[Group], noun: str, id: str = "counts") -> Bars:
    """Draw how many rows each of a column's `groups` has. Those after the first `MOST_BARS` share one bar."""

    def bar(label: str, rows: Indices, tone: Tone, evidence_title: str) -> Bar:
        evidence = Evidence(evidence_title, rows, column=column.name)
        return Bar(label, len(rows), wording.whole(len(rows)), tone, evidence=evidence)

    # One group alone would gain nothing from a bar for "other values".
    shown = groups[:MOST_BARS] if len(groups) > MOST_BARS + 1 else groups
    bars = [bar(label, rows, "honest", f"{column.title}: {label}") for label, rows in shown]
    if others := groups[len(shown) :]:
        label = f"{len(others):,} other values"
        bars.append(bar(label, np.concatenate([rows for _, rows in others]), "baseline", label))
    return Bars(f"{wording.capital(noun)} by {column.title}", noun, tuple(bars), id=id)


def _facts(column: Column, quantity: Quantity | None) -> Grid:
    """Return the table of a column's facts. Each fact that is about some rows has a link to them."""
    is_missing = column.missing()
    unread = np.array([row for row, _ in column.unread], np.intp)
    facts = _size_facts(quantity) if quantity else []
    facts.append(_count_fact(tr("blank"), np.setdiff1d(np.flatnonzero(is_missing), unread), column))
    if len(unread):
        facts.append(_count_fact(tr("unreadable"), unread, column))
    different_values = len(set(column.values[~is_missing].tolist()))
    facts.append(Fact(tr("different_values"), wording.whole(different_values)))
    return Grid(
        "Facts",
        headers=(*trs("fact", "value"), ""),
        rows=[(fact.label, fact.value, "Rows" if fact.evidence else "") for fact in facts],
        numeric=frozenset({1}),
        actions=[fact.evidence for fact in facts],
        id="facts",
    )


def _size_facts(quantity: Quantity) -> list[Fact]:
    """Return a quantity's median, its mean (except for dates), its two ends, and its count of extreme values."""
    column = quantity.column
    if column.kind == "date":
        low_end, high_end = "earliest", "latest"
    elif column.kind == "text":
        low_end, high_end = "shortest", "longest"
    else:
        low_end, high_end = "lowest", "highest"
    facts = [Fact(tr("median"), quantity.show(quantity.median))]
    if column.kind != "date":
        facts.append(Fact(tr("mean"), quantity.show(float(quantity.values[quantity.rows].mean()))))
    rising = quantity.evidence(f"{column.title}: the {low_end} first", quantity.rows)
    falling = quantity.evidence(f"{column.title}: the {high_end} first", quantity.rows[::-1])
    below, above = quantity.extremes()
    return [
        *facts,
        Fact(tr(low_end), quantity.show(quantity.lowest), rising),
        Fact(tr(high_end), quantity.show(quantity.highest), falling),
        _count_fact(tr("extreme_values"), np.concatenate([above, below]), column),
    ]


def _count_fact(label: str, rows: Indices, column: Column) -> Fact:
    """Return a fact that counts some `rows` of a column, with their share and a link to them if there are any."""
    if not len(rows):
        return Fact(label, wording.Cell("0", 0))
    share = f" ({wording.percent(len(rows) / len(column.values))})"
    evidence = Evidence(f"{column.title}: {label.lower()}", rows, column=column.name)
    return Fact(label, wording.Cell(f"{len(rows):,}{share}", len(rows), share), evidence)
