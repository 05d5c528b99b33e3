"""Makes the Chinese in a PDF from Qt searchable.

A font draws 小 and the dictionary's radical ⼩ with one glyph. Qt tells a PDF reader that a glyph stands for the first
character that has it, which is the radical. So a search for the name 王小明 would find nothing.
"""

import re

from PySide6.QtGui import QFont, QFontDatabase, QRawFont

from cycleswap_gui.assets import CHINESE_FONTS

RADICALS = "".join(map(chr, range(0x2E80, 0x2FD6)))
"""Unicode's blocks "CJK Radicals Supplement" and "Kangxi Radicals"."""
_CHINESE_CHARACTER = re.compile("[\u4e00-\u9fff]")
_CHARACTERS_OF_GLYPHS = re.compile(rb"beginbfrange\n.*?endbfrange", re.DOTALL)
"""A part of a font's ToUnicode table, in which Qt writes each character as its code, such as <2F29>."""


def searchable(pdf: bytes, text: str) -> bytes:
    """Return the PDF with each radical in its ToUnicode tables replaced by the character of `text` that looks the same.

    Every code keeps its length, so the offsets in the file stay true.
    """
    characters = "".join(set(_CHINESE_CHARACTER.findall(text)))
    if not characters:
        return pdf
    font = QRawFont.fromFont(QFont(CHINESE_FONTS), QFontDatabase.WritingSystem.SimplifiedChinese)
    character_of_glyph = dict(zip(font.glyphIndexesForString(characters), characters, strict=False))
    character_of_glyph.pop(0, None)  # the box for a character that the font lacks
    corrections = {
        _code(radical): _code(character_of_glyph[glyph])
        for radical, glyph in zip(RADICALS, font.glyphIndexesForString(RADICALS), strict=False)
        if glyph in character_of_glyph
    }

    def corrected(table: re.Match[bytes]) -> bytes:
        return re.sub(rb"<\w{4}>", lambda code: corrections.get(code[0], code[0]), table[0])

    return _CHARACTERS_OF_GLYPHS.sub(corrected, pdf)


def _code(character: str) -> bytes:
    return f"<{ord(character):04X}>".encode()
