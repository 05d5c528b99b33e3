"""Rows from different sources: letter case, punctuation, spacing or length tells the target."""

from typing import NamedTuple

import numpy as np
import regex
from scipy import sparse

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.leakage.context import LeakContext
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.leakage.formatting import LONGER, TRAITS, trait_of
from cycleswap_gui.engine.table import Column, Indices, Mask, sampled
from cycleswap_gui.engine.text import plain
from cycleswap_gui.panel.wording import percent
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace.leakage import Fix

ONE_SIDED, REVIEW, LEAK = 0.12, 0.35, 0.8
"""Squared correlations between a trait and a side of the target."""
RARER = 20
"""A trait is one-sided if the other side has it this many times less often."""
MUCH_LONGER = 1.25
MOST_ROWS, MOST_TRAITS, FEWEST = 2_000, 12, 10
SOURCES = "The two kinds of rows may come from different sources. Then a model can learn the source, not the meaning."
CUT_OFF = (
    "If the short texts were cut off, get the whole texts from their source: no fix can bring them back. "
    "Shortening every text makes the test fair, but whole texts may give a better score."
)
_SIGN = regex.compile(r"[\p{P}\p{S}\p{Cf}]")

Sides = dict[tuple[str, str], Mask]
"""Ways to split the rows in two: words for the rows that are True and for the others."""


class Difference(NamedTuple):
    strength: float
    trait: str
    limit: int
    side: tuple[str, str]
    has: Mask


def _sides(context: LeakContext, rows: Indices) -> Sides:
    problem, y = context.problem, context.problem.y[rows]
    if problem.classes:
        return {(f"is “{name}”", f"is not “{name}”"): y == n for n, name in enumerate(problem.classes)}
    cuts = np.unique(np.quantile(y, np.linspace(0.05, 0.95, 19), method="lower"))
    return {(f"is above {cut:,.6g}", f"is {cut:,.6g} or less"): y > cut for cut in cuts}


def _differences(texts: list[str], sides: Sides, progress: Progress) -> list[Difference]:
    """The traits that follow a side, the strongest first."""
    signs, lengths = sorted(filter(_SIGN.match, set("".join(texts)))), np.array([len(t) for t in texts])
    held = {sign: [sign in text for text in texts] for sign in paced(signs, "Reading the format", progress)}
    traits = {(sign, 0): has for sign, has in held.items() if sum(has) >= FEWEST}
    for name, trait in TRAITS.items():
        progress("Reading the format", 1)
        traits[name, 0] = [bool(trait.pattern.search(text)) for text in texts]
    for limit in np.unique(np.quantile(lengths, np.linspace(0.02, 0.98, 49), method="lower")):
        if (longer := lengths > limit).any() and np.median(lengths[longer]) >= MUCH_LONGER * limit:
            traits[LONGER, int(limit)] = longer.tolist()
    has, on = np.array(list(traits.values()), float), np.array(list(sides.values()), float).T
    usual, size = has.mean(axis=1, keepdims=True), on.mean(axis=0).clip(1e-9, 1 - 1e-9)
    both = has @ on / len(texts)
    strength = (both - usual * size) ** 2 / np.maximum(usual * (1 - usual) * size * (1 - size), 1e-6)
    rates = np.sort([both / size, (usual - both) / (1 - size)], axis=0)
    strength *= strength >= np.where(rates[1] >= np.maximum(RARER * rates[0], 0.25), ONE_SIDED, REVIEW)
    found = []
    for (name, limit), row, each in zip(traits, has, strength, strict=True):
        side = list(sides)[each.argmax()]
        if each.any() and claims.leanings(sparse.csr_matrix(row[:, None]), sides[side], strength.size)[0]:
            found.append(Difference(float(each.max()), name, limit, side, row > 0))
    return sorted(found, key=lambda each: -each.strength)


def _fix(column: Column, texts: list[str], sides: Sides, found: list[Difference], progress: Progress) -> Fix:
    """Takes out one trait at a time until none is left that tells, and the gentlest first."""
    traits, limit = list[str](), 0
    while (found := [each for each in found if each.trait not in traits]) and len(traits) < MOST_TRAITS:
        cut = [each for each in found if each.trait == LONGER and each.strength >= 0.8 * found[0].strength]
        signs = [each for each in found if len(each.trait) == 1 and each.strength >= 0.9 * found[0].strength]
        curly = [each for each in found if plain(each.trait) != each.trait]
        chosen = (cut or curly or signs or found)[0]
        traits, limit = [*traits, chosen.trait], limit or chosen.limit
        texts = list(map(trait_of(chosen.trait, limit).remove, texts))
        found = _differences(texts, sides, progress)
    return Fix("tidy", column.name, traits=tuple(traits), limit=limit)


def _in_column(context: LeakContext, column: Column, progress: Progress) -> Finding | None:
    rows = context.rows[distinct_places(context.codes(column))]  # a repeated text counts once
    rows = sampled(np.sort(rows[~column.missing()[rows]]), MOST_ROWS)
    if len(rows) < 2 * FEWEST:
        return None
    texts, sides = column.values[rows].tolist(), _sides(context, rows)
    if not (found := _differences(texts, sides, progress)):
        return None
    fix = _fix(column, texts, sides, found, progress)
    lead = next(each for each in found if each.trait == fix.traits[0])
    on, (here, there) = sides[lead.side], lead.side
    if lead.has[on].mean() < lead.has[~on].mean():
        on, here, there = ~on, there, here
    evidence = tuple(trait_of(name, fix.limit).words for name in fix.traits)
    return Finding(
        "form",
        "leak" if lead.strength >= LEAK and lead.trait not in (LONGER, *"!?！？") else "review",
        evidence,
        f"Where “{context.problem.target.title}” {here}, {percent(lead.has[on].mean())} of the texts have "
        f"{evidence[0]}. Where it {there}, {percent(lead.has[~on].mean())} do.",
        SOURCES + f" {CUT_OFF}" * bool(fix.limit),
        0.3 + 0.6 * found[0].strength,
        column.name,
        rows[lead.has & on],
        fix,
        "Will new texts have this same difference in format?",
    )


def check(context: LeakContext, progress: Progress) -> CheckResult:
    found = [each for column in context.texts if (each := _in_column(context, column, progress))]
    return CheckResult(found, "Capital letters, punctuation, spaces and length do not predict the target.")
