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

EXAMPLES = 6
EXAMPLES_BEYOND = 2
"""So many of the examples are rows that the fix changes although they do not have the finding."""
EXAMPLE_QUANTILES = np.array([0.1, 0.9, 0.5, 0.3, 0.7])
"""Where among the target's values the examples are taken, in the order in which they are shown."""
MOST_TRAITS = 6
MOST_CLASSES = 4
"""The most rows and columns of the table of traits. The rest are added up as "Other"."""
EXCERPT_CHARACTERS = 170


def _example_rows(candidate: Candidate, change: Preview) -> Indices:
    """Return rows with the finding, from across the range of the target. Copies and groups are listed set by set.

    If the fix also changes rows that do not have the finding, two of those come third and fourth.
    """
    rows = candidate.rows
    if candidate.kind in ("duplicates", "group"):
        set_of_row = candidate.trait[candidate.trait > 0]
        return rows[np.argsort(set_of_row, kind="stable")][:EXAMPLES]
    one_per_target = rows[distinct_places(candidate.sample.problem.y[rows])]
    spread = one_per_target[(EXAMPLE_QUANTILES * len(one_per_target)).astype(int)]
    chosen = list(dict.fromkeys([*spread, *rows[:EXAMPLES]]))
    if change.rows is not None:
        beyond = np.intersect1d(change.rows, candidate.sample.rows[candidate.trait == 0])
        chosen = [*chosen[:2], *beyond[:EXAMPLES_BEYOND], *chosen[2:]]
    return np.array(chosen[:EXAMPLES])


def examples(w: Workspace, candidate: Candidate, change: Preview) -> Passages | None:
    """Return example texts. What the fix would change is highlighted, or else the cells that the finding is about."""
    if not len(candidate.rows):
        return None
    problem = candidate.sample.problem
    passages = []
    for row in _example_rows(candidate, change):
        if change.column:
            text = problem.table[change.column.name].values[row]
            spans = changed_spans(text, change.column.values[row])
        else:
            text, spans = _cells_and_text(w, candidate, row)
        caption = tables.target_text(w, problem, row)
        if row not in candidate.rows:
            caption = f"{caption} · the fix changes this too"
        if candidate.kind == "duplicates":
            caption = f"row {problem.table.row_numbers[row]:,} · {caption}"
        passages.append(
            evidence.excerpt(
                caption, text, [(start, end, "leak") for start, end in spans], EXCERPT_CHARACTERS
            )
        )
    return Passages("Example rows", tuple(passages), id="examples")


def _cells_and_text(w: Workspace, candidate: Candidate, row: int) -> tuple[str, list[tuple[int, int]]]:
    """Return a row's text with the cells that the finding is about in front of it, and where those cells stand."""
    columns = {column.name: column for column in candidate.sample.problem.table.columns}
    text = columns[candidate.column if candidate.column in w.roles.texts else w.roles.text].values[row]
    named = [
        columns[name] for name in candidate.evidence[:2] if name in columns and name not in w.roles.texts
    ]
    if not named:
        return text, []
    cells = " · ".join(f"{column.title}: {_cell(column, row)}" for column in named)
    return f"{cells} · {text}", [(0, len(cells))]


def _cell(column: Column, row: int) -> str:
    return wording.clipped(column.show(column.values[row])) or "(blank)"


def _values_of(column: Column, rows: Indices) -> tuple[list[str], Indices]:
    """Return names for a column's values in these rows, and each row's place among the names."""
    _, codes = coded(column.take(rows))
    if column.values.dtype != object and codes.max() >= MOST_TRAITS:
        return _ranges_of(column, rows)
    _, first_places, places = np.unique(codes, return_index=True, return_inverse=True)
    return [_cell(column, row) for row in rows[first_places]], places


def _ranges_of(column: Column, rows: Indices) -> tuple[list[str], Indices]:
    """Cut numbers or dates into five ranges of about one size, with the blanks last. Return them as `_values_of`."""
    values = numbers(column)[rows]
    limits = np.nanquantile(values, np.linspace(0, 1, MOST_TRAITS)[1:-1])
    range_of_row = np.where(np.isnan(values), MOST_TRAITS, np.searchsorted(limits, values))
    _, places = np.unique(range_of_row, return_inverse=True)
    names = []
    for place in range(places.max() + 1):
        in_range = places == place
        in_order = rows[in_range][np.argsort(values[in_range])]
        lowest = _cell(column, in_order[0])
        highest = _cell(column, in_order[-1])
        names.append(lowest if lowest == highest else f"{lowest} to {highest}")
    return names, places


def _commonest(names: list[str], codes: Indices, most: int) -> tuple[list[str], Indices]:
    """Return the names that are in use, and each row's place among them. `codes` are places in `names`.

    If there are more than `most`, the rarest share the last name, "Other".
    """
    sizes = np.bincount(codes, minlength=len(names))
    kept = np.flatnonzero(sizes)
    if len(kept) <= most:
        return [names[code] for code in kept], np.searchsorted(kept, codes)
    kept = np.sort(largest(sizes, most - 1))
    places = np.where(np.isin(codes, kept), np.searchsorted(kept, codes), most - 1)
    return [*(names[code] for code in kept), "Other"], places


def trait_table(candidate: Candidate) -> Grid | None:
    """Return how many rows of each class have each trait. None for a number target, or if the traits have no names."""
    sample = candidate.sample
    problem = sample.problem
    if not problem.classes:
        return None
    if candidate.trait_names:
        heading = str(tr("the_text"))
        names = list(candidate.trait_names)
        codes = candidate.trait
    elif candidate.kind in ("column", "order", "time") and candidate.fix and len(candidate.evidence) == 1:
        column = problem.table[candidate.column]
        heading = column.title
        names, codes = _values_of(column, sample.rows)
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
    """Return each group's share in the model's highest predictions. None unless this is the fairness check."""
    candidate = finding.candidate
    if candidate.kind != "proxy" or finding.recipe is None:
        return None
    column = candidate.sample.problem.table[candidate.column]
    plan = scanning.settled_plan(w, finding.recipe, progress)
    rates = fairness.rates(candidate.sample, column, plan, progress)
    bars = [
        Bar(name, 100 * rate, wording.percent(rate))
        for name, rate in zip(rates.names, rates.in_the_top, strict=True)
    ]
    return Bars("Among the 20% highest predictions", "Share of each group (%)", tuple(bars), id="groups")
