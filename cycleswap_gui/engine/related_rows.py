"""Which rows are related: copies of one text, and different texts by one person.

A model that has learned from one such row can recognise the others. So a fair split keeps each set of them on one side.
Sets are given as *labels*: an integer for each row, which is the place of the first row of its set.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import distinct_places, first_equals
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.vocabulary import PLAIN, counts_of
from cycleswap_gui.engine.linear import Matrix, one_hot
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.progress import Progress, chunks

DOING = "Looking for copies"

RAREST_WORDS, NEIGHBOURS = 6, 3
"""For each of so many of its rarest words, and each two of them, a text is compared with so many that have the same."""
SURE_COSINE = 0.9
"""Texts that are this alike are copies, unless their targets show that they are alike by chance."""
UNRELATED_AGREEMENT = 0.45
"""Below this agreement in their targets, the texts only use the same stock sentences. The lecture's reach 0.4."""
LOOSER_COSINES = (0.7, 0.5, 0.35)
"""Texts that are this alike are copies if, in this table, such texts share their target."""
CHAIN_ALLOWANCE = 0.8
"""The mean cosine in a set must reach this share of its links' cosine. Otherwise each text resembles only the next."""
LEAST_AGREEMENT, FEWEST_LINKS = 0.7, 5
"""How well linked rows must agree in their target, from 0 (as unrelated rows do) to 1, and over how many links."""
LEAST_COVARIANCE = 0.2
"""Pairs that are all in a class with over five sixths of the rows stay below this. They agree without being related."""

FEWEST_OF_A_PERSON, MOST_OF_A_PERSON, LARGEST_SHARE_OF_A_PERSON = 3, 20, 0.02
"""The texts that one person's word is in. Models ignore a word in fewer, and a word in more is a topic."""
NARROW_SPREAD = 0.15
"""A word's rows share their target if it varies among them by less than this share of its whole variance."""
LEAST_EXCESS_OF_WORDS, LEAST_EXCESS_OF_PAIRS = 0.25, 0.08
"""Such words must cover this much more of the rows than by chance; less if two of them go together, as a shop and its
street do. In real tables with no leak, the topics' own rare words reach 0.21 and 0.07."""
ALIKE_ROWS = 20
"""For that chance, targets are shuffled among so many rows with similar predictions."""


class Related(NamedTuple):
    labels: Indices
    by_person: bool
    """Some sets are different texts that share a rare word, and not copies."""


def in_a_set(labels: Indices) -> Mask:
    """Which rows are related to another row."""
    return np.bincount(labels)[labels] > 1


def joined(count: int, firsts: Indices, seconds: Indices) -> Indices:
    """Labels for `count` items, where each of `firsts` is in one set with its partner in `seconds`."""
    links = sparse.coo_matrix((np.ones(len(firsts)), (firsts, seconds)), (count, count))
    return first_equals(connected_components(links, directed=False)[1])


def merged(labellings: Sequence[Indices]) -> Indices:
    """Labels for the smallest sets that keep whole every set of each labelling."""
    count = len(labellings[0])
    rows = np.tile(np.arange(count), len(labellings))
    return joined(count, rows, np.concatenate([first_equals(labels) for labels in labellings]))


class _Likeness(NamedTuple):
    """Of the distinct texts in some rows."""

    of_row: Indices
    vectors: Matrix
    distinctive: Mask
    """Which texts are too unusual for two people to write by chance."""
    firsts: Indices
    seconds: Indices
    cosines: Floats
    """Of each of `firsts` with its partner in `seconds`."""


def _keys(presence: Matrix) -> tuple[Indices, Indices]:
    """What a text may have in common with its copies: each of its rarest words, and each two of those.

    Returns two arrays of one length: a text, and one of its keys.
    """
    frequency = presence.getnnz(axis=0)
    rarest_first = np.argsort(frequency, kind="stable")
    shared = presence[:, rarest_first[frequency[rarest_first] > 1]].sorted_indices()
    words, starts, sizes = shared.indices.astype(np.intp), shared.indptr[:-1], np.diff(shared.indptr)
    texts, keys = [], []
    for first, second in combinations_with_replacement(range(RAREST_WORDS), 2):
        having = np.flatnonzero(sizes > second)
        texts.append(having)
        keys.append(words[starts[having] + first] * shared.shape[1] + words[starts[having] + second])
    return np.concatenate(texts), np.concatenate(keys)


def _candidate_pairs(presence: Matrix) -> tuple[Indices, Indices]:
    """Each text with the next few that have one of its keys. So the pairs grow only as the texts do."""
    count = presence.shape[0]
    texts, keys = _keys(presence)
    keys, texts = np.divmod(np.sort(keys * count + texts), count)
    pairs = []
    for step in range(1, NEIGHBOURS + 1):
        same_key = keys[:-step] == keys[step:]
        pairs.append(texts[:-step][same_key] * count + texts[step:][same_key])
    return np.divmod(np.unique(np.concatenate(pairs)), count)


@cached
def _likeness(corpus: Corpus, rows: Indices, progress: Progress) -> _Likeness:
    _, distinct, of_row = np.unique(first_equals(corpus.of_row[rows]), return_index=True, return_inverse=True)
    presence = counts_of(corpus, PLAIN, progress).rows(rows[distinct]).sign()
    count = presence.shape[0]
    idf = np.log((count + 1) / np.maximum(presence.getnnz(axis=0), 1))
    vectors = normalize(presence @ sparse.diags(np.sqrt(idf))) if presence.nnz else presence

    firsts, seconds = _candidate_pairs(presence)
    cosines = np.zeros(len(firsts))
    for some in chunks(len(firsts), 5_000, DOING, progress):
        cosines[some] = np.ravel(vectors[firsts[some]].multiply(vectors[seconds[some]]).sum(axis=1))

    # The sum of some words' IDF is minus the log of their chance to be in one text, and there are rows² pairs.
    total_idf, enough_idf = presence @ idf, 2 * np.log(len(rows) + 1)
    shared_idf = cosines * np.sqrt(total_idf[firsts] * total_idf[seconds])
    cosines[cosines * shared_idf < enough_idf] = 0  # the more two texts differ, the more they must share
    return _Likeness(of_row, vectors, total_idf >= enough_idf, firsts, seconds, cosines)


def _mean_cosine(vectors: Matrix, labels: Indices) -> Floats:
    """For each text, the mean cosine between the different texts of its set; 1 for a text that is alone."""
    sizes = np.bincount(labels)[labels]
    members = np.flatnonzero(sizes > 1)
    sums = one_hot(labels[members], len(labels)).T @ vectors[members]
    squared_length = np.ravel(sums.multiply(sums).sum(axis=1))[labels]
    return np.where(sizes > 1, (squared_length - sizes) / np.maximum(sizes * (sizes - 1), 1), 1)


def copies(corpus: Corpus, rows: Indices, least_cosine: float, progress: Progress) -> Indices:
    """Label the rows whose texts are copies of each other, also with words dropped, moved or changed.

    A text is the set of its words, weighted by IDF. Two texts are copies if their cosine is `least_cosine` or more,
    and their shared words are too rare to meet by chance in any pair of the table's texts. So two people can both
    write "Great gift" without either being a copy. To take linear time, a text is compared only with those that
    share one of its rarest words (prefix filtering).

    The labels are places in `rows`.
    """
    likeness = _likeness(corpus, rows, progress)
    texts, of_row = np.arange(len(likeness.distinctive)), likeness.of_row
    linked = likeness.cosines >= least_cosine
    sets = joined(len(texts), likeness.firsts[linked], likeness.seconds[linked])
    is_chain = _mean_cosine(likeness.vectors, sets) < CHAIN_ALLOWANCE * least_cosine
    sets = np.where(is_chain, texts, sets)
    own_sets = len(texts) + np.arange(len(rows))
    return first_equals(np.where(likeness.distinctive[of_row], sets[of_row], own_sets))


def standardised(y: Floats, classes: bool) -> Floats:
    """A target as centred columns of total variance 1: one for each class, or one of ranks, which no outlier decides."""
    columns = np.equal.outer(y, np.unique(y)).astype(float) if classes else stats.rankdata(y)[:, None]
    centred = columns - columns.mean(axis=0)
    return centred / (np.sqrt(centred.var(axis=0).sum()) or 1)


def _agreement(target: Floats, firsts: Indices, seconds: Indices) -> float:
    """How alike these pairs of rows are in a standardised target: 0 like unrelated rows, and 1 if they are equal."""
    squared_distance = ((target[firsts] - target[seconds]) ** 2).sum(axis=1)
    return float(1 - squared_distance.mean() / 2)  # between unrelated rows, the mean squared distance is 2


def _share_their_target(target: Floats, firsts: Indices, seconds: Indices) -> bool:
    """Do these pairs of rows agree, and not merely by both having the usual value?"""
    if len(firsts) < FEWEST_LINKS:
        return False
    covariance = (target[firsts] * target[seconds]).sum(axis=1).mean()
    return _agreement(target, firsts, seconds) >= LEAST_AGREEMENT and covariance >= LEAST_COVARIANCE


def _copies_that_matter(corpus: Corpus, rows: Indices, target: Floats, progress: Progress) -> Indices:
    """Sure copies, and each looser kind whose further links join rows that share their target.

    Each test is of a whole kind, never of one pair. It tells copies from texts that follow a template.
    """
    alone = np.arange(len(rows))
    labels = copies(corpus, rows, SURE_COSINE, progress)
    later = np.flatnonzero(labels != alone)
    seconds = later[distinct_places(labels[later])]  # one link for each set, however large it is
    if len(seconds) >= FEWEST_LINKS and _agreement(target, seconds, labels[seconds]) < UNRELATED_AGREEMENT:
        labels = alone

    for cosine in LOOSER_COSINES:
        sets = copies(corpus, rows, cosine, progress)
        if cosine < LOOSER_COSINES[0]:
            sets = np.where(
                np.bincount(sets)[sets] > MOST_OF_A_PERSON, alone, sets
            )  # those only share a template
        looser = merged([labels, sets])
        newly_linked = np.flatnonzero((labels == alone) & (looser != labels))
        if _share_their_target(target, newly_linked, looser[newly_linked]):
            labels = looser
    return labels


def _by_shared_word(rare: Matrix, target: Floats) -> Indices:
    """Label each row by a rare word whose rows all share their target. No row is in two words' sets.

    `rare` has shape (rows, words), and is 1 where a row has the word.
    """
    sizes = rare.getnnz(axis=0)
    sums, squares = rare.T @ target, rare.T @ (target**2).sum(axis=1)
    variance = (squares - (sums**2).sum(axis=1) / sizes) / (sizes - 1)
    agreeing = rare[:, variance < NARROW_SPREAD]

    # A person's word is the only explanation of its rows. A word that agrees by chance has a rival in each of them.
    mean_rivals = (agreeing.T @ agreeing.getnnz(axis=1)) / agreeing.getnnz(axis=0)
    labels, taken = np.arange(rare.shape[0]), np.zeros(rare.shape[0], bool)
    holders = agreeing.tocsc()
    for word in np.argsort(mean_rivals, kind="stable"):
        rows = holders.indices[holders.indptr[word] : holders.indptr[word + 1]]
        if not taken[rows].any():
            labels[rows], taken[rows] = rows.min(), True
    return labels


def _shuffled_among_alike(common: Matrix, target: Floats) -> Floats:
    """The target, shuffled among rows for which the common words predict about the same. It keeps their signal."""
    # A row's prediction is the sum, over its words, of the mean target of the other rows with that word.
    word_sums, others = common.T @ target, np.maximum(common.getnnz(axis=0) - 1, 1)
    predicted = common @ (word_sums / others[:, None]) - target * (common @ (1 / others))[:, None]
    likeliest = predicted.argmax(axis=1)
    order = np.lexsort((predicted.max(axis=1), likeliest))
    blocks = np.arange(len(order)) // ALIKE_ROWS
    shuffled = np.empty_like(target)
    shuffled[order] = target[order[np.lexsort((np.random.default_rng(0).random(len(order)), blocks))]]
    return shuffled


def _with_a_partner(rare: Matrix) -> Matrix:
    """The columns of those rare words that share at least half of their rows with another rare word."""
    sizes, shared = rare.getnnz(axis=0), (rare.T @ rare).tocoo()
    needed = np.maximum(FEWEST_OF_A_PERSON, np.maximum(sizes[shared.row], sizes[shared.col]) / 2)
    return rare[:, np.unique(shared.row[(shared.row != shared.col) & (shared.data >= needed)])]


def _people(presence: Matrix, target: Floats) -> Indices:
    """Label the rows that share one person's rare word, such as a street. In most tables, every row stays alone.

    Any table has rare words whose rows agree by chance, or because of what the word means. So the words count only
    if they cover far more rows than they do with a shuffled target (a conditional permutation test).
    """
    frequency = presence.getnnz(axis=0)
    most = min(MOST_OF_A_PERSON, LARGEST_SHARE_OF_A_PERSON * len(target))
    rare = presence[:, (frequency >= FEWEST_OF_A_PERSON) & (frequency <= most)]
    common = presence[:, frequency > most]
    shuffled = _shuffled_among_alike(common, target)
    for words, least_excess in (
        (rare, LEAST_EXCESS_OF_WORDS),
        (_with_a_partner(rare), LEAST_EXCESS_OF_PAIRS),
    ):
        labels, by_chance = _by_shared_word(words, target), _by_shared_word(words, shuffled)
        if in_a_set(labels).mean() - in_a_set(by_chance).mean() >= least_excess:
            return labels
    return np.arange(len(target))


def related(corpus: Corpus, rows: Indices, target: Floats, progress: Progress) -> Related:
    """Find the sets of copies among some rows, and then the sets of one person's texts.

    `rows` has shape (n,). `target` has shape (n, columns), and comes from `standardised`.
    The labels are places in `rows`.
    """
    copied = _copies_that_matter(corpus, rows, target, progress)
    originals = np.unique(copied)  # a word in five copies is in one text
    presence = counts_of(corpus, PLAIN, progress).rows(rows[originals]).sign()
    progress(DOING, 1)
    people = originals[_people(presence, target[originals])]
    labels = people[np.searchsorted(originals, copied)]
    return Related(labels, by_person=bool((labels != copied).any()))
