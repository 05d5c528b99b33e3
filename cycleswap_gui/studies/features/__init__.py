"""The Features tab's studies."""

from typing import TYPE_CHECKING

from cycleswap_gui import lazy

if TYPE_CHECKING:
    from cycleswap_gui.studies.features import keyword_flags

__getattr__ = lazy.modules_of(__name__)
