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
PROJECTOR_ZOOM = 1.3


@dataclass(frozen=True)
class Theme:
    dark: bool = False
    zoom: float = 1.0
    projector: bool = False
    chinese: bool = False
    """The glossary and its tooltips are in Simplified Chinese too."""
    slide: float | None = None
    """While a slide is on show, how much its size enlarges the figures."""


_current = Theme()


def current() -> Theme:
    return _current


def for_height(pixels: int) -> Theme:
    """A low screen is a small one that the system enlarges by 125% or 150%, so smaller type is still easy to read."""
    return Theme(zoom=0.8 if pixels < 540 else 0.9 if pixels < 640 else 1.0)


def px(size: float) -> int:
    return round(size * _current.zoom * (_current.slide or (PROJECTOR_ZOOM if _current.projector else 1)))


def enlarge(factor: float | None) -> None:
    """For what is drawn from now on. The style sheet stays as it is."""
    global _current
    _current = replace(_current, slide=factor)


def thickness() -> int:
    return px(3 if _current.projector else 2)


def colour(name: str, alpha: float = 1.0) -> QColor:
    """On a projector, muted text is as strong as any other."""
    if _current.projector:
        name = {"muted": "ink", "line": "baseline"}.get(name, name)
    found = QColor((_DARK if _current.dark else _LIGHT)[name])
    found.setAlphaF(alpha)
    return found


@cache
def _family() -> str:
    for name in ("Inter-Regular.otf", "Inter-SemiBold.otf"):
        if QFontDatabase.addApplicationFontFromData(assets.resource(f"fonts/{name}").read_bytes()) < 0:
            raise RuntimeError(f"The font {name} did not load.")
    return "Inter"


def font(size: float = TEXT_PX, bold: bool = False) -> QFont:
    made = QFont(_family())
    made.setPixelSize(px(size))
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def apply(theme: Theme) -> None:
    global _current
    _current = replace(theme, slide=None)
    palette = QPalette(colour("card"), colour("page"))
    role = QPalette.ColorRole
    for name, roles in {
        "page": (role.Window, role.AlternateBase),
        "card": (role.Base, role.Button, role.ToolTipBase),
        "ink": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        "muted": (role.PlaceholderText,),
        "honest": (role.Highlight, role.Link, role.Accent),
        "on_tone": (role.HighlightedText,),
    }.items():
        for each in roles:
            palette.setColor(each, colour(name))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour("baseline"))
    QApplication.setPalette(palette)
    QApplication.setFont(font())
    sizes = {f"px{size}": f"{px(size)}px" for size in (2, 4, 6, 8, 12, 14, 15, 16, 18, 22)}
    # Tabs and the status line are for whoever steers, so a projector leaves their room to the figures.
    sizes |= {f"nav{size}": f"{round(size * theme.zoom)}px" for size in (4, 6, 8, 12, 14, 15, 16)}
    sheet = Template(assets.resource("style.qss").read_text(encoding="utf-8"))
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.setStyleSheet(sheet.substitute(sizes | {name: colour(name).name() for name in _LIGHT}))
