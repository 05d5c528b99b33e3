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
BLOCK_TAGS = "br|p|div|li|ul|ol|dl|dt|dd|tr|td|th|table|tbody|thead|h[1-6]|hr|blockquote|pre|section|img"
INLINE_TAGS = "a|b|i|u|s|em|strong|span|font|small|big|sub|sup|code|center|strike|mark|html|head|body|o:p"
# Attributes must have a value, so that "a<b and c>d" is no tag.
ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*|\s*/?)>"
BREAKS = re.compile(rf"(?:</?(?:{BLOCK_TAGS}){ATTRIBUTES}\s*)+", re.IGNORECASE)
UNSEEN = re.compile(
    rf"</?(?:{INLINE_TAGS}){ATTRIBUTES}|<!--[^<>]*-->|<(script|style)\b[^<>]*>[^<]*</\1>", re.IGNORECASE
)
# The semicolon is required, so that "cut&copy" stays as it is.
ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W\d_{UNSPACED}]+")


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in KNOWN["missing"]


def plain_texts(texts: Sequence[str]) -> list[str]:
    """Texts without HTML tags, entities, no-break spaces or padding."""
    return [
        _plain(text)
        if "<" in text or "&" in text or "\xa0" in text or "\r" in text or text[:1] == "'"
        else text.strip()
        for text in texts
    ]


def _plain(text: str) -> str:
    text = unescaped(text)
    if "<" in text:
        text = BREAKS.sub("\n", UNSEEN.sub("", text))
    text = ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n").strip()


def tidy(label: str) -> str:
    """A name or a category without padding, and with its accents in one form."""
    return " ".join(unicodedata.normalize("NFC", label).replace("\u200b", "").replace("\ufeff", "").split())


def words_of(text: str) -> list[str]:
    """Roughly the words at the start of a text. A code or link is one, as are two Chinese characters."""
    text = text[:300].lower()
    return text.split() if text.isascii() and " " not in text else WORD.findall(text)


def category_key(label: str) -> str:
    """Capitals, full-width letters and a full stop after a word make no new category."""
    key = unicodedata.normalize("NFKC", label).casefold()
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def categories(cells: Sequence[str], counts: Sequence[int], doing: str, progress: Progress) -> list[str]:
    """Each cell's category: the commonest of the spellings that share a key."""
    labels = [tidy(cell) for cell in paced(cells, doing, progress)]
    totals: dict[str, int] = {}
    best: dict[str, str] = {}
    for label, count in zip(paced(labels, doing, progress), counts, strict=True):
        total = totals[label] = totals.get(label, 0) + count
        if total > totals[best.setdefault(key := category_key(label), label)]:
            best[key] = label
    return [best[category_key(label)] for label in paced(labels, doing, progress)]
