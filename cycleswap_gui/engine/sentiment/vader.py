"""NLTK's VADER, with a quicker way of finding the rated words. The scores are exactly NLTK's.

VADER looks each word up in a lexicon of ratings from −4 to +4. Rules then change a word's value (its *valence*) for
capitals, boosters such as "very", negations, idioms and "but". The sum is scaled to a *compound* score from −1 to +1.

NLTK does slow work for every word of every text. Here each distinct word is examined once, and NLTK's own rules run
only for a rated word that has a possible cause of a rule near it. That needs NLTK's private methods, so its version
is pinned, and a test compares the two on generated texts.

References
----------
Hutto and Gilbert (2014), "VADER: A parsimonious rule-based model for sentiment analysis of social media text", ICWSM.
"""

import re
import string
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from nltk.sentiment.vader import SentimentIntensityAnalyzer, VaderConstants

_SIGN = "|".join(map(re.escape, VaderConstants.PUNC_LIST))
# A word of two characters or more that has no punctuation.
_BARE = f"([^{re.escape(string.punctuation)}]{{2,}})"
# VADER removes one of its listed signs from one end of a word. So it finds "great!", but not "(great)".
_PUNCTUATED = re.compile(f"{_BARE}(?:{_SIGN})|(?:{_SIGN}){_BARE}")
BOOSTERS: dict[str, float] = VaderConstants.BOOSTER_DICT
"""Words such as "very" and "barely", each with what it adds to the strength of a following word."""

RULE_REACH = 3
"""NLTK's rules read so many words before a rated word, and one fewer after it."""
# A rule can change a word's rating only if a negation, a word in capitals or one of these is within that reach.
# For a phrase, any one of its words is enough to notice it, so its longest stands for it.
_TRIGGERS = {"least", "so", "this"} | {
    max(phrase.split(), key=len) for phrase in (*BOOSTERS, *VaderConstants.SPECIAL_CASE_IDIOMS)
}
POLARITIES = ("negative", "neutral", "positive")
NEUTRAL_WITHIN = 0.05
"""VADER's authors call a compound neutral when it is nearer to 0 than this."""


def polarity(compound: float) -> str:
    """Return "positive", "negative" or "neutral" for a compound score, by the thresholds of VADER's authors."""
    if compound >= NEUTRAL_WITHIN:
        return "positive"
    if compound <= -NEUTRAL_WITHIN:
        return "negative"
    return "neutral"


def word_of(piece: str) -> str:
    """Return what VADER looks up for a piece of text between spaces, or "" if it drops the piece.

    "great!" gives "great". "(great)" and "great..." stay as they are, and so have no rating.
    """
    if len(piece) < 2:
        return ""
    if piece[0].isalnum() and piece[-1].isalnum():
        return piece
    found = _PUNCTUATED.fullmatch(piece)
    if not found:
        return piece
    before_sign, after_sign = found.groups()
    return before_sign or after_sign


@lru_cache(maxsize=50_000)
def is_negation(word: str) -> bool:
    """Say whether VADER treats this word as a negation, as it does "not" and "isn't"."""
    return VaderConstants().negated([word])


class Constants(VaderConstants):
    """NLTK's word lists and constants for VADER, with its test for negations cached."""

    def negated(self, input_words: list[str]) -> bool:
        """Say whether a word is a negation. NLTK's rules always pass a list of one word."""
        (word,) = input_words
        return is_negation(word)


class Sentence(NamedTuple):
    """A text as NLTK's rules read it. It stands in for NLTK's `SentiText`, which is slow to make."""

    words_and_emoticons: list[str]
    is_cap_diff: bool
    """Some of the words are in capitals, but not all. Only then do capitals add emphasis."""

    @classmethod
    def of(cls, words: list[str]) -> "Sentence":
        """Make one from the words that VADER looks up in a text."""
        in_capitals = sum(map(str.isupper, words))
        return cls(words, is_cap_diff=0 < in_capitals < len(words))


class _Words(dict[str, str]):
    """A cache from each piece of text between spaces to the word that VADER looks up for it.

    As it meets new words, it also sorts them into the sets below, so that later tests are only look-ups in a set.
    """

    def __init__(self, lexicon: dict[str, float]) -> None:
        self.lexicon = lexicon
        self.rated: set[str] = set()
        """The words that have a rating."""
        self.triggers: set[str] = set()
        """The words that can make a rule apply to a rated word near them."""
        self.buts: set[str] = set()
        """The word "but", in each letter case that was met."""

    def __missing__(self, piece: str) -> str:
        """Find, store and return the word of a piece that is new, and add it to the sets that it belongs to."""
        word = self[piece] = word_of(piece)
        lower = word.lower()
        if lower == "but":
            self.buts.add(word)
        if lower in self.lexicon and lower not in BOOSTERS:
            self.rated.add(word)
        negates = lower in VaderConstants.NEGATE or "n't" in lower
        is_rated_in_capitals = word.isupper() and word in self.rated
        if lower in _TRIGGERS or negates or is_rated_in_capitals:
            self.triggers.add(word)
        return word


class Vader(SentimentIntensityAnalyzer):
    """NLTK's VADER with any lexicon. It remembers the words that it meets, so make one per job and keep it to one thread."""

    def __init__(self, lexicon: dict[str, float]) -> None:
        self.lexicon = lexicon
        self.constants = Constants()
        self._words = _Words(lexicon)

    def words(self, text: str) -> list[str]:
        """Return the words that VADER looks up in a text, in order. Pieces of one character are dropped."""
        return list(filter(None, map(self._words.__getitem__, text.split())))

    def scores_at(self, words: list[str], place: int) -> bool:
        """Say whether the word at this place gets a score. It must have a rating, and not be the "kind" of "kind of"."""
        word = words[place]
        if word.lower() == "kind" and place + 1 < len(words) and words[place + 1].lower() == "of":
            return False
        return word in self._words.rated

    def valence(self, sentence: Sentence, place: int) -> float:
        """Return the value of the word at this place, after all of NLTK's rules except the one for "but"."""
        words = sentence.words_and_emoticons
        if not self.scores_at(words, place):
            return 0.0
        (value,) = self.sentiment_valence(0, sentence, words[place], place, [])
        return value

    def valences(self, words: list[str]) -> list[float]:
        """Return the value of each of a text's words, before the rule for "but". An unrated word has 0.

        As in NLTK, a repeated word is scored like its first use, even if only a later use is negated.
        """
        values = [0.0] * len(words)
        triggers = self._words.triggers
        first_value: dict[str, float] = {}
        sentence = None  # made only if a rule needs it
        rated_places = compress(count(), map(self._words.rated.__contains__, words))  # faster than a loop
        for place in rated_places:
            word = words[place]
            if word not in first_value:
                nearby = words[max(0, place - RULE_REACH) : place + RULE_REACH]
                if triggers.isdisjoint(nearby):
                    first_value[word] = self.lexicon[word.lower()]
                else:
                    sentence = sentence or Sentence.of(words)
                    first_value[word] = self.valence(sentence, place)
            values[place] = first_value[word]
        return values

    def _final_valences(self, text: str) -> list[float]:
        """Return the value of each word of a text after all rules. Words before "but" weigh 0.5, and those after it 1.5."""
        words = self.words(text)
        values = self.valences(words)
        return values if self._words.buts.isdisjoint(words) else self._but_check(words, values)

    def polarity_scores(self, text: str) -> dict[str, float]:
        """Return NLTK's four scores for a text: the shares `neg`, `neu` and `pos`, and `compound`."""
        return self.score_valence(self._final_valences(text), text)

    def compound(self, text: str) -> float:
        """Return the text's compound score, from −1 to +1.

        Words with a valence of 0 affect only the three shares, so they are left out here, for speed.
        """
        values = list(filter(None, self._final_valences(text)))
        return self.score_valence(values, text)["compound"] if values else 0.0
