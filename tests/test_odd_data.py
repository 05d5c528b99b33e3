"""Odd but legitimate tables: each gives a true sentence or a clear message."""

import re
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.content import catalog, choices, views
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import grids, opening
from cycleswap_gui.studies.features import build
from cycleswap_gui.studies.leakage import archived_text
from cycleswap_gui.studies.lexicon import words_with_no_rating
from cycleswap_gui.studies.models import compare, inside_a_model, tuning
from cycleswap_gui.workspace import Flag, Recipe, replace_at
from cycleswap_gui.workspace.edits import untuned

PHRASES = ["a fine old bike", "one red frame here", "rides like the wind"]


def table(**columns):
    lines = [",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))]
    source = opening.read("\n".join(lines).encode(), opening.ReadOptions(), silent).source
    w = opening.guessed(source, silent, "y", "text")
    return replace_at(
        w, "roles", replace(w.roles, others=tuple(set(columns) - {"y", "text"}), group="", time="")
    )


def detail(w, name, recipe):
    w = replace(w, recipes=(recipe,))
    return inside_a_model.study(replace_at(w, "looking.detail", name), silent)


def test_text_is_not_credited_with_what_its_learner_did():
    """Least squares overfits 100 towns and ridge does not, so any word model beats the baseline."""
    said = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        w = table(
            text=rng.choice(PHRASES, 300),
            town=[f"t{n}" for n in rng.integers(0, 100, 300)],
            y=rng.normal(0, 20, 300).round(2),
        )
        said.append(studies.finished("models/compare", w := untuned(w), silent).headline)
    assert not any("more than luck" in each for each in said) and any("with no text" in each for each in said)
    assert "Same learner, no text" in [
        bar.label
        for bar in build.study(replace_at(w, "draft", Recipe(tfidf=True)), silent).figures[0][0].bars
    ]


def test_a_leaking_model_is_no_baseline():
    w = catalog.lecture()
    w = replace(w, recipes=w.recipes[::-1])
    assert "not a fair baseline" in compare.study(w, silent).headline
    assert "leaks" not in build.study(w, silent).figures[0][0].bars[0].label


def test_a_word_in_every_text_is_not_suggested(rng):
    w = table(
        text=[f"Selling: {('tandem', 'scooter')[n % 2]}" for n in range(40)],
        y=rng.normal([9, 0] * 20).round(2),
    )
    assert set(words_with_no_rating.study(w, silent).figures[1][0].keys) == {"tandem", "scooter"}


def test_a_logged_column_is_told_by_a_real_step(rng):
    x = np.linspace(0.01, 0.05, 41).round(3)
    w = table(text=rng.choice(PHRASES, 41), x=x, y=(1000 * x).round(1))
    assert (
        detail(w, "coefficients", Recipe(logged=("x",))).headline
        == "When “x” goes from 0.030 to 0.060, “y” is 30 higher."
    )


def test_features_that_share_a_name_keep_their_own_importance(rng):
    length = rng.integers(0, 99, 80)
    w = table(text=rng.choice(PHRASES, 80), length=length, y=length * 2)
    bars = {
        bar.label: bar.value for bar in detail(w, "what_it_leans_on", Recipe(length=True)).figures[0][0].bars
    }
    assert bars["length"] > 50 and abs(bars["length of the text"]) < 1e-6
    assert (
        "makes 0% of the test predictions better"
        in detail(w, "where_text_helped_and_hurt", Recipe(length=True)).headline
    )


def test_a_flag_that_never_occurs_has_no_effect_to_state():
    panel = detail(
        catalog.lecture(), "coefficients", Recipe(keywords=True, flags=(Flag("z", "zebra"),), learner="ridge")
    )
    assert panel.figures[0][0].rows[0][-1].startswith("The training rows show no change")
    assert "“z”" not in panel.headline


def test_tuning_never_offers_a_worse_setting():
    recipe = Recipe("B", tfidf=True, learner="boosting", trees=2, rate=0.9, depth=5)
    panel = tuning.study(replace(catalog.lecture(), recipes=(recipe,)), silent)
    assert panel.best == recipe and panel.headline.startswith("None of these")


def test_with_folds_neither_build_nor_tuning_claims_unseen_test_rows():
    w = catalog.lecture()
    for study in (build.study, tuning.study):
        assert (
            "not used for this choice" in study(w, silent).note
            and "too good" in study(replace_at(w, "split.folds", 3), silent).note
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rare", "common", "sought"),
    [
        ("fraud", "ok", "fraud"),
        ("no", "yes", "yes"),
        ("good", "poor", "good"),
        ("0", "1", "1"),
        ("zebra", "horse", "zebra"),
    ],
)
def test_the_class_to_find(rng, rare, common, sought):
    w = table(text=rng.choice(PHRASES, 60), y=[rare] * 9 + [common] * 51)
    problem = tables.problem_of(w, silent)
    assert problem.classes[1] == sought and problem.classes[problem.y[0]] == rare
    other = problem.classes[0]
    assert f"F1 is for “{other}”" in compare.study(replace_at(w, "roles.sought", other), silent).note


def test_merged_categories_are_owned_up_to(rng):
    w = table(text=rng.choice(PHRASES, 900), town=[f"t{n % 300}" for n in range(900)], y=range(900))
    assert "300 values" in " ".join(tables.caveats(tables.problem_of(w, silent)))


def test_a_very_long_first_text_and_guarded_cells_come_back_whole():
    texts = ["long words " * 9000 + "end", "- not good", "=1+1", "'=x", *PHRASES * 9]
    w = table(text=["'" + t if t[0] in "-='" else t for t in texts], y=range(31))
    assert list(tables.table_of(w, silent)["text"].values) == texts
    again = opening.open_table(grids.published_csv(w, silent), None, silent).workspace
    assert list(tables.table_of(again, silent)["text"].values) == texts


def test_tiny_numbers_keep_their_digits():
    assert wording.change(3e-12, 1e-12, "") == ("3.00e-12", "1.00e-12")
    assert wording.number(3.49e-7, signed=True) == "+0.00000035"
    assert [wording.amount(0, unit) for unit in "%$"] == ["0%", "$0"]


CELLS = {
    "text": [st.sampled_from([*PHRASES, "", "精装两房", "not good!"]), st.just("all the same")],
    "other": [
        st.sampled_from(["", "1", "5e8"]),
        st.just("7"),
        st.sampled_from("abc"),
        st.sampled_from(["2020-01-31", "2023-05-20", ""]),
    ],
    "y": [st.integers(-3, 3), st.integers(0, 10**12), st.sampled_from("aab"), st.sampled_from("aaaabbbcd")],
}
REFUSALS = (
    "only one (value|row|class)|blank in every|No word is in|no words of two|too rare or too common|too few"
)
STUDIES = [partial(studies.finished, id) for id in views.IDS]


@pytest.mark.slow
@settings(max_examples=40)
@given(st.data(), st.sampled_from(["auto", "mean", "tree"]), st.sampled_from([1, 3]))
def test_every_study_gives_a_result_or_a_message(drawn, learner, folds):
    w = table(
        **{
            name: drawn.draw(st.lists(drawn.draw(st.sampled_from(kinds)), min_size=24, max_size=24))
            for name, kinds in CELLS.items()
        }
    )
    w = replace(
        replace_at(w, "split.folds", folds),
        recipes=tuple(replace(each, learner=learner) for each in w.recipes),
    )
    asks = [(study, w) for study in STUDIES]
    asks += [(inside_a_model.study, replace_at(w, "looking.detail", name)) for name in choices.details_of(w)]
    for study, asked in asks:
        try:
            said = study(asked, silent).headline
        except UserError as error:
            said = str(error)
            assert re.search(REFUSALS, said), said
        assert said.endswith((".", "?")) and "nan" not in said.split(), said


def test_a_suggested_rating_has_the_sign_of_its_effect():
    grid = words_with_no_rating.study(catalog.card("applications").preset, silent).figures[1][0]
    assert len(grid.rows) > 9 and all(row[2][0] == row[4].removeprefix("Rate it ")[0] for row in grid.rows)
    texts = {"positive": "good year soared", "neutral": "one firm met", "negative": "bad year slumped"}
    labels = list(texts) * 30
    grid = words_with_no_rating.study(table(text=[texts[y] for y in labels], y=labels), silent).figures[1][0]
    rated = dict(grid.actions)
    assert rated["soared"] == 3 == -rated["slumped"] and abs(rated.get("year", 0)) <= 0.5


def test_two_close_scores_in_the_archives_sentence_have_the_same_digits():
    """The text says nothing, so on live rows the leaking model is about as good as the honest one."""
    w = table(text=PHRASES * 100, y=np.random.default_rng(0).normal(0, 15, 300).round(2))
    said = archived_text.study(w, silent).headline
    ((live, honest),) = re.findall(r"it is \d+\.(\d+), \D+\d+\.(\d+) for the honest model\.$", said)
    assert len(live) == len(honest)
