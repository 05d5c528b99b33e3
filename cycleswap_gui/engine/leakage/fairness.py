"""The check for proxies: words that reveal a row's group, and what that does to the rows that a model ranks highest."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.measure import cross_validated
from cycleswap_gui.engine.leakage.quick_fits import predicted_by_words, r_squared, tfidf
from cycleswap_gui.engine.leakage.sample import Sample
from cycleswap_gui.engine.leakage.tokens import NUMBER, Stream
from cycleswap_gui.engine.linear import correlations
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, coded
from cycleswap_gui.panel.wording import joined, percent, quoted
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

TOP_SHARE = 0.2
"""The share of the rows, from the highest prediction down, that the model is taken to select."""
MOST_GROUPS = 8
SMALLEST_GROUP = 30
"""Only the MOST_GROUPS largest groups are compared, and only if they have so many rows."""
LEAST_REVEALED = 0.1
"""The share of the differences between the groups (R²) that the words must explain."""
FAIR_RATIO = 0.8
"""The four-fifths rule: the least favoured group's rate, over the most favoured one's."""
WORDS_TO_HIDE = 12
WORDS_TO_NAME = 3


class Rates(NamedTuple):
    """How often a model selects the rows of each group. Each field has an entry for each group."""

    names: tuple[str, ...]
    in_the_top: Floats
    """The share of the group that is among the model's highest predictions."""
    sizes: Indices


def groups_of(sample: Sample, column: Column) -> tuple[tuple[str, ...], Mask]:
    """Find the groups of a column that are compared: its 8 most common values, if they have 30 rows of the sample.

    Returns
    -------
    names : tuple of n_groups strings
        The largest group comes first. Blank cells are no group.
    is_member : boolean array of shape (n_rows, n_groups)
    """
    names, codes = coded(column)
    sizes = np.bincount(codes[sample.rows][sample.is_filled(column)], minlength=1)
    groups = largest(sizes, min(MOST_GROUPS, np.count_nonzero(sizes >= SMALLEST_GROUP)))
    return tuple(names[groups]), codes[sample.rows, None] == groups


def rates(sample: Sample, column: Column, plan: Plan, progress: Progress) -> Rates:
    """Calculate each group's selection rate: the share of its rows that are among a model's 20% highest predictions.

    Parameters
    ----------
    sample : Sample
        The training rows, on which the model is cross-validated.
    column : Column
        Its values are the groups.
    plan : Plan
        The model. For classes, its prediction is the probability of the last class.

    Returns
    -------
    Rates
    """
    names, is_member = groups_of(sample, column)
    predicted = cross_validated(sample, plan, progress)
    is_top = predicted >= np.quantile(predicted, 1 - TOP_SHARE)
    sizes = is_member.sum(axis=0)
    return Rates(names, is_member[is_top].sum(axis=0) / sizes, sizes)


def _is_unequal(selection: Rates) -> bool:
    """Return whether the lowest selection rate is under four fifths of the highest, and the gap is more than luck.

    The test is for a difference of two proportions, corrected for the number of pairs of groups (Bonferroni).
    """
    shares = selection.in_the_top
    low = shares.argmin()
    high = shares.argmax()
    if shares[low] >= FAIR_RATIO * shares[high]:
        return False
    sizes = selection.sizes
    standard_error = np.sqrt(TOP_SHARE * (1 - TOP_SHARE) * (1 / sizes[low] + 1 / sizes[high]))
    pairs = len(shares) * (len(shares) - 1) // 2
    return bool(shares[high] - shares[low] >= claims.margin(standard_error, sizes.sum() - 2, pairs))


def _most_revealing_text(
    sample: Sample, membership: Floats, plan: Plan, progress: Progress
) -> tuple[Column, float]:
    """Return the model's text column whose words best predict the rows' groups, and its cross-validated R².

    `membership` has a 0-or-1 column for each group.
    """
    revealed = {}
    for text in sample.problem.texts(plan.recipe):
        stream = sample.stream(text, progress)
        revealed[text] = r_squared(
            membership, predicted_by_words(stream, stream.is_word, membership, progress)
        )
    best = max(revealed, key=lambda text: revealed[text])
    return best, revealed[best]


def _revealing_words(stream: Stream, membership: Floats) -> tuple[tuple[str, ...], Mask]:
    """Return the 12 words whose presence correlates most with any group, and which texts have one of the first three.

    `membership` has a row for each text, and a 0-or-1 column for each group. Numbers do not count as words.
    """
    is_number = stream.shapes.per_token(lambda name: name == NUMBER)
    x, word_ids = tfidf(stream, stream.is_word & ~is_number)
    strongest = largest(np.abs(correlations(x.sign(), membership)).max(axis=1), WORDS_TO_HIDE)
    words = tuple(stream.shapes.lower.names[word_id] for word_id in word_ids[strongest])
    return words, x[:, strongest[:WORDS_TO_NAME]].getnnz(axis=1) > 0


@cached
def proxies(sample: Sample, column: Column, plan: Plan, progress: Progress) -> list[Candidate]:
    """Check whether a model favours one group, and could do so through words that reveal the groups.

    Both must hold: one group's share in the model's top 20% is under four fifths of another's, by more than luck; and
    the words explain 10% of who is in which group.

    Parameters
    ----------
    sample : Sample
        The training rows to read.
    column : Column
        Its values are the groups, such as genders. The model need not read it.
    plan : Plan
        The model.

    Returns
    -------
    list of Candidate
        One, whose fix hides the most revealing words, or none.
    """
    selection = rates(sample, column, plan, progress)
    if not _is_unequal(selection):
        return []
    _, is_member = groups_of(sample, column)
    membership = is_member.astype(float)
    text, revealed = _most_revealing_text(sample, membership, plan, progress)
    if revealed < LEAST_REVEALED:
        return []

    words, has_a_named_word = _revealing_words(sample.stream(text, progress), membership)
    name = f"words such as {joined([quoted(word) for word in words[:WORDS_TO_NAME]])}"
    shares = selection.in_the_top
    low = shares.argmin()
    high = shares.argmax()
    sentence = (
        f"The text reveals “{column.title}”, through {name}. The model's 20% highest predictions include "
        f"{percent(shares[high])} of “{selection.names[high]}” but {percent(shares[low])} of “{selection.names[low]}”."
    )
    candidate = Candidate(
        kind="proxy",
        column=column.name,
        evidence=(column.name, *words),
        name=name,
        sentence=sentence,
        sample=sample,
        trait=has_a_named_word.astype(np.intp),
        fix=Fix("mask", text.name, tuple(map(Phrase, words))),
        stands_apart=False,
    )
    return [candidate]
