"""What the report says. `export/report.py` sets it as a page."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.report import preview, sections

__getattr__ = lazy.modules_of(__name__)
