"""What a step's screen offers to the editor's lists: its live results, its figures and its controls."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPushButton

from cycleswap_gui import studies
from cycleswap_gui.content import lessons, views
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.lessons.ring import controls_of
from cycleswap_gui.ui.tabs import make_view
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.workspace import Workspace

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.live_results import Offer

FIXED_NUMBER = "0"
"""The one number that the lists offer beside the live results."""


class Offers:
    """The lists for the selected step. Its results and figures are empty until a worker has found them."""

    def __init__(
        self, services: Services, found: Callable[[], None], failed: Callable[[Exception], None]
    ) -> None:
        """`found` is called when the worker has filled the lists, and `failed` if it could not."""
        self._services = services
        self._found = found
        self._failed = failed
        self._screen: object = None
        """The view and the settings that the lists are for."""
        self.results: list[Offer] = []
        self.figures: Options = []
        self.controls: Options = []

    def numbers(self) -> Options:
        """Return what a condition can compare: the live results that are numbers, and a fixed number."""
        live = [(offer.written, offer.label) for offer in self.results if offer.is_number]
        return [*live, (FIXED_NUMBER, FIXED_NUMBER)]

    def follow(self, lesson: Lesson, step: Step, w: Workspace) -> None:
        """Find what this step offers, unless the last one had the same view and settings."""

        def work(progress: Progress) -> "tuple[list[Offer], Options]":
            screen = lessons.workspace_for(lesson, step, w, w)
            results = studies.teaching.live_results.LiveResults(screen, step.view_id, progress)
            figures = [(figure.id, figure.title or views.title(step.view_id)) for figure in results.figures]
            return results.listed(), figures

        def done(found: "tuple[list[Offer], Options]") -> None:
            self.results, self.figures = found
            self._found()

        def failed(error: Exception) -> None:
            self._screen = None
            self._failed(error)

        if self._screen == (step.view, step.set):
            return
        self._screen = (step.view, step.set)
        self.results = []
        self.figures = []
        self.controls = self._controls_of(step)
        self._services.runner.submit(Request(self, work, done, failed))

    def stop(self) -> None:
        """Cancel the worker's search."""
        self._services.runner.drop(self)

    def _controls_of(self, step: Step) -> Options:
        """Return the id and the label of each control of the step's view, apart from its buttons."""
        if step.view_id not in views.IDS:
            return []
        view = make_view(step.view_id, self._services)
        view.controls.sync()
        view.top.sync()
        labels = {
            control.property("id"): control.accessibleName()
            for control in controls_of(view)
            if not isinstance(control, QPushButton)
        }
        view.deleteLater()
        return list(labels.items())
