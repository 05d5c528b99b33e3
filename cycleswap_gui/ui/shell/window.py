"""The main window. It makes the parts, gives each what it needs, and lays them out. No part knows the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QSessionManager
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHBoxLayout,
    QMainWindow,
    QVBoxLayout,
    QWidget,
)

from cycleswap_gui import studies
from cycleswap_gui.content import catalog, lessons
from cycleswap_gui.panel import Evidence
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.document import Document, OpenFile
from cycleswap_gui.ui.core.outliner import Outliner
from cycleswap_gui.ui.core.runner import BACKGROUND, Request, Runner
from cycleswap_gui.ui.core.scanner import Scanner
from cycleswap_gui.ui.core.view_offers import ViewOffers
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.shell import meaning, menus
from cycleswap_gui.ui.shell.classroom.assignments import Assignments
from cycleswap_gui.ui.shell.classroom.lessons_menu import Teaching
from cycleswap_gui.ui.shell.documents.autosave import Keeper
from cycleswap_gui.ui.shell.documents.files import Files
from cycleswap_gui.ui.shell.documents.preview import Preview
from cycleswap_gui.ui.shell.documents.recovery import Recovery
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.shell.evidence import EvidenceWindow
from cycleswap_gui.ui.shell.exporting.add_to_report import Adder
from cycleswap_gui.ui.shell.exporting.exports import Exports
from cycleswap_gui.ui.shell.exporting.figure_menu import FigureMenu
from cycleswap_gui.ui.shell.look import Look
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.shell.status import Status
from cycleswap_gui.ui.shell.tab import Tabs
from cycleswap_gui.ui.shell.welcome import Welcome
from cycleswap_gui.ui.tabs import make_view
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets.controls import finish_typing
from cycleswap_gui.ui.widgets.text import Banner, Notice, button
from cycleswap_gui.workspace import Workspace

if TYPE_CHECKING:
    from cycleswap_gui.ui.tabs.lexicon.describe_this_bike import DescribeThisBikeView


@reports_errors
class Window(QMainWindow):
    """`folder` is where the app may keep its recovery copies and its log."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._left = False
        self.evidence: EvidenceWindow | None = None
        document, runner = self.document, self.runner = Document(catalog.lecture(), self), Runner(self)
        Outliner(document, runner).refresh()
        Scanner(document, runner)
        self.alert, self.banner, self.status = Notice(), Banner(), Status(runner)
        messages = self._messages = Messages(self.alert, self.banner, self.status, folder)
        self.report, self.faults = messages.report, messages.faults
        self.look, self.writer = Look(self), Writer(runner, messages, self)
        self.tabs = Tabs(lambda id: make_view(id, self._services), lambda view: self._adder.add(view))
        self.go = self.tabs.go
        ViewOffers(document, runner, self.tabs.withhold).refresh()
        self.saver = Saver(document, self.writer, self)
        self.files = Files(document, runner, messages, self.saver, self)
        self.keeper = Keeper(document, runner, messages, folder / "recovery")
        self.recovery = Recovery(
            document, runner, messages, self.files, self.keeper, folder / "recovery", self
        )
        self.exports = Exports(document, runner, self.writer, messages, self)
        self._adder = Adder(document, runner, messages, self)
        self._figure_menu = FigureMenu(runner, self.writer, messages, self._adder)
        self._services = Services(
            document,
            runner,
            self._show_evidence,
            self._figure_menu.pop_up,
            self.go,
            self.files.open_dataset,
            partial(self.files.use_table, None),
            self.files.choose,
            self.files.reset,
            self.writer.export,
            self.exports.show_code,
            self.exports.ask,
            self.report,
        )
        self.guide = Guide(self._services, lambda: self.view, self)
        self.assignments = Assignments(
            self.guide, self._services, self.files, self.saver, self.writer, messages, self._start_clean, self
        )
        self.teaching = Teaching(
            self.guide, self.assignments, self._services, self.look, self.saver, self.writer, self
        )
        self.welcome = Welcome(
            lambda: self.guide.start(lessons.shipped("core")),
            self._describe_a_bike,
            self.files.choose,
            self._show_lecture,
        )
        self._lay_out()
        self._add_menus()
        self._connect()
        self._retitle()
        self.setAcceptDrops(True)

    def _lay_out(self) -> None:
        self._projector = button("Projector", self.look.toggle_projector, "nav")
        header, body, page = QHBoxLayout(), QHBoxLayout(), QWidget()
        header.addWidget(self.tabs.bar, 1)
        header.addWidget(self.teaching.header_button)
        header.addWidget(self._projector)
        body.setSpacing(12)
        body.addWidget(self.tabs, 1)
        body.addWidget(self.guide.panel)
        body.addWidget(self.teaching.slide, 1)
        layout = QVBoxLayout(page)
        layout.setContentsMargins(16, 0, 16, 0)
        layout.setSpacing(6)
        layout.addLayout(header)
        layout.addWidget(self.alert)
        layout.addWidget(self.banner)
        layout.addWidget(self.welcome)
        layout.addLayout(body, 1)
        self.setCentralWidget(page)
        self.setStatusBar(self.status)
        self.teaching.set_stage(self.tabs, self._projector, self.status)
        self.setMinimumSize(640, 380)

    def _add_menus(self) -> None:
        bar = self.menuBar()
        file, edit, view, teach, help = map(bar.addMenu, ("&File", "&Edit", "&View", "&Lessons", "&Help"))
        menus.add(file, "&New", partial(self.saver.before_replacing, self._start_clean), "Ctrl+N")
        menus.for_opening(file, self.files)
        menus.add(file, "Reco&ver…", self.recovery.choose)
        menus.add(
            file, "Find the &model for Meaning…", partial(meaning.find_model, self.tabs, self._messages)
        )
        menus.for_saving(file, self.saver)
        menus.for_exporting(file, self.tabs, self._figure_menu, self.exports)
        menus.add(file, "&Quit", self.close, "Ctrl+Q")
        menus.for_editing(edit, self.document, self.files, self._take)
        menus.for_viewing(view, self.tabs, self.look, self.teaching.toggle_controls, self._escape)
        self.teaching.fill(teach)
        menus.add(help, "&Where to start", self._greet)
        menus.for_help(help, bar, self.look)

    def _connect(self) -> None:
        for signal in (self.document.changed, self.document.outlined, self.writer.started, self.writer.ended):
            signal.connect(self._retitle)
        self.saver.saved.connect(self.files.remember)
        self.saver.saved.connect(self.keeper.keep)
        self.files.table_chosen.connect(self._preview)
        self.files.table_opened.connect(partial(self.go, "data/table"))
        for begun in (
            self.guide.started,
            self.files.table_opened,
            self.files.workspace_opened,
            self.recovery.restored,
            self.look.projected,
        ):
            begun.connect(self.welcome.hide)
        self.tabs.bar.currentChanged.connect(lambda tab: self.welcome.purpose.setVisible(tab == 0))
        self.guide.started.connect(lambda: self.tabs.set_in_lesson(True))  # before it opens its first view
        self.guide.changed.connect(lambda: self.tabs.set_in_lesson(self.guide.session is not None))
        self.tabs.bar.currentChanged.connect(self._choose_first_view)
        self.document.changed.connect(self._choose_first_view)
        self.guide.turned.connect(self.tabs.turn)
        self.guide.started.connect(self.alert.say)
        self.look.changed.connect(self._restyle)
        self.look.projected.connect(self._project)
        self.look.projected.connect(self.guide.project)
        self.files.workspace_opened.connect(self.teaching.start_handed_out)
        self.recovery.restored.connect(self.teaching.start_handed_out)

    def start(self) -> None:
        """Begin the work. Separate from showing, so that the window is on screen first."""
        self.runner.start()
        self.keeper.keep()
        self.recovery.offer_after_a_crash()

    def warm_up(self, finish: Callable[[object], None]) -> None:
        """Fit the comparison behind the scenes, so that the Models tab is ready when it is wanted."""
        w = self.document.workspace

        def work(progress: Progress) -> object:
            return studies.next_panel("models/compare", studies.models.compare.study, w, 0, progress)

        self.runner.submit(Request("warm-up", work, finish, finish, priority=BACKGROUND))

    @property
    def view(self) -> View:
        return self.tabs.view

    def _choose_first_view(self) -> None:
        """Data that has no archived text has its own leaks to look at, before any made-up one."""
        archived = self.document.workspace.roles.archived
        self.tabs.open_on("leakage/break_the_rules" if archived else "leakage/findings")

    def _retitle(self) -> None:
        path = self.document.file.path
        self.setWindowTitle(
            path.name.replace("[*]", "[*][*]") + "[*] – CycleSwap" if path else "CycleSwap[*]"
        )
        self.setWindowModified(self.saver.at_risk)
        self.status.describe(self.document.outline.title)

    def _start_clean(self, w: Workspace | None = None) -> None:
        """A new document, with the lecture's data unless `w` is given. Nothing of the last person stays."""
        self.runner.cancel()
        for dialog in self.findChildren(QDialog, options=Qt.FindChildOption.FindDirectChildrenOnly):
            dialog.hide()
            dialog.deleteLater()
        self.evidence, self.files.recent = None, []
        dialogs.forget_folder()
        self.guide.away = None
        self.go("data/table")
        self.document.open(w or catalog.lecture(), OpenFile(saved=w))
        self.tabs.forget()
        self._choose_first_view()
        self.alert.say()
        self.banner.withdraw(*self.banner.waiting)
        if w is None:
            self.welcome.show()
            self.status.tell("This is a new workspace, with the lecture's data.")
        self.keeper.keep()

    def _greet(self) -> None:
        self.go("data/table")
        self.welcome.show()

    def _describe_a_bike(self) -> None:
        game = cast("DescribeThisBikeView", self.go("lexicon/describe_this_bike"))
        if not self.document.workspace.game.writing:
            game.deal()

    def _show_lecture(self) -> None:
        show = partial(self.go, "models/compare")
        if self.document.workspace.source == catalog.lecture().source:
            show()
        else:
            self.files.reset(show)

    def _preview(self, origin: Path | bytes) -> None:
        Preview(origin, self._services, partial(self.files.use_table, origin), self).open()

    def _show_evidence(self, evidence: Evidence) -> None:
        self.evidence = self.evidence or EvidenceWindow(self._services, self)
        self.evidence.present(evidence)

    def _restyle(self) -> None:
        """The views come first, since a slide enlarges whatever is drawn after it."""
        self.tabs.restyle(self.look.folded)
        self.teaching.stage.arrange()

    def _project(self, on: bool) -> None:
        self._projector.setText("Leave projector" if on else "Projector")
        self.menuBar().setVisible(not on)
        if on:
            self._usual_state = self.windowState()
            self.showFullScreen()
            self.status.tell("F9 shows the controls. Esc leaves projector mode.")
        else:
            self.setWindowState(self._usual_state)

    def _escape(self) -> None:
        if self.runner.status():
            self.runner.cancel()
        else:
            self.teaching.end_show()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._take(event.mimeData())

    def _take(self, mime: QMimeData) -> None:
        if not self.view.take(mime):
            self.files.take(mime)

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        if self.saver.at_risk and not self._left:
            event.ignore()
            self.saver.before_replacing(self.leave)
        else:
            self._shut_down(keep_copies=False)

    def leave(self, keep_copies: bool = False) -> None:
        """Close with no question."""
        self._shut_down(keep_copies)
        self.close()

    def _shut_down(self, keep_copies: bool) -> None:
        if not self._left:
            self._left = True
            self.runner.close()
            self.keeper.close(keep_copies)

    def log_off(self) -> None:
        """The system ends the app, and nobody may be there to answer. Files that are being written are finished."""
        finish_typing()
        if self._left:
            return
        if not self.keeper.keep_for_later():
            self.close()
        elif self.writer.pending:
            self.writer.ended.connect(self.log_off, Qt.ConnectionType.SingleShotConnection)
        else:
            self.leave(keep_copies=True)

    def before_log_off(self, manager: QSessionManager) -> None:
        """Ask if the system allows it. The copy comes first, since the user can still force the log-off."""
        finish_typing()
        self.keeper.keep_for_later()
        if self.saver.at_risk and manager.allowsInteraction():
            manager.cancel()
            if not QApplication.activeModalWidget():
                self.close()
