"""Columns whose cells are lists of labels, such as "quality, price"."""

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.table import Column, coded

SEPARATORS = (",", ";", "|")
MOST_VALUES = 5_000
"""At most this many different cells are looked at, evenly spaced, which bounds the time."""
FEWEST_MOVING_LABELS = 2
"""So many labels must stand first in one cell and later in another."""


@cached
def list_separator(column: Column) -> str:
    """Return the character between the labels if the column's cells are lists of labels, and otherwise "".

    A comma alone does not make a list. Lists have two further signs:

    - There are more different cells than different labels, since labels combine. That rules out "Paris, France".
    - The same label stands first in one cell and later in another. That also rules out "female, young".
    """
    if column.values.dtype != object:
        return ""
    cells, _ = coded(column)
    cells = cells[:: len(cells) // MOST_VALUES + 1]
    for separator in SEPARATORS:
        lists = [[label.strip(" []'\"") for label in cell.split(separator)] for cell in cells]
        first = {labels[0] for labels in lists}
        later = {label for labels in lists for label in labels[1:]}
        if len(first & later) >= FEWEST_MOVING_LABELS and len(first | later) < len(cells):
            return separator
    return ""


def about_lists(column: Column) -> tuple[str, str]:
    """Return two sentences for a target column whose cells are lists: what is wrong with it, and the remedy."""
    cells, _ = coded(column)
    separator = list_separator(column)
    example = min((cell for cell in cells if separator in cell), key=len)
    return (
        f"The cells of “{column.title}” are lists, such as “{example}”, and each different list counts as one class.",
        "Keep only the rows with one label (Data > Clean suggests the rule), "
        "or make a yes/no column for one label in your file and predict that.",
    )
