"""The findings as panels: a ranked list, and for each its price and its example rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cycleswap_gui.engine.leakage import proxy
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.leakage.tokens import NUMBER
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import (
    Bar,
    Bars,
    Claim,
    Evidence,
    Figure,
    Grid,
    Panel,
    Passages,
    Tone,
    tr,
    trs,
    wording,
)
from cycleswap_gui.panel.labels import Name
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, fits, marks, tables
from cycleswap_gui.studies.leak_edits import JUST_FIXED, titled
from cycleswap_gui.studies.leakage import manual_checks
from cycleswap_gui.studies.leakage.fix_preview import Preview, changed_spans, preview
from cycleswap_gui.studies.leakage.leak_cost import price
from cycleswap_gui.studies.marks import verdict
from cycleswap_gui.studies.scanning import TITLES, context_of, outcomes
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.leakage import Check, Fix

EXAMPLES = 6
APART = "Findings that do not affect your models"
NOT_OF_THE_TARGET = ("duplicates", "procedure", "proxy")
FIXES = {
    "strip": ("strip_the_phrase", "phrases removed from {}"),
    "mask": ("mask_the_words", "words replaced in {}"),
    "cut": ("cut_the_remark", "remarks removed from {}"),
    "tidy": ("use_one_format", "one format used in {}"),
    "drop": ("drop_the_column", "{} removed"),
    "deduplicate": ("remove_duplicates", "duplicates in {} removed"),
    "split": ("split_by_{}", "split by {}"),
}
"""For each action: the id of its button, and what to say once it is done."""


@dataclass(frozen=True, eq=False, kw_only=True)
class FindingsPanel(Panel):
    """`finding` is the selected one. `fix` is the id of its fix's button, if it can be applied."""

    finding: Finding | None = None
    fix: str = ""
    change: str = ""
    """What the fix will change, or why it cannot be applied."""


def _verdict_text(w: Workspace, finding: Finding) -> str:
    return tr(verdict(w, finding) + "_your_answer" * (marks.answer(w, finding) is not None))


def _leaks(w: Workspace, finding: Finding) -> bool:
    return verdict(w, finding) == "leak"


def _sorted_out(w: Workspace, progress: Progress) -> tuple[list[Finding], list[Finding]]:
    """The findings that affect a model in Compare, and the others."""
    found = marks.scan(w, progress).found
    mine = [each for each in found if any(marks.concerns(w, each, recipe) for recipe in w.recipes)]
    return mine, [each for each in found if each not in mine]


def listing(
    w: Workspace, found: Sequence[Finding], progress: Progress, selected: Finding | None = None
) -> Grid:
    titles = {column.name: column.title for column in tables.table_of(w, progress).columns}

    def what(finding: Finding) -> str:
        if all(name in titles for name in finding.evidence) and not (finding.fix and finding.fix.phrases):
            return wording.joined([titles[name] for name in finding.evidence]) or finding.summary
        words = [wording.quoted(each) for each in finding.evidence[finding.kind == "proxy" :]]
        return ": ".join(filter(None, [titles.get(finding.column), wording.joined(words, 3)]))

    return Grid(
        "Findings, the most serious first",
        trs("verdict", "check", "where"),
        [(_verdict_text(w, each), TITLES[each.kind], what(each)) for each in found],
        wide=2,
        keys=[each.key for each in found],
        tones=["leak" if _leaks(w, each) else None for each in found],
        selected=selected.key if selected and selected in found else None,
        id="findings",
    )


def _lists(
    w: Workspace, mine: list[Finding], others: list[Finding], progress: Progress, selected: Finding | None
) -> tuple[Grid, ...]:
    apart = replace(listing(w, others, progress, selected), title=APART, tones=(), id="other_findings")
    return tuple(grid for grid in (listing(w, mine, progress, selected), apart) if grid.rows)


def _checks(found: Mapping[Check, CheckResult]) -> Grid:
    def row(kind: Check) -> tuple[str, ...]:
        if kind not in found:
            return TITLES[kind], "waiting", ""
        best = max(found[kind].findings, key=lambda each: each.seriousness, default=None)
        return TITLES[kind], found[kind].status, best.summary if best else found[kind].reason

    return Grid(
        "Every check",
        trs("check", "result", "why"),
        [row(kind) for kind in TITLES],
        wide=2,
        wrap=True,
        id="checks",
    )


def _examples(w: Workspace, finding: Finding, change: Preview, progress: Progress) -> Passages:
    """With what the fix would change marked, or else the cells that the finding is about."""
    problem, after = tables.problem_of(w, progress), change.column
    columns = {column.name: column for column in problem.table.columns}
    read = finding.column if finding.column in w.roles.texts else w.roles.text
    text, rows = columns[after.name if after else read], finding.rows[:EXAMPLES]
    named = [columns[name] for name in finding.evidence[:2] if name in columns and name not in w.roles.texts]
    if change.rows is not None:  # the fix may reach further than the finding, so two such rows are shown too
        beyond = np.intersect1d(np.setdiff1d(change.rows, finding.rows), problem.rows)[:2]
        rows = np.concatenate([rows[:2], beyond, rows[2:]])[:EXAMPLES]
    passages = []
    for row in rows:
        caption, passage = tables.target_text(w, problem, row), text.values[row]
        caption += " · the fix changes this too" * (row not in finding.rows)
        spans = changed_spans(passage, after.values[row]) if after else []
        if named and not after:
            facts = " · ".join(
                f"{c.title}: {wording.clipped(c.show(c.values[row])) or '(blank)'}" for c in named
            )
            spans, passage = [(0, len(facts))], f"{facts} · {passage}"
        elif finding.kind == "duplicates":
            caption, spans = f"row {problem.table.row_numbers[row]:,} · {caption}", [(0, len(passage))]
        passages.append(evidence.excerpt(caption, passage, [(a, b, "leak") for a, b in spans], 170))
    return Passages("Example rows", tuple(passages), id="examples")


def _price_bars(w: Workspace, finding: Finding, column: str, progress: Progress) -> tuple[Bars | None, str]:
    """The chart, and what to know about it."""
    try:
        cost = price(w, finding, progress)
    except UserError as error:
        return None, f"Its effect on the score could not be calculated. {error}"
    if cost is None:
        return None, ""
    metric, suspect = fits.metric_of(w), _leaks(w, finding)
    rows = Evidence("The rows that show it", finding.rows, column=column)
    tone: Tone = "leak" if suspect else "accent"
    use = "words_masked" if finding.kind == "proxy" else "in_real_use" if suspect else "if_unknown_in_use"
    scores: list[tuple[str, float | None, Tone]] = [
        ("as_tested", cost.tested, tone),
        (use, cost.real, tone),
        ("leave_one_out", cost.left_one_out, "sky"),
        ("after_the_fix", cost.fixed, "accent" if cost.leaks_still else "honest"),
    ]
    bars = [fits.score_bar(metric, tr(id), v, tone, evidence=rows) for id, v, tone in scores if v is not None]
    if cost.other_rows:
        bars[-1] = replace(bars[-1], label=Name("after_the_fix", tr("fixed_on_other_rows")))
    how = cost.how + " This model has another leak too." * cost.leaks_still
    if abs(cost.tested - cost.fixed) < 0.02 * abs(cost.fixed):
        how += " This model gains little from it; another model could gain more."
    title = f"Your model {wording.quoted(cost.model)}"
    return Bars(title, fits.axis(w, metric), tuple(bars), id="cost"), how


def _top_fifth(w: Workspace, finding: Finding, progress: Progress) -> Bars:
    context = context_of(w, progress)
    audit = proxy.audit(context, context.problem.table[finding.column], progress)
    bars = [
        Bar(name, 100 * rate, wording.percent(rate))
        for name, rate in zip(audit.names, audit.rates, strict=True)
    ]
    return Bars("Among the 20% highest predictions", "Share of each group (%)", tuple(bars), id="groups")


def _words_for(fix: Fix) -> tuple[str, str]:
    if fix.action == "mask" and any(NUMBER in each.words for each in fix.phrases[:1]):
        return "mask_the_number", "numbers replaced in {}"
    return ("shorten_every_text", "texts shortened in {}") if fix.limit else FIXES[fix.action]


def fix_text(w: Workspace, fix: Fix) -> str:
    """What was done, in a few words."""
    if fix.action == "split" and fix.column in w.roles.texts:
        return "copies kept on one side"
    return _words_for(fix)[1].format(titled(w, fix.column))


def _details(w: Workspace, finding: Finding, progress: Progress, priced: bool) -> FindingsPanel:
    """One finding's sentence, its row of figures, and its fix."""
    change, fix = Preview(""), ""
    if finding.fix:
        try:
            change, fix = preview(w, finding, progress), _words_for(finding.fix)[0].format(finding.kind)
        except UserError as error:
            change = Preview(f"The fix cannot be used. {error}")
    column = change.column.name if change.column else ""
    bars, how = _price_bars(w, finding, column, progress) if priced and fix else (None, "")
    shares = _top_fifth(w, finding, progress) if priced and finding.kind == "proxy" else None
    texts = _examples(w, finding, change, progress) if len(finding.rows) else None
    return FindingsPanel(
        Claim(f"{tr(verdict(w, finding))}: {finding.summary}", finding.kind not in NOT_OF_THE_TARGET),
        (tuple(figure for figure in (shares, bars, texts) if figure),),
        f"{finding.detail} {how}".strip(),
        finding=finding,
        fix=fix,
        change=change.sentence,
    )


def _caveats(w: Workspace, progress: Progress) -> list[str]:
    context, fixes = context_of(w, progress), w.leakage.all_fixes
    notes = [f"Fixed: {wording.joined([fix_text(w, fix) for fix in fixes])}."] if fixes else []
    if len(context.rows) < len(context.problem.rows):
        notes.append(f"Most checks read a sample of {len(context.rows):,} rows.")
    return notes


def _overall(w: Workspace, mine: Sequence[Finding], others: Sequence[Finding]) -> Claim:
    leaks = sum(_leaks(w, each) for each in mine)
    open_ = sum(verdict(w, each) == "review" for each in mine)
    first = wording.counted(leaks, "leak") if leaks else "No clear leak"
    said = f"{first} {'were' if leaks > 1 else 'was'} found."
    said += f" Please check {wording.counted(open_, 'other finding' if leaks else 'finding')}." * bool(open_)
    if not leaks and not open_:
        where = " in what your models read" * bool(others)
        said = f"No leak was found{where}. The checks cannot know when a value was written, so you must find that out."
    return Claim(said, False)


def study(w: Workspace, progress: Progress) -> Panel:
    """Runs one more check, or else prices the selected finding. Partial until all of that is done."""
    look = w.looking.leakage
    if look.show == "checklist":
        return manual_checks.checklist()
    if marks.is_hidden(w):
        said = (
            "A leak hunt is running, so the findings are hidden. Give your answer in “Hunt the leak” first."
        )
        return Panel(said, manual_checks.checklist().figures)
    partial = len(outcomes(w, progress, steps=0)) < len(TITLES)
    results = outcomes(w, progress, steps=1)
    (mine, others), caveats = _sorted_out(w, progress), _caveats(w, progress)
    waiting = f"{len(results)} of {len(TITLES)} checks are done."
    overall = Claim(waiting, False) if partial else _overall(w, mine, others)
    finding = next((each for each in (*mine, *others) if each.key == look.finding), mine[0] if mine else None)
    if look.show == "words" and not partial:
        in_text = finding and finding.fix and finding.fix.phrases and finding.fix.column
        return manual_checks.strongest_words(w, in_text or w.roles.text, progress)
    if look.show != "findings":
        return Panel(overall, ((_checks(results),),), " ".join(caveats), partial=partial)
    if look.finding == JUST_FIXED and w.leakage.all_fixes:
        finding, overall = None, Claim(f"Fixed: {fix_text(w, w.leakage.all_fixes[-1])}. {overall}", False)
        caveats = ["Every tab now uses the fix. You can undo it."]
    lists = _lists(w, mine, others, progress, finding)
    shown = _details(w, finding, progress, not partial) if finding else FindingsPanel(overall, ((),))
    rows: list[tuple[Figure, ...]] = [(grid,) for grid in lists]
    heights = [min(len(grid.rows), 4 if len(lists) == 1 else 3) + 3 for grid in lists]
    rows.insert(bool(mine), shown.figures[0] or (_checks(results),))
    heights.insert(bool(mine), 9)
    return replace(
        shown,
        figures=tuple(rows),
        note=" ".join(filter(None, [shown.note, *([waiting] if partial and finding else caveats)])),
        heights=tuple(heights),
        folded=("other_findings",) * bool(others and mine and finding not in others),
        partial=partial,
    )
