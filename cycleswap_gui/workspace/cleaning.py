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
    """Does this comparison need a value? Only "is blank" and "is not blank" do not."""
    return comparison not in _BLANK


def new_rule(column: str, kind: Kind) -> Condition:
    """A rule for this column, with the usual comparison for its kind and no value yet."""
    return Condition(column, next(iter(COMPARISONS[kind])))


def is_complete(rule: Condition) -> bool:
    """Has the rule a column, and a value if it needs one?"""
    if not rule.column:
        return False
    return not takes_values(rule.comparison) or any(value.strip() for value in rule.values)


def _values_in_words(rule: Condition, kind: Kind, roles: Roles) -> str:
    """A rule's values, joined by "or". Numbers and dates stand bare, and other values in quotation marks."""
    values = rule.values
    if rule.column == roles.target and rule.comparison in _EQUAL:
        values = tuple(dict.fromkeys(map(roles.class_name, values)))
    compares_sizes = rule.comparison in _SIZE or rule.comparison in _WORDS
    if compares_sizes or (kind in ("number", "date") and rule.comparison in _EQUAL):
        return " or ".join(value.strip() for value in values)
    return " or ".join(f"“{value.strip()}”" for value in values)


def in_words(rule: Condition, title: str, kind: Kind, roles: Roles) -> str:
    """A rule in words, such as: “price” is at most 500. `title` and `kind` are those of its column."""
    values = _values_in_words(rule, kind, roles)
    # The rule may have been written while its column was read as another kind.
    comparison = (_SIZE | _WORDS | _HOLDS | COMPARISONS[kind])[rule.comparison]
    if "…" in comparison:
        return f"“{title}” {comparison.replace('…', values)}"
    return f"“{title}” {comparison} {values}".strip()


def with_rule(w: Workspace, rule: Condition) -> Workspace:
    """A copy with this rule after the others, unless it is there already."""
    return replace_at(w, "source.cleaning.rules", tuple(dict.fromkeys((*w.source.cleaning.rules, rule))))


def without_rule(w: Workspace, index: int) -> Workspace:
    """A copy without the rule at `index`."""
    return replace_at(w, "source.cleaning.rules", spliced(w.source.cleaning.rules, index))


def with_left_out(w: Workspace, lines: Iterable[int], out: bool = True) -> Workspace:
    """A copy in which the rows with these numbers in the file are left out or, without `out`, put back."""
    now = set(w.source.cleaning.left_out)
    after = now.union(lines) if out else now.difference(lines)
    return replace_at(w, "source.cleaning.left_out", tuple(sorted(after)))


def _renaming(names: tuple[tuple[str, str], ...], old: str, new: str) -> tuple[tuple[str, str], ...]:
    """The (original, shown) pairs of `names`, with `old` shown as `new`. An empty name brings back the original."""
    shown_as = dict(names)
    shown_as[old] = " ".join(new.split()) or old
    return tuple(sorted((original, shown) for original, shown in shown_as.items() if original != shown))


def with_column_name(w: Workspace, column: str, name: str) -> Workspace:
    """A copy in which a column is shown under another name."""
    return replace_at(w, "source.cleaning.names", _renaming(w.source.cleaning.names, column, name))


def with_class_name(w: Workspace, original: str, name: str, classes: tuple[str, ...]) -> Workspace:
    """A copy in which the class `original` is shown as `name`.

    `classes` are the classes' names before the change. If there are two, F1 is about the last of them. That class
    is recorded in the roles, so that a new name changes no score.
    """
    roles = replace(w.roles, class_names=_renaming(w.roles.class_names, original, name))
    if len(classes) == 2 and roles != w.roles:
        renamed = w.roles.class_name(original) == classes[1]
        roles = replace(roles, sought=roles.class_name(original) if renamed else classes[1])
    return replace(w, roles=roles)
