"""A Windows Python with the pinned Windows wheels, run on Linux under wine. All of it stays in the cache."""

import shutil
import sys
from pathlib import Path

import forwarder
from environments import emptied, once, uv
from project import CACHE, CONSTRAINTS, requirements
from system import Command, call, present, require, virtual_screen

PYTHON_VERSION = "3.11"  # under wine 8, PyInstaller aborts on 3.12
PYTHON = CACHE / "windows-python"
PREFIX = CACHE / "wine"
NEEDS = (
    ("wine", "wine", "wine"),
    ("xvfb-run", "xvfb", "xorg-x11-server-Xvfb"),
    ("xauth", "xauth", "xorg-x11-xauth"),
)

# Every stream is a pipe, since Python under wine cannot start with one that is a file. And wine's server
# must end with its screen, or the next program would join it there.
SESSION = '{ : | wine "$@" 2>&1 >&3 | cat >&2; } 3>&1 | cat; status=$?; wineserver --wait; exit $status'


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def command(*arguments: str | Path, search: tuple[Path, ...] = ()) -> Command:
    """Runs a Windows program on a screen of its own. `search` is added to its PATH."""
    settings = {
        "WINEPREFIX": PREFIX,
        "WINEDEBUG": "-all",
        # No offer to download Mono or Gecko, no debugger, no desktop menus, and Microsoft's C runtime.
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d;ucrtbase=n,b",
        "WINEPATH": ";".join(map(windows_path, search)),
        "LC_ALL": "C.UTF-8",
    }
    return [
        *("env", *(f"{name}={value}" for name, value in settings.items())),
        *virtual_screen(),
        *("bash", "-o", "pipefail", "-c", SESSION, "bash"),
        *(windows_path(each) if isinstance(each, Path) else each for each in arguments),
    ]


def double_click(*arguments: str | Path) -> Command:
    """Only `start` leaves a program without standard streams, as Explorer does."""
    return command("start", "/wait", *arguments)


def python() -> Command:
    """Return the command that starts the Windows Python, which is installed first if it is missing."""
    if sys.platform != "linux":
        sys.exit("The Windows bundle is built on Windows or on Linux.")
    if not present("micromamba") and not (PYTHON / "installed").exists():
        sys.exit("Building for Windows needs micromamba, which fetches a Windows Python. Put it on PATH.")
    require("Building for Windows", NEEDS)
    once(PYTHON / "installed", PYTHON_VERSION, _install_python)
    once(PYTHON / "wheels", (requirements("bundle"), CONSTRAINTS.read_bytes()), _install_wheels)
    once(PREFIX / "installed", PYTHON_VERSION, _make_prefix)
    return command(PYTHON / "python.exe", "-X", "utf8", search=(PYTHON, PYTHON / "Library" / "bin"))


def _install_python() -> None:
    """Fetch conda-forge's Python for Windows."""
    print(f"Installing a Windows Python into {PYTHON}.", flush=True)
    shutil.rmtree(PYTHON, ignore_errors=True)
    call(
        *("micromamba", "create", "--yes", "--quiet", "--prefix", PYTHON, "--platform", "win-64"),
        *("--override-channels", "--channel", "conda-forge", f"python={PYTHON_VERSION}"),
        # The unpacked packages hold the licence texts, so they are kept beside the Python.
        CONDA_PKGS_DIRS=str(CACHE / "conda-packages"),
    )


def _install_wheels() -> None:
    """Put the pinned Windows wheels into that Python, without running it."""
    print("Installing the pinned Windows wheels.", flush=True)
    call(
        *(uv(), "pip", "install", "--quiet", "--python", sys.executable),
        *("--python-platform", "windows", "--python-version", PYTHON_VERSION, "--only-binary", ":all:"),
        *("--link-mode", "copy", "--target", emptied(PYTHON / "Lib" / "site-packages")),
        *("-c", CONSTRAINTS.name, *requirements("bundle")),
    )


def _make_prefix() -> None:
    """Make wine's Windows folder, and add what a real Windows 10 has and wine lacks."""
    print(f"Setting up wine in {PREFIX}.", flush=True)
    emptied(PREFIX)
    call(*command("winecfg", "-v", "win10"))
    system = PREFIX / "drive_c" / "windows" / "system32"
    # Wine's own C runtime lacks functions that NumPy calls.
    shutil.copyfile(PYTHON / "ucrtbase.dll", system / "ucrtbase.dll")
    # Every Windows 10 has this, and python-calamine takes its random numbers from it. Wine 8 lacks it.
    random = system / "bcryptprimitives.dll"
    if not random.exists():
        random.write_bytes(forwarder.dll(random.name, "ProcessPrng", "advapi32.SystemFunction036"))
