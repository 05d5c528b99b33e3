"""Zips that keep their programs executable, and their checksums."""

import hashlib
import shutil
import sys
import zipfile
from pathlib import Path

from system import call


def pack(folder: Path, archive: Path) -> None:
    """Beside the zip goes its SHA-256, in the form that `sha256sum --check` reads."""
    if sys.platform == "darwin":  # Qt's frameworks need their symbolic links
        call("ditto", "-c", "-k", "--keepParent", folder, archive)
    else:
        with zipfile.ZipFile(
            archive, "w", zipfile.ZIP_DEFLATED, compresslevel=9, strict_timestamps=False
        ) as zipped:
            for path in sorted(folder.rglob("*")):
                zipped.write(path, path.relative_to(folder.parent))
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    checksum_of(archive).write_bytes(f"{digest}  {archive.name}\n".encode())


def checksum_of(archive: Path) -> Path:
    return archive.with_name(f"{archive.name}.sha256")


def unpack(archive: Path, folder: Path) -> None:
    if sys.platform == "darwin":
        call("ditto", "-x", "-k", archive, folder)
        return
    with zipfile.ZipFile(archive) as zipped:
        for entry in zipped.infolist():
            Path(zipped.extract(entry, folder)).chmod(entry.external_attr >> 16 & 0o777)


def publish(archive: Path, folder: Path) -> None:
    for path in (archive, checksum_of(archive)):
        shutil.move(path, folder / path.name)


def mebibytes(archive: Path) -> tuple[float, float]:
    """Zipped, and unpacked."""
    with zipfile.ZipFile(archive) as zipped:
        return archive.stat().st_size / 2**20, sum(entry.file_size for entry in zipped.infolist()) / 2**20
