"""The editor of the keyword flags: a row for each, with the share of the texts that it matches."""

from collections.abc import Sequence
from functools import partial
from typing import Any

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
ONE_LINE_PX, TOOLS_PX = 900, 560
"""In a narrower view, each flag takes two lines; and then each of the controls below them takes one."""
DIRECTIONS = (QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom)


def _with_flags(w: Workspace, flags: tuple[Flag, ...]) -> Workspace:
    return replace_at(w, "draft", replace(w.draft, flags=flags, keywords=True))


def _field(index: int, name: str) -> Setting:
    def put(w: Workspace, value: Any) -> Workspace:
        flags = spliced(w.draft.flags, index, replace_at(w.draft.flags[index], name, value))
        return replace_at(_with_flags(w, flags), "looking.flag", index)

    return Setting(lambda w: getattr(w.draft.flags[index], name), put)


def _suggest(w: Workspace, count: int) -> Workspace:
    return replace_at(w, "draft", replace(w.draft, picked=count, keywords=True))


@reports_errors
class FlagEditor(Form):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._rows: list[tuple[Form, QLineEdit, Label]] = []
        self._list = Form(self.document)
        self._list.rebuilt(lambda w: len(w.draft.flags), self._add_rows)
        self._list.box.addStretch()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(self._list)
        self.add(self._scroll, self._show_list)

        row = self._tools = self.row()
        row.button("new_flag", self._new)
        row.check(
            "suggest_keywords",
            Setting(lambda w: w.draft.picked > 0, lambda w, on: _suggest(w, SUGGESTED * on)),
        )
        row.number(
            "how_many", Setting(lambda w: w.draft.picked, _suggest), 1, 200, when=lambda w: w.draft.picked
        )
        row.box.setStretchFactor(
            row.text("Put commas between the words. “rust” also finds “rusty”, but not “trusty”."), 1
        )
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow_focus)

    def _show_list(self, w: Workspace) -> None:
        self._list.sync()
        narrow = self.width() < theme.px(ONE_LINE_PX)
        for row, _, _ in self._rows:
            row.box.setDirection(DIRECTIONS[narrow])
        self._tools.box.setDirection(DIRECTIONS[self.width() < theme.px(TOOLS_PX)])
        self._scroll.setFixedHeight(
            min(len(w.draft.flags) * (theme.px(32) + 4) * (1 + narrow), int(self.window().height() * 0.29))
        )

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._show_list(self.document.workspace)

    def _add_rows(self, form: Form, w: Workspace) -> None:
        self._rows = []
        form.box.setSpacing(4)
        for index in range(len(w.draft.flags)):
            row = form.row()
            texts, options = row.row(), row.row()
            name = texts.line(
                tr("name_of_flag_{n}", "controls", n=index + 1), _field(index, "name"), "name", titled=False
            )
            words = texts.line(
                tr("words_of_flag_{n}", "controls", n=index + 1),
                _field(index, "words"),
                "words, with commas between",
                titled=False,
            )
            share = options.add(Label(style="title", wrap=False))
            share.setMinimumWidth(theme.px(92))
            options.check("pattern", _field(index, "pattern"))
            options.check("skip_negated", _field(index, "skip_negated"))
            options.edit("remove", partial(self._without, index), "link")
            row.box.setStretchFactor(texts, 1)
            texts.box.setStretchFactor(name, 2)
            texts.box.setStretchFactor(words, 4)
            self._rows.append((row, words, share))

    @staticmethod
    def _without(index: int, w: Workspace) -> Workspace:
        return _with_flags(w, spliced(w.draft.flags, index))

    def _new(self) -> None:
        w = self.document.workspace
        self.document.edit("adding a flag", _with_flags(w, (Flag("", ""), *w.draft.flags)))
        self._scroll.verticalScrollBar().setValue(0)
        self._rows[0][1].setFocus()

    def _follow_focus(self, _old: QWidget | None, new: QWidget | None) -> None:
        if (
            isinstance(new, QLineEdit)
            and self.isVisible()
            and len(self._rows) == len(self.document.workspace.draft.flags)
        ):
            for index, (row, _, _) in enumerate(self._rows):
                if row.isAncestorOf(new):
                    self.document.look(flag=index)

    def show_shares(self, shares: Sequence[str]) -> None:
        for (_, _, label), share in zip(self._rows, shares, strict=False):
            label.setText(f"{share} of rows")
