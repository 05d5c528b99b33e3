"""Explore > Measure is offered only on a table with a group or a date."""

from driver import CTRL
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from tables import adverts, table

from cycleswap_gui.workspace import replace_at

TEXTS, TARGET = adverts(120)


def offered(app):
    bar = app.window.tabs.view_bar
    return [bar.tabText(index) for index in range(bar.count()) if bar.isTabVisible(index)]


def test_measure_needs_a_group_or_a_time(app):
    app.go("Explore", "Aspects")
    assert "Measure" in offered(app)
    app.set(table(TEXTS, TARGET, year=range(1900, 2020)))
    assert offered(app) == ["Words", "Topics", "Aspects"]
    QTest.keyClick(app.window.tabs.view_bar, Qt.Key.Key_Right)
    assert app.view.id == "explore/aspects"
    app.press(Qt.Key.Key_Tab, CTRL)
    assert app.view.id == "report/preview"
    app.press(Qt.Key.Key_Tab, CTRL | Qt.KeyboardModifier.ShiftModifier)
    assert app.view.id == "explore/aspects"

    app.set(replace_at(app.w, "roles.time", "year"))
    app.press(Qt.Key.Key_Tab, CTRL)
    assert app.view.id == "explore/measure" and app.cards


def test_a_view_that_is_on_screen_keeps_its_name_until_the_user_leaves(app):
    app.go("Explore", "Measure")
    app.set(table(TEXTS, TARGET))
    assert "Measure" in offered(app) and "needs a column of groups or of dates" in app.notice
    app.press(Qt.Key.Key_1, CTRL)
    app.press(Qt.Key.Key_6, CTRL)
    assert app.view.id == "explore/words" and "Measure" not in offered(app)


def test_a_lesson_can_open_a_view_that_is_not_offered(app):
    app.set(table(TEXTS, TARGET))
    app.window.go("explore/measure")
    app.settle()
    assert app.view.id == "explore/measure" and app.cards and "Measure" in offered(app)
    app.go("Explore", "Words")
    assert "Measure" not in offered(app)
