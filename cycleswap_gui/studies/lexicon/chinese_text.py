"""Try a text, in Chinese. VADER has no Chinese words, so the counting scorer explains the text."""

from typing import NamedTuple

from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.sentiment.vader import polarity
from cycleswap_gui.panel import Passage, Passages, wording
from cycleswap_gui.studies.lexicon.scored_text import ScoredWord, Tint, TryATextPanel, waterfall
from cycleswap_gui.workspace import Workspace

LEGEND = (
    "Green words add 1, and pink words with a wavy line subtract 1. Click a word to see how it is scored."
)


class _Counted(NamedTuple):
    """A word of the text that is on one of the two lists."""

    word: str
    start: int
    sign: int
    """+1 if it is on the positive list, and −1 if it is on the negative one."""
    is_negated: bool

    @property
    def value(self) -> int:
        return -self.sign if self.is_negated else self.sign

    @property
    def end(self) -> int:
        return self.start + len(self.word)


def _signed(value: float) -> str:
    return wording.number(value, 0, signed=True)


def _story(word: _Counted) -> Passages:
    """Return the sentences that say how one word is scored."""
    if word.sign > 0:
        steps = ["It is on the positive list, so it counts +1."]
    else:
        steps = ["It is on the negative list, so it counts −1."]
    if word.is_negated:
        steps.append(f"A negation comes before it, so it counts {_signed(word.value)} instead.")
    passages = tuple(Passage("", step) for step in steps)
    return Passages(f"How {wording.quoted(word.word)} is scored", passages, id="story")


def _headline(words: list[_Counted]) -> str:
    """Give the text's score, and the two counts that it comes from."""
    if not words:
        return "This Chinese text gets a score of 0, because none of its words is on the positive or the negative list."
    positives = sum(word.value > 0 for word in words)
    negatives = sum(word.value < 0 for word in words)
    score = positives - negatives
    return (
        f"This Chinese text gets a score of {_signed(score)}, which is {polarity(score)}: "
        f"{wording.counted(positives, 'positive word')} minus {wording.counted(negatives, 'negative word')}."
    )


def study(w: Workspace) -> TryATextPanel:
    """Count the typed text's positive and negative words, and explain the one at or before the cursor."""
    counter = Scoring.of("counting with negation", w.lexicon).counter()
    words = [
        _Counted(word, start, counter.sign_of[word], is_negated)
        for word, start, is_negated in counter.counted(text.plain_in_place(w.typed.text))
        if counter.sign_of[word]
    ]
    words.sort(key=lambda word: word.start)

    tints = [Tint(word.start, word.end, "up" if word.value > 0 else "down", 0.6) for word in words]
    story = Passages("How a word is scored", (), id="story")
    selected_start = None
    if words:
        before_the_cursor = [word for word in words if word.start <= w.looking.word]
        selected = before_the_cursor[-1] if before_the_cursor else words[0]
        story = _story(selected)
        selected_start = selected.start
        tints.append(Tint(selected.start, selected.end, "selected"))
    bars = waterfall(
        [ScoredWord(word.word, word.value, word.start) for word in words], selected_start, _signed
    )
    lists = "your own lists" if w.lexicon.own_lists else "two model-labelled lists of Chinese words"
    return TryATextPanel(
        _headline(words),
        ((bars,), (story,)),
        f"VADER rates only English words. This score comes from “Counting with negation”, with {lists}.",
        hint=LEGEND,
        heights=(4, 3),
        text=w.typed.text,
        tints=tuple(tints),
        word="",
    )
