"""Set up, run, test and bundle CycleSwap. Needs only the standard library.

python scripts/dev.py run [ARGS]         open the window
python scripts/dev.py test [ARGS]        linter, type checker and the quick tests; ARGS go to pytest
python scripts/dev.py slow [ARGS]        the slow tests; those of Spark need Java 17
python scripts/dev.py bundle             build dist/CycleSwap/ and its zip, and self-test the zip
python scripts/dev.py bundle --windows   the Windows zip; on Linux it is built and tested under wine
python scripts/dev.py installs           try the wheel on the oldest libraries, and the git URL on the newest
python scripts/dev.py model              fetch Meaning's pretrained model, as the other commands do
"""

import sys

# Before the imports, which an older Python cannot read.
if not (3, 11) <= sys.version_info[:2] <= (3, 13):
    sys.exit(f"CycleSwap needs Python 3.11, 3.12 or 3.13. This is {sys.version.split()[0]}.")

from pathlib import Path

import bundling
import hub
import installs
from environments import development, program
from system import call


def run(arguments: list[str]) -> None:
    """Open the window. It opens without Meaning's model too."""
    python = program(development(), "python")
    try:
        hub.fetch()
    except SystemExit as failure:
        print(f"{failure} Everything but Meaning works without it.", file=sys.stderr)
    call(python, "-m", "cycleswap_gui", *arguments, cwd=None)


def test(arguments: list[str]) -> None:
    """Run the linter, the type checker, the import rules and the quick tests."""
    venv = development("test")
    python = program(venv, "python")
    hub.fetch()
    call(python, "-m", "ruff", "check")
    call(python, "-m", "ruff", "format", "--check")
    _mypy(python, sys.platform)
    call(program(venv, "lint-imports"))
    _pytest(python, "not slow", arguments)


def slow(arguments: list[str]) -> None:
    """What `test` leaves out: the types on the other systems, and the tests that are marked as slow."""
    python = program(development("test"), "python")
    hub.fetch()
    for platform in sorted({"linux", "win32"} - {sys.platform}):
        _mypy(python, platform)
    _pytest(python, "slow", arguments)


def _mypy(python: Path, platform: str) -> None:
    call(python, "-m", "mypy", "--platform", platform, "--cache-dir", f".mypy_cache/{platform}")


def _pytest(python: Path, marker: str, arguments: list[str]) -> None:
    in_parallel = ("-n", "auto", "--maxprocesses", "4", "--dist", "loadfile")
    call(python, "-m", "pytest", *in_parallel, "-m", marker, *arguments)


def main(command: list[str]) -> None:
    if command[:1] == ["run"]:
        run(command[1:])
    elif command[:1] == ["test"]:
        test(command[1:])
    elif command[:1] == ["slow"]:
        slow(command[1:])
    elif command in (["bundle"], ["bundle", "--windows"]):
        hub.fetch()
        bundling.bundle(under_wine="--windows" in command and sys.platform != "win32")
    elif command == ["installs"]:
        hub.fetch()
        installs.check()
    elif command == ["model"]:
        hub.fetch()
    else:
        print(__doc__, file=sys.stderr)
        sys.exit(0 if command in (["-h"], ["--help"]) else 2)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
