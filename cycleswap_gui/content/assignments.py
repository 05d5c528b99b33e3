"""An assignment's two forms: the lecturer's, with the key, and the students' copy. docs/assignments.md describes them."""

from contextlib import suppress

import msgspec
from msgspec.structs import replace

from cycleswap_gui.content import catalog, lessons, own_rows
from cycleswap_gui.content.lessons import Choice, Lesson, Step
from cycleswap_gui.panel import wording
from cycleswap_gui.workspace import Answer, Workspace
from cycleswap_gui.workspace.marking import HandIn
from cycleswap_gui.workspace.report import Report

EXAMPLE = "example"


def written_out(lesson: Lesson, work: Workspace) -> Lesson:
    """With every setting in each step, so that later changes to the work cannot reach one."""

    def whole(step: Step) -> Step:
        settings = lessons.settings_of(lessons.workspace_for(lesson, step, work=work))
        return replace(step, set=settings, models=(), add=(), select="")

    return replace(lesson, steps=tuple(map(whole, lesson.steps)))


def for_students(lesson: Lesson, work: Workspace) -> Lesson:
    """Only what is named here reaches a student, so the copy is the same whatever the key is."""

    def asked(step: Step) -> Step:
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
            number=lessons.UNTOLD * bool(step.number),
            report=step.report,
            points=step.points,
        )

    if lesson.handed_out:
        return lesson
    steps = (asked(step) for step in written_out(lesson, work).steps)
    return replace(lesson, steps=tuple(steps), handed_out=True)


def base_of(lesson: Lesson, work: Workspace) -> Workspace:
    """The workspace to keep a lesson file in. It has the user's table only if the lesson needs it."""
    return (
        work if lessons.needs_work(lesson) else catalog.card(lesson.steps[0].dataset or lesson.dataset).preset
    )


def in_work(w: Workspace) -> Lesson | None:
    """The workspace's assignment, in either form."""
    return lesson if (lesson := lessons.own(w)) and lesson.assignment else None


def is_lecturers(w: Workspace) -> bool:
    """Has the workspace an assignment with its key?"""
    return bool((lesson := in_work(w)) and not lesson.handed_out)


def set_up(w: Workspace, view: str) -> str:
    """What is on screen, as a step that would bring it back."""
    return msgspec.json.encode({"title": "", "view": view, "set": lessons.settings_of(w)}).decode()


def _about_questions(numbers: list[int], one: str, many: str, rest: str) -> str:
    """A sentence about some questions, or nothing. `one` and `many` are its verb's two forms."""
    if not numbers:
        return ""
    listed = wording.joined(list(map(str, numbers)), 12)
    return f"Question {listed} {one} {rest}" if len(numbers) == 1 else f"Questions {listed} {many} {rest}"


def words_of(report: Report) -> str:
    """All that the student wrote in a report, in the order of its pages."""
    parts = [report.title, report.purpose, report.conclusion]
    for section in report.sections:
        parts += [section.heading, section.comment]
    return "\n\n".join(filter(None, map(str.strip, parts)))


def answers_to(lesson: Lesson, work: Workspace | HandIn) -> dict[str, Answer]:
    """By their steps' ids, without blank ones. Where a step asks for the report, its words are the answer."""
    answers = {each.step: each for each in work.answers if each.lesson == lesson.id}
    for step in lesson.steps:
        if step.report:
            answers[step.id] = Answer(lesson.id, step.id, step.question, words_of(work.report))
    return {id: answer for id, answer in answers.items() if answer.answer.strip()}


def unanswered(lesson: Lesson, w: Workspace) -> str:
    done = answers_to(lesson, w)
    numbers = [number for number, step in lesson.questions if step.id not in done]
    return _about_questions(numbers, "has", "have", "no answer yet.")


def is_on_other_rows(answer: Answer, student_id: str) -> bool:
    """After a change of the seed or of the ID, or in a classmate's file."""
    with suppress(msgspec.MsgspecError, KeyError, TypeError, RecursionError):
        seed = msgspec.json.decode(answer.set_up)["set"]["source"]["seed"]
        return bool(seed != own_rows.seed_of(answer.lesson, student_id))
    return False


def on_other_rows(lesson: Lesson, work: Workspace | HandIn) -> str:
    answers = answers_to(lesson, work)
    numbers = [
        number
        for number, step in lesson.questions
        if step.number and step.id in answers and is_on_other_rows(answers[step.id], work.student.id)
    ]
    return _about_questions(numbers, "was", "were", "answered on other rows than this ID gives.")
