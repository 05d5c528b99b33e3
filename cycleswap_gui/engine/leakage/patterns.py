"""Where a saved phrase stands in a text. Saved fixes depend on these rules, so they must not change."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import regex

from cycleswap_gui.engine.language.text import Span
from cycleswap_gui.engine.leakage.tokens import DIGITS, LETTER, NUMBER, TOKEN
from cycleswap_gui.workspace.leakage import Phrase

WORDS = "{words}"
WIDEST_GAP = 3
MASK = "#"
SPELLED = {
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
_SPACE = r"[^\S\n]*+"
_DIGITS = rf"(?<!\d)(?<!\d[.,])(?>{DIGITS})"


class Finder:
    """With `masking`, a span is only the phrase's number, which may be spelled out, and case is ignored."""

    def __init__(self, phrases: Sequence[Phrase], masking: bool = False) -> None:
        def literal(part: str) -> str:
            # The look back comes last, so that the search can skip ahead to the word.
            forms = {part, *(unicodedata.normalize(form, part) for form in ("NFC", "NFD"))}
            ends = rf"(?<!{LETTER}.{{SIZE}})(?!{LETTER})" if regex.match(LETTER, part) else ""
            return f"(?:{'|'.join(re.escape(f) + ends.replace('SIZE', str(len(f))) for f in sorted(forms))})"

        number = f"({_DIGITS}|{'|'.join(map(literal, SPELLED))})" if masking else _DIGITS
        word = rf"(?>(?<!{LETTER}){LETTER}+|{_DIGITS}|(?!{LETTER})[^\s\d.!?。！？])"
        varying = {NUMBER: number, WORDS: f"{word}(?:{_SPACE}{word}){{0,{WIDEST_GAP - 1}}}?"}
        self._masking = masking
        self._patterns = [
            regex.compile(
                (r"\A\s*+" if phrase.place == "start" else "")
                + _SPACE.join(varying.get(part) or literal(part) for part in parts)
                + (r"(?=\s*+\Z)" if phrase.place == "end" else ""),
                re.IGNORECASE if masking else 0,
            )
            for phrase in phrases
            if (
                parts := regex.findall(
                    f"{re.escape(NUMBER)}|{re.escape(WORDS)}|{TOKEN.pattern}", phrase.words
                )
            )
        ]

    def spans(self, text: str) -> list[Span]:
        """In order, with those that overlap joined."""
        found = sorted(
            match.span(1 if pattern.groups else 0)
            for pattern in self._patterns
            for match in pattern.finditer(text)
        )
        spans: list[Span] = []
        for start, end in found:
            if spans and start <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return spans

    def without(self, text: str) -> str:
        """A stripped phrase takes the space that joined it on along with it."""
        kept, done = [], 0
        for start, end in self.spans(text):
            before, done = text[done:start], end
            if self._masking:
                kept.append(before + MASK)
            elif not kept and not before.strip():
                done = len(text) - len(text[end:].lstrip())
            elif not text[end : end + 1].strip():
                kept.append(before[:-1] if before[-1:] == " " else before.rstrip("\r\n\t"))
            else:
                kept.append(before)
        return "".join(kept) + text[done:]


class Cutter:
    """The span runs from the first of these openings to the end of the text. Case counts, and spaces do not."""

    def __init__(self, openings: Sequence[Phrase]) -> None:
        parts = (regex.findall(f"{re.escape(NUMBER)}|{TOKEN.pattern}", each.words) for each in openings)
        self._openings = {tuple(map(_shape, each)) for each in parts if each}
        self._firsts = {each[0] for each in self._openings}
        self._sizes = {len(each) for each in self._openings}

    def spans(self, text: str) -> list[Span]:
        tokens = tuple(map(_shape, TOKEN.findall(text)))
        for at in (at for at, token in enumerate(tokens) if token in self._firsts):
            if any(tokens[at : at + size] in self._openings for size in self._sizes):
                first = next(islice(TOKEN.finditer(text), at, None))
                return [(first.start(), len(text))]
        return []

    def without(self, text: str) -> str:
        return next((text[:start].rstrip() for start, _ in self.spans(text)), text)


@lru_cache(maxsize=100_000)
def _shape(token: str) -> str:
    return NUMBER if token[0].isdecimal() else unicodedata.normalize("NFC", token)


def shown(phrase: Phrase) -> str:
    return " ".join(phrase.words.replace(NUMBER, MASK).replace(WORDS, "…").split())
