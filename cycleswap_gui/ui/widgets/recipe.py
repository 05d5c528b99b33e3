"""The controls for a recipe's learner, which the Features and Models tabs share."""

from collections.abc import Callable

from cycleswap_gui.choices import measures_of
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import USUAL_DEPTH, Learner, Workspace, changed, learner_of

LEARNERS: dict[Learner, str] = {
    "mean": "Always the mean",
    "least squares": "Least squares",
    "ridge": "Ridge",
    "logistic": "Logistic regression",
    "tree": "Decision tree",
    "forest": "Random forest",
    "boosting": "Gradient boosting",
}


def fields_of(recipe: Setting) -> Callable[[str], Setting]:
    def field(name: str) -> Setting:
        return Setting(
            lambda w: getattr(recipe.get(w), name),
            lambda w, value: recipe.put(w, changed(recipe.get(w), name, value)),
        )

    return field


def classes(w: Workspace) -> bool:
    return w.roles.task == "classes"


def add_learner(form: Form, recipe: Setting) -> Callable[[Form], None]:
    """Adds the learner and its main setting, and returns what adds the rest."""
    field = fields_of(recipe)

    def running(w: Workspace) -> Learner:
        return learner_of(recipe.get(w), classes(w))

    def options(w: Workspace, _: object) -> Options:
        unfit = ("least squares", "ridge") if classes(w) else ("logistic",)
        names = LEARNERS | ({"mean": "Always the commonest class"} if classes(w) else {})
        return [option for option in names.items() if option[0] not in unfit]

    form.choice("Learner", Setting(running, field("learner").put), options)
    form.number("Alpha", field("alpha"), 0.0001, 1e6, 4, when=lambda w: running(w) in ("ridge", "logistic"))
    depth = Setting(lambda w: recipe.get(w).depth or USUAL_DEPTH[running(w)], field("depth").put)
    form.number("Depth", depth, 1, 30, when=lambda w: running(w) in USUAL_DEPTH)

    def add_rest(more: Form) -> None:
        more.number(
            "Trees", field("trees"), 1, 1000, step=25, when=lambda w: running(w) in ("forest", "boosting")
        )
        more.number(
            "Learning rate", field("rate"), 0.001, 1, 3, 0.05, when=lambda w: running(w) == "boosting"
        )
        more.check("Balance classes", field("balanced"), when=classes)
        more.check("Predict the target's log", field("log_target"), when=lambda w: not classes(w))

    return add_rest


def add_measure(form: Form) -> None:
    form.choice("Measure", "metric", lambda w, _: list(measures_of(w).items()))
