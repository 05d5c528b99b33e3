"""Where the phrases of a saved leak fix stand in a text, and the text without them.

Saved fixes depend on these rules, so they must not change. Exported notebooks copy `Finder` and `Cutter`.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import regex

from cycleswap_gui.engine.language.text import Span
from cycleswap_gui.engine.leakage.tokens import DIGITS, LETTER, NUMBER, TOKEN
from cycleswap_gui.workspace.leakage import Phrase

# In a phrase, this stands for a gap of one to WIDEST_GAP words, such as a name.
WORDS = "{words}"
WIDEST_GAP = 3
MASK = "#"
SPELLED_NUMBERS = {
    word: float(value)
    for language in (
        "one two three four five six seven eight nine ten",
        "una dos tres cuatro cinco seis siete ocho nueve diez",
        "une deux trois quatre cinq six sept huit neuf dix",
        "ein zwei drei vier fünf sechs sieben acht neun zehn",
        "一 二 三 四 五 六 七 八 九 十",
    )
    for value, word in enumerate(language.split(), 1)
}
# Any white space, or none, within one line.
_SPACE = r"[^\S\n]*+"
_WHOLE_NUMBER = rf"(?<!\d)(?<!\d[.,])(?>{DIGITS})"
# A whole word, a number, or a sign that does not end a sentence.
_ANY_TOKEN = rf"(?>(?<!{LETTER}){LETTER}+|{_WHOLE_NUMBER}|(?!{LETTER})[^\s\d.!?。！？])"
_GAP = f"{_ANY_TOKEN}(?:{_SPACE}{_ANY_TOKEN}){{0,{WIDEST_GAP - 1}}}?"


def _token_pattern(token: str) -> str:
    """Return a pattern for this token, however its accents are stored. A word matches only whole."""
    spellings = {token, unicodedata.normalize("NFC", token), unicodedata.normalize("NFD", token)}
    choices = []
    for spelling in sorted(spellings):
        choice = re.escape(spelling)
        if regex.match(LETTER, token):
            # No letter before or after. The look back comes last, so that the search can skip ahead.
            choice += rf"(?<!{LETTER}.{{{len(spelling)}}})(?!{LETTER})"
        choices.append(choice)
    return f"(?:{'|'.join(choices)})"


def _phrase_pattern(phrase: Phrase, masking: bool) -> str:
    """Return a pattern for a phrase, or "" if it is blank. With `masking`, its number is group 1."""
    number = _WHOLE_NUMBER
    if masking:
        number = f"({_WHOLE_NUMBER}|{'|'.join(map(_token_pattern, SPELLED_NUMBERS))})"
    placeholders = {NUMBER: number, WORDS: _GAP}
    tokens = regex.findall(f"{re.escape(NUMBER)}|{re.escape(WORDS)}|{TOKEN.pattern}", phrase.words)
    if not tokens:
        return ""
    pattern = _SPACE.join(placeholders.get(token) or _token_pattern(token) for token in tokens)
    if phrase.place == "start":
        return r"\A\s*+" + pattern
    if phrase.place == "end":
        return pattern + r"(?=\s*+\Z)"
    return pattern


class Finder:
    """Finds some phrases in a text, and removes them.

    With `masking` it ignores letter case, and writes # in place of a phrase. Of a phrase with a number
    it then hides only the number, which may be spelled out.
    """

    def __init__(self, phrases: Sequence[Phrase], masking: bool = False) -> None:
        self._masking = masking
        flags = re.IGNORECASE if masking else 0
        patterns = [_phrase_pattern(phrase, masking) for phrase in phrases]
        self._patterns = [regex.compile(pattern, flags) for pattern in patterns if pattern]

    def spans(self, text: str) -> list[Span]:
        """Return the start and end of each match, in order. Matches that overlap or touch are joined."""
        matches = sorted(
            match.span(1 if pattern.groups else 0)
            for pattern in self._patterns
            for match in pattern.finditer(text)
        )
        spans: list[Span] = []
        for start, end in matches:
            if spans and start <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return spans

    def without(self, text: str) -> str:
        """Return the text with the phrases masked, or else removed with the space that joined them on."""
        kept: list[str] = []
        position = 0
        for start, end in self.spans(text):
            before = text[position:start]
            position = end
            if self._masking:
                kept.append(before + MASK)
            elif not kept and not before.strip():  # it opens the text, so the space after it goes
                position = len(text) - len(text[end:].lstrip())
            elif text[end : end + 1].strip():  # what follows it directly needs the space before it
                kept.append(before)
            elif before.endswith(" "):
                kept.append(before[:-1])
            else:
                kept.append(before.rstrip("\r\n\t"))
        return "".join(kept) + text[position:]


class Cutter:
    """Cuts a text off where the first of some openings stands. Letter case counts, and spaces do not."""

    def __init__(self, openings: Sequence[Phrase]) -> None:
        pattern = f"{re.escape(NUMBER)}|{TOKEN.pattern}"
        token_lists = [regex.findall(pattern, opening.words) for opening in openings]
        self._openings = {tuple(map(_shape, tokens)) for tokens in token_lists if tokens}
        self._first_tokens = {opening[0] for opening in self._openings}
        self._lengths = {len(opening) for opening in self._openings}

    def spans(self, text: str) -> list[Span]:
        """Return one span, from the first opening to the end of the text, or none."""
        tokens = tuple(map(_shape, TOKEN.findall(text)))
        for place, token in enumerate(tokens):
            if token not in self._first_tokens:
                continue
            if any(tokens[place : place + length] in self._openings for length in self._lengths):
                match = next(islice(TOKEN.finditer(text), place, None))
                return [(match.start(), len(text))]
        return []

    def without(self, text: str) -> str:
        """Return what stands before the first opening, or the whole text if it has none."""
        spans = self.spans(text)
        if not spans:
            return text
        start, _ = spans[0]
        return text[:start].rstrip()


@lru_cache(maxsize=100_000)
def _shape(token: str) -> str:
    """Return the form in which tokens are compared: any number, or the token with joined accents."""
    return NUMBER if token[0].isdecimal() else unicodedata.normalize("NFC", token)


def shown(phrase: Phrase) -> str:
    """Return a phrase as the screen shows it: on one line, with # for a number and … for a gap."""
    return " ".join(phrase.words.replace(NUMBER, MASK).replace(WORDS, "…").split())
