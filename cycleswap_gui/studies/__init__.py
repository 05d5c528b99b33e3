"""Workspace in, frozen result out: what each view and command shows.

A study runs on a worker thread. `studies.NAME` imports its module on first use, so the window can
name a study without loading pandas, scikit-learn and NLTK before it is on screen.
"""

from importlib import import_module
from threading import RLock
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cycleswap_gui.studies import (  # noqa: F401
        archive,
        comparison,
        data,
        evidence,
        explore,
        features,
        fits,
        follow,
        inside,
        inspector,
        leakage,
        lesson,
        mismatch,
        opening,
        pricing,
        proxies,
        scorers,
        scores,
        tables,
        threshold,
        tuning,
        wording,
        wordlist,
    )

# Two threads that import scipy's circular modules at once can each see the other's half-done work.
_IMPORTING = RLock()


def __getattr__(name: str) -> ModuleType:
    if name.startswith("__"):
        raise AttributeError(name)
    with _IMPORTING:
        return import_module(f"{__name__}.{name}")
