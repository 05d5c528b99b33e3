"""Data > Table: the rows, to search, sort and leave out."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QKeySequence, QShortcut

from cycleswap_gui.panel import Action, Panel
from cycleswap_gui.ui.tabs.data.base import DataView

if TYPE_CHECKING:
    from cycleswap_gui.studies.data.table import TablePanel


class TableView(DataView):
    """The table, with a search above it. A click on a header sorts it, and Delete leaves the selected row out."""

    def build(self) -> None:
        """Add the controls for the data, the search, and the ways to leave a row out."""
        self.add_source(self.controls)
        row = self.top.row()
        row.line("search", "looking.search", "Search the table. Double-click a row to read it.", titled=False)
        row.button("leave_this_row_out", self._leave_out, enabled=lambda _: self._leave_out_action())
        self.board.sorted.connect(self._sort)
        within_the_table = Qt.ShortcutContext.WidgetWithChildrenShortcut
        QShortcut(QKeySequence.StandardKey.Delete, self.board, self._leave_out, context=within_the_table)

    def drawn(self, panel: Panel) -> None:
        """Let the button follow the selection in the newly drawn table."""
        if selection := self._selection():
            selection.selectionChanged.connect(self.sync, Qt.ConnectionType.UniqueConnection)
        self.sync()

    def _selection(self) -> QItemSelectionModel | None:
        """Return the table's selection. It is None if a lesson's step shows another figure in the table's place."""
        table = self.panel.figures[0][0] if self.panel else None
        return next((card.drawer.selectionModel() for card in self.board.cards if card.figure is table), None)

    def _leave_out_action(self) -> Action | None:
        """Return the action that leaves the selected row out, or None if there is no such row or action."""
        selection = self._selection()
        selected_rows = selection.selectedRows() if selection else []
        if not selected_rows:
            return None
        link = cast("TablePanel", self.panel).links[selected_rows[0].row()]
        if link is None:
            return None
        _, action = link
        return action

    def _leave_out(self) -> None:
        """Leave the selected row out, as a click on its link would."""
        if action := self._leave_out_action():
            self.board.chosen.emit(action)

    def _sort(self, column: str) -> None:
        """Sort by a column. Repeated clicks give ascending order, then descending, and then the table's own."""
        look = self.document.workspace.looking
        if look.sort != column:
            self.document.look(sort=column, descending=False)
        elif not look.descending:
            self.document.look(sort=column, descending=True)
        else:
            self.document.look(sort="", descending=False)
