"""The report's pages, beside the list of its parts and the selected part's words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QVBoxLayout

from cycleswap_gui import studies
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Panel, tr, wording
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.owner import add_name_and_id
from cycleswap_gui.ui.widgets.page_view import PageView
from cycleswap_gui.ui.widgets.pages import Pages, prepared
from cycleswap_gui.workspace import Workspace, replace_at, spliced
from cycleswap_gui.workspace.report import Origin, Section

TITLE = -2
SUMMARY = -1
"""The two parts that come before the sections. Any other part is the index of a section."""

Remade = tuple[dict[Origin | None, Section], list[UserError]]
"""Sections that were made again, each under its old section's origin, and why any others could not be."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _Preview(Panel):
    """The study's result, with the selected part and a function that lays the pages out on the GUI thread."""

    outdated: tuple[int, ...]
    part: int
    lay_out: Callable[[], Pages]


def _part(w: Workspace) -> int:
    """The selected part. If its section has been removed, that is the last one."""
    return min(w.looking.section, len(w.report.sections) - 1)


def _parts(w: Workspace, _outline: Outline) -> Options:
    """The entries of the list of parts."""
    own = [(n, f"{n + 1}. {section.heading}") for n, section in enumerate(w.report.sections)]
    return [(TITLE, "Title and author"), (SUMMARY, "Summary"), *own]


def _with_sections(w: Workspace, sections: Sequence[Section], selected: int) -> Workspace:
    """A copy with these sections in the report, and the one at `selected` selected."""
    return replace_at(replace_at(w, "report.sections", tuple(sections)), "looking.section", selected)


def _words(field: str) -> Setting:
    """The setting for the selected section's "heading" or "comment"."""

    def get(w: Workspace) -> str:
        return getattr(w.report.sections[_part(w)], field)

    def put(w: Workspace, text: str) -> Workspace:
        index = _part(w)
        changed = replace(w.report.sections[index], **{field: text})
        return _with_sections(w, spliced(w.report.sections, index, changed), index)

    return Setting(get, put)


def _with_new_section(w: Workspace) -> Workspace:
    """A copy with an empty section at the end, selected."""
    return _with_sections(w, (*w.report.sections, Section("New section")), len(w.report.sections))


def _without_selected(w: Workspace) -> Workspace:
    """A copy without the selected section."""
    return _with_sections(w, spliced(w.report.sections, _part(w)), _part(w))


def _remade(w: Workspace, indices: Sequence[int], progress: Progress) -> Remade:
    """Make the sections at these indices again. One that cannot be made does not stop the others."""
    made: dict[Origin | None, Section] = {}
    errors = []
    for index, old in enumerate(w.report.sections):
        if index in indices and old.origin:
            try:
                made[old.origin] = studies.report.sections.as_it_is_now(w, old, progress)
            except UserError as error:
                errors.append(error)
    return made, errors


def _moved(step: int, w: Workspace) -> Workspace:
    """A copy with the selected section moved `step` places down."""
    sections = list(w.report.sections)
    sections.insert(_part(w) + step, sections.pop(_part(w)))
    return _with_sections(w, sections, _part(w) + step)


class PreviewView(View):
    """The Report tab."""

    def build(self) -> None:
        """Make the preview, the controls for each part, and the buttons that save."""
        self._outdated: tuple[int, ...] = ()
        self._turned_to = TITLE
        self._family = theme.font().family()
        self.page_view = PageView()
        self.page_view.setAccessibleName("The report's pages")
        layout = QVBoxLayout(self.board)
        layout.addWidget(self.page_view)
        layout.setContentsMargins(0, 0, 0, 0)

        self.controls.listing(
            "parts_of_the_report", Setting(_part, Setting.at("looking.section").put), _parts
        )
        self.controls.edit("add_a_section_of_text", _with_new_section, "link")
        self._add_first_page_controls()
        self._add_section_controls()

        row = self.top.row()
        row.button("save_as_pdf", partial(self.services.export_document, ".pdf"), "primary")
        row.button("save_as_html", partial(self.services.export_document, ".html"))
        row.box.setStretchFactor(row.text(self._status), 1)

    def _add_first_page_controls(self) -> None:
        """Add the controls that show while the title, or the summary, is selected."""
        title = self.controls.group(lambda w: _part(w) == TITLE)
        title.line("report_title", "report.title")
        add_name_and_id(title)
        summary = self.controls.group(lambda w: _part(w) == SUMMARY)
        summary.area("why_it_matters", "report.purpose", "Who needs this prediction, and for what?")
        summary.area("your_conclusion", "report.conclusion", "What did you find, and what do you advise?")

    def _add_section_controls(self) -> None:
        """Add the controls that show while one of the student's sections is selected."""
        section = self.controls.group(lambda w: _part(w) >= 0)
        section.line("section_heading", _words("heading"))
        section.area("your_comment", _words("comment")).setFixedHeight(130)
        row = section.row()
        row.edit("section_up", partial(_moved, -1), enabled=lambda w: _part(w) > 0)
        row.edit("section_down", partial(_moved, 1), enabled=lambda w: _part(w) < len(w.report.sections) - 1)
        row.edit("remove", _without_selected)
        section.button(
            "update_this_section",
            lambda: self._add_as_they_are_now([_part(self.document.workspace)]),
            when=lambda w: _part(w) in self._outdated,
        )

    def study(self, w: Workspace, progress: Progress) -> Panel:
        """Write the report and fill its templates, on a worker."""
        report = studies.report.preview.study(w, progress)
        return _Preview(
            report.headline,
            warning=report.warning,
            outdated=report.outdated,
            part=_part(w),
            lay_out=prepared(report.paper, self._family),
        )

    def drawn(self, panel: Panel) -> None:
        """Lay the pages out, turn to a newly selected part, and offer to update any out-of-date sections."""
        if not isinstance(panel, _Preview):  # a slide's result has no pages
            return
        self._outdated = panel.outdated
        if panel.outdated:
            self.notice.say(
                panel.warning,
                (tr("update_all", "controls"), partial(self._add_as_they_are_now, panel.outdated)),
            )
        pages = panel.lay_out()
        self.page_view.draw(pages)
        if self._turned_to != panel.part:
            self._turned_to = panel.part
            self.page_view.turn_to(pages.place_of(panel.part) if panel.part >= 0 else 0)
        self.sync()

    def _add_as_they_are_now(self, indices: Sequence[int]) -> None:
        """Start making the sections at these indices again, under today's set-up."""
        work = partial(_remade, self.document.workspace, indices)
        done = partial(self._insert_remade, self.document.data)
        self.services.runner.submit(Request((self, "again"), work, done, self.services.report))

    def _insert_remade(self, data: object, remade: Remade) -> None:
        """Put each new section after its old one, which stays. Nothing happens if other data has been opened since."""
        if self.document.data != data:
            return
        made, errors = remade
        w = self.document.workspace
        sections = []
        for old in w.report.sections:
            sections.append(old)
            if new := made.pop(old.origin, None):
                sections.append(new)
        self.document.edit("adding to the report", replace_at(w, "report.sections", tuple(sections)))
        if errors:
            self.services.report(errors[0])

    def _status(self, w: Workspace) -> str:
        """The text beside the buttons that save: the number of pages, and a reminder if the name is missing."""
        sentences = []
        if self.page_view.pages:
            sentences.append(f"It has {wording.counted(self.page_view.pages.count, 'page')}.")
        if not w.student.name.strip():
            sentences.append("Your name is missing: type it under “Title and author”.")
        return " ".join(sentences)
