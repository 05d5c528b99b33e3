"""Hotel reviews. The stay is drawn first; the rating and the text each report it."""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cycleswap_gui.engine.datasets.drawing import category, choose, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, Texts, prose, world_of
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.progress import Progress

MOST_ASPECTS = 4
RATING_CUTS = (-2.5, -1.5, -0.45, 1.15)
FIRST_DAY = np.datetime64("2021-01-01")
DAYS = 1461


class Stays(NamedTuple):
    """What guests have to tell. `aspects`, `noticed` and `liked` have `MOST_ASPECTS` values per stay."""

    topic: Indices
    aspects: Indices
    noticed: Mask
    liked: Mask
    satisfaction: Floats


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    world = world_of("hotels")
    # Per hotel: how good it is as a whole, then at each aspect.
    effects = np.random.default_rng([seed, 1]).normal(size=(len(world["hotels"]), 1 + len(world["aspects"])))
    return in_blocks(
        rows, seed, "Writing reviews", progress, partial(_reviews, rules, effects * rules["hotels"])
    )


def _reviews(rules: dict[str, float], effects: Floats, rng: Generator, rows: Indices) -> tuple[Column, ...]:
    world, count = world_of("hotels"), len(rows)
    hotel = rng.integers(len(effects), size=count)
    stars = _each("hotels", "stars")[hotel]
    traveller = rng.integers(len(world["travellers"]), size=count)
    date = FIRST_DAY + rng.integers(DAYS, size=count)
    summer = np.isin(date.astype("datetime64[M]").astype(int) % 12, (6, 7))
    outlook = 0.35 * (stars - 3.5) + 0.3 * effects[hotel, 0] + _each("travellers", "effect")[traveller]
    stays = _stays(rng, rules, traveller, outlook - 0.25 * summer, effects[hotel, 1:])
    rating = np.digitize(stays.satisfaction, RATING_CUTS) + 1
    votes = np.floor(rng.exponential(size=count) * (3.4 - 0.4 * rating))
    columns = (
        category("hotel", world["hotels"], hotel),
        Column("stars", "number", stars.astype(float), label="hotel stars"),
        category("city", world["cities"], _each("hotels", "city")[hotel]),
        Column("date", "date", date.astype("datetime64[s]")),
        category("traveller", world["travellers"], traveller),
        Column("helpful_votes", "number", votes, label="helpful votes"),
        Column("review", "text", _write(rng, stays, rating, rules["realism"])),
        Column("rating", "number", rating.astype(float), "stars"),
        category("experience", world["experiences"], _balance(stays), "true experience", hidden=True),
        category("topic", world["topics"], stays.topic, "true topic", hidden=True),
    )
    copied = rng.random(count) < rules["copies"]
    copied[0] = False
    originals = np.flatnonzero(~copied)
    source = np.where(copied, originals[(rng.random(count) * len(originals)).astype(int)], np.arange(count))
    return tuple(column.take(source) for column in columns)


def _stays(
    rng: Generator, rules: dict[str, float], traveller: Indices, outlook: Floats, strengths: Floats
) -> Stays:
    count = len(traveller)
    topic = choose(rng, _each("travellers", "topics")[traveller])
    mood = outlook + _each("topics", "effect")[topic] + rng.normal(0, 0.7, count)
    waits = rng.exponential(size=strengths.shape) / _each("aspects", "attention")
    aspects = np.argsort(waits, axis=1)[:, :MOST_ASPECTS]
    noticed = np.arange(MOST_ASPECTS) <= rng.integers(1, MOST_ASPECTS, (count, 1))
    usual = np.array([rules.get(name, each["liked"]) for name, each in world_of("hotels")["aspects"].items()])
    odds = np.exp(1.2 * mood[:, None] + 0.6 * np.take_along_axis(strengths, aspects, axis=1))
    liked = rng.random(aspects.shape) * (usual[aspects] * (odds - 1) + 1) < usual[aspects] * odds
    worth = noticed * np.where(liked, 1, -1) * _each("aspects", "weight")[aspects]
    return Stays(topic, aspects, noticed, liked, 0.6 * mood + worth.sum(axis=1) + rng.normal(0, 0.3, count))


def _balance(stays: Stays) -> Indices:
    """0 if the guest liked nothing that they noticed, 2 if everything, else 1."""
    share = (stays.liked & stays.noticed).sum(axis=1) / stays.noticed.sum(axis=1)
    return np.select([share == 0, share < 1], [0, 1], 2)


def _write(rng: Generator, stays: Stays, rating: Indices, realism: float) -> Texts:
    """A templated review says only what fits its rating. A free one is as untidy as a real one."""
    count, banks = len(rating), _banks()
    free, sums_up, misleads, joined, roundabout = rng.random((5, count)) < [
        [realism],
        [0.6],
        [0.03],
        [0.6],
        [0.5],
    ]
    misleads &= free
    liked = stays.liked ^ misleads[:, None]

    told = stays.noticed & (free[:, None] | (liked == (rating >= 4)[:, None]))
    indirect = (free & roundabout)[:, None] & (rng.random(liked.shape) < 0.8)
    remarks = banks["remarks"].pick(rng, 4 * stays.aspects + 2 * liked + indirect, told)
    joined &= free
    link = np.where(liked[:, 0] == liked[:, 1], ", and ", ", but ").astype(object)
    remarks[joined, 0] += link[joined] + remarks[joined, 1]
    remarks[joined, 1] = ""

    felt = np.digitize(stays.satisfaction + rng.normal(0, 0.55, count), RATING_CUTS)
    verdict = banks["verdicts"].pick(rng, np.where(misleads, 4 - felt, felt), free & sums_up)
    first = rng.random(count) < 0.5
    texts = prose(
        banks["templates"].pick(rng, rating - 1, ~free),
        np.where(first, verdict, ""),
        banks["topics"].pick(rng, np.column_stack([stays.topic] * 2)),
        remarks,
        np.where(first, "", verdict),
    )
    return _mistype(rng, texts, free)


def _mistype(rng: Generator, texts: Texts, free: Mask) -> Texts:
    slips, hurried, places = rng.random((3, len(texts)))
    for row in np.flatnonzero(free & (slips < 0.35)):
        text = texts[row]
        at = int(places[row] * (len(text) - 1))
        if text[at : at + 2].isalpha():
            texts[row] = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    for row in np.flatnonzero(free & (hurried < 0.06)):
        texts[row] = texts[row].lower().replace("'", "")
    return texts


@cache
def _each(things: str, key: str) -> NDArray[Any]:
    return np.array([each[key] for each in world_of("hotels")[things].values()])


@cache
def _banks() -> dict[str, Bank]:
    world = world_of("hotels")
    tones = ("complaints", "indirect complaints", "praise", "indirect praise")
    return {
        "remarks": Bank(aspect[tone] for aspect in world["aspects"].values() for tone in tones),
        "topics": Bank(topic["phrases"] for topic in world["topics"].values()),
        "verdicts": Bank(world["verdicts"]),
        "templates": Bank(world["templates"]),
    }
