"""From bytes to text. chardet names the encoding, and a person can overrule it by looking at a few cells."""

import io
import re
from collections.abc import Iterator
from itertools import filterfalse

import chardet

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.readers.files import BLOCK, READING, not_a_table
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, chunks

NOT_ASCII = re.compile(r"[!-~]{0,6}[^\0-\x7f\ufeff].{0,6}")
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
# chardet takes Western files with few accents for these, so they can only be chosen.
ENCODINGS = DETECTED | {
    "cp1250": "Central European (Windows-1250)",
    "cp874": "Thai (Windows-874)",
    "mac-roman": "Western European (old Mac)",
}


def _detected(content: bytes) -> str | None:
    return chardet.detect(content, include_encodings=DETECTED, max_bytes=3 * BLOCK, compat_names=False)[
        "encoding"
    ]


def _cannot_read(encoding: str) -> UserError:
    return UserError(
        f"The file cannot be read as {ENCODINGS.get(encoding, encoding)}.", "Choose another encoding."
    )


def decoded(content: bytes, encoding: str | None) -> str | None:
    """A short file's text, in the encoding that is given or found. None if it is no text."""
    if not (encoding := encoding or _detected(content)):
        return None
    try:
        return content.decode(encoding, "replace").removeprefix("\ufeff")
    except LookupError as error:
        raise _cannot_read(encoding) from error


class TextFile:
    def __init__(self, content: bytes, encoding: str | None, progress: Progress) -> None:
        self.content, self._progress, self._guessed, self._damaged = content, progress, not encoding, 0
        # A call on the whole of a large file would stop the window, and a start in ASCII says nothing.
        parts = chunks(len(content), BLOCK, READING, progress)
        first = next((part.start for part in parts if not content[part].isascii()), 0)
        evidence = content[first : first + 4 * BLOCK]
        self.encoding = encoding or _detected(evidence) or ""
        if not self.encoding:
            raise not_a_table()
        self.start = lines_of(next(self.blocks(4 * BLOCK), ""))
        """The first lines, which guesses are made from."""
        self.samples = dict(_samples(evidence, self.encoding))

    def blocks(self, size: int = BLOCK) -> Iterator[str]:
        """The text in pieces that end where a line does, unless the line is too long for a row."""
        raw, self._damaged = io.BytesIO(self.content), 0
        try:
            stream = io.TextIOWrapper(raw, self.encoding, errors="replace", newline="")
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            while block := stream.read(size) + stream.readline(limits.ROW_CHARACTERS + 1):
                self._progress(READING, raw.tell() / len(self.content))
                self._damaged += block.count("\ufffd")
                yield block
        except (LookupError, UnicodeError) as error:
            raise _cannot_read(self.encoding) from error

    def notes(self) -> list[str]:
        """What the user should know once the text has been read."""
        advice = "If some letters look wrong, choose another encoding."
        if self._damaged:
            return [f"Characters that could not be read are shown as � ({self._damaged:,} in all). {advice}"]
        if self._guessed and self.samples and not self.encoding.startswith("utf"):
            return [f"The text was read as {ENCODINGS[self.encoding]}. {advice}"]
        return []


def lines_of(block: str) -> list[str]:
    """Unlike `splitlines`, this ends a line only where CSV and JSON do."""
    return io.StringIO(block, newline="").readlines()


def _samples(content: bytes, used: str) -> Iterator[tuple[str, str]]:
    """Each encoding that can read the first few cells that are not plain ASCII, and how it shows them."""
    lines = b"\n".join([line for line in content.splitlines() if not line.isascii()][:50])
    cells = list(dict.fromkeys(filterfalse(bytes.isascii, re.split(rb'[,;\t\n"]', lines))))[:3]
    for encoding in ENCODINGS if "utf-16" not in used else ():
        texts = [cell.decode(encoding, "replace") for cell in cells]
        found = [match[0] for text in texts if (match := NOT_ASCII.search(text))]
        if found and "utf-16" not in encoding and (encoding == used or "\ufffd" not in "".join(texts)):
            yield encoding, " · ".join(found)
