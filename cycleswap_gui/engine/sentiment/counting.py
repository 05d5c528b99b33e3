"""A counting lexicon: positive words minus negative words."""

from functools import lru_cache

import numpy as np

from cycleswap_gui import assets
from cycleswap_gui.engine.corpus import Corpus
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.engine.text import listed, may_negate, negated, placed_tokens, tokens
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
        if word not in tokens(word):
            raise UserError(
                f"“{word}” could never be counted.",
                "List single words of two letters or more without punctuation, or one or two Chinese characters.",
            )
    return found


def word_balance(sign_of: dict[str, int], negation: bool, passage: str) -> float:
    """With `negation`, a word within three words after "not", in the same clause, counts the other way."""
    if not negation:
        return float(sum(sign_of.get(token, 0) for token in tokens(passage)))
    lower = passage.lower()
    return float(
        sum(
            -sign if negated(lower, start) else sign
            for token, start in placed_tokens(lower)
            if (sign := sign_of.get(token))
        )
    )


def scores(sign_of: dict[str, int], negation: bool, corpus: Corpus, progress: Progress) -> Floats:
    """One per row. Each distinct piece is counted once, and only texts with a negation are read in order."""
    pieces = corpus.pieces(progress)
    totals = pieces.sums(
        [word_balance(sign_of, False, piece) for piece in paced(pieces.names, "Counting words", progress)]
    )
    if negation:
        negating = np.flatnonzero(
            pieces.sums([may_negate(p) for p in paced(pieces.names, "Counting words", progress)])
        )
        texts = paced([corpus.texts[index] for index in negating], "Looking for negations", progress)
        totals[negating] = [word_balance(sign_of, True, passage) for passage in texts]
    return totals[corpus.of_row]
