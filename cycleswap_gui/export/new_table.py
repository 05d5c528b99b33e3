"""The end of a notebook: the model that the app predicts with, on a table of new rows."""

from dataclasses import dataclass
from textwrap import indent

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.engine.features.code.notebook import NotebookCode, in_data
from cycleswap_gui.engine.features.code.source import INDENT, Code, Nested, assigned, call, written
from cycleswap_gui.engine.leakage import fixes
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.models import threshold
from cycleswap_gui.studies.models.predict_new_rows import model_of
from cycleswap_gui.studies.prediction import new_rows
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.leakage import Fix

EXAMPLES = 5


@dataclass(frozen=True, eq=False)
class NewTable:
    scored: Scored
    model: Model
    written: Inputs
    """The columns that the model reads, before the leak fixes."""
    fixed: Inputs
    fixes: list[Fix]
    about: str
    """What the rows are, in words."""
    threshold: float | None

    @classmethod
    def of(cls, w: Workspace, progress: Progress) -> "NewTable":
        """The app's own new rows or, if it has none, a few of the table's as examples."""
        scored = model_of(w, progress)
        model, problem = fits.final(w, scored.recipe, progress), tables.problem_of(w, progress)
        names = [column.name for column in (*model.reads(texts=True), *model.reads(texts=False))]
        inputs, rows = problem.inputs, np.sort(scored.evaluation.rows)[:EXAMPLES]
        about = "a few of the rows above, as examples"
        try:
            new = new_rows.of(replace(w, leakage=replace(w.leakage, fixes=(), hunt=None)), model, progress)
            if names and len(new.rows) and set(names) <= set(new.inputs):
                inputs, rows, about = new.inputs, new.rows, "the rows that CycleSwap predicted"
        except UserError as error:
            about += f". CycleSwap could not use your new rows: {error.problem.removesuffix('.')}"
        columns = Table.of("", tuple(inputs[name].take(rows) for name in names or [w.roles.text]))
        done = [fix for fix in w.leakage.all_fixes if fix.column in names and fixes.cleaner(fix)]
        before, after = (
            {c.name: c for c in t.columns} for t in (columns, fixes.replayed(columns, done, progress))
        )
        return cls(
            scored, model, before, after, done, about, threshold.for_new_rows(w, scored.recipe, progress)
        )


def _fixer(fix: Fix) -> Nested:
    phrases = [call("Phrase", each.words, each.place) for each in fix.phrases]
    if fix.action == "tidy":
        return call("Tidier", call("Fix", list(fix.traits), fix.limit))
    if fix.action == "cut":
        return call("Cutter", phrases)
    return call("Finder", phrases, masking=fix.action == "mask" or None)


def _decision(new: NewTable) -> str:
    """The line that chooses each row's class from its `chances`."""
    if new.threshold is not None:
        return f"chosen = 1 * (chances[:, 1] >= {new.threshold!r})  # the threshold from Tuning"
    if new.model.plan.for_f1:
        return "chosen = (chances * model.weights[model.classes_]).argmax(axis=1)"
    return "chosen = chances.argmax(axis=1)"


def predicting(new: NewTable, code: NotebookCode) -> list[str]:
    """The function `predict`. It uses `model`, which was fitted on `train`."""
    body = ['"""The table with its predictions."""', "data = table.copy()"]
    for column in new.model.reads(texts=True):
        texts = in_data(column.name)
        if fixers := [_fixer(fix) for fix in new.fixes if fix.column == column.name]:
            body += [
                f"{written(fixers, 'for leak_fix in ')}:",
                f"{INDENT}{texts} = {texts}.apply(leak_fix.without)",
            ]
        body.append(f"{texts} = {texts}.apply(plain)")
    body += code.own_lines
    if code.never_blank:
        body.append(
            assigned("data", call("data.fillna", Code(f"train[{written(code.never_blank)}].median()")))
        )
    if classes := code.problem.classes:
        body += [
            "chances = model.predict_proba(data)",
            assigned("classes", call("np.array", list(classes))) + "[model.classes_]",
            _decision(new),
            "return table.assign(prediction=classes[chosen], probability=chances[range(len(data)), chosen])",
        ]
    else:
        body += [
            "possible = possible_values(train[target].to_numpy(float))",
            "return table.assign(prediction=np.clip(model.predict(data), *possible))",
        ]
    return ["def predict(table):", indent("\n".join(body), INDENT), "", ""]
