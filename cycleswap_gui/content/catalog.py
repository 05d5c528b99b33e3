"""The built-in data sets' cards and presets, from `data/datasets/NAME.json`."""

from functools import cache

import msgspec
from msgspec.structs import replace

from cycleswap_gui import assets
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Frozen, Generated, HardCase, Imported, Roles, Source, TypedText, Workspace
from cycleswap_gui.workspace.models import LADDER, TUNED, Split

LECTURE = "cycleswap"
SELLERS = "sellers"
DESCRIPTIONS = "descriptions"
"""The training text of the model that prices a typed bicycle. No menu lists it."""
NAMES = (LECTURE, SELLERS, "hotels", "applications", "wire", "trap", "products")
"""The data sets that a user can open, in the menu's order."""


class Rule(Frozen, frozen=True):
    """One rule of a generated world, shown as a slider. A unit of "%" shows 0.3 as 30%."""

    key: str
    id: str
    """Of its slider, for lessons."""
    label: str
    help: str
    default: float
    low: float
    high: float
    step: float
    unit: str = ""


class DatasetCard(Frozen, frozen=True):
    """All that the app knows of a built-in data set, apart from its rows."""

    title: str
    noun: str
    """What the rows are, in the plural."""
    teaches: str
    generated: bool
    """Rules write its rows. Otherwise they are real data."""
    preset: Workspace
    """The roles, models and settings that it opens with."""
    rules: tuple[Rule, ...] = ()
    truth: str = ""
    """What revealing the hidden columns shows, such as "the true condition"."""
    credit: str = ""
    rules_from: str = ""
    """Another data set, whose rules this one shares."""


@cache
def card(name: str) -> DatasetCard:
    """Return the card of the built-in data set with this name."""
    if name not in (*NAMES, DESCRIPTIONS):
        raise UserError(f"There is no built-in data set called “{name}”.", f"Choose from {', '.join(NAMES)}.")
    found = msgspec.json.decode(assets.data(f"datasets/{name}.json").read_bytes(), type=DatasetCard)
    return replace(found, rules=card(found.rules_from).rules) if found.rules_from else found


def is_generated(source: Source) -> bool:
    """Return whether rules wrote the rows. Some built-in data is real, although its source is a `Generated`."""
    return isinstance(source, Generated) and card(source.dataset).generated


def credit_of(source: Source) -> str:
    """Return the sentence that says who made a built-in data set, if it has one."""
    return card(source.dataset).credit if isinstance(source, Generated) else ""


def lecture() -> Workspace:
    """Return the workspace that the app opens with: the lecture's data and models."""
    return card(LECTURE).preset


class _HardCases(Frozen, frozen=True):
    """The file of built-in hard cases."""

    labels: str
    """Says how the cases were labelled."""
    cases: tuple[HardCase, ...]


@cache
def _shipped_cases() -> tuple[HardCase, ...]:
    """Return the built-in hard cases."""
    return msgspec.json.decode(assets.data("lexicons/hard-cases.json").read_bytes(), type=_HardCases).cases


def hard_cases(w: Workspace) -> tuple[HardCase, ...]:
    """Return the sentences to test scorers on: the user's edited list, or else the built-in one."""
    return _shipped_cases() if w.hard_cases is None else w.hard_cases


def rules_of(source: Generated) -> dict[str, float]:
    """Return the value of every rule of a data set by its key: as the user set it, or else its default."""
    return {rule.key: rule.default for rule in card(source.dataset).rules} | dict(source.rules)


def check(source: Source) -> None:
    """Raise a ValueError if a source from a file or a lesson does not fit its table, or has an impossible rule."""
    if isinstance(source, Imported):
        if len(source.formats) != len(source.cells.names):
            raise ValueError("it was made for a table with other columns")
        return
    rules = {rule.key: rule for rule in card(source.dataset).rules}
    for key, value in source.rules:
        if key not in rules or not rules[key].low <= value <= rules[key].high:
            raise ValueError(f"the rule “{key}” cannot be {value:g}")


def with_rule(source: Generated, rule: Rule, value: float) -> Generated:
    """Return the source with this value for a rule. A default is not stored, so setting it again leaves no change."""
    rules = {key: old for key, old in source.rules if key != rule.key}
    if value != rule.default:
        rules[rule.key] = value
    return replace(source, rules=tuple(sorted(rules.items())))


def for_table(source: Imported, roles: Roles) -> Workspace:
    """Return the workspace that a user's table opens with: the usual models, from the baseline up, and a split."""
    return Workspace(
        source,
        roles,
        LADDER,
        draft=replace(TUNED, sentiment=True, length=True, picked=5),
        split=Split("stratified", copies_together=True),
        never_negative=True,
        tuned=True,
        typed=TypedText("Not bad at all, but the delivery was VERY slow!"),
    )
