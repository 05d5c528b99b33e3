"""The menus, and the keys that go with them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar

from cycleswap_gui.content import catalog, views
from cycleswap_gui.panel import wording
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.shell.documents.files import Files
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.exporting.exports import KINDS, Exports
from cycleswap_gui.ui.shell.exporting.figure_menu import FigureMenu
from cycleswap_gui.ui.shell.help import Help
from cycleswap_gui.ui.shell.look import Look
from cycleswap_gui.ui.shell.tab import Tabs
from cycleswap_gui.ui.widgets.controls import finish_typing
from cycleswap_gui.ui.widgets.text import caption


def add(menu: QMenu, text: str, action: Action, *keys: str) -> QAction:
    """Add an entry with its keys to a menu, and return it. Whatever is half typed counts before the action runs."""
    made = QAction(text, menu)
    made.triggered.connect(finish_typing)
    made.triggered.connect(lambda: action())
    menu.addAction(made)
    if keys:
        _give_keys(menu, made, *keys)
    return made


def _give_keys(menu: QMenu, action: QAction, *keys: str) -> None:
    """Set an entry's keys. The window gets the entry too, so that they work while the menu bar is hidden."""
    action.setShortcuts([QKeySequence(key) for key in keys])
    bar = menu.parentWidget()
    while isinstance(bar, QMenu):  # a submenu's parent is its menu
        bar = bar.parentWidget()
    assert isinstance(bar, QMenuBar)
    bar.window().addAction(action)


def for_opening(menu: QMenu, files: Files) -> None:
    """Add the entries that open a file, a folder, a recent file or built-in data."""

    def list_recent() -> None:
        recent.clear()
        for path in files.recent:
            add(recent, caption(path.name), partial(files.open, path))
        if not files.recent:
            recent.addAction("None yet").setEnabled(False)

    add(menu, "&Open…", files.choose, "Ctrl+O")
    add(menu, "Open a &folder of texts…", files.choose_folder)
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(list_recent)
    datasets = menu.addMenu("Built-in &data")
    for name in catalog.NAMES:
        add(datasets, caption(catalog.card(name).title), partial(files.open_dataset, name))


def for_saving(menu: QMenu, saver: Saver) -> None:
    """Add Save and Save as."""
    menu.addSeparator()
    add(menu, "&Save", saver.save, "Ctrl+S")
    add(menu, "Save &as…", saver.save_as, "Ctrl+Shift+S")


def for_exporting(menu: QMenu, tabs: Tabs, figure_menu: FigureMenu, exports: Exports) -> None:
    """Add the entries for the figures on screen, for the report, and for the exports."""

    def list_figures() -> None:
        for old in figures.findChildren(QMenu):
            old.deleteLater()
        figures.clear()
        if tabs.view.covered:
            return
        for card in tabs.view.board.cards:
            title = wording.clipped(card.figure.title or views.title(tabs.view.id), 50)
            figure_menu.fill(figures.addMenu(caption(title)), card)

    menu.addSeparator()
    figures = menu.addMenu("&Copy or save a figure")
    figures.aboutToShow.connect(list_figures)
    add(menu, "Add &to the report…", tabs.add_button.click, "Ctrl+R")
    documents = menu.addMenu("&Export")
    for ending, kind in KINDS.items():
        add(documents, kind.menu_text, partial(exports.ask, ending))
    documents.addSeparator()
    add(documents, "Show the &code", exports.show_code)
    menu.addSeparator()


def for_editing(menu: QMenu, document: Document, files: Files, take: Callable[[QMimeData], None]) -> None:
    """Fill the Edit menu. `take` gets what is pasted."""
    history = document.history
    for action, keys in (
        (history.createUndoAction(menu, "&Undo"), ["Ctrl+Z"]),
        (history.createRedoAction(menu, "&Redo"), ["Ctrl+Y", "Ctrl+Shift+Z"]),
    ):
        action.setIconText(action.iconText())  # for the list of keys, without the step's name
        menu.addAction(action)
        _give_keys(menu, action, *keys)
    menu.addSeparator()
    add(menu, "&Paste a table", lambda: take(QApplication.clipboard().mimeData()), "Ctrl+V")
    reset = add(menu, "Reset to the &lecture", files.reset)
    menu.aboutToShow.connect(lambda: reset.setVisible(not document.state.in_assignment))


def for_viewing(menu: QMenu, tabs: Tabs, look: Look, controls: Action, escape: Action) -> None:
    """Fill the View menu. `controls` and `escape` are what F9 and Esc do."""
    for number, id in enumerate(views.TABS, 1):
        add(
            menu,
            f"&{number} {views.title(id)}",
            partial(tabs.bar.setCurrentIndex, number - 1),
            f"Ctrl+{number}",
        )
    add(menu, "&Next view", partial(tabs.turn, 1), "Ctrl+Tab")
    add(menu, "Pre&vious view", partial(tabs.turn, -1), "Ctrl+Shift+Tab")
    menu.addSeparator()
    add(menu, "&Projector mode", look.toggle_projector, "F11", "F5")
    add(menu, "Show or hide the &controls, or leave the slide", controls, "F9")
    add(menu, "&Dark or light", look.toggle_dark, "Ctrl+D")
    add(menu, "Zoom &in", partial(look.zoom, 1), "Ctrl++", "Ctrl+=")
    add(menu, "Zoom &out", partial(look.zoom, -1), "Ctrl+-")
    add(menu, "&Actual size", look.reset_zoom, "Ctrl+0")
    menu.addSeparator()
    add(menu, "&Stop the work, or leave projector mode", escape, "Esc")


def for_help(menu: QMenu, bar: QMenuBar, look: Look) -> None:
    """Add the help window, and the switch for Chinese."""
    add(menu, "&Glossary, keys and credits", lambda: Help(bar.window(), chinese).show(), "F1")
    chinese = add(menu, "Explain terms in &Chinese too (中文术语)", look.toggle_chinese)
    chinese.setCheckable(True)
