"""Running other programs, and getting what the operating system must provide."""

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from project import ROOT

Command = Sequence[str | Path]
Need = tuple[str, str, str]
"""A library or program, its Debian or Ubuntu package, and its Fedora package."""

QT_LIBRARIES = (
    ("libGL.so.1", "libgl1", "libglvnd-glx"),
    ("libEGL.so.1", "libegl1", "libglvnd-egl"),
    ("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    ("libdbus-1.so.3", "libdbus-1-3", "dbus-libs"),
    ("libfontconfig.so.1", "libfontconfig1", "fontconfig"),
    ("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
    ("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
    ("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
    ("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
    ("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
    ("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
    ("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
    ("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
    ("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
    ("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
)


def call(*command: str | Path, cwd: Path | None = ROOT, **environment: str) -> None:
    """Run a program, and exit with its status if it fails."""
    if status := subprocess.call(command, cwd=cwd, env=os.environ | environment):
        sys.exit(status)


def present(name: str) -> bool:
    if ".so" not in name:
        return shutil.which(name) is not None
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def require(who: str, needs: Sequence[Need]) -> None:
    """On Linux, install what is missing when run as root; otherwise print the command that does."""
    missing = [need for need in needs if not present(need[0])] if sys.platform == "linux" else []
    if not missing:
        return
    if present("apt-get"):
        packages = sorted({need[1] for need in missing})
        commands = [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]
    elif present("dnf"):
        commands = [["dnf", "install", "-y", *sorted({need[2] for need in missing})]]
    else:
        sys.exit(f"{who} needs these from your system: " + " ".join(need[0] for need in missing))
    if not _is_root():
        line = " && ".join("sudo " + " ".join(command) for command in commands)
        sys.exit(f"{who} needs some system packages. Run this, then try again:\n\n    {line}\n")
    for command in commands:
        call(*command, DEBIAN_FRONTEND="noninteractive")


def _is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def isolation(folder: Path) -> Command:
    """What to put before a command so that it has no network and cannot write to `folder`, even as root.

    Empty where the system has no namespaces, or allows this user none.
    """
    if not present("unshare"):
        return []
    user = [] if _is_root() else ["--map-root-user"]
    # With --pid, whatever the command starts ends with it. The shell stays, since xvfb-run hangs as process 1.
    spaces = ["--net", "--mount", "--pid", "--kill-child", "--mount-proc"]
    read_only = 'mount --bind -o ro "$0" "$0" && "$@"; exit $?'
    prefix: Command = ["unshare", *user, *spaces, "sh", "-c", read_only, folder]
    return [] if subprocess.call([*prefix, "true"], stderr=subprocess.DEVNULL) else prefix


def virtual_screen(size: str = "1600x900") -> Command:
    """What to put before a command so that its window opens on an X server of its own, if there is one."""
    if not (present("xvfb-run") and present("xauth")):
        return []
    return ["xvfb-run", "--auto-servernum", f"--server-args=-screen 0 {size}x24"]
