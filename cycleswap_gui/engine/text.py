"""Rules for reading text that every feature shares: plain punctuation, sentences and tokens."""

import re
from collections.abc import Iterator
from itertools import pairwise

Span = tuple[int, int]

_PLAIN = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)} | {
    ord(typed): plain
    for variants, plain in {
        "‘’‚‛′ʼ´": "'",
        "“”„‟″«»「」『』": '"',
        "‐‑‒–—―": "-",
        "。｡": ".",
        "、､": ",",
        "【〔": "[",
        "】〕": "]",
        "《〈": "<",
        "》〉": ">",
        "\u00a0\u202f\u3000": " ",
        "…": "...",
    }.items()
    for typed in variants
}
_FANCY = re.compile(f"[{''.join(map(chr, _PLAIN))}]")

HAN = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
"""Chinese characters and Japanese kana: scripts that put no spaces between words."""
HAS_HAN = re.compile(f"[{HAN}]")
TOKEN = re.compile(rf"[{HAN}]+|[^\W{HAN}]{{2,}}")

SENTENCE_END = re.compile(
    r"(?<![.!?])"
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\b(?:Mrs|e\.g|i\.e))"
    rf"""[.!?]++["')\]]*+(?=\s|[{HAN}])|\n[ \t\r]*\n"""
)

NEGATIONS = frozenset(
    {"no", "not", "nor", "never", "none", "nobody", "noone", "nothing", "nowhere", "neither", "without"}
    | {"cannot", "cant", "couldnt", "hasnt", "isnt", "wasnt", "dont", "doesnt", "didnt", "wont"}
)
CONTRACTIONS = frozenset(
    "don't doesn't didn't isn't wasn't aren't weren't hasn't haven't hadn't couldn't wouldn't shouldn't".split()
)
NEGATION_WINDOW = 3
_CLAUSE_END = re.compile(r"[.!?,;:]|\bbut\b")
_HAN_NEGATED = re.compile("(?:[不没无未非]|没有)$")


def plain(text: str) -> str:
    """Curly quotes and full-width punctuation as their plain forms."""
    return text if text.isascii() else _FANCY.sub(lambda found: _PLAIN[ord(found[0])], text)


def sentences(text: str) -> list[str]:
    """A full stop, ! or ? before a space ends a sentence, and so does an empty line."""
    cuts = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text)]
    return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]


def length(text: str) -> int:
    """The number of words between spaces. Each Chinese character counts as one."""
    return sum(len(HAS_HAN.findall(piece)) or 1 for piece in text.split())


def tokens(text: str) -> list[str]:
    """scikit-learn's default tokens, except that Chinese gives its characters and their pairs."""
    lower = text.lower()
    return TOKEN.findall(lower) if text.isascii() else [token for token, _ in placed_tokens(lower)]


def placed_tokens(text: str) -> Iterator[tuple[str, int]]:
    """Each token, in the text's own letter case, with the place where it starts."""
    for run in TOKEN.finditer(text):
        if HAS_HAN.match(run[0]):
            for size in (1, 2):
                yield from ((text[at : at + size], at) for at in range(run.start(), run.end() - size + 1))
        else:
            yield run[0], run.start()


def listed(words: str) -> list[str]:
    """The distinct words or phrases of a typed list, in lower case."""
    entries = (" ".join(entry.split()) for entry in re.split(r"[,;|\n]", plain(words).lower()))
    return list(dict.fromkeys(filter(None, entries)))


def may_negate(piece: str) -> bool:
    """False only if `negated` can never hold because of this piece of text."""
    return not piece.isascii() or "n't" in piece.lower() or not NEGATIONS.isdisjoint(tokens(piece))


def negated(text: str, position: int) -> bool:
    """Is there a negation among the three words before this position, in the same clause?"""
    clause = _CLAUSE_END.split(text[max(0, position - 120) : position].lower())[-1]
    before = [word.strip("\"'()[]") for word in clause.split()[-NEGATION_WINDOW:]]
    return any(word in NEGATIONS or word.endswith("n't") for word in before) or bool(
        _HAN_NEGATED.search(clause)
    )


_FOREIGN_WORDS = frozenset(
    "el los las una muy pero que es por le les est très pas une et avec "
    "der das und ist nicht sehr ein eine ich il che molto não muito het een".split()
)


def is_foreign(text: str) -> bool:
    """Mostly in another script, or rich in the small words of Spanish, French, German and their neighbours."""
    letters = [char for char in text if char.isalpha()]
    words = TOKEN.findall(text.lower())
    small = [word for word in words if word in _FOREIGN_WORDS]
    return 3 * sum(char > "\u024f" for char in letters) > len(letters) or (
        len(set(small)) > 1 and 12 * len(small) > len(words)
    )
