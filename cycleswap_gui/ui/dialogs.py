"""The few questions that stop the user. Each returns at once, and calls back with the answer."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from cycleswap_gui.ui import theme

Kinds = Mapping[str, str]
"""The name of each kind of file, by its ending. The first is the usual one."""
Action = Callable[[], object]
MARGIN_PX = 40
"""A dialog is at least this much narrower and lower than its window."""


_last_folder = ""
"""The folder last used. It is never stored, since lab accounts are shared."""


def nothing() -> None:
    """Do nothing. This is the action of an answer such as "Not now"."""


def resize_within(dialog: QWidget, window: QWidget, width: int, height: int | None = None) -> None:
    """Give a dialog this size after zooming, as far as its window has room. With no height, it takes all there is."""
    most_width = window.width() - MARGIN_PX
    most_height = window.height() - MARGIN_PX
    wanted_height = most_height if height is None else theme.px(height)
    dialog.resize(min(theme.px(width), most_width), min(wanted_height, most_height))


def forget_folder() -> None:
    """Forget the folder last used."""
    global _last_folder
    _last_folder = ""


def _forget_history() -> None:
    """Remove the folders that Qt stores as a file dialog closes.

    On Windows they are in the registry, and Qt cannot be told to store them elsewhere.
    """
    stored = QSettings(QSettings.Scope.UserScope, "QtProject")
    for key in ("history", "lastVisited"):
        stored.remove(f"FileDialog/{key}")


def usual_folders() -> list[Path]:
    """The folder last used, the user's documents and their desktop, where those exist, and then their home."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    desktop = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DesktopLocation)
    # Unlike `Path.is_dir`, this is false for an empty name, and never raises an error.
    existing = filter(os.path.isdir, (_last_folder, documents, desktop))
    return [*map(Path, existing), Path.home()]


def _file_dialog(
    parent: QWidget,
    title: str,
    filters: list[str],
    then: Callable[[Path], object],
    folder: Path | None = None,
    remember: bool = True,
) -> QFileDialog:
    """A file dialog, not yet open, that calls `then` with the first path chosen. See `ask_where_to_save`."""

    def accept() -> None:
        global _last_folder
        path = Path(dialog.selectedFiles()[0])
        if remember:
            _last_folder = str(path.parent)
        then(path)

    dialog = QFileDialog(parent, title, str(folder or usual_folders()[0]))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(filters)
    dialog.accepted.connect(accept)
    dialog.destroyed.connect(_forget_history)
    return dialog


def _name_filter(kind: str, *endings: str) -> str:
    """One entry of a file dialog's list of types, such as "Tables (*.csv *.xlsx)"."""
    patterns = " ".join(f"*{ending}" for ending in endings)
    return f"{kind} ({patterns})"


def ask_to_open(
    parent: QWidget, title: str, kind: str, endings: Sequence[str], then: Callable[[Path], object]
) -> None:
    """Ask for one existing file. `kind` is the name of the files that have these endings."""
    dialog = _file_dialog(parent, title, [_name_filter(kind, *endings), "All files (*)"], then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def ask_for_files(
    parent: QWidget, title: str, kind: str, ending: str, then: Callable[[list[Path]], object]
) -> None:
    """Ask for one or more existing files."""

    def hand_over_all(_first: Path) -> None:
        then([Path(name) for name in dialog.selectedFiles()])

    dialog = _file_dialog(parent, title, [_name_filter(kind, ending), "All files (*)"], hand_over_all)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.open()


def ask_for_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    """Ask for an existing folder."""
    dialog = _file_dialog(parent, title, [], then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def as_file_name(words: str) -> str:
    """Return the words without any character that some system refuses in a file's name."""
    return "".join(character for character in words if character.isalnum() or character in " ()").strip()


def ask_where_to_save(
    parent: QWidget,
    title: str,
    stem: str,
    kinds: Kinds,
    then: Callable[[Path], object],
    folder: Path | None = None,
    remember: bool = True,
) -> None:
    """Ask for the name of a file to write, and suggest `stem`.

    A name with no ending gets the chosen kind's. Another ending is refused, so no other kind of file is replaced.
    The dialog opens in `folder`, or else in the last one used. Without `remember`, later dialogs do not open
    where this one ends.
    """

    def check_ending(path: Path) -> None:
        if path.suffix.lower() in kinds:
            then(path)
        else:
            ask(parent, f"Nothing was saved, because the name must end in {' or '.join(kinds)}.", leave="OK")

    ending_of_filter = {_name_filter(kind, ending): ending for ending, kind in kinds.items()}
    usual_ending = next(iter(kinds))
    dialog = _file_dialog(parent, title, list(ending_of_filter), check_ending, folder, remember)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(usual_ending)
    dialog.selectFile(stem + usual_ending)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(ending_of_filter[chosen]))
    dialog.open()


def ask(
    parent: QWidget,
    text: str,
    *losing: tuple[str, Action],
    safe: tuple[str, Action] | None = None,
    leave: str = "Cancel",
) -> QMessageBox:
    """Ask a question in a message box. An answer is a button's label and its action.

    The `losing` answers lose work, so none of them is ever the default. Enter gives the `safe` answer, if there
    is one. Esc presses the button `leave`, which does nothing.
    """
    Role = QMessageBox.ButtonRole
    box = QMessageBox(QMessageBox.Icon.NoIcon, "CycleSwap", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    actions = {box.addButton(label, Role.DestructiveRole): action for label, action in losing}
    leave_button = box.addButton(leave, Role.RejectRole)
    box.setEscapeButton(leave_button)
    if safe:
        safe_label, safe_action = safe
        safe_button = box.addButton(safe_label, Role.AcceptRole)
        actions[safe_button] = safe_action
        box.setDefaultButton(safe_button)
    else:
        box.setDefaultButton(leave_button)

    def act_on_answer() -> None:
        for button, action in actions.items():
            if button is box.clickedButton():
                action()

    box.finished.connect(act_on_answer)
    box.open()
    return box
