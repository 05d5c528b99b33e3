"""Traits of a text's form, and how each is taken out. Saved fixes depend on these rules, so they must not change."""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import regex

from cycleswap_gui.engine.language.text import Span, lower, plain
from cycleswap_gui.workspace.leakage import Fix

LONGER = "longer"
"""The trait of having more characters than the fix's `limit`."""


class Trait(NamedTuple):
    words: str
    """They follow "texts have"."""
    pattern: regex.Pattern
    remove: Callable[[str], str]


def _spaced(text: str) -> str:
    return regex.sub(r" (?=[.,!?;:，。！？])", "", " ".join(text.split()))


def _trait(words: str, pattern: str, remove: Callable[[str], str] | str) -> Trait:
    """`remove` is a function, or what takes the place of each match."""
    found = regex.compile(pattern)
    return Trait(words, found, remove if callable(remove) else lambda text: found.sub(remove, text))


TRAITS = {
    "capital": _trait("capital letters", r"\p{Lu}", lower),
    "first_capital": _trait("a capital letter at the start", r"\A\p{Lu}", lower),
    "later_capital": _trait("capital letters after the start", r"(?<=.)\p{Lu}", lower),
    "small_word": _trait("words that start with a small letter", r"(?<![\w'’])\p{Ll}", lower),
    "two_spaces": _trait("two spaces in a row", "  ", _spaced),
    "line_break": _trait("line breaks", r"[\r\n]", _spaced),
    "other_space": _trait("tabs or special spaces", r"[^\S \r\n]", _spaced),
    "space_before": _trait("a space before punctuation", r" [.,!?;:，。！？]", _spaced),
    "no_space_after": _trait("no space after punctuation", r"[.,!?](?=[A-Za-z]{2})", r"\g<0> "),
    "closing_dots": _trait("“...” at the end", r"(?:\.\.\.|…)\s*\Z", ""),
    "closing_mark": _trait("punctuation at the end", r"(?<!\p{P})\p{P}++\s*+\Z", ""),
}  # fmt: skip


def trait_of(name: str, limit: int) -> Trait:
    """A name that is not in TRAITS is a character. A curly or wide one becomes plain, and a plain one goes."""
    if name == LONGER:
        return _trait(f"more than {limit:,} characters", rf"(?s)\A.{{{limit}}}\K.+", "")
    if name in TRAITS:
        return TRAITS[name]
    sign = regex.escape(name)

    def remove(text: str) -> str:
        if plain(name) != name or name == "'":
            return text.replace(name, plain(name) * (name != "'"))
        return regex.sub(rf" ?(?:{sign} ?)+", " ", text).strip()

    words = unicodedata.name(name[:1] or " ", "sign").lower()
    return Trait(
        f"the {words} ({name})" if len(words) < 30 else f"the sign {name}", regex.compile(sign), remove
    )


class Tidier:
    def __init__(self, fix: Fix) -> None:
        self._traits = [trait_of(name, fix.limit) for name in fix.traits]

    def spans(self, text: str) -> list[Span]:
        """Where the first trait shows."""
        return [found.span() for trait in self._traits[:1] for found in trait.pattern.finditer(text)]

    def without(self, text: str) -> str:
        for trait in self._traits:
            text = trait.remove(text)
        return text
