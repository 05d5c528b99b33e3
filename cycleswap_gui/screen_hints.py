"""Sentences that tell the user what to do in the app. They are left out of whatever is printed.

A hint that can stand at the end of a view's note belongs in `Panel.hint`. These are the others: each is part of a
headline, a warning or a figure, and a study takes it from here so that `removed` knows it.
"""

_ALL: list[str] = []


def _hint(sentence: str) -> str:
    """Record a sentence as a hint, and return it."""
    _ALL.append(sentence)
    return sentence


ADD_A_FEATURE = _hint("Choose a text feature to add.")
ADD_A_FLAG = _hint("Choose “New flag”, and type words that you think are important.")
BALANCE_CLASSES = _hint("Try “Balance classes” under More, or more rows.")
CHOOSE_OTHER_ASPECTS = _hint("Choose another word list, or type your own words.")
CLICK_FOR_TEXTS = _hint("Click a bar or a word")
FIX_IN_FINDINGS = _hint("The evidence and a fix are in Leakage > Findings.")
MOVE_THE_BASELINE = _hint("Move it down the list.")
OPEN_FINDINGS = _hint("Open “Findings” to see its effect and to fix it.")
SEE_FINDINGS = _hint("See Leakage > Findings.")
SEE_INSIDE_A_MODEL = _hint("See “Inside a model”.")
SEE_STRONGEST_SENTENCES = _hint("See “Strongest sentences” in “Inside a model”.")
TYPE_A_TEXT_TO_SCORE = _hint("Type a text, and see how VADER scores it.")
TYPE_OTHER_WORDS = _hint("Type other words for it.")
TYPE_OWN_LISTS = _hint("For sentiment, type your own two lists in Lexicon > Compare scorers.")
UNDO_THE_FIXES = _hint("To see the leak again, undo the fixes in “Findings”.")


def removed(text: str) -> str:
    """The text without any of these hints. A text that has none is returned as it is."""
    for hint in _ALL:
        if hint in text:
            text = text.replace(f" {hint}", "").replace(hint, "").strip()
    return text


def is_one(text: str) -> bool:
    """Is this whole text one of these hints?"""
    return text in _ALL
