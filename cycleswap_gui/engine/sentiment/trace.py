"""An exact, word-by-word account of a VADER score.

The rules are not written again here. NLTK's own rule methods run, and each change that they make is recorded.
"""

import re
from dataclasses import dataclass
from typing import Literal

from cycleswap_gui.engine.language import text as plain_text
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, Constants, Sentence, Vader, word_of

Rule = Literal["rating", "capitals", "booster", "negation", "emphasis", "idiom", "but"]


@dataclass(frozen=True)
class RuleStep:
    """`causes` are the other words that brought the rule into play, as places among the account's words."""

    rule: Rule
    before: float
    after: float
    causes: tuple[int, ...] = ()


@dataclass(frozen=True)
class Word:
    """A piece of the text between spaces. `word` is what VADER looked up; "" if it dropped the piece."""

    start: int
    end: int
    piece: str
    word: str
    steps: tuple[RuleStep, ...] = ()
    first_use: int | None = None
    """For a repeated word: the place whose surroundings NLTK used instead of its own."""
    in_place: float = 0.0
    """What the word would add if it were scored where it stands."""

    @property
    def value(self) -> float:
        return self.steps[-1].after if self.steps else 0.0


@dataclass(frozen=True)
class Trace:
    words: tuple[Word, ...]
    punctuation: float
    total: float
    """The words' values and the punctuation, before the sum is squashed."""
    scores: dict[str, float]


def squash(total: float) -> float:
    return Constants().normalize(total)


class _Watched(Constants):
    def __init__(self, tracer: "_Tracer") -> None:
        self._tracer = tracer

    def scalar_inc_dec(self, word: str, valence: float, is_cap_diff: bool) -> float:
        self._tracer.saw("capitals", valence)  # the only rule that can have run unseen
        return super().scalar_inc_dec(word, valence, is_cap_diff)


class _Tracer(Vader):
    def __init__(self, lexicon: dict[str, float]) -> None:
        super().__init__(lexicon)
        self.constants = _Watched(self)
        self._steps: list[RuleStep] = []

    def saw(self, rule: Rule, value: float, *causes: int) -> float:
        if value != self._steps[-1].after:
            self._steps.append(RuleStep(rule, self._steps[-1].after, value, causes))
        return value

    def steps(self, sentence: Sentence, place: int) -> list[RuleStep]:
        words = sentence.words_and_emoticons
        if not self.scores_at(words, place):
            return []
        self._steps = [RuleStep("rating", 0.0, self.lexicon[words[place].lower()])]
        self.valence(sentence, place)
        return self._steps

    def _never_check(self, valence: float, words: list[str], distance: int, place: int) -> float:
        cause = place - distance - 1
        self.saw("booster", valence, cause)
        after = super()._never_check(valence, words, distance, place)
        if after * valence < 0:
            return self.saw("negation", after, cause)
        stressing = [at for at in range(cause, place) if words[at] in ("never", "so", "this")]
        return self.saw("emphasis", after, *stressing)

    def _idioms_check(self, valence: float, words: list[str], place: int) -> float:
        after = super()._idioms_check(valence, words, place)
        windows = [
            range(place + first, place + last + 1)
            for first in range(-3, 1)
            for last in (first + 1, first + 2)
        ]
        phrases = {" ".join(words[at.start : at.stop]): at for at in windows if at.stop <= len(words)}
        idioms = [
            at
            for phrase, span in phrases.items()
            if phrase in self.constants.SPECIAL_CASE_IDIOMS
            for at in span
        ]
        softeners = [
            at for phrase, span in phrases.items() if phrase in BOOSTERS and span.stop <= place for at in span
        ]
        return self.saw("idiom" if idioms else "booster", after, *sorted({*idioms, *softeners}))

    def _least_check(self, valence: float, words: list[str], place: int) -> float:
        self.saw("capitals", valence)
        return self.saw("negation", super()._least_check(valence, words, place), place - 1)


def explain(text: str, lexicon: dict[str, float]) -> Trace:
    """Places are in `text` as it was typed, and the scores are of its plain form."""
    tracer, plain = _Tracer(lexicon), plain_text.plain(text)
    found = list(re.finditer(r"\S+", text))
    pieces = plain.split()
    kept = [index for index, piece in enumerate(pieces) if word_of(piece)]
    words = tracer.words(plain)
    sentence = Sentence.of(words)
    own = [tracer.steps(sentence, place) for place in range(len(words))]
    weights = tracer._but_check(words, [1.0] * len(words))
    but = next((place for place, word in enumerate(words) if word.lower() == "but"), 0)

    described = [
        Word(match.start(), match.end(), piece, "") for match, piece in zip(found, pieces, strict=True)
    ]
    first: dict[str, int] = {}
    for place, word in enumerate(words):
        source, weight = first.setdefault(word, place), weights[place]
        steps = list(own[source])
        if steps and weight != 1 and steps[-1].after:
            steps.append(RuleStep("but", steps[-1].after, steps[-1].after * weight, (but,)))
        index = kept[place]
        described[index] = Word(
            *found[index].span(),
            pieces[index],
            word,
            tuple(RuleStep(s.rule, s.before, s.after, tuple(kept[at] for at in s.causes)) for s in steps),
            kept[source] if source != place and (steps or own[place]) else None,
            own[place][-1].after * weight if own[place] else 0.0,
        )
    values = [described[index].value for index in kept]
    total = float(sum(values))
    punctuation = tracer._punctuation_emphasis(total, plain) * ((total > 0) - (total < 0))
    return Trace(tuple(described), punctuation, total + punctuation, tracer.score_valence(values, plain))
