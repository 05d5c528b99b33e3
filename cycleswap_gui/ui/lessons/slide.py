"""A lesson's step as a slide: a question with its choices, or one figure under a headline."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from cycleswap_gui.content.lessons import letter
from cycleswap_gui.panel import Bars, Evidence, Figure
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons import fitting
from cycleswap_gui.ui.lessons.fitting import Text
from cycleswap_gui.ui.lessons.scene import Scene, Steering
from cycleswap_gui.ui.lessons.slide_controls import SlideControls
from cycleswap_gui.ui.lessons.tally import Tally
from cycleswap_gui.ui.view import DIM_AFTER_MS, Services
from cycleswap_gui.ui.widgets.figures.board import Veil
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.text import OneLine, button

WIDTH, HEIGHT = 1024, 720
"""Sizes are in pixels of the smallest slide that has both. A larger one enlarges them all."""
MARGIN, GAP, BAR = 28, 8, 36
FIGURE_ZOOM = 1.45
FIGURE_SHARE = 0.5
"""Text shrinks until a figure has this much of the slide."""
SHRINKING = (1, 0.92, 0.85, 0.78, 0.7, 0.62, 0.55, 0.48)
FORWARD = (Qt.Key.Key_Right, Qt.Key.Key_Space)


@lru_cache(maxsize=1)
def _unselected(bars: Bars) -> Bars:
    return replace(bars, selected=None)


@reports_errors
class Slide(QWidget):
    """Its parts are placed by hand, since the size of the type depends on the room that all of them need."""

    def __init__(self, guide: Steering, services: Services, *buttons: QWidget) -> None:
        super().__init__()
        self._guide, self._services = guide, services
        self.scene: Scene | None = None
        self._step: object = None
        self._drawn: object = None
        self._figure: Figure | None = None
        self.card: Card | None = None
        self.lead, self.headline = Text(self, 28), Text(self, 38, bold=True)
        self.right, self.body = Text(self, 25, bold=True, tone="right"), Text(self, 26)
        self.warning = Text(self, 21, tone="warning")
        self.tally, self.controls = Tally(guide.count, self), SlideControls(services, self)
        self.place, self.hint = OneLine(), OneLine()
        self._action = button("", self._act, "link")
        self._again = button("Ask again", guide.ask_again, "nav")
        self.next = button("Next", guide.forward, "nav")
        steering = [self._again, button("Back", guide.back, "nav"), self.next]
        self._top = self._bar(self.place, *steering, button("Full app (F9)", guide.flip, "nav"), *buttons)
        self._bottom = self._bar(self.hint, self._action)
        self._veil, self._dimmer = Veil(self), QTimer(self, singleShot=True, interval=DIM_AFTER_MS)
        self._dimmer.timeout.connect(self._veil.show)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Slide")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.hide()

    def _bar(self, *parts: QWidget) -> QWidget:
        bar = QWidget(self)
        row = QHBoxLayout(bar)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
        for part in parts:
            row.addWidget(part, part is parts[0])
            part.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys stay with the slide
        return bar

    def _act(self) -> None:
        if self.scene:
            self.scene.actions[0][1]()

    def show_scene(self, scene: Scene | None) -> None:
        self.scene = scene
        if scene is None:
            self._step = self._drawn = None
            self.controls.start(None)
            theme.enlarge(None)
            self.hide()
            return
        session, step = scene.session, scene.session.step
        if self._step != (id(session.lesson), session.index):
            self._step = (id(session.lesson), session.index)
            self.controls.start(step)
            self.tally.offer([choice.text for choice in step.choices])
            self.show()
            self.setFocus()
        self.controls.follow(None if scene.stale or not scene.result else scene.result.whole)
        self._write(scene)
        self.lay_out()
        if not (scene.stale and self._figure):
            self._dimmer.stop()
            self._veil.hide()
        elif not self._dimmer.isActive():
            self._dimmer.start()

    def _write(self, scene: Scene) -> None:
        session, step, result = scene.session, scene.session.step, scene.result
        asking = bool(step.question) and not (scene.revealed and step.waits)
        hidden = asking and bool(step.covered)
        self._figure = result.figure if result and not hidden else None
        if isinstance(self._figure, Bars) and not step.select:
            self._figure = _unselected(self._figure)
        listed = bool(step.choices) and (asking or not self._figure)
        worded = not (asking or listed) and (bool(step.view) or step.review)
        lead, headline, body = step.text, step.question or step.title, []
        if worded or not step.question:
            lead, headline = "", result.headline if result else step.title
            body = [step.text] * (not step.question)
        if result and not asking:
            body += [words for words in result.words() if words != headline]
        self.lead.setText(lead.strip() if asking or not step.waits else "")
        self.headline.setText(headline)
        repeats = result is not None and not step.headline and not any(scene.hands)
        self.right.setText("\n".join(scene.right) if worded and not repeats else "")
        self.body.setText("\n".join(line for line in "\n".join(body).splitlines() if line.strip()))
        self.warning.setText(result.warning if result and not hidden else "")
        self.tally.setVisible(listed)
        self.tally.mark(scene.hands, result.right if result and not asking else ())
        self.controls.setVisible(bool(step.slide_controls) and not hidden)
        self.place.setText(f"{scene.place}    {step.title if step.title != headline else ''}")
        self._again.setVisible(step.waits and session.revealed)
        self.next.setText("Next" if session.revealed else "Reveal")
        self.next.setEnabled(not session.revealed or session.index + 1 < len(session.lesson.steps))
        last = letter(len(step.choices) - 1)
        hint = f"Show of hands: press a letter from A to {last}, and type the number." * (asking and listed)
        missing = self.controls.missing and f"The control “{self.controls.missing}” is not in this view."
        working = "Working…" * (result is None and not hidden)
        self.hint.setText(scene.message or missing or working or hint)
        self._action.setVisible(bool(scene.actions))
        for text, _ in scene.actions[:1]:
            self._action.setText(text)
            self._action.setAccessibleName(text)

    def lay_out(self) -> None:
        if self.scene is None:
            return
        unit = min(self.width() / WIDTH, self.height() / HEIGHT)
        theme.enlarge(unit * FIGURE_ZOOM)
        left, bar = round(MARGIN * unit) - 12, round(BAR * unit)
        width, room = self.width() - 2 * left, self.height() - 2 * bar - round(GAP * unit)
        self._style(unit)
        self._top.setGeometry(left, 4, width, bar)
        self._bottom.setGeometry(left, self.height() - bar, width, bar)
        step = self.scene.session.step
        pictured = bool(self._figure or (self.tally.isHidden() and step.pictured))
        sizes: list[tuple[QWidget | None, Callable[[int, float], int]]] = [
            *((each, each.height_needed) for each in (self.lead, self.headline, self.right, self.controls)),
            (None, lambda _width, _scale: round(FIGURE_SHARE * room) * pictured),
            *((each, each.height_needed) for each in (self.tally, self.warning, self.body)),
        ]
        gap = round(GAP * unit * (1 if pictured else 3))
        for shrunk in SHRINKING:
            scale = unit * shrunk * (1 if pictured else 1.55) * theme.current().zoom
            heights = [needs(width, scale) for _, needs in sizes]
            if (spare := room - sum(height + gap for height in heights if height) + gap) >= 0:
                break
        top = bar + round(GAP * unit) + (0 if pictured else max(0, spare) * 2 // 5)
        for (part, _), height in zip(sizes, heights, strict=True):
            if part is None:
                height = max(height + spare, height // 2) if pictured else 0
                self._draw(left, top, width, height)
            else:
                part.setGeometry(left, top, width, height)
                if isinstance(part, Text | Tally):
                    part.set_scale(scale)
            top += height + gap * bool(height)

    def _style(self, unit: float) -> None:
        small, usual = round(16 * unit), round(22 * unit)
        sheet = (
            f"Card QLabel, Card QLabel#muted, SlideControls QWidget {{ font-size: {usual}px; }}"
            f"QPlainTextEdit#typed {{ font-size: {round(26 * unit)}px; }}"
            f"OneLine#muted, QPushButton#nav, QPushButton#link {{ font-size: {small}px; }}"
            f"QPushButton#nav {{ padding: {small // 4}px {small // 2}px; }}"
        )
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)

    def _draw(self, *box: int) -> None:
        figure = self._figure
        self._veil.setGeometry(*box)
        if self._drawn == (wanted := (figure, box, theme.current())):
            return
        self._drawn = wanted
        if self.card and type(self.card.figure) is not type(figure):
            self.card.hide()
            self.card.deleteLater()
            self.card = None
        if figure is None:
            return
        if self.card is None:
            self.card = Card(figure, self)
            self.card.chosen.connect(self._chosen)
            self.card.dragged.connect(self.controls.drag)
            self.card.menu_wanted.connect(self._services.figure_menu)
            self.card.drawer.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.card.setGeometry(*box)
        self.card.show()
        fitting.draw_whole(self.card, figure)
        self._veil.raise_()

    def _chosen(self, what: object) -> None:
        if self.scene and self.scene.session.step.review and isinstance(what, int):
            QTimer.singleShot(0, self, lambda: self._guide.go(what))
        elif isinstance(what, Evidence):
            self._services.show_evidence(what)
        else:
            self.controls.choose(what)

    def problems(self) -> list[str]:
        """All text that is cut off or that scrolls, by measurement."""
        found = fitting.cut_off(self)
        floor = self._bottom.mapTo(self, QPoint()).y() + 1
        parts = (self.lead, self.headline, self.right, self.warning, self.body, self.tally, self.card)
        if any(
            part and part.isVisible() and part.height() and part.geometry().bottom() > floor for part in parts
        ):
            found.append("The text is too long for one slide.")
        return found + self.tally.problems()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in FORWARD:
            self._guide.forward()
        elif event.key() == Qt.Key.Key_Left:
            self._guide.back()
        elif not self.tally.press(event):
            event.ignore()
