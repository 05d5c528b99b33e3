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
"""A nearly perfect model has at most this share of a constant guess's mistakes, or of its squared error."""
NEARLY_PERFECT_AFTER_FIXES = 0.2
"""The same for classes, after many fixes to the texts. Each fix is one more sign that the classes have different sources."""
MANY_FIXES = 2
FEWEST_TEST_ROWS = 30
"""A score on fewer test rows is never called too good."""
MANY_MODELS = 15
"""Once so many models were compared on the same test rows, the best score is probably a lucky one."""
SAME_SCORE = 0.02
"""A cost under this share of the score counts as none."""
MOST_THAT_COST_NOTHING = 6
"""How many findings are listed that change no score."""
GENERATED = "These rows are generated, so a model only finds the rule that wrote them. Real texts are harder."
CUT_OFF = (
    "If the short texts were cut off, get the whole texts from their source: no fix can bring them back. "
    "Shortening every text makes the test fair, but whole texts may give a better score."
)


@dataclass(frozen=True, eq=False)
class Finding:
    """A candidate that is worth listing, with what it does to one model."""

    candidate: Candidate
    verdict: Literal["leak", "review"]
    """The checks' verdict, before any answer. On screen, "review" is "To check"."""
    detail: str
    """What follows the candidate's own sentence: how strong it is, and why it matters."""
    recipe: Recipe | None = None
    """The model that it is measured in. None if it reaches no model."""
    lost: Loss = Loss()  # noqa: RUF009 (frozen)
    """What that model loses without it, cross-validated on the training rows."""
    with_it: float = math.nan
    """That model's test score, as in Compare."""
    without_it: float = math.nan
    """Its test score after the fix or, if there is no fix, with no text."""
    is_handled: bool = False
    """The split already deals with it. `with_it` is then the score that a plain split would have claimed."""

    @property
    def card(self) -> CheckCard:
        """The words for its kind of check."""
        return CHECKS[self.candidate.kind]

    @property
    def question(self) -> str:
        """What to ask the student; "" if no answer would change anything."""
        return self.card.question if self.recipe and not self.is_handled else ""

    @property
    def matters(self) -> bool:
        """Whether it changes a model's score. A finding about the models, such as a proxy, always matters."""
        is_about_models = self.candidate.kind == "proxy" or not len(self.candidate.rows)
        return is_about_models or measure.changes_the_score(self.lost)

    @property
    def message(self) -> str:
        """All that there is to say about it, without the question."""
        return f"{self.candidate.sentence} {self.detail}"

    def as_json(self) -> dict[str, Any]:
        """Return it as the `leaks` command prints it."""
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
    """Return the verdict that counts: the student's answer if there is one, or else that of the checks."""
    leaks = leak_labels.answer(w, finding.candidate)
    if leaks is None or finding.is_handled:
        return finding.verdict
    return "leak" if leaks else "cleared"


def scores_text(w: Workspace, finding: Finding) -> str:
    """Return a sentence with both scores; "" if the finding has no fix, or its model has no score after it."""
    if finding.recipe is None or finding.candidate.fix is None or math.isnan(finding.without_it):
        return ""
    metric = fits.metric_of(w)
    with_it, without_it = fits.score_pair(w, metric, finding.with_it, finding.without_it)
    return (
        f"For {wording.quoted(finding.recipe.name)}, {fits.score_name(metric)} is {with_it} "
        f"with {finding.candidate.name}, and {without_it} without."
    )


# Measuring one candidate


def score(w: Workspace, recipe: Recipe, progress: Progress) -> float:
    """Return the model's score in Compare; NaN if it cannot be fitted."""
    try:
        return fits.tested(w, recipe, progress).score(fits.metric_of(w))
    except UserError:
        return math.nan


def _ranked(w: Workspace, among: Iterable[Recipe], progress: Progress) -> list[Recipe]:
    """Return the models that can be fitted: the selected one, then the others by score, and the archived text's last."""
    scores = {recipe: score(w, recipe, progress) for recipe in among}
    usable = [recipe for recipe in scores if not math.isnan(scores[recipe])]
    selected = w.recipes[w.looking.model] if 0 <= w.looking.model < len(w.recipes) else None
    merit = fits.metric_of(w).merit
    return sorted(usable, key=lambda recipe: (recipe != selected, recipe.archived, -merit(scores[recipe])))


def _first_ranked(w: Workspace, among: Iterable[Recipe], progress: Progress) -> Recipe | None:
    """Return the selected model if it is among these, or else the best; None if none can be fitted."""
    ranked = _ranked(w, among, progress)
    return ranked[0] if ranked else None


def _strength_text(candidate: Candidate, progress: Progress) -> str:
    """Return how much of the target the candidate explains; "" if it is about the split, or states the target exactly."""
    if candidate.kind in ("group", "time", "duplicates") or candidate.is_exact:
        return ""
    strength = measure.strength(candidate, progress)
    if strength.beyond > 2 * strength.alone:
        return f"That explains {wording.percent(strength.beyond)} of what the model's other inputs cannot explain."
    return f"Alone, that explains {wording.percent(strength.alone)} of the differences in the target."


def _detail(candidate: Candidate, progress: Progress, last_sentence: str) -> str:
    """Return how strong the candidate is and why its kind matters, and then `last_sentence`, which may be empty."""
    sentences = [_strength_text(candidate, progress), CHECKS[candidate.kind].why, last_sentence]
    return " ".join(sentence for sentence in sentences if sentence)


def _score_without(w: Workspace, candidate: Candidate, recipe: Recipe, progress: Progress) -> float:
    """Return the score that Compare will show after the fix. If there is no fix, that of the same learner with no text."""
    if candidate.fix is None:
        return score(w, without_text(recipe, w.roles.task == "classes"), progress)
    if not leak_edits.can_fix(w, candidate, progress):
        return math.nan
    # A fix that removes rows could change the usual metric, and the two scores must have the same one.
    fixed = replace(leak_edits.with_fix(w, candidate), metric=fits.metric_of(w).key)
    return score(fixed, recipe, part(progress, "Fitting without the finding", 0, 1))


def measured(w: Workspace, candidate: Candidate, recipe: Recipe, progress: Progress) -> Finding:
    """Return the candidate as a finding about one model."""
    strength = measure.strength(candidate, progress)
    is_clear = measure.is_clear(candidate, strength) and not scanning.is_known_in_time(w, candidate)
    is_leak = is_clear or scanning.is_leak_for(w, candidate, recipe, progress)
    fix_shortens_texts = candidate.fix and candidate.fix.limit
    return Finding(
        candidate,
        "leak" if is_leak else "review",
        _detail(candidate, progress, CUT_OFF if fix_shortens_texts else ""),
        recipe,
        scanning.loss_of(w, candidate, recipe, progress),
        with_it=score(w, recipe, progress),
        without_it=_score_without(w, candidate, recipe, progress),
    )


def _unread(candidate: Candidate, progress: Progress) -> Finding:
    """Return the finding for what no model reads. A column is a leak if it would clearly be one for a model that did."""
    is_column = candidate.kind == "column"
    is_leak = is_column and measure.is_clear(candidate, measure.strength(candidate, progress))
    return Finding(
        candidate, "leak" if is_leak else "review", _detail(candidate, progress, "No model reads it now.")
    )


def _handled_copies(w: Workspace, candidate: Candidate, progress: Progress) -> Finding | None:
    """Return the finding for copies that the split keeps together: what a plain split would have claimed.

    There is none if the student chose that split as a fix, and so knows already.
    """
    recipe = _first_ranked(w, w.recipes, progress)
    if recipe is None or candidate.fix in w.leakage.all_fixes:
        return None
    plain_score = score(replace(w, split=replace(w.split, copies_together=False)), recipe, progress)
    fair_score = score(w, recipe, progress)
    try:
        lost = measure.loss(candidate, scanning.settled_plan(w, recipe, progress), progress)
    except UserError:
        lost = Loss()

    metric = fits.metric_of(w)
    claimed, fair = fits.score_pair(w, metric, plain_score, fair_score)
    detail = (
        f"Your split keeps them on one side, and {fits.score_name(metric)} is {fair}. "
        f"A plain split would have claimed {claimed}."
    )
    return Finding(candidate, "review", detail, recipe, lost, plain_score, fair_score, is_handled=True)


def archive_model(w: Workspace) -> Recipe:
    """Return the comparison's model of the archived text or, if it has none, the one that Break the rules fits."""
    for recipe in w.recipes:
        if recipe.archived:
            return recipe
    has_archive = bool(w.roles.archived)
    return usual_recipe(w, "Archive model", counts=has_archive, tfidf=not has_archive, archived=True)


def _finding_of(w: Workspace, candidate: Candidate, progress: Progress) -> Finding | None:
    """Return the candidate's finding; None if it is too weak to list, and the student has not called it a leak.

    It is measured in the first model that it gives the leak label, or else in the first that it reaches.
    """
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
    for recipe in ranked:
        if scanning.is_leak_for(w, candidate, recipe, progress):
            return measured(w, candidate, recipe, progress)

    lost = scanning.loss_of(w, candidate, ranked[0], progress) if ranked else Loss()
    is_worth_listing = measure.is_worth_listing(candidate, measure.strength(candidate, progress), lost)
    is_called_a_leak = reached and leak_labels.answer(w, candidate)
    if not (is_worth_listing or is_called_a_leak):
        return None
    return measured(w, candidate, ranked[0], progress) if ranked else _unread(candidate, progress)


# The checks that are about the models


def _without_rows(w: Workspace, kind: Check, column: str, sentence: str, progress: Progress) -> Candidate:
    """Return a candidate that no row shows, for a finding that the scan did not make."""
    sample = scanning.sample(w, progress)
    evidence = (column,) if column else ()
    return Candidate(kind, column, evidence, "", sentence, sample, np.zeros(len(sample.rows), np.intp))


def has_many_fixes(w: Workspace) -> bool:
    """Return whether several leaks have been taken out of the texts already."""
    text_fixes = [fix for fix in w.leakage.all_fixes if fix.action in ("strip", "mask", "cut", "tidy")]
    return len(text_fixes) >= MANY_FIXES


def _nearly_perfect_text(w: Workspace, recipe: Recipe, progress: Progress) -> str:
    """Return a sentence with the model's score if that is nearly perfect; otherwise "".

    The model's mistakes are compared with those of always guessing the most common class. For a number, its squared
    error is compared with that of the mean, which gives 1 - R².
    """
    tested = fits.tested(w, recipe, progress)
    problem = tested.problem
    y = problem.y[tested.rows]
    if not recipe.has_text or len(y) < FEWEST_TEST_ROWS or not np.ptp(y):
        return ""
    name = wording.quoted(recipe.name)
    if not problem.classes:
        r2 = metrics.r2(y, tested.predicted)
        return "" if 1 - r2 > NEARLY_PERFECT else f"{name} reaches an R² of {wording.number(r2, 3)}."

    most_common = np.bincount(problem.y[fits.training_rows(w, progress)]).argmax()
    mistakes = (
        np.sum(tested.decided != y) + 0.5
    )  # half a mistake more, since none in a few rows proves little
    limit = NEARLY_PERFECT_AFTER_FIXES if has_many_fixes(w) else NEARLY_PERFECT
    if mistakes / np.sum(y != most_common) > limit:
        return ""
    return f"{name} is correct for {wording.percent(np.mean(tested.decided == y))} of the test rows."


def too_good(w: Workspace, recipe: Recipe, progress: Progress) -> Finding | None:
    """Return the finding that the model has a score that real texts seldom give, if it has."""
    sentence = _nearly_perfect_text(w, recipe, progress)
    if not sentence:
        return None
    return Finding(
        _without_rows(w, "too_good", w.roles.text, sentence, progress),
        "review",
        GENERATED if catalog.is_generated(w.source) else CHECKS["too_good"].why,
        recipe,
        with_it=score(w, recipe, progress),
        without_it=score(w, without_text(recipe, w.roles.task == "classes"), progress),
    )


def audited(w: Workspace, progress: Progress) -> Column | None:
    """Return the column whose groups the fairness check compares. It needs two large groups.

    It is the column that was chosen for that check. Otherwise it is the Group column, if that has few groups and was
    not just guessed when the table was opened.
    """
    group_was_chosen = "group" in w.split.apart or isinstance(w.source, Generated)
    name = w.leakage.audit or (w.roles.group if group_was_chosen else "")
    sample = scanning.sample(w, progress)
    column = next((column for column in sample.columns if column.name == name), None)
    if column is None or len(fairness.groups_of(sample, column)[0]) < 2:
        return None
    has_few_groups = sample.codes(column).max() < fairness.MOST_GROUPS
    return column if w.leakage.audit or has_few_groups else None


def _proxies(w: Workspace, recipe: Recipe, progress: Progress) -> list[Finding]:
    """Return the findings about words that stand in for a group, and lead the model to treat it differently."""
    column = audited(w, progress)
    if column is None:
        return []
    try:
        plan = scanning.settled_plan(w, recipe, progress)
        proxies = fairness.proxies(scanning.sample(w, progress), column, plan, progress)
    except UserError:
        return []
    return [
        Finding(
            proxy,
            "review",
            CHECKS["proxy"].why,
            recipe,
            with_it=score(w, recipe, progress),
            without_it=_score_without(w, proxy, recipe, progress),
        )
        for proxy in proxies
    ]


def models_tried(w: Workspace) -> str:
    """Return a sentence that says how many different models have been tested on these rows."""
    return f"{wording.counted(recipes.tried(w), 'model has', 'models have')} been scored on your test rows."


def _about_the_models(w: Workspace, costly: list[Finding], progress: Progress) -> list[Finding]:
    """Return the findings about the best model with text, and about testing too many models."""
    found = []
    if best := _first_ranked(w, [recipe for recipe in w.recipes if recipe.has_text], progress):
        a_leak_explains_it = any(finding.recipe == best and finding.verdict == "leak" for finding in costly)
        nearly_perfect = None if a_leak_explains_it else too_good(w, best, progress)
        if nearly_perfect:
            found.append(nearly_perfect)
        found += _proxies(w, best, progress)
    if recipes.tried(w) >= MANY_MODELS:
        reused_test_rows = _without_rows(w, "procedure", "", models_tried(w), progress)
        found.append(Finding(reused_test_rows, "review", CHECKS["procedure"].why))
    return found


# The list of findings


def _cost(w: Workspace, finding: Finding) -> float:
    """Return how much better the test score is with the finding than without it."""
    return fits.metric_of(w).gain(finding.without_it, finding.with_it)


def has_a_cost(w: Workspace, finding: Finding) -> bool:
    """Return whether the test score is clearly better with the finding."""
    return finding.matters and _cost(w, finding) >= SAME_SCORE * abs(finding.with_it)


def in_order_of_cost(w: Workspace, found: list[Finding], progress: Progress) -> list[Finding]:
    """Sort findings by how much each improves the test score.

    Leaks that hide each other cost about nothing, so among those the stronger comes first. Some findings come after
    the others whatever they cost: what the split handles, what is known in time, and, beside a costly leak, a column
    that is only to check, since an honest column often costs most of all.
    """
    has_costly_leak = any(finding.verdict == "leak" and has_a_cost(w, finding) for finding in found)

    def importance(finding: Finding) -> tuple[bool, bool, float, float]:
        cost = _cost(w, finding) if has_a_cost(w, finding) else 0.0
        may_be_honest = finding.verdict == "review" and finding.candidate.column in w.roles.others
        is_known_in_time = scanning.is_known_in_time(w, finding.candidate)
        comes_later = finding.is_handled or is_known_in_time or (has_costly_leak and may_be_honest)
        return finding.matters, not comes_later, cost, measure.strength(finding.candidate, progress).share

    return sorted(found, key=importance, reverse=True)


def _only_answered(w: Workspace, listed: list[Finding], progress: Progress) -> list[Finding]:
    """Return a finding for each answer "it leaks" whose candidate the checks no longer find.

    Such an answer still gives models the leak label. So it must be listed, or it could not be changed.
    """
    columns = [column.name for column in tables.table_of(w, progress).columns]
    found = []
    for ruling in w.leakage.all_rulings:
        reached = [recipe for recipe in w.recipes if scanning.reaches(w, ruling.check, ruling.column, recipe)]
        is_listed = any(leak_labels.is_about(ruling, finding.candidate) for finding in listed)
        if ruling.leaks and reached and ruling.column in columns and not is_listed:
            sentence = leak_labels.answered_text(ruling)
            candidate = _without_rows(w, ruling.check, ruling.column, sentence, progress)
            candidate = dataclasses.replace(candidate, evidence=(ruling.subject or ruling.column,))
            found.append(Finding(candidate, "review", "The checks do not find it now.", reached[-1]))
    return found


def _in_unread_columns(w: Workspace, costly: list[Finding], progress: Progress) -> list[Finding]:
    """Scan the columns that no model reads. Return their findings, except in a column that has a costly one already."""
    named = {finding.candidate.column for finding in costly}
    candidates = scan.in_other_columns(scanning.sample(w, progress), progress)
    found = [_unread(candidate, progress) for candidate in candidates if candidate.column not in named]
    return in_order_of_cost(w, found, progress)


def of(w: Workspace, progress: Progress) -> list[Finding]:
    """Return every finding: those that change a score, then those about the models, and then a few of the rest."""
    possible = [_finding_of(w, candidate, progress) for candidate in scanning.candidates(w, progress)]
    scanned = in_order_of_cost(w, [finding for finding in possible if finding], progress)
    costly = [finding for finding in scanned if finding.matters]

    about_models = _about_the_models(w, costly, progress)
    only_answered = _only_answered(w, [*scanned, *about_models], progress)

    harmless = [finding for finding in scanned if not finding.matters]
    harmless += _in_unread_columns(w, costly, progress)
    harmless.sort(
        key=lambda finding: finding.verdict != "leak"
    )  # leaks first, and otherwise in the same order
    return [*costly, *about_models, *only_answered, *harmless[:MOST_THAT_COST_NOTHING]]


class CheckResult(NamedTuple):
    """What one check says, with a sentence about that."""

    status: Literal["found", "passed", "not applicable"]
    why: str


def _not_applicable(w: Workspace, progress: Progress) -> dict[Check, str]:
    """Return the checks that had nothing to look at, each with the reason."""
    sample = scanning.sample(w, progress)
    reasons: dict[Check, str] = {}
    if not sample.columns:
        reasons["column"] = "The table has no other column."
    if "group" in w.split.apart:
        reasons["group"] = "Your test rows are already chosen by group."
    elif not related.group_columns(sample):
        reasons["group"] = "No column names many groups."
    if "time" in w.split.apart:
        reasons["time"] = "Your test rows are already chosen by time."
    elif not related.time_columns(sample):
        reasons["time"] = "No column has enough dates."
    if audited(w, progress) is None:
        control = tr("look_for_proxies_of", "controls")
        reasons["proxy"] = f"No column with two large groups is chosen under “{control}”."
    return reasons


def results(w: Workspace, found: Sequence[Finding], progress: Progress) -> dict[Check, CheckResult]:
    """Return what each check says, given the findings. A check with several findings quotes its first."""
    by_check = {kind: CheckResult("passed", card.passed) for kind, card in CHECKS.items()}
    for kind, why in _not_applicable(w, progress).items():
        by_check[kind] = CheckResult("not applicable", why)
    if any(finding.verdict == "leak" and finding.matters for finding in found):
        by_check["too_good"] = CheckResult("not applicable", "A leak explains the score. Fix it first.")
    for finding in reversed(found):
        why = finding.candidate.sentence
        if finding.is_handled:
            why += " It is already fixed."
        elif not finding.matters:
            why += " It changes no score."
        by_check[finding.candidate.kind] = CheckResult("found", why)
    return by_check
