"""The workspace that the options describe."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from cycleswap_gui import limits, studies
from cycleswap_gui.commands.request import Request
from cycleswap_gui.content import catalog, pretrained
from cycleswap_gui.content.choices import measures_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel.wording import letters
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.workspace import Imported, Recipe, Workspace, recipes, replace_at
from cycleswap_gui.workspace.data import Comparison, Condition
from cycleswap_gui.workspace.edits import untuned, with_more_texts
from cycleswap_gui.workspace.models import LEAST_TEST_SHARE, MEANING, MOST_TEST_SHARE

TABLE_OPTIONS = ("target", "text", "others", "group", "time", "cut", "classes", "number", "sample", "untuned")
READ_OPTIONS = ("encoding", "separator", "sheet", "header_row", "decimal", "dates", "no_repair")
OPERATORS = ("<", "<=", ">", ">=", "=", "!=", "contains", "lacks")
OPERATOR = re.compile(r"[<>!=]=|[<>=]|(?<=\s)(?:contains|lacks)(?=\s)", re.IGNORECASE)
SECOND_RULE = re.compile(rf"(?:\b(?:and|or)\b|[&|,;]).*?(?:{OPERATOR.pattern})", re.IGNORECASE)


def _within(option: str, value: int | None, low: int, high: int, default: int) -> int:
    if value is not None and not low <= value <= high:
        raise UserError(f"--{option} cannot be {value:,}.", f"Give a number from {low:,} to {high:,}.")
    return default if value is None else value


def _refuse(request: Request, options: Sequence[str], why: str) -> None:
    for option in options:
        if getattr(request, option, None) is not None:
            raise UserError(f"--{option.replace('others', 'with').replace('_', '-')} {why}.", "Leave it out.")


def built_in(request: Request) -> Workspace:
    w = catalog.card((request.dataset or catalog.LECTURE).lower()).preset
    assert not isinstance(w.source, Imported)
    rows = _within("rows", request.rows, 1, limits.ROWS, w.source.rows)
    seed = _within("seed", request.seed, 0, limits.SEED, w.source.seed)
    return replace(w, source=replace(w.source, rows=rows, seed=seed))


def read_table(request: Request) -> Imported:
    """The whole table or, if the file is too large for memory, a sample of it."""
    options = studies.data.opening.ReadOptions(
        request.encoding,
        request.separator,
        request.sheet,
        request.header_row,
        request.decimal,
        None if request.dates is None else request.dates == "day-first",
        repair=not request.no_repair,
    )
    file = studies.data.opening.read(request.source, options, silent)
    request.notes += file.notes
    return file.source


def too_large(source: Imported, can_sample: bool) -> UserError:
    sample = f"Add --sample N, with N up to {len(source.cells.lines)}, or save" if can_sample else "Save"
    return UserError(
        f"The table's {source.cells.sampled_from:,} rows are too large for memory.",
        f"{sample} a copy with only the columns that you need.",
    )


def column_of(source: Imported, given: str | None) -> str:
    return _column(source.cells.names, given)


def _column(names: Sequence[str], given: str | None) -> str:
    """An exact name wins over one in another letter case or spacing, and both over a position."""
    if given is None:
        return ""
    wanted = given.strip()
    alike = [name for name in names if name == wanted] or [
        name for name in names if letters(name) == letters(wanted) != ""
    ]
    if len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise UserError(f"The table has no column “{given}”.", f"Its columns are: {', '.join(names[:40])}.")


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in ('""', "''", "``", "“”") else text


def _rule(w: Workspace, written: str) -> Condition:
    """A name or a value may hold an operator too, so the rule is cut where the longest column name ends."""
    table = studies.tables.source_table(w.source, silent)
    columns = [column for column in table.columns if not column.hidden]
    names = {column.title: column.name for column in columns} | {
        new: old for old, new in w.source.cleaning.names
    }
    names |= {column.name: column.name for column in columns}
    cuts = [(_unquoted(written[: found.start()]), found) for found in OPERATOR.finditer(written)]
    given, found = next((cut for cut in cuts[::-1] if cut[0] in names), cuts[0] if cuts else ("", None))
    if not (given and found and written[found.end() :].strip()):
        raise UserError(
            f"--where “{written}” is not a rule.",
            f'Write "COLUMN OP VALUE", such as "price <= 500". OP is one of {" ".join(OPERATORS)}.',
        )
    name = names.get(given) or _column([column.name for column in columns], given)
    comparison, value = found[0].lower().replace("==", "="), _unquoted(written[found.end() :])
    if value.strip() in ("", "(blank)") and comparison in ("=", "!="):
        return Condition(name, "blank" if comparison == "=" else "filled")
    renamed = name == w.roles.target and comparison in ("=", "!=") and w.roles.cut is None
    values = w.roles.originals(value) if renamed and value in dict(w.roles.class_names).values() else (value,)
    is_part = comparison in ("contains", "lacks")
    if is_part and value != value.strip():
        values = (f'"{value}"',)
    if SECOND_RULE.search(value) and not _occurs(w, Condition(name, "contains" if is_part else "=", values)):
        raise UserError(
            f"--where “{written}” has more than one rule.",
            "Write one --where for each rule. A row is kept only if it meets all of them.",
        )
    return Condition(name, cast(Comparison, comparison), values)


def _occurs(w: Workspace, rule: Condition) -> bool:
    from cycleswap_gui.engine.cleaning import kept  # late: it loads the numerical libraries

    column = studies.tables.source_table(w.source, silent)[rule.column]
    return column.kind in ("category", "text") and bool(kept(column, rule, silent).any())


def _cleaned(w: Workspace, request: Request) -> Workspace:
    for written in request.where or ():
        rule = _rule(w, written)
        try:
            w = studies.data.cleaning.with_checked_rule(w, rule, silent)
        except UserError as error:
            raise UserError(f"--where “{written}”: {error.problem}", error.remedy) from error
    if (share := request.test_share) is None:
        return w
    _refuse(request, ("folds",), "tests on every row, so it cannot be used with --test-share")
    if not LEAST_TEST_SHARE <= share <= MOST_TEST_SHARE:
        raise UserError(
            f"--test-share cannot be {share:g}.",
            f"Give a share from {LEAST_TEST_SHARE} to {MOST_TEST_SHARE}, such as 0.2.",
        )
    return replace(w, split=replace(w.split, folds=1, test_share=share))


def _table(request: Request) -> Workspace:
    _refuse(request, ("dataset", "rows"), "is for built-in data, not for a table")
    if request.sample is None:
        _refuse(request, ("seed",), "is for built-in data, or for a table's --sample")
    source = read_table(request)
    if source.cells.sampled_from and request.sample is None:
        raise too_large(source, can_sample=True)
    if request.target is None:
        raise UserError(
            "A table needs --target COLUMN.", f"Its columns are: {', '.join(source.cells.names[:40])}."
        )
    sample = _within("sample", request.sample, limits.FEWEST_ROWS, limits.ROWS, 0)
    source = replace(source, sample=sample, seed=_within("seed", request.seed, 0, limits.SEED, 0))
    text, *more = dict.fromkeys(column_of(source, name) for name in request.text or []) or [""]
    w = studies.data.opening.guessed(source, silent, column_of(source, request.target), text)
    w = with_more_texts(w, tuple(more))
    assert isinstance(w.source, Imported)
    others = request.others or []
    if isinstance(others, str):
        others = (
            [others] if others in source.cells.names else [name for name in others.split(",") if name.strip()]
        )
    task = w.roles.task
    if request.number:
        _refuse(request, ("classes", "cut"), "cannot be used with --number")
        task = "number"
    elif request.classes or request.cut is not None:
        task = "classes"
    roles = replace(
        w.roles,
        others=tuple(dict.fromkeys(column_of(source, name) for name in others)),
        group=column_of(source, request.group),
        time=column_of(source, request.time),
        task=task,
        cut=request.cut,
    )
    kinds = dict(zip(source.cells.names, (each.kind for each in w.source.formats), strict=True))
    if request.cut is not None and kinds[roles.target] != "number":
        raise UserError(f"--cut needs a target of numbers, and “{roles.target}” is not one.", "Leave it out.")
    for name in roles.others:
        if kinds[name] == "text":
            raise UserError(
                f"“{name}” is free text, so it cannot be one of the other columns.", "Use it with --text."
            )
    if request.text is None and roles.text:
        request.notes.append(f"The text is taken from “{roles.text}”.")
    apart = [role for role in ("group", "time") if getattr(roles, role)]
    w = replace(w, roles=roles, split=w.split.keeping(apart) if apart else w.split)
    return untuned(w) if request.untuned else w


def _both_apart(w: Workspace, request: Request) -> Workspace:
    """Where the groups cannot be kept apart too, the split is by time alone."""
    try:
        studies.fits.folds(w, silent)
    except UserError as error:
        request.notes.append(f"{error.problem} The split is by time alone.")
        return replace_at(w, "split.new_groups", False)
    return w


def _scored(w: Workspace, request: Request, progress: Progress) -> Workspace:
    """With the measure, the target's scale and the best recipe that the options ask for."""
    if request.metric is not None:
        w = replace(w, metric=request.metric.lower())
        if w.metric not in measures_of(w):
            raise UserError(
                f"--metric cannot be “{w.metric}” for this target.",
                f"Choose from {', '.join(measures_of(w))}.",
            )
    if w.roles.task == "classes" or request.search:
        _refuse(request, ("target_scale",), "is for a number target, and --search chooses it itself")
    w = replace(w, target_scale=request.target_scale or w.target_scale)
    if request.meaning_folder:
        pretrained.choose(Path(request.meaning_folder))
    if request.meaning:
        w = recipes.with_meaning(w, Recipe(MEANING.name, meaning=True) if request.untuned else MEANING)
        # It was asked for, so its failure is an error.
        studies.fits.tested(w, w.recipes[w.looking.model], progress)
    if request.search:
        winner = studies.models.search.best_recipe(w, silent)
        request.notes.append(winner.account)
        w = winner.added_to(w)
    return w


def workspace_of(request: Request, progress: Progress = silent) -> Workspace:
    """`progress` hears only about Meaning, which is the one slow step."""
    is_workspace = isinstance(request.source, Path) and workspace_file.is_one(request.source)
    if request.source is not None and not is_workspace:
        w = _table(request)
    else:
        _refuse(request, TABLE_OPTIONS + READ_OPTIONS, "is for a table")
        if is_workspace:
            _refuse(request, ("dataset", "rows", "seed"), "is for built-in data, not for a workspace")
        w = workspace_file.load(request.source) if is_workspace else built_in(request)
    w = _cleaned(w, request)
    folds = _within("folds", request.folds, 2, 20, w.split.folds)
    w = replace_at(w, "split.folds", folds)
    problem = studies.tables.problem_of(w, silent)
    if request.folds and w.split.by in ("random", "stratified") and problem.classes:
        w = replace_at(w, "split.by", "stratified")
    if request.group and request.time:
        w = _both_apart(w, request)
    w = _scored(w, request, progress)
    request.notes += studies.tables.caveats(problem, with_lines=True)
    return w
