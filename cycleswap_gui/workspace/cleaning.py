"""Edits to the cleaning, and its rules in words."""

from collections.abc import Iterable

from msgspec.structs import replace

from cycleswap_gui.workspace.data import Comparison, Condition, Kind, Roles
from cycleswap_gui.workspace.edits import replace_at, spliced
from cycleswap_gui.workspace.settings import Workspace

_EQUAL: dict[Comparison, str] = {"=": "is", "!=": "is not"}
_HOLDS: dict[Comparison, str] = {"contains": "contains", "lacks": "does not contain"}
_BLANK: dict[Comparison, str] = {"filled": "is not blank", "blank": "is blank"}
_SIZE: dict[Comparison, str] = {"<=": "is at most", "<": "is below", ">=": "is at least", ">": "is above"}
_TIME: dict[Comparison, str] = {
    ">=": "is on or after",
    ">": "is after",
    "<=": "is on or before",
    "<": "is before",
}
_WORDS: dict[Comparison, str] = {"min words": "has at least … words", "max words": "has at most … words"}
COMPARISONS: dict[Kind, dict[Comparison, str]] = {
    "number": _SIZE | _EQUAL | _BLANK,
    "date": _TIME | _EQUAL | _BLANK,
    "category": _EQUAL | _HOLDS | _BLANK,
    "text": _HOLDS | _WORDS | _EQUAL | _BLANK,
}
"""For each kind of column: the comparisons on offer, the usual one first, with their words."""


def takes_values(comparison: Comparison) -> bool:
    return comparison not in _BLANK


def new_rule(column: str, kind: Kind) -> Condition:
    return Condition(column, next(iter(COMPARISONS[kind])))


def is_complete(rule: Condition) -> bool:
    return bool(rule.column) and (not takes_values(rule.comparison) or any(map(str.strip, rule.values)))


def in_words(rule: Condition, title: str, kind: Kind, roles: Roles) -> str:
    """Such as: “price” is at most 500."""
    values = rule.values
    if rule.column == roles.target and rule.comparison in _EQUAL:
        values = tuple(dict.fromkeys(map(roles.class_name, values)))
    bare = rule.comparison in _SIZE | _WORDS or (kind in ("number", "date") and rule.comparison in _EQUAL)
    said = " or ".join(value.strip() if bare else f"“{value.strip()}”" for value in values)
    words = (_SIZE | _WORDS | _HOLDS | COMPARISONS[kind])[rule.comparison]
    return f"“{title}” {words.replace('…', said) if '…' in words else f'{words} {said}'}".strip()


def with_rule(w: Workspace, rule: Condition) -> Workspace:
    return replace_at(w, "source.cleaning.rules", tuple(dict.fromkeys((*w.source.cleaning.rules, rule))))


def without_rule(w: Workspace, index: int) -> Workspace:
    return replace_at(w, "source.cleaning.rules", spliced(w.source.cleaning.rules, index))


def with_left_out(w: Workspace, lines: Iterable[int], out: bool = True) -> Workspace:
    """Rows are named by their numbers in the file. Without `out`, they are put back."""
    now = set(w.source.cleaning.left_out)
    after = now.union(lines) if out else now.difference(lines)
    return replace_at(w, "source.cleaning.left_out", tuple(sorted(after)))


def _renaming(names: tuple[tuple[str, str], ...], old: str, new: str) -> tuple[tuple[str, str], ...]:
    """An empty name brings back the original."""
    new = " ".join(new.split()) or old
    return tuple(sorted((a, b) for a, b in (dict(names) | {old: new}).items() if a != b))


def with_column_name(w: Workspace, column: str, name: str) -> Workspace:
    return replace_at(w, "source.cleaning.names", _renaming(w.source.cleaning.names, column, name))


def with_class_name(w: Workspace, original: str, name: str, classes: tuple[str, ...]) -> Workspace:
    """Of two `classes`, the last is the one to find. It stays so, since a name must change no score."""
    roles = replace(w.roles, class_names=_renaming(w.roles.class_names, original, name))
    if len(classes) == 2 and roles != w.roles:
        renamed = w.roles.class_name(original) == classes[1]
        roles = replace(roles, sought=roles.class_name(original) if renamed else classes[1])
    return replace(w, roles=roles)
