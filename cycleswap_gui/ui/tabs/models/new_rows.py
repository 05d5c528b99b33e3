"""The controls that open or paste a table of new rows, and save their predictions."""

from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from cycleswap_gui import studies
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.storage.suffixes import SUFFIXES
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.workspace import Imported, Workspace, replace_at


def _with_new_rows(w: Workspace, new: Imported | None) -> Workspace:
    """Return `w` with this table of new rows, or with none, and with no row selected."""
    return replace_at(replace_at(w, "new_rows", new), "looking.new_row", -1)


class NewRows:
    """Adds its controls to a form of the Predict view, and does what they ask."""

    def __init__(self, form: Form, view: View) -> None:
        self._view = view
        self.document = view.document
        self.services = view.services
        form.button("open_new_rows", self._choose_file, "primary")
        form.button("paste_new_rows", self._paste)
        form.edit("remove_new_rows", lambda w: _with_new_rows(w, None), when=lambda w: w.new_rows)
        form.text(
            "With no new table, the rows whose target is blank are predicted.", when=lambda w: not w.new_rows
        )
        form.button("save_predictions", self._export, enabled=lambda _: view.panel and view.panel.figures)

    def _choose_file(self) -> None:
        """Ask for a file, and read it."""
        dialogs.ask_to_open(self._view, "Open a table of new rows", "Tables", SUFFIXES, self._read)

    def _paste(self) -> None:
        """Read the table on the clipboard, or say that there is none."""
        if not self.take(QApplication.clipboard().mimeData()):
            self._view.notice.say(
                "There is no table to paste. Copy the cells of a spreadsheet, with their header row."
            )

    def take(self, mime: QMimeData) -> bool:
        """Read a dropped or pasted file, or pasted cells, and return True. A workspace's file is left for the window."""
        files = [Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile()]
        if files:
            if workspace_file.is_workspace(files[0]):
                return False
            self._read(files[0])
            return True
        if mime.text().strip():
            self._read(mime.text().encode("utf-8", "replace"))
            return True
        return False

    def _read(self, origin: Path | bytes) -> None:
        """Read a table on a worker. It becomes the new rows, unless other data has been opened meanwhile."""
        w = self.document.workspace
        data = self.document.data

        def read(progress: Progress) -> Imported:
            return studies.prediction.new_rows.read(w, origin, progress).source

        def use(new: Imported) -> None:
            if self.document.data == data:
                self.document.edit(f"opening “{new.name}”", _with_new_rows(self.document.workspace, new))

        def refuse(error: Exception) -> None:
            if isinstance(error, UserError):
                self._view.notice.say(str(error))
            else:
                self.services.report(error)

        self.services.runner.submit(Request(self, read, use, refuse, priority=URGENT))

    def _export(self) -> None:
        """Ask for a file's name, and save the predictions in it."""
        w = self.document.workspace
        self.services.save_csv(
            "Save the predictions",
            "Predictions",
            lambda progress: studies.models.predict_new_rows.saved_csv(w, progress),
        )
