"""What Meaning costs, what it gains, and how near it is to its reference implementation.

    python benchmarks/meaning.py                  memory, loading, pauses, key presses and Cancel, in the real window
    python benchmarks/meaning.py FOLDER           TF-IDF, Meaning and both, on a sample of each table in the folder
    python benchmarks/meaning.py FOLDER --reference PYTHON

PYTHON is that of another environment, which has sentence-transformers. It fetches its own copy of the model.
"""

import argparse
import io
import json
import subprocess
import sys
import time

import numpy as np
from harness import megabytes, open_window, opened_tables, settle
from msgspec.structs import replace

from cycleswap_gui import cache
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.meaning import embedding
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.models import MEANING, TUNED

REFERENCE = """
import json, sys, time, numpy
from sentence_transformers import SentenceTransformer
model, sentences = SentenceTransformer("intfloat/e5-small-v2"), json.load(sys.stdin)
start = time.process_time()
numpy.save(sys.stdout.buffer, model.encode(sentences, prompt="query: "))
numpy.save(sys.stdout.buffer, time.process_time() - start)
"""
RECIPES = replace(TUNED, tfidf=True), MEANING, replace(MEANING, tfidf=True)


def in_the_window():
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtTest import QTest
    from stress import pause
    from window import SENTENCE, spread

    window, _ = open_window()
    window.go("models/compare")
    settle(window)
    loaded = {"tokenizers"} & set(sys.modules)
    print(f"before Meaning is used: {megabytes('VmRSS'):.0f} MB; its libraries loaded: {loaded or 'none'}")

    beats, timer = [time.perf_counter()], QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    view, times = window.go("lexicon/predict_from_it"), []
    while view.panel is None:
        pause(1)
    first_price = time.perf_counter() - beats[0]
    settle(window)
    timer.stop()
    print(f"the first price of a typed bicycle: {first_price:.2f} s, then {megabytes('VmRSS'):.0f} MB")
    print("  pauses:", spread(np.diff(beats)))

    for key in SENTENCE + SENTENCE.replace("frame", "seat"):
        start = time.perf_counter(), time.process_time()
        QTest.keyClick(view.box, key)
        while view.panel.text != window.document.workspace.typed.text:
            pause(1)
        pause(0)
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
        pause(80)
    print("key to price: {}\n  in CPU time: {}".format(*map(spread, np.transpose(times))))

    window.go("models/compare")
    window.document.edit("", replace(catalog.card("products").preset, recipes=(MEANING,)))
    while "left" not in (window.runner.status() or ("left",))[0]:
        pause(5)
    said, start = window.runner.status(), time.perf_counter()
    window.runner.cancel()
    while window.runner.stopping:
        pause(1)
    print(f"Cancel at {said}: {1000 * (time.perf_counter() - start):.0f} ms")
    window.runner.close()


def scores(w):
    metric = next(each for each in fits.metrics_of(w) if each.key in ("r2", "auc"))
    return metric.title, [fits.tested(w, recipe, silent).score(metric) for recipe in RECIPES]


def against_the_reference(w, python, ours):
    texts = tables.problem_of(w, silent).text().values
    sentences = list(dict.fromkeys(each for whole in texts for each in text.sentences(text.plain(whole))))
    mine = embedding.of_texts(sentences, silent).astype(float)
    asked = subprocess.run(
        [python, "-c", REFERENCE], input=json.dumps(sentences).encode(), capture_output=True, check=True
    )
    theirs, seconds = np.load(output := io.BytesIO(asked.stdout)), np.load(output)
    embedding.known.update(zip(sentences, theirs, strict=True))
    cache.entries.clear()
    gap, cosines = np.abs(np.subtract(scores(w)[1], ours)).max(), (mine * theirs).sum(axis=1)
    print(
        f"    reference: {seconds:.1f} s of CPU; cosine {np.median(cosines):.3f} (median), "
        f"{np.quantile(cosines, 0.01):.3f} (lowest 1%); scores differ by at most {gap:.3f}"
    )


def on_tables(folder, rows, python):
    gains = []
    for name, w in opened_tables(folder, rows):
        if "top 15%" in name:
            continue
        w = replace(w, roles=replace(w.roles, others=(), more_texts=()))
        w, start = replace_at(w, "split.folds", 4), time.process_time()
        problem = tables.problem_of(w, silent)
        w = replace(w, target_scale="log") if "price" in w.roles.target.lower() else w
        embedding.known.clear()
        try:
            fits.fitted(w, replace(MEANING, learner="mean"), silent)
            seconds, (measure, found) = time.process_time() - start, scores(w)
        except UserError as error:
            print(f"{name} is left out: {error}")
            continue
        gains.append(found[2] - found[0])
        print(
            f"{name:32} {problem.target.title[:14]:14} {measure:3}  "
            + "TF-IDF {:.3f}  Meaning {:.3f}  both {:.3f}".format(*found)
            + f"  {len(embedding.known):,} sentences in {seconds:.1f} s of CPU",
            flush=True,
        )
        if python:
            against_the_reference(w, python, found)
    print(f"Adding Meaning to TF-IDF helps on {sum(gain > 0 for gain in gains)} of {len(gains)} tables.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--rows", type=int, default=400)
    parser.add_argument("--reference")
    given = parser.parse_args()
    on_tables(given.folder, given.rows, given.reference) if given.folder else in_the_window()
