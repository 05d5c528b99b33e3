"""The lexicon inspector: why VADER gave a typed text its score."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cycleswap_gui import limits
from cycleswap_gui.engine import text
from cycleswap_gui.engine.features.words import STOP_WORDS
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.engine.sentiment import lexicon
from cycleswap_gui.engine.sentiment.trace import Account, Step, Word, explain, squash
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, Vader, is_negation, polarity
from cycleswap_gui.errors import UserError
from cycleswap_gui.studies import wording
from cycleswap_gui.studies.figures import Bar, Bars, Grid, Mark, Panel, Passage, Passages, Plot, Series
from cycleswap_gui.workspace import Workspace

MOST_BARS = 6
MOST_NOTES = 8
MOST_SENTENCES = 100
Style = Literal["up", "down", "unrated", "hidden", "cause", "selected"]


@dataclass(frozen=True)
class Tint:
    start: int
    end: int
    style: Style
    strength: float = 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Inspection(Panel):
    text: str
    tints: tuple[Tint, ...]
    word: str
    """The selected word, as it would be entered in the lexicon."""


def _signed(value: float, decimals: int = 2) -> str:
    return wording.number(value, decimals, signed=True)


def _said(word: Word) -> str:
    return wording.quoted(word.word or word.piece)


def _hidden(word: Word, ratings: dict[str, float]) -> str:
    """The rated word that punctuation keeps VADER from seeing in this piece."""
    if word.steps or word.word.isalnum() or word.word.lower() in ratings or is_negation(word.word):
        return ""
    return next((part for part in re.findall(r"\w[\w']*\w", word.piece) if part.lower() in ratings), "")


def _has_emoji(piece: str) -> bool:
    return not piece.isascii() and any(unicodedata.category(char) == "So" for char in piece)


def inspect(w: Workspace, _progress: Progress) -> Inspection:
    typed, ratings = w.typed.text, lexicon.ratings(w.lexicon.edits)
    if len(typed) > limits.TYPED_CHARACTERS:
        raise UserError(
            f"The text is longer than the limit of {limits.TYPED_CHARACTERS:,} characters.", "Shorten it."
        )
    account = explain(typed, ratings)
    words, compound = account.words, account.scores["compound"]
    selected = _selected(account, w.looking.word)
    rated = sum(bool(word.steps) for word in words)
    if not words:
        said = "Type a description, and see how VADER scores it."
    elif not rated:
        said = "VADER scores this 0, because it finds no word that it has a rating for."
    else:
        said = (
            f"VADER scores this {_signed(compound, 3)}: {polarity(compound)}. "
            f"It rates {rated:,} of the {wording.counted(len(words), 'word')}."
        )
    story = Passages("A word's story", ())
    if selected is not None:
        story = Passages(
            f"The story of {_said(words[selected])}", tuple(_story(account, selected, w, ratings))
        )
    notes = list(dict.fromkeys(_notes(account, typed, ratings)))[:MOST_NOTES]
    chosen = words[selected] if selected is not None else None
    return Inspection(
        said,
        (
            (_waterfall(account, selected), _curve(account)),
            (story, Passages("Worth knowing", tuple(notes)), _sentences(typed, ratings)),
        ),
        heights=(4, 3),
        widths=((3, 2), (7, 6, 7)),
        text=typed,
        tints=tuple(_tints(account, selected, ratings)),
        word=(_hidden(chosen, ratings) or chosen.word).lower() if chosen else "",
    )


def _selected(account: Account, place: int) -> int | None:
    """The word at or before a place in the text. With no place, the one with most to tell."""
    words = account.words
    if not words:
        return None
    if place < 0:
        return max(range(len(words)), key=lambda n: (len(words[n].steps), abs(words[n].value)))
    return max((n for n, word in enumerate(words) if word.start <= place), default=0)


def _tints(account: Account, selected: int | None, ratings: dict[str, float]) -> Iterator[Tint]:
    acting = {cause for word in account.words for step in word.steps for cause in step.causes}
    quiet: Tint | None = None
    for index, word in enumerate(account.words):
        hidden = _hidden(word, ratings)
        if not (word.steps or hidden or index in acting):
            quiet = Tint(quiet.start if quiet else word.start, word.end, "unrated")
            continue
        if quiet:
            yield quiet
            quiet = None
        if word.value:
            yield Tint(word.start, word.end, "up" if word.value > 0 else "down", min(1, abs(word.value) / 4))
        elif hidden:
            yield Tint(word.start, word.end, "hidden")
    if quiet:
        yield quiet
    if selected is not None:
        word = account.words[selected]
        causes = {cause for step in word.steps for cause in step.causes} | {word.first_use}
        for cause in causes - {selected}:
            if cause is not None:
                yield Tint(account.words[cause].start, account.words[cause].end, "cause")
        yield Tint(word.start, word.end, "selected")


def _waterfall(account: Account, selected: int | None) -> Bars:
    words = account.words
    scoring = [n for n, word in enumerate(words) if word.steps]
    shown = scoring
    if len(scoring) > MOST_BARS:
        shown = sorted(sorted(scoring, key=lambda n: (n != selected, -abs(words[n].value)))[: MOST_BARS - 1])
    parts: list[tuple[str, float, int | None]] = [
        (words[n].word, words[n].value, words[n].start) for n in shown
    ]
    if rest := set(scoring) - set(shown):
        parts.append((f"{len(rest)} other words", sum(words[n].value for n in rest), None))
    if account.punctuation:
        parts.append(("! and ? marks", account.punctuation, None))
    bars, running = [], 0.0
    for label, value, key in parts:
        bars.append(Bar(label, value, _signed(value), "up" if value > 0 else "down", start=running, key=key))
        running += value
    bars.append(Bar("Sum", account.total, _signed(account.total), "honest"))
    return Bars(
        "The words add up to a sum", "", tuple(bars), None if selected is None else words[selected].start
    )


def _curve(account: Account) -> Plot:
    total, compound = account.total, account.scores["compound"]
    sums = np.sinh(np.linspace(-1, 1, 81) * np.arcsinh(max(10, abs(total) * 1.2)))
    return Plot(
        "Squashed into the compound",
        "sum",
        "compound",
        (
            Series("", sums, np.array([squash(each) for each in sums]), "baseline", "line"),
            Series(
                "", np.array([total, total, sums[0]]), np.array([-1, compound, compound]), "honest", "dashed"
            ),
        ),
        (Mark(total, compound, _signed(compound, 3)),),
    )


def _sentences(typed: str, ratings: dict[str, float]) -> Grid:
    vader, sentences = Vader(ratings), text.sentences(text.plain(typed))
    rows = [(_signed(vader.compound(sentence), 3), sentence) for sentence in sentences[:MOST_SENTENCES]]
    title = "Each sentence alone" if len(rows) == len(sentences) else f"The first {len(rows)} sentences alone"
    return Grid(title, ("Score", "Sentence"), rows, frozenset({0}), wide=1)


def _told(caption: str, before: str, cause: str = "", after: str = "") -> Passage:
    marks = ((len(before), len(before) + len(cause), "accent"),) if cause else ()
    return Passage(caption, before + cause + after, marks)  # type: ignore[arg-type]


def _step(step: Step, word: Word, account: Account, w: Workspace) -> Passage:
    caption = _signed(step.after)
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


def _story(account: Account, index: int, w: Workspace, ratings: dict[str, float]) -> Iterator[Passage]:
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
        yield _told("", adds, wording.joined(list(dict.fromkeys(map(_said, moved))), 4), ".")
    elif not word.steps and word.first_use is None:
        yield _told("0", _silence(word, w, ratings))


def _silence(word: Word, w: Workspace, ratings: dict[str, float]) -> str:
    lower = word.word.lower()
    if hidden := _hidden(word, ratings):
        return f"Punctuation hides it. On its own, “{hidden}” is rated {_signed(ratings[hidden.lower()], 1)}."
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


def _notes(account: Account, typed: str, ratings: dict[str, float]) -> Iterator[Passage]:
    """Each place where the score is not what a reader would expect."""
    words, compound = account.words, account.scores["compound"]
    if text.plain(typed) != typed and (alone := Vader(ratings).compound(typed)) != compound:
        yield _told(
            "",
            f"Curly or full-width punctuation was made plain first. NLTK alone would give {_signed(alone, 3)}.",
        )
    if text.is_foreign(typed) or text.HAS_HAN.search(typed):
        yield _told(
            "", "Some or all of this is not English. VADER is made for English, and is silent on the rest."
        )
    if abs(compound) >= 0.8 and (rated := sum(bool(word.steps) for word in words)) >= 8:
        yield _told(
            "", f"Long texts saturate: {rated} rated words pile up, so even a slight lean ends near −1 or +1."
        )
    for index, word in enumerate(words):
        if hidden := _hidden(word, ratings):
            yield _told(
                "", "In ", wording.clipped(word.piece), f", punctuation hides the rated word “{hidden}”."
            )
        if word.first_use is not None and abs(word.in_place - word.value) > 1e-9:
            here = f" is scored like its first use: {_signed(word.value)}. "
            here += f"Where it stands, it would be {_signed(word.in_place)}."
            yield _told("", "The repeated ", _said(word), here)
        for step in word.steps if word.first_use is None else ():
            if step.rule == "negation" and any(
                each.piece[-1] in ".!?" for each in words[step.causes[0] : index]
            ):
                yield _told(
                    "",
                    "",
                    _said(words[step.causes[0]]),
                    f" reaches across the end of its sentence, and turns {_said(word)} round.",
                )
        if word.steps and word.word.lower() == "no":
            yield _told(
                "",
                "To VADER, ",
                _said(word),
                " is a negative word and not a negation, so it does not turn the next word round.",
            )
        elif word.steps and is_negation(word.word):
            yield _told("", "", _said(word), " has a rating, and that switches its negation off.")
        if _has_emoji(word.piece):
            yield _told("", "Emoji have no rating in NLTK's VADER, so they add nothing.")
    if single := [
        word.piece for word in words if not word.word and word.piece.isascii() and word.piece.isalpha()
    ]:
        yield _told(
            "", "One-letter words, such as ", wording.quoted(single[0]), ", are dropped before scoring."
        )
    if silent := [
        _said(word)
        for word in words
        if word.word.isalpha() and not word.steps and _carries_meaning(word.word)
    ]:
        yield _told("", "The lexicon has no rating for ", wording.joined(list(dict.fromkeys(silent)), 4), ".")


def _carries_meaning(word: str) -> bool:
    lower = word.lower()
    return word.isascii() and not (lower in STOP_WORDS or lower in BOOSTERS or is_negation(word))
