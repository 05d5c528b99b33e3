"""What each model predicts for a typed text, and which of its words moved the prediction."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.linear import Matrix, dense
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Column, Floats, strings
from cycleswap_gui.panel import Bar, Bars, Figure, Grid, Panel, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.data import outline
from cycleswap_gui.workspace import TypedText, Workspace

MOST_STEPS = 7


def _inputs(w: Workspace, problem: Problem, typed: Sequence[TypedText], progress: Progress) -> Inputs:
    """A value that the user has not chosen is the column's usual one."""
    usual = {field.name: field.usual for field in outline.outline(w, progress).fields}
    others = {}
    for name in w.roles.others:
        words = problem.table[name].values.dtype == object
        chosen = [dict(each.values).get(name) for each in typed]
        values = [
            value if value is not None and isinstance(value, str) == words else usual[name]
            for value in chosen
        ]
        others[name] = (
            Column(name, "category", strings(values))
            if words
            else Column(name, "number", np.array(values, float))
        )
    texts = Column("", "text", strings([each.text for each in typed]))
    return others | dict.fromkeys(filter(None, (w.roles.text, w.roles.archived)), texts)


def study(w: Workspace, progress: Progress) -> Panel:
    problem, compared = tables.problem_of(w, progress), comparison.compare(w, progress)
    selected, unit = comparison.selected_in(w, compared), "%" if problem.classes else w.roles.unit
    typed = [w.typed, TypedText("", w.typed.values), *w.pinned]
    inputs, rows = _inputs(w, problem, typed, progress), np.arange(len(typed))
    models = {each: fits.final(w, each.recipe, progress) for each in compared.models}
    raw = {each: model.predict(inputs, rows, progress) for each, model in models.items()}
    which = 1 if len(problem.classes) == 2 else int(raw[selected][0].argmax())

    def value(predicted: Floats) -> Floats:
        return 100 * predicted[:, which] if problem.classes else predicted

    def bar(each: Scored) -> Bar:
        predicted, margin = float(value(raw[each])[0]), each.scores.get("rmse", 0)
        error = f"right {wording.percent(each.scores['accuracy'])} of the time" if problem.classes else ""
        text: str = wording.amount(predicted, unit, 0 if problem.classes else None)
        text += f"  ({error})" if error else f" ± {wording.amount(margin, '')}"
        return Bar(each.label, predicted, text, fits.tone(w, each.recipe), margin, key=each.index)

    what = (
        f"the chance of {wording.quoted(problem.classes[which])}" if problem.classes else problem.target.title
    )
    mine = wording.amount(value(raw[selected])[0], unit, 0 if problem.classes else None)
    said = f"{wording.quoted(selected.recipe.name)} puts {what} at {mine}"
    if selected.leaks:
        said += ". This model leaks, so it will miss by more than its test says."
    else:
        said += "." if problem.classes else f", give or take {wording.amount(selected.scores['rmse'], unit)}."
    axis = wording.with_unit(what, unit)
    title = "Each model's prediction" + ("" if problem.classes else " and typical miss")
    x = dense(design(models[selected].blocks, inputs, rows[:2], progress))
    steps = _steps(
        models[selected], x[1], x[0], lambda rows: value(models[selected].predict_design(rows)), unit
    )
    figures: list[tuple[Figure, ...]] = [
        (
            Bars(title, axis, tuple(map(bar, compared.models)), selected.index, id="predictions"),
            Bars(f"How {wording.quoted(selected.label)} gets there", axis, steps, id="steps"),
        )
    ]
    if w.pinned:
        cells = [
            (
                each.text,
                _values(problem, inputs, n),
                *(wording.amount(value(raw[m])[n], unit, 0 if problem.classes else None) for m in models),
            )
            for n, each in enumerate(w.pinned, 2)
        ]
        headers = (tr("pinned_text"), tr("with"), *(each.label for each in models))
        numeric = frozenset(range(2, len(headers)))
        here = w.pinned.index(w.typed) if w.typed in w.pinned else None
        figures.append(
            (
                Grid(
                    "",
                    headers,
                    cells,
                    numeric,
                    0,
                    keys=[("pin", n) for n in range(len(cells))],
                    selected=("pin", here),
                    id="pinned",
                ),
            )
        )
    note = "This compares texts as the model does. It does not show what rewriting a real one would change."
    return Panel(said, tuple(figures), note, heights=(2, 1), warning=" ".join(compared.failures))


def _values(problem: Problem, inputs: Inputs, row: int) -> str:
    shown = []
    for name in problem.roles.others:
        source, value = problem.table[name], inputs[name].values[row]
        shown.append(
            source.show(value)
            if isinstance(value, str) or source.levels
            else f"{value:.1f}"
            if source.kind == "date"
            else wording.amount(value, source.unit)
        )
    return ", ".join(shown)


def _steps(
    model: Model, blank: Floats, full: Floats, predict: Callable[[Matrix], Floats], unit: str
) -> tuple[Bar, ...]:
    """From no text to this text, one column at a time, the strongest first. For any learner the steps add up."""
    changed = np.flatnonzero(blank != full)
    names = [(block, name) for block in model.blocks for name in block.names]

    def rows(taken: Matrix) -> Matrix:
        """Row n is the blank text, with the columns of `taken[n]` as they are in the full text."""
        moves = sparse.csr_matrix(
            (full[changed] - blank[changed], (np.arange(len(changed)), changed)), (len(changed), len(full))
        )
        return sparse.csr_matrix(np.ones((taken.shape[0], 1))) @ sparse.csr_matrix(blank) + taken @ moves

    start, end = predict(np.array([blank, full]))
    parts: list[tuple[str, float]] = []
    if len(changed):
        alone = predict(rows(sparse.identity(len(changed), format="csr"))) - start
        order = [n for n in np.argsort(-np.abs(alone).round(9), kind="stable")[:MOST_STEPS] if alone[n]]
        taken = np.zeros((len(order) + 1, len(changed)))
        for step, n in enumerate(order, 1):
            taken[step:, n] = 1
        levels = predict(rows(sparse.csr_matrix(taken)))
        parts = [
            (names[n][0].term(names[n][1]), step)
            for n, step in zip(changed[order], np.diff(levels), strict=True)
        ]
        if abs(end - levels[-1]) > 1e-9:
            parts.append((f"{len(changed) - len(order)} more", end - levels[-1]))
    bars, running = [Bar(tr("with_no_text"), start, wording.amount(start, unit), "baseline")], start
    for name, change in parts:
        bars.append(
            Bar(
                name,
                change,
                wording.number(change, 1, True) if unit == "%" else wording.amount(change, unit, signed=True),
                "up" if change > 0 else "down",
                start=running,
            )
        )
        running += change
    return (*bars, Bar(tr("with_this_text"), end, wording.amount(end, unit), "honest"))
