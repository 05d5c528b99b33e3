"""Any figure's numbers as a table for a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence

from cycleswap_gui.panel.figures import Bars, Figure, Grid, Plot
from cycleswap_gui.panel.wording import Cell
from cycleswap_gui.progress import Progress, silent

FORMULA = r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])"
"""How a text starts that a spreadsheet could run."""
_RUNS = re.compile(rf"(?!-\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?%?\Z){FORMULA}")
_ESCAPE = re.compile(rf"\A'(?={FORMULA})")


def as_grid(figure: Figure) -> Grid:
    if isinstance(figure, Grid):
        return figure
    if isinstance(figure, Bars):
        bars = [(bar.label, _exact(bar.value)) for bar in figure.bars]
        return Grid(figure.title, ("Name", figure.axis), bars, frozenset({1}))
    if isinstance(figure, Plot):
        across, up = dict(figure.x_ticks), dict(figure.y_ticks)
        points = [
            (series.name, across.get(x) or _exact(x), up.get(round(y, 0)) or _exact(y))
            for series in figure.series
            for x, y in zip(series.x, series.y, strict=True)
        ]
        return Grid(figure.title, ("Series", figure.x_axis, figure.y_axis), points, frozenset({1, 2}))
    return Grid(figure.title, ("About", "Text"), [(each.caption, each.text) for each in figure.passages])


def _exact(value: float) -> str:
    return f"{value:.10g}" if math.isfinite(value) else ""


def escaped(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet could run it. A negative number is no formula."""
    return "'" + text if _RUNS.match(text) else text


def unescaped(cell: str) -> str:
    return _ESCAPE.sub("", cell)


def _cell(text: str) -> str:
    """A number in the form that spreadsheets read; any other text in a form that they never run."""
    if isinstance(text, Cell) and text.unit in ("", "%") and math.isfinite(text.value):
        return f"{text.value:.15g}{text.unit}"
    return escaped(text)


def _rows(figure: Figure, progress: Progress) -> Iterator[Sequence[str]]:
    grid = as_grid(figure)
    yield list(map(escaped, grid.headers))
    for index in range(len(grid.rows)):
        if index % 100 == 0:
            progress("Writing the table", index / len(grid.rows))
        yield list(map(_cell, grid.rows[index]))
    if figure.caveat:
        yield [figure.caveat]


def _delimited(rows: Iterable[Sequence[str]], dialect: str) -> str:
    written = io.StringIO()
    csv.writer(written, dialect).writerows(rows)
    return written.getvalue()


def as_csv(figure: Figure, progress: Progress = silent, encoding: str = "utf-8-sig") -> bytes:
    """Without a byte-order mark Excel garbles accents and Chinese; with one, many scripts misread the header."""
    return _delimited(_rows(figure, progress), "excel").encode(encoding, "replace")


def as_clipboard_text(figure: Figure, progress: Progress = silent) -> str:
    return _delimited(_rows(figure, progress), "excel-tab")
