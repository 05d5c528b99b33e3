"""Reading and writing .cycleswap files. docs/workspace-format.md describes them."""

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
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.storage import files
from cycleswap_gui.storage.migrations import FORMAT, Stored, upgrade
from cycleswap_gui.workspace import Cells, Frozen, Imported, Skipped, Workspace
from cycleswap_gui.workspace.marking import HandIn, HandIns

SUFFIX = ".cycleswap"
SETTINGS, ROWS, NEW_ROWS, HAND_INS = "workspace.json", "rows.jsonl", "new-rows.jsonl", "hand-ins.jsonl"
MOST_SETTINGS_BYTES = 20_000_000
MOST_ROWS_BYTES = 4 * limits.BYTES
"""Quotes and escapes make rows larger here than in the file that they came from."""
PARTS = {"notes": "your notes", "report": "the report", "answers": "your answers", "lesson": "your lesson"}
CHUNK_BYTES = 200_000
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
Members = dict[str, Cells | HandIns]
"""A workspace's large parts, by the member of the zip that holds each."""


class TooLarge(UserError):
    """The work is over a limit of the file format."""


class _Settings(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]
    workspace: Stored = {}
    document: str = ""
    written_by: str = ""
    saved: float = 0


class _Header(Frozen, frozen=True):
    names: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    sampled_from: int = 0


def is_one(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def members_of(w: Workspace) -> Members:
    tables = {ROWS: w.source, NEW_ROWS: w.new_rows}
    members: Members = {name: each.cells for name, each in tables.items() if isinstance(each, Imported)}
    if w.marking.hand_ins:
        members[HAND_INS] = w.marking.hand_ins
    return members


def encode_settings(w: Workspace, document: str = "", saved: float = 0) -> bytes:
    """Every setting is written out, so that a later change of a default cannot change saved work.

    Raises UserError if `load` would refuse them.
    """
    stored = msgspec.to_builtins(w, enc_hook={part: member for member, part in members_of(w).items()}.get)
    del stored["looking"]
    try:
        header = {"format": FORMAT, "written_by": __version__, "saved": saved, "document": document}
        content = msgspec.json.format(msgspec.json.encode(header | {"workspace": stored}))
        if len(content) > MOST_SETTINGS_BYTES:
            largest = max(stored, key=lambda name: len(msgspec.json.encode(stored[name])))
            raise TooLarge(
                f"This work cannot be saved, because its texts and figures are over {MOST_SETTINGS_BYTES // 10**6} MB.",
                f"Most of that is in {PARTS.get(largest, 'the settings')}. Shorten that, or undo the last change.",
            )
        decode_settings(content, members_of(w))
    except DAMAGE as error:
        problem = f"This work cannot be saved, because it would not open again ({str(error)[:150]})."
        raise UserError(problem, "Undo the last change, and try again.") from error
    return content


def _upgraded(content: bytes, name: str) -> _Settings:
    settings = msgspec.json.decode(content, type=_Settings)
    if settings.format > FORMAT:
        raise UserError(
            f"“{name}” was saved by a newer CycleSwap.", "Open it with that version or a later one."
        )
    upgrade(settings.workspace, settings.format)
    return settings


def upgraded(content: bytes, name: str) -> Stored:
    return _upgraded(content, name).workspace


def decode_settings(content: bytes, members: Members) -> Workspace:
    return _converted(upgraded(content, SETTINGS), members)


def _converted(stored: Stored, members: Members) -> Workspace:
    def large_part(_kind: type, name: Any) -> Cells | HandIns:
        if name not in members:
            raise ValueError(
                "the hand-ins are missing" if name == HAND_INS else "the table's rows are missing"
            )
        return members[name]

    w = msgspec.convert(stored, Workspace, dec_hook=large_part)
    lessons.own(w)  # raises if it is damaged
    for source in filter(None, (w.source, w.new_rows)):
        catalog.check(source)
    return w


def save(w: Workspace, path: Path, progress: Progress = silent) -> None:
    files.write(path, encode(w, progress))


def _lines_of(part: Cells | HandIns, progress: Progress) -> Iterator[bytes]:
    """The content of a large part's member, in pieces."""
    encoder = msgspec.json.Encoder()
    if isinstance(part, HandIns):
        for number, file in enumerate(part.files):
            progress("Saving", number / len(part.files))
            yield encoder.encode_lines([file])
        return
    yield encoder.encode_lines([_Header(part.names, part.skipped, part.sampled_from)])
    size = max(1, 2_000 // len(part.names))
    for start in range(0, len(part.lines), size):
        progress("Saving", start / len(part.lines))
        some = slice(start, start + size)
        rows = zip(*(column[some] for column in part.columns), strict=True)
        yield encoder.encode_lines(zip(map(int, part.lines[some]), rows, strict=True))


def table_checksum(w: Workspace, progress: Progress) -> int:
    """The CRC-32 that a saved file has for this table, so that another file's can be compared without reading it."""
    checksum = 0
    if isinstance(w.source, Imported):
        for piece in _lines_of(w.source.cells, lambda _, share: progress("Checking the table", share)):
            checksum = zlib.crc32(piece, checksum)
    return checksum


def encode(w: Workspace, progress: Progress, document: str = "") -> bytes:
    """`document` is the file's identity. Raises UserError if `load` would refuse the result."""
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
    """Of a file that opens. One from before format 3 is known by its content."""
    with suppress(*DAMAGE, OSError):
        if document := msgspec.json.decode(read_settings(path), type=_Settings).document:
            return document
    return files.digest(path).hex()


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most_bytes: int) -> IO[bytes]:
    """Only the usual compression is read, since `zipfile` unpacks the other kinds with no limit on memory."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it has an unusual kind of compression")
    if member.file_size > most_bytes:
        raise ValueError("it is larger than any workspace can be")
    return archive.open(member)


def _settings_in(archive: zipfile.ZipFile) -> bytes:
    with open_member(archive, archive.getinfo(SETTINGS), MOST_SETTINGS_BYTES) as member:
        return member.read(MOST_SETTINGS_BYTES)


def read_settings(path: Path) -> bytes:
    """Without the rows. A damaged file raises one of `DAMAGE`."""
    with zipfile.ZipFile(path) as archive:
        return _settings_in(archive)


def as_hand_in(archive: zipfile.ZipFile, name: str) -> HandIn:
    """What a student wrote in a workspace. Its tables are not read. A damaged file raises one of `DAMAGE`."""
    settings = _upgraded(_settings_in(archive), name)
    unread = {Cells: Cells((), (), ()), HandIns: HandIns(())}
    w = msgspec.convert(settings.workspace, Workspace, dec_hook=lambda kind, _member: unread[kind])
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
    return f"is damaged, or is not a CycleSwap workspace ({str(error).strip(chr(34))[:150]})."


def load(path: Path, progress: Progress = silent) -> Workspace:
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
                return _converted(stored, members)
        except (*DAMAGE, OSError) as error:
            raise UserError(
                f"“{path.name}” {damage_text(error)}", "The file was left as it is. Try another copy of it."
            ) from error


def _read_hand_ins(archive: zipfile.ZipFile, progress: Progress) -> HandIns:
    info, decoder, files = archive.getinfo(HAND_INS), msgspec.json.Decoder(HandIn), []
    with open_member(archive, info, MOST_ROWS_BYTES) as member:
        for line in member:
            progress("Opening", member.tell() / info.file_size)
            files.append(decoder.decode(line))
    return HandIns(files)


def _read_cells(archive: zipfile.ZipFile, name: str, progress: Progress) -> Cells:
    decoder = msgspec.json.Decoder(tuple[int, list[str]])
    with open_member(archive, archive.getinfo(name), MOST_ROWS_BYTES) as member:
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
