"""A Spark job's model: the columns that it reads and makes, and the stages of its pipeline."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import NDArray

from cycleswap_gui.engine.features.code.model import ModelCode
from cycleswap_gui.engine.features.code.source import Code, Nested, call, unused
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.panel import wording


@dataclass
class SparkCode(ModelCode):
    """The job knows each column by a short name, since Spark gives a meaning to some characters in a name."""

    data: dict[str, Column]
    """The exported table."""
    short_names: dict[str, str] = field(default_factory=dict)
    columns: dict[str, Nested] = field(default_factory=dict)
    """Those that need no training."""
    scaled: list[Nested] = field(default_factory=list)
    stages: list[Nested] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)

    def reads(self, name: str, short: str = "") -> str:
        short = short or "_".join([f"x{len(self.short_names)}", *re.findall("[a-z0-9]+", name.lower())[:3]])
        self.short_names[short] = name
        return short

    def column(self, name: str, value: Nested) -> str:
        self.columns[name] = value
        return name

    def own(self, name: str, text: Column) -> str:
        """The name of something that is made from this text column. Each later one has its number."""
        place = self.problem.texts(self.recipe).index(text)
        return f"{name}_{place + 1}" if place else name

    def text(self, column: Column) -> str:
        """Spark cannot join a letter and its accent, so the exported texts are plain already."""
        corpus = corpus_of(column, self.progress)
        self.data[column.name] = replace(column, values=strings(corpus.texts)[corpus.of_row])
        short = self.reads(column.name, self.own("text", column))
        return self.column(short, call("plain_text", short))

    def scale(self, name: str, log: bool = False) -> None:
        tens = self.plan.scaling == "powers of ten"
        self.scaled.append(call("scaled", Code("table"), name, log=log or None, powers_of_ten=tens or None))

    def stage(self, kind: str, source: str, made: str, **options: object) -> str:
        """Kinds that start with the same stages share them."""
        if (stage := call(kind, inputCol=source, outputCol=made, **options)) not in self.stages:
            self.stages.append(stage)
        return made

    def export(self, wanted: str, values: NDArray[Any]) -> str:
        name = unused(wanted, self.data)
        self.data[name] = Column(name, "text" if values.dtype == object else "number", values)
        return name

    def carry(self, wanted: str, values: NDArray[Any], what: str) -> None:
        """A feature that Spark cannot work out comes with the data: a number or, as text, a vector."""
        short = self.reads(name := self.export(wanted, values))
        value = call("vector", short) if values.dtype == object else call("number", short, 0)
        self.features.append(self.column(short, value))
        self.differs(
            f"{what} is read from the exported column {wording.quoted(name)}, which any other table must also have."
        )

    def differs(self, how: str) -> None:
        if how and how not in self.differences:
            self.differences.append(how)
