"""The lecture's leak: a model that learns from archived text, and is then used on live text."""

from dataclasses import replace as with_fields

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.code.source import unused
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.panel import Bars, Evidence, Panel, Passage, Passages, Tone, tr
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, fits, leak_labels, tables
from cycleswap_gui.studies.detection import findings
from cycleswap_gui.studies.leakage.fix_preview import shared_ends
from cycleswap_gui.workspace import Workspace

EXAMPLES = 6
PRETEND = ("Closed below expectations.", "Closed as expected.", "Closed above expectations.")


def added_span(live: str, archived: str) -> tuple[int, int]:
    """The part of the archived text that the live text lacks."""
    start, tail = shared_ends(live, archived)
    end = len(archived) - tail
    return end - len(archived[start:end].lstrip()), end


@cached
def _pretended(problem: Problem, progress: Progress) -> Problem:
    """The problem with a made-up archive, whose last sentence tells the class or the third of the target."""
    rows, y = problem.rows, problem.y[problem.rows]
    lines = np.full(len(problem.table), "", object)
    if problem.classes:
        lines[rows] = strings([f" Filed under code{index + 1}." for index in range(len(problem.classes))])[y]
    else:
        low, high = np.quantile(y, [1 / 3, 2 / 3])
        lines[rows] = " " + strings(PRETEND)[np.sign(np.sign(y - low) + np.sign(y - high)).astype(int) + 1]
    progress("Adding a status line", 0)
    name = unused("archived text", (column.name for column in problem.table.columns))
    column = Column(name, "text", problem.table[problem.roles.text].values + lines)
    table = problem.table.with_column(column)
    return with_fields(problem, table=table, roles=replace(problem.roles, archived=name))


def study(w: Workspace, progress: Progress) -> Panel:
    problem, metric = tables.problem_of(w, progress), fits.metric_of(w)
    recipe = findings.archive_model(w)
    honest = fits.tested(w, replace(recipe, archived=False), progress)
    archive = problem if w.roles.archived else _pretended(problem, progress)
    leaking = fits.evaluated(archive, fits.plan_of(w, recipe), problem.rows, w.split, progress)
    live = leaking.on(problem.inputs | {archive.roles.archived: problem.text()}, progress)
    fair, flattered, real_use = (each.score(metric) for each in (honest, leaking, live))

    test, noun = honest.rows, tables.noun(w)
    archived_rows = (
        Evidence("Archived test texts", test, column=w.roles.archived) if w.roles.archived else None
    )
    live_rows = Evidence("Live test texts", test)
    leak_labels.candidates(w, progress)
    cleared = w.roles.archived and not fits.leaks(w, recipe)
    model = "archive" if cleared else "leaking"
    tone: Tone = "honest" if cleared else "leak"
    live_leaks = leak_labels.reason(w, replace(recipe, archived=False))
    whose = "the live text" if live_leaks else "the honest model"
    first = tr("live_text_leaks" if live_leaks else "honest_model")
    in_use = tr(model + "_model_on_live_{noun}", noun=noun)
    bars = (
        fits.score_bar(metric, first, fair, "leak" if live_leaks else "honest", evidence=live_rows),
        fits.score_bar(metric, tr(f"{model}_model_as_tested"), flattered, tone, evidence=archived_rows),
        fits.score_bar(metric, in_use, real_use, tone, evidence=live_rows),
    )
    what = fits.score_name(metric)
    promised, plainly = fits.score_pair(w, metric, flattered, fair)
    suppose = "" if w.roles.archived else "Suppose that a status line was added after the outcome. "
    if metric.gain(fair, flattered) > 0.01 * abs(fair):
        delivered, plainly = fits.score_pair(w, metric, real_use, fair)  # compared, so with the same digits
        against = "worse than" if metric.gain(fair, real_use) < 0 else "compared with"
        said = f"{suppose}With the leak, {what} is {promised} in the test. "
        said += f"In real use it is {delivered}, {against} {plainly} for {whose}."
    else:
        said = (
            f"{suppose}The archived text does not help here: "
            f"{what} is {promised}, compared with {plainly} for {whose}."
        )
    note = "The marked words were added after the outcome. A model in real use never sees them."
    if any(fix.action != "deduplicate" and fix.column == w.roles.archived for fix in w.leakage.all_fixes):
        note = "You have fixed the archived text. To see the leak again, undo the fixes in “Findings”."
    if not w.roles.archived:
        note = "This is a demonstration. CycleSwap wrote the marked line from the target. Your table is not changed."

    live_texts, archived_texts = (archive.corpus(progress, flag) for flag in (False, True))
    examples: dict[str, int] = {}
    for row in test[:300]:
        start, end = added_span(live_texts.at(row), archived_texts.at(row))
        examples.setdefault(archived_texts.at(row)[start:end], row)
    rows = list(dict.fromkeys([*examples.values(), *test[:EXAMPLES]]))[:EXAMPLES]
    sides: tuple[list[Passage], list[Passage]] = ([], [])
    for row in rows:
        caption = tables.target_text(w, problem, row)
        before, after = live_texts.at(row), archived_texts.at(row)
        start, end = added_span(before, after)
        cut = before.find(" ", start - 90, start) + 1 if start > 110 else 0
        lead = "…" if cut else ""
        shift = len(lead) - cut
        sides[0].append(evidence.excerpt(caption, lead + before[cut:], most=300))
        sides[1].append(
            evidence.excerpt(caption, lead + after[cut:], [(start + shift, end + shift, "leak")], 300)
        )
    texts = (
        Passages("Live text: known when the model is used", tuple(sides[0]), id="live"),
        Passages("Archived text: recorded after the outcome", tuple(sides[1]), id="archived"),
    )
    chart = Bars(f"{metric.title} on the same test rows", fits.axis(w, metric), bars, id="scores")
    warning = f"The model of the live text leaks too. {live_leaks}" if live_leaks else ""
    return Panel(said, ((chart,), texts), note, heights=(1, 1), warning=warning)
