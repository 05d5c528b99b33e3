"""The scorers side by side: against the data's target, and on the hard cases."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.sentiment.vader import NEUTRAL_WITHIN, POLARITIES
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Evidence, Grid, Panel, tr, wording
from cycleswap_gui.panel.labels import find
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.lexicon import fit_to_this_data
from cycleswap_gui.workspace import Recipe, Scorer, Workspace

LEARNED = tr("learned_words")
SCORERS: tuple[Scorer, ...] = ("stock vader", "vader", "counting", "counting with negation")


def scorings(w: Workspace) -> list[Scoring]:
    return list(dict.fromkeys(Scoring.of(scorer, w.lexicon) for scorer in SCORERS))


def polarities(scores: Floats, within: float = NEUTRAL_WITHIN) -> Indices:
    """Each score's place in POLARITIES."""
    return 1 + (scores >= within).astype(np.intp) - (scores <= -within)


def spearman(x: Floats, y: Floats) -> float:
    return float(spearmanr(x, y).statistic) if np.ptp(x) and np.ptp(y) else np.nan


def words_alone(w: Workspace) -> Recipe:
    return Recipe(tfidf=True, without=w.roles.others)


@dataclass(frozen=True, eq=False)
class _Verdicts:
    """A scorer's value for each table row, at `rows`. For classes, the value is a place in `names`."""

    rows: Indices
    values: Floats | Indices
    names: tuple[str, ...] = POLARITIES

    def cross_table(self, problem: Problem) -> Indices:
        table = np.zeros((len(problem.classes), len(self.names)), np.intp)
        np.add.at(table, (problem.y[self.rows], self.values[self.rows].astype(np.intp)), 1)
        return table

    def agreement(self, problem: Problem) -> float:
        if not problem.classes:
            return spearman(self.values[self.rows].astype(float), problem.y[self.rows])
        return float(self.cross_table(problem).max(axis=0).sum() / len(self.rows))


def study(w: Workspace, progress: Progress) -> Panel:
    problem = tables.problem_of(w, progress)
    corpus, classes = problem.corpus(progress), problem.classes
    found, warning = (
        {},
        fit_to_this_data.NOT_ENGLISH if fit_to_this_data.mostly_foreign(problem, progress) else "",
    )
    for scoring in scorings(w):
        scores = scoring.column(corpus, progress)
        found[scoring.title] = _Verdicts(problem.rows, polarities(scores) if classes else scores)
    try:
        learned = fits.validated(w, words_alone(w), progress, all_rows=True)
    except UserError as error:
        warning = f"No words could be learned. {error}"
    else:
        values = np.zeros(len(problem.table), np.intp if classes else float)
        values[learned.rows] = learned.predicted.argmax(axis=1) if classes else learned.predicted
        found[LEARNED] = _Verdicts(learned.rows, values, classes)

    agreement = {name: verdicts.agreement(problem) for name, verdicts in found.items()}
    show: Callable[[float], str] = wording.percent if classes else lambda value: wording.number(value, 2)
    best = max(
        (name for name in found if name != LEARNED), key=lambda name: np.nan_to_num(agreement[name], nan=-2)
    )
    place = find(w.looking.scorer, found)
    chosen = best if place is None else list(found)[place]
    bars = [Bar(name, value, show(value), key=name) for name, value in agreement.items()]
    target, verdicts = problem.target.title, found[chosen]
    detail: Grid | Bars
    if classes:
        majority = np.bincount(problem.y[problem.rows]).max() / len(problem.rows)
        bars.insert(0, Bar(tr("always_the_commonest_class"), majority, show(majority), "baseline"))
        top = Bars(
            "Rows sorted rightly, if each verdict is read as its commonest class",
            "share of rows",
            tuple(bars),
            chosen,
            id="agreement",
        )
        said = (
            f"The best lexicon, {wording.quoted(best)}, can sort {show(agreement[best])} of the rows rightly."
        )
        detail = Grid(
            f"{wording.capital(target)} (rows) against the verdict of {wording.quoted(chosen)}",
            (
                target,
                *(
                    f"{name}\nread as {classes[n]}"
                    for name, n in zip(
                        verdicts.names, verdicts.cross_table(problem).argmax(axis=0), strict=True
                    )
                ),
            ),
            [
                (name, *(wording.whole(n) for n in row))
                for name, row in zip(classes, verdicts.cross_table(problem), strict=True)
            ],
            frozenset(range(1, len(verdicts.names) + 1)),
            evidence=[
                Evidence(name, verdicts.rows[problem.y[verdicts.rows] == n]) for n, name in enumerate(classes)
            ],
            id="verdicts",
        )
    else:
        top = Bars(f"Agreement with {target}", "Spearman correlation", tuple(bars), chosen, id="agreement")
        said = f"The best lexicon, {wording.quoted(best)}, follows {target} with a correlation of {show(agreement[best])}."
        if np.isnan(agreement[best]):
            said = "Every lexicon gives all these texts the same score."
        groups = tables.target_groups(problem, verdicts.rows, w.roles.unit)
        detail = fit_to_this_data.mean_bars(
            "target",
            target,
            verdicts.values.astype(float),
            groups,
            f"mean score from {wording.quoted(chosen)}",
        )
    if LEARNED in found:
        said += f" Words learned from this data reach {show(agreement[LEARNED])}."
    note = "On all rows. Each text's learned score comes from a model that never saw it. Select a bar for its details."
    return Panel(said, ((top,), (detail,)), note, warning=warning)
