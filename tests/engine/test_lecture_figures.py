"""The figures that the lecture's notebook prints, computed by the engine."""

import hashlib

import numpy as np
import pytest
from msgspec.structs import replace

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.explaining.effects import effects
from cycleswap_gui.engine.models.metrics import FOR_NUMBERS
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.leakage import archived_text
from cycleswap_gui.studies.lexicon import scores
from cycleswap_gui.workspace import Recipe, replace_at

W = catalog.lecture()
BASELINE, SENTIMENT, FLAGS, WORDS, LEAKING = W.recipes
RMSE = FOR_NUMBERS[0]


def table(**rules):
    return tables.table_of(replace_at(W, "source.rules", tuple(rules.items())), silent)


def coefficients(recipe, w=W):
    return {
        name: value
        for each in effects(fits.final(w, recipe, silent))
        for name, value in zip(each.block.names, each.values[0], strict=True)
    }


def test_the_rows_are_the_notebooks():
    columns = [table()[name].values for name in ("book_value", "shop", "archived_text", "price")]
    lines = "\n".join(f"{a:.0f}|{b:.0f}|{c}|{d:.0f}" for a, b, c, d in zip(*columns, strict=True))
    assert (columns[1].sum(), columns[3].sum()) == (181, 314_235)
    assert (
        hashlib.sha256(lines.encode()).hexdigest()
        == "7857a021d32c5eed35f3019180dbf3c4a15d428d8bc2393172d76b87170fb351"
    )


@pytest.mark.parametrize(
    ("recipe", "columns", "train", "rmse", "mae", "r2"),
    [
        (BASELINE, 2, None, 93.189, 77.262, 0.874),
        (SENTIMENT, 3, None, 88.737, 71.892, 0.886),
        (FLAGS, 8, None, 59.697, 47.462, 0.948),
        (WORDS, 106, 38.221, 40.575, 33.139, 0.976),
        (Recipe(counts=True, pairs=True), 404, 29.298, 48.543, 37.604, 0.966),
        (Recipe(tfidf=True), 106, 44.022, 45.749, 37.490, 0.970),
        (LEAKING, 111, 18.689, 19.617, 15.759, 0.994),
    ],
)
def test_the_table_of_models(recipe, columns, train, rmse, mae, r2):
    tested = fits.tested(W, recipe, silent)
    assert tested.models[0].columns == columns
    assert [tested.score(metric) for metric in FOR_NUMBERS[:2]] == pytest.approx([rmse, mae], abs=0.01)
    assert tested.score(FOR_NUMBERS[2]) == pytest.approx(r2, abs=0.001)
    assert train is None or tested.train_score(RMSE) == pytest.approx(train, abs=0.01)


def test_alpha_and_scaling():
    by_alpha = [fits.tested(W, replace(WORDS, alpha=a), silent).score(RMSE) for a in (0.1, 1, 10, 100)]
    assert by_alpha == pytest.approx([39.28, 40.58, 82.52, 204.37], abs=0.01)
    standardised = [
        fits.tested(replace(W, scaling="standardise"), r, silent).score(RMSE) for r in (WORDS, LEAKING)
    ]
    assert standardised == pytest.approx([39.39, 17.01], abs=0.01)


def test_coefficients_are_in_the_original_unit():
    assert list(coefficients(BASELINE).values()) == pytest.approx([0.98, 72.44], abs=0.005)
    assert list(coefficients(FLAGS).values()) == pytest.approx(
        [1.0, 61.9, 105.2, -63.7, -23.0, -63.8, 32.1, 15.9], abs=0.05
    )
    words = coefficients(WORDS)
    strongest = [words[word] for word in ("project", "while", "not", "immaculate", "barely", "condition")]
    assert strongest == pytest.approx([-85.1, -40.7, -40.7, 57.8, 57.8, 53.8], abs=0.05)
    for without, length, sentiment in ((("shop",), [1.4], [117.3]), ((), [135.3, -4.4], [39.1, 93.5])):
        assert list(coefficients(Recipe(length=True, without=without)).values())[1:] == pytest.approx(
            length, abs=0.05
        )
        assert list(coefficients(Recipe(sentiment=True, without=without)).values())[1:] == pytest.approx(
            sentiment, abs=0.05
        )


def test_scores_lengths_and_the_live_leak():
    said = scores.score_all(
        ["Amazing bike!!!", "Chain is rusty.", "Needs new brakes.", "Project bike."], silent
    )
    assert [round(each["compound"], 3) for each in said] == [0.688, 0, 0, 0]
    lengths, shop = (
        tables.problem_of(W, silent).corpus(silent).lengths(silent),
        table()["shop"].values == 1,
    )
    assert [lengths[shop].mean(), lengths[~shop].mean()] == pytest.approx([26.0, 11.6], abs=0.05)
    bars = archived_text.study(W, silent).figures[0][0].bars
    assert [bar.value for bar in bars] == pytest.approx([40.58, 19.62, 52.34], abs=0.01)


def mentions(rows, word, column="description"):
    return np.mean([word in text.lower() for text in rows[column].values])


def test_each_rule_does_what_it_says():
    usual, shop = table(), table()["shop"].values
    assert table(shop_share=1)["shop"].values.all()
    assert (table(shop_premium=160)["price"].values - usual["price"].values == 100 * shop)[
        usual["price"].values > 25
    ].all()
    assert mentions(table(hype=0), "!") == 0 < mentions(usual, "!") < mentions(table(hype=2), "!")
    calm = table(noise=0, condition=0, shop_premium=0)
    assert set(calm["price"].values - calm["book_value"].values) == {0, 25, 35, 60}
    liars = table(honesty=0)
    assert mentions(liars, "rust") == 0 and (liars["price"].values == usual["price"].values).all()
    sealed = table(leak=0)
    assert (sealed["archived_text"].values == usual["description"].values + " SOLD.").all()
    assert 0 < mentions(table(leak=0.5), "drop", "archived_text") < mentions(usual, "drop", "archived_text")
