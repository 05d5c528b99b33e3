"""The Findings view: the list in order of cost, and the selected finding's chart and evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cycleswap_gui.content.checks import CHECKS
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Claim, Figure, Grid, Panel, tr, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, leak_labels, tables
from cycleswap_gui.studies.detection import findings, leak_edits, scanning
from cycleswap_gui.studies.detection.findings import Finding, verdict
from cycleswap_gui.studies.leakage import evidence_of, leak_cost, manual_checks
from cycleswap_gui.studies.leakage.fix_preview import Preview, preview
from cycleswap_gui.workspace import Workspace

NOT_OF_THE_TARGET = ("duplicates", "procedure", "proxy")
"""These findings do not say that anything goes with the target."""
HIDDEN = "A leak hunt is running, so the findings are hidden. Give your answer in “Hunt the leak” first."
# Heights, in rows of a table.
MOST_ROWS_IN_VIEW = 4
TITLE_ROWS = 3
CHART_ROWS = 9


@dataclass(frozen=True, eq=False, kw_only=True)
class FindingsPanel(Panel):
    """The result, with what the view's buttons need.

    `finding` is the selected one. `fix` is the id of its fix's button, if it can be applied.
    """

    finding: Finding | None = None
    fix: str = ""
    change: str = ""
    """What the fix will change, or why it cannot be applied."""


def _verdict_text(w: Workspace, finding: Finding) -> str:
    """Return the list's words for a finding's verdict, which say if it is the user's own answer."""
    if finding.is_handled:
        return tr("already_fixed")
    if leak_labels.answer(w, finding.candidate) is None:
        return tr(verdict(w, finding))
    return tr(f"{verdict(w, finding)}_your_answer")


def _where(finding: Finding, titles: dict[str, str]) -> str:
    """Say where a finding is: its columns, or its column and its phrases. `titles` are by column name."""
    candidate = finding.candidate
    has_phrases = bool(candidate.fix and candidate.fix.phrases)
    if not has_phrases and all(name in titles for name in candidate.evidence):
        return wording.joined([titles[name] for name in candidate.evidence]) or candidate.sentence
    shown = candidate.evidence
    if candidate.kind == "proxy":
        shown = shown[1:]  # the first is the column of groups
    if has_phrases:
        shown = tuple(map(wording.quoted, shown))
    return f"{titles[candidate.column]}: {wording.joined(shown, 3)}"


def listing(
    w: Workspace, found: Sequence[Finding], progress: Progress, selected: Finding | None = None
) -> Grid:
    """Return a row for each finding, with the test score of its model with and without it."""
    titles = {column.name: column.title for column in tables.table_of(w, progress).columns}
    metric = fits.metric_of(w)

    def score_cell(score: float) -> str:
        return "" if math.isnan(score) else fits.score_text(metric, score)

    rows = [
        (
            _verdict_text(w, finding),
            tr(finding.card.title),
            _where(finding, titles),
            score_cell(finding.with_it),
            score_cell(finding.without_it),
        )
        for finding in found
    ]
    return Grid(
        f"Findings, the most costly first ({metric.title})",
        trs("verdict", "check", "where", "with_it", "without_it"),
        rows,
        frozenset({3, 4}),
        wide=2,
        keys=[finding.candidate.key for finding in found],
        tones=["leak" if verdict(w, finding) == "leak" else None for finding in found],
        selected=selected.candidate.key if selected and selected in found else None,
        id="findings",
    )


def _every_check(rows: list[tuple[str, str, str]]) -> Grid:
    return Grid("Every check", trs("check", "result", "why"), rows, wide=2, wrap=True, id="checks")


def _checks(w: Workspace, found: Sequence[Finding], progress: Progress) -> Grid:
    """Return the table of every check, with its result and the reason for it. A click selects that check's finding."""
    results = findings.results(w, found, progress)
    grid = _every_check([(tr(CHECKS[kind].title), *result) for kind, result in results.items()])
    key_of_first = {finding.candidate.kind: finding.candidate.key for finding in reversed(found)}
    return replace(grid, keys=[key_of_first.get(kind, ()) for kind in results])


def _overall(w: Workspace, found: Sequence[Finding]) -> str:
    """Count the leaks and the findings to check, among those that change a score and are not yet fixed."""
    verdicts = [verdict(w, finding) for finding in found if finding.matters and not finding.is_handled]
    leak_count = verdicts.count("leak")
    review_count = verdicts.count("review")
    leaks_found = f"{wording.counted(leak_count, 'leak was', 'leaks were')} found."
    if leak_count and review_count:
        return f"{leaks_found} Please check {wording.counted(review_count, 'other finding')}."
    if leak_count:
        return leaks_found
    if review_count:
        return f"No clear leak was found. Please check {wording.counted(review_count, 'finding')}."
    limit = "The checks cannot know when a value was written, so you must find that out."
    if found:
        return f"No leak was found that changes your models' scores. {limit}"
    return f"No leak was found. {limit}"


def _scan_note(w: Workspace, progress: Progress) -> str:
    """Say which fixes are applied, and which rows the checks read."""
    rows_read = scanning.rows_text(w, progress)
    fixes = list(dict.fromkeys(leak_edits.fix_text(w, fix) for fix in w.leakage.all_fixes))
    if fixes:
        return f"Fixed: {wording.joined(fixes)}. {rows_read}"
    return rows_read


def _fix_of(w: Workspace, finding: Finding, progress: Progress) -> tuple[Preview, str]:
    """Return what the finding's fix will change, and the id of its button, which is "" if it cannot be applied."""
    if finding.candidate.fix is None or finding.is_handled:
        return Preview(""), ""
    try:
        return preview(w, finding.candidate, progress), leak_edits.fix_button(finding.candidate)
    except UserError as error:
        return Preview(f"The fix cannot be used. {error}"), ""


def _details(w: Workspace, finding: Finding, progress: Progress) -> FindingsPanel:
    """Return one finding's sentence, its row of figures, and its fix."""
    candidate = finding.candidate
    change, fix = _fix_of(w, finding, progress)
    cost_chart, cost_note = leak_cost.chart(w, finding, progress)
    figures = (
        evidence_of.group_shares(w, finding, progress),
        cost_chart,
        evidence_of.examples(w, candidate, change),
    )
    label = tr("already_fixed" if finding.is_handled else verdict(w, finding))
    return FindingsPanel(
        Claim(f"{label}: {candidate.sentence}", candidate.kind not in NOT_OF_THE_TARGET),
        (tuple(figure for figure in figures if figure),),
        f"{finding.detail} {cost_note}".strip(),
        finding=finding,
        fix=fix,
        change=change.sentence,
    )


class _FigureRow(NamedTuple):
    """Figures that stand side by side, with their common height and their relative widths."""

    figures: tuple[Figure, ...]
    height: int
    widths: tuple[int, ...]


def _list_row(findings_list: Grid, traits: Grid | None) -> _FigureRow:
    """Lay out a list of findings. The table of traits stands beside the list that has the selected finding."""
    if traits and findings_list.selected:
        rows = max(len(findings_list.rows), len(traits.rows))
        return _FigureRow((findings_list, traits), min(rows, MOST_ROWS_IN_VIEW) + TITLE_ROWS, (2, 1))
    return _FigureRow((findings_list,), min(len(findings_list.rows), MOST_ROWS_IN_VIEW) + TITLE_ROWS, (1,))


def _with_lists(
    w: Workspace, panel: FindingsPanel, found: list[Finding], progress: Progress
) -> FindingsPanel:
    """Put the findings that change a score above the panel's figures, and the others below them, folded away.

    A panel with no figures of its own gets the table of every check in their place.
    """
    selected = panel.finding
    costly = listing(w, [finding for finding in found if finding.matters], progress, selected)
    others = listing(w, [finding for finding in found if not finding.matters], progress, selected)
    others = replace(
        others, title="Findings that are fixed, or change no score", tones=(), id="other_findings"
    )
    traits = evidence_of.trait_table(selected.candidate) if selected else None
    middle = panel.figures[0] or (_checks(w, found, progress),)

    rows = []
    if costly.rows:
        rows.append(_list_row(costly, traits))
    rows.append(_FigureRow(middle, CHART_ROWS, tuple(1 for _ in middle)))
    if others.rows:
        rows.append(_list_row(others, traits))
    return replace(
        panel,
        figures=tuple(row.figures for row in rows),
        heights=tuple(row.height for row in rows),
        widths=tuple(row.widths for row in rows),
        folded=(others.id,) if others.rows and not others.selected else (),
    )


def _selected(found: list[Finding], key: tuple[str, ...]) -> Finding | None:
    """Return the finding with this key, or else the first that changes a score."""
    for finding in found:
        if finding.candidate.key == key:
            return finding
    return next((finding for finding in found if finding.matters), None)


def study(w: Workspace, progress: Progress) -> Panel:
    """Show the findings with the selected one's evidence, or else every check, the strongest words or the checklist."""
    looking = w.looking.leakage
    if looking.show == "checklist":
        return manual_checks.checklist()
    if leak_labels.is_hidden(w):
        return Panel(HIDDEN, manual_checks.checklist().figures)
    if leak_labels.candidates(w, progress) is None:
        waiting = _every_check([(tr(card.title), "waiting", "") for card in CHECKS.values()])
        return Panel("The findings will appear here.", ((waiting,),))

    found = findings.of(w, progress)
    selected = _selected(found, looking.finding)
    if looking.show == "words":
        fix = selected.candidate.fix if selected else None
        return manual_checks.strongest_words(w, fix.column if fix and fix.phrases else w.roles.text, progress)
    overall = _overall(w, found)
    if looking.show == "checks":
        return Panel(Claim(overall, False), ((_checks(w, found, progress),),), _scan_note(w, progress))

    if looking.finding == leak_edits.JUST_FIXED and w.leakage.all_fixes:
        headline = Claim(f"Fixed: {leak_edits.fix_text(w, w.leakage.all_fixes[-1])}. {overall}", False)
        panel = FindingsPanel(headline, ((),), "Every tab now uses the fix. You can undo it.")
    elif selected:
        panel = _details(w, selected, progress)
    else:
        panel = FindingsPanel(Claim(overall, False), ((),), _scan_note(w, progress))
    return _with_lists(w, panel, found, progress)
