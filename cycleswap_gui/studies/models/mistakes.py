"""Inside the selected model: how large its errors on the test rows are, and which rows have them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.metrics import mean_absolute_percentage_error

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.models import metrics
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices, sampled
from cycleswap_gui.panel import (
    Bar,
    Bars,
    Claim,
    Evidence,
    Lazy,
    Panel,
    Passages,
    Plot,
    Series,
    Tone,
    tr,
    wording,
)
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, evidence, fits, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.lexicon import words_with_no_rating
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.models import without_text

MOST_EXAMPLES = 12
MOST_CHARACTERS_OF_AN_EXAMPLE = 300
MOST_GROUPS = 12
ROUNDING_ERROR = 1e-7
"""A change in an error under this share of the target's standard deviation counts as no change."""


def by_row(evaluation: Evaluation, for_scoring: bool = False) -> Floats:
    """Return the predictions at their rows' places in the table, with NaN in the rows that were not tested.

    With `for_scoring`, they are as a metric reads them: each probability is multiplied by its class's weight.
    """
    placed = np.full((len(evaluation.problem.table), *evaluation.predicted.shape[1:]), np.nan)
    placed[evaluation.rows] = evaluation.for_scoring if for_scoring else evaluation.predicted
    return placed


def _absolute_errors(problem: Problem, predicted: Floats, rows: Indices) -> Floats:
    """Return each row's absolute error; for classes, the probability that was not given to the true class."""
    if problem.classes:
        return 1 - predicted[rows, problem.y[rows]]
    return np.abs(problem.y[rows] - predicted[rows])


def predicted_and_actual(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Plot each test row's prediction against its actual value."""
    problem = model.evaluation.problem
    predicted = by_row(model.evaluation)
    shown = sampled(model.evaluation.rows, tables.MOST_POINTS)
    actual = problem.y[shown]
    ends = np.array([actual.min(), actual.max()])
    target = wording.with_unit(problem.target.title, w.roles.unit)
    rows = Lazy(shown, lambda row: Evidence("This row", np.array([row]), by_test_error=True))
    plot = Plot(
        f"{wording.quoted(model.label)} on test rows",
        f"actual {target}",
        f"predicted {target}",
        (
            Series("test rows", actual, predicted[shown], fits.tone(w, model.recipe), evidence=rows),
            Series("perfect", ends, ends, "baseline", "dashed"),
        ),
        id="scatter",
    )
    errors = _absolute_errors(problem, predicted, model.evaluation.rows)
    half, most = (wording.amount(error, w.roles.unit) for error in np.quantile(errors, [0.5, 0.9]))
    return Panel(
        f"Half of the predictions are within {half} of the actual value. 9 in 10 are within {most}.",
        ((plot,),),
        hint="Click a point to read its text.",
    )


class _Version(NamedTuple):
    """A model with its text or without it, and its predictions by row."""

    name: str
    predicted: Floats
    tone: Tone


def _versions(w: Workspace, model: Scored, progress: Progress) -> list[_Version]:
    """Return the model with no text and then with text; or only itself, with no name, if it reads no text."""
    tone = fits.tone(w, model.recipe)
    if not model.recipe.has_text:
        return [_Version("", by_row(model.evaluation), tone)]
    no_text = fits.tested(w, without_text(model.recipe, False), progress)
    return [
        _Version("no text", by_row(no_text), "baseline"),
        _Version("with text", by_row(model.evaluation), tone),
    ]


def by_fifth(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show the RMSE and the MAPE in each fifth of the target, since the same error matters more for a low target."""
    problem = model.evaluation.problem
    y = problem.y
    groups = tables.target_groups(problem, model.evaluation.rows, w.roles.unit)
    versions = _versions(w, model, progress)

    def chart(
        id: str, axis: str, score: Callable[[Floats, Floats], float], show: Callable[[float], str]
    ) -> Bars:
        """Return a bar for each group and version, with this score."""
        bars = []
        for group, rows in groups:
            texts = Evidence(f"Test rows where {wording.quoted(problem.target.title)} is {group}", rows)
            for version in versions:
                label = f"{group}, {version.name}" if version.name else group
                value = score(y[rows], version.predicted[rows])
                bars.append(Bar(label, value, show(value), version.tone, evidence=texts))
        return Bars(tr(id), axis, tuple(bars), id=id)

    def mape(actual: Floats, predicted: Floats) -> float:
        return 100 * float(mean_absolute_percentage_error(actual, predicted))

    def as_percent(value: float) -> str:
        return wording.percent(value / 100)

    charts = [chart("rmse", wording.with_unit("RMSE", w.roles.unit), metrics.rmse, wording.number)]
    note = "The test rows are grouped by their actual target."
    lowest, rows = groups[0]
    if y[model.evaluation.rows].all():
        charts.append(chart("mape", "average error (%)", mape, as_percent))
        errors = [as_percent(mape(y[rows], version.predicted[rows])) for version in versions]
    else:
        note += " There is no MAPE, because some targets are 0."
        errors = [
            wording.amount(metrics.rmse(y[rows], version.predicted[rows]), w.roles.unit)
            for version in versions
        ]

    headline = f"For the lowest targets ({lowest}), the error is {errors[-1]}."
    if model.recipe.has_text:
        headline += f" With no text, it is {errors[0]}."
    return Panel(headline, (tuple(charts),), note)


def _change_text(w: Workspace, problem: Problem, row: int, no_text: Floats, with_text: Floats) -> str:
    """Return how the text changes the prediction for one row."""
    if problem.classes:
        before = wording.percent(no_text[row, problem.y[row]])
        after = wording.percent(with_text[row, problem.y[row]])
        return f"probability of that class {before} → {after}"
    old, new = wording.change(no_text[row], with_text[row], w.roles.unit)
    return f"predicted {old} → {new}"


def _blank_texts_note(w: Workspace, problem: Problem, before: Floats, after: Floats) -> str:
    """Return what the text model does to rows with a blank text, given their errors without it and with it."""
    if not len(before):
        return (
            "Each arrow goes from the prediction with no text to the prediction with text. "
            "No test row has a blank text."
        )
    old: str
    new: str
    if problem.classes:
        old = wording.percent(before.mean())
        new = wording.percent(after.mean())
    else:
        old, new = wording.change(before.mean(), after.mean(), w.roles.unit)
    rows_have = wording.counted(len(before), "test row has", "test rows have")
    return f"{rows_have} a blank text. Their average error goes from {old} to {new}."


def helped_and_hurt(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show the test rows whose error the text reduces most, and those whose error it increases most."""
    if not model.recipe.has_text:
        return Panel(f"{wording.quoted(model.label)} reads no text. Choose a model that does.")
    problem = model.evaluation.problem
    rows = model.evaluation.rows
    corpus = problem.corpus(progress, model.recipe.archived)
    no_text = by_row(fits.tested(w, without_text(model.recipe, bool(problem.classes)), progress))
    with_text = by_row(model.evaluation)
    before = _absolute_errors(problem, no_text, rows)
    after = _absolute_errors(problem, with_text, rows)
    gains = np.where(np.abs(before - after) > ROUNDING_ERROR * problem.y[rows].std(), before - after, 0)

    def examples(id: str, title: str, sizes: Floats) -> Passages:
        """Return the texts of the rows with the largest positive sizes."""
        largest = np.argsort(-sizes, kind="stable")[:MOST_EXAMPLES]
        passages = []
        for row in rows[largest[sizes[largest] > 0]]:
            change = _change_text(w, problem, row, no_text, with_text)
            caption = f"{tables.target_text(w, problem, row)} · {change}"
            passages.append(evidence.excerpt(caption, corpus.at(row), most=MOST_CHARACTERS_OF_AN_EXAMPLE))
        return Passages(title, tuple(passages), id=id)

    better = wording.percent((gains > 0).mean())
    worse = wording.percent((gains < 0).mean())
    headline = f"The text makes {better} of the test predictions better, and {worse} worse."
    helps = comparison.judgement(w, comparison.compare(w, progress), model, progress).verdict == "better"
    if not helps:
        headline += " In total, it does not clearly help."
    helped = examples("helped", "Where the text helped most", gains)
    hurt = examples("hurt", "Where the text added most error", -gains)
    is_blank = corpus.lengths(progress)[rows] == 0
    note = _blank_texts_note(w, problem, before[is_blank], after[is_blank])
    return Panel(Claim(headline, helps), ((helped, hurt),), note)


def _clear_losses(evaluation: Evaluation, groups: list[Indices], losses: Floats) -> Floats:
    """Return `losses`, with 0 for each group whose difference could be luck.

    A loss is how much worse a group's score is than that of all test rows. It is clear if the group has more of the
    bad rows than luck would give (or fewer, for a negative loss), by Fisher's exact test. A bad row has the wrong
    class, or an error in the upper half.
    """
    problem = evaluation.problem
    rows = evaluation.rows
    if problem.classes:
        is_bad = problem.y[rows] != evaluation.decided
    else:
        is_bad = claims.upper_half(_absolute_errors(problem, by_row(evaluation, for_scoring=True), rows))
    members = np.column_stack([np.isin(rows, group) for group in groups]).astype(float)
    directions = claims.fisher_directions(members, is_bad)
    return np.where(directions * losses > 0, losses, 0)


def by_group(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show the score in each of the largest groups of a column, and name a group that clearly differs."""
    evaluation = model.evaluation
    problem = evaluation.problem
    name = words_with_no_rating.by_column(w, problem) or w.roles.group
    if not name:
        return Panel("Choose a column that puts the rows in groups.")

    metric = fits.metric_of(w)
    title = wording.quoted(problem.table[name].title)
    predicted = by_row(evaluation, for_scoring=True)
    groups = tables.column_groups(problem.table[name], evaluation.rows, MOST_GROUPS)
    bars = [
        fits.score_bar(
            metric,
            f"{level} ({len(rows):,})",
            metric.score(problem.y[rows], predicted[rows]),
            fits.tone(w, model.recipe),
            evidence=Evidence(f"Test rows where {title} is {wording.quoted(level)}", rows),
        )
        for level, rows in groups
    ]

    overall = metric.score(problem.y[evaluation.rows], evaluation.for_scoring)
    losses = np.nan_to_num([metric.gain(bar.value, overall) for bar in bars])
    losses = _clear_losses(evaluation, [rows for _, rows in groups], losses)
    headline = "No group is clearly different: the differences could be luck."
    if losses.any():
        is_worse = losses.max() > 0
        place = int(losses.argmax() if is_worse else losses.argmin())
        of_group, of_all = fits.score_pair(w, metric, bars[place].value, overall)
        headline = (
            f"The model does {'worse' if is_worse else 'better'} for {wording.quoted(groups[place][0])}: "
            f"{fits.score_name(metric)} is {of_group}. For all test rows, it is {of_all}."
        )
    chart = Bars(
        f"{metric.title} of {wording.quoted(model.label)} by {title} (test rows)",
        fits.axis(w, metric),
        tuple(bars),
        id="groups",
    )
    return Panel(
        Claim(headline, losses.any()),
        ((chart,),),
        f"At most the {MOST_GROUPS} largest groups are shown. Small groups can differ by luck alone.",
    )
