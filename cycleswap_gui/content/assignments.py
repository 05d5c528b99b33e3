"""An assignment's two forms: the lecturer's, with the key, and the students' copy. docs/assignments.md describes them."""

import msgspec
from msgspec.structs import replace

from cycleswap_gui.content import catalog, lessons
from cycleswap_gui.content.lessons import Choice, Lesson, Step
from cycleswap_gui.workspace import Workspace

EXAMPLE = "example"


def for_students(lesson: Lesson, work: Workspace) -> Lesson:
    """Only what is named here reaches a student, so the copy is the same whatever the key is.

    Every setting is written out, so that a student's own changes to the work cannot reach a step.
    """

    def asked(step: Step) -> Step:
        return Step(
            step.title,
            step.text,
            step.view,
            step.dataset,
            lessons.settings_of(lessons.workspace_for(lesson, step, work=work)),
            id=step.id,
            point=step.point,
            question=step.question,
            choices=tuple(Choice(choice.text, id=choice.id) for choice in step.choices),
            cover=False,
            figure="" if step.bars else step.figure,
            number=lessons.UNTOLD * bool(step.number),
            points=step.points,
        )

    if lesson.handed_out:
        return lesson
    return replace(lesson, steps=tuple(map(asked, lesson.steps)), handed_out=True)


def base_of(lesson: Lesson, work: Workspace) -> Workspace:
    """The workspace to keep a lesson file in. It has the user's table only if the lesson needs it."""
    return (
        work if lessons.needs_work(lesson) else catalog.card(lesson.steps[0].dataset or lesson.dataset).preset
    )


def in_work(w: Workspace) -> Lesson | None:
    """The workspace's assignment, in either form."""
    return lesson if (lesson := lessons.own(w)) and lesson.assignment else None


def set_up(w: Workspace, view: str) -> str:
    """What is on screen, as a step that would bring it back."""
    return msgspec.json.encode({"title": "", "view": view, "set": lessons.settings_of(w)}).decode()
