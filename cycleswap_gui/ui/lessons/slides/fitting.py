"""Makes text and figures fit a slide."""

from dataclasses import replace

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from cycleswap_gui.panel import Figure, Grid, Passages, excerpts, wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.figures.grid import GridView
from cycleswap_gui.ui.widgets.text import Label

WRAPPED = Qt.TextFlag.TextWordWrap
SMALLER = 0.88
"""Type gets this much smaller, if that saves a line."""
MOST_ROWS = 12
"""A table with up to this many rows is shown whole, if it fits."""
SAMPLE_ROWS = 6
"""Of a longer table, a slide shows only this many."""
MOST_COLUMNS, FEWEST_COLUMNS = 9, 2
MOST_TEXTS = 5
MOST_ROW_PADDING_PX = 14
CELL_PADDING_PX = 10


def font_of(pixels: int, bold: bool = False) -> QFont:
    """Return the app's font at this size, whatever the zoom is."""
    font = theme.font(bold=bold)
    font.setPixelSize(max(pixels, 1))
    return font


class Text(Label):
    """A label whose type is scaled to fit."""

    def __init__(self, parent: QWidget, size: int, bold: bool = False, tone: str = "") -> None:
        """`size` is that of the type in pixels, at a scale of 1. `tone` names a rule in style.qss."""
        super().__init__(style=tone)
        self.setParent(parent)
        self.setIndent(0)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._size = size
        self._bold = bold

    def _height(self, width: int, pixels: int) -> int:
        """Return the height of the text at this width, with type of this size."""
        if not self.text():
            return 0
        metrics = QFontMetrics(font_of(pixels, self._bold))
        return metrics.boundingRect(QRect(0, 0, width, 0), WRAPPED, wording.unbroken(self.text())).height()

    def _lines(self, width: int, pixels: int) -> int:
        """Return the number of lines at this width, with type of this size."""
        return round(self._height(width, pixels) / QFontMetrics(font_of(pixels)).lineSpacing())

    def _pixels(self, width: int, scale: float) -> int:
        """Return the size of the type at this scale, or a little less if that saves a line."""
        usual = max(1, round(self._size * scale))
        smaller = max(1, round(self._size * scale * SMALLER))
        return smaller if self._lines(width, smaller) < self._lines(width, usual) else usual

    def height_needed(self, width: int, scale: float) -> int:
        """Return the height of the text at this width and scale."""
        return self._height(width, self._pixels(width, scale))

    def set_scale(self, scale: float) -> None:
        """Set the size of the type for this scale, at the label's present width."""
        weight = 600 if self._bold else 400
        sheet = f"QLabel {{ font-size: {self._pixels(self.width(), scale)}px; font-weight: {weight}; }}"
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)


def scrolls(area: QAbstractScrollArea) -> bool:
    """Return whether some of the content is out of sight."""
    return area.verticalScrollBar().maximum() > 0 or area.horizontalScrollBar().maximum() > 0


def cut_cells(view: GridView) -> list[str]:
    """Return the text of each header line and each cell of a table that is larger than its room."""
    model = view.table
    metrics = view.fontMetrics()
    header_metrics = QFontMetrics(font_of(view.font().pixelSize(), bold=True))
    flags = WRAPPED if view.wordWrap() else 0
    cut = []
    for column, header in enumerate(model.headers):
        room = view.columnWidth(column) - theme.px(CELL_PADDING_PX)
        cut += [line for line in header.split("\n") if header_metrics.horizontalAdvance(line) > room]
        for row in range(model.rowCount()):
            text = model.data(model.index(row, column))
            needed = metrics.boundingRect(QRect(0, 0, room, 0), flags, text)
            if needed.width() > room or needed.height() > view.rowHeight(row):
                cut.append(text)
    return cut


def draw_to_fit(card: Card, figure: Figure) -> None:
    """Draw a figure. Of a table or a list of texts, draw as much as fits, with a title that says how much."""
    if isinstance(figure, Passages):
        _draw_first_texts(card, figure)
    elif isinstance(figure, Grid):
        _draw_first_rows(card, figure)
    else:
        _draw(card, figure)


def _draw(card: Card, figure: Figure) -> None:
    """Draw a figure, and finish its layout at once, so that it can be measured."""
    card.draw(figure)
    if layout := card.layout():
        layout.activate()
    card.draw(figure)  # again, now that the title has its room
    if isinstance(card.drawer, GridView):
        card.drawer.resizeRowsToContents()
        card.drawer.doItemsLayout()


def _draw_first_texts(card: Card, figure: Passages) -> None:
    """Draw one text fewer each time, until they fit or only one is left."""
    total = len(figure.passages)
    for count in range(min(total, MOST_TEXTS), -1, -1):
        title = excerpts.title_of(figure.title, excerpts.Share(count, total, "texts"))
        _draw(card, replace(figure, title=title, passages=figure.passages[:count]))
        if count <= 1 or not scrolls(card.drawer):
            return


def _draw_first_rows(card: Card, grid: Grid) -> None:
    """Draw a table that fits: first wrap its wide column, then drop columns, and then drop rows."""
    rows = len(grid.rows) if len(grid.rows) <= MOST_ROWS else SAMPLE_ROWS
    columns = min(len(grid.headers), MOST_COLUMNS)
    _draw(card, _part_of(grid, rows, columns, wrap=False))
    wrap = bool(cut_cells(card.drawer))
    while True:
        _draw(card, _part_of(grid, rows, columns, wrap))
        if columns > FEWEST_COLUMNS and cut_cells(card.drawer):
            columns -= 1
        elif rows > 1 and scrolls(card.drawer):
            rows = _fewer_rows(card.drawer, rows)
        else:
            _spread_rows(card.drawer)
            return


def _fewer_rows(view: GridView, rows: int) -> int:
    """Return how many rows to try next: those that are at least partly in sight, and always fewer than `rows`."""
    at_the_edge = view.rowAt(view.viewport().height())
    if at_the_edge < 0:  # the rows end above the edge
        return rows - 1
    return min(at_the_edge + 1, rows - 1)


def _part_of(grid: Grid, rows: int, columns: int, wrap: bool) -> Grid:
    """Return a table's first rows and columns. Only with `wrap` does its wide column take the spare width, and wrap."""
    part = excerpts.of_grid(grid, rows, columns)
    wide = part.wide if wrap else None
    return replace(part, wide=wide, wrap=wide is not None)


def _spread_rows(view: GridView) -> None:
    """Share some of the height that is left among the rows."""
    rows = range(view.table.rowCount())
    spare = view.viewport().height() - sum(map(view.rowHeight, rows)) - 2
    padding = min(spare // max(len(rows), 1), theme.px(MOST_ROW_PADDING_PX))
    for row in rows:
        view.setRowHeight(row, view.rowHeight(row) + max(0, padding))
