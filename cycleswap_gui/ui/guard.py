"""Keeps an error in a method that Qt calls from crashing the process.

On Python 3.11, PySide6 6.9 dies with a segmentation fault when an overridden method ends in an error
that was raised from C, such as a TypeError. So every class that overrides a Qt method has `@reports_errors`.
"""

import sys
from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any, TypeVar

C = TypeVar("C", bound=type)


def overrides(kind: type) -> list[str]:
    """The names of the public methods that a class defines in place of Qt's own."""
    qt_bases = [base for base in kind.__mro__ if base.__module__.startswith("PySide6")]
    return [
        name
        for name, member in vars(kind).items()
        if isinstance(member, FunctionType)
        and not name.startswith("_")
        and any(hasattr(base, name) for base in qt_bases)
    ]


def _reporting(method: Callable[..., Any]) -> Callable[..., Any]:
    """The method, wrapped so that an error goes to the app's error handler, and Qt gets None."""

    @wraps(method)
    def call(*arguments: Any) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return None

    return call


def reports_errors(kind: C) -> C:
    """Decorate a class, so that each Qt method that it overrides reports its errors and raises none."""
    for name in overrides(kind):
        setattr(kind, name, _reporting(getattr(kind, name)))
    return kind
