"""Where the rows come from, and what each column is for."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from cycleswap_gui import limits
from cycleswap_gui.workspace.base import Frozen, Seed

Kind = Literal["number", "category", "text", "date"]
DecimalMark = Literal[".", ","]
Comparison = Literal[
    "<", "<=", ">", ">=", "=", "!=", "contains", "lacks", "blank", "filled", "min words", "max words"
]


class Condition(Frozen, frozen=True):
    """A rule that says which rows to keep. Its values are as they were typed; with several, any one will do."""

    column: str = ""
    comparison: Comparison = "<="
    values: tuple[str, ...] = ()


class Cleaning(Frozen, frozen=True):
    """What the user changes in a table, before any leak fix. The cells themselves never change."""

    rules: tuple[Condition, ...] = ()
    left_out: tuple[int, ...] = ()
    """Single rows, by their numbers in the file."""
    names: tuple[tuple[str, str], ...] = ()
    """A column's name in the file, and the name that is shown for it."""


class Generated(Frozen, frozen=True, tag="built-in"):
    """A built-in data set. `rules` holds the world's rules that differ from the data set's own."""

    dataset: str
    rows: Annotated[int, Meta(ge=1, le=limits.ROWS)]
    seed: Seed
    rules: tuple[tuple[str, float], ...] = ()
    cleaning: Cleaning = Cleaning()


class Skipped(Frozen, frozen=True):
    """A row of a file that is not in the table."""

    line: int
    reason: str
    text: str


class Cells:
    """An opened table's cells, as the text that its file held ("" where empty). Never changed.

    It compares by identity, so a workspace with a million rows is still a cheap cache key.
    `lines` gives each row's number, as a spreadsheet would show it.
    If the file was too large to hold, these are a random sample of its `sampled_from` rows.
    """

    def __init__(
        self,
        names: Sequence[str],
        columns: Sequence[Sequence[str]],
        lines: Sequence[int],
        skipped: Sequence[Skipped] = (),
        sampled_from: int = 0,
    ) -> None:
        self.names = tuple(names)
        self.columns = tuple(columns)
        self.lines = lines
        self.skipped = tuple(skipped)
        self.sampled_from = sampled_from


class Format(Frozen, frozen=True):
    """How one column's cells are read. Where a field is None, the cells themselves decide."""

    kind: Kind
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    negative_is_missing: bool = False
    """Whether a column's only negative number, such as -1, means "missing"."""
    repair: bool = False
    """Whether damaged text, such as "donâ€™t", is repaired. It is on for a newly opened table."""


class Imported(Frozen, frozen=True, tag="imported"):
    """A user's table, with one format per column. `sample` rows are drawn with `seed`; 0 is all."""

    name: str
    cells: Cells
    formats: tuple[Format, ...]
    sample: Annotated[int, Meta(ge=0)] = 0
    seed: Seed = 0
    cleaning: Cleaning = Cleaning()


Source = Generated | Imported


class Roles(Frozen, frozen=True):
    """What each column is for, by name. "" means that no column has the role."""

    text: str
    target: str
    others: tuple[str, ...] = ()
    group: str = ""
    time: str = ""
    archived: str = ""
    """The same text as it was recorded after the outcome. A model that reads it leaks."""
    task: Literal["number", "classes"] = "number"
    cut: float | None = None
    """With classes and a number target: the smallest value of the upper of two classes."""
    unit: str = ""
    sought: str = ""
    """Of two classes, the one that F1 and the threshold are about. "" leaves it to the names and the shares."""
    more_texts: tuple[str, ...] = ()
    """Text columns after the main one. Each gets features of its own."""
    class_names: tuple[tuple[str, str], ...] = ()
    """A class as the table has it, and its new name. Classes with one name are one class."""

    @property
    def texts(self) -> tuple[str, ...]:
        """Every text column, the main one first."""
        return (self.text, *self.more_texts)

    def class_name(self, original: str) -> str:
        """The name that is shown for a class of the table."""
        return dict(self.class_names).get(original, original)

    def originals(self, name: str) -> tuple[str, ...]:
        """The values of the table that are shown as the class `name`."""
        values = [original for original, shown in self.class_names if shown == name]
        if name not in dict(self.class_names):  # a value that was not renamed is shown as itself
            values.append(name)
        return tuple(values)


class DataSelection(Frozen, frozen=True):
    """What is only selected on screen."""

    pictured: str = ""
    """The column in the picture. Until one is chosen, the view chooses."""
    with_target: bool | None = None
    """Whether the picture also shows the target. With None, the view chooses."""
    rule: Condition = Condition()
    """The rule that is being written."""
    step: str = ""
    """The reason whose rows are listed, if not all are."""
    renamed: str = ""
    """The column that is being renamed."""
    renamed_class: str = ""
