"""How the real window answers: python benchmarks/window.py [TABLE]

TABLE is a file of long texts, for the pauses. Run it on a screen, or under xvfb-run.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from harness import cold, megabytes, open_window, settle
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QPlainTextEdit, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import catalog, pretrained, views
from cycleswap_gui.progress import silent
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.workspace import Recipe, replace_at

SENTENCE = " The frame is really good, but the brakes are NOT great and there is some rust!"


def spread(seconds):
    median, most, worst = 1000 * np.quantile(seconds, [0.5, 0.99, 1])
    return f"median {median:.0f} ms, 99% under {most:.0f} ms, worst {worst:.0f} ms ({len(seconds)} times)"


def answer_times(window, name, keys):
    """From each key press until its result is painted."""
    from stress import pause

    view, times = window.view, []
    control = next(each for each in view.findChildren(QWidget) if each.accessibleName() == name)
    for key in keys:
        start = time.perf_counter()
        QTest.keyClick(control, key)
        while view.answered != window.document.workspace:
            pause(1)
        window.repaint() if view.board.veil.isVisible() else pause(0)
        times.append(time.perf_counter() - start)
        pause(40)
    return times


def keep_fitting(window, w):
    def again(_=None):
        cold()
        window.runner.submit(Request("load", lambda p: studies.comparison.compare(w, p), again, again))

    again()


def pauses_in_every_view(window, w):
    """The gaps of a 5 ms timer while each view works, and while the user scrolls and types."""
    gaps, slow, last = [], {}, [time.perf_counter()]

    def beat():
        gaps.append(time.perf_counter() - last[0])
        last[0] = time.perf_counter()
        if gaps[-1] > 0.2:
            slow[window.view.id] = round(1000 * gaps[-1])
        if len(gaps) % 10 == 0:
            for area in window.view.findChildren(QAbstractScrollArea):
                area.verticalScrollBar().setValue(len(gaps) % (area.verticalScrollBar().maximum() + 1))
        if len(gaps) % 30 == 0:
            QTest.keyClick(notes, "a")

    notes = QPlainTextEdit()
    notes.show()
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    cold()
    window.document.edit("", w)
    last[0], seconds = time.perf_counter(), {}
    timer.start()
    for name in views.IDS:
        start = time.perf_counter()
        window.go(name)
        settle(window)
        seconds[name] = round(time.perf_counter() - start, 1)
    timer.stop()
    notes.close()
    print("  pauses:", spread(gaps), slow or "")
    print(
        "  seconds:",
        {name: each for name, each in seconds.items() if each >= 0.3},
        f"; peak {megabytes():.0f} MB",
    )


def cancel_time(window, w):
    from stress import pause

    window.go("models/compare")
    window.document.edit("", w)
    pause(4000)
    assert window.runner.busy
    start = time.perf_counter()
    window.runner.cancel()
    while window.runner.stopping:
        pause(1)
    return time.perf_counter() - start


if __name__ == "__main__":
    window, folder = open_window()
    lecture = catalog.lecture()
    window.go("models/compare")
    settle(window)
    print(f"memory on the lecture's five bars: {megabytes('VmRSS'):.0f} MB")
    print("alpha to chart:", spread(answer_times(window, "Alpha", [Qt.Key.Key_Up] * 20)))
    window.go("features/keyword_flags")
    settle(window)
    print("flag to chart:", spread(answer_times(window, "Words of flag 2", ", warranty, disc brakes")))
    window.go("lexicon/try_a_text")
    settle(window)
    print("key to explanation:", spread(answer_times(window, "Your text", SENTENCE)))
    print("the lecture, without Meaning")
    os.environ[pretrained.VARIABLE] = str(folder)
    pauses_in_every_view(window, lecture)
    print(f"  memory after every view: {megabytes('VmRSS'):.0f} MB")
    del os.environ[pretrained.VARIABLE]
    window.go("lexicon/try_a_text")
    settle(window)
    large = replace_at(replace_at(lecture, "source.rows", 60_000), "split.folds", 5)
    keep_fitting(window, large)
    print(
        "key to explanation during a fit on 60,000 rows:", spread(answer_times(window, "Your text", SENTENCE))
    )
    window.runner.drop("load")
    print("60,000 rows")
    pauses_in_every_view(window, replace_at(large, "split.folds", 1))
    for path in map(Path, sys.argv[1:]):
        print(path.name)
        large = studies.data.opening.open_table(path, None, silent).workspace
        pauses_in_every_view(window, large)
    for learner in ("forest", "boosting"):
        slow = replace_at(
            large, "recipes", (Recipe("Slow", tfidf=True, pairs=True, learner=learner, trees=1000, depth=20),)
        )
        print(f"cancel {learner}: {1000 * cancel_time(window, slow):.0f} ms; peak {megabytes():.0f} MB")
    print(*window.faults, end="", flush=True)
    os._exit(bool(window.faults))
