"""Checks a hand-in against the key. The correct answers come from the lecturer's file and the student's ID."""

from hashlib import sha256

from msgspec.structs import replace

from cycleswap_gui import __version__
from cycleswap_gui.content import assignments, lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies.marking import answers
from cycleswap_gui.studies.marking.answers import Response
from cycleswap_gui.studies.teaching import students_copy
from cycleswap_gui.studies.teaching.key import key_of, workspace_of
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.marking import Checked, HandIn, Verdict
from cycleswap_gui.workspace.student import plain

OTHER_COPY = "It is from a version of the assignment with other rows or settings, so its numbers can differ."


def assignment_to_mark(work: Workspace) -> Lesson:
    """The assignment of the lecturer's workspace, with its key. Anything else is refused."""
    if (lesson := assignments.in_work(work)) is None:
        raise UserError("This is not an assignment.", "Use the lecturer's file of one.")
    if lesson.handed_out:
        raise UserError("This is the students' copy, which has no key.", "Use the file that you wrote it in.")
    return lessons.check(lesson, lesson.title, work)


def _refusal(lesson: Lesson, file: HandIn) -> str:
    """Why a workspace is no hand-in of this assignment; "" if it is one."""
    copy = answers.assignment_in(file.lesson)
    is_of_it = copy is not None and copy.id == lesson.id
    if copy and is_of_it and not copy.handed_out:
        return "It is a lecturer's file, with the key."
    if not is_of_it and not any(answer.lesson == lesson.id for answer in file.answers):
        if copy:
            return f"It is for another assignment, {wording.quoted(copy.title)}."
        return "It has no answers to this assignment."
    return "" if plain(file.student.id) else "It has no student ID."


def _depends_on_results(step: Step) -> bool:
    """Does this question's correct answer depend on the student's rows?"""
    return bool(step.number) or any(isinstance(choice.right, str) for choice in step.choices)


class Checker:
    """The key of one assignment. `work` is the lecturer's workspace."""

    def __init__(self, work: Workspace, progress: Progress) -> None:
        self.lesson = assignment_to_mark(work)
        self._as_handed_out = students_copy.with_key(work, progress)
        # A students' copy has a part of the table. One that version 0.2.0 made has all of it.
        self._by_table = {
            workspace_file.table_checksum(form, progress): form for form in (work, self._as_handed_out)
        }
        self.checksum = sha256(f"{work.lesson}{list(self._by_table)}".encode()).hexdigest()[:20]
        """It changes with the assignment and with its table. Verdicts are stored under it."""
        self._changed_steps: dict[tuple[str, int], set[str]] = {}
        """The result of `_changed_since` for each copy of the assignment that has been met, with its table."""

    def work_of(self, file: HandIn) -> Workspace:
        """The lecturer's work, on the table that this student had."""
        return self._by_table.get(file.table, self._as_handed_out)

    def screen_of(self, file: HandIn, question: Step) -> Workspace:
        """A question's step as this student got it, on their own rows."""
        work = self.work_of(file)
        lesson = assignments.in_work(work) or self.lesson
        step = next(step for step in lesson.steps if step.id == question.id)
        return workspace_of(lesson, step, work, file.student.id)

    def _changed_since(self, file: HandIn) -> set[str]:
        """The ids of the steps with a key whose rows or settings are not those of the student's copy."""
        copy = answers.assignment_in(file.lesson)
        work = self.work_of(file)
        current = assignments.in_work(work) or self.lesson
        with_key = {step.id: step for step in current.steps if step.has_key}
        if copy is None or copy.id != current.id:
            return set()
        if copy.rows != current.rows or file.table not in self._by_table:
            return set(with_key)
        copy = replace(copy, sentences=current.sentences)  # hiding the sentences changes no number

        def is_unchanged(step_in_copy: Step) -> bool:
            try:
                then = lessons.workspace_for(copy, step_in_copy, work=work)
            except (UserError, ValueError, TypeError):
                return False
            return then == lessons.workspace_for(current, with_key[step_in_copy.id], work=work)

        return {step.id for step in copy.steps if step.id in with_key and not is_unchanged(step)}

    def _why_it_may_be_right(self, file: HandIn, step: Step, response: Response, changed: set[str]) -> str:
        """For an answer that the key calls wrong: why the student may have seen another result, or ""."""
        assert response.answer
        if not _depends_on_results(step):
            return ""
        if others := sorted({file.version, response.answer.version} - {"", __version__}):
            return f"It was answered in CycleSwap {wording.clipped(others[0])}, whose numbers can differ."
        if step.id in changed or response.answer.step != step.id:
            return "The step has changed since the student got their copy."
        if assignments.is_on_other_rows(response.answer, file.student.id):
            return "It was answered on other rows than this ID gives."
        return ""

    def _verdict(
        self, file: HandIn, step: Step, response: Response, changed: set[str], progress: Progress
    ) -> Verdict:
        """What the key says of one answer. `changed` has the ids of steps that differ from the student's copy.

        A blank answer is wrong. The lecturer decides on a written answer, and on any that the key cannot judge fairly.
        """
        if not response.was_asked:
            return Verdict(doubt="The student's copy did not have this question.")
        if not step.has_key:
            return Verdict(None if response.answer else False)
        try:
            key = key_of(step, self.screen_of(file, step), progress)
        except UserError as error:
            doubt = f"The key cannot be calculated on this student's rows. {error.problem}"
            return Verdict(doubt=doubt) if response.answer else Verdict(False)
        if response.answer is None:
            return Verdict(False, key.text)
        verdict = key.verdict(response.answer)
        if verdict.right is False and (doubt := self._why_it_may_be_right(file, step, response, changed)):
            return Verdict(None, verdict.expected, doubt)
        return verdict

    def _problems(self, file: HandIn, paired: answers.Paired, changed: set[str]) -> list[str]:
        """What the lecturer should know about a file that can be marked."""
        problems = []
        if changed:
            problems.append(OTHER_COPY)
        copy = answers.assignment_in(file.lesson)
        if copy and copy.id == self.lesson.id and copy.title != self.lesson.title:
            problems.append(f"In this file, the assignment is called {wording.quoted(copy.title)}.")
        if other_rows := assignments.on_other_rows(self.lesson, file):
            problems.append(other_rows)
        if paired.left_over:
            questions = wording.joined([wording.quoted(answer.question) for answer in paired.left_over], 3)
            problems.append(f"It has answers to questions that the key no longer has: {questions}.")
        elif not any(response.answer for response in paired.responses):
            problems.append("It has no answers.")
        if file.student.corrected:
            earlier = wording.joined([f"{name} ({id})" for name, id in file.student.corrected])
            problems.append(f"The student corrected their name or ID. Before, it was {earlier}.")
        return problems

    def checked(self, file: HandIn, progress: Progress) -> HandIn:
        """The file with the key's verdicts. One that this key has checked before stays as it is."""
        if file.problem or (file.checked and file.checked.key == self.checksum):
            return file
        if refusal := _refusal(self.lesson, file):
            return HandIn(
                file.name, file.digest, refusal, saved=file.saved, student=file.student, rounds=file.rounds
            )
        copy = (file.lesson, file.table)
        if copy not in self._changed_steps:
            self._changed_steps[copy] = self._changed_since(file)
        changed = self._changed_steps[copy]
        paired = answers.paired(self.lesson, file)
        verdicts = tuple(
            self._verdict(file, step, response, changed, progress)
            for (_, step), response in zip(self.lesson.questions, paired.responses, strict=True)
        )
        problems = tuple(self._problems(file, paired, changed))
        return replace(file, checked=Checked(self.checksum, verdicts, problems))
