"""The Leakage tab's settings."""

from typing import Literal

from cycleswap_gui.workspace.base import Frozen, Seed

Check = Literal[
    "phrase", "target_in_text", "column", "duplicates", "group", "time", "procedure", "too_good", "proxy",
    "note", "form", "order", "labels",
]  # fmt: skip
Planted = Literal["phrase", "target_in_text", "column", "duplicates", "none", "note", "form", "order"]
PLANTED: dict[Planted, str] = {
    "none": "No leak",
    "phrase": "A phrase leaks",
    "target_in_text": "The text states the target",
    "column": "A column leaks",
    "duplicates": "Rows are duplicated",
    "note": "A closing remark leaks",
    "form": "The format leaks",
    "order": "The row order leaks",
}
HUNT_WARNING = "A leak hunt is running, so the data may contain a leak that was added for practice."
"""The warning that every export carries during a leak hunt."""


class Phrase(Frozen, frozen=True):
    """Plain text, in which {number} stands for any number and {words} for one to three words."""

    words: str
    place: Literal["anywhere", "start", "end"] = "anywhere"


class Fix(Frozen, frozen=True):
    """One change to one column. A fix whose column is not in the table does nothing.

    | action | effect |
    |---|---|
    | strip | removes the phrases |
    | mask | writes # for each phrase's number, or for the whole phrase if it has none; ignores letter case |
    | cut | removes everything from the first of the phrases to the end of the text |
    | tidy | takes the `traits` of engine/leakage/formatting.py out of every text; `limit` is a length |
    | drop | removes the column |
    | deduplicate | keeps the first of near copies; with a `target`, they agree in it. Only files and lessons set it |
    | skip_blank | removes the rows where the column is blank |
    | split | leaves the table alone, and records that the split keeps this column's groups, periods or copies apart |
    """

    action: Literal["strip", "mask", "cut", "tidy", "drop", "deduplicate", "skip_blank", "split"]
    column: str
    phrases: tuple[Phrase, ...] = ()
    traits: tuple[str, ...] = ()
    limit: int = 0
    target: str = ""


class Ruling(Frozen, frozen=True):
    """A student's answer to a finding's question. `subject` tells findings in one column apart."""

    check: Check
    column: str
    subject: str
    leaks: bool


class Hunt(Frozen, frozen=True):
    """A practice round. The seed decides what is planted. Its fixes and rulings end with it."""

    seed: Seed
    text: str
    target: str
    others: tuple[str, ...] = ()
    archived: str = ""
    answer: Planted | None = None
    fixes: tuple[Fix, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    more_texts: tuple[str, ...] = ()


class Leakage(Frozen, frozen=True):
    """The leak fixes and answers, which are undone and saved. `fixes` change the table in order, and then the hunt does."""

    fixes: tuple[Fix, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    hunt: Hunt | None = None
    audit: str = ""
    """The column whose groups the proxy check compares."""
    tried: tuple[tuple[str, str], ...] = ()
    """Fingerprints of a test set, and of a recipe that was scored on it and then changed or removed."""

    @property
    def all_fixes(self) -> tuple[Fix, ...]:
        """The user's fixes, and then those of the running hunt."""
        return self.fixes + (self.hunt.fixes if self.hunt else ())

    @property
    def all_rulings(self) -> tuple[Ruling, ...]:
        """The user's answers about leaks, and then those of the running hunt."""
        return self.rulings + (self.hunt.rulings if self.hunt else ())


class LeakageSelection(Frozen, frozen=True):
    """What is only selected on screen."""

    finding: tuple[str, ...] = ()
    show: Literal["findings", "checks", "words", "checklist"] = "findings"
    sin: Literal["training", "keywords", "alpha", "vectoriser"] = "training"
    """The rule of testing that Break the rules breaks."""
    keywords: int = 50
    rows: int = 600
    """At most how many rows the rules are broken on."""
    seed: int = 1
    guess: Planted = "none"
    clue: Literal["texts", "words", "columns", "rows"] = "texts"
