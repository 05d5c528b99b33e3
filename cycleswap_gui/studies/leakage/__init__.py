"""The Leakage tab's studies."""

from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.studies.leakage.scanning import scan

__all__ = ["Finding", "scan"]
