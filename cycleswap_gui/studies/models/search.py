"""Find the best model: the winner joins the comparison, and a sentence says what was tried."""

from dataclasses import dataclass

from msgspec.structs import replace

from cycleswap_gui.engine.models.search import CANDIDATES, search
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Recipe, Workspace, recipes
from cycleswap_gui.workspace.models import TargetScale

NAME = "Best found"
SCALES = {"as it is": "as it is", "log": "as a log", "capped": "capped"}


@dataclass(frozen=True)
class Winner:
    recipe: Recipe
    scale: TargetScale
    account: str

    def added_to(self, w: Workspace) -> Workspace:
        """The scale is the whole comparison's. The same winner is not added twice."""
        w = replace(w, target_scale=self.scale) if w.roles.task == "number" else w
        same = [n for n, each in enumerate(w.recipes) if replace(each, name=NAME) == self.recipe]
        return recipes.selected(w, same[0]) if same else recipes.added(w, self.recipe)


def best_recipe(w: Workspace, progress: Progress) -> Winner:
    problem, metric, train = (
        tables.problem_of(w, progress),
        fits.metric_of(w),
        fits.training_rows(w, progress),
    )
    plan = fits.plan_of(replace(w, target_scale="as it is"), CANDIDATES[0])
    tried = search(problem, plan, train, metric, progress)
    best, features = tried[0], sorted({recipes.describe(each.recipe) for each in tried}, key=len)
    said = [
        f"The search tried {len(tried)} models on the training rows. Their features were: {'; '.join(features)}."
    ]
    winner = f"The best was {recipes.describe(best.recipe)}, with"
    if problem.classes:
        said.append(f"{winner} alpha {best.recipe.alpha:,g}.")
    else:
        scales = [words for scale, words in SCALES.items() if any(each.scale == scale for each in tried)]
        said.append(f"Each was tried with the target {wording.joined(scales)}.")
        said.append(f"{winner} the target {SCALES[best.scale]} and alpha {best.recipe.alpha:,g}.")
        if best.scale != w.target_scale:
            said.append("All models now use that scale.")
    if w.split.folds > 1:
        said.append(fits.choice_note(w))
    return Winner(replace(best.recipe, name=NAME), best.scale, " ".join(said))
