"""Moves through a lesson, each from one `State` to the next. Nothing here touches the screen."""

from dataclasses import replace

from msgspec import structs

from cycleswap_gui.content import assignments, changes, lessons
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.content.set_up import OF_THE_STUDENT, PERSONAL
from cycleswap_gui.ui.core.state import LessonSession, Mode, State
from cycleswap_gui.workspace import Answer, Generated, Workspace, replace_at


def answer_at(w: Workspace, session: LessonSession) -> Answer | None:
    """Return the answer on record for the step on screen, if there is one."""
    return next((answer for answer in w.answers if (answer.lesson, answer.step) == session.place), None)


def new_answer(session: LessonSession, given: str, revealed: bool) -> Answer:
    """Return an answer to the step on screen. `given` is a choice's id, or the student's own words.

    `revealed` says that the student saw the correct answer first. Then a choice is never correct.
    """
    lesson = session.lesson
    step = session.step
    chosen = next((choice for choice in step.choices if choice.id == given), None)
    text = chosen.text if chosen else given
    choice_id = chosen.id if chosen else ""
    right = False if revealed and step.choices else None
    return Answer(lesson.id, step.id, step.question, text, right, choice_id, lesson.title, revealed)


def with_answer(w: Workspace, session: LessonSession, new: Answer | None) -> Workspace:
    """Return the workspace with this as the answer to the step on screen. None removes that answer."""
    old = answer_at(w, session)
    answers = [new if answer is old else answer for answer in w.answers]
    if old is None:
        answers.append(new)
    return replace_at(w, "answers", tuple(answer for answer in answers if answer is not None))


def opened(state: State, projected: bool) -> State:
    """Return the state with its step revealed or hidden, as it should be on arrival.

    It is revealed if it has nothing to hold back, or was revealed earlier in this session. At a desk, it is also
    revealed if a choice is on record.
    """
    session = state.session
    assert session
    answered = not projected and bool(session.step.choices and answer_at(state.workspace, session))
    revealed = answered or not session.step.waits or session.index in session.shown
    return replace(state, session=replace(session, revealed=revealed))


def started(state: State, lesson: Lesson, index: int, mode: Mode) -> State:
    """Return the state at the step `index` of a new lesson. An assignment always runs without its key."""
    own = _document(state)
    if lesson.assignment:
        lesson = assignments.for_students(lesson, own)
    now = changes.with_fields_of(state.workspace, own, PERSONAL)
    return _entered(LessonSession(lesson, index, mode, kept=own, work=own, start=own), now)


def tried(state: State, lesson: Lesson, index: int, work: Workspace) -> State:
    """Return the state in which a lecturer sees what a student has.

    `work` is the students' copy, with that student's ID and words.
    """
    own = _document(state)
    now = changes.with_fields_of(own, work, OF_THE_STUDENT)
    return _entered(LessonSession(lesson, index, "trial", kept=own, work=work, start=work), now)


def at_step(state: State, index: int) -> State:
    """Return the state at another step, with what was changed there before. Going to the same step resets it."""
    session, now = _with_changes_recorded(state)
    if index == session.index:
        session = replace(session, improvised=changes.without(session.improvised, session.place))
        if session.mode == "desk":
            now = structs.replace(now, changes=changes.without(now.changes, session.place))
    return _entered(replace(session, index=index, picked=""), now)


def in_mode(state: State, mode: Mode) -> State:
    """Return the state as slides, or at a desk. A trial stays as it is.

    Slides go on from what is on screen. Back at a desk, what was changed on the slides is gone.
    """
    if state.session is None or state.session.mode in (mode, "trial"):
        return state
    session, now = _with_changes_recorded(state)
    if mode == "slides":
        return State(now, replace(session, mode=mode))
    before_the_slides = changes.with_fields_of(session.kept, now, PERSONAL)
    return _entered(replace(session, mode=mode, improvised=()), before_the_slides)


def with_rules_of(before: State, w: Workspace) -> Workspace:
    """Return `w` with the rules of generated data that the user had changed in the step of `before`.

    Rules belong to one data set, so on other data `w` stays as it is.
    """
    if before.session is None:
        return w
    at_start = before.session.start.source
    at_end = before.workspace.source
    if not (isinstance(at_start, Generated) and isinstance(at_end, Generated)):
        return w
    if not (isinstance(w.source, Generated) and w.source.dataset == at_end.dataset):
        return w
    changed = dict(set(at_end.rules) - set(at_start.rules))
    if not changed:
        return w
    rules = dict(w.source.rules) | changed
    return replace_at(w, "source.rules", tuple(sorted(rules.items())))


def out_of_lesson(state: State) -> State:
    """Return the state with the user's own document on screen again."""
    return State(_document(state))


def back_at(slide: State, state: State) -> State:
    """Return the state of the slide as it was left, even if another document was opened since.

    The document, with its answers and notes, is the one in `state`.
    """
    assert slide.session
    own = _document(state)
    personal = state.workspace if state.session else own
    return State(
        changes.with_fields_of(slide.workspace, personal, PERSONAL), replace(slide.session, kept=own)
    )


def _document(state: State) -> Workspace:
    """Return the user's own document, with the selection that it had before any lesson."""
    before = state.session.kept if state.session else state.workspace
    return structs.replace(state.own, looking=before.looking)


def _with_changes_recorded(state: State) -> tuple[LessonSession, Workspace]:
    """Return the session and the workspace, once the changes in the step on screen are recorded.

    At a desk the document keeps them. Otherwise only the session does.
    """
    session = state.session
    assert session
    if session.mode == "desk":
        return session, structs.replace(state.workspace, changes=state.own.changes)
    improvised = changes.recorded(session.improvised, session.place, session.start, state.workspace)
    return replace(session, improvised=improvised), state.workspace


def _entered(session: LessonSession, now: Workspace) -> State:
    """Return the state at the session's step: its settings, the user's changes there, and their answers in `now`."""
    start = lessons.workspace_for(session.lesson, session.step, now, session.work)
    records = now.changes if session.mode == "desk" else session.improvised
    changed = changes.applied(start, changes.at(records, session.place))
    return State(changes.with_fields_of(changed, now, PERSONAL), replace(session, start=start))
