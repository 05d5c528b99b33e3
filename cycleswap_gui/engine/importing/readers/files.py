"""A file's bytes, unpacked and inside the limits, and the errors that say why a file gives no table."""

import gzip
import io
import re
import zlib
from pathlib import Path

from cycleswap_gui import limits
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.progress import Progress

READING = "Reading the file"
BLOCK = 128 * 1024
"""How many bytes or characters are handled between two reports of progress."""
GZIP_SIGNATURE = b"\x1f\x8b"
SIGNATURE_BYTES = 1000
"""How much of a file's start is compared with `OTHER_FORMATS`."""
SAVE_AS_CSV = "Open it in a spreadsheet program, save it as “CSV UTF-8”, and open that file."
EXPORT = "Export it as CSV from the program that made it, and open that file."
OTHER_FORMATS = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|meta|table|\?xml)\b": ("a web page or XML", SAVE_AS_CSV),
    rb"\$FL[23]@": ("SPSS data", "In SPSS, choose File > Export > CSV Data."),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS data", EXPORT),
    rb"PAR1\x15|ARROW1\x00|SQLite format 3|RD[AX][23]\n|X\n\x00\x00": ("Parquet, SQLite or R data", EXPORT),
    rb"%PDF-|\{\\rtf": ("a document", "Copy its table into a spreadsheet, and save that as CSV."),
}
"""The formats that have no reader: how such a file starts, what to call it, and how to get a table from it."""


def content_of(origin: Path | bytes, progress: Progress) -> bytes:
    """Return a file's bytes, unpacked if the file is compressed with gzip.

    Parameters
    ----------
    origin : the file's path, or its bytes if they have been read already.
    progress : called now and then; it raises if the user cancels.

    Raises
    ------
    UserError
        If the file cannot be opened, has more than `limits.BYTES` once unpacked, or is in a well-known
        format that has no reader, such as PDF or SPSS. The message then says how to get a table from it.
    """
    progress(READING, 0.0)
    content = _read_bytes(origin) if isinstance(origin, Path) else origin
    check_bytes(len(content))
    if content.startswith(GZIP_SIGNATURE):
        content = _gunzip(content, progress)
    for signature, (description, remedy) in OTHER_FORMATS.items():
        if re.match(signature, content[:SIGNATURE_BYTES]):
            raise UserError(f"This file contains {description}, which CycleSwap cannot open.", remedy)
    return content


def _read_bytes(path: Path) -> bytes:
    """Read a file, unless its size is over the limit. A pipe has no size, so it is read to just past the limit."""
    with file_errors("open", path), path.open("rb") as file:
        size = path.stat().st_size
        check_bytes(size)
        return file.read(size or limits.BYTES + 1)


def _gunzip(packed: bytes, progress: Progress) -> bytes:
    """Unpack gzip data a block at a time, so that a small file that unpacks to a huge one stops at the limit."""
    source = io.BytesIO(packed)
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=source) as stream:
            while block := stream.read(BLOCK):
                content.write(block)
                progress("Unpacking the file", source.tell() / len(packed))
                check_bytes(content.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise damaged("compressed (.gz) file") from error
    return content.getvalue()


def check_bytes(count: int) -> None:
    """Raise a `UserError` if `count` bytes are more than a table may have."""
    if count > limits.BYTES:
        raise past_limit(f"{limits.BYTES / 1e6:,g} MB of data")


def past_limit(limit: str) -> UserError:
    """Return the error for a table that is too large. `limit` is in words, such as "1,000 columns"."""
    return UserError(
        f"The table has more than {limit}, which is the limit.",
        "Save a copy with only the rows and columns that you need, and open that.",
    )


def no_rows() -> UserError:
    """Return the error for a file that is empty or has only a header."""
    return UserError(
        "The table is empty: it has no rows of data.",
        "Put the names of the columns in the first row, and the data below it.",
    )


def not_a_table() -> UserError:
    """Return the error for a file that no reader recognises."""
    return UserError(
        "This file is not a table.", "Choose a CSV, Excel, ODS, JSON or Stata file, or an encoding."
    )


def damaged(kind_of_file: str) -> UserError:
    """Return the error for a file that breaks its own format. `kind_of_file` is a noun, such as "workbook"."""
    return UserError(f"This {kind_of_file} is damaged or not complete.", "Download or save it again.")
