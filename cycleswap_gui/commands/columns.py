"""The column that an option names."""

from collections.abc import Sequence

from cycleswap_gui.errors import UserError
from cycleswap_gui.panel.wording import letters

MOST_LISTED = 40
"""How many of a table's columns a message lists."""


def find(names: Sequence[str], given: str | None) -> str:
    """Return the one of a table's `names` that the user means by `given`; "" if nothing was given.

    An exact name comes first, then a name in another letter case or spacing, and then a position from 1. If there
    is no such column, a `UserError` lists the names.
    """
    if given is None:
        return ""
    wanted = given.strip()
    if wanted in names:
        return wanted
    similar = [name for name in names if letters(name) == letters(wanted)]
    if letters(wanted) and len(similar) == 1:
        return similar[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise UserError(f"The table has no column “{given}”.", listed(names))


def listed(names: Sequence[str]) -> str:
    """Return the sentence that lists a table's columns, as the remedy in an error."""
    return f"Its columns are: {', '.join(names[:MOST_LISTED])}."
