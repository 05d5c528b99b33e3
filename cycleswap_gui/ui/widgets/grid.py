"""Draws a Grid, as large as its card allows."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from cycleswap_gui.studies.figures import Grid
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import guarded
from cycleswap_gui.ui.widgets.grid_model import GridModel

LARGER_PX = (21, 18)
SQUEEZED_UP_TO = 9
"""A table with more columns than this scrolls sideways instead."""


def _two_lines(header: str) -> str:
    spaces = [place for place, char in enumerate(header) if char == " "]
    if "\n" in header or not spaces:
        return header
    middle = min(spaces, key=lambda place: abs(2 * place - len(header)))
    return f"{header[:middle]}\n{header[middle + 1 :]}"


@guarded
class GridView(QTableView):
    chosen = Signal(object)
    """A row's key or evidence."""
    sorted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.table = GridModel(self)
        self.setModel(self.table)
        self._widths: list[int] = []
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
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.sectionClicked.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._select)
        self.activated.connect(self._prove)
        self.clicked.connect(self._click)

    def draw(self, grid: Grid) -> None:
        old, self._setting = self.table.grid, True
        place = self.verticalScrollBar().value()
        stays = bool(grid.keys) and (old.headers, len(old.rows)) == (grid.headers, len(grid.rows))
        self._widths = []
        column = self.currentIndex().column()
        self.table.set(grid)
        self.setWordWrap(grid.wrap)
        self.setVerticalScrollMode(
            QTableView.ScrollMode.ScrollPerPixel if grid.wrap else QTableView.ScrollMode.ScrollPerItem
        )
        self.verticalHeader().setDefaultSectionSize(theme.px(28))
        self._widths = self._measure(grid)
        self._fit()
        self.verticalScrollBar().setValue(place if stays else 0)
        if grid.selected is not None and grid.selected in grid.keys:
            self.setCurrentIndex(
                self.table.index(grid.keys.index(grid.selected), max(0, column) if stays else 0)
            )
        self._setting = False

    def _measure(self, grid: Grid) -> list[int]:
        plain, bold = QFontMetrics(theme.font()), QFontMetrics(theme.font(bold=True))
        sample: Sequence[Sequence[str]] = [self.table.row(row) for row in range(min(len(grid.rows), 30))]
        arrow = " ▲" if grid.sort_keys else ""
        return [
            theme.px(20)
            + min(
                theme.px(300),
                max(
                    [
                        max(map(bold.horizontalAdvance, (header + arrow).split("\n"))),
                        plain.horizontalAdvance(max((r[n][:60] for r in sample), key=len, default="")) + 4,
                    ]
                ),
            )
            for n, header in enumerate(grid.headers)
        ]

    def _fit(self) -> None:
        grid, widths = self.table.grid, list(self._widths)
        if not widths:
            return
        if grid.wide is not None:
            room = self.viewport().width()
            spare = room - sum(widths) + widths[grid.wide]
            many = len(widths) > 6
            widths[grid.wide] = max(
                spare, min(widths[grid.wide] * 2, int(room * 0.4)) if many else theme.px(90)
            )
        elif (spare := self.viewport().width() - sum(widths)) > 0:
            widths = [width + spare // len(widths) for width in widths]
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        if grid.wrap:
            for row in range(len(grid.rows)):
                text = self.table.data(self.table.index(row, grid.wide or 0))
                width = widths[grid.wide or 0] - theme.px(20)
                needed = (
                    self.fontMetrics().boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, text).height()
                )
                self.setRowHeight(
                    row,
                    min(needed, (2 if len(widths) > 4 else 6) * self.fontMetrics().lineSpacing())
                    + theme.px(9),
                )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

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
