"""Plants a practice leak, or none. Every round gets the same additions, so that none of them shows the answer."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.problem import build_problem
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, Table, coded, sampled, strings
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
FIRST_KINDS: tuple[Planted, ...] = ("phrase", "target_in_text", "column", "duplicates", "none")
DECK: tuple[Planted, ...] = (*FIRST_KINDS, "note", "form", "order", "note", "none")
"""So many seeds in a row hold these kinds, in a shuffled order."""
REMARKS = (
    ("Afterwards", "Weeks later", "Eventually", "Since then"),
    ("a clerk", "our supervisor", "an auditor", "head office"),
    ("queried", "shelved", "withdrew", "downgraded"),
    ("praised", "featured", "endorsed", "upgraded"),
    ("this entry.", "the record.", "its paperwork.", "the dossier."),
)
"""When, who, what was done to a low row or to a high one, and to what."""
QUOTES = "«»"
LABELS = ("Ref", "Entry", "Logged as")
NOTED, STATED, COPIED = 0.6, 0.4, 0.3
"""The shares of rows that get a note, that get a reference, and that become copies."""
MOST_PREDICTED = 40_000


@dataclass(frozen=True, eq=False)
class Plant:
    kind: Planted
    table: Table
    """It counts as newly opened, so its rows get their sides anew."""
    truth: str
    column: str = ""
    marks: tuple[str, ...] = ()
    """The planted words that leak."""


def _standing(target: Column) -> Floats:
    """Each row's place among the targets, from 0 to 1."""
    codes = coded(target)[1]
    sizes = np.bincount(codes[~target.missing()], minlength=codes.max() + 1)
    return ((np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1))[codes]


def _did_well(table: Table, hunt: Hunt, progress: Progress) -> Mask:
    """Like a real status line, a note tells mostly what the honest model gets wrong."""
    from cycleswap_gui.engine.leakage import sample  # late: showing a table needs no learner

    high, names = _standing(table[hunt.target]) > 0.5, {column.name for column in table.columns}
    if table[hunt.target].kind == "number" and len(coded(table[hunt.target])[0]) > 10:
        with suppress(UserError):
            others, more = (tuple(n for n in each if n in names) for each in (hunt.others, hunt.more_texts))
            problem = build_problem(table, Roles(hunt.text, hunt.target, others, more_texts=more))
            rows = sampled(problem.rows, MOST_PREDICTED)
            every = sample.Sample(problem, rows, rows)
            stream, residuals = every.stream(problem.text(), progress), every.residuals(progress)
            errors = residuals - sample.out_of_fold(
                sample.tfidf(stream, stream.is_word)[0], residuals, progress
            )
            high[rows] = (errors / errors.std() + every.y / 2)[:, 0] > 0
    return high


def _remarks(high: Indices, rng: np.random.Generator) -> NDArray[np.object_]:
    when, who, low_verb, high_verb, what = (rng.choice(strings(each), len(high)) for each in REMARKS)
    remarks = " " + when + " " + who + " " + np.where(high, high_verb, low_verb) + " " + what
    return (rng.random(len(high)) < STATED) * remarks


@cached
def plant(table: Table, hunt: Hunt, progress: Progress) -> Plant:
    columns = {column.name: column for column in table.columns}
    text, target = columns.get(hunt.text), columns.get(hunt.target)
    if text is None or target is None or text.values.dtype != object:
        why = "No leak was added, because the columns for this round are no longer in the table."
        return Plant("none", replace(table, taken=None), why)
    rng, count = np.random.default_rng(hunt.seed), len(table)
    card = np.random.default_rng(hunt.seed // len(DECK)).permutation(len(DECK))[hunt.seed % len(DECK)]
    kind = DECK[card]
    notes, label = NOTES[rng.integers(len(NOTES))], LABELS[rng.integers(len(LABELS))]
    standing, known = _standing(target), ~target.missing()

    def told(leak: Planted) -> Indices:
        """Whose target each row tells of: its own, or for a decoy any row's."""
        return np.arange(count) if kind == leak else rng.permutation(count)

    did_well = _did_well(table, hunt, progress).astype(int)
    high = did_well[told("phrase")]
    noted = (rng.random(count) < NOTED) * strings([note + " " for note in notes])[high]
    written = strings([f" {label} {target.show(value)}." for value in target.values]) * known
    stated = (rng.random(count) < STATED) * written[told("target_in_text")]
    index = np.round(100 * standing[told("column")] + rng.normal(0, 3, count), 1)
    name = COLUMN + "_" * max((len(c) - len(COLUMN) + 1 for c in columns if c.startswith(COLUMN)), default=0)
    archived = columns.get(hunt.archived)
    quoted = (standing > 0.5)[told("form")]
    remarks = _remarks(did_well[told("note")], rng)
    noted, stated = noted + quoted * strings(QUOTES[0]), quoted * strings(QUOTES[1]) + stated + remarks
    if archived and archived.values.dtype == object:
        pairs = zip(text.values, archived.values, stated, strict=True)
        longer = strings(
            [live + more + old[len(live) :] if old.startswith(live) else old for live, old, more in pairs]
        )
        table = table.with_column(replace(archived, values=noted + longer))
    table = replace(table, name=f"{table.name} (leak hunt)")
    table = table.with_column(replace(text, values=noted + text.values + stated))
    table = table.with_column(Column(name, "number", index))
    if kind == "duplicates":
        rows, order, copies = np.arange(count), rng.permutation(count), int(COPIED * count)
        rows[order[:copies]] = order[copies : 2 * copies]
        table = table.take(rows)
    if kind == "order":
        table = table.take(np.argsort(standing, kind="stable"))
    truth = {
        "phrase": f"The note “{notes[0]}” was added to rows where “{target.title}” was lower than expected, "
        f"and “{notes[1]}” to the others.",
        "target_in_text": f"What follows “{label}” is the row's own value of “{target.title}”.",
        "column": f"The column “{name}” was calculated from “{target.title}”.",
        "duplicates": f"{COPIED:.0%} of the rows were replaced by copies of other rows.",
        "note": f"The last sentence has a word such as “{REMARKS[2][1]}” where “{target.title}” was lower than "
        f"expected, and one such as “{REMARKS[3][0]}” elsewhere.",
        "form": f"Only the texts at one end of the range of “{target.title}” are between the marks "
        f"{QUOTES[0]} and {QUOTES[1]}.",
        "order": f"The rows were sorted by “{target.title}”.",
        "none": f"The column “{name}”, and everything that was added to the texts, were random.",
    }[kind]
    marks = {
        "phrase": notes,
        "target_in_text": (label,),
        "note": REMARKS[2] + REMARKS[3],
        "form": tuple(QUOTES),
    }
    where = {"column": name, "order": target.name}.get(kind, text.name)
    return Plant(kind, replace(table, taken=None), truth, where, marks.get(kind, ()))
