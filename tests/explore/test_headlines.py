"""What the describing views claim: nothing of a shuffled target, and what is really there."""

from itertools import chain

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from cycleswap_gui.content import catalog
from cycleswap_gui.engine import claims
from cycleswap_gui.panel import Bars
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.by_id import finished
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.data import DataSelection

VIEWS = (
    "explore/words",
    "explore/topics",
    "explore/aspects",
    "explore/measure",
    "lexicon/fit_to_this_data",
    "lexicon/other_scorers",
    "features/proxies",
    "data/picture",
)
RUNS = 20


def bars(panel):
    return [bar for figure in chain(*panel.figures) if isinstance(figure, Bars) for bar in figure.bars]


@pytest.fixture(scope="module")
def adverts(own):
    """Adverts with praise and a carbon frame are longer, come from shops, and have the high values of `y`."""
    rng = np.random.default_rng(0)
    grade = np.linspace(0, 1, 300)
    fine, shop = rng.random((2, 300)) < np.where(grade > 0.5, 0.9, 0.1)
    filler = [f"part{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    texts = [
        " ".join(["great carbon frame with gears" if good else "bad rust", *rng.choice(filler, 3)])
        for good in fine
    ]
    return lambda y, task: own(texts, y, task, seller=("category", np.where(shop, "shop", "private")))


PRICES = np.sort(np.random.default_rng(1).lognormal(5, 1.2, 300).round())
TARGETS = {
    "skewed prices": (PRICES, "number"),
    "a rare class": (np.repeat(["ok", "fraud"], [288, 12]), "classes"),
    "ten classes": (np.repeat(list("abcdefghij"), 30), "classes"),
}


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_a_shuffled_target_is_seldom_claimed_and_never_coloured_without_a_claim(adverts, target):
    (y, task), claimed = TARGETS[target], dict.fromkeys(VIEWS, 0)
    for seed in range(RUNS):
        w = adverts(np.random.default_rng(seed).permutation(y), task)
        w = replace_at(w, "looking.data", DataSelection(["seller", w.roles.text][seed % 2], True))
        for view in VIEWS:
            panel = finished(view, w, silent)
            claimed[view] += panel.headline.effect
            if view in VIEWS[:3]:
                assert panel.headline.effect == any(bar.tone != "baseline" for bar in bars(panel)), view
            if view == "lexicon/fit_to_this_data":
                assert panel.headline.effect == (len(panel.figures) == 2)
    assert max(claimed.values()) <= stats.binom.ppf(0.995, RUNS, claims.CHANCE), claimed


@pytest.mark.parametrize("view", VIEWS)
def test_a_real_signal_in_skewed_prices_is_claimed(adverts, view):
    w = replace_at(adverts(PRICES, "number"), "explore.contrast.tail", 0.1)
    w = replace_at(w, "looking.data", DataSelection(w.roles.text, True))
    assert finished(view, w, silent).headline.effect


def test_a_strong_column_that_is_unrelated_to_the_feature_is_no_proxy(own):
    rng = np.random.default_rng(0)
    words, size = rng.integers(1, 20, 400), rng.normal(size=400)
    w = own(["word " * n for n in words], (words + 9 * size).round(2), size=("number", size.round(3)))
    said = finished("features/proxies", w, silent).headline
    assert said.effect and "size" not in said


def test_words_that_go_with_another_column_are_no_claim_about_the_target():
    w = replace_at(catalog.lecture(), "explore.contrast.column", "shop")
    said = finished("explore/words", w, silent).headline
    assert "where “seller” is “shop”" in said and not said.effect


def test_learned_predictions_are_not_relabelled_after_the_fact(own):
    """Each text has both classes equally often, so what the other folds teach about it is mostly wrong."""
    w = own([f"word{n // 6}" for n in range(600)], "ab" * 300, "classes")
    panel = finished("lexicon/other_scorers", w, silent)
    assert bars(panel)[-1].label.id == "learned_words" and bars(panel)[-1].value < 0.45
    assert not panel.headline.effect


def test_a_hard_cases_winner_is_named_only_if_it_clearly_beats_one_answer_for_all():
    w = catalog.lecture()
    case = catalog.hard_cases(w)[0]
    easy = [
        replace_at(replace_at(case, "text", text), "intended", intended)
        for text, intended in (("Lovely", "positive"), ("Awful", "negative"))
    ]
    few, many = (
        finished("lexicon/hard_cases", replace_at(w, "hard_cases", tuple(easy * n)), silent) for n in (2, 10)
    )
    assert few.headline.startswith("No scorer") and many.headline.startswith(
        "“VADER” is correct for 20 of 20"
    )


def test_associations_agree_with_pearsons_test_away_from_the_limit():
    rng = np.random.default_rng(0)
    y = rng.normal(size=500)
    x = rng.normal(size=(500, 200)) + y[:, None] * np.linspace(-0.3, 0.3, 200)
    found, test = claims.associations(x, y), stats.pearsonr(x, y[:, None], axis=0)
    sure, never = test.pvalue < claims.CHANCE / 200 / 5, test.pvalue > claims.CHANCE / 200
    assert sure.sum() > 40 and (found[sure] == np.sign(test.statistic[sure])).all() and not found[never].any()


@pytest.mark.parametrize(
    "y", [np.r_[np.zeros(396), 1, 1, -1, -1], np.exp(stats.norm.ppf(np.arange(1, 401) / 401) * 2)]
)
def test_rare_words_are_seldom_associated_with_a_few_extreme_rows(y):
    rng = np.random.default_rng(0)
    present = rng.random((400, 200)) < 0.02
    assert (
        np.mean([claims.associations(present, rng.permutation(y)).any() for _ in range(200)]) <= claims.CHANCE
    )


@pytest.mark.parametrize("wins", range(8, 16))
def test_more_often_right_is_mcnemars_exact_test(wins):
    right = np.arange(wins + 3) < wins
    assert claims.more_often_right(right, ~right) == (mcnemar([[0, wins], [3, 0]]).pvalue < claims.CHANCE)


def test_words_too_rare_ever_to_pass_do_not_raise_the_limit():
    assert stats.fisher_exact([[3, 0], [27, 30]]).pvalue > claims.CHANCE
    assert claims.candidates(np.repeat([0.0, 3, 20], [50, 1000, 7]), 60, 30) == 7
