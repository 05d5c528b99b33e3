"""A workspace's leak candidates: which of its models each one reaches, and what each of those loses without it."""

from cycleswap_gui import cache
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.leakage import measure, scan
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.measure import Loss
from cycleswap_gui.engine.leakage.sample import Sample, sample_of
from cycleswap_gui.engine.models.validation import settled
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Generated, Recipe, Workspace, others_of


def sample(w: Workspace, progress: Progress) -> Sample:
    """Return the training rows that the checks read."""
    return sample_of(tables.problem_of(w, progress), fits.training_rows(w, progress), progress)


def rows_text(w: Workspace, progress: Progress) -> str:
    """Return a sentence that says which rows the checks read."""
    read = sample(w, progress)
    if len(read.rows) < len(read.training):
        return f"The checks read {len(read.rows):,} of the {len(read.training):,} training rows."
    return "The checks read the training rows."


def candidates(w: Workspace, progress: Progress) -> list[Candidate]:
    """Scan the columns that models can read, and the split. Return the possible leaks."""
    return scan.in_what_models_read(tables.problem_of(w, progress), fits.training_rows(w, progress), progress)


def is_scanned(w: Workspace, progress: Progress) -> bool:
    """Return whether the scan is in the cache, so that `candidates` would answer at once."""
    return cache.holds(
        scan.in_what_models_read, tables.problem_of(w, progress), fits.training_rows(w, progress)
    )


def reaches(w: Workspace, kind: str, column: str, recipe: Recipe) -> bool:
    """Return whether a finding of this kind, in this column, can change this model's score.

    Groups, periods and copies on both sides reach every model, until the split keeps them apart. Any other finding
    reaches the models that read its column.
    """
    if kind in ("group", "time"):
        return kind not in w.split.apart or getattr(w.roles, kind) != column
    if kind == "duplicates":
        return not w.split.copies_together
    reads_it_as_text = recipe.has_text and column in recipe.texts(w.roles)
    return reads_it_as_text or column in others_of(w, recipe)


def is_known_in_time(w: Workspace, candidate: Candidate) -> bool:
    """Return whether the candidate is in a built-in data set's own text or columns.

    Those are there before the data set's own outcome, so they are no leak, and nobody need be asked about them.
    """
    if not isinstance(w.source, Generated) or w.leakage.hunt or candidate.kind in ("group", "time"):
        return False
    own = catalog.card(w.source.dataset).preset.roles
    if candidate.kind == "duplicates":  # generated texts repeat by chance, unless a rule copies rows
        return catalog.is_generated(w.source) and not catalog.rules_of(w.source).get("copies")
    return w.roles.target == own.target and candidate.column in (*own.texts, *own.others)


def settled_plan(w: Workspace, recipe: Recipe, progress: Progress) -> Plan:
    """Return the model as Compare fits it, with its alpha already chosen."""
    return settled(
        tables.problem_of(w, progress), fits.plan_of(w, recipe), fits.training_rows(w, progress), progress
    )


def loss_of(w: Workspace, candidate: Candidate, recipe: Recipe, progress: Progress) -> Loss:
    """Return what this model loses without the candidate. A model that cannot be fitted loses nothing."""
    if not reaches(w, candidate.kind, candidate.column, recipe):
        return Loss()
    step = part(progress, "Measuring the leaks", 0, 1)
    try:
        return measure.loss(candidate, settled_plan(w, recipe, step), step)
    except UserError:
        return Loss()


def is_leak_for(w: Workspace, candidate: Candidate, recipe: Recipe, progress: Progress) -> bool:
    """Return whether the checks call the candidate a leak in this model, before any answer."""
    strength = measure.strength(candidate, progress)
    if is_known_in_time(w, candidate) or not measure.may_be_a_leak(candidate, strength):
        return False
    return measure.is_a_leak(candidate, strength, loss_of(w, candidate, recipe, progress))
