"""Installing with pip, and trying each install: the wheel on the oldest libraries, the git URL on the newest."""

import json
import shutil
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from environments import create, emptied, pip, program, uv
from project import BUILD, CONSTRAINTS, DIST, ROOT, VERSION, oldest_requirements, requirements
from system import QT_LIBRARIES, call, require
from trial import AWKWARD, Trial, summary

PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin")
PYTHONS = ("3.11", "3.12", "3.13")
OLDEST_MACOS = "12.0"
LECTURE_FIGURES = [93.2, 88.7, 59.7, 40.6, 19.6]
NOTEBOOK = "from cycleswap_gui import api; print(api.compare()['rmse'].round(1).tolist())"


def check() -> None:
    """Install CycleSwap from its wheel and from its git URL, each in a new environment, and try it."""
    require("Qt", QT_LIBRARIES)
    require("Installing from a git URL", [("git", "git", "git")])
    _check_wheels()
    with tempfile.TemporaryDirectory() as temporary:
        venv = Path(temporary) / "venv"
        folder = Path(temporary) / AWKWARD
        create(venv)
        for left_over in (BUILD / "lib", ROOT / "cycleswap.egg-info"):  # they would bring deleted files back
            shutil.rmtree(left_over, ignore_errors=True)
        pip(venv, "wheel", "--no-deps", "--wheel-dir", DIST, ROOT)
        # The oldest NumPy and pandas have no wheels for Python 3.13.
        oldest = oldest_requirements() if sys.version_info < (3, 13) else []
        _try(venv, folder, DIST / f"cycleswap-{VERSION}-py3-none-any.whl", oldest)
        create(venv)
        _try(venv, folder, f"git+{ROOT.as_uri()}", [])


def _check_wheels() -> None:
    """Every pinned library must have a wheel for each kind of computer, since users have no compiler."""
    with tempfile.TemporaryDirectory() as nowhere:
        for platform, python in product(PLATFORMS, PYTHONS):
            call(
                *(
                    uv(),
                    "pip",
                    "install",
                    "--quiet",
                    "--dry-run",
                    "--python",
                    sys.executable,
                    "--target",
                    nowhere,
                ),
                *("--python-platform", platform, "--python-version", python, "--only-binary", ":all:"),
                *("-c", CONSTRAINTS.name, *requirements("bundle"), "huggingface-hub"),
                MACOSX_DEPLOYMENT_TARGET=OLDEST_MACOS,
            )
    print(f"Every library has wheels for {', '.join(PLATFORMS)}.", flush=True)


def _try(venv: Path, folder: Path, source: Path | str, versions: list[str]) -> None:
    """Installs as a user would, without constraints.txt. Then tries the window, the command line and the API."""
    print(f"Installing {source}, with the {'oldest' if versions else 'newest'} libraries.", flush=True)
    pip(venv, "install", source, *versions)
    trial = Trial(
        lambda *arguments: [program(venv, "cycleswap"), *arguments],
        lambda *arguments: [program(venv, "cycleswap-cli"), *arguments],
        emptied(folder),
    )
    if isinstance(source, Path):  # the repository lacks the model
        trial.meaning()
    figures = json.loads(subprocess.check_output([program(venv, "python"), "-I", "-c", NOTEBOOK], cwd=folder))
    if figures != LECTURE_FIGURES:
        sys.exit(f"Expected the lecture's figures from api.compare, and it gave {figures}.")
    print(f"It passed: {summary(trial.lecture())}.", flush=True)
