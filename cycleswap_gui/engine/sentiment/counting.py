"""A counting lexicon: positive words minus negative words."""

from functools import lru_cache

from cycleswap_gui import assets
from cycleswap_gui.engine import text
from cycleswap_gui.errors import UserError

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
    found = {word for entry in text.listed(words) for word in entry.split()}
    for word in sorted(found):
        if word not in text.tokens(word):
            raise UserError(
                f"“{word}” could never be counted.",
                "List single words of two letters or more without punctuation, or one or two Chinese characters.",
            )
    return found


def score(sign_of: dict[str, int], negation: bool, passage: str) -> float:
    """With `negation`, a word within three words after "not", in the same clause, counts the other way."""
    if not negation:
        return float(sum(sign_of.get(token, 0) for token in text.tokens(passage)))
    lower = passage.lower()
    return float(
        sum(
            -sign if text.negated(lower, start) else sign
            for token, start in text.placed_tokens(lower)
            if (sign := sign_of.get(token))
        )
    )
