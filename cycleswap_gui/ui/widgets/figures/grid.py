"""Draws a Grid, as large as its card allows."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from cycleswap_gui.panel import Grid
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.figures import grid_sizes
from cycleswap_gui.ui.widgets.figures.grid_model import GridModel

MEASURED_ROWS = 30
MEASURED_CHARACTERS = 60
"""Columns get their widths from this many characters of each cell in the first rows."""
MANY_COLUMNS = 30
MEASURED_ROWS_OF_MANY_COLUMNS = 10


def _is_update_of(old: Grid, new: Grid) -> bool:
    """Whether `new` is the same table drawn again, or a table to select from that has kept its shape."""
    same_shape = old.headers == new.headers and len(old.rows) == len(new.rows) and old.wrap == new.wrap
    return new is old or (bool(new.keys) and same_shape)


def _lost_one_row(old: Grid, new: Grid) -> bool:
    """Whether `new` looks like `old` after the user left out one of its rows."""
    return (
        old.headers == new.headers and old.sorted_by == new.sorted_by and len(old.rows) == len(new.rows) + 1
    )


def _selected_row(grid: Grid) -> int | None:
    """The row that has the selected key, if any has."""
    if grid.selected is not None and grid.selected in grid.keys:
        return grid.keys.index(grid.selected)
    return None


@reports_errors
class GridView(QTableView):
    """A read-only table. Its model is `table`."""

    chosen = Signal(object)
    """A row's key, evidence or action."""
    sorted = Signal(str)
    """The sort key of the column whose header was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.table = GridModel(self)
        self.setModel(self.table)
        self._widest_cells: list[str] = []
        self._fitted_size = self.size()
        self._is_drawing = False
        """While this is true, changes of the selection and the size come from `draw`, and not from the user."""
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
        self.selectionModel().selectionChanged.connect(self._hand_over_key)
        self.activated.connect(self._show_evidence)
        self.clicked.connect(self._click)

    def draw(self, grid: Grid) -> None:
        """Show the grid. If it continues the last one, the user keeps their place in it."""
        self._is_drawing = True
        is_update = _is_update_of(self.table.grid, grid)
        keeps_place = is_update or _lost_one_row(self.table.grid, grid)
        scrolled_to = self.verticalScrollBar().value() if keeps_place else 0
        current_column = max(0, self.currentIndex().column()) if is_update else 0
        selected_row = _selected_row(grid)
        if is_update and selected_row is None:
            self.clearSelection()
        self.table.set(grid, same_shape=is_update)
        self.viewport().update()
        self._set_wrapping(grid)
        self._widest_cells = self._find_widest_cells(grid)
        self._fit()
        self.verticalScrollBar().setValue(scrolled_to)
        if selected_row is not None:
            self.setCurrentIndex(self.table.index(selected_row, current_column))
        self._is_drawing = False

    def _set_wrapping(self, grid: Grid) -> None:
        """Choose whether long texts wrap, and where they are cut."""
        self.setWordWrap(grid.wrap)
        if grid.tones and grid.wide == 0:
            # The first column names models, and a leak label is at the end of a name.
            self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        else:
            self.setTextElideMode(Qt.TextElideMode.ElideRight)
        if grid.wrap:
            self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        else:
            self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)

    def _find_widest_cells(self, grid: Grid) -> list[str]:
        """The widest text of each column, among the first rows."""
        row_count = MEASURED_ROWS if len(grid.headers) < MANY_COLUMNS else MEASURED_ROWS_OF_MANY_COLUMNS
        rows = [self.table.row(index) for index in range(min(len(grid.rows), row_count))]
        width_of = self.fontMetrics().horizontalAdvance
        return [
            max({row[column][:MEASURED_CHARACTERS] for row in rows}, key=width_of, default="")
            for column in range(len(grid.headers))
        ]

    def _fit(self) -> None:
        """Size the type, the header, the columns and the rows to the widget."""
        self._fitted_size = self.size()
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 2
        sizes = grid_sizes.choose(self.table.grid, self._widest_cells, room, self.height())
        self._set_type_size(sizes.type_size)
        metrics = QFontMetrics(theme.font(sizes.type_size))
        self.table.headers = sizes.headers
        header_lines = max((header.count("\n") + 1 for header in sizes.headers), default=1)
        self.horizontalHeader().setFixedHeight(header_lines * metrics.height() + theme.px(10))
        for column, width in enumerate(sizes.widths):
            self.setColumnWidth(column, width)
        self.verticalHeader().setDefaultSectionSize(metrics.height() + theme.px(sizes.type_size * 0.6))
        if self.table.grid.wrap and self.table.rowCount() > 0:
            self._fit_wrapped_rows(sizes, metrics)

    def _set_type_size(self, size: int) -> None:
        """Set the type's size, and the padding that goes with it."""
        padding = theme.px(size * grid_sizes.PADDING)
        sheet = (
            f"QTableView, QHeaderView {{ font-size: {theme.px(size)}px; }}"
            f"QTableView::item {{ padding: 0 {padding}px; }}"
            f"QHeaderView::section {{ padding: {theme.px(4)}px {padding + 3}px; }}"  # Qt adds 3 to a cell
        )
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)

    def _fit_wrapped_rows(self, sizes: grid_sizes.Sizes, metrics: QFontMetrics) -> None:
        """Make each row as high as its wrapped text: up to eight lines, or two in a table of over four columns."""
        column = self.table.grid.wide or 0
        text_width = sizes.widths[column] - grid_sizes.cell_margins(sizes.type_size) - theme.px(4)
        most_lines = 2 if len(sizes.widths) > 4 else 8
        for row in range(self.table.rowCount()):
            text = self.table.data(self.table.index(row, column))
            needed = metrics.boundingRect(0, 0, text_width, 0, Qt.TextFlag.TextWordWrap, text).height()
            self.setRowHeight(row, min(needed, most_lines * metrics.lineSpacing()) + theme.px(9))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Fit the table again, unless only its inner area changed, as it does when a scroll bar appears."""
        super().resizeEvent(event)
        if not self._is_drawing and self.size() != self._fitted_size:
            self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Let Space do what a click does: it sorts by the current column, or follows the row's link."""
        current = self.currentIndex()
        if event.key() == Qt.Key.Key_Space and current.row() >= 0:
            self._sort(current.column())
            self._click(self.table.index(current.row(), self.table.columnCount() - 1))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, _search: str) -> None:
        """Do nothing. Qt's own search would format every row for each key."""

    def _sort(self, column: int) -> None:
        """Ask for the table to be sorted by this column, if it can be sorted."""
        if self.table.grid.sort_keys:
            self.sorted.emit(self.table.grid.sort_keys[column])

    def _hand_over_key(self) -> None:
        """Hand over the key of the row that the user selected."""
        rows = self.selectionModel().selectedRows()
        if rows and self.table.grid.keys and not self._is_drawing:
            self.chosen.emit(self.table.grid.keys[rows[0].row()])

    def _click(self, index: QModelIndex) -> None:
        """Follow a link, or show the row's evidence.

        In a table that is sorted or selected from, evidence needs a double-click or Enter instead.
        """
        action = self.table.action(index)
        if action is not None:
            self.chosen.emit(action)
        elif not self.table.grid.sort_keys and not self.table.grid.keys:
            self._show_evidence(index)

    def _show_evidence(self, index: QModelIndex) -> None:
        """Hand over the row's evidence, if it has any."""
        evidence = self.table.grid.evidence
        if evidence and evidence[index.row()]:
            self.chosen.emit(evidence[index.row()])
