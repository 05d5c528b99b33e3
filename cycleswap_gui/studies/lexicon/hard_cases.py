"""Sentences that fool a scorer, and what each scorer makes of them."""

import numpy as np

from cycleswap_gui.content import catalog
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.corpus import corpus_of
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.sentiment.vader import POLARITIES
from cycleswap_gui.engine.table import Column, Floats, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Claim, Grid, Panel, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.lexicon import fit_to_this_data
from cycleswap_gui.studies.lexicon.other_scorers import LEARNED, polarities, scorings, words_alone
from cycleswap_gui.workspace import Workspace


def _learned_scores(w: Workspace, texts: Column, progress: Progress) -> Floats:
    """How far the texts' words push towards the good end of the target."""
    problem, model = tables.problem_of(w, progress), fits.fitted(w, words_alone(w), progress)
    assert model.learned.weights is not None
    weights = model.learned.weights
    favour = fit_to_this_data.favour(problem, model.train, progress)
    direction = favour[-len(weights) :] @ weights
    return design(model.blocks, {w.roles.text: texts}, np.arange(len(texts.values)), progress) @ direction


def study(w: Workspace, progress: Progress) -> Panel:
    cases = catalog.hard_cases(w)
    counted = np.array([bool(case.text.strip()) for case in cases], bool)
    if not cases:
        return Panel(Claim("The list is empty. Add a sentence that you think will fool a scorer.", False))
    texts = Column("", "text", strings([case.text for case in cases]))
    corpus = corpus_of(texts, progress)
    verdicts = {scoring.title: polarities(scoring.column(corpus, progress)) for scoring in scorings(w)}
    warning = ""
    try:
        verdicts[LEARNED] = polarities(_learned_scores(w, texts, progress), 1e-9)
    except UserError as error:
        warning = f"No words could be learned from this data. {error}"
    intended, total = np.array([POLARITIES.index(case.intended) for case in cases]), int(counted.sum())
    right = {name: int((said == intended)[counted].sum()) for name, said in verdicts.items()}
    commonest = np.bincount(intended[counted], minlength=3)
    clear = [
        name
        for name, said in verdicts.items()
        if claims.more_often_right(
            (said == intended)[counted], intended[counted] == commonest.argmax(), len(verdicts)
        )
    ]
    bars = tuple(
        Bar(
            name,
            100 * count / max(total, 1),
            f"{count} of {total}",
            "honest" if name in clear else "baseline",
        )
        for name, count in right.items()
    )
    always = Bar(
        f"Always “{POLARITIES[commonest.argmax()]}”",
        100 * commonest.max() / max(total, 1),
        f"{commonest.max()} of {total}",
        "baseline",
    )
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
        (
            tr("sentence"),
            tr("meant_as"),
            *(verdicts),
        ),
        rows,
        wide=0,
        wrap=True,
        keys=range(len(cases)),
        selected=min(w.looking.hard_case, len(cases) - 1),
        id="cases",
    )
    best = max(clear, key=right.__getitem__, default="")
    guess = f"always guessing {wording.quoted(POLARITIES[commonest.argmax()])}, which gets {commonest.max()}"
    headline = (
        f"{wording.quoted(best)} gets {right[best]} of {total} right. That is clearly better than {guess}."
        if best
        else f"No scorer is clearly better than {guess} of {total} right."
    )
    return Panel(
        Claim(headline, best == LEARNED),  # only the learned words have seen the target
        ((Bars("Cases that each scorer gets right (%)", "", (always, *bars), id="scores"),), (grid,)),
        "The sentences that come with the app are model-labelled. The learned words come from the current data.",
        heights=(2, 3),
        warning=warning,
    )
