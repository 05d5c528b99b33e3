"""The main lecture, read from the real window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cycleswap_gui.content import catalog

FIVE_BARS = {
    "Baseline": "93.2",
    "+ Sentiment": "88.7",
    "+ Keyword flags": "59.7",
    "Bag of words": "40.6",
    "Archived text (leaks)": "19.6",
}


def test_the_five_bars_in_each_measure(app):
    app.go("Models", "Compare")
    assert app.bars() == FIVE_BARS
    assert [bar.tone for bar in app.cards[0].figure.bars] == [
        "baseline",
        "honest",
        "honest",
        "honest",
        "leak",
    ]
    assert "from $93 to $41" in app.headline
    assert app.rows(1)[0] == ["Baseline", "2", "93.189", "77.262", "0.874"]
    app.pick("measure", "MAE")
    assert list(app.bars().values()) == ["77.3", "71.9", "47.5", "33.1", "15.8"]
    app.pick("measure", "R²")
    assert list(app.bars().values()) == ["0.874", "0.886", "0.948", "0.976", "0.994"]


def test_a_clicked_bar_is_read_as_sentences_that_lead_to_their_texts(app):
    app.go("Models", "Compare")
    app.click_bar("+ Keyword flags")
    assert [round(float(row[0].replace("−", "-")), 1) for row in app.rows(2)] == [
        105.2,
        -63.7,
        -23.0,
        -63.8,
        32.1,
        15.9,
        1.0,
        61.9,
    ]
    assert (
        app.rows(2)[1][1]
        == "When the text has the flag “rust”, “price” is $64 lower, with the other columns held constant."
    )
    app.click_row(1, card=2)
    assert {p.text[a:b].lower() for p in app.evidence() for a, b, _ in p.highlights} == {"rust"}
    app.click_bar("+ Sentiment")
    assert "sentiment is 0.1 higher" in app.rows(2)[0][1]
    app.cards[0].drawer.setFocus()
    app.press(Qt.Key.Key_Up)
    assert [row[0] for row in app.rows(2)] == ["+0.98", "+72.44"]


def test_the_leak_has_three_bars_and_a_marked_status_line(app):
    app.go("Leakage", "Archived text")
    assert list(app.bars().values()) == ["40.6", "19.6", "52.3"]
    live, archived = (card.figure.passages for card in app.cards[1:])
    for before, after in zip(live, archived, strict=True):
        ((start, end, _),) = after.highlights
        assert after.text[start:end].startswith("SOLD")
        assert after.text[:start].strip() == before.text


def test_mean_score_by_condition_and_by_seller(app):
    app.go("Lexicon", "Fit to this data")
    assert app.bars(0) == {"excellent": "0.52", "good": "0.54", "fair": "0.30", "poor": "0.30"}
    assert app.bars(1) == {"private": "0.34", "shop": "0.67"}
    assert "30 different scores" in app.view.note.text()


def test_the_table_searches_sorts_and_reveals(app):
    assert len(app.rows(0)) == 600
    app.type("search", "PROJECT bike")
    assert 0 < len(app.rows(0)) < 60
    assert all("Project bike." in row[-1] for row in app.rows(0))
    header = app.cards[0].drawer.horizontalHeader()
    for descending in (False, True):
        QTest.mouseClick(
            header.viewport(),
            Qt.MouseButton.LeftButton,
            pos=header.rect().topLeft() + header.rect().center() / 20,
        )
        app.settle()
        prices = [int(row[0]) for row in app.rows(0)]
        assert prices == sorted(prices, reverse=descending)
    app.click("reveal_the_true_condition")
    assert {row[1] for row in app.rows(0)} == {"poor"}


def test_rules_change_the_world_and_reset_brings_the_lecture_back(app):
    QTest.keyClick(app.find("noise_in_prices"), Qt.Key.Key_End)
    app.enter("seed", 5)
    app.go("Models", "Compare")
    assert float(app.bars()["Bag of words"]) > 150
    app.go("Data", "Table")
    app.click("reset_to_the_lecture")
    app.answer("Cancel")
    assert (app.w.source.seed, app.find("seed").value(), app.find("noise_in_prices").value()) == (5, 5, 40)
    app.click("reset_to_the_lecture")
    app.answer("Do not save")
    assert app.w == catalog.lecture()


def test_a_built_recipe_joins_the_comparison_and_undo_removes_it(app):
    app.go("Features", "Build")
    app.click("keyword_flags")
    app.click("tf_idf")
    assert "106 columns" in app.cards[1].figure.title
    app.click("add_to_the_comparison")
    assert app.bars() == FIVE_BARS | {"TF-IDF": "45.8"}
    app.undo()
    assert app.bars() == FIVE_BARS
    app.press(Qt.Key.Key_Y, Qt.KeyboardModifier.ControlModifier)
    assert "TF-IDF" in app.bars()


def test_a_double_click_on_a_selectable_row_shows_its_texts(app):
    app.go("Lexicon", "Fit to this data")
    app.click_row(1, card=2)
    grid = app.cards[2].drawer
    QTest.mouseDClick(
        grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(grid.model().index(1, 0)).center()
    )
    app.settle()
    assert all("rust" in passage.text.lower() for passage in app.evidence())
