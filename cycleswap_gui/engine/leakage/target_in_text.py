"""The target is written out in the text: "$450", "4/5", "Five Stars", or the name of the row's class."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.leakage.context import LeakContext
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.leakage.patterns import SPELLED, Finder, shown
from cycleswap_gui.engine.leakage.tokens import EDGE, NUMBER, TOKEN, Stream
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.panel.wording import percent
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

CLOSE = 0.02
"""A number this near to the target is the target, rounded."""
SCALES = {"k": 1e3, "thousand": 1e3, "万": 1e4, "m": 1e6, "mn": 1e6, "million": 1e6}
STARS = ("★", "⭐")
FEWEST, STANDARD_ERRORS = 8, 5
REVIEW, LEAK = 0.005, 0.05
"""Shares of the rows."""


def _beyond_chance(hits: Any, expected: Any, noise: Any) -> NDArray[np.bool_]:
    return (hits >= FEWEST) & (hits - expected > STANDARD_ERRORS * np.sqrt(noise + 1))


def _numbers(stream: Stream, y: Floats) -> tuple[Indices, NDArray[np.bool_], Floats]:
    """Each number's place, whether it is its row's target, and the chance that it is another row's."""
    values = np.fmax(stream.values, stream.lower.each(lambda name: SPELLED.get(name, np.nan)))
    places = np.flatnonzero(~np.isnan(values))
    y, own = np.sort(np.abs(y)), np.abs(y)[stream.owners[places]]
    close = CLOSE if len(np.unique(y)) > 100 else 1e-9
    scale = stream.lower.each(lambda name: SCALES.get(name, np.nan))[places + 1]
    hit, chance = np.zeros(len(places), bool), np.zeros(len(places))
    for value in (values[places], values[places] * scale):
        low, high = value * (1 - close), value * (1 + close)
        hit |= (low <= own) & (own <= high)
        chance += (np.searchsorted(y, high, "right") - np.searchsorted(y, low)) / len(y)
    return places, hit, np.minimum(chance, 1)


def _stated(stream: Stream, y: Floats) -> tuple[list[Phrase], Indices]:
    """The settings in which a number is the target far more often than chance, and those numbers' places."""
    places, hit, chance = _numbers(stream, y)
    lower, left = stream.lower, np.ones(len(places), bool)
    phrases: list[Phrase] = []
    spelling = dict(zip(lower.ids[places + 1], stream.ids[places + 1], strict=True))
    spelling |= dict(zip(lower.ids[places - 1], stream.ids[places - 1], strict=True))
    noise, usable = chance * (1 - chance), np.array([not name[0].isdecimal() for name in lower.names])
    usable &= ~np.isin(lower.names, [EDGE, "\n", *".,!?"])
    while len(phrases) < 8 and left.any():
        best = (0.0, 0, 0)
        for side in (-1, 1):
            near = lower.ids[places + side][left]
            uses, hits, expected, spread = (
                np.bincount(near, each[left], len(usable)) for each in (left, hit, chance, noise)
            )
            good = (
                usable
                & _beyond_chance(hits, expected, spread)
                & (hits - expected >= 0.25 * (uses - expected))
            )
            gains = np.where(good, (hits - expected) * hits / np.maximum(uses, 1), 0)
            best = max(best, (gains.max(), -side, int(gains.argmax())))
        gain, before, token = best
        if not gain:
            break
        name = stream.names[spelling[token]]
        gap = " " * name[0].isalnum()
        phrases.append(Phrase(name + gap + NUMBER if before > 0 else NUMBER + gap + name))
        left &= lower.ids[places - before] != token
    hits, expected = hit[left].sum(), chance[left].sum()
    if _beyond_chance(hits, expected, noise[left].sum()) and hits > max(3 * expected, 0.1 * hit.sum()):
        return [*phrases, Phrase(NUMBER)], places[hit]
    return phrases, places[hit & ~left]


def _starred(stream: Stream, y: Floats) -> tuple[list[Phrase], Indices]:
    """The texts that draw their rating, with one star per point."""
    stars = np.bincount(stream.owners[stream.each(STARS.__contains__)], minlength=stream.size)
    rows, y_sorted = np.flatnonzero((stars > 0) & (stars == y)), np.sort(y)
    drawn = stars[stars > 0]
    chance = (np.searchsorted(y_sorted, drawn, "right") - np.searchsorted(y_sorted, drawn)) / len(y)
    if not _beyond_chance(len(rows), chance.sum(), (chance * (1 - chance)).sum()):
        return [], rows[:0]
    return [Phrase(star) for star in (*STARS, "☆") if star in stream.names], rows


def _named(context: LeakContext, column: Column, progress: Progress) -> tuple[list[Phrase], Indices]:
    """The classes whose name is written in their own rows, and hardly in any other."""
    stream, y = context.stream(column, progress).lower, context.problem.y[context.rows]
    number, phrases, rows = {name: n for n, name in enumerate(stream.names)}, [], [np.zeros(0, np.intp)]
    for index, name in enumerate(context.problem.classes):
        progress("Looking for the target", 0)
        tokens = [number.get(token, -1) for token in TOKEN.findall(name.lower())]
        places = np.flatnonzero(stream.ids == tokens[0]) if tokens else rows[0]
        for step, token in enumerate(tokens[1:], 1):
            places = places[stream.ids[places + step] == token]
        holding, usual = np.unique(stream.owners[places]), np.mean(y == index)
        own, expected = holding[y[holding] == index], usual * len(holding)
        beyond = _beyond_chance(np.array(len(own)), expected, expected * (1 - usual))
        if beyond and len(own) - expected >= 0.6 * (len(holding) - expected):
            phrases.append(Phrase(name))
            rows.append(own)
    return phrases, np.concatenate(rows)


def _as_written(phrase: Phrase, texts: Iterable[str]) -> list[str]:
    """A few examples of the phrase, with their numbers."""
    before, number, after = phrase.words.partition(NUMBER)
    finder, reach = Finder([phrase], masking=True), (len(before), len(after)) if number else (0, 0)
    written = (
        text[max(0, start - reach[0]) : end + reach[1]].strip()
        for text in texts
        for start, end in finder.spans(text)[:1]
    )
    return list(dict.fromkeys(written))[:3] if number else []


def _in_column(context: LeakContext, column: Column, progress: Progress) -> Finding | None:
    target, stream = context.problem.target, context.stream(column, progress)
    if target.kind == "number":
        phrases, places = _stated(stream, target.values[context.rows])
        stars, drawn = _starred(stream, target.values[context.rows])
        phrases, rows, sure = stars + phrases, np.union1d(stream.owners[places], drawn), LEAK
    else:
        (phrases, rows), sure = _named(context, column, progress), 0.5
    share = len(rows) / len(context.rows)
    if not phrases or share < REVIEW:
        return None
    examples = context.by_target(rows)
    evidence = tuple(
        dict.fromkeys([*_as_written(phrases[0], column.values[examples[:20]]), *map(shown, phrases)])
    )
    read = context.is_read(column)
    return Finding(
        "target_in_text",
        "leak" if share >= sure and read else "review",
        evidence,
        f"{len(rows):,} texts in “{column.title}” state their own {target.title}, as in “{evidence[0][:40]}”.",
        f"That is {percent(share)} of the rows, far more than chance. A model can read the answer there."
        + ("" if read else " No model reads this column yet."),
        min(1.0, 0.1 + 2.5 * share**0.5) * (1 if read else 0.6),
        column.name,
        examples,
        Fix("mask", column.name, tuple(phrases)),
    )


def check(context: LeakContext, progress: Progress) -> CheckResult:
    found = [_in_column(context, column, progress) for column in context.texts(progress)]
    return CheckResult(
        [each for each in found if each], "No text states its own target more often than chance."
    )
