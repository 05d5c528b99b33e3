"""The workspace for a user's own table: how it is read, and the roles that the options give to its columns."""

from collections.abc import Sequence

from msgspec.structs import replace

from cycleswap_gui import limits, studies
from cycleswap_gui.commands import columns
from cycleswap_gui.commands.request import Request
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Imported, Roles, Workspace
from cycleswap_gui.workspace.edits import untuned, with_more_texts

ROLE_OPTIONS = ("target", "text", "others", "group", "time", "cut", "classes", "number")
READ_OPTIONS = ("encoding", "separator", "sheet", "header_row", "decimal", "dates", "no_repair")
OPTIONS = (*ROLE_OPTIONS, "sample", "untuned", *READ_OPTIONS)
"""The options that make sense only for a table."""


def read(request: Request) -> Imported:
    """Read the request's table: all of it or, if the file is too large for memory, a sample."""
    options = studies.data.opening.ReadOptions(
        encoding=request.encoding,
        separator=request.separator,
        sheet=request.sheet,
        header_row=request.header_row,
        decimal=request.decimal,
        day_first=None if request.dates is None else request.dates == "day-first",
        repair=not request.no_repair,
    )
    file = studies.data.opening.read(request.source, options, silent)
    request.notes += file.notes
    return file.source


def too_large(source: Imported, can_sample: bool) -> UserError:
    """Return the error for a table of which only a sample fits in memory. `can_sample` offers --sample."""
    problem = f"The table's {source.cells.sampled_from:,} rows are too large for memory."
    if can_sample:
        most = len(source.cells.lines)
        return UserError(
            problem,
            f"Add --sample N, with N up to {most}, or save a copy with only the columns that you need.",
        )
    return UserError(problem, "Save a copy with only the columns that you need.")


def workspace_of(request: Request) -> Workspace:
    """Return the standard models on the request's table. Only the text, and the task, are guessed if not given."""
    source = _source(request)
    names = source.cells.names
    texts = _distinct_columns(names, request.text or [])
    main_text = texts[0] if texts else ""
    w = studies.data.opening.guessed(source, silent, columns.find(names, request.target), main_text)
    w = with_more_texts(w, texts[1:])
    roles = _with_given_roles(w.roles, names, request)
    _check_kinds(w, roles)
    if request.text is None and roles.text:
        request.notes.append(f"The text is taken from “{roles.text}”.")
    w = replace(w, roles=roles)
    kept_apart = [role for role, column in (("group", roles.group), ("time", roles.time)) if column]
    if kept_apart:
        w = replace(w, split=w.split.keeping(kept_apart))
    return untuned(w) if request.untuned else w


def _source(request: Request) -> Imported:
    """Read the table, with the sample that the options ask for. A table is never sampled unless they do."""
    request.refuse(("dataset", "rows"), "is for built-in data, not for a table")
    if request.sample is None:
        request.refuse(("seed",), "is for built-in data, or for a table's --sample")
    source = read(request)
    if source.cells.sampled_from and request.sample is None:
        raise too_large(source, can_sample=True)
    if request.target is None:
        raise UserError("A table needs --target COLUMN.", columns.listed(source.cells.names))
    sample = request.whole_number("sample", limits.FEWEST_ROWS, limits.ROWS, default=0)
    seed = request.whole_number("seed", 0, limits.SEED, default=0)
    return replace(source, sample=sample, seed=seed)


def _distinct_columns(names: Sequence[str], given: Sequence[str]) -> tuple[str, ...]:
    """Return the ones of a table's `names` that are `given`, in the given order, and each once."""
    return tuple(dict.fromkeys(columns.find(names, name) for name in given))


def _with_given_roles(guessed: Roles, names: Sequence[str], request: Request) -> Roles:
    """Return the `guessed` roles with the request's task, other columns, group and time. `names` are the table's."""
    task = guessed.task
    if request.number:
        request.refuse(("classes", "cut"), "cannot be used with --number")
        task = "number"
    elif request.classes or request.cut is not None:
        task = "classes"
    return replace(
        guessed,
        others=_distinct_columns(names, _as_list(request.others, names)),
        group=columns.find(names, request.group),
        time=columns.find(names, request.time),
        task=task,
        cut=request.cut,
    )


def _as_list(others: list[str] | str | None, names: Sequence[str]) -> list[str]:
    """Return --with as a list. A text is split at its commas, unless the whole of it is one of the table's `names`."""
    if not isinstance(others, str):
        return others or []
    if others in names:
        return [others]
    return [name for name in others.split(",") if name.strip()]


def _check_kinds(w: Workspace, roles: Roles) -> None:
    """Raise a `UserError` if --cut is for a target that is not numbers, or if --with names a column of free text."""
    assert isinstance(w.source, Imported)
    kinds = {name: form.kind for name, form in zip(w.source.cells.names, w.source.formats, strict=True)}
    if roles.cut is not None and kinds[roles.target] != "number":
        raise UserError(f"--cut needs a target of numbers, and “{roles.target}” is not one.", "Leave it out.")
    for name in roles.others:
        if kinds[name] == "text":
            raise UserError(
                f"“{name}” is free text, so it cannot be one of the other columns.", "Use it with --text."
            )
