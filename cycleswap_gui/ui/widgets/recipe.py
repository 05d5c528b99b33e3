"""The controls for a recipe's learner, which the Features and Models tabs share."""

from collections.abc import Callable

from cycleswap_gui.content.choices import measures_of
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import Learner, Workspace, learner_of, replace_at
from cycleswap_gui.workspace.models import LEARNERS, learner_settings

BALANCING = [(None, "No, but choose the threshold for F1"), (True, "Yes"), (False, "No")]


def fields_of(recipe: Setting) -> Callable[[str], Setting]:
    def field(name: str) -> Setting:
        return Setting(
            lambda w: getattr(recipe.get(w), name),
            lambda w, value: recipe.put(w, replace_at(recipe.get(w), name, value)),
        )

    return field


def classes(w: Workspace) -> bool:
    return w.roles.task == "classes"


def add_learner(form: Form, recipe: Setting) -> Callable[[Form], None]:
    """Adds the learner and its main setting, and returns what adds the rest."""
    field = fields_of(recipe)

    def running(w: Workspace) -> Learner:
        return learner_of(recipe.get(w), classes(w))

    def reads(setting: str) -> Callable[[Workspace], bool]:
        return lambda w: setting in LEARNERS[running(w)].settings

    def options(w: Workspace, _: object) -> Options:
        unfit = ("least squares", "ridge") if classes(w) else ("logistic",)
        names = {learner: card.title for learner, card in LEARNERS.items()}
        names |= {"mean": "Always the most common class"} if classes(w) else {}
        return [option for option in names.items() if option[0] not in unfit]

    form.choice("learner", Setting(running, field("learner").put), options)
    penalised = form.group(
        when=lambda w: reads("alpha")(w) and (recipe.get(w).has_text or not recipe.get(w).spare_others)
    )
    penalised.check("choose_alpha", field("tuned"))
    penalised.number("alpha", field("alpha"), 0.0001, 1e6, 4, when=lambda w: not recipe.get(w).tuned)
    depth = Setting(lambda w: learner_settings(recipe.get(w), classes(w))["depth"], field("depth").put)
    form.number("depth", depth, 1, 30, when=reads("depth"))

    def add_rest(more: Form) -> None:
        more.number("trees", field("trees"), 1, 1000, step=25, when=reads("trees"))
        more.number("learning_rate", field("rate"), 0.001, 1, 3, 0.05, when=reads("rate"))
        more.check("spare_others", field("spare_others"), when=lambda w: reads("alpha")(w) and w.roles.others)
        more.choice("balance_classes", field("balanced"), BALANCING, when=classes)
        more.check(
            "predict_the_target_s_log",
            field("log_target"),
            when=lambda w: recipe.get(w).log_target and not classes(w),
        )

    return add_rest


def add_measure(form: Form) -> None:
    measure = Setting(
        lambda w: w.metric if w.metric in measures_of(w) else form.document.outline.measure,
        Setting.at("metric").put,
    )
    form.choice("measure", measure, lambda w, _: list(measures_of(w).items()))


def add_model(form: Form) -> None:
    form.choice(
        "model",
        "looking.model",
        lambda w, _: [(-1, "The best (no leak, if possible)"), *enumerate(r.name for r in w.recipes)],
    )
