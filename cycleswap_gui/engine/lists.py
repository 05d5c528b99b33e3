"""Columns whose cells are lists of labels, such as "quality, price"."""

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.table import Column, coded

SEPARATORS = (",", ";", "|")
MOST_VALUES = 5_000
"""Only so many different cells are looked at."""


@cached
def list_separator(column: Column) -> str:
    """What stands between the labels in this column's cells; "" if they are no lists.

    Labels come in more combinations than there are labels, and one label may be first, later or alone.
    Neither is true of "Paris, France", and the second is not true of "female, young".
    """
    if column.values.dtype != object:
        return ""
    values = coded(column)[0]
    values = values[:: len(values) // MOST_VALUES + 1]
    for separator in SEPARATORS:
        lists = [[label.strip(" []'\"") for label in value.split(separator)] for value in values]
        first = {labels[0] for labels in lists}
        later = {label for labels in lists for label in labels[1:]}
        if len(first & later) >= 2 and len(first | later) < len(values):
            return separator
    return ""


def about_lists(column: Column) -> tuple[str, str]:
    """What is wrong with such a target, and how to go on."""
    values = coded(column)[0]
    example = min((value for value in values if list_separator(column) in value), key=len)
    return (
        f"The cells of “{column.title}” are lists, such as “{example}”, and each different list counts as one class.",
        "Keep only the rows with one label (Data > Clean suggests the rule), "
        "or make a yes/no column for one label in your file and predict that.",
    )
