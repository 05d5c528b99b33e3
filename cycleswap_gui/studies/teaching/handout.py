"""A lesson on paper, with or without its answers."""

from cycleswap_gui.content.lessons import Lesson, Step, letter, workspace_for
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.report.paper import Block, Paper, Paragraph, printed
from cycleswap_gui.studies.report.sections import OF_THE_TYPED_TEXT
from cycleswap_gui.studies.teaching.lesson import StepResult, outcomes
from cycleswap_gui.workspace import Workspace

MOST_ROWS = 8
LINE = "_" * 70


def _blocks(step: Step, result: StepResult, answers: bool, spoils: bool, typed: str) -> list[Block]:
    """With `spoils`, the step's result would answer a question of the lesson."""
    marks = ["✓" if answers and right else "☐" for right in result.right]
    lines = [f"{marks[n]}  {letter(n)}  {choice.text}" for n, choice in enumerate(step.choices)]
    lines = lines or ["", LINE, "", LINE] * bool(step.question and not answers)
    blocks: list[Block] = [Paragraph("own", step.text.strip()), Paragraph("subheading", step.question)]
    blocks.append(Paragraph("own", "\n".join(lines)))
    told = answers or not (spoils or step.waits)
    if step.view_id in OF_THE_TYPED_TEXT and (told or (step.pictured and not spoils)):
        blocks.append(Paragraph("own", f"The text: {typed}"))
    blocks += [Paragraph("lead", result.headline)] * (told and result.headline != step.title)
    if result.figure and (answers or not spoils):
        blocks += [Paragraph("warning", result.warning), printed(result.figure, MOST_ROWS)]
    return blocks + [Paragraph("plain", words) for words in result.words() if told]


def paper(lesson: Lesson, now: Workspace, work: Workspace, answers: bool, progress: Progress) -> Paper:
    """Without answers, it also leaves out each figure of a view that some question asks about. It never has the notes."""
    asked = {step.covered for step in lesson.steps} - {""}
    blocks: list[Block] = [Paragraph("note", "With answers." * answers)]
    results = outcomes(lesson, now, work, progress)
    for number, (step, result) in enumerate(zip(lesson.steps, results, strict=True), 1):
        if not step.review:
            blocks.append(Paragraph("heading", f"{number}. {step.title}"))
            typed = workspace_for(lesson, step, now, work).typed.text
            blocks += _blocks(step, result, answers, lesson.assignment or step.view_id in asked, typed)
    return Paper(lesson.title, blocks)
