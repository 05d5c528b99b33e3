"""What the benchmarks share: clocks, the plain library recipes, and a real window to drive."""

import gc
import os
import sys
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from cycleswap_gui import cache, process

process.prepare()  # for both sides of each comparison
threadpool_limits(1)  # for the libraries that a benchmark has imported already
gc.enable()
sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))


def timed(work, repeats=3, before=lambda: None):
    """The best wall time of some runs, its CPU time, and the result."""
    runs = []
    for _ in range(repeats):
        before()
        gc.collect()
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return *min(runs), result


def cold():
    """Forget every table, score and count."""
    from cycleswap_gui.engine.language import vocabulary
    from cycleswap_gui.engine.sentiment import vader

    cache.entries.clear()
    vader.is_negation.cache_clear()
    vocabulary.stem_of.cache_clear()


def opened_tables(folder, most):
    """Each table of a folder as the app opens it, cut down to a seeded sample. Number targets also come as classes."""
    import numpy as np
    from msgspec.structs import replace

    from cycleswap_gui import studies
    from cycleswap_gui.errors import UserError
    from cycleswap_gui.progress import silent
    from cycleswap_gui.storage.suffixes import SUFFIXES
    from cycleswap_gui.workspace import Cells, replace_at

    for path in sorted(path for path in Path(folder).iterdir() if path.suffix in SUFFIXES):
        try:
            w = studies.data.opening.open_table(path, None, silent).workspace
            problem, cells = studies.tables.problem_of(w, silent), w.source.cells
        except UserError as error:
            print(f"{path.name} is left out: {error}")
            continue
        rows = np.sort(np.random.default_rng(0).permutation(problem.rows)[:most])
        w = replace_at(
            w, "source.cells", Cells(cells.names, [[each[n] for n in rows] for each in cells.columns], rows)
        )
        yield path.name, w
        if not problem.classes:
            y = problem.y[rows]
            cut = max(np.quantile(y, 0.85, method="higher"), y[y > y.min()].min())
            yield f"{path.name}, top 15%", replace(w, roles=replace(w.roles, task="classes", cut=float(cut)))


def megabytes(field="VmHWM"):
    """Peak memory, or with VmRSS the memory now. Linux only."""
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) * 1024 / 1e6


def open_window():
    """The window as the program sets it up, with a home folder of its own."""
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    from cycleswap_gui.ui.shell import app
    from cycleswap_gui.ui.shell.collector import Collector

    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    qt = QApplication([])
    app.dress(qt)
    folder = Path(tempfile.mkdtemp())
    window = app.Window(folder)
    sys.excepthook = lambda _kind, error, _trace: window.report(error)
    window.kept = (qt, Collector())
    window.resize(*app.SIZE)
    window.show()
    window.start()
    window.warm_up()
    settle(window)
    return window, folder


def settle(window, each=lambda: None):
    from stress import pause

    pause(0)
    while window.runner.busy:
        each()
        pause(1)
    pause(0)
