"""Keyword flags: where a text mentions a list of plain words, or matches a pattern."""

import math
import re
import time
from dataclasses import dataclass

import numpy as np
import regex

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.table import Mask
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace import Flag

MOST_CHARACTERS = 2_000
"""The longest list of words, or pattern, that a flag may have."""
MOST_REPEATS = 10_000
"""The largest product of a pattern's repeat counts. Compiling writes nested repeats out in full, and cannot be stopped."""
SECONDS = 0.5
SECONDS_PER_CHARACTER = 2e-6
"""A pattern may run for `SECONDS`, and for this long more for each character that it searches."""
CHARACTERS_PER_CALL = 20
"""Each text counts as so many characters more, for the time that starting a search takes."""
MOST_SECONDS_PER_TEXT = 2
"""A search cannot be cancelled inside a text, so this bounds the wait after Cancel."""
NEARBY_CHARACTERS = 20
"""How far to look before a keyword for "hardly", and after it for the rest of its word."""
SHORTEST_TIMEOUT = 1e-6
"""The seconds that a search gets when the allowance is used up, so that its timeout is always above 0."""
QUOTED_CHARACTERS = 30
"""An error calls a flag that has no name by so many of its first characters."""
MATCHES_NOWHERE = "(?!)"
_ALMOST_NOT = re.compile(r"\b(?:hardly|barely|scarcely|rarely|seldom|far from)(?: ever)?\s+$", re.IGNORECASE)
_REST_OF_WORD = re.compile("[A-Za-z]*")


def words_pattern(entries: list[str], simple: bool = False) -> str:
    """Return a regular expression that finds any of these words or phrases at the start of a word.

    Longer entries come first, so "new tyres" wins over "new". An entry that starts with a sign, or is in a script without
    spaces, matches anywhere. `simple` marks the start of a word by \\b, which is right for texts without vowel marks
    or such scripts, and works in Python's `re`. Otherwise the pattern needs the `regex` package.
    """
    if not entries:
        return MATCHES_NOWHERE
    word_start = r"\b" if simple else f"(?<!{text.LETTER})"
    entries = sorted(entries, key=len, reverse=True)
    options = [r"\s+".join(map(re.escape, entry.split())) for entry in entries]
    starts_a_word = [entry[0].isalnum() and not text.HAS_UNSPACED.match(entry) for entry in entries]
    if len(options) > 1 and all(starts_a_word):
        return f"{word_start}({'|'.join(options)})"
    return "|".join(
        word_start + option if at_start else option
        for option, at_start in zip(options, starts_a_word, strict=True)
    )


def _product_of_repeats(pattern: str) -> int:
    """Multiply the repeat counts of a regular expression, as if all were nested: (a{10}){20} gives 200."""
    without_comments_and_spaces = re.sub(r"#.*\n|\s", "", pattern)
    counts = re.findall(r"\{,?(\d+)", without_comments_and_spaces)
    return math.prod(max(int(count), 1) for count in counts)


class Matcher:
    """Finds a flag's mentions in texts, in any letter case.

    Plain words match at the start of a word: "rust" finds "rusty", but not "trusty". A user's pattern could run for
    ever, so it has one allowance of time for all the texts that its matcher sees.

    Making a matcher raises a `UserError` if the flag is too long, or if its pattern cannot be used.
    """

    def __init__(self, flag: Flag) -> None:
        self.flag = flag
        self._seconds_left = SECONDS
        if len(flag.words) > MOST_CHARACTERS:
            raise self._error(
                f"is longer than {MOST_CHARACTERS:,} characters.", "Shorten it, or split it in two."
            )
        self._is_pattern = flag.pattern and bool(flag.words.strip())
        if self._is_pattern:
            self._compiled = self._compile_pattern()
        else:
            entries = text.listed(flag.words)
            self._first_words = [entry.split()[0] for entry in entries]
            self._compiled = regex.compile(words_pattern(entries), regex.IGNORECASE)
            self._for_ascii = re.compile(words_pattern(entries, simple=True), re.IGNORECASE)  # faster

    def _compile_pattern(self) -> "regex.Pattern[str]":
        """Compile the user's regular expression. Refuse it if it is invalid, is too large, or matches an empty text."""
        source = text.plain(self.flag.words)
        if _product_of_repeats(source) > MOST_REPEATS:
            raise self._error("repeats too many times.", "Use smaller numbers inside { }.")
        try:
            compiled = regex.compile(source, regex.IGNORECASE, cache_pattern=False)
            matches_empty_text = compiled.search("", timeout=SECONDS)
        except (regex.error, RecursionError, ValueError, KeyError, OverflowError, TimeoutError) as error:
            raise self._error(
                f"is not a valid pattern: {error}.", "Correct it, or use plain words."
            ) from error
        if matches_empty_text:
            raise self._error("would match every text.", "Look for a | at either end, or a * or ?.")
        return compiled

    def _error(self, problem: str, remedy: str) -> UserError:
        """Return an error that names the flag. `problem` is the rest of the sentence, such as "is too long."."""
        name = self.flag.name or self.flag.words[:QUOTED_CHARACTERS]
        return UserError(f"The flag “{name}” {problem}", remedy)

    def spans(self, passage: str) -> list[text.Span]:
        """Return the start and the end of every mention in a text, negated or not."""
        if self._is_pattern:
            return self._pattern_spans(passage)
        lower = text.lower(passage)
        for word in self._first_words:
            if word in lower:  # far quicker than the regular expression, and it rules most texts out
                compiled = self._for_ascii if passage.isascii() else self._compiled
                return [found.span() for found in compiled.finditer(passage)]
        return []

    def _pattern_spans(self, passage: str) -> list[text.Span]:
        """Return where the user's regular expression matches in a text. Raise a `UserError` if its time runs out."""
        self._seconds_left += SECONDS_PER_CHARACTER * (len(passage) + CHARACTERS_PER_CALL)
        timeout = min(max(self._seconds_left, SHORTEST_TIMEOUT), MOST_SECONDS_PER_TEXT)
        start = time.thread_time()
        try:
            spans = [found.span() for found in self._compiled.finditer(passage, timeout=timeout) if found[0]]
            self._seconds_left -= time.thread_time() - start
            if self._seconds_left < 0:
                raise TimeoutError
        except (TimeoutError, MemoryError) as error:
            remedy = "Avoid a repeat inside a repeat, such as (a+)+, or use plain words."
            raise self._error("takes too long to match.", remedy) from error
        return spans


@dataclass(frozen=True)
class Mentions:
    """Which rows mention a flag. Both masks have shape (rows,)."""

    at_all: Mask
    affirmed: Mask
    """At least one of the row's mentions does not follow a negation."""


@cached
def mentions(flag: Flag, corpus: Corpus, progress: Progress) -> Mentions:
    """Find the rows whose text mentions the flag, and those in which a mention is not negated, as "no rust" is."""
    matcher = Matcher(flag)
    at_all = np.zeros(len(corpus.texts), bool)
    affirmed = np.zeros(len(corpus.texts), bool)
    for index, passage in enumerate(paced(corpus.texts, "Looking for keywords", progress)):
        if spans := matcher.spans(passage):
            at_all[index] = True
            affirmed[index] = not all(text.negated(passage, start) for start, _ in spans)
    return Mentions(at_all[corpus.of_row], affirmed[corpus.of_row])


def flagged(flag: Flag, corpus: Corpus, progress: Progress) -> Mask:
    """Return the flag's column, as a mask of shape (rows,). A negated mention counts unless the flag skips those."""
    found = mentions(flag, corpus, progress)
    return found.affirmed if flag.skip_negated else found.at_all


def negated_keyword(flag: Flag, passage: str) -> str:
    """Return the flag's first keyword in a text if every mention is negated, and otherwise "".

    Words such as "hardly" count as negations here. The keyword is completed to a whole word: "rust" in "not rusty"
    gives "rusty".
    """
    spans = Matcher(flag).spans(passage)

    def is_negated(start: int) -> bool:
        just_before = passage[:start][-NEARBY_CHARACTERS:]
        return text.negated(passage, start) or bool(_ALMOST_NOT.search(just_before))

    if not spans or not all(is_negated(start) for start, _ in spans):
        return ""
    start, end = spans[0]
    rest_of_word = _REST_OF_WORD.findall(passage[end : end + NEARBY_CHARACTERS])[0]
    return passage[start:end] + rest_of_word
