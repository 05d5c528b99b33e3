"""What the title line and the controls need to know of the data."""

from collections.abc import Sequence
from dataclasses import dataclass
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
        label = super().__new__(cls, title)
        label.remark = remark
        return label


@dataclass(frozen=True)
class Outline:
    """What the title line and the controls need to know of the data."""

    title: str = ""
    fields: tuple[Field, ...] = ()
    classes: tuple[str, ...] = ()
    measure: str = ""
    """The one in use until another is chosen."""
    original_classes: tuple[str, ...] = ()
    """Before any is renamed."""

    def field(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.name == name), None)

    def titled(self, names: Sequence[str]) -> list[tuple[str, str]]:
        return [(field.name, field.title) for field in self.fields if field.name in names]

    def groupings(self, others: Sequence[str]) -> list[tuple[str, str]]:
        """The columns that rows can be grouped by."""
        named = [(field.name, field.title) for field in self.fields if field.name in others and field.classes]
        return list(dict.fromkeys([*named, *self.of_kind("category")]))

    def of_kind(self, *kinds: Kind) -> list[tuple[str, str]]:
        """Of any kind, if none is given. Those of no use come last."""
        found = (each for each in self.fields if (each.kind in kinds or not kinds) and not each.hidden)
        return [(f.name, Remarked(f.title, f.flaw)) for f in sorted(found, key=lambda each: bool(each.flaw))]
