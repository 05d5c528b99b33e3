"""A view's study, by the view's id."""

from collections.abc import Callable

from cycleswap_gui import lazy
from cycleswap_gui.panel import Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Workspace

Study = Callable[[Workspace, Progress], Panel]


def finished(view: str, w: Workspace, progress: Progress) -> Panel:
    """The view's whole result, for a reader that does not draw the parts as they come."""
    while (panel := study_of(view)(w, progress)).partial:
        progress("Working", 0)
    return panel


def study_of(view: str) -> Study:
    """The view "models/compare" shows the function `study` of `models/compare.py`."""
    return lazy.modules_of(__package__)(view.replace("/", ".")).study
