"""Find the best model: the winner joins the comparison, and a sentence says what was tried."""

from dataclasses import dataclass

from msgspec.structs import replace

from cycleswap_gui.engine.models.search import search
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Recipe, Workspace, recipes
from cycleswap_gui.workspace.models import TargetScale

NAME = "Best found"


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
    tried = search(
        problem, fits.plan_of(replace(w, target_scale="as it is"), Recipe()), train, metric, progress
    )
    best, features = tried[0], sorted({recipes.describe(each.recipe) for each in tried}, key=len)
    if problem.classes:
        ways, way = (
            "with and without balanced classes",
            f"with{'' if best.recipe.balanced else 'out'} balanced classes",
        )
    else:
        names = {"as it is": "as it is", "log": "as a log", "capped": "capped"}
        ways = "with the target " + wording.joined(
            [names[s] for s in names if any(each.scale == s for each in tried)]
        )
        way = f"with the target {names[best.scale]}"
    account = (
        f"The search tried {len(tried)} models on the training rows. Their features were: {'; '.join(features)}. "
        f"Each was tried {ways}. "
        f"The best was {recipes.describe(best.recipe)}, {way} and alpha {best.recipe.alpha:,g}."
    )
    account += " All models now use that scale." * (not problem.classes and best.scale != w.target_scale)
    return Winner(
        replace(best.recipe, name=NAME), best.scale, account + f" {fits.choice_note(w)}" * (w.split.folds > 1)
    )
