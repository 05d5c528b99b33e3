"""Modules that load on first use, so that the window is on screen before the libraries are."""

from collections.abc import Callable
from importlib import import_module
from threading import RLock
from types import ModuleType

# Two threads that import scipy's circular modules at once can each see the other's half-done work.
_IMPORTING = RLock()


def modules_of(package: str) -> Callable[[str], ModuleType]:
    """A package's `__getattr__`."""

    def load(name: str) -> ModuleType:
        if name.startswith("__"):
            raise AttributeError(name)
        with _IMPORTING:
            return import_module(f"{package}.{name}")

    return load
