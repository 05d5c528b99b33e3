"""A prediction for each row that has no target, why the selected row gets its own, and the table to save."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cycleswap_gui import screen_hints
from cycleswap_gui.cache import cached
from cycleswap_gui.engine import writing
from cycleswap_gui.engine.explaining.word_effects import Explanation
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
MOST_COLUMNS_SHOWN = 3
"""Of the new table's own, beside the predictions."""
SIMILAR_TEXTS = 2


@dataclass(frozen=True, eq=False)
class Result:
    """The predictions for the new rows, and the model that made them."""

    w: Workspace
    """The workspace that the model was fitted in: the user's own, after any fixes for its leaks."""
    model: Scored
    predictor: Predictor
    new: NewRows
    found: Predictions
    warnings: list[str]
    """About the model, and about rows of the file that are missing here."""
    threshold: float | None
    """From Tuning; None if the model decides for itself."""

    @cached_property
    def chosen(self) -> Indices:
        """Each row's predicted class. For a number target, 0."""
        if not self.predictor.problem.classes:
            return np.zeros(len(self.found.values), np.intp)
        if self.threshold is None:
            return self.predictor.model.decide(self.found.values)
        return (self.found.values[:, 1] >= self.threshold).astype(np.intp)


@cached
def _predicted(predictor: Predictor, new: NewRows, progress: Progress) -> Predictions:
    """Predict all the new rows. It is cached, so that selecting a row does not predict them again."""
    return predictor.predict(new.inputs, new.rows, progress)


def _model_warnings(w: Workspace, model: Scored, progress: Progress) -> list[str]:
    """Return the reasons not to trust the model, or to think that a better one was passed over."""
    name = wording.quoted(model.recipe.name)
    compared = comparison.compare(w, progress)
    is_default = w.looking.model < 0
    warnings = []
    if model.leaks:
        warnings.append(f"{name} leaks, so its real errors may be much larger than its test errors.")
    else:
        if is_default and comparison.foremost(w, compared).leaks:
            warnings.append(f"Every other model leaks, so {name} is used. {screen_hints.SEE_FINDINGS}")
        if open_doubts := doubts.about(w, model.recipe, progress):
            warnings.append(open_doubts[0].sentence)
    if is_default:  # the best model may be one of those that could not be fitted
        warnings += compared.failures
    return warnings


def _row_warnings(w: Workspace, new: NewRows) -> list[str]:
    """Return why some of the file's rows get no prediction."""
    warnings = []
    if w.new_rows is None and isinstance(w.source, Imported) and w.source.cells.sampled_from:
        warnings.append(
            "The file was too large to keep whole. To predict all its blank rows, open them as new rows."
        )
    if skipped := new.table.skipped:
        rows = wording.counted(len(skipped), "row")
        warnings.append(
            f"{rows} of the new table could not be read. Row {skipped[0].line:,}: {skipped[0].reason}"
        )
    return warnings


def model_of(w: Workspace, progress: Progress) -> Scored:
    """Return the selected model, even if it leaks. If none is selected, the best that does not leak."""
    model = comparison.chosen(w, progress)
    if model.index == w.looking.model:
        return model
    return comparison.best_honest(w, comparison.compare(w, progress))


def result(w: Workspace, progress: Progress) -> Result | None:
    """Predict the table of new rows or, with no such table, the rows whose target is blank. None if there are none."""
    if w.new_rows is None and not len(new_rows.without_target(w, progress).rows):
        return None
    w, fixes_note = after_fixes.for_predictions(w, progress)
    model = model_of(w, progress)
    predictor = predicting.predictor(w, model.recipe, progress)
    new = new_rows.of(w, predictor.model, progress)
    predictions = _predicted(predictor, new, progress)
    warnings = [*_model_warnings(w, model, progress), *_row_warnings(w, new)]
    if fixes_note:
        warnings.insert(0, fixes_note)
    return Result(
        w, model, predictor, new, predictions, warnings, threshold.for_new_rows(w, model.recipe, progress)
    )


def _summary(w: Workspace, done: Result) -> str:
    """Return the most common predicted class or the range of the predictions, and how many rows have a warning."""
    classes = done.predictor.problem.classes
    values = done.found.values
    name = wording.quoted(done.model.label)
    rows = wording.counted(len(values), "new row")
    if classes:
        sizes = np.bincount(done.chosen)
        summary = f"{name} predicts {wording.quoted(classes[sizes.argmax()])} for {sizes.max():,} of {rows}."
    else:
        lowest = predicting.amount(w, values.min())
        highest = predicting.amount(w, values.max())
        if lowest == highest:
            summary = f"For {rows}, {name} predicts {lowest}."
        else:
            summary = f"For {rows}, {name} predicts from {lowest} to {highest}."
    unusual = sum(bool(warnings) for warnings in done.found.warnings)
    if unusual:
        summary += f" {wording.counted(unusual, 'row is', 'rows are')} different from the training rows."
    return summary


def _probability_notes(done: Result) -> list[str]:
    """Return why a predicted class may not be the most probable one, and why a probability may be too high."""
    classes = done.predictor.problem.classes
    plan = done.predictor.model.plan
    notes = []
    if done.threshold is not None:
        notes.append(
            f"The threshold from Tuning is used: a row is {wording.quoted(classes[1])} "
            f"if its probability is {done.threshold:.2f} or more."
        )
    elif any(weight > 1 for weight in plan.class_weights or ()):
        notes.append(
            "A rare class is predicted even where another is more probable, because that gives a better F1."
        )
    if classes and plan.recipe.balanced:
        notes.append(
            "This model gives rare classes more weight, so the probabilities that it gives them are too high."
        )
    return notes


def _names_beside(added: list[str], own: list[str]) -> list[str]:
    """Return the names for the new table's own columns. One that we add too, in any letter case, gets a number."""
    comparable = [name.lower() if name.lower() in added else name for name in own]
    return list(column_names([*added, *comparable])[len(added) :])


def saved(w: Workspace, progress: Progress) -> tuple[pd.DataFrame, list[str]]:
    """Return the table to save, and notes about it. Its index has the rows' numbers in the file.

    The new table's own cells come first. Then come `prediction`, `low`, `high` and `warning`; or, for classes,
    `prediction`, the `probability` of that class, and `warning`.
    """
    done = result(w, progress)
    if done is None:
        raise UserError("There is no row to predict: every row has a target.", "Give a table of new rows.")
    predictions = done.found
    rows = done.new.rows
    classes = done.predictor.problem.classes
    added: dict[str, Any]
    if classes:
        probabilities = predictions.values[np.arange(len(rows)), done.chosen]
        added = {"prediction": strings(classes)[done.chosen], "probability": probabilities}
    else:
        added = {"prediction": predictions.values, "low": predictions.low, "high": predictions.high}
    added["warning"] = [predictions.warning(place) for place in range(len(rows))]

    columns = done.new.table.columns
    names = _names_beside(list(added), [column.title for column in columns])
    notes = [_summary(w, done), *done.warnings, *_probability_notes(done)]
    cells = {}
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        progress("Writing the table", place / len(columns))
        cells[name] = strings([new_rows.cell(column, row) for row in rows])
        if name != column.title:
            notes.append(f"The new table's “{column.title}” is saved as “{name}”.")
    frame = pd.DataFrame(cells, index=done.new.table.row_numbers[rows], dtype=object)
    for name, values in added.items():
        frame[name] = values
    return frame, notes


def saved_csv(w: Workspace, progress: Progress) -> bytes:
    """Return the table of `saved` as a CSV file."""
    frame, _ = saved(w, progress)
    return writing.as_csv(frame, progress, DIGITS)


def _prediction_cells(w: Workspace, done: Result, place: int) -> tuple[str, str]:
    """Return one new row's predicted class and its probability, or its predicted number and its 90% range."""
    predictions = done.found
    if classes := done.predictor.problem.classes:
        predicted = done.chosen[place]
        return classes[predicted], wording.percent(predictions.values[place, predicted])
    low = predicting.amount(w, predictions.low[place])
    high = predicting.amount(w, predictions.high[place])
    return predicting.amount(w, predictions.values[place]), wording.span(low, high)


def _grid(w: Workspace, done: Result, selected: int) -> Grid:
    """Return the table of the new rows: the first columns that the model reads, the prediction, and any warning."""
    new = done.new
    problem = done.predictor.problem
    model = done.predictor.model
    read = [*model.reads(texts=True), *model.reads(texts=False)]
    shown = [new.inputs[column.name] for column in read[:MOST_COLUMNS_SHOWN]] or new.table.columns[:1]

    def row(place: int) -> tuple[str, ...]:
        cells = [new_rows.cell(column, new.rows[place]) for column in shown]
        warnings = done.found.warnings[place]
        warning = tr(f"{warnings[0].kind}_warning") if warnings else ""
        return wording.whole(new.line(place)), *cells, *_prediction_cells(w, done, place), warning

    target = wording.quoted(problem.target.title)
    title = wording.quoted(new.table.name) if w.new_rows else f"Rows where {target} is blank"
    prediction_headers = trs("prediction", "probability" if problem.classes else "90_range")
    numeric = {0, len(shown) + 1, len(shown) + 2}  # the row's number, and the two cells of the prediction
    numeric |= {place for place, column in enumerate(shown, 1) if column.kind == "number"}
    places = range(len(new.rows))
    return Grid(
        title,
        (tr("row"), *(column.title for column in shown), *prediction_headers, tr("warning")),
        Lazy(places, row),
        numeric=frozenset(numeric),
        wide=1,
        keys=places,
        selected=selected,
        id="predictions",
    )


def _words(
    w: Workspace, done: Result, place: int, texts: Sequence[Explanation], progress: Progress
) -> Passages:
    """Return one new row's texts with their highlights and, for a model with Meaning, the nearest training texts."""
    passages = [
        word_highlights.highlighted(w, text, text.column.title if len(texts) > 1 else "") for text in texts
    ]
    column = done.new.inputs[texts[0].column.name]
    row = int(done.new.rows[place])
    if nearest := similar_texts.nearest_passages(
        w, done.predictor.model, column, row, progress, SIMILAR_TEXTS
    ):
        for similar in nearest.passages:
            passages.append(replace(similar, caption=f"A similar training text · {similar.caption}"))
    return Passages(f"The words of row {done.new.line(place):,}", tuple(passages), id="words")


def _request_for_rows(w: Workspace, progress: Progress) -> str:
    """Return the sentence that asks for a table of new rows, and names its columns."""
    problem = tables.problem_of(w, progress)
    names = [wording.quoted(problem.table[name].title) for name in (*w.roles.texts, *w.roles.others)]
    columns = "columns" if len(names) > 1 else "column"
    return (
        f"To predict {wording.quoted(problem.target.title)} for new rows, "
        f"open or paste a table with the {columns} {wording.joined(names, 6)}."
    )


def study(w: Workspace, progress: Progress) -> Panel:
    """Show the predictions for the new rows, and why the selected row, or else the first, gets its own."""
    done = result(w, progress)
    if done is None:
        return Panel(_request_for_rows(w, progress))
    w = done.w
    new = done.new
    predictor = done.predictor
    model = done.model
    is_selected = 0 <= w.looking.new_row < len(new.rows)
    place = w.looking.new_row if is_selected else 0
    output = int(done.chosen[place])
    if is_selected:
        sentence = predicting.sentence(
            w, predictor.problem, done.found, place, output, model.recipe.name, model.leaks
        )
        headline = f"Row {new.line(place):,}: {sentence}"
    else:
        headline = _summary(w, done)

    reasons = word_highlights.reasons(predictor, new.inputs, int(new.rows[place]), output, progress)
    title = f"How row {new.line(place):,} gets its prediction"
    figures: list[Figure] = [word_highlights.steps(w, predictor, reasons, title, fits.tone(w, model.recipe))]
    notes = _probability_notes(done)
    if reasons.texts:
        figures.insert(0, _words(w, done, place, reasons.texts, progress))
        notes.insert(0, word_highlights.legend(predictor.problem, predictor.model, output))
    return Panel(
        headline,
        ((_grid(w, done, place),), tuple(figures)),
        " ".join(notes),
        hint="Select a row to see why.",
        warning=" ".join(done.warnings),
    )
