"""News-wire stories, of which a few report a strike.

The `effect` rule is the true difference in the share of strike stories between the two regions.
Unless the `guarded` rule is on, a story's wording depends on its topic alone, so a classifier
that reads only the text makes the same errors in both regions. The effect on its predictions is then the true effect
times 1 − p0 − p1, where p0 and p1 are its false-positive and false-negative rates.

`guarded` is the share of the coast's strike stories that speak only of business and delays. It makes the errors unequal.
"""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cycleswap_gui.engine.datasets.drawing import category, choose, happens, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, Texts, prose, world_of
from cycleswap_gui.engine.table import Column, Floats, Indices, strings
from cycleswap_gui.progress import Progress

INLAND_SHARE = 0.06
"""The share of strike stories inland."""
TOWN_FACTORS = (0.6, 1.4)
"""In a region, the towns' shares of strike stories range between these multiples of it. So errors cluster by place."""
PLACE_COUNT_SHARES = (0.8, 0.15, 0.05)
"""The shares of stories that are published in one, two and three places."""
DETAIL_CHANCES = (1, 0.9, 0.5)
"""The chances of a first, a second and a third sentence of details."""
CLOSING_CHANCE = 0.6
STRIKE = 0
"""The number of the topic "strike"."""


class _Phrases(NamedTuple):
    """What stories are written from. A *style* is a topic or, after the last topic, a guarded strike."""

    leads: Bank
    """First sentences, in a group for each theme."""
    details: Bank
    """Further sentences, in a group for each theme."""
    closings: Bank
    lead_shares: Floats
    """Of shape (styles, themes): how often a style takes its first sentence from each theme."""
    detail_shares: Floats
    """The same for its details."""


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    """Return the columns of `rows` news stories, in the order of their dates."""
    return in_blocks(rows, seed, "Writing stories", progress, partial(_stories, rules, rows))


def _stories(rules: dict[str, float], total: int, rng: Generator, rows: Indices) -> tuple[Column, ...]:
    """Draw one block of a table that has `total` rows, with a story for each of the row indices `rows`.

    The chance of a strike story depends on the story's first town, on the year's inflation, and on the region.
    """
    world = world_of("wire")
    count = len(rows)
    date, inflation = _dates_and_inflation(rng, rows, total)
    coast = rng.integers(2, size=count)
    places, town_factor = _places(rng, coast)

    # Both factors average 1 in each region, which leaves `effect` as the whole difference.
    year_factor = 1 + rules["inflation"] * (inflation / np.mean(world["inflation"]) - 1)
    chance = INLAND_SHARE * town_factor * year_factor + rules["effect"] * coast
    strike = happens(rng, chance, count)
    # The strike is the first topic, so the others are numbered from 1.
    other_shares = [topic["share"] for topic in list(world["topics"].values())[1:]]
    other_topic = 1 + rng.choice(len(other_shares), count, p=other_shares)
    topic = np.where(strike, STRIKE, other_topic)
    guarded = happens(rng, rules["guarded"], count) & strike & (coast == 1)
    style = np.where(guarded, len(world["topics"]), topic)
    return (
        Column("date", "date", date.astype("datetime64[s]")),
        Column("places", "category", places),
        Column("region", "number", coast.astype(float), levels=tuple(world["places"])),
        Column("inflation", "number", inflation, "%"),
        Column("story", "text", _write(rng, style)),
        Column("strike", "number", strike.astype(float), label="strike story", levels=("other", "strike")),
        category("topic", world["topics"], topic, "true topic", hidden=True),
        Column("chance", "number", chance.round(4), label="true chance of a strike story", hidden=True),
    )


def _dates_and_inflation(rng: Generator, rows: Indices, total: int) -> tuple[NDArray[Any], Floats]:
    """Return a day for each of the rows at these places, and the inflation in its year.

    The whole period is divided equally among the table's `total` rows, so the dates are in order.
    """
    world = world_of("wire")
    yearly_inflation = np.array(world["inflation"])
    first_year = np.datetime64(str(world["first_year"]), "Y")
    start, end = np.array([first_year, first_year + len(yearly_inflation)], dtype="datetime64[D]")
    share_of_period = (rows + rng.random(len(rows))) / total
    date = start + (share_of_period * (end - start).astype(int)).astype(int)
    years_passed = (date.astype("datetime64[Y]") - first_year).astype(int)
    return date, yearly_inflation[years_passed]


def _places(rng: Generator, region: Indices) -> tuple[Texts, Floats]:
    """Draw one to three different towns in each story's region, which is 0 for inland and 1 for the coast.

    Returns the towns' names with ";" between them, and the first town's multiplier on the chance of a strike.
    """
    names = strings(list(world_of("wire")["places"].values()))  # of shape (regions, towns)
    count = len(region)
    towns_per_region = names.shape[1]
    shuffled_towns = np.argsort(rng.random((count, towns_per_region)), axis=1)
    towns = shuffled_towns[:, : len(PLACE_COUNT_SHARES)]
    town_counts = 1 + choose(rng, np.tile(PLACE_COUNT_SHARES, (count, 1)))
    named = zip(names[region[:, None], towns].tolist(), town_counts, strict=True)
    places = strings([";".join(row[:town_count]) for row, town_count in named])
    return places, np.linspace(*TOWN_FACTORS, towns_per_region)[towns[:, 0]]


def _write(rng: Generator, style: Indices) -> Texts:
    """Write a story in each of these styles: a first sentence, one to three details, and perhaps a closing.

    Each sentence comes from a theme. Topics share themes, so a classifier makes real errors between them.
    """
    phrases = _phrases()
    count = len(style)
    detail_shares = np.repeat(phrases.detail_shares[style, None], len(DETAIL_CHANCES), axis=1)
    detail_themes = choose(rng, detail_shares)
    lead_theme = choose(rng, phrases.lead_shares[style])
    return prose(
        phrases.leads.pick(rng, lead_theme),
        phrases.details.pick(rng, detail_themes, happens(rng, DETAIL_CHANCES, detail_themes.shape)),
        phrases.closings.pick(rng, np.zeros(count), happens(rng, CLOSING_CHANCE, count)),
    )


@cache
def _phrases() -> _Phrases:
    """Return the phrases that stories are written from, and how often each style uses each theme, from the world file."""
    world = world_of("wire")
    themes = world["themes"]
    styles = [*world["topics"].values(), world["guarded"]]

    def shares_for(part: str) -> Floats:
        return np.array([[style[part].get(theme, 0) for theme in themes] for style in styles])

    return _Phrases(
        leads=Bank((theme["leads"] for theme in themes.values()), world["words"]),
        details=Bank((theme["details"] for theme in themes.values()), world["words"]),
        closings=Bank([world["closings"]], world["words"]),
        lead_shares=shares_for("lead"),
        detail_shares=shares_for("details"),
    )
