"""The lecture's bicycle listings.

Students hold these rows against their notebook's, so the order of draws from the seed is fixed.
The two rules that the lecture lacks (honesty, leak) draw from a second stream, and change only the text.
"""

import json
from typing import Any

import numpy as np

from cycleswap_gui import assets
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.progress import Progress, chunks

FAULTS = ("rust", "scratch", "repair")


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    world = json.loads(assets.data("datasets/cycleswap-world.json").read_bytes())
    conditions = list(world["conditions"].values())
    rng = np.random.default_rng(seed)

    def by_condition(key: str) -> Any:
        return np.array([each[key] for each in conditions])[condition]

    shop = rng.random(rows) < rules["shop_share"]
    age = rng.integers(1, 9, rows)
    new_price = rng.choice([int(p) for p in world["new_prices"]], rows, p=list(world["new_prices"].values()))
    condition = rng.choice(len(conditions), rows, p=[each["share"] for each in conditions])
    serviced = rng.random(rows) < _by_seller(world["serviced_share"], shop)
    new_tyres = rng.random(rows) < world["new_tyres_share"]
    mentions = {fault: rng.random(rows) < by_condition(fault) for fault in FAULTS}
    mentions |= {"serviced": serviced, "new_tyres": new_tyres}
    noise = rng.normal(0, rules["noise"], rows)

    guide = np.round(new_price * (0.75 - 0.05 * age), -1)
    price = (
        guide
        + by_condition("dollars") * rules["condition"]
        + serviced * world["dollars"]["serviced"]
        + new_tyres * world["dollars"]["new_tyres"]
        + shop * rules["shop_premium"]
        + noise
    )
    price = np.round(np.maximum(price, 25) / 5) * 5

    honest, leaks = np.random.default_rng([seed, 1]).random((2, rows)) < [[rules["honesty"]], [rules["leak"]]]
    hype = _by_seller(world["hype_share"], shop) * rules["hype"]
    description = strings(
        [
            _describe(
                rng, world, condition[i], shop[i], hype[i], honest[i], [k for k in mentions if mentions[k][i]]
            )
            for part in chunks(rows, 100, "Writing listings", progress)
            for i in range(part.start, part.stop)
        ]
    )
    outcome = leaks * np.sign(noise) * (np.abs(noise) > world["status_cut"])
    status = strings([" " + world["status"][key] for key in ("below", "between", "above")])
    levels = tuple(world["conditions"])
    return (
        Column("book_value", "number", guide, "$", "guide price"),
        Column("shop", "number", shop.astype(float), label="seller", levels=("private", "shop")),
        Column("description", "text", description),
        Column("archived_text", "text", description + status[outcome.astype(int) + 1], label="archived text"),
        Column("price", "number", price, "$"),
        Column(
            "condition", "category", strings(levels)[condition], "", "true condition", levels, hidden=True
        ),
    )


def _by_seller(shares: dict[str, float], shop: Any) -> Any:
    return np.where(shop, shares["shop"], shares["private"])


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
