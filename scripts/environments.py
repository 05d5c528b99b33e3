"""Virtual environments that hold the pinned versions. Once one does, using it needs no network."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from project import CACHE, CONSTRAINTS, ROOT, requirements
from system import QT_LIBRARIES, call, require


def program(venv: Path, name: str) -> Path:
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def pip(venv: Path, *arguments: str | Path) -> None:
    call(program(venv, "python"), "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)


def create(venv: Path) -> None:
    call(sys.executable, "-m", "venv", "--clear", venv)


def once(stamp: Path, inputs: object, work: Callable[[], None]) -> None:
    """Do the work, unless it has been finished before with the same inputs and in the same place."""
    key = hashlib.sha256(ascii((stamp, inputs)).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == key:
        return
    stamp.unlink(missing_ok=True)
    work()
    stamp.write_text(key)


def development(extra: str = "") -> Path:
    """.venv, with the checkout installed for editing."""
    venv = ROOT / ".venv"

    def install() -> None:
        print("Installing the pinned versions into .venv. This takes a minute or two, once.", flush=True)
        if not (program(venv, "python").exists() and program(venv, "pip").exists()):
            create(venv)
        pip(venv, "install", "-c", CONSTRAINTS.name, "-e", f".[{extra}]" if extra else ".")
        call(program(venv, "python"), "-m", "compileall", "-q", "cycleswap_gui")

    require("Qt", QT_LIBRARIES)
    pins = (ROOT / "pyproject.toml").read_bytes(), CONSTRAINTS.read_bytes()
    once(venv / f"installed-{extra or 'app'}", pins, install)
    return venv


def cached(name: str, packages: list[str]) -> Path:
    """An environment in the cache, with these packages and nothing left over from earlier pins."""
    venv = CACHE / name

    def install() -> None:
        print(f"Installing the pinned versions into {venv}.", flush=True)
        create(venv)
        pip(venv, "install", "-c", CONSTRAINTS.name, *packages)

    once(venv / "installed", (sys.version, packages, CONSTRAINTS.read_bytes()), install)
    return venv


def uv() -> Path:
    """It installs for another platform. pip would choose the dependencies of this one, whatever it is told."""
    return program(cached("uv", ["uv==0.14.0"]), "uv")


def bundler() -> Path:
    """The app's libraries and PyInstaller, apart from .venv and its test tools."""
    require("Qt", QT_LIBRARIES)
    require("PyInstaller", [("objdump", "binutils", "binutils")])
    return cached("bundler", requirements("bundle"))


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder
