"""Charts as shapes and captions, laid out with no window.

All places and sizes are in pixels. x counts from the left of the chart, and y down from its top.
"""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from cycleswap_gui.panel import Bar, Bars, Heatmap, Marker, Plot, Series, Tone, wording
from cycleswap_gui.panel.figures import COLOURS
from cycleswap_gui.workspace.report import CHART_WIDTH, Caption, Chart, Shape

PLOT_HEIGHT = 270
BARS_HEIGHT = 190
"""The height that a chart's bars share, as long as that gives each from 17 to 26 pixels."""
AXIS_HEIGHT = 40
"""Under every chart, for the lower axis's numbers and title."""
LEGEND_Y = 11
MOST_POINTS = 2_000
"""Of a longer series, only every n-th point is drawn."""
MOST_TICK_STEPS = 7
LETTER_PX = 6.9
"""A generous width for one letter, since no font is at hand to measure."""
LEAK_LABEL = " (leaks)"

INK = "#16191d"
MUTED = "#535b66"
GRID = "#d5d9df"
WHITE = "#ffffff"

RING = "m-6,0a6,6 0 1 0 12,0a6,6 0 1 0 -12,0"
SYMBOLS = (
    "m-2.4,0a2.4,2.4 0 1 0 4.8,0a2.4,2.4 0 1 0 -4.8,0",  # a dot
    "m-2,-2h4v4h-4z",  # a square
    "m0,-3l3,5h-6z",  # a triangle
    "m0,-3l3,3l-3,3l-3,-3z",  # a diamond
    "m0,3l3,-5h-6z",  # a triangle on its point
    "m-3,-1h6v2h-6z",  # a dash
)
"""SVG paths around the current point. Series differ in shape as well as in colour, for printers without colour."""

Ticks = list[tuple[float, str]]
"""The value and the text of each tick on an axis."""


def _letter_widths(text: str) -> Iterator[int]:
    """The width of each character, in Latin letters. A Chinese, Japanese or Korean one takes two."""
    return (2 if letter > "\u2e7f" else 1 for letter in text)


def room(texts: Iterable[str]) -> float:
    """The estimated width of the widest of these texts."""
    return LETTER_PX * max((sum(_letter_widths(text)) for text in texts), default=0)


def shortened(text: str, most: int) -> str:
    """The text, cut with "…" to the width of `most` letters. A leak label at its end stays."""
    fitting = bisect(list(accumulate(_letter_widths(text[:most]))), most)
    if fitting == len(text):
        return str(text)
    ending = f"…{LEAK_LABEL}" if text.endswith(LEAK_LABEL) else "…"
    return text[: max(1, fitting - len(ending))] + ending


@dataclass(frozen=True)
class _Axis:
    """A linear scale: the values from `low` to `high` are drawn from the pixel `start` to the pixel `end`."""

    low: float
    high: float
    start: float
    end: float

    @classmethod
    def over(cls, values: Iterable[float], start: float, end: float, pad: float = 0) -> "_Axis":
        """An axis that covers these values, and the share `pad` of their range more at each end."""
        finite = [float(value) for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        span = high - low
        if span <= 1e-9 * max(abs(high), 1e-3):  # the values are all the same, apart from rounding errors
            span = max(abs(high), 1)
        return cls(low - pad * span, low + (1 + pad) * span, start, end)

    def __call__(self, value: float) -> float:
        """The pixel of a value."""
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self) -> Ticks:
        """Ticks at round numbers, in steps of 1, 2 or 5 times a power of ten."""
        least_step = (self.high - self.low) / MOST_TICK_STEPS
        power = 10.0 ** math.floor(math.log10(least_step))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= least_step)
        decimals = max(0, -math.floor(math.log10(step)))
        are_years = self.low >= 1800 and self.high <= 2200
        ticks = []
        for multiple in range(math.ceil(self.low / step), math.floor(self.high / step) + 1):
            text = str(wording.number(multiple * step, decimals))
            ticks.append((multiple * step, text.replace(",", "") if are_years else text))
        return ticks


@dataclass
class _Sketch:
    """A chart that is being drawn. Later shapes lie over earlier ones."""

    shapes: list[Shape] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)

    def add(self, path: str, colour: str, style: Any = "filled") -> None:
        """Add a shape, given as SVG path data."""
        self.shapes.append(Shape(path, colour, style))

    def line(self, x: float, y: float, across: float, down: float, colour: str = GRID) -> None:
        """Add a thin line from (x, y) to (x + across, y + down)."""
        self.add(f"M{x:.1f},{y:.1f}l{across:.1f},{down:.1f}", colour, "thin")

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        """Add a filled rectangle with a corner at (x, y)."""
        self.add(f"M{x:.1f},{y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z", colour)

    def write(
        self, text: str, x: float, y: float, anchor: Any = "middle", colour: str = INK, style: Any = "plain"
    ) -> None:
        """Add a text whose line has its middle at `y`."""
        # XML cannot hold control characters, even escaped.
        text = "".join(letter if letter.isprintable() else " " for letter in text)
        baseline = float(y) + 4
        self.captions.append(Caption(text, round(float(x), 1), round(baseline, 1), anchor, colour, style))

    def lower_axis(self, x: _Axis, ticks: Ticks, top: float, bottom: float, title: str) -> None:
        """Add the upright grid lines, their numbers and the title. A number that would touch the last is left out."""
        taken_up_to = -math.inf
        for value, text in sorted(ticks):
            self.line(x(value), top, 0, bottom - top)
            half_width = room([text]) / 2
            if x(value) - half_width > taken_up_to:
                self.write(text, x(value), bottom + 11, colour=MUTED)
                taken_up_to = x(value) + half_width
        self.write(shortened(title, 80), (x.start + x.end) / 2, bottom + 29, colour=MUTED)

    def chart(self, title: str, bottom: float) -> Chart:
        """The finished chart, whose lower axis is at `bottom`."""
        return Chart(str(title), round(bottom + AXIS_HEIGHT), tuple(self.shapes), tuple(self.captions))


def bars(figure: Bars) -> Chart:
    """Draw horizontal bars, each with its label on the left and its value on the right."""
    labels = [shortened(bar.label, 42) for bar in figure.bars]
    texts = [shortened(bar.text, 34) for bar in figure.bars]
    row_height = min(26, max(17, BARS_HEIGHT / max(len(labels), 1)))
    bottom = row_height * len(labels) + 4
    covered = [0.0, *(end for bar in figure.bars for end in bar.reach)]
    x = _Axis.over(covered, room(labels) + 16, CHART_WIDTH - room(texts) - 20)

    sketch = _Sketch()
    sketch.lower_axis(x, x.ticks(), 0, bottom, figure.axis)
    for row, (bar, label, text) in enumerate(zip(figure.bars, labels, texts, strict=True)):
        middle = row_height * (row + 0.5) + 2
        sketch.write(label, x.start - 8, middle, "end")
        _draw_bar(sketch, bar, x, middle, 0.36 * row_height)
        sketch.write(text, x(bar.reach[1]) + 6, middle, "start", style="bold")
    return sketch.chart(figure.title, bottom)


def _draw_bar(sketch: _Sketch, bar: Bar, x: _Axis, middle: float, half_height: float) -> None:
    """Draw one bar with its whiskers. A leaking model's bar is hatched."""
    left, right = sorted((x(bar.start), x(bar.end)))
    sketch.box(left, middle - half_height, right - left, 2 * half_height, COLOURS[bar.tone])
    if bar.tone == "leak":
        for start in np.arange(left, right - 9, 8):
            sketch.line(start, middle + half_height, 9, -2 * half_height, WHITE)
    if bar.whiskers:
        low, high = map(x, bar.whiskers)
        sketch.line(low, middle, high - low, 0, INK)
        for end in (low, high):
            sketch.line(end, middle - 4, 0, 8, INK)


def bar_texts(chart: Chart) -> list[str]:
    """The label and the value of each bar of a printed chart, from the top. Any other kind of chart gives []."""
    captions = [caption for caption in chart.captions if caption.colour == INK]
    layout = [(caption.anchor, caption.style) for caption in captions]
    if layout != [("end", "plain"), ("start", "bold")] * (len(captions) // 2):
        return []
    return [caption.text for caption in captions]


def plot(figure: Plot) -> Chart:
    """Draw points, lines and upright bars on two axes, under a legend of the series that have names."""
    drawing = _PlotDrawing(figure)
    drawing.axes()
    for series in figure.series:
        drawing.series(series)
    return drawing.finished()


class _PlotDrawing:
    """The scales of one Plot, and the steps that draw it."""

    def __init__(self, figure: Plot) -> None:
        self._figure = figure
        self._sketch = _Sketch()
        self._lines = _Sketch()
        """Kept apart until the end, so that every line lies over every point."""
        self._markers = [marker for marker in figure.markers if math.isfinite(marker.x + marker.y)]
        self._legend_entries = sum(1 for series in figure.series if series.name)
        self._top = 26 if self._legend_entries else 8
        self._bottom = PLOT_HEIGHT - AXIS_HEIGHT
        self._y = _Axis.over(self._y_values(), self._bottom, self._top, pad=0.05)
        self._y_ticks = [(value, shortened(text, 38)) for value, text in figure.y_ticks] or self._y.ticks()
        left = room(text for _, text in self._y_ticks) + 30
        self._x = _Axis.over(self._x_values(), left, CHART_WIDTH - 24, pad=0.03)
        self._legend_x = left
        """Where the next entry of the legend starts."""

    def _y_values(self) -> Iterator[float]:
        """Every value that the y axis must cover. Bars stand on 0."""
        for series in self._figure.series:
            yield from series.y
            if series.style == "bars":
                yield 0
        yield from (marker.y for marker in self._markers)

    def _x_values(self) -> Iterator[float]:
        """Every value that the x axis must cover, with both edges of each bar."""
        for series in self._figure.series:
            for x in series.x:
                yield x - series.width / 2
                yield x + series.width / 2
        yield from (marker.x for marker in self._markers)
        yield from (value for value, _ in self._figure.x_ticks)

    def axes(self) -> None:
        """Draw the grid, and the numbers and the title of each axis."""
        figure = self._figure
        sketch = self._sketch
        x, y = self._x, self._y
        sketch.lower_axis(x, list(figure.x_ticks) or x.ticks(), self._top, self._bottom, figure.x_axis)
        for value, text in self._y_ticks:
            sketch.line(x.start, y(value), x.end - x.start, 0)
            sketch.write(text, x.start - 6, y(value), "end", MUTED)
        middle = (self._top + self._bottom) / 2
        sketch.write(shortened(figure.y_axis, 36), 10, middle, colour=MUTED, style="upright")

    def series(self, series: Series) -> None:
        """Draw one series and, if it has a name, its entry in the legend."""
        if series.style == "bars":
            self._upright_bars(series)
        if series.style in ("line", "dashed", "line and points"):
            self._line(series)
        if series.style in ("points", "line and points"):
            self._points(series)
        if series.name:
            letters_per_entry = int((self._x.end - self._x.start) / self._legend_entries / LETTER_PX)
            name = shortened(series.name, max(14, letters_per_entry - 5))
            self._sketch.write(name, self._legend_x + 20, LEGEND_Y, "start")
            self._legend_x += room([name]) + 32

    def _places(self, series: Series) -> list[str]:
        """The "x,y" of each point that is drawn, or "" for a missing value. The last point is always among them."""
        pairs = list(zip(series.x, series.y, strict=True))
        step = max(1, math.ceil(len(pairs) / MOST_POINTS))
        drawn = pairs[:-1:step] + pairs[-1:]
        return [f"{self._x(x):.1f},{self._y(y):.1f}" if math.isfinite(x + y) else "" for x, y in drawn]

    def _upright_bars(self, series: Series) -> None:
        """Draw a bar for each point. Unless its value is 0, a bar is tall enough to see."""
        colour = COLOURS[series.tone]
        floor = self._y(0)
        for x, y in zip(series.x, series.y, strict=True):
            left = self._x(x - series.width / 2)
            right = self._x(x + series.width / 2)
            height = max(floor - self._y(y), 1.5) if y else 0.0
            self._sketch.box(left + 0.5, floor, right - left - 1, -height, colour)
        if series.name:
            self._sketch.box(self._legend_x + 4, 6, 10, 10, colour)

    def _line(self, series: Series) -> None:
        """Join the points with a line, which breaks at a missing value."""
        path = []
        previous = ""
        for place in self._places(series):
            if place:
                path.append(f"L{place}" if previous else f"M{place}")
            previous = place
        if series.name:
            path.append(f"M{self._legend_x:.1f},{LEGEND_Y}h16")
        style = "dashed" if series.style == "dashed" else "line"
        self._lines.add("".join(path), COLOURS[series.tone], f"bold {style}" if self._figure.faint else style)

    def _points(self, series: Series) -> None:
        """Draw a symbol at each point. Series with the same name share a symbol."""
        names = list(dict.fromkeys(other.name for other in self._figure.series if "points" in other.style))
        symbol = SYMBOLS[names.index(series.name) % len(SYMBOLS)]
        places = [place for place in self._places(series) if place]
        if series.name:
            in_legend = f"{self._legend_x + 8:.1f},{LEGEND_Y}"
            places += [in_legend, in_legend]  # twice, since one point can be pale
        path = "".join(f"M{place}{symbol}" for place in places)
        self._sketch.add(path, COLOURS[series.tone], "faint points" if self._figure.faint else "points")

    def _marker(self, marker: Marker) -> None:
        """Draw a ring. Its text is on the side with more room, and above it unless the ring is near the top."""
        x = self._x(marker.x)
        y = self._y(marker.y)
        self._sketch.add(f"M{x:.1f},{y:.1f}{RING}", INK, "line")
        text_y = y + 14 if y < self._top + 30 else y - 14
        if x > (self._x.start + self._x.end) / 2:
            self._sketch.write(marker.text, x - 10, text_y, "end", style="bold")
        else:
            self._sketch.write(marker.text, x + 10, text_y, "start", style="bold")

    def finished(self) -> Chart:
        """The chart, with the lines, the draggable line and the markers on top."""
        self._sketch.shapes += self._lines.shapes
        if self._figure.handle is not None:
            path = f"M{self._x(self._figure.handle):.1f},{self._top}v{self._bottom - self._top}"
            self._sketch.add(path, COLOURS["accent"], "line")
        for marker in self._markers:
            self._marker(marker)
        return self._sketch.chart(self._figure.title, self._bottom)


def _shade(tone: Tone, strength: float) -> str:
    """A tone's colour mixed with white: 5% of the colour at strength 0, and 70% at strength 1."""
    share = 0.05 + 0.65 * strength
    channels = bytes.fromhex(COLOURS[tone].removeprefix("#"))
    return "#" + bytes(round(255 - (255 - channel) * share) for channel in channels).hex()


def heatmap(figure: Heatmap) -> Chart:
    """Draw a square of coloured cells. If the names do not fit under the columns, rows and columns are numbered."""
    count = max(len(figure.rows), 1)
    names = [shortened(row[0], 26) for row in figure.rows]
    left = room(names) + 50
    cell_width = min(120, (CHART_WIDTH - left) / count)
    cell_height = max(18, min(56, 230 / count))
    bottom = cell_height * count + 2
    is_numbered = room(names) > cell_width

    sketch = _Sketch()
    for index, (name, row, shades) in enumerate(zip(names, figure.rows, figure.shades, strict=True)):
        top = cell_height * index + 2
        middle = top + cell_height / 2
        sketch.write(f"{index + 1}. {name}" if is_numbered else name, left - 6, middle, "end")
        sketch.write(str(index + 1) if is_numbered else name, left + cell_width * (index + 0.5), bottom + 11)
        for column, (cell, shade) in enumerate(zip(row[1:], shades, strict=True)):
            sketch.box(left + cell_width * column, top, cell_width - 2, cell_height - 2, _shade(*shade))
            sketch.write(cell, left + cell_width * (column + 0.5) - 1, middle - 1, style="bold")
    sketch.write(figure.across, left + cell_width * count / 2, bottom + 29, colour=MUTED)
    sketch.write(figure.headers[0], 10, bottom / 2, colour=MUTED, style="upright")
    return sketch.chart(figure.title, bottom)
