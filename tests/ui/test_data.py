"""Looking at a wide table and cleaning it, with clicks and keys."""

import pytest
from driver import LEFT
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from tables import listings_csv

from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits
from cycleswap_gui.workspace.data import Cleaning, Condition


@pytest.fixture
def flats(app, tmp_path):
    (tmp_path / "flats.csv").write_text(listings_csv(100, 30))
    app.open_table(tmp_path / "flats.csv")
    return app


def search(app, name, typed):
    combo = app.find(name)
    combo.showPopup()
    QTest.keyClicks(combo.search, typed)
    shown = [combo.itemText(row) for row in range(combo.count()) if not combo.view().isRowHidden(row)]
    QTest.keyClick(combo.search, Qt.Key.Key_Return)
    app.settle()
    return shown


def follow_link(app, words):
    browser = app.window.evidence.view.board.cards[0].drawer
    cursor = browser.document().find(words)
    cursor.setPosition(cursor.position() - 3)
    QTest.mouseClick(browser.viewport(), LEFT, pos=browser.cursorRect(cursor).center())
    app.settle()


def test_extreme_rows_are_left_out_from_the_histogram_and_put_back(flats):
    flats.go("Data", "Picture")
    chart = flats.cards[0].drawer
    at = chart.mapFromScene(chart.box.mapViewToScene(QPointF(chart.figure.series[1].x[0], 1)))
    QTest.mouseClick(chart.viewport(), LEFT, pos=at)
    flats.settle()
    follow_link(flats, "Leave this row out")
    follow_link(flats, "Leave this row out")
    assert flats.w.source.cleaning.left_out == (9, 59) and len(chart.figure.series) == 1
    follow_link(flats, "Put this row back")
    assert ["is left out" in each.caption for each in flats.evidence()] == [False, True]
    flats.window.evidence.close()
    flats.go("Data", "Table")
    flats.click_row(0, 0)
    flats.press(Qt.Key.Key_Delete)
    flats.click_row(0, 0)
    flats.click("leave_this_row_out")
    assert flats.w.source.cleaning.left_out == (2, 3, 9)
    flats.go("Data", "Clean")
    grid = flats.cards[-1].drawer
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(0, 3)).center())
    flats.settle()
    assert flats.bars()["Left out by you"] == "2"
    flats.undo()
    assert flats.w.source.cleaning.left_out == (2, 3, 9)


@pytest.mark.slow
def test_rules_names_and_the_share_are_undone_one_by_one_and_outlive_a_correction(flats, tmp_path):
    flats.tick("more_text_columns", "title")
    flats.type("search_other_columns_for_the_models", "room", enter=True)
    assert (flats.w.roles.more_texts, flats.w.roles.others) == (("title",), ("rooms",))
    flats.go("Data", "Clean")
    assert search(flats, "keep_rows_where", "i")[-2:] == ["id  (identifier)", "city  (constant)"]
    assert search(flats, "keep_rows_where", "PRI") == ["price"]
    flats.type("value", "a lot")
    assert "is not a number" in flats.notice and not flats.find("add_the_rule").isEnabled()
    flats.type("value", "$1,000")
    assert "would remove 2" in flats.headline and flats.w.source.cleaning == Cleaning()
    flats.type("value", "$2,000", enter=True)
    flats.qtbot.waitUntil(lambda: bool(flats.w.source.cleaning.rules))
    search(flats, "keep_rows_where", "band")
    flats.pick("comparison", "is not")
    flats.tick("values", "lo")
    flats.click("add_the_rule")
    flats.enter("test_share", 40)
    flats.click("rename")
    flats.type("new_column_name", "rooms", enter=True)
    assert "Another column" in flats.notice
    flats.type("new_column_name", "Monthly rent", enter=True)
    rules = (Condition("price", "<=", ("$2,000",)), Condition("band", "!=", ("lo",)))
    assert flats.w.source.cleaning == Cleaning(rules, (), (("price", "Monthly rent"),))
    bars = flats.bars()
    assert bars["Removed by rule 1"] == "2" and "“Monthly rent” is missing" in bars
    train, test = fits.folds(flats.w, silent)[0]
    assert (bars["Training rows"], bars["Test rows"]) == (str(len(train)), str(len(test)))
    assert flats.w.split.test_share == 0.4
    flats.click("remove_rule_1")
    assert flats.w.source.cleaning.rules == rules[1:]
    flats.undo()

    (tmp_path / "new.csv").write_text(
        listings_csv(100, 30).replace(",band,", ",grade,").replace(",lo,", ",A,")
    )
    flats.start_opening(tmp_path / "new.csv")
    assert "can no longer be used: “band” is not “lo”" in flats.preview.kept.text()
    flats.click("keep_my_set_up")
    assert flats.preview.view.document.workspace.source.cleaning == Cleaning()
    flats.click("keep_my_set_up")
    flats.confirm()
    assert (flats.w.source.name, flats.w.source.cleaning.rules, flats.w.split.test_share) == (
        "new.csv",
        rules[:1],
        0.4,
    )
    for _ in range(5):
        flats.undo()
    assert (flats.w.source.cleaning, flats.w.split.test_share, flats.w.roles.others) == (
        Cleaning(),
        0.25,
        ("rooms",),
    )


def test_classes_are_renamed_and_plotted_against_a_column(flats):
    search(flats, "target_to_predict", "band")
    flats.go("Data", "Clean")
    flats.click("rename")
    flats.pick("class_to_rename", "lo")
    flats.type("new_class_name", "cheap", enter=True)
    flats.go("Data", "Table")
    flats.type("search", "cheap")
    assert {row[0] for row in flats.rows(0)} == {"cheap"}
    flats.go("Data", "Picture")
    assert set(flats.bars()) == {"cheap", "mid", "hi"}
    search(flats, "column", "rooms")
    assert flats.cards[1].figure.id == "facts"
    flats.click("plot_the_target")
    assert flats.headline.startswith("Where “rooms” is") and "share of the class" in flats.headline
    flats.click("keep_some_rows")
    assert flats.find("keep_rows_where").currentText() == "rooms"


def test_a_title_that_repeats_can_still_be_a_text_column(app, tmp_path):
    rows = "".join(f"A flat with {n} windows and a garden,Flat in street {n % 15},{n}\n" for n in range(90))
    (tmp_path / "t.csv").write_text(f"description,title,price\n{rows}")
    app.open_table(tmp_path / "t.csv")
    assert app.w.source.formats[1].kind == "category"
    app.tick("more_text_columns", "title")
    assert (app.w.roles.more_texts, app.w.source.formats[1].kind) == (("title",), "text")


def test_titles_that_repeat_can_be_a_text_and_a_short_list_shows_its_rows_whole(app, tmp_path):
    long, titles = (
        "商店的名字和所在的城市以及其他的很多信息内容",
        ("Bright loft", "Small room", "公园旁的房间"),
    )
    rows = (
        f"{titles[n % 3]},Flat {n} has a view of the park,{n % 7},{n % 5},{100 + n % 11}" for n in range(90)
    )
    (path := tmp_path / "t.csv").write_text("\n".join([f"title,text,{long},面积,price", *rows]), "utf-8")
    app.open_table(path)
    app.tick("more_text_columns", "title")
    assert app.w.roles.texts == ("text", "title")
    ticks = app.find("other_columns_for_the_models")
    app.qtbot.waitUntil(lambda: not ticks.verticalScrollBar().isVisible())
    assert ticks.count() == 2 and ticks.viewport().rect().contains(ticks.visualItemRect(ticks.item(1)))


def test_a_row_of_a_lessons_own_figure_is_not_taken_for_a_row_of_the_table(app):
    app.go("Data", "Table")
    earlier = app.view.panel
    app.window.document.look(search="warranty")
    app.settle()
    app.view.show_only({"data/table": earlier})
    app.click_row(1, 0)
    app.press(Qt.Key.Key_Delete)
    assert app.w.source.cleaning.left_out == ()


def test_a_suggestion_shows_its_rows_and_one_click_removes_them(app, tmp_path):
    rows = [f"A bicycle with {n} gears,{0 if n < 3 else 100 + n}\n" for n in range(60)]
    (tmp_path / "bikes.csv").write_text("".join(["description,price\n", *rows]))
    app.open_table(tmp_path / "bikes.csv")
    app.go("Data", "Clean")
    assert app.rows(1) == [["“price” is 0, which may mean “not known”", "3", "Remove them"]]
    app.click_row(0, 1)
    assert len(app.evidence()) == 3
    app.window.evidence.close()
    grid = app.cards[1].drawer
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(0, 2)).center())
    app.settle()
    assert app.bars()["Removed by rule 1"] == "3"
    assert "suggestions" not in [card.figure.id for card in app.cards]
    app.undo()
    assert app.w.source.cleaning == Cleaning()


def test_a_folder_of_damaged_texts_opens_and_the_repair_can_be_switched_off(app, tmp_path):
    for n in range(30):
        folder = tmp_path / "reviews" / ("good" if n % 2 else "bad")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{n:02}.txt").write_text(f"I donâ€™t love day {n}", encoding="utf-8")
    app.menu("File", "Open a folder of texts…")
    app.choose_file(tmp_path / "reviews")
    app.confirm()
    assert (app.w.roles.text, app.w.roles.target) == ("text", "label")
    app.go("Data", "Table")
    assert "I don’t love day 0" in app.rows(0)[0]
    app.click("more")
    app.pick("how_to_read_the_column", "text")
    app.click("repair_damaged_text")
    assert "I donâ€™t love day 0" in app.rows(0)[0]
