"""The workspace that the options describe."""

from pathlib import Path

from msgspec.structs import replace

from cycleswap_gui import limits, studies
from cycleswap_gui.commands import own_table, where
from cycleswap_gui.commands.request import Request
from cycleswap_gui.content import catalog, pretrained
from cycleswap_gui.content.choices import measures_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.workspace import Imported, Recipe, Workspace, recipes, replace_at
from cycleswap_gui.workspace.models import LEAST_TEST_SHARE, MEANING, MOST_TEST_SHARE

FEWEST_FOLDS = 2
MOST_FOLDS = 20


def workspace_of(request: Request, progress: Progress = silent) -> Workspace:
    """Return the workspace for a request: its source, then its rules, its split, and its models.

    An option that does not fit the source or the other options raises a `UserError`. `progress` hears only about
    Meaning, which is the one slow step.
    """
    w = _starting_workspace(request)
    for written in request.where or ():
        w = where.with_rule(w, written)
    w = _with_test_share(w, request)
    w = replace_at(w, "split.folds", request.whole_number("folds", FEWEST_FOLDS, MOST_FOLDS, w.split.folds))
    problem = studies.tables.problem_of(w, silent)
    if request.folds and w.split.by == "random" and problem.classes:
        w = replace_at(w, "split.by", "stratified")
    if request.group and request.time:
        w = _with_possible_split(w, request)
    w = _with_metric_and_scale(w, request)
    w = _with_further_models(w, request, progress)
    request.notes += studies.tables.caveats(problem, with_lines=True)
    return w


def built_in(request: Request) -> Workspace:
    """Return the workspace of the requested built-in data set, with its rows and seed. By default it is the lecture."""
    w = catalog.card((request.dataset or catalog.LECTURE).lower()).preset
    assert not isinstance(w.source, Imported)
    rows = request.whole_number("rows", 1, limits.ROWS, default=w.source.rows)
    seed = request.whole_number("seed", 0, limits.SEED, default=w.source.seed)
    return replace(w, source=replace(w.source, rows=rows, seed=seed))


def _starting_workspace(request: Request) -> Workspace:
    """Return the workspace of the request's source: built-in data, a saved workspace, or a table."""
    if request.source is None:
        request.refuse(own_table.OPTIONS, "is for a table")
        return built_in(request)
    if isinstance(request.source, Path) and workspace_file.is_workspace(request.source):
        request.refuse(own_table.OPTIONS, "is for a table")
        request.refuse(("dataset", "rows", "seed"), "is for built-in data, not for a workspace")
        return workspace_file.load(request.source)
    return own_table.workspace_of(request)


def _with_test_share(w: Workspace, request: Request) -> Workspace:
    """Apply --test-share, which also replaces a workspace's folds by one set of test rows."""
    share = request.test_share
    if share is None:
        return w
    request.refuse(("folds",), "tests on every row, so it cannot be used with --test-share")
    if not LEAST_TEST_SHARE <= share <= MOST_TEST_SHARE:
        raise UserError(
            f"--test-share cannot be {share:g}.",
            f"Give a share from {LEAST_TEST_SHARE} to {MOST_TEST_SHARE}, such as 0.2.",
        )
    return replace(w, split=replace(w.split, folds=1, test_share=share))


def _with_possible_split(w: Workspace, request: Request) -> Workspace:
    """Keep a split on the latest rows of new groups if there are enough groups. Otherwise split by time, with a note."""
    try:
        studies.fits.folds(w, silent)
    except UserError as error:
        request.notes.append(f"{error.problem} The split is by time alone.")
        return replace_at(w, "split.new_groups", False)
    return w


def _with_metric_and_scale(w: Workspace, request: Request) -> Workspace:
    """Apply --metric and --target-scale, if they suit the target."""
    if request.metric is not None:
        w = replace(w, metric=request.metric.lower())
        if w.metric not in measures_of(w):
            raise UserError(
                f"--metric cannot be “{w.metric}” for this target.",
                f"Choose from {', '.join(measures_of(w))}.",
            )
    if w.roles.task == "classes" or request.search:
        request.refuse(("target_scale",), "is for a number target, and --search chooses it itself")
    return replace(w, target_scale=request.target_scale or w.target_scale)


def _with_further_models(w: Workspace, request: Request, progress: Progress) -> Workspace:
    """Add the models that --meaning and --search ask for."""
    if request.meaning_folder:
        pretrained.choose(Path(request.meaning_folder))
    if request.meaning:
        w = recipes.with_meaning(w, Recipe(MEANING.name, meaning=True) if request.untuned else MEANING)
        # The comparison would leave out a model that fails. This one was asked for, so its failure is an error.
        studies.fits.tested(w, w.recipes[w.looking.model], progress)
    if request.search:
        winner = studies.models.search.best_recipe(w, silent)
        request.notes.append(winner.account)
        w = winner.added_to(w)
    return w
