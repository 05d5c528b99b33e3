"""The commands' options, and their help."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from cycleswap_gui import __version__
from cycleswap_gui.cli.commands import compare, export, generate, leaks, mark, predict, score
from cycleswap_gui.commands.request import Request
from cycleswap_gui.commands.where import OPERATORS
from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError


def _add_built_in(parser: argparse.ArgumentParser) -> None:
    """Add the options that choose a built-in data set."""
    parser.add_argument("--dataset", metavar="NAME", help=", ".join(catalog.NAMES))
    parser.add_argument("--rows", type=int, metavar="N")
    parser.add_argument("--seed", type=int, metavar="S", help="of the generated rows, or of a sample")


def _separator(typed: str) -> str:
    """Return the separator that was typed. A tab is hard to type in a shell, so it may be spelled out."""
    return "\t" if typed in ("tab", r"\t") else typed


def _add_reading(parser: argparse.ArgumentParser) -> None:
    """Add the options that correct the guesses about a table's file."""
    group = parser.add_argument_group("to correct how a table is read")
    group.add_argument("--encoding", metavar="NAME", help="such as utf_8, cp1252 or gb18030")
    group.add_argument("--separator", metavar="CHARACTER", type=_separator)
    group.add_argument("--sheet", metavar="NAME", help="of a workbook; or a table in a zip or a folder")
    group.add_argument("--header-row", type=int, metavar="N", help="counted from 1; 0 for none")
    group.add_argument(
        "--decimal", choices=(".", ","), metavar="MARK", help="if the numbers can be read in two ways: . or ,"
    )
    group.add_argument(
        "--dates", choices=("day-first", "month-first"), help="if the dates can be read in two ways"
    )
    group.add_argument(
        "--no-repair", action="store_true", help="leave damaged text, such as donâ€™t, as it is"
    )


def _add_source(parser: argparse.ArgumentParser) -> None:
    """Add SOURCE, and all options that describe a workspace."""
    parser.add_argument(
        "source",
        nargs="?",
        type=Path,
        metavar="SOURCE",
        help="a table, folder, zip or workspace; the lecture if none",
    )
    _add_built_in(parser)
    _add_modelling(parser)
    _add_roles(parser)
    _add_reading(parser)


def _add_modelling(parser: argparse.ArgumentParser) -> None:
    """Add the options that apply to any source: the rows to keep, the split, the metric and further models."""
    parser.add_argument(
        "--folds", type=int, metavar="K", help="test on K folds instead of one set of test rows"
    )
    parser.add_argument(
        "--test-share", type=float, metavar="F", help="the share of test rows; 0.25 by default"
    )
    parser.add_argument(
        "--where",
        action="append",
        metavar='"COLUMN OP VALUE"',
        help=f"keep these rows; OP is {' '.join(OPERATORS)}; can be repeated",
    )
    parser.add_argument("--metric", metavar="NAME", help="rmse, mae or r2; for classes accuracy, f1 or auc")
    parser.add_argument(
        "--target-scale",
        choices=("log", "capped"),
        help="the scale on which every model learns a number target",
    )
    parser.add_argument("--meaning", action="store_true", help='add the model "Meaning": sentence embeddings')
    parser.add_argument("--meaning-folder", metavar="FOLDER", help="where its pretrained model is")
    parser.add_argument("--search", action="store_true", help="add the best model found on the training rows")


def _add_roles(parser: argparse.ArgumentParser) -> None:
    """Add the options that only a table has: its columns' roles, its task and a sample."""
    group = parser.add_argument_group("for a table (a column is a name, or a position from 1)")
    group.add_argument("--target", metavar="COLUMN")
    group.add_argument(
        "--text", action="append", metavar="COLUMN", help="repeat it for several; the first is the main one"
    )
    group.add_argument("--with", dest="others", metavar="A,B", help="other columns for the models")
    group.add_argument("--group", metavar="COLUMN", help="test on whole groups")
    group.add_argument("--time", metavar="COLUMN", help="test on the latest rows")
    group.add_argument(
        "--cut", type=float, metavar="VALUE", help="two classes: below this value, and the rest"
    )
    group.add_argument("--classes", action="store_true", help="each value of the target is a class")
    group.add_argument(
        "--number", action="store_true", help="the target is a number, even if it has few values"
    )
    group.add_argument(
        "--untuned",
        action="store_true",
        help="scikit-learn's defaults: alpha 1, and a plain split",
    )
    group.add_argument("--sample", type=int, metavar="N", help="use a random sample of N rows")


def _add_json(parser: argparse.ArgumentParser) -> None:
    """Add the switch that prints a result for a script."""
    parser.add_argument("--json", action="store_true", help="print JSON")


def _add_csv_output(parser: argparse.ArgumentParser) -> None:
    """Add the option that names the CSV file to write."""
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv")


def _add_texts_to_score(parser: argparse.ArgumentParser) -> None:
    """Add the options of `score` that give its texts."""
    parser.add_argument("source", nargs="?", type=Path, metavar="FILE")
    parser.add_argument("--say", metavar="TEXT", help="score this text instead of a file")
    parser.add_argument("--text", nargs=1, metavar="COLUMN", help="by name, or by position from 1")


def _add_rows_to_predict(parser: argparse.ArgumentParser) -> None:
    """Add the options of `predict` that choose the rows and the model."""
    parser.add_argument("--new", type=Path, metavar="TABLE", help="without it: the rows with no target")
    parser.add_argument("--model", metavar="NAME", help="without it: the best model with no leak")


def _add_export_file(parser: argparse.ArgumentParser) -> None:
    """Add the option that names the file that `export` writes. Its ending decides what that is."""
    parser.add_argument("--to", type=Path, required=True, metavar="FILE")


def _add_marking(parser: argparse.ArgumentParser) -> None:
    """Add all options of `mark`."""
    parser.add_argument("assignment", type=Path, metavar="ASSIGNMENT", help="the lecturer's file, or example")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a folder of hand-ins, or a zip")
    _add_csv_output(parser)
    parser.add_argument("--class-list", type=Path, metavar="LIST", help="write this table, with the totals")
    parser.add_argument("--column", metavar="NAME", help="the list's column for them; without it, a new one")
    parser.add_argument("--feedback", type=Path, metavar="DIR", help="write a page for each student here")


Command = Callable[[Request, argparse.Namespace], None]
AddOptions = Callable[[argparse.ArgumentParser], None]

COMMANDS: dict[Command, tuple[AddOptions, ...]] = {
    generate: (_add_built_in, _add_csv_output),
    score: (_add_reading, _add_json, _add_texts_to_score),
    compare: (_add_source, _add_json),
    predict: (_add_source, _add_rows_to_predict, _add_csv_output),
    leaks: (_add_source, _add_json),
    export: (_add_source, _add_export_file),
    mark: (_add_marking,),
}
"""Each command's function, whose name and docstring are the command's name and help; and what adds its options."""


class Parser(argparse.ArgumentParser):
    """A parser whose mistakes are reported as any other bad input is."""

    def error(self, message: str) -> NoReturn:
        """Raise argparse's message as a `UserError`, where argparse would print it with the usage and exit."""
        raise UserError(f"{message[0].upper()}{message[1:]}.", f"See {self.prog} --help.")


def parser() -> Parser:
    """Return the parser for the whole command line. The parsed arguments have the command's function as `run`."""
    program = Parser(prog="cycleswap-cli", description="CycleSwap's studies, for scripts.")
    program.add_argument("--version", action="version", version=f"CycleSwap {__version__}")
    subparsers = program.add_subparsers(required=True, metavar="COMMAND")
    for command, option_groups in COMMANDS.items():
        subparser = subparsers.add_parser(command.__name__, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(run=command)
        for add_options in option_groups:
            add_options(subparser)
    return program
