"""A counting lexicon: positive words minus negative words."""

from functools import lru_cache

import numpy as np

from cycleswap_gui import assets
from cycleswap_gui.engine.corpus import Corpus
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.engine.text import HAS_UNSPACED, listed, lower, may_negate, negated, placed_tokens
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, paced

Lists = tuple[str, str] | None
"""The user's positive and negative words, as typed. None is Hu and Liu's lexicon."""


@lru_cache(maxsize=4)
def signs(lists: Lists) -> dict[str, int]:
    """+1 or −1 for each word. A word on both lists counts as 0."""
    if lists is None:
        positive, negative = _shipped("positive"), _shipped("negative")
    else:
        positive, negative = (_typed(words) for words in lists)
    return {word: (word in positive) - (word in negative) for word in positive | negative}


def _shipped(side: str) -> set[str]:
    lines = assets.data(f"lexicons/{side}-words.txt").read_text(encoding="utf-8").splitlines()
    return {line.strip() for line in lines if line and not line.startswith(";")}


def _typed(words: str) -> set[str]:
    found = {word for entry in listed(words) for word in entry.split()}
    for word in sorted(found):
        if (word, 0) not in placed_tokens(word, len(word)):
            raise UserError(
                f"“{word}” could never be counted.",
                "List single words of two letters or more, without punctuation.",
            )
    return found


class WordCount:
    """Positive words minus negative words. With `negation`, "not very good" counts as negative."""

    def __init__(self, sign_of: dict[str, int], negation: bool = False) -> None:
        self.sign_of, self.negation = sign_of, negation
        self.longest = max(map(len, filter(HAS_UNSPACED.match, sign_of)), default=0)

    def score(self, text: str) -> float:
        text = lower(text)
        return float(
            sum(
                -sign if self.negation and negated(text, start) else sign
                for token, start in placed_tokens(text, self.longest)
                if (sign := self.sign_of.get(token))
            )
        )


def scores(sign_of: dict[str, int], negation: bool, corpus: Corpus, progress: Progress) -> Floats:
    """One per row. Each distinct piece is counted once, and only texts with a negation are read in order."""
    pieces = corpus.pieces(progress)
    totals = pieces.sums(list(map(WordCount(sign_of).score, paced(pieces.names, "Counting words", progress))))
    if negation:
        negating = np.flatnonzero(
            pieces.sums([may_negate(p) for p in paced(pieces.names, "Counting words", progress)])
        )
        texts = paced([corpus.texts[index] for index in negating], "Looking for negations", progress)
        totals[negating] = list(map(WordCount(sign_of, True).score, texts))
    return totals[corpus.of_row]
