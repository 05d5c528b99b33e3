"""The user's changes to VADER's lexicon: which new words it could ever match, and importing a table of ratings."""

import math

from cycleswap_gui.content.lexicon import Edits, entries, with_ratings
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, word_of
from cycleswap_gui.engine.table import Column, Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel.spreadsheet import unescaped
from cycleswap_gui.workspace import Cells

STRONGEST = 4.0
"""VADER's ratings run from minus this to plus this."""
LONGEST = 100
"""The most characters in an entry."""


def never_matches(entry: str) -> str:
    """Return the reason why VADER can never find this entry in a text, or "" if it can."""
    if len(entry.split()) > 1:
        return "VADER looks up one word at a time, so an entry with a space never matches."
    if entry != entry.lower():
        return "VADER looks words up in lower case, so an entry with capitals never matches."
    if len(entry) < 2:
        return "VADER ignores anything that is one character long."
    if word_of(entry) != entry:
        return f"VADER removes that punctuation before it looks for a word. Rate “{word_of(entry)}”."
    if entry in BOOSTERS:
        return "VADER uses this word only to make the next word stronger or weaker, and never rates it."
    return ""


def entry_for(typed: str) -> str:
    """Return a typed word as an entry for the lexicon: plain and in lower case. Refuse one that could never match."""
    entry = text.plain(typed).strip().lower()
    if not entry or len(entry) > LONGEST:
        raise UserError(f"Type one word of up to {LONGEST} characters first.")
    if why := never_matches(entry):
        raise UserError(f"“{typed.strip()}” cannot be rated.", why)
    return entry


def _ratings_column(cells: Cells, table: Table) -> Column:
    """Return the column called "rating", or else the first number column after the first column.

    Raises a `UserError` if there is none, or if any line of the file or any rating could not be read.
    """
    ratings = _column_called("rating", table)
    if ratings is None:
        ratings = next((column for column in table.columns[1:] if column.kind == "number"), None)
    if ratings is None or ratings.kind != "number":
        raise UserError(
            "This table has no column of ratings.", "Put words in the first column and numbers in the second."
        )
    if ratings.doubt:
        raise ratings.doubt
    if cells.skipped or ratings.unread:
        line = cells.skipped[0].line if cells.skipped else table.row_numbers[ratings.unread[0][0]]
        raise UserError(
            f"Line {line} could not be read.", "Nothing was imported. Give each line a word and a number."
        )
    return ratings


def _column_called(name: str, table: Table) -> Column | None:
    """Return the table's column with this lower-case name, in any letter case, or None if it has none."""
    return {column.name.casefold(): column for column in table.columns}.get(name)


def imported(edits: Edits, cells: Cells, table: Table) -> Edits:
    """Add a file of words and ratings to the user's edits of VADER's lexicon, and return all the edits.

    A blank rating removes the word. If any line is wrong, a `UserError` names it, and nothing is imported.

    Parameters
    ----------
    edits
        The edits so far.
    cells
        The file's cells as text. The words come from here, so that an entry such as "none" is not read as a blank.
    table
        The same file with its numbers read. The words are in the column "word", or else in the first one.
    """
    ratings = _ratings_column(cells, table)
    words = _column_called("word", table)
    word_cells = cells.columns[cells.names.index(words.name) if words else 0]
    rating_cells = cells.columns[cells.names.index(ratings.name)]
    new_ratings: dict[str, float | None] = {}
    lines = zip(table.row_numbers, word_cells, rating_cells, ratings.values.tolist(), strict=True)
    for line, word_cell, rating_cell, rating in lines:
        word = unescaped(word_cell.strip())
        try:
            is_in_range = abs(rating) <= STRONGEST  # false also for NaN, which a cell such as "N/A" gives
            if rating_cell.strip() and not is_in_range:
                raise UserError(f"“{word}” is rated {rating_cell.strip()}.", "Ratings go from −4 to +4.")
            # VADER's own lexicon has entries that can never match. An exported copy of it must still be accepted.
            entry = word if word in entries() else entry_for(word)
        except UserError as error:
            raise UserError(f"Line {line}: {error}", "Nothing was imported.") from error
        new_ratings[entry] = None if math.isnan(rating) else rating
    return with_ratings(edits, new_ratings)
