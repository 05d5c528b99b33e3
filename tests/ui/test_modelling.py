"""The lecture's further figures and its exercises, reached from the window's own controls."""

import re

import pytest
from driver import LEFT
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from cycleswap_gui.content import catalog
from cycleswap_gui.content.choices import details_of
from cycleswap_gui.panel import tr
from cycleswap_gui.workspace import replace_at


def show(app, detail):
    listing = app.find("detail")
    item = listing.findItems(detail, Qt.MatchFlag.MatchExactly)[0]
    QTest.mouseClick(listing.viewport(), LEFT, pos=listing.visualItemRect(item).center())
    app.settle()


def hotels(app):
    app.set(replace_at(catalog.card("hotels").preset, "source.rows", 800))


def test_alpha_scaling_and_pairs(app):
    app.go("Models", "Compare")
    for alpha, score in ((0.1, "39.3"), (10, "82.5"), (100, "204.4"), (1, "40.6")):
        app.enter("alpha", alpha)
        assert app.bars()["Bag of words"] == score
    app.click("more")
    app.pick("scaling_of_numbers", "Standardise")
    assert list(app.bars().values())[3:] == ["39.4", "17.0"]
    app.undo()
    app.click("edit_its_features")
    app.click("more")
    app.click("word_pairs_too")
    app.click("add_to_the_comparison")
    assert app.rows(1)[-1][:2] == ["Words and pairs", "404"] and app.bars()["Words and pairs"] == "48.5"
    app.go("Models", "Inside a model")
    show(app, "Training and test scores")
    assert [app.bars()[f"{name}, training"] for name in ("Bag of words", "Words and pairs")] == [
        "38.2",
        "29.3",
    ]
    app.click_bar("Bag of words, test")
    show(app, "Strongest words")
    assert list(app.bars(0).items())[:3] == [("project", "−85.1"), ("not", "−40.7"), ("while", "−40.7")]
    app.click_bar("project")
    assert all("Project bike" in passage.text for passage in app.evidence())


def test_models_are_renamed_copied_moved_updated_and_removed(app):
    app.go("Models", "Compare")
    app.click("copy")
    app.type("selected_model", "Mine & <b>co</b>")
    app.click("up")
    assert list(app.bars())[3:5] == ["Mine & <b>co</b>", "Bag of words"]
    app.click("edit_its_features")
    app.click("bag_of_words")
    app.click("update_the_model")
    assert app.bars()["Mine & <b>co</b>"] == "93.2" and "no better than" in app.headline
    app.click("remove")
    assert app.w.recipes == catalog.lecture().recipes


def test_the_features_tab_never_sees_test_rows(app):
    app.go("Features", "Build")
    assert app.bars() == {"Baseline": "92.1", "This model": "58.2"}
    app.set(replace_at(app.w, "split.folds", 5))
    assert app.bars() == {"Baseline": "92.1", "This model": "58.2"}
    assert app.rows(1)[0] == ["Well looked after. Brand new tyres. Aluminium frame.", *"000001", "280", "0"]


def shares(app):
    texts = (each.text() for each in app.view.findChildren(QLabel) if each.isVisible())
    return [text for text in texts if re.fullmatch(r"\d+% of rows", text)]


def test_a_warranty_flag_stands_for_the_seller(app):
    app.go("Features", "Keyword flags")
    assert shares(app) == [f"{n}% of rows" for n in (19, 21, 32, 16, 44, 25)]
    app.click("new_flag")
    app.type("words_of_flag_1", "warranty")
    assert {p.text[a:b] for p in app.cards[0].figure.passages for a, b, _ in p.highlights} == {"warranty"}
    app.go("Features", "Proxies")
    app.pick("text_feature", "Flag: warranty")
    assert app.rows(2)[0][0] == "seller" and "“seller” also held constant" in app.headline


def test_negated_mentions_are_pointed_out_and_can_be_left_out(app):
    app.go("Features", "Keyword flags")
    app.type("words_of_flag_1", "ridden")
    share = shares(app)[0]
    assert "only after a word like “no”" in app.view.note.text()
    app.click("skip_negated")
    assert int(shares(app)[0].split("%")[0]) < int(share.split("%")[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pattern", "message"), [("(rust", "not a valid pattern"), (r"^(\w|\w\w?|\W)+\d\d\d$", "takes too long")]
)
def test_a_bad_pattern_gets_a_message_in_place_and_loses_nothing(app, pattern, message):
    app.go("Features", "Keyword flags")
    app.click("pattern")
    bars = app.bars(1)
    app.type("words_of_flag_1", pattern)
    assert message in app.notice and "“like new”" in app.notice
    assert app.bars(1) == bars and app.view.board.veil.isVisible()
    assert app.find("words_of_flag_1").text() == pattern
    app.click("add_to_the_comparison")
    assert (
        message in app.notice
        and app.bars()["Flags"] == "could not be fitted"
        and app.bars()["Baseline"] == "93.2"
    )


def test_suggested_keywords_and_the_lowest_sentence(app):
    app.go("Features", "Keyword flags")
    app.click("suggest_keywords")
    assert len(app.view.note.text().split(":")[1].split(".")[0].split(",")) == 20
    app.go("Features", "Build")
    app.click("sentiment")
    app.click("more")
    app.pick("sentiment_of", "The lowest sentence")
    assert (
        "29 columns" in app.cards[1].figure.title and "lowest sentence score" in app.cards[1].figure.headers
    )


def test_dropped_words_and_the_worked_tfidf(app):
    app.go("Features", "Words kept")
    app.click("drop_stop_words")
    app.enter("max_df", 0.5)
    dropped = {row[0]: row[2] for row in app.rows(1)}
    assert (dropped["frame"], dropped["and"]) == ("too common", "stop word") and "not" not in dropped
    app.go("Features", "Follow a text")
    app.type("your_text", "Rust and rust. Zebra brakes")
    rust, brakes, zebra = app.rows(1)
    assert rust[:4] == ["rust", "2", "66", "2.907"] and zebra[-1] == "no column"
    assert float(rust[-1]) ** 2 + float(brakes[-1]) ** 2 == pytest.approx(1, abs=0.002)


def test_a_proxys_coefficient_moves_and_rewriting_moves_no_price(app):
    app.go("Features", "Proxies")
    app.tick("hold_constant", "seller")
    assert list(app.bars().values())[1:] == ["+1.40", "−4.41"] and app.rows(2)[0][:2] == ["seller", "+135.3"]
    app.pick("text_feature", "Sentiment")
    assert list(app.bars().values())[1:] == ["+117.3", "+93.5"]
    app.click("rewrite_the_text_only")
    written, rewritten, true = (bar.value for bar in app.cards[0].figure.bars)
    assert written == pytest.approx(true) and rewritten > true + 20


def test_tuning_is_applied_and_other_splits_are_tried(app):
    app.go("Models", "Tuning")
    app.click("use_the_best_setting")
    assert app.w.recipes[3].alpha < 1 and not app.find("use_the_best_setting").isEnabled()
    app.go("Models", "Compare")
    app.click("more")
    app.click("try_30_other_splits")
    assert [len(series.x) for series in app.cards[0].figure.series] == [30] * 5
    assert "better than the baseline on 30" in app.headline


@pytest.mark.slow
@pytest.mark.parametrize("dataset", ["cycleswap", "hotels", "products"])
@pytest.mark.parametrize("folds", [1, 3])
def test_every_detail_of_a_linear_model_and_of_a_forest(app, dataset, folds):
    w = replace_at(replace_at(catalog.card(dataset).preset, "source.rows", 400), "split.folds", folds)
    app.set(
        replace_at(
            w,
            "recipes",
            (
                w.recipes[0],
                w.recipes[3],
                replace_at(replace_at(w.recipes[2], "learner", "forest"), "trees", 5),
            ),
        )
    )
    app.go("Models", "Inside a model")
    for recipe in app.w.recipes[1:]:
        app.pick("model", recipe.name)
        for detail in details_of(app.w):
            show(app, tr(detail, "details"))
            needs_coefficients = recipe.learner == "forest" and detail in ("coefficients", "strongest_words")
            assert not app.notice and bool(app.cards) != needs_coefficients, (detail, app.headline)


def test_the_threshold_follows_the_costs_and_can_be_dragged(app):
    app.go("Models", "Threshold")
    assert "two classes" in app.notice
    hotels(app)
    even = app.find("threshold", app.view.controls).value()
    app.enter("cost_of_a_false_alarm", 10)
    assert app.find("threshold", app.view.controls).value() > even
    chart = app.cards[0].drawer
    start, end = (
        chart.mapFromScene(chart.box.mapViewToScene(QPointF(x, chart.box.viewRect().center().y())))
        for x in (chart.figure.handle, 0.2)
    )
    QTest.mouseMove(chart.viewport(), start)
    QTest.mousePress(chart.viewport(), LEFT, pos=start)
    for point in ((start + end) / 2, end):
        app.qtbot.wait(30)
        QTest.mouseMove(chart.viewport(), point)
    QTest.mouseRelease(chart.viewport(), LEFT, pos=end)
    app.settle()
    assert app.w.costs.threshold == pytest.approx(0.2, abs=0.011) and app.headline.startswith(
        "With a threshold of 0.2"
    )


@pytest.mark.slow
def test_each_kind_of_split_is_offered_and_described(app):
    hotels(app)
    app.go("Models", "Compare")
    app.click("more")
    seen = set()
    for option, words in (
        ("By whole groups", "same “hotel” stay together"),
        ("By time", "later than the training rows"),
        ("Stratified by class", "class shares"),
    ):
        app.pick("choose_the_test_rows", option)
        assert words in app.view.note.text()
        seen.add(tuple(app.bars().values()))
    app.pick("test_on", "5 folds")
    assert "5 folds" in app.view.note.text() and len({*seen, tuple(app.bars().values())}) == 4


def test_the_trap_flatters(app):
    app.pick("data_set", catalog.card("trap").title)
    app.go("Models", "Compare")
    app.pick("measure", "R²")
    assert float(app.bars()["Bag of words"]) > 0.95
