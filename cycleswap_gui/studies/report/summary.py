"""The report's first page: the question, the data, the result with its chart, leaks and limits."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from cycleswap_gui.content import catalog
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

LISTED = 3


def named(table: Table, names: Iterable[str], most: int = 5) -> str:
    """Some columns, for a sentence."""
    return joined([quoted(table[name].title) for name in names], most)


def title(w: Workspace, progress: Progress) -> str:
    table = tables.problem_of(w, progress).table
    return f"Predicting {named(table, [w.roles.target])} from {named(table, w.roles.texts)}"


def question(w: Workspace, progress: Progress) -> Iterator[Block]:
    table, roles = tables.problem_of(w, progress).table, w.roles
    texts, target, others = (named(table, each, 4) for each in (roles.texts, [roles.target], roles.others))
    beside = f", when we already know {others}" * bool(others)
    yield Paragraph("plain", f"Does the text in {texts} help to predict {target}{beside}?")


def data(w: Workspace, progress: Progress) -> Iterator[Block]:
    problem, source = tables.problem_of(w, progress), tables.source_table(w.source, progress)
    total, used = (source.sampled_from or len(source)) + len(source.skipped), len(problem.rows)
    said = f"{quoted(source.name)} has {total:,} {tables.noun(w)}."
    said += f" The models use {used:,} of them; the appendix says why." * (used < total)
    if problem.classes:
        sizes = problem.class_sizes
        shares = [
            f"{quoted(problem.classes[n])} ({wording.percent(sizes[n] / used)})" for n in np.argsort(-sizes)
        ]
        target = f"The classes are {joined(shares)}."
    else:
        low, middle, high = (
            wording.amount(v, w.roles.unit) for v in np.quantile(problem.y[problem.rows], [0, 0.5, 1])
        )
        target = f"{quoted(problem.target.title)} is between {low} and {high}, with a median of {middle}."
    yield Paragraph("plain", f"{said} {target} {fits.split_text(w, progress)}")


def _answer(
    w: Workspace, compared: comparison.Comparison, best: comparison.Scored, progress: Progress
) -> str:
    """To the question, where the comparison has one."""

    def helps(model: comparison.Scored) -> bool:
        return model.recipe.has_text and comparison.result(w, compared, model, progress).effect

    rivals = [model for model in compared.models[1:] if model.recipe.has_text]
    if helps(best):
        return "Yes, the text helps. "
    if comparison.doubts_about(w, compared, best, progress):
        return "That depends on a question that is not answered yet. "
    if doubts.has_no_remedy(w, best.recipe):
        return ""
    if any(model.leaks for model in rivals):
        return "Only a model with no leak can show that the text helps. "
    if not rivals or compared.models[0].leaks or any(map(helps, rivals)):
        return ""
    return "These test rows do not show that the text helps. "


def result(w: Workspace, progress: Progress) -> Iterator[Block]:
    compared = comparison.compare(w, progress)
    best, main = comparison.foremost(w, compared), fits.metric_of(w)
    yield Paragraph(
        "lead", _answer(w, compared, best, progress) + comparison.result(w, compared, best, progress)
    )
    yield printed(finished("models/compare", w, progress).figures[0][0])
    classes, base = tables.problem_of(w, progress).classes, compared.models[0]
    scores = [
        "{} is {} (baseline: {})".format(
            m.title, *fits.score_pair(w, m, best.scores[m.key], base.scores[m.key])
        )
        for m in fits.metrics_of(w)
        if m != main and math.isfinite(best.scores[m.key] + base.scores[m.key]) and best is not base
    ]
    usual = "the same class" if classes else "the same value"
    does = "reads no text" if base.evaluation.models[0].columns else f"predicts {usual} for every row"
    said = ["The first bar is the baseline" + f", which {does}" * (not base.recipe.has_text) + "."]
    said += [f"For {quoted(best.label)}, {joined(scores)}."] * bool(scores)
    said += [f"F1 is for {quoted(each)}." for each in classes[1:] if len(classes) == 2]
    yield Paragraph("plain", " ".join(said))
    yield Paragraph("warning", " ".join(compared.failures))


def unchecked(w: Workspace, progress: Progress) -> str:
    """Why the findings cannot be listed; "" if they can."""
    if leak_labels.is_hidden(w):
        return "The findings are hidden until the hunt has an answer."
    return stages.CHECKING if leak_labels.candidates(w, progress) is None else ""


def _leak_points(w: Workspace, found: list[findings.Finding]) -> list[str]:
    """The leaks that the author overruled, then the open questions, and then the other answers."""
    asked = [each for each in found if each.matters and not each.is_handled]
    cleared = [each for each in asked if findings.verdict(w, each) == "cleared"]
    overruled = [each for each in cleared if each.verdict == "leak"]
    open_ = [each for each in asked if findings.verdict(w, each) == "review"]
    points = []
    for each in dict.fromkeys([*overruled, *open_, *cleared]):
        lead = "Still to check" if each in open_ else "The author decided that this is not a leak"
        points.append(f"{lead}: {each.candidate.sentence}")
    return points


def leaks(w: Workspace, progress: Progress) -> Iterator[Block]:
    best = comparison.foremost(w, comparison.compare(w, progress))
    warnings = leak_labels.warnings(w, w.recipes)
    if warnings and not (best.leaks or leak_labels.is_hidden(w)):
        warnings.append(f"{quoted(best.label)} is not affected.")
    yield Paragraph("warning", " ".join(warnings))
    if why := unchecked(w, progress):
        yield Paragraph("plain", why)
        return

    found, said = findings.of(w, progress), []
    points = _leak_points(w, found)
    if fixes := list(dict.fromkeys(fix_text(w, fix) for fix in w.leakage.all_fixes)):
        said.append(f"Fixed: {joined(fixes, 3)}.")
    if not warnings and not any(each.matters and each.verdict == "leak" for each in found):
        ran = sum(each.status != "not applicable" for each in findings.results(w, found, progress).values())
        words = ["no", "other" if fixes else "", "clear" if points else "", "leak"]
        said.append(
            f"{counted(ran, 'automatic check')} found {' '.join(filter(None, words))} in what the models read."
        )
        said.append("They cannot know when a value was written.")
    yield Paragraph("plain", " ".join(said))
    yield from (Paragraph("point", each) for each in points[:LISTED])
    if len(points) > LISTED:
        yield Paragraph("plain", f"The appendix lists {len(points) - LISTED} more.")


def limits(w: Workspace, progress: Progress) -> Iterator[Block]:
    compared = comparison.compare(w, progress)
    best = comparison.foremost(w, compared)
    leak_marks = leak_labels.warnings(w, [each.recipe for each in compared.models])
    said = [each for each in comparison.warnings(w, compared, best) if each not in leak_marks]
    said += filter(None, [tables.cleaning_caution(best.evaluation.problem.table, w.roles)])
    if catalog.is_generated(w.source):
        said.append(
            "The data is generated by a rule. A model learns that rule again, so real data will be harder."
        )
    if (tried := recipes.tried(w)) > 2:
        said.append(
            f"{tried} models were compared on the same test rows, so the best score can look a little too good."
        )
    said.append(
        f"The scores are for {tables.noun(w)} like these. They can be worse for another place or time."
    )
    said.append(
        "The models show which things appear together. They do not show that changing a text would change the outcome."
    )
    yield from (Paragraph("point", each) for each in said)
