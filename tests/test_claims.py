"""No view claims an effect on a shuffled target, and every view that can, claims a real one."""

from collections import Counter

import numpy as np
import pytest
from leak_checks import ruled, scan
from scipy import sparse, stats
from shuffling import claims_of, shuffled

from cycleswap_gui.content import catalog
from cycleswap_gui.engine import claims
from cycleswap_gui.workspace import Cells, Format, Imported, Roles

RUNS = 5


def listings(task):
    """Skewed prices, or a rare class, that follow the words, their sentiment, their number and a column."""
    rng, count = np.random.default_rng(0), 500
    filler = np.array([f"{a}{b}o" for a in "bdfgklmnprstvz" for b in "aeiou"])
    good, size = rng.random(count) < 0.4, rng.normal(0, 1, count)
    said = np.where(good, "Great carbon frame and a lovely saddle, serviced", "Bad rust on the brakes")
    texts = [f"{start} {' '.join(rng.choice(filler, 8))}." for start in said]
    level = 1.5 * good + 0.4 * size + rng.normal(0, 0.5, count)
    y = (100 * np.exp(level)).round() if task == "number" else np.where(level > 1.9, "yes", "no")
    columns = {
        "text": ("text", texts),
        "y": ("number" if task == "number" else "category", y),
        "size": ("number", size.round(2)),
        "town": ("category", np.where(good ^ (rng.random(count) < 0.2), "north", "south")),
        "day": ("date", np.datetime64("2020-01-01") + rng.integers(700, size=count)),
    }
    cells = Cells(columns, [list(map(str, each)) for _, each in columns.values()], range(count))
    source = Imported("t", cells, tuple(Format(kind, ".") for kind, _ in columns.values()))
    w = catalog.for_table(source, Roles("text", "y", ("size",), task=task))
    for finding in scan(w):  # the fixed openings are known in time
        w = ruled(w, finding, False)
    return w


@pytest.mark.slow
@pytest.mark.parametrize("task", ["number", "classes"])
def test_every_view_claims_a_real_effect_and_not_a_shuffled_one(task):
    w = listings(task)
    real = claims_of(w)
    assert [name for name, effect in real.items() if effect is None] == []
    claimed = {view for (view, _), effect in real.items() if effect}
    assert claimed >= {"models/compare", "features/build", "strongest_words", "coefficients", "explore/words"}
    false = Counter(
        name for seed in range(RUNS) for name, effect in claims_of(shuffled(w, seed)).items() if effect
    )
    assert max(false.values(), default=0) <= 2, false  # 3 of 5 happens once in 900 times at a rate of 5%
    assert false.total() <= claims.CHANCE * RUNS * len(real), false


def test_directions_are_fishers_exact_test_over_all_the_columns(rng):
    high = rng.random(300) < 0.2
    present = rng.random((300, 40)) < np.where(high[:, None], np.linspace(0, 0.5, 40), 0.15)
    expected = []
    for column in present.T:
        table = stats.contingency.crosstab(column, high).count
        less, more = (stats.fisher_exact(table, side).pvalue < 0.025 / 40 for side in ("less", "greater"))
        expected.append(int(more) - int(less))
    assert claims.fisher_directions(sparse.csr_matrix(present), high).tolist() == expected
    assert set(expected) == {-1, 0, 1}
