"""Inside the selected model, one detail at a time: what it learned and what it leans on."""

from dataclasses import replace

from cycleswap_gui.content.choices import details_of
from cycleswap_gui.engine.models import effects, importance, intervals
from cycleswap_gui.panel import Bar, Bars, Panel, Tone, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.models import coefficients, mistakes
from cycleswap_gui.workspace import Workspace

MOST_CHARTS = 3


def coefficient_table(w: Workspace, model: Scored, progress: Progress) -> Panel:
    grid = coefficients.grid(w, model.recipe, progress, intervals=True)
    fitted = fits.final(w, model.recipe, progress)
    found = coefficients.readings(w, model.recipe, fitted, progress)
    if not found:
        return Panel(f"{wording.quoted(model.label)} has no coefficients. See “What it leans on”.")
    held = wording.joined(list(dict.fromkeys(block.title for block in fitted.blocks)), 9)
    note = f"The model's columns: {held}. Each sentence holds all the others constant, and compares rows; it shows no cause."
    return Panel(wording.capital(coefficients.sentence(found[0], fitted.columns == 1)), ((grid,),), note)


def strongest_words(w: Workspace, model: Scored, progress: Progress) -> Panel:
    problem, fitted = tables.problem_of(w, progress), fits.final(w, model.recipe, progress)
    worded = [each for each in effects.effects(fitted) if each.block.of_words]
    if not worded:
        return Panel(
            f"{wording.quoted(model.label)} has no coefficient for single words. Choose a linear model with word columns."
        )
    block, values = worded[-1].block, worded[-1].values
    axis = (
        "coefficient" if problem.classes or fitted.logged else wording.with_unit("coefficient", w.roles.unit)
    )

    names = [f"towards {wording.quoted(name)}" for name in problem.classes]
    if len(values) == 1:
        names = names or [f"{way} {problem.target.title}" for way in ("lower", "higher")]
        ends = [(names[0], values[0], -1, ""), (names[1], values[0], 1, "")]
    else:
        first = problem.classes.index(w.looking.of_class) if w.looking.of_class in problem.classes else 0
        first = min(first, len(values) - MOST_CHARTS)
        ends = [(names[first + n], values[first + n], 1, f"class_{n + 1}") for n in range(MOST_CHARTS)]
    charts = [
        coefficients.word_bars(wording.capital(name), axis, block, weights, sign, model.leaks, id)
        for name, weights, sign, id in ends
    ]
    leaders = [
        f"{wording.quoted(each.bars[0].label)} ({end[0]})"
        for each, end in zip(charts, ends, strict=True)
        if each.bars
    ]
    said = f"The strongest words are {wording.joined(leaders)}." if leaders else "No word has any weight."
    return Panel(
        said,
        (tuple(charts),),
        "Words that always come together share their weight. Click a word to see its texts.",
    )


def train_and_test(w: Workspace, model: Scored, progress: Progress) -> Panel:
    metric = fits.metric_of(w)
    train, test = model.evaluation.train_score(metric), model.scores[metric.key]
    seen, unseen = fits.score_pair(w, metric, train, test)
    chance = intervals.margin(intervals.replicates(model.evaluation, metric, progress))
    learns = model.evaluation.models[0].columns and model.recipe.learner != "mean"
    wide = learns and fits.gain(metric, test, train) > max(chance, 0.2 * test if metric.is_error else 0.05)
    training: Tone = "sky"
    bars = tuple(
        Bar(
            f"{each.label}, {rows}",
            score,
            fits.score_text(metric, score),
            tone or fits.tone(w, each.recipe),
            key=each.index,
        )
        for each in comparison.compare(w, progress).models
        for rows, score, tone in (
            ("training", each.evaluation.train_score(metric), training),
            ("test", each.scores[metric.key], None),
        )
    )
    said = f"For {wording.quoted(model.label)}, {fits.score_name(metric)} is {seen} in training, and {unseen} on new rows."
    return Panel(
        said + (" It has memorised some noise." if wide else ""),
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
        "Only the test rows say how a model will do in use. A wide gap calls for a simpler model.",
    )


def leans_on(w: Workspace, model: Scored, progress: Progress) -> Panel:
    metric, evaluation = fits.metric_of(w), model.evaluation
    changes = importance.shuffled(evaluation, metric, progress)
    if not changes:
        return Panel(f"{wording.quoted(model.label)} reads no column, so it leans on nothing.")
    losses = sorted(
        ((-fits.gain(metric, 0, change), name) for name, change in changes.items()), reverse=True
    )[:14]
    tone: Tone = "leak" if model.leaks else "honest"
    bars = tuple(Bar(name, loss, wording.number(loss, signed=True), tone) for loss, name in losses)
    unit = w.roles.unit if metric.is_error else ""
    said = f"Shuffling {losses[0][1]} hurts most: "
    said += f"{fits.score_name(metric)} gets worse by {wording.amount(losses[0][0], unit)}."
    return Panel(
        said if losses[0][0] > 0 else "Shuffling no feature makes the score worse.",
        (
            (
                Bars(
                    f"Permutation importance for {wording.quoted(model.label)}",
                    wording.with_unit(f"worsening of {metric.title}", unit),
                    bars,
                    id="importance",
                ),
            ),
        ),
        f"Each feature is shuffled {importance.REPEATS} times among the test rows. "
        "This says what the model uses, and nothing about cause.",
    )


DETAILS = {
    "coefficients": coefficient_table,
    "strongest_words": strongest_words,
    "what_it_leans_on": leans_on,
    "training_against_test": train_and_test,
    "predicted_against_actual": mistakes.predicted_and_actual,
    "misses_by_size_of_target": mistakes.by_fifth,
    "confusion_matrix": mistakes.confusion,
    "roc_and_precision_recall": mistakes.curves,
    "where_text_helped_and_hurt": mistakes.helped_and_hurt,
    "scores_by_group": mistakes.by_group,
}


def study(w: Workspace, progress: Progress) -> Panel:
    model = comparison.chosen(w, progress)
    panel = DETAILS[w.looking.detail if w.looking.detail in details_of(w) else details_of(w)[0]](
        w, model, progress
    )
    return (
        replace(
            panel, warning=f"{wording.quoted(model.recipe.name)} leaks, so real use will be worse than this."
        )
        if model.leaks
        else panel
    )
