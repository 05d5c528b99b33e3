"""The findings as panels: a ranked list, and for each its price and its example rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cycleswap_gui.engine.leakage import proxy
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.leakage.fixes import cleaner
from cycleswap_gui.engine.leakage.patterns import Finder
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
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, fits, tables
from cycleswap_gui.studies.leakage import manual_checks
from cycleswap_gui.studies.leakage.edits import JUST_FIXED, ruling_on
from cycleswap_gui.studies.leakage.leak_cost import price, word_recipe
from cycleswap_gui.studies.leakage.scanning import TITLES, context_of, outcomes, ranked
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.leakage import Check, Fix

EXAMPLES = 6
NOT_OF_THE_TARGET = ("duplicates", "procedure", "proxy")
FIXES: dict[Check, str] = {
    "phrase": "strip_the_phrase",
    "target_in_text": "mask_the_number",
    "note": "cut_the_remark",
    "form": "use_one_format",
    "order": "drop_the_column",
    "column": "drop_the_column",
    "duplicates": "remove_duplicates",
    "group": "split_by_group",
    "time": "split_by_time",
    "proxy": "mask_the_words",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class FindingsPanel(Panel):
    """`finding` is the selected one, and `fix` the id of its fix's label."""

    finding: Finding | None = None
    fix: str = ""


def verdict(w: Workspace, finding: Finding) -> Literal["leak", "review", "cleared"]:
    """The student's answer overrules the check."""
    leaks = ruling_on(w, finding)
    return finding.verdict if leaks is None else "leak" if leaks else "cleared"


def _verdict_text(w: Workspace, finding: Finding) -> str:
    return tr(verdict(w, finding) + "_your_answer" * (ruling_on(w, finding) is not None))


def _leaks(w: Workspace, finding: Finding) -> bool:
    return verdict(w, finding) == "leak"


def listing(
    w: Workspace, found: Sequence[Finding], progress: Progress, selected: Finding | None = None
) -> Grid:
    titles = {column.name: column.title for column in tables.table_of(w, progress).columns}

    def what(finding: Finding) -> str:
        if not (finding.fix and cleaner(finding.fix)):
            return wording.joined([titles[name] for name in finding.evidence]) or finding.summary
        words = [wording.quoted(each) for each in finding.evidence[finding.kind == "proxy" :]]
        return f"{titles[finding.column]}: {wording.joined(words, 3)}"

    return Grid(
        "Findings, the most serious first",
        trs("verdict", "check", "where"),
        [(_verdict_text(w, each), TITLES[each.kind], what(each)) for each in found],
        wide=2,
        keys=[each.key for each in found],
        tones=["leak" if _leaks(w, each) else None for each in found],
        selected=selected and selected.key,
        id="findings",
    )


def _checks(found: Mapping[Check, CheckResult]) -> Grid:
    def row(kind: Check) -> tuple[str, ...]:
        if kind not in found:
            return TITLES[kind], "waiting", ""
        best = max(found[kind].findings, key=lambda each: (each.verdict == "leak", each.weight), default=None)
        return TITLES[kind], found[kind].status, best.summary if best else found[kind].reason

    return Grid(
        "Every check",
        trs("check", "result", "why"),
        [row(kind) for kind in TITLES],
        wide=2,
        wrap=True,
        id="checks",
    )


def _examples(w: Workspace, finding: Finding, progress: Progress) -> Passages:
    problem, fix = tables.problem_of(w, progress), finding.fix
    in_text = fix is not None and bool(cleaner(fix))
    text = problem.table[fix.column if fix and in_text else w.roles.text]
    finder = (fix and cleaner(fix)) or Finder(())
    named = [
        problem.table[name]
        for name in finding.evidence[: 2 if finding.kind == "column" else 1]
        if not in_text
    ]
    passages = []
    for row in finding.rows[:EXAMPLES]:
        caption, passage = tables.target_text(w, problem, row), text.values[row]
        facts = " · ".join(
            f"{c.title} {wording.clipped(c.show(c.values[row])) or '(blank)'}" for c in named if c is not text
        )
        marks: list[tuple[int, int, Tone]] = [(start, end, "leak") for start, end in finder.spans(passage)]
        if facts:
            marks, passage = [(0, len(facts), "leak")], f"{facts} · {passage}"
        elif finding.kind == "duplicates":
            caption, marks = f"row {row + 1:,} · {caption}", [(0, len(passage), "leak")]
        passages.append(evidence.excerpt(caption, passage, marks, 170))
    return Passages("Example rows", tuple(passages), id="examples")


def _price_bars(w: Workspace, finding: Finding, progress: Progress) -> tuple[Bars | None, str]:
    """The chart, and what to know about it."""
    try:
        cost = price(w, finding, progress)
    except UserError as error:
        return None, f"It could not be priced. {error}"
    if cost is None:
        return None, ""
    metric, suspect = fits.metric_of(w), _leaks(w, finding)
    column = finding.fix.column if finding.fix and finding.fix.phrases else ""
    rows = Evidence("The rows that show it", finding.rows, column=column)
    scores: list[tuple[str, float | None, Tone]] = [
        (tr("as_tested"), cost.tested, "leak" if suspect else "accent"),
        (
            tr("in_real_use") if suspect else tr("if_unknown_in_use"),
            cost.real,
            "leak" if suspect else "accent",
        ),
        (tr("leave_one_out"), cost.left_one_out, "sky"),
        (tr("after_the_fix"), cost.fixed, "honest"),
    ]
    if finding.kind not in ("phrase", "target_in_text", "column"):
        scores[1] = (tr("words_masked") if finding.kind == "proxy" else tr("in_real_use"), *scores[1][1:])
    bars = [fits.score_bar(metric, name, v, tone, evidence=rows) for name, v, tone in scores if v is not None]
    how = cost.how if finding.kind != "proxy" else ""
    if abs(cost.tested - cost.fixed) < 0.02 * abs(cost.fixed):
        how += " This model gains little from it; another model could gain more."
    return Bars(
        f"What it costs {wording.quoted(word_recipe(w, progress).name)}",
        fits.axis(w, metric),
        tuple(bars),
        id="cost",
    ), how


def _top_fifth(w: Workspace, finding: Finding, progress: Progress) -> Bars:
    context = context_of(w, progress)
    audit = proxy.audit(context, context.problem.table[finding.column], progress)
    bars = [
        Bar(name, 100 * rate, wording.percent(rate))
        for name, rate in zip(audit.names, audit.rates, strict=True)
    ]
    return Bars("In the model's top 20%", "Share of each group (%)", tuple(bars), id="groups")


def _details(w: Workspace, finding: Finding, progress: Progress) -> tuple[tuple[Figure, ...], str]:
    bars, how = _price_bars(w, finding, progress)
    shares = _top_fifth(w, finding, progress) if finding.kind == "proxy" else None
    texts = _examples(w, finding, progress) if len(finding.rows) else None
    return tuple(figure for figure in (shares, bars, texts) if figure), how


def _fix_label(finding: Finding) -> str:
    if finding.fix is None:
        return ""
    named = finding.kind == "target_in_text" and NUMBER not in finding.fix.phrases[0].words
    return FIXES["proxy" if named else finding.kind]


def _done(fix: Fix) -> str:
    return {
        "strip": "phrases stripped from {}",
        "mask": "words masked in {}",
        "cut": "remarks cut from {}",
        "tidy": "one format used in {}",
        "drop": "{} dropped",
        "deduplicate": "duplicates in {} removed",
        "split": "split by {}",
    }[fix.action].format(wording.quoted(fix.column))


def _caveats(w: Workspace, progress: Progress) -> list[str]:
    context, fixes = context_of(w, progress), w.leakage.all_fixes
    notes = [f"Fixed: {wording.joined([_done(fix) for fix in fixes])}."] if fixes else []
    if len(context.rows) < len(context.problem.rows):
        notes.append(f"The checks read a sample of {len(context.rows):,} rows.")
    return notes


def _overall(w: Workspace, found: Sequence[Finding]) -> str:
    leaks = sum(_leaks(w, each) for each in found)
    open_ = sum(verdict(w, each) == "review" for each in found)
    if not leaks and not open_:
        return "No leak was found. Statistics cannot know when a value was written, so still ask."
    first = wording.counted(leaks, "leak") if leaks else "No clear leak"
    return f"{first}, and {wording.counted(open_, 'finding')} to review." if open_ else f"{first} found."


def for_report(w: Workspace, progress: Progress) -> Panel:
    """Everything at once, for a report."""
    results = outcomes(w, progress)
    found = ranked(w, results)
    rows: list[tuple[Figure, ...]] = [(_checks(results),)]
    if found:
        said = [(_verdict_text(w, each), TITLES[each.kind], each.message) for each in found]
        tones = listing(w, found, progress).tones
        rows.insert(
            0,
            (
                Grid(
                    "Findings",
                    trs("verdict", "check", "what_was_found"),
                    said,
                    wide=2,
                    wrap=True,
                    tones=tones,
                    id="findings",
                ),
            ),
        )
    for number, finding in enumerate(found, 1):
        figures = (
            _details(w, finding, progress)[0] if finding.fix or finding.kind in ("group", "time") else ()
        )
        rows += [tuple(replace(each, title=f"Finding {number}. {each.title}") for each in figures)] * bool(
            figures
        )
    return Panel(_overall(w, found), tuple(rows), " ".join(_caveats(w, progress)))


def study(w: Workspace, progress: Progress) -> Panel:
    """Runs one more check, or else prices the selected finding. Partial until all of that is done."""
    look, hunt = w.looking.leakage, w.leakage.hunt
    if look.show == "checklist":
        return manual_checks.checklist()
    if hunt and hunt.answer is None:
        said = "A hunt is on, so the findings are hidden. Give your answer in “Hunt the leak” first."
        return Panel(said, manual_checks.checklist().figures)
    partial = len(outcomes(w, progress, steps=0)) < len(TITLES)
    results = outcomes(w, progress, steps=1)
    found, caveats = ranked(w, results), _caveats(w, progress)
    waiting = f"{len(results)} of {len(TITLES)} checks are done."
    finding = next((each for each in found if each.key == look.finding), found[0] if found else None)
    if look.show == "words" and not partial:
        in_text = finding and finding.fix and finding.fix.phrases and finding.fix.column
        return manual_checks.strongest_words(w, in_text or w.roles.text, progress)
    if look.finding == JUST_FIXED and w.leakage.all_fixes and look.show == "findings":
        said = f"Fixed: {_done(w.leakage.all_fixes[-1])}. {waiting if partial else _overall(w, found)}"
        left = ((listing(w, found, progress),),) if found else ()
        note = "Every tab now uses the fix. Undo takes it back."
        return Panel(said, (*left, (_checks(results),)), note, heights=(2, 3), partial=partial)
    if finding is None or look.show != "findings":
        return Panel(
            Claim(waiting if partial else _overall(w, found), False),
            ((_checks(results),),),
            " ".join(caveats),
            partial=partial,
        )
    if partial:
        figures: tuple[Figure, ...] = (_examples(w, finding, progress),)
        notes = [waiting]
    else:
        figures, how = _details(w, finding, progress)
        notes = [finding.detail, how, *caveats]
    return FindingsPanel(
        Claim(f"{tr(verdict(w, finding))}: {finding.summary}", finding.kind not in NOT_OF_THE_TARGET),
        ((listing(w, found, progress, finding),), figures or (_checks(results),)),
        " ".join(filter(None, notes)),
        heights=(int(np.clip(len(found), 3, 5)) + 1, 7),
        partial=partial,
        finding=finding,
        fix=_fix_label(finding),
    )
