"""A VADER score in plain English: each word's story, and a note wherever a reader would be surprised."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.vocabulary import STOP_WORDS
from cycleswap_gui.engine.sentiment.trace import RuleStep, Trace, Word
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, Vader, is_negation
from cycleswap_gui.panel import Passage, wording
from cycleswap_gui.workspace import Workspace

EXTREME_SCORE = 0.8
MANY_RATED_WORDS = 8
"""A text with this many rated words and a score beyond ±`EXTREME_SCORE` gets the note about long texts."""


def signed(value: float, decimals: int = 2) -> str:
    """Write a rating or a score with its sign."""
    return wording.number(value, decimals, signed=True)


def named(word: Word) -> str:
    """Return a word in quotes: what VADER looked up or, if it dropped the piece, what was typed."""
    return wording.quoted(word.word or word.piece)


def hidden_word(word: Word, ratings: dict[str, float]) -> str:
    """Return the rated word that punctuation keeps VADER from seeing, as in "(great)". "" if there is none."""
    if word.steps or word.word.isalnum() or word.word.lower() in ratings or is_negation(word.word):
        return ""
    return next((part for part in re.findall(r"\w[\w']*\w", word.piece) if part.lower() in ratings), "")


def _has_emoji(piece: str) -> bool:
    return not piece.isascii() and any(unicodedata.category(char) == "So" for char in piece)


def _sentence(before: str, cause: str = "", after: str = "") -> Passage:
    """Return a sentence in three parts, of which the middle one is highlighted."""
    if not cause:
        return Passage("", before + after)
    return Passage("", before + cause + after, ((len(before), len(before + cause), "accent"),))


def _rule_sentence(step: RuleStep, word: Word, trace: Trace, w: Workspace) -> Passage:
    """Say what one of VADER's rules did to a word's value."""
    cause = wording.quoted(" ".join(trace.words[index].word for index in step.causes)) if step.causes else ""
    change = wording.number(abs(step.after - step.before), 2)
    factor = wording.number(step.after / step.before, 2) if step.before else ""
    is_stronger = abs(step.after) > abs(step.before)
    match step.rule:
        case "rating":
            if word.word.lower() in dict(w.lexicon.edits):
                return _sentence("You gave it this rating.")
            return _sentence("This is its rating in the lexicon, from −4 to +4.")
        case "capitals":
            return _sentence(f"It is in capital letters, which makes it {change} stronger.")
        case "booster":
            if is_stronger:
                return _sentence("", cause, f" makes it {change} stronger.")
            return _sentence("", cause, f" makes it {change} weaker.")
        case "negation":
            return _sentence("", cause, f" reverses it and makes it weaker: ×\u00a0{factor}.")
        case "emphasis":
            return _sentence("", cause, f" comes before it and makes it stronger: ×\u00a0{factor}.")
        case "idiom":
            return _sentence("The phrase ", cause, " has its own rating, which is used instead.")
        case "but":
            if is_stronger:
                return _sentence("It comes after ", cause, f", so it counts more: ×\u00a0{factor}.")
            return _sentence("It comes before ", cause, f", so it counts less: ×\u00a0{factor}.")


def story_of(trace: Trace, index: int, w: Workspace, ratings: dict[str, float]) -> Iterator[Passage]:
    """Yield the sentences that say how one word is scored. A rule's sentence is captioned with the value after it."""
    word = trace.words[index]
    if word.first_use is not None:
        yield _sentence("This word is repeated, so it gets the same score as ", "its first use", ".")
    for step in word.steps:
        yield replace(_rule_sentence(step, word, trace, w), caption=signed(step.after))
    changed = [
        other
        for other in trace.words
        if other is not word and any(index in step.causes for step in other.steps)
    ]
    if changed and word.steps:
        yield _sentence("It also changes ", _listed(changed), ".")
    elif changed:
        yield _sentence("It adds nothing itself, but it changes ", _listed(changed), ".")
    elif not word.steps and word.first_use is None:
        yield Passage("0", _why_no_value(word, w, ratings))


def _listed(words: list[Word]) -> str:
    """Write the first few different words as a list."""
    return wording.joined(list(dict.fromkeys(map(named, words))), 4)


def _why_no_value(word: Word, w: Workspace, ratings: dict[str, float]) -> str:
    """Say why a word adds nothing to the sum and changes no other word."""
    lower = word.word.lower()
    hidden = hidden_word(word, ratings)
    if hidden:
        return f"The punctuation hides it. Without that, “{hidden}” is rated {signed(ratings[hidden.lower()], 1)}."
    if _has_emoji(word.piece):
        return "VADER has no ratings for emoji."
    if text.is_foreign(word.piece):
        return "VADER's lexicon contains only English words."
    if not word.word:
        return "VADER ignores anything that is one character long."
    if lower in BOOSTERS:
        return "It can make a rated word stronger or weaker, but none of the next three words has a rating."
    if lower in ratings:
        return "In “kind of”, VADER does not rate it."
    if is_negation(word.word):
        return "It can reverse a rated word, but none of the next three words has a rating."
    if lower in dict(w.lexicon.edits):
        return "You removed it from the lexicon."
    return "It is not in the lexicon, so it adds nothing, even if it is important to a reader."


def notes_on(trace: Trace, typed: str, ratings: dict[str, float]) -> Iterator[Passage]:
    """Yield a note for each place where the score is not what a reader would expect. A note can come twice."""
    yield from _notes_on_whole_text(trace, typed, ratings)
    for index in range(len(trace.words)):
        yield from _notes_on_word(trace, index, ratings)
    yield from _notes_on_ignored_words(trace)


def _notes_on_whole_text(trace: Trace, typed: str, ratings: dict[str, float]) -> Iterator[Passage]:
    """Yield the notes about changed punctuation, another language, and a long text."""
    compound = trace.scores["compound"]
    if text.plain(typed) != typed:
        nltk_score = Vader(ratings).compound(typed)
        if nltk_score != compound:
            yield _sentence(
                "Punctuation such as ’ or ！ was first changed to ' or !. "
                f"Without that change, the score would be {signed(nltk_score, 3)}."
            )
    if text.is_foreign(typed) or text.HAS_UNSPACED.search(typed):
        yield _sentence("Some or all of this text is not English. VADER rates only English words.")
    rated_count = sum(1 for word in trace.words if word.steps)
    if abs(compound) >= EXTREME_SCORE and rated_count >= MANY_RATED_WORDS:
        yield _sentence(
            f"This text has {rated_count} rated words. With so many, the score is usually near −1 or +1."
        )


def _notes_on_word(trace: Trace, index: int, ratings: dict[str, float]) -> Iterator[Passage]:
    """Yield the notes about one word: it is hidden, repeated, negated from an earlier sentence, or an emoji."""
    word = trace.words[index]
    hidden = hidden_word(word, ratings)
    if hidden:
        yield _sentence("In ", wording.clipped(word.piece), f", punctuation hides the rated word “{hidden}”.")
    if word.first_use is None:
        yield from _negations_from_earlier_sentences(trace, index)
    elif abs(word.in_place - word.value) > 1e-9:
        yield _sentence(
            "The repeated word ",
            named(word),
            f" gets the score of its first use: {signed(word.value)}. "
            f"Its own score here would be {signed(word.in_place)}.",
        )
    if word.steps and word.word.lower() == "no":
        yield _sentence(
            "To VADER, ",
            named(word),
            " is a negative word and not a negation, so it does not reverse the next word.",
        )
    elif word.steps and is_negation(word.word):
        yield _sentence("", named(word), " has a rating, so it does not reverse other words.")
    if _has_emoji(word.piece):
        yield _sentence("Emoji have no rating in NLTK's VADER, so they add nothing.")


def _negations_from_earlier_sentences(trace: Trace, index: int) -> Iterator[Passage]:
    """Yield a note for each negation that reverses this word across the end of a sentence."""
    word = trace.words[index]
    for step in word.steps:
        if step.rule != "negation":
            continue
        negation = step.causes[0]
        if any(between.piece[-1] in ".!?" for between in trace.words[negation:index]):
            yield _sentence(
                "",
                named(trace.words[negation]),
                f" reverses {named(word)}, although that word is in a later sentence.",
            )


def _notes_on_ignored_words(trace: Trace) -> Iterator[Passage]:
    """Yield the notes about one-letter words, and about words that mean something but have no rating."""
    letters = [
        word.piece for word in trace.words if not word.word and word.piece.isascii() and word.piece.isalpha()
    ]
    if letters:
        yield _sentence("One-letter words, such as ", wording.quoted(letters[0]), ", are ignored.")
    unrated = [
        word for word in trace.words if word.word.isalpha() and not word.steps and _carries_meaning(word.word)
    ]
    if unrated:
        yield _sentence("The lexicon has no rating for ", _listed(unrated), ".")


def _carries_meaning(word: str) -> bool:
    """Return whether an English word is more than a stop word, an intensifier or a negation."""
    lower = word.lower()
    return word.isascii() and not (lower in STOP_WORDS or lower in BOOSTERS or is_negation(word))
