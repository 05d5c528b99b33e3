"""The student's part of the report. A figure is kept as it is printed, so no later change of anything can alter it."""

from typing import Annotated, Literal

from msgspec import Meta

from cycleswap_gui.workspace.base import Frozen

Colour = Annotated[str, Meta(pattern=r"^#[0-9a-f]{6}$")]
CHART_WIDTH = 660


class Shape(Frozen, frozen=True):
    """`path` is SVG path data. With "points", each of its parts is filled alone, so that they show their density."""

    path: Annotated[str, Meta(pattern=r"^[MLmlahvz\d ,.-]*$")]
    colour: Colour
    style: Literal["filled", "points", "thin", "line", "dashed", "faint points", "bold line", "bold dashed"]


class Caption(Frozen, frozen=True):
    text: str
    x: float
    y: float
    anchor: Literal["start", "middle", "end"]
    colour: Colour
    style: Literal["plain", "bold", "upright"]


class Chart(Frozen, frozen=True, tag="chart"):
    title: str
    height: Annotated[int, Meta(ge=1)]
    shapes: tuple[Shape, ...]
    captions: tuple[Caption, ...]


class Sheet(Frozen, frozen=True, tag="table"):
    """`numeric` holds places of columns, and `leaking` places of rows."""

    title: str
    headers: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    numeric: tuple[int, ...] = ()
    leaking: tuple[int, ...] = ()


class Quotes(Frozen, frozen=True, tag="texts"):
    """Each has a caption, and its text in pieces with their tones. A piece with no mark has ""."""

    title: str
    quotes: tuple[tuple[str, tuple[tuple[str, str], ...]], ...]


Printed = Chart | Sheet | Quotes


class Origin(Frozen, frozen=True):
    """Where a section's figures came from, so that they can be checked and made again."""

    view: str
    figures: tuple[str, ...]
    """Their ids."""
    data: str
    """Its name."""
    fingerprints: tuple[tuple[str, int], ...]
    """Of each part of the set-up."""
    settings: str
    """The views' own settings and selection, as JSON."""
    model: str = ""
    """The name of the model that was selected, if one was."""
    fixes: tuple[str, ...] | None = None
    """The leak fixes that had been applied, in words. None in a file from before format 3."""


class Section(Frozen, frozen=True):
    """The heading and the comment are the student's. The rest is what the view showed."""

    heading: str
    comment: str = ""
    figures: tuple[Printed, ...] = ()
    headline: str = ""
    note: str = ""
    warning: str = ""
    origin: Origin | None = None


class Report(Frozen, frozen=True):
    """An empty title stands for one that names the target and the text."""

    title: str = ""
    purpose: str = ""
    conclusion: str = ""
    sections: tuple[Section, ...] = ()
