"""The few questions that stop the user. Each returns at once, and calls back with the answer."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Kinds = Mapping[str, str]
"""The name of each kind of file, by its ending. The first is the usual one."""
Action = Callable[[], object]


class _Folder:
    """The folder last used. It is never stored, since lab accounts are shared."""

    path = ""


def nothing() -> None:
    """The action of an answer that changes nothing."""


def forget_folder() -> None:
    _Folder.path = ""


def _forget_history() -> None:
    """Qt stores a file dialog's folders as it closes. On Windows that is in the registry, and cannot be redirected."""
    stored = QSettings(QSettings.Scope.UserScope, "QtProject")
    for key in ("history", "lastVisited"):
        stored.remove(f"FileDialog/{key}")


def usual_folders() -> list[Path]:
    """Those that exist of the folder last used, the user's documents, their desktop and their home."""
    places = QStandardPaths.StandardLocation
    known = [
        QStandardPaths.writableLocation(each) for each in (places.DocumentsLocation, places.DesktopLocation)
    ]
    return [*map(Path, filter(os.path.isdir, (_Folder.path, *known))), Path.home()]


def _file_dialog(
    parent: QWidget,
    title: str,
    filters: list[str],
    then: Callable[[Path], object],
    folder: Path | None = None,
    remember: bool = True,
) -> QFileDialog:
    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        if remember:
            _Folder.path = str(path.parent)
        then(path)

    dialog = QFileDialog(parent, title, str(folder or usual_folders()[0]))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(filters)
    dialog.accepted.connect(chosen)
    dialog.destroyed.connect(_forget_history)
    return dialog


def ask_to_open(
    parent: QWidget, title: str, kind: str, endings: Sequence[str], then: Callable[[Path], object]
) -> None:
    dialog = _file_dialog(parent, title, [f"{kind} (*{' *'.join(endings)})", "All files (*)"], then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def ask_for_files(
    parent: QWidget, title: str, kind: str, ending: str, then: Callable[[list[Path]], object]
) -> None:
    filters = [f"{kind} (*{ending})", "All files (*)"]
    dialog = _file_dialog(parent, title, filters, lambda _: then(list(map(Path, dialog.selectedFiles()))))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.open()


def ask_for_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, [], then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def ask_where_to_save(
    parent: QWidget,
    title: str,
    stem: str,
    kinds: Kinds,
    then: Callable[[Path], object],
    folder: Path | None = None,
    remember: bool = True,
) -> None:
    """A name with no ending gets the chosen kind's. Another ending is refused, so no other kind of file is replaced.

    It opens in `folder`, or else in the last one. Without `remember`, later dialogs do not open where this one ends.
    """

    def chosen(path: Path) -> None:
        if path.suffix.lower() in kinds:
            then(path)
        else:
            ask(parent, f"Nothing was saved, because the name must end in {' or '.join(kinds)}.", leave="OK")

    endings, filters = list(kinds), [f"{kind} (*{ending})" for ending, kind in kinds.items()]
    dialog = _file_dialog(parent, title, filters, chosen, folder, remember)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(endings[0])
    dialog.selectFile(stem + endings[0])
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(endings[filters.index(kind)]))
    dialog.open()


def ask(
    parent: QWidget,
    text: str,
    *losing: tuple[str, Action],
    safe: tuple[str, Action] | None = None,
    leave: str = "Cancel",
) -> QMessageBox:
    """Enter gives the `safe` answer, and Esc does nothing. An answer that loses work is never the default."""
    box, role = QMessageBox(QMessageBox.Icon.NoIcon, "CycleSwap", text, parent=parent), QMessageBox.ButtonRole
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    actions = {box.addButton(label, role.DestructiveRole): action for label, action in losing}
    box.setEscapeButton(default := box.addButton(leave, role.RejectRole))
    if safe:
        actions[default := box.addButton(safe[0], role.AcceptRole)] = safe[1]
    box.setDefaultButton(default)
    box.finished.connect(
        lambda: [action() for button, action in actions.items() if button is box.clickedButton()]
    )
    box.open()
    return box
