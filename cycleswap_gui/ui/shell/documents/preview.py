"""The dialog that shows how a table will be read, and lets each guess be corrected."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from cycleswap_gui import limits, studies
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Panel
from cycleswap_gui.progress import Cancelled, Progress
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.outliner import Outliner
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.core.state import State
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.shell.status import Status
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets import roles
from cycleswap_gui.ui.widgets.controls import Combo, Options, Spin
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text import Label, Notice, button, name_control
from cycleswap_gui.workspace import Imported, Workspace, replace_at

if TYPE_CHECKING:
    from cycleswap_gui.studies.data.opening import Opened, ReadOptions

SAMPLE_ROWS = 20_000
"""The size of a sample when the user first asks for one."""
MOST_ENCODINGS = 4
"""How many encodings the question about letters offers."""
OPTION_TITLES = {
    "sheet": "Sheet or file",
    "encoding": "Encoding",
    "separator": "Separator",
    "header_row": "Header row (0 for none)",
}
"""The label of each field of `ReadOptions` that the user can correct."""


class PreviewView(View):
    """The first rows of the table, with the controls for its sample, its roles and its columns' formats."""

    priority = URGENT

    def build(self) -> None:
        """Add the controls. Those that are seldom needed are folded away."""

        def large(w: Workspace) -> bool:
            return isinstance(w.source, Imported) and len(w.source.cells.lines) >= limits.SAMPLE_FROM

        def sampled(w: Workspace) -> bool:
            return isinstance(w.source, Imported) and w.source.sample > 0

        sample = Setting(sampled, lambda w, on: replace_at(w, "source.sample", SAMPLE_ROWS if on else 0))
        self.controls.check("use_a_sample_for_speed", sample, when=large)
        self.controls.number(
            "rows", "source.sample", limits.FEWEST_ROWS, limits.ROWS, step=10_000, when=sampled
        )
        self.controls.number("seed", "source.seed", 0, limits.SEED, when=sampled)
        roles.add_roles(self.controls)
        self.more = self.controls.more("more_types_unit_group")
        roles.add_formats(self.more)
        roles.add_further_roles(self.more)
        self.board.sorted.connect(self._pick_column)

    def _pick_column(self, index: str) -> None:
        """Show the format of the column whose header was clicked."""
        self.document.look(column=int(index))
        self.more.unfold()
        self.side.ensureWidgetVisible(self.more)

    def study(self, w: Workspace, progress: Progress) -> Panel:
        """What will be predicted from what, over the table's first rows."""
        return studies.data.opening.preview(w, progress)


def _distinct_encodings(samples: dict[str, str], current: str) -> list[str]:
    """The encodings to offer, in the order of `samples`, which has the same text as each encoding reads it.

    Where several give the same text, the current one stands for them all, or else the first.
    """
    texts_seen = {samples.get(current)}
    others = []
    for encoding, text in samples.items():
        if text not in texts_seen:
            texts_seen.add(text)
            others.append(encoding)
    offered = {current, *others[: MOST_ENCODINGS - 1]}
    return [encoding for encoding in samples if encoding in offered]


class EncodingChoices(QWidget):
    """The same few cells as several encodings show them. Only a person can tell which is right."""

    def __init__(self, choose: Callable[[str], None]) -> None:
        super().__init__()
        self._choose = choose
        self._buttons: list[QPushButton] = []
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(Label("Which letters\nlook correct?", wrap=False), 1)
        self.hide()

    def offer(self, samples: dict[str, str], current: str) -> None:
        """Show a button for each different reading of the sample. With no samples, hide the question."""
        for old in self._buttons:
            old.hide()
            old.deleteLater()
        self._buttons = []
        for encoding in _distinct_encodings(samples, current):
            label = studies.data.opening.ENCODINGS[encoding]
            choice = button(f"{samples[encoding][:30]}\n{label}", partial(self._choose, encoding))
            choice.setAccessibleName(label)
            choice.setCheckable(True)
            choice.setChecked(encoding == current)
            choice.setMinimumWidth(theme.px(100))
            self._buttons.append(choice)
            self._layout.addWidget(choice)
        self.setVisible(bool(samples))


@reports_errors
class Preview(QDialog):
    """Reads a table, and shows the result in a document of its own, so nothing changes until Open is pressed.

    `origin` is a path, or text that was pasted. `accept` gets the table's workspace, and whether that is the open
    document on a new version of its table.
    """

    def __init__(
        self,
        origin: Path | bytes,
        services: Services,
        accept: Callable[[Workspace, bool], None],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open a table")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._origin = origin
        self._services = services
        self._accept = accept
        self._corrections: dict[str, Any] = {}
        """The fields of `ReadOptions` that the user has set. The others are guessed."""
        self._is_read = False
        self._continues = False
        self.view: PreviewView | None = None
        self.letters = EncodingChoices(partial(self._correct, "encoding"))
        self.notice = Notice()
        self._body = QVBoxLayout()
        self._version = self._make_version_row()
        layout = QVBoxLayout(self)
        layout.addLayout(self._make_options_row())
        layout.addWidget(self.letters)
        layout.addWidget(self._version)
        layout.addWidget(self.notice)
        layout.addLayout(self._body, 1)
        layout.addStretch()
        layout.addLayout(self._make_bottom_row())
        dialogs.resize_within(self, parent, 1200)
        services.runner.ticked.connect(self._update_open_button)
        self.setFocus()
        self._read()

    def _make_options_row(self) -> QHBoxLayout:
        """Make the controls for how the file is read. Each stays hidden unless this kind of file has the option."""
        self.options: dict[str, Combo | Spin] = {
            "sheet": Combo(),
            "encoding": Combo(),
            "separator": Combo(),
            "header_row": Spin(0, limits.ROWS, decimals=0),
        }
        self._labels = {name: Label(title, wrap=False) for name, title in OPTION_TITLES.items()}
        row = QHBoxLayout()
        for name, control in self.options.items():
            control.setAccessibleName(OPTION_TITLES[name])
            row.addWidget(self._labels[name])
            if isinstance(control, Combo):
                row.addWidget(control, 2)
                control.currentIndexChanged.connect(lambda _, name=name: self._take_option(name))
            else:
                row.addWidget(control)
                control.valueChanged.connect(lambda _, name=name: self._take_option(name))
            self._show_option(name, False)
        row.addStretch(1)
        return row

    def _make_version_row(self) -> QFrame:
        """Make the offer to keep the document's set-up, which shows if the table is a new version of its own."""
        self.keep = QCheckBox()
        self.keep.setChecked(True)
        self.keep.setText(name_control(self.keep, "keep_my_set_up"))
        self.keep.toggled.connect(self._read)
        self.kept = Label()
        frame = QFrame()
        frame.setObjectName("banner")
        frame.hide()
        row = QHBoxLayout(frame)
        row.setSpacing(16)
        row.addWidget(self.keep)
        row.addWidget(self.kept, 1)
        return frame

    def _make_bottom_row(self) -> QHBoxLayout:
        """Make the row with the reader's notes, the progress, Close and Open."""
        self.notes = Label(style="muted")
        self.confirm = button("Open", self._open, "primary")
        self.confirm.setEnabled(False)
        row = QHBoxLayout()
        row.addWidget(self.notes, 3)
        row.addWidget(Status(self._services.runner), 1)
        row.addWidget(button("Close", self.reject))
        row.addWidget(self.confirm)
        return row

    def _show_option(self, name: str, shown: bool) -> None:
        """Show or hide an option's control, with its label."""
        self.options[name].setVisible(shown)
        self._labels[name].setVisible(shown)

    def _take_option(self, name: str) -> None:
        """Use the value that the user has given an option's control."""
        control = self.options[name]
        self._correct(name, control.value if isinstance(control, Combo) else int(control.value()))

    def _correct(self, name: str, value: object) -> None:
        """Set one option, and read the file again. In another sheet, the header row is guessed anew."""
        self._corrections[name] = value
        if name == "sheet":
            self._corrections.pop("header_row", None)
        self._read()

    def _read(self) -> None:
        """Read the file on a worker, with the user's corrections."""
        origin = self._origin
        corrections = dict(self._corrections)
        current = self._services.document.own
        keep = self.keep.isChecked()

        def work(progress: Progress) -> "Opened":
            options = studies.data.opening.ReadOptions(**corrections)
            return studies.data.opening.open_table(origin, options, progress, current, keep)

        self._is_read = False
        self._update_open_button()
        self._services.runner.submit(Request(self, work, self._show, self._show_error, priority=URGENT))

    def _show_options(self, options: "ReadOptions", sheets: tuple[str, ...], unreadable: bool) -> None:
        """Show each option that has a value, as it was used to read the file.

        For an `unreadable` file, the encoding and the separator are always shown, with the choice "Guess".
        """
        guess = [(None, "Guess")] if unreadable else []
        lists: dict[str, Options] = {
            "sheet": [(sheet, sheet) for sheet in sheets],
            "encoding": [*guess, *studies.data.opening.ENCODINGS.items()],
            "separator": [*guess, *studies.data.opening.SEPARATORS.items()],
        }
        for name, control in self.options.items():
            value = getattr(options, name)
            with QSignalBlocker(control):
                if isinstance(control, Combo):
                    known = value is None or any(value == option for option, _ in lists[name])
                    control.offer(lists[name] if known else [(value, value), *lists[name]], value)
                else:
                    control.setValue(value or 0)
            self._show_option(name, value is not None or (unreadable and name in ("encoding", "separator")))

    def _show(self, opened: "Opened") -> None:
        """Show the table as it was read."""
        self._is_read = True
        self._continues = opened.is_version and self.keep.isChecked()
        self.notice.say()
        self.notes.setText(" ".join(opened.file.notes))
        self._version.setVisible(opened.is_version)
        sentences = ["This looks like a new version of your table."]
        if self.keep.isChecked():
            sentences += opened.lost or ["Your roles, cleaning, models, leak fixes and report are all kept."]
        self.kept.setText(" ".join(sentences))
        self._show_options(opened.file.options, opened.file.sheets, unreadable=False)
        self.letters.offer(opened.file.samples, opened.file.options.encoding or "")
        if self.view:
            self.view.document.become(State(opened.workspace))
        else:
            document = Document(opened.workspace, self)
            self._outliner = Outliner(document, self._services.runner)
            self._outliner.refresh()
            self.view = PreviewView(replace(self._services, document=document))
            self._body.addWidget(self.view)
        self.view.show()

    def _show_error(self, error: Exception) -> None:
        """Say why the file could not be read, in place of the table. If the user cancelled, close."""
        if isinstance(error, Cancelled):
            self.reject()
            return
        if self.view:
            self.view.hide()
        elif isinstance(error, UserError):
            self._show_options(studies.data.opening.ReadOptions(**self._corrections), (), unreadable=True)
        if isinstance(error, UserError):
            self.notice.say(str(error))
        else:
            self.notice.say("This file could not be read.")
            self._services.report(error)

    def _update_open_button(self) -> None:
        """Enable Open only while the view shows the latest settings, with no error."""
        view = self.view
        if view is None or not self._is_read:
            self.confirm.setEnabled(False)
        else:
            self.confirm.setEnabled(view.answered == view.document.workspace and view.notice.isHidden())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Let Enter open the table, unless it has just finished a number or a text."""
        typing = isinstance(self.focusWidget(), QAbstractSpinBox | QLineEdit)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not typing:
            self.confirm.click()
        else:
            super().keyPressEvent(event)

    def _open(self) -> None:
        """Close, and hand over the table's workspace."""
        assert self.view
        w = self.view.document.workspace
        self.accept()
        self._accept(w, self._continues)

    def done(self, result: int) -> None:
        """Stop the dialog's work as it closes."""
        self._services.runner.drop(self)
        if self.view:
            self._services.runner.drop(self._outliner)
        super().done(result)
