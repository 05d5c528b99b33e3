"""The controls for a recipe's learner, which the Features and Models tabs share."""

from collections.abc import Callable
from functools import partial

from cycleswap_gui.content.choices import measures_of
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import Learner, Workspace, learner_of, replace_at
from cycleswap_gui.workspace.models import LEARNERS, learner_settings

BALANCING = [(None, "No, but choose the threshold for F1"), (True, "Yes"), (False, "No")]


def fields_of(recipe: Setting) -> Callable[[str], Setting]:
    """A function that gives the setting for one field of this recipe, by the field's name."""

    def field(name: str) -> Setting:
        return Setting(
            lambda w: getattr(recipe.get(w), name),
            lambda w, value: recipe.put(w, replace_at(recipe.get(w), name, value)),
        )

    return field


def classes(w: Workspace) -> bool:
    """Whether the task is to predict classes, and not a number."""
    return w.roles.task == "classes"


def _learner_options(w: Workspace, _outline: object) -> Options:
    """The learners that suit the task, with their titles."""
    titles = {learner: card.title for learner, card in LEARNERS.items()}
    if classes(w):
        titles["mean"] = "Always the most common class"
        del titles["least squares"], titles["ridge"]
    else:
        del titles["logistic"]
    return list(titles.items())


def add_learner(form: Form, recipe: Setting) -> Callable[[Form], None]:
    """Add the choice of learner and its main setting. Return a function that adds its other settings to a form."""
    field = fields_of(recipe)

    def learner_in_use(w: Workspace) -> Learner:
        return learner_of(recipe.get(w), classes(w))

    def uses(setting: str, w: Workspace) -> bool:
        return setting in LEARNERS[learner_in_use(w)].settings

    def has_penalised_columns(w: Workspace) -> bool:
        return uses("alpha", w) and (recipe.get(w).has_text or not recipe.get(w).spare_others)

    form.choice("learner", Setting(learner_in_use, field("learner").put), _learner_options)
    penalty = form.group(when=has_penalised_columns)
    penalty.check("choose_alpha", field("tuned"))
    penalty.number("alpha", field("alpha"), 0.0001, 1e6, decimals=4, when=lambda w: not recipe.get(w).tuned)
    depth = Setting(lambda w: learner_settings(recipe.get(w), classes(w))["depth"], field("depth").put)
    form.number("depth", depth, 1, 30, when=partial(uses, "depth"))

    def add_rest(more: Form) -> None:
        more.number("trees", field("trees"), 1, 1000, step=25, when=partial(uses, "trees"))
        more.number(
            "learning_rate", field("rate"), 0.001, 1, decimals=3, step=0.05, when=partial(uses, "rate")
        )
        more.check("spare_others", field("spare_others"), when=lambda w: uses("alpha", w) and w.roles.others)
        more.choice("balance_classes", field("balanced"), BALANCING, when=classes)
        more.check(
            "predict_the_target_s_log",
            field("log_target"),
            when=lambda w: recipe.get(w).log_target and not classes(w),
        )

    return add_rest


def add_measure(form: Form) -> None:
    """Add the choice of metric. Until the user chooses one that suits the task, it shows the table's default."""

    def metric_in_use(w: Workspace) -> object:
        return w.metric if w.metric in measures_of(w) else form.document.outline.measure

    metric = Setting(metric_in_use, Setting.at("metric").put)
    form.choice("measure", metric, lambda w, _: list(measures_of(w).items()))


def add_model(form: Form) -> None:
    """Add the choice of which model of the comparison a view is about."""

    def options(w: Workspace, _outline: object) -> Options:
        return [(-1, "The best (no leak, if possible)"), *enumerate(recipe.name for recipe in w.recipes)]

    form.choice("model", "looking.model", options)
