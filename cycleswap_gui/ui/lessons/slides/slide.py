"""A lesson's step as a slide: a question with its choices, or one figure under a headline."""

from dataclasses import replace
from functools import lru_cache

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from cycleswap_gui.panel import Bars, Evidence, Figure
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.scene import Scene, Steering, is_last_step, step_key
from cycleswap_gui.ui.lessons.slides import cut_off, fitting
from cycleswap_gui.ui.lessons.slides.controls import SlideControls
from cycleswap_gui.ui.lessons.slides.fitting import Text
from cycleswap_gui.ui.lessons.slides.script import Script, script_of
from cycleswap_gui.ui.lessons.slides.tally import HOW_TO_COUNT, Tally
from cycleswap_gui.ui.view import DIM_AFTER_MS, Services
from cycleswap_gui.ui.widgets.figures.board import Veil
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.text import OneLine, button

WIDTH, HEIGHT = 1024, 720
"""All sizes here are in pixels of a slide of this size. A larger slide enlarges them all by one factor."""
MARGIN = 28
GAP = 8
BAR_HEIGHT = 36
WINDOW_MARGIN_PX = 12
"""The part of the slide's margin that the window already gives."""
FIGURE_ZOOM = 1.45
"""How much larger a figure's type is than in a view."""
FIGURE_SHARE = 0.5
"""Text shrinks until a figure has this much of the slide."""
SHRINKING = (1, 0.92, 0.85, 0.78, 0.7, 0.62, 0.55, 0.48)
"""The sizes of text to try, as shares of its usual size."""
TEXT_ONLY_ZOOM, TEXT_ONLY_GAPS = 1.55, 3
"""A slide with no figure has this much larger type, and this much larger gaps."""
SPARE_ABOVE = 0.4
"""On a slide with no figure, this share of the spare height is above the text."""
FORWARD_KEYS = (Qt.Key.Key_Right, Qt.Key.Key_Space)

Part = Text | SlideControls | Tally


@lru_cache(maxsize=1)
def _unselected(bars: Bars) -> Bars:
    """Return a chart with no selected bar. It is the same object each time, so that it is not drawn again."""
    return replace(bars, selected=None)


@reports_errors
class Slide(QWidget):
    """Shows a `Scene`. Its parts are placed by hand, since the size of the type depends on the room that all need."""

    def __init__(self, guide: Steering, services: Services, *buttons: QWidget) -> None:
        """Build the slide, which is hidden until it gets a scene. `buttons` go at the end of its top bar."""
        super().__init__()
        self._guide = guide
        self._services = services
        self.scene: Scene | None = None
        self._step_key: object = None
        self._figure: Figure | None = None
        self._drawn: object = None
        """The figure, place and look that the card was last drawn with."""
        self.card: Card | None = None

        self.lead = Text(self, 28)
        self.headline = Text(self, 38, bold=True)
        self.right = Text(self, 25, bold=True, tone="right")
        self.controls = SlideControls(services, self)
        self.tally = Tally(guide.count, self)
        self.warning = Text(self, 21, tone="warning")
        self.body = Text(self, 26)
        self._above_figure: tuple[Part, ...] = (self.lead, self.headline, self.right, self.controls)
        self._below_figure: tuple[Part, ...] = (self.tally, self.warning, self.body)

        self.place = OneLine()
        self._again = button("Ask again", guide.ask_again, "nav")
        self.next = button("Next", guide.forward, "nav")
        back = button("Back", guide.back, "nav")
        full_app = button("Full app (F9)", guide.flip, "nav")
        self._top = self._bar(self.place, self._again, back, self.next, full_app, *buttons)
        self.hint = OneLine()
        self._action = button("", self._act, "link")
        self._bottom = self._bar(self.hint, self._action)

        self._veil = Veil(self)
        self._dimmer = QTimer(self, singleShot=True, interval=DIM_AFTER_MS)
        self._dimmer.timeout.connect(self._veil.show)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Slide")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.hide()

    def _bar(self, label: QWidget, *buttons: QWidget) -> QWidget:
        """Return a row with a label that takes the spare width, and then these buttons."""
        bar = QWidget(self)
        row = QHBoxLayout(bar)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
        row.addWidget(label, 1)
        for control in buttons:
            row.addWidget(control)
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys stay with the slide
        return bar

    def _act(self) -> None:
        """Do what the link beside the scene's message offers."""
        if self.scene:
            _, action = self.scene.actions[0]
            action()

    # Content

    def show_scene(self, scene: Scene | None) -> None:
        """Show a scene. With none, hide, and give figures their usual size again."""
        self.scene = scene
        if scene is None:
            self._step_key = None
            self._drawn = None
            self.controls.start(None)
            theme.enlarge(None)
            self.hide()
            return
        if step_key(scene.session) != self._step_key:
            self._step_key = step_key(scene.session)
            self.controls.start(scene.session.step)
            self.tally.offer([choice.text for choice in scene.session.step.choices])
            self.show()
            self.setFocus()
        self.controls.follow(scene.result.whole if scene.result and not scene.stale else None)
        script = script_of(scene)
        self._show_script(scene, script)
        self._show_bars(scene, script)
        self.lay_out()
        self._dim_figure(scene.stale and self._figure is not None)

    def _show_script(self, scene: Scene, script: Script) -> None:
        """Give each part between the two bars its content."""
        step = scene.session.step
        self._figure = script.figure
        if isinstance(script.figure, Bars) and not step.select:
            self._figure = _unselected(script.figure)
        self.lead.setText(script.lead)
        self.headline.setText(script.headline)
        self.right.setText(script.right)
        self.body.setText(script.body)
        self.warning.setText(script.warning)
        self.tally.setVisible(script.lists_choices)
        self.tally.show_counts(scene.hands, scene.result.right if scene.result and not script.asking else ())
        self.controls.setVisible(bool(step.slide_controls) and not script.covered)

    def _show_bars(self, scene: Scene, script: Script) -> None:
        """Bring the top and the bottom bar up to date."""
        session = scene.session
        if session.step.title == script.headline:
            self.place.setText(scene.place)
        else:
            self.place.setText(f"{scene.place}    {session.step.title}")
        self._again.setVisible(session.step.waits and session.revealed)
        self.next.setText("Next" if session.revealed else "Reveal")
        self.next.setEnabled(not (session.revealed and is_last_step(session)))
        self.hint.setText(self._hint_for(scene, script))
        self._action.setVisible(bool(scene.actions))
        if scene.actions:
            label, _ = scene.actions[0]
            self._action.setText(label)
            self._action.setAccessibleName(label)

    def _hint_for(self, scene: Scene, script: Script) -> str:
        """Return the one most urgent sentence for the bottom bar."""
        if scene.message:
            return scene.message
        if self.controls.missing:
            return f"The control “{self.controls.missing}” is not in this view."
        if scene.result is None and not script.covered:
            return "Working…"
        if script.asking and script.lists_choices:
            return HOW_TO_COUNT
        return ""

    def _dim_figure(self, dim: bool) -> None:
        """Dim a figure that is out of date, but only after a moment, so that a quick result does not flicker."""
        if not dim:
            self._dimmer.stop()
            self._veil.hide()
        elif not self._dimmer.isActive():
            self._dimmer.start()

    # Layout

    def lay_out(self) -> None:
        """Place the two bars, and the content between them."""
        if self.scene is None:
            return
        unit = min(self.width() / WIDTH, self.height() / HEIGHT)
        theme.enlarge(unit * FIGURE_ZOOM)
        self._set_small_type(unit)
        left = round(MARGIN * unit) - WINDOW_MARGIN_PX
        width = self.width() - 2 * left
        bar_height = round(BAR_HEIGHT * unit)
        self._top.setGeometry(left, 4, width, bar_height)
        self._bottom.setGeometry(left, self.height() - bar_height, width, bar_height)
        top = bar_height + round(GAP * unit)
        room = QRect(left, top, width, self.height() - bar_height - top)

        # A figure that is still being calculated has its room already, so that the text does not jump.
        figure_is_coming = self.tally.isHidden() and self.scene.session.step.pictured
        if self._figure or figure_is_coming:
            self._lay_out_with_figure(room, unit)
        else:
            self._lay_out_text_only(room, unit)

    def _lay_out_with_figure(self, room: QRect, unit: float) -> None:
        """Place the content with a figure, which gets all the height that the text leaves."""
        gap = round(GAP * unit)
        wanted = round(FIGURE_SHARE * room.height())
        scale, spare = self._largest_scale(unit, room.width(), room.height() - wanted, gap)
        figure_height = max(wanted + spare, wanted // 2)
        top = self._stack(self._above_figure, room, room.top(), scale, gap)
        self._draw_figure(QRect(room.left(), top, room.width(), figure_height))
        self._stack(self._below_figure, room, top + figure_height + gap, scale, gap)

    def _lay_out_text_only(self, room: QRect, unit: float) -> None:
        """Place the content without a figure: in larger type, a little above the middle."""
        gap = round(GAP * unit * TEXT_ONLY_GAPS)
        no_gap_at_the_end = room.height() + gap
        scale, spare = self._largest_scale(unit * TEXT_ONLY_ZOOM, room.width(), no_gap_at_the_end, gap)
        top = room.top() + int(SPARE_ABOVE * max(0, spare))
        self._stack((*self._above_figure, *self._below_figure), room, top, scale, gap)
        self._draw_figure(QRect())

    def _largest_scale(self, usual: float, width: int, height: int, gap: int) -> tuple[float, int]:
        """Return the largest scale at which the parts fit, each with a gap after it, and the height that is left.

        If they never fit, it is the smallest scale, and the height left is negative.
        """
        for share in SHRINKING:
            scale = usual * share * theme.current().zoom
            needed = [part.height_needed(width, scale) for part in (*self._above_figure, *self._below_figure)]
            spare = height - sum(part_height + gap for part_height in needed if part_height)
            if spare >= 0:
                break
        return scale, spare

    def _stack(self, parts: tuple[Part, ...], room: QRect, top: int, scale: float, gap: int) -> int:
        """Place parts below each other from `top`, and return where the next thing can start."""
        for part in parts:
            height = part.height_needed(room.width(), scale)
            part.setGeometry(room.left(), top, room.width(), height)
            if isinstance(part, Text | Tally):
                part.set_scale(scale)
            if height:
                top += height + gap
        return top

    def _set_small_type(self, unit: float) -> None:
        """Size the type of the bars, the controls and the figure's title. It does not shrink with a long text."""
        bars = round(16 * unit)
        controls = round(22 * unit)
        typed_text = round(26 * unit)
        sheet = (
            f"Card QLabel, Card QLabel#muted, SlideControls QWidget {{ font-size: {controls}px; }}"
            f"QPlainTextEdit#typed {{ font-size: {typed_text}px; }}"
            f"OneLine#muted, QPushButton#nav, QPushButton#link {{ font-size: {bars}px; }}"
            f"QPushButton#nav {{ padding: {bars // 4}px {bars // 2}px; }}"
        )
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)

    def _draw_figure(self, box: QRect) -> None:
        """Draw the figure in this box, unless it is there already. A card can draw only one type of figure."""
        figure = self._figure
        self._veil.setGeometry(box)
        wanted = (figure, box, theme.current())
        if wanted == self._drawn:
            return
        self._drawn = wanted
        if self.card and type(self.card.figure) is not type(figure):
            self.card.hide()
            self.card.deleteLater()
            self.card = None
        if figure is None:
            return
        if self.card is None:
            self.card = self._new_card(figure)
        self.card.setGeometry(box)
        self.card.show()
        fitting.draw_to_fit(self.card, figure)
        self._veil.raise_()

    def _new_card(self, figure: Figure) -> Card:
        """Return a card that answers the mouse as in a view, but leaves the keys to the slide."""
        card = Card(figure, self)
        card.chosen.connect(self._chosen)
        card.dragged.connect(self.controls.drag)
        card.menu_wanted.connect(self._services.figure_menu)
        card.drawer.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return card

    def problems(self) -> list[str]:
        """Return a sentence for each text that is cut off or that scrolls, by measurement."""
        found = cut_off.problems_in(self)
        parts = (self.lead, self.headline, self.right, self.warning, self.body, self.tally, self.card)
        bottoms = [part.geometry().bottom() for part in parts if part and part.isVisible() and part.height()]
        if max(bottoms, default=0) > self._bottom.y() + 1:
            found.append("The text is too long for one slide.")
        return found + self.tally.problems()

    # Events

    def _chosen(self, what: object) -> None:
        """Answer a click on the figure. In a review, a row leads to its question."""
        if self.scene and self.scene.session.step.review and isinstance(what, int):
            QTimer.singleShot(0, self, lambda: self._guide.go(what))
        elif isinstance(what, Evidence):
            self._services.show_evidence(what)
        else:
            self.controls.choose(what)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        """Fit the content to the new size."""
        self.lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Move through the lesson, or count hands. The Page keys and B are shortcuts of the Lessons menu."""
        if event.key() in FORWARD_KEYS:
            self._guide.forward()
        elif event.key() == Qt.Key.Key_Left:
            self._guide.back()
        elif (self.scene and self.scene.blank) or not self.tally.press(event):
            event.ignore()
