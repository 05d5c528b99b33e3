"""The exports of the whole workspace: the report, the notebook, the Spark job and “Show the code”."""

from functools import partial
from pathlib import Path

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

KINDS = {
    ".html": ("&Report…", "Report", "Web page"),
    ".pdf": ("Report as &PDF…", "Report", "PDF"),
    ".ipynb": ("&Notebook…", "Notebook", "Jupyter notebook"),
    ".py": ("&Spark job…", "spark_job", "Python script"),
}
"""By ending: the menu's words, the suggested name, and the kind of file."""


class Exports:
    def __init__(
        self, document: Document, runner: Runner, writer: Writer, messages: Messages, parent: QWidget
    ) -> None:
        self._document, self._runner, self._writer = document, runner, writer
        self._messages, self._parent = messages, parent

    def ask(self, ending: str) -> None:
        _, stem, kind = KINDS[ending]
        dialogs.ask_where_to_save(self._parent, "Export", stem, {ending: kind}, self.write)

    def write(self, path: Path) -> None:
        """Returns at once. The file is there when the runner is no longer busy."""
        from cycleswap_gui.ui.widgets.pages import as_pdf  # late, like all that the start does not need

        w, family = self._document.workspace, theme.font().family()

        def pdf(progress: Progress) -> str:
            report = studies.report.preview.study(w, progress)
            files.write(path, as_pdf(report.paper, family, progress))
            return report.warning

        work = pdf if path.suffix.lower() == ".pdf" else partial(documents.write, w, path)
        self._writer.write(path, work, lane="fit")

    def show_code(self) -> None:
        from cycleswap_gui.ui.shell.exporting.code import CodeDialog

        def show(found: tuple[str, str]) -> None:
            CodeDialog(self._parent, *found, partial(self.ask, ".ipynb")).present()

        work = partial(documents.code_of, self._document.workspace)
        self._runner.submit(Request(self, work, show, self._messages.report))
