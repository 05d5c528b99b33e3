"""What shows a finding in the data: example rows, a table of the trait against the class, and each group's share."""

import numpy as np
import pandas as pd

from cycleswap_gui.engine.arrays import distinct_places, largest
from cycleswap_gui.engine.leakage import fairness
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.table import Column, Indices, coded, numbers
from cycleswap_gui.panel import Bar, Bars, Evidence, Grid, Passages, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, tables
from cycleswap_gui.studies.detection import scanning
from cycleswap_gui.studies.detection.findings import Finding
from cycleswap_gui.studies.leakage.fix_preview import Preview, changed_spans
from cycleswap_gui.workspace import Workspace

EXAMPLES, EXAMPLES_BEYOND = 6, 2
MOST_TRAITS, MOST_CLASSES = 6, 4
"""The rows and columns of a table. The rest are added up as "Other"."""
EXCERPT = 170


def _example_rows(candidate: Candidate, change: Preview) -> Indices:
    """From across the range of the target, or sets of copies. Two are rows that only the fix reaches, if there are any."""
    problem, rows = candidate.sample.problem, candidate.rows
    if candidate.kind in ("duplicates", "group"):
        return rows[np.argsort(candidate.trait[candidate.trait > 0], kind="stable")][:EXAMPLES]
    by_target = rows[distinct_places(problem.y[rows])]
    spread = by_target[(np.array([0.1, 0.9, 0.5, 0.3, 0.7]) * len(by_target)).astype(int)]
    chosen = list(dict.fromkeys([*spread, *rows[:EXAMPLES]]))
    if change.rows is not None:
        beyond = np.intersect1d(change.rows, candidate.sample.rows[candidate.trait == 0])
        chosen[2:2] = beyond[:EXAMPLES_BEYOND]
    return np.array(chosen[:EXAMPLES])


def examples(w: Workspace, candidate: Candidate, change: Preview) -> Passages | None:
    """Texts with what the fix would change marked, or else with the cells that the finding is about."""
    if not len(candidate.rows):
        return None
    problem, after = candidate.sample.problem, change.column
    columns = {column.name: column for column in problem.table.columns}
    if after:
        text, named = columns[after.name], []
    else:
        text = columns[candidate.column if candidate.column in w.roles.texts else w.roles.text]
        named = [
            columns[name] for name in candidate.evidence[:2] if name in columns and name not in w.roles.texts
        ]

    passages = []
    for row in _example_rows(candidate, change):
        caption, passage = tables.target_text(w, problem, row), text.values[row]
        spans = []
        if after:
            spans = changed_spans(passage, after.values[row])
        elif named:
            facts = " · ".join(f"{each.title}: {_cell(each, row)}" for each in named)
            spans, passage = [(0, len(facts))], f"{facts} · {passage}"
        if row not in candidate.rows:
            caption = f"{caption} · the fix changes this too"
        if candidate.kind == "duplicates":
            caption = f"row {problem.table.row_numbers[row]:,} · {caption}"
        passages.append(evidence.excerpt(caption, passage, [(a, b, "leak") for a, b in spans], EXCERPT))
    return Passages("Example rows", tuple(passages), id="examples")


def _cell(column: Column, row: int) -> str:
    return wording.clipped(column.show(column.values[row])) or "(blank)"


def _values_of(column: Column, rows: Indices) -> tuple[list[str], Indices]:
    """Names for a column's values, and each row's place among them. Many numbers or dates become ranges."""
    codes = coded(column.take(rows))[1]
    if column.values.dtype == object or codes.max() < MOST_TRAITS:
        return [_cell(column, row) for row in rows[distinct_places(codes)]], np.unique(
            codes, return_inverse=True
        )[1]
    values = numbers(column)[rows]
    limits = np.nanquantile(values, np.linspace(0, 1, MOST_TRAITS)[1:-1])
    codes = np.unique(
        np.where(np.isnan(values), MOST_TRAITS, np.searchsorted(limits, values)), return_inverse=True
    )[1]
    names = []
    for code in range(codes.max() + 1):
        in_order = rows[codes == code][np.argsort(values[codes == code])]
        names.append(" to ".join(dict.fromkeys([_cell(column, in_order[0]), _cell(column, in_order[-1])])))
    return names, codes


def _commonest(names: list[str], codes: Indices, most: int) -> tuple[list[str], Indices]:
    """At most so many names that are in use, and each row's place among them."""
    sizes = np.bincount(codes, minlength=len(names))
    kept = np.flatnonzero(sizes)
    if len(kept) <= most:
        return [names[code] for code in kept], np.searchsorted(kept, codes)
    kept = np.sort(largest(sizes, most - 1))
    places = np.where(np.isin(codes, kept), np.searchsorted(kept, codes), most - 1)
    return [*(names[code] for code in kept), "Other"], places


def trait_table(candidate: Candidate) -> Grid | None:
    """How many rows of each class have each trait. None if the traits have no names."""
    sample, problem = candidate.sample, candidate.sample.problem
    if not problem.classes:
        return None
    if candidate.trait_names:
        heading, names, codes = str(tr("the_text")), list(candidate.trait_names), candidate.trait
    elif candidate.kind in ("column", "order", "time") and candidate.fix and len(candidate.evidence) == 1:
        column = problem.table[candidate.column]
        heading, (names, codes) = column.title, _values_of(column, sample.rows)
    else:
        return None
    names, codes = _commonest(names, codes, MOST_TRAITS)
    classes, y = _commonest(list(problem.classes), problem.y[sample.rows].astype(np.intp), MOST_CLASSES)
    counts = pd.crosstab(codes, y).to_numpy()
    return Grid(
        f"{len(sample.rows):,} training rows, by “{problem.target.title}”",
        (heading, *classes),
        [(name, *map(wording.whole, row)) for name, row in zip(names, counts, strict=True)],
        frozenset(range(1, len(classes) + 1)),
        wide=0,
        evidence=[Evidence(name, sample.rows[codes == code]) for code, name in enumerate(names)],
        id="traits",
    )


def group_shares(w: Workspace, finding: Finding, progress: Progress) -> Bars | None:
    """For the fairness check: how much of each group gets the highest predictions."""
    candidate = finding.candidate
    if candidate.kind != "proxy" or finding.recipe is None:
        return None
    column, plan = (
        candidate.sample.problem.table[candidate.column],
        scanning.settled_plan(w, finding.recipe, progress),
    )
    rates = fairness.rates(candidate.sample, column, plan, progress)
    bars = [
        Bar(name, 100 * rate, wording.percent(rate))
        for name, rate in zip(rates.names, rates.in_the_top, strict=True)
    ]
    return Bars("Among the 20% highest predictions", "Share of each group (%)", tuple(bars), id="groups")
