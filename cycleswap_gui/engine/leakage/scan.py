"""Runs every search for leaks, keeps the candidates that are strong enough, and lets one stand for each cause.

One cause can be found several times: a status line is a repeated phrase, a closing remark and a difference in length.
If one candidate's fix removes another, they have one cause. The gentler fix stays, unless it predicts clearly less.
"""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.leakage import measure
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.fixes import Cleaner, cleaner
from cycleswap_gui.engine.leakage.sample import Sample, sample_of
from cycleswap_gui.engine.leakage.searches import (
    columns,
    endings,
    labels,
    phrases,
    related,
    stated_target,
    text_format,
)
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices, sampled
from cycleswap_gui.progress import Progress, part

TEXT_SEARCHES = (stated_target.search, phrases.search, endings.search, text_format.search, labels.search)
"""From the gentlest fix, which changes the least text, to the roughest."""
ABOUT_AS_STRONG = 0.85
"""Of two candidates for one cause, the one with the gentler fix stays if it predicts this share of what the other does."""
EXAMPLE_TEXTS = 30
"""Fixes are compared on so many texts."""
ROWS_TO_COMPARE_TEXTS = 300
"""The archived text is compared with the live one in so many rows."""
MOST_TEXTS = 0.7
"""The share of such texts that counts as most of them."""
NEARLY_ALL_TEXTS = 0.9


def _cleaner_of(candidate: Candidate) -> Cleaner | None:
    """Return what applies the candidate's fix to one text, or None if it has no fix that changes texts."""
    return cleaner(candidate.fix) if candidate.fix else None


@cached
def _texts_to_fix(candidate: Candidate) -> list[str]:
    """Return up to 30 texts that the candidate's fix changes. There are none if it has no fix that changes texts."""
    text_cleaner = _cleaner_of(candidate)
    if text_cleaner is None:
        return []
    texts = candidate.sample.problem.table[candidate.column].values
    # The rows with a trait of the format can be those that lack a sign, so other rows are tried too.
    rows = np.concatenate(
        [sampled(candidate.rows, EXAMPLE_TEXTS), sampled(candidate.sample.rows, EXAMPLE_TEXTS)]
    )
    return list(islice(filter(text_cleaner.spans, texts[rows]), EXAMPLE_TEXTS))


def _removes(candidate: Candidate, other: Candidate) -> bool:
    """Return whether the first candidate's fix also takes the other candidate out of most of its texts."""
    own_cleaner = _cleaner_of(candidate)
    other_cleaner = _cleaner_of(other)
    if own_cleaner is None or other_cleaner is None:
        return False
    texts = _texts_to_fix(other)
    cleared = sum(not other_cleaner.spans(own_cleaner.without(text)) for text in texts)
    return len(texts) > 0 and cleared >= MOST_TEXTS * len(texts)


def _have_one_cause(one: Candidate, other: Candidate) -> bool:
    """Return whether two candidates in one text column are the same leak: the fix for either removes the other.

    A rule that gives almost every label leaves nothing for a second cause, so it shares its cause with any candidate.
    """
    return "labels" in (one.kind, other.kind) or _removes(one, other) or _removes(other, one)


def _is_part_of(phrase: Candidate, remark: Candidate) -> bool:
    """Return whether a repeated phrase is only a part of some closing remarks, so that removing it leaves the rest."""
    phrase_cleaner = _cleaner_of(phrase)
    remark_cleaner = _cleaner_of(remark)
    assert phrase_cleaner and remark_cleaner
    texts = _texts_to_fix(remark)
    removed_whole = sum(
        len(phrase_cleaner.without(text)) <= len(remark_cleaner.without(text)) for text in texts
    )
    return _removes(remark, phrase) and removed_whole < NEARLY_ALL_TEXTS * len(texts)


def _is_better(new: Candidate, old: Candidate, progress: Progress) -> bool:
    """Return whether a new candidate should replace an earlier one with the same cause.

    The earlier one has the gentler fix, so it stays unless it predicts clearly less. But a phrase that is only a part
    of some remarks gives way to those remarks, unless they predict clearly less.
    """
    new_share = measure.strength(new, progress).share
    old_share = measure.strength(old, progress).share
    if old.kind == "phrase" and new.kind == "note" and _is_part_of(old, new):
        return new_share >= ABOUT_AS_STRONG * old_share
    return old_share < ABOUT_AS_STRONG * new_share


def _one_for_each_cause(candidates: list[Candidate], progress: Progress) -> list[Candidate]:
    """Return one text column's candidates without those that repeat another's cause.

    They come with the gentlest fix first. Those that look like ordinary text are taken last, since any other cause
    says more. An exact statement of the target is never replaced by something that its own fix removes.
    """

    def looks_ordinary(candidate: Candidate) -> bool:
        return not candidate.stands_apart and candidate.kind != "labels"

    kept: list[Candidate] = []
    for new in sorted(candidates, key=looks_ordinary):
        progress("Comparing the findings", 1)
        rivals = [old for old in kept if _have_one_cause(old, new)]
        if any(old.is_exact and _removes(old, new) for old in rivals):
            continue
        if all(_is_better(new, old, progress) for old in rivals):
            if new.kind != "form":  # few models read the format, so it must not hide words that they do read
                kept = [old for old in kept if old not in rivals]
            kept.append(new)
    return kept


def _strong(candidates: Iterable[Candidate], progress: Progress) -> list[Candidate]:
    """Return the candidates that predict enough by themselves for their cost to be worth measuring."""
    return [
        candidate
        for candidate in candidates
        if measure.is_worth_trying(candidate, measure.strength(candidate, progress))
    ]


@cached
def _in_text(sample: Sample, column: Column, progress: Progress) -> list[Candidate]:
    """Run every search of texts on one column, and return the strong candidates, one for each cause."""
    blanks = _strong(text_format.blanks(sample, column), progress)
    if blanks and measure.strength(blanks[0], progress).share >= measure.STRONG_SHARE:
        return blanks  # every common word would only say that a text is not blank
    candidates = []
    for search in TEXT_SEARCHES:
        candidates += _strong(search(sample, column, progress), progress)
    return blanks + _one_for_each_cause(candidates, progress)


def _repeats_the_live_text(candidate: Candidate) -> bool:
    """Return whether a candidate in the archived text is about as common in the live (main) text.

    The archived text contains the live one, so what both have is reported only once, for the live text.
    """
    problem = candidate.sample.problem
    text_cleaner = _cleaner_of(candidate)
    if candidate.column in problem.roles.texts or text_cleaner is None:
        return False
    rows = candidate.sample.rows[:ROWS_TO_COMPARE_TEXTS]

    def texts_with_it(name: str) -> int:
        return sum(bool(text_cleaner.spans(text)) for text in problem.table[name].values[rows])

    return texts_with_it(problem.roles.text) >= MOST_TEXTS * texts_with_it(problem.roles.archived)


@cached
def in_what_models_read(problem: Problem, training: Indices, progress: Progress) -> list[Candidate]:
    """Search for the leaks that can change a model's score: in its texts, in its other columns, and in the split.

    Parameters
    ----------
    problem : Problem
        The table and its columns' roles.
    training : array of shape (n_train,)
        The training rows. The searches read a sample of them.

    Returns
    -------
    list of Candidate
        Those that predict the target well enough to be worth measuring with a model. Not all of them are leaks.
    """
    step = part(progress, "Checking for leaks", 0, 1)
    sample = sample_of(problem, training, step)
    candidates: list[Candidate] = []
    for index, column in enumerate(sample.texts):
        in_text = _in_text(sample, column, part(progress, "Checking for leaks", index, len(sample.texts)))
        candidates += [candidate for candidate in in_text if not _repeats_the_live_text(candidate)]
    for column in sample.columns:
        if column.name in problem.roles.others:
            candidates += _strong(columns.search(sample, column, step), step)
    for search in (related.copies, related.groups, related.periods):
        candidates += _strong(search(sample, step), step)
    return candidates


def _is_listed(candidate: Candidate, progress: Progress) -> bool:
    """Return whether a candidate that no model reads, and that so costs nothing, is still worth showing.

    A pure value or two is usual in any column, so it must also be exact or predict much.
    """
    measured = measure.strength(candidate, progress)
    predicts_much = candidate.is_exact or measured.share >= measure.LEAK_SHARE
    return predicts_much and measure.is_worth_listing(candidate, measured, measure.Loss())


def _has_the_same_groups(one: Candidate, other: Candidate) -> bool:
    """Return whether two columns of names divide the rows into the same groups, as a seller's name and address do."""
    table = one.sample.problem.table
    if table[one.column].values.dtype != object or table[other.column].values.dtype != object:
        return False
    combinations = len(np.unique(np.column_stack([one.trait, other.trait]), axis=0))
    is_one_to_one = combinations == len(np.unique(one.trait)) == len(np.unique(other.trait))
    return is_one_to_one and combinations >= related.FEWEST_GROUPS


def _in_unread_column(sample: Sample, column: Column, progress: Progress) -> Candidate | None:
    """Return the candidate to list for a column that no model reads, if it has one. An exact one is preferred."""
    candidates = list(columns.search(sample, column, progress))
    if column.values.dtype == object:
        candidates += stated_target.search(sample, column, progress)
    if column.kind == "text":
        candidates += phrases.search(sample, column, progress)
    candidates.sort(key=lambda candidate: not candidate.is_exact)
    return next((candidate for candidate in candidates if _is_listed(candidate, progress)), None)


@cached
def in_other_columns(sample: Sample, progress: Progress) -> list[Candidate]:
    """Search for leaks in the columns that no model reads yet, and in the order of the rows.

    These change no score now, but would if the user added such a column to a model.

    Parameters
    ----------
    sample : Sample
        The training rows to read.

    Returns
    -------
    list of Candidate
        Only strong ones, and at most one for each column. Of several columns that name the same groups, the one with
        the shortest names stands for all.
    """
    unread = [column for column in sample.columns if column.name not in sample.problem.roles.others]
    unread.sort(key=lambda column: len(column.show(column.values[sample.rows[0]])))
    listed: list[Candidate] = []
    for index, column in enumerate(unread):
        step = part(progress, "Checking the other columns", index, len(unread))
        candidate = _in_unread_column(sample, column, step)
        if candidate and not any(_has_the_same_groups(candidate, earlier) for earlier in listed):
            listed.append(candidate)
    order = columns.row_order(sample)
    an_identifier_shows_it = any(candidate.kind == "order" for candidate in listed)
    if not an_identifier_shows_it and _is_listed(order, progress):
        listed.append(order)
    return listed
