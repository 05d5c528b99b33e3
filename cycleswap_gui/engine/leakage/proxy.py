"""Words that tell which group a row is in, and what that does to the rows that the model ranks highest."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.leakage.context import LeakContext, explained, out_of_fold, standard, words_of
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding, not_applicable
from cycleswap_gui.engine.leakage.screening import told
from cycleswap_gui.engine.linear import correlations
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, coded
from cycleswap_gui.panel.wording import percent
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

TOP, MOST_GROUPS, SMALLEST_GROUP, MOST_WORDS = 0.2, 8, 30, 12
TELLS = 0.1
"""The share of the differences between the groups that the words must explain."""
SECOND_TARGET = 0.2
"""A column that explains more of the target than this is an outcome, not a group."""
FAIR = 0.8
"""The four-fifths rule: the least favoured group's rate, over the most favoured one's."""


@dataclass(frozen=True)
class Audit:
    names: tuple[str, ...]
    rates: Floats
    """The share of each group that is in the model's top fifth."""
    sizes: Indices


@cached
def _groups(context: LeakContext, column: Column) -> tuple[tuple[str, ...], Mask]:
    """The names of the largest groups, and for each a column that says who is in it."""
    names, codes = coded(column)
    sizes = np.bincount(codes[context.rows][context.filled(column)], minlength=1)
    groups = largest(sizes, min(MOST_GROUPS, np.count_nonzero(sizes >= SMALLEST_GROUP)))
    return tuple(names[groups]), codes[context.rows, None] == groups


def audit(context: LeakContext, column: Column, progress: Progress) -> Audit:
    """For classes, the top is the rows most likely to be in the last class."""
    (names, member), scores = _groups(context, column), context.predicted(progress)[:, -1]
    top, sizes = scores >= np.quantile(scores, 1 - TOP), member.sum(axis=0)
    return Audit(names, member[top].sum(axis=0) / sizes, sizes)


def _in_column(context: LeakContext, column: Column, chosen: bool, progress: Progress) -> Finding | None:
    shares = audit(context, column, progress)
    low, high = shares.rates.argmin(), shares.rates.argmax()
    error = np.sqrt(TOP * (1 - TOP) * (1 / shares.sizes[low] + 1 / shares.sizes[high]))
    margin = claims.margin(error, shares.sizes.sum() - 2)
    if shares.rates[low] >= FAIR * shares.rates[high] or np.ptp(shares.rates) < margin:
        return None
    if not chosen and explained(context.y, context.predicted(progress)) < TELLS / 2:
        return None
    member = standard(_groups(context, column)[1].astype(float))
    told_by = {
        text: explained(member, out_of_fold(context.words(text, progress), member, context.folds, progress))
        for text in context.live
    }
    text, tells = max(told_by.items(), key=lambda each: each[1])
    if tells < TELLS:
        return None
    words, places = words_of(stream := context.stream(text, progress))
    strength = np.abs(correlations(words.sign(), member)).max(axis=1)
    strongest = largest(strength, MOST_WORDS)
    names = tuple(stream.lower.names[place] for place in places[strongest])
    return Finding(
        "proxy",
        "review",
        (column.name, *names),
        f"Words reveal “{column.title}”. The 20% highest predictions include {percent(shares.rates[high])} of "
        f"“{shares.names[high]}” but {percent(shares.rates[low])} of “{shares.names[low]}”.",
        f"Words such as {', '.join(f'“{name}”' for name in names[:3])} explain {percent(tells)} of who is in which "
        "group, so leaving the column out does not hide it. This is about fairness, not about when the text was written.",
        0.4 if chosen else 0.1,
        column.name,
        context.by_target(np.flatnonzero(words[:, strongest[:3]].getnnz(axis=1))),
        Fix("mask", text.name, tuple(map(Phrase, names))),
        "",
    )


def check(context: LeakContext, chosen: str, progress: Progress) -> CheckResult:
    """With no column chosen, it tries those with two categories. A 0-or-1 number counts if a model reads it."""
    usable = [c for c in context.columns() if c not in context.texts]
    pairs = [c for c in usable if (c.kind == "category" or context.is_read(c)) and len(coded(c)[0]) == 2]
    columns = [c for c in usable if c.name == chosen] or [
        c for c in pairs if explained(context.y, told(context, c, context.y, progress)) < SECOND_TARGET
    ]
    columns = [column for column in columns if len(_groups(context, column)[0]) > 1][:3]
    if not columns:
        return not_applicable(f"Choose a column with two or more groups of at least {SMALLEST_GROUP} rows.")
    found = [_in_column(context, column, column.name == chosen, progress) for column in columns]
    names = " or ".join(f"“{column.title}”" for column in columns)
    return CheckResult(
        [each for each in found if each],
        f"No words both reveal {names} and change which rows get the 20% highest predictions.",
    )
