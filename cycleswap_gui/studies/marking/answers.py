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
    """The answer as the lecturer reads it."""
    id: str
    """What the lecturer's mark is kept under."""
    was_asked: bool
    """The student's copy had this question."""


class Paired(NamedTuple):
    """A file's response to each of the key's questions, in the key's order."""

    responses: tuple[Response, ...]
    left_over: tuple[Answer, ...]
    """Answers to questions that the key no longer has."""


@lru_cache(maxsize=8)
def assignment_in(lesson: str) -> Lesson | None:
    """The assignment that a hand-in's `lesson` holds, if it is one. Most of a class's files have the same."""
    found = msgspec.json.decode(lesson, type=Lesson) if lesson else None
    return found if found and found.assignment else None


def _ids_in_copy(lesson: Lesson, file: HandIn) -> dict[str, str]:
    """For each of the key's questions that the student's copy has: its id in that copy.

    A step with a new id is still found, if exactly one of the copy's other steps asks the same question.
    """
    copy = assignment_in(file.lesson)
    key_ids = {step.id for step in lesson.steps}
    if copy is None or copy.id != lesson.id:
        return {id: id for id in key_ids}
    in_copy = {step.id: step for _, step in copy.questions}
    found = {id: id for id in key_ids & set(in_copy)}
    for _, step in lesson.questions:
        same = [id for id, old in in_copy.items() if id not in key_ids and old.question == step.question]
        if step.id not in found and len(same) == 1 and same[0] not in found.values():
            found[step.id] = same[0]
    return found


def _mark_id(step: Step, file: HandIn, text: str) -> str:
    """The checksum that the lecturer's mark for this answer is kept under.

    It changes with the answer's words, and with a report's figures. So a mark does not pass to a different answer.
    """
    parts = [step.id, plain(file.student.id), *text.split()]
    if step.report:
        parts.append(msgspec.json.encode([section.figures for section in file.report.sections]).decode())
    return sha256("\n".join(parts).encode()).hexdigest()[:20]


def _text_of(step: Step, answer: Answer | None) -> str:
    """An answer in words. A choice is given as the key now words it."""
    if answer is None:
        return ""
    choices = {choice.id: choice.text for choice in step.choices}
    return choices.get(answer.choice, answer.answer)


def paired(lesson: Lesson, file: HandIn) -> Paired:
    """Pair a file's answers with the questions of `lesson`, the key.

    Under a question that the student never saw stand their left-over answers, for the lecturer to read.
    """
    answers = assignments.answers_to(lesson, file)
    ids = _ids_in_copy(lesson, file)
    used = {*ids.values(), *(step.id for step in lesson.steps if step.report)}
    left_over = tuple(answer for id, answer in answers.items() if id not in used)
    responses = []
    for _, step in lesson.questions:
        was_asked = step.id in ids
        answer = answers.get(step.id if step.report else ids.get(step.id, ""))
        paragraphs = [_text_of(step, answer)]
        if not was_asked:
            paragraphs += [f"{other.question.strip()}\n{other.answer.strip()}" for other in left_over]
        text = "\n\n".join(paragraphs).strip()
        responses.append(Response(answer, text, _mark_id(step, file, text), was_asked))
    return Paired(tuple(responses), left_over)
