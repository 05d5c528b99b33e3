"""What the side panel, the slide and the lecturer's screen show, and what their controls can do."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from cycleswap_gui.content.lessons import letter
from cycleswap_gui.ui.core.state import LessonSession
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.workspace import Answer

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.lesson import StepResult


class Message(NamedTuple):
    """A sentence for the user, with a label and an action for each thing that they can do about it."""

    text: str = ""
    actions: tuple[tuple[str, Action], ...] = ()


@dataclass(frozen=True)
class Scene:
    """A lesson at one moment."""

    session: LessonSession
    answer: Answer | None
    """The student's answer to this step, if one is on record."""
    result: "StepResult | None"
    """It is calculated before the reveal, so only the lecturer's screen may show it at once."""
    stale: bool
    """The result is being calculated again, or could not be."""
    hands: tuple[int, ...]
    """For each choice, how many in the class chose it."""
    blank: bool
    """The lecturer has made the slide black."""
    message: str
    actions: tuple[tuple[str, Action], ...]

    @property
    def revealed(self) -> "StepResult | None":
        """The result, once students may see it."""
        return self.result if self.session.revealed else None

    @property
    def place(self) -> str:
        """The step's number among all, as in "3 / 15"."""
        return f"{self.session.index + 1} / {len(self.session.lesson.steps)}"

    @property
    def right(self) -> list[str]:
        """A line for each correct choice, with its letter and its share of the hands."""
        right = self.result.right if self.result else ()
        total = sum(self.hands)
        lines = []
        for index, (choice, is_right) in enumerate(zip(self.session.step.choices, right, strict=False)):
            if is_right and total:
                lines.append(f"✓ {letter(index)}  {choice.text}  ·  {self.hands[index]} of {total} hands")
            elif is_right:
                lines.append(f"✓ {letter(index)}  {choice.text}")
        return lines


def step_key(session: LessonSession) -> tuple[int, int]:
    """Return a value that changes when another step, or another lesson, comes on screen."""
    return id(session.lesson), session.index


def is_last_step(session: LessonSession) -> bool:
    """Return whether no step comes after the one on screen."""
    return session.index + 1 == len(session.lesson.steps)


class Steering(Protocol):
    """What a control of a lesson can ask for. `Guide` does it, and describes it in full."""

    def go(self, index: int) -> None:
        """Go to the step with this index."""

    def forward(self) -> None:
        """Reveal the answer, or go to the next step."""

    def back(self) -> None:
        """Hide the answer on a slide, or go to the step before."""

    def ask_again(self) -> None:
        """Hide the answer."""

    def write(self, text: str) -> None:
        """Record a written answer."""

    def count(self, choice: int, hands: int) -> None:
        """Record the number of hands for a choice."""

    def show_all(self) -> None:
        """Switch between the step's one figure and its whole view."""

    def flip(self) -> bool:
        """Switch between the slide and the full app."""

    def leave(self) -> None:
        """End the lesson."""
