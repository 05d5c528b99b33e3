"""Chooses a table's size of type and the widths of its columns, for the room that it has on screen.

A size of type is in pixels before the theme's zoom. Widths, heights and `room` are in pixels on the screen.
"""

from typing import NamedTuple

from PySide6.QtGui import QFontMetrics

from cycleswap_gui.panel import Grid
from cycleswap_gui.ui import theme

LARGER_PX = (21, 18)
"""Sizes of type for a small table in a tall card, largest first."""
SMALLER_PX = (theme.TEXT_PX, 14, 13, 12)
"""Sizes of type for any other table, largest first."""
TALL_PX = 220
"""Only a table with more height than this may use the larger type."""
SHORT_ROWS = 7
"""A table of up to this many rows is worth seeing whole, so its type shrinks to save scrolling."""
PADDING = 0.35
"""The room on each side of a cell's text, as a share of the type's size."""
MOST_SQUEEZED_COLUMNS = 9
"""A table with more columns than this scrolls sideways, and is not squeezed to fit."""
LONG_HEADER = 20
"""A header with more characters than this may also break after an underscore."""


class Sizes(NamedTuple):
    """A size of type, the headers as they are broken into lines, and the width of each column."""

    type_size: int
    headers: list[str]
    widths: list[int]


def cell_margins(type_size: float) -> int:
    """The width of a cell that is not for its text: the padding on both sides, and Qt's own."""
    return 2 * theme.px(type_size * PADDING) + theme.px(8)


def choose(grid: Grid, widest_cells: list[str], room: int, height: int) -> Sizes:
    """The sizes at which a table fills a width of `room`. `widest_cells` has one text for each column."""
    natural = _in_larger_type(grid, widest_cells, room, height)
    if natural is None:
        natural = _in_usual_type(grid, widest_cells, room, height)
    return natural._replace(widths=_fill(grid, natural.widths, room))


def _scrolls_sideways(grid: Grid) -> bool:
    """Whether the table keeps its columns' widths and scrolls. One that can be sorted does, as it holds data."""
    return len(grid.headers) > MOST_SQUEEZED_COLUMNS or bool(grid.sort_keys)


def _in_larger_type(grid: Grid, widest_cells: list[str], room: int, height: int) -> Sizes | None:
    """The natural sizes in the largest of LARGER_PX at which the whole table shows, if there is one."""
    if height <= theme.px(TALL_PX) or len(grid.rows) == 0 or grid.sort_keys:
        return None
    headers = list(grid.headers)
    lines_per_row = 1.5 if grid.wrap else 1
    lines = len(grid.rows) * lines_per_row + 2
    for size in LARGER_PX:
        line_height = 2 * size * theme.scale()
        if lines * line_height < height:
            widths = _natural_widths(grid, headers, widest_cells, size)
            if sum(widths) < room:
                return Sizes(size, headers, widths)
    return None


def _in_usual_type(grid: Grid, widest_cells: list[str], room: int, height: int) -> Sizes:
    """The natural sizes in the largest type that fits the room, or else in the smallest.

    At each size, headers on one line are tried before headers on two.
    """
    one_line = list(grid.headers)
    two_lines = [_on_two_lines(header) for header in one_line]
    for size in _usual_type_sizes(grid, height):
        for headers in (one_line, two_lines):
            sizes = Sizes(size, headers, _natural_widths(grid, headers, widest_cells, size))
            if _least_width(grid, sizes) <= room:
                return sizes
    return sizes


def _usual_type_sizes(grid: Grid, height: int) -> tuple[int, ...]:
    """The sizes of type to try. For a short table, those at which all its rows show, if there are any."""
    if _scrolls_sideways(grid):
        return (theme.TEXT_PX,)
    if len(grid.rows) <= SHORT_ROWS and not grid.wrap:
        lines = len(grid.rows) + 1
        showing_all_rows = tuple(size for size in SMALLER_PX if lines * theme.px(size * 1.85) <= height)
        if showing_all_rows:
            return showing_all_rows
    return SMALLER_PX


def _on_two_lines(header: str) -> str:
    """The header, broken at the space nearest to its middle."""
    separators = " _" if len(header) > LONG_HEADER else " "
    places = [place for place, character in enumerate(header) if character in separators]
    if "\n" in header or not places:
        return header
    middle = min(places, key=lambda place: abs(2 * place - len(header)))
    return f"{header[: middle + 1].rstrip()}\n{header[middle + 1 :]}"


def _natural_widths(grid: Grid, headers: list[str], widest_cells: list[str], size: int) -> list[int]:
    """The width at which each column shows its header and its widest cell, up to a limit for each of those."""
    if grid.sort_keys:
        arrow = " ▲"
        cell_limit = theme.px(size * 13)
        header_limit = theme.px(size * 30)
    else:
        arrow = ""
        cell_limit = header_limit = theme.px(size * 20)
    plain = QFontMetrics(theme.font(size))
    bold = QFontMetrics(theme.font(size, bold=True))
    widths = []
    for header, cell in zip(headers, widest_cells, strict=True):
        cell_width = plain.horizontalAdvance(cell) + 2
        header_width = max(bold.horizontalAdvance(line) for line in (header + arrow).split("\n"))
        widths.append(cell_margins(size) + max(min(cell_width, cell_limit), min(header_width, header_limit)))
    return widths


def _least_width(grid: Grid, sizes: Sizes) -> int:
    """The table's width if its wide column is cut short. A first column, which names the rows, keeps more."""
    if grid.wide is None:
        return sum(sizes.widths)
    kept = theme.px(sizes.type_size * (12 if grid.wide == 0 else 8))
    return sum(sizes.widths) - max(0, sizes.widths[grid.wide] - kept)


def _fill(grid: Grid, natural_widths: list[int], room: int) -> list[int]:
    """Stretch or squeeze the columns to the room. The wide column, if there is one, changes first."""
    widths = list(natural_widths)
    if grid.wide is not None:
        natural = widths[grid.wide]
        least = min(natural * 3, int(room * 0.4)) if _scrolls_sideways(grid) else min(natural, room // 4)
        other_columns = sum(widths) - natural
        widths[grid.wide] = max(room - other_columns, least)
    total = sum(widths)
    if total < room:
        return [width * room // max(total, 1) for width in widths]
    if _scrolls_sideways(grid):
        return widths
    return _squeeze_texts(grid, widths, room)


def _squeeze_texts(grid: Grid, widths: list[int], room: int) -> list[int]:
    """Narrow the columns of text in proportion. Numbers keep their width, since a cut number would be misread."""
    numbers = sum(width for column, width in enumerate(widths) if column in grid.numeric)
    texts = sum(widths) - numbers
    room_for_texts = max(room - numbers, room // 4)
    share = min(room_for_texts / max(texts, 1), 1)
    return [width if column in grid.numeric else int(width * share) for column, width in enumerate(widths)]
