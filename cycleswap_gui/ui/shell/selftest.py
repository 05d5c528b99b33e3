"""`cycleswap --self-test`: visits every view of the real window, or every slide of a lesson, and reports what it saw."""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAction, QFontInfo, QPixmap
from PySide6.QtWidgets import QApplication

from cycleswap_gui import __version__, studies
from cycleswap_gui.content import lessons, views
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.document import OpenFile
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.shell.exporting import figure_menu
from cycleswap_gui.ui.shell.help import Help
from cycleswap_gui.ui.shell.window import Window
from cycleswap_gui.workspace import Workspace

TICK_MS = 5
"""How often the test's timer fires. The longest gap between two ticks is reported as the window's worst pause."""
PATIENCE_SECONDS = 600
"""The test fails if one step takes longer than this."""
LAYOUT_PASSES = 4
"""Qt settles one level of nested layouts in each turn of its event loop."""
SLIDE = (1280, 720)
FAILED, BAD_INPUT = 1, 2
"""The exit statuses for a test that found a problem, and for one that could not use its file or folder."""

T = TypeVar("T")


def _read_workspace(file: Path, progress: Progress) -> Workspace:
    """The workspace in a file or, for a table, a new one with the guessed roles."""
    if workspace_file.is_workspace(file):
        return workspace_file.load(file, progress)
    return studies.data.opening.open_table(file, None, progress).workspace


def _lesson_in(file: Path) -> lessons.Lesson | None:
    """The lesson in a TOML file, or the shipped lesson with this name. None for anything else."""
    if file.suffix.lower() == ".toml":
        return lessons.read(file)
    if str(file) in lessons.SHIPPED and not file.is_file():
        return lessons.shipped(str(file))
    return None


class SelfTest(QObject):
    """Runs the test, writes its pictures and self-test.json to `folder`, and ends the app.

    The test is a generator, `_steps`. Each `yield` hands control back to Qt until the window has nothing left to do.
    `started` is when the process began, and `shown_after` is the time and the CPU time until the window showed.
    """

    def __init__(
        self,
        window: Window,
        folder: Path,
        file: Path | None,
        started: float,
        shown_after: tuple[float, float],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._folder = folder
        self._file = file
        self._started = started
        self._problems: list[str] = []
        seconds, cpu_seconds = shown_after
        self._report: dict[str, Any] = {
            "ok": False,
            "version": __version__,
            "first_result_s": None,
            "window_s": round(seconds, 3),
            "window_cpu_s": round(cpu_seconds, 3),
        }
        self._worst_pause = 0.0
        self._script = self._steps()
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    def start(self) -> None:
        """Take the first step. The timer takes the others."""
        self._last_tick = self._last_step = time.perf_counter()
        self._advance()
        self._timer.start()

    def _tick(self) -> None:
        """Measure the pause since the last tick, and take the next step if the window is idle."""
        now = time.perf_counter()
        self._worst_pause = max(self._worst_pause, now - self._last_tick)
        self._last_tick = now
        if not self._window.runner.busy:
            self._last_step = now
            self._advance()
        elif now - self._last_step > PATIENCE_SECONDS:
            self._problems.append(f"{self._window.view.id} gave no result in {PATIENCE_SECONDS} seconds.")
            self._finish()

    def _ignore_pause(self) -> None:
        """Do not count the time since the last tick. The test's own work is no pause that a user would meet."""
        self._last_tick = time.perf_counter()

    def _advance(self) -> None:
        """Run the script up to its next `yield`, and finish if it ends or fails."""
        try:
            next(self._script)
        except StopIteration:
            self._finish()
        except UserError as error:
            self._problems.append(str(error))
            self._finish(BAD_INPUT)
        except Exception as error:
            self._window.report(error)
            self._finish()

    def _on_worker(self, work: Callable[[Progress], T]) -> Generator[None, None, T]:
        """Run work on the fit lane. With `yield from`, this gives its result or raises its error."""
        results: list[T] = []
        errors: list[Exception] = []
        self._window.runner.submit(Request(self, work, results.append, errors.append))
        yield
        if errors:
            raise errors[0]
        return results[0]

    def _steps(self) -> Iterator[None]:
        """Open the file, if there is one. Then test the slides of its lesson, or else the views and the exports."""
        with file_errors("save", self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        if QFontInfo(theme.font()).family() != "Inter":
            self._problems.append("The font did not load.")
        lesson = _lesson_in(self._file) if self._file else None
        if self._file and not lesson:
            w = yield from self._on_worker(partial(_read_workspace, self._file))
            self._window.document.open(w, OpenFile(saved=w))
        lesson = lesson or lessons.own(self._window.document.workspace)
        if lesson:
            yield from self._visit_slides(lesson)
            return
        yield from self._compare_models()
        self._report["views"] = {}
        for id in views.IDS:
            yield from self._visit_view(id)
        # The exports' test also loads the Chinese dictionary, which stops the window once.
        self._report["worst_pause_in_views_ms"] = round(1000 * self._worst_pause)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            yield from self._export(Path(scratch))

    def _compare_models(self) -> Iterator[None]:
        """Report each model's scores, and the time until the first bars, which do not wait for the leak scan."""
        w = self._window.document.workspace

        def work(progress: Progress) -> tuple[Any, float, float]:
            studies.comparison.compare(studies.stages.without_the_scan(w), progress)
            seconds = time.perf_counter() - self._started
            cpu_seconds = time.process_time()
            return studies.comparison.compare(w, progress), seconds, cpu_seconds

        comparison, seconds, cpu_seconds = yield from self._on_worker(work)
        self._report["first_result_s"] = round(seconds, 3)
        self._report["first_result_cpu_s"] = round(cpu_seconds, 3)
        self._report["models"] = [
            {"name": model.recipe.name, "leaks": model.leaks, **model.scores} for model in comparison.models
        ]

    def _visit_view(self, id: str) -> Iterator[None]:
        """Go to a view, report its headline and its time, take its picture, and draw its folded figures."""
        name = re.sub("[/_]", "-", id)
        begun = time.perf_counter()
        view = self._window.go(id)
        yield
        seconds = round(time.perf_counter() - begun, 3)
        self._report["views"][name] = {"headline": view.headline.text(), "seconds": seconds}
        # On a user's file, a view may rightly answer with a message.
        if view.panel is None and not (self._file and view.notice.isVisible()):
            self._problems.append(f"{id}: {view.notice.label.text() or 'no result'}")
        for _ in range(LAYOUT_PASSES):
            yield
        self._save_picture(self._window.grab(), name)
        if view.fold.isVisible():
            view.unfold()
            view.repaint()
        self._ignore_pause()

    def _save_picture(self, picture: QPixmap, name: str) -> None:
        """Write NAME.png, or note the problem."""
        if not picture.save(str(self._folder / f"{name}.png")):
            self._problems.append(f"{name}.png could not be saved.")

    def _visit_slides(self, lesson: lessons.Lesson) -> Iterator[None]:
        """Present the lesson. A step with a question has two slides: step-04a asks, and step-04b answers."""
        guide = self._window.guide
        self._window.teaching.rehearse(*SLIDE)
        guide.start(lessons.check(lesson, lesson.title, self._window.document.workspace))
        self._report["slides"] = {}
        for number, step in enumerate(lesson.steps, 1):
            letters = ("a", "b") if step.waits else ("",)
            for letter in letters:
                yield
                yield
                self._record_slide(f"step-{number:02}{letter}")
                guide.forward()
                self._ignore_pause()

    def _record_slide(self, name: str) -> None:
        """Take the picture of the slide on screen, and report its headline, what is cut off, and any error."""
        slide = self._window.teaching.slide
        scene = self._window.guide.scene
        picture = self._window.grab().scaled(*SLIDE, mode=Qt.TransformationMode.SmoothTransformation)
        self._report["slides"][name] = {"headline": slide.headline.text(), "cut_off": slide.problems()}
        if scene and scene.message:
            self._problems.append(f"{name}: {scene.message}")
        self._save_picture(picture, name)

    def _export(self, folder: Path) -> Iterator[None]:
        """Write a chart and every export to a scratch folder, and open the help window."""
        window = self._window
        w = window.document.workspace

        def check_other_exports(progress: Progress) -> None:
            from cycleswap_gui.export import selftest  # on the worker, since it loads everything

            selftest.run(w, folder, progress)

        chart = window.go("models/compare").board.cards[0]
        yield
        window.exports.write(folder / "report.pdf")
        yield
        is_png = figure_menu.as_png(chart).startswith(b"\x89PNG")
        is_svg = figure_menu.as_svg(chart).startswith(b"<?xml")
        is_pdf = (folder / "report.pdf").read_bytes().startswith(b"%PDF")
        if not (is_png and is_svg and is_pdf):
            self._problems.append("A chart or the PDF report could not be written.")
        Help(window, QAction()).close()
        self._ignore_pause()
        yield from self._on_worker(check_other_exports)

    def _finish(self, status_if_problems: int = FAILED) -> None:
        """Write the report, print any problems, and end the app. With no problems, its exit status is 0."""
        self._timer.stop()
        problems = self._problems + self._window.faults
        self._report["ok"] = not problems
        self._report["worst_pause_ms"] = round(1000 * self._worst_pause)
        self._report["problems"] = problems
        try:
            files.write(self._folder / "self-test.json", json.dumps(self._report, indent=2).encode())
        except UserError as error:
            problems.append(str(error))
        if problems and sys.stderr:
            print(*dict.fromkeys(problems), sep="\n", file=sys.stderr)
        self._window.runner.close()
        self._window.autosave.close()
        QApplication.exit(status_if_problems if problems else 0)
