"""Projector mode, themes, zoom, help and the keyboard."""

import pytest
from driver import CTRL
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from cycleswap_gui.content import catalog, lessons, views
from cycleswap_gui.panel import Bars
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.shell.help import Help


def test_one_key_turns_the_projector_on_and_a_clicker_steps(app):
    usual = app.view.headline.font().pixelSize()
    app.press(Qt.Key.Key_F11)
    assert app.window.isFullScreen() and not app.view.side.isVisible()
    assert app.view.headline.font().pixelSize() > 1.25 * usual
    app.press(Qt.Key.Key_PageDown)
    assert app.view.id == "data/picture" and not app.view.side.isVisible()
    app.press(Qt.Key.Key_F9)
    assert app.view.side.isVisible()
    app.press(Qt.Key.Key_Escape)
    assert not app.window.isFullScreen() and app.view.headline.font().pixelSize() == usual


def test_zoom_and_dark_reach_the_charts(app):
    app.press(Qt.Key.Key_4, CTRL)
    chart = app.cards[0].drawer
    usual = chart.left.style["tickFont"].pixelSize()
    app.press(Qt.Key.Key_Plus, CTRL)
    assert chart.left.style["tickFont"].pixelSize() > usual
    app.press(Qt.Key.Key_0, CTRL)
    assert chart.left.style["tickFont"].pixelSize() == usual
    app.press(Qt.Key.Key_D, CTRL)
    assert chart.grab().toImage().pixelColor(3, 3).lightness() < 60


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "projector"), [((1366, 768), False), ((1280, 720), True), ((1024, 768), True)]
)
def test_every_view_fits_and_names_its_controls(app, size, projector):
    window = app.window
    if projector:
        window.look.toggle_projector()
        window.showNormal()
    else:
        window.guide.start(lessons.shipped("exercises"))
    window.resize(*size)
    for name in views.IDS:
        view = app.go(*name.split("/"))
        view.unfold()
        app.settle()
        assert window.size().toTuple() == size, name
        assert all(
            bar.tabRect(bar.count() - 1).right() < bar.width()
            for bar in (window.tabs.bar, window.tabs.view_bar)
        ), name
        assert not view.side.isVisible() or view.controls.width() <= view.side.viewport().width(), name
        assert view.page.verticalScrollBar().maximum() == view.page.horizontalScrollBar().maximum() == 0, name
        assert view.headline.height() >= view.headline.heightForWidth(view.headline.width()), name
        for card in app.cards:
            assert card.height() > theme.px(90) and card.drawer.horizontalScrollBar().maximum() == 0, (
                name,
                card.figure.title,
            )
            if isinstance(card.figure, Bars):
                values = [abs(bar.value) for bar in card.figure.bars]
                assert max(values) / card.drawer.box.viewPixelSize()[0] > 20, (name, card.figure.title)
        kinds = QAbstractButton | QAbstractSpinBox | QComboBox | QLineEdit
        for control in (each for form in (view.controls, view.top) for each in form.findChildren(QWidget)):
            if (
                isinstance(control, kinds)
                and control.isVisible()
                and not isinstance(control.parent(), kinds | QAbstractSlider)
            ):
                assert control.accessibleName() and control.focusPolicy() & Qt.FocusPolicy.TabFocus, (
                    name,
                    control,
                )


@pytest.mark.slow
@pytest.mark.parametrize("dataset", catalog.NAMES)
def test_the_data_controls_fit_for_every_data_set(app, dataset):
    app.pick("data_set", catalog.card(dataset).title)
    app.click("more")
    assert app.view.controls.width() <= app.view.side.viewport().width()


@pytest.mark.slow
def test_on_a_small_enlarged_screen_a_lesson_and_every_view_scroll_only_downwards(app):
    """1366×768 at 150%."""
    theme.apply(theme.for_height(450))
    app.window.look.changed.emit()
    app.window.guide.start(lessons.shipped("exercises"))
    app.window.resize(910, 450)
    for name in views.IDS:
        view = app.window.go(name)
        app.settle()
        assert app.window.size().toTuple() == (910, 450), name
        areas = filter(QWidget.isVisible, view.findChildren(QScrollArea))
        assert not any(area.horizontalScrollBar().maximum() for area in areas), name
        assert all(card.width() > 300 and card.height() > 150 for card in app.cards), name
        assert not app.window.guide.panel.next.visibleRegion().isEmpty(), name


def test_help_searches_the_glossary_that_tooltips_use(app):
    app.press(Qt.Key.Key_F1)
    dialog = app.window.findChild(Help)
    QTest.keyClicks(dialog.search, "rmse")
    (term, meaning), *others = dialog.terms.table.grid.rows
    assert all("RMSE" in other for _, other in others)
    dialog.close()
    app.go("Models", "Compare")
    assert term == "RMSE" and meaning[:16] in app.cards[0].title.toolTip()


def test_a_number_in_a_table_is_never_cut_short(app):
    app.go("Models", "Compare")
    for _ in range(3):
        app.press(Qt.Key.Key_Equal, Qt.KeyboardModifier.ControlModifier)
    view, figure = app.cards[1].drawer, app.cards[1].figure
    for column in figure.numeric:
        widest = max(view.fontMetrics().horizontalAdvance(row[column]) for row in figure.rows)
        assert view.columnWidth(column) >= widest + theme.px(12), figure.headers[column]
