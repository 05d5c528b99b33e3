"""An assignment's right answers for one student, and whether an answer is one of them."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from cycleswap_gui.content import lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar
from cycleswap_gui.panel.wording import Cell
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import leak_labels
from cycleswap_gui.studies.teaching import typed_numbers
from cycleswap_gui.studies.teaching.facts import Facts
from cycleswap_gui.studies.teaching.lesson import is_right, right_choices, right_text
from cycleswap_gui.workspace import Answer, Student, Workspace
from cycleswap_gui.workspace.marking import Verdict

EVERY_MODEL = "models/compare"
TRIAL_IDS = ("1", "2", "3")
ROUNDING_ERROR = 1e-9


class Key(NamedTuple):
    step: Step
    choices: tuple[bool, ...] = ()
    number: Bar | None = None
    """Its text is a `Cell`, which carries the number as the screen rounds it."""

    @property
    def text(self) -> str:
        return str(self.number.text) if self.number else right_text(self.step, self.choices)

    def accepts(self, answer: Answer) -> bool:
        """A number may be near the exact result, or near the rounded one that the screen shows."""
        if self.number is None:
            return is_right(answer, self.step, self.choices)
        shown, correct, percent = self.number.text, [self.number.value], False
        if typed_numbers.tidy(answer.answer) == typed_numbers.tidy(shown):
            return True
        if isinstance(shown, Cell):
            correct.append(shown.value)
            percent = shown.unit.startswith("%")
        given = typed_numbers.readings(answer.answer, percent)
        return any(self._is_near(each, right) for each in given for right in correct)

    def _is_near(self, given: float, right: float) -> bool:
        size, relative = lessons.tolerance_of(self.step)
        allowed = size * abs(right) / 100 if relative else size
        return abs(given - right) <= allowed + ROUNDING_ERROR * abs(right)

    def verdict(self, answer: Answer) -> Verdict:
        """An answer that cannot be read is never called wrong."""
        if self.accepts(answer):
            return Verdict(True, self.text)
        if self.number is None and answer.choice not in (each.id for each in self.step.choices):
            return Verdict(None, self.text, "The answer is not one of the choices.")
        if self.number and typed_numbers.count(answer.answer) > 1:
            return Verdict(None, self.text, "The answer has several numbers.")
        if self.number and not typed_numbers.readings(answer.answer):
            return Verdict(None, self.text, "The answer could not be read as a number.")
        return Verdict(False, self.text)


def workspace_of(lesson: Lesson, step: Step, work: Workspace, student_id: str) -> Workspace:
    return lessons.workspace_for(lesson, step, replace(work, student=Student(id=student_id)), work)


def key_of(step: Step, w: Workspace, progress: Progress) -> Key:
    """The leak scan takes longer than the fits, and changes no number. So it runs only where it may choose the model."""

    def work() -> tuple[Key, bool]:
        facts = Facts(w, step.view_id, progress)
        key = Key(step, right_choices(step, facts), facts.of(str(step.number)) if step.number else None)
        return key, facts.read_the_view and w.looking.model < 0 and step.view_id != EVERY_MODEL

    try:
        key, again = leak_labels.drafted(work)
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
