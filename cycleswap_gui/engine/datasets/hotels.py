"""Reviews of fictional hotels. The stay is drawn first, and the rating and the text each report it.

A stay has one topic, such as a work trip, and two to four aspects, such as the wifi, that the guest liked or disliked.
Those, the hotel, the kind of traveller and the season set the rating. The rule `realism` is the share of reviews that are
written freely, with negation, mixed opinions and typing errors. The others follow a template, and are easy to classify.

The numbers below define an invented world, and are no estimates. Changing one changes every generated table.
"""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cycleswap_gui.engine.datasets.drawing import category, choose, happens, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, Texts, prose, world_of
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.progress import Progress

MOST_ASPECTS = 4
RATING_CUTS = (-2.5, -1.5, -0.45, 1.15)
"""The satisfaction from which a guest gives 2, 3, 4 and 5."""
FIRST_DAY = np.datetime64("2021-01-01")
DAYS = 1461
"""Four years."""
SUMMER_MONTHS = (6, 7)
"""July and August, with January as 0. Guests are a little less satisfied then."""
TONES = ("complaints", "indirect complaints", "praise", "indirect praise")
"""Each aspect has a group of remarks in each of these tones. An indirect remark may use negation, or sarcasm."""

# A guest's *mood* is a hidden number around 0. It makes them like each aspect more, and adds to their satisfaction.
AVERAGE_STARS = 3.5
MOOD_PER_STAR = 0.35
MOOD_PER_QUALITY = 0.3
"""For each unit of the hotel's quality as a whole, which its stars do not show."""
MOOD_LOST_IN_SUMMER = 0.25
MOOD_NOISE = 0.7
"""The standard deviation of the part of the mood that nothing in the table explains."""
LOG_ODDS_PER_MOOD = 1.2
LOG_ODDS_PER_QUALITY = 0.6
"""What one unit of mood, and of the hotel's quality at an aspect, add to the log odds of liking that aspect."""
SATISFACTION_PER_MOOD = 0.6
SATISFACTION_NOISE = 0.3
"""A standard deviation. It keeps even a perfect reader of the text from knowing the rating."""
VERDICT_NOISE = 0.55
"""The standard deviation of the gap between the satisfaction that a written verdict shows and the true one."""
LOWEST_GOOD_RATING = 4
"""From this rating up a templated review only praises, and below it only complains."""
VOTES_AT_RATING_0 = 3.4
VOTES_LOST_PER_STAR = 0.4
"""The mean of the helpful votes, before rounding down, is a line in the rating: readers find low ratings more helpful."""

# The chances that a freely written review does each of these things.
SUMS_UP = 0.6
SAYS_THE_OPPOSITE = 0.03
JOINS_TWO_REMARKS = 0.6
WRITES_INDIRECTLY = 0.5
SWAPS_TWO_LETTERS = 0.35
DROPS_CAPITALS = 0.06
INDIRECT_REMARKS = 0.8
"""The share of indirect remarks in a review that is written indirectly."""


class Stays(NamedTuple):
    """What guests have to tell. `aspects`, `noticed` and `liked` have shape (stays, MOST_ASPECTS)."""

    topic: Indices
    aspects: Indices
    """Different aspects, by their numbers."""
    noticed: Mask
    """Which of those the guest noticed. The others count for nothing."""
    liked: Mask
    satisfaction: Floats
    """It becomes the rating, by `RATING_CUTS`."""


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    """Return the columns of `rows` hotel reviews. The rule `hotels` multiplies the differences between hotels."""
    world = world_of("hotels")
    shape = (len(world["hotels"]), 1 + len(world["aspects"]))
    qualities = np.random.default_rng([seed, 1]).normal(size=shape) * rules["hotels"]
    return in_blocks(rows, seed, "Writing reviews", progress, partial(_reviews, rules, qualities))


def _reviews(rules: dict[str, float], qualities: Floats, rng: Generator, rows: Indices) -> tuple[Column, ...]:
    """Draw one block of the table, with a review for each of `rows`: the hotel and the guest, the stay, and its text.

    At the end, a share of the rows (the rule `copies`) are replaced by copies of others, for the check for leaks to find.
    `qualities` has shape (hotels, 1 + aspects): how good each hotel is as a whole, and then at each aspect.
    """
    world = world_of("hotels")
    count = len(rows)
    hotel = rng.integers(len(qualities), size=count)
    stars = _parameter("hotels", "stars")[hotel]
    traveller = rng.integers(len(world["travellers"]), size=count)
    date = FIRST_DAY + rng.integers(DAYS, size=count)
    in_summer = np.isin(date.astype("datetime64[M]").astype(int) % 12, SUMMER_MONTHS)
    expected_mood = (
        MOOD_PER_STAR * (stars - AVERAGE_STARS)
        + MOOD_PER_QUALITY * qualities[hotel, 0]
        + _parameter("travellers", "effect")[traveller]
        - np.where(in_summer, MOOD_LOST_IN_SUMMER, 0)
    )
    stays = _stays(rng, rules, traveller, expected_mood, qualities[hotel, 1:])
    rating = np.digitize(stays.satisfaction, RATING_CUTS) + 1
    mean_votes = VOTES_AT_RATING_0 - VOTES_LOST_PER_STAR * rating
    votes = np.floor(rng.exponential(size=count) * mean_votes)
    columns = (
        category("hotel", world["hotels"], hotel),
        Column("stars", "number", stars.astype(float), label="hotel stars"),
        category("city", world["cities"], _parameter("hotels", "city")[hotel]),
        Column("date", "date", date.astype("datetime64[s]")),
        category("traveller", world["travellers"], traveller),
        Column("helpful_votes", "number", votes, label="helpful votes"),
        Column("review", "text", _write(rng, stays, rating, rules["realism"])),
        Column("rating", "number", rating.astype(float), "stars"),
        category("experience", world["experiences"], _experience(stays), "true experience", hidden=True),
        category("topic", world["topics"], stays.topic, "true topic", hidden=True),
    )
    source = _rows_with_copies(rng, count, rules["copies"])
    return tuple(column.take(source) for column in columns)


def _rows_with_copies(rng: Generator, count: int, share: float) -> Indices:
    """Return the places 0 to count − 1, with about `share` of them replaced by the place of a random row that is kept."""
    is_copy = happens(rng, share, count)
    is_copy[0] = False  # so that there is a row to copy
    originals = np.flatnonzero(~is_copy)
    random_original = originals[(rng.random(count) * len(originals)).astype(int)]
    return np.where(is_copy, random_original, np.arange(count))


def _stays(
    rng: Generator, rules: dict[str, float], traveller: Indices, expected_mood: Floats, quality: Floats
) -> Stays:
    """Draw each guest's stay: its topic, the aspects that they noticed and liked, and their satisfaction.

    Parameters
    ----------
    rules
        One with an aspect's name, such as `wifi`, sets the probability that an average guest likes it.
    traveller : int array of shape (stays,)
        The kind of traveller, which makes some topics more likely.
    expected_mood : array of shape (stays,)
        What the hotel, the traveller and the season add to the guest's mood. 0 is average.
    quality : array of shape (stays, aspects)
        How good the guest's hotel is at each aspect. 0 is average.
    """
    count = len(traveller)
    topic = choose(rng, _parameter("travellers", "topics")[traveller])
    mood = expected_mood + _parameter("topics", "effect")[topic] + rng.normal(0, MOOD_NOISE, count)

    # Sorting exponential waiting times draws aspects without replacement, in proportion to their attention.
    waiting_times = rng.exponential(size=quality.shape) / _parameter("aspects", "attention")
    aspects = np.argsort(waiting_times, axis=1)[:, :MOST_ASPECTS]
    last_noticed = rng.integers(1, MOST_ASPECTS, (count, 1))
    noticed = np.arange(MOST_ASPECTS) <= last_noticed

    # A logistic model: the mood and the hotel's quality multiply the odds that an average guest likes the aspect.
    all_aspects = world_of("hotels")["aspects"]
    usual_chance = np.array([rules.get(name, facts["liked"]) for name, facts in all_aspects.items()])[aspects]
    quality_at_aspects = np.take_along_axis(quality, aspects, axis=1)
    odds_ratio = np.exp(LOG_ODDS_PER_MOOD * mood[:, None] + LOG_ODDS_PER_QUALITY * quality_at_aspects)
    chance = usual_chance * odds_ratio / (usual_chance * (odds_ratio - 1) + 1)
    liked = happens(rng, chance, aspects.shape)

    weights = _parameter("aspects", "weight")[aspects]
    from_aspects = np.where(noticed, np.where(liked, weights, -weights), 0).sum(axis=1)
    satisfaction = SATISFACTION_PER_MOOD * mood + from_aspects + rng.normal(0, SATISFACTION_NOISE, count)
    return Stays(topic, aspects, noticed, liked, satisfaction)


def _experience(stays: Stays) -> Indices:
    """Return each stay's true experience: 0 if the guest liked nothing that they noticed, 2 if everything, and else 1."""
    liked_share = (stays.liked & stays.noticed).sum(axis=1) / stays.noticed.sum(axis=1)
    return np.select([liked_share == 0, liked_share < 1], [0, 1], 2)


def _write(rng: Generator, stays: Stays, rating: Indices, realism: float) -> Texts:
    """Write a review of each stay. `rating` has shape (stays,), and `realism` is the share that are written freely.

    A templated review starts with a fixed phrase for its rating, and has only the remarks that agree with that rating.
    A free one has every remark, and may have a verdict, which only roughly agrees. A few say the opposite throughout.
    """
    count = len(rating)
    banks = _banks()
    free = happens(rng, realism, count)
    sums_up = free & happens(rng, SUMS_UP, count)
    says_opposite = free & happens(rng, SAYS_THE_OPPOSITE, count)
    joins = free & happens(rng, JOINS_TWO_REMARKS, count)
    writes_indirectly = free & happens(rng, WRITES_INDIRECTLY, count)

    praises = np.where(says_opposite[:, None], ~stays.liked, stays.liked)
    agrees_with_rating = praises == (rating >= LOWEST_GOOD_RATING)[:, None]
    mentioned = stays.noticed & (free[:, None] | agrees_with_rating)
    indirect = writes_indirectly[:, None] & happens(rng, INDIRECT_REMARKS, praises.shape)
    direct_tone = np.where(praises, TONES.index("praise"), TONES.index("complaints"))
    tone = direct_tone + indirect.astype(int)  # in `TONES`, each indirect tone follows its direct one
    remarks = banks["remarks"].pick(rng, len(TONES) * stays.aspects + tone, mentioned)

    # Some reviews make one sentence of their first two remarks.
    link = np.where(praises[:, 0] == praises[:, 1], ", and ", ", but ").astype(object)
    remarks[joins, 0] += link[joins] + remarks[joins, 1]
    remarks[joins, 1] = ""

    # A verdict has one of five levels, as a rating does, but with noise of its own.
    level = np.digitize(stays.satisfaction + rng.normal(0, VERDICT_NOISE, count), RATING_CUTS)
    verdict = banks["verdicts"].pick(rng, np.where(says_opposite, len(RATING_CUTS) - level, level), sums_up)
    verdict_is_first = happens(rng, 0.5, count)
    texts = prose(
        banks["templates"].pick(rng, rating - 1, ~free),
        np.where(verdict_is_first, verdict, ""),
        banks["topics"].pick(rng, np.column_stack([stays.topic, stays.topic])),
        remarks,
        np.where(verdict_is_first, "", verdict),
    )
    return _mistype(rng, texts, free)


def _mistype(rng: Generator, texts: Texts, free: Mask) -> Texts:
    """Add typing errors, in place, to some of the texts where `free` is true, and return the texts.

    One error swaps two neighbouring letters. The other drops all capitals and apostrophes.
    """
    swaps = free & happens(rng, SWAPS_TWO_LETTERS, len(texts))
    drops_capitals = free & happens(rng, DROPS_CAPITALS, len(texts))
    how_far_in = rng.random(len(texts))
    for row in np.flatnonzero(swaps):
        text = texts[row]
        at = int(how_far_in[row] * (len(text) - 1))
        if text[at : at + 2].isalpha():
            texts[row] = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    for row in np.flatnonzero(drops_capitals):
        texts[row] = texts[row].lower().replace("'", "")
    return texts


@cache
def _parameter(things: str, key: str) -> NDArray[Any]:
    """Return one parameter of all the world file's `things`, in their order. ("hotels", "stars") gives each one's stars."""
    return np.array([thing[key] for thing in world_of("hotels")[things].values()])


@cache
def _banks() -> dict[str, Bank]:
    """Return the phrases for each part of a review.

    "remarks" has a group for each tone of each aspect, and "topics" one for each topic. The other two have one for each
    rating.
    """
    world = world_of("hotels")
    return {
        "remarks": Bank(aspect[tone] for aspect in world["aspects"].values() for tone in TONES),
        "topics": Bank(topic["phrases"] for topic in world["topics"].values()),
        "verdicts": Bank(world["verdicts"]),
        "templates": Bank(world["templates"]),
    }
