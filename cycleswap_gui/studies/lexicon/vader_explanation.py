"""A VADER score in plain English: each word's story, and a note wherever a reader would be surprised."""

import re
import unicodedata
from collections.abc import Iterator

from cycleswap_gui.engine import text
from cycleswap_gui.engine.sentiment.trace import RuleStep, Trace, Word
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, Vader, is_negation
from cycleswap_gui.engine.vocabulary import STOP_WORDS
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


def _told(caption: str, before: str, cause: str = "", after: str = "") -> Passage:
    marks = ((len(before), len(before) + len(cause), "accent"),) if cause else ()
    return Passage(caption, before + cause + after, marks)  # type: ignore[arg-type]


def _step(step: RuleStep, word: Word, account: Trace, w: Workspace) -> Passage:
    caption = signed(step.after)
    cause = wording.quoted(" ".join(account.words[at].word for at in step.causes)) if step.causes else ""
    change = wording.number(abs(step.after - step.before), 2)
    factor = wording.number(step.after / step.before, 2) if step.before else ""
    match step.rule:
        case "rating" if word.word.lower() in dict(w.lexicon.edits):
            return _told(caption, "You gave it this rating.")
        case "rating":
            return _told(caption, "This is its rating in the lexicon, from −4 to +4.")
        case "capitals":
            return _told(caption, f"Capitals among lower-case words make it {change} stronger.")
        case "booster":
            how = "stronger" if abs(step.after) > abs(step.before) else "weaker"
            return _told(caption, "", cause, f" makes it {change} {how}.")
        case "negation":
            return _told(caption, "", cause, f" turns it round and weakens it: ×\u00a0{factor}.")
        case "emphasis":
            return _told(caption, "", cause, f" before it adds stress: ×\u00a0{factor}.")
        case "idiom":
            return _told(caption, "The idiom ", cause, " has a rating of its own, which replaces it.")
        case "but":
            side = "after" if abs(step.after) > abs(step.before) else "before"
            return _told(
                caption,
                f"It comes {side} ",
                cause,
                f", so it counts {'more' if side == 'after' else 'less'}: ×\u00a0{factor}.",
            )


def story_of(account: Trace, index: int, w: Workspace, ratings: dict[str, float]) -> Iterator[Passage]:
    word = account.words[index]
    if word.first_use is not None:
        yield _told("", "NLTK scores a repeated word like ", "its first use", ", not where it stands.")
    yield from (_step(step, word, account, w) for step in word.steps)
    moved = [
        each
        for each in account.words
        if each is not word and any(index in step.causes for step in each.steps)
    ]
    if moved:
        adds = "It also changes " if word.steps else "It adds nothing itself, but it changes "
        yield _told("", adds, wording.joined(list(dict.fromkeys(map(named, moved))), 4), ".")
    elif not word.steps and word.first_use is None:
        yield _told("0", _silence(word, w, ratings))


def _silence(word: Word, w: Workspace, ratings: dict[str, float]) -> str:
    lower = word.word.lower()
    if hidden := hidden_word(word, ratings):
        return f"Punctuation hides it. On its own, “{hidden}” is rated {signed(ratings[hidden.lower()], 1)}."
    if _has_emoji(word.piece):
        return "VADER has no ratings for emoji."
    if text.is_foreign(word.piece):
        return "VADER's lexicon holds only English words."
    if not word.word:
        return "VADER drops anything that is one character long."
    if lower in BOOSTERS:
        return "It strengthens or softens a rated word within the next three, but none follows."
    if lower in ratings:
        return "In “kind of”, VADER does not rate it."
    if is_negation(word.word):
        return "It turns round a rated word within the next three, but none follows."
    if lower in dict(w.lexicon.edits):
        return "You removed it from the lexicon."
    return "It is not in the lexicon, so it adds nothing, whatever it means to a reader."


def notes_on(account: Trace, typed: str, ratings: dict[str, float]) -> Iterator[Passage]:
    """Each place where the score is not what a reader would expect."""
    words, compound = account.words, account.scores["compound"]
    if text.plain(typed) != typed and (alone := Vader(ratings).compound(typed)) != compound:
        yield _told(
            "",
            f"Curly or full-width punctuation was made plain first. NLTK alone would give {signed(alone, 3)}.",
        )
    if text.is_foreign(typed) or text.HAS_UNSPACED.search(typed):
        yield _told(
            "", "Some or all of this is not English. VADER is made for English, and is silent on the rest."
        )
    if abs(compound) >= 0.8 and (rated := sum(bool(word.steps) for word in words)) >= 8:
        yield _told(
            "", f"Long texts saturate: {rated} rated words pile up, so even a slight lean ends near −1 or +1."
        )
    for index, word in enumerate(words):
        if hidden := hidden_word(word, ratings):
            yield _told(
                "", "In ", wording.clipped(word.piece), f", punctuation hides the rated word “{hidden}”."
            )
        if word.first_use is not None and abs(word.in_place - word.value) > 1e-9:
            here = f" is scored like its first use: {signed(word.value)}. "
            here += f"Where it stands, it would be {signed(word.in_place)}."
            yield _told("", "The repeated ", named(word), here)
        for step in word.steps if word.first_use is None else ():
            if step.rule == "negation" and any(
                each.piece[-1] in ".!?" for each in words[step.causes[0] : index]
            ):
                yield _told(
                    "",
                    "",
                    named(words[step.causes[0]]),
                    f" reaches across the end of its sentence, and turns {named(word)} round.",
                )
        if word.steps and word.word.lower() == "no":
            yield _told(
                "",
                "To VADER, ",
                named(word),
                " is a negative word and not a negation, so it does not turn the next word round.",
            )
        elif word.steps and is_negation(word.word):
            yield _told("", "", named(word), " has a rating, and that switches its negation off.")
        if _has_emoji(word.piece):
            yield _told("", "Emoji have no rating in NLTK's VADER, so they add nothing.")
    if single := [
        word.piece for word in words if not word.word and word.piece.isascii() and word.piece.isalpha()
    ]:
        yield _told(
            "", "One-letter words, such as ", wording.quoted(single[0]), ", are dropped before scoring."
        )
    if silent := [
        named(word)
        for word in words
        if word.word.isalpha() and not word.steps and _carries_meaning(word.word)
    ]:
        yield _told("", "The lexicon has no rating for ", wording.joined(list(dict.fromkeys(silent)), 4), ".")


def _carries_meaning(word: str) -> bool:
    lower = word.lower()
    return word.isascii() and not (lower in STOP_WORDS or lower in BOOSTERS or is_negation(word))
