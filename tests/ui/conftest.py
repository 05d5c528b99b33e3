import gc
import sys

import pytest
from driver import Driver
from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Qt
from PySide6.QtTest import QTest

from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.shell.app import SIZE, dress
from cycleswap_gui.ui.shell.window import Window


@pytest.fixture(scope="session")
def dressed(qapp, tmp_path_factory):
    QSettings.setPath(
        QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("qt"))
    )
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    dress(qapp)


@pytest.fixture
def launch(dressed, qtbot, tmp_path):
    """Opens windows that share one home folder. As in the app, only the GUI thread collects garbage."""
    windows, interval = [], sys.getswitchinterval()
    gc.disable()
    dialogs.forget_folder()

    def start(folder=tmp_path / "home"):
        window = Window(folder)
        windows.append(window)
        window.resize(*SIZE)
        window.show()
        window.activateWindow()
        window.start()
        driver = Driver(qtbot, window)
        driver.settle()
        return driver

    yield start
    faults = [fault for window in windows for fault in window.faults]
    for window in windows:
        # A double click by QTest leaves the button down, and the next test's first click in a menu would miss.
        QTest.mouseRelease(window, Qt.MouseButton.LeftButton)
        window.leave()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if theme.current() != theme.Theme():
        theme.apply(theme.Theme())
    gc.collect()
    gc.freeze()
    gc.enable()
    sys.setswitchinterval(interval)
    assert not faults, faults[0]


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture
def flats(tmp_path, rng):
    words = rng.choice(["sunny", "damp", "quiet", "small", "central", "plain"], (160, 4))
    rents = 600 + 150 * (words == "sunny").sum(1) - 120 * (words == "damp").sum(1) + rng.normal(0, 20, 160)
    lines = [f"This flat is {' and '.join(row)}.,{rent:.0f}" for row, rent in zip(words, rents, strict=True)]
    (path := tmp_path / "flats.csv").write_text("\n".join(["description,price", *lines]))
    return path
