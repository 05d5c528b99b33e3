"""Breaks a rule of testing on purpose, and measures how much too good the test score then looks.

Each trial deals the rows at random into a training half and two quarters. Each quarter is once the test, which the
broken rule lets the model see, and once the fresh rows of real use. So an easy or a hard deal affects both equally, and
the difference that is left comes from the broken rule.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan, Training, design
from cycleswap_gui.engine.features.kinds import fit_blocks
from cycleswap_gui.engine.leakage.sample import problem_of_rows
from cycleswap_gui.engine.linear import ROUGH_TOLERANCE, System
from cycleswap_gui.engine.models.learners import learn
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe

BrokenRule = Literal["training", "keywords", "alpha", "vectoriser"]
TRIALS = 8
ALPHAS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
"""The alphas among which the test score chooses, when that is the broken rule."""


class _Scores(NamedTuple):
    """One trial's scores. Each is a mean over the two quarters."""

    rule_kept: float
    broken_on_test_rows: float
    broken_on_fresh_rows: float


@dataclass(frozen=True)
class _Trial:
    """One deal of the rows into a training half and two quarters."""

    problem: Problem
    train: Indices
    quarters: list[Indices]
    scaling: str
    metric: Metric
    progress: Progress

    def scores(
        self, recipes: list[Recipe], feature_rows: Indices, learner_rows: Indices, tests: list[Indices]
    ) -> Floats:
        """Fit models, and return their scores on each set of `tests`, with shape (n_recipes, n_tests).

        The recipes share the first one's features, which are learned from `feature_rows`. Each learner is then fitted
        on `learner_rows`.
        """
        problem = self.problem
        progress = self.progress
        plan = Plan(recipes[0], self.scaling)
        blocks = fit_blocks(Training(problem, plan, feature_rows, problem.targets(feature_rows), progress))
        training = System(design(blocks, problem.inputs, learner_rows, progress), tolerance=ROUGH_TOLERANCE)
        x_test = design(blocks, problem.inputs, np.concatenate(tests), progress)
        boundaries = np.cumsum([len(test) for test in tests[:-1]], dtype=int)
        scores = []
        for recipe in recipes:
            learned = learn(recipe, training, problem.y[learner_rows], len(problem.classes), progress)
            by_test = zip(tests, np.split(learned.predict(x_test), boundaries), strict=True)
            scores.append([self.metric.score(problem.y[test], predicted) for test, predicted in by_test])
        return np.array(scores)

    def with_test_rows_seen(self, recipe: Recipe, also_by_the_learner: bool) -> _Scores:
        """Score a model whose features are learned from the training rows and the test rows together.

        With `also_by_the_learner`, the test rows also replace as many of the learner's training rows.
        """
        on_test_rows = []
        on_fresh_rows = []
        for tested, fresh in ((0, 1), (1, 0)):
            seen = np.append(self.train, self.quarters[tested])
            learner_rows = seen[-len(self.train) :] if also_by_the_learner else self.train
            (by_quarter,) = self.scores([recipe], seen, learner_rows, self.quarters)
            on_test_rows.append(by_quarter[tested])
            on_fresh_rows.append(by_quarter[fresh])
        honest = self.scores([recipe], self.train, self.train, self.quarters)
        return _Scores(honest.mean(), float(np.mean(on_test_rows)), float(np.mean(on_fresh_rows)))

    def with_alpha_chosen_by_the_test(self) -> _Scores:
        """Score TF-IDF with the alpha that is best on the test rows. Honestly, a part of the training rows chooses it."""
        recipes = [Recipe(tfidf=True, alpha=alpha) for alpha in ALPHAS]
        index_of_best = np.argmin if self.metric.is_error else np.argmax
        by_alpha_and_quarter = self.scores(recipes, self.train, self.train, self.quarters)
        inner_train, validation = np.split(self.train, [3 * len(self.train) // 4])
        honest_choice = index_of_best(self.scores(recipes, inner_train, inner_train, [validation]))
        choice_of_each_quarter = index_of_best(by_alpha_and_quarter, axis=0)
        return _Scores(
            rule_kept=by_alpha_and_quarter[honest_choice].mean(),
            broken_on_test_rows=by_alpha_and_quarter[choice_of_each_quarter, [0, 1]].mean(),
            broken_on_fresh_rows=by_alpha_and_quarter[choice_of_each_quarter, [1, 0]].mean(),
        )

    def breaking(self, rule: BrokenRule, keywords: int) -> _Scores:
        """Score this deal with one rule broken, on the model that shows that rule. `keywords` is how many are picked."""
        if rule == "alpha":
            return self.with_alpha_chosen_by_the_test()
        if rule == "training":
            return self.with_test_rows_seen(Recipe(counts=True, pairs=True), also_by_the_learner=True)
        if rule == "keywords":
            recipe = Recipe(keywords=True, picked=keywords, learner="ridge")
            return self.with_test_rows_seen(recipe, also_by_the_learner=False)
        return self.with_test_rows_seen(Recipe(tfidf=True), also_by_the_learner=False)


@cached
def _deals(problem: Problem, rows: int) -> tuple[Problem | None, Indices]:
    """Draw up to `rows` rows for each trial, in random order, as an array of shape (n_trials, n_rows).

    If they are at most half of the table, a problem of only those rows is returned with them, which saves reading
    the other texts. The array then has places in that problem. Otherwise the problem is None.
    """
    deals = np.array([np.random.default_rng(n).permutation(problem.rows)[:rows] for n in range(TRIALS)])
    used, places = np.unique(deals, return_inverse=True)
    if 2 * len(used) > len(problem.rows):
        return None, deals
    return problem_of_rows(problem, used), places


@cached
def trials(
    problem: Problem,
    rule: BrokenRule,
    rows: int,
    keywords: int,
    scaling: str,
    metric: Metric,
    progress: Progress,
) -> Floats:
    """Break one rule of testing in eight random splits, and score the model on its test rows and on fresh rows.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    rule : str
        "training": the test rows replace as many training rows, for a model of words and pairs.
        "keywords": keywords are picked with the test rows included.
        "alpha": the test score chooses among six alphas, for TF-IDF.
        "vectoriser": TF-IDF is fitted with the test rows included.
    rows : int
        At most how many rows each trial uses.
    keywords : int
        How many keywords are picked, for that rule.
    scaling : str
        How number columns are scaled.
    metric : Metric

    Returns
    -------
    array of shape (8, 3)
        For each trial: the score with the rule kept; with it broken, on the test rows; and with it broken, on fresh rows.
    """
    smaller_problem, deals = _deals(problem, rows)
    results = []
    for n, deal in enumerate(deals):
        train, *quarters = np.split(deal, [len(deal) // 2, 3 * len(deal) // 4])
        step = part(progress, "Breaking the rules", n, TRIALS)
        trial = _Trial(smaller_problem or problem, train, quarters, scaling, metric, step)
        results.append(trial.breaking(rule, keywords))
    return np.array(results)
