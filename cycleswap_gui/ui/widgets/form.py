"""Controls that are bound to the workspace. They hold no state: each shows the workspace and edits it."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import wraps
from operator import attrgetter
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from cycleswap_gui.content import catalog
from cycleswap_gui.content.catalog import Rule
from cycleswap_gui.panel import wording
from cycleswap_gui.panel.labels import Name, tr
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.widgets.controls import (
    LONG_LIST,
    Combo,
    Listing,
    Options,
    Polite,
    Search,
    Spin,
    Ticks,
    breakable,
    show_text,
)
from cycleswap_gui.ui.widgets.text import Label, button, caption, explain, name_control
from cycleswap_gui.workspace import Generated, Workspace, replace_at

CHECK_CHARACTERS = 26
"""Qt does not wrap a check box's label, and a longer line would widen the column of controls."""
W = TypeVar("W", bound=QWidget)
P = ParamSpec("P")
OptionSource = Options | Callable[[Workspace, Outline], Options]
When = Callable[[Workspace], object] | None


@dataclass(frozen=True)
class Setting:
    get: Callable[[Workspace], Any]
    put: Callable[[Workspace, Any], Workspace]

    @classmethod
    def at(cls, path: "str | Setting") -> "Setting":
        if isinstance(path, Setting):
            return path
        return cls(attrgetter(path), lambda w, value: replace_at(w, path, value))


@dataclass(frozen=True)
class Definition:
    """How one of a form's controls is made. A slide uses it to make the same control in a form of its own."""

    name: Name
    add_to: Callable[["Form"], QWidget]
    """Adds a new such control to a form, and returns it."""


def _defines_a_control(method: Callable[Concatenate["Form", P], W]) -> Callable[Concatenate["Form", P], W]:
    """Make a method of `Form` keep each call to it as the `Definition` of the control that it adds."""

    @wraps(method)
    def add_and_define(form: "Form", /, *args: P.args, **kwargs: P.kwargs) -> W:
        return form.define(lambda target: method(target, *args, **kwargs))

    return add_and_define


class Form(QWidget):
    """A column of controls, each named by its id in `resources/labels/`.

    `when` shows a control only for workspaces that it applies to.
    """

    def __init__(self, document: Document, across: bool = False) -> None:
        super().__init__()
        self.document = document
        self._syncs: list[tuple[QWidget | None, When, Callable[[Workspace], object]]] = []
        self._definitions: dict[QWidget, Callable[[Form], QWidget]] = {}
        self.box = QHBoxLayout(self) if across else QVBoxLayout(self)
        self.box.setContentsMargins(0, 0, 0, 0)
        self.box.setSpacing(8)

    def sync(self) -> None:
        w = self.document.workspace
        for row, when, show in self._syncs:
            applies = when is None or bool(when(w))
            if row and when:
                row.setVisible(applies)
            if applies:
                show(w)

    def add(self, widget: W, show: Callable[[Workspace], object] = lambda _: None, when: When = None) -> W:
        self.box.addWidget(widget)
        if self.isVisible():
            widget.show()  # at once, so that it can take the focus
        self._syncs.append((widget, when, show))
        return widget

    def define(self, add_to: Callable[["Form"], W]) -> W:
        """Add a named control by calling `add_to` on this form, and keep that function as its definition.

        `check`, `choice` and their relatives do this themselves. A view calls it for a control that it makes by hand.
        """
        control = add_to(self)
        self._definitions[control] = add_to
        return control

    def definitions(self) -> Iterator[Definition]:
        """Yield the definitions of the controls that apply to the workspace now, those in inner forms too."""
        for row, when, _ in self._syncs:
            if row is None or (when is not None and not when(self.document.workspace)):
                continue
            for control, add_to in self._definitions.items():
                if row is control or row.isAncestorOf(control):
                    yield Definition(Name(control.property("id"), control.accessibleName()), add_to)
            inner = row if isinstance(row, Form) else row.findChild(Form)
            if inner is not None:
                yield from inner.definitions()

    def watch(self, show: Callable[[Workspace], object]) -> None:
        """Call `show` whenever the controls are brought up to date."""
        self._syncs.append((None, None, show))

    def _bind(
        self,
        id: str,
        control: W,
        setting: Setting,
        show: Callable[[Any], object],
        when: When,
        title: str | None,
    ) -> W:
        """`title` is "above", "beside" or None for a control that carries its own."""

        def sync(w: Workspace) -> None:
            with QSignalBlocker(control):
                show(setting.get(w))

        label = name_control(control, id)
        explain(control, label)
        Polite(control, wheel=isinstance(control, QPlainTextEdit | QListWidget))
        row: QWidget = control
        if title:
            row = QWidget()
            layout = QVBoxLayout(row) if title == "above" else QHBoxLayout(row)
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(2 if title == "above" else 8)
            layout.addWidget(Label(label), title == "beside")
            layout.addWidget(control, title == "beside")
        self.add(row, sync, when)
        return control

    def _put(self, id: str, setting: Setting, value: Any, merge: bool = False) -> None:
        label = tr(id, "controls")
        self.document.edit(
            f"change of “{label}”", setting.put(self.document.workspace, value), label.id * merge
        )

    @_defines_a_control
    def check(self, id: str, path: str | Setting, when: When = None) -> QCheckBox:
        control, setting = (
            QCheckBox(caption(textwrap.fill(tr(id, "controls"), CHECK_CHARACTERS))),
            Setting.at(path),
        )
        control.toggled.connect(lambda on: self._put(id, setting, on))
        return self._bind(id, control, setting, lambda on: control.setChecked(bool(on)), when, None)

    @_defines_a_control
    def choice(
        self, id: str, path: str | Setting, options: OptionSource, when: When = None, titled: bool = True
    ) -> Combo:
        control, setting = Combo(), Setting.at(path)
        control.currentIndexChanged.connect(lambda: self._put(id, setting, control.value))
        return self._bind(
            id,
            control,
            setting,
            lambda v: control.offer(self._options(options), v),
            when,
            "above" if titled else None,
        )

    @_defines_a_control
    def ticks(self, id: str, path: str | Setting, options: OptionSource, when: When = None) -> Ticks:
        control, setting = Ticks(), Setting.at(path)
        control.itemChanged.connect(lambda: self._put(id, setting, control.value))
        search, ticked = Search(control), Label(style="muted")
        search.setAccessibleName(f"Search {tr(id, 'controls')}")
        search.returnPressed.connect(lambda: control.toggle(control.currentItem()))
        Polite(search)

        def show(values: Sequence[Any]) -> None:
            """A long list has a search, and says what is ticked, since that may be out of sight."""
            before, offered = control.options, self._options(options)
            control.offer(offered, values)
            if control.options != before:
                search.clear()
            names = [label for value, label in offered if value in values]
            ticked.setText(breakable(f"Ticked: {wording.joined(names, 6)}"))
            search.setVisible(len(offered) > LONG_LIST)
            ticked.setVisible(len(offered) > LONG_LIST and bool(names))

        def applies(w: Workspace) -> object:
            return (when is None or when(w)) and self._options(options)

        self._bind(id, control, setting, show, applies, "above")
        layout = cast(QVBoxLayout, cast(QWidget, control.parentWidget()).layout())
        layout.insertWidget(1, search)
        layout.addWidget(ticked)
        return control

    @_defines_a_control
    def listing(self, id: str, path: str | Setting, options: OptionSource) -> Listing:
        control, setting = Listing(), Setting.at(path)
        control.currentRowChanged.connect(lambda row: self._put(id, setting, control.options[row][0]))
        return self._bind(
            id, control, setting, lambda v: control.select(self._options(options), v), None, "above"
        )

    def _options(self, options: OptionSource) -> Options:
        return options(self.document.workspace, self.document.outline) if callable(options) else options

    @_defines_a_control
    def number(
        self,
        id: str,
        path: str | Setting,
        low: float,
        high: float,
        decimals: int = 0,
        step: float = 1,
        when: When = None,
    ) -> Spin:
        control, setting = Spin(low, high, decimals, step), Setting.at(path)
        control.valueChanged.connect(lambda v: self._put(id, setting, v if decimals else int(v), merge=True))

        def show(value: float) -> None:
            if value != control.value():  # setting it again would wipe what is being typed
                control.setValue(value)

        return self._bind(id, control, setting, show, when, "beside")

    @_defines_a_control
    def slider(self, rule: Rule) -> QSlider:
        """For a rule of the generated data set that is open."""

        def source(w: Workspace) -> Generated:
            assert isinstance(w.source, Generated)
            return w.source

        setting = Setting(
            lambda w: catalog.rules_of(source(w))[rule.key],
            lambda w, value: replace_at(w, "source", catalog.with_rule(source(w), rule, value)),
        )
        control, value = QSlider(Qt.Orientation.Horizontal), Label(style="title", wrap=False)
        control.setRange(0, round((rule.high - rule.low) / rule.step))
        control.setPageStep(1)
        label = Name(rule.id, rule.label)
        control.valueChanged.connect(
            lambda steps: self._put(label, setting, round(rule.low + steps * rule.step, 9), merge=True)
        )

        def show(now: float) -> None:
            control.setValue(round((now - rule.low) / rule.step))
            value.setText(wording.amount(round(100 * now, 6) if rule.unit == "%" else now, rule.unit))

        name = Label(label)
        heading = self.row()
        heading.box.addWidget(name, 1)
        heading.box.addWidget(value)
        self._bind(label, control, setting, show, None, None)
        for each in (name, control):
            explain(each, "", rule.help)
        return control

    @_defines_a_control
    def line(
        self,
        id: str,
        path: str | Setting,
        hint: str = "",
        when: When = None,
        titled: bool = True,
        at_end: bool = False,
    ) -> QLineEdit:
        """With `at_end`, a text counts only once it is finished."""
        control, setting = QLineEdit(), Setting.at(path)
        control.setPlaceholderText(hint)

        def finish() -> None:
            if control.isModified():
                control.setModified(False)
                self._put(id, setting, control.text())

        if at_end:
            control.editingFinished.connect(finish)
        else:
            control.textEdited.connect(lambda text: self._put(id, setting, text, merge=True))

        def show(text: str) -> None:
            if text != control.text() and not (at_end and control.isModified()):
                control.setText(text)
                control.setCursorPosition(0)

        return self._bind(id, control, setting, show, when, "above" if titled else None)

    @_defines_a_control
    def area(self, id: str, path: str | Setting, hint: str = "", when: When = None) -> QPlainTextEdit:
        control, setting = QPlainTextEdit(), Setting.at(path)
        control.setPlaceholderText(hint)
        control.setUndoRedoEnabled(False)
        control.setTabChangesFocus(True)
        control.setFixedHeight(96)
        control.textChanged.connect(lambda: self._put(id, setting, control.toPlainText(), merge=True))
        return self._bind(id, control, setting, lambda text: show_text(control, text), when, "above")

    @_defines_a_control
    def button(
        self,
        id: str,
        action: Callable[[], object],
        style: str = "",
        when: When = None,
        enabled: When = None,
    ) -> QPushButton:
        control = button(tr(id, "controls"), action, style)
        return self.add(control, lambda w: control.setEnabled(enabled is None or bool(enabled(w))), when)

    def edit(
        self,
        id: str,
        change: Callable[[Workspace], Workspace],
        style: str = "",
        when: When = None,
        enabled: When = None,
    ) -> QPushButton:
        """A button that makes one undoable change."""
        return self.button(
            id,
            lambda: self.document.edit(f"“{tr(id, 'controls')}”", change(self.document.workspace)),
            style,
            when,
            enabled,
        )

    def text(self, text: str | Callable[[Workspace], str], style: str = "muted", when: When = None) -> Label:
        label = Label(style=style)
        return self.add(label, lambda w: label.setText(text(w) if callable(text) else text), when)

    def group(self, when: When = None, across: bool = False) -> "Form":
        inner = Form(self.document, across)
        return self.add(inner, lambda _: inner.sync(), when)

    def row(self, when: When = None) -> "Form":
        return self.group(when, across=True)

    def more(self, id: str = "more") -> "Folded":
        inner = Folded(self.document, tr(id, "controls"))
        self.add(inner.switch)
        self.add(inner, lambda _: inner.sync()).unfold(False)
        return inner

    def clear(self) -> None:
        for row, _, _ in self._syncs:
            if row:
                row.hide()
                row.deleteLater()
        self._syncs = []
        self._definitions = {}

    def rebuilt(
        self, key: Callable[[Workspace], object], build: Callable[["Form", Workspace], object]
    ) -> "Form":
        """A group whose controls depend on the data: built again whenever `key` changes."""
        inner = Form(self.document)
        built: list[object] = []

        def show(w: Workspace) -> None:
            if built != [key(w)]:
                built[:] = [key(w)]
                inner.clear()
                build(inner, w)
            inner.sync()

        return self.add(inner, show)


class Folded(Form):
    """A group that is folded away until it is asked for."""

    def __init__(self, document: Document, label: str) -> None:
        super().__init__(document)
        self._label = label
        self.switch = button(label, lambda: self.unfold(self.isHidden()), "link")

    def unfold(self, shown: bool = True) -> None:
        self.setVisible(shown)
        self.switch.setText(f"{'▼' if shown else '▶'} {self._label}")
