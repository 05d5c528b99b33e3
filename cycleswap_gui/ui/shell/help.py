"""Offline help: the glossary, the keys and the credits."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QCheckBox, QDialog, QHBoxLayout, QLineEdit, QTabWidget, QVBoxLayout, QWidget

from cycleswap_gui import __version__, assets
from cycleswap_gui.content import glossary
from cycleswap_gui.panel import Grid, Passage, Passages
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.widgets.figures.grid import GridView
from cycleswap_gui.ui.widgets.figures.passages import PassagesView
from cycleswap_gui.ui.widgets.text import Label

OTHER_KEYS = (
    ("Tab, Shift+Tab", "Move between controls"),
    ("Up, Down", "Select a bar or a row"),
    ("Enter", "Show the texts for the selected bar or row"),
    ("Space", "In a table: sort by the column, or follow the row's link"),
    ("A number, then Enter", "On a slide with choices: count the hands for one choice"),
    ("Menu key, or right-click", "Copy or save a chart or a table"),
)


def _keys_table(window: QWidget) -> Grid:
    """The keys of the window's menus, and then those that work in figures."""
    shortcuts = [
        (action.shortcut().toString(QKeySequence.SequenceFormat.NativeText), action.iconText())
        for action in window.actions()
        if isinstance(action, QAction) and not action.shortcut().isEmpty()
    ]
    return Grid("", ("Key", "What it does"), [*shortcuts, *OTHER_KEYS], wide=1)


def _credits() -> Passages:
    """The app's version and licence, and then each paragraph of the credits."""
    about = f"CycleSwap {__version__}. MIT licence. It never uses the network."
    paragraphs = assets.resource("credits.txt").read_text(encoding="utf-8").split("\n\n")
    return Passages("", tuple(Passage("", " ".join(text.split())) for text in (about, *paragraphs)))


class Help(QDialog):
    """The help window. `chinese` is the menu's switch for Chinese, which the glossary's page shows too."""

    def __init__(self, window: QWidget, chinese: QAction) -> None:
        super().__init__(window)
        self.setWindowTitle("CycleSwap help")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search = QLineEdit(placeholderText="Search the glossary")
        self.search.setAccessibleName("Search the glossary")
        self.search.textChanged.connect(self._list_terms)
        self.terms = GridView()
        self.translated = Label(glossary.TRANSLATED, "muted")
        keys = GridView()
        credits = PassagesView()
        tabs = QTabWidget()
        for page, title in ((self._glossary_page(chinese), "Glossary"), (keys, "Keys"), (credits, "About")):
            page.setAccessibleName(title)
            tabs.addTab(page, title)
        QVBoxLayout(self).addWidget(tabs)
        dialogs.resize_within(self, window, 800, 600)
        self._list_terms()
        self.search.setFocus()
        keys.draw(_keys_table(window))
        credits.draw(_credits())

    def _glossary_page(self, chinese: QAction) -> QWidget:
        """The search box and the switch for Chinese, over the table of terms."""
        switch = QCheckBox(chinese.iconText())
        switch.setChecked(chinese.isChecked())
        switch.setAccessibleName(chinese.iconText())
        switch.clicked.connect(chinese.trigger)
        chinese.toggled.connect(switch.setChecked)
        chinese.triggered.connect(self._list_terms)
        top = QHBoxLayout()
        top.addWidget(self.search, 1)
        top.addWidget(switch)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.addLayout(top)
        layout.addWidget(self.terms)
        layout.addWidget(self.translated)
        return page

    def _list_terms(self) -> None:
        """List the entries that contain the searched text. Those that have it in their term come first."""
        wanted = self.search.text().strip().lower()
        chinese = theme.current().chinese
        self.translated.setVisible(chinese)
        found = [entry for entry in glossary.terms() if wanted in " ".join(entry).lower()]
        found.sort(key=lambda entry: wanted not in (entry.term + entry.chinese_term).lower())
        rows = [row for entry in found for row in entry.shown(chinese)]
        self.terms.draw(Grid("", ("Term", "Explanation"), rows, wide=1, wrap=True))
