"""The Leakage tab's settings."""

from cycleswap_gui.workspace.base import Frozen


class Leakage(Frozen, frozen=True):
    """What is undone and saved."""


class LeakageLooking(Frozen, frozen=True):
    """What is only selected on screen."""
