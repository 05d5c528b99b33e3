"""A typed bicycle gets a price first, and each warning is about its own model."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import stats

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.meaning import embedding
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.prediction import own_words, predicting
from cycleswap_gui.workspace import TypedText, replace_at

LECTURE = catalog.lecture()
RECIPES = {recipe.name: recipe for recipe in LECTURE.recipes}
FOOLING = "Barely rides. Rusty condition. Hardly serviced. Gears slip."


def predicted(predictor, *texts):
    inputs = predicting.typed_inputs(LECTURE, [TypedText(each) for each in texts], silent)
    return predictor.predict(inputs, np.arange(len(texts)), silent)


def kinds(name, typed):
    return [
        each.kind
        for each in predicted(predicting.predictor(LECTURE, RECIPES[name], silent), typed).warnings[0]
    ]


def panel(typed, w=LECTURE):
    return studies.finished("lexicon/predict_from_it", replace_at(w, "typed.text", typed), silent)


def test_free_descriptions_are_ranked_by_their_condition_with_no_warning(pytestconfig):
    bank = json.loads((pytestconfig.rootpath / "tests/files/descriptions.json").read_bytes())["descriptions"]
    found = predicted(own_words.predictor(LECTURE, silent), *(each["text"] for each in bank))
    assert stats.spearmanr(found.values, [each["condition"] for each in bank]).statistic > 0.8
    assert np.mean([bool(each) for each in found.warnings]) < 0.05


def test_negation_and_contrast_turn_the_price():
    texts = "Was perfect until the crash.", FOOLING, "", "No rust at all, no dents, not a single scratch"
    crash, fooling, blank, spotless = predicted(own_words.predictor(LECTURE, silent), *texts).values
    assert max(crash, fooling) < blank - 20 < blank + 50 < spotless


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("Bag of words", FOOLING, ["new_use"]),
        ("Bag of words", "Good condition. Brand new tyres.", []),
        ("Bag of words", "A sturdy commuter.", ["unknown"]),
        ("+ Keyword flags", "A sturdy commuter, with some rust.", []),
        ("+ Keyword flags", FOOLING, ["negated"]),
        ("+ Keyword flags", "There is no rust.", ["negated"]),
        ("+ Keyword flags", "Rust, rust, rust, rust and rust. " * 30, []),
        ("+ Sentiment", "A sturdy commuter, and a joy.", []),
        ("+ Sentiment", "这辆自行车很好骑", ["language"]),
    ],
)
def test_a_warning_is_about_what_can_harm_that_model(name, typed, expected):
    assert kinds(name, typed) == expected


def test_a_flag_that_is_often_negated_in_training_gives_no_warning():
    w = catalog.card(catalog.SELLERS).preset
    flags = next(recipe for recipe in w.recipes if recipe.keywords)
    assert not predicted(predicting.predictor(w, flags, silent), "There is no rust.").warnings[0]


def test_the_price_comes_first_and_then_the_lecture_s_model_with_its_reason():
    shown = panel(FOOLING)
    own, *compared = shown.figures[0][0].bars
    assert shown.headline.startswith(f"This bike is worth about ${own.value:.0f} ($")
    assert "“Bag of words” says $585" in shown.headline and "“hardly serviced”" in shown.headline
    assert own.whiskers and not compared[3].whiskers and shown.figures[0][0].selected == own.key


def test_another_subject_gets_no_range():
    shown = panel("Fry the onions in butter.")
    assert "Do not trust" in shown.headline and not shown.figures[0][0].bars[0].whiskers


def test_each_complaint_lowers_the_price_and_a_chosen_model_marks_its_own_words():
    typed = "Wheel is bent, brake is broken, paint very bad."
    assert [(typed[start:end], tone) for start, end, tone, *_ in panel(typed).words] == [
        ("Wheel is bent", "down"),
        ("brake is broken", "down"),
        ("paint very bad.", "down"),
    ]
    start, end, tone, *_ = panel(typed, replace_at(LECTURE, "looking.model", 3)).words[0]
    assert (typed[start:end], tone) == ("Wheel", "unseen")


def test_it_follows_the_rules_and_the_columns_of_the_open_data():
    noisy = replace(LECTURE, source=replace(LECTURE.source, rules=(("noise", 200.0),)))
    usual, wide = (panel("Rides well.", w).figures[0][0].bars[0] for w in (LECTURE, noisy))
    assert wide.margin > 2 * usual.margin
    alone = replace_at(LECTURE, "roles.others", ())
    assert panel("Rides well.", alone).figures[0][0].bars[0].margin > 1.3 * usual.margin
    assert not own_words.applies(replace_at(LECTURE, "roles.target", "book_value"))
    assert not own_words.applies(catalog.card("hotels").preset)


def test_without_the_model_s_files_the_lecture_s_models_still_answer(monkeypatch):
    def missing(*_):
        raise UserError("Meaning needs the files.", "Download them.")

    monkeypatch.setattr(embedding, "model", missing)
    shown = panel(
        "Good condition.", replace(LECTURE, source=replace(LECTURE.source, rules=(("noise", 15.0),)))
    )
    assert "“Bag of words” predicts" in shown.headline and "Meaning needs" in shown.warning


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["no", " ", "rust", ", ", "; ", " - ", " but ", "1,200", "好", ".", "\n"])))
def test_clauses_keep_every_word_in_order(pieces):
    sentence = "".join(pieces)
    assert text.tokens(" ".join(text.clauses(sentence))) == text.tokens(sentence)
