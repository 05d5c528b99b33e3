"""Decides what the window shows of a lesson: a slide, the side panel, or the full app. And which screen it is on."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QMainWindow, QTabBar, QWidget

from cycleswap_gui.ui import theme
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.lessons.presenter import Presenter
from cycleswap_gui.ui.lessons.slide import Slide
from cycleswap_gui.ui.widgets.text import button


class Stage(QObject):
    def __init__(
        self,
        guide: Guide,
        slide: Slide,
        views: QWidget,
        tabs: QTabBar,
        around: Sequence[QWidget],
        window: QMainWindow,
    ) -> None:
        """A slide hides the `views`, their `tabs`, and all that is `around` them."""
        super().__init__(window)
        self._guide, self._slide, self._window = guide, slide, window
        self._views, self._around = views, [tabs, *around]
        self.presenter: Presenter | None = None
        self._home: QScreen | None = None
        """The window's screen, while the slides have taken it to another."""
        self.one_screen = self._app_wanted = False
        self._return = button("Back to the slide (F9)", guide.flip, "link")
        window.statusBar().addPermanentWidget(self._return)
        self._return.hide()
        guide.changed.connect(self.arrange)
        guide.moved.connect(self._forget_tab)
        cast(QGuiApplication, QGuiApplication.instance()).screenRemoved.connect(self._hide_answers)
        tabs.currentChanged.connect(self._show_app)
        tabs.tabBarClicked.connect(self._show_app)

    def _hide_answers(self, _removed: QScreen) -> None:
        """The system moves the lecturer's window to a screen that is left, and that may be the projector."""
        self._close_presenter()
        QTimer.singleShot(0, self, self.arrange)

    def _close_presenter(self) -> None:
        if self.presenter:
            self.presenter.hide()
            self.presenter.deleteLater()
        self.presenter = None

    def _forget_tab(self) -> None:
        self._app_wanted = False

    def _show_app(self) -> None:
        if self._guide.session and not self._guide.steering:
            self._app_wanted = True
            if self._guide.on_slide:
                self._guide.flip()
            self.arrange()

    def arrange(self) -> None:
        guide, scene = self._guide, self._guide.scene
        slide = guide.on_slide
        alone = bool(scene and not (guide.projected or scene.session.step.view or self._app_wanted))
        if not slide:
            self._slide.show_scene(None)
        for part in self._around:
            part.setVisible(not slide)
        self._views.setVisible(not slide and not alone)
        guide.panel.fit(alone)
        self._return.setVisible(guide.away is not None)
        if slide:
            self._slide.show_scene(scene)
        two = theme.current().projector and not self.one_screen and len(QGuiApplication.screens()) > 1
        if slide and two and not self.presenter:
            self._use_two_screens()
        if self.presenter and slide and scene:
            self.presenter.show_scene(scene)
        if not (guide.projected and (scene or guide.away)):
            self._end()

    def show_notes(self) -> None:
        if self._guide.scene:
            self.presenter = self.presenter or Presenter(self._guide, self._slide, self.swap, self._window)
            self.presenter.show_scene(self._guide.scene)
            self.presenter.show()

    def _use_two_screens(self) -> None:
        """The main screen is taken for the lecturer's, so the answers never start on the projector."""
        now, main = self._window.screen(), QGuiApplication.primaryScreen()
        self._home = self._home or now
        others = [screen for screen in QGuiApplication.screens() if screen is not main]
        self._place(now if now in others else others[0], main)

    def swap(self) -> None:
        if self.presenter and self.presenter.screen() is not self._window.screen():
            self._place(self.presenter.screen(), self._window.screen())

    def _place(self, slides: QScreen, notes: QScreen) -> None:
        self.show_notes()
        _move(self._window, slides, Qt.WindowState.WindowFullScreen)
        if self.presenter:
            _move(self.presenter, notes, Qt.WindowState.WindowMaximized)

    def _end(self) -> None:
        self._close_presenter()
        if self._home and not theme.current().projector:
            if self._home in QGuiApplication.screens():
                _move(self._window, self._home, self._window.windowState())
            self._home = None


def _move(window: QWidget, screen: QScreen, state: Qt.WindowState) -> None:
    if window.screen() is not screen:
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.windowHandle().setScreen(screen)
        window.move(screen.availableGeometry().topLeft())
    window.setWindowState(state)
