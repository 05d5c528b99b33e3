"""The worker threads: stale results, cancelling, closing, crashes and unexpected errors."""

import importlib
import inspect
import json
import pkgutil
import random
import subprocess
import sys
import textwrap
import threading

import pytest
from driver import LEFT, answer
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cycleswap_gui import studies, ui
from cycleswap_gui.content import catalog, views
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.ui import guard
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.workspace import Recipe, replace_at

pytestmark = pytest.mark.slow

ENDLESS = Recipe("Slow", counts=True, pairs=True, learner="boosting", trees=1000, depth=30, rate=0.001)


def test_dragging_a_slider_wildly_never_shows_a_stale_result(app, monkeypatch):
    app.set(replace_at(app.w, "source.rows", 2000))
    view, drawn, rng = app.go("Data", "Picture"), [], random.Random(0)
    monkeypatch.setattr(view, "drawn", lambda panel: drawn.append((app.w, panel.headline)))
    slider, steps = app.find("noise_in_prices"), app.window.document.history.count()
    QTest.mousePress(slider, LEFT, pos=QPoint(slider.width() // 5 + 4, slider.height() // 2))
    for _ in range(60):
        QTest.mouseMove(slider, QPoint(rng.randrange(slider.width()), slider.height() // 2))
        app.qtbot.wait(rng.choice([1, 1, 3, 10, 70]))
    QTest.mouseRelease(slider, LEFT)
    app.settle()
    assert drawn[-1][0] == app.w != catalog.lecture()
    assert all(headline == studies.data.picture.study(w, silent).headline for w, headline in drawn)
    assert app.window.document.history.count() == steps + 1


def test_cancel_stops_a_fit_keeps_the_chart_and_can_run_again(app):
    app.go("Models", "Compare")
    app.window.document.edit("", replace_at(replace_at(app.w, "source.rows", 3000), "recipes", (ENDLESS,)))
    app.qtbot.waitUntil(app.window.status.cancel.isVisible)
    assert app.window.status.doing.text() and app.view.board.veil.isVisible()
    app.click("cancel")
    assert "was stopped" in app.notice and app.bars()["Baseline"] == "93.2"
    QTest.mouseClick(app.find("run_again"), LEFT)
    assert app.window.runner.busy
    app.undo()
    assert not app.notice and not app.view.board.veil.isVisible()


def test_typing_does_not_wait_for_a_fit(app):
    release = threading.Event()
    app.go("Lexicon", "Try a text")
    app.window.runner.submit(Request("fit", lambda _: release.wait(60), lambda _: None, app.window.report))
    try:
        QTest.keyClicks(app.find("your_text"), " Two more")
        app.qtbot.waitUntil(lambda: "of the 15 words" in app.headline)
    finally:
        release.set()


def test_an_unexpected_error_keeps_the_work_and_logs_no_text(app, tmp_path, monkeypatch):
    def broken(w, _progress):
        raise KeyError(w.typed.text)

    monkeypatch.setattr(studies.data.picture, "study", broken)
    app.go("Data", "Picture")
    assert "Your work is safe" in app.window.banner.label.text() and app.w == catalog.lecture()
    app.click("copy_details")
    assert "KeyError" in app.window.faults.pop()
    log = (tmp_path / "home" / "errors.log").read_text()
    assert "KeyError" in log and "Amazing" not in log


def test_every_method_that_qt_calls_is_guarded():
    modules = [
        importlib.import_module(each.name) for each in pkgutil.walk_packages(ui.__path__, "cycleswap_gui.ui.")
    ]
    kinds = {
        kind
        for module in modules
        for kind in vars(module).values()
        if inspect.isclass(kind) and kind.__module__ == module.__name__
    }
    methods = [getattr(kind, name) for kind in kinds for name in guard.overrides(kind)]
    assert len(methods) > 20
    assert [method.__qualname__ for method in methods if not hasattr(method, "__wrapped__")] == []


def real_app(tmp_path, script, *arguments):
    """Runs the real program in its own process, with `script` as the body of a function of the started window."""
    source = f"""
import os, sys, time
from pathlib import Path
from PySide6.QtCore import QStandardPaths, QTimer
from cycleswap_gui import __main__
from cycleswap_gui.ui.shell.window import Window
from cycleswap_gui.workspace import *
QStandardPaths.writableLocation = lambda _: {str(tmp_path / "home")!r}
here, start = Path({str(tmp_path)!r}), Window.start
def when(ready, then):
    then() if ready() else QTimer.singleShot(10, lambda: when(ready, then))
def script(window):
    start(window)
    document = window.document
{textwrap.indent(textwrap.dedent(script), "    ")}
Window.start = script
__main__.main()
"""
    return subprocess.run(
        [sys.executable, "-c", source, *map(str, arguments)], capture_output=True, text=True, timeout=240
    )


def test_closing_in_the_middle_of_a_fit_exits_cleanly(tmp_path):
    done = real_app(
        tmp_path,
        f"""
        import threading
        document.edit("", replace_at(replace_at(document.workspace, "source.rows", 20000), "recipes", ({ENDLESS!r},)))
        window.go("models/compare")
        when(lambda: threading.active_count() > 4, window.leave)
        """,
    )
    assert (done.returncode, "Traceback" in done.stderr, "QThread" in done.stderr) == (0, False, False)
    assert list((tmp_path / "home").rglob("*")) == []


def test_a_kill_in_the_middle_of_a_save_loses_nothing(launch, tmp_path):
    rows = "".join(f"a fine old bike number {n},{n}\n" for n in range(5000))
    (tmp_path / "t.csv").write_text(f"text,price\n{rows}")
    saved = studies.data.opening.open_table(tmp_path / "t.csv", None, silent).workspace
    workspace_file.save(saved, tmp_path / "work.cycleswap")
    before = (tmp_path / "work.cycleswap").read_bytes()
    done = real_app(
        tmp_path,
        """
        def note(text):
            document.edit(text, replace_at(document.workspace, "notes", text))
        def save_and_die():
            os.fsync = lambda _: os._exit(9)
            window.saver.save()
        def kept(name):
            return lambda: any((here / "home").rglob(name))
        when(lambda: document.file.path, lambda: note("first"))
        when(kept("work.cycleswap"), lambda: note("my unsaved note"))
        when(kept("latest.json"), save_and_die)
        """,
        tmp_path / "work.cycleswap",
    )
    assert done.returncode == 9 and list(tmp_path.glob(".work*.part")), done.stderr
    assert (tmp_path / "work.cycleswap").read_bytes() == before
    app = launch()
    assert "open your saved file" in app.window.banner.label.text()
    app.start_opening(tmp_path / "work.cycleswap")
    app.click("restore_them")
    assert (
        app.w.notes == "my unsaved note"
        and app.headline.startswith("5,000 rows")
        and app.window.isWindowModified()
    )
    app.save(tmp_path / "work.cycleswap")
    assert not list(tmp_path.rglob("*.part")) and not any((tmp_path / "home").rglob("work.cycleswap"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows logs off through session management")
def test_a_log_off_keeps_the_last_key_press_finishes_the_export_and_offers_nothing(launch, tmp_path):
    done = real_app(
        tmp_path,
        """
        import signal
        document.edit("", replace_at(document.workspace, "notes", "mine"))
        window.exports.write(here / "report.html")
        os.kill(os.getpid(), signal.SIGTERM)
        """,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    assert "mine" in (tmp_path / "report.html").read_text("utf-8")
    app = launch()
    assert not app.window.banner.isVisible()
    app.menu("File", "Recover…")
    app.click("restore")
    QApplication.activeModalWidget().setTextValue("mine")
    QApplication.activeModalWidget().accept()
    app.settle()
    assert app.w.notes == "mine"


def test_nothing_heavy_loads_before_the_window_shows(tmp_path):
    script = f"""
import sys, pathlib
from PySide6.QtWidgets import QApplication
from cycleswap_gui.ui.shell import app
qt = QApplication([]); app.dress(qt)
window = app.Window(pathlib.Path({str(tmp_path)!r})); window.show(); qt.processEvents()
print(sorted({{"numpy", "pyqtgraph", "pandas", "scipy", "sklearn", "nltk", "jinja2"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("file", [None, "missing.csv"])
def test_the_self_test(tmp_path, file):
    done = subprocess.run(
        [sys.executable, "-m", "cycleswap_gui", "--self-test", "out", *filter(None, [file])],
        cwd=tmp_path,
        capture_output=True,
    )
    report = json.loads((tmp_path / "out" / "self-test.json").read_text())
    if file:
        assert (done.returncode, report["ok"]) == (2, False) and b"missing.csv" in done.stderr
    else:
        assert (done.returncode, report["ok"]) == (0, True), report["problems"]
        assert 0 < report["window_s"] < report["first_result_s"] and report["worst_pause_ms"] > 0
        assert len(list((tmp_path / "out").glob("*-*.png"))) == len(views.IDS)


def test_opening_a_file_does_not_wait_for_a_fit(app, tmp_path):
    workspace_file.save(replace_at(catalog.lecture(), "notes", "opened"), tmp_path / "a.cycleswap")
    app.go("Models", "Compare")
    app.window.document.edit("", replace_at(replace_at(app.w, "source.rows", 20_000), "recipes", (ENDLESS,)))
    app.qtbot.waitUntil(app.window.status.cancel.isVisible)
    app.window.files.open(tmp_path / "a.cycleswap")
    answer(app.window, "Do not save")
    app.qtbot.waitUntil(lambda: app.w.notes == "opened", timeout=20_000)


def test_controls_never_offer_the_columns_of_the_data_before(app):
    app.window.files.open_dataset("trap")  # and no result has arrived yet
    QTest.mouseClick(app.find("more"), LEFT)
    assert "book_value" not in dict(app.find("target_to_predict").options)
    QTest.keyClick(app.find("predict_it_as"), Qt.Key.Key_Home)
    app.settle()
    app.pick("predict_it_as", "A number")
    QTest.keyClick(app.find("target_to_predict"), Qt.Key.Key_Home)  # again with no wait
    QTest.keyClick(app.find("predict_it_as"), Qt.Key.Key_Down)
    assert app.w.roles.target == "age" and app.w.roles.cut > 0
