"""Which rows of a large table the checks read."""

import numpy as np

from cycleswap_gui.engine.corpus import Corpus
from cycleswap_gui.engine.leakage.near_duplicates import min_hashes
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Indices, sampled
from cycleswap_gui.progress import Progress

QUICK, WIDE = 4_000, 40_000
"""Rows. Long texts get fewer."""
WHOLE = 1.5
"""A table with up to this many times the quick sample's rows is read whole."""
CHARACTERS_PER_ROW, FEWEST = 500, 200
SMALL_FAMILY = 20


def _most(problem: Problem, most: int) -> int:
    probe = problem.text().values[problem.rows[:: max(1, len(problem.rows) // 1000)]]
    return min(most, max(FEWEST, int(most * CHARACTERS_PER_ROW / (1 + np.mean([len(t) for t in probe])))))


def wide(problem: Problem) -> Indices:
    """For the checks on groups and dates, which need many rows of each."""
    return sampled(problem.rows, _most(problem, WIDE))


def _likeness(corpus: Corpus, progress: Progress) -> Indices:
    """For each row, a code that most of its near copies share."""
    pieces, keys = corpus.pieces(progress), np.arange(len(corpus.texts), dtype=np.uint64)
    texts, signatures = min_hashes(pieces.ids.astype(np.uint64) + 1, pieces.owners(), 2, progress)
    keys[texts] = signatures.sum(axis=1)
    return np.unique(keys, return_inverse=True)[1][corpus.of_row]


def quick(problem: Problem, progress: Progress) -> Indices:
    """Every row has the same chance, except that a rare class keeps more of its rows.

    A few copies of one text are taken or left together, or else no sample would show them.
    """
    rows, most = problem.rows, _most(problem, QUICK)
    if len(rows) <= WHOLE * most:
        return rows
    corpus, rng = problem.corpus(progress), np.random.default_rng(0)
    draws = rng.random(len(rows))
    for codes in (corpus.of_row[rows], _likeness(corpus, progress)[rows]):
        draws = np.where(np.bincount(codes)[codes] <= SMALL_FAMILY, rng.random(codes.max() + 1)[codes], draws)
    chance = most / len(rows)
    if problem.classes:
        least = min(FEWEST, most / 2 / len(problem.classes))
        chance = np.maximum(chance, least / problem.class_sizes)[problem.y[rows]]
    return rows[draws < chance]
