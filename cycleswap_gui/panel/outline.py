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
        label = super().__new__(cls, title)
        label.remark = remark
        return label


@dataclass(frozen=True)
class Outline:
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

    @cached_property
    def _listed(self) -> list[tuple[Kind, tuple[str, str]]]:
        shown = sorted((each for each in self.fields if not each.hidden), key=lambda each: bool(each.flaw))
        return [(each.kind, (each.name, Remarked(each.title, each.flaw))) for each in shown]

    def of_kind(self, *kinds: Kind) -> list[tuple[str, str]]:
        """Of any kind, if none is given. Those of no use come last."""
        return [option for kind, option in self._listed if kind in kinds or not kinds]
