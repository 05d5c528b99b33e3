"""A lesson on paper, with or without its answers."""

from cycleswap_gui.content.lessons import Lesson, Step, letter, workspace_for
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.report.paper import Block, Paper, Paragraph, printed, without_hints
from cycleswap_gui.studies.report.sections import OF_THE_TYPED_TEXT
from cycleswap_gui.studies.teaching.lesson import StepResult, outcomes
from cycleswap_gui.workspace import Workspace

MOST_ROWS = 8
"""Of a table that is a step's figure."""
LINE = "_" * 70
"""For a student to write on."""


def paper(lesson: Lesson, now: Workspace, work: Workspace, answers: bool, progress: Progress) -> Paper:
    """Return the handout of a lesson. It never has the lecturer's notes, or a step that is a review.

    Without `answers`, it also leaves out each figure of a view that some question asks about, and every figure of
    an assignment. `now` and `work` are as for `workspace_for`.
    """
    asked_about = {step.covered for step in lesson.steps if step.covered}
    blocks: list[Block] = [Paragraph("note", "With answers." if answers else "")]
    results = outcomes(lesson, now, work, progress)
    for number, (step, result) in enumerate(zip(lesson.steps, results, strict=True), 1):
        if step.review:
            continue
        gives_an_answer = lesson.assignment or step.view_id in asked_about
        with_figure = answers or not gives_an_answer
        with_words = answers or not (gives_an_answer or step.waits)
        blocks += [
            Paragraph("heading", f"{number}. {step.title}"),
            Paragraph("own", step.text.strip()),
            Paragraph("subheading", step.question),
            Paragraph("own", _answer_lines(step, result, answers)),
        ]
        if step.view_id in OF_THE_TYPED_TEXT and (with_words or (with_figure and step.pictured)):
            blocks.append(Paragraph("own", f"The text: {workspace_for(lesson, step, now, work).typed.text}"))
        blocks += _result_blocks(step, result, with_figure, with_words)
    return Paper(lesson.title, without_hints(blocks))


def _answer_lines(step: Step, result: StepResult, answers: bool) -> str:
    """Return a question's choices with a box before each, or else two lines to write an answer on."""
    if step.choices:
        lines = []
        for index, (choice, right) in enumerate(zip(step.choices, result.right, strict=True)):
            box = "✓" if answers and right else "☐"
            lines.append(f"{box}  {letter(index)}  {choice.text}")
        return "\n".join(lines)
    if step.question and not answers:
        return f"\n{LINE}\n\n{LINE}"
    return ""


def _result_blocks(step: Step, result: StepResult, with_figure: bool, with_words: bool) -> list[Block]:
    """Return a step's headline, figure and explanation, as far as they may be printed."""
    blocks: list[Block] = []
    if with_words and result.headline != step.title:
        blocks.append(Paragraph("lead", result.headline))
    if with_figure and result.figure:
        blocks += [Paragraph("warning", result.warning), printed(result.figure, MOST_ROWS)]
    if with_words:
        blocks += [Paragraph("plain", words) for words in result.words()]
    return blocks
