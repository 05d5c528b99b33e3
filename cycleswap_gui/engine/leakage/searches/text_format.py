"""Rows from different sources: letter case, punctuation, spacing, length or a blank text tells the target."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from cycleswap_gui.engine.language.text import plain
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.formatting import LONGER, TRAITS, trait_of
from cycleswap_gui.engine.leakage.measure import PURE, STRONG, TELLING
from cycleswap_gui.engine.leakage.sample import Sample, explained, leave_one_out
from cycleswap_gui.engine.table import Column, Floats, Mask
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace.leakage import Fix

DOING = "Reading the format"
FEWEST_TEXTS, MOST_TRAITS = 10, 8
ABOUT_AS_STRONG = 0.8
_SIGN = regex.compile(r"[\p{P}\p{S}\p{Cf}]")


class Difference(NamedTuple):
    alone: float
    trait: str
    limit: int
    has: Mask
    on_its_side: Mask
    """The rows with the trait or those without it, whichever are purer."""


def _traits(texts: list[str], progress: Progress) -> dict[tuple[str, int], Mask]:
    """Which texts have each sign, each trait of the format, and each of some lengths."""
    signs = sorted(filter(_SIGN.match, set("".join(texts))))
    traits = {(sign, 0): np.array([sign in text for text in texts]) for sign in paced(signs, DOING, progress)}
    for name, trait in TRAITS.items():
        progress(DOING, 1)
        traits[name, 0] = np.array([bool(trait.pattern.search(text)) for text in texts])
    lengths = np.array([len(text) for text in texts])
    for limit in np.unique(np.quantile(lengths, np.linspace(0.02, 0.98, 49), method="lower")):
        traits[LONGER, int(limit)] = lengths > limit
    return {key: has for key, has in traits.items() if FEWEST_TEXTS <= has.sum() <= len(has) - FEWEST_TEXTS}


def _difference(name: str, limit: int, has: Mask, sides: Floats) -> Difference | None:
    """Authors differ in length and punctuation too. So a trait must be strong, or else pure with it or without it."""
    predicted = leave_one_out(has.astype(np.intp), sides)
    alone, purer = (
        explained(sides, predicted),
        max((has, ~has), key=lambda rows: explained(sides, predicted, rows)),
    )
    if alone >= STRONG or (alone >= TELLING and explained(sides, predicted, purer) >= PURE):
        return Difference(alone, name, limit, has, purer)
    return None


def _differences(texts: list[str], sides: Floats, progress: Progress) -> list[Difference]:
    """The traits that follow the target, the strongest first."""
    found = (_difference(*key, has, sides) for key, has in _traits(texts, progress).items())
    return sorted(filter(None, found), key=lambda each: -each.alone)


def _first_to_remove(found: list[Difference]) -> Difference:
    """Of the strongest: a curly sign, which only becomes plain; then any sign; and a length last, since text is lost."""
    strongest = [each for each in found if each.alone >= ABOUT_AS_STRONG * found[0].alone]
    gentle = [each for each in strongest if each.trait != LONGER]
    curly = [each for each in gentle if plain(each.trait) != each.trait]
    signs = [each for each in gentle if len(each.trait) == 1]
    return (curly or signs or gentle or strongest)[0]


def _removals(first: Difference, texts: list[str], sides: Floats, progress: Progress) -> list[Difference]:
    """Takes out one trait at a time, until none is left that tells."""
    removed = [first]
    while len(removed) < MOST_TRAITS:
        texts = list(map(trait_of(removed[-1].trait, removed[-1].limit).remove, texts))
        done = {each.trait for each in removed}
        found = [each for each in _differences(texts, sides, progress) if each.trait not in done]
        if not found:
            break
        removed.append(_first_to_remove(found))
    return removed


def _to_remove(
    found: list[Difference], texts: list[str], sides: Floats, progress: Progress
) -> list[Difference]:
    """If the texts must be shortened anyway, that comes first, since it also changes how they end."""
    removed = _removals(_first_to_remove(found), texts, sides, progress)
    lengths = [each for each in found if each.trait == LONGER]
    if lengths and any(each.trait == LONGER for each in removed[1:]):
        return _removals(lengths[0], texts, sides, progress)
    return removed


def blanks(sample: Sample, column: Column) -> Iterator[Candidate]:
    sides, filled = sample.sides(sample.y), sample.is_filled(column)
    if (~filled).sum() >= FEWEST_TEXTS and _difference("", 0, ~filled, sides):
        sentence = f"Whether “{column.title}” is blank tells the target."
        fix, names = Fix("skip_blank", column.name), ("Not blank", "Blank")
        trait = (~filled).astype(np.intp)
        yield Candidate(
            "column", column.name, (column.name,), "the blank texts", sentence, sample, trait, fix, names
        )


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    sides, filled = sample.sides(sample.y), sample.is_filled(column)
    texts = column.values[sample.rows[filled]].tolist()
    found = _differences(texts, sides[filled], progress) if texts else []
    if not found:
        return
    removed = _to_remove(found, texts, sides[filled], progress)
    lead, limit = removed[0], max(each.limit for each in removed)
    fix = Fix("tidy", column.name, traits=tuple(each.trait for each in removed), limit=limit)
    evidence = tuple(trait_of(name, fix.limit).words for name in fix.traits)
    trait = np.zeros(len(filled), np.intp)
    trait[filled] = lead.on_its_side
    names = (f"Does not have {evidence[0]}", f"Has {evidence[0]}")
    if lead.on_its_side is not lead.has:
        names = names[::-1]
    name = "the difference in length" if lead.trait == LONGER else "the difference in format"
    sentence = f"Whether a text in “{column.title}” has {evidence[0]} tells the target."
    yield Candidate(
        "form", column.name, evidence, name, sentence, sample, trait, fix, names, lead.trait != LONGER
    )
