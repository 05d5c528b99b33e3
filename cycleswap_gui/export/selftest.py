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
SMALL = 200


def _ods() -> bytes:
    rows = "".join(
        "<table:table-row>"
        + "".join(
            f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
            for cell in row
        )
        + "</table:table-row>"
        for row in ROWS
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Sheet">{rows}</table:table>')
    return content.getvalue()


def _require(holds: object, what: str) -> None:
    if not holds:
        raise UserError(f"The self-test failed: {what}.")


def _open_tables(folder: Path, progress: Progress) -> Workspace:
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
    """A bundle must have the model. Any other install may lack it."""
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
    """`w` is exported. Everything else runs on small data of its own."""
    for package in (engine, studies, export):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    for name in ("report.html", "notebook.ipynb", "job.py"):
        documents.write(w, folder / name, progress)
        _require((folder / name).stat().st_size, f"{name} is empty")
    _require(
        all(lessons.shipped(name).steps for name in lessons.SHIPPED) and glossary.terms(), "a lesson is empty"
    )

    _require(text.tokens("離地鐵站") == ["離", "地鐵站"], "Chinese is not cut into words")
    _use_meaning(progress)
    months = np.arange(12.0)
    _require(
        regression.slope_over_time(months + months % 2, months).value > 0.9, "a regression finds no slope"
    )

    workspace_file.save(_open_tables(folder, progress), folder / "work.cycleswap", progress)
    reopened = workspace_file.load(folder / "work.cycleswap", progress)
    _require(len(studies.tables.table_of(reopened, progress)) == len(ROWS) - 1, "a saved workspace lost rows")
    rare = (
        Recipe("Words", tfidf=True, stem=True, stop_words=True, pairs=True, components=2, topics=2),
        *(Recipe(learner, counts=True, learner=learner, trees=4) for learner in USUAL_DEPTH),
    )
    for name in catalog.NAMES:
        small = replace_at(replace_at(catalog.card(name).preset, "source.rows", SMALL), "recipes", rare)
        failures = studies.comparison.compare(small, progress).failures
        _require(not failures, " ".join(failures))
