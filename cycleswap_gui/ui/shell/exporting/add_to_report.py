"""“Add to the report”: keeps a view's figures as a section, with the student's heading and comment."""

import dataclasses
from collections.abc import Collection
from functools import partial

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from cycleswap_gui import studies
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage.workspace_file import MOST_SETTINGS_BYTES
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import URGENT, Request, Runner
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.text import Label, button, caption, name_control
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.report import Section


class Adder:
    def __init__(self, document: Document, runner: Runner, messages: Messages, parent: QWidget) -> None:
        self._document, self._runner, self._messages, self._parent = document, runner, messages, parent

    def offer(self, menu: QMenu, card: Card) -> None:
        """For a figure of the open work, and not of a table that is still being opened."""
        view = card.parentWidget()
        while view and not isinstance(view, View):
            view = view.parentWidget()
        if isinstance(view, View) and view.document is self._document:
            menu.addAction(f"{tr('add_to_the_report', 'controls')}…", partial(self.add, view, card.figure.id))

    def add(self, view: View, figure: str = "") -> None:
        """A view that is still at work, or whose leak marks are not final, is finished first."""
        w, id, covered = self._document.workspace, view.id, view.covered
        folded = () if view.unfolded or not view.panel else view.panel.folded

        def work(progress: Progress) -> Section:
            if covered:
                raise UserError("This result is still covered.", "Answer the question first.")
            if w.reveal:
                raise UserError("A report never contains the hidden truth.", "Hide it again in Data > Table.")
            if len(msgspec.json.encode(w.report)) > MOST_SETTINGS_BYTES / 2:
                raise UserError("The report has no space for more figures.", "Remove one in the Report tab.")
            panel = studies.finished(id, w, progress) if id else view.study(w, progress)
            return studies.report.sections.kept(w, id, panel, progress)

        self._runner.submit(
            Request(
                self,
                work,
                partial(self._ask, figure, folded, self._document.data),
                self._messages.report,
                priority=URGENT,
            )
        )

    def _ask(self, figure: str, folded: Collection[str], data: object, section: Section) -> None:
        if self._document.data == data:
            dialog = SectionDialog(self._document, section, figure, folded, self._parent)
            dialog.added.connect(
                lambda number: self._messages.tell(f"This is now section {number} in the Report tab.")
            )
            dialog.open()


class SectionDialog(QDialog):
    """From the first letter that is typed, the section is in the document. So Esc and a log-off lose nothing."""

    added = Signal(int)

    def __init__(
        self, document: Document, section: Section, figure: str, folded: Collection[str], parent: QWidget
    ) -> None:
        """`figure` is the id of the only figure to tick, if there is one."""
        super().__init__(parent)
        assert section.origin
        self._document, self._section, self._ids, self._folded = (
            document,
            section,
            section.origin.figures,
            folded,
        )
        self._before, self._is_added = document.workspace.report.sections, False
        self.setWindowTitle(tr("add_to_the_report", "controls"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        layout = QVBoxLayout(self)
        layout.addWidget(Label(section.headline, "title"))
        self._add = button(tr("add_it", "controls"), self.accept, "primary")
        self._add_ticks(layout, figure)
        self._add_words(layout)
        buttons = QDialogButtonBox()
        for each in (self._add, button(tr("discard_section", "controls"), self._discard)):
            buttons.addButton(each, QDialogButtonBox.ButtonRole.ActionRole)
        layout.addWidget(buttons)
        self._add.setDefault(True)
        self.accepted.connect(self._put)
        self.finished.connect(self._tell)
        self.resize(theme.px(560), theme.px(400))

    def _add_ticks(self, layout: QVBoxLayout, figure: str) -> None:
        self._boxes, self._note = [], QCheckBox()
        for id, each in zip(self._ids, self._section.figures, strict=True):
            self._boxes.append(box := QCheckBox(caption(wording.clipped(each.title, 70))))
            box.setAccessibleName(each.title)
            box.setChecked(
                id in (figure, studies.report.sections.TYPED)
                if figure in self._ids
                else id not in self._folded
            )
            box.toggled.connect(self._ticks_changed)
            layout.addWidget(box)
            box.setVisible(len(self._ids) > 1)
        self._note.setText(name_control(self._note, "with_the_note"))
        for part in (self._note, Label(self._section.note, "muted")):
            layout.addWidget(part)
            part.setVisible(bool(self._section.note))
        self._ticks_changed()
        self._note.toggled.connect(self._follow)

    def _add_words(self, layout: QVBoxLayout) -> None:
        self._heading, self._comment = QLineEdit(self._section.heading), QPlainTextEdit()
        for id, control in (("section_heading", self._heading), ("your_comment", self._comment)):
            layout.addWidget(Label(name_control(control, id)))
            layout.addWidget(control)
            control.textChanged.connect(lambda *_: self._put())
        self._comment.setPlaceholderText(
            "What does it show, and why does that matter? You can change this later."
        )
        self._comment.setTabChangesFocus(True)
        self._heading.selectAll()
        self._heading.setFocus()

    def _ticks_changed(self) -> None:
        """The note may be about any figure on screen, so without one of them the student must ask for it."""
        ticked = {id for id, box in zip(self._ids, self._boxes, strict=True) if box.isChecked()}
        self._add.setEnabled(bool(ticked))
        self._note.setChecked(all(id in ticked or id in self._folded for id in self._ids))
        self._follow()

    def _follow(self) -> None:
        if self._is_added:
            self._put()

    def _tell(self) -> None:
        if self._is_added:
            self.added.emit(len(self._before) + 1)

    def _put(self) -> None:
        """However often it is called, that is one step to undo."""
        section = replace(
            self._section,
            heading=self._heading.text().strip() or self._section.heading,
            comment=self._comment.toPlainText(),
            note=self._section.note if self._note.isChecked() else "",
        )
        section = studies.report.sections.only(
            section, [n for n, box in enumerate(self._boxes) if box.isChecked()]
        )
        w = replace_at(self._document.workspace, "report.sections", (*self._before, section))
        w = replace_at(w, "looking.section", len(self._before))
        if self._is_added:
            self._document.amend(dataclasses.replace(self._document.state, workspace=w))
        else:
            self._is_added = True
            self._document.edit("adding to the report", w)

    def _discard(self) -> None:
        if self._is_added:
            self._is_added = False
            self._document.edit(
                "discarding a section", replace_at(self._document.workspace, "report.sections", self._before)
            )
        self.reject()
