"""Definitions that exported code takes from `resources/exported/`. A program gets only those that it uses."""

import ast
import re
import symtable
import sys
from functools import cache
from importlib.resources import files
from itertools import groupby

from cycleswap_gui.engine.features.code.source import WIDTH, Code, Nested, written


@cache
def _namespace(module: str) -> dict[str, tuple[ast.stmt, str]]:
    """Each top-level name, with its statement and its source and comment. The module is read, and never run."""
    package, _, name = module.rpartition(".")
    source = (files(package) / f"{name}.py").read_text("utf-8")
    lines, found = source.split("\n"), dict[str, tuple[ast.stmt, str]]()
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [each.asname or each.name for each in node.names]
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names = [node.name]
        else:
            names = [
                n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
            ][:1]
        first = node.lineno - 1
        while first and lines[first - 1].startswith("#"):
            first -= 1
        found |= dict.fromkeys(names, (node, "\n".join(lines[first : node.end_lineno])))
    return found


def _free_names(code: str) -> list[str]:
    """The names that code takes from its module."""
    scopes, names = [symtable.symtable(code, "", "exec")], set()
    for scope in scopes:
        scopes += scope.get_children()
        names |= {
            each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced()
        }
    return sorted(names)


class Parts:
    """What that file imports from this package, such as the rules for text, is copied from the app's own source."""

    def __init__(self, name: str) -> None:
        self._module = f"cycleswap_gui.resources.exported.{name}"
        self._given: dict[tuple[str, str], str] = {}
        """For each module and name: what the program calls it."""
        self._imports: dict[str, set[str]] = {}

    def needed(self, code: str) -> list[str]:
        """The definitions that this code uses and that no earlier code did, each after those that it uses."""
        found: list[str] = []
        for name in _free_names(code):
            self._define(name, self._module, found)
        groups = groupby(found, lambda each: each.startswith(("def ", "class ")))
        return [("\n\n\n" if defined else "\n").join(group) for defined, group in groups]

    def _define(self, name: str, module: str, found: list[str]) -> str:
        """Adds the definition to `found`, and gives its name, which has a number if two modules use the same one."""
        if name not in _namespace(module):
            return name
        node, source = _namespace(module)[name]
        origin = str(node.module) if isinstance(node, ast.ImportFrom) else ""
        if origin.startswith("cycleswap_gui"):  # the exported file has plain stand-ins for the app's settings
            return self._define(name, self._module if ".workspace" in origin else origin, found)
        if isinstance(node, ast.Import | ast.ImportFrom):
            (alias,) = (ast.unparse(each) for each in node.names if (each.asname or each.name) == name)
            start = f"from {origin} import " if origin else f"import {alias}"
            self._imports.setdefault(start, set()).update([alias] * bool(origin))
            return name
        if (module, name) not in self._given:
            taken = sum(name == other for _, other in self._given)
            self._given[module, name] = f"{name}_{taken + 1}" if taken else name
            for used in [name, *_free_names(source)]:
                if (called := self._define(used, module, found)) != used:
                    source = re.sub(rf"(?<![\w.]){used}\b", called, source)
            found.append(source)
        return self._given[module, name]

    def imports(self) -> str:
        own: list[str] = []
        others: list[str] = []
        for start in sorted(self._imports, key=lambda start: (start.startswith("from"), start)):
            names = sorted(self._imports[start])
            line, wrapped = start + ", ".join(names), Nested("(", tuple(("", Code(n)) for n in names), ")")
            lines = own if start.split()[1].partition(".")[0] in sys.stdlib_module_names else others
            lines.append(line if len(line) <= WIDTH else written(wrapped, start))
        return "\n".join([*own, "", *others]).strip()
