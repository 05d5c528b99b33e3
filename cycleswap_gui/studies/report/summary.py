"""The report's first page: the question, the data, the result with its chart, leaks and limits."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Table
from cycleswap_gui.panel import wording
from cycleswap_gui.panel.wording import counted, joined, quoted
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, leak_labels, stages, tables
from cycleswap_gui.studies.by_id import finished
from cycleswap_gui.studies.detection import doubts, findings
from cycleswap_gui.studies.detection.leak_edits import fix_text
from cycleswap_gui.studies.report.paper import Block, Paragraph, printed
from cycleswap_gui.workspace import Workspace, recipes

MOST_LEAK_POINTS = 3
"""The first page lists this many findings. The appendix has them all."""


def named(table: Table, names: Iterable[str], most: int = 5) -> str:
    """The titles of some columns, quoted and joined for a sentence."""
    return joined([quoted(table[name].title) for name in names], most)


def title(w: Workspace, progress: Progress) -> str:
    """The title of a report that the student has not named."""
    table = tables.problem_of(w, progress).table
    return f"Predicting {named(table, [w.roles.target])} from {named(table, w.roles.texts)}"


def question(w: Workspace, progress: Progress) -> Iterator[Block]:
    """The question that the comparison answers."""
    table = tables.problem_of(w, progress).table
    texts = named(table, w.roles.texts, 4)
    target = named(table, [w.roles.target])
    if others := named(table, w.roles.others, 4):
        yield Paragraph(
            "plain", f"Does the text in {texts} help to predict {target}, when we already know {others}?"
        )
    else:
        yield Paragraph("plain", f"Does the text in {texts} help to predict {target}?")


def _about_target(w: Workspace, problem: Problem) -> str:
    """A sentence with each class's share, largest first, or with a number's range and median."""
    if problem.classes:
        sizes = problem.class_sizes
        shares = [
            f"{quoted(problem.classes[index])} ({wording.percent(sizes[index] / len(problem.rows))})"
            for index in np.argsort(-sizes)
        ]
        return f"The classes are {joined(shares)}."
    quantiles = np.quantile(problem.y[problem.rows], [0, 0.5, 1])
    low, median, high = (wording.amount(value, w.roles.unit) for value in quantiles)
    return f"{quoted(problem.target.title)} is between {low} and {high}, with a median of {median}."


def data(w: Workspace, progress: Progress) -> Iterator[Block]:
    """One paragraph on the number of rows, the target and the split."""
    problem = tables.problem_of(w, progress)
    source = tables.source_table(w.source, progress)
    total = (source.sampled_from or len(source)) + len(source.skipped)
    sentences = [f"{quoted(source.name)} has {total:,} {tables.noun(w)}."]
    if len(problem.rows) < total:
        sentences.append(f"The models use {len(problem.rows):,} of them; the appendix says why.")
    sentences += [_about_target(w, problem), fits.split_text(w, progress)]
    yield Paragraph("plain", " ".join(sentences))


def _answer(
    w: Workspace, compared: comparison.Comparison, best: comparison.Scored, progress: Progress
) -> str:
    """The answer to "Does the text help?", ending in a space. It is "" if the comparison gives no clear answer."""

    def helps(model: comparison.Scored) -> bool:
        return model.recipe.has_text and comparison.result(w, compared, model, progress).effect

    text_models = [model for model in compared.models[1:] if model.recipe.has_text]
    if helps(best):
        return "Yes, the text helps. "
    if comparison.doubts_about(w, compared, best, progress):
        return "That depends on a question that is not answered yet. "
    if doubts.has_no_remedy(w, best.recipe):
        return ""
    if any(model.leaks for model in text_models):
        return "Only a model with no leak can show that the text helps. "
    if not text_models or compared.models[0].leaks or any(map(helps, text_models)):
        return ""
    return "These test rows do not show that the text helps. "


def _about_baseline(w: Workspace, baseline: comparison.Scored, progress: Progress) -> str:
    """A sentence that says what the chart's first bar is."""
    if baseline.recipe.has_text:
        return "The first bar is the baseline."
    if baseline.evaluation.models[0].columns:
        return "The first bar is the baseline, which reads no text."
    if tables.problem_of(w, progress).classes:
        return "The first bar is the baseline, which predicts the same class for every row."
    return "The first bar is the baseline, which predicts the same value for every row."


def _other_scores(w: Workspace, best: comparison.Scored, baseline: comparison.Scored) -> list[str]:
    """For each metric that the chart does not show: the best model's score beside the baseline's."""
    scores = []
    for metric in fits.metrics_of(w):
        score = best.scores[metric.key]
        baseline_score = baseline.scores[metric.key]
        if metric != fits.metric_of(w) and math.isfinite(score + baseline_score):
            shown, baseline_shown = fits.score_pair(w, metric, score, baseline_score)
            scores.append(f"{metric.title} is {shown} (baseline: {baseline_shown})")
    return scores


def result(w: Workspace, progress: Progress) -> Iterator[Block]:
    """The answer, Compare's chart, and a paragraph that explains the chart."""
    compared = comparison.compare(w, progress)
    best = comparison.foremost(w, compared)
    baseline = compared.models[0]
    answer = _answer(w, compared, best, progress)
    yield Paragraph("lead", answer + comparison.result(w, compared, best, progress))
    yield printed(finished("models/compare", w, progress).figures[0][0])

    sentences = [_about_baseline(w, baseline, progress)]
    if best is not baseline and (scores := _other_scores(w, best, baseline)):
        sentences.append(f"For {quoted(best.label)}, {joined(scores)}.")
    classes = tables.problem_of(w, progress).classes
    if len(classes) == 2:
        sentences.append(f"F1 is for {quoted(classes[1])}.")
    yield Paragraph("plain", " ".join(sentences))
    yield Paragraph("warning", " ".join(compared.failures))


def unchecked(w: Workspace, progress: Progress) -> str:
    """Why the findings cannot be listed; "" if they can."""
    if leak_labels.is_hidden(w):
        return "The findings are hidden until the hunt has an answer."
    return stages.CHECKING if leak_labels.candidates(w, progress) is None else ""


def _leak_points(w: Workspace, found: list[findings.Finding]) -> list[str]:
    """A line for each finding that matters, is not fixed, and is either unanswered or answered "not a leak".

    Those that the checks call a leak and the author does not come first, then the open questions, then the rest.
    """
    overruled = []
    unanswered = []
    cleared = []
    for finding in found:
        if not finding.matters or finding.is_handled:
            continue
        verdict = findings.verdict(w, finding)
        if verdict == "review":
            unanswered.append(f"Still to check: {finding.candidate.sentence}")
        elif verdict == "cleared":
            point = f"The author decided that this is not a leak: {finding.candidate.sentence}"
            if finding.verdict == "leak":
                overruled.append(point)
            else:
                cleared.append(point)
    return [*overruled, *unanswered, *cleared]


def _no_leak_found(checks_run: int, after_fixes: bool, with_doubts: bool) -> str:
    """The sentence for checks that found no leak, apart from any that were fixed and any that are in doubt."""
    if after_fixes and with_doubts:
        found = "no other clear leak"
    elif after_fixes:
        found = "no other leak"
    elif with_doubts:
        found = "no clear leak"
    else:
        found = "no leak"
    return f"{counted(checks_run, 'automatic check')} found {found} in what the models read."


def leaks(w: Workspace, progress: Progress) -> Iterator[Block]:
    """The models that leak, the fixes that were applied, and the findings that a reader should know of."""
    best = comparison.foremost(w, comparison.compare(w, progress))
    warnings = leak_labels.warnings(w, w.recipes)
    if warnings and not (best.leaks or leak_labels.is_hidden(w)):
        warnings.append(f"{quoted(best.label)} is not affected.")
    yield Paragraph("warning", " ".join(warnings))
    if reason := unchecked(w, progress):
        yield Paragraph("plain", reason)
        return

    found = findings.of(w, progress)
    points = _leak_points(w, found)
    fixes = list(dict.fromkeys(fix_text(w, fix) for fix in w.leakage.all_fixes))
    sentences = []
    if fixes:
        sentences.append(f"Fixed: {joined(fixes, 3)}.")
    if not warnings and not any(finding.matters and finding.verdict == "leak" for finding in found):
        checks = findings.results(w, found, progress).values()
        checks_run = sum(check.status != "not applicable" for check in checks)
        sentences.append(_no_leak_found(checks_run, after_fixes=bool(fixes), with_doubts=bool(points)))
        sentences.append("They cannot know when a value was written.")
    yield Paragraph("plain", " ".join(sentences))
    for point in points[:MOST_LEAK_POINTS]:
        yield Paragraph("point", point)
    if len(points) > MOST_LEAK_POINTS:
        yield Paragraph("plain", f"The appendix lists {len(points) - MOST_LEAK_POINTS} more.")


def limits(w: Workspace, progress: Progress) -> Iterator[Block]:
    """A list of reasons not to trust the result too far. Leaks have their own part, and are not repeated here."""
    compared = comparison.compare(w, progress)
    best = comparison.foremost(w, compared)
    about_leaks = leak_labels.warnings(w, [model.recipe for model in compared.models])
    points = [warning for warning in comparison.warnings(w, compared, best) if warning not in about_leaks]
    if caution := tables.cleaning_caution(best.evaluation.problem.table, w.roles):
        points.append(caution)
    if catalog.is_generated(w.source):
        points.append(
            "The data is generated by a rule. A model learns that rule again, so real data will be harder."
        )
    tried = recipes.tried(w)
    if tried > 2:  # with only a baseline and one model, there was no best to choose
        points.append(
            f"{tried} models were compared on the same test rows, so the best score can look a little too good."
        )
    points += [
        f"The scores are for {tables.noun(w)} like these. They can be worse for another place or time.",
        "The models show which things appear together. They do not show that changing a text would change the outcome.",
    ]
    for point in points:
        yield Paragraph("point", point)
