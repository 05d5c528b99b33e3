"""The main window: the tabs, the messages above them, and the way out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QHBoxLayout,
    QMainWindow,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from cycleswap_gui import studies
from cycleswap_gui.content import catalog, views
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Evidence
from cycleswap_gui.progress import Cancelled
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.document import Document, SaveState
from cycleswap_gui.ui.core.outliner import Outliner
from cycleswap_gui.ui.core.runner import BACKGROUND, Request, Runner
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.shell import exports, faults, figure_menu, menus
from cycleswap_gui.ui.shell.evidence import EvidenceWindow
from cycleswap_gui.ui.shell.files import Files
from cycleswap_gui.ui.shell.recovery import Recovery
from cycleswap_gui.ui.shell.status import Status
from cycleswap_gui.ui.shell.tab import Tab, tab_bar
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets.card import Card
from cycleswap_gui.ui.widgets.text import Banner, Notice, button


@reports_errors
class Window(QMainWindow):
    """`folder` is where the app may keep its recovery copy and its log."""

    restyled = Signal()

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._folded = False
        self.may_close = False
        self.faults: list[str] = []
        self.document, self.runner = Document(catalog.lecture(), self), Runner(self)
        self.files = Files(self)
        self.services = Services(
            self.document,
            self.runner,
            self._show_evidence,
            self._figure_menu,
            self.go,
            self.files.open_dataset,
            self.files.choose,
            self.reset,
            self.files.write,
            partial(exports.show_code, self),
            self.report,
        )
        self._outliner = Outliner(self.document, self.runner)
        self._outliner.refresh()
        self.recovery = Recovery(self, folder / "recovery")
        self.evidence: EvidenceWindow | None = None
        self.tabs = [Tab(id, self.services) for id in views.TABS]
        self.guide = Guide(self)
        self._lay_out()
        menus.build(self)
        self.document.changed.connect(self._retitle)
        self.document.outlined.connect(self._retitle)
        self.files.saved.connect(self._retitle)
        self._retitle()
        self.setAcceptDrops(True)

    def _lay_out(self) -> None:
        self.bar = tab_bar([f"{n + 1}  {tab.title}" for n, tab in enumerate(self.tabs)], "Tabs")
        self.bar.currentChanged.connect(self._show_tab)
        self.alert, self.banner, self.status = Notice(), Banner(), Status(self.runner)
        self.header = QHBoxLayout()
        self.header.addWidget(self.bar, 1)
        self.projector = button("Projector", self.toggle_projector, "nav")
        self.lessons_button = QPushButton("Lessons")
        self.lessons_button.setObjectName("nav")
        self.header.addWidget(self.lessons_button)
        self.header.addWidget(self.projector)
        self.body = QHBoxLayout()
        self.body.setSpacing(12)
        for tab in self.tabs:
            self.body.addWidget(tab, 1)
        self.body.addWidget(self.guide.panel)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(16, 0, 16, 0)
        layout.setSpacing(6)
        layout.addLayout(self.header)
        layout.addWidget(self.alert)
        layout.addWidget(self.banner)
        layout.addLayout(self.body, 1)
        self.setCentralWidget(page)
        self.setStatusBar(self.status)
        self.setMinimumSize(800, 560)
        self._show_tab()

    def start(self) -> None:
        """Begin the work. Separate from showing, so that the window is on screen first."""
        self.runner.start()
        self.recovery.start()

    def warm_up(self, finish: Callable[[object], None]) -> None:
        """Fit the comparison behind the scenes, so that the Models tab is ready when it is wanted."""
        w = self.document.workspace
        self.runner.submit(
            Request(
                "warm-up", lambda p: studies.models.compare.study(w, p), finish, finish, priority=BACKGROUND
            )
        )

    @property
    def tab(self) -> Tab:
        return self.tabs[self.bar.currentIndex()]

    @property
    def view(self) -> View:
        return self.tab.view

    def _show_tab(self) -> None:
        for tab in sorted(self.tabs, key=lambda tab: tab is self.tab):
            tab.setVisible(tab is self.tab)

    def turn(self, steps: int) -> None:
        """To the next or the previous view, running on into the neighbouring tab."""
        self.go(views.IDS[(views.IDS.index(self.view.id) + steps) % len(views.IDS)])

    def go(self, view: str) -> View:
        tab = next(tab for tab in self.tabs if view in tab.ids)
        tab.bar.setCurrentIndex(tab.ids.index(view))
        self.bar.setCurrentIndex(self.tabs.index(tab))
        return self.view

    def reset(self) -> None:
        self.document.open("“Reset to the lecture”", catalog.lecture(), SaveState(None, catalog.lecture()))

    def _retitle(self) -> None:
        state = self.document.state
        name = (
            state.save_state.path.name.replace("[*]", "[*][*]") + "[*] – CycleSwap"
            if state.save_state.path
            else "CycleSwap[*]"
        )
        self.setWindowTitle(name)
        self.setWindowModified(state.unsaved)
        self.status.describe(self.document.outline.title)

    def _show_evidence(self, evidence: Evidence) -> None:
        self.evidence = self.evidence or EvidenceWindow(self.services, self)
        self.evidence.present(evidence)

    def _figure_menu(self, card: Card, at: QPoint) -> None:
        figure_menu.pop_up(self, card, at)

    def tell(self, text: str, more: str = "") -> None:
        """Good news passes by in the status line, unless there is more to read."""
        if more:
            self.banner.post(f"{text} {more}")
        else:
            self.status.tell(text)

    def report(self, error: BaseException) -> None:
        close = ("Close", self.alert.say)
        if isinstance(error, UserError):
            self.alert.say(str(error), close)
        elif not isinstance(error, Cancelled):
            self.faults.append(faults.details(error))
            faults.log(error, self._folder)
            copy = ("Copy details", partial(QApplication.clipboard().setText, self.faults[-1]))
            self.alert.say(
                "Something went wrong inside CycleSwap. Your work is safe, and you can carry on.", copy, close
            )

    def restyle(self, look: theme.Theme) -> None:
        theme.apply(look)
        self.guide.panel.fit()
        self.restyled.emit()
        for tab in self.tabs:
            tab.restyle(self._folded)

    def toggle_controls(self) -> None:
        self._folded = not self._folded
        for tab in self.tabs:
            tab.restyle(self._folded)

    def toggle_projector(self) -> None:
        on = self._folded = not theme.current().projector
        self.projector.setText("Leave projector" if on else "Projector")
        self.menuBar().setVisible(not on)
        self.lessons_button.setText("&Lessons" if on else "Lessons")  # Alt+L, while the menu bar is away
        self.restyle(replace(theme.current(), projector=on))
        if on:
            self._usual_state = self.windowState()
            self.showFullScreen()
            self.tell("F9 shows the controls. Esc leaves projector mode.")
        else:
            self.setWindowState(self._usual_state)

    def escape(self) -> None:
        if self.runner.status():
            self.runner.cancel()
        elif theme.current().projector:
            self.toggle_projector()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.take(event.mimeData())

    def _leave(self) -> None:
        self.may_close = True
        self.close()

    def finish_typing(self) -> None:
        """A number counts once its box is left. A menu item or a shortcut does not leave it."""
        if isinstance(box := self.focusWidget(), QAbstractSpinBox):
            box.interpretText()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.finish_typing()
        state = self.document.state
        if self.may_close or not state.at_risk:
            self.runner.close()
            self.recovery.close()
            return
        event.ignore()
        earlier = (
            "Work from before you opened this data is not saved. To get it back, choose Cancel, then Undo."
        )
        step = "Your changes in this step are not saved. To keep them, choose Cancel, then “Leave, and keep this set-up”."
        risks = {
            "Save your work before closing?": state.unsaved,
            earlier: state.unsaved_aside,
            step: state.tinkered,
        }
        text = "\n\n".join(risk for risk, applies in risks.items() if applies)
        dialogs.ask_to_save(
            self, text, (lambda: self.files.save(self._leave)) if state.unsaved else None, self._leave
        )
