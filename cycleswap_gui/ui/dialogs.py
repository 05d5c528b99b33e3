"""The few questions that stop the user. Each returns at once, and calls back with the answer."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget


class _Folder:
    """The folder last used. It is never stored, since lab accounts are shared."""

    path = ""


def ask_for_file(
    parent: QWidget, title: str, kinds: str, then: Callable[[Path], object], save_as: str = ""
) -> None:
    """With `save_as`, a suggested name, it asks for a file to write. A name with no ending gets that one's."""
    folder = _Folder.path or QStandardPaths.writableLocation(
        QStandardPaths.StandardLocation.DocumentsLocation
    )
    dialog = QFileDialog(parent, title, folder, kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
        dialog.filterSelected.connect(
            lambda kind: dialog.setDefaultSuffix(kind.rpartition("*")[2].rstrip(")"))
        )
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)

    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        _Folder.path = str(path.parent)
        endings = re.findall(r"\*(\.\w+)", kinds)
        if save_as and path.suffix.lower() not in endings:  # so that one kind of file never replaces another
            box = QMessageBox(QMessageBox.Icon.Information, title, "", QMessageBox.StandardButton.Ok, parent)
            box.setText(f"Nothing was saved, because the name must end in {' or '.join(endings)}.")
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.open()
        else:
            then(path)

    dialog.accepted.connect(chosen)
    dialog.open()


def ask_to_save(
    parent: QWidget, text: str, save: Callable[[], object] | None, discard: Callable[[], object]
) -> None:
    buttons = QMessageBox.StandardButton
    box = QMessageBox(QMessageBox.Icon.Question, "CycleSwap", text, buttons.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    throw_away = box.addButton("Close without saving", QMessageBox.ButtonRole.DestructiveRole)
    keep = box.addButton(buttons.Save) if save else None
    box.setDefaultButton(buttons.Save if save else buttons.Cancel)

    def answered() -> None:
        if box.clickedButton() is throw_away:
            discard()
        elif save and box.clickedButton() is keep:
            save()

    box.finished.connect(answered)
    box.open()
