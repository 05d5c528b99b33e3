"""Writing a lesson in the window. It is kept in the workspace, so Undo, saving and recovery cover it."""

import os
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from cycleswap_gui.content import assignments, choices, lessons, views
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.game import Game
from cycleswap_gui.workspace.report import Report
from cycleswap_gui.workspace.settings import Student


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


def handed_out(w: Workspace) -> Workspace:
    """The table, the models and the lesson, with nothing that the lecturer answered, noted or marked."""
    lesson = lessons.own(w)
    assert lesson
    if lesson.assignment:  # the work may have gone on to the solution, so the copy is as an early step has it
        lesson = assignments.for_students(lesson, w)
        shown = (lessons.workspace_for(lesson, step, work=w) for step in lesson.steps)
        w = replace(next((each for each in shown if type(each.source) is type(w.source)), w), reveal=False)
    leakage = replace(w.leakage, rulings=(), hunt=None, tried=())
    w = replace(w, game=Game(), grades=(), leakage=leakage, sentences=lesson.sentences)
    steps = tuple(replace(step, notes="") for step in lesson.steps)
    predicts = any(step.view_id == "models/predict_new_rows" for step in steps)
    w = replace(
        w, student=Student(), answers=(), notes="", report=Report(), new_rows=w.new_rows if predicts else None
    )
    return with_lesson(w, replace(lesson, steps=steps, handed_out=True))
