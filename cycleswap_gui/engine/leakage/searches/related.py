"""Related rows on both sides of a split: copies of a text, the rows of one group, or those of one period."""

from collections.abc import Iterator

import numpy as np

from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.sample import FOLDS, Sample, bands, most_rows, without_copies
from cycleswap_gui.engine.leakage.searches.columns import alone
from cycleswap_gui.engine.models.splits import related_of
from cycleswap_gui.engine.related_rows import in_a_set
from cycleswap_gui.engine.table import Column, Indices, coded, numbers
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix

FEWEST_COPIES = 10
FEWEST_GROUPS, LARGEST_GROUP = 8, 0.2
"""A column with fewer values, or with more than this share of the rows in one, is a category and not a group."""
FEWEST_NUMBERED_GROUPS = 20
"""Fewer whole numbers than this are a scale, such as a rating."""
MOST_COLUMNS = 2
FEWEST_DATES = 10


def _whole_sets(sample: Sample, rows: Indices, sets: Indices) -> tuple[Sample, Indices]:
    """A sample of whole sets among these rows, and its trait: each row's set, or 0 for a row that is alone."""
    share = most_rows(sample.problem) / len(rows)
    draws = np.random.default_rng(0).random((2, len(sets)))
    is_large = np.bincount(sets[rows])[sets[rows]] > len(rows) / 100  # those are sampled row by row
    chosen = rows[np.where(is_large, draws[0, rows], draws[1, sets[rows]]) < share]
    trait = np.where(in_a_set(sets[chosen]), np.unique(sets[chosen], return_inverse=True)[1] + 1, 0)
    return Sample(sample.problem, chosen, sample.training), trait


def copies(sample: Sample, progress: Progress) -> Iterator[Candidate]:
    problem = sample.problem
    related, texts = related_of(problem, progress), problem.roles.texts
    count = int(in_a_set(related.labels[problem.rows]).sum())
    if count < FEWEST_COPIES:
        return
    if related.by_person:
        sentence = (
            f"{count:,} texts share one person's rare words, such as a name or a street, with other texts."
        )
    else:
        rows = problem.rows[in_a_set(related.labels[problem.rows])]
        exact = in_a_set(problem.corpus(progress).of_row[rows]).mean()
        sentence = (
            f"{count:,} texts have a copy in the table. For {wording.percent(exact)} of them it is exact."
        )
    own, trait = _whole_sets(sample, sample.training, related.labels)
    name, fix = "the related texts" if related.by_person else "the copies", Fix("split", texts[0])
    yield Candidate("duplicates", texts[0], texts, name, sentence, own, trait, fix, sets=related.labels)


def _names_groups(sample: Sample, column: Column) -> bool:
    """Has it many values that each come several times? A number must be whole."""
    if column.kind == "date" or (column.kind == "number" and np.nansum(column.values[sample.rows] % 1)):
        return False
    sizes = np.bincount(coded(column)[1][sample.training])
    fewest = FEWEST_NUMBERED_GROUPS if column.kind == "number" else FEWEST_GROUPS
    in_bounds = fewest <= np.count_nonzero(sizes) <= 0.7 * len(sample.training)
    return bool(in_bounds and sizes.max() <= LARGEST_GROUP * len(sample.training))


def group_columns(sample: Sample) -> list[Column]:
    """The Group column, or else every column that could be one."""
    chosen = [column for column in sample.columns if column.name == sample.problem.roles.group]
    return chosen or [column for column in sample.columns if _names_groups(sample, column)]


def groups(sample: Sample, progress: Progress) -> Iterator[Candidate]:
    """The columns whose groups differ most in their target."""
    problem, columns = sample.problem, group_columns(sample)
    rows, found = without_copies(problem, sample.training, progress), dict[float, Candidate]()
    for column in sorted(columns, key=lambda each: len(each.show(each.values[rows[0]]))):
        progress("Looking for groups", 0)
        sets = coded(column)[1]
        own, trait = _whole_sets(sample, rows, sets)
        if len(np.unique(sets[own.rows])) < FOLDS:
            continue
        share = alone(own, trait)
        may_be_an_amount = column.kind == "number" and column.name != problem.roles.group
        if may_be_an_amount and alone(own, bands(column.values[own.rows]) // 10) > share / 2:
            continue  # its size predicts the target, so it is not a name
        sentence = (
            f"Rows with the same “{column.title}” have similar targets, and are on both sides of the split."
        )
        name, fix = f"each “{column.title}” on both sides", Fix("split", column.name)
        # Columns that name the same groups predict the same. The one with the shortest names stands for them.
        found.setdefault(
            round(share, 2),
            Candidate(
                "group",
                column.name,
                (column.name,),
                name,
                sentence,
                own,
                trait,
                fix,
                stands_apart=False,
                sets=sets,
            ),
        )
    for share in sorted(found, reverse=True)[:MOST_COLUMNS]:
        yield found[share]


def _covers_a_period(sample: Sample, column: Column) -> bool:
    times = numbers(column)[sample.rows]
    days = np.unique(np.floor(365.25 * times) if column.kind == "date" else times)
    return bool(len(days) >= FEWEST_DATES and sample.is_filled(column).mean() > 0.5)


def time_columns(sample: Sample) -> list[Column]:
    """The Time column, or else the first columns of dates."""
    chosen = [column for column in sample.columns if column.name == sample.problem.roles.time]
    dates = chosen or [column for column in sample.columns if column.kind == "date" and not column.doubt]
    return [column for column in dates if _covers_a_period(sample, column)][:MOST_COLUMNS]


def periods(sample: Sample, progress: Progress) -> Iterator[Candidate]:
    for column in time_columns(sample):
        progress("Looking for periods", 0)
        sentence = f"Rows with a similar “{column.title}” have similar targets, and the model learns from later rows."
        name, fix = "later rows in its training", Fix("split", column.name)
        trait = bands(numbers(column)[sample.rows])
        yield Candidate(
            "time", column.name, (column.name,), name, sentence, sample, trait, fix, stands_apart=False
        )
