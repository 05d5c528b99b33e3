"""The rows, to search and sort."""

from cycleswap_gui.ui.tabs.data.base import DataView


class TableView(DataView):
    def build(self) -> None:
        super().build()
        self.top.line(
            "search", "looking.search", "Search the table. Double-click a row to read it.", titled=False
        )
        self.board.sorted.connect(self._sort)

    def _sort(self, column: str) -> None:
        """Ascending, then descending, then the table's own order."""
        look = self.document.workspace.looking
        again = look.sort == column
        self.document.look(
            sort="" if again and look.descending else column, descending=again and not look.descending
        )
