"""A picture of any column: on its own, or with the target against it."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explore.groups import has_long_tail
from cycleswap_gui.engine.language.text import HAS_UNSPACED
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices, sampled
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Figure, Panel, Plot, Series, wording
from cycleswap_gui.panel.figures import TONES
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import distribution
from cycleswap_gui.studies.data.distribution import MOST_BARS, Quantity
from cycleswap_gui.workspace import Generated, Workspace

Picture = tuple[Claim, tuple[Figure, ...], str]
"""The sentence, its figures, and a note."""


@dataclass(frozen=True, eq=False)
class PicturePanel(Panel):
    column: str = ""
    with_target: bool = False


def _first_choice(w: Workspace, problem: Problem) -> Column:
    """The target. Built-in data with a number target shows it against a number among the other columns."""
    if problem.classes or not isinstance(w.source, Generated):
        return problem.target
    others = (problem.table[name] for name in w.roles.others)
    numbers = (c for c in others if c.kind == "number" and not c.levels and not c.missing().all())
    return next(numbers, problem.text())


def study(w: Workspace, progress: Progress) -> PicturePanel:
    problem, look, noun = tables.problem_of(w, progress), w.looking.data, tables.noun(w)
    chosen = problem.inputs.get(look.pictured)
    column = chosen or _first_choice(w, problem)
    against = column is not problem.target and (not chosen if look.with_target is None else look.with_target)
    if against:
        grouped = problem.classes or distribution.is_counted(column)
        headline, figures, note = (_by_group if grouped else _scatter)(w, problem, column, progress)
    elif column is problem.target and problem.classes:
        headline, figures, note = _classes(problem, noun)
    else:
        unit = w.roles.unit if column is problem.target else column.unit
        said, chart, facts = distribution.described(column, unit, noun, progress)
        headline, figures, note = Claim(said, False), (chart, facts), column.note
    click = "a point to read its text" if figures[0].id == "scatter" else "a bar to read its texts"
    notes = [note, str(column.doubt or "")]
    if column.kind == "text" and HAS_UNSPACED.search("".join(column.values[:50])):
        notes.append("In Chinese and other scripts without spaces, each character counts as a word here.")
    return PicturePanel(
        headline,
        (figures,),
        " ".join(filter(None, notes)),
        hint=f"Click {click}, or to leave a row out.",
        widths=((2, 1)[: len(figures)],),
        column=column.name,
        with_target=against,
    )


def _classes(problem: Problem, noun: str) -> Picture:
    groups = sorted(tables.target_groups(problem, problem.rows), key=lambda group: -len(group[1]))
    share = wording.percent(len(groups[0][1]) / len(problem.rows))
    said = (
        f"Always guessing {wording.quoted(groups[0][0])} is correct for {share} of the rows. "
        "A model must do better than that."
    )
    chart = distribution.counts(problem.target.title, groups, noun, problem.target.name, "classes")
    blank = int(problem.target.missing().sum())
    return (
        Claim(said, False),
        (chart,),
        f"{wording.counted(blank, 'row has', 'rows have')} no class." * (blank > 0),
    )


def _groups(column: Column, rows: Indices, progress: Progress) -> tuple[str, list[tuple[str, Indices]]]:
    """The rows by the column's most common values, or by its fifths."""
    if distribution.is_counted(column):
        return column.title, tables.column_groups(column, rows, MOST_BARS)
    of, blank = Quantity.of(column, column.unit, progress), column.missing()[rows]
    groups = tables.by_fifth(of.values, rows[~blank], of.show) if not blank.all() else []
    return of.title, groups + [("(blank)", rows[blank])] * bool(blank.any())


def _by_group(w: Workspace, problem: Problem, column: Column, progress: Progress) -> Picture:
    """The target's median or mean in each group; of classes, the share of the one that differs most."""
    rows, target = problem.rows, problem.target.title
    (title, groups), y = _groups(column, rows, progress), problem.y[rows]
    member = np.column_stack([np.isin(rows, at) for _, at in groups])
    shown_classes = range(len(problem.classes))[len(problem.classes) == 2 :]
    by_median = not problem.classes and has_long_tail(y)
    middle = np.median if by_median else np.mean
    options = []
    for index in shown_classes or [0]:
        progress("Comparing the groups", 0)
        values = (y == index).astype(float) if problem.classes else y
        if problem.classes or by_median:
            high = values > 0 if problem.classes else claims.upper_half(y)
            leanings = claims.leanings(member, high, len(groups) * max(1, len(shown_classes)))
        else:
            leanings = claims.associations(member, y)
        inside = np.array([middle(values[each]) for each in member.T])
        outside = np.array([middle(values[~each]) if not each.all() else 0 for each in member.T])
        clear = (leanings != 0) & (leanings == np.sign(inside - outside))
        options.append((abs(inside - outside) * clear, values.mean(), index, inside, outside))
    gaps, _, index, inside, outside = max(options, key=lambda option: (option[0].max(), option[1]))
    what = f"{'median' if by_median else 'mean'} of “{target}”"
    unit, scale = ("%", 100) if problem.classes else (w.roles.unit, 1)
    if problem.classes:
        what = f"share of the class {wording.quoted(problem.classes[index])}"
    said = f"The {what} is not clearly different in any of these groups of “{title}”."
    if gaps.any():
        best = int(gaps.argmax())
        here, elsewhere = wording.change(scale * inside[best], scale * outside[best], unit)
        value = wording.quoted(groups[best][0]) if column.kind == "category" else groups[best][0]
        where = (
            f"“{column.title}” is blank" if column.missing()[groups[best][1][0]] else f"“{title}” is {value}"
        )
        said = f"Where {where}, the {what} is {here}. In the other {tables.noun(w)} it is {elsewhere}."
    bars = tuple(
        Bar(
            f"{label} ({wording.counted(len(at), 'row')})",
            scale * value,
            wording.amount(scale * value, unit),
            "honest" if gap else "baseline",
            evidence=Evidence(f"{title}: {label}", at, column=column.name),
        )
        for (label, at), value, gap in zip(groups, inside, gaps, strict=True)
    )
    if column.kind == "category" and not column.levels:
        bars = tuple(sorted(bars, key=lambda bar: -bar.value))
    chart = Bars(f"{wording.capital(what)}, by “{title}”", wording.with_unit(what, unit), bars, id="groups")
    notes = [
        "For a grey bar, the difference from the other rows could be luck." * (not gaps.all()),
        f"It shows the {len(groups)} most common values." * bool(member.sum() < len(rows)),
    ]
    return Claim(said, gaps.any()), (chart,), " ".join(filter(None, notes))


def _scatter(w: Workspace, problem: Problem, column: Column, progress: Progress) -> Picture:
    table, target, across = problem.table, problem.target, Quantity.of(column, column.unit, progress)
    rows = problem.rows if column.kind == "text" else problem.rows[~column.missing()[problem.rows]]
    if not len(rows):
        return _by_group(w, problem, column, progress)
    x, y = across.values, problem.y
    candidates = [c for c in table.columns if c.hidden and w.reveal] + [table[n] for n in w.roles.others]
    colour = next((each for each in candidates if tables.has_few_values(each, len(TONES))), None)
    # A sample would hide the few far points, which are what one looks for.
    ends = [rows[np.argsort(values[rows])[np.r_[:10, -10:0] % len(rows)]] for values in (x, y)]
    shown = np.unique(np.concatenate([sampled(rows, tables.MOST_POINTS), *ends]))
    groups = tables.column_groups(colour, shown) if colour else [("", shown)]
    # Points with few different targets, such as stars, would hide each other on a few lines.
    levels = np.unique(y[shown])
    spread = np.diff(levels).min() / 4 if 1 < len(levels) <= 11 else 0
    drawn = y + np.random.default_rng(0).uniform(-spread, spread, len(y))
    series = [
        Series(name, x[at], drawn[at], tone, rows=at) for (name, at), tone in zip(groups, TONES, strict=False)
    ]
    headline = f"There is no clear straight-line relationship between “{across.title}” and “{target.title}”."
    reach = np.array([x[rows].min(), x[rows].max()])
    if clear := claims.associations(x[rows, None] - x[rows].mean(), y[rows])[0]:
        slope = np.cov(x[rows], y[rows])[0, 1] / x[rows].var(ddof=1)
        series.append(
            Series("", reach, y[rows].mean() + slope * (reach - x[rows].mean()), "baseline", "dashed")
        )
        explained = np.corrcoef(x[rows], y[rows])[0, 1] ** 2
        left = wording.amount(y[rows].std() * np.sqrt(max(0, 1 - explained)), w.roles.unit)
        headline = (
            f"“{across.title}” explains {wording.percent(explained)} of the differences "
            f"in “{target.title}”. The error (RMSE) that is left is {left}."
        )
    plot = Plot(
        f"{wording.capital(target.title)} against {across.title}"
        + (f", by {colour.title}" if colour else ""),
        across.axis,
        wording.with_unit(target.title, w.roles.unit),
        tuple(series),
        x_ticks=across.ticks(*reach),
        id="scatter",
    )
    notes = [
        f"It shows {len(shown):,} of {len(rows):,} rows, with the lowest and the highest."
        * (len(shown) < len(rows)),
        "Points are moved a little up or down, to show them all." * bool(spread),
    ]
    return Claim(headline, clear), (plot,), " ".join(filter(None, notes))
