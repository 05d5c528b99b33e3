"""A Grid as Qt's table model. Only the rows on screen are ever formatted."""

from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from cycleswap_gui.panel import Grid, wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.text import explanation, tip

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


@reports_errors
class GridModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.set(Grid("", (), ()))

    def set(self, grid: Grid, same_shape: bool = False) -> None:
        """A reset between the two clicks of a double-click would lose it, so the same shape gets none."""
        if not same_shape:
            self.beginResetModel()
        self.grid, self._size, self.headers = grid, len(grid.rows), list(grid.headers)
        self.row = lru_cache(maxsize=128)(grid.rows.__getitem__)
        if not same_shape:
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._size

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.grid.headers)

    def action(self, index: Index) -> object:
        last = index.column() == len(self.grid.headers) - 1
        return self.grid.actions[index.row()] if self.grid.actions and last else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            text = self.row(index.row())[index.column()]
            text = " ".join(text[:MOST_CHARACTERS].split()) + ("…" if len(text) > MOST_CHARACTERS else "")
            return wording.unbroken(text) if self.grid.wrap else text
        if role == _ALIGN:
            return _RIGHT if index.column() in self.grid.numeric else _LEFT
        if role == _INK and self.grid.tones and self.grid.tones[index.row()] == "leak":
            return theme.colour("alarm_ink")
        if role == _INK and self.action(index) is not None:
            return theme.colour("honest")
        if role == _TIP:
            text = self.row(index.row())[index.column()]
            return tip(text) if len(text) > 12 else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if section >= len(self.grid.headers):
            return None
        header = self.headers[section]
        if role == _DISPLAY:
            by = self.grid.sorted_by
            return (
                header + (" ▼" if by[1] else " ▲") if by and by[0] == self.grid.sort_keys[section] else header
            )
        if role == _ALIGN:
            return _RIGHT if section in self.grid.numeric else _LEFT
        return explanation(header) or tip(header) if role == _TIP else None
