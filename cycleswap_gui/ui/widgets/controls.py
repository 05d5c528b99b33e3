"""Qt's input widgets, adjusted for a narrow panel and for one undo history."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, cast

from PySide6.QtCore import QEvent, QModelIndex, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QTextCursor, QValidator
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QListView,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from cycleswap_gui.panel import wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.text import explain

Options = Sequence[tuple[Any, str]]
"""What a list offers: each option's value, and its label."""
LONG_LIST = 12
"""A list with more options than this gets a search box, and shows the remarks on its labels."""
MOST_LABEL_CHARACTERS = 200
LONG_LABEL = 20
"""A closed list may cut a label of more characters than this, so its tooltip has the label in full."""
LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@reports_errors
class LeaveToWindow(QObject):
    """Stops a control from taking events that are meant for the window. It lives as long as the control.

    Undo and Redo go to the document, and a dropped file goes to the window. The mouse wheel scrolls the page,
    unless the control has the focus or `wheel` is true.
    """

    def __init__(self, widget: QWidget, wheel: bool = False) -> None:
        super().__init__(widget)
        self._wheel = wheel
        if not wheel:
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        widget.setAcceptDrops(False)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Return True for an event that the control must not get."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            Keys = QKeySequence.StandardKey
            return event.matches(Keys.Undo) or event.matches(Keys.Redo)
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget):
            if self._wheel or watched.hasFocus():
                return False
            event.ignore()  # Qt then offers it to the page
            return True
        return False


def typed_number(text: str) -> float | None:
    """The number in a text, as any keyboard types it: 0.5, 0。5, ０．５ or 0,5. None if there is no finite number.

    A comma is a decimal sign, unless it divides groups of three digits, as in 1,500.
    """
    text = unicodedata.normalize("NFKC", text).strip().replace("。", ".").replace("−", "-")
    has_thousands = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    try:
        number = float(text.replace(",", "" if has_thousands else "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@reports_errors
class Spin(QDoubleSpinBox):
    """A box for a number. It shows no needless zeros, and its value changes only when typing is finished.

    It refuses no key, since dropping one would leave another number. Text that is no number changes nothing.
    """

    def __init__(self, low: float, high: float, decimals: int, step: float = 1) -> None:
        super().__init__()
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setKeyboardTracking(False)
        self.setMinimumWidth(80)

    def validate(self, text: str, place: int) -> tuple[QValidator.State, str, int]:
        """Tell Qt whether the text is a number. Other text counts as unfinished, so that no key is refused."""
        if typed_number(text) is None:
            return QValidator.State.Intermediate, text, place
        return QValidator.State.Acceptable, text, place

    def fixup(self, text: str) -> str:
        """Leave unfinished text as it is. Qt would try to repair it."""
        return text

    def valueFromText(self, text: str) -> float:
        """The typed number, rounded and brought into range, or the old value if the text is no number."""
        number = typed_number(text)
        if number is None:
            return self.value()
        return min(max(round(number, self.decimals()), self.minimum()), self.maximum())

    def textFromValue(self, value: float) -> str:
        """The value, with no zeros at the end of its decimals."""
        shown = f"{value:.{self.decimals()}f}"
        return shown.rstrip("0").rstrip(".") if self.decimals() else shown


def _row_of(value: Any, options: Options) -> int:
    """The row of a value. One that is not on offer gets the first row, whose option the studies use then."""
    for row, (offered, _) in enumerate(options):
        if offered == value:
            return row
    return 0


def breakable(name: str) -> str:
    """The name with an invisible space after each underscore, where a long name can go on to the next line."""
    return name.replace("_", "_\u200b")


def _labels(options: Options) -> list[str]:
    """The texts to show. In a long list, a column's title is followed by its remark, if it has one."""
    texts = []
    for _, label in options:
        text = wording.clipped(label, MOST_LABEL_CHARACTERS)
        remark = getattr(label, "remark", "")
        if remark and len(options) > LONG_LIST:
            text = f"{text}  ({remark})"
        texts.append(text)
    return texts


@reports_errors
class Search(QLineEdit):
    """A box that narrows a long list to the names that hold every typed word."""

    def __init__(self, listed: QListView) -> None:
        super().__init__(placeholderText="Type to search")
        self._listed = listed
        self.textChanged.connect(self.narrow)

    def narrow(self) -> None:
        """Hide the rows that do not match. Make the best match current, so that Enter takes it."""
        words = self.text().casefold().replace("_", " ").split()
        model = self._listed.model()
        matches = []
        for row in range(model.rowCount()):
            index = model.index(row, 0)
            is_match = all(word in index.data().casefold() for word in words)
            self._listed.setRowHidden(row, not is_match)
            if is_match:
                matches.append(index)
        if words:
            starting = [index for index in matches if index.data().casefold().startswith(words[0])]
            best_first = starting + matches
            self._listed.setCurrentIndex(best_first[0] if best_first else QModelIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Send the keys that move up and down to the list."""
        if event.key() in LIST_KEYS:
            QApplication.sendEvent(self._listed, event)
        else:
            super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.accept()  # otherwise a dialog around the list would act on it too


@reports_errors
class Combo(QComboBox):
    """A drop-down list that never widens its panel. When open, it shows whole names, and a search box if it is long."""

    def __init__(self) -> None:
        super().__init__()
        self.options: list[tuple[Any, str]] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(16)
        self.search: Search | None = None

    def showPopup(self) -> None:
        """Open the list, as wide as its widest label."""
        is_long = len(self.options) > LONG_LIST
        if is_long and not self.search:
            self._add_search()
        if self.search:
            self.search.clear()
            self.search.setVisible(is_long)
        widest = max(map(self.fontMetrics().horizontalAdvance, _labels(self.options)), default=0)
        self.view().setMinimumWidth(min(widest + theme.px(48), self.screen().availableSize().width() - 40))
        super().showPopup()
        if self.search and is_long:
            self.search.setFocus()

    def _add_search(self) -> None:
        """Put a search box above the list."""
        listed = cast(QListView, self.view())
        # With this style the list opens below its box. Otherwise it could cover the whole screen.
        self.setStyleSheet("QComboBox { combobox-popup: 0; }")
        # The popup is kept, because PySide gives up its objects for the list and the layout together with it.
        self._popup = cast(QWidget, listed.parentWidget())
        self.search = Search(listed)
        self.search.returnPressed.connect(self._take_current_row)
        cast(QBoxLayout, self._popup.layout()).insertWidget(0, self.search)
        listed.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    def _take_current_row(self) -> None:
        """Close the list and choose its current row, if the search has left any."""
        row = self.view().currentIndex().row()
        if row >= 0:
            self.hidePopup()
            self.setCurrentIndex(row)

    def offer(self, options: Options, value: Any) -> None:
        """Show these options with `value` chosen, and send no signal."""
        with QSignalBlocker(self):
            if list(options) != self.options:
                self.options = list(options)
                self.clear()
                self.addItems(_labels(options))
            self.setCurrentIndex(_row_of(value, options))
        label = self.currentText()
        first_line = label if len(label) > LONG_LABEL else ""
        explain(self, f"{self.accessibleName()} {label}", first_line)

    @property
    def value(self) -> Any:
        """The chosen option's value, or None if there are no options."""
        return self.options[self.currentIndex()][0] if self.options else None


@reports_errors
class Listing(QListWidget):
    """A list that is always open, with one option selected."""

    _most_rows = 0

    def __init__(self) -> None:
        super().__init__()
        self.options: list[tuple[Any, str]] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def fill(self, options: Options, most_rows: int) -> None:
        """Show these options, in a box that is high enough for up to `most_rows` of them."""
        if list(options) != self.options:
            self.options = list(options)
            self.clear()
            self.addItems(list(map(breakable, _labels(options))))
        self._most_rows = most_rows
        self.doItemsLayout()

    def doItemsLayout(self) -> None:
        """Lay out the rows, and fit the box to them.

        A row's height is known only now, since it may have a tick box, a second line, or another script's font.
        """
        super().doItemsLayout()
        if self._most_rows and self.flow() == QListView.Flow.TopToBottom:
            rows = (self.model().index(row, 0) for row in range(min(self.count(), self._most_rows)))
            heights = (self.rectForIndex(row).height() or self.sizeHintForIndex(row).height() for row in rows)
            self.setFixedHeight(max(20, sum(heights)) + 6)

    def select(self, options: Options, value: Any, most_rows: int = 10) -> None:
        """Show these options, with `value` selected."""
        self.fill(options, most_rows)
        self.setCurrentRow(_row_of(value, options))


@reports_errors
class Ticks(Listing):
    """A list with a tick box for each option."""

    _shown: object = None
    """What `offer` last showed, so that it need not show the same again."""

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.itemChanged.connect(self._forget)

    def _forget(self) -> None:
        """Note that the user has changed a tick, so the list no longer is what `offer` made it."""
        self._shown = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Tick or untick on a click anywhere in a row, and not only in its box."""
        if item := self.itemAt(event.position().toPoint()):
            self.setCurrentItem(item)
            self.toggle(item)

    def toggle(self, item: QListWidgetItem | None) -> None:
        """Tick the item, or untick it."""
        if item:
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Do nothing. Qt would toggle the box again, after the press has done so."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Treat the second click like the first."""
        self.mousePressEvent(event)

    def offer(self, options: Options, ticked: Sequence[Any]) -> None:
        """Show these options, with a tick at each value in `ticked`."""
        shown = (list(options), list(ticked), theme.current())
        if shown == self._shown:
            return
        self._shown = shown
        self.fill(options, most_rows=6)
        for row, (value, _) in enumerate(options):
            self.item(row).setCheckState(
                Qt.CheckState.Checked if value in ticked else Qt.CheckState.Unchecked
            )

    @property
    def value(self) -> tuple[Any, ...]:
        """The values that are ticked, in the list's order."""
        return tuple(
            value
            for row, (value, _) in enumerate(self.options)
            if self.item(row).checkState() == Qt.CheckState.Checked
        )


def finish_typing() -> None:
    """Put whatever is half typed into the workspace.

    A number or a new name counts only once its box is left. A menu item, a shortcut or closing does not leave it.
    """
    for window in QApplication.topLevelWidgets():
        box = window.focusWidget()
        if isinstance(box, QAbstractSpinBox):
            box.interpretText()
        elif isinstance(box, QLineEdit) and box.isModified():
            box.editingFinished.emit()


def show_text(editor: QPlainTextEdit, text: str) -> None:
    """Put a text in a box, with the cursor at its end. If the box has that text already, the cursor stays."""
    if text != editor.toPlainText():
        editor.setPlainText(text)
        editor.moveCursor(QTextCursor.MoveOperation.End)
