"""Pointing the app at the folder that holds Meaning's pretrained model."""

from pathlib import Path

from cycleswap_gui.content import pretrained
from cycleswap_gui.errors import UserError
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.shell.banner import About
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.shell.tab import Tabs
from cycleswap_gui.ui.view import View


def find_model(tabs: Tabs, messages: Messages) -> None:
    """Ask for the model's folder and, if the model is there, have every view work out its result again."""

    def use(folder: Path) -> None:
        try:
            pretrained.choose(folder)
        except UserError as error:
            messages.report(error)
            return
        messages.clear_error()
        messages.tell(
            "Meaning works until you close CycleSwap.",
            f"To keep it working, copy the folder to {pretrained.OWN_FOLDER}.",
            about=About.THE_APP,
        )
        for view in tabs.findChildren(View):
            view.ask_again()

    dialogs.ask_for_folder(tabs, f"Choose the folder of {pretrained.NAME}", use)
