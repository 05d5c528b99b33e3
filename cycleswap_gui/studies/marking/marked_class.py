"""Collects a class's files into the lecturer's workspace, and works out who wrote what."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import msgspec
from msgspec.structs import replace

from cycleswap_gui import cache
from cycleswap_gui.content import assignments, authoring, catalog, changes, lessons, set_up
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import hand_ins
from cycleswap_gui.studies.marking import answers, copying, platforms, roster
from cycleswap_gui.studies.marking.checking import Checker
from cycleswap_gui.studies.marking.class_list import Roll
from cycleswap_gui.studies.marking.roster import Entry, Member
from cycleswap_gui.studies.prediction import game
from cycleswap_gui.studies.report import preview
from cycleswap_gui.studies.report.paper import Paper
from cycleswap_gui.workspace import Answer, Workspace
from cycleswap_gui.workspace.game import Pool
from cycleswap_gui.workspace.marking import HandIn, HandIns, Marking


@dataclass(frozen=True, eq=False)
class MarkedClass:
    """All of the gradebook that does not depend on the lecturer's own marks."""

    checker: Checker
    marking: Marking
    entries: list[Entry]
    """Every file but the attachments."""
    members: list[Member]
    roll: Roll | None
    pool: Pool

    @property
    def lesson(self) -> Lesson:
        return self.checker.lesson

    def with_work_of(self, file: HandIn, w: Workspace) -> Workspace:
        """A copy of `w` with this file's name, answers, notes and report."""
        return replace(w, student=file.student, answers=file.answers, notes=file.notes, report=file.report)

    def report_of(self, file: HandIn, step: Step, progress: Progress) -> Paper:
        """The report as the student's Report tab showed it in this step, with the date when they saved it."""
        changed_in_step = changes.at(file.changes, (self.lesson.id, step.id))
        w = changes.applied(self.checker.screen_of(file, step), changed_in_step)
        saved = date.today()
        with suppress(ValueError, OverflowError, OSError):  # a damaged clock
            saved = date.fromtimestamp(file.saved)
        return preview.study(self.with_work_of(file, w), progress, saved).paper

    def changes_in(self, file: HandIn, step: Step, answer: Answer | None) -> str:
        """A sentence about what the student had changed in a step when they answered it; "" if nothing."""
        screen = screen_at(answer)
        if screen is None:
            return ""
        given = self.checker.screen_of(file, step)
        stored = {name: value for name, value in screen.set.items() if name not in set_up.OF_VIEWS}
        try:
            used = set_up.with_stored(given, stored)
        except msgspec.ValidationError:
            return "The student's settings could not be read."
        changed = set_up.changed(set_up.parts(given), set_up.parts(used))
        return f"The student had changed {set_up.in_words(changed)}." if changed else ""


def screen_at(answer: Answer | None) -> Step | None:
    """What was on the student's screen when they answered."""
    with suppress(*workspace_file.DAMAGE):
        return msgspec.json.decode(answer.set_up, type=Step) if answer else None
    return None


def lecturers_file(path: Path, progress: Progress) -> Workspace:
    """The workspace with the key. `path` is a workspace, a lesson file, or the word "example"."""
    if str(path) == assignments.EXAMPLE and not path.is_file():
        lesson = lessons.shipped(assignments.EXAMPLE)
    elif workspace_file.is_workspace(path):
        return workspace_file.load(path, progress)
    else:
        lesson = lessons.read(path)
        if lessons.needs_work(lesson):
            raise UserError(
                f"“{path.name}” is for an opened table, which it does not contain.",
                "Open the table and then this file in the window, save them as a workspace, and use that.",
            )
    return authoring.with_lesson(assignments.base_of(lesson, catalog.lecture()), lesson)


def _checked(checker: Checker, files: Sequence[HandIn], progress: Progress) -> list[HandIn]:
    """The files, each with the key's verdicts."""
    checked = []
    for number, file in enumerate(files):
        checked.append(checker.checked(file, part(progress, "Marking", number, len(files))))
        if checked[-1] is not file:
            cache.trim()  # each student has other rows, whose models are not needed again
    return checked


def _earlier(work: Workspace) -> tuple[HandIn, ...]:
    """The files that the lecturer's workspace already has."""
    return work.marking.hand_ins.files if work.marking.hand_ins else ()


def collect(work: Workspace, chosen: Path, progress: Progress, alone: bool = False) -> HandIns:
    """The files of a folder or a zip, checked against the key. Unless `alone`, they join those that `work` has."""
    checker = Checker(work, progress)
    if not chosen.exists():
        raise UserError(f"“{chosen.name}” is not a folder or a zip file.", "Check its name.")
    new = hand_ins.read([chosen], progress)
    if not new:
        raise UserError(f"There are no files in “{chosen.name}”.", "Choose the folder with the hand-ins.")

    # A file that is here again keeps its verdicts. One that could not be used gives way to a new one of its name.
    earlier = {platforms.id_of(file): file for file in _earlier(work)}
    new = [replace(earlier.get(platforms.id_of(file), file), name=file.name) for file in new]
    new_ids = {platforms.id_of(file) for file in new}
    new_names = {file.name for file in new}
    kept = [
        file
        for id, file in earlier.items()
        if id not in new_ids and not (file.problem and file.name in new_names)
    ]
    return HandIns(_checked(checker, new if alone else [*kept, *new], progress))


def up_to_date(work: Workspace, progress: Progress) -> HandIns:
    """The files that the lecturer's workspace has. If the key has changed, they are checked again."""
    assert work.marking.hand_ins
    checked = tuple(_checked(Checker(work, progress), _earlier(work), progress))
    return work.marking.hand_ins if checked == _earlier(work) else HandIns(checked)


def marked(work: Workspace, progress: Progress) -> MarkedClass:
    """Check each file, give it to its student, and look for copied answers.

    `work` is the lecturer's workspace, with the files that `collect` gave.
    """
    checker = Checker(work, progress)
    listed = work.marking.class_list
    files = _checked(checker, _earlier(work), progress)
    entries = []
    for number, file in enumerate(files):
        progress("Finding each file's student", number / len(files))
        responses = answers.paired(checker.lesson, file).responses if file.checked else ()
        entries.append(Entry(file, responses))
    roll = Roll(listed, [entry.typed_id for entry in entries]) if listed else None
    members = roster.members(entries, work.marking, roll)
    copying.note_copies(checker.lesson, [member.counted for member in members if member.counted], progress)
    entries = [entry for entry in entries if not entry.file.is_attachment]
    return MarkedClass(checker, work.marking, entries, members, roll, game.pool_of(files))
