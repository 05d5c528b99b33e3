"""The lecture's bicycle listings.

Students hold these rows against their notebook's, so the order of draws from the seed is fixed.
The two rules that the lecture lacks (honesty, leak) draw from a second stream, and change only the text.
"""

from typing import Any, NamedTuple

import numpy as np

from cycleswap_gui.engine.datasets.drawing import category
from cycleswap_gui.engine.datasets.phrases import Texts, world_of
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, strings
from cycleswap_gui.progress import Progress, chunks

FAULTS = ("rust", "scratch", "repair")


class Bikes(NamedTuple):
    """What is true of each bicycle, whatever its listing says."""

    shop: Mask
    condition: Indices
    has: dict[str, Mask]
    """Each fault, a service and new tyres."""
    hype: Floats
    """The chance of sales talk."""
    guide: Floats
    dollars: dict[str, Floats]
    """What each fact adds to the guide price."""
    noise: Floats

    @property
    def price(self) -> Floats:
        return np.round(np.maximum(sum(self.dollars.values(), self.guide) + self.noise, 25) / 5) * 5


def draw_bikes(rng: np.random.Generator, rows: int, rules: dict[str, float]) -> Bikes:
    world = world_of("cycleswap")
    conditions = list(world["conditions"].values())

    def by_condition(key: str) -> Any:
        return np.array([each[key] for each in conditions])[condition]

    def by_seller(key: str) -> Any:
        return np.where(shop, world[key]["shop"], world[key]["private"])

    shop = rng.random(rows) < rules["shop_share"]
    age = rng.integers(1, 9, rows)
    new_price = rng.choice([int(p) for p in world["new_prices"]], rows, p=list(world["new_prices"].values()))
    condition = rng.choice(len(conditions), rows, p=[each["share"] for each in conditions])
    care = {"serviced": rng.random(rows) < by_seller("serviced_share")}
    care["new_tyres"] = rng.random(rows) < world["new_tyres_share"]
    faults = {fault: rng.random(rows) < by_condition(fault) for fault in FAULTS}
    dollars = {
        "condition": by_condition("dollars") * rules["condition"],
        **{key: has * world["dollars"][key] for key, has in care.items()},
        "shop": shop * rules["shop_premium"],
    }
    guide, hype = np.round(new_price * (0.75 - 0.05 * age), -1), by_seller("hype_share") * rules["hype"]
    return Bikes(shop, condition, faults | care, hype, guide, dollars, rng.normal(0, rules["noise"], rows))


def listings(bikes: Bikes, description: Texts, leaks: Mask) -> tuple[Column, ...]:
    """Where `leaks` is true, the archived text's status line tells how the sale went."""
    world = world_of("cycleswap")
    outcome = leaks * np.sign(bikes.noise) * (np.abs(bikes.noise) > world["status_cut"])
    status = strings([" " + world["status"][key] for key in ("below", "between", "above")])
    return (
        Column("book_value", "number", bikes.guide, "$", "guide price"),
        Column("shop", "number", bikes.shop.astype(float), label="seller", levels=("private", "shop")),
        Column("description", "text", description),
        Column("archived_text", "text", description + status[outcome.astype(int) + 1], label="archived text"),
        Column("price", "number", bikes.price, "$"),
        category("condition", world["conditions"], bikes.condition, "true condition", hidden=True),
    )


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    world, rng = world_of("cycleswap"), np.random.default_rng(seed)
    bikes = draw_bikes(rng, rows, rules)
    shop, condition, has, hype, *_ = bikes
    honest, leaks = np.random.default_rng([seed, 1]).random((2, rows)) < [[rules["honesty"]], [rules["leak"]]]
    description = [
        _describe(rng, world, condition[i], shop[i], hype[i], honest[i], [k for k in has if has[k][i]])
        for part in chunks(rows, 100, "Writing listings", progress)
        for i in range(part.start, part.stop)
    ]
    return listings(bikes, strings(description), leaks)


def _describe(
    rng: np.random.Generator,
    world: dict[str, Any],
    condition: int,
    shop: bool,
    hype: float,
    honest: bool,
    mentions: list[str],
) -> str:
    def pick(options: list[str]) -> str:
        return options[rng.integers(len(options))]

    phrases = world["phrases"]
    parts = [pick(list(world["conditions"].values())[condition if honest else 0]["openings"])]
    for topic in mentions:
        phrase = pick(phrases[topic])  # drawn even if hidden, so that later rows stay the same
        if honest or topic not in FAULTS:
            parts.append(phrase)
    count = rng.integers(2, 5) if shop else rng.integers(0, 3)
    parts += [phrases["facts"][i] for i in rng.choice(len(phrases["facts"]), count, replace=False)]
    if rng.random() < hype:
        parts.append(pick(phrases["hype"]))
    if shop:
        parts.append(pick(phrases["shop"]))
    return " ".join(parts)
