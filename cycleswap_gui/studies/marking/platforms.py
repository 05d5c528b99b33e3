"""What a learning platform's name for a file says about who sent it, and when."""

import re
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from typing import Literal, NamedTuple

from cycleswap_gui.workspace.marking import HandIn

# Such as "Wei Li_4711_assignsubmission_file_/work.cycleswap".
_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]+)_(?P<participant>\d+)_assignsubmission_")
# Such as "Week 3_wli_attempt_2025-03-01-14-30-00_work.cycleswap". The receipt has only ".txt" after the time.
_BLACKBOARD = re.compile(r"(?:^|/)(?P<start>[^/]+)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>.*)")
# Such as "liwei_LATE_4711_90210_work.cycleswap".
_CANVAS = re.compile(r"(?:^|/)[^/_]*_(?P<late>LATE_)?(?P<user>\d+)_\d+_[^/]")


class Upload(NamedTuple):
    """What a platform's name for a file says. All is empty for a file that has no such name."""

    platform: Literal["", "Moodle", "Canvas", "Blackboard"] = ""
    sender: str = ""
    """Moodle's participant number, Canvas's user ID, or Blackboard's "Assignment_username"."""
    sender_name: str = ""
    time: float = 0
    late: bool = False
    is_receipt: bool = False


def upload_of(path: str) -> Upload:
    """Read the platform, the sender and the time from a file's path in the download."""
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
    """A file's id, which is the same in every download of the class's files.

    It comes from the file's content, its sender and its time. So two students who send the same file have an id each.
    """
    upload = upload_of(file.name)
    return sha256(f"{file.digest or file.name}\n{upload.sender}\n{upload.time}".encode()).hexdigest()[:20]
