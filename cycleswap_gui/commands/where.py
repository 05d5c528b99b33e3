"""The option --where: from "COLUMN OP VALUE" to a rule for which rows to keep. It is never run as code."""

import re
from collections.abc import Collection
from typing import cast

from cycleswap_gui import studies
from cycleswap_gui.commands import columns
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.data import Comparison, Condition

OPERATORS = ("<", "<=", ">", ">=", "=", "!=", "contains", "lacks")
OPERATOR = re.compile(r"[<>!=]=|[<>=]|(?<=\s)(?:contains|lacks)(?=\s)", re.IGNORECASE)
"""Any of them, or ==."""
SECOND_RULE = re.compile(rf"(?:\b(?:and|or)\b|[&|,;]).*?(?:{OPERATOR.pattern})", re.IGNORECASE)
"""A value that seems to go on with another rule, as in "500 and shop = 1"."""
QUOTE_PAIRS = ('""', "''", "``", "“”")


def with_rule(w: Workspace, written: str) -> Workspace:
    """Return the workspace with the rule that one --where gives. A rule that cannot be used raises a `UserError`."""
    rule = _parse(w, written)
    try:
        return studies.data.cleaning.with_checked_rule(w, rule, silent)
    except UserError as error:
        raise UserError(f"--where “{written}”: {error.problem}", error.remedy) from error


def _parse(w: Workspace, written: str) -> Condition:
    """Turn the text of a --where into a rule. Columns and classes may have their names in the file, or their new ones."""
    table = studies.tables.source_table(w.source, silent)
    visible = [column for column in table.columns if not column.hidden]
    name_of = {column.title: column.name for column in visible}
    name_of |= {new_name: name for name, new_name in w.source.cleaning.names}
    name_of |= {column.name: column.name for column in visible}

    given_column, comparison, value = _split(written, name_of)
    name = name_of.get(given_column) or columns.find([column.name for column in visible], given_column)
    is_equality = comparison in ("=", "!=")
    if is_equality and value.strip() in ("", "(blank)"):
        return Condition(name, "blank" if comparison == "=" else "filled")

    looks_for_a_part = comparison in ("contains", "lacks")
    is_on_classes = is_equality and name == w.roles.target and w.roles.cut is None
    if is_on_classes and value in dict(w.roles.class_names).values():
        values = w.roles.originals(value)
    elif looks_for_a_part and value != value.strip():
        values = (f'"{value}"',)  # in a rule, spaces at the ends count only inside quotes
    else:
        values = (value,)
    if SECOND_RULE.search(value) and not _occurs(
        w, Condition(name, "contains" if looks_for_a_part else "=", values)
    ):
        raise UserError(
            f"--where “{written}” has more than one rule.",
            "Write one --where for each rule. A row is kept only if it meets all of them.",
        )
    return Condition(name, cast(Comparison, comparison), values)


def _split(written: str, column_names: Collection[str]) -> tuple[str, str, str]:
    """Split a rule into its column, its operator and its value, without any quotes around them.

    A name or a value may hold an operator too. So the rule is cut at the last operator that has one of the
    `column_names` before it, or else at the first operator.
    """
    operators = list(OPERATOR.finditer(written))
    after_a_name = [match for match in operators if _unquoted(written[: match.start()]) in column_names]
    if operators:
        operator = after_a_name[-1] if after_a_name else operators[0]
        column = _unquoted(written[: operator.start()])
        rest = written[operator.end() :]
        if column and rest.strip():
            return column, operator[0].lower().replace("==", "="), _unquoted(rest)
    raise UserError(
        f"--where “{written}” is not a rule.",
        f'Write "COLUMN OP VALUE", such as "price <= 500". OP is one of {" ".join(OPERATORS)}.',
    )


def _unquoted(text: str) -> str:
    """Return a text without padding, and without one pair of quotes around it."""
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in QUOTE_PAIRS
    return text[1:-1] if is_quoted else text


def _occurs(w: Workspace, rule: Condition) -> bool:
    """Return whether a rule is on a column of words, and some row meets it. Then its value is a real one."""
    from cycleswap_gui.engine.cleaning import kept  # late: it loads the numerical libraries

    column = studies.tables.source_table(w.source, silent)[rule.column]
    return column.kind in ("category", "text") and bool(kept(column, rule, silent).any())
