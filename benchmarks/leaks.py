"""How often the leak detector finds a planted leak, how well its fix works, and how often it reports too much.

    python benchmarks/leaks.py FOLDER [--bank development|blind] [--kinds A,B] [--rounds N] [--rows N]
    python benchmarks/leaks.py FOLDER --time

FOLDER holds the public tables named in TABLES. Any that are missing are skipped. docs/leakage.md has the method.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

import leak_plants
import numpy as np
from leak_plants import EARLIER, WAYS, Sheet
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from cycleswap_gui import cache, studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.text import tokens
from cycleswap_gui.progress import silent

# File, text, target, and the columns whose findings are known to be right.
TABLES = {
    "development": (
        ("craigslist_bikes.csv.gz", "description", "price", {"target_in_text description", "target_in_text title"}),
        ("clothing_reviews.csv.gz", "Review Text", "Rating", {"column Recommended IND"}),
        ("amazon_reviews.csv.gz", "reviewText", "overall", {"duplicates reviewText", "target_in_text summary"}),
        ("financial_phrasebank.csv.gz", "sentence", "label", {"order "}),
        ("wine_reviews.csv.gz", "description", "price", set()),
    ),
    "blind": (
        ("hotel_reviews_boston.csv.gz", "text", "rating", {"group hotel_name", "column hotel_mean_score"}),
        ("airlines_cp1252.csv", "review", "rating", {"column recommended", "column value"}),
        ("vader_tweets.txt", "Column 3", "Column 2", set()),
        ("shanghai_flats_gbk_noheader.csv", "Column 4", "Column 5", {"group Column 2", "group Column 3"}),
        ("reuters_1987.csv.gz", "text", "earn", {"column topics"}),
    ),
}  # fmt: skip
SEEDS = {"development": 1, "blind": 8_675}


def load(path, text, target):
    source = studies.data.opening.read(path, studies.data.opening.ReadOptions(), silent).source
    w = studies.data.opening.guessed(source, silent, target, text)
    problem = studies.tables.problem_of(w, silent)
    cells = {n: np.array(c, object) for n, c in zip(source.cells.names, source.cells.columns, strict=True)}
    formats = dict(zip(source.cells.names, w.source.formats, strict=True))
    roles = replace(w.roles, others=(), group="", time="")
    sheet = Sheet(cells, formats, roles, problem.target.kind == "number").taken(problem.rows)
    if sheet.numbers:  # without units such as 万
        sheet.put(roles.target, problem.target.values[problem.rows], "number")
    return sheet


def scan(sheet):
    cache.entries.clear()
    return studies.scanning.scan(sheet.workspace(), silent)


def error(w):
    """The RMSE of scikit-learn's ridge on TF-IDF, out of four folds."""
    problem = studies.tables.problem_of(w, silent)
    x = TfidfVectorizer(analyzer=tokens, min_df=3).fit_transform(problem.text().values[problem.rows])
    y, folds = problem.targets(problem.rows), KFold(4, shuffle=True, random_state=0)
    return np.sqrt(np.mean((cross_val_predict(Ridge(), x, y, cv=folds).reshape(y.shape) - y) ** 2))


def opened(sheet):
    return studies.tables.problem_of(sheet.workspace(), silent).text().values


def trial(sheet, kind, way, rng):
    """The plant's finding among the first three, and how far its fix leaves the error from the unplanted one.

    None if opening the table undoes the plant, as it does HTML and no-break spaces.
    """
    sheet.honest = sheet.taken(np.arange(len(sheet.texts)))
    is_it = getattr(leak_plants, f"plant_{kind}")(sheet, rng, way)
    if kind == "form" and np.mean(opened(sheet) != opened(sheet.honest)) < 0.01:
        return None
    first = scan(sheet)[:3]
    found = next(filter(is_it, first), None)
    if not found or not found.fix or found.fix.column != sheet.roles.text:
        return first, found, None
    fixed = studies.leak_edits.with_fix(sheet.workspace(), found)
    return first, found, error(fixed) / error(sheet.honest.workspace()) - 1


def rates(folder, bank, kinds, rounds, rows):
    counts, clean = defaultdict(Counter), defaultdict(Counter)
    for number, (name, text, target, known) in enumerate(TABLES[bank]):
        if not (folder / name).exists():
            continue
        whole = load(folder / name, text, target)
        for turn, kind in ((number * rounds + n, kind) for n in range(rounds) for kind in kinds):
            rng = np.random.default_rng([SEEDS[bank], turn, *kind.encode()])
            sheet = whole.taken(rng.permutation(len(whole.texts))[:rows])
            if kind in ("unplanted", "shuffled"):
                sheet = sheet.taken(np.arange(len(sheet.texts) // (1 + turn % 3)))
                if kind == "shuffled":
                    sheet.cells[target] = rng.permutation(sheet.cells[target])
                extra = [f for f in scan(sheet) if kind == "shuffled" or f"{f.kind} {f.column}" not in known]
                clean[kind].update(
                    tables=1, false=any(f.verdict == "leak" for f in extra), needless=len(extra)
                )
                for each in extra:
                    print(
                        f"needless: {kind} {name}: {each.verdict} {each.kind} {each.column}: {each.summary}"
                    )
            elif kind != "group_mean" or sheet.numbers:
                ways = (WAYS[bank] | EARLIER)[kind]
                if not (result := trial(sheet, kind, ways[turn % len(ways)], rng)):
                    print(f"undone by opening: {kind} {turn % len(ways)} in {name}")
                    continue
                first, found, gap = result
                close = gap is not None and abs(gap) <= 0.02
                for row in (kind, "all"):
                    counts[row].update(tables=1, found=bool(found), fixes=gap is not None, close=int(close))
                    counts[row].update(leaks=bool(found) and found.verdict == "leak")
                if not found or (gap is not None and not close):
                    what = f"fix {gap:+.1%}" if found else "missed"
                    print(
                        f"{what}: {kind} {turn % len(ways)} in {name}: {[(f.kind, f.evidence[:2]) for f in first]}"
                    )
    print(
        "\n| plant | tables | in the first three | called a leak | text fixes within 2% |\n"
        + "|---" * 5
        + "|"
    )
    for kind, n in sorted(counts.items(), key=lambda each: each[0] == "all"):
        share = n["found"] / n["tables"]
        print(
            f"| {kind} | {n['tables']} | {n['found']} ({share:.0%}) | {n['leaks']:d} | {n['close']} of {n['fixes']:d} |"
        )
    print(
        "\n| table | tables | with a false leak verdict | needless findings per table |\n" + "|---" * 4 + "|"
    )
    for kind, n in clean.items():
        print(f"| {kind} | {n['tables']} | {n['false']:d} | {n['needless'] / n['tables']:.2f} |")


def timings(folder):
    def timed(w):
        cache.entries.clear()
        studies.tables.problem_of(w, silent)
        start = time.process_time()
        studies.scanning.scan(w, silent)
        return time.process_time() - start

    timed(catalog.lecture())  # loads the libraries
    print(f"the lecture: {timed(catalog.lecture()):.2f} s of CPU")
    for name, text, target, _ in TABLES["development"][:3]:
        whole = load(folder / name, text, target)
        print(f"{name}, {len(whole.texts):,} rows: {timed(whole.workspace()):.2f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bank", choices=list(WAYS), default="development")
    parser.add_argument(
        "--kinds",
        default=",".join([*WAYS["blind"], "unplanted", "shuffled"]),
        help=f"or {', '.join(EARLIER)}",
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=1_400)
    parser.add_argument("--time", action="store_true")
    given = parser.parse_args()
    if given.time:
        timings(given.folder)
    else:
        rates(given.folder, given.bank, given.kinds.split(","), given.rounds, given.rows)


if __name__ == "__main__":
    main()
