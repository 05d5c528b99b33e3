"""Whether two names can be one person's."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=10_000)
def _words(name: str) -> tuple[str, ...]:
    """In lower case, and without accents."""
    letters = (char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return tuple(re.findall(r"\w+", "".join(letters).casefold()))


def are_same(first: str, second: str) -> bool:
    """Order, spaces and accents do not count: "Wei Li" is "LI, Wei" and "LiWei"."""
    one, other = _words(first), _words(second)
    if not (one and other):
        return False
    run_together = {"".join(one), "".join(reversed(one))} & {"".join(other), "".join(reversed(other))}
    return sorted(one) == sorted(other) or bool(run_together)


def are_alike(first: str, second: str) -> bool:
    """One may also have more words: "Ana Díaz" is like "Diaz, Ana María"."""
    one, other = set(_words(first)), set(_words(second))
    return are_same(first, second) or bool(one and other and (one <= other or other <= one))
