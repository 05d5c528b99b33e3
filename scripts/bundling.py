"""From build.spec to a zip in dist/. Only a zip that passed its trial gets there."""

import math
import os
import platform
import sys
import tempfile
from pathlib import Path

import archives
import contents
import walkthrough
import wine
from environments import bundler, emptied, program
from project import BUILD, DIST, VERSION
from system import Command, call, isolation, present, virtual_screen
from trial import AWKWARD, Trial, summary

LIMITS_MIB = {"windows": (165, 350), "linux": (180, math.inf)}  # zipped, unpacked


def bundle(under_wine: bool) -> None:
    """Build this system's bundle, or the Windows one under wine. Then zip it, try the zip and check its size."""
    if under_wine:
        system = "windows"
        machine = "x86_64"
        output = DIST / "windows"
    else:
        system = platform.system().lower().replace("darwin", "macos")
        machine = platform.machine().lower().replace("amd64", "x86_64")
        output = DIST
    work = BUILD / system
    archive = work / f"CycleSwap-{VERSION}-{system}-{machine}.zip"
    python = wine.python() if under_wine else [program(bundler(), "python")]
    for stale in (DIST / archive.name, archives.checksum_of(DIST / archive.name)):
        stale.unlink(missing_ok=True)

    print(f"Building {output / 'CycleSwap'}.", flush=True)
    place = wine.windows_path if under_wine else str
    call(
        *(*python, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN"),
        *("--workpath", place(work), "--distpath", place(output), "build.spec"),
        PYTHONDONTWRITEBYTECODE="",  # the hooks import every library, again on each build
    )
    archives.pack(output / "CycleSwap", archive)
    print("Trying the zip.", flush=True)
    try_out(archive, emptied(work / "self-test"), under_wine)
    zipped, unpacked = archives.mebibytes(archive)
    archives.publish(archive, DIST)
    print(f"{DIST / archive.name}: {zipped:.0f} MiB, {unpacked:.0f} MiB unpacked.")
    for size, limit in zip((zipped, unpacked), LIMITS_MIB.get(system, ()), strict=False):
        if size > limit:
            sys.exit(f"{size:.0f} MiB is over the limit of {limit} MiB.")


def try_out(archive: Path, results: Path, under_wine: bool) -> None:
    """Unpack the zip into a folder with an awkward name, and run both programs from it, offline if possible."""
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary) / AWKWARD
        archives.unpack(archive, home)
        platform_name = "win32" if under_wine else sys.platform
        window_program = home / "CycleSwap" / contents.window_program(platform_name)
        cli_program = (
            home / "CycleSwap" / ("cycleswap-cli.exe" if platform_name == "win32" else "cycleswap-cli")
        )
        isolated = isolation(home)
        files_before = set(home.rglob("*"))
        if not isolated and os.environ.get("CYCLESWAP_OFFLINE") == "required":
            sys.exit("The network cannot be cut off here: `unshare --net --mount` is missing or not allowed.")

        def window(*arguments: str | Path) -> Command:
            line = (window_program, *arguments)
            return [*isolated, *(wine.double_click(*line) if under_wine else (*virtual_screen(), *line))]

        def cli(*arguments: str | Path) -> Command:
            line = (cli_program, *arguments)
            return [*isolated, *(wine.command(*line) if under_wine else line)]

        trial = Trial(window, cli, results)
        report = trial.lecture()
        trial.table()
        trial.meaning()
        if platform_name == "linux":
            _walk_through(window_program, results / "walkthrough")
        if set(home.rglob("*")) != files_before:
            sys.exit("The bundle wrote into its own folder.")
    how = "read-only and with no network" if isolated else "but this system could not cut off its network"
    print(f"It passed, {how}: {summary(report)}. Pictures: {results}")


def _walk_through(window_program: Path, folder: Path) -> None:
    """Use the program with a real mouse and keys, if this system has what that takes."""
    screen = virtual_screen(walkthrough.SCREEN)
    if screen and present("xdotool") and present("openbox"):
        call(*screen, sys.executable, walkthrough.__file__, window_program, folder)
        print("A hand-in and its marking passed, with a real mouse and keys.")
    else:
        print("The walkthrough is left out, since it needs Xvfb, xdotool and openbox.")
