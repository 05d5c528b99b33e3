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


def note(*notes: str) -> None:
    for note in filter(None, notes):
        print(printable(note), file=sys.stderr)


def run(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = parser().parse_args(argv)
        request = Request.of(
            {name: value for name, value in vars(arguments).items() if name in Request.__struct_fields__}
        )
        arguments.run(request, arguments)
        sys.stdout.flush()
        note(*request.notes)  # held back until now, so that bad input gives one message
    except UserError as error:
        note(str(error))
        return 2
    except MemoryError:
        note("This computer ran out of memory. Use --sample, or a smaller table.")
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # A closed pipe; the second is Windows' word for it.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        return 141
    return 0


def main() -> None:
    process.prepare()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    process.leave(run())
