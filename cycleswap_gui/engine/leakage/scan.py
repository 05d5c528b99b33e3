"""Runs every search, keeps the candidates that are strong enough, and lets one of them stand for each cause."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.leakage import measure
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.fixes import cleaner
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
"""From the gentlest fix to the roughest."""
GENTLER_BY = 0.85
"""Of two candidates for one cause, the one with the gentler fix stays if it predicts this share of what the other does."""
EXAMPLES, MOST_EXAMPLES, NEARLY_ALL = 30, 0.7, 0.9
"""Fixes are compared on so many texts. The other two are shares of those."""


@cached
def _texts_to_fix(candidate: Candidate) -> list[str]:
    """A few texts that its fix changes. There are none if that fix changes no text."""
    finder = cleaner(candidate.fix) if candidate.fix else None
    if finder is None:
        return []
    texts = candidate.sample.problem.table[candidate.column].values
    rows = np.concatenate([sampled(candidate.rows, EXAMPLES), sampled(candidate.sample.rows, EXAMPLES)])
    return list(islice(filter(finder.spans, texts[rows]), EXAMPLES))


def _removes(fixed: Candidate, other: Candidate) -> bool:
    """Does the fix for one candidate take the other out of most of its texts?"""
    if not (fixed.fix and other.fix):
        return False
    first, second, texts = cleaner(fixed.fix), cleaner(other.fix), _texts_to_fix(other)
    if not (first and second and texts):
        return False
    return sum(not second.spans(first.without(text)) for text in texts) >= MOST_EXAMPLES * len(texts)


def _have_one_cause(one: Candidate, other: Candidate) -> bool:
    """A rule that gives almost every label leaves nothing for a second cause."""
    return "labels" in (one.kind, other.kind) or _removes(one, other) or _removes(other, one)


def _is_part_of(phrase: Candidate, remark: Candidate) -> bool:
    """Does the phrase stand in remarks that its own fix would not remove whole?"""
    assert phrase.fix and remark.fix
    strip, cut, texts = cleaner(phrase.fix), cleaner(remark.fix), _texts_to_fix(remark)
    assert strip and cut
    cleared = sum(len(strip.without(text)) <= len(cut.without(text)) for text in texts)
    return _removes(remark, phrase) and cleared < NEARLY_ALL * len(texts)


def _is_better(new: Candidate, old: Candidate, progress: Progress) -> bool:
    """The earlier one has the gentler fix, so it stays unless it predicts clearly less or is only a part of the other."""
    new_share, old_share = measure.strength(new, progress).share, measure.strength(old, progress).share
    if (old.kind, new.kind) == ("phrase", "note") and _is_part_of(old, new):
        return new_share >= GENTLER_BY * old_share
    return old_share < GENTLER_BY * new_share


def _one_for_each_cause(found: list[Candidate], progress: Progress) -> list[Candidate]:
    """`found` is in the order of TEXT_SEARCHES. What looks ordinary is taken last, since any other cause says more."""
    kept: list[Candidate] = []
    for new in sorted(found, key=lambda each: not each.stands_apart and each.kind != "labels"):
        progress("Comparing the findings", 1)
        same = [old for old in kept if _have_one_cause(old, new)]
        if any(old.is_exact and _removes(old, new) for old in same):
            continue
        if all(_is_better(new, old, progress) for old in same):
            if new.kind != "form":  # few models read the format, so it must not hide words that they do read
                kept = [old for old in kept if old not in same]
            kept.append(new)
    return kept


def _strong(found: Iterator[Candidate], progress: Progress) -> list[Candidate]:
    return [each for each in found if measure.is_worth_trying(each, measure.strength(each, progress))]


@cached
def _in_text(sample: Sample, column: Column, progress: Progress) -> list[Candidate]:
    blanks = _strong(text_format.blanks(sample, column), progress)
    if blanks and measure.strength(blanks[0], progress).share >= measure.STRONG:
        return blanks  # every common word would only say that a text is not blank
    found = (each for search in TEXT_SEARCHES for each in search(sample, column, progress))
    return blanks + _one_for_each_cause(_strong(found, progress), progress)


def _is_in_the_live_text(candidate: Candidate) -> bool:
    """The archived text holds the live one, so what both have is asked about once."""
    roles, table = candidate.sample.problem.roles, candidate.sample.problem.table
    finder = cleaner(candidate.fix) if candidate.fix else None
    if candidate.column in roles.texts or not finder:
        return False
    live, archived = (
        table[name].values[candidate.sample.rows[: 10 * EXAMPLES]] for name in (roles.text, roles.archived)
    )
    in_live, in_archived = (sum(bool(finder.spans(text)) for text in texts) for texts in (live, archived))
    return in_live >= MOST_EXAMPLES * in_archived


@cached
def in_what_models_read(problem: Problem, training: Indices, progress: Progress) -> list[Candidate]:
    """The candidates that can change a model's score: in its texts, in its other columns, and in the split."""
    sample = sample_of(problem, training, part(progress, "Checking for leaks", 0, 1))
    read = [column for column in sample.columns if column.name in sample.problem.roles.others]
    step, found = part(progress, "Checking for leaks", 0, 1), list[Candidate]()
    for index, column in enumerate(sample.texts):
        found += _in_text(sample, column, part(progress, "Checking for leaks", index, len(sample.texts)))
    found = [each for each in found if not _is_in_the_live_text(each)]
    for column in read:
        found += _strong(columns.search(sample, column, step), step)
    for search in (related.copies, related.groups, related.periods):
        found += _strong(search(sample, step), step)
    return found


def _is_listed(candidate: Candidate, progress: Progress) -> bool:
    """No model has it, so it costs nothing. A pure value or two is usual in any column, so it must also predict much."""
    found = measure.strength(candidate, progress)
    is_telling = candidate.is_exact or found.share >= measure.LEAK_ALONE
    return is_telling and measure.is_worth_listing(candidate, found, measure.Loss())


def _has_the_same_groups(one: Candidate, other: Candidate) -> bool:
    """As the address of a seller's page has the groups of the seller's name."""
    table = one.sample.problem.table
    are_names = all(table[each.column].values.dtype == object for each in (one, other))
    pairs = len(np.unique(np.column_stack([one.trait, other.trait]), axis=0))
    return are_names and related.FEWEST_GROUPS <= pairs == len(np.unique(one.trait)) == len(
        np.unique(other.trait)
    )


@cached
def in_other_columns(sample: Sample, progress: Progress) -> list[Candidate]:
    """The candidates in columns that no model reads, and in the order of the rows. Only the strong ones are listed."""
    unread = [column for column in sample.columns if column.name not in sample.problem.roles.others]
    unread.sort(key=lambda column: len(column.show(column.values[sample.rows[0]])))
    found: list[Candidate] = []
    for index, column in enumerate(unread):
        step = part(progress, "Checking the other columns", index, len(unread))
        in_column = list(columns.search(sample, column, step))
        if column.values.dtype == object:
            in_column += stated_target.search(sample, column, step)
        if column.kind == "text":
            in_column += phrases.search(sample, column, step)
        in_column.sort(key=lambda each: not each.is_exact)
        listed = next((each for each in in_column if _is_listed(each, step)), None)
        if listed and not any(_has_the_same_groups(listed, earlier) for earlier in found):
            found.append(listed)
    order = columns.row_order(sample)
    is_named = any(each.kind == "order" for each in found)
    if not is_named and _is_listed(order, progress):
        found.append(order)
    return found
