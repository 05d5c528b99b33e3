"""An assignment's two forms: the lecturer's, with the key, and the students' copy. And a student's answers to it.

docs/reference/assignments.md describes them.
"""

import msgspec
from msgspec.structs import replace

from cycleswap_gui.content import catalog, lessons, own_rows
from cycleswap_gui.content.lessons import Choice, Lesson, Step
from cycleswap_gui.panel import wording
from cycleswap_gui.workspace import Answer, Workspace
from cycleswap_gui.workspace.marking import HandIn
from cycleswap_gui.workspace.report import Report

EXAMPLE = "example"
"""The name of the built-in assignment."""
MOST_QUESTIONS_LISTED = 12
"""In one sentence about questions."""


def written_out(lesson: Lesson, work: Workspace) -> Lesson:
    """Return the lesson with every setting in each step, so that later changes to the work cannot reach one."""
    steps = (
        lessons.with_all_settings(step, lessons.workspace_for(lesson, step, work=work))
        for step in lesson.steps
    )
    return replace(lesson, steps=tuple(steps))


def for_students(lesson: Lesson, work: Workspace) -> Lesson:
    """Return the students' copy of an assignment, which has no key."""
    if lesson.handed_out:
        return lesson
    steps = (_without_key(step) for step in written_out(lesson, work).steps)
    return replace(lesson, steps=tuple(steps), handed_out=True)


def _without_key(step: Step) -> Step:
    """Return a step with no correct answer, tolerance, feedback, headline, explanation, bars or notes.

    Only what is named here reaches a student, so the copy is the same whatever the key is.
    """
    return Step(
        step.title,
        step.text,
        step.view,
        step.dataset,
        step.set,
        id=step.id,
        point=step.point,
        question=step.question,
        choices=tuple(Choice(choice.text, id=choice.id) for choice in step.choices),
        cover=False,
        figure="" if step.bars else step.figure,
        number=lessons.UNTOLD if step.number else "",
        report=step.report,
        points=step.points,
    )


def base_of(lesson: Lesson, work: Workspace) -> Workspace:
    """Return the workspace to keep a lesson file in. It has the user's table only if the lesson needs it."""
    if lessons.needs_work(lesson):
        return work
    return catalog.card(lesson.dataset_of(lesson.steps[0])).preset


def in_work(w: Workspace) -> Lesson | None:
    """Return the workspace's assignment, in either form, if it has one."""
    lesson = lessons.own(w)
    return lesson if lesson and lesson.assignment else None


def is_lecturers(w: Workspace) -> bool:
    """Return whether the workspace has an assignment with its key."""
    lesson = in_work(w)
    return lesson is not None and not lesson.handed_out


def set_up(w: Workspace, view: str) -> str:
    """Return what is on screen, as the JSON of a step that would bring it back. It is saved with each answer."""
    return msgspec.json.encode({"title": "", "view": view, "set": lessons.settings_of(w)}).decode()


def words_of(report: Report) -> str:
    """Return all that the student wrote in a report, in the order of its pages."""
    parts = [report.title, report.purpose, report.conclusion]
    for section in report.sections:
        parts += [section.heading, section.comment]
    return "\n\n".join(part.strip() for part in parts if part.strip())


def answers_to(lesson: Lesson, work: Workspace | HandIn) -> dict[str, Answer]:
    """Return a student's answers by their steps' ids, without blank ones.

    Where a step asks for the report, the report's words are the answer.
    """
    answers = {answer.step: answer for answer in work.answers if answer.lesson == lesson.id}
    for step in lesson.steps:
        if step.report:
            answers[step.id] = Answer(lesson.id, step.id, step.question, words_of(work.report))
    return {id: answer for id, answer in answers.items() if answer.answer.strip()}


def unanswered(lesson: Lesson, w: Workspace) -> str:
    """Return a sentence that lists the steps whose question has no answer; "" if there are none."""
    answers = answers_to(lesson, w)
    numbers = [number for number, step in lesson.questions if step.id not in answers]
    if not numbers:
        return ""
    if len(numbers) == 1:
        return f"Step {numbers[0]} has no answer yet."
    return f"Steps {_listed(numbers)} have no answer yet."


def is_on_other_rows(answer: Answer, student_id: str) -> bool:
    """Return whether an answer was given with another seed than this ID gives.

    That happens after a change of the seed or of the ID, or in a classmate's file. An answer whose saved
    settings cannot be read does not count as such.
    """
    try:
        seed = msgspec.json.decode(answer.set_up)["set"]["source"]["seed"]
    except (msgspec.MsgspecError, KeyError, TypeError, RecursionError):
        return False
    return bool(seed != own_rows.seed_of(answer.lesson, student_id))


def on_other_rows(lesson: Lesson, work: Workspace | HandIn) -> str:
    """Return a sentence that lists the questions whose number was found on other rows; "" if there are none."""
    answers = answers_to(lesson, work)
    numbers = [
        number
        for number, step in lesson.questions
        if step.number and step.id in answers and is_on_other_rows(answers[step.id], work.student.id)
    ]
    if not numbers:
        return ""
    if len(numbers) == 1:
        return f"Question {numbers[0]} was answered on other rows than this ID gives."
    return f"Questions {_listed(numbers)} were answered on other rows than this ID gives."


def _listed(numbers: list[int]) -> str:
    """Return questions' numbers as words of a sentence, such as "2, 3 and 5"."""
    return wording.joined([str(number) for number in numbers], MOST_QUESTIONS_LISTED)
