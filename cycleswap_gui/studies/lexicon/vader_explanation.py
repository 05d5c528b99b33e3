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


def signed(value: float, decimals: int = 2) -> str:
    return wording.number(value, decimals, signed=True)


def named(word: Word) -> str:
    return wording.quoted(word.word or word.piece)


def hidden_word(word: Word, ratings: dict[str, float]) -> str:
    """The rated word that punctuation keeps VADER from seeing in this piece."""
    if word.steps or word.word.isalnum() or word.word.lower() in ratings or is_negation(word.word):
        return ""
    return next((part for part in re.findall(r"\w[\w']*\w", word.piece) if part.lower() in ratings), "")


def _has_emoji(piece: str) -> bool:
    return not piece.isascii() and any(unicodedata.category(char) == "So" for char in piece)


def _told(before: str, cause: str = "", after: str = "") -> Passage:
    """A sentence in which the cause is marked."""
    start, end = len(before), len(before + cause)
    return Passage("", before + cause + after, ((start, end, "accent"),) if cause else ())


def _step(step: RuleStep, word: Word, account: Trace, w: Workspace) -> Passage:
    cause = wording.quoted(" ".join(account.words[at].word for at in step.causes)) if step.causes else ""
    change = wording.number(abs(step.after - step.before), 2)
    factor = wording.number(step.after / step.before, 2) if step.before else ""
    match step.rule:
        case "rating" if word.word.lower() in dict(w.lexicon.edits):
            return _told("You gave it this rating.")
        case "rating":
            return _told("This is its rating in the lexicon, from −4 to +4.")
        case "capitals":
            return _told(f"It is in capital letters, which makes it {change} stronger.")
        case "booster":
            how = "stronger" if abs(step.after) > abs(step.before) else "weaker"
            return _told("", cause, f" makes it {change} {how}.")
        case "negation":
            return _told("", cause, f" reverses it and makes it weaker: ×\u00a0{factor}.")
        case "emphasis":
            return _told("", cause, f" comes before it and makes it stronger: ×\u00a0{factor}.")
        case "idiom":
            return _told("The phrase ", cause, " has its own rating, which is used instead.")
        case "but":
            side = "after" if abs(step.after) > abs(step.before) else "before"
            return _told(
                f"It comes {side} ",
                cause,
                f", so it counts {'more' if side == 'after' else 'less'}: ×\u00a0{factor}.",
            )


def story_of(account: Trace, index: int, w: Workspace, ratings: dict[str, float]) -> Iterator[Passage]:
    word = account.words[index]
    if word.first_use is not None:
        yield _told("This word is repeated, so it gets the same score as ", "its first use", ".")
    yield from (replace(_step(step, word, account, w), caption=signed(step.after)) for step in word.steps)
    moved = [
        each
        for each in account.words
        if each is not word and any(index in step.causes for step in each.steps)
    ]
    if moved:
        adds = "It also changes " if word.steps else "It adds nothing itself, but it changes "
        yield _told(adds, wording.joined(list(dict.fromkeys(map(named, moved))), 4), ".")
    elif not word.steps and word.first_use is None:
        yield Passage("0", _silence(word, w, ratings))


def _silence(word: Word, w: Workspace, ratings: dict[str, float]) -> str:
    lower = word.word.lower()
    if hidden := hidden_word(word, ratings):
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


def notes_on(account: Trace, typed: str, ratings: dict[str, float]) -> Iterator[Passage]:
    """Each place where the score is not what a reader would expect."""
    words, compound = account.words, account.scores["compound"]
    if text.plain(typed) != typed and (alone := Vader(ratings).compound(typed)) != compound:
        yield _told(
            f"Punctuation such as ’ or ！ was first changed to ' or !. "
            f"Without that change, the score would be {signed(alone, 3)}."
        )
    if text.is_foreign(typed) or text.HAS_UNSPACED.search(typed):
        yield _told("Some or all of this text is not English. VADER rates only English words.")
    if abs(compound) >= 0.8 and (rated := sum(bool(word.steps) for word in words)) >= 8:
        yield _told(f"This text has {rated} rated words. With so many, the score is usually near −1 or +1.")
    for index, word in enumerate(words):
        if hidden := hidden_word(word, ratings):
            yield _told("In ", wording.clipped(word.piece), f", punctuation hides the rated word “{hidden}”.")
        if word.first_use is not None and abs(word.in_place - word.value) > 1e-9:
            here = f" gets the score of its first use: {signed(word.value)}. "
            here += f"Its own score here would be {signed(word.in_place)}."
            yield _told("The repeated word ", named(word), here)
        for step in word.steps if word.first_use is None else ():
            if step.rule == "negation" and any(
                each.piece[-1] in ".!?" for each in words[step.causes[0] : index]
            ):
                yield _told(
                    "",
                    named(words[step.causes[0]]),
                    f" reverses {named(word)}, although that word is in a later sentence.",
                )
        if word.steps and word.word.lower() == "no":
            yield _told(
                "To VADER, ",
                named(word),
                " is a negative word and not a negation, so it does not reverse the next word.",
            )
        elif word.steps and is_negation(word.word):
            yield _told("", named(word), " has a rating, so it does not reverse other words.")
        if _has_emoji(word.piece):
            yield _told("Emoji have no rating in NLTK's VADER, so they add nothing.")
    if single := [
        word.piece for word in words if not word.word and word.piece.isascii() and word.piece.isalpha()
    ]:
        yield _told("One-letter words, such as ", wording.quoted(single[0]), ", are ignored.")
    if silent := [
        named(word)
        for word in words
        if word.word.isalpha() and not word.steps and _carries_meaning(word.word)
    ]:
        yield _told("The lexicon has no rating for ", wording.joined(list(dict.fromkeys(silent)), 4), ".")


def _carries_meaning(word: str) -> bool:
    lower = word.lower()
    return word.isascii() and not (lower in STOP_WORDS or lower in BOOSTERS or is_negation(word))
