"""The editor of the keyword flags: a row for each, with the share of the texts that it matches."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QLineEdit, QScrollArea, QWidget

from cycleswap_gui.panel import tr
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text import Label
from cycleswap_gui.workspace import Flag, Workspace, replace_at, spliced

SUGGESTED = 20
"""How many keywords are suggested at first."""
FLAG_ON_ONE_LINE_PX = 900
"""In a narrower editor, each flag takes two lines."""
TOOLS_ON_ONE_LINE_PX = 560
"""In a narrower editor, each of the controls below the flags takes a line."""
LINE_PX = 32
GAP_PX = 4
LARGEST_SHARE_OF_THE_WINDOW = 0.29
"""A longer list of flags scrolls, so that the chart below it stays readable."""


class _Row(NamedTuple):
    """The widgets of one flag."""

    form: Form
    words: QLineEdit
    share: Label


def _with_flags(w: Workspace, flags: tuple[Flag, ...]) -> Workspace:
    return replace_at(w, "draft", replace(w.draft, flags=flags, keywords=True))


def _without_flag(index: int, w: Workspace) -> Workspace:
    return _with_flags(w, spliced(w.draft.flags, index))


def _with_suggestions(w: Workspace, count: int) -> Workspace:
    return replace_at(w, "draft", replace(w.draft, picked=count, keywords=True))


def _field(index: int, name: str) -> Setting:
    """Return the setting for one field of one flag. A change to it also selects that flag in the chart."""

    def put(w: Workspace, value: Any) -> Workspace:
        changed = replace_at(w.draft.flags[index], name, value)
        w = _with_flags(w, spliced(w.draft.flags, index, changed))
        return replace_at(w, "looking.flag", index)

    return Setting(lambda w: getattr(w.draft.flags[index], name), put)


def _direction(stacked: bool) -> QBoxLayout.Direction:
    return QBoxLayout.Direction.TopToBottom if stacked else QBoxLayout.Direction.LeftToRight


@reports_errors
class FlagEditor(Form):
    """A scrolling list of the draft's flags, with the controls that add flags below it."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._rows: list[_Row] = []
        self._list = Form(self.document)
        self._list.rebuilt(lambda w: len(w.draft.flags), self._add_rows)
        self._list.box.addStretch()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(self._list)
        self.add(self._scroll, self._show_list)
        self._tools = self._add_tools()

        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._select_the_focused_flag)

    def _add_tools(self) -> Form:
        """Add the row with "New flag" and "Suggest keywords", and return it."""
        suggesting = Setting(
            lambda w: w.draft.picked > 0,
            lambda w, on: _with_suggestions(w, SUGGESTED if on else 0),
        )
        how_many = Setting(lambda w: w.draft.picked, _with_suggestions)

        row = self.row()
        row.button("new_flag", self._new_flag)
        row.check("suggest_keywords", suggesting)
        row.number("how_many", how_many, 1, 200, when=lambda w: w.draft.picked)
        hint = row.text("Put commas between the words. “rust” also finds “rusty”, but not “trusty”.")
        row.box.setStretchFactor(hint, 1)
        return row

    def _show_list(self, w: Workspace) -> None:
        """Bring the flags up to date, and lay them out for the editor's width."""
        self._list.sync()
        two_lines = self.width() < theme.px(FLAG_ON_ONE_LINE_PX)
        for row in self._rows:
            row.form.box.setDirection(_direction(stacked=two_lines))
        self._tools.box.setDirection(_direction(stacked=self.width() < theme.px(TOOLS_ON_ONE_LINE_PX)))

        lines = len(w.draft.flags) * (2 if two_lines else 1)
        needed = lines * (theme.px(LINE_PX) + GAP_PX)
        allowed = int(self.window().height() * LARGEST_SHARE_OF_THE_WINDOW)
        self._scroll.setFixedHeight(min(needed, allowed))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._show_list(self.document.workspace)

    def _add_rows(self, form: Form, w: Workspace) -> None:
        form.box.setSpacing(GAP_PX)
        self._rows = [self._add_row(form, index) for index in range(len(w.draft.flags))]

    def _add_row(self, form: Form, index: int) -> _Row:
        """Add one flag's row: its name and words, and then its share and options."""
        row = form.row()
        texts = row.row()
        name_label = tr("name_of_flag_{n}", "controls", n=index + 1)
        name = texts.line(name_label, _field(index, "name"), "name", titled=False)
        words_label = tr("words_of_flag_{n}", "controls", n=index + 1)
        words = texts.line(words_label, _field(index, "words"), "words, with commas between", titled=False)

        options = row.row()
        share = options.add(Label(style="title", wrap=False))
        share.setMinimumWidth(theme.px(92))
        options.check("pattern", _field(index, "pattern"))
        options.check("skip_negated", _field(index, "skip_negated"))
        options.edit("remove", partial(_without_flag, index), "link")

        row.box.setStretchFactor(texts, 1)
        texts.box.setStretchFactor(name, 2)
        texts.box.setStretchFactor(words, 4)
        return _Row(row, words, share)

    def _new_flag(self) -> None:
        """Add an empty flag at the top of the list, ready for typing."""
        w = self.document.workspace
        self.document.edit("adding a flag", _with_flags(w, (Flag("", ""), *w.draft.flags)))
        self._scroll.verticalScrollBar().setValue(0)
        self._rows[0].words.setFocus()

    def _select_the_focused_flag(self, _old: QWidget | None, new: QWidget | None) -> None:
        """Let the chart show the flag that the user starts to type in."""
        if not isinstance(new, QLineEdit) or not self.isVisible():
            return
        if len(self._rows) != len(self.document.workspace.draft.flags):
            return  # the focus moves by itself while the rows are rebuilt
        for index, row in enumerate(self._rows):
            if row.form.isAncestorOf(new):
                self.document.look(flag=index)

    def show_shares(self, shares: Sequence[str]) -> None:
        """Show beside each flag the share of the rows that it matches."""
        for row, share in zip(self._rows, shares, strict=False):
            row.share.setText(f"{share} of rows")
