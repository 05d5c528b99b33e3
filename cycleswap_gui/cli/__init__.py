"""The `cycleswap-cli` program: a thin layer over the studies that the window shows."""

import argparse
import errno
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from cycleswap_gui import __version__, process
from cycleswap_gui.cli.commands import compare, export, generate, leaks, mark, predict, score
from cycleswap_gui.cli.output import printable
from cycleswap_gui.cli.sources import add_built_in, add_reading, add_source
from cycleswap_gui.errors import UserError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}.", f"See {self.prog} --help.")


def _parser() -> Parser:
    parser = Parser(prog="cycleswap-cli", description="CycleSwap's studies, for scripts.")
    parser.add_argument("--version", action="version", version=f"CycleSwap {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, *parts: Any) -> argparse.ArgumentParser:
        sub = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run, notes=[])
        for add in parts:
            add(sub)
        return sub

    command(generate, add_built_in).add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    scoring = command(score, add_reading, add_json)
    scoring.add_argument("file", nargs="?", type=Path, metavar="FILE")
    scoring.add_argument("--say", metavar="TEXT", help="score this text instead of a file")
    scoring.add_argument("--text", metavar="COLUMN", help="by name, or by position from 1")
    command(compare, add_source, add_json)
    predicting = command(predict, add_source)
    predicting.add_argument("--new", type=Path, metavar="TABLE", help="without it: the rows with no target")
    predicting.add_argument("--model", metavar="NAME", help="without it: the best model with no leak")
    predicting.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    command(leaks, add_source, add_json)
    command(export, add_source).add_argument("--to", type=Path, required=True, metavar="FILE")
    marking = command(mark)
    marking.add_argument(
        "assignment", type=Path, metavar="ASSIGNMENT", help="the lecturer's file, or example"
    )
    marking.add_argument("folder", type=Path, metavar="FOLDER")
    marking.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    return parser


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def note(*notes: str) -> None:
    for note in filter(None, notes):
        print(printable(note), file=sys.stderr)


def run(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = _parser().parse_args(argv)
        arguments.run(arguments)
        sys.stdout.flush()
        note(*arguments.notes)  # held back until now, so that bad input gives one message
    except UserError as error:
        note(str(error))
        return 2
    except MemoryError:
        note("This computer ran out of memory. Use --sample, or a smaller table.")
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.errno not in (
            errno.EPIPE,
            errno.EINVAL,
        ):  # a closed pipe; the second is Windows' word for it
            raise
        return 141
    return 0


def main() -> None:
    process.prepare()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    process.leave(run())
