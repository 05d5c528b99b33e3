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
    """The entry for a word that is about to be rated, and what to know about rating it."""
    entry = editing.entry_for(typed)
    if is_negation(entry):
        return entry, f"“{entry}” is a negation. While it has a rating, it does not reverse other words."
    if text.HAS_UNSPACED.search(entry):
        return entry, f"VADER finds “{entry}” only where it has a space before and after it."
    return entry, ""


def study(w: Workspace, _progress: Progress) -> Panel:
    stock, edits, ratings = lexicon.entries(), dict(w.lexicon.edits), lexicon.ratings(w.lexicon.edits)
    wanted = text.plain(w.looking.lexicon_search).strip().lower()
    listed = [word for word in (edits if w.looking.edited_only else stock | edits) if wanted in word.lower()]
    listed.sort(
        key=lambda word: (
            word != wanted,
            word not in edits,
            not word.startswith(wanted),
            not word.isalpha(),
            word,
        )
    )

    def row(word: str) -> tuple[str, ...]:
        rating = (
            wording.number(ratings[word], 1 if ratings[word] == round(ratings[word], 1) else 3, True)
            if word in ratings
            else "none"
        )
        spread = (
            wording.Cell(f"± {stock[word].spread:.1f}", round(stock[word].spread, 1), "±")
            if word in stock
            else ""
        )
        note = editing.never_matches(word)
        if word in edits:
            was = wording.number(stock[word].rating, 1, True) if word in stock else ""
            note = (
                "Added by you"
                if not was
                else f"{'Changed' if word in ratings else 'Removed'} by you; it was {was}"
            )
        return word, rating, spread, note

    said = f"The lexicon gives {len(ratings):,} words a rating from −4 to +4."
    if edits:
        said += f" You have edited {wording.counted(len(edits), 'word')}."
    if wanted:
        known = (
            f"is rated {wording.number(ratings[wanted], 1, True)}" if wanted in ratings else "has no rating"
        )
        holding = wording.counted(len(listed), "entry contains", "entries contain")
        said = f"{wording.quoted(wanted)} {known}. {holding} these letters."
    headers = trs("word", "rating", "raters_spread", "note")
    grid = Grid(
        "",
        headers,
        Lazy(listed, row),
        frozenset({1, 2}),
        3,
        keys=listed,
        selected=w.looking.lexicon_word,
        id="words",
    )
    return Panel(
        said,
        ((grid,),),
        "Ten people rated each word of the original lexicon. A large spread means that they disagreed.",
    )


def as_table(w: Workspace) -> Grid:
    """Every entry, with a blank rating where a word was removed."""
    stock, ratings = lexicon.entries(), lexicon.ratings(w.lexicon.edits)
    rows = [
        (
            word,
            wording.Cell(repr(ratings[word]), ratings[word]) if word in ratings else "",
            repr(stock[word].spread) if word in stock else "",
        )
        for word in stock | dict(w.lexicon.edits)
    ]
    return Grid("", ("word", "rating", "spread"), rows, frozenset({1, 2}))


def read(w: Workspace, path: Path, progress: Progress) -> lexicon.Edits:
    from cycleswap_gui.engine import importing  # late: most lectures open no file

    source = importing.read(path, path.name, None, progress).source
    table: Table = importing.build_table(source, progress)
    return editing.imported(w.lexicon.edits, source.cells, table)
