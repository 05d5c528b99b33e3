"""The tabs, each a row of view names over the chosen view. A view is built when it is first shown."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QTabBar, QVBoxLayout, QWidget

from cycleswap_gui.content import views
from cycleswap_gui.panel import tr
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.text import button, name_control

NEXT = {
    "data": "lexicon/try_a_text",
    "lexicon": "features/build",
    "features": "models/compare",
    "models": "leakage/findings",
    "leakage": "explore/words",
    "explore": "report/preview",
}
"""The step that each tab suggests."""


@reports_errors
class _TabBar(QTabBar):
    """A row of tabs that knows when a key, and not the mouse, is changing its tab."""

    turning_by_key = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Handle the key as usual, with `turning_by_key` set meanwhile."""
        self.turning_by_key = True
        super().keyPressEvent(event)
        self.turning_by_key = False


@reports_errors
class Tabs(QWidget):
    """The current tab's row of view names, over the view on screen. The owner places `bar`, which names the tabs."""

    def __init__(self, make_view: Callable[[str], View], add_to_report: Callable[[View], None]) -> None:
        super().__init__()
        self._make_view = make_view
        self._folded = False
        self._in_lesson = False
        self._opens_on = ""
        """The view that `open_on` last chose."""
        self._views: dict[str, View] = {}
        self._withheld: frozenset[str] = frozenset()
        self._ids = [[f"{tab}/{name}" for name in names] for tab, names in views.TABS.items()]
        """For each tab, the ids of its views."""
        titles = list(map(views.title, views.TABS))
        self.bar = self._bar([f"{n}  {title}" for n, title in enumerate(titles, 1)], "Tabs")
        self._view_bars = [
            self._bar(list(map(views.title, ids)), f"Views of {title}", "views")
            for title, ids in zip(titles, self._ids, strict=True)
        ]
        self.add_button = button(tr("add_to_the_report", "controls"), lambda: add_to_report(self.view), "add")
        self.next = button("", lambda: self.go(NEXT[self._tab]), "link")
        self.next.setMinimumWidth(1)
        row = QHBoxLayout()
        for bar in self._view_bars:
            row.addWidget(bar, 1)
        row.addWidget(self.next)
        row.addWidget(self.add_button)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self._layout.addLayout(row)

    def _bar(self, titles: Sequence[str], name: str, style: str = "") -> _TabBar:
        """A row of tabs with these titles. `name` is for screen readers, and `style` names a rule in style.qss."""
        bar = _TabBar(drawBase=False, expanding=False)
        bar.setObjectName(style)
        bar.setAccessibleName(name)
        for title in titles:
            bar.addTab(title)
        bar.currentChanged.connect(self._show_view)
        return bar

    @property
    def view_bar(self) -> _TabBar:
        """The current tab's row of view names."""
        return self._view_bars[self.bar.currentIndex()]

    @property
    def view(self) -> View:
        """The view on screen."""
        return self._built(self._ids[self.bar.currentIndex()][self.view_bar.currentIndex()])

    def _built(self, name: str) -> View:
        """The view with this id, which is built now if it has not been yet."""
        if name not in self._views:
            view = self._make_view(views.parts(name)[0])
            self._views[name] = view
            view.hide()
            self._layout.addWidget(view, 1)
            view.restyle(self._folded)
        return self._views[name]

    def withhold(self, withheld: frozenset[str]) -> None:
        """Stop offering these views, which cannot apply to the data, and offer all others."""
        if withheld != self._withheld:
            self._withheld = withheld
            self._list_offered_views()
            self._update_buttons()

    def _list_offered_views(self) -> None:
        """Hide the names of the withheld views. One that is on screen keeps its name until the user leaves it."""
        for bar, ids in zip(self._view_bars, self._ids, strict=True):
            with QSignalBlocker(bar):
                if bar is not self.view_bar and ids[bar.currentIndex()] in self._withheld:
                    bar.setCurrentIndex(0)
                for index, id in enumerate(ids):
                    visible = id not in self._withheld or index == bar.currentIndex()
                    if visible != bar.isTabVisible(index):
                        bar.setTabVisible(index, visible)

    def _show_view(self) -> None:
        """Show the chosen view under its tab's row of names. A tab with only one view needs no such row."""
        self._list_offered_views()
        shown: list[QWidget] = [self.view]
        if self.view_bar.count() > 1:
            shown.insert(0, self.view_bar)
        for widget in (*self._view_bars, *self._views.values()):
            if widget not in shown:
                widget.hide()
        for widget in shown:
            widget.show()
        self._update_buttons()
        self._offer_keyboard()

    def _offer_keyboard(self) -> None:
        """Let the view take the keyboard, unless the keys are in use for a row of tabs or for a lesson's steps."""
        if not (self._in_lesson or self.bar.turning_by_key or self.view_bar.turning_by_key):
            self.view.offer_keyboard()

    @property
    def _tab(self) -> str:
        """The current tab's id."""
        return list(views.TABS)[self.bar.currentIndex()]

    def _update_buttons(self) -> None:
        """Show the two buttons beside the views' names, where they apply. In a narrow window, the next step goes."""
        is_report = self._tab == "report"
        has_buttons = not is_report and not theme.current().projector
        self.add_button.setEnabled(not is_report)
        self.add_button.setVisible(has_buttons)
        if has_buttons:
            self.next.setText(name_control(self.next, f"after_{self._tab}") + " ▶")
        needed = sum(widget.sizeHint().width() + 8 for widget in (self.view_bar, self.next, self.add_button))
        self.next.setVisible(has_buttons and not self._in_lesson and needed < self.width())

    def set_in_lesson(self, in_lesson: bool) -> None:
        """Say whether a lesson is running. A lesson has its own next step, so then none is suggested."""
        self._in_lesson = in_lesson
        self._update_buttons()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        """Check which buttons still fit."""
        self._update_buttons()

    def showEvent(self, _event: QShowEvent) -> None:
        """Build the first view only now, when it is needed."""
        self._show_view()

    def go(self, id: str) -> View:
        """Show the view, or the part of a view, with this id. Return the view."""
        self._built(views.VIEW_OF[id]).select(id)
        view = self._open(views.VIEW_OF[id])
        self._offer_keyboard()
        return view

    def _place_of(self, view: str) -> tuple[int, int]:
        """The index of a view's tab, and the view's index within that tab."""
        tab = next(index for index, ids in enumerate(self._ids) if view in ids)
        return tab, self._ids[tab].index(view)

    def _open(self, view: str) -> View:
        """Select a view's tab, and the view in it. Return the view."""
        tab, index = self._place_of(view)
        bar = self._view_bars[tab]
        if tab == self.bar.currentIndex():
            bar.setCurrentIndex(index)
        else:
            with QSignalBlocker(bar):  # the view is shown once, when its tab is
                bar.setCurrentIndex(index)
            self.bar.setCurrentIndex(tab)
        return self.view

    def open_on(self, view: str) -> None:
        """Make a tab open on this view. Asking for the same one again leaves the user's own choice alone."""
        tab, index = self._place_of(view)
        if view != self._opens_on and tab != self.bar.currentIndex():
            self._opens_on = view
            self._view_bars[tab].setCurrentIndex(index)

    def turn(self, steps: int) -> None:
        """Go to the next or the previous view that is offered, running on into the neighbouring tab."""
        current = views.VIEW_OF[self.view.id]
        offered = [view for view in views.VIEWS if view == current or view not in self._withheld]
        self._open(offered[(offered.index(current) + steps) % len(offered)])

    def forget(self) -> None:
        """Delete every view, since each holds its last result. Each tab then opens on its first view."""
        self._opens_on = ""
        for bar in self._view_bars:
            bar.setCurrentIndex(0)
        while self._views:
            _, view = self._views.popitem()
            view.hide()
            view.deleteLater()
        self._show_view()

    def restyle(self, folded: bool) -> None:
        """Draw the views in the current theme. With `folded`, their controls are hidden."""
        self._folded = folded
        self._update_buttons()
        for view in self._views.values():
            view.restyle(folded)
