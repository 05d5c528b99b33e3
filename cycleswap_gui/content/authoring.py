"""Writing a lesson in the window. It is kept in the workspace, so Undo, saving and recovery cover it."""

import os
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from cycleswap_gui.content import assignments, catalog, changes, choices, lessons, set_up, views
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.workspace import Imported, Selection, Workspace, replace_at
from cycleswap_gui.workspace.game import Game
from cycleswap_gui.workspace.report import Report
from cycleswap_gui.workspace.student import Student


def new_id() -> str:
    """Return a random id for a lesson, a step or a choice. Saved answers refer to it, so the words can change."""
    return os.urandom(6).hex()


def with_lesson(w: Workspace, lesson: Lesson) -> Workspace:
    """Return the workspace with this as its own lesson. A lesson with no steps is removed."""
    return replace(w, lesson=msgspec.json.encode(lesson).decode() if lesson.steps else "")


def with_steps(w: Workspace, steps: Sequence[Step]) -> Workspace:
    """Return the workspace with these steps in its lesson. The first step starts a lesson on the user's own data."""
    lesson = lessons.own(w) or Lesson("My lesson", (), dataset=lessons.OWN, id=new_id())
    return with_lesson(w, replace(lesson, steps=tuple(steps)))


def steps_of(w: Workspace) -> tuple[Step, ...]:
    """Return the steps of the workspace's own lesson, or none if it has no lesson."""
    lesson = lessons.own(w)
    return lesson.steps if lesson else ()


def screen(w: Workspace, view: str) -> Step:
    """Return a step that shows this view as it is now.

    Every setting is written out, so that later work in the workspace does not change the step. A metric or a
    detail that is left over from another target is dropped, since a lesson with it would be refused.
    """
    if w.metric not in choices.measures_of(w):
        w = replace(w, metric="")
    if w.looking.detail not in choices.details_of(w):
        w = replace_at(w, "looking.detail", "")
    return Step(str(views.title(view)), view=view, set=lessons.settings_of(w), id=new_id())


def new_document(lesson: Lesson, work: Workspace) -> Workspace:
    """Return a workspace for this lesson. Of `work` it has at most the table and the settings, and none of the marks."""
    base = assignments.base_of(lesson, work)
    personal = tuple(name for name in set_up.NOT_SETTINGS if name != "new_rows")
    base = changes.with_fields_of(base, catalog.lecture(), personal)
    return with_lesson(base, assignments.written_out(lesson, base))


def copy_of(lesson: Lesson, work: Workspace) -> Workspace:
    """Return a workspace with a copy of the lesson. It has a new id, so that no answer to the original counts for it."""
    return new_document(replace(lesson, id=new_id(), handed_out=False), work)


def is_students_copy(w: Workspace) -> bool:
    """Return whether this is the students' copy of an assignment. Its lesson cannot be edited."""
    lesson = assignments.in_work(w)
    return bool(lesson and lesson.handed_out)


def is_blank_copy(w: Workspace) -> bool:
    """Return whether this is a lesson as it was handed out, with nobody's work in it."""
    lesson = lessons.own(w)
    if lesson is None or not lesson.handed_out:
        return False
    if w.answers or w.changes or w.notes:
        return False
    return w.student == Student() and w.report == Report() and w.game == Game()


def handed_out(w: Workspace) -> Workspace:
    """Return the workspace for students, with nothing that anyone has answered, noted or marked.

    The lecturer's work may have gone on to the solution. So outside its steps, the copy has the settings of the
    first step on the opened table, or else of the first step. It has a table to predict only if a step shows one.
    """
    lesson = lessons.own(w)
    assert lesson
    lesson = assignments.for_students(lesson, w) if lesson.assignment else assignments.written_out(lesson, w)
    screens = [lessons.workspace_for(lesson, step, work=w) for step in lesson.steps]
    first = next((shown for shown in screens if isinstance(shown.source, Imported)), screens[0])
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
