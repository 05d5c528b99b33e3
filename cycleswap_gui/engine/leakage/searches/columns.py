"""Another column reveals the target: alone, with a second one, by its order, or as a group mean that includes the row.

A candidate's *trait* is the suspect as a categorical variable: a code for each row of the sample, and 0 for a row
without it. The candidate is judged by how well those codes predict the target.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np
from scipy import special

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import group_means
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.measure import COMPARISONS
from cycleswap_gui.engine.leakage.quick_fits import (
    ROWS_PER_BAND,
    as_one_number,
    bands,
    explained_by,
    out_of_fold,
    tfidf,
)
from cycleswap_gui.engine.leakage.sample import Sample
from cycleswap_gui.engine.table import Column, Floats, Indices, coded, numbers
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix

DOING = "Looking at columns"
FEWEST_ROWS = 20
"""A formula or a group mean is checked only on so many rows or more."""

DISTINCT_SHARE_OF_AN_IDENTIFIER = 0.98
EVEN_SPACING = 0.995
"""Whole numbers are a series, such as row numbers, if their sorted values correlate this well with 0, 1, 2 and so on."""
CELLS_TO_INSPECT = 200
LONGEST_IDENTIFIER = 200
PADDED_DIGITS = 20

MOST_VALUES_OF_A_CATEGORY = 20
LIST_WORDS = 6
"""A column with more values than that, and fewer words than this in an average cell, is also read as lists of labels."""

MOST_PAIRED_COLUMNS = 30
"""Pairs are tried among so many columns of numbers, and so many of categories."""
MOST_RATES = 20
"""A category with up to so many values can set a rate, such as a commission for each kind of seller."""
PAIR_GAIN = 0.4
"""A pair is proposed if it explains this share of what the two columns leave, when each is used by itself."""
LEAST_LEFT_BY_EACH = 0.05
"""If they leave less of the target than this, one of them is the finding already."""

MOST_DISTINCT_MEANS = 0.9
"""A column of group means has at most this many different values for each row."""
SAME_OVERALL_MEAN = 0.1
"""Its own mean is within so many standard deviations of the target's mean."""
LEAST_VARIANCE_IN_GROUPS = 0.03
"""If less of the target's variance than this is within the groups, any estimate of their means is close."""
CLOSER_THAN_CHANCE = 0.3
"""A group mean is the rows' own if its squared error is under this share of what sampling would give."""


def alone(sample: Sample, trait: Indices) -> float:
    """Return how much of the target (leave-one-out R²) a trait explains. It has a code for each row of the sample."""
    return explained_by(trait, sample.y)


def is_identifier(sample: Sample, column: Column) -> bool:
    """Return whether each row has its own value: a code without spaces, or a whole number from an evenly spaced series."""
    values = column.values[sample.rows]
    distinct = len(np.unique(sample.codes(column)))
    if column.kind == "date" or distinct < DISTINCT_SHARE_OF_AN_IDENTIFIER * len(values):
        return False
    if column.kind != "number":
        return all(cell.isascii() and " " not in cell for cell in values[:CELLS_TO_INSPECT])
    values = np.sort(values[~np.isnan(values)])
    if (values % 1).any():
        return False
    return bool(np.corrcoef(values, np.arange(len(values)))[0, 1] > EVEN_SPACING)


def _natural_ranks(identifiers: list[str]) -> Floats:
    """Return each identifier's rank in natural order, in which "A9" comes before "A10"."""
    padded = [
        re.sub(r"\d+", lambda digits: digits[0].zfill(PADDED_DIGITS), identifier[:LONGEST_IDENTIFIER])
        for identifier in identifiers
    ]
    _, ranks = np.unique(padded, return_inverse=True)
    return ranks.astype(float)


def _readings(sample: Sample, column: Column, progress: Progress) -> Iterator[Indices]:
    """Yield the ways to read a column as a categorical variable. Each has a code for every row of the sample."""
    is_filled = sample.is_filled(column)
    yield is_filled.astype(np.intp)
    yield (~is_filled).astype(np.intp)
    if column.values.dtype != object:
        yield bands(numbers(column)[sample.rows])
        return
    if is_identifier(sample, column):
        yield bands(_natural_ranks(column.values[sample.rows].tolist()))
        return
    categories = np.where(is_filled, sample.codes(column) + 1, 0)
    yield categories
    if categories.max() > MOST_VALUES_OF_A_CATEGORY:
        stream = sample.stream(column, progress)
        if 1 < stream.is_word.sum() / stream.size < LIST_WORDS:
            has_label = tfidf(stream, stream.is_word)[0].sign()
            yield bands(as_one_number(out_of_fold(has_label, sample.y, progress)))


def trait_of(sample: Sample, column: Column, progress: Progress) -> Indices:
    """Turn any column into the categorical variable that best predicts the target.

    These are tried: whether the cell is blank; bands of a number or date; bands of an identifier's order; a category's
    values; and, for short lists of labels, bands of what ridge predicts from those labels.

    Parameters
    ----------
    sample : Sample
        The training rows to read.
    column : Column

    Returns
    -------
    array of shape (n_rows,)
        A code from 0 for each row of the sample.
    """
    return max(_readings(sample, column, progress), key=lambda trait: alone(sample, trait))


def _candidate(sample: Sample, columns: tuple[Column, ...], sentence: str, trait: Indices) -> Candidate:
    """Describe one or two columns as a candidate leak, whose fix removes the first of them."""
    blamed = columns[0]
    return Candidate(
        kind="column",
        column=blamed.name,
        evidence=tuple(dict.fromkeys(column.name for column in columns)),
        name=f"the column “{blamed.title}”",
        sentence=sentence,
        sample=sample,
        trait=trait,
        fix=Fix("drop", blamed.name),
    )


def _by_itself(sample: Sample, column: Column, progress: Progress) -> Candidate:
    """Return the candidate that one column predicts the target by its values or, for an identifier, by its order."""
    trait = trait_of(sample, column, progress)
    target = sample.problem.target.title
    if is_identifier(sample, column):
        sentence = f"“{column.title}” looks like an identifier, but its order predicts “{target}”."
        return replace(_candidate(sample, (column,), sentence, trait), kind="order")
    return _candidate(sample, (column,), f"The column “{column.title}” predicts “{target}” by itself.", trait)


def _is_own_group_mean(values: Floats, groups: Indices, y: Floats) -> bool:
    """Return whether `values` are the groups' means of `y`, calculated from these very rows.

    A mean from other rows would differ from these rows' mean by sampling error, and the squared differences would
    follow a chi-squared distribution. So the test is whether they are too small for that, by more than luck.
    All three arrays have shape (n_rows,).
    """
    _, first_rows, group_of_row, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    value_of_group = values[first_rows]
    if (values != value_of_group[group_of_row]).any():
        return False
    means = np.bincount(group_of_row, y) / sizes
    variance_in_groups = ((y - means[group_of_row]) ** 2).sum() / max(len(y) - len(sizes), 1)
    if variance_in_groups < LEAST_VARIANCE_IN_GROUPS * y.var():
        return False
    has_several_rows = sizes > 1
    chi_squared = (sizes * (means - value_of_group) ** 2)[has_several_rows].sum() / variance_in_groups
    degrees_of_freedom = has_several_rows.sum()
    is_close = chi_squared < CLOSER_THAN_CHANCE * degrees_of_freedom
    return bool(is_close and special.chdtr(degrees_of_freedom, chi_squared) < claims.CHANCE / COMPARISONS)


def _as_group_mean(sample: Sample, column: Column, progress: Progress) -> Candidate | None:
    """Return the candidate that a number column is a group's mean target, including the row itself; or else None.

    Such a mean (target encoding) was calculated from the whole table, so this one search reads all its rows.
    """
    problem = sample.problem
    rows = problem.rows[~column.missing()[problem.rows]]
    values = column.values[rows]
    if len(rows) < FEWEST_ROWS or not 2 <= len(np.unique(values)) <= MOST_DISTINCT_MEANS * len(rows):
        return None
    # The mean could be of the target's own number, or of being in one class.
    targets = [y[rows] for y in problem.averageable()]
    targets = [y for y in targets if abs(y.mean() - values.mean()) < SAME_OVERALL_MEAN * y.std()]
    if not targets:
        return None

    # The column's own values show the groups too. They come last, since another column gives the groups a name.
    other_columns = [other for other in sample.columns if other is not column]
    for grouping in (*other_columns, column):
        progress(DOING, 0)
        _, groups = coded(grouping)
        if not any(_is_own_group_mean(values, groups[rows], y) for y in targets):
            continue
        target = problem.target.title
        if grouping is column:
            sentence = f"“{column.title}” is the mean of “{target}” for its group, including the row itself."
        else:
            sentence = f"“{column.title}” is the mean of “{target}” for its “{grouping.title}”, including the row itself."
        candidate = _candidate(sample, (column, grouping), sentence, bands(column.values[sample.rows]))
        return replace(candidate, is_exact=True, sets=groups)
    return None


def _least_squares_fit(columns: list[Floats], y: Floats) -> Floats:
    """Return the fitted values of `y` on some columns, with an intercept. All arrays have shape (n_rows,).

    The result is NaN where any value is missing, and everywhere if under 20 rows, or under a quarter, are complete.
    """
    x = np.column_stack(columns)
    is_complete = np.isfinite(x).all(axis=1) & np.isfinite(y)
    fitted = np.full(len(y), np.nan)
    if is_complete.sum() >= max(FEWEST_ROWS, len(y) / 4):
        centred_x = x[is_complete] - x[is_complete].mean(axis=0)
        mean = y[is_complete].mean()
        coefficients = np.linalg.lstsq(centred_x, y[is_complete] - mean, rcond=None)[0]
        fitted[is_complete] = mean + centred_x @ coefficients
    return fitted


def _fit_in_each_category(x: Floats, categories: Indices, y: Floats) -> Floats:
    """Return the fitted values of a separate straight line of `y` on `x` in each category; NaN where `x` is missing."""
    is_known = np.isfinite(x)
    x = np.where(is_known, x, np.nanmean(x))
    x_deviations = x - group_means(categories, x)
    y_means = group_means(categories, y)
    # Where `x` is constant in a category, the tiny floor gives a slope of 0 in place of 0 ÷ 0.
    variances = np.maximum(group_means(categories, x_deviations * x_deviations), 1e-12)
    slopes = group_means(categories, x_deviations * (y - y_means)) / variances
    return np.where(is_known, y_means + slopes * x_deviations, np.nan)


def _log_of_positive(values: Floats) -> Floats:
    """Return the log of each value, or NaN where it is not positive."""
    return np.log(np.where(values > 0, values, np.nan))


def _formulas(sample: Sample, first: Column, second: Column) -> list[Floats]:
    """Return what simple formulas of two columns give for each row of the sample. The first has numbers or dates.

    With a second such column they are the difference, a weighted sum, and a product or ratio (a weighted sum of logs).
    With a category, the formula is a rate for each of its values.
    """
    target = sample.problem.target
    y = target.values[sample.rows] if target.kind == "number" else sample.problem.y[sample.rows].astype(float)
    x = numbers(first)[sample.rows]
    if second.values.dtype == object:
        return [_fit_in_each_category(x, sample.codes(second), y)]
    other = numbers(second)[sample.rows]
    logged_y = np.log(y) if y.min() > 0 else y
    return [
        x - other,
        _least_squares_fit([x, other], y),
        _least_squares_fit([_log_of_positive(x), _log_of_positive(other)], logged_y),
    ]


def _can_set_a_rate(sample: Sample, column: Column) -> bool:
    """Return whether a column is a category with 2 to 20 values, and enough rows to fit a line for each."""
    if column.kind != "category":
        return False
    values = sample.codes(column).max() + 1
    return bool(2 <= values <= MOST_RATES and len(sample.rows) >= ROWS_PER_BAND * values)


@cached
def _in_pairs(sample: Sample, progress: Progress) -> dict[str, Candidate]:
    """Return the candidates that two columns predict the target far better together than apart, by the blamed one's name.

    The blamed column is the one that models read; or else the number; or else the one that predicts more by itself.
    """
    numeric = [c for c in sample.columns if c.values.dtype != object and sample.is_filled(c).any()]
    numeric = numeric[:MOST_PAIRED_COLUMNS]
    categories = [column for column in sample.columns if _can_set_a_rate(sample, column)][
        :MOST_PAIRED_COLUMNS
    ]
    share_alone = {
        column: max(alone(sample, trait_of(sample, column, progress)), 0) for column in numeric + categories
    }

    def blame_order(column: Column) -> tuple[bool, bool, float]:
        return column.name not in sample.problem.roles.others, column in categories, -share_alone[column]

    candidates: dict[str, Candidate] = {}
    best_shares: dict[str, float] = {}
    for first, second in (*combinations(numeric, 2), *product(numeric, categories)):
        progress(DOING, 0)
        left_by_each = (1 - share_alone[first]) * (1 - share_alone[second])
        trait = max(map(bands, _formulas(sample, first, second)), key=lambda trait: alone(sample, trait))
        share_together = alone(sample, trait)
        if left_by_each < LEAST_LEFT_BY_EACH or 1 - share_together > (1 - PAIR_GAIN) * left_by_each:
            continue
        blamed, partner = sorted((first, second), key=blame_order)
        if share_together > best_shares.get(blamed.name, 0):
            target = sample.problem.target.title
            sentence = f"“{blamed.title}” and “{partner.title}” together predict “{target}”."
            best_shares[blamed.name] = share_together
            candidates[blamed.name] = _candidate(sample, (blamed, partner), sentence, trait)
    return candidates


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    """Propose the way in which one column could best reveal the target.

    That is a group mean that includes the row, if it is one; or else a formula with a second column, if there is one;
    or else the column by itself. The caller measures whether that predicts anything.

    Parameters
    ----------
    sample : Sample
        The training rows to read.
    column : Column
        Any column but the target and the models' texts.

    Yields
    ------
    Candidate
        One, whose fix removes the column, or none if the column is blank.
    """
    progress(DOING, 0)
    if not sample.is_filled(column).any():
        return
    candidate = _as_group_mean(sample, column, progress) if column.kind == "number" else None
    yield candidate or _in_pairs(sample, progress).get(column.name) or _by_itself(sample, column, progress)


def row_order(sample: Sample) -> Candidate:
    """Return the candidate that a row's place in the file predicts the target. It has no fix.

    That happens when a file is sorted by the target, or joined from several sources.
    """
    target = sample.problem.target
    return Candidate(
        kind="order",
        column=target.name,
        evidence=(target.name,),
        name="the order of the rows",
        sentence=f"The order of the rows predicts “{target.title}”.",
        sample=sample,
        trait=bands(sample.rows.astype(float)),
    )
