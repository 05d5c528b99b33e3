"""Time opening a clean 100,000-row CSV against pandas.read_csv. The target is at most four times as long.

python benchmarks/open_table.py [TABLE.csv]

Opening runs from the path to a typed table with guessed roles. The longest pause is the most
time between two progress calls, which is how long the window could have to wait.
"""

import argparse
import csv
import random
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path

import pandas as pd

from cycleswap_gui.engine.importing import build_table, guess_roles, read
from cycleswap_gui.progress import Progress, silent

ROWS = 100_000
REPEATS = 7
WORDS = "the a bike frame is was not very good bad light rusty new brakes, gears. tyres rides well and with"


def write_reviews(path: Path) -> None:
    """An identifier, a date, two categories, two numbers and a text of 10 to 90 words."""
    rng = random.Random(0)
    words = WORDS.split()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "date", "product", "verified", "rating", "price", "review"])
        for row in range(ROWS):
            writer.writerow(
                [
                    row + 1,
                    date(2020, 1, 1) + timedelta(rng.randrange(1500)),
                    f"P{rng.randrange(500)}",
                    rng.choice(["yes", "no"]),
                    rng.randint(1, 5),
                    f"{rng.uniform(20, 900):.2f}",
                    " ".join(rng.choices(words, k=rng.randint(10, 90))),
                ]
            )


def open_table(path: Path, progress: Progress = silent) -> object:
    reading = read(path, path.name, progress=progress)
    table = build_table(reading.source, progress)
    return reading, table, guess_roles(table, progress=progress)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    _kept_until_timed = work()
    return time.perf_counter() - start


def report(path: Path) -> None:
    works = partial(open_table, path), partial(pd.read_csv, path)
    ours, theirs = map(min, zip(*([seconds(work) for work in works] for _ in range(REPEATS)), strict=True))
    calls: list[float] = []
    open_table(path, lambda *_: calls.append(time.perf_counter()))
    pause = max(later - earlier for earlier, later in pairwise(calls))
    print(
        f"{path.name} ({path.stat().st_size / 1e6:.0f} MB): {ours:.3f} s, pandas {theirs:.3f} s, "
        f"ratio {ours / theirs:.2f}; longest pause {pause * 1000:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time opening a CSV file against pandas.read_csv.")
    parser.add_argument("table", nargs="?", type=Path, help="a clean UTF-8 CSV file to time as well")
    table = parser.parse_args().table
    with tempfile.TemporaryDirectory() as folder:
        write_reviews(generated := Path(folder, "reviews.csv"))
        report(generated)
    if table:
        report(table)


if __name__ == "__main__":
    main()
