"""A drawing of a bicycle that shows its condition, and names none of it.

All positions are (x, y) on a canvas of WIDTH by HEIGHT, with y downwards. The bike faces right.
"""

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
Tube = tuple[Point, Point]

WIDTH, HEIGHT = 340, 210
GROUND = 200
WHEEL_RADIUS = 58
RIM_STEPS = 72
"""A wheel is a polygon with this many sides, so that it can be bent."""

REAR_HUB = (80, 138)
FRONT_HUB = (262, 138)
CRANK = (152, 146)
SEAT = (130, 62)
HEAD = (234, 54)
CROWN = (240, 76)
TOP_TUBE = (SEAT, HEAD)
DOWN_TUBE = (CRANK, CROWN)
LOWER_TUBES = (DOWN_TUBE, (CRANK, SEAT), (REAR_HUB, SEAT), (REAR_HUB, CRANK), (HEAD, FRONT_HUB))
TUBES = (TOP_TUBE, *LOWER_TUBES)

PAINT = {"excellent": "#0089e0", "good": "#1f72a8", "fair": "#6c8ba0", "poor": "#7f8583"}
WEAR = {"excellent": 0, "good": 0, "fair": 1, "poor": 3}
"""For each condition, a factor for the dirt, the missing spokes and the bend of the rear wheel."""
PAPER = "#fbfaf6"
PAVEMENT = "#d5d2c8"
DARK = "#23272c"
WORN_RUBBER = "#6a6c6e"
STEEL = "#9aa1a9"
RUST = "#b4500f"
DIRT = "#6b5b45"
SCRATCH = "#ffffff"
GOLD = "#e69f00"


def _along(tube: Tube, share: float) -> Point:
    """The point at this share of the way along a tube."""
    (x, y), (to_x, to_y) = tube
    return x + share * (to_x - x), y + share * (to_y - y)


class _Drawing:
    """Paints one bike. `details` are its faults and extras, such as "rust" and "new_tyres"."""

    def __init__(self, painter: QPainter, condition: str, details: Collection[str]) -> None:
        self._painter = painter
        self._condition = condition
        self._details = details
        self._is_poor = condition == "poor"
        self._wear = WEAR[condition]
        self._random = Random(0)  # the same seed each time, so that the dirt stays in place

    def draw(self) -> None:
        """Paint the whole bike, from the back layer to the front."""
        self._line(PAVEMENT, 2, [(14, GROUND), (WIDTH - 14, GROUND)])
        self._wheel(REAR_HUB, bend=0.8 * self._wear)
        self._wheel(FRONT_HUB, bend=7 if self._is_poor else 0)
        self._chain()
        self._saddle_and_handlebar()
        self._frame_and_pedal()
        self._dirt()
        if "rust" in self._details:
            self._rust()
        if "scratch" in self._details:
            self._scratches()
        if self._is_poor:
            self._crack()
        if self._condition == "excellent":
            self._sparkles()

    def _line(self, colour: str, width: float, points: Iterable[Point]) -> None:
        """Draw a line through the points, with round ends and corners."""
        pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        self._painter.setPen(pen)
        self._painter.drawPolyline([QPointF(*point) for point in points])

    def _spot(self, colour: str, centre: Point, radius: float) -> None:
        """Fill a circle."""
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(QColor(colour))
        self._painter.drawEllipse(QPointF(*centre), radius, radius)

    def _wheel(self, hub: Point, bend: float) -> None:
        """Draw spokes, rim and tyre. `bend` is the depth of three dents around the rim."""

        def on_rim(step: int, inset: float = 0) -> Point:
            angle = step * math.tau / RIM_STEPS
            radius = WHEEL_RADIUS - inset - bend * (1 + math.sin(3 * angle + 1))
            return hub[0] + radius * math.cos(angle), hub[1] + radius * math.sin(angle)

        share_of_spokes_missing = 0.13 * self._wear
        for step in range(0, RIM_STEPS, 4):
            if self._random.random() > share_of_spokes_missing:
                self._line(STEEL, 1, [hub, on_rim(step)])
        self._line(STEEL, 3, [on_rim(step, inset=5) for step in range(RIM_STEPS + 1)])
        tyre = [on_rim(step) for step in range(RIM_STEPS + 1)]
        if "new_tyres" in self._details:
            self._line(DARK, 7, tyre)
            for step in range(0, RIM_STEPS, 2):
                self._spot(DARK, on_rim(step, inset=-3.5), 1.8)  # the tread
        elif self._wear == 0:
            self._line(DARK, 7, tyre)
        else:
            self._line(WORN_RUBBER, 5, tyre)

    def _chain(self) -> None:
        """Draw the chain. On a bike that needs repair it hangs to the ground, and a cable is loose."""
        if "repair" in self._details:
            self._line(DARK, 2.5, [(80, 131), (150, 133), (163, 150), (156, 180), (138, 196), (108, 197)])
            self._line(DARK, 1.5, [(252, 34), (272, 30), (286, 42), (284, 60), (294, 68)])
        else:
            self._line(DARK, 2.5, [(80, 131), (152, 133), (152, 159), (80, 145), (80, 131)])

    def _saddle_and_handlebar(self) -> None:
        """Draw the seat post, the handlebar and the saddle. On a poor bike the last two are bent down."""
        if self._is_poor:
            grip = (254, 44)
            saddle = [(108, 34), (143, 49)]
        else:
            grip = (254, 28)
            saddle = [(108, 41), (143, 42)]
        self._line(STEEL, 5, [SEAT, (125, 44)])
        self._line(STEEL, 5, [HEAD, (229, 34), grip])
        self._line(DARK, 9, saddle)

    def _frame_and_pedal(self) -> None:
        """Draw the tubes, the chainring and the crank. A poor bike has lost its pedal."""
        for tube in TUBES:
            self._line(PAINT[self._condition], 8, tube)
        self._spot(STEEL, CRANK, 14)
        crank: list[Point] = [CRANK, (164, 168)]
        if not self._is_poor:
            crank.append((176, 168))
        self._line(DARK, 4, crank)

    def _dirt(self) -> None:
        """Scatter spots of dirt over the frame, more for more wear."""
        for _ in range(9 * self._wear):
            centre = _along(self._random.choice(TUBES), self._random.uniform(0, 1))
            self._spot(DIRT, centre, self._random.uniform(1, 2.6))

    def _rust(self) -> None:
        """Draw a patch of rust on each tube but the top one."""
        uniform = self._random.uniform
        for tube in LOWER_TUBES:
            x, y = _along(tube, uniform(0.25, 0.75))
            for _ in range(7):
                self._spot(RUST, (x + uniform(-5, 5), y + uniform(-5, 5)), uniform(2, 4))

    def _scratches(self) -> None:
        """Draw short scratches on the top tube and the down tube in turn."""
        for index in range(8):
            tube = TOP_TUBE if index % 2 == 0 else DOWN_TUBE
            x, y = _along(tube, 0.5 + 0.045 * index)
            self._line(SCRATCH, 1.4, [(x - 4, y + 2), (x + 4, y - 2)])

    def _crack(self) -> None:
        """Break the top tube, with a line in the colour of the background."""
        self._line(PAPER, 4, [(163, 52), (159, 58), (165, 61), (161, 67)])

    def _sparkles(self) -> None:
        """Draw small gold crosses around the bike."""
        for x, y in ((186, 34), (300, 56), (44, 58), (196, 138)):
            self._line(GOLD, 2.5, [(x - 9, y), (x + 9, y), (x, y), (x, y - 9), (x, y + 9)])


@reports_errors
class BikePicture(QWidget):
    """The picture in Describe this bike."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("A picture of the bike")
        self._bike: Bike | None = None

    def draw(self, bike: "Bike | None") -> None:
        """Show this bike, or nothing."""
        self._bike = bike
        self.update()

    def set_height(self, height: int) -> None:
        """Set the picture's height, and the width that keeps its shape."""
        self.setFixedSize(height * WIDTH // HEIGHT, height)

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Paint the bike on a light background, which is the same in the dark theme."""
        if not self._bike:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.height() / HEIGHT, self.height() / HEIGHT)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(PAPER))
            painter.drawRoundedRect(QRectF(0, 0, WIDTH, HEIGHT), 6, 6)
            _Drawing(painter, self._bike.condition, self._bike.has).draw()
