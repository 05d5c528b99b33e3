"""“Add to the report”: keeps a view's figures as a section, with the student's heading and comment."""

from collections.abc import Collection
from functools import partial

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import Qt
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
from cycleswap_gui.ui.widgets.card import Card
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
                partial(self._ask, figure, folded),
                self._messages.report,
                priority=URGENT,
            )
        )

    def _ask(self, figure: str, folded: Collection[str], section: Section) -> None:
        def accepted() -> None:
            w, ticked = self._document.workspace, [n for n, box in enumerate(boxes) if box.isChecked()]
            new = replace(
                section,
                heading=heading.text().strip() or section.heading,
                comment=comment.toPlainText(),
                note=section.note * note.isChecked(),
            )
            w = replace_at(w, "looking.section", len(w.report.sections))
            sections = (*w.report.sections, studies.report.sections.only(new, ticked))
            self._document.edit("adding to the report", replace_at(w, "report.sections", sections))
            self._messages.tell(f"This is now section {len(sections)} in the Report tab.")

        def ticks_changed() -> None:
            """The note may be about any figure on screen, so without one of them the student must ask for it."""
            add.setEnabled(any(box.isChecked() for box in boxes))
            note.setChecked(all(box.isChecked() or id in folded for box, id in zip(boxes, ids, strict=True)))

        assert section.origin
        dialog, heading, comment = QDialog(self._parent), QLineEdit(section.heading), QPlainTextEdit()
        dialog.setWindowTitle(tr("add_to_the_report", "controls"))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        layout, buttons, ids = QVBoxLayout(dialog), QDialogButtonBox(), section.origin.figures
        layout.addWidget(Label(section.headline, "title"))
        add = button(tr("add_it", "controls"), dialog.accept, "primary")
        boxes = [QCheckBox(caption(wording.clipped(each.title, 70))) for each in section.figures]
        for box, id, each in zip(boxes, ids, section.figures, strict=True):
            box.setAccessibleName(each.title)
            box.setChecked(
                id in (figure, studies.report.sections.TYPED) if figure in ids else id not in folded
            )
            box.toggled.connect(ticks_changed)
            layout.addWidget(box)
            box.setVisible(len(boxes) > 1)
        note = QCheckBox()
        note.setText(name_control(note, "with_the_note"))
        for part in (note, Label(section.note, "muted")):
            layout.addWidget(part)
            part.setVisible(bool(section.note))
        ticks_changed()
        for id, control in (("section_heading", heading), ("your_comment", comment)):
            layout.addWidget(Label(name_control(control, id)))
            layout.addWidget(control)
        comment.setPlaceholderText("What does it show, and why does that matter? You can change this later.")
        comment.setTabChangesFocus(True)
        buttons.addButton(add, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(button("Cancel", dialog.reject), QDialogButtonBox.ButtonRole.ActionRole)
        layout.addWidget(buttons)
        dialog.accepted.connect(accepted)
        dialog.resize(theme.px(560), theme.px(400))
        heading.selectAll()
        heading.setFocus()
        add.setDefault(True)
        dialog.open()
