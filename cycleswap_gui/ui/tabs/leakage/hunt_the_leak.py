"""Practice: find a planted leak before the detector says what it is."""

from collections.abc import Hashable

from PySide6.QtCore import Qt

from cycleswap_gui import limits, studies
from cycleswap_gui.ui.view import View
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.leakage import PLANTED

CLUES = [("texts", "Texts"), ("words", "Strongest words"), ("columns", "Columns"), ("rows", "Sorted rows")]


def _next_round(w: Workspace) -> Workspace:
    assert w.leakage.hunt
    return studies.detection.leak_edits.with_hunt(w, (w.leakage.hunt.seed + 1) % limits.SEED)


class HuntTheLeakView(View):
    def build(self) -> None:
        before = self.top.row(when=lambda w: not w.leakage.hunt)
        before.number("round_s_seed", "looking.leakage.seed", 0, limits.SEED)
        before.edit(
            "start_the_hunt",
            lambda w: studies.detection.leak_edits.with_hunt(w, w.looking.leakage.seed),
            "primary",
        )
        before.box.addStretch(1)

        during = self.top.row(when=lambda w: w.leakage.hunt and not w.leakage.hunt.answer)
        during.choice("clue", "looking.leakage.clue", CLUES)
        during.choice("your_answer", "looking.leakage.guess", list(PLANTED.items()))
        commit = during.edit(
            "commit", lambda w: replace_at(w, "leakage.hunt.answer", w.looking.leakage.guess), "primary"
        )

        after = self.top.row(when=lambda w: w.leakage.hunt and w.leakage.hunt.answer)
        after.edit("next_round", _next_round, "primary")
        ends = [
            row.edit("end_the_hunt", lambda w: studies.detection.leak_edits.without_hunt(w))
            for row in (during, after)
        ]
        after.box.addStretch(1)
        for button in (commit, ends[0]):
            during.box.setAlignment(button, Qt.AlignmentFlag.AlignBottom)

    def choose(self, key: Hashable) -> None:
        """Findings opens at the one that was chosen here."""
        self.document.look("leakage", finding=key)
