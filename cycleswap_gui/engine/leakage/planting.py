"""Plants a practice leak, or none. Every round gets a note and a new column, so that neither gives it away."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.leakage.fixes import with_column, with_rows
from cycleswap_gui.engine.problem import build_problem
from cycleswap_gui.engine.table import Column, Floats, Indices, Table, coded, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Roles
from cycleswap_gui.workspace.leakage import Hunt, Planted

COLUMN = "office_index"
NOTES = (
    ("[queue: amber]", "[queue: violet]"),
    ("Filed at desk North.", "Filed at desk South."),
    ("ROUTE K: checked.", "ROUTE M: checked."),
    ("Dossier: bleu.", "Dossier: vert."),
)
DECK = 10
"""So many seeds in a row hold each kind twice, in a shuffled order."""
LABELS = ("Ref", "Entry", "Logged as")
NOTED, STATED, COPIED = 0.6, 0.4, 0.3
"""The shares of rows that get a note, that get a reference, and that become copies."""


@dataclass(frozen=True, eq=False)
class Plant:
    kind: Planted
    table: Table
    truth: str
    column: str = ""
    marks: tuple[str, ...] = ()
    """The planted words that leak."""


def _standing(target: Column) -> Floats:
    """Each row's place among the targets, from 0 to 1."""
    codes = coded(target)[1]
    sizes = np.bincount(codes[~target.missing()], minlength=codes.max() + 1)
    return ((np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1))[codes]


def _did_well(table: Table, hunt: Hunt, progress: Progress) -> NDArray[np.bool_]:
    """Like a real status line, a note tells mostly what the honest model gets wrong."""
    from cycleswap_gui.engine.leakage.context import (
        LeakContext,  # late: showing a table needs no learner
        standard,  # late: showing a table needs no learner
    )

    high, names = _standing(table[hunt.target]) > 0.5, {column.name for column in table.columns}
    if table[hunt.target].kind == "number" and len(coded(table[hunt.target])[0]) > 10:
        with suppress(UserError):
            others = tuple(name for name in hunt.others if name in names)
            context = LeakContext(build_problem(table, Roles(hunt.text, hunt.target, others)))
            high[context.rows] = (standard(context.y - context.predicted(progress)) + context.y / 2)[:, 0] > 0
    return high


@cached
def plant(table: Table, hunt: Hunt, progress: Progress) -> Plant:
    columns = {column.name: column for column in table.columns}
    text, target = columns.get(hunt.text), columns.get(hunt.target)
    if text is None or target is None or text.values.dtype != object:
        return Plant("none", table, "Nothing was planted, because the round's columns are gone.")
    rng, count = np.random.default_rng(hunt.seed), len(table)
    deck = np.random.default_rng(hunt.seed // DECK).permutation(DECK)
    kind: Planted = get_args(Planted)[deck[hunt.seed % DECK] % len(get_args(Planted))]
    notes, label = NOTES[rng.integers(len(NOTES))], LABELS[rng.integers(len(LABELS))]
    standing, known = _standing(target), ~target.missing()

    def told(leak: Planted) -> Indices:
        """Whose target each row tells of: its own, or for a decoy any row's."""
        return np.arange(count) if kind == leak else rng.permutation(count)

    high = _did_well(table, hunt, progress)[told("phrase")].astype(int)
    noted = (rng.random(count) < NOTED) * strings([note + " " for note in notes])[high]
    written = strings([f" {label} {target.show(value)}." for value in target.values]) * known
    stated = (rng.random(count) < STATED) * written[told("target_in_text")]
    index = np.round(100 * standing[told("column")] + rng.normal(0, 3, count), 1)
    name = COLUMN + "_" * max((len(c) - len(COLUMN) + 1 for c in columns if c.startswith(COLUMN)), default=0)
    archived = columns.get(hunt.archived)
    if archived and archived.values.dtype == object:
        pairs = zip(text.values, archived.values, stated, strict=True)
        longer = strings(
            [live + more + old[len(live) :] if old.startswith(live) else old for live, old, more in pairs]
        )
        table = with_column(table, replace(archived, values=noted + longer))
    table = replace(table, name=f"{table.name} (leak hunt)")
    table = with_column(table, replace(text, values=noted + text.values + stated))
    table = with_column(table, Column(name, "number", index))
    if kind == "duplicates":
        rows, order, copies = np.arange(count), rng.permutation(count), int(COPIED * count)
        rows[order[:copies]] = order[copies : 2 * copies]
        table = with_rows(table, rows)
    truth = {
        "phrase": f"The note “{notes[0]}” went to rows whose {target.title} was lower than expected, "
        f"and “{notes[1]}” to the others.",
        "target_in_text": f"What follows “{label}” is the row's own {target.title}.",
        "column": f"The column “{name}” was worked out from {target.title}.",
        "duplicates": f"{COPIED:.0%} of the rows were replaced by copies of other rows.",
        "none": f"The notes, the references and “{name}” were all handed out at random.",
    }[kind]
    marks: dict[Planted, tuple[str, ...]] = {"phrase": notes, "target_in_text": (label,)}
    return Plant(kind, table, truth, name if kind == "column" else text.name, marks.get(kind, ()))
