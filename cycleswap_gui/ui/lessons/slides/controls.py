"""The one or two controls that a step shows on its slide."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QBoxLayout,
    QHBoxLayout,
    QListWidget,
    QWidget,
)

from cycleswap_gui.content.lessons import Step
from cycleswap_gui.panel import Panel
from cycleswap_gui.panel.labels import find
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.tabs import make_view
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets.form import Definition, Form
from cycleswap_gui.ui.widgets.text import Label
from cycleswap_gui.ui.widgets.typed import TypedBox
from cycleswap_gui.workspace import Workspace

DATA_VIEW = "data/table"
"""Its controls, such as the seed and the rules, can stand on any slide."""
BETWEEN_CONTROLS_PX = 32
AFTER_TITLE_PX = 12
BOX_PADDING_PX = 28
ROW_PADDING_PX = 6
ONE_LINE_SHARE = 0.8
"""A typed text gets a second line once it is wider than this share of its box."""
FILLS_THE_ROW = 100
"""The stretch of a control that takes the spare width. The gap at the row's end has a stretch of 1."""


class SlideControls(Form):
    """A row of the controls that the step names, each made from the `Definition` that its view has for it.

    A definition can depend on the view's result, as a list of the classes does. So the step's view is given
    each result, although it draws nothing. It also decides what a click on the slide's figure does.
    """

    def __init__(self, services: Services, parent: QWidget) -> None:
        """Start with no step, and so with no controls."""
        super().__init__(services.document, across=True)
        self.setParent(parent)
        self._services = services
        self._step: Step | None = None
        self._views: dict[str, View] = {}
        self._controls: dict[str, QWidget] = {}
        """By the names that the step has for them."""
        self.missing = ""
        """A name in the step that matches no control."""
        self.box.setSpacing(BETWEEN_CONTROLS_PX)
        self.box.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
        self.box.addStretch(1)

    def start(self, step: Step | None) -> None:
        """Remove the last step's controls, and make a place for each control of this one."""
        self.clear()
        for view in self._views.values():
            view.deleteLater()
        self._step = step
        self._views = {}
        self._controls = {}
        self.missing = ""
        if step is not None:
            for place, name in enumerate(step.slide_controls):
                holder = self.rebuilt(partial(self._definition_of, name), partial(self._add_control, name))
                self.box.insertWidget(place, holder)

    def follow(self, panel: Panel | None) -> None:
        """Bring the controls up to date. `panel` is the view's own result, or None while that is out of date."""
        step = self._step
        if step is None or not step.slide_controls:
            return
        view = self._view(step.view_id)
        if panel is not None and panel is not view.panel:
            view.panel = panel
            view.answered = self.document.workspace
            view.drawn(panel)
        for source in self._views.values():
            _sync_forms(source)
        self.sync()
        if panel is None:
            self.missing = ""
        else:
            self.missing = next((name for name in step.slide_controls if name not in self._controls), "")

    def choose(self, key: Hashable) -> None:
        """Do what a click on this bar or row does in the view."""
        if self._step and self._step.view:
            self._view(self._step.view_id).choose(key)

    def drag(self, place: float) -> None:
        """Do what dragging a chart's line to this place does in the view."""
        if self._step and self._step.view:
            self._view(self._step.view_id).board.dragged.emit(place)

    def height_needed(self, width: int, _scale: float) -> int:
        """Return the row's height at this width. Text boxes and lists get their heights here."""
        if self.isHidden() or not self._controls:
            return 0
        heights = []
        for control in self._controls.values():
            control.ensurePolished()
            line = control.fontMetrics().height()
            if isinstance(control, TypedBox):
                control.setFixedHeight(_height_of_box(control, width // len(self._controls)))
            elif isinstance(control, QListWidget):
                control.setFixedHeight(2 * line)
            heights += [line, min(control.sizeHint().height(), control.maximumHeight())]
        return max(heights) + ROW_PADDING_PX

    def _view(self, id: str) -> View:
        """Return the view with this id, which is made on first use."""
        if id not in self._views:
            self._views[id] = make_view(id, self._services)
            _sync_forms(self._views[id])
        return self._views[id]

    def _definition_of(self, name: str, _w: Workspace) -> Definition | None:
        """Return the definition of the control with this label or id, from the step's view or else from Data."""
        assert self._step
        for id in (self._step.view_id, DATA_VIEW):
            view = self._view(id)
            definitions = [*view.controls.definitions(), *view.top.definitions()]
            place = find(name, (definition.name for definition in definitions))
            if place is not None:
                return definitions[place]
        return None

    def _add_control(self, name: str, holder: Form, w: Workspace) -> None:
        """Make the control with this name in `holder`, if it applies to the workspace."""
        self._controls.pop(name, None)
        definition = self._definition_of(name, w)
        if definition is None:
            return
        control = self._controls[name] = definition.add_to(holder)
        _put_on_one_line(holder, control)
        is_small = isinstance(control, QAbstractButton | QAbstractSpinBox)
        self.box.setStretchFactor(holder, 0 if is_small else FILLS_THE_ROW)

        view = self._views.get(self._step.view_id) if self._step else None
        if view and view.panel:  # such as for the highlights in a new text box
            holder.sync()
            view.drawn(view.panel)


def _sync_forms(view: View) -> None:
    """Bring a view's forms up to date, so that they define the controls that depend on the data."""
    view.controls.sync()
    view.top.sync()


def _put_on_one_line(holder: Form, control: QWidget) -> None:
    """Put a control's title beside it. In a view it is above, but a slide needs that height for its figure."""
    row = control.parentWidget()
    layout = row.layout() if row else None
    if isinstance(layout, QBoxLayout) and not isinstance(control, TypedBox):
        layout.setDirection(QBoxLayout.Direction.LeftToRight)
        layout.setSpacing(AFTER_TITLE_PX)
        layout.setStretchFactor(control, FILLS_THE_ROW)
        for label in holder.findChildren(Label):
            label.setWordWrap(False)
    if isinstance(control, QAbstractButton):
        control.setText(" ".join(control.text().split()))
    if isinstance(control, QListWidget):
        control.setFlow(QListWidget.Flow.LeftToRight)


def _height_of_box(box: TypedBox, width: int) -> int:
    """Return the height for a typed text of one or two lines, with room for the numbers above its words."""
    metrics = box.fontMetrics()
    text = box.toPlainText()
    is_long = "\n" in text or metrics.horizontalAdvance(text) > ONE_LINE_SHARE * width
    lines = 2 if is_long else 1
    line_height = max(box.cursorRect().height(), metrics.height()) + theme.px(box.above_px)
    return lines * line_height + BOX_PADDING_PX
