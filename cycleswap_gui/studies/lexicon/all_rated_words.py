"""The lexicon as a list to search, edit, import and export."""

from pathlib import Path

from cycleswap_gui.content import lexicon
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.sentiment import editing
from cycleswap_gui.engine.sentiment.vader import is_negation
from cycleswap_gui.engine.table import Table
from cycleswap_gui.panel import Grid, Lazy, Panel, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Workspace


def entry_for(typed: str) -> tuple[str, str]:
    """Return the entry for a word that is about to be rated, and what the user should know about rating it."""
    entry = editing.entry_for(typed)
    if is_negation(entry):
        return entry, f"“{entry}” is a negation. While it has a rating, it does not reverse other words."
    if text.HAS_UNSPACED.search(entry):
        return entry, f"VADER finds “{entry}” only where it has a space before and after it."
    return entry, ""


def study(w: Workspace, _progress: Progress) -> Panel:
    """List the entries that contain the letters searched for, each with its rating and its raters' spread."""
    edits = dict(w.lexicon.edits)
    ratings = lexicon.ratings(w.lexicon.edits)
    searched = text.plain(w.looking.lexicon_search).strip().lower()
    entries = edits if w.looking.edited_only else lexicon.entries() | edits
    listed = [word for word in entries if searched in word.lower()]
    # First the word itself, then edited words, then those that start with it. Emoticons come after real words.
    listed.sort(
        key=lambda word: (
            word != searched,
            word not in edits,
            not word.startswith(searched),
            not word.isalpha(),
            word,
        )
    )
    grid = Grid(
        "",
        trs("word", "rating", "raters_spread", "note"),
        Lazy(listed, lambda word: _row(word, ratings.get(word), word in edits)),
        frozenset({1, 2}),
        3,
        keys=listed,
        selected=w.looking.lexicon_word,
        id="words",
    )
    return Panel(
        _headline(searched, len(listed), ratings, len(edits)),
        ((grid,),),
        "Ten people rated each word of the original lexicon. A large spread means that they disagreed.",
    )


def _headline(searched: str, listed_count: int, ratings: dict[str, float], edit_count: int) -> str:
    """Give the rating of the word that is searched for, or else the size of the lexicon."""
    if searched:
        matches = f"{wording.counted(listed_count, 'entry contains', 'entries contain')} these letters."
        if searched in ratings:
            return (
                f"{wording.quoted(searched)} is rated {wording.number(ratings[searched], 1, True)}. {matches}"
            )
        return f"{wording.quoted(searched)} has no rating. {matches}"
    size = f"The lexicon gives {len(ratings):,} words a rating from −4 to +4."
    if edit_count:
        return f"{size} You have edited {wording.counted(edit_count, 'word')}."
    return size


def _row(word: str, rating: float | None, is_edited: bool) -> tuple[str, ...]:
    """Return one entry's cells. Its `rating` is None if the user removed it."""
    original = lexicon.entries().get(word)
    rating_cell = "none"
    if rating is not None:
        rating_cell = wording.number(rating, 1 if rating == round(rating, 1) else 3, True)
    spread_cell = ""
    if original is not None:
        spread_cell = wording.Cell(f"± {original.spread:.1f}", round(original.spread, 1), "±")

    if not is_edited:
        note = editing.never_matches(word)
    elif original is None:
        note = "Added by you"
    elif rating is None:
        note = f"Removed by you; it was {wording.number(original.rating, 1, True)}"
    else:
        note = f"Changed by you; it was {wording.number(original.rating, 1, True)}"
    return word, rating_cell, spread_cell, note


def as_table(w: Workspace) -> Grid:
    """Return the whole lexicon for export, with a blank rating where a word was removed."""
    originals = lexicon.entries()
    ratings = lexicon.ratings(w.lexicon.edits)
    rows = [
        (
            word,
            wording.Cell(repr(ratings[word]), ratings[word]) if word in ratings else "",
            repr(originals[word].spread) if word in originals else "",
        )
        for word in originals | dict(w.lexicon.edits)
    ]
    return Grid("", ("word", "rating", "spread"), rows, frozenset({1, 2}))


def read(w: Workspace, path: Path, progress: Progress) -> lexicon.Edits:
    """Return the user's edits, with a file's table of words and ratings added to them.

    A blank rating removes the word. If a row is wrong, the error names it and nothing is imported.
    """
    from cycleswap_gui.engine import importing  # late: most lectures open no file

    source = importing.read(path, path.name, None, progress).source
    table: Table = importing.build_table(source, progress)
    return editing.imported(w.lexicon.edits, source.cells, table)
