"""Break the rules: three ways to let the test rows in, and the true size of each."""

import numpy as np
from scipy.special import stdtrit

from cycleswap_gui.engine.leakage import procedure
from cycleswap_gui.engine.leakage.rule_breaking import TRIALS, BrokenRule, trials
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Grid, Panel, tr, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Workspace, recipes

RULES: dict[BrokenRule, str] = {
    "keywords": tr("picking_keywords_with_the_test_rows"),
    "alpha": tr("choosing_alpha_on_the_test_rows"),
    "vectoriser": tr("fitting_the_vectoriser_on_all_rows"),
}


def _trials(w: Workspace, sin: BrokenRule, progress: Progress) -> Floats:
    problem, metric, look = tables.problem_of(w, progress), fits.metric_of(w), w.looking.leakage
    rows, keywords = min(look.rows, len(problem.rows)), look.keywords * (sin == "keywords")
    results = trials(problem, sin, rows, keywords, w.scaling, metric, progress)
    results = results[~np.isnan(results).any(axis=1)]
    if len(results) < 2:
        raise UserError(f"So few rows give no {metric.title}.", "Use more rows, or another measure.")
    return results


def _flattery(w: Workspace, results: Floats) -> tuple[str, bool]:
    """By how much the test beats fresh rows, and whether the trials agree that it does."""
    metric = fits.metric_of(w)
    gaps = np.array([metric.gain(fresh, tested) for _, tested, fresh in results])
    real = gaps.mean() > stdtrit(len(gaps) - 1, 0.975) * gaps.std(ddof=1) / np.sqrt(len(gaps)) + 1e-9
    if metric.is_error:
        return wording.amount(gaps.mean(), w.roles.unit, 2 if 0.1 <= abs(gaps.mean()) < 10 else None), bool(
            real
        )
    return wording.number(gaps.mean(), 3), bool(real)


def study(w: Workspace, progress: Progress) -> Panel:
    look, metric = w.looking.leakage, fits.metric_of(w)
    results = _trials(w, look.sin, progress)
    size, real = _flattery(w, results)
    kept, tested, fresh = results.mean(axis=0)
    bars = (
        fits.score_bar(metric, tr("rule_kept"), kept),
        fits.score_bar(metric, tr("broken_as_tested"), tested, "leak"),
        fits.score_bar(metric, tr("broken_in_real_use"), fresh, "leak"),
    )
    sizes = []
    for sin, title in RULES.items():
        try:
            amount, beyond = _flattery(w, _trials(w, sin, progress))
            sizes.append((title, amount, "yes" if beyond else "no"))
        except UserError:
            sizes.append((title, "–", "too few rows"))
    grid = Grid(
        "The size of each",
        trs("broken_rule", "flatters_by", "more_than_luck"),
        sizes,
        frozenset({1}),
        wide=0,
        keys=list(RULES),
        selected=look.sin,
        id="sizes",
    )
    said = (
        f"makes {fits.score_name(metric)} look {size} better than it is."
        if real
        else "makes no clear difference here."
    )
    rows, reuse = min(look.rows, len(tables.problem_of(w, progress).rows)), procedure.check(recipes.tried(w))
    note = f"The mean of {TRIALS} trials on {rows:,} {tables.noun(w)}: "
    note += "half for training, a quarter for the test, and a quarter for real use."
    return Panel(
        f"{RULES[look.sin]} {said}",
        ((Bars(RULES[look.sin], fits.axis(w, metric), bars, id="scores"),), (grid,)),
        f"{note} {procedure.counted(recipes.tried(w))}",
        heights=(3, 2),
        warning=" ".join(each.detail for each in reuse.findings),
    )
