"""The Data tab: the rows, a picture of them, and the rows that were left out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from cycleswap_gui import catalog, limits
from cycleswap_gui.engine import text
from cycleswap_gui.engine.corpus import corpus_of
from cycleswap_gui.engine.progress import Progress, paced
from cycleswap_gui.engine.table import Column, Indices, Table, coded
from cycleswap_gui.errors import UserError
from cycleswap_gui.studies import tables, wording
from cycleswap_gui.studies.figures import (
    Bar,
    Bars,
    Evidence,
    Field,
    Grid,
    Lazy,
    Outline,
    Panel,
    Plot,
    Series,
    Tone,
)
from cycleswap_gui.workspace import Generated, Workspace

TONES: tuple[Tone, ...] = ("honest", "accent", "up", "purple", "sky", "baseline")


def outline(w: Workspace, progress: Progress) -> Outline:
    def make() -> Outline:
        table = tables.table_of(w, progress)
        fields = tuple(
            _field(column, column.name in (*w.roles.others, w.roles.target)) for column in table.columns
        )
        size = f"{len(table):,} {tables.noun(w)}"
        if table.sampled_from:
            size = f"a sample of {size} from {table.sampled_from:,}"
        if w.leakage.hunt:
            size += ", changed for a leak hunt"
        elif w.leakage.fixes:
            size += f", after {wording.counted(len(w.leakage.fixes), 'leak fix', 'leak fixes')}"
        with suppress(UserError):  # each view reports what is wrong with the roles
            problem = tables.problem_of(w, progress)
            job = f"predict {problem.target.title} from {table[w.roles.text].title}"
            return Outline(f"{table.name} · {size} · {job}", fields, problem.classes)
        return Outline(f"{table.name} · {size}", fields)

    return tables.remembered(w, ("outline", w.leakage.fixes), make, progress)


def _field(column: Column, detailed: bool) -> Field:
    """Only the target and the other columns need their levels."""
    levels: tuple[str, ...] = ()
    if detailed and (column.values.dtype == object or column.levels):
        names, codes = coded(column)
        levels = tuple(names[np.argsort(-np.bincount(codes), kind="stable")[: limits.LEVELS]])
        levels = column.levels if column.kind == "number" else levels
    usual = column.usual() if column.values.dtype != object else levels[0] if levels else ""
    known = column.values[~column.missing()] if column.kind == "number" else None
    classes = known is None or (len(known) > 0 and bool(np.isin(known, [known.min(), known.max()]).all()))
    return Field(column.name, column.title, column.kind, column.unit, column.hidden, levels, usual, classes)


def cells_grid(title: str, columns: Sequence[Column], rows: Indices, wide: str = "", **more: Any) -> Grid:
    names = [column.name for column in columns]
    return Grid(
        title,
        tuple(wording.with_unit(column.title, column.unit) for column in columns),
        Lazy(rows, lambda row: [column.show(column.values[row]) for column in columns]),
        frozenset(n for n, column in enumerate(columns) if column.kind == "number" and not column.levels),
        names.index(wide) if wide in names else None,
        **more,
    )


def published(w: Workspace, progress: Progress) -> Grid:
    """All but the hidden truth, under the columns' own names and with 0 and 1 as numbers."""
    columns = [
        replace(c, label="", unit="", levels=()) for c in tables.table_of(w, progress).columns if not c.hidden
    ]
    return cells_grid("", columns, np.arange(len(columns[0].values)))


def _shown(w: Workspace, table: Table) -> list[Column]:
    """The target, the truth and the text come first. Built-in archived text is kept for the Leakage tab."""
    later = w.roles.archived if isinstance(w.source, Generated) and w.roles.archived != w.roles.text else ""
    visible = [c for c in table.columns if (w.reveal or not c.hidden) and c.name != later]
    return sorted(
        visible,
        key=lambda c: (
            c.name != w.roles.target,
            not c.hidden,
            c.name not in w.roles.others[:3],
            c.name != w.roles.text,
        ),
    )


def rows(w: Workspace, progress: Progress) -> Panel:
    look = w.looking
    key = ("rows", w.reveal, look.search, look.sort, look.descending)
    return tables.remembered(w, key, lambda: _rows(w, progress), progress)


def _rows(w: Workspace, progress: Progress) -> Panel:
    table, look = tables.table_of(w, progress), w.looking
    columns = _shown(w, table)
    found = _search(columns, look.search, progress)
    sort = next((column for column in columns if column.name == look.sort), None)
    if sort:
        found = _sorted(sort, found, look.descending, progress)
    headline, notes, warning = f"{len(table):,} {tables.noun(w)}.", [], ""
    try:
        problem = tables.problem_of(w, progress)
    except UserError as error:
        warning = str(error)
    else:
        y, notes = problem.y[problem.rows], tables.caveats(problem)
        if problem.classes:
            sizes = np.bincount(y)
            commonest = wording.quoted(problem.classes[sizes.argmax()])
            spread = f"in {len(sizes)} classes; {wording.percent(sizes.max() / len(y))} are {commonest}"
        else:
            low, high = wording.change(y.min(), y.max(), w.roles.unit)
            spread = f"with {problem.target.title} from {low} to {high}"
        headline = f"{len(problem.rows):,} {tables.noun(w)}, {spread}."
    if look.search.strip():
        headline = f"{len(found):,} of {len(table):,} {tables.noun(w)} hold {wording.quoted(look.search)}."
    if isinstance(w.source, Generated):
        card = catalog.card(w.source.dataset)
        notes = ["Generated data." if card.generated else "Real data.", card.teaches, card.credit, *notes]
    grid = cells_grid(
        "",
        columns,
        found,
        w.roles.text,
        evidence=Lazy(found, lambda row: Evidence("This row", np.array([row]))),
        sort_keys=tuple(column.name for column in columns),
        sorted_by=(sort.name, look.descending) if sort else None,
    )
    return Panel(headline, ((grid,),), " ".join(filter(None, notes)), warning=warning)


def _search(columns: list[Column], search: str, progress: Progress) -> Indices:
    wanted = text.plain(search).strip().casefold()
    found = np.full(len(columns[0].values), not wanted)
    for column in columns if wanted else ():
        if column.kind == "text":
            corpus = corpus_of(column, progress)
            values, codes = corpus.texts, corpus.of_row
        elif column.values.dtype == object or column.levels or not wanted.strip("0123456789.-: "):
            levels, codes = coded(column)
            values = [text.plain(level) for level in levels]
        else:
            continue
        found |= np.array([wanted in value.casefold() for value in paced(values, "Searching", progress)])[
            codes
        ]
    return np.flatnonzero(found)


def _sorted(column: Column, rows: Indices, descending: bool, progress: Progress) -> Indices:
    """Blanks go last either way."""
    if column.kind == "category":
        keys = coded(column)[1][rows]
    elif column.kind == "text":
        starts = [value[:60].casefold().encode() for value in paced(column.values[rows], "Sorting", progress)]
        keys = np.unique(np.array(starts, "S60"), return_inverse=True)[1]
    else:
        keys = np.unique(column.values[rows], return_inverse=True)[1]
    return rows[np.lexsort((-keys if descending else keys, column.missing()[rows]))]


def picture(w: Workspace, progress: Progress) -> Panel:
    """The target against the first other number, or against the length of the text."""
    problem = tables.problem_of(w, progress)
    table, target = problem.table, problem.target
    if problem.classes:
        groups = sorted(tables.target_groups(problem, problem.rows), key=lambda group: -len(group[1]))
        share = wording.percent(len(groups[0][1]) / len(problem.rows))
        bars = tuple(
            Bar(name, len(at), f"{len(at):,}", evidence=Evidence(name, at)) for name, at in groups[:15]
        )
        return Panel(
            f"Always guessing {wording.quoted(groups[0][0])} is right {share} of the time. A model must beat that.",
            ((Bars(f"{wording.capital(tables.noun(w))} by {target.title}", tables.noun(w), bars),),),
        )
    others = [table[name] for name in w.roles.others]
    across = next((c for c in others if c.kind == "number" and not c.levels and not c.missing().all()), None)
    if across is None:
        lengths = problem.inputs(False, progress).corpus.lengths(progress)
        across = Column("", "number", lengths, "words", "length of the text")
    rows = problem.rows[~across.missing()[problem.rows]]
    x, y = across.values, problem.y
    candidates = [column for column in table.columns if column.hidden and w.reveal] + others
    colour = next((column for column in candidates if tables.has_few_values(column, len(TONES))), None)
    shown = tables.thinned(rows)
    groups = tables.column_groups(colour, shown) if colour else [("", shown)]
    # Points with few different targets, such as stars, would hide each other on a few lines.
    levels = np.unique(y[shown])
    spread = np.diff(levels).min() / 4 if 1 < len(levels) <= 11 else 0
    drawn = y + np.random.default_rng(0).uniform(-spread, spread, len(y))
    series = [
        Series(name, x[at], drawn[at], tone, rows=at) for (name, at), tone in zip(groups, TONES, strict=False)
    ]
    headline = f"{wording.capital(across.title)} does not vary with {target.title}."
    if len(rows) > 1 and np.ptp(x[rows]) and np.ptp(y[rows]):
        slope = np.cov(x[rows], y[rows])[0, 1] / x[rows].var(ddof=1)
        ends = np.array([x[shown].min(), x[shown].max()])
        series.append(
            Series("", ends, y[rows].mean() + slope * (ends - x[rows].mean()), "baseline", "dashed")
        )
        explained = np.corrcoef(x[rows], y[rows])[0, 1] ** 2
        left = wording.amount(y[rows].std() * np.sqrt(max(0, 1 - explained)), w.roles.unit)
        headline = (
            f"{wording.capital(across.title)} explains {wording.percent(explained)} of the differences "
            f"in {target.title}, and leaves a typical miss of {left}."
        )
    plot = Plot(
        f"{wording.capital(target.title)} against {across.title}"
        + (f", by {colour.title}" if colour else ""),
        wording.with_unit(across.title, across.unit),
        wording.with_unit(target.title, w.roles.unit),
        tuple(series),
    )
    thin = f" It shows {len(shown):,} of {len(rows):,} rows." if len(shown) < len(rows) else ""
    return Panel(
        headline,
        ((plot,),),
        "Click a point to read its text."
        + thin
        + " Points are moved a little up or down, to show them all." * bool(spread),
    )


def omitted(
    table: Table,
    left_out: Sequence[tuple[str, Indices]],
    text_column: str,
    read: Sequence[str],
    title: str = "",
) -> Grid:
    """Rows that could not be read, rows that models leave out, and unreadable cells of the `read` columns."""
    lines = table.lines if table.lines is not None else np.arange(1, len(table) + 1)
    entries: list[tuple[Any, str, str]] = [(each.line, each.reason, each.text) for each in table.skipped]
    for column in (table[name] for name in read):
        why = f"“{column.title}” could not be read as a {column.kind}"
        entries += [(lines[row], why, cell) for row, cell in column.unread]
    texts = table[text_column] if text_column else table.columns[0]
    for why, at in left_out:
        if "could not be read" not in why:  # listed above, with the cell itself
            entries += zip(
                lines[at].tolist(), [why] * len(at), map(texts.show, texts.values[at]), strict=True
            )
    rows = Lazy(entries, lambda entry: (str(entry[0]), wording.capital(entry[1]), entry[2]))
    return Grid(title, ("Row", "Why", "What it holds"), rows, frozenset({0}), wide=2)


def left_out(w: Workspace, progress: Progress) -> Panel:
    problem = tables.problem_of(w, progress)
    table = problem.table
    grid = omitted(table, problem.left_out, w.roles.text, (w.roles.target, *w.roles.others))
    total = len(table) + len(table.skipped)
    if not grid.rows:
        return Panel(
            f"Nothing was left out: the models use all {total:,} {tables.noun(w)}.",
            note=" ".join(tables.caveats(problem))
            or "Rows that cannot be read, or that have no target, would be listed here.",
        )
    headline = f"The models use {len(problem.rows):,} of the {total:,} {tables.noun(w)}."
    return Panel(headline, ((grid,),), " ".join(tables.caveats(problem)))
