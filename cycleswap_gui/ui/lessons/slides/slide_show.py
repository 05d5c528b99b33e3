"""Decides what the window shows of a lesson: a slide, the side panel, or the full app. And which screen it is on."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QPainter, QPaintEvent, QScreen
from PySide6.QtWidgets import QMainWindow, QTabBar, QWidget

from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.lessons.slides.presenter import Presenter
from cycleswap_gui.ui.lessons.slides.slide import Slide
from cycleswap_gui.ui.widgets.text import button


@reports_errors
class BlankScreen(QWidget):
    """A black sheet over the whole window."""

    clicked = Signal()

    def __init__(self, window: QWidget) -> None:
        """Start hidden."""
        super().__init__(window)
        self.setAccessibleName("Blank screen")
        self.hide()
        window.installEventFilter(self)

    def cover(self, on: bool) -> None:
        """Cover the window, or uncover it."""
        self.setGeometry(self.window().rect())
        self.setVisible(on)
        if on:
            self.raise_()

    def eventFilter(self, _window: QObject, event: QEvent) -> bool:
        """Keep the window's size, which changes when the screens are swapped."""
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self.window().rect())
        return False

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Paint it black, in light and in dark colours."""
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        """Report a click, which does not reach the slide."""
        self.clicked.emit()


class SlideShow(QObject):
    """Shows and hides the window's parts after each scene, and opens and closes the lecturer's own window."""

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
        self._guide = guide
        self._slide = slide
        self._window = window
        self._views = views
        self._around = [tabs, *around]
        self.presenter: Presenter | None = None
        self.one_screen = False
        """A second screen is not used, even if there is one."""
        self._home: QScreen | None = None
        """The window's screen, while the slides have taken it to another."""
        self._app_wanted = False
        """The user has clicked a tab in this step."""
        self.blank = BlankScreen(window)
        self.blank.clicked.connect(guide.toggle_blank)
        self._return = button("Back to the slide (F9)", guide.flip, "link")
        window.statusBar().addPermanentWidget(self._return)
        self._return.hide()
        guide.changed.connect(self.arrange)
        guide.moved.connect(self._forget_tab)
        cast(QGuiApplication, QGuiApplication.instance()).screenRemoved.connect(self._hide_answers)
        tabs.currentChanged.connect(self._show_app)
        tabs.tabBarClicked.connect(self._show_app)

    def arrange(self) -> None:
        """Show what the guide's scene calls for."""
        self._arrange_window()
        self._arrange_screens()

    def _arrange_window(self) -> None:
        """Show the slide, or the views with the side panel, or that panel alone."""
        guide = self._guide
        scene = guide.scene
        on_slide = guide.on_slide
        has_no_view = scene is not None and not scene.session.step.view
        panel_alone = has_no_view and not guide.projected and not self._app_wanted
        if not on_slide:
            self._slide.show_scene(None)
        for part in self._around:
            part.setVisible(not on_slide)
        self._views.setVisible(not on_slide and not panel_alone)
        guide.panel.fit(panel_alone)
        self._return.setVisible(guide.away is not None)
        if on_slide:  # last, so that it is laid out in the room that the others have left
            self._slide.show_scene(scene)
        self.blank.cover(scene is not None and scene.blank)

    def _arrange_screens(self) -> None:
        """Use a second screen while there are slides, and keep the lecturer's window up to date."""
        guide = self._guide
        has_two = theme.current().projector and not self.one_screen and len(QGuiApplication.screens()) > 1
        if guide.on_slide and has_two and not self.presenter:
            self._use_two_screens()
        if self.presenter and guide.on_slide and guide.scene:
            self.presenter.show_scene(guide.scene)
        has_slides = guide.projected and (guide.scene is not None or guide.away is not None)
        if not has_slides:
            self._end_show()

    def _forget_tab(self) -> None:
        """Let the next step decide again whether the views show."""
        self._app_wanted = False

    def _show_app(self) -> None:
        """Show the views, because the user has chosen a tab."""
        if self._guide.session and not self._guide.steering:
            self._app_wanted = True
            if self._guide.on_slide:
                self._guide.flip()
            self.arrange()

    def show_notes(self) -> None:
        """Open the lecturer's window."""
        if self._guide.scene:
            self.presenter = self.presenter or Presenter(self._guide, self._slide, self.swap, self._window)
            self.presenter.show_scene(self._guide.scene)
            self.presenter.show()

    def swap(self) -> None:
        """Exchange the screens of the slides and of the lecturer's window."""
        if self.presenter and self.presenter.screen() is not self._window.screen():
            self._place(slides=self.presenter.screen(), notes=self._window.screen())

    def _use_two_screens(self) -> None:
        """Put the lecturer's window on the main screen, so that the answers never start on the projector."""
        now = self._window.screen()
        main = QGuiApplication.primaryScreen()
        self._home = self._home or now
        others = [screen for screen in QGuiApplication.screens() if screen is not main]
        self._place(slides=now if now in others else others[0], notes=main)

    def _place(self, slides: QScreen, notes: QScreen) -> None:
        """Fill one screen with the slides, and the other with the lecturer's window."""
        self.show_notes()
        _move(self._window, slides, Qt.WindowState.WindowFullScreen)
        if self.presenter:
            _move(self.presenter, notes, Qt.WindowState.WindowMaximized)

    def _hide_answers(self, _removed: QScreen) -> None:
        """Close the lecturer's window when a screen is unplugged, or the system may move it to the projector."""
        self._close_presenter()
        QTimer.singleShot(0, self, self.arrange)

    def _close_presenter(self) -> None:
        """Close the lecturer's window, if it is open."""
        if self.presenter:
            self.presenter.hide()
            self.presenter.deleteLater()
        self.presenter = None

    def _end_show(self) -> None:
        """Close the lecturer's window. Once projector mode is over, bring the main window back to its screen."""
        self._close_presenter()
        if self._home and not theme.current().projector:
            if self._home in QGuiApplication.screens():
                _move(self._window, self._home, self._window.windowState())
            self._home = None


def _move(window: QWidget, screen: QScreen, state: Qt.WindowState) -> None:
    """Put a window on a screen, in this state. A full-screen window cannot move, so it is first made normal."""
    if window.screen() is not screen:
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.windowHandle().setScreen(screen)
        window.move(screen.availableGeometry().topLeft())
    window.setWindowState(state)
