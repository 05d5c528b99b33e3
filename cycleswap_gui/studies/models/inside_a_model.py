"""Models > Inside a model: chooses the model and the detail to show, and has the details about what it learned."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from cycleswap_gui.content.choices import details_of
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explaining.effects import Effects, tested_effects
from cycleswap_gui.engine.models import importance, intervals
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.models.judgement import paired_gain
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.panel import Bar, Bars, Claim, Panel, Tone, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import cautions, comparison, fits, one_text, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.models import (
    classification,
    coefficients,
    mistakes,
    strongest_sentences,
    worst_predictions,
)
from cycleswap_gui.workspace import Workspace, shown_text

MOST_WORD_CHARTS = 3
MOST_FEATURES_NAMED = 9
MOST_IMPORTANCE_BARS = 14
OVERFIT_SHARE_OF_ERROR = 0.2
"""A model overfits if its training error is lower by this share of its test error, and by more than luck."""
OVERFIT_SCORE_GAP = 0.05
"""The same for a metric that is not an error, such as accuracy, in the metric's own unit."""
NEED_NO_SCORE = ("coefficients", "strongest_words", "confusion_matrix")
"""The details that can be shown even if the test rows are too few for a score."""


def _coefficients_note(w: Workspace, model: Scored, fitted: Model, has_unclear: bool, chart: Bars) -> str:
    """Return what the model reads, and how to read the chart of its coefficients."""
    features = list(dict.fromkeys(block.named(block.title) for block in fitted.blocks))
    sentences = [f"The model reads: {wording.joined(features, MOST_FEATURES_NAMED)}."]
    if w.sentences:
        sentences.append(
            "A coefficient compares rows, with the other columns held constant. It does not show a cause."
        )
    if any(block.candidates > len(block.names) for block in fitted.blocks):
        sentences.append("Suggested keywords have no interval, because they were chosen on the same rows.")
    if has_unclear:
        sentences.append("A bar with ? could be luck.")
    if any(bar.whiskers for bar in chart.bars):
        sentences.append("A thin line is a 95% interval.")
    if model.recipe.coefficients_note:
        sentences.append(model.recipe.coefficients_note)
    return " ".join(sentences)


def coefficient_table(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show the coefficients as bars, and as sentences on request. The headline is the first that is more than luck."""
    fitted = fits.final(w, model.recipe, progress)
    found = coefficients.coefficients_of(w, fitted, progress)
    if not found and model.recipe.explained_by_sentence:
        return strongest_sentences.panel(w, model, progress)
    if not found:
        return Panel(
            Claim(f"{wording.quoted(model.label)} has no coefficients. See “Feature importance”.", False)
        )

    clear = [coefficient for coefficient in found if coefficient.clear]
    if clear:
        headline = Claim(wording.capital(coefficients.sentence(clear[0], alone=fitted.columns == 1)), True)
    else:
        headline = Claim("No coefficient is clearly different from 0: each one could be luck.", False)
    grid = coefficients.grid(w, model.recipe, progress, intervals=True)
    chart = coefficients.chart(w, model.recipe, progress)
    note = _coefficients_note(w, model, fitted, len(clear) < len(found), chart)
    return Panel(headline, ((grid, chart),), note, widths=((3, 2),), folded=(grid.id,))


class _Direction(NamedTuple):
    """A way in which words can move the prediction. Each has a chart."""

    name: str
    output: int
    """The row of the coefficients."""
    sign: int
    id: str = ""


def _directions(w: Workspace, problem: Problem) -> list[_Direction]:
    """Return down and up for a number or two classes. Of more classes, three in a row, with the selected one."""
    classes = problem.classes
    towards = [f"towards {wording.quoted(name)}" for name in classes]
    if not classes:
        target = wording.quoted(problem.target.title)
        return [_Direction(f"lower {target}", 0, -1), _Direction(f"higher {target}", 0, 1)]
    if len(classes) == 2:
        return [_Direction(towards[0], 0, -1), _Direction(towards[1], 0, 1)]
    selected = classes.index(w.looking.of_class) if w.looking.of_class in classes else 0
    first = min(selected, len(classes) - MOST_WORD_CHARTS)
    return [
        _Direction(towards[first + place], first + place, 1, f"class_{place + 1}")
        for place in range(MOST_WORD_CHARTS)
    ]


def _strongest_words_headline(words: Effects, directions: list[_Direction]) -> Claim:
    """Name the strongest word in each direction, among those that are more than luck."""
    assert words.clear is not None
    leaders = []
    for direction in directions:
        clear_weights = direction.sign * words.values[direction.output] * words.clear[direction.output]
        clear_weights = clear_weights.round(coefficients.TIE_DECIMALS)
        if clear_weights.max() > 0:
            leaders.append(f"{wording.quoted(words.block.names[clear_weights.argmax()])} ({direction.name})")
    if not leaders:
        return Claim("No word has a clear effect: each one could be luck.", False)
    if len(leaders) == 1:
        return Claim(f"The strongest word is {leaders[0]}. That is more than luck.", True)
    return Claim(f"The strongest words are {wording.joined(leaders)}. That is more than luck.", True)


def strongest_words(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show the words with the largest coefficients, in a chart for each direction."""
    problem = tables.problem_of(w, progress)
    fitted = fits.final(w, model.recipe, progress)
    of_words = [effects for effects in tested_effects(fitted, problem, progress) if effects.block.of_words]
    if not of_words:
        name = wording.quoted(model.label)
        return Panel(
            Claim(f"{name} has no coefficients for words. Choose a linear model with word columns.", False)
        )
    words = [effects for effects in of_words if effects.block.column.name == shown_text(w, model.recipe)][-1]

    is_in_targets_unit = not problem.classes and not fitted.scale.log
    axis = wording.with_unit("coefficient", w.roles.unit if is_in_targets_unit else "")
    tone: Tone | None = "leak" if model.leaks else None
    directions = _directions(w, problem)
    charts = tuple(
        coefficients.word_bars(wording.capital(name), axis, words, output, sign, tone, id)
        for name, output, sign, id in directions
    )
    note = "“?” means that the effect could be luck. Words that always appear together share their effect."
    return Panel(
        _strongest_words_headline(words, directions),
        (charts,),
        one_text.note(w, model.recipe) + note,
        hint="Click a word to see its texts.",
    )


def _overfits(w: Workspace, model: Scored, progress: Progress) -> bool:
    """Return whether the model is much better on its training rows than on the test rows. A constant guess never is."""
    if not model.evaluation.models[0].columns or model.recipe.learner == "mean":
        return False
    metric = fits.metric_of(w)
    test_score = model.scores[metric.key]
    gap = metric.gain(test_score, model.evaluation.train_score(metric))
    luck = intervals.margin(intervals.replicates(model.evaluation, metric, progress))
    large = OVERFIT_SHARE_OF_ERROR * test_score if metric.is_error else OVERFIT_SCORE_GAP
    return gap > max(luck, large)


def train_and_test(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show every model's score on its training rows beside its test score, and say if the selected one overfits."""
    metric = fits.metric_of(w)
    bars = []
    for other in comparison.compare(w, progress).models:
        train = other.evaluation.train_score(metric)
        test = other.scores[metric.key]
        tone = fits.tone(w, other.recipe)
        bars.append(fits.score_bar(metric, f"{other.label}, training", train, "sky", key=other.index))
        bars.append(fits.score_bar(metric, f"{other.label}, test", test, tone, key=other.index))
    title = f"{metric.title} on training rows and on test rows"

    on_train, on_test = fits.score_pair(
        w, metric, model.evaluation.train_score(metric), model.scores[metric.key]
    )
    headline = (
        f"For {wording.quoted(model.label)}, {fits.score_name(metric)} is {on_train} on the training rows, "
        f"and {on_test} on the test rows."
    )
    if _overfits(w, model, progress):
        headline += " This is overfitting: it has learned some random details of the training rows."
    return Panel(
        headline,
        ((Bars(title, fits.axis(w, metric), tuple(bars), model.index, id="scores"),),),
        "Only the test rows show how good a model will be in real use. If the difference is large, try a simpler model.",
    )


def _loss_text(w: Workspace, loss: float) -> str:
    """Return a change in the score as a sentence says it."""
    metric = fits.metric_of(w)
    if metric.key == "accuracy":
        return wording.amount(100 * loss, "percentage points", 1)
    return wording.amount(loss, w.roles.unit if metric.is_error else "")


def feature_importance(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show the permutation importance: how much worse the score gets when one feature is shuffled among the test rows.

    The headline names the most important feature only if the model is better than itself with that feature shuffled,
    by more than luck among all the features.
    """
    metric = fits.metric_of(w)
    evaluation = model.evaluation
    name = wording.quoted(model.label)
    changes = importance.permutation_importances(evaluation, metric, progress)
    if not changes:
        return Panel(Claim(f"{name} reads no column, so no feature is important to it.", False))

    # Rounded, so that rounding errors do not decide between equal losses.
    losses = [(round(-metric.gain(0, change), 12), feature) for feature, change in changes.items()]
    losses.sort(reverse=True)
    tone: Tone = "leak" if model.leaks else "honest"
    unit = w.roles.unit if metric.is_error else ""
    chart = Bars(
        f"Feature importance (permutation) for {name}",
        wording.with_unit(f"how much worse {metric.title} gets", unit),
        tuple(
            Bar(feature, loss, wording.number(loss, signed=True), tone)
            for loss, feature in losses[:MOST_IMPORTANCE_BARS]
        ),
        id="importance",
    )

    loss, feature = losses[0]
    shuffled = importance.with_feature_shuffled(evaluation, feature, progress)
    gain, margin = paired_gain(evaluation, shuffled, metric, len(changes), progress)
    if claims.verdict(gain, margin) == "better":
        size = _loss_text(w, loss)
        headline = Claim(
            f"The most important feature is {wording.quoted(feature)}. "
            f"When it is shuffled, {fits.score_name(metric)} gets worse by {size}.",
            True,
        )
    else:
        headline = Claim("No feature is clearly important: the changes could be luck.", False)
    note = (
        f"Each feature is shuffled {importance.REPEATS} times among the test rows. "
        "This shows what the model uses. It does not show a cause."
    )
    return Panel(headline, ((chart,),), note)


DETAILS: dict[str, Callable[[Workspace, Scored, Progress], Panel]] = {
    "coefficients": coefficient_table,
    "strongest_words": strongest_words,
    "strongest_sentences": strongest_sentences.panel,
    "what_it_leans_on": feature_importance,
    "training_against_test": train_and_test,
    "predicted_against_actual": mistakes.predicted_and_actual,
    "misses_by_size_of_target": mistakes.by_fifth,
    "confusion_matrix": classification.confusion,
    "roc_and_precision_recall": classification.curves,
    "worst_predictions": worst_predictions.panel,
    "where_text_helped_and_hurt": mistakes.helped_and_hurt,
    "scores_by_group": mistakes.by_group,
}
"""What makes each detail's panel, by the detail's id."""


def _can_show(detail: str, model: Scored) -> bool:
    """Return whether the model has anything to show for this detail. For example, a forest has no coefficients."""
    fitted = model.evaluation.models[0]
    is_linear = fitted.learned.weights is not None
    if detail == "coefficients":
        return is_linear and any(block.explained for block in fitted.blocks)
    if detail == "strongest_words":
        return is_linear and any(block.of_words for block in fitted.blocks)
    if detail == "strongest_sentences":
        return model.recipe.explained_by_sentence
    if detail == "what_it_leans_on":
        return bool(fitted.blocks) and model.recipe.learner != "mean"
    if detail == "where_text_helped_and_hurt":
        return model.recipe.has_text
    return True


def _model_for(w: Workspace, detail: str, progress: Progress) -> Scored:
    """Return the selected model or, if none is selected, the best that has something to show for this detail."""
    model = comparison.chosen(w, progress)
    if model.index == w.looking.model or _can_show(detail, model):
        return model
    compared = comparison.compare(w, progress)
    baseline, *challengers = compared.models
    suitable = [challenger for challenger in challengers if _can_show(detail, challenger)]
    if not suitable:
        return model
    return comparison.foremost(w, replace(compared, models=(baseline, *suitable)))


def _detail(w: Workspace) -> str:
    """Return the selected detail, or the first one if the selected one does not apply to this task."""
    return w.looking.detail if w.looking.detail in details_of(w) else details_of(w)[0]


def study(w: Workspace, progress: Progress) -> Panel:
    """Show one detail of one model, with a warning if the model leaks or a class has too few test rows."""
    detail = _detail(w)
    model = _model_for(w, detail, progress)
    if detail == "strongest_words" and model.recipe.explained_by_sentence and not model.recipe.has_vocabulary:
        detail = "strongest_sentences"
    panel = DETAILS[detail](w, model, progress)

    caution = cautions.caution_for(w, model.evaluation)
    if caution and cautions.withheld(model.evaluation):
        if caution.leads and detail not in NEED_NO_SCORE:
            panel = Panel(Claim(caution.text, False))
        else:
            panel = replace(panel, warning=caution.text)
    if model.leaks:
        name = wording.quoted(model.recipe.name)
        panel = replace(panel, warning=f"{name} leaks, so it may be worse than this in real use.")
    return panel


def steps_to_show(w: Workspace, steps_shown: int, progress: Progress) -> int | None:
    """Show the worst predictions as their words are explained. No other detail has steps."""
    detail = _detail(w)
    if detail != "worst_predictions":
        return None
    return worst_predictions.rows_to_show(_model_for(w, detail, progress), steps_shown)
