"""A file's bytes, unpacked and inside the limits, or the reason why they are no table."""

import gzip
import io
import re
import zlib
from pathlib import Path

from cycleswap_gui import limits
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.progress import Progress

READING = "Reading the file"
BLOCK = 1 << 17
SAVE_AS_CSV = "Open it in a spreadsheet program, save it as “CSV UTF-8”, and open that file."
EXPORT = "Export it as CSV from the program that made it, and open that file."
OTHER_FORMATS = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|meta|table|\?xml)\b": ("a web page or XML", SAVE_AS_CSV),
    rb"\$FL[23]@": ("SPSS data", "In SPSS, choose File > Export > CSV Data."),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS data", EXPORT),
    rb"PAR1\x15|ARROW1\x00|SQLite format 3|RD[AX][23]\n|X\n\x00\x00": ("Parquet, SQLite or R data", EXPORT),
    rb"%PDF-|\{\\rtf": ("a document", "Copy its table into a spreadsheet, and save that as CSV."),
}


def content_of(origin: Path | bytes, progress: Progress) -> bytes:
    progress(READING, 0.0)
    if isinstance(origin, Path):
        with file_errors("open", origin), origin.open("rb") as file:
            check_bytes(size := origin.stat().st_size)
            origin = file.read(size or limits.BYTES + 1)  # a pipe has no size
    check_bytes(len(origin))
    content = _gunzip(origin, progress) if origin.startswith(b"\x1f\x8b") else origin
    for signature, (what, remedy) in OTHER_FORMATS.items():
        if re.match(signature, content[:1000]):
            raise UserError(f"This file contains {what}, which CycleSwap cannot open.", remedy)
    return content


def _gunzip(packed: bytes, progress: Progress) -> bytes:
    source, content = io.BytesIO(packed), io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=source) as stream:
            while content.write(stream.read(BLOCK)):
                progress("Unpacking the file", source.tell() / len(packed))
                check_bytes(content.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise damaged("compressed (.gz) file") from error
    return content.getvalue()


def check_bytes(count: int) -> None:
    if count > limits.BYTES:
        raise past_limit(f"{limits.BYTES / 1e6:,g} MB of data")


def past_limit(limit: str) -> UserError:
    return UserError(
        f"The table has more than {limit}, which is the limit.",
        "Save a copy with only the rows and columns that you need, and open that.",
    )


def no_rows() -> UserError:
    return UserError(
        "The table is empty: it has no rows of data.",
        "Put the names of the columns in the first row, and the data below it.",
    )


def not_a_table() -> UserError:
    return UserError(
        "This file is not a table.", "Choose a CSV, Excel, ODS, JSON or Stata file, or an encoding."
    )


def damaged(what: str) -> UserError:
    return UserError(f"This {what} is damaged or not complete.", "Download or save it again.")
