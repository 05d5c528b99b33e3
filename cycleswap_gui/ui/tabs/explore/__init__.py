"""The Explore tab."""

from cycleswap_gui.ui.view import View

VIEWS: tuple[type[View], ...] = ()
