"""Do related rows stay on one side, and what does finding them cost? python benchmarks/related_rows.py FOLDER

For each case of copy_plants.py, it gives the share of test rows that have a related training row, and TF-IDF's error,
under a plain split and under an opened table's own split. Both are means over three seeds. "True" is a split that
knows the planted sets.
"""

import sys
import time
from pathlib import Path

import numpy as np
from harness import cold
from copy_plants import cases
from msgspec.structs import replace
from tables import opened

from cycleswap_gui.engine.language.vocabulary import PLAIN, counts_of
from cycleswap_gui.engine.models.splits import related_of
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, tables

SEEDS = (3, 4, 5)


def measured(w, family):
    """The share of test rows with a related training row, and the error."""
    shares, errors = [], []
    for seed in SEEDS:
        tested = fits.tested(replace(w, split=replace(w.split, seed=seed)), w.recipes[-1], silent)
        train, test = tested.folds[0]
        shares.append(np.isin(family[test], family[train]).mean())
        score = tested.score(fits.metrics_of(w)[0])
        errors.append(1 - score if tested.problem.classes else score)
    return np.mean(shares), np.mean(errors)


def milliseconds(w):
    """To find the sets, once the words are counted, which the bag of words needs anyway."""
    cold()
    problem = tables.problem_of(w, silent)
    counts_of(problem.corpus(silent), PLAIN, silent)
    start = time.perf_counter()
    related_of(problem, silent)
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    print(f"{'':12}{'rows':>6}  related training row: plain, app   error: plain, app, true")
    for case in cases(Path(sys.argv[1])):
        w = opened(case.table.assign(family=case.family).to_dict("list"), "target", "text")
        task = "classes" if case.classes else "number"
        w = replace(w, roles=replace(w.roles, others=(), group="", time="", task=task))
        plain = replace(w.split, copies_together=False)
        known = replace(w, roles=replace(w.roles, group="family"), split=replace(plain, by="group"))
        found = [measured(each, case.family) for each in (replace(w, split=plain), w, known)]
        shares, errors = zip(*found, strict=True)
        print(
            f"{case.kind:12}{len(case.table):6}  {shares[0]:24.0%} {shares[1]:6.1%}  ",
            *(f"{error:9.3f}" for error in errors),
            f"{milliseconds(w):5.0f} ms",
            flush=True,
        )
