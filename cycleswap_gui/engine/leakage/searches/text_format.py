"""Rows from different sources: letter case, punctuation, spacing, length or a blank text reveals the target."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from cycleswap_gui.engine.language.text import plain
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.formatting import LONGER, TRAITS, format_trait
from cycleswap_gui.engine.leakage.measure import LEAST_SHARE, PURE, STRONG_SHARE
from cycleswap_gui.engine.leakage.quick_fits import leave_one_out, r_squared
from cycleswap_gui.engine.leakage.sample import Sample
from cycleswap_gui.engine.table import Column, Floats, Mask
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace.leakage import Fix

DOING = "Reading the format"
FEWEST_TEXTS = 10
"""So many texts must have a trait, and so many must lack it."""
MOST_TRAITS = 8
"""One fix removes at most so many."""
ABOUT_AS_STRONG = 0.8
"""A trait that is gentler to remove is preferred, if it explains this share of what the strongest does."""
LENGTH_QUANTILES = np.linspace(0.02, 0.98, 49)
"""The lengths that are tried as a limit: every second percentile."""
_SIGN = regex.compile(r"[\p{P}\p{S}\p{Cf}]")


class _Difference(NamedTuple):
    """A trait of the format that predicts the target."""

    share: float
    """How much of the target it explains (R²)."""
    name: str
    """A key of TRAITS, or LONGER, or the sign itself."""
    limit: int
    """For LONGER, the number of characters. Otherwise 0."""
    has_it: Mask
    is_purer_with_it: bool
    """Whether the texts that have it agree more in their target than those that lack it."""


def _traits(texts: list[str], progress: Progress) -> dict[tuple[str, int], Mask]:
    """Return which texts have each sign, each trait such as capital letters, and more than each of some lengths.

    The key is the trait's name and, for a length, its limit. Traits that nearly all or hardly any texts have are left out.
    """
    traits = {}
    signs = sorted(filter(_SIGN.match, set("".join(texts))))
    for sign in paced(signs, DOING, progress):
        traits[sign, 0] = np.array([sign in text for text in texts])
    for name, trait in TRAITS.items():
        progress(DOING, 1)
        traits[name, 0] = np.array([bool(trait.pattern.search(text)) for text in texts])
    lengths = np.array([len(text) for text in texts])
    for limit in np.unique(np.quantile(lengths, LENGTH_QUANTILES, method="lower")):
        traits[LONGER, int(limit)] = lengths > limit
    return {
        key: has_it
        for key, has_it in traits.items()
        if FEWEST_TEXTS <= has_it.sum() <= len(texts) - FEWEST_TEXTS
    }


def _difference(name: str, limit: int, has_it: Mask, indicators: Floats) -> _Difference | None:
    """Measure how well one trait predicts the target's 0-or-1 `indicators`. Return None if that is not suspicious.

    Honest authors differ in length and punctuation too. So a trait must explain half of the target; or else a tenth,
    with almost no exception among the texts that have it, or among those that lack it.
    """
    predicted = leave_one_out(has_it.astype(np.intp), indicators)
    share = r_squared(indicators, predicted)
    purity_with_it = r_squared(indicators, predicted, has_it)
    purity_without_it = r_squared(indicators, predicted, ~has_it)
    is_pure = max(purity_with_it, purity_without_it) >= PURE
    if share >= STRONG_SHARE or (share >= LEAST_SHARE and is_pure):
        return _Difference(share, name, limit, has_it, purity_with_it >= purity_without_it)
    return None


def _differences(texts: list[str], indicators: Floats, progress: Progress) -> list[_Difference]:
    """Return the traits of these texts' format that predict the target's 0-or-1 `indicators`, the strongest first."""
    traits = _traits(texts, progress)
    measured = (_difference(name, limit, has_it, indicators) for (name, limit), has_it in traits.items())
    return sorted(filter(None, measured), key=lambda difference: -difference.share)


def _gentlest(differences: list[_Difference]) -> _Difference:
    """Return, of the traits that are about as strong as the first, the one whose removal changes the texts least.

    That is a curly or wide sign, which only becomes plain; then any sign; and last a length, since text is then lost.
    """
    strong = [trait for trait in differences if trait.share >= ABOUT_AS_STRONG * differences[0].share]
    not_lengths = [trait for trait in strong if trait.name != LONGER]
    curly_signs = [trait for trait in not_lengths if plain(trait.name) != trait.name]
    signs = [trait for trait in not_lengths if len(trait.name) == 1]
    return (curly_signs or signs or not_lengths or strong)[0]


def _removed_in_turn(
    first: _Difference, texts: list[str], indicators: Floats, progress: Progress
) -> list[_Difference]:
    """Take `first` out of the texts, and then one more trait at a time until none predicts the target. Return them all."""
    removed = [first]
    while len(removed) < MOST_TRAITS:
        latest = format_trait(removed[-1].name, removed[-1].limit)
        texts = [latest.remove(text) for text in texts]
        removed_names = {trait.name for trait in removed}
        left = [
            trait for trait in _differences(texts, indicators, progress) if trait.name not in removed_names
        ]
        if not left:
            break
        removed.append(_gentlest(left))
    return removed


def _traits_to_remove(
    differences: list[_Difference], texts: list[str], indicators: Floats, progress: Progress
) -> list[_Difference]:
    """Return the traits that a fix must take out of the texts, in order, so that their format predicts nothing.

    The gentlest of `differences` comes first. But if the texts must be shortened anyway, that comes first, since it also
    changes how they end.
    """
    removed = _removed_in_turn(_gentlest(differences), texts, indicators, progress)
    lengths = [trait for trait in differences if trait.name == LONGER]
    if lengths and any(trait.name == LONGER for trait in removed[1:]):
        return _removed_in_turn(lengths[0], texts, indicators, progress)
    return removed


def blanks(sample: Sample, column: Column) -> Iterator[Candidate]:
    """Yield a candidate leak if being blank in this text column predicts the target. Its fix removes the blank rows."""
    is_blank = ~sample.is_filled(column)
    if is_blank.sum() >= FEWEST_TEXTS and _difference("", 0, is_blank, sample.indicators(sample.y)):
        yield Candidate(
            kind="column",
            column=column.name,
            evidence=(column.name,),
            name="the blank texts",
            sentence=f"Whether “{column.title}” is blank tells the target.",
            sample=sample,
            trait=is_blank.astype(np.intp),
            fix=Fix("skip_blank", column.name),
            trait_names=("Not blank", "Blank"),
        )


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    """Search one text column for a difference in format or length that reveals the target.

    That happens when each class was collected from another source. No fix can bring back text that was cut off, so the
    fix shortens the other texts too. The test is then fair, but the score is worse than whole texts would give.

    Parameters
    ----------
    sample : Sample
        The training rows to read. Blank texts are skipped.
    column : Column
        The texts.

    Yields
    ------
    Candidate
        At most one, whose fix gives all texts one format. A length could be honest, so it is only ever a question.
    """
    is_filled = sample.is_filled(column)
    indicators = sample.indicators(sample.y)[is_filled]
    texts = column.values[sample.rows[is_filled]].tolist()
    differences = _differences(texts, indicators, progress) if texts else []
    if not differences:
        return
    removed = _traits_to_remove(differences, texts, indicators, progress)
    limit = max(difference.limit for difference in removed)
    evidence = tuple(format_trait(difference.name, limit).description for difference in removed)

    # The candidate's trait is 1 on the purer side of the main difference.
    main = removed[0]
    trait = np.zeros(len(is_filled), np.intp)
    if main.is_purer_with_it:
        trait[is_filled] = main.has_it
        trait_names = (f"Does not have {evidence[0]}", f"Has {evidence[0]}")
    else:
        trait[is_filled] = ~main.has_it
        trait_names = (f"Has {evidence[0]}", f"Does not have {evidence[0]}")
    yield Candidate(
        kind="form",
        column=column.name,
        evidence=evidence,
        name="the difference in length" if main.name == LONGER else "the difference in format",
        sentence=f"Whether a text in “{column.title}” has {evidence[0]} tells the target.",
        sample=sample,
        trait=trait,
        fix=Fix("tidy", column.name, traits=tuple(difference.name for difference in removed), limit=limit),
        trait_names=trait_names,
        stands_apart=main.name != LONGER,
    )
