"""Using a Linux bundle with a real mouse and real keys: a student hands in, and a lecturer marks the hand-in.

The tests' driver runs inside the app, and has hidden faults by keeping Qt objects alive. Here nothing is inside: xdotool
sends X events, and only window titles and written files are read. `bundling.py` runs this file on a screen of its own:

    python scripts/walkthrough.py PROGRAM FOLDER
"""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

SCREEN = "1366x768"
"""A lab laptop's. The window fills it, so the places below do not depend on this computer."""
PATIENCE_SECONDS = 90
IDLE_SECONDS = 0.7
BUSY_CLOCK_TICKS = 3
"""The app counts as idle once it uses fewer hundredths of a second than this in IDLE_SECONDS."""

# Places in the active window, in pixels. A negative y counts from the bottom. They must follow a change of the layout.
FOLLOW_THE_LESSON = (140, 149)
LIST_OF_STEPS = (1160, 93)
CHOICE_VADER = (1190, 361)
ANSWER_BOX = (1185, 248)
HAND_IN = (1298, -88)
SAVE_AS_CSV = (228, -31)


class User:
    """Starts the program with an empty home folder, and acts on it. Each action waits until the program is idle."""

    def __init__(self, program: Path, home: Path) -> None:
        self.home = home
        home.mkdir(parents=True)
        own = ("PYTHON", "QT_", "WAYLAND_", "XDG_")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.app = subprocess.Popen([program], cwd=home, env=environment | {"HOME": str(home)})

    def press(self, *keys: str) -> None:
        for key in keys:
            self._act("key", key)

    def type(self, text: str) -> None:
        self._act("type", text)

    def click(self, place: tuple[int, int]) -> None:
        """Click a place in the active window."""
        x, y = place
        window = dict(line.split("=") for line in _xdotool("getactivewindow", "getwindowgeometry", "--shell"))
        y %= int(window["HEIGHT"])
        self._act("mousemove", "--window", window["WINDOW"], str(x), str(y), "click", "1")

    def sees(self, title: str) -> None:
        """Wait until the active window's title starts with these words."""
        _wait(lambda: "".join(_xdotool("getactivewindow", "getwindowname")).startswith(title), f"“{title}”")
        _wait(self._is_idle, "an idle app")

    def answers_with_a_path(self, title: str, path: Path) -> None:
        """Type a path into the file dialog with this title."""
        self.sees(title)
        self.press("ctrl+a")
        self.type(str(path))
        self.press("Return")

    def _act(self, *arguments: str) -> None:
        _xdotool(*arguments)
        _wait(self._is_idle, "an idle app")

    def _is_idle(self) -> bool:
        before = self._clock_ticks()
        time.sleep(IDLE_SECONDS)
        return self._clock_ticks() - before < BUSY_CLOCK_TICKS

    def _clock_ticks(self) -> int:
        """Return the app's processor time so far: the fields utime and stime of its /proc entry."""
        after_its_name = Path(f"/proc/{self.app.pid}/stat").read_text().rpartition(")")[2].split()
        return int(after_its_name[11]) + int(after_its_name[12])


def _xdotool(*arguments: str) -> list[str]:
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.splitlines()


def _wait(is_there: Callable[[], bool], what: str) -> None:
    """Wait for a condition, and end the walkthrough if it does not come."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_there():
        if time.monotonic() > deadline:
            sys.exit(
                f"Waited for {what}. The active window is {_xdotool('getactivewindow', 'getwindowname')}."
            )
        time.sleep(0.1)


def hand_in(student: User, file: Path) -> None:
    """Look at the core lesson. Then give two correct answers in the example assignment, and hand it in."""
    student.sees("CycleSwap")
    student.click(FOLLOW_THE_LESSON)
    student.click(LIST_OF_STEPS)  # a long list, which gets a search box
    student.press("Down", "Return")

    student.press("alt+l", "e")
    student.sees("Your name and ID")
    student.type("Li Wei")
    student.press("Tab")
    student.type("s1")
    student.press("Return")
    student.sees("CycleSwap")
    student.click(CHOICE_VADER)
    student.press("Page_Down")
    student.click(ANSWER_BOX)
    student.type("31")  # the number of different scores in the rows of the ID s1
    student.click(HAND_IN)
    student.press("Return")  # although some questions have no answer
    student.answers_with_a_path("Hand in", file)
    student.sees(file.name)


def mark(lecturer: User, hand_ins: Path, gradebook: Path) -> None:
    """Mark a folder with the example's key, and save the gradebook as a CSV file."""
    lecturer.sees("CycleSwap")
    lecturer.press("alt+l", "l", "m")
    lecturer.press("Tab", "space")  # "Use the example"
    lecturer.answers_with_a_path("Choose the folder", hand_ins)
    lecturer.sees("Gradebook")
    lecturer.click(SAVE_AS_CSV)
    lecturer.answers_with_a_path("Save the gradebook", gradebook)
    _wait(gradebook.exists, str(gradebook))


def main(program: Path, folder: Path) -> None:
    """Play both parts, each with its own home. Exit with a message unless the marks are right and nothing failed."""
    hand_ins = folder / "class"
    hand_ins.mkdir(parents=True)
    gradebook = folder / "gradebook.csv"
    parts: dict[str, Callable[[User], None]] = {
        "student": lambda user: hand_in(user, hand_ins / "work.cycleswap"),
        "lecturer": lambda user: mark(user, hand_ins, gradebook),
    }
    window_manager = subprocess.Popen(
        ["openbox"], stdout=subprocess.DEVNULL, env=os.environ | {"HOME": str(folder)}
    )
    try:
        for name, play in parts.items():
            user = User(program, folder / name)
            try:
                play(user)
            finally:
                user.app.kill()
                user.app.wait()
    finally:
        window_manager.kill()

    for log in folder.rglob("errors.log"):
        sys.exit(f"The app met an error:\n{log.read_text()}")
    with gradebook.open(encoding="utf-8-sig", newline="") as file:
        marks = [(row["name"], row["score"]) for row in csv.DictReader(file)]
    if marks != [("Li Wei", "2")]:
        sys.exit(f"Expected 2 points for Li Wei. The gradebook has {marks}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
