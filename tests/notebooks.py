"""Exporting a notebook, running it, and holding its scores against the app's."""

from contextlib import chdir

import nbformat
import pytest

from cycleswap_gui import studies
from cycleswap_gui.export import documents
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Flag, Recipe

FLAGS = (
    Flag("rust", "rust, 生锈", skip_negated=True),
    Flag("price", r"scratch(es|ed)\b|\p{Han}{5}", pattern=True),
    Flag("", "not good, !"),
    Flag("empty", " "),
)
EVERYTHING = Recipe(
    sentiment=True, length=True, keywords=True, flags=FLAGS, picked=4, counts=True, tfidf=True
)


def export(w, folder):
    path = folder / "My notebook.ipynb"
    documents.write(w, path, silent)
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    return path, notebook.cells


def run(code, folder):
    names = {}
    with chdir(folder):
        for source in code:
            exec(source, names)
    return names


def run_all(w, folder):
    return run([cell.source for cell in export(w, folder)[1] if cell.cell_type == "code"], folder)


def assert_matches(results, w):
    compared = studies.comparison.compare(w, silent)
    assert not compared.failures
    assert len(results) == len(w.recipes)
    for scores, model in zip(results.values(), compared.models, strict=True):
        expected = {metric.title: model.evaluation.score(metric) for metric in studies.fits.metrics_of(w)}
        assert scores == pytest.approx(expected, abs=0.002, nan_ok=True), model.recipe
