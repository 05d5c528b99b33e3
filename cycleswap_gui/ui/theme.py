"""Colours, type and sizes."""

from dataclasses import dataclass, replace
from functools import cache
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from cycleswap_gui import assets
from cycleswap_gui.panel.figures import COLOURS

_TONES = {str(tone): colour for tone, colour in COLOURS.items()}
_LIGHT = _TONES | {
    "page": "#f4f5f7",
    "card": "#ffffff",
    "ink": "#16191d",
    "muted": "#535b66",
    "quiet": "#6b737e",
    "line": "#d5d9df",
    "chosen": "#dcecf7",
    "alarm": "#fdeadd",
    "alarm_ink": "#9c3f00",
    "right_ink": "#006b4e",
    "on_tone": "#ffffff",
}
_DARK = _TONES | {
    "honest": "#56b4e9",
    "sky": "#3d8fc4",
    "leak": "#f0803c",
    "page": "#15181c",
    "card": "#1f2329",
    "ink": "#f1f3f5",
    "muted": "#aeb6c0",
    "quiet": "#98a1ac",
    "line": "#3b424b",
    "chosen": "#25445a",
    "alarm": "#47291a",
    "alarm_ink": "#ffb68a",
    "right_ink": "#5fdcb4",
    "on_tone": "#0c1013",
}
TEXT_PX = 15
"""The size of ordinary text. Like every size in the app, it goes through `px` before it is used."""
PROJECTOR_ZOOM = 1.3
_ON_PROJECTOR = {"muted": "ink", "line": "baseline"}
"""The stronger colour that replaces each pale one on a projector."""


@dataclass(frozen=True)
class Theme:
    """How the window looks. One theme is current for the whole app."""

    dark: bool = False
    zoom: float = 1.0
    projector: bool = False
    chinese: bool = False
    """The glossary and its tooltips are in Simplified Chinese too."""
    slide: float | None = None
    """While a slide is on show, how much its size enlarges the figures."""


_current = Theme()


def current() -> Theme:
    """The theme that is in use."""
    return _current


def for_height(pixels: int) -> Theme:
    """The theme to start with on a screen of this height.

    A low screen is a small one that the system enlarges by 125% or 150%, so smaller type is still easy to read.
    """
    if pixels < 540:
        return Theme(zoom=0.8)
    if pixels < 640:
        return Theme(zoom=0.9)
    return Theme()


def _enlargement() -> float:
    """How much a slide or the projector mode enlarges things, on top of the user's zoom."""
    if _current.slide:
        return _current.slide
    return PROJECTOR_ZOOM if _current.projector else 1


def scale() -> float:
    """How many pixels on the screen one pixel of a size in the code takes."""
    return _current.zoom * _enlargement()


def px(size: float) -> int:
    """A size in the code, as whole pixels on the screen."""
    return round(size * _current.zoom * _enlargement())


def enlarge(factor: float | None) -> None:
    """Enlarge what is drawn from now on for a slide or, with None, stop. The style sheet stays as it is."""
    global _current
    _current = replace(_current, slide=factor)


def thickness() -> int:
    """The width of a line in a chart."""
    return px(3 if _current.projector else 2)


def colour(name: str, alpha: float = 1.0) -> QColor:
    """The current colour of a tone, or of a part of the window such as "card". `alpha` is its opacity."""
    if _current.projector:
        name = _ON_PROJECTOR.get(name, name)
    colours = _DARK if _current.dark else _LIGHT
    found = QColor(colours[name])
    found.setAlphaF(alpha)
    return found


@cache
def _family() -> str:
    """Load the app's own font, once, and return the name of its family."""
    for name in ("Inter-Regular.otf", "Inter-SemiBold.otf"):
        if QFontDatabase.addApplicationFontFromData(assets.resource(f"fonts/{name}").read_bytes()) < 0:
            raise RuntimeError(f"The font {name} did not load.")
    QFont.insertSubstitutions("Inter", assets.CHINESE_FONTS)  # for the characters that it lacks
    return "Inter"


def font(size: float = TEXT_PX, bold: bool = False) -> QFont:
    """The app's font, at this size after zooming."""
    made = QFont(_family())
    made.setPixelSize(px(size))
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def apply(theme: Theme) -> None:
    """Make this the current theme, and give the application its colours, font and style sheet."""
    global _current
    _current = replace(theme, slide=None)
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    QApplication.setPalette(_palette())
    QApplication.setFont(font())
    app.setStyleSheet(_style_sheet())


def _palette() -> QPalette:
    """The current colours, for Qt's own widgets."""
    Role = QPalette.ColorRole
    roles_of_colour = {
        "page": (Role.Window, Role.AlternateBase),
        "card": (Role.Base, Role.Button, Role.ToolTipBase),
        "ink": (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText),
        "muted": (Role.PlaceholderText,),
        "honest": (Role.Highlight, Role.Link, Role.Accent),
        "on_tone": (Role.HighlightedText,),
    }
    palette = QPalette(colour("card"), colour("page"))
    for name, roles in roles_of_colour.items():
        for role in roles:
            palette.setColor(role, colour(name))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, colour("baseline"))
    return palette


def _style_sheet() -> str:
    """`style.qss`, with the current value for each colour, such as $ink, and each size, such as $px12."""
    colours = {name: colour(name).name() for name in _LIGHT}
    sizes = {f"px{size}": f"{px(size)}px" for size in (2, 4, 6, 8, 12, 14, 15, 16, 18, 22)}
    # The audience need not read the tabs or the status line, so the projector mode does not enlarge those.
    navigation_sizes = {
        f"nav{size}": f"{round(size * _current.zoom)}px" for size in (4, 6, 8, 12, 14, 15, 16)
    }
    sheet = Template(assets.resource("style.qss").read_text(encoding="utf-8"))
    return sheet.substitute(colours | sizes | navigation_sizes)
