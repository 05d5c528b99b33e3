"""A short form of benchmarks/coverage.py."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

coverage = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "coverage.py")))


def check(trials, names):
    found = coverage.tally(trials)
    assert set(found) == set(names)
    for name, (held, given, asked) in found.items():
        assert given > asked / 3 and not coverage.falls_short(held, given), (name, held, given)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["mean", "median", "share"])
def test_averages_of_ratings_of_skewed_prices_and_of_a_rare_class(own, kind):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"word{n}" for n in each) for each in rng.zipf(1.3, (2000, 8)) % 100]
    y = {
        "mean": rng.choice([1, 2, 3, 4, 5], 2000, p=[0.04, 0.04, 0.07, 0.15, 0.7]),
        "median": rng.lognormal(5, 1.5, 2000).round(),
        "share": np.where(rng.random(2000) < 0.08, "yes", "no"),
    }[kind]
    w = own(texts, y, "classes" if kind == "share" else "number")
    check(coverage.averages(w, 300, rng), [kind, "label's effect"])


def test_effects_among_places_that_differ():
    trials = coverage.effects(200, np.random.default_rng(0), 1500, 0.2, 0, 0.3)
    check(trials, ["label", "prediction", "divided", "from a sample"])


def test_a_labelled_sample_holds_where_the_errors_differ_by_group():
    trials = coverage.effects(200, np.random.default_rng(0), 1500, 0.2, 0.5, 0.1)
    check((each for each in trials if each[0] == "from a sample"), ["from a sample"])


def test_slopes_between_unrelated_series():
    check(coverage.slopes(150, np.random.default_rng(0), 30), [f"memory {each}" for each in (0, 0.5, 0.9, 1)])
