"""Moves through a lesson, each from one `State` to the next."""

from dataclasses import replace

from msgspec import structs

from cycleswap_gui.content import assignments, changes, lessons
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.ui.core.state import OF_THE_STUDENT, PERSONAL, LessonSession, Mode, State
from cycleswap_gui.workspace import Answer, Generated, Workspace, replace_at


def answer_at(w: Workspace, session: LessonSession) -> Answer | None:
    return next((a for a in w.answers if (a.lesson, a.step) == (session.lesson.id, session.step.id)), None)


def new_answer(session: LessonSession, given: str, revealed: bool) -> Answer:
    """`given` is a choice's id, or the student's own words. A choice that was revealed is never right."""
    lesson, step = session.lesson, session.step
    text, choice = next(((c.text, c.id) for c in step.choices if c.id == given), (given, ""))
    right = False if revealed and step.choices else None
    return Answer(lesson.id, step.id, step.question, text, right, choice, lesson.title, revealed)


def with_answer(w: Workspace, session: LessonSession, new: Answer | None) -> Workspace:
    old = answer_at(w, session)
    answers = [new if each is old else each for each in w.answers] if old else [*w.answers, new]
    return replace_at(w, "answers", tuple(filter(None, answers)))


def opened(state: State, projected: bool) -> State:
    """A step is covered until it is revealed. At a desk, so is one whose answer is on record."""
    session = state.session
    assert session
    answered = not projected and bool(session.step.choices and answer_at(state.workspace, session))
    revealed = answered or not session.step.waits or session.index in session.shown
    return replace(state, session=replace(session, revealed=revealed))


def _document(state: State) -> Workspace:
    """With the selection that it had before any lesson."""
    return structs.replace(
        state.own, looking=(state.session.kept if state.session else state.workspace).looking
    )


def started(state: State, lesson: Lesson, index: int, mode: Mode) -> State:
    own = _document(state)
    lesson = assignments.for_students(lesson, own) if lesson.assignment else lesson
    now = changes.with_fields_of(state.workspace, own, PERSONAL)
    return _entered(LessonSession(lesson, index, mode, own, own, own), now)


def tried(state: State, lesson: Lesson, index: int, work: Workspace) -> State:
    """A lecturer's trial of what a student has: `work` is the students' copy, with that student's ID and words."""
    own = _document(state)
    now = changes.with_fields_of(own, work, OF_THE_STUDENT)
    return _entered(LessonSession(lesson, index, "trial", own, work, work), now)


def _left(state: State) -> tuple[LessonSession, Workspace]:
    """The session and the workspace, once the changes in the step on screen are recorded."""
    session, now = state.session, state.workspace
    assert session
    if session.mode == "desk":
        return session, structs.replace(now, changes=state.own.changes)
    return replace(
        session, improvised=changes.recorded(session.improvised, session.place, session.start, now)
    ), now


def at_step(state: State, index: int) -> State:
    """Coming back to a step brings back what was changed in it. Going to the same step resets it."""
    session, now = _left(state)
    if index == session.index:
        session = replace(session, improvised=changes.without(session.improvised, session.place))
        if session.mode == "desk":
            now = structs.replace(now, changes=changes.without(now.changes, session.place))
    return _entered(replace(session, index=index, picked=""), now)


def in_mode(state: State, mode: Mode) -> State:
    """Slides go on from what is on screen. Back at a desk, what was improvised on them is gone."""
    if state.session is None or state.session.mode in (mode, "trial"):
        return state
    session, now = _left(state)
    if mode == "slides":
        return State(now, replace(session, mode=mode))
    unimprovised = changes.with_fields_of(session.kept, now, PERSONAL)
    return _entered(replace(session, mode=mode, improvised=()), unimprovised)


def _entered(session: LessonSession, now: Workspace) -> State:
    start = lessons.workspace_for(session.lesson, session.step, now, session.work)
    made = changes.at(now.changes if session.mode == "desk" else session.improvised, session.place)
    w = changes.with_fields_of(changes.applied(start, made), now, PERSONAL)
    return State(w, replace(session, start=start))


def with_rules_of(before: State, w: Workspace) -> Workspace:
    """`w` with the rules of the data that the user had changed in the step before."""
    old, start = before.workspace.source, before.session.start if before.session else None
    if not (start and isinstance(start.source, Generated) and isinstance(old, Generated)):
        return w
    if not (isinstance(w.source, Generated) and w.source.dataset == old.dataset):
        return w
    changed = dict(set(old.rules) - set(start.source.rules))
    return (
        replace_at(w, "source.rules", tuple(sorted((dict(w.source.rules) | changed).items())))
        if changed
        else w
    )


def out_of_lesson(state: State) -> State:
    """The document on screen again."""
    return State(_document(state))


def back_at(slide: State, state: State) -> State:
    """The slide as it was, even if another document was opened since."""
    assert slide.session
    own = _document(state)
    w = changes.with_fields_of(slide.workspace, state.workspace if state.session else own, PERSONAL)
    return State(w, replace(slide.session, kept=own))
