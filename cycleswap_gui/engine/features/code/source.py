"""Writing Python source. A user's text enters it only through `literal`, and never enters a comment."""

from collections.abc import Iterable
from dataclasses import dataclass

WIDTH = 96
INDENT = "    "


class Code(str):
    """Source, as opposed to a text that source quotes."""


@dataclass(frozen=True)
class Nested:
    """Items between brackets: on one line if they fit, and otherwise one to a line."""

    opening: str
    items: tuple[tuple[str, object], ...]
    closing: str


def call(function: str, *arguments: object, **options: object) -> Nested:
    """Options that are None are left out."""
    named = [(f"{name}=", value) for name, value in options.items() if value is not None]
    return Nested(f"{function}(", (*(("", each) for each in arguments), *named), ")")


def chain(*steps: object) -> object:
    return call("make_pipeline", *steps) if len(steps) > 1 else steps[0]


def literal(text: str) -> str:
    """One line of source that evaluates to exactly this text."""
    if text.isprintable() and '"' not in text and not text.endswith("\\"):
        return f'{"r" * (chr(92) in text)}"{text}"'
    return repr(text)


def _nested(value: object) -> object:
    if isinstance(value, dict):
        return Nested("{", tuple((f"{written(key)}: ", each) for key, each in value.items()), "}")
    if isinstance(value, list | tuple):
        opening, closing = "[]" if isinstance(value, list) else "()"
        return Nested(opening, tuple(("", each) for each in value), closing)
    return value


def _flat(value: object) -> str:
    value = _nested(value)
    if isinstance(value, Nested):
        return value.opening + ", ".join(name + _flat(each) for name, each in value.items) + value.closing
    if isinstance(value, str):
        return value if isinstance(value, Code) else literal(value)
    return repr(value)


def written(value: object, before: str = "", indent: str = "") -> str:
    """A value as source, following `before` on its first line."""
    value, line = _nested(value), indent + before + _flat(value)
    if len(line) <= WIDTH or not isinstance(value, Nested):
        return line
    lines: list[str] = []
    words = all(type(each) in (str, int, float) for _, each in value.items)
    for name, each in value.items:
        item = written(each, name, indent + INDENT) + ","
        if words and lines and len(lines[-1]) + len(item) - len(indent + INDENT) < WIDTH:
            lines[-1] += " " + item.lstrip()
        else:
            lines.append(item)
    return "\n".join([indent + before + value.opening, *lines, indent + value.closing])


def assigned(name: str, value: object) -> str:
    return written(value, f"{name} = ")


def unused(wanted: str, taken: Iterable[str]) -> str:
    """A name for a new column that no other column has."""
    taken, name, number = set(taken), wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted} {number}"
    return name
