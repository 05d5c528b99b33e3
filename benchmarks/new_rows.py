"""How good are default predictions on rows that were set aside? python benchmarks/new_rows.py FOLDER [ROUNDS]

Each table is cut into 4 parts. Each part in turn has its targets blanked, and is predicted as `predict` does it.
A number target is also tried as two classes, the top 15% and the rest.

| column | meaning |
|---|---|
| behind | how far the default is behind the best model that has no leak or is fixed, chosen with hindsight |
| holds | the share of targets inside their 90% range |
| gap | between probability and frequency, in points: the mean over fifths of the probability, and over classes |
| agree | whether the window, `compare` and `predict` name the same model and give the same numbers |
"""

import contextlib
import csv
import io
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import opened_tables

from cycleswap_gui import cache, cli, studies
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.studies.models import predict_new_rows
from cycleswap_gui.studies.prediction import after_fixes
from cycleswap_gui.workspace import Cells, replace_at

PARTS, MOST_ROWS = 4, 3_000


def blanked(w, rows):
    """The workspace with no target in these rows."""
    cells = w.source.cells
    columns, at = list(cells.columns), cells.names.index(w.roles.target)
    columns[at] = np.where(np.isin(np.arange(len(cells.lines)), rows), "", columns[at]).tolist()
    return replace_at(w, "source.cells", Cells(cells.names, columns, cells.lines))


def score(result, truth, rows, metric):
    """Of one model's predictions for the blanked rows."""
    y = truth.y[rows]
    if not truth.classes:
        return metric.score(y, result.found.values)
    places = [truth.classes.index(name) for name in result.predictor.problem.classes]
    return metric.score(y, np.eye(len(truth.classes))[np.take(places, result.chosen)])


def rivals(w):
    """The predictions of each model that has no leak, as it is or after the fixes."""
    for each in dict.fromkeys([w, after_fixes.for_predictions(w, silent).w]):
        for model in comparison.compare(each, silent).models:
            if not model.leaks:
                yield (
                    model.recipe.name,
                    predict_new_rows.result(replace_at(each, "looking.model", model.index), silent),
                )


def gap_by_fifths(happened, probabilities):
    """The mean distance between the probability and the frequency, in five equal groups of rows."""
    fifths = np.array_split(np.argsort(probabilities, kind="stable"), 5)
    return np.mean([abs(happened[rows].mean() - probabilities[rows].mean()) for rows in fifths])


def agree(w, result):
    """Do the window's panels and the two commands say the same?"""
    with tempfile.TemporaryDirectory() as folder:
        file, fixed, out = (Path(folder) / name for name in ("a.cycleswap", "fixed.cycleswap", "out.csv"))
        workspace_file.save(w, file)
        workspace_file.save(result.w, fixed)
        with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(io.StringIO()):
            cli.run(["predict", str(file), "--out", str(out)])
            cli.run(["compare", str(fixed), "--json"])
        with out.open(encoding="utf-8", newline="") as lines:
            written = [row["prediction"] for row in csv.DictReader(lines)]
    saved = io.StringIO(predict_new_rows.saved_csv(w, silent).decode("utf-8-sig"), newline="")
    shown = [row["prediction"] for row in csv.DictReader(saved)]
    selected = studies.finished("models/compare", result.w, silent).selected
    names = {json.loads(printed.getvalue())["best"], w.recipes[selected].name, result.model.recipe.name}
    return written == shown and len(names) == 1


def report(name, w, rounds):
    """Print one table's line, and return how far its default is behind."""
    truth, metric = tables.problem_of(w, silent), fits.metric_of(w)
    orders = (np.random.default_rng(seed).permutation(truth.rows) for seed in range(rounds))
    parts = [np.sort(part) for order in orders for part in np.array_split(order, PARTS)]
    results, own, others = [], [], {}
    for rows in parts:
        hidden = blanked(w, rows)
        results.append(predict_new_rows.result(hidden, silent))
        own.append(score(results[-1], truth, rows, metric))
        best_of_name = {}
        for model, result in rivals(hidden):
            best_of_name.setdefault(model, []).append(score(result, truth, rows, metric))
        for model, scores in best_of_name.items():
            others.setdefault(model, []).append(max(scores, key=metric.merit))
        cache.trim()
    best = max((np.mean(each) for each in others.values() if len(each) == len(parts)), key=metric.merit)
    behind = metric.gain(np.mean(own), best) / best if best else 0.0

    y = truth.y[np.concatenate(parts)]
    if truth.classes:
        common = [each for each in truth.classes if all(each in r.predictor.problem.classes for r in results)]
        gaps = []
        for each in common:
            given = [r.found.values[:, r.predictor.problem.classes.index(each)] for r in results]
            gaps.append(gap_by_fifths(y == truth.classes.index(each), np.concatenate(given)))
        quality = f"gap {100 * np.mean(gaps):4.1f}"
    else:
        low, high = (np.concatenate([getattr(r.found, end) for r in results]) for end in ("low", "high"))
        quality = f"holds {np.mean((low <= y) & (y <= high)):.1%}"
    warned = np.mean([bool(each) for r in results for each in r.found.warnings])
    print(
        f"{name:42} {metric.key:8} behind {behind:6.1%}  {quality:11}  warned {warned:5.1%}  "
        f"agree {agree(hidden, results[-1])}  {sorted({r.model.recipe.name for r in results})}",
        flush=True,
    )
    return behind


if __name__ == "__main__":
    rounds = int(sys.argv[2]) if sys.argv[2:] else 1
    behind = [report(name, w, rounds) for name, w in opened_tables(sys.argv[1], MOST_ROWS)]
    print(f"On average, the default is {np.mean(behind):.1%} behind.")
