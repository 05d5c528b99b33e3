"""Lists hand-ins whose answers are copies of each other. Both keep their marks, since files cannot say who wrote first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.engine import related_rows
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.marking.roster import Entry
from cycleswap_gui.workspace.student import plain

LEAST_COSINE = related_rows.LOOSER_COSINES[0]
"""Two answers are copies if their cosine similarity is at least this."""
FEWEST_BYTES = 60
"""Two students can write a shorter answer alike by chance. In UTF-8, a Chinese character counts as three letters."""
WRITTEN = 0
EVERY = -1
"""In place of a question's number: all written answers together, and all answers."""


def _near_copies(texts: Sequence[str], progress: Progress) -> Iterator[list[int]]:
    """Each set of texts that are copies, as indices into `texts`. The method is that for copies in a table."""
    long_enough = np.flatnonzero([len(plain(text).encode()) >= FEWEST_BYTES for text in texts])
    if len(long_enough) > 1:
        labels = related_rows.copies(Corpus(texts), long_enough, LEAST_COSINE, progress)
        for label in np.unique(labels[related_rows.in_a_set(labels)]):
            yield long_enough[labels == label].tolist()


def _has_own_words(lesson: Lesson, entry: Entry) -> bool:
    """Has this file an answer that is neither correct nor a choice? Those two are alike without any copying."""
    asked = zip(lesson.questions, entry.responses, entry.verdicts, strict=True)
    return any(
        response.text and not verdict.right and not step.choices for (_, step), response, verdict in asked
    )


def _identical(lesson: Lesson, entries: Sequence[Entry]) -> Iterator[list[int]]:
    """Each set of files with all the same answers, as indices into `entries`."""
    by_answers = defaultdict[tuple[str, ...], list[int]](list)
    for index, entry in enumerate(entries):
        if _has_own_words(lesson, entry):
            by_answers[tuple(plain(response.text) for response in entry.responses)].append(index)
    return (indices for indices in by_answers.values() if len(indices) > 1)


def _sets(lesson: Lesson, entries: Sequence[Entry], progress: Progress) -> Iterator[tuple[int, list[int]]]:
    """Each set of copies, as the number of the question that it is about and indices into `entries`.

    Written answers are compared one question at a time and then all together, since each may be too short alone.
    """
    written = {number: place for place, (number, step) in enumerate(lesson.questions) if not step.has_key}
    for number, place in written.items():
        texts = [entry.responses[place].text for entry in entries]
        yield from ((number, places) for places in _near_copies(texts, progress))
    if len(written) > 1:
        together = [" ".join(entry.responses[place].text for place in written.values()) for entry in entries]
        yield from ((WRITTEN, places) for places in _near_copies(together, progress))
    yield from ((EVERY, places) for places in _identical(lesson, entries))


def _sentence(numbers: list[int], files: str) -> str:
    """The problem of a file that shares the answers with these question numbers with other `files`."""
    if EVERY in numbers:
        return f"All answers are identical to those in {files}."
    questions = [str(number) for number in numbers if number != WRITTEN]
    if not questions:
        return f"The written answers are nearly the same as in {files}."
    if len(questions) == 1:
        return f"The words for question {questions[0]} are nearly the same as in {files}."
    return f"The words for questions {wording.joined(questions, 9)} are nearly the same as in {files}."


def note_copies(lesson: Lesson, entries: Sequence[Entry], progress: Progress) -> None:
    """Adds a problem to each entry that shares answers with others. `entries` has one file for each student."""
    shared = defaultdict[tuple[int, str], list[int]](list)
    for number, places in _sets(lesson, entries, progress):
        for place in places:
            others = [f"“{entries[other].file.name}”" for other in places if other != place]
            shared[place, wording.joined(others, 3)].append(number)
    for (place, files), numbers in shared.items():
        entries[place].problems.append(_sentence(numbers, files))
