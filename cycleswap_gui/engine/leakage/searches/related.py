"""Related rows on both sides of a split: copies of a text, the rows of one group, or those of one period.

The fix for each is a split that keeps them apart. A *set* is some rows that belong together, and has one integer label.

A candidate's *trait* is the suspect as a categorical variable: a code for each row of the sample, and 0 for a row
without it. The candidate is judged by how well those codes predict the target.
"""

from collections.abc import Iterator

import numpy as np

from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.quick_fits import FOLDS, bands, explained_by
from cycleswap_gui.engine.leakage.sample import Sample, most_rows, without_copies
from cycleswap_gui.engine.models.splits import related_of
from cycleswap_gui.engine.related_rows import in_a_set
from cycleswap_gui.engine.table import Column, Indices, coded, numbers
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix

FEWEST_COPIES = 10
"""With fewer rows that have a copy, no leak is proposed."""
FEWEST_GROUPS = 8
LARGEST_GROUP_SHARE = 0.2
"""A column with under FEWEST_GROUPS values, or with more than this share of the rows in one, is a category and no group."""
FEWEST_NUMBERED_GROUPS = 20
"""Fewer whole numbers than this are a scale, such as a rating."""
MOST_GROUPS_PER_ROW = 0.7
"""With more different values than this, too few rows share one."""
BANDS_JOINED = 10
"""So many neighbouring bands of a number are joined, to see whether its rough size predicts the target."""
MOST_COLUMNS = 2
"""At most so many columns are proposed for groups, and so many for periods."""
FEWEST_DATES = 10
DAYS_PER_YEAR = 365.25
LARGE_SET_SHARE = 0.01
"""A set with more of the rows than this is sampled row by row, and not whole."""


def _sample_of_whole_sets(sample: Sample, rows: Indices, sets: Indices) -> tuple[Sample, Indices]:
    """Draw a sample of `rows` set by set, since a sample of single rows would seldom have two rows of one set.

    `sets` has a label for each row of the table. Returns the new sample and, for each of its rows, the number (from 1)
    of its set, or 0 if no other row of the sample is in that set.
    """
    share_to_keep = most_rows(sample.problem) / len(rows)
    draw_of_row, draw_of_set = np.random.default_rng(0).random((2, len(sets)))
    is_in_large_set = np.bincount(sets[rows])[sets[rows]] > LARGE_SET_SHARE * len(rows)
    draws = np.where(is_in_large_set, draw_of_row[rows], draw_of_set[sets[rows]])
    chosen = rows[draws < share_to_keep]
    _, set_numbers = np.unique(sets[chosen], return_inverse=True)
    trait = np.where(in_a_set(sets[chosen]), set_numbers + 1, 0)
    return Sample(sample.problem, chosen, sample.training), trait


def copies(sample: Sample, progress: Progress) -> Iterator[Candidate]:
    """Yield a candidate leak if at least ten texts have a copy in the table, or share one person's rare words.

    A model that has learned a text recognises its copies among the test rows. The usual sample has no copies, so the
    candidate gets a sample of its own, drawn set by set. Its trait says which set of copies each row is in, so it
    predicts the target just if copies share their target.
    """
    problem = sample.problem
    related = related_of(problem, progress)
    shares_its_label = in_a_set(related.labels[problem.rows])
    related_rows = problem.rows[shares_its_label]
    count = len(related_rows)
    if count < FEWEST_COPIES:
        return
    if related.by_person:
        name = "the related texts"
        sentence = (
            f"{count:,} texts share one person's rare words, such as a name or a street, with other texts."
        )
    else:
        name = "the copies"
        text_ids = problem.corpus(progress).of_row[related_rows]  # equal only for identical texts
        exact_share = in_a_set(text_ids).mean()
        sentence = f"{count:,} texts have a copy in the table. For {wording.percent(exact_share)} of them it is exact."
    own_sample, trait = _sample_of_whole_sets(sample, sample.training, related.labels)
    yield Candidate(
        kind="duplicates",
        column=problem.roles.text,
        evidence=problem.roles.texts,
        name=name,
        sentence=sentence,
        sample=own_sample,
        trait=trait,
        fix=Fix("split", problem.roles.text),
        sets=related.labels,
    )


def _could_name_groups(sample: Sample, column: Column) -> bool:
    """Return whether a column has many values that each come several times, as sellers' names do. Numbers must be whole."""
    if column.kind == "date":
        return False
    if column.kind == "number" and np.nansum(column.values[sample.rows] % 1) > 0:
        return False
    _, codes = coded(column)
    sizes = np.bincount(codes[sample.training])
    fewest = FEWEST_NUMBERED_GROUPS if column.kind == "number" else FEWEST_GROUPS
    rows = len(sample.training)
    has_many_values = fewest <= np.count_nonzero(sizes) <= MOST_GROUPS_PER_ROW * rows
    return bool(has_many_values and sizes.max() <= LARGEST_GROUP_SHARE * rows)


def group_columns(sample: Sample) -> list[Column]:
    """Return the column with the Group role or, if there is none, every column that could name groups."""
    chosen = [column for column in sample.columns if column.name == sample.problem.roles.group]
    return chosen or [column for column in sample.columns if _could_name_groups(sample, column)]


def _is_an_amount(sample: Sample, column: Column, share_by_groups: float) -> bool:
    """Return whether a column of whole numbers is a quantity, and no name of a group.

    It is if its rough size explains over half as much of the target as its exact values do (`share_by_groups`).
    """
    if column.kind != "number" or column.name == sample.problem.roles.group:
        return False
    rough_size = bands(column.values[sample.rows]) // BANDS_JOINED
    return explained_by(rough_size, sample.y) > share_by_groups / 2


def groups(sample: Sample, progress: Progress) -> Iterator[Candidate]:
    """Yield candidate leaks for the two columns whose groups, such as sellers, differ most in their target.

    With a group on both sides of the split, a model can recognise the group in place of learning from the text.
    """
    rows = without_copies(sample.problem, sample.training, progress)
    shortest_names_first = sorted(
        group_columns(sample), key=lambda column: len(column.show(column.values[rows[0]]))
    )
    by_share: dict[float, Candidate] = {}
    for column in shortest_names_first:
        progress("Looking for groups", 0)
        _, sets = coded(column)
        own_sample, trait = _sample_of_whole_sets(sample, rows, sets)
        if len(np.unique(sets[own_sample.rows])) < FOLDS:
            continue
        share = explained_by(trait, own_sample.y)
        # Columns that name the same groups explain the same share. The first of them stands for all.
        if round(share, 2) in by_share or _is_an_amount(own_sample, column, share):
            continue
        by_share[round(share, 2)] = Candidate(
            kind="group",
            column=column.name,
            evidence=(column.name,),
            name=f"each “{column.title}” on both sides",
            sentence=f"Rows with the same “{column.title}” have similar targets, and are on both sides of the split.",
            sample=own_sample,
            trait=trait,
            fix=Fix("split", column.name),
            stands_apart=False,
            sets=sets,
        )
    for share in sorted(by_share, reverse=True)[:MOST_COLUMNS]:
        yield by_share[share]


def _covers_a_period(sample: Sample, column: Column) -> bool:
    """Return whether a time column is filled in most rows, and has at least ten different days (or numbers)."""
    times = numbers(column)[sample.rows]
    if column.kind == "date":
        times = np.floor(DAYS_PER_YEAR * times)  # from years to days
    return bool(len(np.unique(times)) >= FEWEST_DATES and sample.is_filled(column).mean() > 0.5)


def time_columns(sample: Sample) -> list[Column]:
    """Return the column with the Time role or else the first two columns of dates, if they cover a period."""
    chosen = [column for column in sample.columns if column.name == sample.problem.roles.time]
    dates = chosen or [column for column in sample.columns if column.kind == "date" and not column.doubt]
    return [column for column in dates if _covers_a_period(sample, column)][:MOST_COLUMNS]


def periods(sample: Sample, progress: Progress) -> Iterator[Candidate]:
    """Yield a candidate leak for each time column: under a random split, a model learns from rows later than its test.

    The caller measures whether the target changes enough over time for that to matter.
    """
    for column in time_columns(sample):
        progress("Looking for periods", 0)
        yield Candidate(
            kind="time",
            column=column.name,
            evidence=(column.name,),
            name="later rows in its training",
            sentence=f"Rows with a similar “{column.title}” have similar targets, and the model learns from later rows.",
            sample=sample,
            trait=bands(numbers(column)[sample.rows]),
            fix=Fix("split", column.name),
            stands_apart=False,
        )
