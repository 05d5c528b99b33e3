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

LONGEST = 2_000
MOST_REPEATS = 10_000
SECONDS = 0.5
SECONDS_PER_CHARACTER = 2e-6
_ALMOST_NOT = re.compile(r"\b(?:hardly|barely|scarcely|rarely|seldom|far from)(?: ever)?\s+$", re.IGNORECASE)
_REST_OF_WORD = re.compile("[A-Za-z]*")


def words_pattern(entries: list[str], simple: bool = False) -> str:
    """Plain words match at the start of a word, the longest first. In `simple` texts, \\b says the same."""
    start, entries = r"\b" if simple else f"(?<!{text.LETTER})", sorted(entries, key=len, reverse=True)
    options = [r"\s+".join(map(re.escape, entry.split())) for entry in entries]
    bounded = [entry[0].isalnum() and not text.HAS_UNSPACED.match(entry) for entry in entries]
    if len(options) > 1 and all(bounded):
        return f"{start}({'|'.join(options)})"
    return "|".join(start * bound + option for option, bound in zip(options, bounded, strict=True)) or "(?!)"


class Matcher:
    """Plain words match at the start of a word: "rust" finds "rusty", but not "trusty".

    A pattern has one allowance of time for all the texts that its matcher sees.
    """

    def __init__(self, flag: Flag) -> None:
        self.flag = flag
        self._seconds = SECONDS
        if len(flag.words) > LONGEST:
            raise self._error(f"is longer than {LONGEST:,} characters.", "Shorten it, or split it in two.")
        entries = [] if flag.pattern else text.listed(flag.words)
        self._hints = [entry.split()[0] for entry in entries]
        self._is_pattern = flag.pattern and bool(flag.words.strip())
        if self._is_pattern:
            self._compiled = self._pattern()
        else:
            self._compiled = regex.compile(words_pattern(entries), regex.IGNORECASE)
            self._for_ascii = re.compile(words_pattern(entries, simple=True), re.IGNORECASE)  # faster

    def _pattern(self) -> "regex.Pattern[str]":
        source = text.plain(self.flag.words)
        # Compiling has no time limit, and it writes nested repeats out in full.
        if (
            math.prod(max(int(n), 1) for n in re.findall(r"\{,?(\d+)", re.sub(r"#.*\n|\s", "", source)))
            > MOST_REPEATS
        ):
            raise self._error("repeats too many times.", "Use smaller numbers inside { }.")
        try:
            compiled = regex.compile(source, regex.IGNORECASE, cache_pattern=False)
            matches_nothing = compiled.search("", timeout=SECONDS)
        except (regex.error, RecursionError, ValueError, KeyError, OverflowError, TimeoutError) as error:
            raise self._error(
                f"is not a valid pattern: {error}.", "Correct it, or use plain words."
            ) from error
        if matches_nothing:
            raise self._error("would match every text.", "Look for a | at either end, or a * or ?.")
        return compiled

    def _error(self, problem: str, remedy: str) -> UserError:
        return UserError(f"The flag “{self.flag.name or self.flag.words[:30]}” {problem}", remedy)

    def spans(self, passage: str) -> list[text.Span]:
        """Every mention, negated or not."""
        if not self._is_pattern:
            lower = text.lower(passage)
            for hint in self._hints:
                if hint in lower:
                    compiled = self._for_ascii if passage.isascii() else self._compiled
                    return [found.span() for found in compiled.finditer(passage)]
            return []
        self._seconds += SECONDS_PER_CHARACTER * (len(passage) + 20)
        start = time.thread_time()
        try:
            # One text gets at most two seconds, so that Cancel is never far away.
            matches = self._compiled.finditer(passage, timeout=min(max(self._seconds, 1e-6), 2))
            spans = [found.span() for found in matches if found[0]]
            self._seconds -= time.thread_time() - start
            if self._seconds < 0:
                raise TimeoutError
        except (TimeoutError, MemoryError) as error:
            remedy = "Avoid a repeat inside a repeat, such as (a+)+, or use plain words."
            raise self._error("takes too long to match.", remedy) from error
        return spans


@dataclass(frozen=True)
class Mentions:
    """For each row: is the flag mentioned at all, and is it mentioned other than under a negation?"""

    at_all: Mask
    affirmed: Mask


@cached
def mentions(flag: Flag, corpus: Corpus, progress: Progress) -> Mentions:
    matcher, found = Matcher(flag), np.zeros((2, len(corpus.texts)), bool)
    for index, passage in enumerate(paced(corpus.texts, "Looking for keywords", progress)):
        if spans := matcher.spans(passage):
            found[0, index] = True
            found[1, index] = not all(text.negated(passage, start, flag.chinese_words) for start, _ in spans)
    return Mentions(*found[:, corpus.of_row])


def flagged(flag: Flag, corpus: Corpus, progress: Progress) -> Mask:
    found = mentions(flag, corpus, progress)
    return found.affirmed if flag.skip_negated else found.at_all


def denied_keyword(flag: Flag, passage: str) -> str:
    """The flag's first keyword in the text, if each of its mentions follows a negation or "hardly"; otherwise ""."""
    spans = Matcher(flag).spans(passage)

    def is_denied(start: int) -> bool:
        return text.negated(passage, start) or bool(_ALMOST_NOT.search(passage[:start][-20:]))

    if not spans or not all(is_denied(start) for start, _ in spans):
        return ""
    start, end = spans[0]
    return passage[start:end] + _REST_OF_WORD.findall(passage[end : end + 20])[0]
