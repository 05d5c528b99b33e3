"""The counting scorers: a text's positive words minus its negative words.

The built-in English lists are Hu and Liu's. The Chinese ones are model-labelled. Exported notebooks copy `WordCount`.

References
----------
Hu and Liu (2004), "Mining and summarizing customer reviews", KDD.
"""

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
    """Return +1 for each positive word, −1 for each negative one, and 0 for a word on both lists.

    `lists` holds the user's positive and negative words as typed, or is None for the built-in lists.
    """
    if lists is None:
        positive = _shipped("positive")
        negative = _shipped("negative")
    else:
        positive, negative = (_typed(words) for words in lists)
    return dict.fromkeys(positive, 1) | dict.fromkeys(negative, -1) | dict.fromkeys(positive & negative, 0)


def _shipped(side: str) -> set[str]:
    """Return the built-in English and Chinese words of one `side`: "positive" or "negative".

    In the files, a line that starts with ; is a comment, and a Chinese word's line also has its traditional forms.
    """
    files = (assets.data(f"lexicons/{name}-words.txt") for name in (side, f"chinese-{side}"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return {word for line in lines if not line.startswith(";") for word in line.split()}


def _typed(words: str) -> set[str]:
    """Return the words of a list that the user typed. Refuse any that is not one token, since no text could match it."""
    found = {word for entry in listed(words) for word in entry.split()}
    for word in sorted(found):
        if (word, 0) not in placed_tokens(word, cut=False, longest=len(word)):
            raise UserError(
                f"“{word}” could never be counted.",
                "List single words of two letters or more, without punctuation.",
            )
    return found


def as_words(found: list[tuple[str, int]], text: str) -> list[tuple[str, int]]:
    """Keep only the Chinese entries that are words in the text. `found` holds (entry, start) pairs.

    Of entries that overlap, the longest counts. A single character must be a word alone, or follow only words
    of degree: 好 counts in 很好 and 不好, but not in 爱好 or 好像.
    """
    stands_alone = set()
    if any(len(entry) == 1 and CHINESE.match(entry) for entry, _ in found):
        for word, start in placed_tokens(text):
            if not word[:-1].strip(CHINESE_DEGREES):
                stands_alone.add(start + len(word) - 1)
    kept = []
    taken: set[int] = set()
    for entry, start in sorted(found, key=lambda match: len(match[0]), reverse=True):
        places = range(start, start + len(entry))
        is_whole_word = len(entry) > 1 or start in stands_alone
        if not CHINESE.match(entry) or (is_whole_word and taken.isdisjoint(places)):
            kept.append((entry, start))
            taken.update(places)
    return kept


class WordCount:
    """Scores a text: positive words minus negative words. `sign_of` gives +1 or −1 for each word.

    With `negation`, "not very good" counts as negative. With `cut`, a Chinese entry counts only where it is
    a word of the text.
    """

    def __init__(self, sign_of: dict[str, int], negation: bool = False, cut: bool = True) -> None:
        self.sign_of = sign_of
        self.negation = negation
        self.cut = cut
        # In a script without spaces, sequences of up to this many characters are looked up.
        self.longest = max(map(len, filter(HAS_UNSPACED.match, sign_of)), default=0)

    def counted(self, text: str) -> list[tuple[str, int, bool]]:
        """Return each listed word in the text, with where it starts, and whether a negation reverses it."""
        text = lower(text)
        tokens = placed_tokens(text, cut=False, longest=self.longest)
        found = [(token, start) for token, start in tokens if token in self.sign_of]
        if self.cut and not text.isascii():
            found = as_words(found, text)
        return [(word, start, self.negation and negated(text, start, self.cut)) for word, start in found]

    def score(self, text: str) -> float:
        """Return the number of positive words minus the number of negative ones."""
        total = 0
        for word, _, is_reversed in self.counted(text):
            total += -self.sign_of[word] if is_reversed else self.sign_of[word]
        return float(total)


def scores(counter: WordCount, corpus: Corpus, progress: Progress) -> Floats:
    """Return `counter.score` of each row's text, with shape (rows,), but faster than by scoring each text.

    Without negation, word order does not matter. So each distinct piece between spaces is scored once, and a text's
    score is the sum of its pieces'. Only a text that may have a negation is then scored again as a whole.
    """
    pieces = corpus.pieces(progress)
    without_negation = WordCount(counter.sign_of, negation=False, cut=counter.cut)
    totals = pieces.sums(
        [without_negation.score(piece) for piece in paced(pieces.names, "Counting words", progress)]
    )
    if counter.negation:
        may_be_negation = [may_negate(piece) for piece in paced(pieces.names, "Counting words", progress)]
        to_read_again = np.flatnonzero(pieces.sums(may_be_negation))
        texts = paced([corpus.texts[index] for index in to_read_again], "Looking for negations", progress)
        totals[to_read_again] = [counter.score(text) for text in texts]
    return totals[corpus.of_row]
