"""Data > Picture: any column on its own, or with the target against it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explore.groups import has_long_tail
from cycleswap_gui.engine.language.text import HAS_UNSPACED
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import BLANK, Column, Floats, Indices, Mask, sampled
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Figure, Panel, Plot, Series, wording
from cycleswap_gui.panel.figures import TONES
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import distribution
from cycleswap_gui.studies.data.distribution import MOST_BARS, Group, Quantity
from cycleswap_gui.workspace import Generated, Workspace

SCRIPT_SAMPLE_TEXTS = 50
"""How many of a column's first texts are searched for a script without spaces."""
END_POINTS = 10
"""A sample of points always has this many of the lowest and of the highest on each axis."""
MOST_JITTERED_VALUES = 11
"""The points of a target with at most this many values, such as a score from 0 to 10, are moved apart."""


@dataclass(frozen=True, eq=False)
class PicturePanel(Panel):
    """The picture, and what it shows, so that the controls can show that where the user has chosen nothing."""

    column: str = ""
    with_target: bool = False


class _Picture(NamedTuple):
    """What each kind of picture gives to the panel."""

    headline: Claim
    figures: tuple[Figure, ...]
    notes: list[str]


def study(w: Workspace, progress: Progress) -> PicturePanel:
    """Show one column, after the cleaning and the leak fixes. A bar, a point or a fact leads to its rows.

    On its own, a column gets a histogram or a bar for each value. With the target against it, it gets points if
    both are quantities, and otherwise a bar for each of its groups of rows.
    """
    problem = tables.problem_of(w, progress)
    look = w.looking.data
    chosen = problem.inputs.get(look.pictured)
    column = chosen or _default_column(w, problem)
    if column is problem.target:
        with_target = False
    elif look.with_target is None:
        with_target = chosen is None
    else:
        with_target = look.with_target

    if not with_target:
        picture = _on_its_own(w, problem, column, progress)
    elif problem.classes or distribution.has_bar_per_value(column):
        picture = _by_group(w, problem, column, progress)
    else:
        picture = _scatter(w, problem, column, progress)

    notes = list(picture.notes)
    if column.doubt:
        notes.append(str(column.doubt))
    if column.kind == "text" and HAS_UNSPACED.search("".join(column.values[:SCRIPT_SAMPLE_TEXTS])):
        notes.append("In Chinese and other scripts without spaces, each character counts as a word here.")
    if picture.figures[0].id == "scatter":
        hint = "Click a point to read its text, or to leave a row out."
    else:
        hint = "Click a bar to read its texts, or to leave a row out."
    widths = (2, 1) if len(picture.figures) == 2 else (2,)
    return PicturePanel(
        picture.headline,
        (picture.figures,),
        " ".join(notes),
        hint=hint,
        widths=(widths,),
        column=column.name,
        with_target=with_target,
    )


def _default_column(w: Workspace, problem: Problem) -> Column:
    """Return the column to show first: usually the target.

    For built-in data with a number target, it is a number among the other columns, or else the text.
    """
    if problem.classes or not isinstance(w.source, Generated):
        return problem.target
    for name in w.roles.others:
        column = problem.table[name]
        if column.kind == "number" and not column.levels and not column.missing().all():
            return column
    return problem.text()


def _on_its_own(w: Workspace, problem: Problem, column: Column, progress: Progress) -> _Picture:
    """Picture a column's own distribution. Its headline only describes, so it claims no effect."""
    is_target = column is problem.target
    if is_target and problem.classes:
        return _class_sizes(problem, tables.noun(w))
    unit = w.roles.unit if is_target else column.unit
    headline, chart, facts = distribution.described(column, unit, tables.noun(w), progress)
    return _Picture(Claim(headline, False), (chart, facts), [column.note] if column.note else [])


def _class_sizes(problem: Problem, noun: str) -> _Picture:
    """Picture how many rows each class has, and say how often always guessing the largest is correct."""
    groups = sorted(tables.target_groups(problem, problem.rows), key=lambda group: -len(group[1]))
    largest_class, its_rows = groups[0]
    share = wording.percent(len(its_rows) / len(problem.rows))
    headline = (
        f"Always guessing {wording.quoted(largest_class)} is correct for {share} of the rows. "
        "A model must do better than that."
    )
    chart = distribution.count_chart(problem.target, groups, noun, id="classes")
    blanks = int(problem.target.missing().sum())
    notes = [f"{wording.counted(blanks, 'row has', 'rows have')} no class."] if blanks else []
    return _Picture(Claim(headline, False), (chart,), notes)


@dataclass(frozen=True, eq=False)
class _GroupComparison:
    """One statistic of the target in each group of rows, and in all other rows. Each array has a value per group."""

    statistic: str
    """In words, such as "mean of “price”"."""
    unit: str
    inside: Floats
    outside: Floats
    clear_gaps: Floats
    """The size of the difference between the two, or 0 where it could be luck."""


def _by_group(w: Workspace, problem: Problem, column: Column, progress: Progress) -> _Picture:
    """Picture the target in each group of a column. A bar is grey unless it differs from the rest by more than luck."""
    title, groups = _groups(column, problem.rows, progress)
    membership = np.column_stack([np.isin(problem.rows, rows) for _, rows in groups])
    if problem.classes:
        comparison = _compare_classes(problem, membership, progress)
    else:
        comparison = _compare_numbers(problem, membership, w.roles.unit, progress)

    bars = [
        Bar(
            f"{label} ({wording.counted(len(rows), 'row')})",
            value,
            wording.amount(value, comparison.unit),
            "honest" if gap else "baseline",
            evidence=Evidence(f"{title}: {label}", rows, column=column.name),
        )
        for (label, rows), value, gap in zip(groups, comparison.inside, comparison.clear_gaps, strict=True)
    ]
    if column.kind == "category" and not column.levels:
        bars.sort(key=lambda bar: -bar.value)
    axis = wording.with_unit(comparison.statistic, comparison.unit)
    chart = Bars(f"{wording.capital(comparison.statistic)}, by “{title}”", axis, tuple(bars), id="groups")

    notes = []
    if not comparison.clear_gaps.all():
        notes.append("For a grey bar, the difference from the other rows could be luck.")
    if membership.sum() < len(problem.rows):
        notes.append(f"It shows the {len(groups)} most common values.")
    return _Picture(_about_the_groups(column, title, groups, comparison, tables.noun(w)), (chart,), notes)


def _groups(column: Column, rows: Indices, progress: Progress) -> tuple[str, list[Group]]:
    """Group the `rows` by a column's most common values, or else by its fifths. Also returns what to call it."""
    if distribution.has_bar_per_value(column):
        return column.title, tables.column_groups(column, rows, MOST_BARS)
    quantity = Quantity.of(column, column.unit, progress)
    is_blank = column.missing()[rows]
    groups = []
    if not is_blank.all():
        groups += tables.by_fifth(quantity.values, rows[~is_blank], quantity.show)
    if is_blank.any():
        groups.append((BLANK, rows[is_blank]))
    return quantity.title, groups


def _compare_numbers(problem: Problem, membership: Mask, unit: str, progress: Progress) -> _GroupComparison:
    """Compare a number target's mean between groups; or its median, if it has a long tail.

    `membership` has the shape (usable rows, groups). A median is tested by how many of a group's rows are in the
    upper half of the target.
    """
    progress("Comparing the groups", 0)
    y = problem.y[problem.rows]
    if has_long_tail(y):
        statistic = f"median of “{problem.target.title}”"
        signs = claims.fisher_directions(membership, claims.upper_half(y))
        inside, outside = _inside_and_outside(np.median, y, membership)
    else:
        statistic = f"mean of “{problem.target.title}”"
        signs = claims.associations(membership, y)
        inside, outside = _inside_and_outside(np.mean, y, membership)
    return _GroupComparison(statistic, unit, inside, outside, _clear_gaps(inside, outside, signs))


def _compare_classes(problem: Problem, membership: Mask, progress: Progress) -> _GroupComparison:
    """Compare the share of one class between groups: the class that differs most, or else the commonest.

    `membership` has the shape (usable rows, groups). Of two classes only the second is tried, since the first is
    its mirror image. The test allows for having picked the largest difference among all groups and classes.
    """
    y = problem.y[problem.rows]
    class_indices = [1] if len(problem.classes) == 2 else list(range(len(problem.classes)))
    tests = membership.shape[1] * len(class_indices)
    comparisons = {}
    for index in class_indices:
        progress("Comparing the groups", 0)
        in_class = y == index
        signs = claims.fisher_directions(membership, in_class, tests)
        inside, outside = _inside_and_outside(np.mean, in_class.astype(float), membership)
        statistic = f"share of the class {wording.quoted(problem.classes[index])}"
        gaps = _clear_gaps(inside, outside, signs)
        comparisons[index] = _GroupComparison(statistic, "%", 100 * inside, 100 * outside, gaps)
    best = max(class_indices, key=lambda index: (comparisons[index].clear_gaps.max(), np.sum(y == index)))
    return comparisons[best]


def _inside_and_outside(
    average: Callable[[Floats], Any], values: Floats, membership: Mask
) -> tuple[Floats, Floats]:
    """Return the `average` of the `values` in each group, and in the rows outside it (0 if there are none)."""
    inside = [average(values[in_group]) for in_group in membership.T]
    outside = [0 if in_group.all() else average(values[~in_group]) for in_group in membership.T]
    return np.array(inside), np.array(outside)


def _clear_gaps(inside: Floats, outside: Floats, signs: Indices) -> Floats:
    """Return the size of each group's difference if a test found one (`signs`) in the same direction, and else 0."""
    differences = inside - outside
    is_clear = (signs != 0) & (signs == np.sign(differences))
    return np.where(is_clear, abs(differences), 0)


def _about_the_groups(
    column: Column, title: str, groups: list[Group], comparison: _GroupComparison, noun: str
) -> Claim:
    """Return the headline about the group that differs most from the other rows, or say that none clearly does."""
    statistic = comparison.statistic
    if not comparison.clear_gaps.any():
        return Claim(f"The {statistic} is not clearly different in any of these groups of “{title}”.", False)
    best = int(comparison.clear_gaps.argmax())
    label, rows = groups[best]
    if column.missing()[rows[0]]:
        condition = f"“{column.title}” is blank"
    elif column.kind == "category":
        condition = f"“{title}” is {wording.quoted(label)}"
    else:
        condition = f"“{title}” is {label}"
    inside, outside = wording.change(comparison.inside[best], comparison.outside[best], comparison.unit)
    return Claim(
        f"Where {condition}, the {statistic} is {inside}. In the other {noun} it is {outside}.", True
    )


def _scatter(w: Workspace, problem: Problem, column: Column, progress: Progress) -> _Picture:
    """Picture a number target against a quantity as points, with the least-squares line if it is more than luck."""
    quantity = Quantity.of(column, column.unit, progress)
    rows = problem.rows
    if column.kind != "text":  # a blank text has a length, 0
        rows = rows[~column.missing()[rows]]
    if not len(rows):
        return _by_group(w, problem, column, progress)
    x = quantity.values
    y = problem.y
    shown = _rows_to_draw(rows, x, y)
    jitter = _jitter(y[shown])
    drawn_y = y + np.random.default_rng(0).uniform(-jitter, jitter, len(y))

    colour = _colour_column(w, problem)
    groups = tables.column_groups(colour, shown) if colour else [("", shown)]
    series = [
        Series(name, x[points], drawn_y[points], tone, rows=points)
        for (name, points), tone in zip(groups, TONES, strict=False)
    ]
    target = problem.target.title
    headline, line = _straight_line(x[rows], y[rows], quantity.title, target, w.roles.unit)
    if line:
        series.append(line)
    if colour:
        title = f"{wording.capital(target)} against {quantity.title}, by {colour.title}"
    else:
        title = f"{wording.capital(target)} against {quantity.title}"
    ticks = quantity.ticks(x[rows].min(), x[rows].max())
    y_axis = wording.with_unit(target, w.roles.unit)
    plot = Plot(title, quantity.axis, y_axis, tuple(series), x_ticks=ticks, id="scatter")

    notes = []
    if len(shown) < len(rows):
        notes.append(f"It shows {len(shown):,} of {len(rows):,} rows, with the lowest and the highest.")
    if jitter:
        notes.append("Points are moved a little up or down, to show them all.")
    return _Picture(headline, (plot,), notes)


def _rows_to_draw(rows: Indices, x: Floats, y: Floats) -> Indices:
    """Return a sample of the `rows`, with the ends of both axes. A sample alone would hide the far points."""
    parts = [sampled(rows, tables.MOST_POINTS)]
    for values in (x, y):
        in_order = rows[np.argsort(values[rows])]
        parts += [in_order[:END_POINTS], in_order[-END_POINTS:]]
    return np.unique(np.concatenate(parts))


def _jitter(y: Floats) -> float:
    """Return how far points may be moved up or down: a quarter of the step between values, if there are few.

    Points with few different targets, such as stars, would otherwise hide each other on a few lines.
    """
    distinct = np.unique(y)
    return np.diff(distinct).min() / 4 if 1 < len(distinct) <= MOST_JITTERED_VALUES else 0


def _colour_column(w: Workspace, problem: Problem) -> Column | None:
    """Return the column that colours the points: the first with few values, of the revealed truth or the others."""
    revealed = [column for column in problem.table.columns if column.hidden and w.reveal]
    others = [problem.table[name] for name in w.roles.others]
    return next((column for column in revealed + others if tables.has_few_values(column, len(TONES))), None)


def _straight_line(
    x: Floats, y: Floats, x_title: str, y_title: str, unit: str
) -> tuple[Claim, Series | None]:
    """Fit `y` to `x` by least squares. Return the headline, and the line if the correlation is more than luck."""
    if not claims.associations(x[:, None] - x.mean(), y)[0]:
        return Claim(
            f"There is no clear straight-line relationship between “{x_title}” and “{y_title}”.", False
        ), None
    slope = np.cov(x, y)[0, 1] / x.var(ddof=1)
    ends = np.array([x.min(), x.max()])
    line = Series("", ends, y.mean() + slope * (ends - x.mean()), "baseline", "dashed")
    r_squared = np.corrcoef(x, y)[0, 1] ** 2
    rmse = y.std() * np.sqrt(max(0, 1 - r_squared))
    headline = (
        f"“{x_title}” explains {wording.percent(r_squared)} of the differences in “{y_title}”. "
        f"The error (RMSE) that is left is {wording.amount(rmse, unit)}."
    )
    return Claim(headline, True), line
