"""Try a text: why VADER gave a typed text its score."""

from collections.abc import Iterator

import numpy as np

from cycleswap_gui import limits, screen_hints
from cycleswap_gui.content import lexicon
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.sentiment.trace import Trace, explain, squash
from cycleswap_gui.engine.sentiment.vader import Vader, polarity
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Grid, Marker, Passages, Plot, Series, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.lexicon import chinese_text
from cycleswap_gui.studies.lexicon.scored_text import ScoredWord, Tint, TryATextPanel, waterfall
from cycleswap_gui.studies.lexicon.vader_explanation import hidden_word, named, notes_on, signed, story_of
from cycleswap_gui.workspace import Workspace

MOST_NOTES = 8
MOST_SENTENCES = 100
STRONGEST_RATING = 4
LEGEND = (
    "Green words raise the sum, and pink words with a wavy line lower it. Grey words have no rating. "
    "The sum is scaled to a score from −1 to +1. Click a word to see how it is scored."
)


def study(w: Workspace, _progress: Progress) -> TryATextPanel:
    """Show what each word of the typed text adds to VADER's score, and why. A Chinese text is counted instead."""
    typed = w.typed.text
    if len(typed) > limits.TYPED_CHARACTERS:
        raise UserError(
            f"The text is longer than the limit of {limits.TYPED_CHARACTERS:,} characters.", "Shorten it."
        )
    if text.is_chinese(typed):
        return chinese_text.study(w)
    ratings = lexicon.ratings(w.lexicon.edits)
    trace = explain(typed, ratings)
    selected = _selected(trace, w.looking.word)
    if selected is None:
        story = Passages("How a word is scored", (), id="story")
        entry = ""
    else:
        word = trace.words[selected]
        story = Passages(
            f"How {named(word)} is scored", tuple(story_of(trace, selected, w, ratings)), id="story"
        )
        entry = (hidden_word(word, ratings) or word.word).lower()
    notes = tuple(dict.fromkeys(notes_on(trace, typed, ratings)))[:MOST_NOTES]
    return TryATextPanel(
        _headline(trace),
        (
            (_waterfall(trace, selected), _curve(trace)),
            (story, Passages("What may surprise you", notes, id="notes"), _sentences(typed, ratings)),
        ),
        hint=LEGEND,
        heights=(4, 3),
        folded=("curve", "sentences") if notes else ("curve", "sentences", "notes"),
        widths=((3, 2), (7, 6, 7)),
        text=typed,
        tints=(*_word_tints(trace, ratings), *_selection_tints(trace, selected)),
        word=entry,
    )


def _headline(trace: Trace) -> str:
    """Give the score, and how many of the words it rests on."""
    if not trace.words:
        return screen_hints.TYPE_A_TEXT_TO_SCORE
    rated_count = sum(1 for word in trace.words if word.steps)
    if not rated_count:
        return "VADER gives this text a score of 0, because none of its words has a rating."
    compound = trace.scores["compound"]
    return (
        f"VADER gives this text a score of {signed(compound, 3)}, which is {polarity(compound)}. "
        f"It has a rating for {rated_count:,} of the {wording.counted(len(trace.words), 'word')}."
    )


def _selected(trace: Trace, cursor: int) -> int | None:
    """Return the index of the word at or before the cursor. Before any click, it is the word with the most rules."""
    words = trace.words
    if not words:
        return None
    if cursor < 0:
        return max(range(len(words)), key=lambda index: (len(words[index].steps), abs(words[index].value)))
    return max((index for index, word in enumerate(words) if word.start <= cursor), default=0)


def _word_tints(trace: Trace, ratings: dict[str, float]) -> Iterator[Tint]:
    """Yield a highlight for each word that counts or that punctuation hides, and one for each run of unrated words.

    A word that only changes another, such as "not", stays plain.
    """
    causes = {cause for word in trace.words for step in word.steps for cause in step.causes}
    unrated_run: Tint | None = None
    for index, word in enumerate(trace.words):
        hidden = hidden_word(word, ratings)
        if not (word.steps or hidden or index in causes):
            unrated_run = Tint(unrated_run.start if unrated_run else word.start, word.end, "unrated")
            continue
        if unrated_run:
            yield unrated_run
            unrated_run = None
        if word.value:
            strength = min(1, abs(word.value) / STRONGEST_RATING)
            yield Tint(word.start, word.end, "up" if word.value > 0 else "down", strength)
        elif hidden:
            yield Tint(word.start, word.end, "hidden")
    if unrated_run:
        yield unrated_run


def _selection_tints(trace: Trace, selected: int | None) -> Iterator[Tint]:
    """Yield a highlight for each word that changed the selected word's value, and one for the selected word."""
    if selected is None:
        return
    word = trace.words[selected]
    causes = {cause for step in word.steps for cause in step.causes}
    if word.first_use is not None:
        causes.add(word.first_use)
    for cause in causes - {selected}:
        yield Tint(trace.words[cause].start, trace.words[cause].end, "cause")
    yield Tint(word.start, word.end, "selected")


def _waterfall(trace: Trace, selected: int | None) -> Bars:
    """Return the chart of how the rated words and the punctuation add up."""
    scored = [ScoredWord(word.word, word.value, word.start) for word in trace.words if word.steps]
    selected_start = None if selected is None else trace.words[selected].start
    return waterfall(scored, selected_start, signed, trace.punctuation)


def _curve(trace: Trace) -> Plot:
    """Return the curve that scales a sum to a score, with dashed lines from both axes to this text's point."""
    total = trace.total
    compound = trace.scores["compound"]
    reach = max(10, abs(total) * 1.2)
    sums = np.sinh(
        np.linspace(-1, 1, 81) * np.arcsinh(reach)
    )  # closest together near 0, where the curve bends
    curve = Series("", sums, np.array([squash(value) for value in sums]), "baseline", "line")
    guides = Series(
        "", np.array([total, total, sums[0]]), np.array([-1, compound, compound]), "honest", "dashed"
    )
    return Plot(
        "The sum is scaled to a score from −1 to +1",
        "sum",
        "score (compound)",
        (curve, guides),
        (Marker(total, compound, signed(compound, 3)),),
        id="curve",
    )


def _sentences(typed: str, ratings: dict[str, float]) -> Grid:
    """Return the score that each sentence gets when it is scored alone."""
    vader = Vader(ratings)
    sentences = text.sentences(text.plain(typed))
    rows = [(signed(vader.compound(sentence), 3), sentence) for sentence in sentences[:MOST_SENTENCES]]
    if len(sentences) > MOST_SENTENCES:
        title = f"Scores of the first {MOST_SENTENCES} sentences"
    else:
        title = "The score of each sentence"
    return Grid(title, trs("score", "sentence"), rows, frozenset({0}), wide=1, id="sentences")
