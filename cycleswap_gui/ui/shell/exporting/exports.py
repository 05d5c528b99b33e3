"""The exports of the whole workspace: the report, the notebook, the Spark job and “Show the code”."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from cycleswap_gui import studies
from cycleswap_gui.export import documents
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import Request, Runner
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.shell.messages import Messages


class Kind(NamedTuple):
    """One kind of export."""

    menu_text: str
    suggested_name: str
    file_type: str


KINDS = {
    ".html": Kind("&Report…", "Report", "Web page"),
    ".pdf": Kind("Report as &PDF…", "Report", "PDF"),
    ".ipynb": Kind("&Notebook…", "Notebook", "Jupyter notebook"),
    ".py": Kind("&Spark job…", "spark_job", "Python script"),
}
"""Each kind, by the ending of its file."""


class Exports:
    """What the entries of File > Export do."""

    def __init__(
        self, document: Document, runner: Runner, writer: Writer, messages: Messages, parent: QWidget
    ) -> None:
        self._document = document
        self._runner = runner
        self._writer = writer
        self._messages = messages
        self._parent = parent

    def ask(self, ending: str) -> None:
        """Ask where to save the export with this ending, and write it."""
        kind = KINDS[ending]
        dialogs.ask_where_to_save(
            self._parent, "Export", kind.suggested_name, {ending: kind.file_type}, self.write
        )

    def write(self, path: Path) -> None:
        """Start writing the export that the path's ending names. It is there when the runner is no longer busy."""
        from cycleswap_gui.ui.widgets.pages import as_pdf  # late, like all that the start does not need

        w = self._document.workspace
        family = theme.font().family()

        def write_pdf(progress: Progress) -> str:
            report = studies.report.preview.study(w, progress)
            files.write(path, as_pdf(report.paper, family, progress))
            return report.warning

        work = write_pdf if path.suffix.lower() == ".pdf" else partial(documents.write, w, path)
        self._writer.write(path, work, lane="fit")

    def show_code(self) -> None:
        """Work out the selected model's code, and show it in a dialog."""
        from cycleswap_gui.ui.shell.exporting.code import CodeDialog

        def show(found: tuple[str, str]) -> None:
            label, code = found
            CodeDialog(self._parent, label, code, partial(self.ask, ".ipynb")).present()

        work = partial(documents.code_of, self._document.workspace)
        self._runner.submit(Request(self, work, show, self._messages.report))
