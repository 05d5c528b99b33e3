"""What a lesson's step shows: its headline, its one figure, its explanation and its correct answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import NamedTuple

from cycleswap_gui.content import lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Figure, Grid, Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import stages, tables
from cycleswap_gui.studies.teaching.live_results import LiveResults
from cycleswap_gui.workspace import Answer, Workspace

DIFFERS = "With these settings, the result is not the one that this step explains."
Hands = dict[str, tuple[int, ...]]
"""By a step's id, how many in the class chose each of its choices."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StepResult(Panel):
    """The result of a step. It is a panel with one figure at most, so that a view can show it too."""

    right: tuple[bool, ...] = ()
    """For each choice, whether it is correct."""
    feedback: tuple[str, ...] = ()
    """For each choice."""
    explanation: str = ""
    whole: Panel | None = None
    """The view's own result."""
    named: bool = False
    """The figure is the one that the step names, and not just the view's first."""

    @property
    def figure(self) -> Figure | None:
        return self.figures[0][0] if self.figures else None

    def words(self, picked: int | None = None) -> list[str]:
        """Return the feedback on the picked choice, that on the correct ones, and the explanation."""
        choices = [] if picked is None else [picked]
        choices += [index for index, right in enumerate(self.right) if right and index != picked]
        texts = [*(self.feedback[index] for index in choices), self.explanation]
        return [text for text in texts if text]


def right_choices(step: Step, results: LiveResults) -> tuple[bool, ...]:
    """Return for each choice whether it is correct. A choice with "otherwise" is correct if no other is."""
    right = tuple(results.holds(choice.right) for choice in step.choices)
    if any(right):
        return right
    return tuple(choice.right == lessons.OTHERWISE for choice in step.choices)


def right_text(step: Step, right: Sequence[bool]) -> str:
    """Return the words of the correct choices. `right` has one entry for each choice."""
    return "; ".join(choice.text for choice in compress(step.choices, right))


def is_right(answer: Answer, step: Step, right: Sequence[bool]) -> bool:
    """Return whether an answer is one of the correct choices. `right` has one entry for each choice."""
    return any(choice.id == answer.choice for choice in compress(step.choices, right))


def outcome(step: Step, w: Workspace, progress: Progress) -> StepResult:
    """Return a step's result on the workspace `w`, with its live results filled in."""
    results = LiveResults(w, step.view_id, progress)
    if not _holds(step, results):
        step = _without_its_words(step, results)
    right = right_choices(step, results)
    named = _named_figure(step, results)
    figure = named or _quoted_figure(step, results)
    usual_headline = _usual_headline(step, results)
    return StepResult(
        results.fill(step.headline) or right_text(step, right) or usual_headline,
        ((figure,),) if figure and step.pictured else (),
        warning=results.panel.warning,
        right=right,
        feedback=tuple(results.fill(choice.feedback) for choice in step.choices),
        explanation=results.fill(step.explain),
        whole=results.panel,
        named=named is not None,
    )


def _holds(step: Step, results: LiveResults) -> bool:
    """Return whether the condition that the step's words assume is true. One that cannot be tested is not."""
    try:
        return not step.holds or results.holds(step.holds)
    except UserError:
        return False


def _without_its_words(step: Step, results: LiveResults) -> Step:
    """Return the step with the view's own sentence in place of its headline, explanation and feedback.

    If the question cannot be decided on these results, no choice is correct.
    """
    try:
        right = right_choices(step, results)
    except UserError:
        right = (False,) * len(step.choices)
    choices = tuple(
        lessons.Choice(choice.text, correct) for choice, correct in zip(step.choices, right, strict=True)
    )
    figure = "" if step.bars else step.figure
    return Step(step.title, choices=choices, figure=figure, headline="{headline}", explain=DIFFERS)


def _usual_headline(step: Step, results: LiveResults) -> str:
    """Return the headline of a step that has neither one of its own nor a correct choice."""
    if step.number and step.number != lessons.UNTOLD:
        return f"The correct number is {results.of(str(step.number)).text}."
    if "{headline}" in step.explain:  # the view's sentence is on the slide already
        return step.title
    return results.panel.headline or step.title


def _named_figure(step: Step, results: LiveResults) -> Figure | None:
    """Return the step's own chart, or else the view's figure that it names or points at, by id or by number."""
    if step.bars:
        return Bars(step.figure, "", tuple(_live_bar(bar, results) for bar in step.bars), id="bars")
    wanted = step.figure or step.point.partition("figure ")[2]
    if not wanted:
        return None
    for number, figure in enumerate(results.figures, 1):
        if wanted in (str(number), figure.id):
            return figure
    return None


def _live_bar(written: lessons.LiveBar, results: LiveResults) -> Bar:
    """Return one bar of a step's own chart. A lesson cannot hide a leak by its choice of label or colour."""
    found = results.of(written.value)
    if found.tone != "leak":
        found = replace(found, label=written.label, tone=written.tone or found.tone)
    elif "leak" in written.label.lower():
        found = replace(found, label=written.label)
    else:
        found = replace(found, label=f"{written.label} (leaks)")
    return replace(found, start=0, key=None)


def _quoted_figure(step: Step, results: LiveResults) -> Figure | None:
    """Return the chart with the first bar that the step's words quote, or else the view's first figure."""
    live_results = lessons.LIVE_RESULT.finditer(step.headline + step.explain)
    quoted = [results.get(written) for written in live_results if written["kind"] == "bar"]
    if quoted:
        for figure in results.figures:
            if isinstance(figure, Bars) and quoted[0] in figure.bars:
                return figure
    return next(chain(*results.panel.brief().figures), None)


class _Mark(NamedTuple):
    """How one question went, for the review."""

    correct: bool | None
    """None if it was not answered."""
    text: str


_NOT_ANSWERED = _Mark(None, "not answered")


def _mark_of_class(counts: Sequence[int], right: Sequence[bool]) -> _Mark:
    """Mark a show of hands. The class is correct if more than half of its hands are."""
    if not any(counts):
        return _NOT_ANSWERED
    correct = sum(compress(counts, right))
    total = sum(counts)
    if correct > total / 2:
        return _Mark(True, f"✓ {correct} of {total}")
    return _Mark(False, f"✗ {correct} of {total}")


def _mark_of_student(answer: Answer | None, step: Step, right: Sequence[bool]) -> _Mark:
    """Mark a student's first answer. One that was marked when it was given keeps that mark."""
    if answer is None:
        return _NOT_ANSWERED
    if answer.revealed:
        return _Mark(False, "✗ revealed")
    correct = is_right(answer, step, right) if answer.right is None else answer.right
    return _Mark(True, "✓ right") if correct else _Mark(False, f"✗ {answer.answer}")


def review(
    lesson: Lesson, w: Workspace, work: Workspace, hands: Hands | None, progress: Progress
) -> StepResult:
    """Return the score, and a table with the correct answer of each question that is over.

    Without `hands`, the student's answers in `w` are scored. With them, the class is scored, and a question is
    over if it has an entry there. `work` is what a lesson on the user's own data starts from.
    """
    answers = {answer.step: answer for answer in w.answers if answer.lesson == lesson.id}
    asked = {index: step for index, step in enumerate(lesson.steps) if step.choices}
    rows: list[tuple[str, ...]] = []
    marks = []
    for index, step in asked.items():
        of_step = stages.at_stage(lessons.workspace_for(lesson, step, w, work), stages.stage_of(w))
        results = LiveResults(of_step, step.view_id, progress)
        right = right_choices(step, results)
        if hands is None:
            mark = _mark_of_student(answers.get(step.id), step, right)
            is_over = step.id in answers
        else:
            mark = _mark_of_class(hands.get(step.id, ()), right)
            is_over = step.id in hands
        marks.append(mark.correct)
        rows.append((f"{index + 1}. {step.title}", right_text(step, right) if is_over else "–", mark.text))

    score = marks.count(True)
    answered = len(marks) - marks.count(None)
    headers: tuple[str, ...] = ("Question", "Correct answer")
    if answered:
        headers += ("Your first answer" if hands is None else "Correct votes",)
    grid = Grid("", headers, [row[: len(headers)] for row in rows], wide=1, keys=list(asked), id="review")

    if hands is None:
        headline = f"Your score is {score} of {len(marks)}."
    elif answered:
        headline = f"Most of the class was correct on {score} of {answered}."
    else:
        headline = "The correct answers"
    return StepResult(headline, ((grid,),), named=True)


def checked(lesson: Lesson, work: Workspace, progress: Progress) -> Lesson:
    """Return the lesson, once the roles that its steps set are known to fit the data.

    That needs the rows, so it is done here and not as the file is read.
    """
    for number, step in enumerate(lesson.steps, 1):
        with lessons.naming_mistakes(lesson.title, number, step):
            if "roles" in step.set:
                tables.problem_of(lessons.workspace_for(lesson, step, work=work), progress)
    return lesson


def outcomes(lesson: Lesson, now: Workspace, work: Workspace, progress: Progress) -> list[StepResult]:
    """Return the result of every step. An error names its step. `now` and `work` are as for `workspace_for`."""
    found = []
    for number, step in enumerate(lesson.steps, 1):
        with lessons.naming_mistakes(lesson.title, number, step):
            found.append(outcome(step, lessons.workspace_for(lesson, step, now, work), progress))
    return found
