"""The unanswered findings that a model's score rests on. While there is one, no sentence endorses that score."""

from typing import NamedTuple

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.leakage import measure
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, leak_labels
from cycleswap_gui.studies.detection import findings, leak_edits, scanning
from cycleswap_gui.studies.detection.findings import Finding
from cycleswap_gui.workspace import Recipe, Workspace

CANNOT_TRUST = "This table cannot give a score that you can trust."


class Doubt(NamedTuple):
    finding: Finding
    sentence: str
    """Both scores, and the question."""
    fix: str
    """The id of its fix's button; "" if no fix can be applied."""
    asks: bool = True
    """False if the sentence is a plain statement."""


def _sentence(w: Workspace, finding: Finding) -> str:
    assert finding.recipe
    said = findings.scores_text(w, finding)
    if not said:
        metric, model = fits.metric_of(w), wording.quoted(finding.recipe.name)
        score = fits.score_pair(w, metric, finding.with_it, finding.without_it)[0]
        return f"For {model}, {fits.score_name(metric)} is {score}. {finding.candidate.sentence} {finding.question}"
    if not findings.has_a_cost(w, finding):
        return f"{said} Other clues may take its place. {finding.question}"
    return f"{said} {finding.question}"


def _nearly_perfect(w: Workspace, recipe: Recipe, progress: Progress) -> list[Doubt]:
    """With no cause found. A generated data set needs none."""
    finding = None if catalog.is_generated(w.source) else findings.too_good(w, recipe, progress)
    if finding is None or leak_labels.answer(w, finding.candidate) is not None:
        return []
    if findings.has_many_fixes(w):
        why = "After several fixes, its rows probably still differ by their source."
        return [Doubt(finding, f"{finding.candidate.sentence} {CANNOT_TRUST} {why}", "", asks=False)]
    said = f"{finding.candidate.sentence} That is rare with real texts, and no check found the cause."
    return [Doubt(finding, f"{said} {finding.question}", "")]


def _leaves_much_to_the_text(w: Workspace, candidate: Candidate, recipe: Recipe, progress: Progress) -> bool:
    """The baseline has the other columns too. So a strong column is no doubt if the text gains much on top of it."""
    if candidate.kind != "column" or candidate.column not in w.roles.others:
        return False
    if measure.is_clear(candidate, measure.strength(candidate, progress)):
        return False
    plan = scanning.settled_plan(w, recipe, progress)
    return measure.gain_from_text(candidate.sample, plan, progress) >= measure.LEAK_COST


def _causes(w: Workspace, candidates: list[Candidate], recipe: Recipe, progress: Progress) -> list[Candidate]:
    """Those that the model's score rests on."""
    causes = []
    for candidate in candidates:
        if not scanning.is_known_in_time(w, candidate):
            lost = scanning.loss_of(w, candidate, recipe, progress)
            if measure.accounts_for_much(candidate, measure.strength(candidate, progress), lost):
                causes.append(candidate)
    return causes


def _doubt(w: Workspace, finding: Finding, progress: Progress) -> Doubt:
    can_fix = leak_edits.can_fix(w, finding.candidate, progress)
    return Doubt(finding, _sentence(w, finding), leak_edits.fix_button(finding.candidate) if can_fix else "")


def about(w: Workspace, recipe: Recipe, progress: Progress) -> list[Doubt]:
    """The doubts about one model, the most costly first. A model of the archived text is known to leak, so it has none."""
    candidates = leak_labels.candidates(w, progress)
    if candidates is None or leak_labels.is_hidden(w) or recipe.archived:
        return []
    causes = _causes(w, candidates, recipe, progress)
    unanswered = [
        findings.measured(w, each, recipe, progress)
        for each in causes
        if leak_labels.answer(w, each) is None and not _leaves_much_to_the_text(w, each, recipe, progress)
    ]
    if unanswered:
        return [_doubt(w, each, progress) for each in findings.in_order_of_cost(w, unanswered, progress)]
    # A split can add to a score, but it does not explain a nearly perfect one.
    is_explained = any(each.kind not in ("group", "time") for each in causes)
    if is_explained and not findings.has_many_fixes(w):
        return []
    return _nearly_perfect(w, recipe, progress)


def has_no_remedy(w: Workspace, recipe: Recipe) -> bool:
    """Has the student said that the table itself misleads: a program made its labels, or new texts will be harder?"""
    hopeless = (each for each in w.leakage.all_rulings if each.leaks and each.check in ("labels", "too_good"))
    return any(scanning.reaches(w, each.check, each.column, recipe) for each in hopeless)
