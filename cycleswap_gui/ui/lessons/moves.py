"""Moves through a lesson, each from one `State` to the next."""

from dataclasses import replace

from cycleswap_gui.content import assignments, lessons
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.ui.core.state import LessonSession, Piece, SaveState, State, carrying, work_in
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


def started(state: State, lesson: Lesson, index: int) -> State:
    now, session = state.workspace, state.session
    kept = session.kept if session else now
    lesson = assignments.for_students(lesson, kept) if lesson.assignment else lesson
    first = LessonSession(lesson, index, False, kept, kept, state.save_state)
    return _entered(replace(state, aside=(*state.aside, *state.steps)), first, {})


def at_step(state: State, index: int) -> State:
    """Coming back to a step brings back what the student did in it. Going to the same step resets it."""
    session, piece = state.session, state.steps[-1]
    assert session
    done = dict(session.done)
    if index != session.index and (piece.unsaved or piece.save_state.path):
        done[session.index] = Piece(state.workspace, piece.save_state)
    return _entered(state, replace(session, index=index, picked=""), done)


def _entered(state: State, session: LessonSession, done: dict[int, Piece]) -> State:
    now, step = state.workspace, session.step
    w = lessons.workspace_for(session.lesson, step, now, session.work)
    w, save_state = done.pop(session.index, Piece(w, SaveState(None, work_in(w), step=step.title)))
    session = replace(session, save_state=save_state, done=tuple(done.items()))
    return replace(state, workspace=carrying(w, now), session=session)


def with_rules_of(before: State, w: Workspace) -> Workspace:
    """`w` with the rules of the data that the user had changed in the step before."""
    old, start = before.workspace.source, before.session.save_state.saved if before.session else None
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
    """The student's own work again. What they did in the steps is set aside."""
    if state.session is None:
        return state
    own = carrying(state.session.kept, state.workspace)
    return replace(state, workspace=own, session=None, aside=(*state.aside, *state.steps))


def back_at(slide: State, state: State) -> State:
    """The slide as it was, even if other data was opened since. What was done meanwhile is set aside."""
    session, now = slide.session, state.workspace
    assert session
    w = carrying(slide.workspace, now)
    if state.session and state.session.save_state is session.save_state:
        tried = Piece(work_in(now), SaveState(None, work_in(w), step=session.step.title))
        return replace(state, workspace=w, aside=(*state.aside, *[tried] * tried.unsaved))
    state, resumed = out_of_lesson(state), {piece.save_state for piece in slide.steps}
    aside = tuple(piece for piece in state.aside if piece.save_state not in resumed)
    return replace(state, workspace=w, session=replace(session, kept=state.workspace), aside=aside)
