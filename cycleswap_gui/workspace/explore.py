"""The Explore tab's settings."""

from cycleswap_gui.workspace.base import Frozen


class Explore(Frozen, frozen=True):
    """What is undone and saved."""


class ExploreLooking(Frozen, frozen=True):
    """What is only selected on screen."""
