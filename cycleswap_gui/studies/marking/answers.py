"""Pairs a file's answers with the key's questions. The key may have changed since the student got their copy."""

from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

import msgspec

from cycleswap_gui.content import assignments
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.workspace import Answer
from cycleswap_gui.workspace.marking import HandIn
from cycleswap_gui.workspace.student import plain


class Response(NamedTuple):
    """One student's answer to one of the key's questions."""

    answer: Answer | None
    text: str
    id: str
    """What the lecturer's mark is kept under."""
    was_asked: bool
    """The student's copy had this question."""


class Paired(NamedTuple):
    responses: tuple[Response, ...]
    left_over: tuple[Answer, ...]
    """Answers to questions that the key no longer has."""


@lru_cache(maxsize=8)
def assignment_in(lesson: str) -> Lesson | None:
    """From a hand-in's `lesson`. Most of a class's files have the same one."""
    found = msgspec.json.decode(lesson, type=Lesson) if lesson else None
    return found if found and found.assignment else None


def _ids_in_copy(lesson: Lesson, file: HandIn) -> dict[str, str]:
    """For each of the key's questions, its id in the student's copy. A step with a new id is known by its question."""
    copy, ours = assignment_in(file.lesson), {step.id for step in lesson.steps}
    if copy is None or copy.id != lesson.id:
        return {id: id for id in ours}
    theirs = {step.id: step for _, step in copy.questions}
    found = {id: id for id in ours & set(theirs)}
    for _, step in lesson.questions:
        same = [id for id, old in theirs.items() if id not in ours and old.question == step.question]
        if step.id not in found and len(same) == 1 and same[0] not in found.values():
            found[step.id] = same[0]
    return found


def _mark_id(step: Step, file: HandIn, text: str) -> str:
    """It changes with the answer's words, and with a report's figures."""
    parts = [step.id, plain(file.student.id), *text.split()]
    if step.report:
        parts.append(msgspec.json.encode([section.figures for section in file.report.sections]).decode())
    return sha256("\n".join(parts).encode()).hexdigest()[:20]


def paired(lesson: Lesson, file: HandIn) -> Paired:
    """Under a question that the student never saw stand their left-over answers, for the lecturer to read."""
    answers, ids = assignments.answers_to(lesson, file), _ids_in_copy(lesson, file)
    used = {*ids.values(), *(step.id for step in lesson.steps if step.report)}
    left_over = tuple(answer for id, answer in answers.items() if id not in used)
    responses = []
    for _, step in lesson.questions:
        answer = answers.get(step.id if step.report else ids.get(step.id, ""))
        choices = {each.id: each.text for each in step.choices}
        parts = [choices.get(answer.choice, answer.answer)] if answer else []
        if step.id not in ids:
            parts += [f"{each.question.strip()}\n{each.answer.strip()}" for each in left_over]
        text = "\n\n".join(parts).strip()
        responses.append(Response(answer, text, _mark_id(step, file, text), step.id in ids))
    return Paired(tuple(responses), left_over)
