"""What each word of a text does to a prediction: the model is asked again without it.

A text that Meaning reads is explained by clause instead. `part_effects` says why.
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

MOST_WORDS, PARTS = 150, 40
"""A text with more words is first left out in parts, and then only the words of the strongest parts are tried."""
_WORD = regex.compile(rf"[{text.UNSPACED}]+|{text.LETTER}+(?:(?:'|(?<=\d)[.,](?=\d)){text.LETTER}+)*")

Without = Callable[[Sequence[Sequence[Span]]], Floats]
"""For each list of places: how much higher the prediction is than with those places left out."""


class WordEffect(NamedTuple):
    start: int
    end: int
    effect: float
    """The prediction with it, less the prediction without it."""
    unseen: bool
    """The model has never seen it."""


class Explanation(NamedTuple):
    column: Column
    text: str
    """In its plain form, which the places refer to."""
    words: tuple[WordEffect, ...]
    """Its words or, for Meaning, its clauses."""


def _words(whole: str) -> Iterator[Span]:
    """As a reader sees them: "don't" and "1.5" are one word each, and Chinese is cut into words."""
    for run in _WORD.finditer(whole):
        if text.HAS_UNSPACED.match(run[0]):
            placed = text.placed_tokens(run[0], longest=1)
            yield from ((run.start() + at, run.start() + at + len(word)) for word, at in placed)
        else:
            yield run.span()


def _without(whole: str, spans: Sequence[Span]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(whole)]
    return " ".join(
        filter(None, (whole[a:b].strip(" ") for a, b in zip(edges[::2], edges[1::2], strict=True)))
    )


def _strongest(spans: list[Span], without: Without) -> list[Span]:
    size = -(-len(spans) // PARTS)
    parts = [spans[at : at + size] for at in range(0, len(spans), size)]
    order = largest(np.abs(without(parts)), max(MOST_WORDS // size, 1))
    return sorted(span for n in order for span in parts[n])


def _effects(spans: list[Span], whole: Span, without: Without) -> dict[Span, float]:
    tried = spans if len(spans) <= MOST_WORDS else _strongest(spans, without)
    *each, total = without([[span] for span in (*tried, whole)]).tolist()
    effects = dict.fromkeys(spans, 0.0) | dict(zip(tried, each, strict=True))
    if total and math.isclose(sum(each), total, rel_tol=1e-6):  # the words do not depend on each other
        return effects

    # "Rust" and "rusty" set the same flag, so neither matters alone. The first of them gets the effect.
    idle = [span for span in tried if not effects[span]]
    if idle and without([idle])[0]:
        together = without([idle[n:] for n in range(len(idle))])
        effects |= dict(zip(idle, together - np.append(together[1:], 0), strict=True))

    # Neighbours with one effect, such as "like" and "new" in a flag, are one phrase.
    runs = [list(run) for effect, run in groupby(spans, effects.get) if effect]
    phrases = [run for run in runs if len(run) > 1]
    for run, effect in zip(phrases, without(phrases), strict=True):
        if effect == effects[run[0]]:
            effects = {span: each for span, each in effects.items() if span not in run}
            effects[run[0][0], run[-1][1]] = effect
    return effects


def _by_clause(
    model: Model, inputs: Inputs, source: Column, row: int, output: int, progress: Progress
) -> tuple[WordEffect, ...]:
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
    whole = text.plain(inputs[source.name].values[row])
    seen = known_texts(model, source, progress).most

    def without(choices: Sequence[Sequence[Span]]) -> Floats:
        if not choices:
            return np.zeros(0)
        texts = [whole, *(_without(whole, spans) for spans in choices)]
        found = model.predict_rewritten(inputs, np.full(len(texts), row), source.name, texts, progress)
        found = found if found.ndim == 1 else found[:, output]
        # Rounded, so that effects which differ only by the order of a sum are equal.
        scale = 10.0 ** np.ceil(np.log10(np.abs(found).max() or 1))
        return ((found[0] - found[1:]) / scale).round(10) * scale

    def is_unseen(word: str) -> bool:
        return word not in seen and not all(token in seen for token in text.tokens(word))

    effects = _effects(list(_words(whole)), (0, len(whole)), without)
    return tuple(
        WordEffect(start, end, float(effects[start, end]), is_unseen(whole[start:end]))
        for start, end in sorted(effects)
    )


def explain(model: Model, inputs: Inputs, row: int, output: int, progress: Progress) -> list[Explanation]:
    """One explanation for each text column that the model reads.

    For classes, the effects are on the probability of the class `output`.
    """
    explanations = []
    for source in model.reads(texts=True):
        method = _by_clause if model.plan.recipe.explained_by_sentence else _by_word
        effects = method(model, inputs, source, row, output, progress)
        explanations.append(Explanation(source, text.plain(inputs[source.name].values[row]), effects))
    return explanations
