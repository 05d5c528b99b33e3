"""Reading and writing .cycleswap files. docs/workspace-format.md describes them."""

import io
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec

from cycleswap_gui import __version__, limits
from cycleswap_gui.content import catalog, lessons
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.storage import files
from cycleswap_gui.storage.migrations import FORMAT, Stored, upgrade
from cycleswap_gui.workspace import Cells, Frozen, Imported, Skipped, Workspace

SUFFIX = ".cycleswap"
SETTINGS, ROWS, NEW_ROWS = "workspace.json", "rows.jsonl", "new-rows.jsonl"
MOST_SETTINGS_BYTES = 20_000_000
MOST_ROWS_BYTES = 4 * limits.BYTES
"""Quotes and escapes make rows larger here than in the file that they came from."""
PARTS = {"notes": "your notes", "report": "the report", "answers": "your answers", "lesson": "your lesson"}
CHUNK_BYTES = 200_000
DAMAGE = (
    msgspec.MsgspecError,
    zipfile.BadZipFile,
    zlib.error,
    ValueError,
    KeyError,
    TypeError,
    EOFError,
    RuntimeError,
)


class TooLarge(UserError):
    """The work is over a limit of the file format."""


class _Settings(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]
    workspace: Stored = {}
    document: str = ""


class _Header(Frozen, frozen=True):
    names: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    sampled_from: int = 0


def is_one(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def cells_of(w: Workspace) -> dict[str, Cells]:
    """Each opened table's cells, by the member of the file that holds them."""
    tables = {ROWS: w.source, NEW_ROWS: w.new_rows}
    return {member: each.cells for member, each in tables.items() if isinstance(each, Imported)}


def encode_settings(w: Workspace, document: str = "") -> bytes:
    """Every setting is written out, so that a later change of a default cannot change saved work.

    Raises UserError if `load` would refuse them.
    """
    stored = msgspec.to_builtins(w, enc_hook={cells: member for member, cells in cells_of(w).items()}.get)
    del stored["looking"]
    try:
        whole = {"format": FORMAT, "written_by": __version__, "document": document, "workspace": stored}
        content = msgspec.json.format(msgspec.json.encode(whole))
        if len(content) > MOST_SETTINGS_BYTES:
            largest = max(stored, key=lambda name: len(msgspec.json.encode(stored[name])))
            raise TooLarge(
                f"This work cannot be saved, because its texts and figures are over {MOST_SETTINGS_BYTES // 10**6} MB.",
                f"Most of that is in {PARTS.get(largest, 'the settings')}. Shorten that, or undo the last change.",
            )
        decode_settings(content, cells_of(w))
    except DAMAGE as error:
        problem = f"This work cannot be saved, because it would not open again ({str(error)[:150]})."
        raise UserError(problem, "Undo the last change, and try again.") from error
    return content


def upgraded(content: bytes, name: str) -> Stored:
    settings = msgspec.json.decode(content, type=_Settings)
    if settings.format > FORMAT:
        raise UserError(
            f"“{name}” was saved by a newer CycleSwap.", "Open it with that version or a later one."
        )
    upgrade(settings.workspace, settings.format)
    return settings.workspace


def decode_settings(content: bytes, cells: dict[str, Cells]) -> Workspace:
    return _converted(upgraded(content, SETTINGS), cells)


def _converted(stored: Stored, cells: dict[str, Cells]) -> Workspace:
    def rows(_kind: type, member: Any) -> Cells:
        if member not in cells:
            raise ValueError("the table's rows are missing")
        return cells[member]

    w = msgspec.convert(stored, Workspace, dec_hook=rows)
    lessons.own(w)  # raises if it is damaged
    for source in filter(None, (w.source, w.new_rows)):
        catalog.check(source)
    return w


def save(w: Workspace, path: Path, progress: Progress = silent) -> None:
    files.write(path, encode(w, progress))


def encode(w: Workspace, progress: Progress, document: str = "") -> bytes:
    """`document` is the file's identity. Raises UserError if `load` would refuse the result."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(SETTINGS, encode_settings(w, document))
        for member, cells in cells_of(w).items():
            size, encoder = max(1, 2_000 // len(cells.names)), msgspec.json.Encoder()
            with archive.open(member, "w", force_zip64=True) as rows:
                rows.write(encoder.encode_lines([_Header(cells.names, cells.skipped, cells.sampled_from)]))
                for start in range(0, len(cells.lines), size):
                    progress("Saving", start / len(cells.lines))
                    part = slice(start, start + size)
                    columns = zip(*(column[part] for column in cells.columns), strict=True)
                    rows.write(encoder.encode_lines(zip(map(int, cells.lines[part]), columns, strict=True)))
            if archive.getinfo(member).file_size > MOST_ROWS_BYTES:
                raise TooLarge(
                    "This work cannot be saved, because its table is too large.", "Open a sample of it."
                )
    return file.getvalue()


def identity(path: Path) -> str:
    """Of a file that opens. One from before format 3 is known by its content."""
    with suppress(*DAMAGE, OSError):
        if document := msgspec.json.decode(read_settings(path), type=_Settings).document:
            return document
    return files.digest(path).hex()


def read_settings(path: Path) -> bytes:
    """Without the rows. A damaged file raises one of `DAMAGE`."""
    with zipfile.ZipFile(path) as archive, archive.open(SETTINGS) as member:
        return member.read(MOST_SETTINGS_BYTES)


def load(path: Path, progress: Progress = silent) -> Workspace:
    with file_errors("open", path), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                sizes = {member.filename: member.file_size for member in archive.infolist()}
                tables = [member for member in (ROWS, NEW_ROWS) if member in sizes]
                if sizes[SETTINGS] > MOST_SETTINGS_BYTES or any(sizes[m] > MOST_ROWS_BYTES for m in tables):
                    raise ValueError("it is larger than any workspace can be")
                stored = upgraded(archive.read(SETTINGS), path.name)
                return _converted(stored, {each: _read_cells(archive, each, progress) for each in tables})
        except (*DAMAGE, OSError) as error:
            raise UserError(
                f"“{path.name}” is damaged, or is not a CycleSwap workspace ({str(error).strip(chr(34))[:150]}).",
                "The file was left as it is. Try another copy of it.",
            ) from error


def _read_cells(archive: zipfile.ZipFile, name: str, progress: Progress) -> Cells:
    decoder = msgspec.json.Decoder(tuple[int, list[str]])
    with archive.open(name) as member:
        header = msgspec.json.decode(member.readline(), type=_Header)
        if not 0 < len(set(header.names)) == len(header.names) <= limits.COLUMNS:
            raise ValueError("its column names are wrong")
        lines: list[int] = []
        columns: list[list[str]] = [[] for _ in header.names]
        while chunk := member.read(CHUNK_BYTES) + member.readline():
            progress("Opening", member.tell() / archive.getinfo(name).file_size)
            places, rows = zip(*decoder.decode_lines(chunk), strict=True)
            lines += places
            for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
                column += cells
            if len(lines) > limits.ROWS:
                raise ValueError(f"it has more than {limits.ROWS:,} rows")
    if not lines:
        raise ValueError("its table has no rows")
    return Cells(header.names, columns, lines, header.skipped, header.sampled_from)
