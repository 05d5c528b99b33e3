"""NLTK's VADER with a quicker way of finding the rated words. The scoring rules remain NLTK's own."""

import re
import string
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from nltk.sentiment.vader import SentimentIntensityAnalyzer, VaderConstants

_MARK = "|".join(map(re.escape, VaderConstants.PUNC_LIST))
_BARE = f"([^{re.escape(string.punctuation)}]{{2,}})"
_PUNCTUATED = re.compile(f"{_BARE}(?:{_MARK})|(?:{_MARK}){_BARE}")
BOOSTERS: dict[str, float] = VaderConstants.BOOSTER_DICT


# A rule can touch a word only if a negation or one of these stands near it: each phrase's longest word will do.
_TRIGGERS = {"least", "so", "this"} | {
    max(phrase.split(), key=len) for phrase in (*BOOSTERS, *VaderConstants.SPECIAL_CASE_IDIOMS)
}
POLARITIES = ("negative", "neutral", "positive")
NEUTRAL_WITHIN = 0.05
"""VADER's authors call a compound neutral when it is nearer to 0 than this."""


def polarity(compound: float) -> str:
    return POLARITIES[1 + (compound >= NEUTRAL_WITHIN) - (compound <= -NEUTRAL_WITHIN)]


def word_of(piece: str) -> str:
    """What VADER looks up for a piece of text between spaces; "" if it drops the piece."""
    if len(piece) < 2:
        return ""
    found = None if piece[0].isalnum() and piece[-1].isalnum() else _PUNCTUATED.fullmatch(piece)
    return found[1] or found[2] if found else piece


@lru_cache(maxsize=50_000)
def is_negation(word: str) -> bool:
    return VaderConstants().negated([word])


class Constants(VaderConstants):
    def negated(self, input_words: list[str]) -> bool:
        (word,) = input_words
        return is_negation(word)


class Sentence(NamedTuple):
    """The two fields of NLTK's `SentiText` that its rules read."""

    words_and_emoticons: list[str]
    is_cap_diff: bool

    @classmethod
    def of(cls, words: list[str]) -> "Sentence":
        return cls(words, 0 < sum(map(str.isupper, words)) < len(words))


class _Words(dict[str, str]):
    """Piece to word, worked out once per piece. It collects the words that can score, and that can start a rule."""

    def __init__(self, lexicon: dict[str, float]) -> None:
        self.lexicon = lexicon
        self.rated: set[str] = set()
        self.triggers: set[str] = set()
        self.buts: set[str] = set()

    def __missing__(self, piece: str) -> str:
        word = self[piece] = word_of(piece)
        lower = word.lower()
        if lower == "but":
            self.buts.add(word)
        if lower in self.lexicon and lower not in BOOSTERS:
            self.rated.add(word)
        if (
            lower in _TRIGGERS
            or lower in VaderConstants.NEGATE
            or "n't" in lower
            or (word.isupper() and word in self.rated)
        ):
            self.triggers.add(word)
        return word


class Vader(SentimentIntensityAnalyzer):
    """Remembers the words that it has met, so make one per job and keep it to one thread."""

    def __init__(self, lexicon: dict[str, float]) -> None:
        self.lexicon = lexicon
        self.constants = Constants()
        self._words = _Words(lexicon)

    def words(self, text: str) -> list[str]:
        return list(filter(None, map(self._words.__getitem__, text.split())))

    def scores_at(self, words: list[str], place: int) -> bool:
        word = words[place]
        kind_of = word.lower() == "kind" and [each.lower() for each in words[place + 1 : place + 2]] == ["of"]
        return word in self._words.rated and not kind_of

    def valence(self, sentence: Sentence, place: int) -> float:
        """The word at this place, after every rule but "but"."""
        words = sentence.words_and_emoticons
        return (
            self.sentiment_valence(0, sentence, words[place], place, [])[0]
            if self.scores_at(words, place)
            else 0.0
        )

    def valences(self, words: list[str]) -> list[float]:
        """Each word before the "but" rule. As in NLTK, a repeated word is scored like its first use."""
        values, rated, triggers = [0.0] * len(words), self._words.rated, self._words.triggers
        first: dict[str, float] = {}
        sentence = None
        for place in compress(count(), map(rated.__contains__, words)):
            word = words[place]
            if word not in first:
                if triggers.isdisjoint(words[max(0, place - 3) : place + 3]):
                    first[word] = self.lexicon[word.lower()]
                else:
                    sentence = sentence or Sentence.of(words)
                    first[word] = self.valence(sentence, place)
            values[place] = first[word]
        return values

    def _weighed(self, text: str) -> list[float]:
        words = self.words(text)
        values = self.valences(words)
        return values if self._words.buts.isdisjoint(words) else self._but_check(words, values)

    def polarity_scores(self, text: str) -> dict[str, float]:
        return self.score_valence(self._weighed(text), text)

    def compound(self, text: str) -> float:
        """Words that add nothing count only towards the other three scores."""
        values = list(filter(None, self._weighed(text)))
        return self.score_valence(values, text)["compound"] if values else 0.0
