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
    """A data set's fixed parameters and phrases. Shared, so never changed."""
    return json.loads(assets.data(f"datasets/{name}-world.json").read_bytes())


class Bank:
    """Numbered groups of phrases. Within a group each phrase is as likely as any other."""

    def __init__(self, groups: Iterable[Sequence[str]], words: Mapping[str, list[str]] | None = None) -> None:
        texts: list[str] = []
        starts = []
        for number, group in enumerate(groups):
            for place, phrase in enumerate(group):
                wordings = _wordings(phrase, words or {})
                texts += wordings
                starts.append(number + (place + np.arange(len(wordings)) / len(wordings)) / len(group))
        self._texts = strings(texts)
        self._starts = np.concatenate(starts)  # group n's wordings divide the range from n to n + 1

    def pick(self, rng: Generator, groups: NDArray[Any], where: Mask | bool = True) -> Texts:
        """A phrase from each of `groups`, or "" where `where` is false.

        `groups` has one number per row, or several. A row's picks are spread evenly over their
        groups, so it repeats no phrase of a group that has at least as many phrases as picks.
        """
        picks = groups.reshape(len(groups), -1)
        count = picks.shape[1]
        spots = picks + (rng.random((len(picks), 1)) + np.arange(count) / count) % 1
        found = np.searchsorted(self._starts, spots.reshape(groups.shape), "right") - 1
        return np.where(where, self._texts[found], "")


def prose(*phrases: Texts) -> Texts:
    """Each row's phrases as sentences, with capitals and full stops. Empty phrases are left out."""
    return strings(
        [
            " ".join([p[0].upper() + p[1:] + ("" if p[-1] in ".!?" else ".") for p in row if p])
            for row in np.column_stack(phrases).tolist()
        ]
    )


def _wordings(phrase: str, words: Mapping[str, list[str]]) -> list[str]:
    parts = re.split(r"\{(.*?)\}", phrase)
    options = [
        [part] if place % 2 == 0 else part.split("|") if "|" in part else words[part]
        for place, part in enumerate(parts)
    ]
    return list(map("".join, product(*options)))
