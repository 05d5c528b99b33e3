"""Compare scorers: each lexicon, and words learned from the data, against the open table's target."""

from dataclasses import dataclass
from typing import NamedTuple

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
"""For accuracy, the class that each of a lexicon's answers stands for is found in all folds but the row's own."""


def scorings(w: Workspace) -> list[Scoring]:
    """Return the lexicon scorers to compare. Without edits, the original and the edited VADER are one."""
    return list(dict.fromkeys(Scoring.of(scorer, w.lexicon) for scorer in SCORERS))


def polarities(scores: Floats, within: float = NEUTRAL_WITHIN) -> Indices:
    """Return each score's place in `POLARITIES`. A score is neutral if it is nearer to 0 than `within`."""
    return np.select(
        [scores >= within, scores <= -within],
        [POLARITIES.index("positive"), POLARITIES.index("negative")],
        POLARITIES.index("neutral"),
    )


def words_alone(w: Workspace) -> Recipe:
    """Return the recipe of “Learned words”: TF-IDF with ridge or logistic regression, on the shown text alone."""
    return shown_text_alone(w, tfidf=True, chinese_words=w.lexicon.chinese_words)


class Agreement(NamedTuple):
    """How well a scorer agrees with the target: accuracy for classes, and Spearman's correlation for a number."""

    value: float
    is_clear: bool
    """Whether that is more than luck."""


@dataclass(frozen=True, eq=False)
class _Answers:
    """What one scorer says about the table's rows."""

    rows: Indices
    """The rows that it has an answer for."""
    values: Floats | Indices
    """An entry for every row of the table: its score or, for classes, its answer's place in `names`."""
    names: tuple[str, ...] = POLARITIES
    is_learned: bool = False

    def cross_table(self, problem: Problem, rows: Indices) -> Indices:
        """Count these rows by class and by answer, in an array of shape (classes, names)."""
        table = pd.crosstab(problem.y[rows], self.values[rows].astype(np.intp))
        return table.reindex(
            index=range(len(problem.classes)), columns=range(len(self.names)), fill_value=0
        ).to_numpy()

    def predicted_classes(self, problem: Problem) -> Indices:
        """Return a class for each of `rows`.

        Learned words predict a class themselves. A lexicon's answer, such as "positive", is read as the class that is
        most common with it in the other folds. An answer that they lack is read as their most common class.
        """
        answers = self.values[self.rows].astype(np.intp)
        if self.is_learned:
            return answers
        predicted = np.empty_like(answers)
        fold_of_row = np.random.default_rng(0).permutation(len(answers)) % FOLDS
        for fold in range(FOLDS):
            in_fold = fold_of_row == fold
            table = self.cross_table(problem, self.rows[~in_fold])
            class_of_answer = np.where(table.any(axis=0), table.argmax(axis=0), table.sum(axis=1).argmax())
            predicted[in_fold] = class_of_answer[answers[in_fold]]
        return predicted

    def agreement(self, problem: Problem, scorer_count: int) -> Agreement:
        """Measure the agreement with the target, and test it as one of `scorer_count` tests.

        An accuracy must beat always guessing the most common class (McNemar's exact test). A lexicon's correlation
        must differ from 0, and that of learned words must be above 0.
        """
        y = problem.y[self.rows]
        if problem.classes:
            is_right = self.predicted_classes(problem) == y
            guess_is_right = y == np.bincount(y).argmax()
            return Agreement(
                float(is_right.mean()), claims.more_often_right(is_right, guess_is_right, scorer_count)
            )

        score_ranks = rankdata(self.values[self.rows])
        target_ranks = rankdata(y)
        if not (np.ptp(score_ranks) and np.ptp(target_ranks)):
            return Agreement(np.nan, False)
        # In cross-validation, each of two rows helps to predict the other. That doubles the variance that luck gives
        # a correlation, as if there were half as many rows.
        independent_rows = len(y) / 2 if self.is_learned else len(y)
        sign = claims.associations(score_ranks[:, None], target_ranks, scorer_count, independent_rows)[0]
        is_clear = sign > 0 if self.is_learned else sign != 0
        return Agreement(float(np.corrcoef(score_ranks, target_ranks)[0, 1]), bool(is_clear))


def study(w: Workspace, progress: Progress) -> Panel:
    """Show each scorer's agreement with the target on all rows, and the selected scorer's answers in detail."""
    problem = tables.problem_of(w, progress)
    leak_labels.candidates(w, progress)  # the reason below needs the finished scan
    leak_reason = leak_labels.reason(w, words_alone(w))
    warning = "" if w.lexicon.own_lists else one_text.vader_warning(w, progress)
    answers = _lexicon_answers(w, problem, progress)
    lexicons = list(answers)
    try:
        answers[LEARNED] = _learned_answers(w, problem, progress)
    except UserError as error:
        warning = f"No words could be learned. {error}"
    else:
        if leak_reason:
            warning = f"The learned words leak. {leak_reason} {warning}".strip()

    agreements = {name: answers[name].agreement(problem, len(answers)) for name in answers}
    best = max(
        lexicons, key=lambda name: (agreements[name].is_clear, np.nan_to_num(abs(agreements[name].value)))
    )
    place = find(w.looking.scorer, answers)
    selected = best if place is None else list(answers)[place]
    detail: Grid | Bars
    if problem.classes:
        headline = _accuracy_headline(problem, best, agreements)
        detail = _answers_by_class(problem, selected, answers[selected])
    else:
        headline = _correlation_headline(problem, best, agreements)
        detail = _scores_by_target(w, problem, selected, answers[selected])
    return Panel(
        headline,
        ((_agreement_bars(problem, agreements, selected, learned_words_leak=bool(leak_reason)),), (detail,)),
        _note(w, problem, agreements),
        warning=warning,
        hint="Select a bar to see its details.",
    )


def _lexicon_answers(w: Workspace, problem: Problem, progress: Progress) -> dict[str, _Answers]:
    """Return each lexicon's answers, by its title: its scores or, for classes, their polarities."""
    corpus = one_text.corpus(w, progress)
    answers = {}
    for scoring in scorings(w):
        scores = scoring.column(corpus, progress)
        answers[scoring.title] = _Answers(problem.rows, polarities(scores) if problem.classes else scores)
    return answers


def _learned_answers(w: Workspace, problem: Problem, progress: Progress) -> _Answers:
    """Return the predictions of learned words, each from a fold that was not trained on its row."""
    evaluation = fits.validated(w, words_alone(w), progress, all_rows=True)
    values = np.zeros(len(problem.table), np.intp if problem.classes else float)
    values[evaluation.rows] = evaluation.decided if problem.classes else evaluation.predicted
    return _Answers(evaluation.rows, values, problem.classes, is_learned=True)


def _shown(problem: Problem, value: float) -> str:
    """Write an accuracy or a correlation."""
    return wording.percent(value) if problem.classes else wording.number(value, 2)


def _accuracy_headline(problem: Problem, best: str, agreements: dict[str, Agreement]) -> Claim:
    """Give the accuracy of the best lexicon, if that is more than luck, and of the learned words."""
    most_common = wording.quoted(problem.classes[np.bincount(problem.y[problem.rows]).argmax()])
    if not any(agreement.is_clear for agreement in agreements.values()):
        return Claim(f"No scorer is clearly more accurate than always guessing {most_common}.", False)
    if agreements[best].is_clear:
        accuracy = _shown(problem, agreements[best].value)
        sentence = f"The best lexicon, {wording.quoted(best)}, is correct for {accuracy} of the rows."
    else:
        sentence = f"No lexicon is clearly more accurate than always guessing {most_common}."
    return Claim(" ".join([sentence, *_about_learned_words(problem, agreements, "an accuracy")]), True)


def _correlation_headline(problem: Problem, best: str, agreements: dict[str, Agreement]) -> Claim:
    """Give the correlation of the best lexicon, if that is more than luck, and of the learned words."""
    target = wording.quoted(problem.target.title)
    if not any(agreement.is_clear for agreement in agreements.values()):
        return Claim(f"No scorer is clearly related to {target}.", False)
    if agreements[best].is_clear:
        correlation = _shown(problem, agreements[best].value)
        sentence = (
            f"The best lexicon, {wording.quoted(best)}, has a correlation of {correlation} with {target}."
        )
    else:
        sentence = f"No lexicon is clearly related to {target}."
    return Claim(" ".join([sentence, *_about_learned_words(problem, agreements, "a correlation")]), True)


def _about_learned_words(problem: Problem, agreements: dict[str, Agreement], measure: str) -> list[str]:
    """Return the headline's sentence about the learned words, or no sentence if none could be learned."""
    if LEARNED not in agreements:
        return []
    value = _shown(problem, agreements[LEARNED].value)
    if agreements[LEARNED].is_clear:
        return [f"Words learned from this data have {measure} of {value}."]
    return [f"Words learned from this data have {measure} of {value}, which could be luck."]


def _agreement_bars(
    problem: Problem, agreements: dict[str, Agreement], selected: str, learned_words_leak: bool
) -> Bars:
    """Return a bar for each scorer, which is grey if it could be luck. For classes, the baseline comes first."""
    bars = []
    for name, agreement in agreements.items():
        tone: Tone = "honest" if agreement.is_clear else "baseline"
        if name == LEARNED and learned_words_leak:
            tone = "leak"
        bars.append(Bar(name, agreement.value, _shown(problem, agreement.value), tone, key=name))
    if not problem.classes:
        title = f"Correlation with {wording.quoted(problem.target.title)}"
        return Bars(title, "Spearman correlation", tuple(bars), selected, id="agreement")
    majority = np.bincount(problem.y[problem.rows]).max() / len(problem.rows)
    baseline = Bar(tr("always_the_commonest_class"), majority, _shown(problem, majority), "baseline")
    return Bars("Accuracy", "share of rows", (baseline, *bars), selected, id="agreement")


def _answers_by_class(problem: Problem, scorer: str, answers: _Answers) -> Grid:
    """Return the table of how often a scorer gives each answer in each class."""
    target = problem.target.title
    counts = answers.cross_table(problem, answers.rows)
    classes_of_rows = problem.y[answers.rows]
    return Grid(
        f"What {wording.quoted(scorer)} says for each class of {wording.quoted(target)}",
        (target, *answers.names),
        [(name, *map(wording.whole, row)) for name, row in zip(problem.classes, counts, strict=True)],
        frozenset(range(1, len(answers.names) + 1)),
        evidence=[
            Evidence(name, answers.rows[classes_of_rows == index])
            for index, name in enumerate(problem.classes)
        ],
        id="verdicts",
    )


def _scores_by_target(w: Workspace, problem: Problem, scorer: str, answers: _Answers) -> Bars:
    """Return the chart of a scorer's average score in each fifth of the target."""
    groups = tables.target_groups(problem, answers.rows, w.roles.unit)
    axis = f"average score from {wording.quoted(scorer)}"
    return words_with_no_rating.mean_bars(
        "target", problem.target.title, answers.values.astype(float), groups, axis
    )


def _note(w: Workspace, problem: Problem, agreements: dict[str, Agreement]) -> str:
    """Say how the scorers were measured."""
    notes = [
        f"All rows are used. For “{LEARNED}”, each text is scored by a model that was not trained on it."
    ]
    if problem.classes:
        notes.append(
            "A lexicon says positive, neutral or negative. "
            "Each answer counts as its most common class in the other rows."
        )
    if not all(agreement.is_clear for agreement in agreements.values()):
        notes.append("A grey bar could be luck.")
    return one_text.note(w) + " ".join(notes)
