"""A short explanation of each term of art, in English and in Simplified Chinese. Tooltips and Help both read this."""

import re
import tomllib
from functools import cache, lru_cache
from typing import NamedTuple

from cycleswap_gui import assets

TRANSLATED = "The Chinese is model-translated. 中文由模型翻译，可能有误。"


class Entry(NamedTuple):
    term: str
    """With its other forms, as in "Leak / Leakage"."""
    explanation: str
    chinese_term: str
    chinese_explanation: str

    def shown(self, chinese: bool) -> list[tuple[str, str]]:
        return [(self.term, self.explanation), (self.chinese_term, self.chinese_explanation)][: 1 + chinese]


@cache
def terms() -> list[Entry]:
    files = (
        tomllib.loads(file.read_text(encoding="utf-8")) for file in assets.resource("glossary").iterdir()
    )
    found = [Entry(term, *words) for file in files for term, words in file.items()]
    return sorted(found, key=lambda entry: entry.term.lower())


@cache
def _finder() -> tuple[re.Pattern[str], dict[str, Entry]]:
    forms = {form: entry for entry in terms() for form in entry.term.lower().split(" / ")}
    options = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)({options})(?:e?s)?(?!\w)"), forms


@lru_cache(maxsize=256)
def used_in(text: str) -> tuple[Entry, ...]:
    """In the text's order."""
    pattern, forms = _finder()
    return tuple(dict.fromkeys(forms[form] for form in pattern.findall(text.lower())))
