"""What a learning platform's name for a file says about who sent it, and when."""

import re
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from typing import Literal, NamedTuple

from cycleswap_gui.workspace.marking import HandIn

_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]+)_(?P<participant>\d+)_assignsubmission_")
_BLACKBOARD = re.compile(r"(?:^|/)(?P<start>[^/]+)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>.*)")
_CANVAS = re.compile(r"(?:^|/)[^/_]*_(?P<late>LATE_)?(?P<user>\d+)_\d+_[^/]")


class Upload(NamedTuple):
    """All is empty for a file that has no platform's name."""

    platform: Literal["", "Moodle", "Canvas", "Blackboard"] = ""
    sender: str = ""
    """Moodle's participant number, Canvas's user ID, or Blackboard's "Assignment_username"."""
    sender_name: str = ""
    time: float = 0
    late: bool = False
    is_receipt: bool = False


def upload_of(path: str) -> Upload:
    if found := _MOODLE.search(path):
        return Upload("Moodle", found["participant"], found["name"])
    if found := _BLACKBOARD.search(path):
        with suppress(ValueError, OverflowError, OSError):
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S").timestamp()
            return Upload("Blackboard", found["start"], time=time, is_receipt=found["rest"] == ".txt")
    if found := _CANVAS.search(path):
        return Upload("Canvas", found["user"], late=bool(found["late"]))
    return Upload()


def id_of(file: HandIn) -> str:
    """The same in every download of the class's files. Two students who send one file each have their own."""
    upload = upload_of(file.name)
    return sha256(f"{file.digest or file.name}\n{upload.sender}\n{upload.time}".encode()).hexdigest()[:20]
