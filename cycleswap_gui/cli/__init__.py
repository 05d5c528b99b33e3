"""The `cycleswap-cli` program: a thin layer over the studies that the window shows."""

import errno
import io
import sys
from collections.abc import Sequence

from cycleswap_gui import process
from cycleswap_gui.cli.options import parser
from cycleswap_gui.cli.output import printable
from cycleswap_gui.commands.request import Request
from cycleswap_gui.errors import UserError

BAD_INPUT = 2
INTERRUPTED = 130
CLOSED_PIPE = 141
"""The exit statuses. The last two are those that a shell gives for SIGINT and SIGPIPE."""


def _print_notes(*notes: str) -> None:
    """Print each note that is not empty on standard error, so that standard output has only the result."""
    for note in filter(None, notes):
        print(printable(note), file=sys.stderr)


def run(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. Without `argv`, the program's own arguments are used."""
    try:
        arguments = parser().parse_args(argv)
        # The other arguments, such as --out and --json, only say where the result goes.
        options = {
            name: value for name, value in vars(arguments).items() if name in Request.__struct_fields__
        }
        request = Request.of(options)
        arguments.run(request, arguments)
        sys.stdout.flush()
        _print_notes(*request.notes)  # held back until now, so that bad input gives one message
    except UserError as error:
        _print_notes(str(error))
        return BAD_INPUT
    except MemoryError:
        _print_notes("This computer ran out of memory. Use --sample, or a smaller table.")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL
            return CLOSED_PIPE
        raise
    return 0


def main() -> None:
    """Run the program with UTF-8 output, and end the process with its status."""
    process.prepare()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    process.leave(run())
