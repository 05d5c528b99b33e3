"""Breaking the rules on purpose, and measuring it against rows that nothing has seen.

Each trial deals the rows into a training half and two quarters. Each quarter is once the test and once the
fresh rows, so the luck of the deal cancels out, and what is left between the two is the sin.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan, Training, design
from cycleswap_gui.engine.features.kinds import fit_blocks
from cycleswap_gui.engine.models.learners import learn
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe

BrokenRule = Literal["training", "keywords", "alpha", "vectoriser"]
TRIALS = 8
ALPHAS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
Scorer = Callable[[list[Recipe], Indices, Indices, list[Indices]], Floats]


def _scorer(problem: Problem, scaling: str, metric: Metric, progress: Progress) -> Scorer:
    inputs = problem.inputs

    def scores(recipes: list[Recipe], seen: Indices, train: Indices, tests: list[Indices]) -> Floats:
        """A row per recipe. They share their features, which are fitted on `seen`; the learner is fitted on `train`."""
        blocks = fit_blocks(
            Training(problem, Plan(recipes[0], scaling), seen, problem.targets(seen), progress)
        )
        x, tested = (design(blocks, inputs, rows, progress) for rows in (train, np.concatenate(tests)))
        models = (learn(recipe, x, problem.y[train], len(problem.classes), progress) for recipe in recipes)
        parts = (np.split(model.predict(tested), [len(tests[0])]) for model in models)
        return np.array(
            [[metric.score(problem.y[t], p) for t, p in zip(tests, each, strict=False)] for each in parts]
        )

    return scores


def _peeking(
    scores: Scorer, recipe: Recipe, train: Indices, quarters: list[Indices], learns: bool
) -> list[float]:
    """The features are made with the test rows. With `learns`, they also replace as many of the training rows."""
    seen = [np.append(train, test) for test in quarters]
    broken = np.array(
        [scores([recipe], rows, rows[-len(train) :] if learns else train, quarters)[0] for rows in seen]
    )
    return [
        scores([recipe], train, train, quarters).mean(),
        broken.diagonal().mean(),
        broken[::-1].diagonal().mean(),
    ]


def _tuning(scores: Scorer, metric: Metric, train: Indices, quarters: list[Indices]) -> list[float]:
    recipes = [Recipe(tfidf=True, alpha=alpha) for alpha in ALPHAS]
    best = np.argmin if metric.is_error else np.argmax
    outer = scores(recipes, train, train, quarters)
    learning, checking = np.split(train, [3 * len(train) // 4])
    kept = best(scores(recipes, learning, learning, [checking]))
    chosen = best(outer, axis=0)
    return [outer[kept].mean(), outer[chosen, [0, 1]].mean(), outer[chosen, [1, 0]].mean()]


@cached
def _drawn(problem: Problem, rows: int) -> tuple[Problem | None, Indices]:
    """Each trial's rows. Of a large table they are a small part, and then get a problem of their own."""
    drawn = np.array([np.random.default_rng(n).permutation(problem.rows)[:rows] for n in range(TRIALS)])
    used, places = np.unique(drawn, return_inverse=True)
    if 2 * len(used) > len(problem.rows):
        return None, drawn
    table, every = problem.table.take(used), np.arange(len(used))
    return replace(problem, table=table, rows=every, y=problem.y[used], left_out=(), opened=None), places


@cached
def trials(
    problem: Problem,
    sin: BrokenRule,
    rows: int,
    keywords: int,
    scaling: str,
    metric: Metric,
    progress: Progress,
) -> Floats:
    """A row per trial: the score with the rule kept, with it broken as tested, and with it broken on fresh rows."""
    (smaller, drawn), results = _drawn(problem, rows), []
    for trial, chosen in enumerate(drawn):
        scores = _scorer(
            smaller or problem, scaling, metric, part(progress, "Breaking the rules", trial, TRIALS)
        )
        train, *quarters = np.split(chosen, [len(chosen) // 2, 3 * len(chosen) // 4])
        if sin == "alpha":
            results.append(_tuning(scores, metric, train, quarters))
        else:
            recipe = {
                "training": Recipe(counts=True, pairs=True),
                "keywords": Recipe(keywords=True, picked=keywords, learner="ridge"),
                "vectoriser": Recipe(tfidf=True),
            }[sin]
            results.append(_peeking(scores, recipe, train, quarters, sin == "training"))
    return np.array(results)
