"""A prediction for each row that has no target, why the selected row gets its own, and the table to save."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import writing
from cycleswap_gui.engine.importing.readers.header import column_names
from cycleswap_gui.engine.table import Indices, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Figure, Grid, Lazy, Panel, Passages, tr, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.detection import doubts
from cycleswap_gui.studies.models import threshold
from cycleswap_gui.studies.prediction import after_fixes, new_rows, predicting, similar_texts, word_highlights
from cycleswap_gui.studies.prediction.new_rows import NewRows
from cycleswap_gui.studies.prediction.predicting import Predictions, Predictor
from cycleswap_gui.workspace import Imported, Workspace

DIGITS = 10
"""Of a saved prediction."""


@dataclass(frozen=True, eq=False)
class Result:
    w: Workspace
    """The workspace that the model was fitted in."""
    model: Scored
    predictor: Predictor
    new: NewRows
    found: Predictions
    warnings: list[str]
    """About the model, and about rows of the file that are missing here."""
    threshold: float | None

    @cached_property
    def chosen(self) -> Indices:
        """Each row's class. For a number target, 0."""
        if not self.predictor.problem.classes:
            return np.zeros(len(self.found.values), np.intp)
        if self.threshold is None:
            return self.predictor.model.decide(self.found.values)
        return (self.found.values[:, 1] >= self.threshold).astype(np.intp)


@cached
def _predicted(predictor: Predictor, new: NewRows, progress: Progress) -> Predictions:
    return predictor.predict(new.inputs, new.rows, progress)


def _warnings(w: Workspace, model: Scored, new: NewRows, progress: Progress) -> list[str]:
    name, said = wording.quoted(model.recipe.name), []
    if model.leaks:
        said.append(f"{name} leaks, so its real errors may be much larger than its test errors.")
    elif w.looking.model < 0 and comparison.foremost(w, comparison.compare(w, progress)).leaks:
        said.append(f"Every other model leaks, so {name} is used. See Leakage > Findings.")
    if not model.leaks:
        said += [doubt.sentence for doubt in doubts.about(w, model.recipe, progress)[:1]]
    if w.looking.model < 0:  # the best model may be one of those
        said += comparison.compare(w, progress).failures
    if w.new_rows is None and isinstance(w.source, Imported) and w.source.cells.sampled_from:
        said.append(
            "The file was too large to keep whole. To predict all its blank rows, open them as new rows."
        )
    if skipped := new.table.skipped:
        count, first = wording.counted(len(skipped), "row"), skipped[0]
        said.append(f"{count} of the new table could not be read. Row {first.line:,}: {first.reason}")
    return said


def model_of(w: Workspace, progress: Progress) -> Scored:
    """The selected model, or else the best honest one."""
    model = comparison.chosen(w, progress)
    return (
        model
        if model.index == w.looking.model
        else comparison.best_honest(w, comparison.compare(w, progress))
    )


def result(w: Workspace, progress: Progress) -> Result | None:
    """None if there is no row to predict."""
    if w.new_rows is None and not len(new_rows.without_target(w, progress).rows):
        return None
    w, fixes = after_fixes.for_predictions(w, progress)
    model = model_of(w, progress)
    predictor = predicting.predictor(w, model.recipe, progress)
    new = new_rows.of(w, predictor.model, progress)
    found, warnings = _predicted(predictor, new, progress), _warnings(w, model, new, progress)
    if fixes:
        warnings.insert(0, fixes)
    return Result(
        w, model, predictor, new, found, warnings, threshold.for_new_rows(w, model.recipe, progress)
    )


def saved(w: Workspace, progress: Progress) -> tuple[pd.DataFrame, list[str]]:
    """The new table's cells and then our columns, with notes. The index has the rows' numbers.

    A column of its own with one of our names gets a number.
    """
    done = result(w, progress)
    if done is None:
        raise UserError("There is no row to predict: every row has a target.", "Give a table of new rows.")
    found, classes, columns = done.found, done.predictor.problem.classes, done.new.table.columns
    ours = ("prediction", *(["probability"] if classes else ["low", "high"]), "warning")
    own = [column.title for column in columns]
    names = column_names([*ours, *(name.lower() if name.lower() in ours else name for name in own)])[
        len(ours) :
    ]
    renamed = [f"The new table's “{a}” is saved as “{b}”." for a, b in zip(own, names, strict=True) if a != b]

    rows = done.new.rows
    cells = {}
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        progress("Writing the table", place / len(columns))
        cells[name] = strings([new_rows.cell(column, row) for row in rows])
    frame = pd.DataFrame(cells, index=done.new.table.row_numbers[rows], dtype=object)
    if classes:
        frame["prediction"] = strings(classes)[done.chosen]
        frame["probability"] = found.values[np.arange(len(rows)), done.chosen]
    else:
        frame["prediction"], frame["low"], frame["high"] = found.values, found.low, found.high
    frame["warning"] = [found.warning(n) for n in range(len(rows))]
    return frame, [_summary(w, done), *done.warnings, *_about_probabilities(done), *renamed]


def saved_csv(w: Workspace, progress: Progress) -> bytes:
    return writing.as_csv(saved(w, progress)[0], progress, DIGITS)


def _about_probabilities(done: Result) -> list[str]:
    classes, said = done.predictor.problem.classes, []
    if done.threshold is not None:
        said.append(
            f"The threshold from Tuning is used: a row is {wording.quoted(classes[1])} "
            f"if its probability is {done.threshold:.2f} or more."
        )
    elif max(done.predictor.model.plan.class_weights or (1,)) > 1:
        said.append(
            "A rare class is predicted even where another is more probable, because that gives a better F1."
        )
    if classes and done.predictor.model.plan.recipe.balanced:
        said.append(
            "This model gives rare classes more weight, so the probabilities that it gives them are too high."
        )
    return said


def _summary(w: Workspace, done: Result) -> str:
    problem, values, name = done.predictor.problem, done.found.values, wording.quoted(done.model.label)
    rows = wording.counted(len(values), "new row")
    if problem.classes:
        sizes = np.bincount(done.chosen)
        said = f"{name} predicts {wording.quoted(problem.classes[sizes.argmax()])} for {sizes.max():,} of {rows}."
    else:
        ends = dict.fromkeys(predicting.amount(w, end) for end in (values.min(), values.max()))
        said = f"For {rows}, {name} predicts {'from ' * (len(ends) > 1)}{' to '.join(ends)}."
    if odd := sum(map(bool, done.found.warnings)):
        said += f" {wording.counted(odd, 'row is', 'rows are')} different from the training rows."
    return said


def _grid(w: Workspace, done: Result, selected: int) -> Grid:
    found, new, classes = done.found, done.new, done.predictor.problem.classes
    read = [*done.predictor.model.reads(texts=True), *done.predictor.model.reads(texts=False)]
    shown = [new.inputs[column.name] for column in read[:3]] or new.table.columns[:1]

    def row(n: int) -> tuple[str, ...]:
        if classes:
            answer = classes[done.chosen[n]], wording.percent(found.values[n, done.chosen[n]])
        else:
            low, value, high = (
                predicting.amount(w, each[n]) for each in (found.low, found.values, found.high)
            )
            answer = value, wording.span(low, high)
        cells = (new_rows.cell(column, new.rows[n]) for column in shown)
        return (
            wording.whole(new.line(n)),
            *cells,
            *answer,
            tr(found.warnings[n][0].kind + "_warning") if found.warnings[n] else "",
        )

    answers, everything = trs("prediction", "probability" if classes else "90_range"), range(len(new.rows))
    numbers = {0, len(shown) + 1, len(shown) + 2} | {
        n for n, column in enumerate(shown, 1) if column.kind == "number"
    }
    return Grid(
        wording.quoted(new.table.name)
        if w.new_rows
        else f"Rows where {wording.quoted(done.predictor.problem.target.title)} is blank",
        (tr("row"), *(column.title for column in shown), *answers, tr("warning")),
        Lazy(everything, row),
        frozenset(numbers),
        1,
        keys=everything,
        selected=selected,
        id="predictions",
    )


def study(w: Workspace, progress: Progress) -> Panel:
    done = result(w, progress)
    if done is None:
        problem = tables.problem_of(w, progress)
        needs = [wording.quoted(problem.table[name].title) for name in (*w.roles.texts, *w.roles.others)]
        return Panel(
            f"To predict {wording.quoted(problem.target.title)} for new rows, "
            f"open or paste a table with the column{'s' * (len(needs) > 1)} {wording.joined(needs, 6)}."
        )
    w, found, new, predictor = done.w, done.found, done.new, done.predictor
    n = w.looking.new_row if 0 <= w.looking.new_row < len(new.rows) else 0
    output = int(done.chosen[n])
    why = word_highlights.reasons(predictor, new.inputs, int(new.rows[n]), output, progress)
    said = predicting.sentence(
        w, predictor.problem, found, n, output, done.model.recipe.name, done.model.leaks
    )
    figures: list[Figure] = [
        word_highlights.steps(
            w, predictor, why, f"How row {new.line(n):,} gets its prediction", fits.tone(w, done.model.recipe)
        )
    ]
    if why.texts:
        passages = tuple(
            word_highlights.highlighted(w, each, each.column.title * (len(why.texts) > 1))
            for each in why.texts
        )
        first = new.inputs[why.texts[0].column.name]
        if nearest := similar_texts.nearest_passages(
            w, predictor.model, first, int(new.rows[n]), progress, 2
        ):
            passages += tuple(
                replace(each, caption=f"A similar training text · {each.caption}")
                for each in nearest.passages
            )
        figures.insert(0, Passages(f"The words of row {new.line(n):,}", passages, id="words"))
    return Panel(
        f"Row {new.line(n):,}: {said}" if n == w.looking.new_row else _summary(w, done),
        ((_grid(w, done, n),), tuple(figures)),
        " ".join(
            [word_highlights.legend(predictor.problem, predictor.model, output)] * bool(why.texts)
            + _about_probabilities(done)
        ),
        hint="Select a row to see why.",
        warning=" ".join(done.warnings),
    )
