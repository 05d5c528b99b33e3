"""Another column tells the target: alone, with a second one, by its order, or as a group mean that includes the row."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import special

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import group_means
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.measure import TRIED
from cycleswap_gui.engine.leakage.sample import (
    ROWS_PER_BAND,
    Sample,
    bands,
    explained,
    leave_one_out,
    out_of_fold,
    tfidf,
)
from cycleswap_gui.engine.table import Column, Floats, Indices, coded, numbers
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix

DOING = "Looking at columns"
FEWEST_ROWS = 20
LIST_WORDS = 6
"""A column whose cells have fewer words than this on average is also read as a list of labels."""
MOST_PAIRED, MOST_TIERS = 30, 20
"""Pairs are tried among so many columns. A category with up to so many values can set a rate."""
PAIR_GAIN = 0.4
"""A pair is proposed if it explains this share of what the two columns leave, when each is used by itself."""
CLOSER_THAN_CHANCE = 0.3
"""A group mean is the rows' own if its squared error is under this share of what sampling would give."""


def alone(sample: Sample, trait: Indices) -> float:
    return explained(sample.y, leave_one_out(trait, sample.y))


def is_identifier(sample: Sample, column: Column) -> bool:
    """Has each row its own value: a code without spaces, or a whole number from an evenly spaced series?"""
    values = column.values[sample.rows]
    if column.kind == "date" or len(np.unique(sample.codes(column))) < 0.98 * len(values):
        return False
    if column.kind != "number":
        return all(cell.isascii() and " " not in cell for cell in values[:200])
    values = np.sort(values[~np.isnan(values)])
    return not (values % 1).any() and bool(np.corrcoef(values, np.arange(len(values)))[0, 1] > 0.995)


def trait_of(sample: Sample, column: Column, progress: Progress) -> Indices:
    """The reading of one column that predicts best: its values, their bands, their order, their words, or its blanks."""
    filled = sample.is_filled(column)
    readings = [filled.astype(np.intp), (~filled).astype(np.intp)]
    if column.values.dtype != object:
        readings.append(bands(numbers(column)[sample.rows]))
    elif is_identifier(sample, column):
        padded = [
            re.sub(r"\d+", lambda digits: digits[0].zfill(20), c[:200]) for c in column.values[sample.rows]
        ]
        readings.append(
            bands(np.unique(padded, return_inverse=True)[1].astype(float))
        )  # "A9" comes before "A10"
    else:
        readings.append(np.where(filled, sample.codes(column) + 1, 0))
        stream = sample.stream(column, progress) if readings[-1].max() > FEWEST_ROWS else None
        if stream and 1 < stream.is_word.sum() / stream.size < LIST_WORDS:
            predicted = out_of_fold(tfidf(stream, stream.is_word)[0].sign(), sample.y, progress)
            readings.append(
                bands(predicted.argmax(axis=1) * 1.0 if predicted.shape[1] > 2 else predicted[:, -1])
            )
    return max(readings, key=lambda trait: alone(sample, trait))


def _candidate(sample: Sample, columns: tuple[Column, ...], sentence: str, trait: Indices) -> Candidate:
    """The first column is the one to remove."""
    name, evidence = columns[0].name, tuple(dict.fromkeys(each.name for each in columns))
    called = f"the column “{columns[0].title}”"
    return Candidate("column", name, evidence, called, sentence, sample, trait, Fix("drop", name))


def _single(sample: Sample, column: Column, progress: Progress) -> Candidate:
    trait, target = trait_of(sample, column, progress), sample.problem.target.title
    if is_identifier(sample, column):
        sentence = f"“{column.title}” looks like an identifier, but its order predicts “{target}”."
        return replace(_candidate(sample, (column,), sentence, trait), kind="order")
    return _candidate(sample, (column,), f"The column “{column.title}” predicts “{target}” by itself.", trait)


def _group_mean(sample: Sample, column: Column, progress: Progress) -> Candidate | None:
    """A mean from other rows would differ from these rows' mean by sampling error. One that includes them does not.

    Such a mean was calculated from the whole table, so this one search reads all its rows.
    """
    problem = sample.problem
    rows = problem.rows[~column.missing()[problem.rows]]
    values = column.values[rows]
    if len(rows) < FEWEST_ROWS or not 2 <= len(np.unique(values)) <= 0.9 * len(rows):
        return None
    targets = [
        y[rows] for y in problem.averageable() if abs(y[rows].mean() - values.mean()) < 0.1 * y[rows].std()
    ]

    def is_own_mean(groups: Indices, y: Floats) -> bool:
        _, firsts, groups, sizes = np.unique(
            groups, return_index=True, return_inverse=True, return_counts=True
        )
        means, several = np.bincount(groups, y) / sizes, sizes > 1
        variance = ((y - means[groups]) ** 2).sum() / max(len(y) - len(sizes), 1)
        if variance < 0.03 * y.var() or (values != values[firsts][groups]).any():
            return False
        chi_squared = (sizes * (means - values[firsts]) ** 2)[several].sum() / variance
        is_close = chi_squared < CLOSER_THAN_CHANCE * several.sum()
        return bool(is_close and special.chdtr(several.sum(), chi_squared) < claims.CHANCE / TRIED)

    # Its own values show the groups too, but another column can name them.
    for group in [*(each for each in sample.columns if each is not column), column] if targets else ():
        progress(DOING, 0)
        if any(is_own_mean(coded(group)[1][rows], y) for y in targets):
            whose = "its group" if group is column else f"its “{group.title}”"
            sentence = f"“{column.title}” is the mean of “{problem.target.title}” for {whose}, including the row itself."
            found = _candidate(sample, (column, group), sentence, bands(column.values[sample.rows]))
            return replace(found, is_exact=True, sets=coded(group)[1])
    return None


def _line(columns: list[Floats], y: Floats) -> Floats:
    """The least-squares fit of `y` on some columns; NaN where any is missing, or everywhere if too few rows are left."""
    x = np.column_stack(columns)
    known, fitted = np.isfinite(x).all(axis=1) & np.isfinite(y), np.full(len(y), np.nan)
    if known.sum() >= max(FEWEST_ROWS, len(y) / 4):
        centred = x[known] - x[known].mean(axis=0)
        fitted[known] = (
            y[known].mean() + centred @ np.linalg.lstsq(centred, y[known] - y[known].mean(), rcond=None)[0]
        )
    return fitted


def _logged(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def _formulas(sample: Sample, first: Column, second: Column) -> list[Floats]:
    """What two columns give together: a sum or a difference, a product or a ratio, or a rate for each category."""
    target, x = sample.problem.target, numbers(first)[sample.rows]
    y = target.values[sample.rows] if target.kind == "number" else sample.problem.y[sample.rows].astype(float)
    if second.values.dtype == object:
        tiers = sample.codes(second)
        known = np.isfinite(x)
        x = np.where(known, x, np.nanmean(x))
        dx, dy = x - group_means(tiers, x), y - group_means(tiers, y)
        slopes = group_means(tiers, dx * dy) / np.maximum(group_means(tiers, dx * dx), 1e-12)
        return [np.where(known, group_means(tiers, y) + slopes * dx, np.nan)]
    other = numbers(second)[sample.rows]
    logged_y = _logged(y) if y.min() > 0 else y
    return [x - other, _line([x, other], y), _line([_logged(x), _logged(other)], logged_y)]


@cached
def _pairs(sample: Sample, progress: Progress) -> dict[str, Candidate]:
    """By the column that is blamed: the one that follows the target more closely, unless models read only the other."""
    numeric = [c for c in sample.columns if c.values.dtype != object and sample.is_filled(c).any()][
        :MOST_PAIRED
    ]
    tiers = [c for c in sample.columns if c.kind == "category" and 0 < sample.codes(c).max() < MOST_TIERS]
    tiers = [c for c in tiers if len(sample.rows) >= ROWS_PER_BAND * (sample.codes(c).max() + 1)][
        :MOST_PAIRED
    ]
    single = {column: max(alone(sample, trait_of(sample, column, progress)), 0) for column in numeric + tiers}
    others, found = sample.problem.roles.others, dict[str, tuple[float, Candidate]]()
    for pair in (*combinations(numeric, 2), *((number, tier) for number in numeric for tier in tiers)):
        progress(DOING, 0)
        left_by_each = (1 - single[pair[0]]) * (1 - single[pair[1]])
        trait = max(map(bands, _formulas(sample, *pair)), key=lambda trait: alone(sample, trait))
        together = alone(sample, trait)
        if left_by_each < 0.05 or 1 - together > (1 - PAIR_GAIN) * left_by_each:
            continue
        blamed, partner = sorted(pair, key=lambda c: (c.name not in others, c in tiers, -single[c]))
        sentence = f"“{blamed.title}” and “{partner.title}” together predict “{sample.problem.target.title}”."
        if together > found.get(blamed.name, (0,))[0]:
            found[blamed.name] = together, _candidate(sample, (blamed, partner), sentence, trait)
    return {name: candidate for name, (_, candidate) in found.items()}


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    """One candidate at most: the reading of this column that says most."""
    progress(DOING, 0)
    if not sample.is_filled(column).any():
        return
    found = _group_mean(sample, column, progress) if column.kind == "number" else None
    yield found or _pairs(sample, progress).get(column.name) or _single(sample, column, progress)


def row_order(sample: Sample) -> Candidate:
    """The file may be sorted by the target, or joined from several sources."""
    target = sample.problem.target
    sentence = f"The order of the rows predicts “{target.title}”."
    trait = bands(sample.rows.astype(float))
    return Candidate("order", target.name, (target.name,), "the order of the rows", sentence, sample, trait)
