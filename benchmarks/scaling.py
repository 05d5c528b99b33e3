"""Every view's study and every command, at one and ten times a size: python benchmarks/scaling.py [TABLE...]

The first comparison starts cold. The other views then run in order, as a user would meet them, so each pays only
for what the earlier ones left. The commands start cold, in a process of their own, and the Python function in this
one. Times are processor seconds, and each is also given as a share of the first comparison.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd
from harness import cold

from cycleswap_gui import api, studies
from cycleswap_gui.content import catalog
from cycleswap_gui.content.views import IDS
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.models.search import best_recipe
from cycleswap_gui.workspace import replace_at

FIRST = "first comparison"


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def views(w):
    cold()
    yield FIRST, seconds(partial(studies.finished, "models/compare", w, silent))
    for id in IDS:
        yield id, seconds(partial(studies.finished, id, w, silent))
    yield "Find the best model", seconds(partial(best_recipe, w, silent))


def commands(w, table, folder):
    source = [table, "--target", w.roles.target, "--text", w.roles.text, "--with", ",".join(w.roles.others)]
    lines = {
        "score": ["score", table, "--text", w.roles.text],
        "compare": ["compare", *source],
        "leaks": ["leaks", *source],
    }
    lines |= {
        f"export {end}": ["export", *source, "--to", folder / f"out{end}"]
        for end in (".html", ".ipynb", ".py")
    }
    cold()
    frame = pd.read_csv(table)
    yield "api.compare", seconds(partial(api.compare, frame, target=w.roles.target, text=w.roles.text))
    for name, line in lines.items():
        before = os.times()
        subprocess.run([sys.executable, "-m", "cycleswap_gui.cli", *line], check=True, capture_output=True)
        after = os.times()
        yield (
            name,
            after.children_user + after.children_system - before.children_user - before.children_system,
        )


def written(w, times, path):
    """The table's rows, repeated with a word that keeps each text distinct."""
    rows, text = studies.data.grids.published(w, silent), w.roles.text
    copies = [rows.assign(**{text: rows[text] + f" copy{copy}"}) for copy in range(1, times)]
    pd.concat([rows, *copies]).to_csv(path, index=False)
    return path


def report(title, runs):
    print(f"\n{title}")
    for name in runs[0]:
        if runs[-1][name] >= 0.2:
            print(
                f"  {name:28}",
                *(f"{run[name]:7.2f} ({run[name] / run[FIRST]:4.2f})" for run in runs),
                f"  ×{runs[-1][name] / max(runs[-2][name], 0.01):.0f}",
                flush=True,
            )
    print(f"  every other view: under 0.2; all together {sum(runs[-1].values()):.1f}")


def on_the_listings(folder):
    runs = []
    for rows in (600, 6_000, 60_000):
        w = replace_at(catalog.lecture(), "source.rows", rows)
        runs.append(dict(views(w)) | dict(commands(w, written(w, 1, folder / "t.csv"), folder)))
    report("600, 6,000 and 60,000 listings", runs)


def on_a_table(path, folder):
    original = studies.data.opening.open_table(path, None, silent).workspace
    runs = []
    for times in (1, 10):
        table = written(original, times, folder / "t.csv")
        w = studies.data.opening.open_table(table, None, silent).workspace
        w = replace_at(w, "roles", original.roles)
        runs.append(dict(views(w)) | dict(commands(w, table, folder)))
    report(f"{path.name}, once and ten times", runs)


if __name__ == "__main__":
    list(views(catalog.lecture()))  # loads the libraries
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path in map(Path, sys.argv[1:]):
            on_a_table(path, folder)
        if not sys.argv[1:]:
            on_the_listings(folder)
