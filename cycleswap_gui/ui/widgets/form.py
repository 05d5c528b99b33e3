"""Controls that are bound to the workspace. They hold no state: each shows the workspace and edits it."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import wraps
from operator import attrgetter
from typing import Any, Concatenate, Literal, NamedTuple, ParamSpec, TypeVar, cast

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
    LeaveToWindow,
    Listing,
    Options,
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
"""A list's options, or a function that gives them for the workspace and its table's outline."""
When = Callable[[Workspace], object] | None
"""A condition on the workspace. None always holds."""


@dataclass(frozen=True)
class Setting:
    """One value in a workspace. `get` reads it, and `put` returns a workspace that has a new value there."""

    get: Callable[[Workspace], Any]
    put: Callable[[Workspace, Any], Workspace]

    @classmethod
    def at(cls, path: "str | Setting") -> "Setting":
        """The setting at a dotted path, such as "split.seed". A `Setting` is returned as it is."""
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


class _Entry(NamedTuple):
    """One entry of a form: its widget if it has one, when it applies, and what brings it up to date."""

    widget: QWidget | None
    when: When
    show: Callable[[Workspace], object]


def _holds(condition: When, w: Workspace) -> bool:
    """Whether the condition holds for this workspace."""
    return condition is None or bool(condition(w))


def _with_title(control: QWidget, title: str, place: Literal["above", "beside"]) -> QWidget:
    """A widget that holds a title and its control. Side by side, each gets half of the width."""
    row = QWidget()
    layout: QVBoxLayout | QHBoxLayout
    if place == "above":
        layout = QVBoxLayout(row)
        layout.setSpacing(2)
        stretch = 0
    else:
        layout = QHBoxLayout(row)
        layout.setSpacing(8)
        stretch = 1
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(Label(title), stretch)
    layout.addWidget(control, stretch)
    return row


def _rule_setting(rule: Rule) -> Setting:
    """The setting for one rule of the generated data set that is open."""

    def source(w: Workspace) -> Generated:
        assert isinstance(w.source, Generated)
        return w.source

    return Setting(
        lambda w: catalog.rules_of(source(w))[rule.key],
        lambda w, value: replace_at(w, "source", catalog.with_rule(source(w), rule, value)),
    )


class Form(QWidget):
    """A column of controls or, with `across`, a row of them.

    The methods that add a control return it, and share these parameters:

    - `id` names the control. Its label is in `resources/labels/`.
    - `path` is the setting that it shows and edits, as a dotted path into the workspace or as a `Setting`.
    - `when` shows it only for the workspaces that it applies to.
    """

    def __init__(self, document: Document, across: bool = False) -> None:
        super().__init__()
        self.document = document
        self._entries: list[_Entry] = []
        self._definitions: dict[QWidget, Callable[[Form], QWidget]] = {}
        self.box = QHBoxLayout(self) if across else QVBoxLayout(self)
        self.box.setContentsMargins(0, 0, 0, 0)
        self.box.setSpacing(8)

    def sync(self) -> None:
        """Bring every control up to date with the workspace, and hide those that do not apply."""
        w = self.document.workspace
        for entry in self._entries:
            applies = _holds(entry.when, w)
            if entry.widget and entry.when:
                entry.widget.setVisible(applies)
            if applies:
                entry.show(w)

    def add(self, widget: W, show: Callable[[Workspace], object] = lambda _: None, when: When = None) -> W:
        """Add any widget, and return it. `show` is called to bring it up to date."""
        self.box.addWidget(widget)
        if self.isVisible():
            widget.show()  # at once, so that it can take the focus
        self._entries.append(_Entry(widget, when, show))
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
        for row, when, _ in self._entries:
            if row is None or not _holds(when, self.document.workspace):
                continue
            for control, add_to in self._definitions.items():
                if row is control or row.isAncestorOf(control):
                    yield Definition(Name(control.property("id"), control.accessibleName()), add_to)
            inner = row if isinstance(row, Form) else row.findChild(Form)
            if inner is not None:
                yield from inner.definitions()

    def watch(self, show: Callable[[Workspace], object]) -> None:
        """Call `show` whenever the controls are brought up to date."""
        self._entries.append(_Entry(None, None, show))

    def _bind(
        self,
        id: str,
        control: W,
        setting: Setting,
        show: Callable[[Any], object],
        when: When,
        title: Literal["above", "beside"] | None,
    ) -> W:
        """Name a control and add it, so that `show` gets the setting's value whenever the form is brought up to date.

        `title` is where its label goes. It is None for a control that needs none, or that shows its own.
        """

        def sync(w: Workspace) -> None:
            with QSignalBlocker(control):  # showing a value must not count as an edit
                show(setting.get(w))

        label = name_control(control, id)
        explain(control, label)
        LeaveToWindow(control, wheel=isinstance(control, QPlainTextEdit | QListWidget))
        row = _with_title(control, label, title) if title else control
        self.add(row, sync, when)
        return control

    def _put(self, id: str, setting: Setting, value: Any, merge: bool = False) -> None:
        """Edit the workspace as the user asked. With `merge`, quick changes of this control are one step to undo."""
        label = tr(id, "controls")
        changed = setting.put(self.document.workspace, value)
        self.document.edit(f"change of “{label}”", changed, merge=label.id if merge else "")

    @_defines_a_control
    def check(self, id: str, path: str | Setting, when: When = None) -> QCheckBox:
        """Add a check box."""
        setting = Setting.at(path)
        control = QCheckBox(caption(textwrap.fill(tr(id, "controls"), CHECK_CHARACTERS)))
        control.toggled.connect(lambda on: self._put(id, setting, on))
        return self._bind(id, control, setting, lambda on: control.setChecked(bool(on)), when, None)

    @_defines_a_control
    def choice(
        self, id: str, path: str | Setting, options: OptionSource, when: When = None, titled: bool = True
    ) -> Combo:
        """Add a drop-down list. Without `titled`, its label is not shown."""
        setting = Setting.at(path)
        control = Combo()
        control.currentIndexChanged.connect(lambda: self._put(id, setting, control.value))

        def show(value: Any) -> None:
            control.offer(self._options(options), value)

        return self._bind(id, control, setting, show, when, "above" if titled else None)

    @_defines_a_control
    def ticks(self, id: str, path: str | Setting, options: OptionSource, when: When = None) -> Ticks:
        """Add a list of tick boxes, for a setting that is a tuple. It is hidden while it has no options.

        A long list has a search box, and a line that says what is ticked, since that may be out of sight.
        """
        setting = Setting.at(path)
        control = Ticks()
        control.itemChanged.connect(lambda: self._put(id, setting, control.value))
        ticked = Label(style="muted")
        search = Search(control)
        search.setAccessibleName(f"Search {tr(id, 'controls')}")
        search.returnPressed.connect(lambda: control.toggle(control.currentItem()))
        LeaveToWindow(search)

        def show(values: Sequence[Any]) -> None:
            before = control.options
            offered = self._options(options)
            control.offer(offered, values)
            if control.options != before:
                search.clear()
            names = [label for value, label in offered if value in values]
            ticked.setText(breakable(f"Ticked: {wording.joined(names, 6)}"))
            search.setVisible(len(offered) > LONG_LIST)
            ticked.setVisible(len(offered) > LONG_LIST and bool(names))

        def applies(w: Workspace) -> bool:
            return _holds(when, w) and len(self._options(options)) > 0

        self._bind(id, control, setting, show, applies, "above")
        layout = cast(QVBoxLayout, cast(QWidget, control.parentWidget()).layout())
        layout.insertWidget(1, search)
        layout.addWidget(ticked)
        return control

    @_defines_a_control
    def listing(self, id: str, path: str | Setting, options: OptionSource) -> Listing:
        """Add a list that is always open, with one option selected."""
        setting = Setting.at(path)
        control = Listing()
        control.currentRowChanged.connect(lambda row: self._put(id, setting, control.options[row][0]))

        def show(value: Any) -> None:
            control.select(self._options(options), value)

        return self._bind(id, control, setting, show, None, "above")

    def _options(self, options: OptionSource) -> Options:
        """The options for the workspace as it is now."""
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
        """Add a box for a number from `low` to `high`. With no decimals, the setting gets an int."""
        setting = Setting.at(path)
        control = Spin(low, high, decimals, step)

        def put(value: float) -> None:
            self._put(id, setting, value if decimals else int(value), merge=True)

        control.valueChanged.connect(put)

        def show(value: float) -> None:
            if value != control.value():  # setting it again would wipe what is being typed
                control.setValue(value)

        return self._bind(id, control, setting, show, when, "beside")

    @_defines_a_control
    def slider(self, rule: Rule) -> QSlider:
        """Add a slider for a rule of the generated data set that is open. Its position counts the rule's steps."""
        setting = _rule_setting(rule)
        label = Name(rule.id, rule.label)
        name = Label(label)
        amount = Label(style="title", wrap=False)
        control = QSlider(Qt.Orientation.Horizontal)
        control.setRange(0, round((rule.high - rule.low) / rule.step))
        control.setPageStep(1)

        def put(steps: int) -> None:
            value = round(rule.low + steps * rule.step, 9)  # so that three steps of 0.1 give exactly 0.3
            self._put(label, setting, value, merge=True)

        def show(value: float) -> None:
            control.setValue(round((value - rule.low) / rule.step))
            shown = round(100 * value, 6) if rule.unit == "%" else value
            amount.setText(wording.amount(shown, rule.unit))

        control.valueChanged.connect(put)
        heading = self.row()
        heading.box.addWidget(name, 1)
        heading.box.addWidget(amount)
        self._bind(label, control, setting, show, None, None)
        explain(name, "", rule.help)
        explain(control, "", rule.help)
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
        """Add a box for one line of text, which shows `hint` while it is empty.

        Each key edits the workspace. With `at_end`, only pressing Enter or leaving the box does.
        """
        setting = Setting.at(path)
        control = QLineEdit()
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
            is_half_typed = at_end and control.isModified()
            if text != control.text() and not is_half_typed:
                control.setText(text)
                control.setCursorPosition(0)

        return self._bind(id, control, setting, show, when, "above" if titled else None)

    @_defines_a_control
    def area(self, id: str, path: str | Setting, hint: str = "", when: When = None) -> QPlainTextEdit:
        """Add a box for several lines of text, which shows `hint` while it is empty."""
        setting = Setting.at(path)
        control = QPlainTextEdit()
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
        """Add a button, which is grey unless `enabled` holds. `style` names a rule in style.qss."""
        control = button(tr(id, "controls"), action, style)
        return self.add(control, lambda w: control.setEnabled(_holds(enabled, w)), when)

    def edit(
        self,
        id: str,
        change: Callable[[Workspace], Workspace],
        style: str = "",
        when: When = None,
        enabled: When = None,
    ) -> QPushButton:
        """Add a button that makes one undoable change to the workspace."""

        def make_change() -> None:
            self.document.edit(f"“{tr(id, 'controls')}”", change(self.document.workspace))

        return self.button(id, make_change, style, when, enabled)

    def text(self, text: str | Callable[[Workspace], str], style: str = "muted", when: When = None) -> Label:
        """Add a fixed text, or one that is worked out from the workspace."""
        label = Label(style=style)
        return self.add(label, lambda w: label.setText(text(w) if callable(text) else text), when)

    def group(self, when: When = None, across: bool = False) -> "Form":
        """Add an inner form, whose controls are shown and hidden together."""
        inner = Form(self.document, across)
        return self.add(inner, lambda _: inner.sync(), when)

    def row(self, when: When = None) -> "Form":
        """Add an inner form whose controls stand side by side."""
        return self.group(when, across=True)

    def more(self, id: str = "more") -> "Folded":
        """Add an inner form that is folded away, under a link that opens it."""
        inner = Folded(self.document, tr(id, "controls"))
        self.add(inner.switch)
        self.add(inner, lambda _: inner.sync())
        inner.unfold(False)
        return inner

    def clear(self) -> None:
        """Remove every control."""
        for entry in self._entries:
            if entry.widget:
                entry.widget.hide()
                entry.widget.deleteLater()
        self._entries = []
        self._definitions = {}

    def rebuilt(
        self, key: Callable[[Workspace], object], build: Callable[["Form", Workspace], object]
    ) -> "Form":
        """Add an inner form whose controls depend on the data. `build` fills it anew whenever `key` changes."""
        inner = Form(self.document)
        built_for = object()  # equal to no key, so the first call builds

        def show(w: Workspace) -> None:
            nonlocal built_for
            current = key(w)
            if current != built_for:
                built_for = current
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
        """Show the group's controls, or hide them."""
        self.setVisible(shown)
        arrow = "▼" if shown else "▶"
        self.switch.setText(f"{arrow} {self._label}")
