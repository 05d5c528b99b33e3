"""What a check reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cycleswap_gui.engine.table import Indices
from cycleswap_gui.workspace.leakage import Check, Fix

QUESTION = "Would you know this when the model is used?"


@dataclass(frozen=True, eq=False)
class Finding:
    kind: Check
    verdict: Literal["leak", "review"]
    evidence: tuple[str, ...]
    """Phrases or column names."""
    summary: str
    """One short sentence."""
    detail: str
    weight: float
    """From 0 to 1: orders findings that have the same verdict."""
    column: str
    rows: Indices
    """The table's rows that show it, the clearest first."""
    fix: Fix | None = None
    question: str = QUESTION
    """A "no" means that the score is too good. Empty if there is nothing to ask."""
    subject: str = ""
    """Tells it from other findings of this kind in this column."""
    groups: Indices | None = None
    """For each of the table's rows: its group, or its family of copies. -1 where it was not looked at."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.kind, self.column, self.subject

    @property
    def seriousness(self) -> tuple[bool, float]:
        return self.verdict == "leak", self.weight

    @property
    def message(self) -> str:
        return " ".join(filter(None, [self.summary, self.detail, self.question * (self.verdict == "review")]))


@dataclass(frozen=True, eq=False)
class CheckResult:
    """`reason` says what was tested if nothing was found, or why the check does not apply."""

    findings: Sequence[Finding]
    reason: str
    applies: bool = True

    @property
    def status(self) -> Literal["found", "passed", "not applicable"]:
        return "found" if self.findings else "passed" if self.applies else "not applicable"

    def __add__(self, other: "CheckResult") -> "CheckResult":
        """With the same check's result for more columns."""
        return CheckResult([*self.findings, *other.findings], self.reason, self.applies)


def not_applicable(reason: str) -> CheckResult:
    return CheckResult((), reason, applies=False)
