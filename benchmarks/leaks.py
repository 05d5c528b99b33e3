"""How often the leak detector finds a planted leak, how well its fix works, and how often it reports too much.

    python benchmarks/leaks.py FOLDER [--bank development|blind] [--kinds A,B] [--tables A,B] [--rounds N] [--rows N]
    python benchmarks/leaks.py FOLDER --time

FOLDER holds the public tables named in `leak_banks.py`. Any that are missing are skipped. Without `--rounds`, each
kind is planted in two tables only. docs/leakage.md has the method.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import harness
import leak_plants
import numpy as np
from leak_banks import BANKS, SEEDS, TABLES
from leak_plants import Sheet
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from cycleswap_gui import cache, studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.text import tokens
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import replace_at

CLEAN, CLOSE = ("unplanted", "shuffled"), 0.02


def load(path, text, target):
    source = studies.data.opening.read(path, studies.data.opening.ReadOptions(), silent).source
    w = studies.data.opening.guessed(source, silent, target, text)
    problem = studies.tables.problem_of(w, silent)
    cells = {n: np.array(c, object) for n, c in zip(source.cells.names, source.cells.columns, strict=True)}
    formats = dict(zip(source.cells.names, w.source.formats, strict=True))
    roles = replace(w.roles, others=(), group="", time="", more_texts=())
    sheet = Sheet(cells, formats, roles, problem.target.kind == "number").taken(problem.rows)
    if sheet.numbers:  # without units such as 万
        sheet.put(roles.target, problem.target.values[problem.rows], "number")
    return sheet


def scan(w):
    cache.entries.clear()
    return studies.scanning.scan(w, silent)


def texts(w):
    return studies.tables.problem_of(w, silent).text().values.tolist()


def error(w):
    """The RMSE of scikit-learn's ridge on TF-IDF, out of four folds. A row keeps its fold when others are removed."""
    problem = studies.tables.problem_of(w, silent)
    x = TfidfVectorizer(analyzer=tokens, min_df=3).fit_transform(problem.text().values[problem.rows])
    y, folds = problem.targets(problem.rows), PredefinedSplit(problem.table.lines[problem.rows] % 4)
    return np.sqrt(np.mean((cross_val_predict(Ridge(), x, y, cv=folds).reshape(y.shape) - y) ** 2))


def gap(one, other):
    return 0.0 if texts(one) == texts(other) else error(one) / error(other) - 1


def trial(sheet, kind, way, rng):
    """What to count for one plant, and what to say if it went wrong. A plant that changes no text is not counted."""
    sheet.honest = sheet.taken(np.arange(len(sheet.texts)))
    is_it = getattr(leak_plants, f"plant_{kind}")(sheet, rng, way)
    w, honest = sheet.workspace(), sheet.honest.workspace()
    if kind == "form" and np.mean(np.not_equal(texts(w), texts(honest))) < 0.01:
        return {}, "undone by opening"
    first = scan(w)[:3]
    if not (found := next(filter(is_it, first), None)):
        return {"tables": 1}, f"missed {[(f.kind, f.evidence[:2]) for f in first]}"
    counts = {"tables": 1, "found": 1, "leaks": int(found.verdict == "leak")}
    if not found.fix or found.fix.column != sheet.roles.text:
        return counts, ""
    fixed = studies.leak_edits.with_fix(w, found)
    if kind == "note":
        before, after, wanted = (np.array(texts(each), object) for each in (w, fixed, honest))
        right, noted = (
            np.array([a.strip() == b.strip() for a, b in zip(after, wanted, strict=True)]),
            before != wanted,
        )
        counts |= {
            "notes": noted.sum(),
            "cut": right[noted].sum(),
            "rest": (~noted).sum(),
            "kept": right[~noted].sum(),
        }
    if abs(off := gap(fixed, honest)) <= CLOSE:
        return counts | {"fixes": 1, "close": 1, "alike": 1}, ""
    alike = gap(fixed, replace_at(honest, "leakage.fixes", (found.fix,)))
    said = f"{found.kind} fix {off:+.1%}, or {alike:+.1%} with both fixed: {found.evidence[:4]}"
    return counts | {"fixes": 1, "alike": int(abs(alike) <= CLOSE)}, said


def unplanted(sheet, kind, known, rng):
    if kind == "shuffled":
        sheet.cells[sheet.roles.target] = rng.permutation(sheet.cells[sheet.roles.target])
    extra = [f for f in scan(sheet.workspace()) if kind == "shuffled" or f"{f.kind} {f.column}" not in known]
    counts = {"tables": 1, "false": int(any(f.verdict == "leak" for f in extra)), "needless": len(extra)}
    return counts, "".join(f"\n    {f.verdict} {f.kind} {f.column}: {f.summary}" for f in extra)


def show(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    print("", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n")


def rates(given):
    counts, bank, rounds = defaultdict(Counter), BANKS[given.bank], given.rounds or 1
    for number, (name, text, target, known) in enumerate(TABLES[given.bank]):
        if not (given.folder / name).exists() or not name.startswith(tuple(given.tables.split(","))):
            continue
        whole = load(given.folder / name, text, target)
        kinds = given.kinds.split(",")[slice(None) if given.rounds else slice(number % 5, None, 5)]
        for turn, kind in ((number * rounds + n, kind) for n in range(rounds) for kind in kinds):
            rng = np.random.default_rng([SEEDS[given.bank], turn, *kind.encode()])
            rows = rng.permutation(len(whole.texts))[: given.rows]
            if kind in CLEAN:
                found, said = unplanted(whole.taken(rows[: len(rows) // (1 + turn % 3)]), kind, known, rng)
            elif kind != "group_mean" or whole.numbers:
                found, said = trial(whole.taken(rows), kind, bank[kind][turn % len(bank[kind])], rng)
                counts["all"].update(found)
            else:
                continue
            counts[kind].update(found)
            if said:
                print(f"{kind}, turn {turn}, {name}: {said}", flush=True)
    show(
        ("plant", "tables", "in the first three", "called a leak", "fix within 2%", "with both tables fixed"),
        [
            (kind, n["tables"], n["found"], n["leaks"], f"{n['close']} of {n['fixes']}", n["alike"])
            for kind in (*bank, "all")
            if (n := counts[kind])
        ],
    )
    show(
        ("table", "tables", "with a false leak verdict", "needless findings per table"),
        [
            (k, n["tables"], n["false"], f"{n['needless'] / n['tables']:.2f}")
            for k in CLEAN
            if (n := counts[k])
        ],
    )
    if (n := counts["note"])["notes"]:
        print(f"\nOf the remarks, {n['cut'] / n['notes']:.1%} were cut exactly.", end=" ")
        print(f"Of the other texts, {n['kept'] / n['rest']:.1%} stayed as they were.")


def timings(folder):
    def seconds(work, w):
        def fresh():
            cache.entries.clear()
            studies.tables.problem_of(w, silent)

        return f"{harness.timed(lambda: work(w, silent), 2, fresh)[1]:.2f}"

    tables = {"the lecture": catalog.lecture()}
    tables["the lecture, larger"] = replace_at(catalog.lecture(), "source.rows", 60_000)
    for name, text, target, _ in TABLES["development"][:2]:
        tables[name] = load(folder / name, text, target).workspace()
    works = (studies.marks.prepare, studies.scanning.scan)
    scan(catalog.lecture())  # loads the libraries
    show(
        ("table", "rows", "CPU seconds for the marks", "for every finding"),
        [
            (name, f"{len(studies.tables.table_of(w, silent)):,}", *(seconds(work, w) for work in works))
            for name, w in tables.items()
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bank", choices=list(BANKS), default="development")
    parser.add_argument("--kinds", default=",".join([*BANKS["blind"], *CLEAN]))
    parser.add_argument("--tables", default="", help="how their files' names begin")
    parser.add_argument("--rounds", type=int, help="plants of each kind in each table")
    parser.add_argument("--rows", type=int, default=1_400)
    parser.add_argument("--time", action="store_true")
    given = parser.parse_args()
    if given.time:
        timings(given.folder)
    else:
        rates(given)


if __name__ == "__main__":
    main()
