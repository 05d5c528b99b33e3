"""Writes each student's feedback as a web page."""

from pathlib import Path

from cycleswap_gui.errors import file_errors
from cycleswap_gui.export.report import html
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files
from cycleswap_gui.studies.marking import feedback
from cycleswap_gui.studies.marking.gradebook import Gradebook


def write(book: Gradebook, folder: Path, progress: Progress) -> str:
    """Write a page for each student who handed in, and return a note for the lecturer."""
    with file_errors("save", folder):
        folder.mkdir(parents=True, exist_ok=True)
    pages = feedback.pages(book)
    for number, (name, page) in enumerate(pages.items()):
        progress("Writing the feedback", number / len(pages))
        files.write(folder / f"{name}.html", html(page).encode("utf-8", "replace"))
    note = f"The feedback for {wording.counted(len(pages), 'student')} is in the folder “{folder.name}”."
    if waiting := sum(book.total(member) is None for member, _ in book.counted):
        note += f" {wording.counted(waiting, 'page has', 'pages have')} an answer that is not marked yet."
    return note
