"""Leak detection on a workspace: the scan, its findings, Compare's doubts, and the edits that answer or fix them."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.detection import doubts, findings, leak_edits, scanning

__getattr__ = lazy.modules_of(__name__)
