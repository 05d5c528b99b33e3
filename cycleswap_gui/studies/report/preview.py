"""The whole report, in order: the summary, the student's sections, lesson answers and notes, and the appendix."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from msgspec.structs import replace

from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Panel, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import leak_labels
from cycleswap_gui.studies.report import appendix, repeats, sections, summary
from cycleswap_gui.studies.report.paper import Block, Paper, Paragraph, sheet, without_hints
from cycleswap_gui.workspace import Answer, Selection, Workspace
from cycleswap_gui.workspace.leakage import HUNT_WARNING

Part = Callable[[Workspace, Progress], Iterator[Block]]
"""Writes what stands under one subheading of the summary or the appendix."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ReportPanel(Panel):
    """The report, with a sentence about it for the Report tab."""

    paper: Paper
    outdated: tuple[int, ...]
    """The indices of the sections whose figures were made with another set-up, and are not also there as they are now."""


def _under(heading: Paragraph, blocks: list[Block]) -> list[Block]:
    """The blocks under their heading, or nothing if they are all empty paragraphs."""
    if all(isinstance(block, Paragraph) and not block.text.strip() for block in blocks):
        return []
    return [heading, *blocks]


class _Calculated:
    """Writes the summary and the appendix. A part that cannot be calculated says why, and the rest is still written."""

    def __init__(self, w: Workspace, progress: Progress) -> None:
        self._w = w
        self._progress = progress
        self._errors_shown: set[str] = set()

    def _part(self, heading: str, part: Part, *after: Block) -> list[Block]:
        """One part under its subheading, followed by `after`. An error that stops several parts is shown only once."""
        blocks: list[Block] = []
        try:
            blocks = list(part(self._w, self._progress))
        except UserError as error:
            if str(error) not in self._errors_shown:
                self._errors_shown.add(str(error))
                blocks = [Paragraph("warning", str(error))]
        return _under(Paragraph("subheading", heading), [*blocks, *after])

    def summary(self) -> list[Block]:
        """The first page. Where an assignment hides the computed sentences, it has no Result and no Limits."""
        w = self._w
        blocks = self._part("Question", summary.question, Paragraph("own", w.report.purpose))
        blocks += self._part("Data", summary.data)
        if w.sentences:
            blocks += self._part("Result", summary.result)
        blocks += self._part("Leaks", summary.leaks)
        if w.sentences:
            blocks += self._part("Limits", summary.limits)
        return blocks + _under(Paragraph("subheading", "Conclusion"), [Paragraph("own", w.report.conclusion)])

    def appendix(self) -> list[Block]:
        """The last part, under its heading."""
        return [
            Paragraph("heading", "Appendix: method and settings"),
            *self._part("Data and split", appendix.data),
            *self._part("Models", appendix.models),
            *self._part("Leak checks", appendix.checks),
            *self._part("Credits", appendix.credits),
        ]


def _opening(w: Workspace, day: date) -> list[Block]:
    """What stands under the title: the author, the date and, during a leak hunt, a warning."""
    byline = (w.student.name.strip(), w.student.id.strip(), f"{day.day} {day:%B %Y}")
    blocks: list[Block] = [Paragraph("note", " · ".join(part for part in byline if part))]
    if w.leakage.hunt:
        blocks.append(Paragraph("warning", HUNT_WARNING))
    return blocks


def _own_sections(w: Workspace, figures: repeats.Figures, outdated: dict[int, str]) -> Iterator[Block]:
    """Each of the student's sections: their heading and comment, the figures, and what the view said of them."""
    for index, section in enumerate(w.report.sections):
        yield Paragraph("heading", f"{index + 1}. {section.heading}")
        yield Paragraph("own", section.comment)
        yield from figures.of_section(index)
        yield Paragraph("warning", f"{outdated.get(index, '')} {section.warning}".strip())
        yield Paragraph("note", f"{section.headline} {section.note}".strip())


def _verdict(answer: Answer) -> str:
    """What the table of lesson answers says of one answer. An open question has no verdict."""
    if answer.revealed:
        return "Revealed"
    if answer.right is None:
        return ""
    return "Correct" if answer.right else "Incorrect"


def _answers(w: Workspace) -> list[Block]:
    """The number of correct lesson answers, and a table of the answers for each lesson."""
    blocks: list[Block] = []
    if judged := [answer.right for answer in w.answers if answer.right is not None]:
        blocks.append(Paragraph("plain", f"Correct answers: {sum(judged)} of {len(judged)}."))
    for lesson, answers in groupby(w.answers, lambda answer: answer.lesson_title):
        rows = [(answer.question, answer.answer, _verdict(answer)) for answer in answers]
        blocks += sheet(lesson, ("Question", "Answer", ""), rows)
    return blocks


def _paper(w: Workspace, outdated: dict[int, str], day: date, progress: Progress) -> Paper:
    """The whole report. `outdated` has the warning for each section that was made with another set-up."""
    title = w.report.title.strip()
    with suppress(UserError):  # each part says for itself what is wrong
        title = title or summary.title(w, progress)
        leak_labels.candidates(w, progress)
    calculated = _Calculated(w, progress)
    first_page = [*_opening(w, day), *calculated.summary()]
    figures = repeats.Figures(first_page, w.report.sections, outdated)
    first_heading, *rest = [
        *_own_sections(w, figures, outdated),
        *_under(Paragraph("heading", "Lesson answers"), _answers(w)),
        *_under(Paragraph("heading", "Notes"), [Paragraph("own", w.notes.strip())]),
        *figures.without_repeats(calculated.appendix()),
    ]
    assert isinstance(first_heading, Paragraph)
    on_a_new_page = Paragraph("chapter", first_heading.text)
    return Paper(title or "Report", without_hints([*first_page, on_a_new_page, *rest]))


def _headline(w: Workspace) -> str:
    """The Report tab's sentence about what the report contains."""
    if not w.report.sections:
        return (
            "The summary and the appendix are ready. To add a figure, choose “Add to the report” on any view."
        )
    own = wording.counted(len(w.report.sections), "section")
    return f"Your report has a summary, {own} of your own and an appendix."


def _about_outdated(indices: list[int]) -> str:
    """The Report tab's warning about these out-of-date sections, or "" if there are none."""
    if not indices:
        return ""
    numbers = wording.joined([str(index + 1) for index in indices], 8)
    if len(indices) == 1:
        return f"The settings have changed since you added section {numbers}. The report says so there."
    return f"The settings have changed since you added sections {numbers}. The report says so there."


def study(w: Workspace, progress: Progress, day: date | None = None) -> ReportPanel:
    """The report, dated `day` or else today. All but the student's sections is calculated again each time.

    The summary is about the best model without a leak, whatever is selected on screen. The hidden columns of
    generated data stay hidden.
    """
    w = replace(w, reveal=False, looking=Selection())
    outdated = sections.outdated(w, progress)
    to_update = [
        index for index in outdated if not sections.has_a_later_one(w.report.sections, index, outdated)
    ]
    return ReportPanel(
        _headline(w),
        warning=_about_outdated(to_update),
        paper=_paper(w, outdated, day or date.today(), progress),
        outdated=tuple(to_update),
    )
