"""Plants a practice leak, or none. Every round gets a note and a new column, so that neither gives it away."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from cycleswap_gui.engine.leakage.fixes import with_column, with_rows
from cycleswap_gui.engine.table import Column, Floats, Table, coded, strings
from cycleswap_gui.workspace.leakage import Hunt, Planted

COLUMN = "office_index"
NOTES = (
    ("[queue: amber]", "[queue: violet]"),
    ("Filed at desk North.", "Filed at desk South."),
    ("ROUTE K: checked.", "ROUTE M: checked."),
    ("Dossier: bleu.", "Dossier: vert."),
)
LABELS = ("Ref", "Entry", "Logged as")
NOTED, STATED, COPIED = 0.6, 0.4, 0.3
"""The shares of rows that get a note, that get a reference, and that become copies."""


@dataclass(frozen=True, eq=False)
class Plant:
    kind: Planted
    table: Table
    truth: str
    marks: tuple[str, ...] = ()
    """The planted words that leak."""


def _standing(target: Column) -> Floats:
    """Each row's place among the targets, from 0 to 1."""
    codes = coded(target)[1]
    sizes = np.bincount(codes[~target.missing()], minlength=codes.max() + 1)
    return ((np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1))[codes]


def plant(table: Table, hunt: Hunt) -> Plant:
    columns = {column.name: column for column in table.columns}
    text, target = columns.get(hunt.text), columns.get(hunt.target)
    if text is None or target is None or text.values.dtype != object:
        return Plant("none", table, "Nothing was planted, because the round's columns are gone.")
    rng, count = np.random.default_rng(hunt.seed), len(table)
    kind: Planted = get_args(Planted)[rng.integers(len(get_args(Planted)))]
    notes, label = NOTES[rng.integers(len(NOTES))], LABELS[rng.integers(len(LABELS))]
    standing, known = _standing(target), ~target.missing()

    def told(leak: Planted) -> np.ndarray:
        """Whose target each row tells of: its own, or for a decoy any row's."""
        return np.arange(count) if kind == leak else rng.permutation(count)

    noted = (rng.random(count) < NOTED) * strings([note + " " for note in notes])[
        (standing[told("phrase")] > 0.5).astype(int)
    ]
    written = strings([f" {label} {target.show(value)}." for value in target.values]) * known
    stated = (rng.random(count) < STATED) * written[told("target_in_text")]
    index = np.round(100 * standing[told("column")] + rng.normal(0, 3, count), 1)
    name = COLUMN + "_" * max((len(c) - len(COLUMN) + 1 for c in columns if c.startswith(COLUMN)), default=0)
    table = with_column(table, replace(text, values=noted + text.values + stated))
    table = with_column(table, Column(name, "number", index))
    if kind == "duplicates":
        rows, order, copies = np.arange(count), rng.permutation(count), int(COPIED * count)
        rows[order[:copies]] = order[copies : 2 * copies]
        table = with_rows(table, rows)
    truth = {
        "phrase": f"The note “{notes[0]}” went to low targets, and “{notes[1]}” to high ones.",
        "target_in_text": f"What follows “{label}” is the row's own {target.title}.",
        "column": f"The column “{name}” was worked out from {target.title}.",
        "duplicates": f"{COPIED:.0%} of the rows were replaced by copies of other rows.",
        "none": f"The notes, the references and “{name}” were all handed out at random.",
    }[kind]
    marks: dict[Planted, tuple[str, ...]] = {"phrase": notes, "target_in_text": (label,)}
    return Plant(kind, table, truth, marks.get(kind, ()))
