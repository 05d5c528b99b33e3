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
    turning_by_key = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.turning_by_key = True
        super().keyPressEvent(event)
        self.turning_by_key = False


@reports_errors
class Tabs(QWidget):
    """`bar`, which names the tabs, is for the owner to place."""

    def __init__(self, make_view: Callable[[str], View], add_to_report: Callable[[View], None]) -> None:
        super().__init__()
        self._make_view, self._folded, self._first = make_view, False, ""
        self._views: dict[str, View] = {}
        self._withheld: frozenset[str] = frozenset()
        self._ids = [[f"{tab}/{name}" for name in names] for tab, names in views.TABS.items()]
        titles = list(map(views.title, views.TABS))
        self.bar = self._bar([f"{n}  {title}" for n, title in enumerate(titles, 1)], "Tabs")
        self._view_bars = [
            self._bar(list(map(views.title, ids)), f"Views of {title}", "views")
            for title, ids in zip(titles, self._ids, strict=True)
        ]
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self.adder = button(tr("add_to_the_report", "controls"), lambda: add_to_report(self.view), "add")
        self._layout.addLayout(row := QHBoxLayout())
        for bar in self._view_bars:
            row.addWidget(bar, 1)
        self._in_lesson = False
        self.next = button("", lambda: self.go(NEXT[self._tab]), "link")
        self.next.setMinimumWidth(1)
        row.addWidget(self.next)
        row.addWidget(self.adder)

    def _bar(self, titles: Sequence[str], name: str, style: str = "") -> _TabBar:
        bar = _TabBar(drawBase=False, expanding=False)
        bar.setObjectName(style)
        bar.setAccessibleName(name)
        for title in titles:
            bar.addTab(title)
        bar.currentChanged.connect(self._show_view)
        return bar

    @property
    def view_bar(self) -> _TabBar:
        return self._view_bars[self.bar.currentIndex()]

    @property
    def view(self) -> View:
        return self._built(self._ids[self.bar.currentIndex()][self.view_bar.currentIndex()])

    def _built(self, name: str) -> View:
        if name not in self._views:
            view = self._views[name] = self._make_view(views.parts(name)[0])
            view.hide()
            self._layout.addWidget(view, 1)
            view.restyle(self._folded)
        return self._views[name]

    def withhold(self, withheld: frozenset[str]) -> None:
        """Stop offering these views, which cannot apply to the data, and offer all others."""
        if withheld != self._withheld:
            self._withheld = withheld
            self._list_offered_views()
            self._offer()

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
        self._list_offered_views()
        shown = (self.view_bar, self.view)
        for widget in sorted((*self._view_bars, *self._views.values()), key=lambda each: each in shown):
            widget.setVisible(widget in shown)
        self._offer()
        self._offer_keyboard()

    def _offer_keyboard(self) -> None:
        """The arrow keys stay with a row of tabs, and in a lesson the keys turn its steps."""
        if not (self._in_lesson or self.bar.turning_by_key or self.view_bar.turning_by_key):
            self.view.offer_keyboard()

    @property
    def _tab(self) -> str:
        return list(views.TABS)[self.bar.currentIndex()]

    def _offer(self) -> None:
        """The two buttons beside the views' names. The next step gives way in a narrow window."""
        self.adder.setEnabled(self._tab != "report")
        self.adder.setVisible(at_desk := self.adder.isEnabled() and not theme.current().projector)
        if at_desk:
            self.next.setText(name_control(self.next, f"after_{self._tab}") + " ▶")
        needed = sum(each.sizeHint().width() + 8 for each in (self.view_bar, self.next, self.adder))
        self.next.setVisible(at_desk and not self._in_lesson and needed < self.width())

    def set_in_lesson(self, in_lesson: bool) -> None:
        """A lesson has its own next step, so none is suggested."""
        self._in_lesson = in_lesson
        self._offer()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._offer()

    def showEvent(self, _event: QShowEvent) -> None:
        self._show_view()

    def go(self, id: str) -> View:
        self._built(views.VIEW_OF[id]).select(id)
        view = self._open(views.VIEW_OF[id])
        self._offer_keyboard()
        return view

    def _open(self, view: str) -> View:
        tab = next(n for n, ids in enumerate(self._ids) if view in ids)
        bar, index = self._view_bars[tab], self._ids[tab].index(view)
        if tab == self.bar.currentIndex():
            bar.setCurrentIndex(index)
        else:
            with QSignalBlocker(bar):  # the view is shown once, when its tab is
                bar.setCurrentIndex(index)
            self.bar.setCurrentIndex(tab)
        return self.view

    def open_on(self, view: str) -> None:
        """Its tab will open on this view. Asking for the same one again leaves the user's own choice alone."""
        tab = next(n for n, ids in enumerate(self._ids) if view in ids)
        if view != self._first and tab != self.bar.currentIndex():
            self._first = view
            self._view_bars[tab].setCurrentIndex(self._ids[tab].index(view))

    def turn(self, steps: int) -> None:
        """Go to the next or the previous view that is offered, running on into the neighbouring tab."""
        current = views.VIEW_OF[self.view.id]
        offered = [view for view in views.VIEWS if view == current or view not in self._withheld]
        self._open(offered[(offered.index(current) + steps) % len(offered)])

    def forget(self) -> None:
        """A view holds its last result, so all are built again. Each tab opens on its first view."""
        self._first = ""
        for bar in self._view_bars:
            bar.setCurrentIndex(0)
        while self._views:
            view = self._views.popitem()[1]
            view.hide()
            view.deleteLater()
        self._show_view()

    def restyle(self, folded: bool) -> None:
        self._folded = folded
        self._offer()
        for view in self._views.values():
            view.restyle(folded)
