"""Words that tell which group a row is in, and what that does to the rows that a model ranks highest."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.measure import cross_validated
from cycleswap_gui.engine.leakage.sample import Sample, explained, out_of_fold, tfidf
from cycleswap_gui.engine.leakage.tokens import NUMBER
from cycleswap_gui.engine.linear import correlations
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, coded
from cycleswap_gui.panel.wording import joined, percent, quoted
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

TOP, MOST_GROUPS, SMALLEST_GROUP, MOST_WORDS = 0.2, 8, 30, 12
REVEALED = 0.1
"""The share of the differences between the groups that the words must explain."""
FAIR = 0.8
"""The four-fifths rule: the least favoured group's rate, over the most favoured one's."""


class Rates(NamedTuple):
    names: tuple[str, ...]
    in_the_top: Floats
    """The share of each group that is among the model's highest predictions."""
    sizes: Indices


def groups_of(sample: Sample, column: Column) -> tuple[tuple[str, ...], Mask]:
    """The names of the largest groups, and who is in them, as an array of shape (rows, groups)."""
    names, codes = coded(column)
    sizes = np.bincount(codes[sample.rows][sample.is_filled(column)], minlength=1)
    groups = largest(sizes, min(MOST_GROUPS, np.count_nonzero(sizes >= SMALLEST_GROUP)))
    return tuple(names[groups]), codes[sample.rows, None] == groups


def rates(sample: Sample, column: Column, plan: Plan, progress: Progress) -> Rates:
    """For classes, the highest predictions are the rows most likely to be in the last class."""
    (names, member), predicted = groups_of(sample, column), cross_validated(sample, plan, progress)
    is_top, sizes = predicted >= np.quantile(predicted, 1 - TOP), member.sum(axis=0)
    return Rates(names, member[is_top].sum(axis=0) / sizes, sizes)


@cached
def proxies(sample: Sample, column: Column, plan: Plan, progress: Progress) -> list[Candidate]:
    """One candidate, if the model favours one group by more than luck, and the words reveal the groups."""
    found = rates(sample, column, plan, progress)
    shares, low, high = found.in_the_top, found.in_the_top.argmin(), found.in_the_top.argmax()
    error = np.sqrt(TOP * (1 - TOP) * (1 / found.sizes[low] + 1 / found.sizes[high]))
    pairs = len(shares) * (len(shares) - 1) // 2
    if shares[low] >= FAIR * shares[high] or np.ptp(shares) < claims.margin(
        error, found.sizes.sum() - 2, pairs
    ):
        return []

    member, told = groups_of(sample, column)[1].astype(float), {}
    for text in sample.problem.texts(plan.recipe):
        stream = sample.stream(text, progress)
        told[text] = explained(member, out_of_fold(tfidf(stream, stream.is_word)[0], member, progress))
    text, revealed = max(told.items(), key=lambda each: each[1])
    if revealed < REVEALED:
        return []

    stream = sample.stream(text, progress)
    x, codes = tfidf(stream, stream.is_word & ~stream.shapes.each(NUMBER.__eq__))
    strongest = largest(np.abs(correlations(x.sign(), member)).max(axis=1), MOST_WORDS)
    words = tuple(stream.shapes.lower.names[code] for code in codes[strongest])
    name = f"words such as {joined([quoted(word) for word in words[:3]])}"
    sentence = (
        f"The text reveals “{column.title}”, through {name}. The model's 20% highest predictions include "
        f"{percent(shares[high])} of “{found.names[high]}” but {percent(shares[low])} of “{found.names[low]}”."
    )
    trait = (x[:, strongest[:3]].getnnz(axis=1) > 0).astype(np.intp)
    fix = Fix("mask", text.name, tuple(map(Phrase, words)))
    return [
        Candidate(
            "proxy",
            column.name,
            (column.name, *words),
            name,
            sentence,
            sample,
            trait,
            fix,
            stands_apart=False,
        )
    ]
