"""Weighs stamps against the rest of the text, and gathers those that fill one slot into families."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cycleswap_gui.engine.leakage.context import LeakContext, ranks, squares
from cycleswap_gui.engine.leakage.stamps import FEWEST, Miner, Stamp
from cycleswap_gui.engine.leakage.tokens import NUMBER
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.progress import Progress

MOST_WHOLE, MOST_PARTIAL, MOST_FAMILIES = 120, 16, 40
TELLS, TELLS_LOCAL = 10.0, 0.2
"""What a phrase must be worth by itself to join a family on that ground alone."""
COMMON = 0.03
FULL = 0.9
"""A slot that is filled in this share of the texts is one that every text has."""


@dataclass(frozen=True, eq=False)
class Candidate:
    stamp: Stamp
    rows: Indices
    features: Floats
    """For `rows`: a 1, and the rank of each number that varies."""
    whole: bool
    place: str
    telling: float
    """How much it explains by itself, in units of the variance."""


def _candidate(miner: Miner, stamp: Stamp, misses: Floats) -> Candidate:
    rows = miner.stream.owners[stamp.cuts[0]]
    values = [miner.stream.values[stamp.cuts[n]] for n, part in enumerate(stamp.parts) if part == NUMBER]
    varying = [ranks(each) - 0.5 for each in values if np.ptp(each) > 0][:4]
    features = np.column_stack([np.ones(len(rows)), *varying])
    sizes = (features**2).sum(axis=0)
    sizes[0] *= 1.01 - len(rows) / len(misses)
    telling = (squares(features.T @ misses[rows]) / sizes).sum() / max(squares(misses).mean(), 1e-9)
    return Candidate(stamp, rows, features, miner.is_whole(stamp), miner.place(stamp), float(telling))


def _candidates(miner: Miner, live: Mask, misses: Floats, progress: Progress) -> tuple[list[Candidate], Mask]:
    """Stamps that do not overlap, and the tokens that they take. Whole ones choose first."""
    found = [_candidate(miner, stamp, misses) for stamp in miner.stamps(live, misses, progress)]
    leaders = sorted((each for each in found if each.whole), key=lambda each: -each.telling)[:8]
    openings = {each.stamp.parts[:2]: each for each in leaders[::-1] if each.telling > TELLS}
    for leader in openings.values():
        progress("Testing phrases", 0)
        found += [_candidate(miner, stamp, misses) for stamp in miner.siblings(leader.stamp, live)]
    kept: list[Candidate] = []
    taken, partial = np.zeros(len(miner.ids), bool), 0
    for each in _in_order(miner, found):
        progress("Testing phrases", 0)
        stamp = each.stamp
        if miner.is_entire(stamp):
            continue
        free = ~np.logical_or.reduceat(
            taken[stamp.tokens()], np.cumsum(size := np.ptp(stamp.cuts, axis=0)) - size
        )
        if each.whole:
            room = len(kept) < MOST_WHOLE * (2 if stamp.parts[:2] in openings else 1)
        else:
            room = partial < MOST_PARTIAL and free.mean() > 0.5
        if room and free.sum() >= FEWEST:
            kept.append(each if free.all() else _candidate(miner, stamp.only(free), misses))
            taken[kept[-1].stamp.tokens()] = True
            partial += not each.whole
    return kept, taken


def _in_order(miner: Miner, found: list[Candidate]) -> list[Candidate]:
    """A common whole line comes before its own parts, and before the rare runs that happen to hold it.

    Among equals, the telling, the common and the long come first.
    """

    longest = np.zeros(len(miner.ids), np.int8)
    for each in sorted(found, key=lambda each: len(each.stamp.parts)):
        if each.whole and len(each.rows) >= COMMON * miner.stream.size:
            longest[each.stamp.tokens()] = len(each.stamp.parts)

    def key(each: Candidate) -> tuple[bool, int, float]:
        stamp, size = each.stamp, len(each.stamp.parts)
        inner = (np.minimum(longest[stamp.cuts[0]], longest[stamp.cuts[-1] - 1]) > size).mean() > 0.8
        outer = len(each.rows) < 2 * FEWEST and longest[stamp.tokens()].mean() > 1
        loose = (
            2 * int(inner or outer)
            + (stamp.parts[0].islower() and each.place != "start")
            + (not miner.is_finished(stamp))
        )
        return not each.whole, loose * each.whole, -(each.telling + len(each.rows) / 20) * size**0.5

    anywhere = {c.stamp.parts: c.telling for c in found if not (c.stamp.at_start or c.stamp.at_end)}
    return sorted(
        (each for each in found if each.telling >= 0.5 * anywhere.get(each.stamp.parts, 0)), key=key
    )


class Worth(NamedTuple):
    strength: float
    """A squared z-score."""
    local: float
    """The share of the misses that it explains, in its own rows."""
    share: float
    """And in all rows."""


class _Fit:
    """Least squares on the rest of the text's out-of-fold prediction, the other columns and every candidate.

    There are two `targets`: the target, and the target less what the candidates' words mean elsewhere in the
    texts. "I love it" explains only the first; a status line explains both. The smaller worth counts.
    """

    def __init__(
        self,
        known: sparse.csr_matrix,
        candidates: list[Candidate],
        targets: tuple[Floats, Floats],
        live: Mask,
    ) -> None:
        blocks, self._at, width = [known], {}, known.shape[1]
        for each in candidates:
            count = each.features.shape[1]
            places = np.repeat(each.rows, count), np.tile(np.arange(count), len(each.rows))
            blocks.append(sparse.csr_matrix((each.features.ravel(), places), (len(live), count)))
            self._at[each], width = np.arange(width, width + count), width + count
        self._x = sparse.diags(live.astype(float)) @ sparse.hstack(blocks, format="csr")
        self._inverse = np.linalg.inv((self._x.T @ self._x).toarray() + 0.01 * np.eye(width))
        self._fits = []
        for y in targets:
            weights = self._inverse @ (self._x.T @ y)
            misses = y * live[:, None] - self._x @ weights
            self._fits.append(
                (weights, misses, max(squares(misses).sum() / max(live.sum() - width, 1), 1e-4))
            )
        self._count = live.sum()

    def worth(self, family: list[Candidate]) -> Worth:
        """What is lost without the family."""
        at, rows = np.concatenate([self._at[each] for each in family]), _rows(family)
        worths, x = [], self._x[rows]
        for weights, misses, variance in self._fits:
            pull = np.linalg.solve(self._inverse[np.ix_(at, at)], weights[at])
            gain = max((weights[at] * pull).sum() - len(at) * variance, 0)
            without = squares(misses[rows] + x @ (self._inverse[:, at] @ pull))
            noise = max(variance, (variance + without.mean()) / 2)
            local = gain / max(without.sum(), gain + len(rows) * variance / 4)
            worths.append(Worth(gain / noise, local, gain / (variance * self._count + gain)))
        return min(worths)


def _rows(family: list[Candidate]) -> Indices:
    return np.flatnonzero(np.bincount(np.concatenate([each.rows for each in family])))


@dataclass(frozen=True, eq=False)
class Family:
    members: list[Candidate]
    """The most telling first."""
    rows: Indices
    worth: Worth


def _gathered(
    leader: Candidate, free: list[Candidate], miner: Miner, count: int, alone: dict[Candidate, Worth]
) -> list[Candidate]:
    """The leader, and the phrases that take its place in other rows."""
    family, held = [leader], np.zeros(miner.stream.size, bool)
    held[leader.rows] = True

    def join(each: Candidate) -> None:
        """Whatever opens with the same two tokens comes along, wherever it stands."""
        if np.count_nonzero(held[each.rows]) <= 0.02 * len(each.rows):
            family.append(each)
            held[each.rows] = True
            for twin in free:
                if twin.whole and twin.stamp.parts[:2] == each.stamp.parts[:2]:
                    join(twin)

    if not leader.whole:
        return family
    rivals = [c for c in free if c.place == leader.place and (c.whole or c.place != "anywhere")]
    alike = [c for c in free if c.whole and c.stamp.parts[0] == leader.stamp.parts[0]]
    uses = np.count_nonzero(miner.ids == miner.ids[leader.stamp.cuts[0, 0]])
    is_marker = sum(len(each.rows) for each in alike) >= 0.6 * uses  # the rest of the text hardly uses it
    for each in alike:
        if (is_marker and each in rivals) or each.stamp.parts[:2] == leader.stamp.parts[:2]:
            join(each)
    for each in rivals:
        tells = each.whole and alone[each].strength >= TELLS and alone[each].local >= TELLS_LOCAL
        if tells and all(
            test(each.stamp) == test(leader.stamp) for test in (miner.is_finished, miner.is_distinct)
        ):
            join(each)
    before = len(family)
    for each in sorted(
        rivals, key=lambda c: -len(c.rows)
    ):  # lines that say nothing belong to a full slot too
        if len(each.rows) >= 0.02 * count:
            join(each)
    return family if held.sum() >= FULL * count else family[:before]


def _companions(members: list[Candidate], free: list[Candidate], size: int) -> list[Candidate]:
    """Those in the very rows of a member, like a note's second sentence. Apart, each would seem worthless."""
    found = []
    for member in members:
        held, count = np.bincount(member.rows, minlength=size), len(member.rows)
        sized = (c for c in free if 0.9 < count / len(c.rows) < 1.1 and len(c.rows) < size / 2)
        found += [each for each in sized if held[each.rows].sum() > 0.95 * len(each.rows)]
    return [each for each in free if each in found and each not in members]


def families(
    context: LeakContext, column: Column, miner: Miner, live: Mask, progress: Progress
) -> list[Family]:
    misses = context.unexplained(progress)
    free, taken = _candidates(miner, live, misses - misses.mean(axis=0), progress)
    if not any(each.telling > TELLS / 2 for each in free):
        return []
    predicted, read = context.without(column, taken, progress)
    known = context.design([sparse.csr_matrix(np.column_stack([np.ones(len(live)), predicted]))], progress)
    fit = _Fit(known, free, (context.y, context.y - (read - predicted)), live)

    found, alone, count = [], {}, int(live.sum())
    for each in free:
        progress("Testing phrases", 1)
        alone[each] = fit.worth([each])
    # A phrase of a full slot is worth nothing alone, since the others' absence tells that it is there.
    leaders = sorted(free, key=lambda each: -max(each.telling / 5, alone[each].strength))[:MOST_FAMILIES]
    for only_full, leader in product((True, False), leaders):
        progress("Testing phrases", 1)
        if leader not in free:
            continue
        members = _gathered(leader, free, miner, count, alone)
        members += _companions(members, free, len(live))
        rows, members = _rows(members), sorted(members, key=lambda each: -each.telling)
        if (full := len(rows) >= FULL * count) or not only_full:
            free, worth = [each for each in free if each not in members], fit.worth(members)
            if full:  # a common line that says nothing must not hide a rare one that does
                worth = worth._replace(local=max(worth.local, alone[leader].local))
            found.append(Family(members, rows, worth))
    return found
