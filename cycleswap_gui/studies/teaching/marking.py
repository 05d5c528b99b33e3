"""Marks a folder of hand-ins. All that is taken from one is who wrote it, and what they answered."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from cycleswap_gui import cache
from cycleswap_gui.content import assignments, authoring, catalog, lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import game, hand_ins
from cycleswap_gui.studies.hand_ins import HandIn
from cycleswap_gui.studies.report.sections import OF_VIEWS, in_words
from cycleswap_gui.studies.teaching import students_copy
from cycleswap_gui.studies.teaching.key import key_of, readings, workspace_of
from cycleswap_gui.workspace import Answer, Imported, Student, Workspace
from cycleswap_gui.workspace.assignments import plain
from cycleswap_gui.workspace.game import Pool

OTHER_VERSION = (
    "It is from a version of the assignment with other rows or settings, so its numbers can differ."
)
OWN_WORDS = 60
"""Two students do not write so many of the same letters by chance."""


class Response(NamedTuple):
    """One student's answer to one question. `right` is None if it is for the lecturer to say."""

    text: str
    id: str
    """What the lecturer's mark is kept under."""
    right: bool | None = None
    expected: str = ""
    doubt: str = ""
    """Why the key could not decide."""
    set_up: Step | None = None
    changes: str = ""


@dataclass(eq=False)
class Entry:
    """One file. It counts if it is a student's latest."""

    file: str
    student: Student = field(default_factory=Student)
    responses: tuple[Response, ...] = ()
    problems: list[str] = field(default_factory=list)
    counts: bool = False
    time: float = 0
    work: Workspace | None = None
    """The lecturer's work on the table that this student had."""

    @property
    def answered(self) -> int:
        return sum(bool(each.text) for each in self.responses)


@dataclass(frozen=True, eq=False)
class Marked:
    lesson: Lesson
    entries: list[Entry]
    pool: Pool

    @property
    def students(self) -> list[Entry]:
        return sorted((each for each in self.entries if each.counts), key=lambda e: plain(e.student.id))


def lecturers_file(path: Path, progress: Progress) -> Workspace:
    """A workspace or a lesson file, or the word "example"."""
    if str(path) == assignments.EXAMPLE and not path.is_file():
        lesson = lessons.shipped(assignments.EXAMPLE)
    elif workspace_file.is_one(path):
        return workspace_file.load(path, progress)
    elif lessons.needs_work(lesson := lessons.read(path)):
        raise UserError(
            f"“{path.name}” is for an opened table, which it does not contain.",
            "Open the table and then this file in the window, save them as a workspace, and use that.",
        )
    return authoring.with_lesson(assignments.base_of(lesson, catalog.lecture()), lesson)


def _as_saved(settings: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(settings))


def _changes(set_up: Step, w: Workspace) -> str:
    expected = _as_saved(lessons.settings_of(w))
    changed = [name for name in expected if name not in OF_VIEWS and set_up.set.get(name) != expected[name]]
    return f"The student had changed {in_words(changed)}." * bool(changed)


def _checked(step: Step, answer: Answer, w: Workspace, progress: Progress) -> dict[str, Any]:
    """The fields of a response that the key gives. What the key cannot decide is left to the lecturer."""
    try:
        key = key_of(step, w, progress)
    except UserError as error:
        return {"doubt": f"The key cannot be calculated on this student's rows. {error.problem}"}
    if step.number and not readings(answer.answer) and any(map(str.isnumeric, answer.answer)):
        return {"expected": key.text, "doubt": "The answer is not one number."}
    if step.choices and answer.choice not in (each.id for each in step.choices):
        return {"expected": key.text, "doubt": "The answer is not one of the choices."}
    return {"expected": key.text, "right": key.accepts(answer)}


def _response(
    step: Step, answer: Answer | None, w: Workspace, student_id: str, progress: Progress
) -> Response:
    choices = {each.id: each.text for each in step.choices}
    text = choices.get(answer.choice, answer.answer).strip() if answer else ""
    id = sha256("\n".join([step.id, plain(student_id), *text.split()]).encode()).hexdigest()[:20]
    if not (answer and text):
        return Response("", id, False)
    response = Response(text, id, **_checked(step, answer, w, progress) if step.has_key else {})
    with suppress(*workspace_file.DAMAGE):
        set_up = msgspec.json.decode(answer.set_up, type=Step)
        return response._replace(set_up=set_up, changes=_changes(set_up, w))
    return response


def _is_other_version(w: Workspace, copy: Lesson, work: Workspace) -> bool:
    """Did the lecturer change the table, or a step that has a key, after the student got the file?"""
    theirs = assignments.in_work(w)
    if not (theirs and theirs.id == copy.id):
        return False
    settings = {step.id: _as_saved(step.set) for step in copy.steps if step.has_key}
    tables = [
        list(map(list, each.cells.columns)) if isinstance(each, Imported) else None
        for each in (w.source, work.source)
    ]
    moved = any(settings.get(step.id, step.set) != step.set for step in theirs.steps)
    return moved or theirs.rows != copy.rows or tables[0] != tables[1]


def _refusal(lesson: Lesson, w: Workspace, answered: bool) -> str:
    theirs = assignments.in_work(w)
    if not (answered or (theirs and theirs.id == lesson.id)):
        other = theirs and f"It is for another assignment, {wording.quoted(theirs.title)}."
        return other or "It has no answers to this assignment."
    if theirs and theirs.id == lesson.id and not theirs.handed_out:
        return "It is a lecturer's file, with the key."
    return "" if plain(w.student.id) else "It has no student ID."


def _entry(work: Workspace, hand_in: HandIn, progress: Progress) -> Entry:
    lesson = assignments.in_work(work)
    assert lesson
    if (w := hand_in.workspace) is None:
        return Entry(hand_in.name, problems=[hand_in.problem])
    answers = assignments.answers_to(lesson, w)
    student = Student(w.student.name.strip(), unicodedata.normalize("NFKC", w.student.id).strip())
    entry = Entry(
        hand_in.name, student, time=max((each.time for each in answers.values()), default=0), work=work
    )
    if refusal := _refusal(lesson, w, bool(answers)):
        entry.problems.append(refusal)
        return entry
    entry.responses = tuple(
        _response(
            step, answers.get(step.id), workspace_of(lesson, step, work, student.id), student.id, progress
        )
        for _, step in lesson.questions
    )
    said = (hand_in.problem, assignments.on_other_rows(lesson, w), "It has no answers." * (not answers))
    entry.problems += filter(None, said)
    if earlier := [f"{name} ({id})" for name, id in w.student.corrected]:
        entry.problems.append(
            f"The student corrected their name or ID. Before, it was {wording.joined(earlier)}."
        )
    return entry


def _choose_latest(entries: list[Entry]) -> None:
    """By the time of the last answer, since a learning platform gives files its own dates."""
    by_id = defaultdict[str, list[Entry]](list)
    for entry in entries:
        if entry.responses:
            by_id[plain(entry.student.id)].append(entry)
    for same in by_id.values():
        latest = max(same, key=lambda each: each.time)
        latest.counts = True
        for other in (each for each in same if each is not latest):
            other.problems.append(f"This ID is also in “{latest.file}”, which is the one that counts.")
            if sorted(plain(other.student.name)) != sorted(plain(latest.student.name)):
                latest.problems.append(f"“{other.file}” has the same ID and another name.")
            if other.answered > latest.answered:
                latest.problems.append(f"The earlier file “{other.file}” has more answers.")


def _signs_of_copying(lesson: Lesson, entry: Entry) -> Iterator[tuple[int, str]]:
    """Each long answer with its question's number, and all answers with 0. Right answers are alike anyway."""
    asked = list(zip(lesson.questions, entry.responses, strict=True))
    if any(each.text and not each.right and not step.choices for (_, step), each in asked):
        yield 0, "\n".join(plain(each.text) for each in entry.responses)
    for (number, step), each in asked:
        if not step.has_key and len(words := plain(each.text).encode()) >= OWN_WORDS:
            yield number, words.decode()


def _note_identical(marked: Marked) -> None:
    """Both keep their marks, since the files cannot say who wrote it."""
    signs = {entry: list(_signs_of_copying(marked.lesson, entry)) for entry in marked.students}
    writers = defaultdict[tuple[int, str], list[Entry]](list)
    for entry, own in signs.items():
        for sign in own:
            writers[sign].append(entry)
    for entry, own in signs.items():
        shared = defaultdict[str, list[int]](list)
        for sign in own:
            if others := [f"“{each.file}”" for each in writers[sign] if each is not entry]:
                shared[wording.joined(others, 3)].append(sign[0])
        for files, numbers in shared.items():
            which = f"The words for question{'s' * (len(numbers) > 1)} {wording.joined(list(map(str, numbers)), 9)}"
            entry.problems.append(
                f"{'All answers' if 0 in numbers else which} are identical to those in {files}."
            )


def marked(work: Workspace, folder: Path, progress: Progress) -> Marked:
    """`work` is the lecturer's workspace."""
    if (lesson := assignments.in_work(work)) is None:
        raise UserError("This is not an assignment.", "Use the lecturer's file of one.")
    if lesson.handed_out:
        raise UserError("This is the students' copy, which has no key.", "Use the file that you wrote it in.")
    lessons.check(lesson, lesson.title, work)
    if not folder.is_dir():
        raise UserError(f"“{folder.name}” is not a folder.", "If it is a zip file, extract it first.")
    # The students' copy has a part of the table. One that 0.2.0 made has all of it.
    versions = [students_copy.with_key(work, progress), work]
    copies = [assignments.for_students(assignments.in_work(each) or lesson, each) for each in versions]
    found, works = [], []
    for name, w, problem in hand_ins.read([folder], progress):
        same = [
            each
            for each, copy in zip(versions, copies, strict=True)
            if w and not _is_other_version(w, copy, each)
        ]
        works.append(same[0] if same else versions[0])
        if w:  # without its table, since a class's tables would fill the memory
            problem = "" if same else OTHER_VERSION
            w = replace(w, source=work.source, new_rows=None)
        found.append(HandIn(name, w, problem))
    if not found:
        raise UserError(f"There are no files in “{folder.name}”.", "Choose the folder with the hand-ins.")
    entries = []
    for n, each in enumerate(found):
        entries.append(_entry(works[n], each, part(progress, "Marking", n, len(found))))
        cache.trim()
    _choose_latest(entries)
    pool = game.pool_of(each._replace(problem="") if each.workspace else each for each in found)
    _note_identical(result := Marked(lesson, entries, pool))
    return result
