"""Starting the application: the window first, and everything heavy after it is on screen."""

import signal
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from PySide6.QtCore import QEvent, QLocale, QObject, QSettings, QSize, QStandardPaths, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from cycleswap_gui import assets
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.shell.window import Window
from cycleswap_gui.ui.widgets import text

SIZE = (1366, 768)
"""The window's usual size. On a screen that has no room for it, the window is maximised."""
TITLE_BAR_PX = 40


def dress(app: QApplication, look: theme.Theme | None = None) -> None:
    """Give the application its name, icon, style and theme."""
    app.setApplicationName("CycleSwap")
    app.setStyle("Fusion")
    # Controls spell numbers as the app's sentences and charts do, whatever the PC's language.
    QLocale.setDefault(QLocale.c())
    icon = QPixmap()
    icon.loadFromData(assets.resource("icon.png").read_bytes())
    app.setWindowIcon(QIcon(icon))
    theme.apply(look or theme.Theme())


@reports_errors
class FirstPaint(QObject):
    """Signals once the widget's first picture has reached the screen, or at the latest after a second."""

    shown = Signal()

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._finish)
        self._timer.start(1000)
        self._widget = widget
        widget.installEventFilter(self)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        """After a paint event, finish in the next turn of the event loop. The event itself is let through."""
        if event.type() == QEvent.Type.Paint:
            self._timer.start(0)
        return False

    def _finish(self) -> None:
        """Stop watching, and send the signal."""
        self._widget.removeEventFilter(self)
        self.shown.emit()


def run(file: Path | None, self_test: Path | None, started: float) -> int:
    """Run the app until it closes, and return its exit status.

    `file` is opened at the start. With `self_test`, the app tests itself and writes the results to that folder.
    `started` is the value of `time.perf_counter` when the process began.
    """
    # The app has its own look. Under Wine, Qt also aborts if it reads the desktop's settings.
    QApplication.setDesktopSettingsAware(False)
    app = QApplication(sys.argv[:1])
    screen = app.primaryScreen().availableSize()
    dress(app, None if self_test else theme.for_height(screen.height()))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Qt's own file dialog would leave a settings file in the student's home.
        QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, scratch)
        own_folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
        text.Tooltips.wait = True
        window = Window(Path(scratch if self_test else own_folder))
        sys.excepthook = lambda _kind, error, _trace: window.report(error)
        _handle_log_off(app, window)
        FirstPaint(window).shown.connect(lambda: _begin_work(window, file, self_test, started))
        if not file and not self_test:
            window.banner.post_welcome()
        window.resize(*SIZE)
        if self_test or _has_room(screen):
            window.show()
        else:
            window.resize(screen.boundedTo(window.size()))
            window.showMaximized()
        status = app.exec()
        window.runner.close()
    return status


def _has_room(screen: QSize) -> bool:
    """Whether the screen is larger than the window at its usual size."""
    width, height = SIZE
    return screen.width() > width and screen.height() > height + TITLE_BAR_PX


def _handle_log_off(app: QApplication, window: Window) -> None:
    """Let the window keep unsaved work when the system logs the user off, or ends the process with a signal."""
    app.commitDataRequest.connect(window.before_log_off, Qt.ConnectionType.DirectConnection)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):  # Windows has no SIGHUP
            # Python handles a signal only when it next runs. The garbage collector's timer sees to that.
            signal.signal(getattr(signal, name), lambda *_: QTimer.singleShot(0, window.log_off))


@cache
def _collect_garbage_on_this_thread() -> object:
    """Start the collector, and return it so that `cache` keeps it alive."""
    from cycleswap_gui.ui.shell.collector import Collector  # late, since it loads pyqtgraph

    return Collector()


def _begin_work(window: Window, file: Path | None, self_test: Path | None, started: float) -> None:
    """Do all that could wait until the window was on screen. The last three arguments are those of `run`."""
    shown_after = (time.perf_counter() - started, time.process_time())
    _collect_garbage_on_this_thread()
    window.start()
    text.explain_again()
    if self_test:
        from cycleswap_gui.ui.shell.selftest import SelfTest

        SelfTest(window, self_test, file, started, shown_after).start()
        return
    if file:
        window.files.open(file)
    window.warm_up()
