"""Writing Python source, laid out as a person would write it.

A call is built as a tree, such as `call("PCA", 5, random_state=0)`, and `written` turns the tree into lines. A user's
text enters the source only through `literal`, and never enters a comment. So a column's name cannot become code.
"""

from collections.abc import Iterable
from dataclasses import dataclass

WIDTH = 96
"""A longer line of source is wrapped, if it has brackets to wrap in."""
INDENT = "    "


class Code(str):
    """A string that is already source, and is written as it is. Any other string is written in quotes."""


@dataclass(frozen=True)
class Nested:
    """A call, list, tuple or dict in source. It is written on one line if it fits, and otherwise over several."""

    opening: str
    items: tuple[tuple[str, object], ...]
    """Each value, after its prefix: "name=" for a keyword argument, "key: " in a dict, and otherwise nothing."""
    closing: str


def call(function: str, *arguments: object, **options: object) -> Nested:
    """Return the source of a call, such as `PCA(5, random_state=0)`.

    An option that is None is left out. So `pairs=flag or None` writes `pairs=True` only where it differs from the default.
    """
    positional = [("", argument) for argument in arguments]
    keywords = [(f"{name}=", value) for name, value in options.items() if value is not None]
    return Nested(f"{function}(", (*positional, *keywords), ")")


def chain(*steps: object) -> object:
    """Return the source of a scikit-learn pipeline of these steps or, if there is only one, of that step alone."""
    return call("make_pipeline", *steps) if len(steps) > 1 else steps[0]


def literal(text: str) -> str:
    """Return one line of source that evaluates to exactly this text.

    Where possible it has double quotes, and is a raw string if it has a backslash, so that patterns stay readable.
    """
    if not text.isprintable() or '"' in text or text.endswith("\\"):
        return repr(text)
    return f'r"{text}"' if "\\" in text else f'"{text}"'


def _nested(value: object) -> object:
    """Return a dict, list or tuple as a `Nested`, so that it can be spread over lines. Any other value is unchanged."""
    if isinstance(value, dict):
        return Nested("{", tuple((f"{written(key)}: ", item) for key, item in value.items()), "}")
    if isinstance(value, list | tuple):
        items = tuple(("", item) for item in value)
        return Nested("[", items, "]") if isinstance(value, list) else Nested("(", items, ")")
    return value


def _flat(value: object) -> str:
    """Return a value as source on one line, however long that is."""
    value = _nested(value)
    if isinstance(value, Nested):
        items = ", ".join(prefix + _flat(item) for prefix, item in value.items)
        return value.opening + items + value.closing
    if isinstance(value, str):
        return value if isinstance(value, Code) else literal(value)
    return repr(value)


def written(value: object, before: str = "", indent: str = "") -> str:
    """Return a value as source, wrapped to the usual width. Every line starts with `indent`, and the first with `before`.

    What does not fit on one line gets a line for each item. Plain strings and numbers, as in a list of stop words,
    fill their lines instead.
    """
    value = _nested(value)
    one_line = indent + before + _flat(value)
    if len(one_line) <= WIDTH or not isinstance(value, Nested):
        return one_line
    fills_lines = all(type(item) in (str, int, float) for _, item in value.items)
    inner_indent = indent + INDENT
    lines: list[str] = []
    for prefix, item in value.items:
        source = written(item, prefix, inner_indent) + ","
        if fills_lines and lines and len(lines[-1]) + len(source) - len(inner_indent) < WIDTH:
            lines[-1] += " " + source.lstrip()
        else:
            lines.append(source)
    return "\n".join([indent + before + value.opening, *lines, indent + value.closing])


def assigned(name: str, value: object) -> str:
    """Return the source of the statement `name = value`."""
    return written(value, f"{name} = ")


def unused(wanted: str, taken: Iterable[str]) -> str:
    """Return a name for a new column that is not among `taken`: `wanted` itself, or else with a number after it."""
    taken = set(taken)
    name = wanted
    number = 1
    while name in taken:
        number += 1
        name = f"{wanted} {number}"
    return name
