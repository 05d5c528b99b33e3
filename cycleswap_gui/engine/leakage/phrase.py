"""Status lines, tags, datelines and notes: repeated phrases that explain what the rest of the text cannot."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.leakage.context import LeakContext, reduction
from cycleswap_gui.engine.leakage.families import FULL, Candidate, Family, families
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.leakage.group import or_split
from cycleswap_gui.engine.leakage.note import OWN_WORDS
from cycleswap_gui.engine.leakage.patterns import shown
from cycleswap_gui.engine.leakage.stamps import Miner
from cycleswap_gui.engine.leakage.tokens import NUMBER, Stream
from cycleswap_gui.engine.table import Column, Mask
from cycleswap_gui.panel.wording import capital, clipped, percent
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix

FAINT, REVIEW = (claims.margin(1, np.inf, tried) ** 2 for tried in (100, 20_000))
"""Squared z-scores that are more than luck among the few phrases of a rare form, and among all."""
LEAK = 2.25 * REVIEW
APART_LOCAL, STRONG_LOCAL = 0.1, 0.35
"""Shares of the misses, in the rows that hold the phrases."""
STANDS_OUT = 2.5
"""A bare word must be worth this many times the third best."""
TEMPLATED = 0.4
"""If more of the other words than this stand in repeated runs, repeating is nothing special in this text."""
FEW_LINES = 5
"""A system has a few lines to choose from, and authors have many."""
MOST_FINDINGS = 3
FEWEST_ROWS, MANY_ROWS = 10, 30
LABEL_MARKS = frozenset("[]<>{}|#*=_:：【】")
OUTCOME_WORDS = frozenset(
    {"sold", "refunded", "hired", "rejected", "approved", "cancelled", "resolved", "closed", "promoted"}
)

Form = Literal["stamped", "apart", "ordinary"]
"""Written by a system; fixed wording amid free text, which an author could also use; like the rest of the text."""


def _live(context: LeakContext, column: Column, miner: Miner) -> Mask:
    """A long text that is repeated with the same target counts once."""
    targets = np.unique(context.problem.y[context.rows], return_inverse=True)[1]
    keys = context.codes(column) * len(context.rows) + targets
    live = miner.stream.lengths < 30
    live[distinct_places(keys)] = True
    return live


def _is_capitals(token: str) -> bool:
    return len(token) > 2 and token.isupper()


def _is_labelled(each: Candidate, stream: Stream, outside: Mask) -> bool:
    """It has a bracket or a colon, or opens in capitals, and most of the texts have that nowhere else."""
    tests: list[Callable[[str], bool]] = [mark.__eq__ for mark in LABEL_MARKS.intersection(each.stamp.parts)]
    tests += ["(".__eq__] * (each.stamp.parts[0] + each.stamp.parts[-1] == "()")
    tests += [_is_capitals] * any(map(_is_capitals, each.stamp.words[:1]))
    return any(
        len(np.unique(stream.owners[stream.each(test) & outside])) < 0.7 * stream.size for test in tests
    )


def _is_dated(each: Candidate, stream: Stream) -> bool:
    """It has a year and another number, or three numbers in a row."""
    places = [n for n, part in enumerate(each.stamp.parts) if part == NUMBER]
    values = stream.values[each.stamp.cuts[places]]
    year = ((values >= 1950) & (values <= 2100)).all(axis=1).any()
    joined = any(f"{NUMBER}{mark}{NUMBER}{mark}{NUMBER}" in "".join(each.stamp.parts) for mark in "-/")
    return len(each.stamp.words) > 1 and (joined or (len(places) > 1 and bool(year)))


def _form(miner: Miner, family: Family) -> tuple[Form, str]:
    """And the evidence for it, as a sentence."""
    members, stream, outside = family.members, miner.stream, np.ones(len(miner.ids), bool)
    for each in members:
        outside[each.stamp.tokens()] = False
    rest = outside & stream.is_word
    ordinary: tuple[Form, str] = "ordinary", "It may be useful information, and not a leak."
    added = (np.bincount(stream.owners[rest], minlength=stream.size)[family.rows] > 0).mean() > 0.5
    if not added:
        return ordinary

    def most(test: Callable[[Candidate], object]) -> bool:
        passed = [bool(test(each)) for each in members]
        return bool(np.average(passed, weights=[len(each.rows) for each in members]) > 0.8)

    elsewhere = np.bincount(miner.spellings, outside)
    own = most(lambda each: (elsewhere[miner.spellings[each.stamp.cuts[:-1, 0]]] < len(each.rows) / 4).any())
    if not any(each.whole or (own and each.place != "anywhere" and each.stamp.parts[1:]) for each in members):
        return ordinary
    several, share = len(members) > 1, family.worth.share
    fixed = most(lambda each: len(each.stamp.parts) > 2 or each.place != "anywhere")
    closing = members[0].place == "end" and len(family.rows) >= FULL * stream.size
    if fixed and several and most(lambda each: OUTCOME_WORDS & {word.lower() for word in each.stamp.words}):
        return "stamped", "It names an outcome, so it was probably added after the outcome."
    if most(lambda each: _is_labelled(each, stream, outside)):
        return "stamped", "It has the form of a tag or a label, unlike the rest of the text."
    if fixed and closing and 1 < len(members) <= FEW_LINES and share >= 0.6:
        return "stamped", "Nearly every text ends with one of these few lines."
    if fixed and (miner.repeated & rest).sum() < TEMPLATED * rest.sum():
        if most(lambda each: _is_dated(each, stream)):
            return "stamped", "It is a fixed line with a date."
        if own and members[0].whole and len(members[0].stamp.parts) > 1 and several and share >= 0.15:
            return "stamped", "These fixed lines have words that the rest of the text does not use."
        if own or most(lambda each: len(each.stamp.words) > 3):
            return "apart", "The same words repeat exactly, but the rest of the text varies."
    return ordinary


def _is_notable(family: Family, form: Form, usual: float) -> bool:
    (strength, local, _), lead = family.worth, family.members[0]
    if len(family.rows) < FEWEST_ROWS:
        return False
    if form != "ordinary":
        # Few phrases are long or keep to one end of the texts, so few of those can be lucky.
        long = len(lead.stamp.parts) > 4 and not lead.stamp.parts[-1].isalpha()
        rare = (long or lead.place != "anywhere") and lead.telling >= 1.5 * FAINT
        return local >= APART_LOCAL and strength >= (FAINT if rare else REVIEW)
    if lead.whole:
        return local >= STRONG_LOCAL and strength >= REVIEW
    return local >= 2 * APART_LOCAL and strength >= max(2 * REVIEW, STANDS_OUT * usual)


def _is_telling_tag(miner: Miner, family: Family) -> bool:
    """A line of its own, at one end of rows that share an extreme target. The rest of the text may say the same."""
    lead = family.members[0]
    telling = lead.telling >= max(1.5 * REVIEW, 0.8 * len(lead.rows)) and len(lead.rows) >= 2 * FEWEST_ROWS
    return telling and lead.whole and lead.place != "anywhere" and miner.is_distinct(lead.stamp)


def _opens_remarks(stream: Stream, family: Family) -> bool:
    """Is it only a sign, such as ">>", with words of their own after it? Then removing the sign would leave the leak."""
    if any(each.stamp.words or each.place != "anywhere" for each in family.members):
        return False
    starts, signs = np.full(stream.size, len(stream.ids)), [each.stamp.cuts[0] for each in family.members]
    np.minimum.at(starts, stream.owners[np.concatenate(signs)], np.concatenate(signs))
    return stream.own_share(np.arange(len(stream.ids)) >= starts[stream.owners]) >= OWN_WORDS


def _finding(
    context: LeakContext, column: Column, miner: Miner, family: Family, form: Form, why: str
) -> Finding:
    (strength, local, share), rows, read = family.worth, family.rows, context.is_read(column)
    leak = form == "stamped" and strength >= LEAK and local >= STRONG_LOCAL and read
    weight = (0.5 * local if form == "ordinary" else 0.42 + local) * min(1, strength / LEAK) ** 0.25
    weight *= 0.7 if form == "ordinary" and len(family.members) > FEW_LINES else 1
    weight *= min(1, len(rows) / MANY_ROWS) ** 0.5
    texts = column.values[context.rows].tolist()
    phrases = tuple(dict.fromkeys(miner.phrase(each.stamp, texts) for each in family.members))
    evidence = tuple(dict.fromkeys(map(shown, phrases)))
    lead = clipped(evidence[0], 45)
    what, s = (f"“{lead}”", "s") if len(evidence) == 1 else (f"Lines such as “{lead}”", "")
    summary = f"{what} reduce{s} a quick model's error by {percent(reduction(share))}."
    if share < 0.1:
        effect = f"a quick model's error by {percent(reduction(local))}"
        summary = f"{what} {'is' if s else 'are'} in {context.count(rows)} rows, and reduce{s} {effect} in those rows."
    if not _is_notable(family, form, 0):
        count, target = context.count(family.members[0].rows), context.problem.target.title
        summary = (
            f"{capital(count)} rows with “{lead}” have similar values of “{target}”, far from the average."
        )
        weight, why = 0.4, f"{why} The rest of the text predicts these rows about as well."
    where = {"start": "at the start of", "end": "at the end of", "anywhere": "in"}[family.members[0].place]
    detail = (
        f"This phrase is {where} “{column.title}”, in {percent(len(rows) / len(texts))} of the rows. {why}"
    )
    examples = [each.rows[n] for n in range(2) for each in family.members[:5]]
    return Finding(
        "phrase",
        "leak" if leak else "review",
        evidence,
        summary,
        detail + ("" if read else " No model reads this column yet."),
        min(weight, 0.95) * (1 if read else 0.5),
        column.name,
        context.rows[list(dict.fromkeys([*examples, *rows]))],
        Fix("cut" if _opens_remarks(miner.stream, family) else "strip", column.name, phrases),
        subject=min(evidence),
    )


def _in_column(context: LeakContext, column: Column, progress: Progress) -> list[Finding]:
    """Outside the models' own text, only what stands apart and is strong is worth a look."""
    miner = Miner(context.stream(column, progress))
    weighed = families(context.evened, column, miner, _live(context, column, miner), progress)
    bare = sorted((each.worth.strength for each in weighed if not each.members[0].whole), reverse=True)
    found: list[tuple[Finding, Form]] = []
    for family in weighed:
        progress("Testing phrases", 1)
        is_tag = column in context.live and _is_telling_tag(miner, family)
        if family.worth.strength < FAINT and not is_tag:
            continue
        form, why = _form(miner, family)
        strong = context.is_read(column) or (family.worth.local >= 0.5 and family.worth.strength >= 2 * LEAK)
        is_line = form == "stamped" or (form == "apart" and len(family.members[0].stamp.parts) > 1)
        wanted = column in context.live or (is_line and strong)
        is_tag &= form == "stamped" or (form == "apart" and miner.is_finished(family.members[0].stamp))
        if wanted and (is_tag or _is_notable(family, form, [*bare, 0, 0, 0][2])):
            finding = _finding(context, column, miner, family, form, why)
            tokens = np.concatenate([each.stamp.tokens() for each in family.members])
            found.append((or_split(context, finding, miner.stream, tokens, progress), form))
    found.sort(key=lambda each: each[0].seriousness, reverse=True)
    ordinary = [finding for finding, form in found if form == "ordinary"]
    return [finding for finding, _ in found if finding not in ordinary[2:]][:MOST_FINDINGS]


def check(context: LeakContext, read: bool, progress: Progress) -> CheckResult:
    columns = [
        c
        for c in context.part(read)
        if c in context.texts or (c.kind == "text" and context.stream(c, progress).lengths.max() >= 2)
    ]
    found = [each for column in columns for each in _in_column(context, column, progress)]
    found = [each for each in found if read or each.kind == "phrase"]
    return CheckResult(found, "No repeated phrase adds much to what the rest of the text predicts.")
