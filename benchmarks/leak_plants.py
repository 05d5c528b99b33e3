"""Leaks to plant in a real table, for `leaks.py`.

A plant changes a sheet in place, in a way from `leak_banks.py`, and returns a test for the finding that reports it.
"""

import re
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm, rankdata

from cycleswap_gui.content import catalog
from cycleswap_gui.workspace import Cells, Format, Imported, Roles

NAMES = "Amara,Bo Chen,Carlos,Dina,Emeka,Fatima,Goran,Hana,Ivo,Jun Li,Kofi,Lena".split(",")
MONTHS = "January February March April May June July August September October".split()
NEW = "extra"


@dataclass
class Sheet:
    """A table's cells as text, which the plants change in place."""

    cells: dict
    formats: dict
    roles: Roles
    numbers: bool
    honest: "Sheet | None" = None
    """The same rows without the plant."""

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


def plant_phrase(sheet, rng, way):
    """With one line, only rows from the smaller end of the target get it."""
    share, place, wrong, *lines = way
    level = thirds(sheet, rng)
    rows = np.flatnonzero(rng.random(len(level)) < share)
    if len(lines) == 1:
        end = np.flatnonzero(level == min((0, 2), key=lambda n: np.sum(level == n) * rng.uniform(0.8, 1.2)))
        rows = rng.permutation(end)[: int(share * len(level))]
    level = np.where(rng.random(len(level)) < wrong, rng.permutation(level), level)
    for row in rows:
        sheet.texts[row] = insert(sheet.texts[row], worded(lines[level[row] % len(lines)], rng), place, rng)
    return in_rows(("phrase", "note"), sheet, rows)


def plant_target_in_text(sheet, rng, way):
    share, place, form = way
    rows = np.flatnonzero(rng.random(len(sheet.texts)) < share)
    for row in rows:
        line = form.replace("{v}", sheet.cells[sheet.roles.target][row].removesuffix(".0"))
        sheet.texts[row] = insert(sheet.texts[row], worded(line, rng), place, rng)
    stated = about("target_in_text", sheet.roles.text)
    return lambda finding: stated(finding) or in_rows(("phrase", "note"), sheet, rows)(finding)


def plant_column(sheet, rng, way):
    kind, cells = way
    y = sheet.target()
    if kind == "size":
        size = rng.uniform(20, 200, len(y)).round()
        sheet.put("size", size, "number")
        sheet.put(NEW, cells(y, size), "number")
    else:
        sheet.put(NEW, cells(y, thirds(sheet, rng), rng), kind)
    return about("column", NEW)


def plant_group_mean(sheet, rng, way):
    size, decimals = way
    y = sheet.target()
    groups = np.unique(rng.integers(len(y) // size, size=len(y)), return_inverse=True)[1]
    sheet.put("branch", [f"b{group}" for group in groups], "category")
    sheet.put(NEW, (np.bincount(groups, y) / np.bincount(groups)).round(decimals)[groups], "number")
    return about("column", NEW)


def plant_duplicates(sheet, rng, way):
    share, lost, tail = way
    count = len(sheet.texts)
    sheet.cells = sheet.taken(np.append(np.arange(count), rng.choice(count, int(share * count), False))).cells
    for row in range(count, len(sheet.texts)):
        kept = [word for word in sheet.texts[row].split(" ") if rng.random() >= lost]
        sheet.texts[row] = " ".join([*kept, worded(tail, rng)]).strip()
    return about("duplicates", sheet.roles.text)


def _recognisable(sheet, rng, groups, own, noise):
    """Each group gets words of its own, and targets that are alike."""
    y = sheet.target()
    level = rng.normal(size=groups.max() + 1)[groups] + rng.normal(0, noise, len(y))
    places = np.empty(len(y), int)
    places[np.argsort(level)] = np.argsort(y + rng.normal(0, 1e-6, len(y)))
    sheet.cells = sheet.taken(places).cells
    words = ["".join(rng.choice(list("bcdfglmnprstaeiou"), 7)) for _ in range(3 * groups.max() + 3)]
    for row, group in enumerate(groups):
        sheet.texts[row] += " " + " ".join(words[3 * group + n] for n in rng.permutation(3)[:own])


def plant_group(sheet, rng, way):
    groups = rng.integers(len(sheet.texts) // way[0], size=len(sheet.texts))
    _recognisable(sheet, rng, groups, *way[1:])
    sheet.put(NEW, [f"g{group}" for group in groups], "category")
    return about("group", NEW)


def plant_time(sheet, rng, way):
    days = rng.integers(720, size=len(sheet.texts))
    _recognisable(sheet, rng, days // way[0], *way[1:])
    sheet.put(NEW, [str(np.datetime64("2020-01-01") + day) for day in days], "date")
    sheet.cells = {NEW: sheet.cells.pop(NEW)} | sheet.cells
    sheet.formats = {NEW: sheet.formats.pop(NEW)} | sheet.formats
    return about("time", NEW)


def worded(pattern, rng):
    """Picks one of each (a|b|c), innermost first. {n} is a number, {p} a name and {d} a date."""
    while found := re.search(r"\(([^()]*\|[^()]*)\)", pattern):
        pattern = pattern[: found.start()] + rng.choice(found[1].split("|")) + pattern[found.end() :]
    date = f"{rng.integers(1, 29)} {rng.choice(MONTHS)} 2021"
    return " ".join(pattern.format(n=rng.integers(2, 60), p=rng.choice(NAMES), d=date).split())


def standing(sheet, rng):
    """Each row's place among the targets, from 0 to 1, with ties in a random order."""
    y = sheet.target()
    return (rankdata(y + rng.normal(0, 1e-6, len(y))) - 0.5) / len(y)


def high_side(sheet):
    """The rows above the cut that splits the target most evenly."""
    y = sheet.target()
    return y > min(np.unique(y)[:-1], key=lambda cut: abs(np.mean(y > cut) - 0.5))


def rarer_side(sheet):
    high = high_side(sheet)
    return high if high.mean() < 0.5 else ~high


def in_rows(kinds, sheet, rows):
    text = sheet.roles.text
    return lambda f: f.kind in kinds and f.column == text and np.isin(f.rows, rows).mean() > 0.6


def plant_note(sheet, rng, way):
    """With one wording, only the rarer side of the target gets a note."""
    share, opening, *sides = way
    side = high_side(sheet) ^ (rng.random(len(sheet.texts)) < 0.03)
    rows = np.flatnonzero((rng.random(len(side)) < share) & (rarer_side(sheet) | (len(sides) > 1)))
    for row in rows:
        note = worded(sides[int(side[row]) % len(sides)], rng)
        sheet.texts[row] += opening + (note if opening.strip() else note[0].upper() + note[1:])
    return in_rows(("note", "phrase"), sheet, rows)


def plant_form(sheet, rng, way):
    _, change = way
    usual = int(np.median([len(text) for text in sheet.texts]))
    for row in np.flatnonzero(rarer_side(sheet) & (rng.random(len(sheet.texts)) < 0.95)):
        sheet.texts[row] = change(sheet.texts[row], usual)
    return about("form", sheet.roles.text)


plant_truncation = plant_form


def plant_order(sheet, rng, way):
    _, place, name = way
    order = np.argsort(place(standing(sheet, rng), rng), kind="stable")
    if name:
        sheet.put(NEW, [name.format(n) for n in np.argsort(order)], "number" if name[0].isdigit() else "text")
        return lambda finding: finding.kind in ("order", "column") and finding.column == NEW
    sheet.cells, sheet.honest = sheet.taken(order).cells, sheet.honest.taken(order)
    return lambda finding: finding.kind == "order"


def _priced(sheet, rng):
    """The target becomes a price of some thousands, in the same order."""
    y = (np.exp(0.6 * norm.ppf(standing(sheet, rng))) * 300).round() * 10
    for each in (sheet, sheet.honest):
        each.put(each.roles.target, y, "number")
        each.roles, each.numbers = Roles(each.roles.text, each.roles.target), True
    return y


def plant_derived(sheet, rng, way):
    how, detail = way
    y = _priced(sheet, rng)
    if how == "dates":
        unit, per, noise = detail
        first = np.datetime64("2019-01-01", unit) + rng.integers(900 if unit == "D" else 40_000, size=len(y))
        later = first + (y / per + rng.normal(0, noise, len(y))).round().astype(int)
        for name, days in (("opened", first), (NEW, later)):
            sheet.put(name, [str(day.astype("datetime64[s]")).replace("T", " ") for day in days], "date")
    elif how == "tiers":
        rates, fixed = detail
        tier = rng.integers(len(rates), size=len(y))
        sheet.put("plan", [f"plan {'ABCDEFGH'[n]}" for n in tier], "category")
        sheet.put(NEW, (y * np.array(rates)[tier] + fixed * tier).round(2), "number")
    else:
        cells = [worded(detail.replace("{v}", f"{v:.0f}").replace("{c}", f"{v:,.0f}"), rng) for v in y]
        sheet.put(NEW, [cell.replace("@", str(rng.integers(10**6))) for cell in cells], "text")
    return lambda f: f.kind in ("column", "target_in_text") and NEW in (f.column, *f.evidence)


def plant_near_target(sheet, rng, way):
    share, place, written = way
    y = _priced(sheet, rng)
    rows = np.flatnonzero(rng.random(len(y)) < share)
    for row in rows:
        sheet.texts[row] = insert(sheet.texts[row], worded(written(y[row], rng), rng), place, rng)
    return in_rows(("target_in_text", "phrase", "note"), sheet, rows)


def plant_rare_tag(sheet, rng, way):
    """In 2% of the rows, from the tenth of the target that is furthest from its mean."""
    tag, place = way
    y, at = sheet.target(), standing(sheet, rng)
    end = max(at < 0.1, at > 0.9, key=lambda rows: abs(y[rows].mean() - y.mean()))
    rows = rng.choice(np.flatnonzero(end), len(y) // 50, replace=False)
    for row in rows:
        sheet.texts[row] = insert(sheet.texts[row], worded(tag, rng), place, rng)
    return in_rows(("phrase", "note"), sheet, rows)


def plant_families(sheet, rng, way):
    families, share, tail = way
    count = len(sheet.texts)
    firsts = rng.choice(np.flatnonzero([len(text) > 25 for text in sheet.texts]), families, replace=False)
    sheet.cells = sheet.taken(np.append(np.arange(count), rng.choice(firsts, int(share * count)))).cells
    for row in range(count, len(sheet.texts)) if tail else ():
        sheet.texts[row] += " " + worded(tail, rng)
    return about("duplicates", sheet.roles.text)


def plant_template(sheet, rng, way):
    """One seller, whose targets are all at one end, wraps each text in the same words."""
    share, before, after = way
    y, at = sheet.target(), standing(sheet, rng)
    end = max(at < 0.15, at > 0.85, key=lambda rows: abs(y[rows].mean() - y.mean()))
    rows = rng.choice(np.flatnonzero(end), int(share * len(y)), replace=False)
    for row in rows:
        sheet.texts[row] = f"{worded(before, rng)} {sheet.texts[row]} {worded(after, rng)}".strip()
    return in_rows(("phrase", "duplicates", "note"), sheet, rows)
