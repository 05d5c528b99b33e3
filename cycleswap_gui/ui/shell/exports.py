"""The Export menu: the report, the notebook, the Spark job and “Show the code”."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from cycleswap_gui.export import documents
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.shell.code import CodeDialog
from cycleswap_gui.ui.shell.pdf import as_pdf
from cycleswap_gui.workspace import Workspace

if TYPE_CHECKING:
    from cycleswap_gui.ui.shell.window import Window

KINDS = {
    ".html": ("&Report…", "Report", "Web page"),
    ".pdf": ("Report as &PDF…", "Report", "PDF"),
    ".ipynb": ("&Notebook…", "Notebook", "Jupyter notebook"),
    ".py": ("&Spark job…", "spark_job", "Python script"),
}
"""By ending: the menu's words, the suggested name, and the kind of file."""


def add_menu(window: "Window", menu: QMenu) -> None:
    exports = menu.addMenu("&Export")
    for suffix, (text, _, _) in KINDS.items():
        exports.addAction(text, partial(_ask, window, suffix))
    exports.addSeparator()
    exports.addAction("Show the &code", partial(show_code, window))


def _ask(window: "Window", suffix: str) -> None:
    _, name, kind = KINDS[suffix]

    def chosen(path: Path) -> None:
        if suffix == ".pdf":
            write_pdf(window, path)
        else:
            _export(window, path, lambda w, progress: documents.prepare(w, path, progress))

    dialogs.ask_for_file(window, "Export", f"{kind} (*{suffix})", chosen, name + suffix)


def _export(
    window: "Window", path: Path, prepare: Callable[[Workspace, Progress], Callable[[], object]]
) -> None:
    """Fitting can be stopped, and holds up no saving, so only the finished export goes to the disk lane."""
    window.finish_typing()
    work = partial(prepare, window.document.workspace)
    window.runner.submit(
        Request(
            ("export", path), work, lambda save: window.files.write(path, lambda _: save()), window.report
        )
    )


def write_pdf(window: "Window", path: Path) -> None:
    """Returns at once. The file is there when the window's runner is no longer busy."""
    family = theme.font().family()

    def prepare(w: Workspace, progress: Progress) -> Callable[[], object]:
        return partial(files.write, path, as_pdf(documents.report_of(w, progress), family, progress))

    _export(window, path, prepare)


def show_code(window: "Window") -> None:
    def show(found: tuple[str, str]) -> None:
        CodeDialog(window, *found, partial(_ask, window, ".ipynb")).present()

    work = partial(documents.code_of, window.document.workspace)
    window.runner.submit(Request("show the code", work, show, window.report))
