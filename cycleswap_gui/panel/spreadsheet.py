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
_NEGATIVE_NUMBER = r"-\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?%?\Z"
_NEEDS_ESCAPE = re.compile(rf"(?!{_NEGATIVE_NUMBER}){FORMULA}")
_ESCAPE = re.compile(rf"\A'(?={FORMULA})")


def as_grid(figure: Figure) -> Grid:
    """A figure as a table, with a row for each of its bars, points or texts."""
    if isinstance(figure, Grid):
        return figure
    if isinstance(figure, Bars):
        bars = [(bar.label, _exact(bar.value)) for bar in figure.bars]
        return Grid(figure.title, ("Name", figure.axis), bars, frozenset({1}))
    if isinstance(figure, Plot):
        x_names = dict(figure.x_ticks)
        y_names = dict(figure.y_ticks)
        points = [
            (series.name, x_names.get(x) or _exact(x), y_names.get(round(y, 0)) or _exact(y))
            for series in figure.series
            for x, y in zip(series.x, series.y, strict=True)
        ]
        return Grid(figure.title, ("Series", figure.x_axis, figure.y_axis), points, frozenset({1, 2}))
    texts = [(passage.caption, passage.text) for passage in figure.passages]
    return Grid(figure.title, ("About", "Text"), texts)


def _exact(value: float) -> str:
    """A number to ten significant digits, or "" if it is missing."""
    return f"{value:.10g}" if math.isfinite(value) else ""


def escaped(text: str) -> str:
    """The text, with an apostrophe in front if a spreadsheet could run it. A negative number is no formula."""
    return "'" + text if _NEEDS_ESCAPE.match(text) else text


def unescaped(cell: str) -> str:
    """The text that `escaped` was given."""
    return _ESCAPE.sub("", cell)


def _cell(text: str) -> str:
    """A number in the form that spreadsheets read; any other text in a form that they never run."""
    if isinstance(text, Cell) and text.unit in ("", "%") and math.isfinite(text.value):
        return f"{text.value:.15g}{text.unit}"
    return escaped(text)


def _rows(figure: Figure, progress: Progress) -> Iterator[Sequence[str]]:
    """The header, the rows and then the caveat, as cells that are safe in a spreadsheet."""
    grid = as_grid(figure)
    yield list(map(escaped, grid.headers))
    for index in range(len(grid.rows)):
        if index % 100 == 0:
            progress("Writing the table", index / len(grid.rows))
        yield list(map(_cell, grid.rows[index]))
    if figure.caveat:
        yield [figure.caveat]


def _delimited(rows: Iterable[Sequence[str]], dialect: str) -> str:
    """The rows as text, in one of the `csv` module's dialects."""
    written = io.StringIO()
    csv.writer(written, dialect).writerows(rows)
    return written.getvalue()


def as_csv(figure: Figure, progress: Progress = silent, encoding: str = "utf-8-sig") -> bytes:
    """The figure as the content of a CSV file.

    Without a byte-order mark, Excel garbles accents and Chinese. With one, many scripts misread the header.
    So the caller can choose the `encoding`.
    """
    return _delimited(_rows(figure, progress), "excel").encode(encoding, "replace")


def as_clipboard_text(figure: Figure, progress: Progress = silent) -> str:
    """The figure with tabs between its cells, which a spreadsheet pastes as a table."""
    return _delimited(_rows(figure, progress), "excel-tab")
