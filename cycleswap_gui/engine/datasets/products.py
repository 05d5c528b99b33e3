"""Real review sentences, with the aspects and opinions that Hu, Liu and their colleagues marked in them."""

import csv

import numpy as np

from cycleswap_gui import assets
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    progress("Reading sentences", 0)
    _, *records = csv.reader(assets.data("datasets/products.csv").read_text(encoding="utf-8").splitlines())
    if rows > len(records):
        raise UserError(
            f"The product reviews are real, and there are only {len(records):,} sentences.",
            f"Ask for {len(records):,} rows or fewer.",
        )
    sample = np.sort(np.random.default_rng(seed).permutation(len(records))[:rows])
    product, aspects, polarity, sentence = strings(records)[sample].T.copy()
    return (
        Column("product", "category", product),
        Column("aspects", "category", aspects),
        Column("sentence", "text", sentence),
        Column("polarity", "category", polarity, levels=("negative", "positive")),
    )
