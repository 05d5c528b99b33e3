"""Writing Python source. A user's text enters it only through `literal`, and never enters a comment."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass

from cycleswap_gui import assets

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


def _names(code: str) -> list[str]:
    return sorted({node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)})


class Parts:
    """A stock of imports and definitions, of which a program gets only those that it uses.

    The file holds import lines, and then definitions that each start with a line "#: NAME".
    """

    def __init__(self, file: str) -> None:
        head, *rest = re.split(r"(?m)^#: (\w+)\n", assets.resource(f"templates/{file}").read_text("utf-8"))
        self._stock = {name: code.strip() for name, code in zip(rest[::2], rest[1::2], strict=True)}
        self._imports = [
            node for node in ast.parse(head).body if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        self._used: set[str] = set()

    def define(self, name: str, value: object) -> None:
        self._stock[name] = assigned(name, value)

    def needed(self, code: str) -> list[str]:
        """The definitions that this code uses and that no earlier code did, in the order to run them."""
        found = []
        for name in _names(code):
            if name not in self._used:
                self._used.add(name)
                if definition := self._stock.get(name):
                    found += [*self.needed(definition), definition]
        return found

    def imports(self) -> str:
        lines = []
        for node in self._imports:
            names = [ast.unparse(each) for each in node.names if (each.asname or each.name) in self._used]
            start = f"from {node.module} import " if isinstance(node, ast.ImportFrom) else "import "
            if len(line := start + ", ".join(names)) > WIDTH:
                line = written(Nested("(", tuple(("", Code(name)) for name in names), ")"), start)
            lines += [line] if names else []
        return "\n".join(lines)
