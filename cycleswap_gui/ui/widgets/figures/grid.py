"""Draws a Grid, as large as its card allows."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from cycleswap_gui.panel import Grid
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.figures.grid_model import GridModel

LARGER_PX = (21, 18)
SMALLER_PX = (theme.TEXT_PX, 14, 13, 12)
SHORT = 7
PADDING = 0.35
"""Beside a cell's text, as a share of the type's size."""
SQUEEZED_UP_TO = 9
"""A table with more columns than this scrolls sideways instead."""


def _two_lines(header: str) -> str:
    spaces = [place for place, char in enumerate(header) if char == " " or (char == "_" and len(header) > 20)]
    if "\n" in header or not spaces:
        return header
    middle = min(spaces, key=lambda place: abs(2 * place - len(header)))
    return f"{header[: middle + 1].rstrip()}\n{header[middle + 1 :]}"


@reports_errors
class GridView(QTableView):
    chosen = Signal(object)
    """A row's key or evidence."""
    sorted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.table = GridModel(self)
        self.setModel(self.table)
        self._longest: list[str] = []
        self._fitted = self.size()
        self._setting = False
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.sectionClicked.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._select)
        self.activated.connect(self._prove)
        self.clicked.connect(self._click)

    def draw(self, grid: Grid) -> None:
        old, self._setting = self.table.grid, True
        place, column = self.verticalScrollBar().value(), self.currentIndex().column()
        stays = bool(grid.keys) and (old.headers, len(old.rows), old.wrap) == (
            grid.headers,
            len(grid.rows),
            grid.wrap,
        )
        stays |= grid is old
        one_less = (old.headers, old.sorted_by, len(old.rows)) == (
            grid.headers,
            grid.sorted_by,
            len(grid.rows) + 1,
        )
        if stays and (grid.selected is None or grid.selected not in grid.keys):
            self.clearSelection()
        self.table.set(grid, same_shape=stays)
        self.viewport().update()
        self.setWordWrap(grid.wrap)
        # A leaking model's mark is at the end of its name.
        self.setTextElideMode(
            Qt.TextElideMode.ElideMiddle if grid.tones and grid.wide == 0 else Qt.TextElideMode.ElideRight
        )
        self.setVerticalScrollMode(
            QTableView.ScrollMode.ScrollPerPixel if grid.wrap else QTableView.ScrollMode.ScrollPerItem
        )
        sample = [
            self.table.row(row) for row in range(min(len(grid.rows), 30 if len(grid.headers) < 30 else 10))
        ]
        width = self.fontMetrics().horizontalAdvance
        self._longest = [
            max({row[n][:60] for row in sample}, key=width, default="") for n in range(len(grid.headers))
        ]
        self._fit()
        self.verticalScrollBar().setValue(place if stays or one_less else 0)
        if grid.selected is not None and grid.selected in grid.keys:
            self.setCurrentIndex(
                self.table.index(grid.keys.index(grid.selected), max(0, column) if stays else 0)
            )
        self._setting = False

    @staticmethod
    def _margins(size: float) -> int:
        """The padding on both sides of a cell, and Qt's own."""
        return 2 * theme.px(size * PADDING) + theme.px(8)

    def _natural(self, headers: list[str], size: float) -> list[int]:
        plain, bold = QFontMetrics(theme.font(size)), QFontMetrics(theme.font(size, bold=True))
        arrow = " ▲" if self.table.grid.sort_keys else ""
        return [
            self._margins(size)
            + max(
                min(theme.px(size * (13 if arrow else 20)), plain.horizontalAdvance(cell) + 2),
                min(
                    theme.px(size * (30 if arrow else 20)),
                    max(map(bold.horizontalAdvance, (header + arrow).split("\n"))),
                ),
            )
            for header, cell in zip(headers, self._longest, strict=True)
        ]

    def _choose(self, room: int) -> tuple[int, list[str], list[int]]:
        """The largest type at which the table fits, with its headers on one line if they can be."""
        grid, plain = self.table.grid, list(self.table.grid.headers)
        tall = (len(grid.rows) * (1.5 if grid.wrap else 1) + 2) * theme.px(100) / 50
        roomy = self.height() > theme.px(220) and len(grid.rows) > 0 and not grid.sort_keys
        for size in LARGER_PX if roomy else ():
            if tall * size < self.height() and sum(widths := self._natural(plain, size)) < room:
                return size, plain, widths
        scrolls = len(plain) > SQUEEZED_UP_TO or grid.sort_keys
        # A short table is worth seeing whole, so its type also shrinks to save a scroll.
        short = len(grid.rows) <= SHORT and not grid.wrap
        whole = [
            s for s in SMALLER_PX if short and (len(grid.rows) + 1) * theme.px(s * 1.85) <= self.height()
        ]
        for size in (theme.TEXT_PX,) if scrolls else whole or SMALLER_PX:
            for headers in (plain, [_two_lines(header) for header in plain]):
                widths = self._natural(headers, size)
                spare = (
                    0
                    if grid.wide is None
                    else max(0, widths[grid.wide] - theme.px(size * (8 if grid.wide else 12)))
                )
                if sum(widths) - spare <= room:
                    return size, headers, widths
        return size, headers, widths

    def _fit(self) -> None:
        self._fitted = self.size()
        grid, room = self.table.grid, self.width() - self.verticalScrollBar().sizeHint().width() - 2
        (size, headers, widths), wide = self._choose(room), grid.wide
        side = theme.px(size * PADDING)
        sheet = (
            f"QTableView, QHeaderView {{ font-size: {theme.px(size)}px; }}"
            f"QTableView::item {{ padding: 0 {side}px; }}"
            f"QHeaderView::section {{ padding: {theme.px(4)}px {side + 3}px; }}"  # Qt adds 3 to a cell
        )
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)
        self.table.headers = headers
        metrics = QFontMetrics(theme.font(size))
        self.horizontalHeader().setFixedHeight(
            max([1, *(h.count("\n") + 1 for h in headers)]) * metrics.height() + theme.px(10)
        )
        squeezed = len(widths) <= SQUEEZED_UP_TO and not grid.sort_keys
        if wide is not None:
            least = min(widths[wide], room // 4) if squeezed else min(widths[wide] * 3, int(room * 0.4))
            widths[wide] = max(room - sum(widths) + widths[wide], least)
        if sum(widths) < room:
            widths = [width * room // max(sum(widths), 1) for width in widths]
        elif squeezed:  # a number that is cut short would be misread, so only texts give way
            numbers = sum(widths[n] for n in grid.numeric if n < len(widths))
            share = max(room - numbers, room // 4) / max(sum(widths) - numbers, 1)
            widths = [
                each if n in grid.numeric else int(each * min(share, 1)) for n, each in enumerate(widths)
            ]
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        self.verticalHeader().setDefaultSectionSize(metrics.height() + theme.px(size * 0.6))
        for row in range(len(grid.rows) if grid.wrap else 0):
            text, width = (
                self.table.data(self.table.index(row, wide or 0)),
                widths[wide or 0] - self._margins(size) - theme.px(4),
            )
            needed = metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, text).height()
            self.setRowHeight(
                row, min(needed, (2 if len(widths) > 4 else 8) * metrics.lineSpacing()) + theme.px(9)
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._setting and self.size() != self._fitted:
            self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space does what a click does: it sorts by the current column, or follows the row's link."""
        row, column = self.currentIndex().row(), self.currentIndex().column()
        if event.key() == Qt.Key.Key_Space and row >= 0:
            self._sort(column)
            self._click(self.table.index(row, self.table.columnCount() - 1))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, _search: str) -> None:
        """Not Qt's search, which would format every row for each key."""

    def _sort(self, section: int) -> None:
        if self.table.grid.sort_keys:
            self.sorted.emit(self.table.grid.sort_keys[section])

    def _select(self) -> None:
        rows = self.selectionModel().selectedRows()
        if rows and self.table.grid.keys and not self._setting:
            self.chosen.emit(self.table.grid.keys[rows[0].row()])

    def _click(self, index: QModelIndex) -> None:
        """In a table that is browsed or selected from, evidence needs a double-click or Enter."""
        if (action := self.table.action(index)) is not None:
            self.chosen.emit(action)
        elif not self.table.grid.sort_keys and not self.table.grid.keys:
            self._prove(index)

    def _prove(self, index: QModelIndex) -> None:
        if self.table.grid.evidence and (evidence := self.table.grid.evidence[index.row()]):
            self.chosen.emit(evidence)
