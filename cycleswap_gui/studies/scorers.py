"""The scorers side by side: against the data's target, and on the hard cases."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from cycleswap_gui import catalog
from cycleswap_gui.engine import text
from cycleswap_gui.engine.corpus import Corpus
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.models.fitting import Evaluation, evaluate
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.sentiment.vader import NEUTRAL_WITHIN, POLARITIES
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.studies import fits, mismatch, tables, wording
from cycleswap_gui.studies.figures import Bar, Bars, Evidence, Grid, Panel
from cycleswap_gui.workspace import Recipe, Scorer, Workspace

LEARNED = "Learned words"
SCORERS: tuple[Scorer, ...] = ("stock vader", "vader", "counting", "counting with negation")


def scorings(w: Workspace) -> list[Scoring]:
    return list(dict.fromkeys(Scoring.of(scorer, w.lexicon) for scorer in SCORERS))


def signs(scores: Floats, within: float = NEUTRAL_WITHIN) -> Indices:
    """Each score's place in POLARITIES."""
    return 1 + (scores >= within).astype(np.intp) - (scores <= -within)


def spearman(x: Floats, y: Floats) -> float:
    return float(np.corrcoef(rankdata(x), rankdata(y))[0, 1]) if np.ptp(x) and np.ptp(y) else np.nan


def _words_alone(w: Workspace) -> Recipe:
    return Recipe(tfidf=True, without=w.roles.others)


def _cross_fitted(w: Workspace, problem: Problem, progress: Progress) -> Evaluation:
    plan = fits.plan_of(w, _words_alone(w))
    return tables.remembered(
        w,
        ("cross-fitted", problem, plan),
        lambda: evaluate(problem, plan, fits.inner_folds(w, problem.rows, progress), progress),
        progress,
    )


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


def against_target(w: Workspace, progress: Progress) -> Panel:
    problem = tables.problem_of(w, progress)
    corpus, classes = problem.inputs(False, progress).corpus, problem.classes
    found, warning = {}, mismatch.NOT_ENGLISH if mismatch.mostly_foreign(problem, progress) else ""
    for scoring in scorings(w):
        scores = scoring.column(corpus, progress)
        found[scoring.title] = _Verdicts(problem.rows, signs(scores) if classes else scores)
    try:
        learned = _cross_fitted(w, problem, progress)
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
    chosen = w.looking.scorer if w.looking.scorer in found else best
    bars = [Bar(name, value, show(value), key=name) for name, value in agreement.items()]
    target, verdicts = problem.target.title, found[chosen]
    detail: Grid | Bars
    if classes:
        majority = np.bincount(problem.y[problem.rows]).max() / len(problem.rows)
        bars.insert(0, Bar("Always the commonest class", majority, show(majority), "baseline"))
        top = Bars(
            "Rows sorted rightly, if each verdict is read as its commonest class",
            "share of rows",
            tuple(bars),
            chosen,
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
                (name, *(f"{n:,}" for n in row))
                for name, row in zip(classes, verdicts.cross_table(problem), strict=True)
            ],
            frozenset(range(1, len(verdicts.names) + 1)),
            evidence=[
                Evidence(name, verdicts.rows[problem.y[verdicts.rows] == n]) for n, name in enumerate(classes)
            ],
        )
    else:
        top = Bars(f"Agreement with {target}", "Spearman correlation", tuple(bars), chosen)
        said = f"The best lexicon, {wording.quoted(best)}, follows {target} with a correlation of {show(agreement[best])}."
        if np.isnan(agreement[best]):
            said = "Every lexicon gives all these texts the same score."
        groups = tables.target_groups(problem, verdicts.rows)
        detail = mismatch.mean_bars(
            target, verdicts.values.astype(float), groups, f"mean score from {wording.quoted(chosen)}"
        )
    if LEARNED in found:
        said += f" Words learned from this data reach {show(agreement[LEARNED])}."
    note = "On all rows. Each text's learned score comes from a model that never saw it. Select a bar for its details."
    return Panel(said, ((top,), (detail,)), note, warning=warning)


def _learned_scores(w: Workspace, corpus: Corpus, progress: Progress) -> Floats:
    """How far the texts' words push towards the good end of the target."""
    problem, model = tables.problem_of(w, progress), fits.fitted(w, _words_alone(w), progress)
    assert model.learned.weights is not None
    weights = model.learned.weights
    favour = mismatch.favour(problem, model.train, progress)
    direction = favour[-len(weights) :] @ weights
    return design(model.blocks, Inputs(corpus, {}), np.arange(len(corpus.of_row)), progress) @ direction


def hard_cases(w: Workspace, progress: Progress) -> Panel:
    cases = catalog.hard_cases(w)
    counted = np.array([bool(case.text.strip()) for case in cases], bool)
    if not cases:
        return Panel("The list is empty. Add a sentence that you think will fool a scorer.")
    corpus = Corpus([text.plain(case.text) for case in cases])
    verdicts = {scoring.title: signs(scoring.column(corpus, progress)) for scoring in scorings(w)}
    warning = ""
    try:
        verdicts[LEARNED] = signs(_learned_scores(w, corpus, progress), 1e-9)
    except UserError as error:
        warning = f"No words could be learned from this data. {error}"
    intended, total = np.array([POLARITIES.index(case.intended) for case in cases]), int(counted.sum())
    right = {name: int((said == intended)[counted].sum()) for name, said in verdicts.items()}
    bars = tuple(
        Bar(name, 100 * count / max(total, 1), f"{count} of {total}") for name, count in right.items()
    )
    commonest = np.bincount(intended[counted], minlength=3)
    always = Bar(
        f"Always “{POLARITIES[commonest.argmax()]}”",
        100 * commonest.max() / max(total, 1),
        f"{commonest.max()} of {total}",
        "baseline",
    )
    rows = [
        (
            case.text,
            case.intended,
            *(
                "✓" if said[n] == intended[n] else f"✗\u00a0{POLARITIES[said[n]]}"
                for said in verdicts.values()
            ),
        )
        for n, case in enumerate(cases)
    ]
    grid = Grid(
        "",
        (
            "Sentence",
            "Meant as",
            *(verdicts),
        ),
        rows,
        wide=0,
        wrap=True,
        keys=range(len(cases)),
        selected=min(w.looking.hard_case, len(cases) - 1),
    )
    best = max(right, key=right.__getitem__)
    return Panel(
        f"The best scorer, {wording.quoted(best)}, gets {right[best]} of {total} right. "
        f"{always.label} gets {commonest.max()}.",
        ((Bars("Cases that each scorer gets right (%)", "", (always, *bars)),), (grid,)),
        "The sentences that come with the app are model-labelled. The learned words come from the current data.",
        heights=(2, 3),
        warning=warning,
    )
