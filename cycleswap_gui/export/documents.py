"""The report, the notebook and the Spark job, chosen by a file's ending."""

from collections.abc import Callable
from pathlib import Path

from cycleswap_gui import studies
from cycleswap_gui.errors import UserError
from cycleswap_gui.export.sidecars import SidecarFiles
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Workspace


def _load() -> None:
    """Load the heavy libraries under the studies' import lock, before an export imports them."""
    _ = studies.models.compare, studies.leakage.findings


def write(w: Workspace, path: Path, progress: Progress) -> str:
    """Export to `path`. Returns what the user should know: which files came with it, and what Spark cannot do."""
    return prepare(w, path, progress)()


def prepare(w: Workspace, path: Path, progress: Progress) -> Callable[[], str]:
    """Do all of an export that can be cancelled. Returns a function that writes the files and gives the note."""
    suffix = path.suffix.lower()
    if suffix not in (".html", ".ipynb", ".py"):
        raise UserError(
            f"The name “{path.name}” does not say what to export.",
            "End the name with .html for a report, .ipynb for a notebook, or .py for a Spark job.",
        )
    _load()
    sidecars = SidecarFiles(path)
    if suffix == ".html":
        from cycleswap_gui.export.report import html

        report = studies.report.preview.study(w, progress)
        content = html(report.paper)
        notes = [report.warning]
    elif suffix == ".ipynb":
        from cycleswap_gui.export import notebook

        content, notes = notebook.whole(w, sidecars, progress)
    else:
        from cycleswap_gui.export import spark

        content, notes = spark.job(w, sidecars, progress)
    if sidecars.names:
        names = wording.joined([f"“{name}”" for name in sidecars.names])
        notes.insert(0, f"Keep it in one folder with {names}.")

    def save() -> str:
        sidecars.write(content.encode("utf-8", "replace"))
        return " ".join(notes)

    return save


def code_of(w: Workspace, progress: Progress) -> tuple[str, str]:
    """The selected model's label, and its part of the notebook."""
    _load()
    from cycleswap_gui.export import notebook

    return notebook.selected(w, progress)
