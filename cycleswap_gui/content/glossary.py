"""A short explanation of each term of art, in English and in Simplified Chinese. Tooltips and Help both read this."""

import re
import tomllib
from functools import cache, lru_cache
from typing import NamedTuple

from cycleswap_gui import assets

TRANSLATED = "The Chinese is model-translated. 中文由模型翻译，可能有误。"


class Entry(NamedTuple):
    """One term of the glossary, in both languages."""

    term: str
    """With its other forms, as in "Leak / Leakage"."""
    explanation: str
    chinese_term: str
    chinese_explanation: str

    def shown(self, chinese: bool) -> list[tuple[str, str]]:
        """Return the (term, explanation) lines to show: the English one, and the Chinese one if it is wanted."""
        lines = [(self.term, self.explanation)]
        if chinese:
            lines.append((self.chinese_term, self.chinese_explanation))
        return lines


@cache
def terms() -> list[Entry]:
    """Return every entry in `resources/glossary/`, in alphabetical order."""
    entries = []
    for file in assets.resource("glossary").iterdir():
        for term, words in tomllib.loads(file.read_text(encoding="utf-8")).items():
            entries.append(Entry(term, *words))
    return sorted(entries, key=lambda entry: entry.term.lower())


@cache
def _finder() -> tuple[re.Pattern[str], dict[str, Entry]]:
    """Return a pattern that finds any form of a term, also in the plural, and the entry of each form.

    Longer forms come first in the pattern, so that a phrase is found before a term that it starts with.
    """
    forms = {form: entry for entry in terms() for form in entry.term.lower().split(" / ")}
    options = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)({options})(?:e?s)?(?!\w)"), forms


@lru_cache(maxsize=256)
def used_in(text: str) -> tuple[Entry, ...]:
    """Return the entries of the terms in a text, once each and in the text's order."""
    pattern, forms = _finder()
    return tuple(dict.fromkeys(forms[form] for form in pattern.findall(text.lower())))
