"""The one cache. `@cached` keeps a function's result under its arguments, so no key is ever built by hand."""

import sys
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from hashlib import sha256
from itertools import islice
from typing import Any, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

SPARE_BYTES = 200_000_000
"""For results that are not in use. On large data it is three times the largest result that is."""
LEAST_BYTES = 50_000
"""What the smallest result counts as, which limits their number."""
SAMPLE = 20


@dataclass(slots=True)
class _Entry:
    get: Callable[[], Any]
    """After eviction, a weak reference: a result that something else still holds stays the same object."""
    used: int
    size: int = 0


entries: dict[tuple[Hashable, ...], _Entry] = {}
"""Threads share it with no lock, since each change is one operation on a dict."""
_job = 0


def _key(function: Hashable, arguments: tuple[Any, ...]) -> tuple[Hashable, ...]:
    return (function, *map(_part, arguments))


def _part(argument: Any) -> Hashable:
    """An array of numbers counts by its content. A table or a model counts by identity, and is not kept alive."""
    kind: Any = type(argument)
    if kind.__name__ == "ndarray" and not argument.dtype.hasobject:
        return argument.shape, argument.dtype, sha256(argument.tobytes()).digest()
    return (
        weakref.ref(argument) if kind.__eq__ is object.__eq__ and hasattr(kind, "__weakref__") else argument
    )


def cached(function: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
    """For a function or method whose arguments are given by position. Failures are not kept.

    A last parameter called `progress` is no part of the key. Take only what the result depends on, never a workspace.
    """
    code = function.__code__
    count = code.co_argcount - (code.co_varnames[code.co_argcount - 1] == "progress")

    @wraps(function)
    def call(*arguments: *Arguments) -> T:
        key = _key(call, arguments[:count])
        entry = entries.get(key)
        result = entry.get() if entry else None
        if result is None:
            result = function(*arguments)
        entries[key] = _Entry(lambda: result, _job, entry.size if entry else 0)
        return result

    return call


def holds(function: Hashable, *arguments: Any) -> bool:
    """Would a cached function answer at once? Leave out its `progress`."""
    entry = entries.get(_key(function, arguments))
    return entry is not None and entry.get() is not None


def _size(thing: Any, seen: set[int]) -> int:
    """About how many bytes it keeps alive. Of a long collection, a few items speak for all."""
    if id(thing) in seen or type(thing).__name__ == "DataFrame":  # a table's columns count for its frame
        return 0
    seen.add(id(thing))
    if isinstance(thing, list | tuple | dict) or (getattr(thing, "dtype", None) == "O" and thing.ndim == 1):
        step = len(thing) // SAMPLE + 1
        items = islice(thing.values(), SAMPLE) if isinstance(thing, dict) else thing[::step]
        return 8 * len(thing) + step * sum(_size(each, seen) for each in items)
    parts = () if callable(thing) else list(getattr(thing, "__dict__", {}).values())
    return (getattr(thing, "nbytes", 0) or sys.getsizeof(thing)) + sum(_size(each, seen) for each in parts)


def trim() -> None:
    """Call between jobs. All that the last job used stays, however large; the rest must fit the spare room."""
    global _job
    kept = sorted(entries.copy().items(), key=lambda item: -item[1].used)
    if not kept or kept[0][1].used < _job:
        return
    owned, room = {id(entry.get()) for _, entry in kept}, SPARE_BYTES
    for key, entry in kept:
        result = entry.get()
        if result is None or any(type(part) is weakref.ref and part() is None for part in key):
            entries.pop(key, None)
        elif entry.used == _job:
            if not entry.size:
                owned.discard(id(result))
                entry.size = max(LEAST_BYTES, _size(result, owned))
            room = max(room, 3 * entry.size)
        elif type(entry.get) is not weakref.ref and (room := room - entry.size) < 0:
            try:
                entry.get = weakref.ref(result)
            except TypeError:
                entries.pop(key, None)
    _job += 1
