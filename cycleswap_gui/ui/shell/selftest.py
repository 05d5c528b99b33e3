"""`cycleswap --self-test`: visits every view of the real window, or every slide of a lesson, and reports what it saw."""

import gc
import json
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAction, QFontInfo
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

BEAT_MS = 5
PATIENCE_SECONDS = 600
LAYOUT_PASSES = 4
"""Qt settles one level of nested layouts in each turn of its event loop."""
SLIDE = (1280, 720)


class SelfTest(QObject):
    """`_steps` is a script: each `yield` hands control back to Qt until the window has nothing left to do."""

    def __init__(
        self, window: Window, folder: Path, file: Path | None, started: float, shown: tuple[float, float]
    ) -> None:
        super().__init__(window)
        self._window, self._folder, self._file, self._started = window, folder, file, started
        self._problems: list[str] = []
        self._report: dict[str, Any] = {"ok": False, "version": __version__, "first_result_s": None}
        self._report |= {"window_s": round(shown[0], 3), "window_cpu_s": round(shown[1], 3)}
        self._worst = 0.0
        self._result: Any = None
        self._script = self._steps()
        self._timer = QTimer(self, interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)

    def start(self) -> None:
        self._beat_at = self._step_at = time.perf_counter()
        self._advance()
        self._timer.start()

    def _beat(self) -> None:
        now = time.perf_counter()
        self._worst, self._beat_at = max(self._worst, now - self._beat_at), now
        if not self._window.runner.busy:
            self._step_at = now
            self._advance()
        elif now - self._step_at > PATIENCE_SECONDS:
            self._problems.append(f"{self._window.view.id} gave no result in {PATIENCE_SECONDS} seconds.")
            self._finish(1)

    def _advance(self) -> None:
        try:
            next(self._script)
        except StopIteration:
            self._finish(1)
        except UserError as error:
            self._problems.append(str(error))
            self._finish(2)
        except Exception as error:
            self._window.report(error)
            self._finish(1)

    def _ask(self, work: Any) -> Iterator[None]:
        """Run work on the fit lane. Its result is left in `_result`, and its error is raised here."""
        errors: list[Exception] = []
        self._window.runner.submit(
            Request(self, work, lambda result: setattr(self, "_result", result), errors.append)
        )
        yield
        if errors:
            raise errors[0]

    @staticmethod
    def _open(file: Path, progress: Progress) -> Workspace:
        if workspace_file.is_one(file):
            return workspace_file.load(file, progress)
        return studies.data.opening.open_table(file, None, progress).workspace

    def _steps(self) -> Iterator[None]:
        window, file = self._window, self._file
        with file_errors("save", self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        if QFontInfo(theme.font()).family() != "Inter":
            self._problems.append("The font did not load.")
        lesson = self._lesson_in(file) if file else None
        if file and not lesson:
            yield from self._ask(lambda progress: self._open(file, progress))
            window.document.open(self._result, OpenFile(saved=self._result))
        w = window.document.workspace
        if lesson := lesson or lessons.own(w):
            yield from self._slides(lesson)
            return

        def compare(progress: Progress) -> object:
            studies.comparison.compare(studies.stages.without_the_scan(w), progress)  # as the first bars are
            at, cpu = time.perf_counter(), time.process_time()
            return studies.comparison.compare(w, progress), at, cpu

        yield from self._ask(compare)
        gc.freeze()
        comparison, at, cpu = self._result
        self._report |= {"first_result_s": round(at - self._started, 3), "first_result_cpu_s": round(cpu, 3)}
        self._report["models"] = [
            {"name": m.recipe.name, "leaks": m.leaks, **m.scores} for m in comparison.models
        ]
        self._report["views"] = seen = {}
        for id in views.IDS:
            begun, view, name = time.perf_counter(), window.go(id), re.sub("[/_]", "-", id)
            yield
            seen[name] = {"headline": view.headline.text(), "seconds": round(time.perf_counter() - begun, 3)}
            # On a user's file, a view may rightly answer with a message.
            if view.panel is None and not (file and view.notice.isVisible()):
                self._problems.append(f"{id}: {view.notice.label.text() or 'no result'}")
            for _ in range(LAYOUT_PASSES):
                yield
            if not window.grab().save(str(self._folder / f"{name}.png")):
                self._problems.append(f"{name}.png could not be saved.")
            if view.fold.isVisible():
                view.unfold()
                view.repaint()
            self._beat_at = time.perf_counter()  # taking the picture is no pause that a user would meet
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            yield from self._export(Path(scratch))

    @staticmethod
    def _lesson_in(file: Path) -> lessons.Lesson | None:
        if file.suffix.lower() == ".toml":
            return lessons.read(file)
        return lessons.shipped(str(file)) if str(file) in lessons.SHIPPED and not file.is_file() else None

    def _slides(self, lesson: lessons.Lesson) -> Iterator[None]:
        """A step with a question has two: step-04a.png asks, and step-04b.png answers."""
        window, guide, slide = self._window, self._window.guide, self._window.teaching.slide
        window.teaching.rehearse(*SLIDE)
        guide.start(lessons.check(lesson, lesson.title, window.document.workspace))
        self._report["slides"] = seen = {}
        for number, step in enumerate(lesson.steps, 1):
            for part in ("a", "b") if step.waits else ("",):
                yield
                yield
                name, picture = f"step-{number:02}{part}", window.grab()
                picture = picture.scaled(*SLIDE, mode=Qt.TransformationMode.SmoothTransformation)
                seen[name] = {"headline": slide.headline.text(), "cut_off": slide.problems()}
                if problem := guide.scene and guide.scene.message:
                    self._problems.append(f"{name}: {problem}")
                if not picture.save(str(self._folder / f"{name}.png")):
                    self._problems.append(f"{name}.png could not be saved.")
                guide.forward()
                self._beat_at = time.perf_counter()

    def _export(self, folder: Path) -> Iterator[None]:
        def check_up(progress: Progress) -> None:
            from cycleswap_gui.export import selftest  # on the worker, since it loads everything

            selftest.run(w, folder, progress)

        window, w = self._window, self._window.document.workspace
        chart = window.go("models/compare").board.cards[0]
        yield
        window.exports.write(folder / "report.pdf")
        yield
        written = [figure_menu.as_png(chart), figure_menu.as_svg(chart), (folder / "report.pdf").read_bytes()]
        if not all(map(bytes.startswith, written, (b"\x89PNG", b"<?xml", b"%PDF"))):
            self._problems.append("A chart or the PDF report could not be written.")
        Help(window, QAction()).close()
        self._beat_at = time.perf_counter()
        yield from self._ask(check_up)

    def _finish(self, failure: int) -> None:
        self._timer.stop()
        problems = self._problems + self._window.faults
        self._report |= {
            "ok": not problems,
            "worst_pause_ms": round(1000 * self._worst),
            "problems": problems,
        }
        try:
            files.write(self._folder / "self-test.json", json.dumps(self._report, indent=2).encode())
        except UserError as error:
            problems.append(str(error))
        if problems and sys.stderr:
            print(*dict.fromkeys(problems), sep="\n", file=sys.stderr)
        self._window.runner.close()
        self._window.keeper.close()
        QApplication.exit(failure if problems else 0)
