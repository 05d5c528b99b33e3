"""Trying an installed or unzipped CycleSwap as a user would start it, away from the checkout."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from system import Command

AWKWARD = "Lab PC 实验室"
"""A folder name that breaks careless quoting and legacy code pages."""
LECTURE_BARS = 5
PATIENCE_SECONDS = 600

Launcher = Callable[..., Command]
"""Takes a program's arguments, and gives the whole command."""


@dataclass(frozen=True)
class Trial:
    window: Launcher
    cli: Launcher
    folder: Path
    """Where the programs run, and leave their pictures and reports."""

    def lecture(self) -> dict[str, Any]:
        """The self-test's report on the lecture, once the command line has given the same figures."""
        report = self._self_test("lecture")
        printed = json.loads(self._output(self.cli("compare", "--json")))
        window = [round(model["rmse"], 6) for model in report["models"]]
        cli = [round(model["rmse"], 6) for model in printed["models"]]
        if len(window) != LECTURE_BARS or window != cli:
            sys.exit(f"Expected the lecture's five figures twice. The window gave {window}, the cli {cli}.")
        return report

    def table(self) -> None:
        """Give the window a table as its argument, which is what dropping one on the program does."""
        table = self.folder / f"{AWKWARD}.csv"
        self._output(self.cli("generate", "--dataset", "hotels", "--rows", "400", "--out", table))
        self._self_test("table", table)

    def meaning(self) -> None:
        """With an empty home folder, so that the program must bring its own model, and may leave nothing there."""
        (home := self.folder / "home").mkdir()
        command = self.cli("compare", "--meaning", "--json")
        last = json.loads(self._output(command, HOME=str(home), USERPROFILE=str(home)))["models"][-1]
        if (last["name"], last["verdict"]) != ("Meaning", "better"):
            sys.exit(f"Expected Meaning to beat the lecture's baseline. The cli gave {last}.")
        if left := [path for path in home.rglob("*") if path.is_file()]:
            sys.exit(f"Meaning left files behind: {left}")

    def _self_test(self, name: str, *file: Path) -> dict[str, Any]:
        """Run the window's self-test, on the lecture or on a file, and return its report."""
        path = self.folder / name / "self-test.json"
        self._output(self.window("--self-test", path.parent, *file), path)
        if not path.exists():
            sys.exit(f"The self-test wrote no {path}.")
        report = json.loads(path.read_bytes())
        if not report["ok"]:
            sys.exit(f"The self-test failed: {report['problems']}")
        return report

    def _output(self, command: Command, report: Path | None = None, **settings: str) -> bytes:
        # Nothing of the developer's Python or Qt may stand in for what the program lacks.
        """Run a command, and return what it printed. `settings` are added to its environment."""
        own = ("PYTHON", "QT_", "WAYLAND_", "DISPLAY", "CYCLESWAP_MEANING")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(own)} | settings
        line = " ".join(map(str, command))
        try:
            done = subprocess.run(
                command,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                timeout=PATIENCE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            sys.exit(f"No end after {PATIENCE_SECONDS} s. It may be showing an error box: {line}")
        if done.returncode:
            # A windowed program has nowhere to print, so its report is the only account.
            problems = json.loads(report.read_bytes())["problems"] if report and report.exists() else []
            said = [done.stdout.decode(errors="replace"), *problems]
            sys.exit("\n".join([*said, f"Exit status {done.returncode} from: {line}"]))
        return done.stdout


def summary(report: dict[str, Any]) -> str:
    """Return a self-test's figures and times, in one line."""
    figures = ", ".join(f"{model['rmse']:.1f}" for model in report["models"])
    return (
        f"RMSE {figures}; window after {report['window_cpu_s']} s of CPU, "
        f"comparison after {report['first_result_cpu_s']} s"
    )
