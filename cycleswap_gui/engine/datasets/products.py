"""Real review sentences, with the aspects and opinions that Hu, Liu and their colleagues marked in them."""

import io

import numpy as np
import pandas as pd

from cycleswap_gui import assets
from cycleswap_gui.engine.table import Column
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    progress("Reading sentences", 0)
    content = io.BytesIO(assets.data("datasets/products.csv").read_bytes())
    records = pd.read_csv(content, dtype=object, keep_default_na=False)
    if rows > len(records):
        raise UserError(
            f"The product reviews are real, and there are only {len(records):,} sentences.",
            f"Ask for {len(records):,} rows or fewer.",
        )
    sample = np.sort(np.random.default_rng(seed).permutation(len(records))[:rows])
    product, aspects, polarity, sentence = (cells.to_numpy() for _, cells in records.take(sample).items())
    return (
        Column("product", "category", product),
        Column("aspects", "category", aspects),
        Column("sentence", "text", sentence),
        Column("polarity", "category", polarity, levels=("negative", "positive")),
    )
