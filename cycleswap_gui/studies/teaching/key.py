"""An assignment's correct answers for one student, and whether an answer is one of them."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from cycleswap_gui.content import lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar
from cycleswap_gui.panel.wording import Cell
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import stages
from cycleswap_gui.studies.teaching import typed_numbers
from cycleswap_gui.studies.teaching.lesson import is_right, right_choices, right_text
from cycleswap_gui.studies.teaching.live_results import LiveResults
from cycleswap_gui.workspace import Answer, Student, Workspace
from cycleswap_gui.workspace.marking import Verdict

EVERY_MODEL = "models/compare"
"""This view shows all models, so its numbers do not depend on which model the app selects."""
TRIAL_IDS = ("1", "2", "3")
"""The made-up students on whose rows a key is tested before it is handed out."""
ROUNDING_ERROR = 1e-9
"""A share of the correct number. Without it, floating point could refuse an answer that is just at the tolerance."""


class Key(NamedTuple):
    """The correct answer to one question, on one student's rows."""

    step: Step
    choices: tuple[bool, ...] = ()
    """For each choice, whether it is correct."""
    number: Bar | None = None
    """Its text is a `Cell`, which carries the number as the screen rounds it."""

    @property
    def text(self) -> str:
        """The correct answer in words."""
        return str(self.number.text) if self.number else right_text(self.step, self.choices)

    def accepts(self, answer: Answer) -> bool:
        """Return whether an answer is correct.

        A number is correct if some reading of it is within the tolerance of the exact result, or of the rounded
        result on screen. So is the screen's own text.
        """
        if self.number is None:
            return is_right(answer, self.step, self.choices)
        shown = self.number.text
        if typed_numbers.tidy(answer.answer) == typed_numbers.tidy(shown):
            return True
        correct = [self.number.value]
        percent = False
        if isinstance(shown, Cell):
            correct.append(shown.value)
            percent = shown.unit.startswith("%")
        readings = typed_numbers.readings(answer.answer, percent)
        return any(self._is_near(given, right) for given in readings for right in correct)

    def _is_near(self, given: float, right: float) -> bool:
        """Return whether a given number is within the step's tolerance of a correct one."""
        size, relative = lessons.tolerance_of(self.step)
        allowed = size * abs(right) / 100 if relative else size
        return abs(given - right) <= allowed + ROUNDING_ERROR * abs(right)

    def verdict(self, answer: Answer) -> Verdict:
        """Mark an answer. One that cannot be read is never called wrong: it is left to the lecturer."""
        if self.accepts(answer):
            return Verdict(True, self.text)
        if self.number is None and answer.choice not in (choice.id for choice in self.step.choices):
            return Verdict(None, self.text, "The answer is not one of the choices.")
        if self.number and typed_numbers.count(answer.answer) > 1:
            return Verdict(None, self.text, "The answer has several numbers.")
        if self.number and not typed_numbers.readings(answer.answer):
            return Verdict(None, self.text, "The answer could not be read as a number.")
        return Verdict(False, self.text)


def workspace_of(lesson: Lesson, step: Step, work: Workspace, student_id: str) -> Workspace:
    """Return the workspace that a step starts from for this student. `work` is the lecturer's."""
    return lessons.workspace_for(lesson, step, replace(work, student=Student(id=student_id)), work)


def key_of(step: Step, w: Workspace, progress: Progress) -> Key:
    """Return a step's correct answer on the workspace `w`, or raise a `UserError` if it has none there."""
    key = _key_without_leak_scan(step, w, progress)
    if key is None:
        key = _key_from(step, LiveResults(w, step.view_id, progress))
    if key.number is None:
        if not any(key.choices):
            raise UserError("None of its choices is correct.")
    elif not math.isfinite(key.number.value):
        raise UserError("Its result is not a number.")
    return key


def _key_from(step: Step, results: LiveResults) -> Key:
    """Return the key that follows from these live results."""
    choices = right_choices(step, results)
    return Key(step, choices, results.of(str(step.number)) if step.number else None)


def _key_without_leak_scan(step: Step, w: Workspace, progress: Progress) -> Key | None:
    """Return the key without waiting for the leak scan, or None if the scan could change it.

    The scan takes longer than the fits, and changes no number. But where no model is selected, it can change
    which one a view shows. And a lesson can name a table's row by words that include its leak label.
    """
    results = LiveResults(stages.without_the_scan(w), step.view_id, progress)
    try:
        key = _key_from(step, results)
    except UserError:
        return None
    view_chooses_model = w.looking.model < 0 and step.view_id != EVERY_MODEL
    return None if results.read_the_view and view_chooses_model else key


def try_out(lesson: Lesson, work: Workspace, progress: Progress) -> None:
    """Calculate every key on three students' rows, and raise a `UserError` that names a step whose key fails.

    So a key that works only on the lecturer's rows is found before the class has the assignment.
    """
    for student_id in TRIAL_IDS:
        for number, step in enumerate(lesson.steps, 1):
            with lessons.naming_mistakes(lesson.title, number, step):
                if step.has_key:
                    key_of(step, workspace_of(lesson, step, work, student_id), progress)
