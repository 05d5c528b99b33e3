"""Writing a lesson in the window. It is kept in the workspace, so Undo, saving and recovery cover it."""

import os
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from cycleswap_gui.content import assignments, catalog, changes, choices, lessons, views
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.workspace import Imported, Selection, Workspace, replace_at
from cycleswap_gui.workspace.game import Game
from cycleswap_gui.workspace.report import Report
from cycleswap_gui.workspace.student import Student


def new_id() -> str:
    """Saved answers refer to it, so it outlasts any change of words."""
    return os.urandom(6).hex()


def with_lesson(w: Workspace, lesson: Lesson) -> Workspace:
    return replace(w, lesson=msgspec.json.encode(lesson).decode() if lesson.steps else "")


def with_steps(w: Workspace, steps: Sequence[Step]) -> Workspace:
    lesson = lessons.own(w) or Lesson("My lesson", (), dataset=lessons.OWN, id=new_id())
    return with_lesson(w, replace(lesson, steps=tuple(steps)))


def steps_of(w: Workspace) -> tuple[Step, ...]:
    return lesson.steps if (lesson := lessons.own(w)) else ()


def screen(w: Workspace, view: str) -> Step:
    """A step with every setting written out, so that later work in the workspace does not change it."""
    if w.metric not in choices.measures_of(w):
        w = replace(w, metric="")
    if w.looking.detail not in choices.details_of(w):
        w = replace_at(w, "looking.detail", "")
    return Step(str(views.title(view)), view=view, set=lessons.settings_of(w), id=new_id())


def new_document(lesson: Lesson, work: Workspace) -> Workspace:
    """A workspace for this lesson. Of `work` it has at most the table and the settings, and none of the marks."""
    base = assignments.base_of(lesson, work)
    personal = tuple(name for name in lessons.NOT_SETTINGS if name != "new_rows")
    base = changes.with_fields_of(base, catalog.lecture(), personal)
    return with_lesson(base, assignments.written_out(lesson, base))


def copy_of(lesson: Lesson, work: Workspace) -> Workspace:
    """With a new id, so that no answer to the original counts for it."""
    return new_document(replace(lesson, id=new_id(), handed_out=False), work)


def is_students_copy(w: Workspace) -> bool:
    """Of an assignment. Its lesson cannot be edited."""
    lesson = assignments.in_work(w)
    return bool(lesson and lesson.handed_out)


def is_blank_copy(w: Workspace) -> bool:
    """Is it a lesson as it was handed out, with nobody's work in it?"""
    lesson = lessons.own(w)
    personal = w.student, w.answers, w.changes, w.notes, w.report, w.game
    return bool(lesson and lesson.handed_out) and personal == (Student(), (), (), "", Report(), Game())


def handed_out(w: Workspace) -> Workspace:
    """The lesson for students, with nothing that anyone has answered, noted or marked.

    The work may have gone on to the solution, so outside the steps the copy is as an early step has it.
    """
    lesson = lessons.own(w)
    assert lesson
    lesson = assignments.for_students(lesson, w) if lesson.assignment else assignments.written_out(lesson, w)
    shown = [lessons.workspace_for(lesson, step, work=w) for step in lesson.steps]
    first = next((each for each in shown if isinstance(each.source, Imported)), shown[0])
    predicts = any(step.view_id == "models/predict_new_rows" for step in lesson.steps)
    copy = replace(
        first,
        reveal=False,
        leakage=replace(first.leakage, rulings=(), hunt=None, tried=()),
        new_rows=w.new_rows if predicts else None,
        looking=Selection(),
    )
    steps = tuple(replace(step, notes="") for step in lesson.steps)
    return with_lesson(copy, replace(lesson, steps=steps, handed_out=True))
