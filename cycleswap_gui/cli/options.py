"""The commands' options, and their help."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from cycleswap_gui import __version__
from cycleswap_gui.cli.commands import compare, export, generate, leaks, mark, predict, score
from cycleswap_gui.commands.sources import OPERATORS
from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError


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
    parser.add_argument(
        "source",
        nargs="?",
        type=Path,
        metavar="SOURCE",
        help="a table, folder, zip or workspace; the lecture if none",
    )
    _add_built_in(parser)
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
    _add_reading(parser)


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}.", f"See {self.prog} --help.")


def parser() -> Parser:
    whole = Parser(prog="cycleswap-cli", description="CycleSwap's studies, for scripts.")
    whole.add_argument("--version", action="version", version=f"CycleSwap {__version__}")
    commands = whole.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, *parts: Any) -> argparse.ArgumentParser:
        sub = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        for add in parts:
            add(sub)
        return sub

    command(generate, _add_built_in).add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    scoring = command(score, _add_reading, _add_json)
    scoring.add_argument("source", nargs="?", type=Path, metavar="FILE")
    scoring.add_argument("--say", metavar="TEXT", help="score this text instead of a file")
    scoring.add_argument("--text", nargs=1, metavar="COLUMN", help="by name, or by position from 1")
    command(compare, _add_source, _add_json)
    predicting = command(predict, _add_source)
    predicting.add_argument("--new", type=Path, metavar="TABLE", help="without it: the rows with no target")
    predicting.add_argument("--model", metavar="NAME", help="without it: the best model with no leak")
    predicting.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    command(leaks, _add_source, _add_json)
    command(export, _add_source).add_argument("--to", type=Path, required=True, metavar="FILE")
    marking = command(mark)
    marking.add_argument(
        "assignment", type=Path, metavar="ASSIGNMENT", help="the lecturer's file, or example"
    )
    marking.add_argument("folder", type=Path, metavar="FOLDER", help="a folder of hand-ins, or a zip")
    marking.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    marking.add_argument("--class-list", type=Path, metavar="LIST", help="write this table, with the totals")
    marking.add_argument("--column", metavar="NAME", help="the list's column for them; without it, a new one")
    marking.add_argument("--feedback", type=Path, metavar="DIR", help="write a page for each student here")
    return whole
