"""A drawing of a bicycle that shows its condition, and names none of it."""

import math
from collections.abc import Collection, Iterable
from random import Random
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from cycleswap_gui.ui.guard import reports_errors

if TYPE_CHECKING:
    from cycleswap_gui.studies.prediction.game import Bike

Point = tuple[float, float]

WIDTH, HEIGHT, GROUND, RADIUS = 340, 210, 198, 58
REAR, FRONT, CRANK = (80, 138), (262, 138), (152, 146)
SEAT, HEAD, CROWN = (130, 62), (234, 54), (240, 76)
TUBES = ((SEAT, HEAD), (CRANK, CROWN), (CRANK, SEAT), (REAR, SEAT), (REAR, CRANK), (HEAD, FRONT))
PAINT = {"excellent": "#0089e0", "good": "#1f72a8", "fair": "#6c8ba0", "poor": "#7f8583"}
WEAR = {"excellent": 0, "good": 0, "fair": 1, "poor": 3}
PAPER, DARK, STEEL, RUST, DIRT, GOLD = "#fbfaf6", "#23272c", "#9aa1a9", "#b4500f", "#6b5b45", "#e69f00"


def _along(tube: tuple[Point, Point], share: float) -> Point:
    (x, y), (to_x, to_y) = tube
    return x + share * (to_x - x), y + share * (to_y - y)


class _Drawing:
    def __init__(self, painter: QPainter, condition: str, has: Collection[str]) -> None:
        self.painter, self.condition, self.has = painter, condition, has
        self.wear, self.random = WEAR[condition], Random(0)

    def line(self, colour: str, width: float, points: Iterable[Point]) -> None:
        pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        self.painter.setPen(pen)
        self.painter.drawPolyline([QPointF(*each) for each in points])

    def spot(self, colour: str, at: Point, radius: float) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        self.painter.drawEllipse(QPointF(*at), radius, radius)

    def wheel(self, centre: Point, bent: float) -> None:
        def rim(step: int, inset: float = 0) -> Point:
            angle = step * math.tau / 72
            radius = RADIUS - inset - bent * (1 + math.sin(3 * angle + 1))
            return centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)

        for step in range(0, 72, 4):
            if self.random.random() > 0.13 * self.wear:
                self.line(STEEL, 1, (centre, rim(step)))
        self.line(STEEL, 3, (rim(step, 5) for step in range(73)))
        fresh = "new_tyres" in self.has or not self.wear
        self.line(DARK if fresh else "#6a6c6e", 7 if fresh else 5, map(rim, range(73)))
        for step in range(0, 72, 2) if "new_tyres" in self.has else ():
            self.spot(DARK, rim(step, -3.5), 1.8)

    def draw(self) -> None:
        wreck, paint, uniform = self.condition == "poor", PAINT[self.condition], self.random.uniform
        self.line("#d5d2c8", 2, ((14, GROUND + 2), (WIDTH - 14, GROUND + 2)))
        self.wheel(REAR, 0.8 * self.wear)
        self.wheel(FRONT, 7 * wreck)
        if "repair" in self.has:  # the chain hangs to the ground, and a cable has come loose
            self.line(DARK, 2.5, ((80, 131), (150, 133), (163, 150), (156, 180), (138, 196), (108, 197)))
            self.line(DARK, 1.5, ((252, 34), (272, 30), (286, 42), (284, 60), (294, 68)))
        else:
            self.line(DARK, 2.5, ((80, 131), (152, 133), (152, 159), (80, 145), (80, 131)))
        self.line(STEEL, 5, (SEAT, (125, 44)))
        self.line(STEEL, 5, (HEAD, (229, 34), (254, 44 if wreck else 28)))
        self.line(DARK, 9, ((108, 34 if wreck else 41), (143, 49 if wreck else 42)))
        for tube in TUBES:
            self.line(paint, 8, tube)
        self.spot(STEEL, CRANK, 14)
        self.line(DARK, 4, (CRANK, (164, 168), *([] if wreck else [(176, 168)])))
        for _ in range(9 * self.wear):
            self.spot(DIRT, _along(self.random.choice(TUBES), uniform(0, 1)), uniform(1, 2.6))
        for tube in TUBES[1:] if "rust" in self.has else ():
            x, y = _along(tube, uniform(0.25, 0.75))
            for _ in range(7):
                self.spot(RUST, (x + uniform(-5, 5), y + uniform(-5, 5)), uniform(2, 4))
        for n in range(8) if "scratch" in self.has else ():
            x, y = _along(TUBES[n % 2], 0.5 + 0.045 * n)
            self.line("#ffffff", 1.4, ((x - 4, y + 2), (x + 4, y - 2)))
        if wreck:  # the top tube has cracked
            self.line(PAPER, 4, ((163, 52), (159, 58), (165, 61), (161, 67)))
        for x, y in ((186, 34), (300, 56), (44, 58), (196, 138)) if self.condition == "excellent" else ():
            self.line(GOLD, 2.5, ((x - 9, y), (x + 9, y), (x, y), (x, y - 9), (x, y + 9)))


@reports_errors
class BikePicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("A picture of the bike")
        self._bike: Bike | None = None

    def draw(self, bike: "Bike | None") -> None:
        self._bike = bike
        self.update()

    def set_height(self, height: int) -> None:
        self.setFixedSize(height * WIDTH // HEIGHT, height)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self._bike:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.scale(self.height() / HEIGHT, self.height() / HEIGHT)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(PAPER))
                painter.drawRoundedRect(QRectF(0, 0, WIDTH, HEIGHT), 6, 6)
                _Drawing(painter, self._bike.condition, self._bike.has).draw()
