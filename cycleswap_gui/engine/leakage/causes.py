"""One cause is one finding: of those that say the same, only the one with the best fix stays."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.engine.leakage.fixes import cleaner
from cycleswap_gui.engine.leakage.group import FEWEST_GROUPS
from cycleswap_gui.engine.table import Table, coded, sampled

EXAMPLES, MOST = 40, 0.7
FEW_LINES = 8


def _texts(table: Table, finding: Finding) -> list[str]:
    return table[finding.column].values[sampled(finding.rows, EXAMPLES)].tolist()


def _removes(table: Table, other: Finding, one: Finding) -> bool:
    """After the other's fix, is `one` gone from most of its texts?"""
    first, second = (each.fix and cleaner(each.fix) for each in (other, one))
    if not first or not second or "proxy" in (one.kind, other.kind):
        return False
    return bool(np.mean([not second.spans(first.without(text)) for text in _texts(table, one)]) >= MOST)


def _cuts(finding: Finding) -> bool:
    return finding.fix is not None and finding.fix.action == "cut"


def _is_fixed_lines(table: Table, note: Finding, phrase: Finding) -> bool:
    """Does stripping a few phrases take most of most notes? Then no cut is needed."""
    few = len(phrase.evidence) <= FEW_LINES and len(phrase.rows) >= 0.8 * len(note.rows)
    paired = few and (note.kind, phrase.kind, note.column) == ("note", "phrase", phrase.column)
    cut, strip = (cleaner(each.fix) if paired and each.fix else None for each in (note, phrase))
    if not cut or not strip or _cuts(phrase):
        return False
    kept = np.array([(len(t), len(strip.without(t)), len(cut.without(t))) for t in _texts(table, note)]).T
    return bool(np.mean(kept[0] - kept[1] >= MOST * (kept[0] - kept[2])) >= 0.5)


def _precedence(finding: Finding) -> int:
    """A note's fix takes all that is in the note. A phrase of signs alone is a format, unless it opens a note."""
    order = ("note", "target_in_text", "phrase", "form", "duplicates")
    if finding.kind == "phrase" and not _cuts(finding) and not any(map(str.isalpha, finding.evidence[0])):
        return len(order)
    sure = finding.kind == "duplicates" and finding.verdict == "leak"
    return order.index(finding.kind) if finding.kind in order and not sure else -1


def _same_groups(table: Table, *names: str) -> bool:
    """Do the two columns name the same groups, as a host's number and the address of the host's page do?"""
    a, b = (coded(table[name])[1] for name in names)
    sizes = a.max() + 1, b.max() + 1
    pairs = len(np.unique(a * sizes[1] + b))
    return bool(min(sizes) >= FEWEST_GROUPS and max(sizes) <= 0.9 * len(a) and pairs <= 1.25 * min(sizes))


def _repeats(table: Table, one: Finding, other: Finding, read: Collection[str]) -> bool:
    if not one.column or not other.column or "too_good" in (one.kind, other.kind):
        return False
    if one.column != other.column:
        return (
            one.column not in read
            and one.verdict == "review"
            and _same_groups(table, one.column, other.column)
        )
    if one.column not in read:
        return "time" not in (one.kind, other.kind)
    if other.fix and other.fix.action == "drop":
        return one.kind not in ("time", "proxy") and other.weight > 0.7
    if other.kind == "duplicates" and other.groups is not None:  # the phrases of a few copied texts
        return one.kind != "proxy" and len(np.unique(other.groups[one.rows])) < len(one.rows) / 5
    if one.kind == "duplicates":  # a template makes its texts alike
        return bool(np.isin(one.rows, other.rows).mean() >= MOST and len(other.rows) < MOST * len(table))
    return _is_fixed_lines(table, one, other) or _removes(table, other, one)


@cached
def distinct(table: Table, found: tuple[Finding, ...], read: tuple[str, ...]) -> tuple[Finding, ...]:
    """`read` names the columns that models read. A finding that stands for a leak becomes one."""

    def key(each: Finding) -> tuple[float, ...]:
        if each.column in read and not (each.kind == "column" and each.verdict == "leak"):
            return (
                any(_is_fixed_lines(table, each, other) for other in found),
                _precedence(each),
                -each.weight,
            )
        return -1, each.verdict != "leak", each.kind not in ("group", "target_in_text"), -each.weight

    kept: list[Finding] = []
    for each in sorted(found, key=key):
        place = next((n for n, other in enumerate(kept) if _repeats(table, each, other, read)), None)
        if place is None:
            kept.append(each)
        elif (each.verdict, kept[place].verdict) == ("leak", "review") and kept[place].column == each.column:
            kept[place] = replace(kept[place], verdict="leak", weight=each.weight)
    limited = [each for each in kept if each.fix and each.fix.limit]

    def is_ending(one: Finding) -> bool:
        """Only the texts that were not cut off have their endings."""
        doubtful = one.kind in ("note", "phrase") and one.verdict == "review"
        return doubtful and any(each.column == one.column and _removes(table, each, one) for each in limited)

    return tuple(each for each in kept if not is_ending(each))
