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
"""A result that comes sooner replaces the old one without dimming it first."""
CONTROLS_PX = 252
HEADLINE_PX = 54
GETTING_READY = "Getting ready…"
QUICK = ("lexicon/try_a_text", "lexicon/word_list")
"""The views that fit no model, and so run on a lane where they need not wait for one."""


@dataclass(frozen=True)
class Services:
    """What a view may ask of the window."""

    document: Document
    runner: Runner
    show_evidence: Callable[[Evidence], None]
    figure_menu: Callable[[Card, QPoint], None]
    go: Callable[[str], object]
    """Show the view with this id."""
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
        """Ask for a CSV file's name, and save `content` in it, which runs on a worker."""
        self.export(title, name, {".csv": "CSV"}, lambda _, progress: content(progress))

    def save_table(self, title: str, name: str, figure: Callable[[Progress], Grid]) -> None:
        """Ask for a CSV file's name, and save a table of the screen in it."""
        self.save_csv(title, name, lambda progress: spreadsheet.as_csv(figure(progress), progress))


@reports_errors
class View(QWidget):
    """Shows one study's panel, and asks for a new one whenever the workspace changes while it is on screen.

    A subclass adds its controls in `build`. It can also override `study`, `choose`, `drawn`, `take` and `short_note`.
    """

    priority: ClassVar[int] = USUAL

    def __init__(self, services: Services, id: str = "") -> None:
        super().__init__()
        self.id = id
        """Of the result on show. In a view with parts, it is the selected part's."""
        self.services = services
        self.document = services.document
        self.panel: Panel | None = None
        """The study's latest result."""
        self.answered: Workspace | None = None
        """The workspace that the figures, or the error, are for. None while more steps are to come."""
        self.unfolded = False
        """The folded figures are shown too."""
        self._shows_whole_note = False
        self._controls_folded = False
        self._in_error = False
        self._panel_data = self.document.data
        """The data that `panel` is about."""
        self._lesson_panels: dict[str, Panel] = {}
        self._groups_of_parts: list[tuple[Form, str]] = []

        self.controls = Form(self.document)
        self.top = Form(self.document)
        self.headline = Label(style="headline")
        self.notice = Notice()
        self.board = Board()
        self.note = Label(style="muted")
        self.more_notes = button(tr("more_notes", "controls"), self._toggle_notes, "link")
        self.more_notes.hide()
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

    # What a subclass overrides

    def study(self, w: Workspace, progress: Progress) -> Panel:
        """Return the panel for this workspace. It runs on a worker thread, so it must touch no widget."""
        return studies.finished(self.id, w, progress)

    def build(self) -> None:
        """Fill `controls`, on the left, and `top`, between the sentence and the figures."""

    def choose(self, key: Hashable) -> None:
        """Respond to the selection of the bar or row with this key."""

    def take(self, mime: QMimeData) -> bool:
        """Use what was dropped or pasted, and return whether it was used. If not, the window opens it."""
        return False

    def drawn(self, panel: Panel) -> None:
        """Show whatever else the panel carries, now that its figures are on screen."""

    def short_note(self, panel: Panel) -> str:
        """Return the part of the panel's note that is always shown. If that is not all of it, a link shows the rest."""
        return panel.note

    # A view with parts

    def select(self, id: str) -> None:
        """Show this part. The other part's figures go at once, since their keys mean nothing here."""
        if id == self.id:
            return
        self.id = id
        self.panel = None
        self.answered = None
        self.notice.say()
        self._clear(GETTING_READY)
        self._draw()
        self.refresh()

    def group_for(self, id: str, form: Form) -> Form:
        """Add a group for the controls that only this part has, and return it."""
        group = form.group(when=lambda _: self.id == id)
        self._groups_of_parts.append((group, id))
        return group

    def has(self, control: QWidget) -> bool:
        """Return whether one of the view's controls applies to the selected part."""
        return not any(group.isAncestorOf(control) for group, id in self._groups_of_parts if id != self.id)

    def add_parts(self, form: Form, title: str) -> None:
        """Add a radio button for each part. They have no ids, because a lesson chooses a part by its own id."""
        group = form.group()
        group.box.setSpacing(4)
        group.box.setContentsMargins(0, 0, 0, 8)
        group.text(tr(title, "controls"), "title")

        def add(id: str) -> None:
            """Add one part's radio button."""
            label = tr(f"part_{id.partition('/')[2]}", "controls")
            radio = group.add(QRadioButton(caption(label)), lambda _: radio.setChecked(self.id == id))
            radio.setAccessibleName(label)
            radio.clicked.connect(lambda: self.select(id))

        for id in views.parts(views.VIEW_OF[self.id]):
            add(id)

    # Layout

    def _lay_out(self) -> None:
        """Put the controls on the left, and the result on the right."""
        self._has_controls = self.controls.box.count() > 0
        self.controls.box.setContentsMargins(0, 4, 8, 0)
        self.controls.box.addStretch(1)
        self.side = QScrollArea(widgetResizable=True)
        self.side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.side.setWidget(self.controls)

        self.page = QScrollArea(widgetResizable=True)  # it scrolls only in a small window, or at a large zoom
        self.page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.page.setWidget(self._result_column())

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addWidget(self.side)
        layout.addWidget(self.page, 1)
        self.restyle(folded=False)

    def _result_column(self) -> QWidget:
        """Return the headline, the figures and the note, one above the other. The figures take the spare height."""
        self.headline.setText(GETTING_READY)
        self.headline.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        column = QWidget()
        layout = QVBoxLayout(column)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addWidget(self.headline)
        layout.addWidget(self.top)
        layout.addWidget(self.notice)
        layout.addWidget(self.board, 1)
        footer = QHBoxLayout()
        layout.addLayout(footer)
        footer.addWidget(self.note, 1)
        footer.addWidget(self.more_notes, 0, Qt.AlignmentFlag.AlignTop)
        footer.addWidget(self.fold, 0, Qt.AlignmentFlag.AlignTop)
        return column

    def restyle(self, folded: bool) -> None:
        """Follow a new zoom or theme. `folded` hides the controls."""
        self.side.setFixedWidth(theme.px(CONTROLS_PX))
        self._controls_folded = folded
        self._show_or_cover()
        self.headline.setMinimumHeight(theme.px(HEADLINE_PX))
        self.sync()
        self._draw()

    def offer_keyboard(self) -> None:
        """Give the keyboard to the view's text box, if it has one. The user has just opened this view."""
        for box in self.findChildren(TypedBox):
            if box.isVisible():
                box.take_keyboard()

    # Drawing

    def show_only(self, panels: dict[str, Panel]) -> None:
        """Show a lesson step's headline and figure, in place of the own result of the part with that id."""
        if panels != self._lesson_panels:
            self._lesson_panels = panels
            self._draw()

    @property
    def shown(self) -> Panel | None:
        """The panel on screen: a lesson step's, or else the view's own."""
        return self._lesson_panels.get(self.id) or self.panel

    @property
    def covered(self) -> bool:
        """Whether a lesson hides the result until its question is answered."""
        return self.document.state.covers(self.id)

    def unfold(self, shown: bool = True) -> None:
        """Show or hide the folded figures."""
        self.unfolded = shown
        self.fold.setText(name_control(self.fold, "show_fewer_figures" if shown else "show_more_figures"))
        self._draw()

    def _toggle_notes(self) -> None:
        """Change between the short note and the whole one."""
        self._shows_whole_note = not self._shows_whole_note
        id = "fewer_notes" if self._shows_whole_note else "more_notes"
        self.more_notes.setText(name_control(self.more_notes, id))
        if self.shown:
            self._show_text(self.shown)

    def _clear(self, headline: str) -> None:
        """Remove the figures and the note, and show only this headline."""
        self.headline.setText(headline)
        self.note.clear()
        self.more_notes.hide()
        self.fold.hide()
        self.board.draw(Panel(""))

    def _show_text(self, panel: Panel) -> None:
        """Show the panel's headline, and its note followed by its hint."""
        self.headline.setText(panel.headline)
        note = panel.note if self._shows_whole_note else self.short_note(panel)
        self.note.setText(f"{note} {panel.hint}".strip())

    def _draw(self) -> None:
        """Draw the panel that is to be shown, if there is one yet."""
        if shown := self.shown:
            self._show_text(shown)
            self.board.draw(shown if self.unfolded else shown.brief())
        if self.panel:
            self.drawn(self.panel)
        self._show_or_cover()

    def _show_or_cover(self) -> None:
        """Hide all that would give a lesson's answer away, or show it again once the question is answered."""
        covered = self.covered
        was_covered = self.board.cover(covered)
        shown = self.shown or Panel(GETTING_READY)
        self.fold.setVisible(bool(shown.folded) and not covered)
        self.more_notes.setVisible(self.short_note(shown) != shown.note and not covered)
        # The controls can give the answer away too, such as by naming the best model.
        self.side.setVisible(self._has_controls and not self._controls_folded and not covered)
        if covered:
            self.headline.setText("What do you predict?")
            self.note.clear()
        elif was_covered:
            self._show_text(shown)
        if self.panel and was_covered != covered:
            self.drawn(self.panel)

    def _dim(self, dim: bool = True) -> None:
        """Show that the result on screen is out of date, or that it no longer is."""
        self._dimmer.stop()
        self.board.veil.setVisible(dim)
        self.headline.setEnabled(not dim)

    def sync(self) -> None:
        """Make the controls show the workspace's values."""
        if self.isVisible():
            self.controls.sync()
            self.top.sync()
            self.top.setVisible(not self.top.box.isEmpty())
            self._show_or_cover()

    # Asking the study

    def showEvent(self, event: QShowEvent) -> None:
        """Catch up with the workspace. A spontaneous event only means that the window is no longer minimised."""
        if not event.spontaneous():
            if self.panel and self.answered != self.document.workspace:
                self._dim()
            self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        """Stop the view's work, unless the window was only minimised."""
        if not event.spontaneous():
            self.services.runner.drop(self)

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
        """Start the work again after it was stopped or failed."""
        self.answered = None
        self.document.changed.emit()  # whatever else was stopped starts again too

    def _done(self, w: Workspace, result: NextPanel) -> None:
        """Draw a result, and ask for the next stage if it is not final."""
        panel = result.panel
        self.answered = w
        self._in_error = False
        self._panel_data = self.document.data
        self._dim(False)
        if panel.offer:
            label = f"Open the data “{catalog.card(panel.offer).title}”"
            self.notice.say(panel.warning, (label, lambda: self.services.open_dataset(panel.offer)))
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
        """Show the error. The last good result stays, dimmed, unless it was about other data."""
        self.answered = None if isinstance(error, Cancelled) else w
        self._in_error = True
        if self._panel_data != self.document.data or self.panel is None:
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
        """Respond to a click in a figure: on a key to select, on evidence to show, or on a link that edits."""
        if not isinstance(what, Evidence | Action):
            self.choose(what)
            return
        # The rows of a figure that is out of date may no longer be the table's rows.
        if not self.answered or work_in(self.answered) != work_in(self.document.workspace):
            return
        if isinstance(what, Action):
            self.document.edit(f"“{what.label}”", what.change(self.document.workspace))
        else:
            self.services.show_evidence(what)
