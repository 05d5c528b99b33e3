"""A counting lexicon: positive words minus negative words."""

from functools import lru_cache

import numpy as np

from cycleswap_gui import assets
from cycleswap_gui.engine.language.chinese import CHINESE, CHINESE_DEGREES
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.text import HAS_UNSPACED, listed, lower, may_negate, negated, placed_tokens
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, paced

Lists = tuple[str, str] | None
"""The user's positive and negative words, as typed. None is the shipped lists: Hu and Liu's, and the Chinese ones."""


@lru_cache(maxsize=4)
def signs(lists: Lists) -> dict[str, int]:
    """+1 or −1 for each word. A word on both lists counts as 0."""
    if lists is None:
        positive, negative = _shipped("positive"), _shipped("negative")
    else:
        positive, negative = (_typed(words) for words in lists)
    return {word: (word in positive) - (word in negative) for word in positive | negative}


def _shipped(side: str) -> set[str]:
    """The English and the Chinese words. A Chinese word's line also has its traditional forms."""
    files = (assets.data(f"lexicons/{name}-words.txt") for name in (side, f"chinese-{side}"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return {word for line in lines if not line.startswith(";") for word in line.split()}


def _typed(words: str) -> set[str]:
    found = {word for entry in listed(words) for word in entry.split()}
    for word in sorted(found):
        if (word, 0) not in placed_tokens(word, False, len(word)):
            raise UserError(
                f"“{word}” could never be counted.",
                "List single words of two letters or more, without punctuation.",
            )
    return found


def as_words(found: list[tuple[str, int]], text: str) -> list[tuple[str, int]]:
    """Of Chinese entries that overlap, the longest counts. 好 counts in 很好 and 不好, but not in 爱好 or 好像."""
    kept, taken = [], set[int]()
    words = (
        placed_tokens(text) if any(len(each) == 1 and CHINESE.match(each) for each, _ in found) else iter(())
    )
    alone = {start + len(word) - 1 for word, start in words if not word[:-1].strip(CHINESE_DEGREES)}
    for entry, start in sorted(found, key=lambda each: -len(each[0])):
        places = range(start, start + len(entry))
        if not CHINESE.match(entry) or (taken.isdisjoint(places) and (len(entry) > 1 or start in alone)):
            kept.append((entry, start))
            taken.update(places)
    return kept


class WordCount:
    """Positive words minus negative words. With `negation`, "not very good" counts as negative."""

    def __init__(self, sign_of: dict[str, int], negation: bool = False, cut: bool = True) -> None:
        self.sign_of, self.negation, self.cut = sign_of, negation, cut
        self.longest = max(map(len, filter(HAS_UNSPACED.match, sign_of)), default=0)

    def counted(self, text: str) -> list[tuple[str, int, bool]]:
        """Each listed word in the text, with where it starts, and whether a negation reverses it."""
        text = lower(text)
        found = [each for each in placed_tokens(text, False, self.longest) if each[0] in self.sign_of]
        if self.cut and not text.isascii():
            found = as_words(found, text)
        return [(word, start, self.negation and negated(text, start, self.cut)) for word, start in found]

    def score(self, text: str) -> float:
        total = 0
        for word, _, is_reversed in self.counted(text):
            total += -self.sign_of[word] if is_reversed else self.sign_of[word]
        return float(total)


def scores(counter: WordCount, corpus: Corpus, progress: Progress) -> Floats:
    """One per row. Each distinct piece is counted once, and only texts with a negation are read in order."""
    pieces, unordered = corpus.pieces(progress), WordCount(counter.sign_of, False, counter.cut)
    totals = pieces.sums(list(map(unordered.score, paced(pieces.names, "Counting words", progress))))
    if counter.negation:
        negating = np.flatnonzero(
            pieces.sums([may_negate(p) for p in paced(pieces.names, "Counting words", progress)])
        )
        texts = paced([corpus.texts[index] for index in negating], "Looking for negations", progress)
        totals[negating] = list(map(counter.score, texts))
    return totals[corpus.of_row]
