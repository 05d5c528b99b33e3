"""Projector mode, zoom, dark or light, Chinese in the glossary, and whether the controls show."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from cycleswap_gui.ui import theme
from cycleswap_gui.ui.widgets.text import explain_again

ZOOMS = (0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0)


class Look(QObject):
    changed = Signal()
    projected = Signal(bool)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.folded = False

    def _apply(self, look: theme.Theme) -> None:
        theme.apply(look)
        self.changed.emit()

    def zoom(self, steps: int) -> None:
        """No steps is the actual size."""
        place = ZOOMS.index(theme.current().zoom) + steps if steps else ZOOMS.index(1.0)
        self._apply(replace(theme.current(), zoom=ZOOMS[max(0, min(place, len(ZOOMS) - 1))]))

    def toggle_dark(self) -> None:
        self._apply(replace(theme.current(), dark=not theme.current().dark))

    def toggle_chinese(self) -> None:
        self._apply(replace(theme.current(), chinese=not theme.current().chinese))
        explain_again()

    def toggle_controls(self) -> None:
        self.folded = not self.folded
        self.changed.emit()

    def unfold(self) -> None:
        if self.folded:
            self.toggle_controls()

    def set_projector(self, on: bool) -> None:
        """The look alone. The window stays as it is."""
        self.folded = on
        self._apply(replace(theme.current(), projector=on))

    def toggle_projector(self) -> None:
        self.set_projector(not theme.current().projector)
        self.projected.emit(theme.current().projector)
