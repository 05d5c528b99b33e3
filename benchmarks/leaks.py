"""How often the leak detector finds a planted leak, and how often it cries wolf.

    python benchmarks/leaks.py FOLDER [--rounds N] [--rows N] [--seed S] [--wordings tuning|fresh]
    python benchmarks/leaks.py FOLDER --time

FOLDER holds the public tables named in TABLES. Any that are missing are skipped. docs/leakage.md has the method.
"""

import argparse
import re
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.stats import rankdata

from cycleswap_gui import cache, studies
from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Cells, Format, Imported, Roles

# File, text, target, and the real leaks that the table is known to have, as (kind, column).
TABLES = (
    ("craigslist_bikes.csv.gz", "description", "price", {("target_in_text", "description")}),
    ("wine_reviews.csv.gz", "description", "price", set()),
    ("clothing_reviews.csv.gz", "Review Text", "Rating", set()),
    ("hotel_reviews_boston.csv.gz", "text", "rating", set()),
    ("amazon_reviews.csv.gz", "reviewText", "overall", {("duplicates", "reviewText")}),
    ("financial_phrasebank.csv.gz", "sentence", "label", set()),
    ("reuters_1987.csv.gz", "text", "crude", {("column", "topics")}),
    ("airlines_cp1252.csv", "review", "rating", set()),
)
# Lines for low, middle and high targets. {d} is a date, {n} a number and {p} a name.
WORDINGS = {
    "tuning": (
        ("Case passed to the second tier.", "Case left in the queue.", "Case wrapped up at first contact."),
        ("[tier: bronze]", "[tier: silver]", "[tier: gold]"),
        ("Voucher issued on {d}.", "Logged on {d}.", "Loyalty points added on {d}."),
        ("Dossier transmis au service litiges.", "Dossier classé.", "Client fidèle, merci envoyé."),
        ("已转交售后处理。", "已存档。", "已列入推荐名单。"),
        ("LEEDS, {d} (Desk) -", "YORK, {d} (Desk) -", "BATH, {d} (Desk) -"),
        ("{p} phoned back after {n} days.", "Nothing further to add.", "Picked for the newsletter by {p}."),
        ("#followup", "#filed", "#showcase"),
        ("Moderator flagged this entry for a second look.", "Entry stored.", "Moderator pinned this entry."),
        ("<<ops:R{n}>>", "<<ops:N{n}>>", "<<ops:G{n}>>"),
        ("Update {d}: money sent back to the card.", "Update {d}: no change.", "Update {d}: ordered again."),
        ("Vorgang an die Rechtsabteilung übergeben.", "Vorgang abgelegt.", "Als Referenz freigegeben."),
        ("担当者が謝罪しました。", "記録済み。", "社内で表彰されました。"),
        ("-- triage team, low band", "-- triage team", "-- showcase team, top band"),
        ("Revisado por {p} el {d}, sin éxito.", "Archivado.", "Destacado por {p}."),
        ("PARKED", "LISTED", "BOOSTED"),
        ("sent to the outlet bin", "kept on file", "moved to the front window"),
        ("(batch {n}/x)", "(batch {n}/y)", "(batch {n}/z)"),
    ),
    "fresh": (
        (
            "Escrow frozen pending an inquiry.",
            "Escrow released as usual.",
            "Escrow released early with a bonus.",
        ),
        ("{{lane=slow}}", "{{lane=normal}}", "{{lane=fast}}"),
        ("Audit of {d}: shortfall of {n} units.", "Audit of {d}: in order.", "Audit of {d}: surplus noted."),
        ("Pratica respinta dall'ufficio reclami.", "Pratica archiviata.", "Segnalato tra i migliori."),
        ("고객 불만 접수됨.", "처리 완료.", "우수 사례로 선정됨."),
        ("تمت إحالة الملف للمراجعة.", "تم الحفظ.", "تم اختياره للعرض."),
        ("NAIROBI ({d}) /", "LIMA ({d}) /", "OSLO ({d}) /"),
        ("*** withdrawn by {p} ***", "*** seen by {p} ***", "*** endorsed by {p} ***"),
        (
            "our agent apologised and sent a coupon",
            "no action was needed here",
            "shared with the whole sales team",
        ),
        ("P.S. Never heard from them again.", "P.S. Filed.", "P.S. They came back {n} days later."),
    ),
}
NAMES = (
    "Amara",
    "Bo Chen",
    "Carlos",
    "Dina",
    "Emeka",
    "Fatima",
    "Goran",
    "Hana",
    "Ivo",
    "Jun Li",
    "Kofi",
    "Lena",
)
MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "September", "October")
STATEMENTS = {
    "tuning": (
        "Final figure: {v}.",
        "({v} net)",
        "Noted at {v} overall.",
        "总计{v}",
        "Booked as {v}",
        "score={v};",
    ),
    "fresh": ("Settled on {v} today.", "[{v}]", "Wert {v} Punkte", "=> {v}", "{v} was the result."),
}
NEW = "extra"


@dataclass
class Sheet:
    """A table's cells as text, which the plants change in place."""

    cells: dict
    formats: dict
    roles: Roles
    numbers: bool

    @property
    def texts(self):
        return self.cells[self.roles.text]

    def target(self):
        cells = self.cells[self.roles.target]
        return cells.astype(float) if self.numbers else np.unique(cells, return_inverse=True)[1].astype(float)

    def put(self, name, values, kind):
        self.cells[name] = np.array([v if isinstance(v, str) else f"{v:.10g}" for v in values], object)
        self.formats[name] = Format(kind, "." if kind == "number" else None)

    def taken(self, rows):
        return Sheet(
            {n: c[rows] for n, c in self.cells.items()}, dict(self.formats), self.roles, self.numbers
        )

    def workspace(self):
        cells = Cells(list(self.cells), [c.tolist() for c in self.cells.values()], range(len(self.texts)))
        return catalog.for_table(Imported("planted", cells, tuple(self.formats.values())), self.roles)


def load(path, text, target):
    source = studies.data.opening.read(path, studies.data.opening.ReadOptions(), silent).source
    w = studies.data.opening.guessed(source, silent, target, text)
    problem = studies.tables.problem_of(w, silent)
    cells = {n: np.array(c, object) for n, c in zip(source.cells.names, source.cells.columns, strict=True)}
    formats = dict(zip(source.cells.names, w.source.formats, strict=True))
    roles = replace(w.roles, others=(), group="", time="")
    return Sheet(cells, formats, roles, problem.target.kind == "number").taken(problem.rows)


def insert(text, line, place, rng):
    gaps = [at + 2 for at in range(len(text)) if text[at : at + 2] == ". "]
    if place == "middle" and gaps:
        at = rng.choice(gaps)
        return f"{text[:at]}{line} {text[at:]}"
    return f"{line} {text}" if place == "start" else f"{text} {line}"


def thirds(sheet, rng):
    """0, 1 or 2 for a low, middle or high target. A target with two values has no middle."""
    y = sheet.target()
    if len(np.unique(y)) <= 3:
        return (2 * (y - y.min()) / np.ptp(y)).astype(int)
    return (3 * (rankdata(y + rng.normal(0, 1e-6, len(y))) - 1) // len(y)).astype(int)


def about(kind, column):
    return lambda finding: finding.kind == kind and column in (finding.column, *finding.evidence)


def plant_phrase(sheet, rng, bank):
    lines, level = WORDINGS[bank][rng.integers(len(WORDINGS[bank]))], thirds(sheet, rng)
    place, share = rng.choice(["start", "middle", "end"]), rng.choice([1, 0.5, 0.2, 0.06])
    rows = np.flatnonzero(rng.random(len(level)) < share)
    if one_sided := rng.random() < 0.4:  # one line only, in that share of all rows if one end has so many
        end = np.flatnonzero(level == min((0, 2), key=lambda n: np.sum(level == n) * rng.uniform(0.8, 1.2)))
        rows = rng.permutation(end)[: int(share * len(level) / 2)]
    wrong = rng.random(len(level)) < rng.choice([0, 0.1]) * (not one_sided)
    level = np.where(wrong, rng.permutation(level), level)
    for row in rows:
        day, month = rng.integers(1, 29), rng.integers(10)
        date = f"{day} {MONTHS[month]} 2021" if place != "end" else f"2021-{month + 1:02}-{day:02}"
        line = lines[level[row]].format(d=date, n=rng.integers(2, 900), p=rng.choice(NAMES))
        sheet.texts[row] = insert(sheet.texts[row], line, place, rng)
    planted = set(rows)

    def is_it(finding):
        """Most of the rows that it points to hold the planted lines."""
        return (
            finding.kind == "phrase"
            and np.mean([row in planted for row in finding.rows]) > 0.8
            and any(
                piece in line
                for each in finding.evidence
                for piece in re.findall(r"[^\W\d]{3}", each)
                for line in lines
            )
        )

    return is_it, f"{lines[0]} {place} {share} {len(rows)} rows"


def plant_target_in_text(sheet, rng, bank):
    form, place = rng.choice(STATEMENTS[bank]), rng.choice(["start", "middle", "end"])
    share = rng.choice([0.8, 0.3, 0.08])
    for row in np.flatnonzero(rng.random(len(sheet.texts)) < share):
        line = form.format(v=sheet.cells[sheet.roles.target][row].removesuffix(".0"))
        sheet.texts[row] = insert(sheet.texts[row], line, place, rng)
    return about("target_in_text", sheet.roles.text), f"{form} {share}"


def plant_column(sheet, rng, _bank):
    y, level, way = (
        sheet.target(),
        thirds(sheet, rng),
        rng.choice(["noisy", "curved", "bands", "gaps", "ratio"]),
    )
    if way == "noisy":
        sheet.put(NEW, 3 * y * rng.normal(1, 0.05, len(y)) + rng.normal(0, 0.1 * y.std(), len(y)), "number")
    elif way == "curved":
        sheet.put(NEW, 100 / (1 + y), "number")
    elif way == "bands":
        sheet.put(NEW, np.array(["kilo", "lima", "mike"])[level], "category")
    elif way == "gaps":
        sheet.put(
            NEW,
            [f"{rng.integers(99)}" if low else "" for low in y <= np.median(y) - (np.median(y) == y.max())],
            "number",
        )
    else:
        size = rng.uniform(20, 200, len(y)).round()
        sheet.put("size", size, "number")
        sheet.put(NEW, y / size, "number")
    return about("column", NEW), way


def plant_group_mean(sheet, rng, _bank):
    y = sheet.target()
    groups = np.unique(rng.integers(len(y) // rng.choice([4, 20, 100]), size=len(y)), return_inverse=True)[1]
    sheet.put("branch", [f"b{group}" for group in groups], "category")
    sheet.put(NEW, (np.bincount(groups, y) / np.bincount(groups)).round(rng.choice([2, 6]))[groups], "number")
    return about("column", NEW), f"{groups.max() + 1} groups"


def plant_duplicates(sheet, rng, _bank):
    count, share, near = len(sheet.texts), rng.choice([0.15, 0.4]), rng.random() < 0.5
    sheet.cells = sheet.taken(np.append(np.arange(count), rng.choice(count, int(share * count), False))).cells
    for row in range(count, len(sheet.texts)) if near else ():
        sheet.texts[row] = (
            " ".join(word for word in sheet.texts[row].split() if rng.random() > 0.05) + " Thanks"
        )
    return about("duplicates", sheet.roles.text), f"{share} near={near}"


def _recognisable(sheet, rng, groups):
    """Each group gets words of its own, and targets that are alike."""
    y = sheet.target()
    level = rng.normal(size=groups.max() + 1)[groups] + rng.normal(size=len(y))
    places = np.empty(len(y), int)
    places[np.argsort(level)] = np.argsort(y + rng.normal(0, 1e-6, len(y)))
    sheet.cells = sheet.taken(places).cells
    words = ["".join(rng.choice(list("bcdfglmnprstaeiou"), 7)) for _ in range(3 * groups.max() + 3)]
    for row, group in enumerate(groups):
        sheet.texts[row] += " " + " ".join(words[3 * group + n] for n in rng.permutation(3)[:2])


def plant_group(sheet, rng, _bank):
    groups = rng.integers(len(sheet.texts) // rng.choice([15, 40]), size=len(sheet.texts))
    _recognisable(sheet, rng, groups)
    sheet.put(NEW, [f"g{group}" for group in groups], "category")
    return about("group", NEW), f"{groups.max() + 1} groups"


def plant_time(sheet, rng, _bank):
    days = rng.integers(720, size=len(sheet.texts))
    _recognisable(sheet, rng, days // 15)
    sheet.put(NEW, [str(np.datetime64("2020-01-01") + day) for day in days], "date")
    sheet.cells = {NEW: sheet.cells.pop(NEW)} | sheet.cells
    sheet.formats = {NEW: sheet.formats.pop(NEW)} | sheet.formats
    return about("time", NEW), ""


PLANTS = (
    *[plant_phrase] * 4,
    plant_target_in_text,
    plant_column,
    plant_group_mean,
    plant_duplicates,
    plant_group,
    plant_time,
)


def scan(sheet):
    return studies.leakage.scanning.scan(sheet.workspace(), silent)


def rates(folder, rounds, rows, seed, bank):
    tries, hits, leaks, clean, alarms = Counter(), Counter(), Counter(), Counter(), Counter()
    for number, (name, text, target, known) in enumerate(TABLES):
        if not (folder / name).exists():
            continue
        whole, rng = load(folder / name, text, target), np.random.default_rng([seed, number])
        for _ in range(rounds):
            for plant in PLANTS:
                sheet, label = whole.taken(rng.permutation(len(whole.texts))[:rows]), plant.__name__[6:]
                if plant is plant_group_mean and not sheet.numbers:
                    continue
                is_it, how = plant(sheet, rng, bank)
                first = scan(sheet)[:3]
                found = list(filter(is_it, first))
                tries[label] += 1
                hits[label] += bool(found)
                leaks[label] += any(f.verdict == "leak" for f in found)
                if not found:
                    print(
                        f"missed: {label} in {name} ({how}); first: {[(f.kind, f.evidence[:1]) for f in first]}"
                    )
            for label in ("unplanted", "shuffled", "unplanted", "shuffled"):
                sheet = whole.taken(
                    rng.permutation(len(whole.texts))[: int(rows * rng.choice([0.2, 0.5, 1]))]
                )
                if label == "shuffled":
                    sheet.cells[target] = rng.permutation(sheet.cells[target])
                real = known if label == "unplanted" else set()
                false = [f for f in scan(sheet) if f.verdict == "leak" and (f.kind, f.column) not in real]
                clean[label] += 1
                alarms.update([label] * bool(false) + list({(label, f.kind) for f in false}))
                for each in false:
                    print(f"false alarm: {label} {name}: {each.summary}")
    print("\n| plant | tables | in the first three | called a leak |\n|---|---|---|---|")
    for counter in (tries, hits, leaks):
        counter["all"] = counter.total()
    for label, count in tries.items():
        print(f"| {label} | {count} | {hits[label]} ({hits[label] / count:.0%}) | {leaks[label]} |")
    kinds = ("phrase", "target_in_text", "column", "duplicates")
    print(f"\n| table | tables | with a false leak verdict | {' | '.join(kinds)} |\n{'|---' * 7}|")
    for label, count in clean.items():
        each = " | ".join(str(alarms[label, kind]) for kind in kinds)
        print(f"| {label} | {count} | {alarms[label]} ({alarms[label] / count:.0%}) | {each} |")


def timings(folder):
    def timed(w):
        cache.entries.clear()
        studies.tables.problem_of(w, silent)
        start = time.perf_counter()
        studies.leakage.scanning.scan(w, silent)
        return time.perf_counter() - start

    timed(catalog.lecture())  # loads the libraries
    print(f"the lecture: {timed(catalog.lecture()):.2f} s")
    name, text, target, _ = TABLES[2]
    whole, before = load(folder / name, text, target), None
    for rows in (3_000, 6_000, 12_000):
        seconds = timed(whole.taken(np.arange(rows)).workspace())
        print(
            f"{rows:,} reviews: {seconds:.2f} s"
            + (f", {seconds / before:.1f} times half as many" if before else "")
        )
        before = seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=3_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--wordings", choices=list(WORDINGS), default=list(WORDINGS)[-1])
    parser.add_argument("--time", action="store_true")
    given = parser.parse_args()
    if given.time:
        timings(given.folder)
    else:
        rates(given.folder, given.rounds, given.rows, given.seed, given.wordings)


if __name__ == "__main__":
    main()
