"""The glossary, its Chinese, and how sentences read and wrap."""

import re

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTextBoundaryFinder
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from cycleswap_gui.content import glossary
from cycleswap_gui.engine.table import Column
from cycleswap_gui.panel import labels, tr, wording
from cycleswap_gui.studies.explore.shared import value_name
from cycleswap_gui.ui.shell.help import Help
from cycleswap_gui.ui.widgets.text import Label, explanation

CHINESE = re.compile("[\u4e00-\u9fff]")
SWITCH = "Explain terms in Chinese too (中文术语)"


def test_every_term_is_translated_and_has_one_entry():
    forms = [form for entry in glossary.terms() for form in entry.term.lower().split(" / ")]
    assert len(forms) == len(set(forms)) > 100
    for entry in glossary.terms():
        assert CHINESE.search(entry.chinese_term) and entry.chinese_explanation.endswith("。"), entry.term
        assert not CHINESE.search(entry.term + entry.explanation), entry.term
        assert all(glossary.used_in(form) == (entry,) for form in entry.term.split(" / "))


@pytest.mark.parametrize(
    ("section", "id", "name"),
    [
        ("controls", "min_df", "min_df"),
        ("controls", "max_df", "max_df"),
        ("controls", "sublinear_counts", "sublinear_tf"),
        ("figures", "p0", "p0"),
        ("figures", "1_p0_p1", "1 − p0 − p1"),
    ],
)
def test_a_plain_label_has_the_library_s_name_in_its_tooltip(section, id, name):
    assert name not in tr(id, section) and name in explanation(tr(id, section))


def test_one_switch_adds_chinese_to_the_glossary_and_to_tooltips_on_screen(app):
    app.go("Models", "Compare")
    explained = app.view.headline, app.find("measure")
    assert all("RMSE" in each.toolTip() and not CHINESE.search(each.toolTip()) for each in explained)
    app.menu("Help", SWITCH)
    assert all("均方根误差" in each.toolTip() and "model-translated" in each.toolTip() for each in explained)
    app.press(Qt.Key.Key_F1)
    dialog = app.window.findChild(Help)
    QTest.keyClicks(dialog.search, "overfit")
    assert [term for term, _ in dialog.terms.table.grid.rows[:2]] == ["Overfitting / Overfit", "过拟合"]
    assert dialog.translated.isVisible() and app.find(SWITCH, dialog).isChecked()
    app.click(SWITCH, dialog)
    assert not CHINESE.search(repr(dialog.terms.table.grid.rows) + app.view.headline.toolTip())
    assert not dialog.translated.isVisible()
    dialog.close()


@pytest.mark.parametrize("unit", [*wording.CURRENCY_SIGNS, "HK$", "%"])
@pytest.mark.parametrize("value", [-1234.0, 4.38])
def test_no_line_can_end_inside_an_amount(qapp, unit, value):
    amount = wording.amount(value, unit, signed=True)
    label = Label(amount)
    shown = QLabel.text(label)
    assert QTextBoundaryFinder(QTextBoundaryFinder.BoundaryType.Line, shown).toNextBoundary() == len(shown)
    assert label.text() == amount


def test_a_lesson_finds_a_group_by_its_released_words():
    name = value_name(Column("crude", "number", np.array([0.0, 1.0])), "1")
    assert name == "crude is 1" and labels.find("crude = 1", ["All rows", name]) == 1
