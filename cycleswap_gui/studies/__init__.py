"""Workspace in, frozen result out: what each view and command shows.

A study runs on a worker thread. `studies.TAB.NAME` imports its module on first use.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from cycleswap_gui import lazy
from cycleswap_gui.panel import Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Workspace

if TYPE_CHECKING:
    from cycleswap_gui.studies import (
        comparison,
        data,
        evidence,
        explore,
        features,
        fits,
        leakage,
        lexicon,
        models,
        tables,
        teaching,
    )

__getattr__ = lazy.modules_of(__name__)

Study = Callable[[Workspace, Progress], Panel]


def study_of(view: str) -> Study:
    """The view "models/compare" shows `models/compare.py`'s function `study`."""
    return __getattr__(view.replace("/", ".")).study
