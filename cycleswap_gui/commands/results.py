"""Each command's result, as plain data. Each adds what the user should know to `request.notes`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cycleswap_gui import limits, studies
from cycleswap_gui.commands import sources
from cycleswap_gui.commands.request import Request
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import Workspace, replace_at

if TYPE_CHECKING:
    import pandas as pd

SCORES = ("compound", "neg", "neu", "pos")


def generated(request: Request) -> "pd.DataFrame":
    return studies.data.grids.published(sources.built_in(request), silent)


def typed(texts: Sequence[str]) -> Sequence[str]:
    """Texts that were given directly, within the limit that the window has for one."""
    if any(len(text) > limits.TYPED_CHARACTERS for text in texts):
        raise UserError(
            f"The text is longer than the limit of {limits.TYPED_CHARACTERS:,} characters.",
            "Put it in a table.",
        )
    return texts


def texts_of_table(request: Request) -> list[str]:
    source = sources.read_table(request)
    if source.cells.sampled_from:
        raise sources.too_large(source, can_sample=False)
    column = sources.column_of(source, request.text[0] if request.text else None)
    texts, notes = studies.data.opening.texts_of(source, column, silent)
    request.notes += notes
    return texts


def scores(texts: Sequence[str]) -> list[dict[str, float]]:
    return studies.lexicon.scores.score_all(texts, silent)


def comparison(w: Workspace, request: Request) -> dict[str, Any]:
    """With the keys of `compare --json`."""
    study = studies.comparison
    compared, problem = study.compare(w, silent), studies.tables.problem_of(w, silent)
    best, shown = study.best_honest(w, compared), study.foremost(w, compared)
    request.notes += compared.failures
    models = [
        {
            "name": model.recipe.name,
            "leaks": model.leaks,
            **model.scores,
            "columns": model.evaluation.models[0].columns,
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
    """The most costly first, each with the keys of `leaks --json`."""
    return [finding.as_json() for finding in studies.detection.findings.of(w, silent)]


def _model_named(w: Workspace, name: str) -> int:
    """An exact name wins over one in another letter case, or without its + sign."""
    for form in (str, lambda each: each.casefold().strip("+ ")):
        if form(name) in (names := [form(recipe.name) for recipe in w.recipes]):
            return names.index(form(name))
    listed = ", ".join(wording.quoted(recipe.name) for recipe in w.recipes)
    raise UserError(f"There is no model “{name}”.", f"The models are: {listed}.")


def predictions(request: Request, progress: Progress = silent) -> "pd.DataFrame":
    """The new rows' cells and their predictions. The index has the rows' numbers in their table."""
    w = sources.workspace_of(request, progress)
    w = replace_at(w, "looking.model", -1 if request.model is None else _model_named(w, request.model))
    if request.new is not None:
        file = studies.prediction.new_rows.read(w, request.new, silent)
        name = request.new.name if isinstance(request.new, Path) else "The new table"
        request.notes += [f"{name}: {note}" for note in file.notes]
        w = replace_at(w, "new_rows", file.source)
    frame, notes = studies.models.predict_new_rows.saved(w, silent)
    request.notes += notes
    return frame
