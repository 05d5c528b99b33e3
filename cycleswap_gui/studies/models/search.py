"""Find the best model: the winner joins the comparison, and a sentence says what was tried."""

from dataclasses import dataclass

from msgspec.structs import replace

from cycleswap_gui.engine.models.search import CANDIDATES, search
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Recipe, Workspace, recipes
from cycleswap_gui.workspace.models import TargetScale
from cycleswap_gui.workspace.recipes import BEST_FOUND

SCALES = {"as it is": "as it is", "log": "as a log", "capped": "capped"}


@dataclass(frozen=True)
class Winner:
    """The best model that the search found."""

    recipe: Recipe
    scale: TargetScale
    account: str
    """What was tried and what won, in a few sentences."""

    def added_to(self, w: Workspace) -> Workspace:
        """Add the winner to the comparison, or select it if it is there already. Every model then uses its scale."""
        if w.roles.task == "number":
            w = replace(w, target_scale=self.scale)
        for place, recipe in enumerate(w.recipes):
            if replace(recipe, name=BEST_FOUND) == self.recipe:
                return recipes.selected(w, place)
        return recipes.added(w, self.recipe)


def best_recipe(w: Workspace, progress: Progress) -> Winner:
    """Cross-validate several sets of features on the training rows, and return the best.

    `engine/models/search.py` has the method. For a number target, it chooses the scale too.
    """
    problem = tables.problem_of(w, progress)
    plan = fits.plan_of(replace(w, target_scale="as it is"), CANDIDATES[0])
    tried = search(problem, plan, fits.training_rows(w, progress), fits.metric_of(w), progress)
    best = tried[0]

    features = "; ".join(sorted({recipes.describe(trial.recipe) for trial in tried}, key=len))
    sentences = [
        f"The search tried {len(tried)} models on the training rows. Their features were: {features}."
    ]
    winner = recipes.describe(best.recipe)
    if problem.classes:
        sentences.append(f"The best was {winner}, with alpha {best.recipe.alpha:,g}.")
    else:
        scales = [words for scale, words in SCALES.items() if any(trial.scale == scale for trial in tried)]
        sentences.append(f"It tried the target {wording.joined(scales)}.")
        sentences.append(
            f"The best was {winner}, with the target {SCALES[best.scale]} and alpha {best.recipe.alpha:,g}."
        )
        if best.scale != w.target_scale:
            sentences.append("All models now use that scale.")
    if w.split.folds > 1:
        sentences.append(fits.choice_note(w))
    return Winner(replace(best.recipe, name=BEST_FOUND), best.scale, " ".join(sentences))
