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

TITLE, SUMMARY = -2, -1
"""The parts that come before the sections."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _Preview(Panel):
    outdated: tuple[int, ...]
    part: int
    lay_out: Callable[[], Pages]


def _part(w: Workspace) -> int:
    return min(w.looking.section, len(w.report.sections) - 1)


def _parts(w: Workspace, _outline: Outline) -> Options:
    own = [(n, f"{n + 1}. {section.heading}") for n, section in enumerate(w.report.sections)]
    return [(TITLE, "Title and author"), (SUMMARY, "Summary"), *own]


def _with(w: Workspace, sections: Sequence[Section], selected: int) -> Workspace:
    return replace_at(replace_at(w, "report.sections", tuple(sections)), "looking.section", selected)


def _words(field: str) -> Setting:
    def put(w: Workspace, text: str) -> Workspace:
        place, sections = _part(w), w.report.sections
        return _with(w, spliced(sections, place, replace(sections[place], **{field: text})), place)

    return Setting(lambda w: getattr(w.report.sections[_part(w)], field), put)


def _moved(step: int, w: Workspace) -> Workspace:
    sections = list(w.report.sections)
    sections.insert(_part(w) + step, sections.pop(_part(w)))
    return _with(w, sections, _part(w) + step)


class PreviewView(View):
    def build(self) -> None:
        self._outdated: tuple[int, ...] = ()
        self._turned_to, self._family = TITLE, theme.font().family()
        self.page_view, form = PageView(), self.controls
        self.page_view.setAccessibleName("The report's pages")
        QVBoxLayout(self.board).addWidget(self.page_view)
        self.board.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        form.listing("parts_of_the_report", Setting(_part, Setting.at("looking.section").put), _parts)
        form.edit(
            "add_a_section_of_text",
            lambda w: _with(w, (*w.report.sections, Section("New section")), len(w.report.sections)),
            "link",
        )
        part = form.group(lambda w: _part(w) == TITLE)
        part.line("report_title", "report.title")
        add_name_and_id(part)
        part = form.group(lambda w: _part(w) == SUMMARY)
        part.area("why_it_matters", "report.purpose", "Who needs this prediction, and for what?")
        part.area("your_conclusion", "report.conclusion", "What did you find, and what do you advise?")
        part = form.group(lambda w: _part(w) >= 0)
        part.line("section_heading", _words("heading"))
        part.area("your_comment", _words("comment")).setFixedHeight(130)
        row = part.row()
        row.edit("section_up", partial(_moved, -1), enabled=lambda w: _part(w) > 0)
        row.edit("section_down", partial(_moved, 1), enabled=lambda w: _part(w) < len(w.report.sections) - 1)
        row.edit("remove", lambda w: _with(w, spliced(w.report.sections, _part(w)), _part(w)))
        part.button(
            "update_this_section",
            lambda: self._add_as_they_are_now([_part(self.document.workspace)]),
            when=lambda w: _part(w) in self._outdated,
        )
        row = self.top.row()
        row.button("save_as_pdf", partial(self.services.export_document, ".pdf"), "primary")
        row.button("save_as_html", partial(self.services.export_document, ".html"))
        row.box.setStretchFactor(row.text(self._status), 1)

    def study(self, w: Workspace, progress: Progress) -> Panel:
        report = studies.report.preview.study(w, progress)
        return _Preview(
            report.headline,
            warning=report.warning,
            outdated=report.outdated,
            part=_part(w),
            lay_out=prepared(report.paper, self._family),
        )

    def drawn(self, panel: Panel) -> None:
        if not isinstance(panel, _Preview):  # a slide's result has no pages
            return
        self._outdated = panel.outdated
        if panel.outdated:
            self.notice.say(
                panel.warning,
                (tr("update_all", "controls"), partial(self._add_as_they_are_now, panel.outdated)),
            )
        self.page_view.draw(pages := panel.lay_out())
        if self._turned_to != panel.part:
            self._turned_to = panel.part
            self.page_view.turn_to(pages.place_of(panel.part) if panel.part >= 0 else 0)
        self.sync()

    def _add_as_they_are_now(self, places: Sequence[int]) -> None:
        """Each new section goes after its old one, which stays. One that cannot be made does not stop the others."""
        w, data = self.document.workspace, self.document.data

        def work(progress: Progress) -> tuple[dict[Origin | None, Section], list[UserError]]:
            made, errors = {}, []
            for old in (each for n, each in enumerate(w.report.sections) if n in places and each.origin):
                try:
                    made[old.origin] = studies.report.sections.as_it_is_now(w, old, progress)
                except UserError as error:
                    errors.append(error)
            return made, errors

        def done(result: tuple[dict[Origin | None, Section], list[UserError]]) -> None:
            now, (made, errors), sections = self.document.workspace, result, list[Section]()
            if self.document.data != data:
                return
            for old in now.report.sections:
                sections.append(old)
                if new := made.pop(old.origin, None):
                    sections.append(new)
            self.document.edit("adding to the report", replace_at(now, "report.sections", tuple(sections)))
            for error in errors[:1]:
                self.services.report(error)

        self.services.runner.submit(Request((self, "again"), work, done, self.services.report))

    def _status(self, w: Workspace) -> str:
        pages, said = self.page_view.pages, []
        if pages:
            said.append(f"It has {wording.counted(pages.count, 'page')}.")
        if not w.student.name.strip():
            said.append("Your name is missing: type it under “Title and author”.")
        return " ".join(said)
