"""Editing the keyword flags, with their matches shown as they are typed."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QLineEdit, QScrollArea, QWidget

from cycleswap_gui import studies
from cycleswap_gui.panel import Panel, tr
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.tabs.features.build import DraftView
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text import Label
from cycleswap_gui.ui.widgets.text_column import add_chinese_choice, add_text_choice
from cycleswap_gui.workspace import Flag, Workspace, replace_at, spliced

SUGGESTED = 20
ONE_LINE_PX = 900
"""In a narrower view, each flag takes two lines."""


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
class KeywordFlagsView(DraftView):
    def build(self) -> None:
        self._rows: list[tuple[Form, QLineEdit, Label]] = []
        self._list = Form(self.document)
        self._list.rebuilt(lambda w: len(w.draft.flags), self._add_rows)
        self._list.box.addStretch()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(self._list)
        self.top.add(self._scroll, self._show_list)

        form = self.controls
        add_text_choice(form, lambda w: w.draft)
        form.button("new_flag", self._new)
        form.text(
            "Type words with commas between them. Each matches the start of a word: “rust” finds “rusty”, but not “trusty”."
        )
        form.check(
            "suggest_keywords",
            Setting(lambda w: w.draft.picked > 0, lambda w, on: _suggest(w, SUGGESTED * on)),
        )
        form.number(
            "how_many", Setting(lambda w: w.draft.picked, _suggest), 1, 200, when=lambda w: w.draft.picked
        )
        add_chinese_choice(form.group(when=lambda w: w.draft.picked), "draft")
        self.add_buttons(form)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow_focus)

    def draft(self) -> Workspace:
        return replace_at(self.document.workspace, "draft.keywords", True)

    def _show_list(self, w: Workspace) -> None:
        self._list.sync()
        narrow = self.width() < theme.px(ONE_LINE_PX)
        for row, _, _ in self._rows:
            row.box.setDirection(
                QBoxLayout.Direction.TopToBottom if narrow else QBoxLayout.Direction.LeftToRight
            )
        self._scroll.setFixedHeight(
            min(len(w.draft.flags) * (theme.px(32) + 4) * (1 + narrow), int(self.window().height() * 0.31))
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

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.features.keyword_flags.FlagsPanel)
        for (_, _, label), share in zip(self._rows, panel.shares, strict=False):
            label.setText(f"{share} of rows")
