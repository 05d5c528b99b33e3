"""One model of a notebook: pandas columns, and the steps of a scikit-learn column transformer."""

from collections.abc import Callable
from dataclasses import dataclass, field

from cycleswap_gui.engine.features.code.model import ModelCode
from cycleswap_gui.engine.features.code.source import Code, Nested, assigned, call, literal, unused, written
from cycleswap_gui.engine.table import Column

Attach = Callable[[str, str, Callable[[], bytes]], object]
"""Exports a file beside the notebook. It is given a word for the file, its extension, and a function that makes its
content. It returns the file's name, or the source that finds the file."""
Steps = list[tuple[object, str | list[str]]]
"""Each transformer, with the column or columns that it reads."""


def in_data(name: str) -> Code:
    """Return the source for a column of the notebook's DataFrame, such as `data["price"]`."""
    return Code(f"data[{literal(name)}]")


@dataclass
class NotebookCode(ModelCode):
    """One model of a notebook, while the kinds of feature add their code to it.

    All the notebook's models share `taken`, `made` and `credits`. So a column that one has made, the next uses again.
    """

    attach: Attach
    taken: set[str]
    """The names of the DataFrame's columns."""
    made: dict[str, tuple[str, str]]
    """The assignments that run before the models. The key is a value's source; it gives its name and its statement."""
    credits: list[str]
    """Sentences that credit the lexicons and pretrained models that the notebook uses."""
    others: Steps = field(default_factory=list)
    """The column transformer's steps for the table's other columns."""
    steps: Steps = field(default_factory=list)
    """Its steps for the text features."""
    own_lines: list[str] = field(default_factory=list)
    """The statements that make the columns which this model reads."""
    never_blank: list[str] = field(default_factory=list)
    """Number columns whose steps fill no gaps, since the data has none."""
    looks_up: bool = False
    """It finds exported numbers by a row's index, so it can predict only rows that were exported."""

    @property
    def scaler(self) -> Nested:
        """The source of the step that scales a number column."""
        return call("StandardScaler" if self.plan.scaling == "standardise" else "PowersOfTen")

    def define(self, name: str, value: Nested) -> None:
        """Have the notebook assign `value` to the variable `name` before its models, unless it already does."""
        self.made.setdefault(written(value), (name, assigned(name, value)))

    def column(self, wanted: str, value: Nested) -> str:
        """Add a column that needs no training to the DataFrame, and return its name.

        The name is `wanted`, with a number if that is taken. If an earlier model has made the same column, that one is used.
        """
        source = written(value)
        if source not in self.made:
            name = unused(wanted, self.taken)
            self.made[source] = (name, assigned(in_data(name), value))
        name, line = self.made[source]
        self.taken.add(name)
        self.own_lines.append(line)
        return name

    def applied(self, text: Column, wanted: str, function: str, **options: object) -> str:
        """Add a column that applies `function`, with these options, to each text of a column. Return the new name.

        The name is `wanted`, and also says which text it comes from if that could be unclear.
        """
        value = call(f"{in_data(text.name)}.apply", Code(function), **options)
        if self.problem.roles.more_texts:
            return self.column(f"{text.name}: {wanted}", value)
        if self.recipe.archived:
            return self.column(f"{wanted} (archived)", value)
        return self.column(wanted, value)

    def add(self, transformer: object, column: str, of_text: bool = True) -> None:
        """Add a step that sends one column through a transformer: among the text features' steps, or else the others'.

        If the step before has the same transformer, the column joins that step, which keeps the notebook short.
        """
        steps = self.steps if of_text else self.others
        if steps and steps[-1][0] == transformer:
            _, columns = steps.pop()
            steps.append((transformer, [*columns, column]))
        else:
            steps.append((transformer, [column]))
