"""How a lesson writes a live result, such as {score Baseline}, and a condition on such results.

`studies/teaching/` calculates their values.
"""

import operator
import re

LIVE_RESULT = re.compile(r"\{(?P<kind>\w+)\s*(?P<names>[^{}]*)\}")
NAMES_TAKEN = {
    "headline": 0,
    "rows": 0,
    "used": 0,
    "rule": 1,
    "bar": 1,
    "top": 0,
    "cell": 2,
    "score": 1,
    "measure": 2,
    "distinct": 0,
    "columns": 1,
    "coefficient": 2,
    "shortlisted": 3,
    "vader": 1,
}
"""Each kind of live result, with the number of names that it takes."""
OF_A_MODEL = ("score", "measure", "columns", "coefficient", "shortlisted")
"""The kinds whose first name is a model's."""
OF_THE_VIEW = ("headline", "bar", "top", "cell")
"""The kinds that are read from the step's view."""
COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "=": operator.eq}
OPERAND = r"\s*(\{[^{}]*\}|-?\d+(?:\.\d+)?)\s*"
"""One side of a comparison: a live result, or a number."""
_CONDITION = re.compile(f"{OPERAND}({'|'.join(COMPARISONS)}){OPERAND}(?:and(?=.)|$)")


def names_in(live_result: re.Match[str]) -> list[str]:
    """Return the names in a match of `LIVE_RESULT`: {cell rust | Texts} has "rust" and "Texts"."""
    names = live_result["names"]
    if not names.strip():
        return []
    return [name.strip() for name in names.split("|", maxsplit=NAMES_TAKEN[live_result["kind"]] - 1)]


def conditions(text: str) -> list[tuple[str, str, str]]:
    """Return the (left, comparison, right) parts of "A < B and C > 0". Any other text raises a ValueError."""
    left_over = _CONDITION.sub("", text).strip()
    if left_over or not text.strip():
        raise ValueError(f"“{text}” is not a condition such as “{{score A}} < {{score B}}”")
    return _CONDITION.findall(text)
