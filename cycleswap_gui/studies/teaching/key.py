"""An assignment's right answers for one student, and whether an answer is one of them."""

import math
import re
from typing import NamedTuple

from msgspec.structs import replace

from cycleswap_gui.content import lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.engine.importing.numbers import parse_number
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import marks
from cycleswap_gui.studies.teaching.facts import Facts
from cycleswap_gui.studies.teaching.lesson import is_right, right_choices, right_text
from cycleswap_gui.workspace import Answer, Student, Workspace

EVERY_MODEL = "models/compare"
TRIAL_IDS = ("1", "2", "3")
_NAME = re.compile(r".*(?:[=:：＝≈]|\bis )")
"""Before the number in "R2 = 0.88"."""


def readings(typed: str, percent: bool = False) -> list[float]:
    """What the text can mean, the likeliest first: 1,250 has two readings, and 88% is also 0.88.

    With `percent` a percentage is asked for, so 0.19 can be 19.
    """
    found = parse_number(_NAME.sub("", typed.strip()[:200]).replace("。", ".").replace("，", ","))
    if found is None or found.is_range:
        return []
    scale = 0.01 if found.unit == "%" else 100 if percent else 1
    values = [each for each in (found.point, found.comma) if math.isfinite(each)]
    return list(dict.fromkeys([*values, *(scale * each for each in values)]))


class Key(NamedTuple):
    step: Step
    choices: tuple[bool, ...] = ()
    number: Bar | None = None

    @property
    def text(self) -> str:
        return self.number.text if self.number else right_text(self.step, self.choices)

    def accepts(self, answer: Answer) -> bool:
        """A number may be near the exact result, or near the rounded one that the screen shows."""
        if self.number is None:
            return is_right(answer, self.step, self.choices)
        exact, shown = self.number.value, readings(self.number.text)[:1]
        size, relative = lessons.tolerance_of(self.step)
        return any(
            abs(given - right) <= size * (abs(right) / 100 if relative else 1) + 1e-9 * abs(right)
            for given in readings(answer.answer, self.number.text.endswith("%"))
            for right in (exact, *shown)
        )


def workspace_of(lesson: Lesson, step: Step, work: Workspace, student_id: str) -> Workspace:
    return lessons.workspace_for(lesson, step, replace(work, student=Student(id=student_id)), work)


def key_of(step: Step, w: Workspace, progress: Progress) -> Key:
    """The leak scan takes longer than the fits, and changes no number. So it runs only where it may choose the model."""

    def work() -> tuple[Key, bool]:
        facts = Facts(w, step.view_id, progress)
        key = Key(step, right_choices(step, facts), facts.of(str(step.number)) if step.number else None)
        return key, facts.read_the_view and w.looking.model < 0 and step.view_id != EVERY_MODEL

    try:
        key, again = marks.drafted(work)
    except UserError:  # the name of a row can hold its leak mark
        again = True
    key = work()[0] if again else key
    if not (math.isfinite(key.number.value) if key.number else any(key.choices)):
        raise UserError("Its result is not a number." if key.number else "None of its choices is correct.")
    return key


def try_out(lesson: Lesson, work: Workspace, progress: Progress) -> None:
    """On some students' rows, so that a key which holds only on the lecturer's is found before the class has it."""
    for student_id in TRIAL_IDS:
        for number, step in enumerate(lesson.steps, 1):
            with lessons.naming_mistakes(lesson.title, number, step):
                if step.has_key:
                    key_of(step, workspace_of(lesson, step, work, student_id), progress)
