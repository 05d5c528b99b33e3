"""The ring that a lesson puts round the control or figure that matters."""

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from cycleswap_gui.panel.labels import Name, find
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Folded

LOOK_EVERY_MS = 200
OUTSIDE_PX = 5
"""How far the ring is outside its target."""


def controls_of(view: View) -> list[QWidget]:
    """Return the controls of the view's selected part that have an id, those that are folded away too."""
    widgets = [*view.controls.findChildren(QWidget), *view.top.findChildren(QWidget)]
    named = (widget for widget in widgets if widget.property("id") is not None)
    return [control for control in named if not control.isHidden() and view.has(control)]


def control_at(view: View, name: str) -> QWidget | None:
    """Return the view's control with this label or id, if there is one."""
    controls = controls_of(view)
    place = find(name, (Name(control.property("id"), control.accessibleName()) for control in controls))
    return None if place is None else controls[place]


def pointed(view: View, name: str) -> QWidget | None:
    """Return what a step points at: a figure by its place ("figure 2") or its id ("figure scores"), or a control."""
    figures = {
        f"figure {key}": card
        for number, card in enumerate(view.board.cards, 1)
        for key in (number, card.figure.id)
    }
    return figures.get(name) or control_at(view, name)


class Ring(QFrame):
    """A frame over the window. It looks for its target again and again, since figures arrive late and layouts move."""

    missing = Signal(str)
    """The view has its result, but no such target. It carries a sentence that says so."""

    def __init__(self, window: QWidget) -> None:
        """Start hidden, with no target."""
        super().__init__(window)
        self.setObjectName("ring")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._view: View | None = None
        self._name = ""
        self._was_found = False
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self._follow_target)

    def point_at(self, view: View, name: str) -> None:
        """Put the ring round the target with this name, and unfold whatever hides it. "" removes the ring."""
        self._view = view
        self._name = name
        self._was_found = False
        self.hide()
        self._timer.stop()
        if not name:
            return
        if name.startswith("figure "):  # figures are counted with the folded ones
            view.unfold()
        target = pointed(view, name)
        if target:
            for folded in view.findChildren(Folded):
                if folded.isAncestorOf(target):
                    folded.unfold()
                    QTimer.singleShot(0, target, lambda: view.side.ensureWidgetVisible(target))
        self._timer.start()

    def _follow_target(self) -> None:
        """Move to where the target is now, or hide while it is not on screen."""
        view = self._view
        assert view
        target = pointed(view, self._name)
        if target is None:
            self.hide()
            has_result = view.panel is not None and view.answered == view.document.workspace
            if has_result and not self._was_found:
                self._timer.stop()
                self.missing.emit(f"The lesson points at “{self._name}”, which is not in this view.")
            return
        if not self._was_found and view.page.isAncestorOf(target):
            view.page.ensureWidgetVisible(target, 0, 0)  # on a small screen, it may be below the edge
        self._was_found = True
        self._surround(target)

    def _surround(self, target: QWidget) -> None:
        """Show the ring round the part of the target that can be seen, if there is any."""
        seen = target.visibleRegion().boundingRect() if target.isVisible() else QRect()
        if not seen.isEmpty():
            in_window = seen.translated(target.mapTo(self.window(), QPoint()))
            self.setGeometry(in_window.adjusted(-OUTSIDE_PX, -OUTSIDE_PX, OUTSIDE_PX, OUTSIDE_PX))
            self.raise_()
        self.setVisible(not seen.isEmpty())
