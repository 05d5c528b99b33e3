"""Break the rules: four ways to let the test rows in, and the true size of each."""

from typing import NamedTuple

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


class Optimism(NamedTuple):
    """By how much a broken rule makes the test score better than the score in real use."""

    text: str
    is_clear: bool
    """Whether that is more than luck."""


def study(w: Workspace, progress: Progress) -> Panel:
    """Show the mean scores with the selected rule kept and broken, above a table of what breaking each rule does."""
    rule = w.looking.leakage.sin
    metric = fits.metric_of(w)
    scores = _trial_scores(w, rule, progress)
    rule_kept, as_tested, in_real_use = scores.mean(axis=0)
    leak = leak_labels.reason(w, Recipe(counts=True), progress)
    bars = (
        fits.score_bar(metric, tr("rule_kept"), rule_kept, "leak" if leak else "honest"),
        fits.score_bar(metric, tr("broken_as_tested"), as_tested, "leak"),
        fits.score_bar(metric, tr("broken_in_real_use"), in_real_use, "leak"),
    )
    warnings = [f"Your data leaks too. {leak}"] if leak else []
    if recipes.tried(w) >= findings.MANY_MODELS:
        warnings.append(CHECKS["procedure"].why)
    return Panel(
        _headline(w, rule, scores),
        ((Bars(RULES[rule], fits.axis(w, metric), bars, id="scores"),), (_every_rule(w, progress),)),
        f"These are means of {TRIALS} trials on {_row_count(w, progress):,} {tables.noun(w)}: "
        f"half for training, a quarter for the test, and a quarter for real use. {findings.models_tried(w)}",
        heights=(3, 2),
        warning=" ".join(warnings),
    )


def _row_count(w: Workspace, progress: Progress) -> int:
    """Return how many rows each trial uses."""
    return min(w.looking.leakage.rows, len(tables.problem_of(w, progress).rows))


def _trial_scores(w: Workspace, rule: BrokenRule, progress: Progress) -> Floats:
    """Return a row for each trial that has scores: with the rule kept, broken as tested, and broken in real use."""
    metric = fits.metric_of(w)
    # The other rules use no keywords, so their cached results must not depend on the number.
    keywords = w.looking.leakage.keywords if rule == "keywords" else 0
    problem = tables.problem_of(w, progress)
    scores = trials(problem, rule, _row_count(w, progress), keywords, w.scaling, metric, progress)
    scores = scores[~np.isnan(scores).any(axis=1)]
    if len(scores) < 2:
        raise UserError(
            f"There are too few rows to calculate {metric.title}.", "Use more rows, or another metric."
        )
    return scores


def _optimism(w: Workspace, scores: Floats) -> Optimism:
    """Return the mean gain of the test over real use.

    It is more than luck if its 95% interval over the trials, widened for the four rules, is above 0.
    """
    metric = fits.metric_of(w)
    gains = np.array([metric.gain(in_real_use, as_tested) for _, as_tested, in_real_use in scores])
    gain = gains.mean()
    margin = claims.margin(gains.std(ddof=1) / np.sqrt(len(gains)), len(gains) - 1, len(RULES))
    is_clear = claims.verdict(gain, margin + 1e-9) == "better"  # a rounding error is no gain
    if metric.is_error:
        return Optimism(wording.amount(gain, w.roles.unit, 2 if 0.1 <= abs(gain) < 10 else None), is_clear)
    return Optimism(wording.number(gain, 3), is_clear)


def _headline(w: Workspace, rule: BrokenRule, scores: Floats) -> Claim:
    """Give the score in the test and in real use, if they differ by more than luck."""
    if not _optimism(w, scores).is_clear:
        return Claim(f"{RULES[rule]} makes no clear difference here.", False)
    metric = fits.metric_of(w)
    _, as_tested, in_real_use = scores.mean(axis=0)
    tested_text, real_text = fits.score_pair(w, metric, as_tested, in_real_use)
    return Claim(
        f"{RULES[rule]} makes the score look too good: "
        f"{fits.score_name(metric)} is {tested_text} in the test, but {real_text} in real use.",
        True,
    )


def _every_rule(w: Workspace, progress: Progress) -> Grid:
    """Return the table of how much too good each broken rule makes the score."""
    rows = []
    for rule, title in RULES.items():
        try:
            optimism = _optimism(w, _trial_scores(w, rule, progress))
        except UserError:
            rows.append((title, "–", "too few rows"))
        else:
            rows.append((title, optimism.text, "yes" if optimism.is_clear else "no"))
    return Grid(
        "The effect of breaking each rule",
        trs("broken_rule", "flatters_by", "more_than_luck"),
        rows,
        frozenset({1}),
        wide=0,
        keys=list(RULES),
        selected=w.looking.leakage.sin,
        id="sizes",
    )
