"""Cells that hold words: texts without their HTML, and categories with one spelling each."""

import html
import re
import tomllib
import unicodedata
from collections.abc import Sequence

from cycleswap_gui import assets
from cycleswap_gui.engine.language.text import UNSPACED
from cycleswap_gui.panel.spreadsheet import unescaped
from cycleswap_gui.progress import Progress, paced

KNOWN = tomllib.loads(assets.resource("importing.toml").read_text("utf-8"))
"""The words that the importer knows: signs for "missing", currencies, units, time zones and column names."""

BLOCK_TAGS = "br|p|div|li|ul|ol|dl|dt|dd|tr|td|th|table|tbody|thead|h[1-6]|hr|blockquote|pre|section|img"
INLINE_TAGS = "a|b|i|u|s|em|strong|span|font|small|big|sub|sup|code|center|strike|mark|html|head|body|o:p"
TAG_ENDING = r"(?:\s+[\w:-]+\s*=[^<>]*|\s*/?)>"
"""What follows a tag's name. An attribute must have a value, so that "a<b and c>d" is no tag."""
LINE_BREAKING_HTML = re.compile(rf"(?:</?(?:{BLOCK_TAGS}){TAG_ENDING}\s*)+", re.IGNORECASE)
INVISIBLE_HTML = re.compile(
    rf"</?(?:{INLINE_TAGS}){TAG_ENDING}|<!--[^<>]*-->|<(script|style)\b[^<>]*>[^<]*</\1>", re.IGNORECASE
)
ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
"""Such as "&amp;". The semicolon is required, so that "cut&copy" stays as it is."""
WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W\d_{UNSPACED}]+")
"""A run of letters, or up to two characters of a script that has no spaces."""
WORD_SAMPLE_CHARACTERS = 300
"""How much of a text `words_of` reads."""


def is_missing(cell: str) -> bool:
    """Return whether a cell is empty, or holds a sign for a missing number or date, such as "N/A" or "-"."""
    return cell.strip().lower() in KNOWN["missing"]


def plain_texts(texts: Sequence[str]) -> list[str]:
    """Return each of the `texts` without HTML tags, entities, no-break spaces or padding.

    Otherwise "br" and "amp" would be counted as words. Only known tags go, so "a < b" and "<3" stay. The
    apostrophe that protects an opening =, +, - or @ in a spreadsheet goes too.
    """
    plain = []
    for text in texts:
        # Most texts need none of the work, and these tests are much faster than the patterns.
        if "<" in text or "&" in text or "\xa0" in text or "\r" in text or text[:1] == "'":
            plain.append(_plain_text(text))
        else:
            plain.append(text.strip())
    return plain


def _plain_text(text: str) -> str:
    """Return one text without HTML, a protecting apostrophe or padding. Tags such as <br> become line breaks."""
    text = unescaped(text)
    if "<" in text:
        text = INVISIBLE_HTML.sub("", text)
        text = LINE_BREAKING_HTML.sub("\n", text)
    text = ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n").strip()


def tidy(label: str) -> str:
    """Return a name or a category with single spaces, no invisible characters, and its accents in one form (NFC)."""
    visible = unicodedata.normalize("NFC", label).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(visible.split())


def words_of(text: str) -> list[str]:
    """Return roughly the words at the start of a text, in lower case. This is for guesses, and not for features.

    A code or a link counts as one word, and so do two Chinese characters.
    """
    start = text[:WORD_SAMPLE_CHARACTERS].lower()
    if start.isascii() and " " not in start:
        return start.split()
    return WORD.findall(start)


def category_key(label: str) -> str:
    """Return the form that all spellings of one category share: "Yes", "yes.", "YES" and "Ｙｅｓ" all give "yes"."""
    key = unicodedata.normalize("NFKC", label).casefold()
    ends_with_full_stop_after_word = key.endswith(".") and key[-2:-1].isalpha()
    return key[:-1] if ends_with_full_stop_after_word else key


def categories(cells: Sequence[str], counts: Sequence[int], doing: str, progress: Progress) -> list[str]:
    """Return each cell's category: the commonest of the spellings that are the same but for case or a full stop.

    Parameters
    ----------
    cells : a column's different cells.
    counts : how many rows have each of them. Of equally common spellings, the earlier wins.
    doing : the words that `progress` shows.
    progress : called every few milliseconds; it raises if the user cancels.
    """
    labels = [tidy(cell) for cell in paced(cells, doing, progress)]
    totals: dict[str, int] = {}
    commonest: dict[str, str] = {}
    for label, count in zip(paced(labels, doing, progress), counts, strict=True):
        totals[label] = totals.get(label, 0) + count
        key = category_key(label)
        if key not in commonest or totals[label] > totals[commonest[key]]:
            commonest[key] = label
    return [commonest[category_key(label)] for label in paced(labels, doing, progress)]
