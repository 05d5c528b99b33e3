"""The student's part of the report. A figure is kept as it is printed, so no later change of anything can alter it."""

from typing import Annotated, Literal

from msgspec import Meta

from cycleswap_gui.workspace.base import Frozen

Colour = Annotated[str, Meta(pattern=r"^#[0-9a-f]{6}$")]
CHART_WIDTH = 660
"""The width of a chart and of a page's text, in pixels. At 96 to the inch, that leaves A4 margins of 18 mm."""


class Shape(Frozen, frozen=True):
    """A line or an area of a chart. `path` is SVG path data.

    With a style of points, each part of the path is filled alone, so that overlapping points look darker.
    """

    path: Annotated[str, Meta(pattern=r"^[MLmlahvz\d ,.-]*$")]
    colour: Colour
    style: Literal["filled", "points", "thin", "line", "dashed", "faint points", "bold line", "bold dashed"]


class Caption(Frozen, frozen=True):
    """A text in a chart. (`x`, `y`) is on its baseline, and "upright" turns it to run from bottom to top."""

    text: str
    x: float
    y: float
    anchor: Literal["start", "middle", "end"]
    colour: Colour
    style: Literal["plain", "bold", "upright"]


class Chart(Frozen, frozen=True, tag="chart"):
    """A printed chart of any kind, `CHART_WIDTH` wide and `height` high. y counts down from the top."""

    title: str
    height: Annotated[int, Meta(ge=1)]
    shapes: tuple[Shape, ...]
    captions: tuple[Caption, ...]


class Sheet(Frozen, frozen=True, tag="table"):
    """A printed table. `numeric` has the indices of its number columns, and `leaking` those of leaking models' rows."""

    title: str
    headers: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    numeric: tuple[int, ...] = ()
    leaking: tuple[int, ...] = ()


class Quotes(Frozen, frozen=True, tag="texts"):
    """A printed list of texts. Each quote is a caption, and a text in (piece, tone) pairs.

    The tone is "" for a piece with no highlight, and "note" for a small text after a highlight.
    """

    title: str
    quotes: tuple[tuple[str, tuple[tuple[str, str], ...]], ...]


Printed = Chart | Sheet | Quotes


class Origin(Frozen, frozen=True):
    """Where a section's figures came from, so that they can be checked and made again."""

    view: str
    """The id of the view or its part; "" for the texts behind a number."""
    figures: tuple[str, ...]
    """The ids of the figures."""
    data: str
    """The name of the table."""
    fingerprints: tuple[tuple[str, int], ...]
    """The name and the checksum of each part of the set-up."""
    settings: str
    """The views' own settings and selection, as JSON."""
    model: str = ""
    """The name of the model that was selected, if one was."""
    fixes: tuple[str, ...] | None = None
    """The leak fixes that had been applied, in words. None in a file from before format 3."""


class Section(Frozen, frozen=True):
    """One of the student's sections. The heading and the comment are theirs, and the rest is what the view showed."""

    heading: str
    comment: str = ""
    figures: tuple[Printed, ...] = ()
    headline: str = ""
    note: str = ""
    warning: str = ""
    origin: Origin | None = None


class Report(Frozen, frozen=True):
    """All that the student puts in the report. An empty title stands for one that names the target and the text."""

    title: str = ""
    purpose: str = ""
    conclusion: str = ""
    sections: tuple[Section, ...] = ()
