"""Finds a view's study by the view's id, and chooses which stage of it the window asks for."""

from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import NamedTuple

from cycleswap_gui import lazy
from cycleswap_gui.content import views
from cycleswap_gui.panel import Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import stages
from cycleswap_gui.workspace import Workspace

Study = Callable[[Workspace, Progress], Panel]


class NextPanel(NamedTuple):
    """A panel to draw now, and how many of the study's steps it shows; None for all of them."""

    panel: Panel
    steps: int | None


def finished(view: str, w: Workspace, progress: Progress) -> Panel:
    """Return the view's result. Unless `w` asks for an early stage, it is whole and has its leak labels.

    The view "models/compare" shows the function `study` of `models/compare.py`. If an assignment has switched off the
    sentences that interpret a result, the view's title replaces the headline. A panel with no figure keeps its
    headline, which says why there is none.
    """
    panel: Panel = _module_of(view).study(w, progress)
    if w.sentences or not panel.figures:
        return panel
    return replace(panel, headline=views.title(view))


def next_panel(view: str, study: Study, w: Workspace, steps_shown: int, progress: Progress) -> NextPanel:
    """Return the next panel that is worth drawing, without waiting for the leak scan.

    A slow study's module has a function `steps_to_show(w, steps_shown, progress)`. It looks at what is cached, and
    returns how many steps can be shown before the next long wait, or None if no such wait is left. So a result that
    is all cached is drawn once.

    Parameters
    ----------
    view
        The view's id; "" for a view that is not in a tab, and so has no steps.
    study
        Makes the view's panel.
    steps_shown
        How many steps are already on screen for this workspace; 0 at first.
    """
    steps = None
    if view and hasattr(_module_of(view), "steps_to_show"):
        steps_to_show = _module_of(view).steps_to_show
        steps, _ = stages.ask_without_waiting(lambda asked: steps_to_show(asked, steps_shown, progress), w)
    w = stages.at_stage(w, stages.Stage(steps=steps))
    panel = stages.panel_without_waiting(lambda asked: study(asked, progress), w)
    return NextPanel(panel, steps)


def inapplicable_views(w: Workspace, progress: Progress) -> frozenset[str]:
    """Return the views that cannot apply to this data, and so are not offered."""
    return frozenset(view for view in views.CONDITIONAL if not _module_of(view).applies(w, progress))


def _module_of(view: str) -> ModuleType:
    """Import and return the module that holds the view's study."""
    return lazy.modules_of(__package__)(views.file_of(view).replace("/", "."))
