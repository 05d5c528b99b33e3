"""The main window. It makes the parts, gives each what it needs, and lays them out. No part knows the window."""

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
from cycleswap_gui.ui.shell.banner import WELCOME, Banner, Rank
from cycleswap_gui.ui.shell.classroom.assignments import Assignments
from cycleswap_gui.ui.shell.classroom.lessons_menu import Teaching
from cycleswap_gui.ui.shell.documents.autosave import Autosave
from cycleswap_gui.ui.shell.documents.files import Files
from cycleswap_gui.ui.shell.documents.preview import Preview
from cycleswap_gui.ui.shell.documents.recovery import Recovery
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.shell.evidence import EvidenceWindow
from cycleswap_gui.ui.shell.exporting.add_to_report import AddToReport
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
from cycleswap_gui.ui.widgets.text import button
from cycleswap_gui.workspace import Workspace

if TYPE_CHECKING:
    from cycleswap_gui.ui.tabs.lexicon.describe_this_bike import DescribeThisBikeView


@reports_errors
class Window(QMainWindow):
    """The app's one main window. `folder` is where it may keep its recovery copies and its log."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._is_shut_down = False
        self.evidence: EvidenceWindow | None = None
        self.document = Document(catalog.lecture(), self)
        self.runner = Runner(self)
        self.look = Look(self)
        Outliner(self.document, self.runner).refresh()
        Scanner(self.document, self.runner)
        self._make_messages(folder)
        self._make_file_handling(folder / "recovery")
        self._make_views()
        self._make_classroom()
        self._lay_out()
        self._add_menus()
        self._connect()
        self._retitle()
        self.setAcceptDrops(True)

    def _make_messages(self, log_folder: Path) -> None:
        """Make the parts that speak to the user: the welcome, the banner and the status line."""
        self.welcome = Welcome(
            follow_lesson=lambda: self.guide.start(lessons.shipped("core")),
            describe_bike=self._describe_a_bike,
            open_table=lambda: self.files.choose(),
            see_chart=self._show_lecture,
            close=self._close_welcome,
        )
        self.banner = Banner(self.document, self.welcome)
        self.status = Status(self.runner)
        self._messages = Messages(self.banner, self.status, log_folder)
        self.report = self._messages.report
        self.faults = self._messages.faults

    def _make_file_handling(self, recovery_folder: Path) -> None:
        """Make the parts that open, save, recover and export the document."""
        document = self.document
        runner = self.runner
        messages = self._messages
        self.writer = Writer(runner, messages, self)
        self.saver = Saver(document, self.writer, self)
        self.files = Files(document, runner, messages, self.saver, self)
        self.autosave = Autosave(document, runner, messages, recovery_folder)
        self.recovery = Recovery(document, runner, messages, self.files, self.autosave, recovery_folder, self)
        self.exports = Exports(document, runner, self.writer, messages, self)
        self._add_to_report = AddToReport(document, runner, messages, self)
        self._figure_menu = FigureMenu(runner, self.writer, messages, self._add_to_report)

    def _make_views(self) -> None:
        """Make the tabs, and the services that each view gets when it is first shown."""
        self.tabs = Tabs(lambda id: make_view(id, self._services), self._add_to_report.add)
        self.go = self.tabs.go
        ViewOffers(self.document, self.runner, self.tabs.withhold).refresh()
        self._services: Services = Services(
            document=self.document,
            runner=self.runner,
            show_evidence=self._show_evidence,
            figure_menu=self._figure_menu.pop_up,
            go=self.go,
            open_dataset=self.files.open_dataset,
            start_document=partial(self.files.use_table, None),
            open_file=self.files.choose,
            reset=self.files.reset,
            export=self.writer.export,
            show_code=self.exports.show_code,
            export_document=self.exports.ask,
            report=self.report,
        )

    def _make_classroom(self) -> None:
        """Make the parts for lessons and assignments."""
        self.guide = Guide(self._services, lambda: self.view, self)
        self.assignments = Assignments(
            self.guide,
            self._services,
            self.files,
            self.saver,
            self.writer,
            self._messages,
            self._start_clean,
            self,
        )
        self.teaching = Teaching(
            self.guide, self.assignments, self._services, self.look, self.saver, self.writer, self
        )

    def _lay_out(self) -> None:
        """Stack the row of tabs, the banner and the body. The body is the views and a lesson's panel, or a slide."""
        self._projector = button("Projector", self.look.toggle_projector, "nav")
        header = QHBoxLayout()
        header.addWidget(self.tabs.bar, 1)
        header.addWidget(self.teaching.header_button)
        header.addWidget(self._projector)
        body = QHBoxLayout()
        body.setSpacing(12)
        body.addWidget(self.tabs, 1)
        body.addWidget(self.guide.panel)
        body.addLayout(self.teaching.own.editor_place)
        body.addWidget(self.teaching.slide, 1)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(16, 0, 16, 0)
        layout.setSpacing(6)
        layout.addLayout(header)
        layout.addWidget(self.banner)
        layout.addWidget(self.welcome)
        layout.addLayout(body, 1)
        self.setCentralWidget(page)
        self.setStatusBar(self.status)
        self.teaching.set_up_slides(self.tabs, self._projector, self.status)
        self.setMinimumSize(640, 380)

    def _add_menus(self) -> None:
        """Fill the menu bar."""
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
        menus.add(help, "&Where to start", self._show_welcome)
        menus.for_help(help, bar, self.look)

    def _connect(self) -> None:
        """Connect the parts to each other."""
        for signal in (self.document.changed, self.document.outlined, self.writer.started, self.writer.ended):
            signal.connect(self._retitle)
        self.saver.saved.connect(self.files.remember)
        self.saver.saved.connect(self.autosave.keep)
        self.files.table_chosen.connect(self._preview)
        self.files.table_opened.connect(partial(self.go, "data/table"))
        for begun in (
            self.guide.started,
            self.files.table_opened,
            self.files.workspace_opened,
            self.recovery.restored,
            self.look.projected,
        ):
            begun.connect(self._close_welcome)
        self.tabs.bar.currentChanged.connect(lambda tab: self.welcome.purpose.setVisible(tab == 0))
        self.guide.started.connect(lambda: self.tabs.set_in_lesson(True))  # before it opens its first view
        self.guide.changed.connect(lambda: self.tabs.set_in_lesson(self.guide.session is not None))
        self.tabs.bar.currentChanged.connect(self._choose_first_view)
        self.document.changed.connect(self._choose_first_view)
        self.guide.turned.connect(self.tabs.turn)
        self.guide.started.connect(self._messages.clear_error)
        self.look.changed.connect(self._restyle)
        self.look.projected.connect(self._project)
        self.look.projected.connect(self.guide.project)
        self.files.workspace_opened.connect(self.teaching.start_handed_out)
        self.recovery.restored.connect(self.teaching.start_handed_out)

    def start(self) -> None:
        """Start the workers, and look for work that a crash left. This comes after the window is on screen."""
        self.runner.start()
        self.autosave.keep()
        self.recovery.offer_after_a_crash()

    def warm_up(self) -> None:
        """Fit the comparison behind the scenes, so that the Models tab is ready when it is wanted."""
        w = self.document.workspace

        def work(progress: Progress) -> object:
            return studies.next_panel("models/compare", studies.models.compare.study, w, 0, progress)

        def ignore(_outcome: object) -> None:
            """The result is in the cache now. An error is shown when the user opens the view."""

        self.runner.submit(Request("warm-up", work, ignore, ignore, priority=BACKGROUND))

    @property
    def view(self) -> View:
        """The view on screen."""
        return self.tabs.view

    def _choose_first_view(self) -> None:
        """Choose where the Leakage tab opens. With no archived text, the table's own leaks come before made-up ones."""
        archived = self.document.workspace.roles.archived
        self.tabs.open_on("leakage/break_the_rules" if archived else "leakage/findings")

    def _retitle(self) -> None:
        """Show the file's name in the title bar, with a * while work is unsaved, and the table in the status line."""
        path = self.document.file.path
        # Qt writes the * in place of [*], and takes [*][*] to mean those characters themselves.
        if path:
            name = path.name.replace("[*]", "[*][*]")
            self.setWindowTitle(f"{name}[*] – CycleSwap")
        else:
            self.setWindowTitle("CycleSwap[*]")
        self.setWindowModified(self.saver.at_risk)
        self.status.describe(self.document.outline.title)

    def _start_clean(self, w: Workspace | None = None) -> None:
        """Open a new document, with the lecture's data unless `w` is given. Nothing of the last person stays."""
        self.runner.cancel()
        for dialog in self.findChildren(QDialog, options=Qt.FindChildOption.FindDirectChildrenOnly):
            dialog.hide()
            dialog.deleteLater()
        self.evidence = None
        self.files.recent = []
        dialogs.forget_folder()
        self.guide.away = None
        self.go("data/table")
        self.document.open(w or catalog.lecture(), OpenFile(saved=w))
        self.tabs.forget()
        self._choose_first_view()
        self.banner.withdraw_all()
        if w is None:
            self.banner.post_welcome()
            self.status.tell("This is a new workspace, with the lecture's data.")
        self.autosave.keep()

    def _show_welcome(self) -> None:
        """Go to the first view, with the welcome above it. The user asked for it, so it does not wait its turn."""
        self.go("data/table")
        self._messages.clear_error()
        self.banner.post_welcome(Rank.QUESTION)

    def _close_welcome(self) -> None:
        """End the welcome, because the user has closed it or has started something."""
        self.banner.withdraw(WELCOME)

    def _describe_a_bike(self) -> None:
        """Go to the game, with a bike ready to describe."""
        self._close_welcome()
        game = cast("DescribeThisBikeView", self.go("lexicon/describe_this_bike"))
        if not self.document.workspace.game.writing:
            game.deal()

    def _show_lecture(self) -> None:
        """Go to the comparison of models on the lecture's data, which is opened first if need be."""
        show = partial(self.go, "models/compare")
        if self.document.workspace.source == catalog.lecture().source:
            show()
        else:
            self.files.reset(show)

    def _preview(self, origin: Path | bytes) -> None:
        """Show how a file or pasted text will be read as a table."""
        Preview(origin, self._services, partial(self.files.use_table, origin), self).open()

    def _show_evidence(self, evidence: Evidence) -> None:
        """Show the texts behind a number, in a window of their own."""
        if self.evidence is None:
            self.evidence = EvidenceWindow(self._services, self)
        self.evidence.present(evidence)

    def _restyle(self) -> None:
        """Draw everything in the new look. The views come first, since a slide enlarges whatever is drawn after it."""
        self.tabs.restyle(self.look.folded)
        self.teaching.slide_show.arrange()

    def _project(self, on: bool) -> None:
        """Fill the screen for projector mode, or go back to how the window was."""
        self._projector.setText("Leave projector" if on else "Projector")
        self.menuBar().setVisible(not on)
        if on:
            self._usual_state = self.windowState()
            self.showFullScreen()
            self.status.tell("F9 shows the controls. Esc leaves projector mode.")
        else:
            self.setWindowState(self._usual_state)

    def _escape(self) -> None:
        """Stop the work that the user is waiting for or, if there is none, leave projector mode."""
        if self.runner.status():
            self.runner.cancel()
        else:
            self.teaching.end_show()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accept a drag of local files."""
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """Open what was dropped."""
        self._take(event.mimeData())

    def _take(self, mime: QMimeData) -> None:
        """Offer what was dropped or pasted to the view on screen, and open it if the view has no use for it."""
        if not self.view.take(mime):
            self.files.take(mime)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Close, or first ask about work that would be lost."""
        finish_typing()
        if self.saver.at_risk and not self._is_shut_down:
            event.ignore()
            self.saver.before_replacing(self.leave)
        else:
            self._shut_down(keep_copies=False)

    def leave(self, keep_copies: bool = False) -> None:
        """Close with no question."""
        self._shut_down(keep_copies)
        self.close()

    def _shut_down(self, keep_copies: bool) -> None:
        """End the workers and the autosave, once. With `keep_copies`, the recovery copy stays for a later run."""
        if not self._is_shut_down:
            self._is_shut_down = True
            self.runner.close()
            self.autosave.close(keep_copies)

    def log_off(self) -> None:
        """Close because the system ends the app, when nobody may be there to answer.

        Unsaved work goes into a recovery copy, and files that are being written are finished. The user is asked
        only if the copy cannot be written.
        """
        finish_typing()
        if self._is_shut_down:
            return
        if not self.autosave.keep_for_later():
            self.close()
        elif self.writer.pending:
            self.writer.ended.connect(self.log_off, Qt.ConnectionType.SingleShotConnection)
        else:
            self.leave(keep_copies=True)

    def before_log_off(self, manager: QSessionManager) -> None:
        """Stop a log-off to ask about unsaved work, if the system allows that.

        The recovery copy is written first, since the user can still force the log-off.
        """
        finish_typing()
        self.autosave.keep_for_later()
        if self.saver.at_risk and manager.allowsInteraction():
            manager.cancel()
            if not QApplication.activeModalWidget():
                self.close()
