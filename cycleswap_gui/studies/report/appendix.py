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
from cycleswap_gui.workspace import Flag, Generated, Recipe, Workspace, learner_of, others_of, recipes
from cycleswap_gui.workspace.leakage import Fix
from cycleswap_gui.workspace.models import LEARNERS, learner_settings

MOST_COEFFICIENTS = 5
MOST_LISTED = 40
"""Bounds the keyword flags, and the changes to the lexicon, that are named."""
SCALINGS = {"standardise": "standardised", "powers of ten": "divided by a power of ten"}
LEARNED = "Words, weights and scaling are learned from training rows only."
CREDITED = {"vader": "VADER", "counting": "The opinion lexicon", "meaning": "e5-small-v2"}
"""For each scorer or feature that needs a credit: words that find its paragraph in resources/credits.txt."""


def _fix(w: Workspace, fix: Fix) -> str:
    """A leak fix in words, with the phrases that it acts on."""
    description = wording.capital(fix_text(w, fix))
    if not fix.phrases:
        return description
    return f"{description}: {joined([quoted(phrase.words) for phrase in fix.phrases])}"


def _source(w: Workspace) -> str:
    """Where the rows come from, with all that is needed to get the same rows again."""
    source = w.source
    if isinstance(source, Generated):
        labels = {rule.key: rule.label for rule in catalog.card(source.dataset).rules}
        sentences = [f"The built-in data set “{source.dataset}”: {source.rows:,} rows, seed {source.seed}."]
        sentences += [f"{labels[key]}: {value:g}." for key, value in source.rules]
        return " ".join(sentences)
    if source.sample or source.cells.sampled_from:
        return f"The table “{source.name}”. Its sample has seed {source.seed}."
    return f"The table “{source.name}”."


def _roles(w: Workspace, progress: Progress) -> str:
    """The columns that have each role: "Target: price. Text: description."."""
    table = tables.problem_of(w, progress).table
    columns = {
        "Target": [w.roles.target],
        "Text": w.roles.texts,
        "Other columns": w.roles.others,
        "Group": [w.roles.group],
        "Time": [w.roles.time],
        "Archived text": [w.roles.archived],
    }
    titles = {role: ", ".join(table[name].title for name in names if name) for role, names in columns.items()}
    return " ".join(f"{role}: {listed}." for role, listed in titles.items() if listed)


def _split(w: Workspace, progress: Progress) -> str:
    """How the rows were split, with the seed if one was used."""
    sentences = [fits.split_text(w, progress)]
    if w.split.by != "time":
        sentences.append(f"Rows were split at random (seed {w.split.seed}).")
    return " ".join([*sentences, LEARNED])


def _scaling(w: Workspace, progress: Progress) -> str:
    """How the number columns are scaled, and the target too if it is."""
    sentences = [f"Number columns are {SCALINGS[w.scaling]}."]
    if w.target_scale in compare.SCALES and not tables.problem_of(w, progress).classes:
        sentences.append(compare.SCALES[w.target_scale])
    return " ".join(sentences)


def data(w: Workspace, progress: Progress) -> Iterator[Block]:
    """A table of all that happens to the data before a model learns from it."""
    rows = [
        ("Data", _source(w)),
        ("Columns", _roles(w, progress)),
        ("Cleaning", "\n".join(cleaning.account(w, progress))),
        *(("Leak fix", _fix(w, fix)) for fix in w.leakage.all_fixes),
        ("Split", _split(w, progress)),
        ("Scaling", _scaling(w, progress)),
    ]
    yield from sheet("", (), [(step, description) for step, description in rows if description])


def _word_options(recipe: Recipe) -> str:
    """The settings that decide which words become columns."""
    if recipe.min_df >= 1:
        options = [f"words in {recipe.min_df:g} texts or more"]
    else:
        options = [f"words in {wording.percent(recipe.min_df)} of the texts or more"]
    if recipe.max_df < 1:
        options.append(f"and in at most {wording.percent(recipe.max_df)}")
    if recipe.stop_words or recipe.own_stop_words.strip():
        options.append("no stop words")
    if recipe.stem:
        options.append("stemmed")
    if recipe.pairs and recipe.within_sentences:
        options.append("pairs within sentences")
    if recipe.sublinear:
        options.append("log of counts")
    return ", ".join(options)


def _features(w: Workspace, recipe: Recipe, progress: Progress) -> str:
    """A model's text features with their options, and the other columns that it leaves out or takes the log of."""
    table = tables.table_of(w, progress)
    texts = recipe.texts(w.roles)
    of_text = recipes.describe(replace(recipe, without_texts=()))
    if recipe.has_text and texts != list(w.roles.texts) and not recipe.archived:
        of_text += f" of {summary.named(table, texts)}"
    if recipe.has_vocabulary:
        of_text += f" ({_word_options(recipe)})"
    used = others_of(w, recipe)
    left_out = [f"without {quoted(table[name].title)}" for name in w.roles.others if name not in used]
    logged = [f"log of {quoted(table[name].title)}" for name in used if name in recipe.logged]
    return ", ".join([of_text, *left_out, *logged])


def _learner(w: Workspace, recipe: Recipe, progress: Progress) -> str:
    """A model's learner with its settings. A tuned alpha is given as it was chosen."""
    classes = bool(tables.problem_of(w, progress).classes)
    settings = [
        f"{value} trees" if name == "trees" else f"{name} {value:g}"
        for name, value in learner_settings(recipe, classes).items()
    ]
    with suppress(UserError):  # the summary says why the model could not be fitted
        if chosen := fits.alpha_text(recipe, fits.tested(w, recipe, progress)):
            settings = [chosen]
    if classes and recipe.balanced:
        settings.append("balanced classes")
    if fits.plan_of(w, recipe).for_f1:
        settings.append("the threshold with the best F1 on the training rows")
    if recipe.log_target and not classes:
        settings.append("log of the target")
    return wording.capital(", ".join([LEARNERS[learner_of(recipe, classes)].phrase, *settings]))


def _flag(flag: Flag) -> str:
    """A keyword flag with what it looks for: "Rust (rust, rusty; unless negated)"."""
    looks_for = f"the pattern {flag.words}" if flag.pattern else flag.words
    if flag.skip_negated:
        return f"{flag.title} ({looks_for}; unless negated)"
    return f"{flag.title} ({looks_for})"


def _lexicon_edit(word: str, rating: float | None) -> str:
    """One change to the lexicon: the word, and its new rating or "removed"."""
    if rating is None:
        return f"{quoted(word)} removed"
    return f"{quoted(word)} {wording.number(rating, 1, signed=True)}"


def models(w: Workspace, progress: Progress) -> Iterator[Block]:
    """Each model's features and learner, the flags and lexicon edits, the scores, and the best one's coefficients."""
    features_header = "Features, with the other columns" if w.roles.others else "Features"
    rows = [
        (fits.label(w, recipe), _features(w, recipe, progress), _learner(w, recipe, progress))
        for recipe in w.recipes
    ]
    yield from sheet("", ("Model", features_header, "Learner"), rows)

    if flags := dict.fromkeys(flag for recipe in w.recipes for flag in recipe.used_flags):
        yield Paragraph("note", f"Keyword flags: {joined([_flag(flag) for flag in flags], MOST_LISTED)}.")
    if edits := [_lexicon_edit(word, rating) for word, rating in w.lexicon.edits]:
        yield Paragraph("note", f"Changes to the lexicon: {joined(edits, MOST_LISTED)}.")

    compared = comparison.compare(w, progress)
    yield printed(comparison.scores_grid(w, compared), len(w.recipes))
    learned = coefficients.grid(w, comparison.foremost(w, compared).recipe, progress)
    with_coefficient = [row for row in learned.rows if row[0]]  # the other rows are remarks
    if learned.numeric and with_coefficient:
        yield printed(dataclasses.replace(learned, rows=with_coefficient), MOST_COEFFICIENTS)


def _finding_row(w: Workspace, finding: findings.Finding) -> tuple[str, str]:
    """A finding's verdict, and its sentence with what it does to the score."""
    verdict: str = tr("already_fixed" if finding.is_handled else findings.verdict(w, finding))
    if leak_labels.answer(w, finding.candidate) is not None and not finding.is_handled:
        verdict = f"{verdict}, according to the author"
    if not finding.matters:
        return verdict, f"{finding.candidate.sentence} It changes no score."
    return verdict, f"{finding.candidate.sentence} {findings.scores_text(w, finding)}".strip()


def checks(w: Workspace, progress: Progress) -> Iterator[Block]:
    """Every leak finding, and the checks that passed or did not apply."""
    if reason := summary.unchecked(w, progress):
        yield Paragraph("plain", reason)
        return
    found = findings.of(w, progress)
    yield from sheet("", ("Verdict", "Finding"), [_finding_row(w, finding) for finding in found])
    results = findings.results(w, found, progress)
    sentences = [scanning.rows_text(w, progress)]
    for status in ("passed", "not applicable"):
        names = [
            tr(CHECKS[kind].title).lower() for kind, result in results.items() if result.status == status
        ]
        if names:
            sentences.append(f"{wording.capital(status)}: {', '.join(names)}.")
    yield Paragraph("note", " ".join(sentences))


def credits(w: Workspace, _progress: Progress) -> Iterator[Block]:
    """The credit for the data, and for each word list or pretrained model that a model uses."""
    used = {field for recipe in w.recipes for field in recipe.features}
    used |= {"vader" if "vader" in recipe.scorer else "counting" for recipe in w.recipes if recipe.sentiment}
    wanted = [words for key, words in CREDITED.items() if key in used]
    yield Paragraph("note", catalog.credit_of(w.source))
    for paragraph in assets.resource("credits.txt").read_text("utf-8").split("\n\n"):
        if any(words in paragraph for words in wanted):
            yield Paragraph("note", " ".join(paragraph.split()))
