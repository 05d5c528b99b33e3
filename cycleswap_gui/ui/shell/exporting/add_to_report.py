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

WIDTH_PX = 620
COMMENT_PX = 90


class AddToReport:
    """Turns a view's result into a section on a worker, and then opens the dialog for it."""

    def __init__(self, document: Document, runner: Runner, messages: Messages, parent: QWidget) -> None:
        self._document = document
        self._runner = runner
        self._messages = messages
        self._parent = parent

    def offer(self, menu: QMenu, card: Card) -> None:
        """Add the entry to a figure's menu, unless the figure is of a table that is still being opened."""
        view = card.parentWidget()
        while view and not isinstance(view, View):
            view = view.parentWidget()
        if isinstance(view, View) and view.document is self._document:
            menu.addAction(f"{tr('add_to_the_report', 'controls')}…", partial(self.add, view, card.figure.id))

    def add(self, view: View, figure: str = "") -> None:
        """Start a section from the view's result. `figure` is the id of the only figure to tick, if there is one.

        A result that is not complete, or whose leak labels are not final, is finished first.
        """
        w = self._document.workspace
        id = view.id
        covered = view.covered
        folded = view.panel.folded if view.panel and not view.unfolded else ()

        def work(progress: Progress) -> Section:
            if covered:
                raise UserError("This result is still covered.", "Answer the question first.")
            if w.reveal:
                raise UserError("A report never contains the hidden truth.", "Hide it again in Data > Table.")
            if len(msgspec.json.encode(w.report)) > MOST_SETTINGS_BYTES / 2:
                raise UserError("The report has no space for more figures.", "Remove one in the Report tab.")
            panel = studies.finished(id, w, progress) if id else view.study(w, progress)
            return studies.report.sections.kept(w, id, panel, progress)

        ask = partial(self._ask, figure, folded, self._document.data)
        self._runner.submit(Request(self, work, ask, self._messages.report, priority=URGENT))

    def _ask(self, figure: str, folded: Collection[str], data: object, section: Section) -> None:
        """Open the dialog, unless other data has come on screen since the section was asked for."""
        if self._document.data == data:
            dialog = SectionDialog(self._document, section, figure, folded, self._parent)
            dialog.added.connect(
                lambda number: self._messages.tell(f"This is now section {number} in the Report tab.")
            )
            dialog.open()


class SectionDialog(QDialog):
    """Asks which figures a section keeps, and for its heading and comment.

    From the first letter that is typed, the section is in the document. So Esc and a log-off lose nothing.
    """

    added = Signal(int)
    """The dialog has closed, and the section has this number in the report."""

    def __init__(
        self, document: Document, section: Section, figure: str, folded: Collection[str], parent: QWidget
    ) -> None:
        """`figure` is the id of the only figure to tick. If it is empty, all are ticked but the `folded` ones."""
        super().__init__(parent)
        assert section.origin
        self._document = document
        self._section = section
        self._ids = section.origin.figures
        self._folded = folded
        self._earlier_sections = document.workspace.report.sections
        self._is_added = False
        self.setWindowTitle(tr("add_to_the_report", "controls"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        layout = QVBoxLayout(self)
        layout.addWidget(Label(section.headline, "title"))
        self._add = button(tr("add_it", "controls"), self.accept, "primary")
        self._add_ticks(layout, figure)
        self._add_words(layout)
        buttons = QDialogButtonBox()
        buttons.addButton(self._add, QDialogButtonBox.ButtonRole.ActionRole)
        discard = button(tr("discard_section", "controls"), self._discard)
        buttons.addButton(discard, QDialogButtonBox.ButtonRole.ActionRole)
        layout.addWidget(buttons)
        self._add.setDefault(True)
        self.accepted.connect(self._put)
        self.finished.connect(self._tell)
        width = theme.px(WIDTH_PX)
        self.resize(width, min(layout.totalHeightForWidth(width), parent.window().height()))

    def _starts_ticked(self, id: str, only_figure: str) -> bool:
        """Whether a figure is ticked at first. A typed text always goes with the figure that was asked for."""
        if only_figure in self._ids:
            return id in (only_figure, studies.report.sections.TYPED)
        return id not in self._folded

    def _add_ticks(self, layout: QVBoxLayout, only_figure: str) -> None:
        """Add a tick box for each figure, if there are several, and one for the note, if there is one."""
        self._boxes: list[QCheckBox] = []
        self._note = QCheckBox()
        for id, figure in zip(self._ids, self._section.figures, strict=True):
            box = QCheckBox(caption(wording.clipped(figure.title, 70)))
            self._boxes.append(box)
            box.setAccessibleName(figure.title)
            box.setChecked(self._starts_ticked(id, only_figure))
            box.toggled.connect(self._ticks_changed)
            layout.addWidget(box)
            box.setVisible(len(self._ids) > 1)
        self._note.setText(name_control(self._note, "with_the_note"))
        for part in (self._note, Label(self._section.note, "muted")):
            layout.addWidget(part)
            part.setVisible(bool(self._section.note))
        self._ticks_changed()
        self._note.toggled.connect(self._update_if_added)

    def _add_words(self, layout: QVBoxLayout) -> None:
        """Add the boxes for the heading and the comment."""
        self._heading = QLineEdit(self._section.heading)
        self._comment = QPlainTextEdit()
        for id, control in (("section_heading", self._heading), ("your_comment", self._comment)):
            layout.addWidget(Label(name_control(control, id)))
            layout.addWidget(control)
            control.textChanged.connect(lambda *_: self._put())
        self._comment.setPlaceholderText(
            "What does it show, and why does that matter? You can change this later."
        )
        self._comment.setTabChangesFocus(True)
        self._comment.setFixedHeight(theme.px(COMMENT_PX))
        self._heading.selectAll()
        self._heading.setFocus()

    def _ticks_changed(self) -> None:
        """Follow a change of ticks. The note may be about any figure on screen, so it is unticked with any of them."""
        ticked = {id for id, box in zip(self._ids, self._boxes, strict=True) if box.isChecked()}
        self._add.setEnabled(bool(ticked))
        self._note.setChecked(all(id in ticked or id in self._folded for id in self._ids))
        self._update_if_added()

    def _update_if_added(self) -> None:
        """Bring the section in the document up to date, if it is there yet."""
        if self._is_added:
            self._put()

    def _tell(self) -> None:
        """Send the section's number, if it was added."""
        if self._is_added:
            self.added.emit(len(self._earlier_sections) + 1)

    def _put(self) -> None:
        """Put the section in the document as the dialog now has it. All calls together are one step to undo."""
        section = replace(
            self._section,
            heading=self._heading.text().strip() or self._section.heading,
            comment=self._comment.toPlainText(),
            note=self._section.note if self._note.isChecked() else "",
        )
        ticked = [index for index, box in enumerate(self._boxes) if box.isChecked()]
        section = studies.report.sections.only(section, ticked)
        w = replace_at(self._document.workspace, "report.sections", (*self._earlier_sections, section))
        w = replace_at(w, "looking.section", len(self._earlier_sections))
        if self._is_added:
            self._document.amend(dataclasses.replace(self._document.state, workspace=w))
        else:
            self._is_added = True
            self._document.edit("adding to the report", w)

    def _discard(self) -> None:
        """Close, and take the section out of the document again."""
        if self._is_added:
            self._is_added = False
            self._document.edit(
                "discarding a section",
                replace_at(self._document.workspace, "report.sections", self._earlier_sections),
            )
        self.reject()
