"""The text box has the keyboard, one text follows the student, and Chinese gets a score."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cycleswap_gui.content import lessons
from cycleswap_gui.workspace import replace_at


@pytest.fixture
def active(app):
    app.window.activateWindow()
    app.qtbot.waitUntil(app.window.isActiveWindow)
    return app


def test_typing_needs_no_click_and_goes_on_in_the_next_view(active):
    active.set(replace_at(active.w, "typed.text", ""))
    for tab, view in (("Lexicon", "Try a text"), ("Features", "Follow a text"), ("Models", "Predict")):
        active.go(tab, view)
        QTest.keyClicks(QApplication.focusWidget(), "Good. ")
        active.settle()
    assert active.w.typed.text == "Good. " * 3 and active.headline.startswith("This bike is worth about $")


def test_the_arrow_keys_stay_with_the_tabs_and_a_lesson_keeps_its_keys(active):
    active.window.tabs.bar.setFocus()
    active.press(Qt.Key.Key_Right)
    assert active.view.id == "lexicon/try_a_text" and active.window.tabs.bar.hasFocus()
    active.window.guide.start(lessons.shipped("own_words"))
    active.settle()
    assert not active.view.box.hasFocus()


def test_a_chinese_text_is_explained_word_by_word(app):
    app.go("Lexicon", "Try a text")
    app.type("your_text", "房間很乾淨，服务不太好，但是早餐好吃。")
    assert "score of +1, which is positive: 2 positive words minus 1 negative word" in app.headline
    assert app.bars() == {"乾淨": "+1", "好": "−1", "好吃": "+1", "Sum": "+1"}
    app.click_bar("好")
    assert "A negation comes before it" in app.cards[1].figure.passages[1].text
    app.type("your_text", "今天是星期二")
    assert "score of 0" in app.headline
