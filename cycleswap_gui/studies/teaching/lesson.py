"""What a lesson's step shows: its headline, its one figure, its explanation and its right answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress

from cycleswap_gui.content import lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Figure, Grid, Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.teaching.facts import Facts
from cycleswap_gui.workspace import Answer, Workspace

DIFFERS = "With these settings, the result is not the one that this step explains."
Hands = dict[str, tuple[int, ...]]
"""By a step's id, how many in the class chose each of its choices."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StepResult(Panel):
    """It has one figure at most."""

    right: tuple[bool, ...] = ()
    feedback: tuple[str, ...] = ()
    explanation: str = ""
    whole: Panel | None = None
    """The view's own result."""
    named: bool = False
    """The figure is the one that the step names, and not just the view's first."""

    @property
    def figure(self) -> Figure | None:
        return self.figures[0][0] if self.figures else None

    def words(self, picked: int | None = None) -> list[str]:
        """The feedback on the picked choice and on the right ones, and the explanation."""
        shown = dict.fromkeys([picked, *(n for n, right in enumerate(self.right) if right)])
        return list(filter(None, [*(self.feedback[n] for n in shown if n is not None), self.explanation]))


def right_choices(step: Step, facts: Facts) -> tuple[bool, ...]:
    right = tuple(facts.holds(choice.right) for choice in step.choices)
    return right if any(right) else tuple(choice.right == lessons.OTHERWISE for choice in step.choices)


def right_text(step: Step, right: Sequence[bool]) -> str:
    return "; ".join(choice.text for choice in compress(step.choices, right))


def is_right(answer: Answer, step: Step, right: Sequence[bool]) -> bool:
    return any(choice.id == answer.choice for choice in compress(step.choices, right))


def _named_figure(step: Step, facts: Facts) -> Figure | None:
    def bar(written: lessons.LiveBar) -> Bar:
        found = facts.of(written.value)
        leaks = found.tone == "leak"
        label = written.label + " (leaks)" * (leaks and "leak" not in written.label.lower())
        tone = found.tone if leaks else written.tone or found.tone
        return replace(found, label=label, tone=tone, start=0, key=None)

    if step.bars:
        return Bars(step.figure, "", tuple(map(bar, step.bars)), id="bars")
    wanted = step.figure or step.point.partition("figure ")[2]
    found = (each for n, each in enumerate(facts.figures, 1) if wanted and wanted in (str(n), each.id))
    return next(found, None)


def _quoted_figure(step: Step, facts: Facts) -> Figure | None:
    """The chart whose bar the step's words quote, or else the view's first figure."""
    quoted = [
        facts.get(fact) for fact in lessons.LIVE_RESULT.finditer(step.headline + step.explain) if fact[1] == "bar"
    ]
    charts = (each for each in facts.figures if isinstance(each, Bars) and quoted and quoted[0] in each.bars)
    return next(chain(charts, *facts.panel.brief().figures), None)


def _holds(step: Step, facts: Facts) -> bool:
    try:
        return not step.holds or facts.holds(step.holds)
    except UserError:
        return False


def _without_its_words(step: Step, facts: Facts) -> Step:
    """The view's own sentence stands in for them. If the question cannot be decided now, no choice is right."""
    try:
        right = right_choices(step, facts)
    except UserError:
        right = (False,) * len(step.choices)
    choices = tuple(lessons.Choice(each.text, mark) for each, mark in zip(step.choices, right, strict=True))
    figure = "" if step.bars else step.figure
    return Step(step.title, choices=choices, figure=figure, headline="{headline}", explain=DIFFERS)


def outcome(step: Step, w: Workspace, progress: Progress) -> StepResult:
    facts = Facts(w, step.view_id, progress)
    if not _holds(step, facts):
        step = _without_its_words(step, facts)
    right, named, whole = right_choices(step, facts), _named_figure(step, facts), facts.panel
    figure_shown = named or _quoted_figure(step, facts)
    usual = step.title if "{headline}" in step.explain else whole.headline
    if step.number and step.number != lessons.UNTOLD:
        usual = f"The correct number is {facts.of(str(step.number)).text}."
    return StepResult(
        facts.fill(step.headline) or right_text(step, right) or usual or step.title,
        ((figure_shown,),) if figure_shown and step.pictured else (),
        warning=whole.warning,
        right=right,
        feedback=tuple(facts.fill(choice.feedback) for choice in step.choices),
        explanation=facts.fill(step.explain),
        whole=whole,
        named=named is not None,
    )


def review(
    lesson: Lesson, w: Workspace, work: Workspace, hands: Hands | None, progress: Progress
) -> StepResult:
    """The score, and the right answer of each question that is over.

    With `hands`, it is the class that is scored, and a question is over if it has an entry there.
    """
    answers = {each.step: each for each in w.answers if each.lesson == lesson.id}
    asked = {index: step for index, step in enumerate(lesson.steps) if step.choices}
    rows, marks = [], []
    for index, step in asked.items():
        right = right_choices(
            step, Facts(lessons.workspace_for(lesson, step, w, work), step.view_id, progress)
        )
        mark, said = None, "not answered"
        if hands is not None and any(counts := hands.get(step.id, ())):
            correct = sum(compress(counts, right))
            mark, said = 2 * correct > sum(counts), f"{correct} of {sum(counts)}"
        elif hands is None and (answer := answers.get(step.id)):
            given = is_right(answer, step, right)
            mark = not answer.revealed and (given if answer.right is None else answer.right)
            said = "revealed" if answer.revealed else "right" if mark else answer.answer
        marks.append(mark)
        sign = {True: "✓ ", False: "✗ ", None: ""}[mark]
        over = step.id in (answers if hands is None else hands)
        rows.append((f"{index + 1}. {step.title}", right_text(step, right) if over else "–", sign + said))
    score, counted = marks.count(True), len(marks) - marks.count(None)
    headers = ("Question", "Correct answer", "Your first answer" if hands is None else "Correct votes")
    width = 3 if counted else 2
    grid = Grid("", headers[:width], [row[:width] for row in rows], wide=1, keys=list(asked), id="review")
    if hands is None:
        said = f"Your score is {score} of {len(marks)}."
    else:
        said = f"Most of the class was correct on {score} of {counted}." if counted else "The correct answers"
    return StepResult(said, ((grid,),), named=True)


def checked(lesson: Lesson, work: Workspace, progress: Progress) -> Lesson:
    """Roles can be checked only against the data, so that is done here and not as the file is read."""
    for number, step in enumerate(lesson.steps, 1):
        with lessons.naming_mistakes(lesson.title, number, step):
            if "roles" in step.set:
                tables.problem_of(lessons.workspace_for(lesson, step, work=work), progress)
    return lesson


def outcomes(lesson: Lesson, now: Workspace, work: Workspace, progress: Progress) -> list[StepResult]:
    """Of every step. An error names its step."""
    found = []
    for number, step in enumerate(lesson.steps, 1):
        with lessons.naming_mistakes(lesson.title, number, step):
            found.append(outcome(step, lessons.workspace_for(lesson, step, now, work), progress))
    return found
