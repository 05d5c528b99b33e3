"""An exact, word-by-word account of a VADER score, for Lexicon > Try a text.

The rules are not written again here. NLTK's own rule methods run, and each change that they make is recorded.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cycleswap_gui.engine.language import text as plain_text
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, RULE_REACH, Constants, Sentence, Vader, word_of

Rule = Literal["rating", "capitals", "booster", "negation", "emphasis", "idiom", "but"]


@dataclass(frozen=True)
class RuleStep:
    """One change that one of VADER's rules made to a word's value."""

    rule: Rule
    before: float
    after: float
    causes: tuple[int, ...] = ()
    """The places, among the trace's words, of the other words that made the rule apply."""


@dataclass(frozen=True)
class Word:
    """A piece of the text between spaces, and how VADER scored it."""

    start: int
    end: int
    piece: str
    word: str
    """What VADER looked up; "" if it dropped the piece."""
    steps: tuple[RuleStep, ...] = ()
    """Its rating, and then each change to it. Empty if it has no rating."""
    first_use: int | None = None
    """For a repeated word: the place whose surroundings NLTK used instead of its own."""
    in_place: float = 0.0
    """What the word would add if it were scored where it stands."""

    @property
    def value(self) -> float:
        """What it adds to the text's sum, after every rule."""
        return self.steps[-1].after if self.steps else 0.0


@dataclass(frozen=True)
class Trace:
    """How VADER scored one text."""

    words: tuple[Word, ...]
    punctuation: float
    """What exclamation and question marks add to the sum."""
    total: float
    """The words' values and the punctuation, before the sum is squashed."""
    scores: dict[str, float]
    """NLTK's four scores: `neg`, `neu`, `pos` and `compound`."""


def squash(total: float) -> float:
    """Scale a sum of word values to a compound score from −1 to +1, by VADER's formula total ÷ √(total² + 15)."""
    return Constants().normalize(total)


class _Watched(Constants):
    """NLTK's constants for VADER, which tell a tracer when the rule for boosters is about to run."""

    def __init__(self, tracer: "_Tracer") -> None:
        self._tracer = tracer

    def scalar_inc_dec(self, word: str, valence: float, is_cap_diff: bool) -> float:
        """Return what a booster such as "very" adds to `valence`, after recording the rule for capitals.

        NLTK has no method for that rule. But it is the only one that can have changed the value unrecorded by now.
        """
        self._tracer.record("capitals", valence)
        return super().scalar_inc_dec(word, valence, is_cap_diff)


class _Tracer(Vader):
    """A VADER that records each change to a word's value. It overrides NLTK's rule methods, and keeps their names."""

    def __init__(self, lexicon: dict[str, float]) -> None:
        super().__init__(lexicon)
        self.constants = _Watched(self)
        self._steps: list[RuleStep] = []

    def record(self, rule: Rule, value: float, *causes: int) -> float:
        """Record that `rule` has brought the current word to `value`, if that is a change. Return `value`.

        `causes` are the places of the other words that made the rule apply.
        """
        if value != self._steps[-1].after:
            self._steps.append(RuleStep(rule, self._steps[-1].after, value, causes))
        return value

    def steps(self, sentence: Sentence, place: int) -> list[RuleStep]:
        """Score the word at this place, and return its rating and each change to it; [] if it has no rating.

        The rule for "but" is not included, since it acts on the whole text afterwards.
        """
        words = sentence.words_and_emoticons
        if not self.scores_at(words, place):
            return []
        self._steps = [RuleStep("rating", 0.0, self.lexicon[words[place].lower()])]
        self.valence(sentence, place)
        return self._steps

    def _never_check(self, valence: float, words: list[str], distance: int, place: int) -> float:
        """Run and record NLTK's rule for the word that stands `distance` + 1 places before the one at `place`.

        A negation there reverses the value. "never so", "so" and "this" strengthen it. NLTK has just applied any booster at
        the same distance, so that change is recorded first.
        """
        cause = place - distance - 1
        self.record("booster", valence, cause)
        after = super()._never_check(valence, words, distance, place)
        has_changed_sign = after * valence < 0
        if has_changed_sign:
            return self.record("negation", after, cause)
        stressing = [at for at in range(cause, place) if words[at] in ("never", "so", "this")]
        return self.record("emphasis", after, *stressing)

    def _idioms_check(self, valence: float, words: list[str], place: int) -> float:
        """Run and record NLTK's rule for phrases near the word at `place`, and return the word's new value.

        An idiom such as "the bomb" replaces the value. A booster of two words, such as "sort of", weakens it.
        """
        after = super()._idioms_check(valence, words, place)
        idiom_places: set[int] = set()
        booster_places: set[int] = set()
        for phrase, places in _phrases_near(words, place).items():
            if phrase in self.constants.SPECIAL_CASE_IDIOMS:
                idiom_places.update(places)
            if phrase in BOOSTERS and places.stop <= place:
                booster_places.update(places)
        return self.record(
            "idiom" if idiom_places else "booster", after, *sorted(idiom_places | booster_places)
        )

    def _least_check(self, valence: float, words: list[str], place: int) -> float:
        """Run and record NLTK's last rule for a word, by which "least" before it is a negation.

        For the text's first word no other rule method runs, so a change for capitals is recorded here too.
        """
        self.record("capitals", valence)
        return self.record("negation", super()._least_check(valence, words, place), place - 1)


def _phrases_near(words: list[str], place: int) -> dict[str, range]:
    """Return each phrase of two or three words that starts at `place` or up to three words before it, with its places."""
    phrases = {}
    for start in range(place - RULE_REACH, place + 1):
        for stop in (start + 2, start + 3):
            if stop <= len(words):
                phrases[" ".join(words[start:stop])] = range(start, stop)
    return phrases


def _with_but_rule(steps: list[RuleStep], weight: float, but_place: int) -> list[RuleStep]:
    """Return a word's steps with one more for the word "but", if its `weight` (0.5 before, 1.5 after) changes the value."""
    if not steps or weight == 1 or steps[-1].after == 0:
        return steps
    value = steps[-1].after
    return [*steps, RuleStep("but", value, value * weight, (but_place,))]


def _scored_pieces(pieces: list[Word], plain: str, tracer: _Tracer) -> list[Word]:
    """Return a text's pieces between spaces, with the steps of their scores filled in. `plain` is the whole text.

    VADER drops pieces of one character, so a word's place among VADER's words is not its place among the pieces.
    The result refers only to the latter.
    """
    words = tracer.words(plain)
    piece_of_word = [index for index, piece in enumerate(pieces) if piece.word]
    sentence = Sentence.of(words)
    steps_in_place = [tracer.steps(sentence, place) for place in range(len(words))]
    but_weights = tracer._but_check(words, [1.0] * len(words))  # on values of 1, the rule returns its weights
    but_place = next((place for place, word in enumerate(words) if word.lower() == "but"), 0)

    scored = list(pieces)
    first_places: dict[str, int] = {}
    for place, word in enumerate(words):
        # NLTK finds a word by `list.index`, so a repeated word is scored with the neighbours of its first use.
        first_place = first_places.setdefault(word, place)
        steps = _with_but_rule(steps_in_place[first_place], but_weights[place], but_place)
        own_steps = steps_in_place[place]
        is_rated_repeat = first_place != place and bool(steps or own_steps)
        scored[piece_of_word[place]] = replace(
            pieces[piece_of_word[place]],
            steps=tuple(
                replace(step, causes=tuple(piece_of_word[at] for at in step.causes)) for step in steps
            ),
            first_use=piece_of_word[first_place] if is_rated_repeat else None,
            in_place=own_steps[-1].after * but_weights[place] if own_steps else 0.0,
        )
    return scored


def explain(text: str, lexicon: dict[str, float]) -> Trace:
    """Score a text with VADER, and return what each word and the punctuation added, and by which rules.

    Parameters
    ----------
    text
        As it was typed. The words' positions refer to this, but the scores are for its form with plain punctuation.
    lexicon
        Each rated word, in lower case, with its rating from −4 to +4.
    """
    tracer = _Tracer(lexicon)
    plain = plain_text.plain(text)
    pieces = [
        Word(typed.start(), typed.end(), piece, word_of(piece))
        for typed, piece in zip(re.finditer(r"\S+", text), plain.split(), strict=True)
    ]
    words = _scored_pieces(pieces, plain, tracer)
    values = [word.value for word in words if word.word]
    total = float(sum(values))
    # Exclamation and question marks strengthen whichever sign the words have.
    punctuation = tracer._punctuation_emphasis(total, plain) * int(np.sign(total))
    return Trace(tuple(words), punctuation, total + punctuation, tracer.score_valence(values, plain))
