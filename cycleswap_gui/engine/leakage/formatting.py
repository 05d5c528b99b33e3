"""Traits of a text's format, such as capital letters or double spaces, and how each is taken out.

Saved fixes depend on these rules, so they must not change. Exported notebooks copy `Tidier`.
"""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import regex

from cycleswap_gui.engine.language.text import Span, lower, plain
from cycleswap_gui.workspace.leakage import Fix

# The trait of having more characters than the fix's `limit`.
LONGER = "longer"
# A character's Unicode name is shown only if it is shorter than this.
LONGEST_SIGN_NAME = 30


class FormatTrait(NamedTuple):
    """Something in a text's format: its description, the pattern that finds it, and how to remove it."""

    # It completes the words "texts have …".
    description: str
    pattern: regex.Pattern
    remove: Callable[[str], str]


def _with_usual_spaces(text: str) -> str:
    """Return the text on one line, with single spaces and none before punctuation."""
    return regex.sub(r" (?=[.,!?;:，。！？])", "", " ".join(text.split()))


def _trait(description: str, pattern: str, remove: Callable[[str], str] | str) -> FormatTrait:
    """Make a trait. `remove` is a function of the whole text, or the replacement for each match."""
    compiled = regex.compile(pattern)
    if callable(remove):
        return FormatTrait(description, compiled, remove)
    return FormatTrait(description, compiled, lambda text: compiled.sub(remove, text))


TRAITS = {
    "capital": _trait("capital letters", r"\p{Lu}", lower),
    "first_capital": _trait("a capital letter at the start", r"\A\p{Lu}", lower),
    "later_capital": _trait("capital letters after the start", r"(?<=.)\p{Lu}", lower),
    "small_word": _trait("words that start with a small letter", r"(?<![\w'’])\p{Ll}", lower),
    "two_spaces": _trait("two spaces in a row", "  ", _with_usual_spaces),
    "line_break": _trait("line breaks", r"[\r\n]", _with_usual_spaces),
    "other_space": _trait("tabs or special spaces", r"[^\S \r\n]", _with_usual_spaces),
    "space_before": _trait("a space before punctuation", r" [.,!?;:，。！？]", _with_usual_spaces),
    "no_space_after": _trait("no space after punctuation", r"[.,!?](?=[A-Za-z]{2})", r"\g<0> "),
    "closing_dots": _trait("“...” at the end", r"(?:\.\.\.|…)\s*\Z", ""),
    "closing_mark": _trait("punctuation at the end", r"(?<!\p{P})\p{P}++\s*+\Z", ""),
}  # fmt: skip


def _sign_trait(sign: str) -> FormatTrait:
    """Return the trait of having this sign. A curly or wide sign becomes plain, and a plain one goes."""
    pattern = regex.escape(sign)

    def remove(text: str) -> str:
        """Return the text without the sign. A run of it leaves one space, so that its neighbours stay two words."""
        if sign == "'":  # it stands inside words, so it leaves no space
            return text.replace(sign, "")
        if plain(sign) != sign:
            return text.replace(sign, plain(sign))
        return regex.sub(rf" ?(?:{pattern} ?)+", " ", text).strip()

    name = unicodedata.name(sign[:1] or " ", "sign").lower()
    description = f"the {name} ({sign})" if len(name) < LONGEST_SIGN_NAME else f"the sign {sign}"
    return FormatTrait(description, regex.compile(pattern), remove)


def format_trait(name: str, limit: int) -> FormatTrait:
    """Return the trait with this name: a key of TRAITS, LONGER than `limit` characters, or one sign."""
    if name == LONGER:
        return _trait(f"more than {limit:,} characters", rf"(?s)\A.{{{limit}}}\K.+", "")
    if name in TRAITS:
        return TRAITS[name]
    return _sign_trait(name)


class Tidier:
    """Gives all texts one format, by taking the traits that a fix names out of them."""

    def __init__(self, fix: Fix) -> None:
        self._traits = [format_trait(name, fix.limit) for name in fix.traits]

    def spans(self, text: str) -> list[Span]:
        """Return the start and end of each place where the first, main trait shows."""
        if not self._traits:
            return []
        return [match.span() for match in self._traits[0].pattern.finditer(text)]

    def without(self, text: str) -> str:
        """Return the text with each trait taken out in turn."""
        for trait in self._traits:
            text = trait.remove(text)
        return text
