"""A Grid as Qt's table model. Only the rows on screen are ever formatted."""

from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from cycleswap_gui.panel import Grid, wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.text import explanation, tip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
# These are plain numbers, because Qt asks for seven roles of every cell, and comparing enums is slow.
_DISPLAY = Qt.ItemDataRole.DisplayRole.value
_TOOLTIP = Qt.ItemDataRole.ToolTipRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value
_COLOUR = Qt.ItemDataRole.ForegroundRole.value
_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
_RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value
MOST_CHARACTERS = 260
"""A cell shows at most this much of its text."""
SHORT_CELL = 12
"""A cell with more characters than this has its text as a tooltip."""


@reports_errors
class GridModel(QAbstractTableModel):
    """Answers Qt's questions about `grid`. `headers` are the grid's own, perhaps broken into two lines."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.set(Grid("", (), ()))

    def set(self, grid: Grid, same_shape: bool = False) -> None:
        """Replace the grid.

        Qt is told to reset the view only if the shape is new. A reset between the two clicks of a
        double-click would lose the double-click.
        """
        if not same_shape:
            self.beginResetModel()
        self.grid = grid
        self.headers = list(grid.headers)
        self._row_count = len(grid.rows)
        self.row = lru_cache(maxsize=128)(grid.rows.__getitem__)
        """Gives a row's cells. A grid may format them on each request, so recent rows are kept."""
        if not same_shape:
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._row_count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.grid.headers)

    def action(self, index: Index) -> object:
        """What a click on this cell hands over, or None if it is no link. Only the last column has links."""
        if self.grid.actions and index.column() == len(self.grid.headers) - 1:
            return self.grid.actions[index.row()]
        return None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        """A cell's text, alignment, colour or tooltip, as `role` asks. None leaves the choice to Qt."""
        if role == _DISPLAY:
            return self._shown_text(index)
        if role == _ALIGNMENT:
            return self._alignment(index.column())
        if role == _COLOUR:
            return self._colour(index)
        if role == _TOOLTIP:
            text = self.row(index.row())[index.column()]
            return tip(text) if len(text) > SHORT_CELL else None
        return None

    def _shown_text(self, index: Index) -> str:
        """The start of a cell's text, without its line breaks."""
        text = self.row(index.row())[index.column()]
        shown = " ".join(text[:MOST_CHARACTERS].split())
        if len(text) > MOST_CHARACTERS:
            shown += "…"
        return wording.unbroken(shown) if self.grid.wrap else shown

    def _alignment(self, column: int) -> int:
        """Right for a column of numbers, and left for any other."""
        return _RIGHT if column in self.grid.numeric else _LEFT

    def _colour(self, index: Index) -> QColor | None:
        """The colour of the text in a leaking row or a link. Other cells have none of their own."""
        if self.grid.tones and self.grid.tones[index.row()] == "leak":
            return theme.colour("alarm_ink")
        if self.action(index) is not None:
            return theme.colour("honest")
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        """The text, alignment or tooltip of the header of column number `section`."""
        if section >= len(self.grid.headers):
            return None
        if role == _DISPLAY:
            return self._header_with_arrow(section)
        if role == _ALIGNMENT:
            return self._alignment(section)
        if role == _TOOLTIP:
            return explanation(self.headers[section]) or tip(self.headers[section])
        return None

    def _header_with_arrow(self, column: int) -> str:
        """A column's header, with an arrow if the table is sorted by that column."""
        header = self.headers[column]
        if self.grid.sorted_by:
            key, descending = self.grid.sorted_by
            if key == self.grid.sort_keys[column]:
                return f"{header} ▼" if descending else f"{header} ▲"
        return header
