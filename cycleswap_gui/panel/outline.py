"""What the title line and the controls need to know of the data."""

from collections.abc import Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Outline:
    """What the title line and the controls need to know of the data."""

    title: str = ""
    fields: tuple[Field, ...] = ()
    classes: tuple[str, ...] = ()
    measure: str = ""
    """The one in use until another is chosen."""

    def titled(self, names: Sequence[str]) -> list[tuple[str, str]]:
        return [(field.name, field.title) for field in self.fields if field.name in names]

    def groupings(self, others: Sequence[str]) -> list[tuple[str, str]]:
        """The columns that rows can be grouped by."""
        named = [(field.name, field.title) for field in self.fields if field.name in others and field.classes]
        return list(dict.fromkeys([*named, *self.of_kind("category")]))

    def of_kind(self, *kinds: Kind) -> list[tuple[str, str]]:
        return [
            (field.name, field.title) for field in self.fields if field.kind in kinds and not field.hidden
        ]
