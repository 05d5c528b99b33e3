"""The bundle's licences/ folder, worked out from the files that are really in the bundle.

Each file is traced to the wheel, conda package, system package or Python that it came from.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import crates
from project import ROOT
from system import present

LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice|authors|sboms", re.IGNORECASE)
NOTICES = ROOT / "scripts" / "notices"
"""A folder for each library whose wheel lacks its licence texts."""
QT_WHEELS = {"pyside6_essentials", "shiboken6"}
COMMON = re.compile(r"/usr/share/common-licenses/[\w.+-]*\w")


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    texts: tuple[Path, ...]


def collect(sources: Iterable[str], folder: Path) -> None:
    """Copy the licences that cover these files. A library with no licence text stops the build."""
    left = {_key(source) for source in sources}
    components = {Component("CycleSwap data and font", "", tuple(own_texts()))}
    for component, files in (*_wheels(), *_conda_packages()):
        if not left.isdisjoint(files):
            components.add(component)
            left -= files
    components.add(_python())
    for path in sorted(Path(each) for each in left if not _inside(each, ROOT, sysconfig.get_path("stdlib"))):
        if package := _system_package(path):
            components.add(package)
        elif not _inside(path, sys.base_prefix):  # asked last, since a system's own Python has all of /usr
            print(f"No package claims {path}. Add its licence before passing the bundle on.", file=sys.stderr)
    if bare := sorted(component.name for component in components if not component.texts):
        sys.exit(f"No licence text was found for {', '.join(bare)}.")
    for component in components:
        _copy(component, folder / f"{component.name} {component.version}".strip().replace(" ", "-"))


def own_texts() -> list[Path]:
    return sorted(path for name in ("data", "resources") for path in (ROOT / name).rglob("LICENSE-*"))


def _key(path: object) -> str:
    return os.path.normcase(os.path.abspath(str(path)))  # noqa: PTH100 (resolving every file takes long)


def _inside(path: str | Path, *folders: str | Path) -> bool:
    return any(Path(path).is_relative_to(_key(folder)) for folder in folders)


def _files_in(folder: Path) -> tuple[Path, ...]:
    return tuple(sorted(path for path in folder.rglob("*") if path.is_file()))


def _copy(component: Component, folder: Path) -> None:
    """Copy a component's texts into its folder, with the subfolders that its wheel has them in."""
    shipped = [text.parent for text in component.texts if not text.is_relative_to(NOTICES)]
    for text in component.texts:
        base = os.path.commonpath(shipped) if text.parent in shipped else text.parent
        target = folder / text.relative_to(base)
        if len(str(target.relative_to(folder))) > 60:  # Explorer cannot unzip a path of over 260 characters
            target = folder / "-".join(text.parts[-3:])
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(text, target)
    if notice := crates.notice(text for text in component.texts if text.parent.name == "sboms"):
        (folder / "Rust-crates.txt").write_text(notice, encoding="utf-8")


def _wheels() -> Iterator[tuple[Component, set[str]]]:
    """Yield each installed wheel, with the files that belong to it."""
    for wheel in metadata.distributions():
        if wheel.name == "cycleswap":
            continue
        files = wheel.files or []
        if wheel.name.lower().replace("-", "_") in QT_WHEELS:
            for_qt = (*_files_in(NOTICES / "Qt"), crates.STANDARD_TEXTS / "Apache-2.0.txt")
            component = Component("Qt and PySide6", wheel.version, for_qt)
        else:
            texts = (
                Path(str(file.locate()))
                for file in files
                if LICENCE_NAME.search("/".join(file.parts[1:]))
                and file.suffix not in (".py", ".pyc", ".pyi")
            )
            component = Component(wheel.name, wheel.version, (*texts, *_files_in(NOTICES / wheel.name)))
        yield component, {_key(file.locate()) for file in files}


def _conda_packages() -> Iterator[tuple[Component, set[str]]]:
    """Yield each conda package beside this Python, with the files that belong to it."""
    for record in Path(sys.base_prefix, "conda-meta").glob("*.json"):
        package = json.loads(record.read_bytes())
        if package["name"] != "python" and package["license"] != "blessing":  # SQLite is in the public domain
            texts = _files_in(Path(package["extracted_package_dir"], "info", "licenses"))
            files = {_key(Path(sys.base_prefix, file)) for file in package["files"]}
            yield Component(package["name"], package["version"], texts), files


def _python() -> Component:
    folders = (Path(sys.base_prefix), Path(sysconfig.get_path("stdlib")))
    texts = tuple(text for folder in folders for text in folder.glob("LICENSE*.txt"))
    return Component("Python", sys.version.split()[0], texts)


def _system_package(path: Path) -> Component | None:
    """Return the system's package that this file belongs to, if its package manager knows one."""

    def ask(*command: str | Path) -> str:
        done = subprocess.run(command, capture_output=True, text=True)
        return "" if done.returncode else done.stdout

    # By its last folder and name, since dpkg may know /usr/lib as /lib.
    if present("dpkg") and (owner := ask("dpkg", "--search", "*/" + "/".join(path.resolve().parts[-2:]))):
        name = owner.partition(":")[0]
        notice = Path("/usr/share/doc", name, "copyright")
        if not notice.exists():
            return Component(name, "", ())
        cited = sorted(set(map(Path, COMMON.findall(notice.read_text(errors="replace")))))
        return Component(name, "", (notice, *filter(Path.exists, cited)))
    if present("rpm") and (name := ask("rpm", "--query", "--file", path, "--queryformat", "%{NAME}")):
        texts = tuple(filter(Path.is_file, map(Path, ask("rpm", "--query", "--licensefiles", name).split())))
        return Component(name, "", texts) if texts else None
    return None
