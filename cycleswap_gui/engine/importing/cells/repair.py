"""Text that an earlier program has damaged. ftfy repairs it; here we only decide which repair a cell needs."""

import re

import ftfy
from ftfy.fixes import decode_escapes, fix_surrogates

# Read in the wrong encoding, one character becomes several from the Latin, Greek or Cyrillic tables. Looking for
# those first is many times as fast as asking ftfy about every cell with a curly quote.
_MISREAD = re.compile(r"[\x80-\u04ff\u2000-\u25ff][\x80-\u04ff\u2000-\u25ff\ufffd]|[\x80-\x9f]|[ÂÃ] ")
_BYTES = re.compile(r"""b(['"])((?:[ -\[\]-~]|\\[nrt'"\\]|\\x[0-9a-f]{2})*?)\1""")
_ESCAPE = re.compile(
    r"""\\(?:n(?!u\b|eq\b|abla)|[rt](?![a-z])|['"\\]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})"""
)
r"""As Python and JSON write a character. LaTeX's \nu and \times are not taken for one."""
_WINDOWS_PATH = re.compile(r"\b[A-Za-z]:\\")


def may_be_damaged(cell: str) -> bool:
    return "\\" in cell or cell[:2] in ("b'", 'b"') or not cell.isascii()


def repaired(cell: str) -> str:
    r"""Undoes three kinds of damage: b'Great', a spelled-out \n or \u2019, and donâ€™t."""
    if as_bytes := _BYTES.fullmatch(cell.strip()):
        cell = decode_escapes(as_bytes[2]).encode("latin-1", "replace").decode("utf-8", "replace")
    elif _is_escaped(cell):
        cell = fix_surrogates(decode_escapes(cell))
    return ftfy.fix_encoding(cell) if _MISREAD.search(cell) else cell


def _is_escaped(cell: str) -> bool:
    """Does every backslash start an escape? A path or a formula has others."""
    return "\\" in cell and "\\" not in _ESCAPE.sub("", cell) and not _WINDOWS_PATH.search(cell)
