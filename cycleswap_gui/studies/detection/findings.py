"""The findings: each candidate that matters, with its verdict, and a model's test score with and without it."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.content import catalog
from cycleswap_gui.content.checks import CHECKS, CheckCard
from cycleswap_gui.engine.leakage import fairness, measure, scan
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.measure import Loss
from cycleswap_gui.engine.leakage.searches import related
from cycleswap_gui.engine.models import metrics
from cycleswap_gui.engine.table import Column
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import tr, wording
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.studies import fits, leak_labels, tables
from cycleswap_gui.studies.detection import leak_edits, scanning
from cycleswap_gui.workspace import Generated, Recipe, Workspace, recipes, usual_recipe
from cycleswap_gui.workspace.leakage import Check
from cycleswap_gui.workspace.models import without_text

NEARLY_PERFECT = 0.1
"""A nearly perfect model has this share of a constant guess's mistakes, or of its squared error."""
STILL_TOO_GOOD, MANY_FIXES = 0.2, 2
"""The same, once so many leaks were taken out of the texts. Each is one more sign of different sources."""
FEWEST_TEST_ROWS = 30
MANY_MODELS = 15
SAME_SCORE = 0.02
"""Costs under this share of the score count as equal when findings are put in order."""
MOST_THAT_COST_NOTHING = 6
GENERATED = "These rows are generated, so a model only finds the rule that wrote them. Real texts are harder."
CUT_OFF = (
    "If the short texts were cut off, get the whole texts from their source: no fix can bring them back. "
    "Shortening every text makes the test fair, but whole texts may give a better score."
)


@dataclass(frozen=True, eq=False)
class Finding:
    candidate: Candidate
    verdict: Literal["leak", "review"]
    """Of the checks, before any answer."""
    detail: str
    recipe: Recipe | None = None
    """The model that it is measured in. None if it reaches no model."""
    lost: Loss = Loss()  # noqa: RUF009 (frozen)
    with_it: float = math.nan
    without_it: float = math.nan
    """That model's test scores."""
    is_handled: bool = False
    """The split already deals with it. `with_it` is then the score that a plain split would have claimed."""

    @property
    def card(self) -> CheckCard:
        return CHECKS[self.candidate.kind]

    @property
    def question(self) -> str:
        """Empty if no answer would change anything."""
        return self.card.question if self.recipe and not self.is_handled else ""

    @property
    def matters(self) -> bool:
        """Does it change a model's score? The fairness check, and a finding with no rows, are about the models anyway."""
        is_about_models = self.candidate.kind == "proxy" or not len(self.candidate.rows)
        return is_about_models or measure.changes_the_score(self.lost)

    @property
    def message(self) -> str:
        return f"{self.candidate.sentence} {self.detail}"

    def as_json(self) -> dict[str, Any]:
        candidate = self.candidate
        return {
            "kind": candidate.kind,
            "verdict": self.verdict,
            "column": candidate.column,
            "evidence": candidate.evidence,
            "message": f"{self.message} {self.question}".strip(),
            "with": self.with_it,
            "without": self.without_it,
        }


def verdict(w: Workspace, finding: Finding) -> Literal["leak", "review", "cleared"]:
    """The student's answer overrules the checks."""
    said = leak_labels.answer(w, finding.candidate)
    if said is None or finding.is_handled:
        return finding.verdict
    return "leak" if said else "cleared"


def scores_text(w: Workspace, finding: Finding) -> str:
    """A sentence with both scores; "" if the finding has no fix, or its model no score after it."""
    if finding.recipe is None or finding.candidate.fix is None or math.isnan(finding.without_it):
        return ""
    metric, model = fits.metric_of(w), wording.quoted(finding.recipe.name)
    with_it, without_it = fits.score_pair(w, metric, finding.with_it, finding.without_it)
    return f"For {model}, {fits.score_name(metric)} is {with_it} with {finding.candidate.name}, and {without_it} without."


def score(w: Workspace, recipe: Recipe, progress: Progress) -> float:
    """The model's score in Compare; NaN if it cannot be fitted."""
    try:
        return fits.tested(w, recipe, progress).score(fits.metric_of(w))
    except UserError:
        return math.nan


def _ranked(w: Workspace, among: Iterable[Recipe], progress: Progress) -> list[Recipe]:
    """Those that can be fitted: the selected model, then the others by their score. The archived text's comes last."""
    scores = {recipe: found for recipe in among if not math.isnan(found := score(w, recipe, progress))}
    selected = w.recipes[w.looking.model] if 0 <= w.looking.model < len(w.recipes) else None
    merit = fits.metric_of(w).merit
    return sorted(scores, key=lambda each: (each != selected, each.archived, -merit(scores[each])))


def _best(w: Workspace, among: Iterable[Recipe], progress: Progress) -> Recipe | None:
    return next(iter(_ranked(w, among, progress)), None)


def _how_strong(candidate: Candidate, progress: Progress) -> str:
    if candidate.kind in ("group", "time", "duplicates") or candidate.is_exact:
        return ""
    found = measure.strength(candidate, progress)
    said = f"Alone, that explains {wording.percent(found.alone)} of the differences in the target."
    if found.beyond > 2 * found.alone:
        return (
            f"That explains {wording.percent(found.beyond)} of what the model's other inputs cannot explain."
        )
    return said


def _without(w: Workspace, candidate: Candidate, recipe: Recipe, progress: Progress) -> float:
    """The score that Compare will show after the fix. If there is no fix, that of the same learner with no text."""
    if candidate.fix is None:
        return score(w, without_text(recipe, w.roles.task == "classes"), progress)
    if not leak_edits.can_fix(w, candidate, progress):
        return math.nan
    # A fix that removes rows could change the usual metric, and the two scores must have the same one.
    fixed = replace(leak_edits.with_fix(w, candidate), metric=fits.metric_of(w).key)
    return score(fixed, recipe, part(progress, "Fitting without the finding", 0, 1))


def measured(w: Workspace, candidate: Candidate, recipe: Recipe, progress: Progress) -> Finding:
    """The candidate as a finding about one model."""
    found = measure.strength(candidate, progress)
    is_clear = measure.is_clear(candidate, found) and not scanning.is_known_in_time(w, candidate)
    is_leak = is_clear or scanning.is_leak_for(w, candidate, recipe, progress)
    details = [_how_strong(candidate, progress), CHECKS[candidate.kind].why]
    if candidate.fix and candidate.fix.limit:
        details.append(CUT_OFF)
    return Finding(
        candidate,
        "leak" if is_leak else "review",
        " ".join(filter(None, details)),
        recipe,
        scanning.loss_of(w, candidate, recipe, progress),
        score(w, recipe, progress),
        _without(w, candidate, recipe, progress),
    )


def _unread(candidate: Candidate, progress: Progress) -> Finding:
    """What no model reads is a leak if it would be one for a model that did."""
    is_leak = candidate.kind == "column" and measure.is_clear(
        candidate, measure.strength(candidate, progress)
    )
    said = [_how_strong(candidate, progress), CHECKS[candidate.kind].why, "No model reads it now."]
    return Finding(candidate, "leak" if is_leak else "review", " ".join(filter(None, said)))


def _handled_copies(w: Workspace, candidate: Candidate, progress: Progress) -> Finding | None:
    """What a plain split would have claimed. After the student's own fix, nothing is left to report."""
    recipe = _best(w, w.recipes, progress)
    if recipe is None or candidate.fix in w.leakage.all_fixes:
        return None
    metric, plain = fits.metric_of(w), replace(w, split=replace(w.split, copies_together=False))
    scores = score(plain, recipe, progress), score(w, recipe, progress)
    try:
        lost = measure.loss(candidate, scanning.settled_plan(w, recipe, progress), progress)
    except UserError:
        lost = Loss()
    claimed, fair = fits.score_pair(w, metric, *scores)
    detail = f"Your split keeps them on one side, and {fits.score_name(metric)} is {fair}. "
    detail += f"A plain split would have claimed {claimed}."
    return Finding(candidate, "review", detail, recipe, lost, *scores, is_handled=True)


def archive_model(w: Workspace) -> Recipe:
    """The model that Break the rules fits on the archived text."""
    has_archive = bool(w.roles.archived)
    usual = usual_recipe(w, "Archive model", counts=has_archive, tfidf=not has_archive, archived=True)
    return next((each for each in w.recipes if each.archived), usual)


def _of_candidate(w: Workspace, candidate: Candidate, progress: Progress) -> Finding | None:
    if candidate.kind == "duplicates" and scanning.is_known_in_time(w, candidate):
        return None
    if candidate.kind == "duplicates" and w.split.copies_together:
        return _handled_copies(w, candidate, progress)
    reached = [
        recipe for recipe in w.recipes if scanning.reaches(w, candidate.kind, candidate.column, recipe)
    ]
    if not reached and candidate.column == w.roles.archived:
        reached = [archive_model(w)]
    ranked = _ranked(w, reached, progress)
    marked = next((each for each in ranked if scanning.is_leak_for(w, candidate, each, progress)), None)
    recipe = marked or next(iter(ranked), None)
    lost = scanning.loss_of(w, candidate, recipe, progress) if recipe else Loss()
    is_listed = measure.is_worth_listing(candidate, measure.strength(candidate, progress), lost)
    if not (marked or is_listed or (reached and leak_labels.answer(w, candidate))):
        return None
    return measured(w, candidate, recipe, progress) if recipe else _unread(candidate, progress)


def _about_the_models(w: Workspace, kind: Check, column: str, sentence: str, progress: Progress) -> Candidate:
    """A finding that no row shows."""
    sample, evidence = scanning.sample(w, progress), (column,) if column else ()
    return Candidate(kind, column, evidence, "", sentence, sample, np.zeros(len(sample.rows), np.intp))


def has_many_fixes(w: Workspace) -> bool:
    return sum(fix.action in ("strip", "mask", "cut", "tidy") for fix in w.leakage.all_fixes) >= MANY_FIXES


def too_good(w: Workspace, recipe: Recipe, progress: Progress) -> Finding | None:
    """A score that real texts seldom give."""
    tested = fits.tested(w, recipe, progress)
    y, classes = tested.problem.y[tested.rows], bool(tested.problem.classes)
    if not recipe.has_text or len(y) < FEWEST_TEST_ROWS or not np.ptp(y):
        return None
    if classes:
        commonest = np.bincount(tested.problem.y[fits.training_rows(w, progress)]).argmax()
        mistakes_of_a_guess = np.sum(y != commonest)
        left = (np.sum(tested.decided != y) + 0.5) / mistakes_of_a_guess  # a few rows prove little
    else:
        left = 1 - metrics.r2(y, tested.predicted)
    if left > (STILL_TOO_GOOD if classes and has_many_fixes(w) else NEARLY_PERFECT):
        return None
    if classes:
        reached = f"is correct for {wording.percent(np.mean(tested.decided == y))} of the test rows"
    else:
        reached = f"reaches an R² of {wording.number(1 - left, 3)}"
    candidate = _about_the_models(
        w, "too_good", w.roles.text, f"{wording.quoted(recipe.name)} {reached}.", progress
    )
    detail = GENERATED if catalog.is_generated(w.source) else CHECKS["too_good"].why
    scores = score(w, recipe, progress), score(w, without_text(recipe, classes), progress)
    return Finding(candidate, "review", detail, recipe, Loss(), *scores)


def audited(w: Workspace, progress: Progress) -> Column | None:
    """The column for the fairness check: the one chosen for it, or a Group column of a few groups that was no guess."""
    is_chosen = "group" in w.split.apart or isinstance(w.source, Generated)
    sample, name = scanning.sample(w, progress), w.leakage.audit or (w.roles.group if is_chosen else "")
    column = next((each for each in sample.columns if each.name == name), None)
    if column is None or len(fairness.groups_of(sample, column)[0]) < 2:
        return None
    return column if w.leakage.audit or sample.codes(column).max() < fairness.MOST_GROUPS else None


def _proxies(w: Workspace, recipe: Recipe, progress: Progress) -> list[Finding]:
    if (column := audited(w, progress)) is None:
        return []
    try:
        found = fairness.proxies(
            scanning.sample(w, progress), column, scanning.settled_plan(w, recipe, progress), progress
        )
    except UserError:
        return []
    tested, why = score(w, recipe, progress), CHECKS["proxy"].why
    return [
        Finding(each, "review", why, recipe, Loss(), tested, _without(w, each, recipe, progress))
        for each in found
    ]


def models_tried(w: Workspace) -> str:
    tried = recipes.tried(w)
    return f"{wording.counted(tried, 'model has', 'models have')} been scored on your test rows."


def _cost(w: Workspace, finding: Finding) -> float:
    return fits.metric_of(w).gain(finding.without_it, finding.with_it)


def has_a_cost(w: Workspace, finding: Finding) -> bool:
    """Is the test score clearly better with it?"""
    return finding.matters and _cost(w, finding) >= SAME_SCORE * abs(finding.with_it)


def in_order_of_cost(w: Workspace, found: list[Finding], progress: Progress) -> list[Finding]:
    """By the test score that each one adds. Leaks that hide each other cost about nothing, so the stronger comes first.

    A column that is only to check waits behind a costly leak, since an honest column often costs most of all.
    """
    has_costly_leak = any(each.verdict == "leak" and has_a_cost(w, each) for each in found)

    def key(finding: Finding) -> tuple[bool, bool, float, float]:
        cost = _cost(w, finding) if has_a_cost(w, finding) else 0.0
        may_be_honest = finding.verdict == "review" and finding.candidate.column in w.roles.others
        is_known = scanning.is_known_in_time(w, finding.candidate)
        waits = finding.is_handled or is_known or (has_costly_leak and may_be_honest)
        return finding.matters, not waits, cost, measure.strength(finding.candidate, progress).share

    return sorted(found, key=key, reverse=True)


def _only_answered(w: Workspace, found: list[Finding], progress: Progress) -> list[Finding]:
    """An answer still marks models when the checks no longer find what it was about. So it must be listed, to be changed."""
    names, answered = [column.name for column in tables.table_of(w, progress).columns], []
    for ruling in w.leakage.all_rulings:
        reached = [each for each in w.recipes if scanning.reaches(w, ruling.check, ruling.column, each)]
        is_listed = any(leak_labels.is_about(ruling, each.candidate) for each in found)
        if ruling.leaks and reached and ruling.column in names and not is_listed:
            candidate = _about_the_models(
                w, ruling.check, ruling.column, leak_labels.answered_text(ruling), progress
            )
            candidate = dataclasses.replace(candidate, evidence=(ruling.subject or ruling.column,))
            answered.append(Finding(candidate, "review", "The checks do not find it now.", reached[-1]))
    return answered


def of(w: Workspace, progress: Progress) -> list[Finding]:
    """Every finding. Those with a cost come first, then those about the models, and then those that change no score."""
    possible = (_of_candidate(w, each, progress) for each in scanning.candidates(w, progress))
    found = in_order_of_cost(w, list(filter(None, possible)), progress)
    costly, free = [each for each in found if each.matters], [each for each in found if not each.matters]

    about_models = []
    if best := _best(w, [recipe for recipe in w.recipes if recipe.has_text], progress):
        is_explained = any(each.recipe == best and each.verdict == "leak" for each in costly)
        if not is_explained and (perfect := too_good(w, best, progress)):
            about_models.append(perfect)
        about_models += _proxies(w, best, progress)
    if recipes.tried(w) >= MANY_MODELS:
        reused = _about_the_models(w, "procedure", "", models_tried(w), progress)
        about_models.append(Finding(reused, "review", CHECKS["procedure"].why))

    about_models += _only_answered(w, [*found, *about_models], progress)

    named = {each.candidate.column for each in costly}
    unread = scan.in_other_columns(scanning.sample(w, progress), progress)
    free += in_order_of_cost(
        w, [_unread(each, progress) for each in unread if each.column not in named], progress
    )
    free.sort(key=lambda each: each.verdict != "leak")
    return [*costly, *about_models, *free[:MOST_THAT_COST_NOTHING]]


class CheckResult(NamedTuple):
    status: Literal["found", "passed", "not applicable"]
    why: str


def _not_applicable(w: Workspace, progress: Progress) -> dict[Check, str]:
    """The checks that had nothing to look at, each with the reason."""
    sample, reasons = scanning.sample(w, progress), dict[Check, str]()
    if not sample.columns:
        reasons["column"] = "The table has no other column."
    splits: dict[Check, list[Column]] = {
        "group": related.group_columns(sample),
        "time": related.time_columns(sample),
    }
    for kind, columns in splits.items():
        if kind in w.split.apart:
            reasons[kind] = f"Your test rows are already chosen by {kind}."
        elif not columns:
            reasons[kind] = (
                "No column names many groups." if kind == "group" else "No column has enough dates."
            )
    if audited(w, progress) is None:
        reasons["proxy"] = (
            f"Choose a column under “{tr('look_for_proxies_of', 'controls')}”. It needs two large groups."
        )
    return reasons


def results(w: Workspace, found: Sequence[Finding], progress: Progress) -> dict[Check, CheckResult]:
    """What each check says, given the findings."""
    said = {kind: CheckResult("passed", card.passed) for kind, card in CHECKS.items()}
    said |= {kind: CheckResult("not applicable", why) for kind, why in _not_applicable(w, progress).items()}
    if any(each.verdict == "leak" and each.matters for each in found):
        said["too_good"] = CheckResult("not applicable", "A leak explains the score. Fix it first.")
    for finding in reversed(found):
        said[finding.candidate.kind] = CheckResult("found", finding.candidate.sentence)
    return said
