"""News-wire stories, of which a few report a strike.

The `effect` rule is the true difference in the share of strike stories between the two regions.
Unless the `guarded` rule is on, a story's wording depends on its topic alone, so a classifier
that reads only the text makes the same errors in both regions.
"""

from functools import cache, partial

import numpy as np
from numpy.random import Generator

from cycleswap_gui.engine.datasets.drawing import category, choose, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, Texts, prose, world_of
from cycleswap_gui.engine.table import Column, Floats, Indices, strings
from cycleswap_gui.progress import Progress

INLAND_SHARE = 0.06
MOST_PLACES = 3
DETAILS = 3


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    return in_blocks(rows, seed, "Writing stories", progress, partial(_stories, rules, rows))


def _stories(rules: dict[str, float], total: int, rng: Generator, rows: Indices) -> tuple[Column, ...]:
    world, count = world_of("wire"), len(rows)
    series = np.array(world["inflation"])
    first = np.datetime64(str(world["first_year"]), "Y")
    start, end = np.array([first, first + len(series)], dtype="datetime64[D]")
    date = start + ((rows + rng.random(count)) / total * (end - start).astype(int)).astype(int)
    inflation = series[(date.astype("datetime64[Y]") - first).astype(int)]

    coast = rng.integers(2, size=count)
    towns = strings(list(world["places"].values()))
    carried = np.argsort(rng.random((count, towns.shape[1])), axis=1)[:, :MOST_PLACES]
    reach = 1 + choose(rng, np.tile([0.8, 0.15, 0.05], (count, 1)))
    places = [
        ";".join(row[:n]) for row, n in zip(towns[coast[:, None], carried].tolist(), reach, strict=True)
    ]

    # Both factors average 1 in each region, which leaves `effect` as the whole difference.
    by_town = np.linspace(0.6, 1.4, towns.shape[1])[carried[:, 0]]
    by_year = 1 + rules["inflation"] * (inflation / series.mean() - 1)
    chance = INLAND_SHARE * by_town * by_year + rules["effect"] * coast
    strike = rng.random(count) < chance
    others = [each["share"] for each in list(world["topics"].values())[1:]]
    topic = np.where(strike, 0, 1 + rng.choice(len(others), count, p=others))
    guarded = (rng.random(count) < rules["guarded"]) & strike & (coast == 1)
    return (
        Column("date", "date", date.astype("datetime64[s]")),
        Column("places", "category", strings(places)),
        Column("region", "number", coast.astype(float), levels=tuple(world["places"])),
        Column("inflation", "number", inflation, "%"),
        Column("story", "text", _write(rng, np.where(guarded, len(world["topics"]), topic))),
        Column("strike", "number", strike.astype(float), label="strike story", levels=("other", "strike")),
        category("topic", world["topics"], topic, "true topic", hidden=True),
        Column("chance", "number", chance.round(4), label="true chance of a strike story", hidden=True),
    )


def _write(rng: Generator, style: Indices) -> Texts:
    """Each sentence comes from a theme. Topics share themes, which makes them hard to tell apart."""
    leads, details, closings, mixes = _banks()
    count = len(style)
    themes = choose(rng, np.repeat(mixes[style, 1:], DETAILS, axis=1))
    return prose(
        leads.pick(rng, choose(rng, mixes[style, 0])),
        details.pick(rng, themes, rng.random(themes.shape) < [1, 0.9, 0.5]),
        closings.pick(rng, np.zeros(count), rng.random(count) < 0.6),
    )


@cache
def _banks() -> tuple[Bank, Bank, Bank, Floats]:
    """Leads, details, closings, and the share of each theme by style and by part of the story.

    The styles are the topics, then a guarded strike.
    """
    world = world_of("wire")
    themes, words = world["themes"], world["words"]
    styles = [*world["topics"].values(), world["guarded"]]
    mixes = [
        [[style[part].get(name, 0) for name in themes] for part in ("lead", "details")] for style in styles
    ]
    return (
        Bank((theme["leads"] for theme in themes.values()), words),
        Bank((theme["details"] for theme in themes.values()), words),
        Bank([world["closings"]], words),
        np.array(mixes),
    )
