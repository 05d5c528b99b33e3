"""The Leakage tab's studies."""

from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.studies.leakage.edits import (
    ruled,
    ruling_on,
    with_fix,
    with_hunt,
    without_fixes,
    without_hunt,
)
from cycleswap_gui.studies.leakage.hunting import hunt
from cycleswap_gui.studies.leakage.panels import Found, findings, so_far
from cycleswap_gui.studies.leakage.pricing import Price, price
from cycleswap_gui.studies.leakage.rules import broken_rules
from cycleswap_gui.studies.leakage.scanning import outcomes, scan

__all__ = [
    "Finding",
    "Found",
    "Price",
    "broken_rules",
    "findings",
    "hunt",
    "outcomes",
    "price",
    "ruled",
    "ruling_on",
    "scan",
    "so_far",
    "with_fix",
    "with_hunt",
    "without_fixes",
    "without_hunt",
]
