"""A view's study, by the view's id."""

from collections.abc import Callable
from dataclasses import replace
from types import ModuleType

from cycleswap_gui import lazy
from cycleswap_gui.content import views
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
    whole: Study = _module_of(view).study

    def study(w: Workspace, progress: Progress) -> Panel:
        """With no figure, the sentence says why there is none, so it stays."""
        panel = whole(w, progress)
        return panel if w.sentences or not panel.figures else replace(panel, headline=views.title(view))

    return study


def inapplicable_views(w: Workspace, progress: Progress) -> frozenset[str]:
    """Return the views that cannot apply to this data, and so are not offered."""
    return frozenset(view for view in views.CONDITIONAL if not _module_of(view).applies(w, progress))


def _module_of(view: str) -> ModuleType:
    """Import and return the module that holds the view's study."""
    return lazy.modules_of(__package__)(views.file_of(view).replace("/", "."))
