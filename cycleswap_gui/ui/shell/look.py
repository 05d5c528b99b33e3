"""Projector mode, zoom, dark or light, Chinese in the glossary, and whether the controls show."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from cycleswap_gui.ui import theme
from cycleswap_gui.ui.widgets.text import explain_again

ZOOMS = (0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0)


class Look(QObject):
    """Makes the changes of look that the View menu offers."""

    changed = Signal()
    projected = Signal(bool)
    """The user has turned projector mode on or off."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.folded = False
        """Whether the views' controls are hidden."""

    def _apply(self, look: theme.Theme) -> None:
        """Make this the theme, and have the window drawn again."""
        theme.apply(look)
        self.changed.emit()

    def zoom(self, steps: int) -> None:
        """Zoom in by this many steps, or out if they are negative."""
        place = ZOOMS.index(theme.current().zoom) + steps
        self._apply(replace(theme.current(), zoom=ZOOMS[max(0, min(place, len(ZOOMS) - 1))]))

    def reset_zoom(self) -> None:
        """Go back to the actual size."""
        self._apply(replace(theme.current(), zoom=1.0))

    def toggle_dark(self) -> None:
        """Change between the dark and the light theme."""
        self._apply(replace(theme.current(), dark=not theme.current().dark))

    def toggle_chinese(self) -> None:
        """Add Chinese to the glossary and its tooltips, or take it away."""
        self._apply(replace(theme.current(), chinese=not theme.current().chinese))
        explain_again()

    def toggle_controls(self) -> None:
        """Hide the views' controls, or show them."""
        self.folded = not self.folded
        self.changed.emit()

    def unfold(self) -> None:
        """Show the views' controls."""
        if self.folded:
            self.toggle_controls()

    def set_projector(self, on: bool) -> None:
        """Give the window the projector's look, or the usual one. Its size and its menu bar stay as they are."""
        self.folded = on
        self._apply(replace(theme.current(), projector=on))

    def toggle_projector(self) -> None:
        """Enter or leave projector mode, which also makes the window fill the screen."""
        self.set_projector(not theme.current().projector)
        self.projected.emit(theme.current().projector)
