"""Sentences that fool a scorer, and what each scorer makes of them."""

import numpy as np

from cycleswap_gui.cache import cached, holds
from cycleswap_gui.content import catalog
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.features import meaning
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.sentiment.vader import POLARITIES
from cycleswap_gui.engine.table import Column, Floats, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Claim, Grid, Panel, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, stages, tables
from cycleswap_gui.studies.lexicon import words_with_no_rating
from cycleswap_gui.studies.lexicon.scorers_on_this_table import LEARNED, polarities, scorings, words_alone
from cycleswap_gui.workspace import Workspace, shown_text

MEANING = tr("meaning")
MOST_TEXTS, MOST_CHARACTERS = 1_000, 100_000
"""Meaning learns from a sample, so that the view takes seconds on any table."""
_favours = cached(words_with_no_rating.favour)


def _favour(w: Workspace, progress: Progress) -> Floats:
    return _favours(tables.problem_of(w, progress), fits.training_rows(w, progress), progress)


def _learned_scores(w: Workspace, texts: Column, progress: Progress) -> Floats:
    """How far the texts' words push towards the good end of the target."""
    model = fits.fitted(w, words_alone(w), progress)
    assert model.learned.weights is not None
    weights = model.learned.weights
    direction = _favour(w, progress)[-len(weights) :] @ weights
    return design(model.blocks, {shown_text(w): texts}, np.arange(len(texts.values)), progress) @ direction


def _meaning(w: Workspace, texts: Column, progress: Progress) -> tuple[Floats, int]:
    """The same for the texts' meaning, and how many training texts that is learned from."""
    problem, train = tables.problem_of(w, progress), fits.training_rows(w, progress)
    column, rows = problem.table[shown_text(w)], np.random.default_rng(0).permutation(train)[:MOST_TEXTS]
    sizes = np.cumsum([len(each) for each in column.values[rows]])
    rows = rows[: np.searchsorted(sizes, MOST_CHARACTERS) + 1]
    score = meaning.score(column, rows, problem.targets(rows) @ _favour(w, progress), progress)
    return score.values(texts, np.arange(len(texts.values)), progress)[:, 0], len(rows)


def steps_to_show(w: Workspace, steps_shown: int, progress: Progress) -> int | None:
    """On new data, show the quick scorers first. They are one step, and Meaning is the second."""
    if steps_shown or not catalog.hard_cases(w):
        return None
    is_new_data = not holds(_favours, tables.problem_of(w, progress), fits.training_rows(w, progress))
    return 1 if is_new_data else None


def study(w: Workspace, progress: Progress) -> Panel:
    cases = catalog.hard_cases(w)
    counted = np.array([bool(case.text.strip()) for case in cases], bool)
    if not cases:
        return Panel(Claim("The list is empty. Add a sentence that a scorer may get wrong.", False))
    texts = Column("", "text", strings([case.text for case in cases]))
    corpus = corpus_of(texts, progress)
    verdicts = {scoring.title: polarities(scoring.column(corpus, progress)) for scoring in scorings(w)}
    first = stages.stage_of(w).steps is not None  # an early stage has only the quick scorers
    _favour(w, progress)
    warning, note = "", f"“{LEARNED}” is trained on the open table."
    try:
        verdicts[LEARNED] = polarities(_learned_scores(w, texts, progress), 1e-9)
    except UserError as error:
        warning = f"No words could be learned from this data. {error}"
    try:
        if not first:
            scores, count = _meaning(w, texts, progress)
            verdicts[MEANING] = polarities(scores, 1e-9)
            note += f" “{MEANING}” is trained on {count:,} of its texts."
            note += " It compares a sentence with the average text, so it never says neutral."
    except UserError as error:
        note += f" {error.problem}"
    intended, total = np.array([POLARITIES.index(case.intended) for case in cases]), int(counted.sum())
    commonest = np.bincount(intended[counted], minlength=3).argmax()
    guessed, usual = intended[counted] == commonest, wording.quoted(POLARITIES[commonest])
    right = {name: (said == intended)[counted] for name, said in verdicts.items()}
    clear = [name for name in right if claims.more_often_right(right[name], guessed, len(right))]

    def bar(name: str, count: int) -> Bar:
        return Bar(
            name,
            100 * count / max(total, 1),
            wording.whole(count).followed_by(f" of {total}"),
            "honest" if name in clear else "baseline",
        )

    counts, always = {name: int(each.sum()) for name, each in right.items()}, int(guessed.sum())
    bars = (bar(f"Always {usual}", always), *(bar(*each) for each in counts.items()))
    rows = [
        (
            case.text,
            case.intended,
            *(
                "✓" if said[n] == intended[n] else f"✗\u00a0{POLARITIES[said[n]]}"
                for said in verdicts.values()
            ),
        )
        for n, case in enumerate(cases)
    ]
    grid = Grid(
        "",
        (tr("sentence"), tr("meant_as"), *verdicts),
        rows,
        wide=0,
        wrap=True,
        keys=range(len(cases)),
        selected=min(w.looking.hard_case, len(cases) - 1),
        id="cases",
    )
    best = max(clear, key=counts.__getitem__, default="")
    headline = (
        f"{wording.quoted(best)} is correct for {counts[best]} of {total} sentences. "
        f"That is clearly better than always guessing {usual}, which is correct for {always}."
        if best
        else f"No scorer is clearly better than always guessing {usual}, "
        f"which is correct for {always} of {total} sentences."
    )
    return Panel(
        Claim(headline, best in (LEARNED, MEANING)),  # only these have seen the target
        ((Bars("Sentences that each scorer gets correct (%)", "", bars, id="scores"),), (grid,)),
        f"The sentences that come with the app are model-labelled. {note}",
        heights=(2, 3),
        warning=warning,
        partial=first,
    )
