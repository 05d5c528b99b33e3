"""Rules for reading text that every feature shares: its plain form, its sentences, its words and its negations.

Exported notebooks and Spark jobs copy some of these definitions as source, with the comments above them.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

from cycleswap_gui.engine.language.chinese import CHINESE, CHINESE_NEGATION, HAN, chinese_words

Span = tuple[int, int]
"""Where a part of a text starts and ends, as in `text[start:end]`."""

# Plain forms, by code point: of full-width letters and signs, and then of curly quotes and other punctuation.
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
_HAS_PLAIN_FORM = re.compile(f"[{''.join(map(chr, PLAIN_FORMS))}]")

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
    r"(?<![.!?])"  # from the first of several signs,
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\b(?:Mrs|e\.g|i\.e))"  # unless an abbreviation ends here:
    rf"""[.!?]+["')\]]*(?=\s|[{UNSPACED}])"""  # the signs, and any closing quotes;
    r"|\n[ \t\r]*\n"  # or an empty line
)

NEGATIONS = frozenset(
    {"no", "not", "nor", "never", "none", "nobody", "noone", "nothing", "nowhere", "neither", "without"}
    | {"cannot", "cant", "couldnt", "hasnt", "isnt", "wasnt", "dont", "doesnt", "didnt", "wont"}
)
CONTRACTIONS = frozenset(
    "don't doesn't didn't isn't wasn't aren't weren't hasn't haven't hadn't couldn't wouldn't shouldn't".split()
)
# A negation reaches over this many words, which are looked for in this many characters before a word.
NEGATION_WINDOW = 3
NEGATION_CHARACTERS = 120
_CLAUSE_END = re.compile(r"[.!?,;:]|\bbut\b")
_BETWEEN_CLAUSES = re.compile(
    r"[,;:]\s+|\s+-+\s+|\s+(?=(?:but|although|however|until|except|whereas)\s)", re.IGNORECASE
)
_NEGATING_CHARACTER = re.compile("(?:[不没无未非]|没有)$")


def plain(text: str) -> str:
    """Return the text with plain quotes, dashes and signs, and with each accent joined to its letter."""
    if text.isascii():
        return text
    return _HAS_PLAIN_FORM.sub(lambda found: PLAIN_FORMS[ord(found[0])], unicodedata.normalize("NFC", text))


def plain_in_place(text: str) -> str:
    """Return the text with plain quotes, dashes and full-width signs, but with every character still in its place.

    So positions in the result are valid in the original. Unlike `plain`, it leaves "…" and separate accents alone.
    """
    return text.translate(_SAME_LENGTH)


def lower(text: str) -> str:
    """Return the text in lower case, with the same length. `str.lower` alone turns İ into two characters."""
    return text.replace("İ", "i").lower()


def is_letters(word: str) -> bool:
    """Say whether a word has only letters. Unlike `str.isalpha`, it allows marks on them, such as Hindi's vowel signs."""
    if word.isalpha():
        return True
    return word[:1].isalpha() and bool(regex.fullmatch(r"[\p{L}\p{M}]+", word))


def sentences(text: str) -> list[str]:
    """Split a text into sentences: after . ! or ? and a space (but not after "Dr."), or at an empty line."""
    cuts = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text)]
    parts = (text[start:end].strip() for start, end in pairwise(cuts))
    return [part for part in parts if part]


def clauses(sentence: str) -> list[str]:
    """Split a sentence into clauses: after a comma, colon, semicolon or dash, and before a word such as "but"."""
    parts = (part.strip() for part in _BETWEEN_CLAUSES.split(sentence))
    return [part for part in parts if part]


def length(text: str) -> int:
    """Count the words between spaces. In a script without spaces, each character counts as one word."""
    words = 0
    for piece in text.split():
        words += 1 if piece.isascii() else max(1, len(_CHARACTER.findall(piece)))
    return words


def tokens(text: str, cut: bool = True) -> list[str]:
    """Return the words of two letters or more, in lower case. In English, these are scikit-learn's tokens.

    With `cut`, Chinese is cut into words. Any other script without spaces gives characters and their pairs.
    """
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return [token for token, _ in placed_tokens(lower(text), cut)]


def placed_tokens(text: str, cut: bool = True, longest: int = 2) -> Iterator[tuple[str, int]]:
    """Yield each token, in the text's own letter case, with the position at which it starts.

    With `cut`, Chinese is cut into words. Other text without spaces gives every sequence of 1 to `longest`
    characters.
    """
    pattern = _ASCII_WORD if text.isascii() else TOKEN
    for run in pattern.finditer(text):
        start, end = run.span()
        if not HAS_UNSPACED.match(text, start):
            yield run[0], start
        elif cut and CHINESE.fullmatch(run[0]):
            for word in chinese_words(run[0]):
                yield word, start
                start += len(word)
        elif run[0].isalpha():  # it has no vowel or tone marks, so each position is one character
            for size in range(1, longest + 1):
                for at in range(start, end - size + 1):
                    yield text[at : at + size], at
        else:
            edges = [found.start() for found in _CHARACTER.finditer(text, start, end)] + [end]
            for size in range(1, longest + 1):
                for first, last in zip(edges, edges[size:], strict=False):
                    yield text[first:last], first


def is_word(token: str, cut: bool = True) -> bool:
    """Say whether a token is a word, and not loose characters. Only words are joined into word pairs."""
    return not HAS_UNSPACED.match(token) or (cut and bool(CHINESE.fullmatch(token)))


def listed(words: str) -> list[str]:
    """Split a typed list at commas, semicolons, | and line ends. Return its distinct entries, plain and in lower case."""
    entries = (" ".join(entry.split()) for entry in re.split(r"[,;|\n]", lower(plain(words))))
    return list(dict.fromkeys(filter(None, entries)))


def may_negate(piece: str) -> bool:
    """Say whether a piece of text between spaces could be a negation.

    It is a quick first test, which may wrongly say yes. A text with no such piece needs no search for negated words.
    """
    return not piece.isascii() or "n't" in piece.lower() or not NEGATIONS.isdisjoint(tokens(piece))


def negated(text: str, position: int, cut: bool = True) -> bool:
    """Say whether there is a negation among the three words before this position, in the same clause.

    A Chinese negation reaches across words such as 很. Without `cut`, it must stand right before the position.
    """
    before = text[max(0, position - NEGATION_CHARACTERS) : position].lower()
    clause = _CLAUSE_END.split(before)[-1]
    words = [word.strip("\"'()[]") for word in clause.split()[-NEGATION_WINDOW:]]
    if any(word in NEGATIONS or word.endswith("n't") for word in words):
        return True
    chinese_negation = CHINESE_NEGATION if cut else _NEGATING_CHARACTER
    return bool(chinese_negation.search(clause))


# Very common words of Spanish, French, German, Italian, Portuguese and Dutch.
_FOREIGN_WORDS = frozenset(
    "el los las una muy pero que es por le les est très pas une et avec "
    "der das und ist nicht sehr ein eine ich il che molto não muito het een".split()
)
WORDS_PER_FOREIGN_WORD = 12
"""A text is foreign if more than one word in so many is among those."""
LETTERS_PER_OTHER_SCRIPT = 3
"""A text is foreign if more than one letter in so many is not Latin."""
LAST_LATIN_LETTER = "\u024f"
CHARACTERS_PER_CHINESE_WORD = 2
"""So many Chinese characters weigh as much as one word of another script."""
CHARACTERS_PER_KANA = 10
"""Japanese also has Chinese characters. A text with one kana, or more, for so many of them is Japanese."""


def in_other_scripts(text: str) -> int:
    """Count the text's letters that are not Latin, such as Greek or Chinese ones."""
    if text.isascii():
        return 0
    return sum(character > LAST_LATIN_LETTER and character.isalpha() for character in text)


def is_chinese(text: str) -> bool:
    """Say whether a text is mostly Chinese: it has at least as much Chinese as other words, and is not Japanese."""
    characters = sum(map(len, CHINESE.findall(text)))
    other_words = len(_ASCII_WORD.findall(CHINESE.sub(" ", text)))
    if characters == 0 or characters < CHARACTERS_PER_CHINESE_WORD * other_words:
        return False
    is_japanese = CHARACTERS_PER_KANA * len(_KANA.findall(text)) >= characters
    return not is_japanese


def is_foreign(text: str) -> bool:
    """Guess whether a text is not English.

    It is foreign if over a third of its letters are not Latin, or if it has many common words of other European
    languages. There must be two different such words, since English also has "Los Angeles".
    """
    if LETTERS_PER_OTHER_SCRIPT * in_other_scripts(text) > sum(map(str.isalpha, text)):
        return True
    words = TOKEN.findall(text.lower())
    foreign = [word for word in words if word in _FOREIGN_WORDS]
    return len(set(foreign)) > 1 and WORDS_PER_FOREIGN_WORD * len(foreign) > len(words)
