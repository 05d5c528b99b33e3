"""The ring that a lesson puts round the control or figure that matters."""

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from cycleswap_gui.panel.labels import Name, find
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Folded


def controls_of(view: View) -> list[QWidget]:
    every = (each for form in (view.controls, view.top) for each in form.findChildren(QWidget))
    return [
        each for each in every if each.property("id") is not None and not each.isHidden() and view.has(each)
    ]


def control_at(view: View, name: str) -> QWidget | None:
    """The control with this label or id."""
    shown = controls_of(view)
    place = find(name, (Name(each.property("id"), each.accessibleName()) for each in shown))
    return None if place is None else shown[place]


def pointed(view: View, name: str) -> QWidget | None:
    """A figure by its place, as in "figure 2", or by its id, as in "figure scores"; or else a control."""
    figures = {
        f"figure {key}": card
        for number, card in enumerate(view.board.cards, 1)
        for key in (number, card.figure.id)
    }
    return figures.get(name) or control_at(view, name)


class Ring(QFrame):
    """It looks for its target again and again, since figures arrive late and layouts move."""

    missing = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("ring")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._view: View | None = None
        self._name, self._found = "", False
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._place)

    def point_at(self, view: View, name: str) -> None:
        self._view, self._name, self._found = view, name, False
        self.hide()
        self._timer.stop()
        if name:
            if name.startswith("figure "):  # figures are counted with the folded ones
                view.unfold()
            target = pointed(view, name)
            for folded in view.findChildren(Folded):
                if target and folded.isAncestorOf(target):
                    folded.unfold()
                    QTimer.singleShot(0, target, lambda: view.side.ensureWidgetVisible(target))
            self._timer.start()

    def _place(self) -> None:
        target = pointed(self._view, self._name) if self._view else None
        view = self._view
        if view and not (target or self._found) and view.panel and view.answered == view.document.workspace:
            self.missing.emit(f"The lesson points at “{self._name}”, which is not in this view.")
            self._timer.stop()
        if view and target and not self._found and view.page.isAncestorOf(target):
            view.page.ensureWidgetVisible(target, 0, 0)  # on a small screen, it may be below the edge
        self._found |= target is not None
        seen = target.visibleRegion().boundingRect() if target and target.isVisible() else QRect()
        if target and not seen.isEmpty():
            self.setGeometry(seen.translated(target.mapTo(self.window(), QPoint())).adjusted(-5, -5, 5, 5))
            self.raise_()
        self.setVisible(not seen.isEmpty())
