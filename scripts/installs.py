"""Installing with pip, from the wheel and from the repository's git URL, and trying each install."""

import shutil
import tempfile
from pathlib import Path

from environments import create, emptied, pip, program
from project import BUILD, DIST, ROOT, VERSION
from system import QT_LIBRARIES, require
from trial import AWKWARD, Trial, summary


def check() -> None:
    require("Qt", QT_LIBRARIES)
    require("Installing from a git URL", [("git", "git", "git")])
    with tempfile.TemporaryDirectory() as temporary:
        venv = Path(temporary) / "venv"
        create(venv)
        for left_over in (BUILD / "lib", ROOT / "cycleswap.egg-info"):  # they would bring deleted files back
            shutil.rmtree(left_over, ignore_errors=True)
        pip(venv, "wheel", "--no-deps", "--wheel-dir", DIST, ROOT)
        for source in (DIST / f"cycleswap-{VERSION}-py3-none-any.whl", f"git+{ROOT.as_uri()}"):
            print(f"Installing {source}.", flush=True)
            pip(venv, "install", source)  # as a user would, without constraints.txt
            trial = Trial(
                lambda *arguments: [program(venv, "cycleswap"), *arguments],
                lambda *arguments: [program(venv, "cycleswap-cli"), *arguments],
                emptied(Path(temporary) / AWKWARD),
            )
            if isinstance(source, Path):  # the repository lacks the model
                trial.meaning()
            print(f"It passed: {summary(trial.lecture())}.", flush=True)
            pip(venv, "uninstall", "--yes", "cycleswap")
