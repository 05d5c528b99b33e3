"""False claims, real claims, and the coverage of intervals: python benchmarks/claims.py FOLDER [RUNS [FIRST_SEED]]

Each table is read once as it is, and RUNS times with its target shuffled. With 0 runs, only intervals are checked.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
from harness import opened_tables
from scipy import stats
from shuffling import claims_of, shuffled

from cycleswap_gui import cache
from cycleswap_gui.engine.claims import CHANCE
from cycleswap_gui.engine.explaining import effects
from cycleswap_gui.engine.models import intervals
from cycleswap_gui.engine.models.fitting import evaluate, fit
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Recipe

ROWS, DRAWS = 800, 40


def too_often(misses, count):
    return bool(stats.binomtest(int(misses), count, CHANCE, "greater").pvalue < 0.01)


def claim_rates(folder, seeds):
    false, real = defaultdict(list), defaultdict(list)
    for name, w in opened_tables(folder, ROWS):
        for found, workspaces in ((real, [w]), (false, (shuffled(w, seed) for seed in seeds))):
            for each in workspaces:
                for question, effect in claims_of(each).items():
                    found[question] += [] if effect is None else [effect]
                cache.trim()
        print(name, file=sys.stderr, flush=True)
    for question, found in false.items():
        print(
            f"{', '.join(filter(None, question)):48} shuffled {sum(found):3} of {len(found):3}   "
            f"real {sum(real[question]):2} of {len(real[question]):2}"
            + "   TOO OFTEN"
            * too_often(sum(found), len(found) or 1)
        )
    return [question for question, found in false.items() if found and too_often(sum(found), len(found))]


def score_intervals(w, rng, found):
    """The truth is the model's score on all the rows that it did not learn from. Each test is a draw from those."""
    problem = tables.problem_of(w, silent)
    train, rest = np.split(rng.permutation(problem.rows), [min(600, len(problem.rows) // 3)])
    for recipe in (w.recipes[0], w.recipes[-1]) if len(rest) >= 300 else ():
        whole = evaluate(problem, fits.plan_of(w, recipe), [Fold(train, rest)], silent)
        for size in (size for size in (60, 200, 600) for _ in range(DRAWS) if 5 * size <= len(rest)):
            at = rng.choice(len(rest), size, replace=False)
            test = replace(whole, folds=[Fold(train, rest[at])], predictions=[whole.predicted[at]])
            for metric in fits.metrics_of(w):
                margin = intervals.score_margin(test, metric, silent)
                gap = abs(test.score(metric) - whole.score(metric))
                found[metric.title].append(None if np.isnan(margin) else gap <= margin + 1e-12)


def coefficient_intervals(w, rng, found):
    """The truth is least squares on all rows."""
    problem, plan = tables.problem_of(w, silent), fits.plan_of(w, Recipe(sentiment=True, length=True))
    truth = effects.effects(fit(problem, plan, problem.rows, silent))
    for size in (size for size in (100, 500) for _ in range(DRAWS) if not problem.classes):
        model = fit(problem, plan, rng.choice(problem.rows, size), silent)
        for each, true in zip(effects.tested_effects(model, problem, silent)[-2:], truth[-2:], strict=True):
            withheld = each.margins is None or np.isnan(each.margins[0])
            found["coefficient"].append(
                None if withheld else abs(each.values - true.values)[0, 0] <= each.margins[0]
            )


def coverage(folder, seed):
    rng, found = np.random.default_rng(seed), defaultdict(list)
    for _, w in opened_tables(folder, 12_000):
        score_intervals(w, rng, found)
        coefficient_intervals(w, rng, found)
        cache.trim()
    for name, draws in found.items():
        shown = [each for each in draws if each is not None]
        print(f"{name:12} shown in {len(shown):5,} of {len(draws):5,} draws, and covers {np.mean(shown):.1%}")
    return [
        name for name, draws in found.items() if draws.count(True) < 0.93 * (len(draws) - draws.count(None))
    ]


if __name__ == "__main__":
    folder, runs, first = sys.argv[1], *map(int, [*sys.argv[2:], *["8", "0"][len(sys.argv[2:]) :]])
    failed = coverage(folder, first) + (claim_rates(folder, range(first, first + runs)) if runs else [])
    sys.exit(f"These miss their rate: {failed}" if failed else 0)
