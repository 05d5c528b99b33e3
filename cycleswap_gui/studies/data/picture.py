"""One picture of the target."""

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.table import Column, sampled
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Panel, Plot, Series, wording
from cycleswap_gui.panel.figures import TONES
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace


def study(w: Workspace, progress: Progress, on_paper: bool = False) -> Panel:
    """The target against the first other number, or against the length of the text."""
    problem = tables.problem_of(w, progress)
    table, target = problem.table, problem.target
    if problem.classes:
        groups = sorted(
            tables.target_groups(problem, problem.rows, w.roles.unit), key=lambda group: -len(group[1])
        )
        share = wording.percent(len(groups[0][1]) / len(problem.rows))
        bars = tuple(
            Bar(name, len(at), wording.whole(len(at)), evidence=Evidence(name, at))
            for name, at in groups[:15]
        )
        return Panel(
            Claim(
                f"Always guessing {wording.quoted(groups[0][0])} is right {share} of the time. A model must beat that.",
                False,
            ),
            (
                (
                    Bars(
                        f"{wording.capital(tables.noun(w))} by {target.title}",
                        tables.noun(w),
                        bars,
                        id="classes",
                    ),
                ),
            ),
        )
    others = [table[name] for name in w.roles.others]
    across = next((c for c in others if c.kind == "number" and not c.levels and not c.missing().all()), None)
    if across is None:
        lengths = problem.corpus(progress).lengths(progress)
        across = Column("", "number", lengths, "words", "length of the text")
    rows = problem.rows[~across.missing()[problem.rows]]
    x, y = across.values, problem.y
    candidates = [column for column in table.columns if column.hidden and w.reveal] + others
    colour = next((column for column in candidates if tables.has_few_values(column, len(TONES))), None)
    shown = sampled(rows, tables.MOST_POINTS)
    groups = tables.column_groups(colour, shown) if colour else [("", shown)]
    # Points with few different targets, such as stars, would hide each other on a few lines.
    levels = np.unique(y[shown])
    spread = np.diff(levels).min() / 4 if 1 < len(levels) <= 11 else 0
    drawn = y + np.random.default_rng(0).uniform(-spread, spread, len(y))
    series = [
        Series(name, x[at], drawn[at], tone, rows=at) for (name, at), tone in zip(groups, TONES, strict=False)
    ]
    headline = f"There is no clear straight-line relationship between {across.title} and {target.title}."
    if clear := claims.associations(x[rows, None] - x[rows].mean(), y[rows])[0]:
        slope = np.cov(x[rows], y[rows])[0, 1] / x[rows].var(ddof=1)
        ends = np.array([x[shown].min(), x[shown].max()])
        series.append(
            Series("", ends, y[rows].mean() + slope * (ends - x[rows].mean()), "baseline", "dashed")
        )
        explained = np.corrcoef(x[rows], y[rows])[0, 1] ** 2
        left = wording.amount(y[rows].std() * np.sqrt(max(0, 1 - explained)), w.roles.unit)
        headline = (
            f"{wording.capital(across.title)} explains {wording.percent(explained)} of the differences "
            f"in {target.title}, and leaves an error (RMSE) of {left}."
        )
    plot = Plot(
        f"{wording.capital(target.title)} against {across.title}"
        + (f", by {colour.title}" if colour else ""),
        wording.with_unit(across.title, across.unit),
        wording.with_unit(target.title, w.roles.unit),
        tuple(series),
        id="scatter",
    )
    notes = [
        "Click a point to read its text." * (not on_paper),
        f"It shows {len(shown):,} of {len(rows):,} rows." * (len(shown) < len(rows)),
        "Points are moved a little up or down, to show them all." * bool(spread),
    ]
    return Panel(Claim(headline, clear), ((plot,),), " ".join(filter(None, notes)))
