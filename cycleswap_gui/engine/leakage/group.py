"""A random split against one that keeps each group (a product, a hotel, an author) on one side."""

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.leakage.context import FOLDS, LeakContext, explained, group_folds
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding, not_applicable
from cycleswap_gui.engine.leakage.screening import others_mean
from cycleswap_gui.engine.leakage.splits import lift, too_easy, wrong_split
from cycleswap_gui.engine.leakage.time import dates
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.progress import Progress

FEWEST_GROUPS, MOST_TRIED = 8, 3
MOST_STATUSES = 20
"""A column with so few values may be a status, with a line for each. So it cannot explain a leak away."""


@cached
def _likely(context: LeakContext, progress: Progress) -> list[Column]:
    """Columns that name many groups whose targets differ. A number counts only if its size means nothing."""
    if chosen := context.problem.roles.group:
        return [context.problem.table[chosen]]
    shares = {}
    for column in context.columns():
        progress("Looking for groups", 0)
        if column in context.texts or column.kind == "date" or (~context.filled(column)).mean() > 0.2:
            continue
        codes = context.codes(column)
        sizes = np.bincount(codes)
        if not FEWEST_GROUPS <= np.count_nonzero(sizes) <= len(codes) / 2 or sizes.max() > len(codes) / 2:
            continue
        share = explained(context.y, others_mean(codes, context.y))
        if column.kind == "number":
            line = (
                (np.corrcoef(codes, context.y.T)[0, 1:] ** 2).max() if np.ptp(context.y, axis=0).all() else 1
            )
            if np.nansum(column.values % 1) or line > share / 4:
                continue
        if 0.02 < share < 0.999:
            shares[column] = share

    def key(column: Column) -> tuple[float, int]:
        """Of columns that name the same groups, the one with the shortest names."""
        return -round(shares[column], 2), len(column.show(column.values[context.rows[0]]))

    return sorted(shares, key=key)[:MOST_TRIED]


def or_split(
    context: LeakContext, found: Finding, stream: Stream, tokens: Indices, progress: Progress
) -> Finding:
    """Words that keep to one group or short period each, and tell only its mean, are a finding about the split."""
    tokens, y = tokens[stream.is_word[tokens]], context.y
    words, rows = np.unique([stream.lower.ids[tokens], stream.owners[tokens]], axis=1)
    held = [each for each in np.split(rows, np.flatnonzero(np.diff(words)) + 1) if len(each) >= FOLDS]
    total = sum(y[each].sum(axis=0) @ y[each].mean(axis=0) for each in held)
    times = dates(context)
    for column in (*_likely(context, progress), *times):
        codes, known, shared = context.codes(column), context.filled(column), 0.0
        if found.verdict == "leak" and column not in times and len(np.unique(codes)) <= MOST_STATUSES:
            continue
        for each in held:
            first, last = np.quantile(codes[each], (0.1, 0.9), method="nearest")
            home = (first <= codes) & (codes <= last) & known
            if (first == last or column.kind == "date") and 0 < home.mean() <= 1 / FEWEST_GROUPS:
                shared += y[each].sum(axis=0) @ y[home].mean(axis=0)
        if shared > total / 2:
            is_date, text = column in times, context.problem.table[found.column].title
            said = f"Some words in “{text}” are used mostly in one {'short period' if is_date else 'group'}."
            return wrong_split("time" if is_date else "group", column, said, found.weight, found.rows)
    return found


def check(context: LeakContext, progress: Progress) -> CheckResult:
    columns = [c for c in _likely(context, progress) if len(np.unique(context.codes(c))) >= FOLDS]
    if not columns:
        return not_applicable(
            "No column has enough groups with different targets. You can choose one as the Group."
        )
    found, places = [], context.uncopied(context.everyone, progress)
    for column in columns:
        codes = context.codes(column)
        easy, hard = context.predicted(progress), context.predict(group_folds(codes), progress)
        biggest = largest(np.bincount(codes), 10)
        rows = context.rows[np.concatenate([np.flatnonzero(codes == code)[:2] for code in biggest])]
        found += too_easy(
            context, "group", column, lift(context, easy, hard, codes, places, len(columns)), rows
        )
    names = " or ".join(f"“{column.title}”" for column in columns)
    return CheckResult(
        sorted(found, key=lambda each: -round(each.weight, 1))[:1],
        f"Splitting by {names} gives about the same score.",
    )
