"""A lesson, its steps and their choices. Each field is a key of a lesson file."""

import re
from string import ascii_uppercase
from typing import Annotated, Any

import msgspec
from msgspec.structs import force_setattr

from cycleswap_gui import limits
from cycleswap_gui.content import catalog, views
from cycleswap_gui.panel.figures import Tone
from cycleswap_gui.workspace import Frozen

OWN = "own"
"""In place of a built-in data set: the user's own work, with its table and models."""
NO_FIGURE = "none"
"""In place of a figure's id: the slide has no figure."""
UNTOLD = "?"
"""In place of the correct number, in the students' copy of an assignment."""
OTHERWISE = "otherwise"
"""In place of a choice's condition: it is correct when no other choice is."""
MOST_CONTROLS = 2
"""On one slide, where they share a row."""
_TOLERANCE = re.compile(r"\s*(?P<size>\d*\.?\d+(?:e-\d+)?)\s*(?P<percent>%?)\s*")


class _Named(Frozen, frozen=True, kw_only=True):
    """A part of a lesson that saved answers refer to. The first field of a subclass holds its words."""

    id: str = ""
    """What a saved answer refers to. With one, the words can change; with none, the words are the id."""

    def __post_init__(self) -> None:
        """Use the words as the id, if none was given."""
        if not self.id:
            force_setattr(self, "id", getattr(self, self.__struct_fields__[0]))


class Choice(_Named, frozen=True):
    """One answer that a student can choose."""

    text: str
    right: bool | str = False
    """True, False, "otherwise", or a condition on live results."""
    feedback: str = ""


class LiveBar(Frozen, frozen=True):
    """One bar of a chart that a step makes from live results."""

    label: str
    value: str
    """One live result."""
    tone: Tone | None = None


class Step(_Named, frozen=True):
    """One screen of a lesson: a view with its settings, some words, and perhaps a question."""

    title: str
    text: str = ""
    view: str = ""
    dataset: str = ""
    """Another data set than the lesson's, for this step."""
    set: dict[str, Any] = msgspec.field(default_factory=dict)
    """Settings of the workspace, nested as in its file."""
    models: tuple[str, ...] = ()
    """The names of the data set's models to keep. With none, all are kept."""
    add: tuple[dict[str, Any], ...] = ()
    """More models, each as the fields of a `Recipe`."""
    select: str = ""
    """The name of the model to select."""
    point: str = ""
    """The control, or the figure as in "figure 2", that gets a ring."""
    question: str = ""
    choices: tuple[Choice, ...] = ()
    cover: bool = True
    """A step with choices hides its view until the answer is revealed."""
    explain: str = ""
    headline: str = ""
    figure: str = ""
    """The id of the view's one figure to show or, with `bars`, their title."""
    bars: tuple[LiveBar, ...] = ()
    controls: Annotated[tuple[str, ...], msgspec.Meta(max_length=MOST_CONTROLS)] = ()
    """The controls for the slide, by their labels or ids."""
    holds: str = ""
    """A condition that the headline, the explanation and the feedback assume."""
    notes: str = ""
    """For the lecturer alone."""
    review: bool = False
    """The step shows a score, and the correct answers of the lesson's questions."""
    number: str | float = ""
    """In an assignment, the correct number: one live result, or a fixed number."""
    tolerance: str | float = "1%"
    """How far an answer may be from the correct number: an amount, or a percentage of that number."""
    report: bool = False
    """In an assignment, the answer is the student's report, as the Report tab shows it in this step."""
    points: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 1

    def __post_init__(self) -> None:
        """Keep a fixed correct number as text, so that a correct number of 0 does not look like having none."""
        _Named.__post_init__(self)
        if not isinstance(self.number, str):
            force_setattr(self, "number", f"{self.number:.12f}".rstrip("0").rstrip("."))

    @property
    def has_key(self) -> bool:
        """Can the app mark its answer?"""
        return bool(self.choices or self.number)

    @property
    def view_id(self) -> str:
        return views.id_of(self.view)

    @property
    def narrows(self) -> bool:
        """Does it name the one figure to show?"""
        return bool(self.bars) or self.figure not in ("", NO_FIGURE)

    @property
    def pictured(self) -> bool:
        """Does its slide have a figure?"""
        return self.review or (bool(self.view) and self.figure != NO_FIGURE)

    @property
    def slide_controls(self) -> tuple[str, ...]:
        """The controls on its slide: those that it names or, failing that, the one that it points at."""
        if self.controls:
            return self.controls
        if self.point and self.pictured and not self.point.startswith("figure "):
            return (self.point,)
        return ()

    @property
    def covered(self) -> str:
        """The id of the view to hide until the answer is revealed; "" if nothing is hidden."""
        return self.view_id if self.choices and self.cover else ""

    @property
    def waits(self) -> bool:
        """Is there anything to hold back until the student has answered?"""
        return any(choice.right for choice in self.choices) or bool(self.question and self.explain)


class Lesson(_Named, frozen=True):
    """A lesson or an assignment."""

    title: str
    steps: Annotated[tuple[Step, ...], msgspec.Meta(min_length=1)] = msgspec.field(name="step")
    minutes: int = 0
    dataset: str = catalog.LECTURE
    handed_out: bool = False
    """Opening the workspace that holds it starts it."""
    assignment: bool = False
    """Each student has their own rows, and the lecturer marks the answers."""
    rows: Annotated[int, msgspec.Meta(ge=0, le=limits.ROWS)] = 0
    """For each student; 0 is the usual number."""
    sentences: bool = True
    """False hides the sentences that interpret a result, so that students must do that themselves."""
    columns: tuple[str, ...] = ()
    """Columns of the table that students get although no step uses them."""
    all_rows: bool = False
    """Students also get the rows that every step leaves out."""

    @property
    def questions(self) -> list[tuple[int, Step]]:
        """Each step that asks something, with its number."""
        return [(number, step) for number, step in enumerate(self.steps, 1) if step.question.strip()]

    @property
    def points(self) -> float:
        """The points of all its questions together."""
        return sum(step.points for _, step in self.questions)

    def dataset_of(self, step: Step) -> str:
        """Return the name of the data set that a step uses, or `OWN`."""
        return step.dataset or self.dataset


def needs_work(lesson: Lesson) -> bool:
    """Return whether any step starts from the user's own table and models."""
    return any(lesson.dataset_of(step) == OWN for step in lesson.steps)


def tolerance_of(step: Step) -> tuple[float, bool]:
    """Return the size of a step's tolerance, and whether that is a percentage of the correct number."""
    found = _TOLERANCE.fullmatch(str(step.tolerance))
    if not found:
        raise ValueError(
            f"the tolerance “{step.tolerance}” is not a number such as 0.5, or a share such as 1%"
        )
    return float(found["size"]), bool(found["percent"])


def letter(choice: int) -> str:
    """Return the letter of the choice at this index: A for 0. Choices after Z have none."""
    return ascii_uppercase[choice : choice + 1]
