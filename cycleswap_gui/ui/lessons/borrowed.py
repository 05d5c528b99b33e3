"""A step's controls on its slide. They are taken from a copy of the step's view, which is never shown."""

from collections.abc import Hashable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QHBoxLayout,
    QListWidget,
    QPlainTextEdit,
    QSlider,
    QWidget,
)

from cycleswap_gui.content.lessons import Step
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.lessons.ring import control_at
from cycleswap_gui.ui.tabs import make_view
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.text import Label
from cycleswap_gui.ui.widgets.typed import TypedBox

DATA = "data/table"
"""Its controls, such as the seed and the rules, can stand on any slide."""


class Borrowed(QWidget):
    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self._services = services
        self._step: Step | None = None
        self._views: dict[str, View] = {}
        self.found: dict[str, QWidget] = {}
        self.missing = ""
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(12)
        self._row.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)

    def borrow(self, step: Step | None) -> None:
        for old in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            old.hide()
            old.deleteLater()
        while self._row.takeAt(0):
            pass
        self._step, self._views, self.found, self.missing = step, {}, {}, ""

    def _view(self, id: str) -> View:
        if id not in self._views:
            view = self._views[id] = make_view(id, self._services)
            view.setParent(self)
            view.hide()
            self._sync(view)
        return self._views[id]

    @staticmethod
    def _sync(view: View) -> None:
        view.controls.sync()
        view.top.sync()

    def follow(self, panel: Panel | None) -> None:
        """`panel` is the view's own result, if it is up to date."""
        step = self._step
        if not (step and step.slide_controls):
            return
        view = self._view(step.view_id)
        if panel and panel is not view.panel:
            view.panel, view.answered = panel, self._services.document.workspace
            self._sync(view)
            view.drawn(panel)
        for each in self._views.values():
            self._sync(each)
        for name in step.slide_controls:
            if name not in self.found and (
                control := control_at(view, name) or control_at(self._view(DATA), name)
            ):
                self._take(name, control)
        self.missing = next((name for name in step.slide_controls if panel and name not in self.found), "")

    def _take(self, name: str, control: QWidget) -> None:
        """A slider comes with the row above it, which shows its value."""
        form, self.found[name] = control.parentWidget(), control
        if self._row.count() and self._row.itemAt(self._row.count() - 1).spacerItem():
            self._row.takeAt(self._row.count() - 1)
            self._row.addSpacing(20)
        if isinstance(control, QSlider) and isinstance(form, Form):
            heading = form.box.itemAt(form.box.indexOf(control) - 1).widget()
            assert heading
            for label in heading.findChildren(Label):
                label.setWordWrap(False)
            self._row.addWidget(heading)
        elif not isinstance(control, QAbstractButton | QPlainTextEdit):
            self._row.addWidget(Label(control.accessibleName(), wrap=False))
        if isinstance(control, QAbstractButton):
            control.setText(" ".join(control.text().split()))
        if isinstance(control, QListWidget):
            control.setFlow(QListWidget.Flow.LeftToRight)
        self._row.addWidget(control, 0 if isinstance(control, QAbstractButton | QAbstractSpinBox) else 100)
        self._row.addStretch(1)
        for part in (*self.findChildren(Label, options=Qt.FindChildOption.FindDirectChildrenOnly), control):
            part.show()

    def needs(self, width: int, _scale: float) -> int:
        if self.isHidden() or not self.found:
            return 0
        for control in self.found.values():
            control.ensurePolished()
            metrics = control.fontMetrics()
            if isinstance(control, TypedBox):
                text = control.toPlainText()
                lines = 1 + (metrics.horizontalAdvance(text) > 0.8 * width / len(self.found) or "\n" in text)
                line = max(control.cursorRect().height(), metrics.height()) + theme.px(control.above_px)
                control.setFixedHeight(lines * line + 28)
            elif isinstance(control, QListWidget):
                control.setFixedHeight(2 * metrics.height())
        heights = [min(each.sizeHint().height(), each.maximumHeight()) for each in self.found.values()]
        return max(metrics.height(), *heights) + 6

    def choose(self, key: Hashable) -> None:
        """A click on a bar or a row does what it does in the view."""
        if self._step and self._step.view:
            self._view(self._step.view_id).choose(key)

    def drag(self, place: float) -> None:
        if self._step and self._step.view:
            self._view(self._step.view_id).board.dragged.emit(place)
