"""Rules for reading text that every feature shares: its plain form, sentences and tokens."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

from cycleswap_gui.engine.language.chinese import CHINESE, CHINESE_NEGATION, HAN, chinese_words

Span = tuple[int, int]

PLAIN_FORMS = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)} | {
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
_SAME_LENGTH = {code: form for code, form in PLAIN_FORMS.items() if len(form) == 1}
_FANCY = re.compile(f"[{''.join(map(chr, PLAIN_FORMS))}]")

# Scripts that put no spaces between words.
UNSPACED = (
    rf"\u3040-\u30ff{HAN}"  # Japanese and Chinese
    r"\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"  # Thai and Lao
    r"\u1000-\u103f\u1050-\u108f\u1780-\u17d3"  # Burmese and Khmer
    r"\u1950-\u19c9\u1a20-\u1a7c\uaa80-\uaadd\u1b00-\u1b4c\ua980-\ua9c0"  # Tai, Balinese and Javanese
)
HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
# One character of those scripts, with the vowel and tone marks that are written on it.
CHARACTER = rf"[{UNSPACED}]\p{{M}}*"
_CHARACTER = regex.compile(CHARACTER)
# Punctuation, symbols, spaces, invisible signs, and the marks that belong to emoji.
NOT_LETTERS = r"\p{P}\p{S}\p{Z}\p{C}\p{Me}\ufe00-\ufe0f"
# Like \w, but it includes the marks that Hindi and other scripts write their vowels with.
LETTER = f"(?:[^{NOT_LETTERS}{UNSPACED}]|_)"
# Persian and Sinhala write invisible joiners inside words.
WORD = rf"(?!\p{{M}}){LETTER}(?:[\u200c\u200d]?{LETTER})+"
TOKEN = regex.compile(f"[{UNSPACED}]+|{WORD}")
_KANA = re.compile(r"[\u3040-\u30ff]")
_ASCII_WORD = re.compile(r"\w\w+")

SENTENCE_END = re.compile(
    r"(?<![.!?])"
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\b(?:Mrs|e\.g|i\.e))"
    rf"""[.!?]+["')\]]*(?=\s|[{UNSPACED}])|\n[ \t\r]*\n"""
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
_BETWEEN_CLAUSES = re.compile(
    r"[,;:]\s+|\s+-+\s+|\s+(?=(?:but|although|however|until|except|whereas)\s)", re.IGNORECASE
)
_NEGATING_CHARACTER = re.compile("(?:[不没无未非]|没有)$")


def plain(text: str) -> str:
    """Curly quotes and wide punctuation as their plain forms, and a letter with its accent as one letter."""
    if text.isascii():
        return text
    return _FANCY.sub(lambda found: PLAIN_FORMS[ord(found[0])], unicodedata.normalize("NFC", text))


def plain_in_place(text: str) -> str:
    """Like `plain`, but only the changes that leave every character in its place."""
    return text.translate(_SAME_LENGTH)


def lower(text: str) -> str:
    """Every letter keeps its place. Python alone would turn the Turkish İ into an i and a loose dot."""
    return text.replace("İ", "i").lower()


def is_letters(word: str) -> bool:
    """Like `str.isalpha`, but the letters may carry marks."""
    return word.isalpha() or (word[:1].isalpha() and bool(regex.fullmatch(r"[\p{L}\p{M}]+", word)))


def sentences(text: str) -> list[str]:
    """A full stop, ! or ? before a space ends a sentence, and so does an empty line."""
    cuts = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text)]
    return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]


def clauses(sentence: str) -> list[str]:
    """A sentence's parts: after a comma, a semicolon or a dash, and before a word of contrast such as "but"."""
    return [clause for part in _BETWEEN_CLAUSES.split(sentence) if (clause := part.strip())]


def length(text: str) -> int:
    """The number of words between spaces. In a script without spaces, each character counts as one."""
    return sum(1 if piece.isascii() else len(_CHARACTER.findall(piece)) or 1 for piece in text.split())


def tokens(text: str, cut: bool = True) -> list[str]:
    """Words of two letters or more, in lower case. With `cut`, Chinese is cut into words.

    Any other script without spaces gives characters and their pairs.
    """
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return [token for token, _ in placed_tokens(lower(text), cut)]


def placed_tokens(text: str, cut: bool = True, longest: int = 2) -> Iterator[tuple[str, int]]:
    """Each token, in the text's own letter case, with the place where it starts."""
    for run in (_ASCII_WORD if text.isascii() else TOKEN).finditer(text):
        start, end = run.span()
        if not HAS_UNSPACED.match(text, start):
            yield run[0], start
        elif cut and CHINESE.fullmatch(run[0]):
            for word in chinese_words(run[0]):
                yield word, start
                start += len(word)
        elif run[0].isalpha():  # no marks
            for size in range(1, longest + 1):
                for at in range(start, end - size + 1):
                    yield text[at : at + size], at
        else:
            cuts = [found.start() for found in _CHARACTER.finditer(text, start, end)] + [end]
            for size in range(1, longest + 1):
                yield from ((text[a:b], a) for a, b in zip(cuts, cuts[size:], strict=False))


def is_word(token: str, cut: bool = True) -> bool:
    """Only words are paired with their neighbours. Characters have their pairs already."""
    return not HAS_UNSPACED.match(token) or (cut and bool(CHINESE.fullmatch(token)))


def listed(words: str) -> list[str]:
    """The distinct words or phrases of a typed list, in lower case."""
    entries = (" ".join(entry.split()) for entry in re.split(r"[,;|\n]", lower(plain(words))))
    return list(dict.fromkeys(filter(None, entries)))


def may_negate(piece: str) -> bool:
    """False only if `negated` can never hold because of this piece of text."""
    return not piece.isascii() or "n't" in piece.lower() or not NEGATIONS.isdisjoint(tokens(piece))


def negated(text: str, position: int, cut: bool = True) -> bool:
    """Is there a negation among the three words before this position, in the same clause?

    Without `cut`, a Chinese negation counts only if it stands right before the position.
    """
    clause = _CLAUSE_END.split(text[max(0, position - 120) : position].lower())[-1]
    before = [word.strip("\"'()[]") for word in clause.split()[-NEGATION_WINDOW:]]
    return any(word in NEGATIONS or word.endswith("n't") for word in before) or bool(
        (CHINESE_NEGATION if cut else _NEGATING_CHARACTER).search(clause)
    )


_FOREIGN_WORDS = frozenset(
    "el los las una muy pero que es por le les est très pas une et avec "
    "der das und ist nicht sehr ein eine ich il che molto não muito het een".split()
)


def in_other_scripts(text: str) -> int:
    """How many of its letters are not Latin."""
    return 0 if text.isascii() else sum(char > "\u024f" and char.isalpha() for char in text)


def is_chinese(text: str) -> bool:
    """Mostly Chinese: two of its characters count as one word of another script. Japanese has them too, with kana."""
    characters = sum(map(len, CHINESE.findall(text)))
    other_words = len(_ASCII_WORD.findall(CHINESE.sub(" ", text)))
    return characters > 0 and characters >= 2 * other_words and 10 * len(_KANA.findall(text)) < characters


def is_foreign(text: str) -> bool:
    """Mostly in another script, or rich in the small words of Spanish, French, German and their neighbours."""
    words = TOKEN.findall(text.lower())
    small = [word for word in words if word in _FOREIGN_WORDS]
    return 3 * in_other_scripts(text) > sum(map(str.isalpha, text)) or (
        len(set(small)) > 1 and 12 * len(small) > len(words)
    )
