"""The whole report, in order: the summary, the student's sections, lesson answers and notes, and the appendix."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import count, groupby

from msgspec.structs import replace

from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Panel, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import leak_labels, stages
from cycleswap_gui.studies.report import appendix, sections, summary
from cycleswap_gui.studies.report.paper import Block, Paper, Paragraph, sheet
from cycleswap_gui.workspace import Selection, Workspace
from cycleswap_gui.workspace.leakage import HUNT_WARNING

Part = Callable[[Workspace, Progress], Iterator[Block]]


@dataclass(frozen=True, eq=False, kw_only=True)
class ReportPanel(Panel):
    paper: Paper
    outdated: tuple[int, ...]
    """The places of the sections whose figures were made with another set-up, and are not also there as they are now."""


def _parts(w: Workspace, parts: dict[str, Part], told: set[str], progress: Progress) -> Iterator[Block]:
    """A part that cannot be worked out says why, once, and the rest is still written."""
    for heading, part in parts.items():
        try:
            blocks = list(part(w, progress))
        except UserError as error:
            blocks = [Paragraph("warning", str(error))] * (str(error) not in told)
            told.add(str(error))
        if heading == "Question":
            blocks.append(Paragraph("own", w.report.purpose))
        yield from _under(Paragraph("subheading", heading), blocks)


def _under(heading: Paragraph, blocks: list[Block]) -> list[Block]:
    """Nothing, if there is nothing to say."""
    return [heading, *blocks] * any(
        not isinstance(each, Paragraph) or bool(each.text.strip()) for each in blocks
    )


def _own(w: Workspace, outdated: dict[int, str]) -> Iterator[Block]:
    numbers = count(1)
    for place, section in enumerate(w.report.sections):
        yield Paragraph("heading", f"{place + 1}. {section.heading}")
        yield Paragraph("own", section.comment)
        for figure in section.figures:
            yield replace(figure, title=f"Figure {next(numbers)}. {figure.title}".strip())
        yield Paragraph("warning", f"{outdated.get(place, '')} {section.warning}".strip())
        yield Paragraph("note", f"{section.headline} {section.note}".strip())


def _answers(w: Workspace) -> list[Block]:
    marked = [answer.right for answer in w.answers if answer.right is not None]
    verdicts = {True: "Correct", False: "Incorrect", None: ""}
    blocks: list[Block] = [
        Paragraph("plain", f"Correct answers: {sum(marked)} of {len(marked)}." * bool(marked))
    ]
    for lesson, answers in groupby(w.answers, lambda answer: answer.lesson_title):
        rows = [(a.question, a.answer, "Revealed" if a.revealed else verdicts[a.right]) for a in answers]
        blocks += sheet(lesson, ("Question", "Answer", ""), rows)
    return blocks


def _about_outdated(places: list[int]) -> str:
    if not places:
        return ""
    which = f"{'sections' if len(places) > 1 else 'section'} {wording.joined([str(place + 1) for place in places], 8)}"
    return f"The settings have changed since you added {which}. The report says so there."


def study(w: Workspace, progress: Progress, day: date | None = None) -> ReportPanel:
    """The summary is about the best model without a leak, whatever is selected on screen."""
    w, told, title = replace(w, reveal=False, looking=Selection()), set[str](), w.report.title.strip()
    outdated = sections.outdated(stages.at_stage(w, stages.FINAL), progress)  # a stage is not a setting
    with suppress(UserError):  # each part says for itself what is wrong
        title = title or summary.title(w, progress)
        leak_labels.candidates(w, progress)
    title, today = title or "Report", day or date.today()
    byline = (w.student.name.strip(), w.student.id.strip(), f"{today.day} {today:%B %Y}")
    first: dict[str, Part] = {
        "Question": summary.question,
        "Data": summary.data,
        "Result": summary.result,
        "Leaks": summary.leaks,
        "Limits": summary.limits,
    }
    if not w.sentences:
        del first["Result"], first["Limits"]
    last: dict[str, Part] = {
        "Data and split": appendix.data,
        "Models": appendix.models,
        "Leak checks": appendix.checks,
        "Credits": appendix.credits,
    }
    blocks = [
        Paragraph("note", " · ".join(filter(None, byline))),
        Paragraph("warning", HUNT_WARNING * bool(w.leakage.hunt)),
        *_parts(w, first, told, progress),
        *_under(Paragraph("subheading", "Conclusion"), [Paragraph("own", w.report.conclusion)]),
    ]
    later: list[Block] = [
        *_own(w, outdated),
        *_under(Paragraph("heading", "Lesson answers"), _answers(w)),
        *_under(Paragraph("heading", "Notes"), [Paragraph("own", w.notes.strip())]),
        Paragraph("heading", "Appendix: method and settings"),
        *_parts(w, last, told, progress),
    ]
    assert isinstance(later[0], Paragraph)
    said = f"Your report has a summary, {wording.counted(len(w.report.sections), 'section')} of your own and an appendix."
    if not w.report.sections:
        said = (
            "The summary and the appendix are ready. To add a figure, choose “Add to the report” on any view."
        )
    alone = [place for place in outdated if not sections.has_a_later_one(w.report.sections, place, outdated)]
    return ReportPanel(
        said,
        warning=_about_outdated(alone),
        paper=Paper(title, (*blocks, Paragraph("chapter", later[0].text), *later[1:])),
        outdated=tuple(alone),
    )
