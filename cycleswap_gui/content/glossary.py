"""One sentence for each term of art. Tooltips and Help both read this."""

import re
import tomllib
from functools import cache

from cycleswap_gui import assets


@cache
def terms() -> dict[str, str]:
    files = assets.resource("glossary").iterdir()
    found = [entry for file in files for entry in tomllib.loads(file.read_text(encoding="utf-8")).items()]
    return dict(sorted(found, key=lambda entry: entry[0].lower()))


@cache
def _finder() -> re.Pattern[str]:
    options = "|".join(map(re.escape, sorted(terms(), key=len, reverse=True)))
    return re.compile(rf"(?<!\w)({options})s?(?!\w)", re.IGNORECASE)


def explain(text: str) -> str:
    """A line for each term that the text uses."""
    used = {found.lower() for found in _finder().findall(text)}
    return "\n".join(f"{term}: {meaning}" for term, meaning in terms().items() if term.lower() in used)
