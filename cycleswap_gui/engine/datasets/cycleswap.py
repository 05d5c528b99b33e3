"""The lecture's second-hand bicycles.

A price is the guide price, plus dollars for the condition, a service, new tyres and a shop, plus noise. Only the text
shows the condition and the care. Shops write more and advertise more, so length and sentiment are proxies for the seller.
The archived text ends in a status line that was written after the sale, and leaks the price.

Students compare these rows with their notebook's, so the order of draws from the seed is fixed.
The two rules that the lecture lacks (honesty, leak) draw from a second stream, and change only the text.
"""

from typing import Any, NamedTuple

import numpy as np

from cycleswap_gui.engine.datasets.drawing import category, happens
from cycleswap_gui.engine.datasets.phrases import Texts, world_of
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, strings
from cycleswap_gui.progress import Progress, chunks

FAULTS = ("rust", "scratch", "repair")
CARE = ("serviced", "new_tyres")
"""What an owner may have done that adds to the price."""
EXCELLENT = 0
"""The number of the best condition. A dishonest seller claims it."""
LOWEST_PRICE = 25
PRICE_STEP = 5
"""Prices are multiples of so many dollars."""
OLDEST_YEARS = 8
GUIDE_SHARE_AT_AGE_0 = 0.75
GUIDE_SHARE_LOST_PER_YEAR = 0.05
"""As in the lecture, the guide price is a share of the price when new, and that share falls in a line with age."""
SHOP_FACTS = (2, 4)
PRIVATE_FACTS = (0, 2)
"""The fewest and the most neutral facts in a listing. This difference makes length a proxy for the seller."""
LISTINGS_AT_ONCE = 100
"""So many descriptions are written between two reports of progress."""


class Bikes(NamedTuple):
    """What is true of each bicycle, whatever its listing says. Every array has shape (rows,)."""

    shop: Mask
    """A shop sells it, and not a private person."""
    condition: Indices
    """From 0, excellent, to 3, poor."""
    has: dict[str, Mask]
    """For each of `FAULTS` and `CARE`."""
    hype: Floats
    """The probability that its listing has advertising words."""
    guide: Floats
    """The guide price, which knows only its age and its price when new."""
    dollars: dict[str, Floats]
    """What each fact adds to the guide price."""
    noise: Floats
    """The random part of its price."""

    @property
    def price(self) -> Floats:
        """What each bicycle sells for."""
        return as_price(sum(self.dollars.values(), self.guide) + self.noise)


def as_price(dollars: Floats) -> Floats:
    """Return amounts as a seller would ask them: at least $25, and rounded to a multiple of $5."""
    return np.round(np.maximum(dollars, LOWEST_PRICE) / PRICE_STEP) * PRICE_STEP


def draw_bikes(rng: np.random.Generator, rows: int, rules: dict[str, float]) -> Bikes:
    """Draw the true facts of `rows` bicycles, in the same order as the lecture's notebook.

    It reads the rules `shop_share`, `shop_premium` and `noise` (the last two in dollars), and the multipliers
    `condition` and `hype`. A worse condition makes each fault more likely, but a fault has no price of its own.
    """
    world = world_of("cycleswap")
    conditions = list(world["conditions"].values())

    def by_condition(key: str) -> Any:
        return np.array([facts[key] for facts in conditions])[condition]

    def by_seller(key: str) -> Any:
        return np.where(shop, world[key]["shop"], world[key]["private"])

    shop = happens(rng, rules["shop_share"], rows)
    age = rng.integers(1, OLDEST_YEARS + 1, rows)
    new_prices = world["new_prices"]
    new_price = rng.choice([int(price) for price in new_prices], rows, p=list(new_prices.values()))
    condition = rng.choice(len(conditions), rows, p=[facts["share"] for facts in conditions])
    care = {
        "serviced": happens(rng, by_seller("serviced_share"), rows),
        "new_tyres": happens(rng, world["new_tyres_share"], rows),
    }
    faults = {fault: happens(rng, by_condition(fault), rows) for fault in FAULTS}
    share_of_new_price = GUIDE_SHARE_AT_AGE_0 - GUIDE_SHARE_LOST_PER_YEAR * age
    return Bikes(
        shop=shop,
        condition=condition,
        has=faults | care,
        hype=by_seller("hype_share") * rules["hype"],
        guide=np.round(new_price * share_of_new_price, -1),
        dollars={
            "condition": by_condition("dollars") * rules["condition"],
            **{kind: np.where(has, world["dollars"][kind], 0) for kind, has in care.items()},
            "shop": np.where(shop, rules["shop_premium"], 0),
        },
        noise=rng.normal(0, rules["noise"], rows),
    )


def listings(bikes: Bikes, description: Texts, leaks: Mask) -> tuple[Column, ...]:
    """Return the table's columns for these bicycles and their descriptions. Every array has shape (rows,).

    The archived text is the description and a status line. Where `leaks` is true, that line tells whether the price was
    clearly above or below what the facts explain. Elsewhere it is the neutral one.
    """
    world = world_of("cycleswap")
    lines = {outcome: " " + line for outcome, line in world["status"].items()}
    status = strings([lines["between"]] * len(description))
    status[leaks & (bikes.noise > world["status_cut"])] = lines["above"]
    status[leaks & (bikes.noise < -world["status_cut"])] = lines["below"]
    return (
        Column("book_value", "number", bikes.guide, "$", "guide price"),
        Column("shop", "number", bikes.shop.astype(float), label="seller", levels=("private", "shop")),
        Column("description", "text", description),
        Column("archived_text", "text", description + status, label="archived text"),
        Column("price", "number", bikes.price, "$"),
        category("condition", world["conditions"], bikes.condition, "true condition", hidden=True),
    )


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    """Return the columns of `rows` bicycle listings. With the default rules, they are those of the lecture's notebook."""
    rng = np.random.default_rng(seed)
    bikes = draw_bikes(rng, rows, rules)
    second_stream = np.random.default_rng([seed, 1])
    honest = happens(second_stream, rules["honesty"], rows)
    leaks = happens(second_stream, rules["leak"], rows)
    descriptions = [
        _describe(rng, bikes, row, honest[row])
        for chunk in chunks(rows, LISTINGS_AT_ONCE, "Writing listings", progress)
        for row in range(chunk.start, chunk.stop)
    ]
    return listings(bikes, strings(descriptions), leaks)


def _describe(rng: np.random.Generator, bikes: Bikes, row: int, honest: bool) -> str:
    """Write one bicycle's listing: its condition, its faults and care, some neutral facts, and any advertising.

    A dishonest seller claims the best condition, and mentions no fault. A shop lists more facts.
    """

    def pick(options: list[str]) -> str:
        return options[rng.integers(len(options))]

    world = world_of("cycleswap")
    phrases = world["phrases"]
    claimed = bikes.condition[row] if honest else EXCELLENT
    parts = [pick(list(world["conditions"].values())[claimed]["openings"])]
    for topic, has in bikes.has.items():
        if has[row]:
            phrase = pick(phrases[topic])  # drawn even if it is not used, so that later rows stay the same
            if honest or topic not in FAULTS:
                parts.append(phrase)
    fewest_facts, most_facts = SHOP_FACTS if bikes.shop[row] else PRIVATE_FACTS
    fact_count = rng.integers(fewest_facts, most_facts + 1)
    parts += [phrases["facts"][fact] for fact in rng.choice(len(phrases["facts"]), fact_count, replace=False)]
    if rng.random() < bikes.hype[row]:
        parts.append(pick(phrases["hype"]))
    if bikes.shop[row]:
        parts.append(pick(phrases["shop"]))
    return " ".join(parts)
