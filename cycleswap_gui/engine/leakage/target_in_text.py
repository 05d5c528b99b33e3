"""The target is written out in the text: "$450", "1.2k", "4/5", "Five Stars", or the name of the row's class."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.leakage.context import LeakContext
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.leakage.patterns import SPELLED, Finder, shown
from cycleswap_gui.engine.leakage.tokens import EDGE, NUMBER, TOKEN, Stream
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.engine.text import lower
from cycleswap_gui.panel.wording import capital, percent
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

CLOSE, NEAR = 0.02, 0.35
"""A number this close to the target is the target, rounded. One this near may be an earlier price."""
SCALES = (1, 1e3, 1e4, 1e6)
"""A text may count in thousands, as "1.2k" does, in 万 or in millions."""
EXACTLY, SCALED, NEARLY = 0.25, 0.4, 0.7
"""The share of a setting's numbers that must be hits, beyond chance."""
FEW_VALUES, MANY_VALUES, MOST_SETTINGS = 6, 100, 8
STARS = ("★", "⭐")
FEWEST, TRIED = 8, 100_000
"""A setting is picked from about so many."""
REVIEW, LEAK = 0.005, 0.05
"""Shares of the rows."""


def _beyond_chance(hits: Any, expected: Any, noise: Any) -> Mask:
    return (hits >= FEWEST) & (hits - expected > claims.margin(np.sqrt(noise + 1), np.inf, TRIED))


class _Reading(NamedTuple):
    """One way to compare the texts' numbers with the target."""

    hit: Mask
    chance: Floats
    """That the number would be another row's target."""
    needed: float


def _share_between(ordered: Floats, low: NDArray[Any], high: NDArray[Any]) -> Floats:
    return (np.searchsorted(ordered, high, "right") - np.searchsorted(ordered, low)) / len(ordered)


def _readings(values: Floats, own: Floats, y: Floats) -> Iterator[_Reading]:
    """The exact one first. A rating has few values, and is only ever stated exactly."""
    distinct = len(np.unique(y))
    ways = [(1.0, CLOSE if distinct > MANY_VALUES else 1e-9, EXACTLY)]
    ways += [(scale, 2 * CLOSE, SCALED) for scale in SCALES[1:] if distinct > MANY_VALUES / 4]
    ways += [(scale, NEAR, NEARLY) for scale in SCALES if distinct > MANY_VALUES / 4]
    for scale, close, needed in ways:
        low, high = values * scale * (1 - close), values * scale * (1 + close)
        yield _Reading((low <= own) & (own <= high), _share_between(y, low, high), needed)


def _varies(values: Floats, reading: _Reading, among: Mask) -> bool:
    """A stated target changes from row to row. The "one" of "no one" goes with low ratings, and never does."""
    distinct, counts = np.unique(values[among & reading.hit], return_counts=True)
    # Many small counts, and many years, are near some target once they are scaled.
    if reading.needed > EXACTLY and (len(distinct) < FEW_VALUES or distinct[-1] < 2 * distinct[0]):
        return False
    rest = among & (values != distinct[counts.argmax()])
    return bool(reading.hit[rest].sum() >= max(3, 1.5 * reading.chance[rest].sum()))


def _stated(stream: Stream, y: Floats, progress: Progress) -> tuple[list[Phrase], Indices, Indices]:
    """The settings in which a number is the target far more often than it would by luck, or nearly.

    Then the places of those numbers, and of the ones that are more than near.
    """
    values = np.fmax(stream.values, stream.lower.each(lambda name: SPELLED.get(name, np.nan)))
    places = np.flatnonzero(~np.isnan(values))
    values, ids, size = values[places], stream.lower.ids, len(stream.lower.names)
    readings = list(_readings(values, np.abs(y)[stream.owners[places]], np.sort(np.abs(y))))
    usable = stream.each(lambda name: not name[0].isdecimal() and name not in (EDGE, "\n", *".,!?"))
    settings = {}
    for steps in ((-1,), (1,), (-2, -1)):
        near = places[:, None] + steps
        keys = np.where(usable[near].all(axis=1), ids[near] @ size ** np.arange(len(steps)), -1)
        settings[steps] = np.unique(keys, return_inverse=True)[1], keys >= 0
    phrases, left = list[Phrase](), np.ones(len(places), bool)
    found, exact = ~left, ~left
    while len(phrases) < MOST_SETTINGS and left.any():
        options = []
        for reading, (steps, (codes, fit)) in product(readings, settings.items()):
            progress("Looking for the target", 0)
            hit, chance, needed = reading
            uses, hits, expected, noise = (
                np.bincount(codes, each * (left & fit)) for each in (1, hit, chance, chance * (1 - chance))
            )
            good = _beyond_chance(hits, expected, noise) & (hits - expected >= needed * (uses - expected))
            for code in np.flatnonzero(good):
                if _varies(values, reading, among := left & (codes == code)):
                    options.append(((hits - expected)[code] * hits[code] / uses[code], steps, among, reading))
        if not options:
            break
        _, steps, among, reading = max(options, key=lambda option: option[0])
        words = " ".join(
            stream.names[n] for n in stream.ids[places[among & reading.hit][0] + np.array(steps)]
        )
        gap = " " * words[-1 if steps[0] < 0 else 0].isalnum()
        phrases.append(Phrase(words + gap + NUMBER if steps[0] < 0 else NUMBER + gap + words))
        ones = left & reading.hit & (values == 1) & (steps == (1,) and words[-1] in "sS")
        ones[ones] = [stream.lower.names[n] == words[:-1].lower() for n in ids[places[ones] + 1]]
        if ones.any():  # "# Star" among "# Stars" would still tell the number
            phrases += map(Phrase, (NUMBER + gap + words[:-1], words, words[:-1]))
            among = among | ones
        close = np.any([each.hit for each in readings if each.needed < NEARLY], axis=0)
        found, exact, left = found | among & reading.hit, exact | among & close, left & ~among
    hit, chance, _ = readings[0]
    hits, expected = hit[left].sum(), chance[left].sum()
    beyond = _beyond_chance(hits, expected, (chance * (1 - chance))[left].sum())
    if beyond and hits > max(3 * expected, 0.1 * hit.sum()) and _varies(values, readings[0], left):
        phrases, found, exact = [*phrases, Phrase(NUMBER)], found | hit, exact | hit
    return phrases, places[found], places[exact & found]


def _starred(stream: Stream, y: Floats) -> tuple[list[Phrase], Indices]:
    """The texts that draw their rating, with one star per point."""
    stars = np.bincount(stream.owners[stream.each(STARS.__contains__)], minlength=stream.size)
    rows, drawn = np.flatnonzero((stars > 0) & (stars == y)), stars[stars > 0]
    chance = _share_between(np.sort(y), drawn, drawn)
    if not _beyond_chance(len(rows), chance.sum(), (chance * (1 - chance)).sum()):
        return [], rows[:0]
    return [Phrase(star) for star in (*STARS, "☆") if star in stream.names], rows


def _named(context: LeakContext, column: Column, progress: Progress) -> tuple[list[Phrase], Indices]:
    """The classes whose name is written in their own rows, and hardly in any other."""
    stream, y = context.stream(column, progress).lower, context.problem.y[context.rows]
    number, phrases, rows = {name: n for n, name in enumerate(stream.names)}, [], [np.zeros(0, np.intp)]
    originals = context.problem.roles.originals
    for index, name in (
        (n, each) for n, new in enumerate(context.problem.classes) for each in originals(new)
    ):
        progress("Looking for the target", 0)
        tokens = [number.get(token, -1) for token in TOKEN.findall(lower(name))]
        holding, usual = stream.holding(tokens) if tokens else rows[0], np.mean(y == index)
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
        phrases, places, exact = _stated(stream, target.values[context.rows], progress)
        stars, drawn = _starred(stream, target.values[context.rows])
        phrases, rows = stars + phrases, np.union1d(stream.owners[places], drawn)
        sure = LEAK if len(exact) >= 0.4 * len(places) else np.inf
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
        f"{capital(context.count(rows))} texts in “{column.title}” state {'a number close to ' * (sure > 1)}their own "
        f"“{target.title}”, as in “{evidence[0][:40]}”.",
        f"That is {percent(share)} of the rows, which is much more than luck. A model can read the target there."
        + ("" if read else " No model reads this column yet."),
        min(1.0, 0.1 + 2.5 * share**0.5) * (1 if read else 0.6),
        column.name,
        examples,
        Fix("mask", column.name, tuple(phrases)),
    )


def check(context: LeakContext, read: bool, progress: Progress) -> CheckResult:
    found = [_in_column(context, c, progress) for c in context.part(read) if c.values.dtype == object]
    return CheckResult(
        [*filter(None, found)], "No text states its own target more often than it would by luck."
    )
