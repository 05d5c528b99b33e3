"""One model of a notebook: pandas columns, and the steps of a scikit-learn column transformer."""

from collections.abc import Callable
from dataclasses import dataclass, field

from cycleswap_gui.engine.features.code.model import ModelCode
from cycleswap_gui.engine.features.code.source import Code, Nested, assigned, call, literal, unused, written
from cycleswap_gui.engine.table import Column

Attach = Callable[[str, str, Callable[[], bytes]], object]
"""Given what a file is, its ending and its content: its name, or the code that finds it."""
Steps = list[tuple[object, str | list[str]]]
"""Each transformer, with the column or columns that it reads."""


def in_data(name: str) -> Code:
    return Code(f"data[{literal(name)}]")


@dataclass
class NotebookCode(ModelCode):
    """The notebook's models share `taken`, `made` and `credits`, so what one has made, the next uses again."""

    attach: Attach
    taken: set[str]
    made: dict[str, tuple[str, str]]
    """What must run before the models: for each value's source, its name and its line."""
    credits: list[str]
    others: Steps = field(default_factory=list)
    steps: Steps = field(default_factory=list)
    own_lines: list[str] = field(default_factory=list)
    """Those that make the columns which this model reads."""
    never_blank: list[str] = field(default_factory=list)
    """Number columns whose steps fill no gaps, since the data has none."""
    looks_up: bool = False
    """It finds exported numbers by a row's index, so it can predict only rows that were exported."""

    @property
    def scaler(self) -> Nested:
        return call("StandardScaler" if self.plan.scaling == "standardise" else "PowersOfTen")

    def define(self, name: str, value: Nested) -> None:
        self.made.setdefault(written(value), (name, assigned(name, value)))

    def column(self, wanted: str, value: Nested) -> str:
        """A new column that needs no training."""
        name = unused(wanted, self.taken)
        name, line = self.made.setdefault(written(value), (name, assigned(in_data(name), value)))
        self.taken.add(name)
        self.own_lines.append(line)
        return name

    def applied(self, text: Column, wanted: str, function: str, **options: object) -> str:
        """A new column, from a function of each text."""
        value = call(f"{in_data(text.name)}.apply", Code(function), **options)
        if self.problem.roles.more_texts:
            return self.column(f"{text.name}: {wanted}", value)
        return self.column(wanted + " (archived)" * self.recipe.archived, value)

    def add(self, transformer: object, column: str, of_text: bool = True) -> None:
        """Neighbours that are treated alike share a step."""
        steps = self.steps if of_text else self.others
        before = steps.pop()[1] if steps and steps[-1][0] == transformer else []
        steps.append((transformer, [*before, column]))
