"""Makes text and figures fit a slide, and measures whether they do."""

from dataclasses import replace

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QTextCursor
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QComboBox, QLabel, QPlainTextEdit, QWidget

from cycleswap_gui.panel import Bars, Figure, Grid, Passages, Plot, wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.figures.grid import GridView
from cycleswap_gui.ui.widgets.text import Label

WRAPPED = Qt.TextFlag.TextWordWrap
MOST_ROWS, MOST_COLUMNS, MOST_TEXTS = 12, 9, 5
PADDING = 14


def font_of(pixels: int, bold: bool = False) -> QFont:
    font = theme.font(bold=bold)
    font.setPixelSize(max(pixels, 1))
    return font


class Text(Label):
    """A label whose type is scaled to fit. `tone` names a rule in style.qss."""

    def __init__(self, parent: QWidget, size: int, bold: bool = False, tone: str = "") -> None:
        super().__init__(style=tone)
        self.setParent(parent)
        self.setIndent(0)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._size, self._bold = size, bold

    def _height(self, width: int, pixels: int) -> int:
        metrics = QFontMetrics(font_of(pixels, self._bold))
        return (
            metrics.boundingRect(QRect(0, 0, width, 0), WRAPPED, wording.unbroken(self.text())).height()
            if self.text()
            else 0
        )

    def _pixels(self, width: int, scale: float) -> int:
        """A little smaller, if that saves a line."""
        usual, smaller = (max(1, round(self._size * scale * share)) for share in (1, 0.88))
        lines = [
            round(self._height(width, each) / QFontMetrics(font_of(each)).lineSpacing())
            for each in (usual, smaller)
        ]
        return smaller if lines[1] < lines[0] else usual

    def height_needed(self, width: int, scale: float) -> int:
        return self._height(width, self._pixels(width, scale))

    def set_scale(self, scale: float) -> None:
        weight = 600 if self._bold else 400
        sheet = f"QLabel {{ font-size: {self._pixels(self.width(), scale)}px; font-weight: {weight}; }}"
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)


def _scrolls(area: QAbstractScrollArea) -> bool:
    return bool(area.verticalScrollBar().maximum() or area.horizontalScrollBar().maximum())


def _cut_cells(view: GridView) -> list[str]:
    model, metrics, cut = view.table, view.fontMetrics(), []
    bold = QFontMetrics(font_of(view.font().pixelSize(), bold=True))
    for column, header in enumerate(model.headers):
        room = view.columnWidth(column) - theme.px(10)
        cut += [line for line in header.split("\n") if bold.horizontalAdvance(line) > room]
        for row in range(model.rowCount()):
            text = model.data(model.index(row, column))
            needed = metrics.boundingRect(QRect(0, 0, room, 0), WRAPPED if view.wordWrap() else 0, text)
            cut += [text] * (needed.width() > room or needed.height() > view.rowHeight(row))
    return cut


def _first(figure: Grid | Passages, count: int, total: int) -> str:
    part = f"the first {count} of {total:,}"
    return (
        figure.title if count >= total else f"{figure.title} ({part})" if figure.title else part.capitalize()
    )


def _part_of(grid: Grid, count: int, columns: int, wrap: bool) -> Grid:
    """Its first rows and columns, and always the wide one. A slide has no links."""
    every = range(len(grid.headers) - bool(len(grid.actions)))
    kept = sorted(sorted(every, key=lambda n: n != grid.wide)[:columns])
    title = _first(grid, count, len(grid.rows))
    return replace(
        grid,
        title=f"{title} ({len(kept)} of {len(every)} columns)".strip() if len(kept) < len(every) else title,
        headers=tuple(grid.headers[n] for n in kept),
        rows=[[row[n] for n in kept] for row in grid.rows[:count]],
        numeric=frozenset(place for place, n in enumerate(kept) if n in grid.numeric),
        wide=kept.index(grid.wide) if wrap and grid.wide in kept else None,
        wrap=wrap and grid.wide in kept,
        keys=grid.keys[:count],
        actions=(),
        sort_keys=(),
        sorted_by=None,
    )


def _spread(view: GridView) -> None:
    """The rows share some of the height that is left."""
    rows = range(view.table.rowCount())
    spare = (view.viewport().height() - sum(map(view.rowHeight, rows)) - 2) // max(len(rows), 1)
    for row in rows:
        view.setRowHeight(row, view.rowHeight(row) + max(0, min(spare, theme.px(PADDING))))


def draw_whole(card: Card, figure: Figure) -> None:
    """Of a table or a list of texts, as much as fits without scrolling. The title says how much that is."""

    def draw(part: Figure) -> bool:
        card.draw(part)
        if layout := card.layout():
            layout.activate()
        card.draw(part)  # again, now that the title has its room
        if isinstance(card.drawer, GridView):
            card.drawer.resizeRowsToContents()
            card.drawer.doItemsLayout()
        return not _scrolls(card.drawer)

    if isinstance(figure, Passages):
        total = len(figure.passages)
        for count in range(min(total, MOST_TEXTS), -1, -1):
            part = replace(figure, title=_first(figure, count, total), passages=figure.passages[:count])
            if draw(part) or count <= 1:
                return
    elif isinstance(figure, Grid):
        count = len(figure.rows) if len(figure.rows) <= MOST_ROWS else MOST_TEXTS + 1
        columns = min(len(figure.headers), MOST_COLUMNS)
        draw(_part_of(figure, count, columns, wrap=False))
        wrap = bool(_cut_cells(card.drawer))
        while True:
            fits = draw(_part_of(figure, count, columns, wrap))
            if columns > 2 and _cut_cells(card.drawer):
                columns -= 1
            elif fits or count <= 1:
                _spread(card.drawer)
                return
            else:
                count = max(
                    1, min(count - 1, card.drawer.rowAt(card.drawer.viewport().height()) % (count + 1) + 1)
                )
    else:
        draw(figure)


def _cut_names(card: Card) -> list[str]:
    """The names on a chart's left axis that were shortened, or that run into each other."""
    figure = card.figure
    if isinstance(figure, Bars):
        names = [bar.label for bar in figure.bars]
    elif isinstance(figure, Plot):
        names = [name for _, name in figure.y_ticks]
    else:
        return _cut_cells(card.drawer) if isinstance(figure, Grid) else []
    if not names:
        return []
    axis = card.drawer.left
    crowded = axis.style["tickFont"].pixelSize() * len(names) > axis.height()
    shown = [text for _, text in axis._tickLevels[0]]
    return [
        name for name, text in zip(names, shown, strict=True) if crowded or text != " ".join(name.split())
    ]


def cut_off(slide: QWidget) -> list[str]:
    """What is wrong with the widgets on show, each measured against its own size."""
    cut, found = [], []
    for part in filter(QWidget.isVisible, slide.findChildren(QWidget)):
        if isinstance(part, QLabel) and part.text():
            flags = WRAPPED if part.wordWrap() else 0
            needed = part.fontMetrics().boundingRect(
                QRect(0, 0, part.width(), 0), flags, part.text().rstrip()
            )
            seen = part.visibleRegion().boundingRect()
            cut += [part.text()] * (needed.width() > seen.width() + 1 or needed.height() > seen.height() + 1)
        elif isinstance(part, QAbstractButton) and part.text() and part.width() < part.sizeHint().width():
            cut.append(part.text())
        elif isinstance(part, QComboBox):
            cut += [part.currentText()] * (
                part.fontMetrics().horizontalAdvance(part.currentText()) > part.width() - 24
            )
        elif isinstance(part, QAbstractScrollArea) and _scrolls(part):
            found.append(f"“{part.accessibleName()}” scrolls.")
        elif isinstance(part, QPlainTextEdit):
            end = part.textCursor()
            end.movePosition(QTextCursor.MoveOperation.End)
            cut += [part.toPlainText()] * (part.cursorRect(end).bottom() > part.viewport().height())
        elif isinstance(part, Card):
            cut += _cut_names(part)
    return found + [f"“{text}” is cut off." for text in cut]
