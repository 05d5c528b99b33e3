"""The column that a view about one text shows, where the table may have several."""

from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus, corpus_of
from cycleswap_gui.engine.table import Column, sampled
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Recipe, Workspace, shown_text

SAMPLE_TEXTS = 100
SAMPLE_CHARACTERS = 300
"""The language is judged from so many texts, and from this much of the start of each."""


def column(w: Workspace, progress: Progress, recipe: Recipe | None = None) -> Column:
    """Return the text column to show: one that `recipe` reads, if that is given. With no live text, the archived one."""
    problem = tables.problem_of(w, progress)
    name = shown_text(w, recipe)
    return problem.table[name] if name else problem.text(archived=True)


def corpus(w: Workspace, progress: Progress, recipe: Recipe | None = None) -> Corpus:
    """Return the corpus of the text column to show."""
    return corpus_of(column(w, progress, recipe), progress)


def _sample(w: Workspace, progress: Progress) -> str:
    """Return the starts of some of the texts, joined into one."""
    texts = corpus(w, progress)
    rows = sampled(tables.problem_of(w, progress).rows, SAMPLE_TEXTS)
    return " ".join(texts.at(row)[:SAMPLE_CHARACTERS] for row in rows)


def is_foreign(w: Workspace, progress: Progress) -> bool:
    """Return whether the texts are mostly not English."""
    return text.is_foreign(_sample(w, progress))


def is_chinese(w: Workspace, progress: Progress) -> bool:
    """Return whether the texts are mostly Chinese."""
    return text.is_chinese(_sample(w, progress))


def vader_warning(w: Workspace, progress: Progress) -> str:
    """Return why VADER cannot score these texts, and what can; "" if they are English."""
    if is_chinese(w, progress):
        return "VADER rates only English words, and these texts are Chinese. “Counting with negation” knows Chinese."
    if is_foreign(w, progress):
        return (
            "VADER is made for English, and these texts are mostly not English. "
            "Use bag of words or TF-IDF, or type your own two lists in “Compare scorers”."
        )
    return ""


def note(w: Workspace, recipe: Recipe | None = None) -> str:
    """Return the start of the view's note, which names the column if there are several. A report needs that too."""
    if not w.roles.more_texts:
        return ""
    return f"The texts come from “{column(w, silent, recipe).title}”. "
