"""Break the rules: four ways to let the test rows in, and the true size of each."""

import numpy as np

from cycleswap_gui.content.checks import CHECKS
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.leakage.rule_breaking import TRIALS, BrokenRule, trials
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Claim, Grid, Panel, tr, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, leak_labels, tables
from cycleswap_gui.studies.detection import findings
from cycleswap_gui.workspace import Recipe, Workspace, recipes

RULES: dict[BrokenRule, str] = {
    "training": tr("training_on_the_test_rows"),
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
        raise UserError(
            f"There are too few rows to calculate {metric.title}.", "Use more rows, or another metric."
        )
    return results


def _flattery(w: Workspace, results: Floats) -> tuple[str, bool]:
    """By how much the test beats fresh rows, and whether the trials agree that it does."""
    metric = fits.metric_of(w)
    gaps = np.array([metric.gain(fresh, tested) for _, tested, fresh in results])
    gap, margin = gaps.mean(), claims.margin(gaps.std(ddof=1) / np.sqrt(len(gaps)), len(gaps) - 1, len(RULES))
    real = claims.verdict(gap, margin + 1e-9) == "better"
    if metric.is_error:
        return wording.amount(gap, w.roles.unit, 2 if 0.1 <= abs(gap) < 10 else None), real
    return wording.number(gap, 3), real


def study(w: Workspace, progress: Progress) -> Panel:
    look, metric = w.looking.leakage, fits.metric_of(w)
    results = _trials(w, look.sin, progress)
    real = _flattery(w, results)[1]
    kept, tested, fresh = results.mean(axis=0)
    promised, delivered = fits.score_pair(w, metric, tested, fresh)
    leaks = leak_labels.reason(w, Recipe(counts=True), progress)
    bars = (
        fits.score_bar(metric, tr("rule_kept"), kept, "leak" if leaks else "honest"),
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
        "The effect of breaking each rule",
        trs("broken_rule", "flatters_by", "more_than_luck"),
        sizes,
        frozenset({1}),
        wide=0,
        keys=list(RULES),
        selected=look.sin,
        id="sizes",
    )
    said = (
        "makes the score look too good: "
        f"{fits.score_name(metric)} is {promised} in the test, but {delivered} in real use."
        if real
        else "makes no clear difference here."
    )
    warnings = [f"Your data leaks too. {leaks}"] if leaks else []
    if recipes.tried(w) >= findings.MANY_MODELS:
        warnings.append(CHECKS["procedure"].why)
    rows = min(look.rows, len(tables.problem_of(w, progress).rows))
    note = f"These are means of {TRIALS} trials on {rows:,} {tables.noun(w)}: "
    note += "half for training, a quarter for the test, and a quarter for real use."
    return Panel(
        Claim(f"{RULES[look.sin]} {said}", real),
        ((Bars(RULES[look.sin], fits.axis(w, metric), bars, id="scores"),), (grid,)),
        f"{note} {findings.models_tried(w)}",
        heights=(3, 2),
        warning=" ".join(warnings),
    )
