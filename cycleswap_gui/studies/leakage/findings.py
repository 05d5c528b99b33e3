"""The Findings view: the list in order of cost, and the selected finding's chart and evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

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
MOST_ROWS_IN_VIEW, TITLE_ROWS, CHART_ROWS = 4, 3, 9
"""Heights, in rows of a table."""


@dataclass(frozen=True, eq=False, kw_only=True)
class FindingsPanel(Panel):
    """`finding` is the selected one. `fix` is the id of its fix's button, if it can be applied."""

    finding: Finding | None = None
    fix: str = ""
    change: str = ""
    """What the fix will change, or why it cannot be applied."""


def _verdict_text(w: Workspace, finding: Finding) -> str:
    if finding.is_handled:
        return tr("already_fixed")
    if leak_labels.answer(w, finding.candidate) is None:
        return tr(verdict(w, finding))
    return tr(f"{verdict(w, finding)}_your_answer")


def _where(finding: Finding, titles: dict[str, str]) -> str:
    """Its columns, or its column and its phrases."""
    candidate = finding.candidate
    has_phrases = bool(candidate.fix and candidate.fix.phrases)
    if not has_phrases and all(name in titles for name in candidate.evidence):
        return wording.joined([titles[name] for name in candidate.evidence]) or candidate.sentence
    shown = candidate.evidence[1:] if candidate.kind == "proxy" else candidate.evidence
    if has_phrases:
        shown = tuple(map(wording.quoted, shown))
    return f"{titles[candidate.column]}: {wording.joined(shown, 3)}"


def listing(
    w: Workspace, found: Sequence[Finding], progress: Progress, selected: Finding | None = None
) -> Grid:
    """A row for each finding, with the score of its model with and without it."""
    titles, metric = (
        {column.name: column.title for column in tables.table_of(w, progress).columns},
        fits.metric_of(w),
    )

    def row(finding: Finding) -> tuple[str, ...]:
        scores = [
            "" if math.isnan(each) else fits.score_text(metric, each)
            for each in (finding.with_it, finding.without_it)
        ]
        return _verdict_text(w, finding), tr(finding.card.title), _where(finding, titles), *scores

    return Grid(
        f"Findings, the most costly first ({metric.title})",
        trs("verdict", "check", "where", "with_it", "without_it"),
        [row(each) for each in found],
        frozenset({3, 4}),
        wide=2,
        keys=[each.candidate.key for each in found],
        tones=["leak" if verdict(w, each) == "leak" else None for each in found],
        selected=selected.candidate.key if selected and selected in found else None,
        id="findings",
    )


def _every_check(rows: list[tuple[str, str, str]]) -> Grid:
    return Grid("Every check", trs("check", "result", "why"), rows, wide=2, wrap=True, id="checks")


def _checks(w: Workspace, found: Sequence[Finding], progress: Progress) -> Grid:
    results = findings.results(w, found, progress)
    return _every_check([(tr(CHECKS[kind].title), *result) for kind, result in results.items()])


def _overall(w: Workspace, found: Sequence[Finding]) -> str:
    verdicts = [verdict(w, each) for each in found if each.matters and not each.is_handled]
    leaks, to_check = verdicts.count("leak"), verdicts.count("review")
    if leaks and to_check:
        others = wording.counted(to_check, "other finding")
        return f"{wording.counted(leaks, 'leak was', 'leaks were')} found. Please check {others}."
    if leaks:
        return f"{wording.counted(leaks, 'leak was', 'leaks were')} found."
    if to_check:
        return f"No clear leak was found. Please check {wording.counted(to_check, 'finding')}."
    none = "No leak was found that changes your models' scores." if found else "No leak was found."
    return f"{none} The checks cannot know when a value was written, so you must find that out."


def _notes(w: Workspace, progress: Progress) -> list[str]:
    notes = []
    if fixes := [leak_edits.fix_text(w, fix) for fix in w.leakage.all_fixes]:
        notes.append(f"Fixed: {wording.joined(list(dict.fromkeys(fixes)))}.")
    return [*notes, scanning.rows_text(w, progress)]


def _fix_of(w: Workspace, finding: Finding, progress: Progress) -> tuple[Preview, str]:
    """What its fix will change, and the id of its button if it can be applied."""
    if finding.candidate.fix is None or finding.is_handled:
        return Preview(""), ""
    try:
        return preview(w, finding.candidate, progress), leak_edits.fix_button(finding.candidate)
    except UserError as error:
        return Preview(f"The fix cannot be used. {error}"), ""


def _details(w: Workspace, finding: Finding, progress: Progress) -> FindingsPanel:
    """One finding's sentence, its row of figures, and its fix."""
    candidate = finding.candidate
    change, fix = _fix_of(w, finding, progress)
    cost, how = leak_cost.chart(w, finding, progress)
    figures = evidence_of.group_shares(w, finding, progress), cost, evidence_of.examples(w, candidate, change)
    label = tr("already_fixed" if finding.is_handled else verdict(w, finding))
    return FindingsPanel(
        Claim(f"{label}: {candidate.sentence}", candidate.kind not in NOT_OF_THE_TARGET),
        (tuple(figure for figure in figures if figure),),
        f"{finding.detail} {how}".strip(),
        finding=finding,
        fix=fix,
        change=change.sentence,
    )


def _with_lists(
    w: Workspace, shown: FindingsPanel, found: list[Finding], progress: Progress
) -> FindingsPanel:
    """What changes a score stands above the figures. The rest stands below them, and is folded away."""
    selected = shown.finding
    costly = listing(w, [each for each in found if each.matters], progress, selected)
    free = listing(w, [each for each in found if not each.matters], progress, selected)
    free = replace(free, title="Findings that change no score", tones=(), id="other_findings")
    traits = evidence_of.trait_table(selected.candidate) if selected else None

    def row_of(grid: Grid) -> tuple[tuple[Figure, ...], int, tuple[int, ...]]:
        """Its figures, its height and their widths."""
        if traits and grid.selected:
            rows = max(len(grid.rows), len(traits.rows))
            return (grid, traits), min(rows, MOST_ROWS_IN_VIEW) + TITLE_ROWS, (2, 1)
        return (grid,), min(len(grid.rows), MOST_ROWS_IN_VIEW) + TITLE_ROWS, (1,)

    middle = shown.figures[0] or (_checks(w, found, progress),)
    rows = [(middle, CHART_ROWS, (1,) * len(middle))]
    if costly.rows:
        rows.insert(0, row_of(costly))
    if free.rows:
        rows.append(row_of(free))
    figures, heights, widths = zip(*rows, strict=True)
    folded = (free.id,) if free.rows and not free.selected else ()
    return replace(shown, figures=figures, heights=heights, widths=widths, folded=folded)


def study(w: Workspace, progress: Progress) -> Panel:
    look = w.looking.leakage
    if look.show == "checklist":
        return manual_checks.checklist()
    if leak_labels.is_hidden(w):
        return Panel(HIDDEN, manual_checks.checklist().figures)
    if leak_labels.candidates(w, progress) is None:
        waiting = _every_check([(tr(card.title), "waiting", "") for card in CHECKS.values()])
        return Panel("The findings will appear here.", ((waiting,),))

    found = findings.of(w, progress)
    selected = next((each for each in found if each.candidate.key == look.finding), None)
    selected = selected or next((each for each in found if each.matters), None)
    overall, notes = _overall(w, found), _notes(w, progress)
    if look.show == "words":
        fix = selected.candidate.fix if selected else None
        return manual_checks.strongest_words(w, fix.column if fix and fix.phrases else w.roles.text, progress)
    if look.show == "checks":
        return Panel(Claim(overall, False), ((_checks(w, found, progress),),), " ".join(notes))

    if look.finding == leak_edits.JUST_FIXED and w.leakage.all_fixes:
        done = Claim(f"Fixed: {leak_edits.fix_text(w, w.leakage.all_fixes[-1])}. {overall}", False)
        shown = FindingsPanel(done, ((),), "Every tab now uses the fix. You can undo it.")
    elif selected:
        shown = _details(w, selected, progress)
    else:
        shown = FindingsPanel(Claim(overall, False), ((),), " ".join(notes))
    return _with_lists(w, shown, found, progress)
