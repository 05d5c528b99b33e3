"""Inside a model: the test rows with the largest errors, and the words that led to them.

No link here leaves a row out. A row that is left out because the model got it wrong makes the score look too good.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cycleswap_gui import cache
from cycleswap_gui.cache import cached
from cycleswap_gui.engine.explaining import word_effects
from cycleswap_gui.engine.explaining.word_effects import Explanation
from cycleswap_gui.engine.models.fitting import Evaluation, Model
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.panel import Panel, Passage, Passages, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import stages
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.prediction import word_highlights
from cycleswap_gui.workspace import Workspace

MOST_ROWS = 12
MOST_HIGHLIGHTS = 5
"""In each text."""


class Mistake(NamedTuple):
    """One test row that the model got wrong."""

    row: int
    model: Model
    """The model that was tested on this row. With folds, each fold has its own."""
    predicted: Floats
    """A number, or a probability for each class."""
    output: int
    """The predicted class; 0 for a number."""


def worst_mistakes(evaluation: Evaluation) -> list[Mistake]:
    """Return the test rows with the largest errors. For classes, those where a wrong class was the most probable."""
    problem = evaluation.problem
    rows = evaluation.rows
    predicted = evaluation.predicted
    if problem.classes:
        outputs = evaluation.decided
        probabilities = predicted[np.arange(len(rows)), outputs]
        errors = np.where(outputs == problem.y[rows], 0, probabilities)
    else:
        outputs = np.zeros(len(rows), np.intp)
        errors = np.abs(problem.y[rows] - predicted).round(9)  # so that rounding errors do not break ties

    mistakes = []
    for place in np.argsort(-errors, kind="stable")[:MOST_ROWS]:
        if errors[place] > 0:
            row = int(rows[place])
            folds = zip(evaluation.models, evaluation.folds, strict=True)
            model = next(model for model, fold in folds if row in fold.test)
            mistakes.append(Mistake(row, model, predicted[place], int(outputs[place])))
    return mistakes


@cached
def _explained(
    model: Model, problem: Problem, row: int, output: int, progress: Progress
) -> list[Explanation]:
    """Return each word's effect on the prediction for this row, for each text column that the model reads."""
    return word_effects.explain(model, problem.inputs, row, output, progress)


def _texts(problem: Problem, mistake: Mistake) -> list[Explanation]:
    """Return the row's texts with no word effects. For a model that reads no text, that is the main text."""
    columns = mistake.model.reads(texts=True) or [problem.text()]
    return [Explanation(column, column.values[mistake.row], ()) for column in columns]


def _predicted_and_actual(w: Workspace, problem: Problem, mistake: Mistake) -> tuple[str, str]:
    """Return the row's prediction and its actual target, as they are said in a sentence."""
    actual = problem.y[mistake.row]
    if not problem.classes:
        return wording.change(float(mistake.predicted), actual, w.roles.unit)
    predicted_class = wording.quoted(problem.classes[mistake.output])
    probability = wording.percent(mistake.predicted[mistake.output])
    return f"{predicted_class} with a probability of {probability}", wording.quoted(problem.classes[actual])


def _passages(w: Workspace, problem: Problem, mistake: Mistake, texts: list[Explanation]) -> list[Passage]:
    """Return the row's text under a caption. Of several texts, each has its column's name as a caption too."""
    predicted, actual = _predicted_and_actual(w, problem, mistake)
    caption = f"Row {problem.table.row_numbers[mistake.row]:,} · predicted {predicted} · actual {actual}"
    if len(texts) == 1:
        return [replace(word_highlights.highlighted(w, texts[0], "", MOST_HIGHLIGHTS), caption=caption)]
    named = [word_highlights.highlighted(w, text, text.column.title, MOST_HIGHLIGHTS) for text in texts]
    return [Passage(caption, ""), *named]


def panel(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """List the model's worst predictions, each with its strongest words highlighted.

    Explaining one row is one step. An early stage shows the later rows without highlights.
    """
    problem = model.evaluation.problem
    name = wording.quoted(model.label)
    mistakes = worst_mistakes(model.evaluation)
    if not mistakes:
        return Panel(f"{name} makes no mistake on the test rows.")

    steps = stages.stage_of(w).steps
    passages = []
    for place, mistake in enumerate(mistakes):
        explained = []
        if steps is None or place < steps:
            explained = _explained(mistake.model, problem, mistake.row, mistake.output, progress)
        passages += _passages(w, problem, mistake, explained or _texts(problem, mistake))

    predicted, actual = _predicted_and_actual(w, problem, mistakes[0])
    target = wording.quoted(problem.target.title)
    title = f"The {len(mistakes)} worst predictions on test rows" if len(mistakes) > 1 else ""
    return Panel(
        f"In its worst mistake, {name} predicts {predicted}. The actual value of {target} is {actual}.",
        ((Passages(title, tuple(passages), id="worst"),),),
        word_highlights.legend(problem, model.evaluation.models[0]) if model.recipe.has_text else "",
        partial=steps is not None,
    )


def rows_to_show(model: Scored, rows_shown: int) -> int | None:
    """Return how many rows to explain next, so that a slow model explains only one new row each time; None for all."""
    if not model.recipe.is_slow:
        return None
    problem = model.evaluation.problem
    unexplained = [
        place
        for place, mistake in enumerate(worst_mistakes(model.evaluation))
        if place >= rows_shown
        and not cache.holds(_explained, mistake.model, problem, mistake.row, mistake.output)
    ]
    return unexplained[1] if len(unexplained) > 1 else None
