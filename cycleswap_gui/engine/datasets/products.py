"""Real sentences from Amazon reviews of 14 products, with the aspects and opinions that people labelled in them.

They were collected and labelled by Minqing Hu and Bing Liu ("Mining and summarizing customer reviews", KDD 2004), and by
Xiaowen Ding, Bing Liu and Philip S. Yu ("A holistic lexicon-based approach to opinion mining", WSDM 2008). CC BY 4.0.

`data/datasets/products.csv` is converted from NLTK's `product_reviews_1` and `product_reviews_2`:

1. A line is kept if it has exactly one `##`, and before it at least one feature with a signed tag, such as `battery[-2]`.
2. `aspects` lists those features once each, in lower case. `polarity` is the sign that they share, or blank if they differ.
3. In the sentence, Unicode escapes become spaces, and runs of white space become one space. Nothing else changes.
4. A sentence that repeats an earlier one, ignoring case, is left out.
"""

import io

import numpy as np
import pandas as pd

from cycleswap_gui import assets
from cycleswap_gui.engine.table import Column
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    """Return the columns of a seeded sample of `rows` sentences, in the file's order. Real data has no rules."""
    progress("Reading sentences", 0)
    content = io.BytesIO(assets.data("datasets/products.csv").read_bytes())
    records = pd.read_csv(content, dtype=object, keep_default_na=False)
    if rows > len(records):
        raise UserError(
            f"The product reviews are real, and there are only {len(records):,} sentences.",
            f"Ask for {len(records):,} rows or fewer.",
        )
    chosen = np.random.default_rng(seed).permutation(len(records))[:rows]
    sample = records.take(np.sort(chosen))
    return (
        Column("product", "category", sample["product"].to_numpy()),
        Column("aspects", "category", sample["aspects"].to_numpy()),
        Column("sentence", "text", sample["sentence"].to_numpy()),
        Column("polarity", "category", sample["polarity"].to_numpy(), levels=("negative", "positive")),
    )
