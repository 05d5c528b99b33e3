"""How fast predictions come: python benchmarks/predicting.py [TABLE ...]

New rows against a plain scikit-learn pipeline, on the lecture's listings and on each TABLE; then key presses in the window.
"""

import os
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from harness import cold, open_window, settle, timed
from msgspec.structs import replace
from PySide6.QtTest import QTest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from window import spread

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.table import Column
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Recipe, replace_at

SENTENCE = " The frame is really good, but the brakes are worn. Some rust."


def against_plain(name, w, texts):
    """Each side gives every row a prediction, a range and a warning, and has not seen the new texts before."""
    w = replace(w, roles=replace(w.roles, others=(), task="number"), never_negative=False)
    problem, (fold,) = studies.tables.problem_of(w, silent), studies.fits.folds(w, silent)
    column, y = problem.text(), problem.y

    def plain_fit():
        pipeline = make_pipeline(TfidfVectorizer(min_df=3), Ridge(tol=1e-10))
        train, test = (column.values[rows] for rows in fold)
        errors = [y[fold.test] - pipeline.fit(train, y[fold.train]).predict(test)]
        if len(test) < studies.prediction.predicting.ENOUGH_ERRORS:
            errors.append(y[fold.train] - cross_val_predict(pipeline, train, y[fold.train]))
        analyse = pipeline[0].build_analyzer()
        seen = {word for text in train for word in analyse(text)}
        return pipeline, analyse, seen, np.quantile(np.concatenate(errors), [0.05, 0.95])

    def is_odd(words):
        unknown = sum(word not in seen for word in words)
        return (
            not words or unknown > 0.3 * len(words) or len(words) > 500 or max(Counter(words).values()) > 20
        )

    def plain():
        predicted = pipeline.predict(texts)
        return predicted, predicted[:, None] + ends, [is_odd(analyse(text)) for text in texts]

    def ours():
        return predictor.predict({column.name: Column("", "text", texts)}, np.arange(len(texts)), silent)

    def fresh():
        cold()
        studies.tables.problem_of(w, silent)

    _, plain_fitting, (pipeline, analyse, seen, ends) = timed(plain_fit)
    _, fitting, predictor = timed(
        lambda: studies.prediction.predicting.predictor(w, Recipe(tfidf=True), silent), 3, fresh
    )
    (_, whole, expected), (_, mine, found), (_, bare, _) = map(
        timed, (plain, ours, lambda: pipeline.predict(texts))
    )
    assert np.corrcoef(found.values, expected[0])[0, 1] > 0.99
    print(
        f"{name}, {len(texts):,} new rows: {fitting + mine:.2f} s of CPU with the fit, and "
        f"{(plain_fitting + whole) / (fitting + mine):.1f} times as fast; with a fitted model {whole / mine:.1f} times, "
        f"or {bare / mine:.1f} against bare predictions"
    )


def key_presses(window, name, w):
    from stress import pause

    cold()
    window.go("data/table")
    window.document.edit("", w)
    settle(window)
    start = time.perf_counter()
    window.go("lexicon/predict_from_it")
    while window.view.board.veil.isVisible() or not window.view.panel:
        pause(1)
    first = time.perf_counter() - start
    settle(window)
    print(f"{name}: first shown in {first:.1f} s, complete in {time.perf_counter() - start:.1f} s")
    view, times, cpu = window.view, [], []
    for key in SENTENCE:
        start, used = time.perf_counter(), time.process_time()
        QTest.keyClick(view.box, key)
        while view.panel.text != view.box.toPlainText():
            pause(1)
        pause(0)
        times.append(time.perf_counter() - start)
        cpu.append(time.process_time() - used)
        pause(60)
    print(f"  key to prediction: {spread(times)}; median CPU {1000 * np.median(cpu):.0f} ms")


if __name__ == "__main__":
    lecture = catalog.lecture()
    large = replace_at(lecture, "source.rows", 60_000)
    against_plain("the lecture", lecture, studies.tables.table_of(large, silent)["description"].values)
    for path in map(Path, sys.argv[1:]):
        w = studies.data.opening.open_table(path, None, silent).workspace
        texts = studies.tables.problem_of(w, silent).text().values
        against_plain(path.name, replace_at(w, "source.sample", 3_000), texts)
    window, _ = open_window()
    key_presses(window, "the lecture", lecture)
    meaning = replace(lecture, recipes=(*lecture.recipes, Recipe("Meaning", meaning=True, tuned=True)))
    key_presses(window, "with Meaning selected", replace_at(meaning, "looking.model", len(lecture.recipes)))
    key_presses(window, "60,000 rows", large)
    print(*window.faults, end="", flush=True)
    os._exit(bool(window.faults))
