"""Which texts are copies of each other, exactly or nearly: MinHash on pairs of words."""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import first_equals
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.engine.text import HAS_UNSPACED
from cycleswap_gui.progress import Progress, chunks

FEWEST_WORDS = 5
"""Two people can both write "Great gift" without either being a copy. A Chinese character is half a word."""
BANDS, BAND = 16, 3
ALIKE = 0.6
"""The share of their word pairs that near copies have in common."""
TEXTS_AT_ONCE = 500
"""Their pairs stay in the processor's cache through all the hashes."""
_MIX = np.uint64(0x9E3779B97F4A7C15)


def min_hashes(
    words: NDArray[np.uint64], owners: Indices, count: int, progress: Progress
) -> tuple[Indices, NDArray[np.uint64]]:
    """The texts that have a pair of words, and for each the smallest of its pairs under `count` hashes."""
    paired = owners[1:] == owners[:-1]
    pairs, owners = (words[:-1] << np.uint64(32) | words[1:])[paired], owners[1:][paired]
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    signatures = np.empty((len(starts), count), np.uint64)
    ends = np.append(starts[1:], len(pairs))
    for texts in chunks(len(starts), TEXTS_AT_ONCE, "Looking for copies", progress):
        hashes, offsets = pairs[starts[texts][0] : ends[texts][-1]], starts[texts] - starts[texts][0]
        for index in range(count):
            hashes *= _MIX
            hashes ^= hashes >> np.uint64(29)
            signatures[texts, index] = np.minimum.reduceat(hashes, offsets)
    return owners[starts], signatures


@cached
def originals(stream: Stream, progress: Progress) -> Indices:
    """For each text, the first of its copies: itself, if it has none."""
    halves = stream.each(lambda name: stream.whole_words and bool(HAS_UNSPACED.match(name)))
    lengths = stream.lengths - np.bincount(stream.owners, halves, stream.size) / 2
    words = stream.is_word & (lengths >= FEWEST_WORDS)[stream.owners]
    owners = stream.owners[words]
    if not len(owners):
        return np.arange(stream.size)
    hashes = stream.lower.each(lambda name: crc32(name.encode("utf-8", "replace"))).astype(np.uint64)[words]
    texts, signatures = min_hashes(hashes, owners, BANDS * BAND, progress)
    links = []
    for band in np.split(signatures, BANDS, axis=1):
        progress("Looking for copies", 1)
        first = first_equals(band.sum(axis=1))
        alike = (signatures == signatures[first]).mean(axis=1) >= ALIKE
        links.append((texts[alike], texts[first[alike]]))
    ends = np.concatenate(links, axis=1)
    graph = sparse.coo_matrix((np.ones(ends.shape[1]), ends), (stream.size, stream.size))
    return first_equals(connected_components(graph, directed=False)[1])
