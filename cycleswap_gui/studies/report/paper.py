"""What a page is made of: paragraphs, and figures cut to a size that paper can hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from cycleswap_gui.panel import Bars, Figure, Grid, Heatmap, Passage, Passages, Plot
from cycleswap_gui.studies.report import drawing
from cycleswap_gui.workspace.report import CHART_WIDTH, Printed, Quotes, Sheet

MOST_ROWS, MOST_COLUMNS = 15, 8
WRAPPED_LETTERS, MOST_LETTERS = 600, 2_000
"""For a cell that the screen shows whole, and for all the texts of one figure."""
LEAST_PX, NARROW_PX, PADDING_PX = 70, 120, 24


@dataclass(frozen=True)
class Paragraph:
    """A "chapter" is a heading that starts a new page. "own" words are the student's, with their line breaks."""

    style: Literal["chapter", "heading", "subheading", "lead", "plain", "point", "own", "note", "warning"]
    text: str


Block = Paragraph | Printed


@dataclass(frozen=True)
class Paper:
    """Anything that is printed. Empty paragraphs are left out."""

    title: str
    blocks: Sequence[Block]


def sheet(title: str, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Block]:
    """A whole table."""
    return [Sheet(title, tuple(headers), tuple(map(tuple, rows)))] if rows else []


def printed(figure: Figure, most_rows: int = MOST_ROWS) -> Printed:
    if isinstance(figure, Bars):
        return drawing.bars(figure)
    if isinstance(figure, Plot):
        return drawing.plot(figure)
    if isinstance(figure, Heatmap):
        return drawing.heatmap(figure)
    return _quotes(figure) if isinstance(figure, Passages) else _sheet(figure, most_rows)


def _titled(title: str, *parts: tuple[int, int, str]) -> str:
    cut = " and ".join(f"{shown} of {count:,} {noun}" for shown, count, noun in parts if shown < count)
    return str(f"{title} (the first {cut})" if cut else title).strip()


def widths(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """Narrow columns get what they need, and the others share the rest. A small table is not spread over the page."""
    needs = [
        min(drawing.room(cells), 600) + PADDING_PX
        for cells in zip(*filter(None, [headers]), *rows, strict=False)
    ]
    if sum(needs) > CHART_WIDTH:
        narrow, wide = sum(n for n in needs if n <= NARROW_PX), sum(n for n in needs if n > NARROW_PX)
        spare = max(0, CHART_WIDTH - narrow - LEAST_PX * sum(n > NARROW_PX for n in needs))
        needs = [n if n <= NARROW_PX else LEAST_PX + spare * n / wide for n in needs]
    whole = min(CHART_WIDTH, 2 * sum(needs))
    return [int(need * whole / sum(needs)) for need in needs]


def _sheet(grid: Grid, most: int) -> Sheet:
    """A last column of links is left out. A cell that the screen cuts to one line gets about two."""
    count = len(grid.headers) - bool(len(grid.actions))
    headers = tuple(map(str, grid.headers[: min(count, MOST_COLUMNS)]))
    rows = [
        [drawing.shortened(cell, WRAPPED_LETTERS) for cell in row[: len(headers)]] for row in grid.rows[:most]
    ]
    letters = [
        WRAPPED_LETTERS if grid.wrap else max(30, int(2 * px / drawing.LETTER))
        for px in widths(headers, rows)
    ]
    return Sheet(
        _titled(grid.title, (len(rows), len(grid.rows), "rows"), (len(headers), count, "columns")),
        headers,
        tuple(tuple(map(drawing.shortened, row, letters)) for row in rows),
        tuple(sorted(grid.numeric)),
        tuple(n for n, tone in enumerate(grid.tones[:most]) if tone == "leak"),
    )


def _pieces(passage: Passage) -> Iterator[tuple[str, str]]:
    text, done = passage.text[:MOST_LETTERS] + "…" * (len(passage.text) > MOST_LETTERS), 0
    notes = dict(passage.notes)
    for start, end, tone in sorted(mark for mark in passage.marks if mark[0] < MOST_LETTERS):
        yield text[done:start], ""
        yield text[max(done, start) : end], tone
        yield str(notes.pop(end, "")), "note"
        done = max(done, end)
    yield text[done:], ""


def _quotes(figure: Passages) -> Quotes:
    """A caption with no text heads the texts after it, and they count as one."""
    every = figure.passages
    starts = [n for n, each in enumerate(every) if not each.text or not n]
    starts = starts if len(starts) > 1 else list(range(len(every)))
    letters = list(accumulate((len(each.text) + 120 for each in every), initial=0))
    end = next((n for n in starts if letters[n] > MOST_LETTERS), len(every))
    return Quotes(
        _titled(figure.title, (sum(n < end for n in starts), len(starts), "texts")),
        tuple(
            (str(each.caption), tuple(piece for piece in _pieces(each) if piece[0])) for each in every[:end]
        ),
    )
