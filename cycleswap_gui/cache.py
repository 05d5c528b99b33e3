"""The one cache. `@cached` keeps a function's result under its arguments, so no key is ever built by hand.

Nothing is removed during a job. Between jobs, `trim` removes the results that have gone unused for longest.
"""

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
Key = tuple[Hashable, ...]

SPARE_BYTES = 200_000_000
"""The room for results that the last job did not use."""
SPARE_LARGEST_RESULTS = 3
"""On large data the room grows, to hold the largest result in use this many times."""
LEAST_BYTES = 50_000
"""What the smallest result counts as, which limits their number."""
ITEMS_MEASURED = 20
"""The size of a long collection is estimated from about this many of its items."""


@dataclass(slots=True)
class _Entry:
    """One result."""

    get: Callable[[], Any]
    """Returns the result. After eviction it is a weak reference, which returns None once nothing else holds the result.

    So a result that is still in use elsewhere stays the same object, and the keys that name it stay valid.
    """
    last_job: int
    """The number of the latest job that used it."""
    size: int = 0
    """In bytes; 0 until `trim` has measured it."""


entries: dict[Key, _Entry] = {}
"""Threads share it with no lock, since each change is one operation on a dict."""
_current_job = 0


def _key(function: Hashable, arguments: tuple[Any, ...]) -> Key:
    """Return the key of one call."""
    return (function, *map(_key_part, arguments))


def _key_part(argument: Any) -> Hashable:
    """Return what stands for one argument in a key.

    An array of numbers counts by its content. A table or a model, which has no `==` of its own, counts by identity,
    and the key does not keep it alive. Anything else counts by its value.
    """
    kind: Any = type(argument)
    if (
        kind.__name__ == "ndarray" and not argument.dtype.hasobject
    ):  # by name, so that NumPy need not be loaded
        return argument.shape, argument.dtype, sha256(argument.tobytes()).digest()
    if kind.__eq__ is object.__eq__ and hasattr(kind, "__weakref__"):
        return weakref.ref(argument)
    hashable: Hashable = argument
    return hashable


def cached(function: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
    """Make a function or method keep its results. Its arguments must be given by position.

    A last parameter called `progress` is no part of the key. Failures are not kept, and neither is a result of None.
    Give the function only what its result depends on, and never a whole workspace.
    """
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    key_length = len(parameters) - 1 if parameters[-1:] == ("progress",) else len(parameters)

    @wraps(function)
    def call(*arguments: *Arguments) -> T:
        key = _key(call, arguments[:key_length])
        entry = entries.get(key)
        result = entry.get() if entry else None
        if result is None:
            result = function(*arguments)
        entries[key] = _Entry(lambda: result, _current_job, entry.size if entry else 0)
        return result

    return call


def holds(function: Hashable, *arguments: Any) -> bool:
    """Return whether a cached function would answer at once. Leave out its `progress`.

    Use it only to choose what to ask for next. No result may depend on it.
    """
    entry = entries.get(_key(function, arguments))
    return entry is not None and entry.get() is not None


def _size(thing: Any, counted: set[int]) -> int:
    """Estimate how many bytes an object keeps alive. `counted` has the ids of what not to count, and it grows."""
    if id(thing) in counted or type(thing).__name__ == "DataFrame":  # a table's columns count for its frame
        return 0
    counted.add(id(thing))

    is_array_of_objects = getattr(thing, "dtype", None) == "O" and thing.ndim == 1
    if isinstance(thing, list | tuple | dict) or is_array_of_objects:
        step = len(thing) // ITEMS_MEASURED + 1
        sample = islice(thing.values(), ITEMS_MEASURED) if isinstance(thing, dict) else thing[::step]
        pointers = 8 * len(thing)
        return pointers + step * sum(_size(item, counted) for item in sample)

    own_bytes: int = getattr(thing, "nbytes", 0) or sys.getsizeof(thing)
    if callable(thing):
        return own_bytes
    attributes = list(getattr(thing, "__dict__", {}).values())
    return own_bytes + sum(_size(attribute, counted) for attribute in attributes)


def _has_dead_argument(key: Key) -> bool:
    """Return whether a table or model in the key no longer exists, so that no call can have this key again."""
    return any(type(part) is weakref.ref and part() is None for part in key)


def _evict(key: Key, entry: _Entry) -> None:
    """Stop keeping a result alive."""
    try:
        entry.get = weakref.ref(entry.get())
    except TypeError:  # a list or a tuple cannot have a weak reference
        entries.pop(key, None)


def trim() -> None:
    """End a job. All that it used stays, however large. Older results stay, the latest first, while they fit the room."""
    global _current_job
    latest_first = sorted(entries.copy().items(), key=lambda item: -item[1].last_job)
    if all(entry.last_job < _current_job for _, entry in latest_first):
        return  # the job used nothing, so what the job before it used is still what is in use

    # A result that another result holds counts only for its own entry.
    counted = {id(entry.get()) for _, entry in latest_first}
    room = SPARE_BYTES
    for key, entry in latest_first:
        result = entry.get()
        if result is None or _has_dead_argument(key):
            entries.pop(key, None)
        elif entry.last_job == _current_job:
            if not entry.size:
                counted.discard(id(result))
                entry.size = max(LEAST_BYTES, _size(result, counted))
            room = max(room, SPARE_LARGEST_RESULTS * entry.size)
        elif type(entry.get) is not weakref.ref:
            room -= entry.size
            if room < 0:
                _evict(key, entry)
    _current_job += 1
