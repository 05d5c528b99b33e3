"""What to look at by hand: a model's strongest words, and the lecture's checklist."""

from cycleswap_gui import screen_hints
from cycleswap_gui.engine.explaining.effects import effects
from cycleswap_gui.panel import Grid, Panel, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.models.coefficients import word_bars
from cycleswap_gui.workspace import Workspace, replace_at, usual_recipe, with_text_role

CHECKLIST = (
    ("Would you know it when the model is used?", "Leakage: Findings"),
    ("Was it learned from the training rows only?", "Leakage: Break the rules"),
    ("Is it better than the baseline on test rows?", "Models: Compare"),
    ("Is the lexicon right for this kind of text?", "Lexicon: Word ratings"),
    ("Is it only a proxy for something else?", "Features: Proxies"),
    ("Have you read some of its texts?", screen_hints.CLICK_FOR_TEXTS),
    ("Is it simple enough to explain?", "Models: Inside a model"),
)


def checklist() -> Panel:
    """Show the lecture's questions about a text feature, each with the view that answers it."""
    grid = Grid(
        "Checklist for a text feature",
        trs("question", "where_to_look"),
        CHECKLIST,
        wide=0,
        wrap=True,
        id="checklist",
    )
    return Panel("Ask these questions of every feature that you make from text.", ((grid,),))


def strongest_words(w: Workspace, column: str, progress: Progress) -> Panel:
    """Show a linear model's largest coefficients on one text column, each way. With classes, those of the last."""
    w = replace_at(w, "roles", with_text_role(w, column).roles)
    problem = tables.problem_of(w, progress)
    # With an archived text and a number to predict, as in the lecture, it is bag of words. Otherwise it is TF-IDF.
    by_counts = bool(w.roles.archived and not problem.classes)
    recipe = usual_recipe(w, counts=by_counts, tfidf=not by_counts)
    words = effects(fits.final(w, recipe, progress))[-1]
    if problem.classes:
        title = f"Towards {wording.quoted(problem.classes[-1])}"
    else:
        title = f"Towards a higher “{problem.target.title}”"
    towards = word_bars(title, "Coefficient", words, -1, 1)
    away = word_bars("Away from it", "Coefficient", words, -1, -1)
    return Panel(
        f"The strongest words in {wording.quoted(problem.table[column].title)}. "
        "Could any have been written after the outcome?",
        ((towards, away),),
        "This is a weak test: a leak that is spread over several words may be in neither list.",
    )
