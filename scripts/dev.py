"""Set up, run, test and bundle CycleSwap. Needs only the standard library.

python scripts/dev.py run [ARGS]    open the window
python scripts/dev.py test [ARGS]   linter, type checker and tests; ARGS go to pytest
python scripts/dev.py bundle        build dist/CycleSwap/ and run its self-test
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"

# What Qt loads from a Linux system: library, Debian or Ubuntu package, Fedora package.
LIBRARIES = (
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
    status = subprocess.call([str(part) for part in command], cwd=cwd, env=os.environ | environment)
    if status:
        sys.exit(status)


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_libraries() -> None:
    """Install what Qt lacks when run as root; otherwise print the command that does."""
    if sys.platform != "linux":
        return
    missing = [entry for entry in LIBRARIES if not loads(entry[0])]
    if not missing:
        return
    if shutil.which("apt-get"):
        commands = [["apt-get", "update"], ["apt-get", "install", "-y", *(entry[1] for entry in missing)]]
    elif shutil.which("dnf"):
        commands = [["dnf", "install", "-y", *sorted({entry[2] for entry in missing})]]
    else:
        sys.exit("Qt needs these libraries from your system: " + " ".join(entry[0] for entry in missing))
    if os.geteuid() != 0:
        line = " && ".join("sudo " + " ".join(command) for command in commands)
        sys.exit(f"Qt needs some system libraries. Run this, then try again:\n\n    {line}\n")
    for command in commands:
        call(*command, DEBIAN_FRONTEND="noninteractive")


def set_up(extra: str = "") -> None:
    """Make .venv hold the pinned versions. Once it does, this needs no network."""
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit(f"CycleSwap needs Python 3.11, 3.12 or 3.13. This is {sys.version.split()[0]}.")
    install_system_libraries()
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"installed-{extra}-{hashlib.sha256(pins + bytes(ROOT)).hexdigest()[:12]}"
    if not stamp.exists():
        if not shutil.which("pip", path=BIN):
            call(sys.executable, "-m", "venv", VENV)
        print("Installing the pinned versions into .venv. This takes a minute or two, once.", flush=True)
        call(
            PYTHON,
            "-m",
            "pip",
            "install",
            "-q",
            "-c",
            "constraints.txt",
            "-e",
            f".[{extra}]" if extra else ".",
        )
        call(PYTHON, "-m", "compileall", "-q", "cycleswap_gui")
        for old in VENV.glob(f"installed-{extra}-*"):
            old.unlink()
        stamp.touch()


def run(arguments: list[str]) -> None:
    set_up()
    call(PYTHON, "-m", "cycleswap_gui", *arguments, cwd=None)


def test(arguments: list[str]) -> None:
    set_up("test")
    call(PYTHON, "-m", "ruff", "check")
    call(PYTHON, "-m", "ruff", "format", "--check")
    call(PYTHON, "-m", "mypy")
    call(BIN / "lint-imports")
    call(PYTHON, "-m", "pytest", *arguments)


def bundle(arguments: list[str]) -> None:
    if arguments:
        sys.exit("bundle takes no arguments. It builds for the system that it runs on.")
    set_up("bundle")
    call(PYTHON, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", "build.spec")
    program = ROOT / "dist" / "CycleSwap" / "CycleSwap"
    # A network namespace of its own, where the system allows one, proves that it needs no network.
    offline = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.call([*offline, "true"], stderr=subprocess.DEVNULL):
        offline = []
    with tempfile.TemporaryDirectory() as folder:
        call(*offline, program, "--self-test", folder, cwd=Path(folder), QT_QPA_PLATFORM="offscreen")
    print(f"Built {program.parent}. It passed its self-test{' with no network' if offline else ''}.")


if __name__ == "__main__":
    commands = {"run": run, "test": test, "bundle": bundle}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    commands[sys.argv[1]](sys.argv[2:])
