"""Qt's input widgets, adjusted for a narrow panel and for one undo history."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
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
LONG_LIST = 12
LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@reports_errors
class Polite(QObject):
    """Leaves Undo and Redo to the document, and the wheel to the page unless the control has the focus."""

    def __init__(self, widget: QWidget, wheel: bool = False) -> None:
        super().__init__(widget)
        self._wheel = wheel
        if not wheel:
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        widget.setAcceptDrops(False)  # a dropped file goes to the window
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            return event.matches(QKeySequence.StandardKey.Undo) or event.matches(
                QKeySequence.StandardKey.Redo
            )
        if (
            event.type() == QEvent.Type.Wheel
            and not self._wheel
            and isinstance(watched, QWidget)
            and not watched.hasFocus()
        ):
            event.ignore()
            return True
        return False


def typed_number(text: str) -> float | None:
    """As any keyboard types it: 0.5, 0。5, ０．５ or 0,5. In 1,500 the comma marks thousands."""
    text = unicodedata.normalize("NFKC", text).strip().replace("。", ".").replace("−", "-")
    grouped = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    try:
        number = float(text.replace(",", "" if grouped else "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@reports_errors
class Spin(QDoubleSpinBox):
    """Shows no needless zeros, and changes only when typing is finished.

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
        states = QValidator.State
        return states.Intermediate if typed_number(text) is None else states.Acceptable, text, place

    def fixup(self, text: str) -> str:
        return text

    def valueFromText(self, text: str) -> float:
        number = typed_number(text)
        return (
            self.value()
            if number is None
            else min(max(round(number, self.decimals()), self.minimum()), self.maximum())
        )

    def textFromValue(self, value: float) -> str:
        shown = f"{value:.{self.decimals()}f}"
        return shown.rstrip("0").rstrip(".") if self.decimals() else shown


def _place(options: Options, value: Any) -> int:
    """A value that is not on offer shows the first option, which is what the studies use then."""
    return next((n for n, option in enumerate(options) if option[0] == value), 0)


def breakable(name: str) -> str:
    """A long name can then go on in the next line after each underscore."""
    return name.replace("_", "_\u200b")


def _labels(options: Options) -> list[str]:
    remarks = (getattr(label, "remark", "") * (len(options) > LONG_LIST) for _, label in options)
    return [
        wording.clipped(label, 200) + f"  ({remark})" * bool(remark)
        for (_, label), remark in zip(options, remarks, strict=True)
    ]


@reports_errors
class Search(QLineEdit):
    """Narrows a long list to the names that hold every typed word. The arrow keys still reach the list."""

    def __init__(self, listed: QListView) -> None:
        super().__init__(placeholderText="Type to search")
        self._listed = listed
        self.textChanged.connect(self.narrow)

    def narrow(self) -> None:
        listed, model, words = (
            self._listed,
            self._listed.model(),
            self.text().casefold().replace("_", " ").split(),
        )
        indices = [model.index(row, 0) for row in range(model.rowCount())]
        found = [each for each in indices if all(word in each.data().casefold() for word in words)]
        for each in indices:
            listed.setRowHidden(each.row(), each not in found)
        if words:  # Enter then takes the best match
            starting = (each for each in found if each.data().casefold().startswith(words[0]))
            listed.setCurrentIndex(next(chain(starting, found), QModelIndex()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in LIST_KEYS:
            QApplication.sendEvent(self._listed, event)
        else:
            super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.accept()  # or a dialog would take it too


@reports_errors
class Combo(QComboBox):
    """A list of (value, label) that never widens its panel. Opened, it shows whole names; if long, with a search."""

    def __init__(self) -> None:
        super().__init__()
        self.options: list[tuple[Any, str]] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(16)
        self.search: Search | None = None

    def showPopup(self) -> None:
        listed, long = cast(QListView, self.view()), len(self.options) > LONG_LIST
        if long and not self.search:
            self.setStyleSheet(
                "QComboBox { combobox-popup: 0; }"
            )  # below the box, and not over the whole screen
            # Kept, because PySide gives up its objects for the list and the layout together with this one.
            self._popup = cast(QWidget, listed.parentWidget())
            cast(QBoxLayout, self._popup.layout()).insertWidget(0, search := Search(listed))
            search.returnPressed.connect(self._take)
            self.search = search
            listed.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        if self.search:
            self.search.clear()
            self.search.setVisible(long)
        widest = max(map(self.fontMetrics().horizontalAdvance, _labels(self.options)), default=0)
        listed.setMinimumWidth(min(widest + theme.px(48), self.screen().availableSize().width() - 40))
        super().showPopup()
        if self.search and long:
            self.search.setFocus()

    def _take(self) -> None:
        if (row := self.view().currentIndex().row()) >= 0:
            self.hidePopup()
            self.setCurrentIndex(row)

    def offer(self, options: Options, value: Any) -> None:
        with QSignalBlocker(self):
            if list(options) != self.options:
                self.options = list(options)
                self.clear()
                self.addItems(_labels(options))
            self.setCurrentIndex(_place(options, value))
        chosen = self.currentText()  # a long name may be cut short in its box, so the tooltip has it in full
        explain(self, f"{self.accessibleName()} {chosen}", chosen * (len(chosen) > 20))

    @property
    def value(self) -> Any:
        return self.options[self.currentIndex()][0] if self.options else None


@reports_errors
class Listing(QListWidget):
    """A list of (value, label) of which one is selected."""

    _most = 0

    def __init__(self) -> None:
        super().__init__()
        self.options: list[tuple[Any, str]] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def fill(self, options: Options, most: int) -> None:
        if list(options) != self.options:
            self.options = list(options)
            self.clear()
            self.addItems(list(map(breakable, _labels(options))))
        self._most = most
        self.doItemsLayout()

    def doItemsLayout(self) -> None:
        """A row's height is known only now: it may have a tick box, a second line, or another script's font."""
        super().doItemsLayout()
        if self._most and self.flow() == QListView.Flow.TopToBottom:
            rows = (self.model().index(row, 0) for row in range(min(self.count(), self._most)))
            heights = (self.rectForIndex(row).height() or self.sizeHintForIndex(row).height() for row in rows)
            self.setFixedHeight(max(20, sum(heights)) + 6)

    def select(self, options: Options, value: Any) -> None:
        self.fill(options, 10)
        self.setCurrentRow(_place(options, value))


@reports_errors
class Ticks(Listing):
    """A list of (value, label) with a tick box each."""

    _shown: object = None

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.itemChanged.connect(self._forget)

    def _forget(self) -> None:
        self._shown = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The whole row ticks, and not only its box."""
        if item := self.itemAt(event.position().toPoint()):
            self.setCurrentItem(item)
            self.toggle(item)

    def toggle(self, item: QListWidgetItem | None) -> None:
        if item:
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pass

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def offer(self, options: Options, ticked: Sequence[Any]) -> None:
        if self._shown == (shown := (list(options), list(ticked), theme.current())):
            return
        self._shown = shown
        self.fill(options, 6)
        for row, (value, _) in enumerate(options):
            self.item(row).setCheckState(
                Qt.CheckState.Checked if value in ticked else Qt.CheckState.Unchecked
            )

    @property
    def value(self) -> tuple[Any, ...]:
        states = (self.item(row).checkState() for row in range(self.count()))
        return tuple(
            v for (v, _), state in zip(self.options, states, strict=True) if state == Qt.CheckState.Checked
        )


def finish_typing() -> None:
    """A number or a new name counts once its box is left. A menu item, a shortcut or closing does not leave it."""
    for window in QApplication.topLevelWidgets():
        if isinstance(box := window.focusWidget(), QAbstractSpinBox):
            box.interpretText()
        elif isinstance(box, QLineEdit) and box.isModified():
            box.editingFinished.emit()


def show_text(editor: QPlainTextEdit, text: str) -> None:
    if text != editor.toPlainText():
        editor.setPlainText(text)
        editor.moveCursor(QTextCursor.MoveOperation.End)
