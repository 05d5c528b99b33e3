"""Status lines, tags, datelines and notes: repeated phrases that explain what the rest of the text cannot."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cycleswap_gui.engine.leakage.case import Case, out_of_folds, ranks, squares, word_weights
from cycleswap_gui.engine.leakage.finding import Finding, Outcome, percent
from cycleswap_gui.engine.leakage.patterns import shown
from cycleswap_gui.engine.leakage.stamps import FEWEST, Miner, Stamp
from cycleswap_gui.engine.leakage.tokens import NUMBER
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.engine.table import Column, Floats, Indices, coded
from cycleswap_gui.workspace.leakage import Fix

MOST_WHOLE, MOST_PARTIAL, MOST_FINDINGS = 120, 6, 3
REVIEW, LEAK = 22.0, 50.0
"""Squared z-scores."""
APART_LOCAL, LEAK_LOCAL, PARTIAL_LOCAL = 0.1, 0.35, 0.5
"""Shares of the misses, in the rows that hold the phrases."""
TEMPLATED = 0.1
"""If more of the other tokens than this start a repeated run, repeating is nothing special in this text."""
OUTCOME_WORDS = frozenset(
    ["sold", "refunded", "hired", "rejected", "approved", "cancelled", "canceled", "resolved", "closed", "promoted", "churned", "defaulted"]
)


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


def _candidates(
    miner: Miner, live: NDArray[np.bool_], misses: Floats, progress: Progress
) -> tuple[list[Candidate], NDArray[np.bool_]]:
    """Stamps that do not overlap, and the tokens that they take. Whole ones choose first."""
    found = [_candidate(miner, stamp, misses) for stamp in miner.stamps(live, misses, progress)]
    leaders = sorted((each for each in found if each.whole), key=lambda each: -each.telling)[:8]
    openings = {each.stamp.parts[:2]: each for each in leaders[::-1] if each.telling > REVIEW / 2}
    for leader in openings.values():
        progress("Weighing phrases", 0)
        found += [_candidate(miner, stamp, misses) for stamp in miner.siblings(leader.stamp, live)]
    taken, kept, partial = np.zeros(len(miner.ids), bool), [], 0
    for each in _in_order(found):
        progress("Weighing phrases", 0)
        stamp = each.stamp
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


def _in_order(found: list[Candidate]) -> list[Candidate]:
    """Whole sentences come before their own ends. Then the telling, the common and the long come first."""

    def key(each: Candidate) -> tuple[bool, bool, float]:
        return (
            not each.whole,
            each.stamp.parts[0].islower(),
            -(each.telling + len(each.rows) / 20) * len(each.stamp.parts) ** 0.5,
        )

    return sorted(found, key=key)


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
        live: NDArray[np.bool_],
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
    return np.unique(np.concatenate([each.rows for each in family]))


def _family(leader: Candidate, free: list[Candidate], miner: Miner, count: int, fit: _Fit) -> list[Candidate]:
    """The leader with the phrases that take its place in other rows, and those that always stand next to one."""
    family, held = [leader], np.zeros(miner.stream.size, bool)
    held[leader.rows] = True
    rivals = [c for c in free if c is not leader and c.whole == leader.whole and c.place == leader.place]

    def join(each: Candidate) -> None:
        if each not in family and held[each.rows].mean() <= 0.02:
            family.append(each)
            held[each.rows] = True

    for each in rivals:
        if leader.whole and _opening(each) == _opening(leader) and _is_own(miner, [each, leader], rivals):
            join(each)
    for each in rivals:
        strength, local, _ = fit.worth([each])
        if strength >= REVIEW / 2 and local >= PARTIAL_LOCAL / 2:
            join(each)
    if leader.whole:  # lines that say nothing belong too, if they and the others fill one slot in every text
        before = len(family)
        for each in sorted(rivals, key=lambda c: -len(c.rows)):
            if len(each.rows) >= 0.02 * count:
                join(each)
        if held.sum() < 0.9 * count:
            del family[before:]
    starts, ends = (np.concatenate([each.stamp.cuts[side] for each in family]) for side in (0, -1))
    return family + [
        each
        for each in free
        if each not in family
        and each.whole
        and (np.isin(each.stamp.cuts[0], ends) | np.isin(each.stamp.cuts[-1], starts)).mean() > 0.98
        and any(np.isin(member.rows, each.rows).mean() > 0.98 for member in family)
    ]


def _opening(each: Candidate) -> str:
    return each.stamp.parts[0]


def _is_own(miner: Miner, family: list[Candidate], rivals: list[Candidate]) -> bool:
    """Is the first token a marker, which the rest of the text hardly uses? Two first tokens will do as well."""
    first, second = family[0].stamp.parts[:2], family[-1].stamp.parts[:2]
    if first == second and len(first) == 2:
        return True
    alike = {each for each in (*family, *rivals) if _opening(each) == first[0]}
    uses = np.count_nonzero(miner.ids == miner.ids[family[0].stamp.cuts[0, 0]])
    return bool(sum(len(each.rows) for each in alike) >= 0.6 * uses)


def _is_labelled(each: Candidate) -> bool:
    """Brackets, a colon, a hash sign or capitals: written by a system rather than by the author."""
    parts = each.stamp.parts
    return any(part in "[]<>{}|#*=_:：【】" or (len(part) > 2 and part.isupper()) for part in parts)


def _live(case: Case, column: Column, miner: Miner) -> NDArray[np.bool_]:
    """A long text that is repeated with the same target counts once."""
    keys = (
        coded(column)[1][case.rows] * len(case.rows)
        + np.unique(case.problem.y[case.rows], return_inverse=True)[1]
    )
    live = miner.stream.lengths < 30
    live[np.unique(keys, return_index=True)[1]] = True
    return live


def in_column(case: Case, column: Column, progress: Progress) -> list[Finding]:
    stream = case.stream(column, progress)
    miner = Miner(stream)
    live, misses = _live(case, column, miner), case.unexplained(progress)
    free, taken = _candidates(miner, live, misses - misses.mean(axis=0), progress)
    if not any(each.telling > REVIEW / 4 for each in free):
        return []
    rest, kept = word_weights(stream, ~taken)
    every, common = word_weights(stream)
    designs = [case.with_others(words, progress) for words in (rest, every[:, np.searchsorted(common, kept)])]
    predicted, read = out_of_folds(designs, case.y, case.folds, progress)
    known = case.with_others(sparse.csr_matrix(np.column_stack([np.ones(len(live)), predicted])), progress)
    fit = _Fit(known, free, (case.y, case.y - (read - predicted)), live)

    found = []
    alone = {each: max(each.telling * 0.2, fit.worth([each])[0]) for each in free}
    for leader in sorted(free, key=lambda each: -alone[each])[:30]:
        progress("Weighing phrases", 1)
        if leader in free:
            family = _family(leader, free, miner, int(live.sum()), fit)
            free = [each for each in free if each not in family]
            if finding := _judged(case, column, miner, family, fit):
                found.append(finding)
    found.sort(key=lambda each: (each.verdict != "leak", -each.weight))
    return found[:1] + [
        each for each in found[1:MOST_FINDINGS] if each.weight > 0.3 or each.verdict == "leak"
    ]


def _judged(case: Case, column: Column, miner: Miner, family: list[Candidate], fit: _Fit) -> Finding | None:
    strength, local, share = fit.worth(family)
    rows, whole, stream = _rows(family), family[0].whole, miner.stream
    rest = stream.is_word.copy()
    for each in family:
        rest[each.stamp.tokens()] = False
    added = (np.bincount(stream.owners[rest], minlength=stream.size)[rows] > 2).mean() > 0.5
    free_text = added and (miner.repeated & rest).sum() < TEMPLATED * rest.sum()

    def most(test: list[bool]) -> bool:
        return bool(np.average(test, weights=[len(each.rows) for each in family]) > 0.8)

    labelled = whole and most([_is_labelled(each) for each in family])
    outcome = whole and most([any(w.lower() in OUTCOME_WORDS for w in each.stamp.words) for each in family])
    wordy = whole and most([len(each.stamp.parts) > 3 or each.place != "anywhere" for each in family])
    apart = (labelled and added) or (free_text and wordy) or (outcome and added and len(family) > 1)
    least = APART_LOCAL if apart else LEAK_LOCAL if whole else PARTIAL_LOCAL
    if strength < REVIEW or local < least or not (apart or column is case.text):
        return None
    if not case.is_read(column) and local < PARTIAL_LOCAL:
        return None
    leak = apart and wordy and strength >= LEAK and local >= LEAK_LOCAL and case.is_read(column)
    weight = (0.3 + local if apart else 0.5 * local) * min(1, strength / LEAK) ** 0.5
    weight = min(weight, 0.95) * (1 if case.is_read(column) else 0.5)

    family = sorted(family, key=lambda each: -each.telling)
    texts = column.values[case.rows].tolist()
    phrases = tuple(dict.fromkeys(miner.phrase(each.stamp, texts) for each in family))
    evidence = tuple(dict.fromkeys(map(shown, phrases)))
    lead = evidence[0] if len(evidence[0]) <= 45 else evidence[0][:44] + "…"
    what = f"“{lead}” explains" if len(evidence) == 1 else f"Lines such as “{lead}” explain"
    scope = percent(share) if share >= 0.1 else f"{percent(local)}, in {len(rows):,} rows,"
    summary = f"{what} {scope} of what the rest of the text cannot."
    where = {"start": "at the start of", "end": "at the end of", "anywhere": "in"}[family[0].place]
    detail = f"Found {where} “{column.title}”, in {percent(len(rows) / stream.size)} of the rows. " + (
        "The wording is fixed and stands apart from the rest, like a note that was added after the outcome."
        if apart
        else "It may simply be strong, honest information."
    )
    detail += "" if case.is_read(column) else " No model reads this column yet."
    examples = [case.rows[each.rows[n]] for n in range(2) for each in family[:5]]
    examples = list(dict.fromkeys([*examples, *case.rows[rows]]))
    return Finding(
        "phrase",
        "leak" if leak else "review",
        evidence,
        summary,
        detail,
        weight,
        column.name,
        np.array(examples),
        Fix("strip", column.name, phrases),
        subject=min(evidence),
    )


def check(case: Case, progress: Progress) -> Outcome:
    found = [each for column in case.texts(progress) for each in in_column(case, column, progress)]
    return Outcome(found, "No repeated phrase explains much that the rest of the text cannot.")
