"""Ranges, warnings and the words' effects, for any model."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from tables import adverts, table
from two_texts import two_texts

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.explaining.effects import Effects
from cycleswap_gui.engine.models import ranges
from cycleswap_gui.engine.models.target import possible_values
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.models import coefficients
from cycleswap_gui.studies.prediction import predicting, word_highlights
from cycleswap_gui.workspace import Flag, Recipe, TypedText, replace_at
from cycleswap_gui.workspace.leakage import Fix, Phrase
from cycleswap_gui.workspace.models import MEANING

LECTURE = catalog.lecture()
WORDS = LECTURE.recipes[3]
OWN_WORDS = (Path(__file__).parents[1] / "files" / "own_words.txt").read_text("utf-8").splitlines()
"""Model-written descriptions, which the limits of the warning were set on."""


def asked(w, recipe, *texts, **values):
    predictor = predicting.predictor(w, recipe, silent)
    inputs = predicting.typed_inputs(w, [TypedText(text, tuple(values.items())) for text in texts], silent)
    return predictor, inputs, predictor.predict(inputs, np.arange(len(texts)), silent)


def effects(w, recipe, text):
    predictor, inputs, _ = asked(w, recipe, text)
    found = predictor.explain(inputs, 0, 0, silent)[0]
    return [(found.text[word.start : word.end], word.effect, word.unseen) for word in found.words]


def world(kind, rng, count):
    """Targets, their predictions, and one fact."""
    predicted, fact, noise = rng.uniform(1, 5, count), rng.integers(2, size=count), rng.normal(size=count)
    y = {
        "even": predicted + noise,
        "skewed": predicted * np.exp(0.7 * noise - 0.25),
        "rating": np.clip(np.round(predicted + 0.8 * noise), 1, 5),
        "two groups": predicted + noise * np.where(fact, 2, 0.4),
    }[kind]
    return y, predicted, fact[:, None]


def learned_from(y, predicted, facts):
    return ranges.learn(y, predicted, facts, *possible_values(y))


@pytest.mark.parametrize("kind", ["even", "skewed", "rating", "two groups"])
def test_ranges_hold_nine_rows_in_ten_of_every_kind_and_widen_with_the_errors(kind, rng):
    learned, (y, predicted, facts) = learned_from(*world(kind, rng, 3000)), world(kind, rng, 20_000)
    low, high = learned.around(predicted, facts)
    inside, width, high_half, group = (low <= y) & (y <= high), high - low, predicted > 3, facts[:, 0] == 1
    assert 0.885 < inside.mean() < 0.925 and ((low <= predicted) & (predicted <= high)).all()
    assert all(0.87 < inside[part].mean() < 0.935 for part in (high_half, ~high_half, group, ~group))
    for part, ratio in ((high_half, 2 if kind == "skewed" else 1), (group, 5 if kind == "two groups" else 1)):
        assert width[part].mean() / width[~part].mean() == pytest.approx(ratio, rel=0.3)
    assert kind != "skewed" or low.min() >= 0
    assert kind != "rating" or set(low[low != predicted]) <= {1, 2, 3, 4, 5}


def test_ranges_from_forty_errors_hold_on_average(rng):
    held = []
    for _ in range(60):
        y, predicted, facts = world("even", rng, 300)
        low, high = learned_from(*world("even", rng, 40)).around(predicted, facts)
        held.append(((low <= y) & (y <= high)).mean())
    assert 0.87 < np.mean(held) < 0.93


@pytest.mark.parametrize("split", [{"by": "random"}, {"folds": 10}, {"by": "time"}, {"by": "group"}])
def test_a_range_holds_for_new_rows_under_every_split(split):
    texts, y = adverts(2400)
    w = table(texts[:900], y[:900], day=range(900), shop=[n % 30 for n in range(900)])
    w = replace(
        w, roles=replace(w.roles, others=(), time="day", group="shop"), split=replace(w.split, **split)
    )
    found = asked(w, Recipe(counts=True), *texts[900:])[2]
    assert 0.87 < ((found.low <= y[900:]) & (y[900:] <= found.high)).mean() < 0.94


def test_the_lecture_warns_of_free_words_and_not_of_its_own_kind():
    new = studies.tables.table_of(replace_at(LECTURE, "source.seed", 99), silent)["description"].values
    assert np.mean(list(map(bool, asked(LECTURE, WORDS, *OWN_WORDS)[2].warnings))) >= 0.9
    assert np.mean(list(map(bool, asked(LECTURE, WORDS, *new)[2].warnings))) < 0.05
    assert not any(asked(LECTURE, LECTURE.recipes[0], *OWN_WORDS)[2].warnings)


@pytest.mark.parametrize(
    ("text", "values", "words"),
    [
        (" ", {}, "is blank"),
        ("!!! ?", {}, "has no words"),
        ("这辆自行车很好", {}, "another language"),
        (
            "Good condition for its age. Brand new tyres. 刹车坏了，车架有裂缝",
            {},
            "partly in another language",
        ),
        ("La bici es muy buena pero los frenos no", {}, "another language"),
        ("Like new. Like new. Like new. Like new. Like new.", {}, "5 times"),
        (" ".join(studies.tables.table_of(LECTURE, silent)["description"].values[:12]), {}, "much too long"),
        (
            "Terrible condition. Frame is cracked, wheel missing, barely works.",
            {},
            "never seen: “terrible”, “cracked” and 2 more",
        ),
        ("Like new.", {"book_value": 5000.0}, "range of $180 to $1,260"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_each_kind_of_unfamiliar_row_is_named(text, values, words):
    assert words in asked(LECTURE, WORDS, text, **values)[2].warning(0)


def test_what_is_usual_in_the_training_rows_is_no_reason_to_warn():
    texts, y = adverts(300)
    w = table(["" if n % 5 == 0 else f"{text} own{n}a own{n}b own{n}c" for n, text in enumerate(texts)], y)
    found = asked(w, Recipe(counts=True), "", f"{texts[1]} new1 new2 new3", "new1 new2 new3")[2]
    assert list(map(bool, found.warnings)) == [False, False, True]


def test_a_word_s_effect_is_the_plain_pipeline_s_change_without_it():
    texts, y = adverts(300)
    w = replace(table(texts, y), never_negative=False)
    train = studies.fits.training_rows(w, silent)
    plain = make_pipeline(TfidfVectorizer(min_df=3), Ridge(tol=1e-10)).fit(
        [texts[n] for n in train], y[train]
    )
    words = [*texts[0].split(), "unheard"]
    without = plain.predict([" ".join(words[:n] + words[n + 1 :]) for n in range(len(words))])
    names, changes, unseen = zip(*effects(w, Recipe(tfidf=True), " ".join(words)), strict=True)
    assert list(names) == words and unseen == (False,) * 15 + (True,)
    assert changes == pytest.approx(plain.predict([" ".join(words)]) - without, abs=1e-5)


def test_a_flag_s_effect_is_given_once_to_its_phrase_or_to_the_first_of_its_words():
    recipe = Recipe(keywords=True, flags=(Flag("a", "like new"), Flag("b", "rust, rusty")))
    weights = studies.fits.final(LECTURE, recipe, silent).learned.weights[0, -2:]
    found = {
        name: effect for name, effect, _ in effects(LECTURE, recipe, "Like new, but rust and a rusty chain")
    }
    assert {name: effect for name, effect in found.items() if effect} == pytest.approx(
        {"Like new": weights[0], "rust": weights[1]}
    )


def test_the_strong_word_of_a_very_long_text_is_found():
    found = effects(LECTURE, WORDS, "zz " * 2000 + "project " + "zz " * 2000)
    assert [name for name, effect, _ in found if effect] == ["project"]


def test_chinese_is_explained_word_by_word():
    texts = [f"{'精装两房靠近地铁' if n % 2 else '毛坯老房需要装修'}，第{n % 7}层" for n in range(80)]
    w = table(texts, [200 + 90 * (n % 2) + n % 5 for n in range(80)])
    found = {
        name: (np.sign(effect), unseen)
        for name, effect, unseen in effects(w, Recipe(counts=True), "靠近地铁需要花园")
    }
    assert (found["地铁"], found["需要"], found["花园"]) == ((1, False), (-1, False), (0, True))
    assert "another language" in asked(w, Recipe(counts=True), "a bright flat near the metro")[2].warning(0)


def test_each_text_column_has_its_own_effects_and_warning():
    w, recipe = two_texts(), Recipe(counts=True)
    predictor, inputs, found = asked(w, recipe, "New bike", description="It needs new brakes.")
    title, description = predictor.explain(inputs, 0, 0, silent)
    assert title.words[0].effect > 0 > description.words[2].effect and not found.warnings[0]
    assert asked(w, recipe, "New bike")[2].warning(0) == "The text in “description” is blank."


def test_meaning_knows_new_words_but_warns_of_a_new_subject_or_wording():
    found = asked(LECTURE, MEANING, "Like new, kept indoors.", "Simmer the onions in stock.", OWN_WORDS[0])[2]
    assert [[each.kind for each in row] for row in found.warnings] == [[], ["far"], ["far"]]
    assert all(effect and not unseen for _, effect, unseen in effects(LECTURE, MEANING, "Spotless bike"))


def test_a_typed_text_gets_the_leak_fixes_and_its_marks_stay_on_its_words():
    w = replace_at(LECTURE, "leakage.fixes", (Fix("strip", "description", (Phrase("Amazing bike"),)),))
    w, typed = replace_at(w, "looking.model", 3), "😀 Amazing bike… Project bike, o’clock ask"
    panel = studies.finished("lexicon/predict_from_it", replace_at(w, "typed.text", typed), silent)
    marks = {typed[start:end]: tone for start, end, tone, *_ in panel.words}
    assert marks["Project"] == "down" and marks["o’clock"] == "unseen" and "Amazing" not in marks


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(["rust", "not", "good", "like new", "!", "。", "很好", "İ", "\n", "ดี"])
        | st.text(max_size=4),
        max_size=12,
    ),
    st.sampled_from([*LECTURE.recipes[:4], Recipe(tfidf=True, pairs=True, length=True, learner="tree")]),
)
def test_steps_add_up_and_marks_stay_inside_any_text(parts, recipe):
    predictor, inputs, found = asked(LECTURE, recipe, " ".join(parts), book_value=700.0)
    why = word_highlights.reasons(predictor, inputs, 0, 0, silent)
    *steps, end = word_highlights.steps(LECTURE, predictor, why, "", "honest").bars
    assert sum(bar.value for bar in steps) == pytest.approx(found.values[0]) == end.value
    for each in why.texts:
        edges = [0, *(edge for word in each.words for edge in word[:2]), len(each.text)]
        assert edges == sorted(edges)


def test_a_large_prediction_shows_four_digits_but_a_narrow_range_keeps_its_ends_apart():
    assert predicting.range_text(LECTURE, 812_509, 1_973_243).startswith("between $812,500 and $1,973,000")
    assert predicting.ends(LECTURE, 1_000_020, 1_000_090) == ("$1,000,020", "$1,000,090")


def test_the_strongest_word_that_is_more_than_luck_has_a_bar():
    words = studies.fits.final(LECTURE, WORDS, silent).blocks[-1]
    weights = np.arange(len(words.names), 0.0, -1)[None]
    bars = coefficients.word_bars("", "", Effects(words, weights, None, weights == 5), 0, 1).bars
    assert [bar.label for bar in bars] == [*words.names[:9], words.names[-5]]


@pytest.mark.parametrize("seed", range(12))
def test_a_rating_range_holds_when_every_row_gets_the_same_prediction(seed):
    rng = np.random.default_rng(seed)
    y, new = rng.choice([1.0, 2, 3, 4, 5], (2, 4000), p=rng.dirichlet([1, 1, 1, 2, 5]))
    fold = np.arange(len(y)) % 5
    of_folds = np.array([y[fold != number].mean() for number in range(5)])[fold]
    nothing = np.empty((len(y), 0))
    low, high = ranges.learn(y, of_folds, nothing, 1, 5).around(np.full(len(y), y.mean()), nothing)
    assert ((low <= new) & (new <= high)).mean() > 0.87


def test_a_skewed_rating_is_not_offered_a_cap_that_changes_nothing():
    texts, _ = adverts()
    ratings = np.random.default_rng(0).choice([1, 2, 3, 4, 5], len(texts), p=[0.04, 0.02, 0.02, 0.04, 0.88])
    w = table(texts, ratings)
    assert "skewed" not in studies.finished("models/compare", w, silent).headline
    assert "capped" not in studies.models.search.best_recipe(w, silent).account


def test_no_other_scale_is_suggested_once_the_search_has_chosen_one():
    texts, _ = adverts()
    w = table(texts, np.random.default_rng(0).lognormal(5, 1.2, len(texts)))
    assert "skewed" in studies.finished("models/compare", w, silent).headline
    winner = dataclasses.replace(studies.models.search.best_recipe(w, silent), scale="as it is")
    assert "skewed" not in studies.finished("models/compare", winner.added_to(w), silent).headline
