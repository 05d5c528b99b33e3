import pytest
from driver import LEFT
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cycleswap_gui.workspace import replace_at


def highlighted(app):
    return [selection.cursor.selectedText() for selection in app.view.box.extraSelections()]


def story(app):
    return app.cards[1].drawer.toPlainText()


def test_typing_scores_marks_and_undoes(app):
    app.go("Lexicon", "Try a text")
    before = app.w.typed.text
    app.type("your_text", "Amazing bike!!!")
    assert "+0.688" in app.headline
    assert app.bars() == {"Amazing": "+2.80", "! and ? marks": "+0.88", "Sum": "+3.68"}
    assert set(highlighted(app)) == {"Amazing", "bike!!!"}
    app.undo()
    assert app.find("your_text").toPlainText() == before


def test_a_clicked_word_tells_its_story_even_after_an_emoji(app):
    app.go("Lexicon", "Try a text")
    app.type("your_text", "😀😀😀😀 rust is not good")
    assert "“not” reverses it" in story(app)
    assert highlighted(app)[-2:] == ["not", "good"]
    box, cursor = app.view.box, app.view.box.textCursor()
    cursor.movePosition(QTextCursor.MoveOperation.Left, n=len("st is not good"))
    QTest.mouseClick(box.viewport(), LEFT, pos=box.cursorRect(cursor).center())
    app.settle()
    assert "not in the lexicon" in story(app)
    app.enter("rating", -2)
    assert app.w.lexicon.edits == (("rust", -2.0),)
    assert app.bars()["rust"] == "−2.00" and "You gave it this rating" in story(app)
    app.click_bar("good")
    assert app.cards[1].figure.title == "How “good” is scored"


@pytest.mark.slow
@pytest.mark.parametrize("text", ["", "😀", "这辆车很好！", "<b>good</b> <img src=x>", "good " * 4000])
def test_odd_text_behaves_in_the_three_views_that_share_the_typed_text(app, text):
    app.go("Lexicon", "Try a text")
    app.type("your_text", text)
    assert app.w.typed.text == text and app.view.answered == app.w and not app.notice
    assert "<b>" not in text or "<b>good</b>" in app.cards[2].drawer.toPlainText()
    for view in (("Lexicon", "Predict from it"), ("Features", "Follow a text")):
        app.go(*view)
        assert app.cards and not app.notice


def test_text_past_the_limit_is_refused_and_nothing_is_lost(app):
    app.go("Lexicon", "Try a text")
    before = app.w.typed.text
    app.type("your_text", "x" * 20_001)
    assert "limit is 20,000" in app.view.box.refusal.label.text()
    assert app.w.typed.text == app.view.box.toPlainText() == before


def test_words_are_changed_removed_and_reset(app):
    app.go("Lexicon", "Word list")
    app.type("search_the_lexicon", "amazing")
    assert app.rows(0)[0][:3] == ["amazing", "+2.8", "± 0.9"]
    app.enter("rating", 0.5)
    assert app.rows(0)[0][3] == "Changed by you; it was +2.8"
    app.click("remove_word")
    assert app.rows(0)[0][1] == "none"
    app.click("reset_word")
    assert app.w.lexicon.edits == ()
    app.undo()
    assert app.w.lexicon.edits == (("amazing", None),)


@pytest.mark.parametrize(
    ("word", "reason"), [("like new", "one word at a time"), ("x", "one character"), ("rust!", "Rate “rust”")]
)
def test_an_entry_that_could_never_match_is_refused(app, word, reason):
    app.go("Lexicon", "Word list")
    app.type("word_to_rate", word)
    app.click("rate_it")
    assert reason in app.view.rater.notice.label.text() and app.w.lexicon.edits == ()


def test_one_click_rates_a_missing_word_and_both_lexicons_are_compared(app, tmp_path):
    app.go("Lexicon", "Fit to this data")
    grid = app.cards[2].drawer
    for row in range(4):
        QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(row, 4)).center())
        app.settle()
    edits = app.w.lexicon.edits
    assert len(edits) == 4 and dict(edits)["rust"] < 0
    app.go("Lexicon", "Word list")
    app.click("more")
    app.click("export_as_csv")
    app.choose_file(tmp_path / "mine.csv")
    app.click("reset_all_words")
    app.click("import_from_csv")
    app.choose_file(tmp_path / "mine.csv")
    assert app.w.lexicon.edits == edits
    app.click("compare_stock_and_edited")
    assert app.bars()["+ Sentiment (original lexicon)"] == "88.7"
    assert float(app.bars()["+ Sentiment (edited lexicon)"]) < 85


def test_own_lists_give_a_cross_table_for_classes(app, tmp_path):
    rows = (
        [("profit rose", "up")] * 12 + [("a loss today", "down")] * 9 + [("loss turned to profit", "up")] * 4
    )
    (tmp_path / "news.csv").write_text(
        "sentence,label\n" + "".join(f"{t} in year {n},{y}\n" for n, (t, y) in enumerate(rows))
    )
    app.open_table(tmp_path / "news.csv")
    app.go("Lexicon", "Other scorers")
    app.pick("words_to_count", "My own two lists")
    app.type("positive_words", "profit, rose")
    app.type("negative_words", "loss")
    app.click_bar("Your lists")
    assert app.rows(1) == [["down", "9", "0", "0"], ["up", "0", "4", "12"]]


def test_hard_cases_are_edited_and_scored(app):
    app.go("Lexicon", "Hard cases")
    right = int(app.bars()["VADER"].split()[0])
    assert "model-labelled" in app.view.note.text()
    app.click("new_sentence")
    app.type("sentence", "What a lovely day")
    assert app.bars()["VADER"] == f"{right + 1} of 31"
    app.pick("meant_as", "Negative")
    assert (app.bars()["VADER"], app.rows(1)[0][2]) == (f"{right} of 31", "✗ positive")
    app.click("reset_the_list")
    assert len(app.rows(1)) == 30


@pytest.mark.parametrize("learner", ["auto", "boosting"])
def test_a_description_is_priced_and_its_words_add_up(app, learner):
    app.set(
        replace_at(
            app.w,
            "recipes",
            (*app.w.recipes[:3], replace_at(app.w.recipes[3], "learner", learner), app.w.recipes[4]),
        )
    )
    app.go("Lexicon", "Predict from it")
    app.type("your_text", "Project bike. Some rust on the chain. Needs new brakes. Chain is rusty.")
    app.enter("book_value", 500)
    private = app.cards[0].figure.bars[1].value
    app.click("pin_this_text")
    app.pick("shop", "shop")
    assert app.cards[0].figure.bars[1].value - private == pytest.approx(72.44, abs=0.01)
    *steps, end = app.cards[1].figure.bars
    assert sum(bar.value for bar in steps) == pytest.approx(end.value) == app.cards[0].figure.bars[4].value
    assert steps[1].value < 0
    app.click_bar("Archived text (leaks)")
    assert "That model leaks" in app.headline
    app.click_row(0, card=2)
    assert app.find("shop").currentText() == "private"


def test_chinese_data_is_told_that_vader_is_for_english(app, tmp_path):
    rows = "".join(
        f"{'精装两房近地铁' if n % 2 else '毛坯老房需要装修'}第{n}套,{200 + 90 * (n % 2) + n}万\n"
        for n in range(60)
    )
    (tmp_path / "flats.csv").write_bytes(f"描述,价格\n{rows}".encode("gbk"))
    app.open_table(tmp_path / "flats.csv")
    app.go("Lexicon", "Fit to this data")
    assert "these texts are Chinese" in app.notice
    app.go("Models", "Compare")
    baseline, *_, words, _ = (bar.value for bar in app.cards[0].figure.bars)
    assert words < baseline / 2


def test_arrow_keys_select_a_word(app):
    app.go("Lexicon", "Try a text")
    app.type("your_text", "nice and bad")
    app.press(Qt.Key.Key_Home)
    assert app.cards[1].figure.title == "How “nice” is scored"


def test_pasting_the_same_text_over_itself_keeps_its_highlights(app):
    app.go("Lexicon", "Try a text")
    before = highlighted(app)
    QApplication.clipboard().setText(app.view.box.toPlainText())
    QTest.keyClick(app.view.box, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClick(app.view.box, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    app.settle()
    assert any(before) and highlighted(app) == before


def test_meaning_scores_the_hard_cases_only_on_request(app):
    app.go("Lexicon", "Hard cases")
    assert "Meaning" not in app.bars()
    app.click("add_meaning_to_the_scorers")
    assert app.bars()["Meaning"].endswith("of 30")
