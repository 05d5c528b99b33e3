"""Which new entries VADER could ever match, and a lexicon as a table."""

from cycleswap_gui.content.lexicon import Edits, entries, with_ratings
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, word_of
from cycleswap_gui.engine.table import Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel.spreadsheet import unescaped
from cycleswap_gui.workspace import Cells

STRONGEST = 4.0
LONGEST = 100


def never_matches(entry: str) -> str:
    """Why VADER can never find this entry in a text; "" if it can."""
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
    """The entry that matches what was typed, in any letter case."""
    entry = text.plain(typed).strip().lower()
    if not entry or len(entry) > LONGEST:
        raise UserError(f"Type one word of up to {LONGEST} characters first.")
    if why := never_matches(entry):
        raise UserError(f"“{typed.strip()}” cannot be rated.", why)
    return entry


def imported(edits: Edits, cells: Cells, table: Table) -> Edits:
    """The edits after taking in a table of words and ratings. A blank rating removes the word."""
    named = {column.name.casefold(): column for column in table.columns}
    ratings = named.get("rating") or next((c for c in table.columns[1:] if c.kind == "number"), None)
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
    words = cells.columns[cells.names.index(named["word"].name) if "word" in named else 0]
    found: dict[str, float | None] = {}
    typed = cells.columns[cells.names.index(ratings.name)]
    for line, cell, rating, as_typed in zip(
        table.row_numbers, words, ratings.values.tolist(), typed, strict=True
    ):
        word = unescaped(cell.strip())
        try:
            if as_typed.strip() and not abs(rating) <= STRONGEST:
                raise UserError(f"“{word}” is rated {as_typed.strip()}.", "Ratings go from −4 to +4.")
            found[word if word in entries() else entry_for(word)] = rating if rating == rating else None
        except UserError as error:
            raise UserError(f"Line {line}: {error}", "Nothing was imported.") from error
    return with_ratings(edits, found)
