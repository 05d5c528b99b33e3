"""What a page is made of: paragraphs, and figures cut to a size that paper can hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from cycleswap_gui.panel import Bars, Figure, Grid, Heatmap, Passage, Passages, Plot, spreadsheet
from cycleswap_gui.studies.report import drawing
from cycleswap_gui.workspace.report import Printed, Quotes, Sheet

MOST_ROWS, MOST_COLUMNS = 15, 8
ROW_LETTERS, MOST_LETTERS = 300, 2_400
"""For the long cells of one row, and for all the texts of one figure."""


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
    return _quotes(figure) if isinstance(figure, Passages) else _sheet(spreadsheet.as_grid(figure), most_rows)


def _titled(title: str, *parts: tuple[int, int, str]) -> str:
    cut = " and ".join(f"{shown} of {count:,} {noun}" for shown, count, noun in parts if shown < count)
    return str(f"{title} (the first {cut})" if cut else title).strip()


def _sheet(grid: Grid, most: int) -> Sheet:
    """A last column of links is left out."""
    count = len(grid.headers) - bool(len(grid.actions))
    width = min(count, MOST_COLUMNS)
    rows = [row[:width] for row in grid.rows[:most]]
    long = max([1, *(sum(len(cell) > 60 for cell in row) for row in rows)])
    return Sheet(
        _titled(grid.title, (len(rows), len(grid.rows), "rows"), (width, count, "columns")),
        tuple(map(str, grid.headers[:width])),
        tuple(tuple(drawing.shortened(cell, max(60, ROW_LETTERS // long)) for cell in row) for row in rows),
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
    quotes, letters = [], 0
    for passage in figure.passages:
        if letters < MOST_LETTERS:
            quotes.append((str(passage.caption), tuple(piece for piece in _pieces(passage) if piece[0])))
            letters += len(passage.text) + 150
    return Quotes(_titled(figure.title, (len(quotes), len(figure.passages), "texts")), tuple(quotes))
