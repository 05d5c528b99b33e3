"""Reading and writing .cycleswap files. docs/reference/workspace-format.md describes them.

Such a file is a zip with no code and no paths in it. One member has the settings as JSON. Each *large part* (the
table, the rows to predict, the hand-ins) is a member of JSON Lines, and the settings hold only that member's name.
"""

import io
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Annotated, Any

import msgspec

from cycleswap_gui import __version__, limits
from cycleswap_gui.content import catalog, lessons
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.progress import Progress, chunks, silent
from cycleswap_gui.storage import files
from cycleswap_gui.storage.migrations import FORMAT, Stored, upgrade
from cycleswap_gui.workspace import Cells, Frozen, Imported, Skipped, Workspace
from cycleswap_gui.workspace.marking import HandIn, HandIns

SUFFIX = ".cycleswap"
SETTINGS = "workspace.json"
ROWS = "rows.jsonl"
NEW_ROWS = "new-rows.jsonl"
HAND_INS = "hand-ins.jsonl"
MOST_SETTINGS_BYTES = 20_000_000
MOST_ROWS_BYTES = 4 * limits.BYTES
"""Quotes and escapes make rows larger here than in the file that they came from."""
NAMES_ON_SCREEN = {
    "notes": "your notes",
    "report": "the report",
    "answers": "your answers",
    "lesson": "your lesson",
}
"""What a message calls those settings that a user can make very large."""
WRITTEN_CELLS_PER_REPORT = 2_000
READ_BYTES_PER_REPORT = 200_000
"""How much of a table is handled between two reports of progress."""
QUOTED_ERROR_CHARACTERS = 150
DAMAGE = (
    msgspec.MsgspecError,
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    ValueError,
    KeyError,
    TypeError,
    EOFError,
    RuntimeError,
)
"""The errors that reading a damaged file can raise."""
Members = dict[str, Cells | HandIns]
"""A workspace's large parts, by the member of the zip that holds each."""


class TooLarge(UserError):
    """The work is over a limit of the file format."""


class _Settings(msgspec.Struct):
    """The content of the settings' member. Unknown keys are allowed, so that a newer file can be called newer."""

    format: Annotated[int, msgspec.Meta(ge=1)]
    workspace: Stored = {}
    document: str = ""
    """A random identity, which links the file to its recovery copy."""
    written_by: str = ""
    saved: float = 0
    """In seconds since 1970."""


class _Header(Frozen, frozen=True):
    """The first line of a table's member. Each later line is [row number, [cells as text]]."""

    names: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    sampled_from: int = 0


def is_workspace(path: Path) -> bool:
    """Return whether a file's name is that of a workspace."""
    return path.suffix.lower() == SUFFIX


def members_of(w: Workspace) -> Members:
    """Return the large parts that a workspace has, under the names of their members."""
    members: Members = {}
    if isinstance(w.source, Imported):
        members[ROWS] = w.source.cells
    if isinstance(w.new_rows, Imported):
        members[NEW_ROWS] = w.new_rows.cells
    if w.marking.hand_ins:
        members[HAND_INS] = w.marking.hand_ins
    return members


def encode_settings(w: Workspace, document: str = "", saved: float = 0) -> bytes:
    """Return a workspace's settings as JSON, with the `document`'s identity and the time at which it was `saved`.

    Every setting is written out, so that a later change of a default cannot change saved work. The result is read
    back at once, and a `UserError` is raised if `load` would refuse it.
    """
    members = members_of(w)
    member_names = {part: name for name, part in members.items()}
    stored = msgspec.to_builtins(w, enc_hook=member_names.get)
    del stored["looking"]  # what is only selected on screen is not saved
    try:
        header = {"format": FORMAT, "written_by": __version__, "saved": saved, "document": document}
        content = msgspec.json.format(msgspec.json.encode(header | {"workspace": stored}))
        if len(content) > MOST_SETTINGS_BYTES:
            largest = max(stored, key=lambda name: len(msgspec.json.encode(stored[name])))
            largest_on_screen = NAMES_ON_SCREEN.get(largest, "the settings")
            raise TooLarge(
                f"This work cannot be saved, because its texts and figures are over {MOST_SETTINGS_BYTES // 10**6} MB.",
                f"Most of that is in {largest_on_screen}. Shorten that, or undo the last change.",
            )
        decode_settings(content, members)
    except DAMAGE as error:
        cause = str(error)[:QUOTED_ERROR_CHARACTERS]
        problem = f"This work cannot be saved, because it would not open again ({cause})."
        raise UserError(problem, "Undo the last change, and try again.") from error
    return content


def _upgraded_settings(content: bytes, name: str) -> _Settings:
    """Decode the settings' JSON, and bring it to today's format. If it is newer, the error names the file, `name`."""
    settings = msgspec.json.decode(content, type=_Settings)
    if settings.format > FORMAT:
        raise UserError(
            f"“{name}” was saved by a newer CycleSwap.", "Open it with that version or a later one."
        )
    upgrade(settings.workspace, settings.format)
    return settings


def upgraded(content: bytes, name: str) -> Stored:
    """Return the workspace in the settings' JSON as dictionaries and lists, in today's format but not yet checked."""
    return _upgraded_settings(content, name).workspace


def decode_settings(content: bytes, members: Members) -> Workspace:
    """Return the workspace with these settings and large parts. Damaged settings raise one of `DAMAGE`."""
    return _as_workspace(upgraded(content, SETTINGS), members)


def _as_workspace(stored: Stored, members: Members) -> Workspace:
    """Check `stored` settings against the workspace's types and ranges, and put the large parts in their places."""

    def large_part(_kind: type, name: Any) -> Cells | HandIns:
        if name in members:
            return members[name]
        if name == HAND_INS:
            raise ValueError("the hand-ins are missing")
        raise ValueError("the table's rows are missing")

    w = msgspec.convert(stored, Workspace, dec_hook=large_part)
    lessons.own(w)  # raises if it is damaged
    for source in filter(None, (w.source, w.new_rows)):
        catalog.check(source)
    return w


def save(w: Workspace, path: Path, progress: Progress = silent) -> None:
    """Write a workspace to a file, whole or not at all."""
    files.write(path, encode(w, progress))


def _lines_of(part: Cells | HandIns, progress: Progress) -> Iterator[bytes]:
    """Yield the JSON Lines of a large part's member, several lines at a time."""
    encoder = msgspec.json.Encoder()
    if isinstance(part, HandIns):
        for number, file in enumerate(part.files):
            progress("Saving", number / len(part.files))
            yield encoder.encode_lines([file])
        return
    yield encoder.encode_lines([_Header(part.names, part.skipped, part.sampled_from)])
    batch_rows = max(1, WRITTEN_CELLS_PER_REPORT // len(part.names))
    for batch in chunks(len(part.lines), batch_rows, "Saving", progress):
        rows = zip(*(column[batch] for column in part.columns), strict=True)
        yield encoder.encode_lines(zip(map(int, part.lines[batch]), rows, strict=True))


def table_checksum(w: Workspace, progress: Progress) -> int:
    """Return the CRC-32 that a saved file would have for this table; 0 for built-in data.

    A zip lists that of each member, so another file's table can be compared with this one without being read.
    """
    checksum = 0
    if isinstance(w.source, Imported):
        for piece in _lines_of(w.source.cells, lambda _, share: progress("Checking the table", share)):
            checksum = zlib.crc32(piece, checksum)
    return checksum


def encode(w: Workspace, progress: Progress, document: str = "") -> bytes:
    """Return a workspace's whole file, with `document` as its identity. Raise a `UserError` if `load` would refuse it."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(SETTINGS, encode_settings(w, document, time.time()))
        for name, part in members_of(w).items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.writelines(_lines_of(part, progress))
            if archive.getinfo(name).file_size > MOST_ROWS_BYTES:
                raise TooLarge(
                    "This work cannot be saved, because its table is too large.", "Open a sample of it."
                )
    return file.getvalue()


def identity(path: Path) -> str:
    """Return what links a saved file to its recovery copy: its stored identity, or before format 3 its digest."""
    with suppress(*DAMAGE, OSError):
        if document := msgspec.json.decode(read_settings(path), type=_Settings).document:
            return document
    return files.digest(path).hex()


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most_bytes: int) -> IO[bytes]:
    """Open a member of a zip. Raise a `ValueError` if it has over `most_bytes`, or an unusual compression.

    Only the usual compression is read, since `zipfile` unpacks the other kinds with no limit on memory.
    """
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it has an unusual kind of compression")
    if member.file_size > most_bytes:
        raise ValueError("it is larger than any workspace can be")
    return archive.open(member)


def _settings_in(archive: zipfile.ZipFile) -> bytes:
    """Return the settings' JSON from an open workspace file."""
    with open_member(archive, archive.getinfo(SETTINGS), MOST_SETTINGS_BYTES) as member:
        return member.read(MOST_SETTINGS_BYTES)


def read_settings(path: Path) -> bytes:
    """Return a file's settings as JSON, without reading its rows. A damaged file raises one of `DAMAGE`."""
    with zipfile.ZipFile(path) as archive:
        return _settings_in(archive)


def as_hand_in(archive: zipfile.ZipFile, name: str) -> HandIn:
    """Return what a student wrote in a workspace, without reading its tables. Damage raises one of `DAMAGE`."""
    settings = _upgraded_settings(_settings_in(archive), name)
    empty_parts = {Cells: Cells((), (), ()), HandIns: HandIns(())}
    w = msgspec.convert(settings.workspace, Workspace, dec_hook=lambda kind, _member: empty_parts[kind])
    lessons.own(w)  # raises if it is damaged
    # Before format 3, the zip's own date is the only record of when the file was saved.
    saved = settings.saved or time.mktime((*archive.getinfo(SETTINGS).date_time, 0, 0, -1))
    return HandIn(
        name,
        saved=saved,
        version=settings.written_by,
        table=archive.getinfo(ROWS).CRC if isinstance(w.source, Imported) else 0,
        lesson=w.lesson,
        student=w.student,
        answers=w.answers,
        changes=w.changes,
        notes=w.notes,
        report=w.report,
        rounds=w.game.played,
    )


def damage_text(error: Exception) -> str:
    """Return the rest of the sentence that starts with a damaged file's name, with the `error` as its cause."""
    cause = str(error).strip('"')[:QUOTED_ERROR_CHARACTERS]
    return f"is damaged, or is not a CycleSwap workspace ({cause})."


def load(path: Path, progress: Progress = silent) -> Workspace:
    """Open a workspace file of any released format. A damaged or newer one raises a `UserError`, and is not changed."""
    with file_errors("open", path), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                stored = upgraded(_settings_in(archive), path.name)
                names = archive.namelist()
                members: Members = {
                    name: _read_cells(archive, name, progress) for name in (ROWS, NEW_ROWS) if name in names
                }
                if HAND_INS in names:
                    members[HAND_INS] = _read_hand_ins(archive, progress)
                return _as_workspace(stored, members)
        except (*DAMAGE, OSError) as error:
            raise UserError(
                f"“{path.name}” {damage_text(error)}", "The file was left as it is. Try another copy of it."
            ) from error


def _read_hand_ins(archive: zipfile.ZipFile, progress: Progress) -> HandIns:
    """Read the member that has a line for each student's hand-in."""
    info = archive.getinfo(HAND_INS)
    decoder = msgspec.json.Decoder(HandIn)
    hand_ins = []
    with open_member(archive, info, MOST_ROWS_BYTES) as member:
        for line in member:
            progress("Opening", member.tell() / info.file_size)
            hand_ins.append(decoder.decode(line))
    return HandIns(hand_ins)


def _read_cells(archive: zipfile.ZipFile, name: str, progress: Progress) -> Cells:
    """Read the table in the member `name`. A table that is malformed or past a limit raises one of `DAMAGE`."""
    info = archive.getinfo(name)
    decoder = msgspec.json.Decoder(tuple[int, list[str]])
    with open_member(archive, info, MOST_ROWS_BYTES) as member:
        header = msgspec.json.decode(member.readline(), type=_Header)
        width = len(header.names)
        if not 0 < width <= limits.COLUMNS or len(set(header.names)) < width:
            raise ValueError("its column names are wrong")
        lines: list[int] = []
        columns: list[list[str]] = [[] for _ in header.names]
        while chunk := member.read(READ_BYTES_PER_REPORT) + member.readline():
            progress("Opening", member.tell() / info.file_size)
            row_numbers, rows = zip(*decoder.decode_lines(chunk), strict=True)
            lines += row_numbers
            for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
                column += cells
            if len(lines) > limits.ROWS:
                raise ValueError(f"it has more than {limits.ROWS:,} rows")
    if not lines:
        raise ValueError("its table has no rows")
    return Cells(header.names, columns, lines, header.skipped, header.sampled_from)
