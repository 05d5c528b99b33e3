"""Whether two names can be one person's."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=10_000)
def _words(name: str) -> tuple[str, ...]:
    """The words of a name, in lower case and without accents."""
    letters = (char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return tuple(re.findall(r"\w+", "".join(letters).casefold()))


def are_same(first: str, second: str) -> bool:
    """Are these the same name? Order, spaces and accents do not count: "Wei Li" is "LI, Wei" and "LiWei"."""
    one = _words(first)
    other = _words(second)
    if not (one and other):
        return False
    return sorted(one) == sorted(other) or not _run_together(one).isdisjoint(_run_together(other))


def _run_together(words: tuple[str, ...]) -> set[str]:
    """A name with no spaces, with its words in their order and in the opposite one."""
    return {"".join(words), "".join(reversed(words))}


def are_alike(first: str, second: str) -> bool:
    """Are these the same name, or has one just more words? "Ana Díaz" is like "Diaz, Ana María"."""
    if are_same(first, second):
        return True
    one = set(_words(first))
    other = set(_words(second))
    return bool(one and other) and (one <= other or other <= one)
