"""Definitions that exported code takes from `resources/exported/`. A program gets only those that it uses.

Those files, and the app's modules that they import from, are read as text and never run.
"""

import ast
import re
import symtable
import sys
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from cycleswap_gui.engine.features.code.source import WIDTH, Code, Nested, written


class _Statement(NamedTuple):
    """One top-level statement of a module. `source` includes the comment lines just above it."""

    node: ast.stmt
    source: str


def _names_defined_by(node: ast.stmt) -> list[str]:
    """The names that an import, a function or a class defines; or the first name that is assigned to."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name for alias in node.names]
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
            return [inner.id]
    return []


@cache
def _namespace(module: str) -> dict[str, _Statement]:
    """Each top-level name of a module, with the statement that defines it."""
    package, _, file_name = module.rpartition(".")
    source = (files(package) / f"{file_name}.py").read_text("utf-8")
    lines = source.split("\n")
    namespace = {}
    for node in ast.parse(source).body:
        first = node.lineno - 1
        while first and lines[first - 1].startswith("#"):
            first -= 1
        for name in _names_defined_by(node):
            namespace[name] = _Statement(node, "\n".join(lines[first : node.end_lineno]))
    return namespace


def _free_names(code: str) -> list[str]:
    """The global names that code reads, also inside its functions and classes, in sorted order."""
    names: set[str] = set()
    scopes = [symtable.symtable(code, "", "exec")]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_global() and symbol.is_referenced():
                names.add(symbol.get_name())
    return sorted(names)


class Parts:
    """Collects the definitions and the imports for one exported program.

    `name` is that of a file in `resources/exported/`. What that file imports from the app, such as the rules for
    words, is copied from the app's own source, so that the program needs no CycleSwap.
    """

    def __init__(self, name: str) -> None:
        self._module = f"cycleswap_gui.resources.exported.{name}"
        self._copied: dict[tuple[str, str], str] = {}
        """For the module and the name of each definition that has been copied: what the program calls it."""
        self._imports: dict[str, set[str]] = {}
        """For "from module import ", the names that follow. A whole "import module" has none."""

    def needed(self, code: str) -> list[str]:
        """The definitions that this code uses and that no earlier code did, each after those that it uses.

        They come in blocks of source, which the caller separates by two blank lines.
        """
        sources: list[str] = []
        for name in _free_names(code):
            self._define(name, self._module, sources)
        blocks = []
        for are_constants, group in groupby(
            sources, lambda source: not source.startswith(("def ", "class "))
        ):
            separator = "\n" if are_constants else "\n\n\n"
            blocks.append(separator.join(group))
        return blocks

    def _define(self, name: str, module: str, sources: list[str]) -> str:
        """Make a module's name available to the program, and return what the program calls it.

        A library's name is imported. The source of any other is added to `sources`, after all that it uses.
        """
        if name not in _namespace(module):  # a built-in, or one of the program's own names
            return name
        node, source = _namespace(module)[name]
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("cycleswap_gui"):
            is_a_setting = ".workspace" in str(node.module)  # the exported file has plain stand-ins for those
            return self._define(name, self._module if is_a_setting else str(node.module), sources)
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._import(name, node)
            return name
        if (module, name) not in self._copied:
            self._copy(name, module, source, sources)
        return self._copied[module, name]

    def _import(self, name: str, node: ast.Import | ast.ImportFrom) -> None:
        """Note that the program needs this one name of an import statement."""
        (imported,) = (ast.unparse(alias) for alias in node.names if (alias.asname or alias.name) == name)
        if isinstance(node, ast.ImportFrom):
            self._imports.setdefault(f"from {node.module} import ", set()).add(imported)
        else:
            self._imports.setdefault(f"import {imported}", set())

    def _copy(self, name: str, module: str, source: str, sources: list[str]) -> None:
        """Add a definition to `sources`. If another module's has the same name, this one gets a number."""
        namesakes = sum(name == other for _, other in self._copied)
        self._copied[module, name] = f"{name}_{namesakes + 1}" if namesakes else name
        for used in [name, *_free_names(source)]:
            called = self._define(used, module, sources)
            if called != used:
                source = re.sub(rf"(?<![\w.]){used}\b", called, source)
        sources.append(source)

    def imports(self) -> str:
        """The import lines for all the code so far: the standard library's, a blank line, and the others."""
        standard: list[str] = []
        others: list[str] = []
        for start in sorted(self._imports, key=lambda start: (start.startswith("from"), start)):
            package = start.split()[1].partition(".")[0]
            group = standard if package in sys.stdlib_module_names else others
            group.append(_import_line(start, sorted(self._imports[start])))
        return "\n".join([*standard, "", *others]).strip()


def _import_line(start: str, names: list[str]) -> str:
    """One import statement. If it is too long for a line, its names go in brackets."""
    line = start + ", ".join(names)
    if len(line) <= WIDTH:
        return line
    return written(Nested("(", tuple(("", Code(name)) for name in names), ")"), start)
