"""Saving workspaces, and the questions that come before any work is given up."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.storage.workspace_file import SUFFIX
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.state import Piece, SaveState
from cycleswap_gui.ui.dialogs import Action, nothing
from cycleswap_gui.ui.shell.writer import Writer
from cycleswap_gui.ui.widgets.controls import finish_typing
from cycleswap_gui.workspace import Imported


class _ChangedOnDisk(Exception):
    pass


def _name(piece: Piece) -> str:
    path, source = piece.save_state.path, piece.workspace.source
    data = source.name if isinstance(source, Imported) else catalog.card(source.dataset).title
    return wording.quoted(path.name if path else piece.save_state.step or data)


class Saver(QObject):
    saved = Signal(Path)
    noted = Signal(str)
    """What Save did not save; empty if it saved everything."""
    told = Signal(str, str)

    def __init__(self, document: Document, writer: Writer, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._writer, self._parent = document, writer, parent

    @property
    def at_risk(self) -> bool:
        """Would closing lose anything?"""
        return bool(self._writer.pending or self._document.state.unsaved)

    def save(self, rename: bool = False) -> None:
        """The user's own work."""

        def note() -> None:
            state = self._document.state
            rest = [_name(piece) for piece in state.unsaved if piece.save_state is not own.save_state]
            more = f" and {len(rest) - 1} more" * (len(rest) > 1)
            self.noted.emit(
                f"{_name(own)} is saved. Your other work, on {rest[-1]}{more}, is not in it." if rest else ""
            )

        own = self._document.state.own
        (self._save_as if rename else self._save)(own, note)

    def save_as(self, name: str, note: str) -> None:
        """The user's own work, with a name to suggest, and a note for when it is saved."""
        own = self._document.state.own
        self._save_as(own, lambda: self.told.emit(f"{_name(own)} is saved.", note), name=name)

    def settle(self, then: Action = nothing, declined: tuple[SaveState, ...] = ()) -> None:
        """Do `then` once each unsaved piece is saved or given up, and no file is being written."""
        finish_typing()
        state, again = self._document.state, partial(self.settle, then, declined)
        left = [piece for piece in state.unsaved if piece.save_state not in declined]
        if self._writer.pending:
            self._wait(again)
        elif left:
            piece = state.own if state.own in left else left[-1]
            answers: list[tuple[str, Action]] = [
                ("Do not save", partial(self.settle, then, (*declined, piece.save_state)))
            ]
            answers += [(f"Save none of the {len(left)}", then)] * (len(left) > 1)
            save = ("Save", partial(self._save, piece, again))
            dialogs.ask(self._parent, self._question(piece, len(left)), *answers, safe=save)
        else:
            then()

    def _question(self, piece: Piece, count: int) -> str:
        own = self._document.state.own
        what = (
            "work on"
            if piece == own
            else "work in the lesson step"
            if piece.save_state.step
            else "earlier work on"
        )
        parts = {
            f"{_name(own)} is saved.": own.save_state.path and not own.unsaved,
            f"Your {what} {_name(piece)} is not saved. Save it?": True,
            "If you do not, the copy that you restored stays under File > Recover.": piece.save_state.recovered,
            f"{count} pieces of work are not saved. CycleSwap asks about each one.": count > 1,
        }
        return "\n\n".join(part for part, applies in parts.items() if applies)

    def _wait(self, then: Action) -> None:
        """If the writing fails, nothing follows, so that its message is seen."""

        def stop() -> None:
            self._writer.stop()
            then()

        names = wording.joined([wording.quoted(path.name) for path in self._writer.pending.values()])
        box = dialogs.ask(
            self._parent, f"CycleSwap is still writing {names}. Please wait.", ("Do not write it", stop)
        )
        self._writer.ended.connect(box.done, Qt.ConnectionType.SingleShotConnection)
        box.finished.connect(lambda written: written and not box.clickedButton() and then())

    def _save(self, piece: Piece, then: Action) -> None:
        if piece.save_state.path:
            self._write(piece, then, piece.save_state.path, check=True)
        else:
            self._save_as(piece, then)

    def _save_as(self, piece: Piece, then: Action, tail: str = "", name: str = "") -> None:
        path, step = piece.save_state.path, name or piece.save_state.step
        stem = (
            path.stem
            if path and not name
            else "".join(c for c in step if c.isalnum() or c == " ").strip() or "My work"
        )
        title = f"Save the work on {_name(piece)}"
        dialogs.ask_where_to_save(
            self._parent, title, stem + tail, {SUFFIX: "Workspaces"}, partial(self._write, piece, then)
        )

    def _write(self, piece: Piece, then: Action, path: Path, check: bool = False) -> None:
        """With no `check`, the user has already agreed to replace whatever is there."""
        (w, save_state), path = piece, path.absolute()

        def work(progress: Progress) -> None:
            content = workspace_file.encode(w, progress)
            if check and files.digest(path) not in (save_state.digest, b""):
                raise _ChangedOnDisk
            files.write(path, content)
            save_state.digest = files.digest(content)
            if save_state.recovered:
                with suppress(UserError):
                    save_state.recovered[0].delete()

        def done() -> None:
            for other in self._document.save_states:
                if other.path == path:  # its file now holds this work instead
                    other.path = other.saved = None
            save_state.path, save_state.saved, save_state.recovered = path, w, None
            self._document.save_states.add(save_state)
            self.saved.emit(path)
            then()

        def ask() -> None:
            dialogs.ask(
                self._parent,
                f"{_name(piece)} was changed by another window or program. If you replace it, those changes are lost.",
                ("Replace it", partial(self._write, piece, then, path)),
                safe=("Save with another name…", partial(self._save_as, piece, then, " (2)")),
            )

        self._writer.write(path, work, done, expected={_ChangedOnDisk: ask})
