"""Charts as shapes and captions, laid out with no window."""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from cycleswap_gui.panel import Bars, Heatmap, Plot, wording
from cycleswap_gui.panel.figures import COLOURS
from cycleswap_gui.workspace.report import CHART_WIDTH, Caption, Chart, Shape

PLOT_HEIGHT, BARS_HEIGHT, MOST_POINTS = 270, 190, 2_000
LETTER = 6.9
"""A generous width for one letter, since no font is at hand to measure."""
MARK = " (leaks)"
INK, MUTED, LINE, WHITE = "#16191d", "#535b66", "#d5d9df", "#ffffff"
DOT, RING = "m-2.4,0a2.4,2.4 0 1 0 4.8,0a2.4,2.4 0 1 0 -4.8,0", "m-6,0a6,6 0 1 0 12,0a6,6 0 1 0 -12,0"
SYMBOLS = (DOT, "m-2,-2h4v4h-4z", "m0,-3l3,5h-6z", "m0,-3l3,3l-3,3l-3,-3z", "m0,3l3,-5h-6z", "m-3,-1h6v2h-6z")


@dataclass
class _Sketch:
    shapes: list[Shape] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)

    def add(self, path: str, colour: str, style: Any = "filled") -> None:
        self.shapes.append(Shape(path, colour, style))

    def line(self, x: float, y: float, across: float, down: float, colour: str = LINE) -> None:
        self.add(f"M{x:.1f},{y:.1f}l{across:.1f},{down:.1f}", colour, "thin")

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self.add(f"M{x:.1f},{y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z", colour)

    def write(
        self, text: str, x: float, y: float, anchor: Any = "middle", colour: str = INK, style: Any = "plain"
    ) -> None:
        """`y` is the middle of the line. XML cannot hold control characters, even escaped."""
        text = "".join(letter if letter.isprintable() else " " for letter in text)
        self.captions.append(Caption(text, round(float(x), 1), round(float(y) + 4, 1), anchor, colour, style))

    def under(
        self, x: "_Axis", ticks: list[tuple[float, str]], top: float, bottom: float, title: str
    ) -> None:
        """The grid and the words of the lower axis. A number that would touch the last one is left out."""
        free = -math.inf
        for value, text in sorted(ticks):
            self.line(x(value), top, 0, bottom - top)
            if x(value) - room([text]) / 2 > free:
                self.write(text, x(value), bottom + 11, colour=MUTED)
                free = x(value) + room([text]) / 2
        self.write(shortened(title, 80), (x.start + x.end) / 2, bottom + 29, colour=MUTED)

    def chart(self, title: str, bottom: float) -> Chart:
        return Chart(str(title), round(bottom + 40), tuple(self.shapes), tuple(self.captions))


@dataclass(frozen=True)
class _Axis:
    """Values from `low` to `high`, drawn from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    @classmethod
    def over(cls, values: Any, start: float, end: float, pad: float = 0) -> "_Axis":
        finite = [float(value) for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        span = high - low if high - low > 1e-9 * max(abs(high), 1e-3) else max(abs(high), 1)
        return cls(low - pad * span, low + (1 + pad) * span, start, end)

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / 7
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
        decimals, comma = max(0, -math.floor(math.log10(step))), "," * (self.low < 1800 or self.high > 2200)
        places = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(n * step, wording.number(n * step, decimals).replace(",", comma)) for n in places]


def _widths(text: str) -> Iterator[int]:
    """In letters, of which a Chinese one takes two."""
    return (1 + (letter > "\u2e7f") for letter in text)


def room(texts: Iterable[str]) -> float:
    return LETTER * max((sum(_widths(text)) for text in texts), default=0)


def shortened(text: str, most: int) -> str:
    """To the room of so many letters. A leak mark at its end stays."""
    kept = bisect(list(accumulate(_widths(text[:most]))), most)
    mark = MARK * text.endswith(MARK)
    return str(text) if kept == len(text) else f"{text[: max(1, kept - len(mark) - 1)]}…{mark}"


def bars(figure: Bars) -> Chart:
    sketch, labels = _Sketch(), [shortened(bar.label, 42) for bar in figure.bars]
    row = min(26, max(17, BARS_HEIGHT / max(len(labels), 1)))
    half, bottom = 0.36 * row, row * len(labels) + 4
    reach = [0.0, *(end for bar in figure.bars for end in bar.reach)]
    texts = [shortened(bar.text, 34) for bar in figure.bars]
    x = _Axis.over(reach, room(labels) + 16, CHART_WIDTH - room(texts) - 20)
    sketch.under(x, x.ticks(), 0, bottom, figure.axis)
    for n, (bar, label, text) in enumerate(zip(figure.bars, labels, texts, strict=True)):
        middle, (left, right) = row * (n + 0.5) + 2, sorted((x(bar.start), x(bar.end)))
        sketch.write(label, x.start - 8, middle, "end")
        sketch.box(left, middle - half, right - left, 2 * half, COLOURS[bar.tone])
        for at in np.arange(left, right - 9, 8) if bar.tone == "leak" else ():
            sketch.line(at, middle + half, 9, -2 * half, WHITE)
        if ends := list(map(x, bar.whiskers)):
            sketch.line(ends[0], middle, ends[1] - ends[0], 0, INK)
            for side in ends:
                sketch.line(side, middle - 4, 0, 8, INK)
        sketch.write(text, x(bar.reach[1]) + 6, middle, "start", style="bold")
    return sketch.chart(figure.title, bottom)


def plot(figure: Plot) -> Chart:
    sketch, named = _Sketch(), [series.name for series in figure.series if series.name]
    top, bottom = 26 if named else 8, PLOT_HEIGHT - 40
    rings = [mark for mark in figure.marks if math.isfinite(mark.x + mark.y)]
    floor = [0 for series in figure.series if series.style == "bars"]
    up = [*(v for s in figure.series for v in s.y), *(m.y for m in rings), *floor]
    y = _Axis.over(up, bottom, top, 0.05)
    y_ticks = [(value, shortened(text, 38)) for value, text in figure.y_ticks] or y.ticks()
    key = left = room([text for _, text in y_ticks]) + 30
    across = [
        *(v + s.width * side for s in figure.series for v in s.x for side in (-0.5, 0.5)),
        *(m.x for m in rings),
        *dict(figure.x_ticks),
    ]
    x = _Axis.over(across, left, CHART_WIDTH - 24, 0.03)
    sketch.under(x, list(figure.x_ticks) or x.ticks(), top, bottom, figure.x_axis)
    for value, text in y_ticks:
        sketch.line(left, y(value), x.end - left, 0)
        sketch.write(text, left - 6, y(value), "end", MUTED)
    sketch.write(shortened(figure.y_axis, 36), 10, (top + bottom) / 2, colour=MUTED, style="upright")
    kinds = list(dict.fromkeys(series.name for series in figure.series if "points" in series.style))
    lines, bold = _Sketch(), "bold " * figure.faint
    for series in figure.series:
        colour, step = COLOURS[series.tone], max(1, math.ceil(len(series.x) / MOST_POINTS))
        pairs = list(zip(series.x, series.y, strict=True))
        points = [
            f"{x(a):.1f},{y(b):.1f}" if math.isfinite(a + b) else "" for a, b in pairs[:-1:step] + pairs[-1:]
        ]
        name = series.name and shortened(series.name, max(14, int((x.end - left) / len(named) / LETTER) - 5))
        if series.style == "bars":
            for a, b in pairs:
                start, end = x(a - series.width / 2), x(a + series.width / 2)
                sketch.box(start + 0.5, y(0), end - start - 1, min(y(b) - y(0), -1.5) * bool(b), colour)
            sketch.box(key + 4, 6, 10 * bool(name), 10, colour)
        elif series.style != "points":  # a missing value breaks the line
            moves = (
                f"{'L' if last else 'M'}{at}" for last, at in zip(["", *points], points, strict=False) if at
            )
            path = "".join(moves) + f"M{key:.1f},11h16" * bool(name)
            lines.add(path, colour, bold + ("dashed" if series.style == "dashed" else "line"))
        if "points" in series.style:
            symbol = SYMBOLS[kinds.index(series.name) % len(SYMBOLS)]
            points += [f"{key + 8:.1f},11"] * 2 * bool(name)
            sketch.add(
                "".join(f"M{at}{symbol}" for at in points if at), colour, "faint " * figure.faint + "points"
            )
        if name:
            sketch.write(name, key + 20, 11, "start")
            key += room([name]) + 32
    sketch.shapes += lines.shapes  # over every point
    if figure.handle is not None:
        sketch.add(f"M{x(figure.handle):.1f},{top}v{bottom - top}", COLOURS["accent"], "line")
    for mark in rings:
        a, b = x(mark.x), y(mark.y)
        side, shift = ("end", -10) if a > (left + x.end) / 2 else ("start", 10)
        sketch.add(f"M{a:.1f},{b:.1f}{RING}", INK, "line")
        sketch.write(mark.text, a + shift, b + (14 if b < top + 30 else -14), side, style="bold")
    return sketch.chart(figure.title, bottom)


def heatmap(figure: Heatmap) -> Chart:
    sketch, count = _Sketch(), max(len(figure.rows), 1)
    names = [shortened(row[0], 26) for row in figure.rows]
    left = room(names) + 50
    width, height = min(120, (CHART_WIDTH - left) / count), max(18, min(56, 230 / count))
    bottom = height * count + 2
    for down, (row, shades) in enumerate(zip(figure.rows, figure.shades, strict=True)):
        number, y = f"{down + 1}. " * (room(names) > width), height * down + 2
        sketch.write(number + names[down], left - 6, y + height / 2, "end")
        sketch.write(number[:-2] or names[down], left + width * (down + 0.5), bottom + 11)
        for across, (cell, (tone, strength)) in enumerate(zip(row[1:], shades, strict=True)):
            mixed = (
                round(255 - (255 - part) * (0.05 + 0.65 * strength))
                for part in bytes.fromhex(COLOURS[tone][1:])
            )
            sketch.box(left + width * across, y, width - 2, height - 2, f"#{bytes(mixed).hex()}")
            sketch.write(cell, left + width * (across + 0.5) - 1, y + height / 2 - 1, style="bold")
    sketch.write(figure.across, left + width * count / 2, bottom + 29, colour=MUTED)
    sketch.write(figure.headers[0], 10, bottom / 2, colour=MUTED, style="upright")
    return sketch.chart(figure.title, bottom)
