"""Starting the application: the window first, and everything heavy after it is on screen."""

import gc
import signal
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QLocale, QObject, QSettings, QStandardPaths, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from cycleswap_gui import assets
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.shell.window import Window
from cycleswap_gui.ui.widgets import text

SIZE = (1366, 768)


def dress(app: QApplication, look: theme.Theme | None = None) -> None:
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
        if event.type() == QEvent.Type.Paint:
            self._timer.start(0)
        return False

    def _finish(self) -> None:
        self._widget.removeEventFilter(self)
        self.shown.emit()


def run(file: Path | None, self_test: Path | None, started: float) -> int:
    QApplication.setDesktopSettingsAware(
        False
    )  # the app has its own look, and under wine Qt aborts otherwise
    app = QApplication(sys.argv[:1])
    room = app.primaryScreen().availableSize()
    dress(app, None if self_test else theme.for_height(room.height()))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Qt's own file dialog would leave a settings file in the student's home.
        QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, scratch)
        own = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
        text.Tooltips.wait = True
        window = Window(Path(scratch if self_test else own))
        sys.excepthook = lambda _kind, error, _trace: window.report(error)
        app.commitDataRequest.connect(window.before_log_off, Qt.ConnectionType.DirectConnection)
        for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
            # Python handles a signal when it next runs, which the collector's timer makes it do.
            signal.signal(getattr(signal, name), lambda *_: QTimer.singleShot(0, window.log_off))
        collectors = []

        def begin() -> None:
            shown = time.perf_counter() - started, time.process_time()
            import pyqtgraph.util.garbage_collector

            # A collection on a worker thread would destroy widgets there, and crash.
            collectors.append(pyqtgraph.util.garbage_collector.GarbageCollector(interval=0.25))
            gc.freeze()
            window.start()
            text.explain_again()
            if self_test:
                from cycleswap_gui.ui.shell.selftest import SelfTest

                SelfTest(window, self_test, file, started, shown).start()
                return
            if file:
                window.files.open(file)
            window.warm_up(lambda _: gc.freeze())  # or each full collection walks the libraries again

        FirstPaint(window).shown.connect(begin)
        window.welcome.setVisible(not (file or self_test))
        window.resize(*SIZE)
        if not self_test and (room.width() <= SIZE[0] or room.height() <= SIZE[1] + 40):
            window.resize(room.boundedTo(window.size()))
            window.showMaximized()
        else:
            window.show()
        status = app.exec()
        window.runner.close()
    return status
