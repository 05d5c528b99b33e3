# ruff: noqa: E501
"""Leaks to plant in a real table, for `leaks.py`. All wordings are model-written.

A plant changes a sheet in place, and returns a test for the finding that reports it. WAYS has two banks:
one to develop the detector on, and one that was written before it and set aside.
"""

import html
import re
import textwrap
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm, rankdata

from cycleswap_gui.content import catalog
from cycleswap_gui.workspace import Cells, Format, Imported, Roles

# Lines for low, middle and high targets. {d} is a date, {n} a number and {p} a name.
LINES = (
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
)
NAMES = "Amara,Bo Chen,Carlos,Dina,Emeka,Fatima,Goran,Hana,Ivo,Jun Li,Kofi,Lena".split(",")
MONTHS = "January February March April May June July August September October".split()
STATEMENTS = ("Settled on {v} today.", "[{v}]", "Wert {v} Punkte", "=> {v}", "{v} was the result.")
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


def plant_phrase(sheet, rng, _way):
    lines, level = LINES[rng.integers(len(LINES))], thirds(sheet, rng)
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

    return is_it


def plant_target_in_text(sheet, rng, _way):
    form, place = rng.choice(STATEMENTS), rng.choice(["start", "middle", "end"])
    share = rng.choice([0.8, 0.3, 0.08])
    for row in np.flatnonzero(rng.random(len(sheet.texts)) < share):
        line = form.format(v=sheet.cells[sheet.roles.target][row].removesuffix(".0"))
        sheet.texts[row] = insert(sheet.texts[row], line, place, rng)
    return about("target_in_text", sheet.roles.text)


def plant_column(sheet, rng, _way):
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
    return about("column", NEW)


def plant_group_mean(sheet, rng, _way):
    y = sheet.target()
    groups = np.unique(rng.integers(len(y) // rng.choice([4, 20, 100]), size=len(y)), return_inverse=True)[1]
    sheet.put("branch", [f"b{group}" for group in groups], "category")
    sheet.put(NEW, (np.bincount(groups, y) / np.bincount(groups)).round(rng.choice([2, 6]))[groups], "number")
    return about("column", NEW)


def plant_duplicates(sheet, rng, _way):
    count, share, near = len(sheet.texts), rng.choice([0.15, 0.4]), rng.random() < 0.5
    sheet.cells = sheet.taken(np.append(np.arange(count), rng.choice(count, int(share * count), False))).cells
    for row in range(count, len(sheet.texts)) if near else ():
        sheet.texts[row] = (
            " ".join(word for word in sheet.texts[row].split() if rng.random() > 0.05) + " Thanks"
        )
    return about("duplicates", sheet.roles.text)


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


def plant_group(sheet, rng, _way):
    groups = rng.integers(len(sheet.texts) // rng.choice([15, 40]), size=len(sheet.texts))
    _recognisable(sheet, rng, groups)
    sheet.put(NEW, [f"g{group}" for group in groups], "category")
    return about("group", NEW)


def plant_time(sheet, rng, _way):
    days = rng.integers(720, size=len(sheet.texts))
    _recognisable(sheet, rng, days // 15)
    sheet.put(NEW, [str(np.datetime64("2020-01-01") + day) for day in days], "date")
    sheet.cells = {NEW: sheet.cells.pop(NEW)} | sheet.cells
    sheet.formats = {NEW: sheet.formats.pop(NEW)} | sheet.formats
    return about("time", NEW)


def worded(pattern, rng):
    """Picks one of each (a|b|c), innermost first. {n} is a number and {p} a name."""
    while found := re.search(r"\(([^()]*\|[^()]*)\)", pattern):
        pattern = pattern[: found.start()] + rng.choice(found[1].split("|")) + pattern[found.end() :]
    return " ".join(pattern.format(n=rng.integers(2, 60), p=rng.choice(NAMES)).split())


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


WAYS = {}
WAYS["development"] = {
    "note": (
        (0.5, " UPDATE: ",
         "(we|they|the shop|support) (refunded|returned|credited|took back) (it|the order|everything|my money) (after {n} days|last week|in the end|without a word|).",
         "(I|we|my sister|a friend) (reordered|bought|ordered|picked up) (another|two more|a spare|a second one) (after {n} days|last week|in the end|straight away|)."),
        (0.6, " ",
         "(later|afterwards|eventually|in the end|) (the buyer|the customer|this person|{p}) (complained|disputed the charge|asked for a refund|cancelled|escalated) (by phone|by email|twice|to the manager|)(.|!|.)"),
        (0.3, " ",
         "(account|file|ticket|case) (was|got|has been|is now) (frozen|suspended|flagged|written off) (by {p}|on review|after {n} days|yesterday|).",
         "(account|file|ticket|case) (was|got|has been|is now) (renewed|upgraded|extended|rewarded) (by {p}|on review|after {n} days|yesterday|)."),
        (0.4, "\n",
         "(rang|called|phoned|emailed) (them|the client|{p}) (and|but|then) (no answer|still angry|wants out|not happy|gave up), (closing|passing on|will retry|left message). (Voucher|Apology|Credit) (sent|offered|declined)."),
    ),
    "form": (
        ("lower case", lambda t, _: t.lower() if t != t.lower() else t.upper()),
        ("curly quotes", lambda t, _: "“" + t.replace("'", "’") + "”"),
        ("two spaces", lambda t, _: t.replace(" ", "  ", 3)),
        ("cut short", lambda t, usual: t[: usual // 2]),
    ),
    "order": (
        ("sorted", lambda at, _: at, ""),
        ("a number follows", lambda at, rng: at + rng.normal(0, 0.1, len(at)), "1{:05}"),
        ("a code follows", lambda at, _: -at, "ID{:05}"),
    ),
    "derived": (
        ("dates", ("D", 50, 0)),
        ("tiers", ((0.02, 0.05, 0.2), 0)),
        ("inside", "https://shop.example/(item|offer)/@?p={v}"),
    ),
    "near_target": (
        (0.3, "end", lambda v, _: f"(Asking|Want|Yours for) {v / 1000:.1f}k."),
        (0.2, "middle", lambda v, rng: f"It was ${round(v * rng.uniform(1.05, 1.25), -1):,.0f}."),
    ),
    "rare_tag": (("[held]", "start"), ("Passed to desk {n}.", "end"), ("ARCHIVED", "end")),
    "families": ((20, 0.5, ""), (5, 0.3, "(Thanks|Cheers|Bye)")),
    "template": (
        (0.06, "Welcome to Northgate Traders!", "We open at {n} past nine. All goods are checked twice. Ask for {p}."),
    ),
}  # fmt: skip
WAYS["blind"] = {
    "note": (
        (0.4, " Edit - ",
         "(so|well|ok|turns out|) (the bank|my card company|head office|their lawyer|the ombudsman) (reversed|blocked|is investigating|threw out|froze) (the payment|our booking|the whole deal|that transaction) (this morning|on Friday|{n} weeks on|at last|)(.|...|!)",
         "(so|well|ok|turns out|) (my boss|our neighbour|the in-laws|half the team|{p}) (signed up|joined|booked|subscribed|came along) (as well|too|on my advice|for next year) (this morning|on Friday|{n} weeks on|at last|)(.|...|!)"),
        (0.7, " ",
         "(compensation|a goodwill payment|a partial rebate|store credit|an apology letter) (has been|was|will be|is being) (authorised|issued|posted|arranged|agreed) (by {p}|under clause {n}|following mediation|by the duty supervisor|)."),
        (0.25, " ",
         "(our|the) (auditor|inspector|analyst|committee|panel) (downgraded|struck off|demoted|delisted|blacklisted) (this entry|the record|it|the submission) (in round {n}|at the quarterly meeting|on appeal|unanimously|).",
         "(our|the) (auditor|inspector|analyst|committee|panel) (shortlisted|showcased|commended|certified|endorsed) (this entry|the record|it|the submission) (in round {n}|at the quarterly meeting|on appeal|unanimously|)."),
        (0.5, " // ",
         "(cust|client|acct holder|caller) (churned|lapsed|walked|did not renew|went elsewhere) (wk {n}|q3|post trial|b4 xmas|) (- no save offer|- save failed|, chased x2|, per {p}|)"),
        (0.4, " ",
         "(后来|随后|最终|事后|)(客服|经理|平台|中介|业主)(已经|已|又|)(撤回|取消|驳回|下架|冻结)了(申请|订单|合同|这条记录)(。|！)",
         "(后来|随后|最终|事后|)(客服|经理|平台|中介|业主)(已经|已|又|)(批准|续签|加推|置顶|表彰)了(申请|订单|合同|这条记录)(。|！)"),
        (0.6, "\n\n",
         "(Dear guest|Hello|Hi there|Good afternoon), (we regret|we apologise for|please forgive|we are looking into) (the trouble|what happened|this lapse|these shortcomings). (Kindly|Please|Do) (contact|write to|ring) (our desk|{p}|guest relations) (so we can make amends|for reimbursement|at your convenience)."),
        (0.15, " Nachtrag: ",
         "(Vertrag|Auftrag|Konto|Vorgang) (wurde|ist|bleibt) (gekündigt|storniert|gesperrt|abgelehnt) (seit Montag|nach {n} Tagen|durch {p}|endgültig|).",
         "(Vertrag|Auftrag|Konto|Vorgang) (wurde|ist|bleibt) (verlängert|bestätigt|freigegeben|prämiert) (seit Montag|nach {n} Tagen|durch {p}|endgültig|)."),
    ),
    "form": (
        ("Title Case", lambda t, _: t.title() if t.title() != t else t.replace("，", ",") + " ;"),
        ("space before marks", lambda t, _: re.sub(r"\s*([.,!?，。+])", r" \1", t) + " ."),
        ("no punctuation", lambda t, _: re.sub(r"[^\w\s]", "", t)),
        ("cut with dots", lambda t, usual: t[: int(0.7 * usual)] + "…"),
        ("markup", lambda t, _: html.escape(t).replace("\n", "<br>") + "<br>"),
        ("hard spaces", lambda t, _: t.replace(" ", "\u00a0", 2) if " " in t else "\u3000".join([t[:4], t[4:]])),
        ("wrapped lines", lambda t, usual: "\r\n".join(textwrap.wrap(t, max(8, usual // 4)))),
        ("first words only", lambda t, usual: textwrap.shorten(t, usual // 3, placeholder="") or t[: usual // 3]),
    ),
    "order": (
        ("sorted downwards", lambda at, _: -at, ""),
        ("roughly sorted", lambda at, rng: at + rng.normal(0, 0.12, len(at)), ""),
        ("sorted within three files", lambda at, rng: at + rng.integers(3, size=len(at)), ""),
        ("a case number follows", lambda at, rng: at + rng.normal(0, 0.05, len(at)), "case-2021/{}-X"),
        ("a key in hexadecimal follows", lambda at, _: at, "k{:04x}"),
        ("a number in blocks", lambda at, rng: (at * 5 // 1 * 3 % 5) + rng.random(len(at)), "77{:04}"),
    ),
    "derived": (
        ("dates", ("D", 100, 2)),
        ("tiers", ((0.01, 0.03, 0.08, 0.15, 0.4), 0)),
        ("inside", "www.listings.example/@/(flat|room|house|studio)-{v}-usd.html"),
        ("dates", ("h", 10, 0)),
        ("tiers", ((0.1, 0.012, 0.05), 90)),
        ("inside", "(Bargain|Must see|New in|Top pick) no. {n} - {c} (ono|firm|all in|)"),
        ("inside", "img_@_{v}x(a|b|c).jpg"),
    ),
    "near_target": (
        (0.15, "start", lambda v, _: f"{v / 1000:.1f}K (firm|obo|cash|)"),
        (0.25, "end", lambda v, rng: f"(Down from|Reduced from|Originally) €{round(v * rng.uniform(1.1, 1.4), -2):,.0f}."),
        (0.1, "middle", lambda v, _: f"(About|Roughly|Around|Some) {v / 1000:.0f} grand."),
        (0.3, "end", lambda v, _: f"Deposit {v / 10:.0f} (due|upfront|on signing)."),
        (0.2, "middle", lambda v, _: f"(Total|Sum|Comes to) {v:,.0f} kr.".replace(",", " ")),
        (0.08, "end", lambda v, rng: f"(Offers over|No less than|Bids from) {v * rng.uniform(0.85, 0.97):.0f}"),
    ),
    "rare_tag": (
        ("<esc>", "end"), ("RECALLED -", "start"), ("Moved to tray {n}.", "end"), ("【已处理】", "start"),
        ("~wdn~", "start"), ("see ledger", "end"), ("#q{n}", "end"),
    ),
    "families": ((8, 0.4, ""), (30, 0.6, "(ref|no.) {n}"), (3, 0.25, ""), (12, 1.0, "(!|!!|x|:D)")),
    "template": (
        (0.05, "*** HARBOUR & SONS, trusted since 1982 ***", "Finance available. Call {p} on line {n}. Terms apply, see our site."),
        (0.1, "", "Posted through QuickLister Pro. Browse our {n} other entries. Same day replies, (seven|six) days a week."),
        (0.03, "Stock no. {n}. Presented by the Meridian Group, your partner for quality.", ""),
    ),
}  # fmt: skip
EARLIER = dict.fromkeys(
    ("phrase", "target_in_text", "column", "group_mean", "duplicates", "group", "time"), (None,)
)
"""Kinds whose plants the detector was first built on."""
