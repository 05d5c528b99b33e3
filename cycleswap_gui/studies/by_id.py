"""A view's study, by the view's id."""

from collections.abc import Callable

from cycleswap_gui import lazy
from cycleswap_gui.panel import Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Workspace

Study = Callable[[Workspace, Progress], Panel]


def study_of(view: str) -> Study:
    """The view "models/compare" shows the function `study` of `models/compare.py`."""
    return lazy.modules_of(__package__)(view.replace("/", ".")).study
