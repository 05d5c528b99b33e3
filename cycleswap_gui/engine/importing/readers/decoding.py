"""From bytes to text. chardet names the encoding, and the user can overrule it."""

import codecs
import io
import re
from collections.abc import Iterator

import chardet

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.readers.files import BLOCK, READING, not_a_table
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, chunks

DETECTED = {
    "ascii": "English letters only (ASCII)",
    "utf-8": "Unicode (UTF-8)",
    "utf-8-sig": "Unicode (UTF-8 with BOM)",
    "cp1252": "Western European (Windows-1252)",
    "gb18030": "Simplified Chinese (GBK)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1254": "Turkish (Windows-1254)",
    "utf-16": "Unicode (UTF-16)",
    "utf-16-le": "Unicode (UTF-16 without BOM)",
}
"""The encodings that chardet chooses among: Python's name for each, and its name on screen."""
ENCODINGS = DETECTED | {
    "cp1250": "Central European (Windows-1250)",
    "cp874": "Thai (Windows-874)",
    "mac-roman": "Western European (old Mac)",
}
"""Those that the user can choose. chardet is not offered the last three: it mistakes Western files for them."""

BYTE_ORDER_MARK = "\ufeff"
REPLACEMENT_CHARACTER = "\ufffd"
"""What Python puts in place of bytes that an encoding cannot read."""
EXCERPT_SIZE = 4 * BLOCK
"""How many bytes or characters of a file the guesses about it are made from."""
DETECTION_BYTES = 3 * BLOCK
"""The most that chardet examines."""
SAMPLE_LINES = 50
SAMPLE_CELLS = 3
"""A sample of an encoding shows this many different cells, from the first `SAMPLE_LINES` lines that are not ASCII."""
AROUND_NON_ASCII = re.compile(r"[!-~]{0,6}[^\0-\x7f\ufeff].{0,6}")
"""A character that is not ASCII, with up to six others on each side."""


class TextFile:
    """The bytes of a text file, which are decoded a block at a time.

    Parameters
    ----------
    content : the whole file.
    encoding : Python's name for its encoding, or None to let chardet guess.
    progress : called for each block; it raises if the user cancels.

    Attributes
    ----------
    encoding : the one that was given or guessed.
    start : the first lines, from which the separator and the kind of file are guessed.
    samples : for each encoding that could be right, how it shows a few cells. A few Chinese cells in an
        English file are too little for chardet, but a person sees at once which sample is right. It is empty
        if the file is valid UTF-8, as all ASCII is. Text in another encoding is that only by rare chance (GBK
        is, if its only Chinese character is 元), and the user can still choose the encoding from the list.
    """

    def __init__(self, content: bytes, encoding: str | None, progress: Progress) -> None:
        self.content = content
        self._progress = progress
        self._encoding_is_guessed = not encoding
        self._unreadable_characters = 0
        excerpt = _non_ascii_excerpt(content, progress)
        encoding = encoding or _detected_encoding(excerpt)
        if not encoding:
            raise not_a_table()
        self.encoding = encoding
        self.start = lines_of(next(self.blocks(EXCERPT_SIZE), ""))
        self.samples: dict[str, str] = {}
        if not excerpt.isascii() and not _is_valid_utf_8(content, progress):
            self.samples = _samples(excerpt, encoding)

    def blocks(self, size: int = BLOCK) -> Iterator[str]:
        """Yield the text in pieces of about `size` characters, without a byte-order mark.

        Each piece ends where a line does, unless that line is too long for a row.
        """
        raw = io.BytesIO(self.content)
        self._unreadable_characters = 0
        try:
            stream = io.TextIOWrapper(raw, self.encoding, errors="replace", newline="")
            if stream.read(1) != BYTE_ORDER_MARK:
                stream.seek(0)
            while block := stream.read(size) + stream.readline(limits.ROW_CHARACTERS + 1):
                self._progress(READING, raw.tell() / len(self.content))
                self._unreadable_characters += block.count(REPLACEMENT_CHARACTER)
                yield block
        except (LookupError, UnicodeError) as error:
            raise _cannot_read(self.encoding) from error

    def notes(self) -> list[str]:
        """Return what the user should know about the encoding. Call this after `blocks` has reached the end."""
        advice = "If some letters look wrong, choose another encoding."
        if self._unreadable_characters:
            count = self._unreadable_characters
            return [f"Characters that could not be read are shown as � ({count:,} in all). {advice}"]
        if self._encoding_is_guessed and self.samples and not self.encoding.startswith("utf"):
            return [f"The text was read as {ENCODINGS[self.encoding]}. {advice}"]
        return []


def decoded(content: bytes, encoding: str | None) -> str | None:
    """Return a short file's whole text, or None if its bytes are not text. With no `encoding`, chardet guesses."""
    encoding = encoding or _detected_encoding(content)
    if not encoding:
        return None
    try:
        return content.decode(encoding, "replace").removeprefix(BYTE_ORDER_MARK)
    except LookupError as error:
        raise _cannot_read(encoding) from error


def lines_of(block: str) -> list[str]:
    r"""Split text into lines, which keep their endings. Unlike `splitlines`, only \n, \r and \r\n end a line."""
    return io.StringIO(block, newline="").readlines()


def _detected_encoding(content: bytes) -> str | None:
    """Return chardet's choice among the `DETECTED` encodings, or None if the bytes are not text."""
    result = chardet.detect(
        content, include_encodings=DETECTED, max_bytes=DETECTION_BYTES, compat_names=False
    )
    return result["encoding"]


def _cannot_read(encoding: str) -> UserError:
    """Return the error for an encoding that Python does not know, or that cannot decode the file at all."""
    return UserError(
        f"The file cannot be read as {ENCODINGS.get(encoding, encoding)}.", "Choose another encoding."
    )


def _non_ascii_excerpt(content: bytes, progress: Progress) -> bytes:
    """Return the part of a file that shows its encoding: from its first block that is not all ASCII.

    ASCII looks the same in nearly all encodings, and chardet on the whole of a large file would stop the window.
    A file that is all ASCII gives its start.
    """
    for block in chunks(len(content), BLOCK, READING, progress):
        if not content[block].isascii():
            return content[block.start : block.start + EXCERPT_SIZE]
    return content[:EXCERPT_SIZE]


def _is_valid_utf_8(content: bytes, progress: Progress) -> bool:
    """Return whether every byte of a file can be decoded as UTF-8."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for block in chunks(len(content), BLOCK, READING, progress):
            decoder.decode(content[block], final=block.stop == len(content))
    except UnicodeDecodeError:
        return False
    return True


def _samples(excerpt: bytes, used_encoding: str) -> dict[str, str]:
    """Return how each encoding shows the first few cells of `excerpt` that are not plain ASCII.

    An encoding that cannot read those cells is left out, unless it is the one in use. UTF-16 gets no samples,
    because its bytes cannot be split into cells at ASCII separators.
    """
    if "utf-16" in used_encoding:
        return {}
    lines = [line for line in excerpt.splitlines() if not line.isascii()][:SAMPLE_LINES]
    cells = [cell for cell in re.split(rb'[,;\t\n"]', b"\n".join(lines)) if not cell.isascii()]
    shown_cells = list(dict.fromkeys(cells))[:SAMPLE_CELLS]
    samples = {}
    for encoding in ENCODINGS:
        if "utf-16" in encoding:
            continue
        texts = [cell.decode(encoding, "replace") for cell in shown_cells]
        is_readable = REPLACEMENT_CHARACTER not in "".join(texts)
        pieces = [match[0] for match in map(AROUND_NON_ASCII.search, texts) if match]
        if pieces and (is_readable or encoding == used_encoding):
            samples[encoding] = " · ".join(pieces)
    return samples
