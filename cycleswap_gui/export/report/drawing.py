"""Bars and plots as SVG, laid out with no window, for the report."""

import math
from dataclasses import dataclass, field

import numpy as np

from cycleswap_gui.export.report import templates
from cycleswap_gui.panel import Bars, Plot, wording
from cycleswap_gui.panel.figures import COLOURS

WIDTH, PLOT_HEIGHT, ROW = 720, 340, 32
LETTER = 7.2
"""A generous width for one letter, since no font is at hand to measure."""
INK, MUTED, LINE = "#16191d", "#535b66", "#d5d9df"


def _printable(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


@dataclass
class Drawing:
    """Shapes are (tag, attributes, text). The template escapes them."""

    title: str
    height: int
    width: int = WIDTH
    shapes: list[tuple[str, dict[str, object], str]] = field(default_factory=list)

    def add(self, tag: str, text: str = "", **attributes: object) -> None:
        named = {
            k.replace("_", "-"): round(v, 1) if isinstance(v, float) else v for k, v in attributes.items()
        }
        self.shapes.append((tag, named, _printable(text)))

    def write(self, text: str, x: float, y: float, anchor: str = "middle", **more: object) -> None:
        self.add("text", text, x=float(x), y=float(y), text_anchor=anchor, **{"fill": INK} | more)

    def line(self, x1: float, y1: float, x2: float, y2: float, colour: str = LINE, width: float = 1) -> None:
        self.add(
            "line", x1=float(x1), y1=float(y1), x2=float(x2), y2=float(y2), stroke=colour, stroke_width=width
        )

    def svg(self, family: str = "Inter, Segoe UI, Arial, sans-serif") -> str:
        return templates.render("chart.svg.j2", drawing=self, family=family)


@dataclass(frozen=True)
class _Axis:
    """Values from `low` to `high`, drawn from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    @classmethod
    def over(cls, values: list[float], start: float, end: float, pad: float = 0) -> "_Axis":
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        span = high - low or abs(high) or 1
        return cls(low - pad * span, low + (1 + pad) * span, start, end)

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
        decimals = max(0, -math.floor(math.log10(step)))
        places = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(n * step, wording.number(n * step, decimals)) for n in places]


def _room(texts: list[str]) -> float:
    return LETTER * max([0, *(sum(2 if c > "\u2e7f" else 1 for c in text) for text in texts)])


def draw(figure: Bars | Plot) -> Drawing:
    return _bars(figure) if isinstance(figure, Bars) else _plot(figure)


def _label(text: str) -> str:
    """A long name is cut in the middle, since its end may be the leak mark."""
    most = 38 if text.isascii() else 24
    return text if len(text) <= most else f"{text[: most - 11]}…{text[-10:]}"


def _across(drawing: Drawing, ticks: list[tuple[float, str]], x: _Axis, top: float, bottom: float) -> None:
    for value, text in ticks:
        drawing.line(x(value), top, x(value), bottom)
        drawing.write(text, x(value), bottom + 17, fill=MUTED)


def _bars(figure: Bars) -> Drawing:
    bars, bottom = figure.bars, ROW * len(figure.bars) + 4
    drawing, labels = Drawing(_printable(figure.title), bottom + 44), [_label(bar.label) for bar in bars]
    reach = [0.0, *(end for bar in bars for end in bar.reach)]
    x = _Axis.over(reach, _room(labels) + 16, WIDTH - min(_room([bar.text for bar in bars]), 220) - 16)
    _across(drawing, x.ticks(), x, 0, bottom)
    for n, (bar, label) in enumerate(zip(bars, labels, strict=True)):
        middle, (left, right) = ROW * (n + 0.5) + 2, sorted((x(bar.start), x(bar.end)))
        drawing.write(label, x.start - 8, middle + 4.5, "end")
        drawing.add(
            "rect", x=float(left), y=middle - 11, width=float(right - left), height=22, fill=COLOURS[bar.tone]
        )
        for at in np.arange(left, right - 10, 9) if bar.tone == "leak" else ():
            drawing.line(at, middle + 11, at + 10, middle - 11, "#ffffff", 1.5)
        if ends := list(map(x, bar.whiskers)):
            drawing.line(ends[0], middle, ends[1], middle, INK, 1.5)
            for side in ends:
                drawing.line(side, middle - 5, side, middle + 5, INK, 1.5)
        drawing.write(bar.text, x(bar.reach[1]) + 6, middle + 4.5, "start", font_weight="bold")
    drawing.write(wording.clipped(figure.axis, 80), (x.start + x.end) / 2, bottom + 37, fill=MUTED)
    return drawing


def _plot(figure: Plot) -> Drawing:
    drawing, top, bottom = Drawing(_printable(figure.title), PLOT_HEIGHT), 28, PLOT_HEIGHT - 44
    y = _Axis.over([float(v) for series in figure.series for v in series.y], bottom, top, 0.04)
    y_ticks = [(value, _label(text)) for value, text in figure.y_ticks] or y.ticks()
    left = _room([text for _, text in y_ticks]) + 32
    x = _Axis.over([float(v) for series in figure.series for v in series.x], left, WIDTH - 24, 0.03)
    _across(drawing, list(figure.x_ticks) or x.ticks(), x, top, bottom)
    for value, text in y_ticks:
        drawing.line(x.start, y(value), x.end, y(value))
        drawing.write(text, left - 6, y(value) + 4.5, "end", fill=MUTED)
    key = left
    for series in figure.series:
        colour = COLOURS[series.tone]
        points = [(x(a), y(b)) for a, b in zip(series.x, series.y, strict=True) if math.isfinite(a + b)]
        if series.style != "points":
            path = " ".join(f"{a:.1f},{b:.1f}" for a, b in points)
            dashes = "7 5" if series.style == "dashed" else "none"
            drawing.add(
                "polyline", points=path, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes
            )
        for a, b in points if "points" in series.style else ():
            drawing.add("circle", cx=float(a), cy=float(b), r=2.8, fill=colour, fill_opacity="0.7")
        if name := wording.clipped(series.name, 14):
            drawing.add("circle", cx=key + 5.0, cy=12, r=5, fill=colour)
            drawing.write(name, key + 14, 16.5, "start")
            key += _room([name]) + 28
    drawing.write(wording.clipped(figure.x_axis, 80), (x.start + x.end) / 2, bottom + 37, fill=MUTED)
    middle = (top + bottom) / 2
    drawing.write(
        wording.clipped(figure.y_axis), 14, middle, fill=MUTED, transform=f"rotate(-90 14 {middle})"
    )
    return drawing
