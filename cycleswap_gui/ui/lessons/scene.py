"""What the side panel, the slide and the lecturer's screen show, and what their controls can do."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from cycleswap_gui.content.lessons import letter
from cycleswap_gui.ui.core.state import LessonSession
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.workspace import Answer

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.lesson import StepResult


@dataclass(frozen=True)
class Scene:
    session: LessonSession
    answer: Answer | None
    result: "StepResult | None"
    """It is worked out before the reveal, so only the lecturer's screen may show it at once."""
    stale: bool
    """The result is being worked out again, or could not be."""
    hands: tuple[int, ...]
    message: str = ""
    actions: tuple[tuple[str, Action], ...] = ()

    @property
    def revealed(self) -> "StepResult | None":
        return self.result if self.session.revealed else None

    @property
    def place(self) -> str:
        return f"{self.session.index + 1} / {len(self.session.lesson.steps)}"

    @property
    def right(self) -> list[str]:
        """The right choices, with their letters and their share of the hands."""
        marks, total = self.result.right if self.result else (), sum(self.hands)
        return [
            f"✓ {letter(n)}  {choice.text}" + f"  ·  {self.hands[n]} of {total} hands" * bool(total)
            for n, (choice, right) in enumerate(zip(self.session.step.choices, marks, strict=False))
            if right
        ]


class Steering(Protocol):
    def go(self, index: int) -> None: ...
    def forward(self) -> None: ...
    def back(self) -> None: ...
    def reveal(self, choice: str = "") -> None: ...
    def ask_again(self) -> None: ...
    def write(self, text: str) -> None: ...
    def count(self, choice: int, hands: int) -> None: ...
    def show_all(self) -> None: ...
    def flip(self) -> bool: ...
    def leave(self) -> None: ...
