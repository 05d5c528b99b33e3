"""Draws a Grid. Only the rows on screen are ever formatted."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from cycleswap_gui import glossary
from cycleswap_gui.studies.figures import Grid
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import guarded
from cycleswap_gui.ui.widgets.text import tip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
# Plain numbers: Qt asks for seven roles of every cell, and comparing enums is slow.
_DISPLAY, _TIP, _ALIGN, _INK = (
    role.value
    for role in (
        Qt.ItemDataRole.DisplayRole,
        Qt.ItemDataRole.ToolTipRole,
        Qt.ItemDataRole.TextAlignmentRole,
        Qt.ItemDataRole.ForegroundRole,
    )
)
_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
_RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value
MOST_CHARACTERS = 260


@guarded
class GridModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.set(Grid("", (), ()))

    def set(self, grid: Grid) -> None:
        self.beginResetModel()
        self.grid, self._size = grid, len(grid.rows)
        self.row = lru_cache(maxsize=128)(grid.rows.__getitem__)
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._size

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.grid.headers)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            text = self.row(index.row())[index.column()]
            return " ".join(text[:MOST_CHARACTERS].split()) + ("…" if len(text) > MOST_CHARACTERS else "")
        if role == _ALIGN:
            return _RIGHT if index.column() in self.grid.numeric else _LEFT
        if role == _INK and self.grid.tones and self.grid.tones[index.row()] == "leak":
            return theme.colour("alarm_ink")
        if role == _TIP:
            text = self.row(index.row())[index.column()]
            return tip(text) if len(text) > 12 else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if section >= len(self.grid.headers):
            return None
        header = self.grid.headers[section]
        if role == _DISPLAY:
            by = self.grid.sorted_by
            return (
                header + (" ▼" if by[1] else " ▲") if by and by[0] == self.grid.sort_keys[section] else header
            )
        if role == _ALIGN:
            return _RIGHT if section in self.grid.numeric else _LEFT
        return tip(glossary.explain(header) or header) if role == _TIP else None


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
            self.selectRow(grid.keys.index(grid.selected))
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
                        bold.horizontalAdvance(header + arrow),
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
        if not self.table.grid.sort_keys and not self.table.grid.keys:
            self._prove(index)

    def _prove(self, index: QModelIndex) -> None:
        if self.table.grid.evidence and (evidence := self.table.grid.evidence[index.row()]):
            self.chosen.emit(evidence)
