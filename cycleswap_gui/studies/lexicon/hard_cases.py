"""Sentences that fool a scorer, and what each scorer makes of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.features import meaning
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.sentiment.vader import POLARITIES
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Claim, Grid, Panel, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.lexicon import words_with_no_rating
from cycleswap_gui.studies.lexicon.scorers_on_this_table import LEARNED, polarities, scorings, words_alone
from cycleswap_gui.workspace import HardCase, Workspace, shown_text

MEANING = tr("meaning")
MOST_TEXTS = 1_000
MOST_CHARACTERS = 100_000
"""Meaning learns from a sample within both limits, so that the view takes seconds on any table."""
ROUNDING = 1e-9
"""A learned score is neutral only if it is 0, which this allows for rounding."""
_favours = cached(words_with_no_rating.favour)


class Answers(NamedTuple):
    """What the scorers say, and what the view must tell about the two that learn from the open table."""

    by_scorer: dict[str, Indices]
    """For each scorer's title, a place in `POLARITIES` for each sentence."""
    notes: list[str]
    warning: str


def _favour(w: Workspace, progress: Progress) -> Floats:
    """Return the weights that turn the target into one number that is higher for a better row."""
    return _favours(tables.problem_of(w, progress), fits.training_rows(w, progress), progress)


def _learned_scores(w: Workspace, texts: Column, progress: Progress) -> Floats:
    """Return how far each text's words push the prediction of “Learned words” towards the good end of the target."""
    model = fits.fitted(w, words_alone(w), progress)
    coefficients = model.learned.weights
    assert coefficients is not None
    # Two classes have one row of coefficients, which is that of the second class.
    word_scores = _favour(w, progress)[-len(coefficients) :] @ coefficients
    features = design(model.blocks, {shown_text(w): texts}, np.arange(len(texts.values)), progress)
    return features @ word_scores


def _meaning_scores(w: Workspace, texts: Column, progress: Progress) -> tuple[Floats, int]:
    """Return how far each text's meaning points to the good end, and how many training texts that is learned from."""
    problem = tables.problem_of(w, progress)
    column = problem.table[shown_text(w)]
    rows = np.random.default_rng(0).permutation(fits.training_rows(w, progress))[:MOST_TEXTS]
    characters_so_far = np.cumsum([len(text) for text in column.values[rows]])
    rows = rows[: np.searchsorted(characters_so_far, MOST_CHARACTERS) + 1]
    score = meaning.score(column, rows, problem.targets(rows) @ _favour(w, progress), progress)
    return score.values(texts, np.arange(len(texts.values)), progress)[:, 0], len(rows)


def study(w: Workspace, progress: Progress) -> Panel:
    """Show how many of the sentences each scorer gets correct, and its answer for each.

    A scorer's bar is coloured only if it clearly beats always guessing the most common answer (McNemar's exact test).
    A blank sentence is listed, but does not count.
    """
    cases = catalog.hard_cases(w)
    if not cases:
        return Panel(Claim("The list is empty. Add a sentence that a scorer may get wrong.", False))
    answers = _answers(w, cases, progress)

    is_counted = np.array([bool(case.text.strip()) for case in cases])
    intended = np.array([POLARITIES.index(case.intended) for case in cases])[is_counted]
    most_common = np.bincount(intended, minlength=len(POLARITIES)).argmax()
    guess_is_right = intended == most_common
    is_right = {name: answer[is_counted] == intended for name, answer in answers.by_scorer.items()}
    clear = [
        name for name in is_right if claims.more_often_right(is_right[name], guess_is_right, len(is_right))
    ]

    guess = wording.quoted(POLARITIES[most_common])
    bars = (
        _bar(f"Always {guess}", guess_is_right, is_clear=False),
        *(_bar(name, right, name in clear) for name, right in is_right.items()),
    )
    return Panel(
        _headline({name: is_right[name] for name in clear}, guess, guess_is_right),
        (
            (Bars("Sentences that each scorer gets correct (%)", "", bars, id="scores"),),
            (_table(w, cases, answers),),
        ),
        " ".join(["The sentences that come with the app are model-labelled.", *answers.notes]),
        heights=(2, 3),
        warning=answers.warning,
    )


def _answers(w: Workspace, cases: Sequence[HardCase], progress: Progress) -> Answers:
    """Score the sentences with each lexicon, with words learned from the open table, and on request with Meaning."""
    texts = Column("", "text", strings([case.text for case in cases]))
    corpus = corpus_of(texts, progress)
    by_scorer = {scoring.title: polarities(scoring.column(corpus, progress)) for scoring in scorings(w)}
    notes = [f"“{LEARNED}” is trained on the open table."]
    warning = ""
    try:
        by_scorer[LEARNED] = polarities(_learned_scores(w, texts, progress), ROUNDING)
    except UserError as error:
        warning = f"No words could be learned from this data. {error}"
    if w.looking.hard_cases_by_meaning:
        try:
            scores, text_count = _meaning_scores(w, texts, progress)
        except UserError as error:
            notes.append(error.problem)
        else:
            by_scorer[MEANING] = polarities(scores, ROUNDING)
            notes.append(f"“{MEANING}” is trained on {text_count:,} of its texts.")
            notes.append("It compares a sentence with the average text, so it never says neutral.")
    return Answers(by_scorer, notes, warning)


def _bar(name: str, is_right: Mask, is_clear: bool) -> Bar:
    """Return the bar of one scorer's share of correct answers."""
    correct = int(is_right.sum())
    total = len(is_right)
    shown = wording.whole(correct).followed_by(f" of {total}")
    return Bar(name, 100 * correct / max(total, 1), shown, "honest" if is_clear else "baseline")


def _headline(clearly_better: dict[str, Mask], guess: str, guess_is_right: Mask) -> Claim:
    """Name the best of the scorers that clearly beat the constant guess. Each comes with its correct answers."""
    total = len(guess_is_right)
    if not clearly_better:
        return Claim(
            f"No scorer is clearly better than always guessing {guess}, "
            f"which is correct for {guess_is_right.sum()} of {total} sentences.",
            False,
        )
    best = max(clearly_better, key=lambda name: clearly_better[name].sum())
    return Claim(
        f"{wording.quoted(best)} is correct for {clearly_better[best].sum()} of {total} sentences. "
        f"That is clearly better than always guessing {guess}, which is correct for {guess_is_right.sum()}.",
        best in (LEARNED, MEANING),  # only these have seen the target
    )


def _table(w: Workspace, cases: Sequence[HardCase], answers: Answers) -> Grid:
    """Return each sentence with a tick for every scorer that is correct, and the answer of every other."""
    rows = []
    for index, case in enumerate(cases):
        given = [POLARITIES[answer[index]] for answer in answers.by_scorer.values()]
        cells = ["✓" if polarity == case.intended else f"✗\u00a0{polarity}" for polarity in given]
        rows.append((case.text, case.intended, *cells))
    return Grid(
        "",
        (tr("sentence"), tr("meant_as"), *answers.by_scorer),
        rows,
        wide=0,
        wrap=True,
        keys=range(len(cases)),
        selected=min(w.looking.hard_case, len(cases) - 1),
        id="cases",
    )
