"""Doubts: the unanswered findings that a model's score rests on. While there is one, no sentence endorses that score.

Statistics cannot know when a value was written. So Compare gives the score with the finding and without it, and asks.
"""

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
    """A finding, as Compare's headline puts it."""

    finding: Finding
    sentence: str
    """Both scores, and the question."""
    fix: str
    """The id of its fix's button; "" if no fix can be applied."""
    asks: bool = True
    """False if the sentence is a plain statement."""


def _sentence(w: Workspace, finding: Finding) -> str:
    """Return the model's score with the finding and, if there is one, without it; and then the question."""
    assert finding.recipe
    both_scores = findings.scores_text(w, finding)
    if not both_scores:
        metric = fits.metric_of(w)
        score, _ = fits.score_pair(w, metric, finding.with_it, finding.without_it)
        one_score = f"For {wording.quoted(finding.recipe.name)}, {fits.score_name(metric)} is {score}."
        return f"{one_score} {finding.candidate.sentence} {finding.question}"
    if not findings.has_a_cost(w, finding):
        return f"{both_scores} Other clues may take its place. {finding.question}"
    return f"{both_scores} {finding.question}"


def _doubt(w: Workspace, finding: Finding, progress: Progress) -> Doubt:
    """Return the doubt about a finding, with its fix if that can be applied."""
    can_fix = leak_edits.can_fix(w, finding.candidate, progress)
    return Doubt(finding, _sentence(w, finding), leak_edits.fix_button(finding.candidate) if can_fix else "")


def _nearly_perfect(w: Workspace, recipe: Recipe, progress: Progress) -> list[Doubt]:
    """Return the doubt about a nearly perfect score that has no known cause, if the model has one.

    On generated data such a score needs no cause. After several fixes there is nothing more to ask.
    """
    if catalog.is_generated(w.source):
        return []
    finding = findings.too_good(w, recipe, progress)
    if finding is None or leak_labels.answer(w, finding.candidate) is not None:
        return []
    score = finding.candidate.sentence
    if findings.has_many_fixes(w):
        sentence = (
            f"{score} {CANNOT_TRUST} After several fixes, its rows probably still differ by their source."
        )
        return [Doubt(finding, sentence, "", asks=False)]
    sentence = f"{score} That is rare with real texts, and no check found the cause. {finding.question}"
    return [Doubt(finding, sentence, "")]


def _leaves_much_to_the_text(w: Workspace, candidate: Candidate, recipe: Recipe, progress: Progress) -> bool:
    """Return whether the candidate is a strong column on top of which the text still gains much.

    The baseline reads the other columns too, so that gain does not come from the column, and it raises no doubt.
    A column that is clearly a leak always raises one.
    """
    if candidate.kind != "column" or candidate.column not in w.roles.others:
        return False
    if measure.is_clear(candidate, measure.strength(candidate, progress)):
        return False
    plan = scanning.settled_plan(w, recipe, progress)
    return measure.gain_from_text(candidate.sample, plan, progress) >= measure.LEAK_COST


def _causes(w: Workspace, candidates: list[Candidate], recipe: Recipe, progress: Progress) -> list[Candidate]:
    """Return the candidates that much of the model's score rests on."""
    causes = []
    for candidate in candidates:
        if not scanning.is_known_in_time(w, candidate):
            loss = scanning.loss_of(w, candidate, recipe, progress)
            if measure.accounts_for_much(candidate, measure.strength(candidate, progress), loss):
                causes.append(candidate)
    return causes


def about(w: Workspace, recipe: Recipe, progress: Progress) -> list[Doubt]:
    """Return the doubts about one model, the most costly first.

    There are none without the scan, during a hunt, or for a model of the archived text, which is known to leak.
    """
    candidates = leak_labels.candidates(w, progress)
    if candidates is None or leak_labels.is_hidden(w) or recipe.archived:
        return []
    causes = _causes(w, candidates, recipe, progress)
    unanswered = [
        findings.measured(w, cause, recipe, progress)
        for cause in causes
        if leak_labels.answer(w, cause) is None and not _leaves_much_to_the_text(w, cause, recipe, progress)
    ]
    if unanswered:
        return [
            _doubt(w, finding, progress) for finding in findings.in_order_of_cost(w, unanswered, progress)
        ]

    # A split can add to a score, but it does not explain a nearly perfect one.
    is_explained = any(cause.kind not in ("group", "time") for cause in causes)
    if is_explained and not findings.has_many_fixes(w):
        return []
    return _nearly_perfect(w, recipe, progress)


def has_no_remedy(w: Workspace, recipe: Recipe) -> bool:
    """Return whether the student said that the table misleads: a program made its target, or new texts will be harder."""
    return any(
        scanning.reaches(w, ruling.check, ruling.column, recipe)
        for ruling in w.leakage.all_rulings
        if ruling.leaks and ruling.check in ("labels", "too_good")
    )
