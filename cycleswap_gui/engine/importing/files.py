"""From a path to bytes, and from bytes to text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import charset_normalizer

from cycleswap_gui import limits
from cycleswap_gui.engine.importing import refusals
from cycleswap_gui.engine.importing.options import ENCODINGS
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.progress import Progress, chunks, silent

READING = "Reading the file"
BLOCK = 1 << 16
FEW_LINES = 10
"""The start that guesses are made from holds this many lines, even if the first texts are very long."""
LONGEST_ROW = 5_000_000
GUESSED_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
GAP = re.compile(rb"[\x00-\x2f]")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
DOCUMENT = re.compile(r"\s*(%PDF-|\{\\rtf|<\?xml|<!doctype|<html|<table)", re.IGNORECASE)


def read_file(path: Path, progress: Progress = silent) -> bytes:
    progress(READING, 0.0)
    with file_errors("open", path), path.open("rb") as file:
        size = path.stat().st_size
        refusals.check_bytes(size)
        # A pipe has no size to ask for.
        content = file.read(size or limits.BYTES + 1)
    refusals.check_bytes(len(content))
    return content


def unpacked(stream: IO[bytes] | gzip.GzipFile, progress: Progress, before: int = 0) -> Iterator[bytes]:
    """A compressed stream in blocks. The size that it declares may be false, so bytes are counted."""
    while block := stream.read(4 * BLOCK):
        progress("Unpacking the file", 0.0)
        before += len(block)
        refusals.check_bytes(before)
        yield block


def gunzip(content: bytes, progress: Progress) -> bytes:
    try:
        return b"".join(unpacked(gzip.GzipFile(fileobj=io.BytesIO(content)), progress))
    except (OSError, EOFError, zlib.error) as error:
        raise refusals.damaged("packed (.gz) file") from error


class Text:
    """A file's bytes as text in which every line ends in "\\n"."""

    def __init__(self, content: bytes, encoding: str | None, progress: Progress) -> None:
        self._content = content
        self._progress = progress
        self._guessed = encoding is None
        self._damaged = 0
        self.encoding = encoding or _guess_encoding(content, progress)
        stream = self._open()[1]
        self.start = stream.read(BLOCK)
        while (
            self.start.count("\n") < FEW_LINES
            and len(self.start) < 16 * BLOCK
            and (more := stream.read(BLOCK))
        ):
            self.start += more
        if DOCUMENT.match(self.start) or len(CONTROL.findall(self.start)) > len(self.start) / 50:
            raise refusals.not_a_table() if self._guessed else self._wrong_encoding()

    def blocks(self) -> Iterator[str]:
        """The text in pieces that end where a line ends, with progress reported before each."""
        raw, stream = self._open()
        self._damaged = 0
        try:
            while block := stream.read(BLOCK):
                self._progress(READING, raw.tell() / len(self._content))
                block += stream.readline(LONGEST_ROW)
                if "\ufffd" in block:
                    self._damaged += block.count("\ufffd")
                yield block
        except UnicodeError as error:
            raise self._wrong_encoding() from error

    def notes(self) -> list[str]:
        """What the user should know once the text has been read."""
        advice = "If some letters look wrong, choose another encoding."
        if self._damaged:
            return [f"Characters that could not be read are shown as � ({self._damaged:,} in all). {advice}"]
        if self._guessed and not self.encoding.startswith("utf"):
            return [f"The text was read as {ENCODINGS[self.encoding]}. {advice}"]
        return []

    def _open(self) -> tuple[io.BytesIO, io.TextIOWrapper]:
        raw = io.BytesIO(self._content)
        try:
            stream = io.TextIOWrapper(raw, self.encoding, errors="replace")
            if stream.read(1) != "\ufeff":
                stream.seek(0)
        except (LookupError, UnicodeError) as error:
            raise self._wrong_encoding() from error
        return raw, stream

    def _wrong_encoding(self) -> UserError:
        label = ENCODINGS.get(self.encoding, self.encoding)
        return UserError(f"The file cannot be read as {label}.", "Choose another encoding.")


def _guess_encoding(content: bytes, progress: Progress) -> str:
    """Judged on the first blocks that are not plain ASCII, since all the encodings agree on the others."""
    sample = bytearray()
    end = 0
    for part in chunks(len(content), BLOCK, READING, progress):
        # An even place beside a space or comma lies between two characters in each of the encodings.
        gap = GAP.search(content, part.stop, part.stop + BLOCK)
        start, end = end, gap.end() // 2 * 2 if gap else part.stop + BLOCK
        if not (block := content[start:end]).isascii():
            sample += block
            if len(sample) > 2 * BLOCK:
                break
    matches = charset_normalizer.from_bytes(
        sample or content[:BLOCK], cp_isolation=GUESSED_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    # Tables are full of symbols, which the ranking holds against UTF-8; no other text fits it by chance.
    ranked = [encoding for match in matches for encoding in match.could_be_from_charset]
    return min(ranked, key="utf_8".__ne__, default="utf_8")
