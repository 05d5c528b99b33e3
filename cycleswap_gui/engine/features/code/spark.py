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
    """The model of a Spark job, while the kinds of feature add their code to it.

    The job knows each column by a short name, since Spark treats some characters in a name, such as a full stop, as syntax.
    """

    data: dict[str, Column]
    """The exported table."""
    short_names: dict[str, str] = field(default_factory=dict)
    """For each short name, the column's name in the exported table."""
    columns: dict[str, Nested] = field(default_factory=dict)
    """The source of each column that needs no training."""
    scaled: list[Nested] = field(default_factory=list)
    """The calls that scale the number columns."""
    stages: list[Nested] = field(default_factory=list)
    """The stages of the pipeline, which learn from the training rows."""
    others: list[str] = field(default_factory=list)
    """The columns that the learner reads from the table's other columns."""
    features: list[str] = field(default_factory=list)
    """The columns that it reads from the text features."""
    differences: list[str] = field(default_factory=list)
    """Sentences on how the job differs from the app's model."""

    def reads(self, name: str, short: str = "") -> str:
        """Have the job read a column of the exported table, and return its short name.

        Unless `short` gives it, that is a number and the name's first three words, such as "x2_guide_price".
        """
        if not short:
            words = re.findall("[a-z0-9]+", name.lower())[:3]
            short = "_".join([f"x{len(self.short_names)}", *words])
        self.short_names[short] = name
        return short

    def column(self, name: str, value: Nested) -> str:
        """Add a column that needs no training, calculated by the source `value`, and return its name."""
        self.columns[name] = value
        return name

    def own(self, name: str, text: Column) -> str:
        """Return the name for a column that is made from this text column.

        For the model's first text column that is `name` itself. For later ones it has their number, as in "counts_2".
        """
        place = self.problem.texts(self.recipe).index(text)
        return f"{name}_{place + 1}" if place else name

    def text(self, column: Column) -> str:
        """Have the job read a text column, and return its short name.

        The exported texts are made plain first, since Spark cannot join a letter and its accent.
        """
        corpus = corpus_of(column, self.progress)
        self.data[column.name] = replace(column, values=strings(corpus.texts)[corpus.of_row])
        short = self.reads(column.name, self.own("text", column))
        return self.column(short, call("plain_text", short))

    def scale(self, name: str, log: bool = False) -> None:
        """Have the job fill the blanks of the number column `name` and scale it; with `log`, as log(1 + value)."""
        tens = self.plan.scaling == "powers of ten"
        self.scaled.append(call("scaled", Code("table"), name, log=log or None, powers_of_ten=tens or None))

    def stage(self, kind: str, source: str, made: str, **options: object) -> str:
        """Add a pipeline stage of the class `kind`, from the column `source` to the column `made`, and return `made`.

        The same stage is never added twice, so features that start alike, such as counts and TF-IDF, share their stages.
        """
        stage = call(kind, inputCol=source, outputCol=made, **options)
        if stage not in self.stages:
            self.stages.append(stage)
        return made

    def export(self, wanted: str, values: NDArray[Any]) -> str:
        """Add a column to the exported table, and return its name: `wanted`, with a number if that is taken."""
        name = unused(wanted, self.data)
        self.data[name] = Column(name, "text" if values.dtype == object else "number", values)
        return name

    def carry(self, wanted: str, values: NDArray[Any], what: str) -> None:
        """Add a feature that Spark cannot calculate, by exporting its values as a column named `wanted`.

        `values` has one item for each row: a number, or a vector written as text. `what` names the feature at the start of a
        sentence, for the job's note that other tables need this column too.
        """
        name = self.export(wanted, values)
        short = self.reads(name)
        value = call("vector", short) if values.dtype == object else call("number", short, 0)
        self.features.append(self.column(short, value))
        self.differs(
            f"{what} is read from the exported column {wording.quoted(name)}, which any other table must also have."
        )

    def differs(self, how: str) -> None:
        """Note a sentence on how the job differs from the app's model. An empty or repeated sentence is ignored."""
        if how and how not in self.differences:
            self.differences.append(how)
