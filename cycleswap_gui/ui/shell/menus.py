"""The menus, and the keys that go with them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from cycleswap_gui.content import catalog, lessons, views
from cycleswap_gui.panel import wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.shell import exports, figure_menu
from cycleswap_gui.ui.shell.help import Help
from cycleswap_gui.ui.widgets.text import caption

if TYPE_CHECKING:
    from cycleswap_gui.ui.shell.window import Window

ZOOMS = (0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0)


def add(window: "Window", menu: QMenu, text: str, action: Callable[[], object], *keys: str) -> QAction:
    """An action with keys also belongs to the window, so that they work while the menu bar is hidden."""
    made = QAction(text, menu)
    made.triggered.connect(window.finish_typing)
    made.triggered.connect(lambda: action())
    menu.addAction(made)
    if keys:
        made.setShortcuts([QKeySequence(key) for key in keys])
        window.addAction(made)
    return made


def build(window: "Window") -> None:
    bar = window.menuBar()
    _file(window, bar.addMenu("&File"))
    _edit(window, bar.addMenu("&Edit"))
    _view(window, bar.addMenu("&View"))
    _lessons(window, bar.addMenu("&Lessons"))
    add(window, bar.addMenu("&Help"), "&Glossary, keys and credits", lambda: Help(window).show(), "F1")


def _file(window: "Window", menu: QMenu) -> None:
    files = window.files

    def list_recent() -> None:
        recent.clear()
        for path in files.recent:
            add(window, recent, caption(path.name), partial(files.open, path))
        if not files.recent:
            recent.addAction("None since CycleSwap started").setEnabled(False)

    def list_figures() -> None:
        for old in figures.findChildren(QMenu):
            old.deleteLater()
        figures.clear()
        for card in () if window.view.covered else window.view.board.cards:
            title = wording.clipped(card.figure.title or views.title(window.view.id), 50)
            figure_menu.fill(figures.addMenu(caption(title)), window, card)

    add(window, menu, "&Open…", files.choose, "Ctrl+O")
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(list_recent)
    datasets = menu.addMenu("Built-in &data")
    for name in catalog.NAMES:
        add(window, datasets, caption(catalog.card(name).title), partial(files.open_dataset, name))
    menu.addSeparator()
    add(window, menu, "&Save", files.save, "Ctrl+S")
    add(window, menu, "Save &as…", files.save_as, "Ctrl+Shift+S")
    menu.addSeparator()
    figures = menu.addMenu("&Copy or save a figure")
    figures.aboutToShow.connect(list_figures)
    exports.add_menu(window, menu)
    menu.addSeparator()
    add(window, menu, "&Quit", window.close, "Ctrl+Q")


def _edit(window: "Window", menu: QMenu) -> None:
    history = window.document.history
    for action, keys in (
        (history.createUndoAction(window, "&Undo"), ["Ctrl+Z"]),
        (history.createRedoAction(window, "&Redo"), ["Ctrl+Y", "Ctrl+Shift+Z"]),
    ):
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setIconText(action.text().replace("&", ""))
        menu.addAction(action)
        window.addAction(action)
    menu.addSeparator()
    add(
        window,
        menu,
        "&Paste a table",
        lambda: window.files.take(QApplication.clipboard().mimeData()),
        "Ctrl+V",
    )
    add(window, menu, "Reset to the &lecture", window.reset)


def _lessons(window: "Window", menu: QMenu) -> None:
    def list_lessons() -> None:
        """On first use, since reading every lesson would delay the window."""
        if menu.actions()[0] is line:
            for name in lessons.SHIPPED:
                lesson = lessons.shipped(name)
                title = f"{caption(lesson.title)} ({lesson.minutes} min)"
                menu.insertAction(line, add(window, menu, title, partial(guide.start, lesson)))

    def follow() -> None:
        for action in clicker:
            action.setEnabled(window.document.state.session is not None or theme.current().projector)

    guide, line = window.guide, menu.addSeparator()
    menu.aboutToShow.connect(list_lessons)
    add(window, menu, "&Open a lesson file…", guide.choose_file)
    add(window, menu, "My &notes…", guide.show_notes)
    menu.addSeparator()
    clicker = [
        add(window, menu, "Reveal, or step &forward", guide.forward, "PgDown"),
        add(window, menu, "Step &back", guide.back, "PgUp"),
    ]
    window.document.changed.connect(follow)
    window.restyled.connect(follow)
    window.lessons_button.setMenu(menu)
    follow()


def _view(window: "Window", menu: QMenu) -> None:
    def zoom(steps: int) -> None:
        place = ZOOMS.index(theme.current().zoom) + steps if steps else ZOOMS.index(1.0)
        window.restyle(replace(theme.current(), zoom=ZOOMS[max(0, min(place, len(ZOOMS) - 1))]))

    for index, tab in enumerate(window.tabs):
        add(
            window,
            menu,
            f"&{index + 1} {tab.title}",
            partial(window.bar.setCurrentIndex, index),
            f"Ctrl+{index + 1}",
        )
    add(window, menu, "&Next view", partial(window.turn, 1), "Ctrl+Tab")
    add(window, menu, "Pre&vious view", partial(window.turn, -1), "Ctrl+Shift+Tab")
    menu.addSeparator()
    add(window, menu, "&Projector mode", window.toggle_projector, "F11", "F5")
    add(window, menu, "Show or hide the &controls", window.toggle_controls, "F9")
    add(
        window,
        menu,
        "&Dark or light",
        lambda: window.restyle(replace(theme.current(), dark=not theme.current().dark)),
        "Ctrl+D",
    )
    add(window, menu, "Zoom &in", partial(zoom, 1), "Ctrl++", "Ctrl+=")
    add(window, menu, "Zoom &out", partial(zoom, -1), "Ctrl+-")
    add(window, menu, "&Actual size", partial(zoom, 0), "Ctrl+0")
    menu.addSeparator()
    add(window, menu, "&Stop the work, or leave projector mode", window.escape, "Esc")
