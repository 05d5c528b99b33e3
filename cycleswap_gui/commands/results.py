"""Each command's result, as plain data. What else the user should know is added to `request.notes`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cycleswap_gui import limits, studies
from cycleswap_gui.commands import columns, own_table, sources
from cycleswap_gui.commands.request import Request
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import Workspace, replace_at

if TYPE_CHECKING:
    import pandas as pd

SCORES = ("compound", "neg", "neu", "pos")
"""The keys of VADER's scores for one text."""


def generated(request: Request) -> "pd.DataFrame":
    """Return the rows of a built-in data set, without its hidden columns."""
    return studies.data.grids.published(sources.built_in(request), silent)


def check_typed(text: str) -> None:
    """Raise a `UserError` if a text that was given directly is longer than one that the window accepts."""
    if len(text) > limits.TYPED_CHARACTERS:
        raise UserError(
            f"The text is longer than the limit of {limits.TYPED_CHARACTERS:,} characters.",
            "Put it in a table.",
        )


def texts_of_table(request: Request) -> list[str]:
    """Return every text in one column of the request's table: that of --text, or else the likeliest."""
    source = own_table.read(request)
    if source.cells.sampled_from:
        raise own_table.too_large(source, can_sample=False)
    column = columns.find(source.cells.names, request.text[0] if request.text else None)
    texts, notes = studies.data.opening.texts_of(source, column, silent)
    request.notes += notes
    return texts


def scores(texts: Sequence[str]) -> list[dict[str, float]]:
    """Return VADER's scores for each text, under the keys of `SCORES`."""
    return studies.lexicon.scores.score_all(texts, silent)


def comparison(w: Workspace, request: Request) -> dict[str, Any]:
    """Fit and test the workspace's models, and return the result with the keys of `compare --json`."""
    study = studies.comparison
    compared = study.compare(w, silent)
    problem = studies.tables.problem_of(w, silent)
    best = study.best_honest(w, compared)
    shown = study.foremost(w, compared)  # the model that the headline is about
    request.notes += compared.failures
    models = [
        {
            "name": model.recipe.name,
            "leaks": model.leaks,
            **model.scores,
            "columns": model.evaluation.models[0].columns,
            # The verdict compares a model with the baseline, which comes first and so has none.
            "verdict": study.judgement(w, compared, model, silent).verdict if model.index else None,
        }
        for model in compared.models
    ]
    caveats = studies.cautions.caveats(shown.evaluation)
    return {
        "rows": len(problem.rows),
        "task": "classification" if problem.classes else "regression",
        "classes": problem.classes,
        "models": models,
        "headline": str(study.headline(w, compared, shown, silent)),
        "best": None if best.leaks else best.recipe.name,
        "warnings": [*study.warnings(w, compared, shown), *caveats, *compared.failures],
        "doubts": [doubt.finding.as_json() for doubt in study.doubts_about(w, compared, shown, silent)],
    }


def findings(w: Workspace) -> list[dict[str, Any]]:
    """Look for leaks, and return the findings with the keys of `leaks --json`, the most costly first."""
    return [finding.as_json() for finding in studies.detection.findings.of(w, silent)]


def _model_named(w: Workspace, name: str) -> int:
    """Return a model's position in the comparison. If no name is exact, letter case and a + sign are ignored."""

    def simplified(name: str) -> str:
        return name.casefold().strip("+ ")

    names = [recipe.name for recipe in w.recipes]
    if name in names:
        return names.index(name)
    simple_names = [simplified(model_name) for model_name in names]
    if simplified(name) in simple_names:
        return simple_names.index(simplified(name))
    listed = ", ".join(wording.quoted(recipe.name) for recipe in w.recipes)
    raise UserError(f"There is no model “{name}”.", f"The models are: {listed}.")


def predictions(request: Request, progress: Progress = silent) -> "pd.DataFrame":
    """Return the new rows' cells and their predictions. The index has the rows' numbers in their table.

    Without --new, the new rows are the workspace's own, or else those whose target is blank.
    """
    w = sources.workspace_of(request, progress)
    # With no model selected (-1), the best one that does not leak predicts.
    model = -1 if request.model is None else _model_named(w, request.model)
    w = replace_at(w, "looking.model", model)
    if request.new is not None:
        file = studies.prediction.new_rows.read(w, request.new, silent)
        name = request.new.name if isinstance(request.new, Path) else "The new table"
        request.notes += [f"{name}: {note}" for note in file.notes]
        w = replace_at(w, "new_rows", file.source)
    frame, notes = studies.models.predict_new_rows.saved(w, silent)
    request.notes += notes
    return frame
