"""Another column tells the target: alone, in a formula with a second one, or as a group mean that includes the row."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import special

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import group_means
from cycleswap_gui.engine.leakage.context import LeakContext, explained
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding, not_applicable
from cycleswap_gui.engine.leakage.screening import (
    FEWEST,
    REVIEW,
    bands,
    is_identifier,
    is_telling,
    others_mean,
    told,
)
from cycleswap_gui.engine.table import Column, Floats, Indices, coded
from cycleswap_gui.panel.wording import percent
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix

LEAK, EXACT = 0.98, 0.9995
"""Shares of the target's variance."""
BY_CHANCE = claims.CHANCE / 500
"""A column and its groups are picked from about 500 pairs."""
FORMULA_COLUMNS, MOST_DATES, MOST_TIERS, MOST_RATES = 40, 8, 20, 8


def _finding(
    context: LeakContext,
    column: Column,
    leak: bool,
    weight: float,
    summary: str,
    detail: str,
    *partners: Column,
) -> Finding:
    """The `partners` give the target together with the column."""
    name, rows = column.name, context.by_target(np.flatnonzero(context.filled(column)))
    evidence = tuple(dict.fromkeys(each.name for each in (column, *partners)))
    detail += " No model reads it yet." * (not context.is_read(column))
    fix = None if column in context.texts else Fix("drop", name)
    return Finding("column", "leak" if leak else "review", evidence, summary, detail, weight, name, rows, fix)


def _alone(context: LeakContext, column: Column, progress: Progress) -> Finding | None:
    target, known = context.problem.target.title, context.filled(column)
    guesses = (
        (y, told(context, column, y, progress))
        for y in (each.y for each in dict.fromkeys([context, context.evened]))
    )
    y, guess = max(guesses, key=lambda each: explained(*each))
    everyone = context.everyone  # a copied row's title is copied too, and seems to know its target
    places = context.uncopied(everyone, progress) if column.values.dtype == object else everyone
    shares = {"": min(explained(y[rows], guess[rows]) for rows in (everyone, places))}
    known = known & np.isin(everyone, places)
    if FEWEST <= known.sum() < len(places) and (part := explained(y[known], guess[known])) > 0.8:
        shares[", where it is filled in"] = min(part, LEAK - 0.01)
    if context.problem.roles.others and not context.is_read(column) and column.kind != "text":
        left = context.unexplained(progress)
        shares[" that the other columns do not explain"] = min(
            explained(left, told(context, column, left, progress)), 0.9
        )
    where = max(shares, key=lambda key: shares[key] + 0.1 * (not key))
    share = shares[where]
    if not is_telling(share, len(known)):
        return None
    summary = f"“{column.title}” alone explains {percent(share)} of the differences in “{target}”{where}."
    detail = "If this column is filled in at the outcome or later, it cannot be used to predict the target."
    chosen = column.name in context.problem.roles.others
    return _finding(
        context, column, share >= LEAK, share * (0.35 if chosen and share < 0.93 else 0.9), summary, detail
    )


def _blanks(context: LeakContext, text: Column) -> Finding | None:
    share = explained(context.y, others_mean(1 * context.filled(text), context.y))
    if share < REVIEW / 2:
        return None
    summary = f"Whether “{text.title}” is blank explains {percent(share)} of the differences in the target."
    detail = "The text may have been filled in only for some outcomes."
    return _finding(context, text, False, share, summary, detail)


def _group_mean(context: LeakContext, column: Column, progress: Progress) -> Finding | None:
    """A mean from other rows would differ from these rows' mean by sampling error. This one does not."""
    problem = context.problem
    rows = problem.rows[~column.missing()[problem.rows]]
    values = column.values[rows]
    targets = [y[rows] for y in problem.averageable()]
    if len(rows) < FEWEST or not 2 <= len(np.unique(values)) <= 0.9 * len(rows):
        return None

    def closeness(codes: Indices, y: Floats) -> float:
        """The chance that independent means would be so close."""
        _, firsts, codes, sizes = np.unique(codes, True, True, True)
        means, several = np.bincount(codes, y) / sizes, sizes > 1
        within = ((y - means[codes]) ** 2).sum() / max(len(y) - len(sizes), 1)
        if within < 0.03 * y.var() or (values != values[firsts][codes]).any():
            return 1.0
        gaps = (sizes * (means - values[firsts]) ** 2)[several].sum() / within
        return float(special.chdtr(several.sum(), gaps)) if gaps < 0.3 * several.sum() else 1.0

    near = [y for y in targets if abs(y.mean() - values.mean()) < 0.1 * y.std()]
    if not near:
        return None
    chances = {}
    for each in (c for c in context.columns() if c not in context.texts):
        progress("Looking at columns", 0)
        chances[each] = min(closeness(coded(each)[1][rows], y) for y in near)
    # Its own values show the groups too, but another column can name them.
    named = (each for each in chances if each is not column and chances[each] <= BY_CHANCE)
    group = min(named, key=chances.__getitem__, default=column)
    if chances[group] > BY_CHANCE:
        return None
    of = "its group" if group is column else f"its “{group.title}”"
    summary = f"“{column.title}” is the mean of “{problem.target.title}” for {of}, including the row itself."
    detail = "So each row contains a part of its own target. A leave-one-out mean uses only the other rows."
    return replace(_finding(context, column, True, 0.8, summary, detail, group), groups=coded(group)[1])


def _formulas(context: LeakContext, columns: list[Column], progress: Progress) -> list[Finding]:
    """Sums and differences are straight lines, and so are products and ratios once logs are taken."""
    target, found = context.problem.target, {}
    rows = context.rows[:: max(1, len(context.rows) // 2000)]
    y = target.values if target.kind == "number" else context.problem.y
    plain = np.column_stack([y[rows], *(column.values[rows] for column in columns)]).astype(float)
    for values in (plain, np.log(np.where(plain > 0, plain, np.nan))):
        for pair in combinations(range(1, len(columns) + 1), 2):
            progress("Looking at columns", 0)
            three = values[:, [0, *pair]]
            three = three[~np.isnan(three).any(axis=1)]
            if len(three) < max(FEWEST, len(rows) / 4) or not np.ptp(three, axis=0).all():
                continue
            (_, a, b), (_, _, between), _ = np.corrcoef(three.T)
            if max(a * a, b * b) > EXACT or between**2 > 1 - 1e-9:
                continue
            if (a * a + b * b - 2 * a * b * between) / (1 - between**2) > EXACT:
                # The column made from the other two is the one that follows both of them.
                both = [columns[n - 1] for n in (pair if abs(a) > abs(b) else pair[::-1])]
                chosen = [context.is_read(column) for column in both]
                made, partner = both[::-1] if chosen == [True, False] else both
                summary = f"“{made.title}” and “{partner.title}” together give “{target.title}” exactly."
                detail = "One of the three was calculated from the other two."
                weight = 0.9 + 0.1 * max(abs(a), abs(b))
                found[made] = _finding(context, made, True, weight, summary, detail, partner)
    return list(found.values())


def _gaps(context: LeakContext, dates: list[Column], progress: Progress) -> Iterator[Finding]:
    """The time between two dates, where it tells much more than either date does."""
    for pair in combinations(dates, 2):
        progress("Looking at columns", 0)
        gap = (pair[1].values - pair[0].values)[context.rows] / np.timedelta64(1, "s")
        share = explained(context.y, others_mean(bands(gap), context.y))
        alone = max(explained(context.y, told(context, each, context.y, progress)) for each in pair)
        if is_telling(share, len(gap)) and 1 - share < (1 - alone) / 1.5:
            first, last = pair if np.nansum(gap) >= 0 else pair[::-1]
            summary = (
                f"The time from “{first.title}” to “{last.title}” explains {percent(share)} "
                f"of the differences in “{context.problem.target.title}”."
            )
            detail = "The later date may be known only after the outcome."
            yield _finding(context, last, share >= LEAK, 0.9 * share, summary, detail, first)


def _line_misses(x: Floats, y: Floats, codes: Indices) -> float:
    """The share of the variance of `y` that is left by a straight line on `x` for each code."""
    a, b = (each - group_means(codes, each) for each in (x, y))
    fitted = np.bincount(codes, a * b) ** 2 / np.maximum(np.bincount(codes, a * a), 1e-12)
    return float((b @ b - fitted.sum()) / (len(y) * y.var()))


def _rate(context: LeakContext, column: Column, columns: list[Column], progress: Progress) -> Finding | None:
    """A fee or a tax: the target times one of a few rates, which another column may name."""
    target, known = context.problem.target, np.flatnonzero(context.filled(column))
    x, y = (each.values[context.rows[known]] for each in (column, target))
    if (
        min(len(np.unique(x)), len(np.unique(y))) < FEWEST
        or (one_line := _line_misses(x, y, known * 0)) < 1 - LEAK
    ):
        return None
    detail = "So it was probably calculated from the target."
    for tier in [c for c in columns if 0 < context.codes(c).max() < MOST_TIERS][:FORMULA_COLUMNS]:
        progress("Looking at columns", 0)
        codes = context.codes(tier)[known]
        enough = tier is not column and len(known) >= FEWEST * (codes.max() + 1) / 2
        if enough and _line_misses(x, y, codes) < min(
            1 - LEAK, one_line / 10, _line_misses(x * 0, y, codes) / 10
        ):
            summary = f"For each “{tier.title}”, “{column.title}” gives “{target.title}” almost exactly."
            return _finding(context, column, True, 0.9, summary, detail, tier)
    paid = (x > 0) & (y > 0)
    rates = np.unique(np.log(x[paid] / y[paid]).round(2), return_counts=True)[1]
    if paid.sum() >= max(5 * FEWEST, len(x) / 2) and np.sort(rates)[-MOST_RATES:].sum() >= 0.9 * paid.sum():
        summary = f"“{column.title}” is “{target.title}” multiplied by one of a few fixed rates."
        return _finding(context, column, True, 0.9, summary, detail)
    return None


def _partners(context: LeakContext) -> list[Column]:
    return [c for c in context.columns() if c not in context.texts and context.filled(c).any()]


@cached
def _pairs(context: LeakContext, progress: Progress) -> dict[str, Finding]:
    """By the column that is blamed. The check of the models' columns shares it with that of the others."""
    numeric, dates = ([c for c in _partners(context) if c.kind == kind] for kind in ("number", "date"))
    formulas = _formulas(context, numeric[:FORMULA_COLUMNS], progress)
    return {each.column: each for each in (*formulas, *_gaps(context, dates[:MOST_DATES], progress))}


def check(context: LeakContext, read: bool, progress: Progress) -> CheckResult:
    """A column that models read can be made from one that they do not, so all columns are partners."""
    columns, found = _partners(context), dict[str, Finding | None]()
    if tested := {column.name: column for column in columns if context.is_read(column) == read}:
        found |= {name: each for name, each in _pairs(context, progress).items() if name in tested}
    for index, (name, column) in enumerate(tested.items()):
        progress("Looking at columns", index / len(tested))
        if name in found or is_identifier(context, column):
            continue
        each = _group_mean(context, column, progress) if column.kind == "number" else None
        if not each and column.kind == context.problem.target.kind == "number":
            each = _rate(context, column, columns, progress)
        found[name] = each or _alone(context, column, progress)
    findings = [*filter(None, [*found.values(), *(_blanks(context, text) for text in context.live if read)])]
    if not columns and not findings:
        return not_applicable("The table has no other columns.")
    return CheckResult(findings, "No other column predicts the target too well.")
