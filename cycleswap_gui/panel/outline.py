"""What the title line and the controls need to know of the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from cycleswap_gui.workspace import Kind


@dataclass(frozen=True)
class Field:
    """What the controls need to know of a column."""

    name: str
    title: str
    kind: Kind
    unit: str
    hidden: bool
    levels: tuple[str, ...]
    """Its values, commonest first, if there are few enough for a list."""
    usual: float | str
    classes: bool
    """Whether it means classes when it is the target: it holds words, or two values."""
    flaw: str = ""
    """Why a model has no use for it, such as "identifier"."""


class Remarked(str):
    """A column's title in a list. A long list also shows its `remark`."""

    remark: str

    def __new__(cls, title: str, remark: str) -> Self:
        """Make the label. As a string, it is `title`."""
        label = super().__new__(cls, title)
        label.remark = remark
        return label


@dataclass(frozen=True)
class Outline:
    """A summary of the open table, small enough for the window to read without a worker."""

    title: str = ""
    fields: tuple[Field, ...] = ()
    classes: tuple[str, ...] = ()
    measure: str = ""
    """The key of the metric that is used until the user chooses another."""
    original_classes: tuple[str, ...] = ()
    """The target's classes before any is renamed."""

    def field(self, name: str) -> Field | None:
        """The column with this name, if there is one."""
        return next((field for field in self.fields if field.name == name), None)

    def titled(self, names: Sequence[str]) -> list[tuple[str, str]]:
        """The (name, title) of each of these columns, in the table's order."""
        return [(field.name, field.title) for field in self.fields if field.name in names]

    def groupings(self, others: Sequence[str]) -> list[tuple[str, str]]:
        """The (name, title) of each column that rows can be grouped by. Those among `others` come first."""
        named = [(field.name, field.title) for field in self.fields if field.name in others and field.classes]
        return list(dict.fromkeys([*named, *self.of_kind("category")]))

    @cached_property
    def _listed(self) -> list[tuple[Kind, tuple[str, str]]]:
        """The kind and the (name, title) of each column that is not hidden. Those with a flaw come last."""
        shown = [field for field in self.fields if not field.hidden]
        shown.sort(key=lambda field: bool(field.flaw))
        return [(field.kind, (field.name, Remarked(field.title, field.flaw))) for field in shown]

    def of_kind(self, *kinds: Kind) -> list[tuple[str, str]]:
        """The (name, title) of each column of these kinds, or of all if none is given. Useless ones come last."""
        return [option for kind, option in self._listed if kind in kinds or not kinds]
