"""The report's last part: the method and the settings, in words and small tables."""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from cycleswap_gui import assets
from cycleswap_gui.content import catalog
from cycleswap_gui.content.checks import CHECKS
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import tr, wording
from cycleswap_gui.panel.wording import joined, quoted
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, leak_labels, tables
from cycleswap_gui.studies.data import cleaning
from cycleswap_gui.studies.detection import findings, scanning
from cycleswap_gui.studies.detection.leak_edits import fix_text
from cycleswap_gui.studies.models import coefficients, compare
from cycleswap_gui.studies.report import summary
from cycleswap_gui.studies.report.paper import Block, Paragraph, printed, sheet
from cycleswap_gui.workspace import Generated, Recipe, Workspace, learner_of, others_of, recipes
from cycleswap_gui.workspace.leakage import Fix
from cycleswap_gui.workspace.models import LEARNERS, learner_settings

COEFFICIENTS, MOST_LISTED = 5, 40
SCALINGS = {"standardise": "standardised", "powers of ten": "divided by a power of ten"}
LEARNED = "Words, weights and scaling are learned from training rows only."
CREDITED = {"vader": "VADER", "counting": "The opinion lexicon", "meaning": "e5-small-v2"}
"""Words of the paragraph of resources/credits.txt that a scorer or a model needs."""


def _fix(w: Workspace, fix: Fix) -> str:
    phrases = joined([quoted(each.words) for each in fix.phrases])
    return wording.capital(fix_text(w, fix) + f": {phrases}" * bool(phrases))


def data(w: Workspace, progress: Progress) -> Iterator[Block]:
    problem, roles, source = tables.problem_of(w, progress), w.roles, w.source
    jobs = {
        "Target": [roles.target],
        "Text": roles.texts,
        "Other columns": roles.others,
        "Group": [roles.group],
        "Time": [roles.time],
        "Archived text": [roles.archived],
    }
    facts = {job: ", ".join(problem.table[n].title for n in names if n) for job, names in jobs.items()}
    if isinstance(source, Generated):
        rules = {rule.key: rule.label for rule in catalog.card(source.dataset).rules}
        changed = "".join(f" {rules[key]}: {value:g}." for key, value in source.rules)
        origin = (
            f"The built-in data set “{source.dataset}”: {source.rows:,} rows, seed {source.seed}.{changed}"
        )
    else:
        origin = f"The table “{source.name}”."
        origin += f" Its sample has seed {source.seed}." * bool(source.sample or source.cells.sampled_from)
    seed = f" Rows were split at random (seed {w.split.seed})." * (w.split.by != "time")
    scale = compare.SCALES.get(w.target_scale, "") * (not problem.classes)
    rows = [
        ("Data", origin),
        ("Columns", " ".join(f"{job}: {names}." for job, names in facts.items() if names)),
        ("Cleaning", "\n".join(cleaning.account(w, progress))),
        *(("Leak fix", _fix(w, fix)) for fix in w.leakage.all_fixes),
        ("Split", f"{fits.split_text(w, progress)}{seed} {LEARNED}"),
        ("Scaling", f"Number columns are {SCALINGS[w.scaling]}. {scale}"),
    ]
    yield from sheet("", (), [row for row in rows if row[1]])


def _reads(w: Workspace, recipe: Recipe, progress: Progress) -> str:
    table, others = tables.table_of(w, progress), others_of(w, recipe)
    least = f"{recipe.min_df:g}" if recipe.min_df >= 1 else f"{wording.percent(recipe.min_df)} of the"
    options = {
        f"words in {least} texts or more": True,
        f"and in at most {wording.percent(recipe.max_df)}": recipe.max_df < 1,
        "no stop words": recipe.stop_words or recipe.own_stop_words.strip(),
        "stemmed": recipe.stem,
        "pairs within sentences": recipe.pairs and recipe.within_sentences,
        "log of counts": recipe.sublinear,
    }
    said = recipes.describe(replace(recipe, without_texts=()))
    if recipe.has_text and recipe.texts(w.roles) != [*w.roles.texts] and not recipe.archived:
        said += f" of {summary.named(table, recipe.texts(w.roles))}"
    said += f" ({', '.join(option for option, on in options.items() if on)})" * recipe.has_vocabulary
    said += "".join(f", without {quoted(table[n].title)}" for n in w.roles.others if n not in others)
    return said + "".join(f", log of {quoted(table[n].title)}" for n in others if n in recipe.logged)


def _learner(w: Workspace, recipe: Recipe, progress: Progress) -> str:
    problem = tables.problem_of(w, progress)
    classes = bool(problem.classes)
    settings = [
        f"{v} trees" if name == "trees" else f"{name} {v:g}"
        for name, v in learner_settings(recipe, classes).items()
    ]
    with suppress(UserError):  # the summary says why
        if chosen := fits.alpha_text(recipe, fits.tested(w, recipe, progress)):
            settings = [chosen]
    if classes and recipe.balanced:
        settings.append("balanced classes")
    if fits.plan_of(w, recipe).for_f1:
        settings.append("the threshold with the best F1 on the training rows")
    settings += ["log of the target"] * (recipe.log_target and not classes)
    return wording.capital(", ".join([LEARNERS[learner_of(recipe, classes)].phrase, *settings]))


def models(w: Workspace, progress: Progress) -> Iterator[Block]:
    rows = [
        (fits.label(w, each), _reads(w, each, progress), _learner(w, each, progress)) for each in w.recipes
    ]
    yield from sheet(
        "", ("Model", "Features, with the other columns" if w.roles.others else "Features", "Learner"), rows
    )
    flags = [
        f"{flag.title} ({'the pattern ' * flag.pattern}{flag.words}{'; unless negated' * flag.skip_negated})"
        for flag in dict.fromkeys(flag for recipe in w.recipes for flag in recipe.used_flags)
    ]
    edits = [
        f"{quoted(word)} {'removed' if rating is None else wording.number(rating, 1, signed=True)}"
        for word, rating in w.lexicon.edits
    ]
    for name, items in (("Keyword flags", flags), ("Changes to the lexicon", edits)):
        yield Paragraph("note", f"{name}: {joined(items, MOST_LISTED)}." * bool(items))
    compared = comparison.compare(w, progress)
    yield printed(comparison.scores_grid(w, compared), len(w.recipes))
    learned = coefficients.grid(w, comparison.foremost(w, compared).recipe, progress)
    if learned.numeric and (numbers := [row for row in learned.rows if row[0]]):
        yield printed(dataclasses.replace(learned, rows=numbers), COEFFICIENTS)


def _finding_row(w: Workspace, finding: findings.Finding) -> tuple[str, str]:
    verdict: str = tr("already_fixed" if finding.is_handled else findings.verdict(w, finding))
    if leak_labels.answer(w, finding.candidate) is not None and not finding.is_handled:
        verdict = f"{verdict}, according to the author"
    if not finding.matters:
        return verdict, f"{finding.candidate.sentence} It changes no score."
    return verdict, f"{finding.candidate.sentence} {findings.scores_text(w, finding)}".strip()


def checks(w: Workspace, progress: Progress) -> Iterator[Block]:
    if why := summary.unchecked(w, progress):
        yield Paragraph("plain", why)
        return
    found = findings.of(w, progress)
    yield from sheet("", ("Verdict", "Finding"), [_finding_row(w, each) for each in found])
    results, said = findings.results(w, found, progress), [scanning.rows_text(w, progress)]
    for status in ("passed", "not applicable"):
        if names := [
            tr(CHECKS[kind].title).lower() for kind, each in results.items() if each.status == status
        ]:
            said.append(f"{wording.capital(status)}: {', '.join(names)}.")
    yield Paragraph("note", " ".join(said))


def credits(w: Workspace, _progress: Progress) -> Iterator[Block]:
    used = {"vader" if "vader" in each.scorer else "counting" for each in w.recipes if each.sentiment}
    used |= {field for each in w.recipes for field in each.features}
    wanted = [words for key, words in CREDITED.items() if key in used]
    every = assets.resource("credits.txt").read_text("utf-8").split("\n\n")
    said = [catalog.credit_of(w.source)]
    said += [" ".join(each.split()) for each in every if any(words in each for words in wanted)]
    yield from (Paragraph("note", each) for each in said)
