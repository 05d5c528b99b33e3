"""The column that a view about one text shows, where the table may have several."""

from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus, corpus_of
from cycleswap_gui.engine.table import Column, sampled
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Recipe, Workspace, shown_text


def column(w: Workspace, progress: Progress, recipe: Recipe | None = None) -> Column:
    problem, name = tables.problem_of(w, progress), shown_text(w, recipe)
    return problem.table[name] if name else problem.text(archived=True)


def corpus(w: Workspace, progress: Progress, recipe: Recipe | None = None) -> Corpus:
    return corpus_of(column(w, progress, recipe), progress)


def _sample(w: Workspace, progress: Progress) -> str:
    texts, rows = corpus(w, progress), sampled(tables.problem_of(w, progress).rows, 100)
    return " ".join(texts.at(row)[:300] for row in rows)


def is_foreign(w: Workspace, progress: Progress) -> bool:
    """Are the texts mostly not English?"""
    return text.is_foreign(_sample(w, progress))


def is_chinese(w: Workspace, progress: Progress) -> bool:
    return text.is_chinese(_sample(w, progress))


def vader_warning(w: Workspace, progress: Progress) -> str:
    """Why VADER cannot score these texts, and what can; "" if they are English."""
    if is_chinese(w, progress):
        return "VADER rates only English words, and these texts are Chinese. “Counting with negation” knows Chinese."
    if is_foreign(w, progress):
        return (
            "VADER is made for English, and these texts are mostly not English. "
            "Use bag of words or TF-IDF, or type your own two lists in “Compare scorers”."
        )
    return ""


def note(w: Workspace, recipe: Recipe | None = None) -> str:
    """Opens the view's note, so that a figure still names its column in a report."""
    return f"The texts come from “{column(w, silent, recipe).title}”. " if w.roles.more_texts else ""
