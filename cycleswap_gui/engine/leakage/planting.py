"""Plants a leak in a table for practice ("Hunt the leak"), or plants none.

Every round adds the same things: a tag, quotation marks, a reference number, a closing remark and a column. They are
random decoys unless one of them is the leak, so seeing one does not show the answer.

A saved round is only its seed, and its answer is judged against what that seed deals. So the deck and the order of the
random draws must not change, unless `storage/migrations.py` gives saved rounds new seeds.
"""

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

Texts = NDArray[np.object_]

DECK: tuple[Planted, ...] = (
    "phrase", "target_in_text", "column", "duplicates", "none", "note", "form", "order", "note", "none",
)  # fmt: skip
"""Seeds 0 to 9 deal these kinds of leak in a shuffled order, as do seeds 10 to 19, and so on."""
COLUMN = "office_index"
COLUMN_NOISE = 3
"""The added column runs from 0 to 100, plus normal noise with this standard deviation."""
TAGS = (
    ("[queue: amber]", "[queue: violet]"),
    ("Filed at desk North.", "Filed at desk South."),
    ("ROUTE K: checked.", "ROUTE M: checked."),
    ("Dossier: bleu.", "Dossier: vert."),
)
"""A round uses one pair. The first is for rows with a low target, and the second for those with a high one."""
REFERENCE_LABELS = ("Ref", "Entry", "Logged as")
OPENING_QUOTE = "«"
CLOSING_QUOTE = "»"
# A closing remark has one choice from each of these, with the verb for a low row or for a high one.
REMARK_TIMES = ("Afterwards", "Weeks later", "Eventually", "Since then")
REMARK_SUBJECTS = ("a clerk", "our supervisor", "an auditor", "head office")
LOW_VERBS = ("queried", "shelved", "withdrew", "downgraded")
HIGH_VERBS = ("praised", "featured", "endorsed", "upgraded")
REMARK_OBJECTS = ("this entry.", "the record.", "its paperwork.", "the dossier.")
# The shares of the rows that get each addition, or that become copies.
TAG_SHARE = 0.6
REFERENCE_SHARE = 0.4
REMARK_SHARE = 0.4
COPIED_SHARE = 0.3
MOST_RATING_VALUES = 10
"""A number target with more values than this is compared with an honest model's prediction."""
MOST_PREDICTED_ROWS = 40_000


@dataclass(frozen=True, eq=False)
class Plant:
    """A table after a round's additions, with the truth about its leak."""

    kind: Planted
    table: Table
    """It counts as newly opened, so its rows get their sides of the split anew."""
    truth: str
    """A sentence that says what was done."""
    column: str = ""
    """The column in which the checks should report the leak."""
    leaking_words: tuple[str, ...] = ()


def _quantile_ranks(target: Column) -> Floats:
    """Return each row's rank among the targets, from 0 to 1. Rows with equal targets share their middle rank."""
    _, codes = coded(target)
    sizes = np.bincount(codes[~target.missing()], minlength=codes.max() + 1)
    return ((np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1))[codes]


def _did_well(table: Table, hunt: Hunt, progress: Progress) -> Mask:
    """Return whether each row's target counts as high, for a leaking tag or remark.

    For classes and ratings that is the upper half. For other numbers it is mostly "higher than an honest model
    expects", since a real status line, too, says mostly what the rest of the row does not.
    """
    # Late: showing a table needs no learner.
    from cycleswap_gui.engine.leakage.quick_fits import predicted_by_words
    from cycleswap_gui.engine.leakage.sample import Sample

    target = table[hunt.target]
    is_high = _quantile_ranks(target) > 0.5
    if target.kind != "number" or len(coded(target)[0]) <= MOST_RATING_VALUES:
        return is_high
    names = {column.name for column in table.columns}
    others = tuple(name for name in hunt.others if name in names)
    more_texts = tuple(name for name in hunt.more_texts if name in names)
    with suppress(UserError):  # if no model can be fitted, the upper half will do
        problem = build_problem(table, Roles(hunt.text, hunt.target, others, more_texts=more_texts))
        rows = sampled(problem.rows, MOST_PREDICTED_ROWS)
        sample = Sample(problem, rows, rows)
        stream = sample.stream(problem.text(), progress)
        residuals = sample.residuals(progress)
        errors = residuals - predicted_by_words(stream, stream.is_word, residuals, progress)
        is_high[rows] = (errors / errors.std() + sample.y / 2)[:, 0] > 0
    return is_high


class _Round:
    """The random draws of one round on a table of `count` rows. Each method makes one addition, for every row."""

    def __init__(self, seed: int, count: int) -> None:
        shuffled_deck = np.random.default_rng(seed // len(DECK)).permutation(len(DECK))
        self.kind: Planted = DECK[shuffled_deck[seed % len(DECK)]]
        self._count = count
        self._rng = np.random.default_rng(seed)
        self.tag_pair = TAGS[self._rng.integers(len(TAGS))]
        self.reference_label = REFERENCE_LABELS[self._rng.integers(len(REFERENCE_LABELS))]

    def _source_rows(self, kind: Planted) -> Indices:
        """Return whose target each row's addition shows: its own if `kind` is the leak, and else a random row's."""
        return np.arange(self._count) if self.kind == kind else self._rng.permutation(self._count)

    def _some_rows(self, share: float) -> Mask:
        """Choose about this share of the rows at random."""
        return self._rng.random(self._count) < share

    def tags(self, did_well: Mask) -> Texts:
        """Return a tag such as "[queue: amber] " to put before each text, or "" for a text that gets none."""
        is_high = did_well[self._source_rows("phrase")]
        tags = strings([f"{tag} " for tag in self.tag_pair])[is_high.astype(int)]
        return np.where(self._some_rows(TAG_SHARE), tags, "")

    def references(self, target: Column) -> Texts:
        """Return a reference such as " Ref 450." to put after each text, or "". Its number is a value of the target."""
        references = strings([f" {self.reference_label} {target.show(value)}." for value in target.values])
        references[target.missing()] = ""
        has_one = self._some_rows(REFERENCE_SHARE)
        return np.where(has_one, references[self._source_rows("target_in_text")], "")

    def column_values(self, ranks: Floats) -> Floats:
        """Return the added column: the target's ranks (from 0 to 1) as percentages, with noise."""
        percentages = 100 * ranks[self._source_rows("column")]
        return np.round(percentages + self._rng.normal(0, COLUMN_NOISE, self._count), 1)

    def quoted_rows(self, ranks: Floats) -> Mask:
        """Return which texts are put in quotation marks: those for the upper half of the target's ranks."""
        return ranks[self._source_rows("form")] > 0.5

    def remarks(self, did_well: Mask) -> Texts:
        """Return a closing remark such as " Afterwards a clerk praised this entry." for each text, or ""."""
        is_high = did_well[self._source_rows("note")]
        choices = (REMARK_TIMES, REMARK_SUBJECTS, LOW_VERBS, HIGH_VERBS, REMARK_OBJECTS)
        when, who, low_verb, high_verb, what = (
            self._rng.choice(strings(words), self._count) for words in choices
        )
        remarks = " " + when + " " + who + " " + np.where(is_high, high_verb, low_verb) + " " + what
        return np.where(self._some_rows(REMARK_SHARE), remarks, "")

    def rows_with_copies(self) -> Indices:
        """Return the table's rows, with 30% of them replaced by other rows, which so come twice."""
        shuffled = self._rng.permutation(self._count)
        copies = int(COPIED_SHARE * self._count)
        rows = np.arange(self._count)
        rows[shuffled[:copies]] = shuffled[copies : 2 * copies]
        return rows


def _unused_column_name(table: Table) -> str:
    """Return "office_index", with enough underscores after it to be longer than any name that starts like it."""
    lengths = [len(column.name) for column in table.columns if column.name.startswith(COLUMN)]
    return COLUMN.ljust(max(lengths) + 1, "_") if lengths else COLUMN


def _with_additions(table: Table, hunt: Hunt, before: Texts, after: Texts) -> Table:
    """Return the table with these words before and after each row's text.

    An archived text that starts with the live one gets them in the same places, so that it still starts with it.
    """
    text = table[hunt.text]
    archived = next((column for column in table.columns if column.name == hunt.archived), None)
    if archived and archived.values.dtype == object:
        lengthened = [
            live + addition + old[len(live) :] if old.startswith(live) else old
            for live, old, addition in zip(text.values, archived.values, after, strict=True)
        ]
        table = table.with_column(replace(archived, values=before + strings(lengthened)))
    return table.with_column(replace(text, values=before + text.values + after))


def _described(table: Table, hunt: Hunt, dealt: _Round, added_column: str) -> Plant:
    """Return the changed table with the truth about its leak: a sentence, the leak's column, and its words."""
    kind = dealt.kind
    target = table[hunt.target].title
    low_tag, high_tag = dealt.tag_pair
    truths: dict[Planted, str] = {
        "phrase": f"The note “{low_tag}” was added to rows where “{target}” was lower than expected, "
        f"and “{high_tag}” to the others.",
        "target_in_text": f"What follows “{dealt.reference_label}” is the row's own value of “{target}”.",
        "column": f"The column “{added_column}” was calculated from “{target}”.",
        "duplicates": f"{COPIED_SHARE:.0%} of the rows were replaced by copies of other rows.",
        "note": f"The last sentence has a word such as “{LOW_VERBS[1]}” where “{target}” was lower than "
        f"expected, and one such as “{HIGH_VERBS[0]}” elsewhere.",
        "form": f"Only the texts at one end of the range of “{target}” are between the marks "
        f"{OPENING_QUOTE} and {CLOSING_QUOTE}.",
        "order": f"The rows were sorted by “{target}”.",
        "none": f"The column “{added_column}”, and everything that was added to the texts, were random.",
    }
    leaking_words: dict[Planted, tuple[str, ...]] = {
        "phrase": dealt.tag_pair,
        "target_in_text": (dealt.reference_label,),
        "note": LOW_VERBS + HIGH_VERBS,
        "form": (OPENING_QUOTE, CLOSING_QUOTE),
    }
    columns: dict[Planted, str] = {"column": added_column, "order": hunt.target}
    return Plant(kind, table, truths[kind], columns.get(kind, hunt.text), leaking_words.get(kind, ()))


@cached
def plant(table: Table, hunt: Hunt, progress: Progress) -> Plant:
    """Add one practice leak to a table, or none, among decoys that look the same.

    The leak is a tag, a closing remark, quotation marks, the stated target, a column, duplicated rows, or the order of
    the rows.

    Parameters
    ----------
    table : Table
        The user's table. It is not changed.
    hunt : Hunt
        The names of the text and the target, and the seed. The same seed always gives the same round.

    Returns
    -------
    Plant
        The new table, with as many rows and one more column, and the truth about it.
    """
    columns = {column.name: column for column in table.columns}
    if hunt.text not in columns or hunt.target not in columns or columns[hunt.text].values.dtype != object:
        why = "No leak was added, because the columns for this round are no longer in the table."
        return Plant("none", replace(table, taken=None), why)
    target = columns[hunt.target]
    ranks = _quantile_ranks(target)
    did_well = _did_well(table, hunt, progress)

    dealt = _Round(hunt.seed, len(table))
    tags = dealt.tags(did_well)
    references = dealt.references(target)
    added_column = Column(_unused_column_name(table), "number", dealt.column_values(ranks))
    is_quoted = dealt.quoted_rows(ranks)
    remarks = dealt.remarks(did_well)

    before = np.where(is_quoted, tags + OPENING_QUOTE, tags)
    after = np.where(is_quoted, CLOSING_QUOTE + references, references) + remarks
    table = _with_additions(table, hunt, before, after).with_column(added_column)
    if dealt.kind == "duplicates":
        table = table.take(dealt.rows_with_copies())
    elif dealt.kind == "order":
        table = table.take(np.argsort(ranks, kind="stable"))
    table = replace(table, name=f"{table.name} (leak hunt)", taken=None)
    return _described(table, hunt, dealt, added_column.name)
