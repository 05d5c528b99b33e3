"""What a page is made of: paragraphs, and figures cut to a size that paper can hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from cycleswap_gui import screen_hints
from cycleswap_gui.panel import Bars, Figure, Grid, Heatmap, Passage, Passages, Plot, excerpts
from cycleswap_gui.studies.report import drawing
from cycleswap_gui.workspace.report import CHART_WIDTH, Printed, Quotes, Sheet

WHOLE_TABLE_ROWS = 60
"""A table with up to this many rows is printed whole. At two lines to a row, that is about two pages."""
EXCERPT_ROWS = 15
"""Of a longer table, only this many rows are printed, as examples."""
MOST_COLUMNS = 8
MOST_CELL_LETTERS = 600
"""Bounds a cell that the screen shows whole."""
FEWEST_CELL_LETTERS = 30
"""However narrow its column, a cell is not cut to fewer letters than this."""
MOST_QUOTED_LETTERS = 2_000
"""Bounds one quoted text. A list of texts also ends once it has passed this length."""
CAPTION_LETTERS = 120
"""What a text's caption and margins count towards that length."""

PADDING_PX = 24
MOST_TEXT_PX = 600
"""A column never asks for more width than this for its text."""
NARROW_COLUMN_PX = 120
"""A column that needs no more than this is not squeezed to make room for others."""
LEAST_SQUEEZED_PX = 70


@dataclass(frozen=True)
class Paragraph:
    """A piece of text. A "chapter" is a heading on a new page. "own" words are the student's, with their line breaks."""

    style: Literal["chapter", "heading", "subheading", "lead", "plain", "point", "own", "note", "warning"]
    text: str


CALCULATED_STYLES = ("lead", "plain", "point", "note", "warning")
"""The styles of the paragraphs that come from a study, and not from a person."""

Block = Paragraph | Printed


@dataclass(frozen=True)
class Paper:
    """Anything that is printed: a report, a handout or a student's feedback. Empty paragraphs are left out."""

    title: str
    blocks: Sequence[Block]


def without_hints(blocks: Sequence[Block]) -> list[Block]:
    """The blocks, without the sentences of their paragraphs that are for the screen. A person's own words all stay."""
    return [
        Paragraph(block.style, screen_hints.removed(block.text))
        if isinstance(block, Paragraph) and block.style in CALCULATED_STYLES
        else block
        for block in blocks
    ]


def sheet(title: str, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Block]:
    """A whole table as a list of one block, or no block if the table has no rows."""
    if not rows:
        return []
    return [Sheet(title, tuple(headers), tuple(map(tuple, rows)))]


def printed(figure: Figure, most_rows: int | None = None) -> Printed:
    """A figure in its printed form. If a table or a list of texts is cut, its title says where.

    Without `most_rows`, a table is whole up to `WHOLE_TABLE_ROWS` rows, and a longer one keeps `EXCERPT_ROWS`.
    """
    if isinstance(figure, Bars):
        return drawing.bars(figure)
    if isinstance(figure, Plot):
        return drawing.plot(figure)
    if isinstance(figure, Heatmap):
        return drawing.heatmap(figure)
    if isinstance(figure, Passages):
        return _quotes(figure)
    grid = figure.on_paper or figure
    if most_rows is None:
        most_rows = WHOLE_TABLE_ROWS if len(grid.rows) <= WHOLE_TABLE_ROWS else EXCERPT_ROWS
    return _sheet(excerpts.of_grid(grid, most_rows, MOST_COLUMNS))


def widths(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """The width of each column of a table, in pixels.

    A table fills the page, unless that is more than twice what it needs.
    """
    lines = [headers, *rows] if headers else rows
    columns = zip(*lines, strict=False)
    needs = [min(drawing.room(cells), MOST_TEXT_PX) + PADDING_PX for cells in columns]
    if sum(needs) > CHART_WIDTH:
        needs = _squeezed(needs)
    table_width = min(CHART_WIDTH, 2 * sum(needs))
    return [int(need * table_width / sum(needs)) for need in needs]


def _squeezed(needs: list[float]) -> list[float]:
    """Column widths for a table that is too wide. Narrow columns get what they need, and the others share the rest."""
    narrow = [need for need in needs if need <= NARROW_COLUMN_PX]
    wide = [need for need in needs if need > NARROW_COLUMN_PX]
    spare = max(0, CHART_WIDTH - sum(narrow) - LEAST_SQUEEZED_PX * len(wide))
    return [
        need if need <= NARROW_COLUMN_PX else LEAST_SQUEEZED_PX + spare * need / sum(wide) for need in needs
    ]


def _sheet(grid: Grid) -> Sheet:
    """All of a small table, with its long cells shortened. A cell that the screen cuts to one line gets about two."""
    headers = tuple(map(str, grid.headers))
    rows = [
        tuple(drawing.shortened(screen_hints.removed(cell), MOST_CELL_LETTERS) for cell in row)
        for row in grid.rows
    ]
    if not grid.wrap:
        two_lines = [int(2 * width / drawing.LETTER_PX) for width in widths(headers, rows)]
        most_letters = [max(FEWEST_CELL_LETTERS, letters) for letters in two_lines]
        rows = [tuple(map(drawing.shortened, row, most_letters)) for row in rows]
    leaking = tuple(index for index, tone in enumerate(grid.tones) if tone == "leak")
    return Sheet(grid.title, headers, tuple(rows), tuple(sorted(grid.numeric)), leaking)


def _pieces(passage: Passage) -> Iterator[tuple[str, str]]:
    """A text as (piece, tone) pairs, cut at the edges of its highlights. Some pieces may be empty."""
    text = passage.text
    if len(text) > MOST_QUOTED_LETTERS:
        text = text[:MOST_QUOTED_LETTERS] + "…"
    notes = dict(passage.notes)
    position = 0
    for start, end, tone in sorted(passage.highlights):
        if start >= MOST_QUOTED_LETTERS:
            break
        yield text[position:start], ""
        yield text[max(position, start) : end], tone  # highlights can overlap
        yield str(notes.pop(end, "")), "note"
        position = max(position, end)
    yield text[position:], ""


def _groups(passages: Sequence[Passage]) -> list[list[Passage]]:
    """The passages, in the groups that are printed whole or not at all.

    A caption with no text is a heading, and starts a group. In a list without several groups, each text is its own.
    """
    groups: list[list[Passage]] = []
    for passage in passages:
        if not groups or not passage.text:
            groups.append([])
        groups[-1].append(passage)
    return groups if len(groups) > 1 else [[passage] for passage in passages]


def _quotes(figure: Passages) -> Quotes:
    """The first texts of a list, up to the one that takes it past `MOST_QUOTED_LETTERS`."""
    groups = _groups([passage for passage in figure.passages if not screen_hints.is_one(passage.text)])
    quotes = []
    groups_shown = 0
    letters = 0
    for group in groups:
        if letters > MOST_QUOTED_LETTERS:
            break
        groups_shown += 1
        for passage in group:
            pieces = tuple((piece, tone) for piece, tone in _pieces(passage) if piece)
            quotes.append((str(passage.caption), pieces))
            letters += len(passage.text) + CAPTION_LETTERS
    title = excerpts.title_of(figure.title, excerpts.Share(groups_shown, len(groups), "texts"))
    return Quotes(title, tuple(quotes))
