"""Do the 90% ranges hold, and how often do ordinary rows get a warning? python benchmarks/ranges.py FOLDER [ROUNDS]

Each table with a number target is cut into 4 parts. Each part in turn has its targets blanked, and is predicted by a
workspace on the rest. A table's classes are predicted too, for the warnings.
"""

import sys

import numpy as np
from harness import opened_tables
from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Cells, TypedText, replace_at

PARTS, MOST_ROWS = 4, 3_000


def blanked(w, rows):
    cells = w.source.cells
    columns, at = list(cells.columns), cells.names.index(w.roles.target)
    columns[at] = np.where(np.isin(np.arange(len(cells.lines)), rows), "", columns[at]).tolist()
    return replace_at(w, "source.cells", Cells(cells.names, columns, cells.lines))


def unseen(w, parts):
    """For the last model and each row of the parts: its target, prediction, low, high, and whether it has a warning."""
    y, found = studies.tables.problem_of(w, silent).y, []
    for rows in parts:
        predictor = studies.predicting.predictor(blanked(w, rows), w.recipes[-1], silent)
        one = predictor.predict(predictor.problem.inputs, rows, silent)
        values = one.values if one.values.ndim == 1 else one.values.argmax(axis=1)
        found.append([y[rows], values, one.low, one.high, list(map(bool, one.oddities))])
    return np.hstack(found)


def report(name, y, predicted, low, high, warned):
    held = "classes"
    if np.isfinite(low).all():
        inside, thirds = (low <= y) & (y <= high), np.array_split(np.argsort(predicted, kind="stable"), 3)
        held = f"holds {inside.mean():.1%}; by third of the prediction "
        held += ", ".join(f"{inside[at].mean():.0%}" for at in thirds)
        held += "; widths " + ", ".join(f"{np.median((high - low)[at]):.3g}" for at in thirds)
    print(f"{name:42} {len(y):5} rows, {warned.mean():.1%} warned, {held}", flush=True)


def random_parts(w, rounds):
    rows = studies.tables.problem_of(w, silent).rows
    return [
        np.sort(part)
        for seed in range(rounds)
        for part in np.array_split(np.random.default_rng(seed).permutation(rows), PARTS)
    ]


def warned_share(w, texts):
    """Of some typed texts, the share for which the workspace's best honest model gives a warning."""
    recipe = studies.comparison.best_honest(w, studies.comparison.compare(w, silent)).recipe
    inputs = studies.predicting.typed_inputs(w, [TypedText(text) for text in texts], silent)
    found = studies.predicting.predictor(w, recipe, silent).predict(inputs, np.arange(len(texts)), silent)
    return np.mean(list(map(bool, found.oddities)))


if __name__ == "__main__":
    lecture = catalog.lecture()
    other = studies.tables.table_of(
        replace(lecture, source=replace(lecture.source, seed=99, rows=2000)), silent
    )
    print(f"new generated listings with a warning: {warned_share(lecture, other['description'].values):.1%}")
    for name, w in opened_tables(sys.argv[1], MOST_ROWS):
        if not name.endswith("%"):
            parts = random_parts(w, int(sys.argv[2]) if sys.argv[2:] else 1)
            report(name, *unseen(w, parts))
            if w.roles.task == "number" and np.nanmin(studies.tables.problem_of(w, silent).y) > 0:
                report("  on the log scale", *unseen(replace(w, target_scale="log"), parts))
