"""Inside the selected model, one detail at a time: what it learned and which features it uses."""

from dataclasses import replace

from cycleswap_gui.content.choices import details_of
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explaining import effects
from cycleswap_gui.engine.models import importance, intervals
from cycleswap_gui.engine.models.judgement import versus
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

MOST_CHARTS = 3
UNSCORED = ("coefficients", "strongest_words", "confusion_matrix")
"""Details that still stand when the test rows are too few for a score."""


def coefficient_table(w: Workspace, model: Scored, progress: Progress) -> Panel:
    grid = coefficients.grid(w, model.recipe, progress, intervals=True)
    fitted = fits.final(w, model.recipe, progress)
    found = coefficients.coefficients_of(w, fitted, progress)
    if not found and model.recipe.explained_by_sentence:
        return strongest_sentences.panel(w, model, progress)
    if not found:
        return Panel(
            Claim(f"{wording.quoted(model.label)} has no coefficients. See “Feature importance”.", False)
        )
    held = wording.joined(list(dict.fromkeys(block.named(block.title) for block in fitted.blocks)), 9)
    note = f"The model reads: {held}."
    if w.sentences:
        note += (
            " A coefficient compares rows, with the other columns held constant. It does not show a cause."
        )
    if any(block.candidates > len(block.names) for block in fitted.blocks):
        note += " Suggested keywords have no interval, because they were chosen on the same rows."
    first = next((each for each in found if each.clear), None)
    said = (
        wording.capital(coefficients.sentence(first, fitted.columns == 1))
        if first
        else "No coefficient is clearly different from 0: each one could be luck."
    )
    chart = coefficients.chart(w, model.recipe, progress)
    note += " A bar with ? could be luck." * any(not each.clear for each in found)
    note += " A thin line is a 95% interval." * any(bar.whiskers for bar in chart.bars)
    if model.recipe.coefficients_note:
        note += f" {model.recipe.coefficients_note}"
    return Panel(Claim(said, first), ((grid, chart),), note, widths=((3, 2),), folded=(grid.id,))


def strongest_words(w: Workspace, model: Scored, progress: Progress) -> Panel:
    problem, fitted = tables.problem_of(w, progress), fits.final(w, model.recipe, progress)
    worded = [each for each in effects.tested_effects(fitted, problem, progress) if each.block.of_words]
    if not worded:
        return Panel(
            Claim(
                f"{wording.quoted(model.label)} has no coefficients for words. Choose a linear model with word columns.",
                False,
            )
        )
    words = [each for each in worded if each.block.column.name == shown_text(w, model.recipe)][-1]
    values = words.values
    axis = (
        "coefficient"
        if problem.classes or fitted.scale.log
        else wording.with_unit("coefficient", w.roles.unit)
    )

    names = [f"towards {wording.quoted(name)}" for name in problem.classes]
    if len(values) == 1:
        names = names or [f"{way} {wording.quoted(problem.target.title)}" for way in ("lower", "higher")]
        ends = [(names[0], 0, -1, ""), (names[1], 0, 1, "")]
    else:
        first = problem.classes.index(w.looking.of_class) if w.looking.of_class in problem.classes else 0
        first = min(first, len(values) - MOST_CHARTS)
        ends = [(names[first + n], first + n, 1, f"class_{n + 1}") for n in range(MOST_CHARTS)]
    tone: Tone | None = "leak" if model.leaks else None
    charts = [
        coefficients.word_bars(wording.capital(name), axis, words, output, sign, tone, id)
        for name, output, sign, id in ends
    ]
    assert words.clear is not None
    leaders = [
        f"{wording.quoted(words.block.names[pull.argmax()])} ({name})"
        for name, output, sign, _ in ends
        if (pull := (sign * values[output] * words.clear[output]).round(9)).max() > 0
    ]
    said = (
        f"The strongest {'words are' if leaders[1:] else 'word is'} {wording.joined(leaders)}. That is more than luck."
        if leaders
        else "No word has a clear effect: each one could be luck."
    )

    note = "“?” means that the effect could be luck. Words that always appear together share their effect."
    note = one_text.note(w, model.recipe) + note
    return Panel(Claim(said, leaders), (tuple(charts),), note, hint="Click a word to see its texts.")


def train_and_test(w: Workspace, model: Scored, progress: Progress) -> Panel:
    metric = fits.metric_of(w)
    train, test = model.evaluation.train_score(metric), model.scores[metric.key]
    seen, unseen = fits.score_pair(w, metric, train, test)
    chance = intervals.margin(intervals.replicates(model.evaluation, metric, progress))
    learns = model.evaluation.models[0].columns and model.recipe.learner != "mean"
    wide = learns and metric.gain(test, train) > max(chance, 0.2 * test if metric.is_error else 0.05)
    training: Tone = "sky"
    bars = tuple(
        fits.score_bar(
            metric,
            f"{each.label}, {rows}",
            score,
            tone or fits.tone(w, each.recipe),
            key=each.index,
        )
        for each in comparison.compare(w, progress).models
        for rows, score, tone in (
            ("training", each.evaluation.train_score(metric), training),
            ("test", each.scores[metric.key], None),
        )
    )
    said = (
        f"For {wording.quoted(model.label)}, {fits.score_name(metric)} is {seen} on the training rows, "
        f"and {unseen} on the test rows."
    )
    return Panel(
        said
        + (" This is overfitting: it has learned some random details of the training rows." if wide else ""),
        (
            (
                Bars(
                    f"{metric.title} on training rows and on test rows",
                    fits.axis(w, metric),
                    bars,
                    model.index,
                    id="scores",
                ),
            ),
        ),
        "Only the test rows show how good a model will be in real use. If the difference is large, try a simpler model.",
    )


def leans_on(w: Workspace, model: Scored, progress: Progress) -> Panel:
    metric, evaluation = fits.metric_of(w), model.evaluation
    changes = importance.shuffled(evaluation, metric, progress)
    if not changes:
        return Panel(
            Claim(f"{wording.quoted(model.label)} reads no column, so no feature is important to it.", False)
        )
    losses = sorted(
        ((round(-metric.gain(0, change), 12), name) for name, change in changes.items()), reverse=True
    )[:14]
    tone: Tone = "leak" if model.leaks else "honest"
    bars = tuple(Bar(name, loss, wording.number(loss, signed=True), tone) for loss, name in losses)
    unit = w.roles.unit if metric.is_error else ""
    worse = wording.amount(losses[0][0], unit)
    if metric.key == "accuracy":
        worse = wording.amount(100 * losses[0][0], "percentage points", 1)
    scrambled = importance.scrambled(evaluation, losses[0][1], progress)
    clear = claims.verdict(*versus(evaluation, scrambled, metric, len(changes), progress)) == "better"
    said = (
        f"The most important feature is {wording.quoted(losses[0][1])}. "
        f"When it is shuffled, {fits.score_name(metric)} gets worse by {worse}."
    )
    return Panel(
        Claim(said if clear else "No feature is clearly important: the changes could be luck.", clear),
        (
            (
                Bars(
                    f"Feature importance (permutation) for {wording.quoted(model.label)}",
                    wording.with_unit(f"how much worse {metric.title} gets", unit),
                    bars,
                    id="importance",
                ),
            ),
        ),
        f"Each feature is shuffled {importance.REPEATS} times among the test rows. "
        "This shows what the model uses. It does not show a cause.",
    )


DETAILS = {
    "coefficients": coefficient_table,
    "strongest_words": strongest_words,
    "strongest_sentences": strongest_sentences.panel,
    "what_it_leans_on": leans_on,
    "training_against_test": train_and_test,
    "predicted_against_actual": mistakes.predicted_and_actual,
    "misses_by_size_of_target": mistakes.by_fifth,
    "confusion_matrix": classification.confusion,
    "roc_and_precision_recall": classification.curves,
    "worst_predictions": worst_predictions.panel,
    "where_text_helped_and_hurt": mistakes.helped_and_hurt,
    "scores_by_group": mistakes.by_group,
}


def _can_show(detail: str, model: Scored) -> bool:
    fitted = model.evaluation.models[0]
    linear = fitted.learned.weights is not None
    return {
        "coefficients": linear and any(block.explained for block in fitted.blocks),
        "strongest_words": linear and any(block.of_words for block in fitted.blocks),
        "strongest_sentences": model.recipe.explained_by_sentence,
        "what_it_leans_on": bool(fitted.blocks) and model.recipe.learner != "mean",
        "where_text_helped_and_hurt": model.recipe.has_text,
    }.get(detail, True)


def _model_for(w: Workspace, detail: str, progress: Progress) -> Scored:
    """Unless one is selected: the best model that has something to show for this detail."""
    model, compared = comparison.chosen(w, progress), comparison.compare(w, progress)
    if model.index == w.looking.model or _can_show(detail, model):
        return model
    able = [each for each in compared.models[1:] if _can_show(detail, each)]
    return comparison.foremost(w, replace(compared, models=(compared.models[0], *able))) if able else model


def _detail(w: Workspace) -> str:
    """Return the selected detail, or the first one if the selected one does not apply to this task."""
    return w.looking.detail if w.looking.detail in details_of(w) else details_of(w)[0]


def steps_to_show(w: Workspace, steps_shown: int, progress: Progress) -> int | None:
    """Show the worst predictions as their words are explained. No other detail has steps."""
    if _detail(w) != "worst_predictions":
        return None
    return worst_predictions.rows_to_show(_model_for(w, _detail(w), progress), steps_shown)


def study(w: Workspace, progress: Progress) -> Panel:
    detail = _detail(w)
    model = _model_for(w, detail, progress)
    if detail == "strongest_words" and model.recipe.explained_by_sentence and not model.recipe.has_vocabulary:
        detail = "strongest_sentences"
    panel = DETAILS[detail](w, model, progress)
    caution = cautions.caution_for(w, model.evaluation)
    if caution and cautions.withheld(model.evaluation):
        panel = (
            Panel(Claim(caution.text, False))
            if caution.leads and detail not in UNSCORED
            else replace(panel, warning=caution.text)
        )
    leaks = f"{wording.quoted(model.recipe.name)} leaks, so it may be worse than this in real use."
    return replace(panel, warning=leaks) if model.leaks else panel
