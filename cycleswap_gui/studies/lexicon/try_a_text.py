"""The lexicon inspector: why VADER gave a typed text its score."""

from collections.abc import Iterator

import numpy as np

from cycleswap_gui import limits
from cycleswap_gui.content import lexicon
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.sentiment.trace import Trace, explain, squash
from cycleswap_gui.engine.sentiment.vader import Vader, polarity
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Grid, Mark, Passages, Plot, Series, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.lexicon import chinese_text
from cycleswap_gui.studies.lexicon.scored_text import Tint, TryATextPanel, waterfall
from cycleswap_gui.studies.lexicon.vader_explanation import hidden_word, named, notes_on, signed, story_of
from cycleswap_gui.workspace import Workspace

MOST_NOTES = 8
MOST_SENTENCES = 100
LEGEND = (
    "Green words raise the sum, and pink words with a wavy line lower it. Grey words have no rating. "
    "The sum is scaled to a score from −1 to +1. Click a word to see how it is scored."
)


def study(w: Workspace, _progress: Progress) -> TryATextPanel:
    typed, ratings = w.typed.text, lexicon.ratings(w.lexicon.edits)
    if len(typed) > limits.TYPED_CHARACTERS:
        raise UserError(
            f"The text is longer than the limit of {limits.TYPED_CHARACTERS:,} characters.", "Shorten it."
        )
    if text.is_chinese(typed):
        return chinese_text.study(w)
    account = explain(typed, ratings)
    words, compound = account.words, account.scores["compound"]
    selected = _selected(account, w.looking.word)
    rated = sum(bool(word.steps) for word in words)
    if not words:
        said = "Type a text, and see how VADER scores it."
    elif not rated:
        said = "VADER gives this text a score of 0, because none of its words has a rating."
    else:
        said = (
            f"VADER gives this text a score of {signed(compound, 3)}, which is {polarity(compound)}. "
            f"It has a rating for {rated:,} of the {wording.counted(len(words), 'word')}."
        )
    chosen, story = None, Passages("How a word is scored", (), id="story")
    if selected is not None:
        chosen, told = words[selected], tuple(story_of(account, selected, w, ratings))
        story = Passages(f"How {named(chosen)} is scored", told, id="story")
    notes = list(dict.fromkeys(notes_on(account, typed, ratings)))[:MOST_NOTES]
    return TryATextPanel(
        said,
        (
            (_waterfall(account, selected), _curve(account)),
            (story, Passages("What may surprise you", tuple(notes), id="notes"), _sentences(typed, ratings)),
        ),
        hint=LEGEND,
        heights=(4, 3),
        folded=("curve", "sentences", *["notes"] * (not notes)),
        widths=((3, 2), (7, 6, 7)),
        text=typed,
        tints=tuple(_tints(account, selected, ratings)),
        word=(hidden_word(chosen, ratings) or chosen.word).lower() if chosen else "",
    )


def _selected(account: Trace, place: int) -> int | None:
    """The word at or before a place in the text. With no place, the one with most to tell."""
    words = account.words
    if not words:
        return None
    if place < 0:
        return max(range(len(words)), key=lambda n: (len(words[n].steps), abs(words[n].value)))
    return max((n for n, word in enumerate(words) if word.start <= place), default=0)


def _tints(account: Trace, selected: int | None, ratings: dict[str, float]) -> Iterator[Tint]:
    acting = {cause for word in account.words for step in word.steps for cause in step.causes}
    quiet: Tint | None = None
    for index, word in enumerate(account.words):
        hidden = hidden_word(word, ratings)
        if not (word.steps or hidden or index in acting):
            quiet = Tint(quiet.start if quiet else word.start, word.end, "unrated")
            continue
        if quiet:
            yield quiet
            quiet = None
        if word.value:
            yield Tint(word.start, word.end, "up" if word.value > 0 else "down", min(1, abs(word.value) / 4))
        elif hidden:
            yield Tint(word.start, word.end, "hidden")
    if quiet:
        yield quiet
    if selected is not None:
        word = account.words[selected]
        causes = {cause for step in word.steps for cause in step.causes} | {word.first_use}
        for cause in causes - {selected}:
            if cause is not None:
                yield Tint(account.words[cause].start, account.words[cause].end, "cause")
        yield Tint(word.start, word.end, "selected")


def _waterfall(account: Trace, selected: int | None) -> Bars:
    scored = [(word.word, word.value, word.start) for word in account.words if word.steps]
    chosen = None if selected is None else account.words[selected].start
    return waterfall(scored, chosen, signed, account.punctuation)


def _curve(account: Trace) -> Plot:
    total, compound = account.total, account.scores["compound"]
    sums = np.sinh(np.linspace(-1, 1, 81) * np.arcsinh(max(10, abs(total) * 1.2)))
    return Plot(
        "The sum is scaled to a score from −1 to +1",
        "sum",
        "score (compound)",
        (
            Series("", sums, np.array([squash(each) for each in sums]), "baseline", "line"),
            Series(
                "", np.array([total, total, sums[0]]), np.array([-1, compound, compound]), "honest", "dashed"
            ),
        ),
        (Mark(total, compound, signed(compound, 3)),),
        id="curve",
    )


def _sentences(typed: str, ratings: dict[str, float]) -> Grid:
    vader, sentences = Vader(ratings), text.sentences(text.plain(typed))
    rows = [(signed(vader.compound(sentence), 3), sentence) for sentence in sentences[:MOST_SENTENCES]]
    title = (
        "The score of each sentence"
        if len(rows) == len(sentences)
        else f"Scores of the first {len(rows)} sentences"
    )
    return Grid(title, trs("score", "sentence"), rows, frozenset({0}), wide=1, id="sentences")
