"""The rows, to search and sort."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QKeySequence, QShortcut

from cycleswap_gui.panel import Action, Panel
from cycleswap_gui.ui.tabs.data.base import DataView

if TYPE_CHECKING:
    from cycleswap_gui.studies.data.table import TablePanel

WITHIN = Qt.ShortcutContext.WidgetWithChildrenShortcut


class TableView(DataView):
    def build(self) -> None:
        super().build()
        row = self.top.row()
        row.line("search", "looking.search", "Search the table. Double-click a row to read it.", titled=False)
        row.button("leave_this_row_out", self._leave_out, enabled=lambda _: self._link())
        self.board.sorted.connect(self._sort)
        QShortcut(QKeySequence.StandardKey.Delete, self.board, self._leave_out, context=WITHIN)

    def drawn(self, panel: Panel) -> None:
        if selection := self._selection():
            selection.selectionChanged.connect(self.sync, Qt.ConnectionType.UniqueConnection)
        self.sync()

    def _selection(self) -> QItemSelectionModel | None:
        """A lesson's step may show another figure, whose rows are not the panel's."""
        own = self.panel.figures[0][0] if self.panel else None
        return next((card.drawer.selectionModel() for card in self.board.cards if card.figure is own), None)

    def _link(self) -> tuple[str, Action] | None:
        rows = selection.selectedRows() if (selection := self._selection()) else []
        return cast("TablePanel", self.panel).links[rows[0].row()] if rows else None

    def _leave_out(self) -> None:
        if link := self._link():
            self.board.chosen.emit(link[1])

    def _sort(self, column: str) -> None:
        """Ascending, then descending, then the table's own order."""
        look = self.document.workspace.looking
        again = look.sort == column
        self.document.look(
            sort="" if again and look.descending else column, descending=again and not look.descending
        )
