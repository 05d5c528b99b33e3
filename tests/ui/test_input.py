"""Typing, and what differs on Windows."""

import sys
from unittest import mock

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Qt
from PySide6.QtGui import QFontInfo, QKeyEvent
from PySide6.QtTest import QTest

from cycleswap_gui.ui.core.runner import Runner
from cycleswap_gui.ui.widgets.controls import Spin


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("0。5", 0.5),
        ("０．５", 0.5),
        ("0,5", 0.5),
        ("1,500", 1500),
        ("−2", -2),
        ("99999", 5000),
        ("0x5", 3),
        ("nan", 3),
    ],
)
def test_a_number_box_never_makes_another_number_by_dropping_a_key(dressed, qtbot, typed, value):
    qtbot.addWidget(box := Spin(-5000, 5000, 2))
    box.setValue(3)
    box.selectAll()
    for key in typed:
        QCoreApplication.sendEvent(
            box, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, key)
        )
    QTest.keyClick(box, Qt.Key.Key_Return)
    assert (box.value(), box.text()) == (value, str(value))


def test_typing_in_the_data_table_does_not_read_every_row(app):
    app.enter("rows", 20_000)
    app.click_row(0, 0)
    table = app.cards[0].drawer.table
    before = table.row.cache_info().misses
    QTest.keyClicks(app.cards[0].drawer, "zq")
    assert table.row.cache_info().misses - before < 100


def test_the_file_dialog_leaves_no_folder_in_qts_settings(app, tmp_path):
    app.save(tmp_path / "a")
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    stored = QSettings(QSettings.Scope.UserScope, "QtProject")
    assert stored.allKeys() and tmp_path.name not in str([stored.value(key) for key in stored.allKeys()])


def test_code_has_a_fixed_width_font(app):
    app.menu("File", "Export", "Show the code")
    assert QFontInfo(app.find("code").font()).fixedPitch()


def test_on_windows_the_switch_interval_is_a_whole_millisecond(dressed):
    runner = Runner()
    with mock.patch.object(sys, "platform", "win32"), mock.patch.object(sys, "setswitchinterval") as interval:
        runner.start()
    runner.close()
    interval.assert_called_once_with(0.001)
