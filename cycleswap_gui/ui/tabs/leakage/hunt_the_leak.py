"""Practice: find a planted leak before the detector says what it is."""

from collections.abc import Hashable

from PySide6.QtCore import Qt

from cycleswap_gui import limits, studies
from cycleswap_gui.ui.view import View
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.leakage import PLANTED

CLUES = [("texts", "Texts"), ("words", "Strongest words"), ("columns", "Columns"), ("rows", "Sorted rows")]


def _start(w: Workspace) -> Workspace:
    return studies.detection.leak_edits.with_hunt(w, w.looking.leakage.seed)


def _commit(w: Workspace) -> Workspace:
    return replace_at(w, "leakage.hunt.answer", w.looking.leakage.guess)


def _next_round(w: Workspace) -> Workspace:
    assert w.leakage.hunt
    return studies.detection.leak_edits.with_hunt(w, (w.leakage.hunt.seed + 1) % limits.SEED)


def _end(w: Workspace) -> Workspace:
    return studies.detection.leak_edits.without_hunt(w)


class HuntTheLeakView(View):
    """Shows one row of controls at a time: before the hunt, during it, or after the student's answer."""

    def build(self) -> None:
        before = self.top.row(when=lambda w: not w.leakage.hunt)
        before.number("round_s_seed", "looking.leakage.seed", 0, limits.SEED)
        before.edit("start_the_hunt", _start, "primary")
        before.box.addStretch(1)

        during = self.top.row(when=lambda w: w.leakage.hunt and not w.leakage.hunt.answer)
        during.choice("clue", "looking.leakage.clue", CLUES)
        during.choice("your_answer", "looking.leakage.guess", list(PLANTED.items()))
        commit = during.edit("commit", _commit, "primary")
        end = during.edit("end_the_hunt", _end)
        for button in (commit, end):  # level with the lists, not with the titles above them
            during.box.setAlignment(button, Qt.AlignmentFlag.AlignBottom)

        after = self.top.row(when=lambda w: w.leakage.hunt and w.leakage.hunt.answer)
        after.edit("next_round", _next_round, "primary")
        after.edit("end_the_hunt", _end)
        after.box.addStretch(1)

    def choose(self, key: Hashable) -> None:
        """Findings opens at the one that was chosen here."""
        self.document.look("leakage", finding=key)
