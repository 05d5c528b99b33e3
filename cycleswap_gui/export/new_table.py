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
from cycleswap_gui.engine.table import Indices, Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.models import threshold
from cycleswap_gui.studies.models.predict_new_rows import model_of
from cycleswap_gui.studies.prediction import new_rows
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.leakage import Fix

EXAMPLE_ROWS = 5
"""With no new rows, the notebook predicts this many of the table's own."""


@dataclass(frozen=True, eq=False)
class NewTable:
    """The rows that a notebook's last cell predicts, and the model that it predicts them with."""

    scored: Scored
    """The model as it was tested."""
    model: Model
    """The model as the app predicts with it."""
    written: Inputs
    """The columns that the model reads, before the leak fixes. These are written to the file."""
    fixed: Inputs
    """The same columns after `fixes`."""
    fixes: list[Fix]
    """The leak fixes that change a text which the model reads."""
    about: str
    """What the rows are, in words."""
    threshold: float | None
    """The one that the user chose in Tuning, if any."""

    @classmethod
    def of(cls, w: Workspace, progress: Progress) -> "NewTable":
        """The app's own new rows or, if it has none, a few of the table's as examples."""
        scored = model_of(w, progress)
        model = fits.final(w, scored.recipe, progress)
        names = [column.name for column in (*model.reads(texts=True), *model.reads(texts=False))]
        inputs, rows, about = _rows_to_predict(w, scored, model, names, progress)
        before = Table.of("", tuple(inputs[name].take(rows) for name in names or [w.roles.text]))
        text_fixes = [fix for fix in w.leakage.all_fixes if fix.column in names and fixes.cleaner(fix)]
        after = fixes.replayed(before, text_fixes, progress)
        return cls(
            scored,
            model,
            written={column.name: column for column in before.columns},
            fixed={column.name: column for column in after.columns},
            fixes=text_fixes,
            about=about,
            threshold=threshold.for_new_rows(w, scored.recipe, progress),
        )


def _rows_to_predict(
    w: Workspace, scored: Scored, model: Model, names: list[str], progress: Progress
) -> tuple[Inputs, Indices, str]:
    """A table's columns, the rows of it to predict, and words for what they are. The model reads the columns `names`."""
    about = "a few of the rows above, as examples"
    before_fixes = replace(
        w, leakage=replace(w.leakage, fixes=(), hunt=None)
    )  # the notebook applies them itself
    try:
        new = new_rows.of(before_fixes, model, progress)
    except UserError as error:
        about += f". CycleSwap could not use your new rows: {error.problem.removesuffix('.')}"
    else:
        if names and len(new.rows) and set(names) <= set(new.inputs):
            return new.inputs, new.rows, "the rows that CycleSwap predicted"
    return tables.problem_of(w, progress).inputs, np.sort(scored.evaluation.rows)[:EXAMPLE_ROWS], about


def _fixer(fix: Fix) -> Nested:
    """The source of an object whose method `without` applies this leak fix to one text."""
    if fix.action == "tidy":
        return call("Tidier", call("Fix", list(fix.traits), fix.limit))
    phrases = [call("Phrase", phrase.words, phrase.place) for phrase in fix.phrases]
    if fix.action == "cut":
        return call("Cutter", phrases)
    if fix.action == "mask":
        return call("Finder", phrases, masking=True)
    return call("Finder", phrases)


def _decision(new: NewTable) -> str:
    """The line that chooses each row's class from its `probabilities`."""
    if new.threshold is not None:
        return f"chosen = (probabilities[:, 1] >= {new.threshold!r}).astype(int)  # the threshold from Tuning"
    if new.model.plan.for_f1:
        return "chosen = (probabilities * model.weights[model.classes_]).argmax(axis=1)"
    return "chosen = probabilities.argmax(axis=1)"


def predicting(new: NewTable, code: NotebookCode) -> list[str]:
    """The lines that define the notebook's function `predict`. It uses `model`, which was fitted on `train`."""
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
        medians = Code(f"train[{written(code.never_blank)}].median()")
        body.append(assigned("data", call("data.fillna", medians)))
    if classes := code.problem.classes:
        body += [
            "probabilities = model.predict_proba(data)",
            assigned("classes", call("np.array", list(classes))) + "[model.classes_]",
            _decision(new),
            "probability = probabilities[range(len(data)), chosen]",
            "return table.assign(prediction=classes[chosen], probability=probability)",
        ]
    else:
        body += [
            "possible = possible_values(train[target].to_numpy(float))",
            "return table.assign(prediction=np.clip(model.predict(data), *possible))",
        ]
    return ["def predict(table):", indent("\n".join(body), INDENT), "", ""]
