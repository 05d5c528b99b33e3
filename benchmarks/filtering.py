"""How soon a new rule shows in the real window, on 60,000 rows and 75 columns: python benchmarks/filtering.py

Each time runs from the key that completes a rule until its result is painted. No rule is tried twice.
"""

import os
import time

import numpy as np
from harness import open_window
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget
from tables import listings

from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.cleaning import with_rule
from cycleswap_gui.workspace.data import Condition

RULES = {
    "number": ("price", "<=", [str(400 + 10 * n) for n in range(9)]),
    "date": ("listed", ">=", [f"2020-0{n + 1}" for n in range(9)]),
    "category": ("area", "contains", [str(n + 1) for n in range(9)]),
    "text": (
        "description",
        "lacks",
        ["garden", "quiet", "tiny", "view", "noisy", "bright", "old", "roof", "dark"],
    ),
}


def shown_after(window, act):
    """Milliseconds on the clock and of CPU. The leak scan that follows is background work."""
    from stress import pause

    wall, cpu = time.perf_counter(), time.process_time()
    act()
    while window.view.answered != window.document.workspace:
        pause(1)
    window.repaint()
    assert window.view.notice.isHidden(), window.view.notice.label.text()
    spent = 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)
    pause(50)
    return spent


def report(name, times):
    wall, cpu = np.array(times).T
    print(
        f"{name}: first {wall[0]:.0f} ms, median {np.median(wall):.0f}, worst {wall.max():.0f}; CPU {np.median(cpu):.0f}"
    )


if __name__ == "__main__":
    window, _ = open_window()
    w = listings(60_000, 75)
    window.go("data/left_out")
    shown_after(window, lambda: window.document.edit("", w))
    box = next(each for each in window.view.findChildren(QWidget) if each.accessibleName() == "Value")
    for name, (column, comparison, values) in RULES.items():
        times = []
        for value in values:
            empty = replace_at(w, "looking.data.rule", Condition(column, comparison))
            shown_after(window, lambda empty=empty: window.document.edit("", empty))
            QApplication.clipboard().setText(value)
            times.append(
                shown_after(window, lambda: QTest.keyClick(box, "v", Qt.KeyboardModifier.ControlModifier))
            )
        report(f"Clean, a rule on a {name}", times)
    window.go("data/table")
    shown_after(window, lambda: window.document.edit("", w))
    changed = [with_rule(w, Condition("price", "<", (str(300 + 10 * n),))) for n in range(9)]
    report(
        "Table, under a new rule",
        [shown_after(window, lambda v=v: window.document.edit("", v)) for v in changed],
    )
    print(*window.faults, end="", flush=True)
    os._exit(bool(window.faults))
