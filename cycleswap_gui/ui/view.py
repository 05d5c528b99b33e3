"""A view: controls on the left, and a study's sentence and figures on the right."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QMimeData, QPoint, Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QRadioButton, QScrollArea, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import catalog, views
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Action, Evidence, Grid, Panel, spreadsheet, tr
from cycleswap_gui.progress import Cancelled, Progress
from cycleswap_gui.studies.by_id import NextPanel
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import BACKGROUND, USUAL, LaneName, Request, Runner
from cycleswap_gui.ui.core.state import work_in
from cycleswap_gui.ui.dialogs import Kinds
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.figures.board import Board
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.text import Label, Notice, button, caption, name_control
from cycleswap_gui.ui.widgets.typed import TypedBox
from cycleswap_gui.workspace import Workspace

DIM_AFTER_MS = 120
CONTROLS_PX = 252
QUICK = ("lexicon/try_a_text", "lexicon/word_list")
"""These fit no model, so they need not wait for one."""


@dataclass(frozen=True)
class Services:
    """What a view may ask of the window."""

    document: Document
    runner: Runner
    show_evidence: Callable[[Evidence], None]
    figure_menu: Callable[[Card, QPoint], None]
    go: Callable[[str], object]
    """To a view, by its id."""
    open_dataset: Callable[[str], None]
    start_document: Callable[[Workspace], None]
    """Replace the document with a new one on this table, once the user has agreed."""
    open_file: Callable[[], None]
    reset: Callable[[], None]
    export: Callable[[str, str, Kinds, Callable[[Path, Progress], bytes]], None]
    """The one way to write a file: the dialog's title, a name, its kinds, and what makes its content."""
    show_code: Callable[[], None]
    export_document: Callable[[str], None]
    """Ask where to save the export with this ending."""
    report: Callable[[Exception], None]
    """Show an error that belongs to no view, or that nobody expected."""

    def save_csv(self, title: str, name: str, content: Callable[[Progress], bytes]) -> None:
        """Ask for a CSV file's name. `content` runs on a worker."""
        self.export(title, name, {".csv": "CSV"}, lambda _, progress: content(progress))

    def save_table(self, title: str, name: str, figure: Callable[[Progress], Grid]) -> None:
        """The same, for a table on the screen."""
        self.save_csv(title, name, lambda progress: spreadsheet.as_csv(figure(progress), progress))


@reports_errors
class View(QWidget):
    """A subclass adds its controls in `build`. It asks only while it is on screen."""

    priority: ClassVar[int] = USUAL

    def __init__(self, services: Services, id: str = "") -> None:
        super().__init__()
        self.id = id
        """Of the result on show. In a view with parts, it is the selected part's."""
        self.services, self.document = services, services.document
        self.panel: Panel | None = None
        self.answered: Workspace | None = None
        """The workspace that the figures, or the error, are for."""
        self._only: dict[str, Panel] = {}
        self._groups: list[tuple[Form, str]] = []
        self._in_error = self.unfolded = False
        self._data = self.document.data
        self.controls, self.top = Form(self.document), Form(self.document)
        self.headline, self.note = Label(style="headline"), Label(style="muted")
        self.notice, self.board = Notice(), Board()
        self.fold = button(
            tr("show_more_figures", "controls"), lambda: self.unfold(not self.unfolded), "link"
        )
        self.fold.hide()
        self._dimmer = QTimer(self, singleShot=True, interval=DIM_AFTER_MS)
        self._dimmer.timeout.connect(self._dim)
        self.board.chosen.connect(self._chosen)
        self.board.menu_wanted.connect(services.figure_menu)
        self.build()
        self._lay_out()
        self.document.changed.connect(self.refresh)
        self.document.outlined.connect(self.sync)

    def study(self, w: Workspace, progress: Progress) -> Panel:
        """Runs on a worker thread, so it must touch no widget."""
        return studies.finished(self.id, w, progress)

    def build(self) -> None:
        """Fill `controls`, on the left, and `top`, between the sentence and the figures."""

    def choose(self, key: Hashable) -> None:
        """A bar or row with this key was selected."""

    def offer_keyboard(self) -> None:
        """The user has opened this view. If its first job is typing, its text box takes the keyboard."""
        for box in self.findChildren(TypedBox):
            if box.isVisible():
                box.take_keyboard()

    def take(self, mime: QMimeData) -> bool:
        """Use what was dropped or pasted. If the view does not, the window opens it."""
        return False

    def drawn(self, panel: Panel) -> None:
        """The panel is on screen; show whatever else it carries."""

    def select(self, id: str) -> None:
        """Show this part. The other part's figures go at once, since their keys mean nothing here."""
        if id != self.id:
            self.id, self.panel, self.answered = id, None, None
            self.notice.say()
            self._clear("Getting ready…")
            self._draw()
            self.refresh()

    def group_for(self, id: str, form: Form) -> Form:
        """A group of controls that only this part has."""
        self._groups.append((group := form.group(when=lambda _: self.id == id), id))
        return group

    def has(self, control: QWidget) -> bool:
        return not any(group.isAncestorOf(control) for group, id in self._groups if id != self.id)

    def add_parts(self, form: Form, title: str) -> None:
        """A radio button for each part. They have no ids, because a lesson chooses a part by its own id."""
        group = form.group()
        group.box.setSpacing(4)
        group.box.setContentsMargins(0, 0, 0, 8)
        group.text(tr(title, "controls"), "title")

        def add(id: str) -> None:
            label = tr(f"part_{id.partition('/')[2]}", "controls")
            radio = group.add(QRadioButton(caption(label)), lambda _: radio.setChecked(self.id == id))
            radio.setAccessibleName(label)
            radio.clicked.connect(lambda: self.select(id))

        for id in views.parts(views.VIEW_OF[self.id]):
            add(id)

    def _lay_out(self) -> None:
        self.side = QScrollArea()
        self.side.setWidgetResizable(True)
        self.side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._has_controls = self.controls.box.count() > 0
        self.controls.box.setContentsMargins(0, 4, 8, 0)
        self.controls.box.addStretch(1)
        self.side.setWidget(self.controls)
        self.headline.setText("Getting ready…")
        self.headline.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.page = QScrollArea(widgetResizable=True)  # it scrolls only in a small window, or at a large zoom
        self.page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.page.setWidget(inside := QWidget())
        main = QVBoxLayout(inside)
        main.setContentsMargins(0, 0, 0, 0)
        main.setSpacing(8)
        for widget in (self.headline, self.top, self.notice, self.board):
            main.addWidget(widget, widget is self.board)
        main.addLayout(foot := QHBoxLayout())
        foot.addWidget(self.note, 1)
        foot.addWidget(self.fold, 0, Qt.AlignmentFlag.AlignTop)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addWidget(self.side)
        layout.addWidget(self.page, 1)
        self.restyle(folded=False)

    def restyle(self, folded: bool) -> None:
        self.side.setFixedWidth(theme.px(CONTROLS_PX))
        self._folded = folded
        self._show_or_cover()
        self.headline.setMinimumHeight(theme.px(54))
        self.sync()
        self._draw()

    def show_only(self, panels: dict[str, Panel]) -> None:
        """A lesson step's headline and figure, in place of the own result of the part with that id."""
        if panels != self._only:
            self._only = panels
            self._draw()

    @property
    def shown(self) -> Panel | None:
        return self._only.get(self.id) or self.panel

    def unfold(self, shown: bool = True) -> None:
        """Show the folded figures too."""
        self.unfolded = shown
        self.fold.setText(name_control(self.fold, "show_fewer_figures" if shown else "show_more_figures"))
        self._draw()

    def _clear(self, headline: str) -> None:
        self.headline.setText(headline)
        self.note.clear()
        self.fold.hide()
        self.board.draw(Panel(""))

    def _draw(self) -> None:
        if shown := self.shown:
            self.headline.setText(shown.headline)
            self.note.setText(f"{shown.note} {shown.hint}".strip())
            self.board.draw(shown if self.unfolded else shown.brief())
        if self.panel:
            self.drawn(self.panel)
        self._show_or_cover()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            if self.panel and self.answered != self.document.workspace:
                self._dim()
            self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.services.runner.drop(self)

    def sync(self) -> None:
        if self.isVisible():
            self.controls.sync()
            self.top.sync()
            self.top.setVisible(not self.top.box.isEmpty())
            self._show_or_cover()

    @property
    def covered(self) -> bool:
        return self.document.state.covers(self.id)

    def _show_or_cover(self) -> None:
        was, shown = self.board.cover(self.covered), self.shown
        self.fold.setVisible(bool(shown and shown.folded) and not self.covered)
        # The controls would give the answer away, such as by naming the best model.
        self.side.setVisible(self._has_controls and not self._folded and not self.covered)
        if self.covered:
            self.headline.setText("What do you predict?")
            self.note.clear()
        elif was:
            shown = shown or Panel("Getting ready…")
            self.headline.setText(shown.headline)
            self.note.setText(f"{shown.note} {shown.hint}".strip())
        if self.panel and was != self.covered:
            self.drawn(self.panel)

    def refresh(self) -> None:
        """Ask for the result of the document's workspace, unless it is on screen already."""
        if not self.isVisible():
            return
        self.sync()
        w = self.document.workspace
        if w != self.answered:
            if not self._dimmer.isActive():
                self._dimmer.start()
            self._ask_for_next_panel(w, steps_shown=0)
            return
        self.services.runner.drop(self)
        if not self._in_error:
            self._dim(False)
            if self.panel and self.panel.checking:
                self._ask_for_final_panel(w)

    def _ask_for_next_panel(self, w: Workspace, steps_shown: int) -> None:
        """Ask for as much of the result as can be shown soon."""
        lane: LaneName = "quick" if self.id in QUICK else "fit"
        work = partial(studies.next_panel, self.id, self.study, w, steps_shown)
        self._submit(w, work, lane, self.priority)

    def _ask_for_final_panel(self, w: Workspace) -> None:
        """Wait for the leak scan in the background, and then replace the panel that is still checking."""
        self._submit(w, lambda progress: NextPanel(self.study(w, progress), None), "fit", BACKGROUND)

    def _submit(
        self, w: Workspace, work: Callable[[Progress], NextPanel], lane: LaneName, priority: int
    ) -> None:
        """Run the work on a worker, in place of this view's earlier request."""
        request = Request(self, work, partial(self._done, w), partial(self._failed, w), lane, priority)
        self.services.runner.submit(request)

    def ask_again(self) -> None:
        self.answered = None
        self.document.changed.emit()  # whatever else was stopped starts again too

    def _dim(self, dim: bool = True) -> None:
        self._dimmer.stop()
        self.board.veil.setVisible(dim)
        self.headline.setEnabled(not dim)

    def _done(self, w: Workspace, result: NextPanel) -> None:
        """Draw a result, and ask for the next stage if it is not final."""
        panel = result.panel
        self.answered, self._in_error, self._data = w, False, self.document.data
        self._dim(False)
        if panel.offer:
            offer = panel.offer
            self.notice.say(
                panel.warning,
                (f"Open the data “{catalog.card(offer).title}”", lambda: self.services.open_dataset(offer)),
            )
        else:
            self.notice.say(panel.warning)
        if panel is not self.panel:
            self.panel = panel
            self._draw()
        if result.steps is not None:
            self.answered = None
            self.sync()
            self._ask_for_next_panel(w, result.steps)
        elif panel.checking:
            self.refresh()

    def _failed(self, w: Workspace, error: Exception) -> None:
        """The last good result stays, dimmed, unless it was about other data."""
        self.answered, self._in_error = None if isinstance(error, Cancelled) else w, True
        if self._data != self.document.data or self.panel is None:
            self.panel = None
            self._clear("No result yet.")
        self._dim()
        if isinstance(error, UserError):
            self.notice.say(str(error))
        elif isinstance(error, Cancelled):
            self.notice.say(
                "The work was stopped, so this view shows an old result.", ("Run again", self.ask_again)
            )
        else:
            self.notice.say("This view could not be calculated.", ("Try again", self.ask_again))
            self.services.report(error)

    def _chosen(self, what: object) -> None:
        if not isinstance(what, Evidence | Action):
            self.choose(what)
        elif self.answered and work_in(self.answered) == work_in(self.document.workspace):
            if isinstance(what, Action):
                self.document.edit(f"“{what.label}”", what.change(self.document.workspace))
            else:
                self.services.show_evidence(what)
