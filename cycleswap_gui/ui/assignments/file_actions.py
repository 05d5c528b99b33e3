"""What the lecturer can decide about the selected file: whose it is, and whether it counts."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from cycleswap_gui import studies
from cycleswap_gui.panel import wording
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.marking import HandIns
from cycleswap_gui.workspace.student import plain

if TYPE_CHECKING:
    from cycleswap_gui.studies.marking.roster import Entry


class FileActions(Form):
    """A row of buttons under the gradebook's tables. `selected` returns the file that they apply to."""

    def __init__(self, document: Document, selected: Callable[[], "Entry | None"]) -> None:
        super().__init__(document, across=True)
        self._selected = selected
        self.box.setStretchFactor(self.text(self._about), 1)
        self.button("correct_the_id", self._ask_for_the_id, enabled=lambda _: self._can_count)
        self.edit(
            "count_this_file", self._counting, enabled=lambda _: self._can_count and not self._entry.counts
        )
        self.edit("remove_this_file", self._without_it, enabled=lambda _: selected())

    @property
    def _entry(self) -> "Entry":
        entry = self._selected()
        assert entry
        return entry

    @property
    def _can_count(self) -> bool:
        return self._selected() is not None and self._entry.can_count

    def _about(self, _w: Workspace) -> str:
        """Say whose name is in the selected file."""
        if self._selected() is None:
            return "Select a row to correct its ID, or to choose the file that counts."
        if not self._entry.typed_id:
            return "This file has no name and no ID."
        name = wording.clipped(self._entry.typed_name)
        return f"Typed in this file: {name}, {wording.clipped(self._entry.typed_id)}"

    def _counting(self, w: Workspace) -> Workspace:
        """Make the selected file the one that counts for its student. The last one chosen wins."""
        others = (id for id in w.marking.chosen if id != self._entry.id)
        return replace_at(w, "marking.chosen", (*others, self._entry.id))

    def _without_it(self, w: Workspace) -> Workspace:
        """Remove the selected file from the gradebook. The file on the disk stays."""
        assert w.marking.hand_ins
        removed = (self._entry.file.name, self._entry.id)
        id_of = studies.marking.platforms.id_of
        kept = [file for file in w.marking.hand_ins.files if (file.name, id_of(file)) != removed]
        return replace_at(w, "marking.hand_ins", HandIns(kept))

    def _ask_for_the_id(self) -> None:
        """Ask whose the selected file is, and store the answer."""
        entry = self._entry

        def correct(typed: str) -> None:
            """With no ID typed, the app decides again."""
            w = self.document.workspace
            owners = dict(w.marking.owners) | {entry.id: typed.strip()}
            given = tuple((file, id) for file, id in owners.items() if plain(id))
            self.document.edit("correcting an ID", replace_at(w, "marking.owners", given))

        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Correct the ID")
        dialog.setLabelText("Which student ID does this file belong to?")
        dialog.setTextValue(entry.owner.id if entry.owner else entry.typed_id)
        dialog.textValueSelected.connect(correct)
        dialog.open()
