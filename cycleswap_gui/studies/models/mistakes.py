"""Inside the selected model: where its test rows go right and wrong."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sklearn.metrics import mean_absolute_percentage_error

from cycleswap_gui import cache
from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explaining import word_effects
from cycleswap_gui.engine.explaining.word_effects import Explanation
from cycleswap_gui.engine.models import metrics
from cycleswap_gui.engine.models.fitting import Evaluation, Model
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices, sampled
from cycleswap_gui.panel import (
    Bar,
    Bars,
    Claim,
    Evidence,
    Panel,
    Passage,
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
from cycleswap_gui.studies.prediction import word_highlights
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.models import without_text

EXAMPLES, MARKS = 12, 5
MOST_GROUPS = 12


def by_row(evaluation: Evaluation, for_scoring: bool = False) -> Floats:
    """Predictions at the table's own row numbers. With `for_scoring`, they are as a metric reads them."""
    placed = np.full((len(evaluation.problem.table), *evaluation.predicted.shape[1:]), np.nan)
    placed[evaluation.rows] = evaluation.for_scoring if for_scoring else evaluation.predicted
    return placed


def predicted_and_actual(w: Workspace, model: Scored, progress: Progress) -> Panel:
    problem, rows = model.evaluation.problem, model.evaluation.rows
    y, predicted, shown = problem.y, by_row(model.evaluation), sampled(rows, tables.MOST_POINTS)
    ends, title = (
        np.array([y[shown].min(), y[shown].max()]),
        wording.with_unit(problem.target.title, w.roles.unit),
    )
    plot = Plot(
        f"{wording.quoted(model.label)} on test rows",
        f"actual {title}",
        f"predicted {title}",
        (
            Series("test rows", y[shown], predicted[shown], fits.tone(w, model.recipe), rows=shown),
            Series("perfect", ends, ends, "baseline", "dashed"),
        ),
        id="scatter",
    )
    half, most = (
        wording.amount(q, w.roles.unit) for q in np.quantile(np.abs(y - predicted)[rows], [0.5, 0.9])
    )
    return Panel(
        f"Half of the predictions are within {half} of the actual value. 9 in 10 are within {most}.",
        ((plot,),),
        hint="Click a point to read its text.",
    )


def by_fifth(w: Workspace, model: Scored, progress: Progress) -> Panel:
    problem, y = model.evaluation.problem, model.evaluation.problem.y
    groups = tables.target_groups(problem, model.evaluation.rows, w.roles.unit)
    sides: list[tuple[str, Floats, Tone]] = [
        ("with text" * model.recipe.has_text, by_row(model.evaluation), fits.tone(w, model.recipe))
    ]
    if model.recipe.has_text:
        plain = fits.tested(w, without_text(model.recipe, False), progress)
        sides.insert(0, ("no text", by_row(plain), "baseline"))

    def chart(
        id: str, axis: str, score: Callable[[Floats, Floats], float], show: Callable[[float], str]
    ) -> Bars:
        bars = [
            Bar(
                ", ".join(filter(None, [name, side])),
                (value := score(y[rows], predicted[rows])),
                show(value),
                tone,
                evidence=Evidence(f"Test rows where {wording.quoted(problem.target.title)} is {name}", rows),
            )
            for name, rows in groups
            for side, predicted, tone in sides
        ]
        return Bars(tr(id), axis, tuple(bars), id=id)

    charts = [chart("rmse", wording.with_unit("RMSE", w.roles.unit), metrics.rmse, wording.number)]
    name, rows = groups[0]
    note = "The test rows are grouped by their actual target."
    if y[model.evaluation.rows].all():
        charts.append(
            chart(
                "mape",
                "average error (%)",
                lambda a, b: 100 * mean_absolute_percentage_error(a, b),
                lambda v: wording.percent(v / 100),
            )
        )
        misses = [
            wording.percent(mean_absolute_percentage_error(y[rows], predicted[rows]))
            for _, predicted, _ in sides
        ]
    else:
        misses = [
            wording.amount(metrics.rmse(y[rows], predicted[rows]), w.roles.unit) for _, predicted, _ in sides
        ]
        note += " There is no MAPE, because some targets are 0."
    said = (
        f"For the lowest targets ({name}), the error is {misses[-1]}."
        + f" With no text, it is {misses[0]}." * (len(misses) > 1)
    )
    return Panel(said, (tuple(charts),), note)


def _misses(problem: Problem, predicted: Floats, rows: Indices) -> Floats:
    """The size of each miss; for classes, the chance that was not given to the true class."""
    return (
        1 - predicted[rows, problem.y[rows]] if problem.classes else np.abs(problem.y[rows] - predicted[rows])
    )


def worst_rows(evaluation: Evaluation) -> Indices:
    """The test rows with the largest errors. For classes, those where a wrong class was the most certain."""
    problem, rows, predicted = evaluation.problem, evaluation.rows, evaluation.predicted
    if problem.classes:
        decided = evaluation.decided
        sizes = np.where(decided == problem.y[rows], 0, predicted[np.arange(len(rows)), decided])
    else:
        sizes = np.abs(problem.y[rows] - predicted).round(9)
    order = np.argsort(-sizes, kind="stable")[:EXAMPLES]
    return rows[order[sizes[order] > 0]]


@cached
def _explained(
    model: Model, problem: Problem, row: int, output: int, progress: Progress
) -> list[Explanation]:
    return word_effects.explain(model, problem.inputs, row, output, progress)


def worst(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Each row is explained by the model that was tested on it. Where that is slow, the marks come row by row."""
    evaluation, problem, predicted = model.evaluation, model.evaluation.problem, by_row(model.evaluation)
    rows, name, passages, waiting, worked = (
        worst_rows(evaluation),
        wording.quoted(model.label),
        [],
        False,
        False,
    )
    if not len(rows):
        return Panel(f"{name} makes no mistake on the test rows.")

    scored = by_row(evaluation, for_scoring=True)

    def answers(row: int) -> tuple[str, str]:
        if not problem.classes:
            return wording.change(predicted[row], problem.y[row], w.roles.unit)
        decided = scored[row].argmax()
        said, actual = (wording.quoted(problem.classes[n]) for n in (decided, problem.y[row]))
        return f"{said} with a probability of {wording.percent(predicted[row, decided])}", actual

    for row in rows.tolist():
        fitted = next(
            m for m, fold in zip(evaluation.models, evaluation.folds, strict=True) if row in fold.test
        )
        question = (fitted, problem, row, int(scored[row].argmax()))
        sources, known = fitted.reads(texts=True) or [problem.text()], cache.holds(_explained, *question)
        texts = [Explanation(source, source.values[row], ()) for source in sources]
        if known or not (worked and fitted.plan.recipe.is_slow):
            texts, worked = _explained(*question, progress) or texts, worked or not known
        else:
            waiting = True
        caption = "Row {:,} · predicted {} · actual {}".format(problem.table.row_numbers[row], *answers(row))
        found = [
            word_highlights.marked(w, each, each.column.title * (len(texts) > 1), MARKS) for each in texts
        ]
        found.insert(0, Passage("", "") if len(texts) > 1 else found.pop())
        passages += [
            replace(found[0], caption=caption, link=evidence.leave_out(w, problem.table, row)),
            *found[1:],
        ]
    return Panel(
        "In its worst mistake, {} predicts {}. The actual value of {title} is {}.".format(
            name, *answers(rows[0]), title=wording.quoted(problem.target.title)
        ),
        (
            (
                Passages(
                    f"The {len(rows)} worst predictions on test rows" if len(rows) > 1 else "",
                    tuple(passages),
                    id="worst",
                ),
            ),
        ),
        word_highlights.legend(problem, evaluation.models[0]) if model.recipe.has_text else "",
        partial=waiting,
    )


def helped_and_hurt(w: Workspace, model: Scored, progress: Progress) -> Panel:
    if not model.recipe.has_text:
        return Panel(f"{wording.quoted(model.label)} reads no text. Choose a model that does.")
    problem, rows = model.evaluation.problem, model.evaluation.rows
    corpus = problem.corpus(progress, model.recipe.archived)
    plain, mine = (
        by_row(fits.tested(w, without_text(model.recipe, bool(problem.classes)), progress)),
        by_row(model.evaluation),
    )
    before, after = _misses(problem, plain, rows), _misses(problem, mine, rows)
    gains = np.where(np.abs(before - after) > 1e-7 * problem.y[rows].std(), before - after, 0)

    def passages(title: str, sign: int) -> Passages:
        found = []
        for row in rows[
            [n for n in np.argsort(-sign * gains, kind="stable")[:EXAMPLES] if sign * gains[n] > 0]
        ]:
            if problem.classes:
                change = "probability of that class {} → {}".format(
                    *(wording.percent(p[row, problem.y[row]]) for p in (plain, mine))
                )
            else:
                change = "predicted {} → {}".format(*wording.change(plain[row], mine[row], w.roles.unit))
            found.append(
                evidence.excerpt(
                    f"{tables.target_text(w, problem, row)} · {change}", corpus.at(row), most=300
                )
            )
        return Passages(title, tuple(found), id="helped" if sign > 0 else "hurt")

    blank = corpus.lengths(progress)[rows] == 0
    note = "Each arrow goes from the prediction with no text to the prediction with text. No test row has a blank text."
    if blank.any():
        misses = before[blank].mean(), after[blank].mean()
        old, new = map(wording.percent, misses) if problem.classes else wording.change(*misses, w.roles.unit)
        note = f"{wording.counted(int(blank.sum()), 'test row has', 'test rows have')} a blank text. "
        note += f"Their average error goes from {old} to {new}."
    said = f"The text makes {wording.percent((gains > 0).mean())} of the test predictions better, "
    said += f"and {wording.percent((gains < 0).mean())} worse."
    found = comparison.judgement(w, comparison.compare(w, progress), model, progress)
    said += " In total, it does not clearly help." * (found.verdict != "better")
    return Panel(
        Claim(said, found.verdict == "better"),
        ((passages("Where the text helped most", 1), passages("Where the text added most error", -1)),),
        note,
    )


def by_group(w: Workspace, model: Scored, progress: Progress) -> Panel:
    problem, metric = model.evaluation.problem, fits.metric_of(w)
    name = words_with_no_rating.by_column(w, problem) or w.roles.group
    if not name:
        return Panel("Choose a column that puts the rows in groups.")
    column, predicted = problem.table[name], by_row(model.evaluation, for_scoring=True)
    groups = tables.column_groups(column, model.evaluation.rows, MOST_GROUPS)
    bars = [
        Bar(
            f"{level} ({len(rows):,})",
            (score := metric.score(problem.y[rows], predicted[rows])),
            fits.score_text(metric, score),
            fits.tone(w, model.recipe),
            evidence=Evidence(
                f"Test rows where {wording.quoted(column.title)} is {wording.quoted(level)}", rows
            ),
        )
        for level, rows in groups
    ]
    rows, overall = (
        model.evaluation.rows,
        metric.score(problem.y[model.evaluation.rows], model.evaluation.for_scoring),
    )
    members = np.column_stack([np.isin(rows, each) for _, each in groups]).astype(float)
    errors = (
        problem.y[rows] != predicted[rows].argmax(axis=1)
        if problem.classes
        else claims.upper_half(_misses(problem, predicted, rows))
    )
    gaps = np.nan_to_num([metric.gain(bar.value, overall) for bar in bars])
    gaps *= claims.leanings(members, errors) * gaps > 0
    said = "No group is clearly different: the differences could be luck."
    if gaps.any():
        n = int(gaps.argmax() if gaps.max() > 0 else gaps.argmin())
        own, whole = fits.score_pair(w, metric, bars[n].value, overall)
        said = f"The model does {'worse' if gaps[n] > 0 else 'better'} for {wording.quoted(groups[n][0])}: "
        said += f"{fits.score_name(metric)} is {own}. For all test rows, it is {whole}."
    chart = Bars(
        f"{metric.title} of {wording.quoted(model.label)} by {wording.quoted(column.title)} (test rows)",
        fits.axis(w, metric),
        tuple(bars),
        id="groups",
    )
    return Panel(
        Claim(said, gaps.any()),
        ((chart,),),
        f"At most the {MOST_GROUPS} largest groups are shown. Small groups can differ by luck alone.",
    )
