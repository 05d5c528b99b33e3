"""The scorers side by side: against the data's target, and on the hard cases."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.sentiment.vader import NEUTRAL_WITHIN, POLARITIES
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Grid, Panel, Tone, tr, wording
from cycleswap_gui.panel.labels import find
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, leak_labels, one_text, tables
from cycleswap_gui.studies.lexicon import words_with_no_rating
from cycleswap_gui.workspace import Recipe, Scorer, Workspace
from cycleswap_gui.workspace.edits import shown_text_alone

LEARNED = tr("learned_words")
SCORERS: tuple[Scorer, ...] = ("stock vader", "vader", "counting", "counting with negation")
FOLDS = 5


def scorings(w: Workspace) -> list[Scoring]:
    return list(dict.fromkeys(Scoring.of(scorer, w.lexicon) for scorer in SCORERS))


def polarities(scores: Floats, within: float = NEUTRAL_WITHIN) -> Indices:
    """Each score's place in POLARITIES."""
    return 1 + (scores >= within).astype(np.intp) - (scores <= -within)


def words_alone(w: Workspace) -> Recipe:
    return shown_text_alone(w, tfidf=True, chinese_words=w.lexicon.chinese_words)


@dataclass(frozen=True, eq=False)
class _Verdicts:
    """A scorer's value for each table row, at `rows`. For classes, the value is a place in `names`."""

    rows: Indices
    values: Floats | Indices
    names: tuple[str, ...] = POLARITIES
    learned: bool = False

    def cross_table(self, problem: Problem, rows: Indices) -> Indices:
        table = pd.crosstab(problem.y[rows], self.values[rows].astype(np.intp))
        return table.reindex(
            index=range(len(problem.classes)), columns=range(len(self.names)), fill_value=0
        ).to_numpy()

    def predicted(self, problem: Problem) -> Indices:
        """A lexicon's verdict is read as the class that is commonest with it in the other folds."""
        values = self.values[self.rows].astype(np.intp)
        if not self.learned:
            folds = np.random.default_rng(0).permutation(len(values)) % FOLDS
            for fold in range(FOLDS):
                table = self.cross_table(problem, self.rows[folds != fold])
                read_as = np.where(table.any(axis=0), table.argmax(axis=0), table.sum(axis=1).argmax())
                values[folds == fold] = read_as[values[folds == fold]]
        return values

    def agreement(self, problem: Problem, picked_from: int) -> tuple[float, bool]:
        """Accuracy or Spearman's correlation, and whether it is more than luck."""
        y = problem.y[self.rows]
        if problem.classes:
            right = self.predicted(problem) == y
            return float(right.mean()), claims.more_often_right(
                right, y == np.bincount(y).argmax(), picked_from
            )
        x, y = rankdata(self.values[self.rows]), rankdata(y)
        if not (np.ptp(x) and np.ptp(y)):
            return np.nan, False
        # Each pair of rows meets twice in cross-validation, once in each role, which doubles the variance of luck.
        sign = claims.associations(x[:, None], y, picked_from, len(y) / (1 + self.learned))[0]
        return float(np.corrcoef(x, y)[0, 1]), bool(sign > 0 if self.learned else sign)


def _headline(problem: Problem, best: str, shown: dict[str, str], clear: dict[str, bool]) -> Claim:
    """The sentences are for classes or for a number."""
    if problem.classes:
        about = problem.classes[np.bincount(problem.y[problem.rows]).argmax()]
        none, found, learned = (
            "No {kind} is clearly more accurate than always guessing {about}.",
            "The best lexicon, {best}, is correct for {score} of the rows.",
            "Words learned from this data have an accuracy of {score}{doubt}.",
        )
    else:
        about = problem.target.title
        none, found, learned = (
            "No {kind} is clearly related to {about}.",
            "The best lexicon, {best}, has a correlation of {score} with {about}.",
            "Words learned from this data have a correlation of {score}{doubt}.",
        )
    names = {"about": wording.quoted(about), "best": wording.quoted(best)}
    if not any(clear.values()):
        return Claim(none.format(kind="scorer", **names), False)
    said = (found if clear[best] else none).format(kind="lexicon", score=shown[best], **names)
    if LEARNED in clear:
        said += " " + learned.format(
            score=shown[LEARNED], doubt=", which could be luck" * (not clear[LEARNED])
        )
    return Claim(said, True)


def study(w: Workspace, progress: Progress) -> Panel:
    problem = tables.problem_of(w, progress)
    corpus, classes = one_text.corpus(w, progress), problem.classes
    leak_labels.candidates(w, progress)
    leaks = leak_labels.reason(w, words_alone(w))
    found, warning = {}, "" if w.lexicon.own_lists else one_text.vader_warning(w, progress)
    for scoring in scorings(w):
        scores = scoring.column(corpus, progress)
        found[scoring.title] = _Verdicts(problem.rows, polarities(scores) if classes else scores)
    try:
        learned = fits.validated(w, words_alone(w), progress, all_rows=True)
    except UserError as error:
        warning = f"No words could be learned. {error}"
    else:
        values = np.zeros(len(problem.table), np.intp if classes else float)
        values[learned.rows] = learned.decided if classes else learned.predicted
        found[LEARNED] = _Verdicts(learned.rows, values, classes, True)
        warning = f"The learned words leak. {leaks} {warning}".strip() if leaks else warning

    results = {name: verdicts.agreement(problem, len(found)) for name, verdicts in found.items()}
    agreement, clear = {n: r[0] for n, r in results.items()}, {n: r[1] for n, r in results.items()}
    show: Callable[[float], str] = wording.percent if classes else lambda value: wording.number(value, 2)
    best = max(
        (name for name in found if name != LEARNED),
        key=lambda name: (clear[name], np.nan_to_num(abs(agreement[name]))),
    )
    place = find(w.looking.scorer, found)
    chosen = best if place is None else list(found)[place]
    shown = {name: show(value) for name, value in agreement.items()}
    tones: dict[str, Tone] = {name: "honest" if clear[name] else "baseline" for name in found}
    tones |= {LEARNED: "leak"} if leaks else {}
    bars = [Bar(name, agreement[name], shown[name], tones[name], key=name) for name in found]
    target, verdicts = problem.target.title, found[chosen]
    detail: Grid | Bars
    if classes:
        majority = np.bincount(problem.y[problem.rows]).max() / len(problem.rows)
        bars.insert(0, Bar(tr("always_the_commonest_class"), majority, show(majority), "baseline"))
        title, axis = "Accuracy", "share of rows"
        table = verdicts.cross_table(problem, verdicts.rows)
        detail = Grid(
            f"What {wording.quoted(chosen)} says for each class of {wording.quoted(target)}",
            (target, *verdicts.names),
            [(name, *(wording.whole(n) for n in row)) for name, row in zip(classes, table, strict=True)],
            frozenset(range(1, len(verdicts.names) + 1)),
            evidence=[
                Evidence(name, verdicts.rows[problem.y[verdicts.rows] == n]) for n, name in enumerate(classes)
            ],
            id="verdicts",
        )
    else:
        title, axis = f"Correlation with {wording.quoted(target)}", "Spearman correlation"
        groups = tables.target_groups(problem, verdicts.rows, w.roles.unit)
        what = f"average score from {wording.quoted(chosen)}"
        detail = words_with_no_rating.mean_bars("target", target, verdicts.values.astype(float), groups, what)
    note = (
        f"{one_text.note(w)}All rows are used. For “{LEARNED}”, each text is scored by a model that was not trained on it. "
        + "A lexicon says positive, neutral or negative. Each answer counts as its most common class in the other rows. "
        * bool(classes)
        + "A grey bar could be luck. " * (not all(clear.values()))
    )
    return Panel(
        _headline(problem, best, shown, clear),
        ((Bars(title, axis, tuple(bars), chosen, id="agreement"),), (detail,)),
        note.strip(),
        warning=warning,
        hint="Select a bar to see its details.",
    )
