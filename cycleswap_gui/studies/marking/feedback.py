"""A page for each student. It has nothing about a classmate, and none of the lecturer's notes."""

import re
from collections.abc import Iterator

from cycleswap_gui.studies.marking.gradebook import Gradebook, points_text
from cycleswap_gui.studies.marking.roster import Entry, Member
from cycleswap_gui.studies.report.paper import Block, Paper, Paragraph

LONGEST_NAME = 60
"""Characters. A Chinese one takes 3 of the 255 bytes that a file's name can have."""


def _blocks_of(book: Gradebook, entry: Entry, question: int) -> Iterator[Block]:
    """One question on a student's page: their answer, the correct one, the mark and the comment."""
    step = book.step(question)
    mark = book.mark(entry, question)
    given = "Not marked yet" if mark is None else f"Mark: {points_text(mark)} of {step.points:g}"
    yield Paragraph("heading", book.title(question))
    yield Paragraph("plain", step.question.strip())
    yield Paragraph("subheading", "The words of your report" if step.report else "Your answer")
    yield Paragraph("own", entry.responses[question].text or "No answer")
    if expected := entry.verdicts[question].expected:
        yield Paragraph("plain", f"Correct answer: {expected}")
    yield Paragraph("lead", given)
    if comment := book.grade(entry, question).comment:
        yield Paragraph("own", f"Comment: {comment}")


def _paper(book: Gradebook, member: Member, entry: Entry) -> Paper:
    """One student's page. `entry` is their file that counts."""
    lesson = book.marked.lesson
    label = "Your score so far" if book.total(member) is None else "Your score"
    blocks: list[Block] = [
        Paragraph("note", " · ".join(filter(None, (member.name, member.id)))),
        Paragraph("lead", f"{label}: {points_text(book.score(entry))} of {lesson.points:g}"),
    ]
    for question in range(len(book.questions)):
        blocks += _blocks_of(book, entry, question)
    return Paper(f"Feedback: {lesson.title}", blocks)


def pages(book: Gradebook) -> dict[str, Paper]:
    """Each student's page, by a name for its file, without the ending.

    A name starts with the ID, is safe on every system, and differs from the others in more than letter case.
    """
    found: dict[str, Paper] = {}
    taken = set[str]()
    for member, entry in book.counted:
        words = re.sub(r"[^\w@.-]+", " ", f"{member.id} {member.name}").strip(" .")[:LONGEST_NAME]
        name = f"{words} feedback"
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{words} feedback {number}"
        taken.add(name.casefold())
        found[name] = _paper(book, member, entry)
    return found
