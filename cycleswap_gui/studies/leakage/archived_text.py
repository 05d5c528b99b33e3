"""The lecture's leak: a model that learns from archived text, and is then used on live text."""

from dataclasses import replace as with_fields
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cycleswap_gui import screen_hints
from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.code.source import unused
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices, strings
from cycleswap_gui.panel import Bars, Evidence, Panel, Passage, Passages, Tone, tr
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, fits, leak_labels, tables
from cycleswap_gui.studies.detection import findings
from cycleswap_gui.studies.leakage.fix_preview import shared_ends
from cycleswap_gui.workspace import Workspace

EXAMPLES = 6
SEARCHED_ROWS = 300
"""The examples are chosen among this many test rows."""
SMALLEST_GAIN = 0.01
"""The archived text helps only if it improves the score by more than this share of it."""
STATUS_BY_THIRD = ("Closed below expectations.", "Closed as expected.", "Closed above expectations.")


class Scores(NamedTuple):
    """Three scores on the same test rows."""

    live_model: float
    """Of a model that learns from live text, and is tested on it."""
    as_tested: float
    """Of a model that learns from archived text, and is tested on it."""
    in_real_use: float
    """Of that second model, when it is given live text."""


def study(w: Workspace, progress: Progress) -> Panel:
    """Show what archived text does to a test score, and to the score in real use.

    A table with no archived text gets a made-up one, only for this view.
    """
    problem = tables.problem_of(w, progress)
    metric = fits.metric_of(w)
    archive_recipe = findings.archive_model(w)
    live_recipe = replace(archive_recipe, archived=False)
    live_model = fits.tested(w, live_recipe, progress)
    archive = problem if w.roles.archived else _with_made_up_archive(problem, progress)
    as_tested = fits.evaluated(archive, fits.plan_of(w, archive_recipe), problem.rows, w.split, progress)
    in_real_use = as_tested.on(problem.inputs | {archive.roles.archived: problem.text()}, progress)
    scores = Scores(live_model.score(metric), as_tested.score(metric), in_real_use.score(metric))

    leak_labels.candidates(w, progress)
    archive_leaks = not w.roles.archived or leak_labels.leaks(w, archive_recipe)
    live_leak = leak_labels.reason(w, live_recipe)
    return Panel(
        _headline(w, scores, bool(live_leak)),
        (
            (_chart(w, scores, live_model.rows, archive_leaks, bool(live_leak)),),
            _examples(w, archive, live_model.rows, progress),
        ),
        _note(w),
        heights=(1, 1),
        warning=f"The model of the live text leaks too. {live_leak}" if live_leak else "",
    )


@cached
def _with_made_up_archive(problem: Problem, progress: Progress) -> Problem:
    """Return the problem with an archived text, whose last sentence tells the class or the third of the target."""
    y = problem.y[problem.rows]
    if problem.classes:
        status_lines = [f"Filed under code{index + 1}." for index in range(len(problem.classes))]
        status = y
    else:
        status_lines = list(STATUS_BY_THIRD)
        # If the two limits are equal, the rows at that value are in the middle.
        low, high = np.quantile(y, [1 / 3, 2 / 3])
        status = np.select([(y <= low) & (y < high), (y >= high) & (y > low)], [0, 2], 1)
    added = np.full(len(problem.table), "", object)
    added[problem.rows] = " " + strings(status_lines)[status]
    progress("Adding a status line", 0)
    name = unused("archived text", (column.name for column in problem.table.columns))
    archived = Column(name, "text", problem.table[problem.roles.text].values + added)
    return with_fields(
        problem, table=problem.table.with_column(archived), roles=replace(problem.roles, archived=name)
    )


def _headline(w: Workspace, scores: Scores, live_leaks: bool) -> str:
    """Give the score in the test and in real use, or say that the archived text does not help."""
    metric = fits.metric_of(w)
    measure = fits.score_name(metric)
    rival = "the live text" if live_leaks else "the honest model"
    as_tested, of_rival = fits.score_pair(w, metric, scores.as_tested, scores.live_model)
    if metric.gain(scores.live_model, scores.as_tested) > SMALLEST_GAIN * abs(scores.live_model):
        # These two are compared, so they get the same digits.
        in_real_use, of_rival = fits.score_pair(w, metric, scores.in_real_use, scores.live_model)
        in_the_test = f"With the leak, {measure} is {as_tested} in the test."
        if metric.gain(scores.live_model, scores.in_real_use) < 0:
            headline = f"{in_the_test} In real use it is {in_real_use}, worse than {of_rival} for {rival}."
        else:
            headline = f"{in_the_test} In real use it is {in_real_use}, compared with {of_rival} for {rival}."
    else:
        headline = f"The archived text does not help here: {measure} is {as_tested}, compared with {of_rival} for {rival}."
    if w.roles.archived:
        return headline
    return f"Suppose that a status line was added after the outcome. {headline}"


def _chart(w: Workspace, scores: Scores, test: Indices, archive_leaks: bool, live_leaks: bool) -> Bars:
    """Return a bar for each of the three scores, named and coloured by whether its model leaks."""
    metric = fits.metric_of(w)
    live_texts = Evidence("Live test texts", test)
    archived_texts = (
        Evidence("Archived test texts", test, column=w.roles.archived) if w.roles.archived else None
    )
    if live_leaks:
        first = fits.score_bar(metric, tr("live_text_leaks"), scores.live_model, "leak", evidence=live_texts)
    else:
        first = fits.score_bar(metric, tr("honest_model"), scores.live_model, "honest", evidence=live_texts)
    tone: Tone
    if archive_leaks:
        tone = "leak"
        as_tested = tr("leaking_model_as_tested")
        in_real_use = tr("leaking_model_on_live_{noun}", noun=tables.noun(w))
    else:
        tone = "honest"
        as_tested = tr("archive_model_as_tested")
        in_real_use = tr("archive_model_on_live_{noun}", noun=tables.noun(w))
    bars = (
        first,
        fits.score_bar(metric, as_tested, scores.as_tested, tone, evidence=archived_texts),
        fits.score_bar(metric, in_real_use, scores.in_real_use, tone, evidence=live_texts),
    )
    return Bars(f"{metric.title} on the same test rows", fits.axis(w, metric), bars, id="scores")


def _note(w: Workspace) -> str:
    """Say where the highlighted words come from, or why there are none."""
    if not w.roles.archived:
        return "This is a demonstration. CycleSwap wrote the highlighted line from the target. Your table is not changed."
    if any(fix.action != "deduplicate" and fix.column == w.roles.archived for fix in w.leakage.all_fixes):
        return f"You have fixed the archived text. {screen_hints.UNDO_THE_FIXES}"
    return "The highlighted words were added after the outcome. A model in real use never sees them."


def added_span(live: str, archived: str) -> tuple[int, int]:
    """Return the start and the end of the part of the archived text that the live text lacks."""
    start, shared_at_end = shared_ends(live, archived)
    end = len(archived) - shared_at_end
    return end - len(archived[start:end].lstrip()), end


def _examples(w: Workspace, archive: Problem, test: Indices, progress: Progress) -> tuple[Passages, Passages]:
    """Return some test rows' live and archived texts, side by side. Rows with different additions come first."""
    live_texts = archive.corpus(progress, False)
    archived_texts = archive.corpus(progress, True)
    first_row_with: dict[str, int] = {}
    for row in test[:SEARCHED_ROWS]:
        start, end = added_span(live_texts.at(row), archived_texts.at(row))
        first_row_with.setdefault(archived_texts.at(row)[start:end], row)
    rows = list(dict.fromkeys([*first_row_with.values(), *test[:EXAMPLES]]))[:EXAMPLES]

    pairs = [
        _excerpts(tables.target_text(w, archive, row), live_texts.at(row), archived_texts.at(row))
        for row in rows
    ]
    live, archived = zip(*pairs, strict=True)
    return (
        Passages("Live text: known when the model is used", live, id="live"),
        Passages("Archived text: recorded after the outcome", archived, id="archived"),
    )


def _excerpts(caption: str, live: str, archived: str) -> tuple[Passage, Passage]:
    """Return one row's two texts with the addition highlighted. Long ones both start at a word shortly before it."""
    start, end = added_span(live, archived)
    cut = live.find(" ", start - 90, start) + 1 if start > 110 else 0
    ellipsis = "…" if cut else ""
    shift = len(ellipsis) - cut
    return (
        evidence.excerpt(caption, ellipsis + live[cut:], most=300),
        evidence.excerpt(caption, ellipsis + archived[cut:], [(start + shift, end + shift, "leak")], 300),
    )
