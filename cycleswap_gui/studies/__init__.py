"""Workspace in, frozen result out: what each view and command shows.

A study runs on a worker thread. `studies.TAB.NAME` imports its module on first use.
"""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy
from cycleswap_gui.studies.by_id import finished, inapplicable_views, next_panel

if TYPE_CHECKING:
    from cycleswap_gui.studies import (
        cautions,
        comparison,
        data,
        detection,
        evidence,
        explore,
        features,
        fits,
        leak_labels,
        leakage,
        lexicon,
        marking,
        models,
        prediction,
        report,
        stages,
        tables,
        teaching,
    )

__getattr__ = lazy.modules_of(__name__)
