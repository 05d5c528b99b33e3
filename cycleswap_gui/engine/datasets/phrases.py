"""Texts put together from the phrase banks in `data/datasets/NAME-world.json`.

In a phrase, `{a|b}` is a choice of wordings and `{name}` is a choice from the world's `words`.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cycleswap_gui import assets
from cycleswap_gui.engine.table import Mask, strings

Texts = NDArray[np.object_]


@cache
def world_of(name: str) -> dict[str, Any]:
    """Return a data set's fixed parameters and phrases, from `NAME-world.json`. It is shared, so never change it."""
    return json.loads(assets.data(f"datasets/{name}-world.json").read_bytes())


class Bank:
    """Numbered groups of phrases to pick from, such as one group for each condition of a bicycle.

    Within a group each phrase is as likely as any other, however many wordings it has. To pick for many rows at once, the
    wordings of group n divide the range from n to n + 1 among them. A random number in that range then finds one.

    `words` gives the choices for each `{name}` in a phrase.
    """

    def __init__(self, groups: Iterable[Sequence[str]], words: Mapping[str, list[str]] | None = None) -> None:
        texts: list[str] = []
        starts = []
        for number, group in enumerate(groups):
            for place, phrase in enumerate(group):
                wordings = _wordings(phrase, words or {})
                texts += wordings
                within_phrase = np.arange(len(wordings)) / len(wordings)
                starts.append(number + (place + within_phrase) / len(group))
        self._texts = strings(texts)
        self._starts = np.concatenate(starts)

    def pick(self, rng: Generator, groups: NDArray[Any], where: Mask | bool = True) -> Texts:
        """Pick a random phrase from each of the numbered `groups`, and return them in an array of the same shape.

        `groups` has shape (rows,), or (rows, picks) for several phrases in each row. A row's picks are spread evenly over
        their groups, so it repeats no phrase of a group that has at least as many phrases as picks.
        Where `where` is false, the result is "". That changes no other draw.
        """
        groups_by_row = groups.reshape(len(groups), -1)
        rows, picks = groups_by_row.shape
        within_group = (rng.random((rows, 1)) + np.arange(picks) / picks) % 1
        points = (groups_by_row + within_group).reshape(groups.shape)
        chosen = np.searchsorted(self._starts, points, "right") - 1
        return np.where(where, self._texts[chosen], "")


def prose(*phrases: Texts) -> Texts:
    """Join each row's phrases into one text, with each phrase as a sentence. Empty phrases are left out.

    Each argument has shape (rows,) or (rows, picks). The result has shape (rows,).
    """
    rows = np.column_stack(phrases).tolist()
    return strings([" ".join([_as_sentence(phrase) for phrase in row if phrase]) for row in rows])


def _as_sentence(phrase: str) -> str:
    """Return a phrase with a capital at the start, and with a full stop unless it already ends a sentence."""
    sentence = phrase[0].upper() + phrase[1:]
    return sentence if sentence[-1] in ".!?" else sentence + "."


def _wordings(phrase: str, words: Mapping[str, list[str]]) -> list[str]:
    """Return every wording of a phrase: "a {good|fine} bike" gives two. `{name}` stands for each of `words[name]`."""
    options = []
    # The parts alternate: fixed text, then what is inside a pair of braces, then fixed text again.
    for place, part in enumerate(re.split(r"\{(.*?)\}", phrase)):
        if place % 2 == 0:
            options.append([part])
        elif "|" in part:
            options.append(part.split("|"))
        else:
            options.append(words[part])
    return ["".join(parts) for parts in product(*options)]
