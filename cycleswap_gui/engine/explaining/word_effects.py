"""What each word of a text does to a prediction: the model is asked again without it. That works for every learner.

A text that Meaning reads is explained by clause instead. `clause_effects.py` says why.
A *span* is the start and the end of some characters in a text.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex

from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.explaining import clause_effects
from cycleswap_gui.engine.explaining.out_of_distribution import known_texts
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.text import Span
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import Column, Floats
from cycleswap_gui.progress import Progress

MOST_WORDS = 150
PARTS = 40
"""A text with over MOST_WORDS is first tried in so many parts. Only the words of the strongest parts are then tried."""
SIGNIFICANT_DIGITS = 10
"""Effects are rounded, so that two which differ only by the order of a sum are equal."""
_WORD = regex.compile(rf"[{text.UNSPACED}]+|{text.LETTER}+(?:(?:'|(?<=\d)[.,](?=\d)){text.LETTER}+)*")

EffectOf = Callable[[Sequence[Sequence[Span]]], Floats]
"""Given some lists of spans, it returns for each list: the prediction, minus the prediction without those spans."""


class WordEffect(NamedTuple):
    """What one word, phrase or clause does to a prediction."""

    start: int
    end: int
    effect: float
    """The prediction with it, minus the prediction without it."""
    unseen: bool
    """No training text has it."""


class Explanation(NamedTuple):
    """One text, with the effect of each of its words."""

    column: Column
    text: str
    """In its plain form, which the words' starts and ends refer to."""
    words: tuple[WordEffect, ...]
    """Its words or, for Meaning, its clauses."""


def _word_spans(whole: str) -> Iterator[Span]:
    """Yield the span of each word as a reader sees it: "don't" and "1.5" are one word each. Chinese is cut too."""
    for match in _WORD.finditer(whole):
        if text.HAS_UNSPACED.match(match[0]):
            for word, offset in text.placed_tokens(match[0], longest=1):
                start = match.start() + offset
                yield start, start + len(word)
        else:
            yield match.span()


def _without(whole: str, spans: Sequence[Span]) -> str:
    """Return a text without these spans, which must be in order. One space stands in the place of each."""
    pieces = []
    position = 0
    for start, end in spans:
        pieces.append(whole[position:start].strip(" "))
        position = end
    pieces.append(whole[position:].strip(" "))
    return " ".join(piece for piece in pieces if piece)


def _in_strongest_parts(words: list[Span], effect_of: EffectOf) -> list[Span]:
    """Cut a long text's words into 40 parts, and return about 150 words: those of the parts with the largest effects."""
    size = math.ceil(len(words) / PARTS)
    parts = [words[start : start + size] for start in range(0, len(words), size)]
    strongest = largest(np.abs(effect_of(parts)), max(MOST_WORDS // size, 1))
    return sorted(word for n in strongest for word in parts[n])


def _hidden_effects(words_with_no_effect: list[Span], effect_of: EffectOf) -> dict[Span, float]:
    """Return effects for words that matter only together. "Rust" and "rusty" set one flag, so neither matters alone.

    The words are taken out from the last to the first, and each gets the change at its own turn. So the first of such
    words gets the whole effect.
    """
    words = words_with_no_effect
    if not words or effect_of([words])[0] == 0:
        return {}
    from_each_word_on = effect_of([words[n:] for n in range(len(words))])
    from_the_next_word_on = np.append(from_each_word_on[1:], 0)
    return dict(zip(words, from_each_word_on - from_the_next_word_on, strict=True))


def _with_phrases_joined(
    words: list[Span], effects: dict[Span, float], effect_of: EffectOf
) -> dict[Span, float]:
    """Return the effects with one span for neighbouring words that act only as a whole, such as "like new" in a flag.

    Such words all have the same effect, and leaving them all out has that effect too.
    """
    runs = [list(run) for effect, run in groupby(words, effects.get) if effect]
    phrases = [run for run in runs if len(run) > 1]
    joined = dict(effects)
    for phrase, effect in zip(phrases, effect_of(phrases), strict=True):
        if effect == effects[phrase[0]]:
            for word in phrase:
                del joined[word]
            joined[phrase[0][0], phrase[-1][1]] = effect
    return joined


def _effects(words: list[Span], whole: Span, effect_of: EffectOf) -> dict[Span, float]:
    """Return the effect of each word of a text, or of each phrase that acts only as a whole.

    `whole` is the span of the whole text. In a long text, the words outside its strongest parts get 0 untried.
    """
    tried = words if len(words) <= MOST_WORDS else _in_strongest_parts(words, effect_of)
    *single_effects, total = effect_of([[span] for span in (*tried, whole)]).tolist()
    effects = dict.fromkeys(words, 0.0) | dict(zip(tried, single_effects, strict=True))
    if total != 0 and math.isclose(sum(single_effects), total, rel_tol=1e-6):
        return effects  # the effects add up, so the words do not depend on each other
    effects |= _hidden_effects([word for word in tried if effects[word] == 0], effect_of)
    return _with_phrases_joined(words, effects, effect_of)


def _by_clause(
    model: Model, inputs: Inputs, source: Column, row: int, output: int, progress: Progress
) -> tuple[WordEffect, ...]:
    """Return the effect of each clause of one row's text in the model's column `source`, each read alone."""
    effects = clause_effects.explain(
        model, inputs, source.name, np.array([row]), output, progress, by_clause=True
    )
    return tuple(
        WordEffect(part.start, part.start + len(part.text), effect, unseen=False)
        for part, effect in effects.items()
    )


def _by_word(
    model: Model, inputs: Inputs, source: Column, row: int, output: int, progress: Progress
) -> tuple[WordEffect, ...]:
    """Return the effect of each word of one row's text in the model's column `source`, by predicting without it.

    For classes, the effects are on the probability of the class `output`.
    """
    whole = text.plain(inputs[source.name].values[row])
    known_words = known_texts(model, source, progress).highest_counts

    def effect_of(choices: Sequence[Sequence[Span]]) -> Floats:
        """Return, for each choice of spans, the prediction for the whole text minus that for the text without them."""
        if not choices:
            return np.zeros(0)
        texts = [whole, *(_without(whole, spans) for spans in choices)]
        predicted = model.predict_rewritten(inputs, np.full(len(texts), row), source.name, texts, progress)
        if predicted.ndim == 2:
            predicted = predicted[:, output]
        # Rounding, relative to the size of the predictions, makes a word with no effect get exactly 0.
        magnitude = 10.0 ** np.ceil(np.log10(np.abs(predicted).max() or 1))
        return ((predicted[0] - predicted[1:]) / magnitude).round(SIGNIFICANT_DIGITS) * magnitude

    def is_unseen(word: str) -> bool:
        return word not in known_words and any(token not in known_words for token in text.tokens(word))

    effects = _effects(list(_word_spans(whole)), (0, len(whole)), effect_of)
    return tuple(
        WordEffect(start, end, float(effects[start, end]), is_unseen(whole[start:end]))
        for start, end in sorted(effects)
    )


def explain(model: Model, inputs: Inputs, row: int, output: int, progress: Progress) -> list[Explanation]:
    """Calculate what each word of one row's texts does to a model's prediction.

    A word's effect is the prediction, minus the prediction for the same text without that word. The effects add up to
    that of the whole text only for word counts and flags in a linear model. If several words set one flag, the first
    gets its effect. With Meaning, a text is explained by clause.

    Parameters
    ----------
    model : Model
    inputs : dict of Column
        The table's columns by name.
    row : int
        The place of the row in those columns.
    output : int
        For classes, the class on whose probability the effects are measured. It is not read for a number.

    Returns
    -------
    list of Explanation
        One for each text column that the model reads.
    """
    explain_text = _by_clause if model.plan.recipe.explained_by_sentence else _by_word
    explanations = []
    for source in model.reads(texts=True):
        effects = explain_text(model, inputs, source, row, output, progress)
        explanations.append(Explanation(source, text.plain(inputs[source.name].values[row]), effects))
    return explanations
