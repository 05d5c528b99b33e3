"""Uses the real window as a person does: with clicks and keys. Controls are found by id, so that their words can change."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QFrame,
    QLineEdit,
    QListView,
    QMessageBox,
    QWidget,
)

from cycleswap_gui.content import lessons, views
from cycleswap_gui.panel.labels import as_id, tr
from cycleswap_gui.ui.shell.documents.preview import Preview

LEFT = Qt.MouseButton.LeftButton
CTRL = Qt.KeyboardModifier.ControlModifier


def on_show(window, kind):
    return next((each for each in window.findChildren(kind) if each.isVisible()), None)


def named(within):
    """Its controls that have a name.

    Not `findChildren(QWidget)`. That would keep PySide's objects for Qt's inner widgets alive, and hide an error
    that users get when those are gone.
    """
    kinds = {type(each) for each in QApplication.allWidgets() if each.accessibleName()} - {QWidget, QFrame}
    found = (each for kind in sorted(kinds, key=str) for each in within.findChildren(kind))
    return [each for each in dict.fromkeys(found) if each.accessibleName()]


def id_of(control):
    """A control that lessons cannot name has no id of its own, and gets one from its label."""
    return control.property("id") or as_id(control.accessibleName())


def choose_file(window, path):
    """Answers the file dialog that is open. A file that is there is replaced."""
    dialog = on_show(window, QFileDialog)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.findChild(QListView, "listView").clearSelection()  # as typing a name does
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def answer(window, text):
    """Clicks a button of the question that is open."""
    buttons = on_show(window, QMessageBox).buttons()
    QTest.mouseClick(next(each for each in buttons if each.text().replace("&", "") == text), LEFT)


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def w(self):
        return self.window.document.workspace

    @property
    def view(self):
        return self.window.view

    @property
    def headline(self):
        return self.view.headline.text()

    @property
    def notice(self):
        return self.view.notice.label.text() if self.view.notice.isVisible() else ""

    @property
    def cards(self):
        return self.view.board.cards

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.window.runner.busy, timeout=120_000)
        QApplication.processEvents()

    def set(self, workspace):
        """A short cut to a starting point. What a test is about goes through the controls."""
        self.window.document.edit("a test's set-up", workspace)
        self.settle()

    def go(self, tab, view):
        """To a view by its title, or to a part by the name that lessons use for it."""
        id = "/".join(map(as_id, (tab, view)))
        id = id if id in views.IDS else ""
        if id:
            tab, view = map(views.title, views.VIEW_OF[id].split("/"))
        for title, bar in ((tab, lambda: self.window.tabs.bar), (view, lambda: self.window.tabs.view_bar)):
            (index,) = (n for n in range(bar().count()) if bar().tabText(n).lstrip("1234567 ") == title)
            QTest.mouseClick(bar(), LEFT, pos=bar().tabRect(index).center())
        assert views.title(views.VIEW_OF[self.view.id]) == view
        self.view.select(id or self.view.id)
        self.settle()
        return self.view

    def find(self, name, within=None):
        """The visible control with this id, in the open dialog or else in the window."""
        within = within or QApplication.activeModalWidget() or self.window
        found = [
            control for control in named(within) if id_of(control) == as_id(name) and control.isVisible()
        ]
        assert found, f"no control with the id {name!r} is on screen"
        return found[0]

    def click(self, name, within=None):
        control = self.find(name, within)
        assert isinstance(control, QAbstractButton) and control.isEnabled()
        QTest.mouseClick(control, LEFT, pos=QPoint(8, control.height() // 2))
        self.settle()

    def pick(self, name, option):
        combo = self.find(name)
        wanted = combo.findText(option)
        assert wanted >= 0, f"{name!r} offers {[label for _, label in combo.options]}"
        combo.showPopup()
        QTest.keyClick(combo.view(), Qt.Key.Key_Home)
        for _ in range(wanted):
            QTest.keyClick(combo.view(), Qt.Key.Key_Down)
        QTest.keyClick(combo.view(), Qt.Key.Key_Return)
        self.settle()

    def choose_part(self, id):
        """Clicks the radio button for one part of the view, such as "part_word_list"."""
        self.click(tr(id, "controls"))

    def pick_starting(self, name, start):
        self.pick(name, next(label for _, label in self.find(name).options if label.startswith(start)))

    def tick(self, name, option):
        ticks = self.find(name)
        item = ticks.item([label for _, label in ticks.options].index(option))
        ticks.scrollToItem(item)
        QTest.mouseClick(ticks.viewport(), LEFT, pos=ticks.visualItemRect(item).center())
        self.settle()

    def type(self, name, text, enter=False):
        """Replaces the control's text. What a keyboard cannot type is pasted."""
        control = self.find(name)
        control.setFocus()
        QTest.keyClick(control, Qt.Key.Key_A, CTRL)
        if not text:
            QTest.keyClick(control, Qt.Key.Key_Delete)
        elif text.isascii() and text.isprintable() and len(text) < 200:
            QTest.keyClicks(control, text)
        else:
            QApplication.clipboard().setText(text)
            QTest.keyClick(control, Qt.Key.Key_V, CTRL)
        if enter:
            QTest.keyClick(control, Qt.Key.Key_Return)
        self.settle()

    def enter(self, name, number):
        self.type(name, str(number), enter=True)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        if QApplication.activeWindow() is not self.window:
            self.window.activateWindow()
            self.qtbot.waitUntil(self.window.isActiveWindow)
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)
        self.settle()

    def undo(self):
        self.press(Qt.Key.Key_Z, CTRL)

    def menu(self, *path):
        """Clicks the menu's title, and then each entry in the menu that has opened."""
        self._click_through(self.window.menuBar(), path)

    def menu_of(self, opener, *path):
        """Clicks a button that has a menu, and then each entry."""
        assert opener.isVisible()
        QTest.mouseClick(opener, LEFT)
        self._click_through(opener.menu(), path)

    def _click_through(self, menu, path):
        for name in path:
            assert menu.isVisible(), f"the menu that has {name!r} is not on screen"
            entries = {each.text().replace("&", ""): each for each in menu.actions() if each.isVisible()}
            assert entries[name].isEnabled()
            place = menu.actionGeometry(entries[name]).center()
            QTest.mouseMove(menu, place)
            QTest.mouseClick(menu, LEFT, pos=place)
            if name is not path[-1]:
                self.qtbot.waitUntil(
                    lambda opener=menu: QApplication.activePopupWidget() not in (None, opener)
                )
                menu = QApplication.activePopupWidget()
        self.settle()

    def choose_file(self, path):
        choose_file(self.window, path)
        self.settle()

    @property
    def question(self):
        box = on_show(self.window, QMessageBox)
        return box.text() if box else ""

    def answer(self, text):
        answer(self.window, text)
        self.settle()

    def start_lesson(self, name):
        lesson = lessons.shipped(name)
        submenu = () if name == "core" else ("More lessons",)
        self.menu("Lessons", *submenu, f"{lesson.title} ({lesson.minutes} min)")

    def write_notes(self, notes="", student_id=""):
        self.menu("Lessons", "My name, ID and notes…")
        if student_id:
            self.type("your_name", "Li Wei")
            self.type("your_student_id", student_id)
        self.type("my_notes", notes)
        on_show(self.window, QDialog).close()

    def sign_in(self, name, student_id):
        self.type("your_name", name)
        self.type("your_student_id", student_id)
        self.click("start")

    def save(self, path):
        self.menu("File", "Save as…")
        self.choose_file(path)

    @property
    def preview(self):
        return next(each for each in self.window.findChildren(Preview) if each.isVisible())

    def start_opening(self, path):
        self.menu("File", "Open…")
        self.choose_file(path)

    def confirm(self):
        self.qtbot.waitUntil(self.preview.confirm.isEnabled)
        self.click("open")

    def open_table(self, path):
        self.start_opening(path)
        self.confirm()

    def bars(self, card=0):
        """Each bar's label with the text written on it, as the chart holds them for painting."""
        return {bar.label: bar.text for bar in self.cards[card].drawer.figure.bars}

    def rows(self, card):
        table = self.cards[card].drawer.model()
        return [
            [table.data(table.index(row, column)) for column in range(table.columnCount())]
            for row in range(table.rowCount())
        ]

    def click_bar(self, label, card=0):
        chart = self.cards[card].drawer
        y = chart.mapFromScene(chart.box.mapViewToScene(QPointF(0, list(self.bars(card)).index(label)))).y()
        QTest.mouseClick(chart.viewport(), LEFT, pos=QPoint(chart.width() // 2, y))
        self.settle()

    def click_row(self, row, card):
        grid = self.cards[card].drawer
        grid.scrollTo(grid.model().index(row, 0))
        QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(row, 0)).center())
        self.settle()

    def evidence(self):
        assert self.window.evidence.isVisible()
        return self.window.evidence.view.panel.figures[0][0].passages
