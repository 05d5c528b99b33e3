"""One column on its own: a histogram or its counts, and its facts."""

import math
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.table import SECONDS_PER_YEAR, Column, Floats, Indices, coded, numbers, rows_by
from cycleswap_gui.panel import Bar, Bars, Evidence, Grid, Plot, Series, tr, trs, wording
from cycleswap_gui.progress import Progress

MOST_BARS, MOST_BINS = 12, 30
FENCE = 3
"""A value is extreme if it lies this many interquartile ranges outside the middle half (Tukey's "far out")."""
Fact = tuple[str, str, Evidence | None]


@dataclass(frozen=True, eq=False)
class Quantity:
    """A column as numbers: dates in years, and texts by their length. `rows` have a value, the lowest first."""

    column: Column
    title: str
    unit: str
    values: Floats
    rows: Indices

    @classmethod
    def of(cls, column: Column, unit: str, progress: Progress) -> "Quantity":
        title, values = column.title, numbers(column)
        if column.kind == "text":
            title, unit, values = f"length of {title}", "words", corpus_of(column, progress).lengths(progress)
        rows = np.flatnonzero(~column.missing())
        return cls(column, title, unit, values, rows[np.argsort(values[rows], kind="stable")])

    @property
    def axis(self) -> str:
        return wording.with_unit(self.title, self.unit)

    def at(self, share: float) -> float:
        place = share * (len(self.rows) - 1)
        low, high = self.values[self.rows[[math.floor(place), math.ceil(place)]]]
        return float(low + (high - low) * (place % 1))

    def show(self, value: float) -> str:
        """With enough digits to tell this column's values apart."""
        if self.column.kind == "date":
            return str(np.datetime64(round((value - 1970) * SECONDS_PER_YEAR), "s").astype("datetime64[D]"))
        spread = self.at(0.75) - self.at(0.25) or self.at(1) - self.at(0) or abs(value) or 1
        most = min(12, max(0, 2 - math.floor(math.log10(spread))))
        decimals = next(n for n in range(most + 1) if round(value, n) == round(value, most))
        if not self.unit and self.at(0) >= 1800 and self.at(1) <= 2200:
            return wording.Cell(f"{value:.{decimals}f}", round(value, decimals))
        money = decimals == 1 and bool(self.unit) and self.unit[-1] in wording.CURRENCY_SIGNS
        return wording.amount(
            value, "word" if (value, self.unit) == (1, "words") else self.unit, decimals + money
        )

    def ticks(self, low: float, high: float) -> tuple[tuple[float, str], ...]:
        """An axis in years cannot name the dates within a few of them."""
        short = self.column.kind == "date" and bool(high - low < 4)
        return tuple((float(at), self.show(at)) for at in np.unique(np.linspace(low, high, 4))) * short

    def extremes(self) -> tuple[Indices, Indices]:
        """The rows far below the others, and those far above; the farthest first."""
        values, reach = self.values[self.rows], FENCE * (self.at(0.75) - self.at(0.25))
        if not reach:  # most rows have one value, so the middle half says nothing about the rest
            reach = FENCE * (self.at(0.99) - self.at(0.01)) or np.inf
        return self.rows[values < self.at(0.25) - reach], self.rows[values > self.at(0.75) + reach][::-1]

    def proof(self, title: str, rows: Indices) -> Evidence:
        return Evidence(title, rows, column=self.column.name)


def histogram(of: Quantity, noun: str) -> Plot:
    """Extreme values share one bar at each end, so that they do not squeeze the rest into a single bar."""
    below, above = of.extremes()
    rows = of.rows[len(below) : len(of.rows) - len(above)]
    values = of.values[rows]
    whole = bool((values % 1 == 0).all())
    rough = max((values[-1] - values[0]) / min(MOST_BINS, 2 * len(rows) ** 0.5), whole) or 1
    power = 10.0 ** math.floor(math.log10(rough))
    width = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    shift = 0.5 * (whole and width == 1)  # each whole number then has a bar of its own, centred on it
    bins = np.floor(np.round((values + shift) / width, 6))
    in_bin = rows_by(bins, rows)
    middles, parts = (np.array(list(in_bin)) + 0.5) * width - shift, list(in_bin.values())

    def span(rows: Indices) -> str:
        return " to ".join(dict.fromkeys(map(of.show, sorted(of.values[rows[[0, -1]]]))))

    def bars(name: str, at: Floats, parts: list[Indices]) -> Series:
        evidence = [of.proof(f"{of.title}: {span(part)}", part) for part in parts]
        sizes = np.array([len(part) for part in parts], float)
        return Series(name, at, sizes, "accent" if name else "honest", "bars", None, evidence, width)

    series = [bars("", middles, parts)]
    for extreme, at in ((below, middles[:1] - 2 * width), (above, middles[-1:] + 2 * width)):
        if len(extreme):
            series.append(bars(f"Extreme: {span(extreme)}", at, [extreme]))
    title = f"Histogram of {of.title}"
    ticks = of.ticks(values[0], values[-1])
    return Plot(title, of.axis, noun, tuple(series), x_ticks=ticks, id="histogram")


def counts(title: str, groups: list[tuple[str, Indices]], noun: str, name: str, id: str = "counts") -> Bars:
    """Past the first few, the groups share one bar."""
    bars = [
        Bar(label, len(at), wording.whole(len(at)), evidence=Evidence(f"{title}: {label}", at, column=name))
        for label, at in groups[: MOST_BARS if len(groups) > MOST_BARS + 1 else None]
    ]
    if rest := groups[len(bars) :]:
        at, label = np.concatenate([at for _, at in rest]), f"{len(rest):,} other values"
        bars.append(
            Bar(label, len(at), wording.whole(len(at)), "baseline", evidence=Evidence(label, at, column=name))
        )
    return Bars(f"{wording.capital(noun)} by {title}", noun, tuple(bars), id=id)


def value_groups(column: Column) -> list[tuple[str, Indices]]:
    """Categories with no order of their own come commonest first."""
    levels, codes = coded(column)
    groups = [(levels[code], rows) for code, rows in rows_by(codes, np.arange(len(codes))).items()]
    in_order = column.kind != "category" or bool(column.levels)
    return groups if in_order else sorted(groups, key=lambda group: -len(group[1]))


def is_counted(column: Column) -> bool:
    """Does it have a bar for each value, rather than a histogram?"""
    few = column.kind != "text" and (
        column.kind == "category" or column.series.nunique(dropna=False) <= MOST_BARS
    )
    return few or bool(column.missing().all())


def _share(label: str, rows: Indices, column: Column) -> Fact:
    share = f" ({wording.percent(len(rows) / len(column.values))})" * bool(len(rows))
    shown = wording.Cell(f"{len(rows):,}{share}", len(rows), share)
    return (
        label,
        shown,
        Evidence(f"{column.title}: {label.lower()}", rows, column=column.name) if share else None,
    )


def facts(column: Column, of: Quantity | None) -> Grid:
    """Each fact that is about some rows leads to them."""
    blank, unread = np.flatnonzero(column.missing()), np.array([row for row, _ in column.unread], np.intp)
    found: list[Fact] = []
    if of:
        low, high = ("earliest", "latest") if column.kind == "date" else ("lowest", "highest")
        low, high = ("shortest", "longest") if column.kind == "text" else (low, high)
        below, above = of.extremes()
        found = [
            (tr("median"), of.show(of.at(0.5)), None),
            *[(tr("mean"), of.show(float(of.values[of.rows].mean())), None)] * (column.kind != "date"),
            (tr(low), of.show(of.at(0)), of.proof(f"{column.title}: the {low} first", of.rows)),
            (tr(high), of.show(of.at(1)), of.proof(f"{column.title}: the {high} first", of.rows[::-1])),
            _share(tr("extreme_values"), np.concatenate([above, below]), column),
        ]
    different = len(set(column.values[~column.missing()].tolist()))
    found += [
        _share(tr("blank"), np.setdiff1d(blank, unread), column),
        *[_share(tr("unreadable"), unread, column)] * bool(len(unread)),
        (tr("different_values"), wording.whole(different), None),
    ]
    rows = [(label, value, "Rows" * bool(proof)) for label, value, proof in found]
    links = [proof for *_, proof in found]
    return Grid("Facts", (*trs("fact", "value"), ""), rows, frozenset({1}), actions=links, id="facts")


def described(column: Column, unit: str, noun: str, progress: Progress) -> tuple[str, Bars | Plot, Grid]:
    """A sentence, the picture and the facts."""
    has_size = column.kind != "category" and not column.levels and not column.missing().all()
    of = Quantity.of(column, unit, progress) if has_size else None
    if of and not is_counted(column):
        quarter = (len(of.rows) - 1) // 4
        low, high = map(of.show, of.values[of.rows[[quarter, -1 - quarter]]])
        middle = (
            f"The middle half of the rows is from {low} to {high}"
            if low != high
            else "Most rows have exactly that value"
        )
        what = "length of" if column.kind == "text" else "of"
        said = f"The median {what} “{column.title}” is {of.show(of.at(0.5))}. {middle}."
        return said, histogram(of, noun), facts(column, of)
    groups = value_groups(column)
    label, rows = max(groups, key=lambda group: len(group[1]))
    value = "blank" if column.missing()[rows[0]] else label if of else wording.quoted(label)
    share = wording.percent(len(rows) / len(column.values))
    said = f"The most common value of “{column.title}” is {value}, in {share} of the {noun}."
    if len(groups) == 1:
        said = f"“{column.title}” is {value} in every row, so no model can learn from it."
    elif len(rows) == 1:
        said = f"Every row has a different value of “{column.title}”."
    return said, counts(column.title, groups, noun, column.name), facts(column, of)
