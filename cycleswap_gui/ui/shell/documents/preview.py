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
from cycleswap_gui.ui import theme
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

SAMPLE = 20_000

OPTION_TITLES = {"sheet": "Sheet or file", "header_row": "Header row (0 for none)"}


class PreviewView(View):
    priority = URGENT

    def build(self) -> None:
        def large(w: Workspace) -> bool:
            return isinstance(w.source, Imported) and len(w.source.cells.lines) >= limits.SAMPLE_FROM

        def sampled(w: Workspace) -> bool:
            return isinstance(w.source, Imported) and w.source.sample > 0

        sample = Setting(sampled, lambda w, on: replace_at(w, "source.sample", SAMPLE * on))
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
        self.document.look(column=int(index))
        self.more.unfold()
        self.side.ensureWidgetVisible(self.more)

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.data.opening.preview(w, progress)


class EncodingChoices(QWidget):
    """The same few cells as several encodings show them. Only a person can tell which is right."""

    MOST = 4

    def __init__(self, choose: Callable[[str], None]) -> None:
        super().__init__()
        self._choose = choose
        self._buttons: list[QPushButton] = []
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(Label("Which letters\nlook correct?", wrap=False), 1)
        self.hide()

    def offer(self, samples: dict[str, str], current: str) -> None:
        for old in self._buttons:
            old.hide()
            old.deleteLater()
        self._buttons = []
        # Where two encodings show the same letters, the one in use or else the first stands for both.
        first = {text: encoding for encoding, text in reversed(samples.items())}
        others = [
            name for name, text in samples.items() if first[text] == name and text != samples.get(current)
        ]
        for encoding in [name for name in samples if name == current or name in others[: self.MOST - 1]]:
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
    """Works on a document of its own, so nothing changes until Open is pressed."""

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
        self._origin, self._services, self._accept = origin, services, accept
        self._chosen: dict[str, Any] = {}
        self._ready = False
        self.view: PreviewView | None = None
        self.options: dict[str, Combo | Spin] = {"sheet": Combo(), "encoding": Combo(), "separator": Combo()}
        self.options["header_row"] = Spin(0, limits.ROWS, 0)
        self._labels: dict[str, Label] = {}
        top = QHBoxLayout()
        for name, control in self.options.items():
            title = OPTION_TITLES.get(name, name.capitalize())
            control.setAccessibleName(title)
            self._labels[name] = Label(title, wrap=False)
            top.addWidget(self._labels[name])
            top.addWidget(control, 2 if isinstance(control, Combo) else 0)
            signal = control.currentIndexChanged if isinstance(control, Combo) else control.valueChanged
            signal.connect(lambda _, name=name: self._correct(name))
            self._show_option(name, False)
        top.addStretch(1)
        self.letters = EncodingChoices(partial(self._choose, "encoding"))
        self.notice, self.notes = Notice(), Label(style="muted")
        self._continues = False
        self.keep, self.kept = QCheckBox(), Label()
        self.keep.setChecked(True)
        self.keep.setText(name_control(self.keep, "keep_my_set_up"))
        self.keep.toggled.connect(self._read)
        self._version = QFrame()
        self._version.setObjectName("banner")
        self._version.hide()
        version = QHBoxLayout(self._version)
        version.setSpacing(16)
        version.addWidget(self.keep)
        version.addWidget(self.kept, 1)
        self.confirm = button("Open", self._open, "primary")
        self.confirm.setEnabled(False)
        status = Status(services.runner)
        bottom = QHBoxLayout()
        bottom.addWidget(self.notes, 3)
        bottom.addWidget(status, 1)
        bottom.addWidget(button("Close", self.reject))
        bottom.addWidget(self.confirm)
        self._body = QVBoxLayout()
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.letters)
        layout.addWidget(self._version)
        layout.addWidget(self.notice)
        layout.addLayout(self._body, 1)
        layout.addStretch()
        layout.addLayout(bottom)
        self.resize(min(theme.px(1200), parent.width() - 40), parent.height() - 40)
        services.runner.ticked.connect(self._update_button)
        self.setFocus()
        self._read()

    def _show_option(self, name: str, shown: bool) -> None:
        self.options[name].setVisible(shown)
        self._labels[name].setVisible(shown)

    def _correct(self, name: str) -> None:
        control = self.options[name]
        self._choose(name, control.value if isinstance(control, Combo) else int(control.value()))

    def _choose(self, name: str, value: object) -> None:
        self._chosen[name] = value
        if name == "sheet":
            self._chosen.pop("header_row", None)
        self._read()

    def _read(self) -> None:
        origin, chosen = self._origin, dict(self._chosen)
        current, keep = self._services.document.own, self.keep.isChecked()

        def work(progress: Progress) -> "Opened":
            return studies.data.opening.open_table(
                origin, studies.data.opening.ReadOptions(**chosen), progress, current, keep
            )

        self._ready = False
        self._update_button()
        self._services.runner.submit(Request(self, work, self._show, self._refuse, priority=URGENT))

    def _offer(self, options: "ReadOptions", sheets: tuple[str, ...], unknown: bool) -> None:
        """With `unknown`, the file could not be read, so the options for text are all offered as guesses."""
        guess = [(None, "Guess")] if unknown else []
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
            self._show_option(name, value is not None or (unknown and name in ("encoding", "separator")))

    def _show(self, opened: "Opened") -> None:
        self._ready, self._continues = True, opened.is_version and self.keep.isChecked()
        self.notice.say()
        self.notes.setText(" ".join(opened.file.notes))
        self._version.setVisible(opened.is_version)
        said = " ".join(opened.lost) or "Your roles, cleaning, models, leak fixes and report are all kept."
        self.kept.setText(f"This looks like a new version of your table. {said * self.keep.isChecked()}")
        self._offer(opened.file.options, opened.file.sheets, unknown=False)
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

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self.reject()
            return
        if self.view:
            self.view.hide()
        elif isinstance(error, UserError):
            self._offer(studies.data.opening.ReadOptions(**self._chosen), (), unknown=True)
        if isinstance(error, UserError):
            self.notice.say(str(error))
        else:
            self.notice.say("This file could not be read.")
            self._services.report(error)

    def _update_button(self) -> None:
        view = self.view
        fresh = bool(self._ready and view and view.answered == view.document.workspace)
        self.confirm.setEnabled(bool(fresh and view and view.notice.isHidden()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter opens the table, unless it has just finished a number or a text."""
        typing = isinstance(self.focusWidget(), QAbstractSpinBox | QLineEdit)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not typing:
            self.confirm.click()
        else:
            super().keyPressEvent(event)

    def _open(self) -> None:
        assert self.view
        w = self.view.document.workspace
        self.accept()
        self._accept(w, self._continues)

    def done(self, result: int) -> None:
        self._services.runner.drop(self)
        if self.view:
            self._services.runner.drop(self._outliner)
        super().done(result)
