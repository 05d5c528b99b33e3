"""The `cycleswap-cli` program: a thin layer over the studies that the window shows."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from msgspec.structs import replace

from cycleswap_gui import __version__, catalog, limits, studies
from cycleswap_gui.engine.progress import silent
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import files, tables, workspace_file
from cycleswap_gui.studies.figures import Grid
from cycleswap_gui.workspace import Imported, Workspace, changed

TABLE_OPTIONS = ("target", "text", "others", "group", "time", "cut", "classes", "sample")
READ_OPTIONS = ("encoding", "separator", "sheet", "header_row", "decimal", "dates")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}.", f"See {self.prog} --help.")


def _parser() -> Parser:
    parser = Parser(prog="cycleswap-cli", description="CycleSwap's studies, for scripts.")
    parser.add_argument("--version", action="version", version=f"CycleSwap {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, *parts: Any) -> argparse.ArgumentParser:
        sub = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        for add in parts:
            add(sub)
        return sub

    command(generate, _add_built_in).add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    scoring = command(score, _add_reading, _add_json)
    scoring.add_argument("file", nargs="?", type=Path, metavar="FILE")
    scoring.add_argument("--say", metavar="TEXT", help="score this text instead of a file")
    scoring.add_argument("--text", metavar="COLUMN", help="by name, or by position from 1")
    command(compare, _add_source, _add_json)
    return parser


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _add_built_in(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dataset", metavar="NAME", help=", ".join(catalog.NAMES))
    parser.add_argument("--rows", type=int, metavar="N")
    parser.add_argument("--seed", type=int, metavar="S", help="of the generated rows, or of a sample")


def _add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("to correct how a table is read")
    group.add_argument("--encoding", metavar="NAME", help="such as utf_8, cp1252 or gb18030")
    group.add_argument(
        "--separator", metavar="CHARACTER", type=lambda text: "\t" if text in ("tab", r"\t") else text
    )
    group.add_argument("--sheet", metavar="NAME")
    group.add_argument("--header-row", type=int, metavar="N", help="counted from 1; 0 for none")
    group.add_argument(
        "--decimal", choices=(".", ","), metavar="MARK", help="where numbers leave it open: . or ,"
    )
    group.add_argument("--dates", choices=("day-first", "month-first"), help="where dates leave it open")


def _add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="SOURCE", help="a table or a workspace; the lecture if none"
    )
    _add_built_in(parser)
    parser.add_argument(
        "--folds", type=int, metavar="K", help="test on K folds instead of a held-out quarter"
    )
    group = parser.add_argument_group("for a table (a column is a name, or a position from 1)")
    group.add_argument("--target", metavar="COLUMN")
    group.add_argument("--text", metavar="COLUMN")
    group.add_argument("--with", dest="others", metavar="A,B", help="other columns for the models")
    group.add_argument("--group", metavar="COLUMN", help="test on whole groups")
    group.add_argument("--time", metavar="COLUMN", help="test on the latest rows")
    group.add_argument(
        "--cut", type=float, metavar="VALUE", help="two classes: below this value, and the rest"
    )
    group.add_argument(
        "--classes", action="store_const", const=True, help="each value of the target is a class"
    )
    group.add_argument("--sample", type=int, metavar="N", help="use a seeded sample of N rows")
    _add_reading(parser)


def _within(option: str, value: int | None, low: int, high: int, default: int) -> int:
    if value is not None and not low <= value <= high:
        raise UserError(f"--{option} cannot be {value:,}.", f"Give a number from {low:,} to {high:,}.")
    return default if value is None else value


def _refuse(arguments: argparse.Namespace, options: Sequence[str], why: str) -> None:
    for option in options:
        if getattr(arguments, option, None) is not None:
            raise UserError(f"--{option.replace('others', 'with').replace('_', '-')} {why}.", "Leave it out.")


def _note(*notes: str) -> None:
    for note in filter(None, notes):
        print(_printable(note), file=sys.stderr)


def _printable(text: str) -> str:
    """A file's text must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def _built_in(arguments: argparse.Namespace) -> Workspace:
    w = catalog.card((arguments.dataset or catalog.LECTURE).lower()).preset
    assert not isinstance(w.source, Imported)
    rows = _within("rows", arguments.rows, 1, limits.ROWS, w.source.rows)
    return changed(
        w,
        "source",
        replace(w.source, rows=rows, seed=_within("seed", arguments.seed, 0, limits.SEED, w.source.seed)),
    )


def _read(arguments: argparse.Namespace) -> Imported:
    options = studies.opening.ReadOptions(
        arguments.encoding, arguments.separator, arguments.sheet, arguments.header_row
    )
    reading = studies.opening.read(arguments.file, options, silent)
    _note(*reading.notes)
    day_first = arguments.dates and arguments.dates == "day-first"
    formats = tuple(
        replace(
            each,
            decimal=each.decimal or arguments.decimal,
            day_first=day_first if each.day_first is None else each.day_first,
        )
        for each in reading.source.formats
    )
    return replace(reading.source, formats=formats)


def _column(source: Imported, given: str | None) -> str:
    """An exact name wins over one in another letter case, and both over a position."""
    if given is None:
        return ""
    names, wanted = source.cells.names, given.strip()
    alike = [name for name in names if name == wanted] or [
        name for name in names if name.casefold() == wanted.casefold()
    ]
    if len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise UserError(f"The table has no column “{given}”.", f"Its columns are: {', '.join(names[:40])}.")


def _table(arguments: argparse.Namespace) -> Workspace:
    _refuse(arguments, ("dataset", "rows"), "is for built-in data, not for a table")
    source = _read(arguments)
    if arguments.target is None:
        raise UserError(
            "A table needs --target COLUMN.", f"Its columns are: {', '.join(source.cells.names[:40])}."
        )
    sample = _within("sample", arguments.sample, limits.FEWEST_ROWS, limits.ROWS, 0)
    source = replace(source, sample=sample, seed=_within("seed", arguments.seed, 0, limits.SEED, 0))
    w = studies.opening.guessed(
        source, silent, _column(source, arguments.target), _column(source, arguments.text)
    )
    listed = arguments.others or ""
    others = (
        [listed] if listed in source.cells.names else [name for name in listed.split(",") if name.strip()]
    )
    roles = replace(
        w.roles,
        others=tuple(dict.fromkeys(_column(source, name) for name in others)),
        group=_column(source, arguments.group),
        time=_column(source, arguments.time),
        task="classes" if arguments.classes or arguments.cut is not None else w.roles.task,
        cut=arguments.cut,
    )
    if arguments.text is None and roles.text:
        _note(f"The text is taken from “{roles.text}”.")
    if roles.group and roles.time:
        _note("The split is by time. The groups count only in the intervals.")
    return changed(
        replace(w, roles=roles), "split.by", "time" if roles.time else "group" if roles.group else "random"
    )


def _source(arguments: argparse.Namespace) -> Workspace:
    if arguments.file and not workspace_file.is_one(arguments.file):
        w = _table(arguments)
    else:
        _refuse(arguments, TABLE_OPTIONS + READ_OPTIONS, "is for a table")
        if arguments.file:
            _refuse(arguments, ("dataset", "rows", "seed"), "is for built-in data, not for a workspace")
        w = workspace_file.load(arguments.file) if arguments.file else _built_in(arguments)
    folds = _within("folds", arguments.folds, 2, 20, w.split.folds)
    by = (
        "stratified"
        if arguments.folds and w.split.by == "random" and w.roles.task == "classes"
        else w.split.by
    )
    w = replace(w, split=replace(w.split, folds=folds, by=by))
    _note(*studies.tables.caveats(studies.tables.problem_of(w, silent), with_lines=True))
    return w


def _print_json(result: object) -> None:
    """A score that is undefined is null."""
    print(msgspec.json.encode(result).decode())


def _print_grid(grid: Grid) -> None:
    rows = [[_printable(cell) for cell in row] for row in (grid.headers, *grid.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            cell.rjust(widths[n]) if n in grid.numeric else cell.ljust(widths[n])
            for n, cell in enumerate(row)
        ]
        print("  ".join(cells).rstrip())


def generate(arguments: argparse.Namespace) -> None:
    """Write a built-in data set as CSV, without its hidden truth."""
    grid = studies.data.published(_built_in(arguments), silent)
    files.write(arguments.out, tables.as_csv(grid, for_excel=False))


def score(arguments: argparse.Namespace) -> None:
    """Score a text, or a column of a table, with VADER."""
    if (arguments.say is None) == (arguments.file is None):
        raise UserError("Give either --say TEXT or FILE --text COLUMN.")
    if arguments.file is None:
        if len(arguments.say) > limits.TYPED_CHARACTERS:
            raise UserError(
                f"The text is longer than the limit of {limits.TYPED_CHARACTERS:,} characters.",
                "Put it in a table.",
            )
        texts = [arguments.say]
    else:
        source = _read(arguments)
        texts, notes = studies.opening.texts_of(source, _column(source, arguments.text), silent)
        _note(*notes)
    scores = studies.scores.score_all(texts, silent)
    if arguments.json:
        _print_json({"scores": scores})
    else:
        keys = ("compound", "neg", "neu", "pos")
        rows = [
            (*(f"{each[key]:.4f}" for key in keys), studies.wording.clipped(text, 60))
            for each, text in zip(scores, texts, strict=True)
        ]
        _print_grid(Grid("", (*keys, "text"), rows, frozenset(range(4))))


def compare(arguments: argparse.Namespace) -> None:
    """Fit the comparison's models on one split, and print their scores."""
    w = _source(arguments)
    comparison = studies.comparison.compare(w, silent)
    _note(*comparison.failures)
    if arguments.json:
        problem = studies.tables.problem_of(w, silent)
        models = [
            {"name": m.recipe.name, "leaks": m.leaks, **m.scores, "columns": m.evaluation.models[0].columns}
            for m in comparison.models
        ]
        task = "classification" if problem.classes else "regression"
        _print_json({"rows": len(problem.rows), "task": task, "classes": problem.classes, "models": models})
    else:
        best = studies.comparison.best_honest(w, comparison)
        print(_printable(studies.comparison.headline(w, comparison, best, silent)), end="\n\n")
        _print_grid(studies.comparison.scores_grid(w, comparison))
        print("\n" + _printable(studies.fits.split_text(w, silent)))


def run(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = _parser().parse_args(argv)
        arguments.run(arguments)
        sys.stdout.flush()
    except UserError as error:
        _note(str(error))
        return 2
    except MemoryError:
        _note("This computer ran out of memory. Use --sample, or a smaller table.")
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    return 0


def main() -> None:
    gc.disable()  # a run is short, and collecting while the libraries load costs a tenth of it
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    status = run()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
