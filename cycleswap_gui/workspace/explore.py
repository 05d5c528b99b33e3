"""The Explore tab's settings.

Columns and their values are kept by name. "", or a name that the table does not have, means the usual choice.
"""

from typing import Annotated, Literal

from msgspec import Meta

from cycleswap_gui.workspace.base import Frozen

Period = Literal["auto", "year", "month", "week", "day"]


class Contrast(Frozen, frozen=True):
    """Two groups of rows: two values of a column or, of a number, its lowest and highest `tail`."""

    column: str = ""
    first: str = ""
    second: str = ""
    tail: Annotated[float, Meta(gt=0, le=0.5)] = 0.05
    method: Literal["log-odds", "tfidf", "frequency"] = "log-odds"


class Aspect(Frozen, frozen=True):
    """Something that texts talk about, and the comma-separated words that mention it."""

    name: str
    words: str


class Measure(Frozen, frozen=True):
    """A classifier's predictions, used as a variable. For a column, None is no column."""

    cut: float | None = None
    """With a number target: the smallest value that has the label."""
    balanced: bool = False
    labelled: Annotated[int, Meta(ge=1, le=100)] = 10
    """The percentage of rows whose label the correction from a sample may use."""
    group: str = ""
    members: tuple[str, ...] = ()
    """The values of `group` for which the indicator is 1."""
    cluster: str | None = ""
    time: str | None = ""
    period: Period = "auto"
    window: Annotated[int, Meta(ge=1, le=99)] = 5
    """How many periods the moving average spans."""
    outside: str | None = ""
    series: str = ""
    """A typed outside series, with a date and a number on each line. It takes the place of `outside`."""


class Explore(Frozen, frozen=True):
    """The Explore tab's settings that are undone and saved. The first group says how texts become words."""

    stop_words: bool = True
    own_stop_words: str = ""
    stem: bool = False
    pairs: bool = False
    chinese_words: bool = True
    min_df: Annotated[float, Meta(gt=0)] = 3
    of_class: str = ""
    """The class whose share stands for a target of classes."""

    contrast: Contrast = Contrast()
    topics: Annotated[int, Meta(ge=2, le=30)] = 8
    topic_names: tuple[tuple[str, str], ...] = ()
    """A topic's top words and its name, so that no name passes to another topic when they are found anew."""
    aspects: tuple[Aspect, ...] | None = None
    """None is the preset that best fits the texts."""
    aspects_by: str = ""
    better: Literal["auto", "higher", "lower", "neither"] = "auto"
    measure: Measure = Measure()


class ExploreSelection(Frozen, frozen=True):
    """What is only selected on screen."""

    word: str = ""
    as_table: bool = False
    topic: int = -1
    aspect: int = -1
    page: str = ""
