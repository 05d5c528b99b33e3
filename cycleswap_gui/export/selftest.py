"""For the self-test: uses each part that loads late, so that a module missing from a bundle cannot hide."""

import gzip
import io
import json
import pkgutil
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import numpy as np

from cycleswap_gui import engine, export, studies
from cycleswap_gui.content import catalog, glossary, lessons, pretrained
from cycleswap_gui.engine.explore import regression
from cycleswap_gui.engine.importing import ENCODINGS
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.meaning import embedding
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import documents
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.workspace import USUAL_DEPTH, Recipe, Workspace, replace_at

ROWS = [
    ("text", "price", "day"),
    *((f"a {('fine', 'rusty')[n % 2]} old bike", str(n), f"{n + 1} May 2020") for n in range(30)),
]
"""A small table, with its header."""
BUILT_IN_ROWS = 200


def _ods_row(cells: tuple[str, ...]) -> str:
    """One row of texts in OpenDocument's XML."""
    written = (
        f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
        for cell in cells
    )
    return f"<table:table-row>{''.join(written)}</table:table-row>"


def _ods() -> bytes:
    """`ROWS` as the smallest OpenDocument spreadsheet that the reader accepts."""
    rows = "".join(map(_ods_row, ROWS))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Sheet">{rows}</table:table>')
    return content.getvalue()


def _require(holds: object, what: str) -> None:
    """Stop the self-test unless `holds` is true. `what` says what went wrong."""
    if not holds:
        raise UserError(f"The self-test failed: {what}.")


def _open_tables(folder: Path, progress: Progress) -> Workspace:
    """Open `ROWS` from three kinds of file, load every text encoding, and return the last workspace."""
    lines = "\n".join(map(";".join, ROWS))
    samples = {
        "table.csv.gz": gzip.compress(lines.encode("utf-16")),
        "table.json": json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]).encode(),
        "table.ods": _ods(),
    }
    for name, content in samples.items():
        (folder / name).write_bytes(content)
        w = studies.data.opening.open_table(folder / name, None, progress).workspace
        _require(len(studies.tables.problem_of(w, progress).rows) == len(ROWS) - 1, f"{name} lost rows")
    for encoding in ENCODINGS:
        lines.encode(encoding)
    return w


def _use_meaning(progress: Progress) -> None:
    """Check that Meaning's model works. A bundle must have the model, and any other install may lack it."""
    try:
        pretrained.files()
    except UserError:
        if getattr(sys, "frozen", False):
            raise
        return
    rust, corroded, cake = embedding.of_texts(
        ["The chain is rusty.", "Its links have corroded.", "Bake a cake."], progress
    )
    _require(rust @ corroded > rust @ cake + 0.03, "Meaning cannot tell near texts from far ones")


def run(w: Workspace, folder: Path, progress: Progress) -> None:
    """Run every check, and raise a UserError at the first that fails.

    `w` is exported into `folder`. Everything else runs on small data of its own.
    """
    _import_everything()
    _export(w, folder, progress)
    _use_resources(progress)
    _save_and_open(folder, progress)
    _fit_rare_models(progress)


def _import_everything() -> None:
    """Import each module that the window loads only when it is needed."""
    for package in (engine, studies, export):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)


def _export(w: Workspace, folder: Path, progress: Progress) -> None:
    """Write each kind of export."""
    for name in ("report.html", "notebook.ipynb", "job.py"):
        documents.write(w, folder / name, progress)
        _require((folder / name).stat().st_size, f"{name} is empty")


def _use_resources(progress: Progress) -> None:
    """Use the lessons, the glossary, the Chinese dictionary, Meaning's model and a regression."""
    _require(
        all(lessons.shipped(name).steps for name in lessons.SHIPPED) and glossary.terms(), "a lesson is empty"
    )

    _require(text.tokens("離地鐵站") == ["離", "地鐵站"], "Chinese is not cut into words")
    _use_meaning(progress)
    months = np.arange(12.0)
    _require(
        regression.slope_over_time(months + months % 2, months).value > 0.9, "a regression finds no slope"
    )


def _save_and_open(folder: Path, progress: Progress) -> None:
    """Save a workspace with an opened table, and open it again."""
    workspace_file.save(_open_tables(folder, progress), folder / "work.cycleswap", progress)
    reopened = workspace_file.load(folder / "work.cycleswap", progress)
    _require(len(studies.tables.table_of(reopened, progress)) == len(ROWS) - 1, "a saved workspace lost rows")


def _fit_rare_models(progress: Progress) -> None:
    """On each built-in data set, fit the features and learners that no view uses until it is asked to."""
    rare = (
        Recipe("Words", tfidf=True, stem=True, stop_words=True, pairs=True, components=2, topics=2),
        *(Recipe(learner, counts=True, learner=learner, trees=4) for learner in USUAL_DEPTH),
    )
    for name in catalog.NAMES:
        small = replace_at(
            replace_at(catalog.card(name).preset, "source.rows", BUILT_IN_ROWS), "recipes", rare
        )
        failures = studies.comparison.compare(small, progress).failures
        _require(not failures, " ".join(failures))
