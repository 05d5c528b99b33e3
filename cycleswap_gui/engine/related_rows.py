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

RAREST_WORDS = 6
"""A text's keys for finding its copies are so many of its rarest words, and each two of those."""
NEIGHBOURS = 3
"""For each of its keys, a text is compared with so many other texts that have that key."""
PAIRS_AT_ONCE = 5_000
"""So many cosines are calculated between two reports of progress."""
SURE_COSINE = 0.9
"""Texts that are this alike are copies, unless their targets show that they are alike by chance."""
UNRELATED_AGREEMENT = 0.45
"""Below this agreement in their targets, the texts only use the same stock sentences. The lecture's reach 0.4."""
LOOSER_COSINES = (0.7, 0.5, 0.35)
"""Texts that are this alike are copies if, in this table, such texts share their target."""
CHAIN_ALLOWANCE = 0.8
"""The mean cosine in a set must reach this share of its links' cosine. Otherwise each text resembles only the next."""
LEAST_AGREEMENT = 0.7
"""How well linked rows must agree in their target, from 0 (as unrelated rows do) to 1 (equal)."""
FEWEST_LINKS = 5
"""Agreement is judged only over this many links or more."""
LEAST_COVARIANCE = 0.2
"""Pairs that are all in a class with over five sixths of the rows stay below this. They agree without being related."""

FEWEST_OF_A_PERSON = 3
"""One person's word is in at least this many texts. With the usual `min_df`, models ignore a word in fewer."""
MOST_OF_A_PERSON = 20
LARGEST_SHARE_OF_A_PERSON = 0.02
"""A word in more texts than either of these two limits belongs to a topic, not to a person."""
NARROW_SPREAD = 0.15
"""A word's rows share their target if it varies among them by less than this share of its whole variance."""
LEAST_EXCESS_OF_WORDS = 0.25
"""Such words must cover this much more of the rows than by chance. In real tables with no leak, they reach 0.21."""
LEAST_EXCESS_OF_PAIRS = 0.08
"""The same for words that go together, as a shop and its street do. In real tables with no leak, they reach 0.07."""
ALIKE_ROWS = 20
"""For that chance, targets are shuffled among so many rows with similar predictions."""


class Related(NamedTuple):
    """The sets of related rows in a table."""

    labels: Indices
    """For each row, the place of the first row of its set."""
    by_person: bool
    """Some sets are different texts that share a rare word, and not copies."""


def in_a_set(labels: Indices) -> Mask:
    """Return a mask of the rows that share their label with another row. Both arrays have shape (rows,)."""
    return np.bincount(labels)[labels] > 1


def joined(count: int, firsts: Indices, seconds: Indices) -> Indices:
    """Group `count` items into connected sets, given that item `firsts[i]` is linked to item `seconds[i]` for each i.

    Returns an array of shape (count,) that holds, for each item, the place of the first item of its set.
    """
    links = sparse.coo_matrix((np.ones(len(firsts)), (firsts, seconds)), (count, count))
    return first_equals(connected_components(links, directed=False)[1])


def merged(labellings: Sequence[Indices]) -> Indices:
    """Combine several groupings of the same rows: two rows are in one set if any chain of the groupings joins them.

    Each labelling has shape (rows,), with equal values for the rows of one set. The result has that shape too, and holds
    the place of the first row of each row's set.
    """
    count = len(labellings[0])
    rows = np.tile(np.arange(count), len(labellings))
    return joined(count, rows, np.concatenate([first_equals(labels) for labels in labellings]))


class _Similarities(NamedTuple):
    """The distinct texts of some rows, and how similar those pairs of them are that may be copies."""

    of_row: Indices
    """Each row's place among the distinct texts."""
    vectors: Matrix
    """Of shape (texts, words). Each row has length 1, and holds √IDF for the text's words."""
    distinctive: Mask
    """Which texts are too unusual for two people to write by chance."""
    firsts: Indices
    seconds: Indices
    cosines: Floats
    """For pair i, the cosine of the texts `firsts[i]` and `seconds[i]`; 0 if they could be that similar by chance."""


def _keys(presence: Matrix) -> tuple[Indices, Indices]:
    """List what each text is likely to share with its copies: each of its rarest words, and each two of those.

    `presence` is a sparse matrix of shape (texts, words), with 1 where a text has the word.
    Returns two arrays of one length: the place of a text, and an integer that stands for one of its keys.
    """
    frequency = presence.getnnz(axis=0)
    rarest_first = np.argsort(frequency, kind="stable")
    shared = presence[:, rarest_first[frequency[rarest_first] > 1]].sorted_indices()
    # In `words`, text i's words start at `starts[i]`, rarest first. A word in only one text cannot lead to a copy.
    words = shared.indices.astype(np.intp)
    starts = shared.indptr[:-1]
    sizes = np.diff(shared.indptr)
    texts = []
    keys = []
    for first, second in combinations_with_replacement(range(RAREST_WORDS), 2):
        with_enough_words = np.flatnonzero(sizes > second)
        first_word = words[starts[with_enough_words] + first]
        second_word = words[starts[with_enough_words] + second]  # the same word, for a key of one word
        texts.append(with_enough_words)
        keys.append(first_word * shared.shape[1] + second_word)  # a different integer for each two words
    return np.concatenate(texts), np.concatenate(keys)


def _candidate_pairs(presence: Matrix) -> tuple[Indices, Indices]:
    """Return the pairs of texts that may be copies, as two arrays of places with one item for each pair.

    `presence` is a sparse matrix of shape (texts, words), with 1 where a text has the word. Comparing every pair would take
    quadratic time. So for each of its keys (its rare words), a text is paired only with the next few that have that key.
    """
    count = presence.shape[0]
    texts, keys = _keys(presence)
    # Two integers a and b are packed as a · count + b, so that one sort orders them by a and then by b.
    keys, texts = np.divmod(np.sort(keys * count + texts), count)
    pairs = []
    for step in range(1, NEIGHBOURS + 1):
        same_key = keys[:-step] == keys[step:]
        pairs.append(texts[:-step][same_key] * count + texts[step:][same_key])
    # With `return_counts`, NumPy sorts. Its other method, by hashing, is slower here and stops the window's thread.
    distinct_pairs, _ = np.unique(np.concatenate(pairs), return_counts=True)
    return np.divmod(distinct_pairs, count)


@cached
def _similarities(corpus: Corpus, rows: Indices, progress: Progress) -> _Similarities:
    """Calculate the cosine similarity for each pair of these rows' distinct texts that shares rare words.

    A text counts as the set of its words, so their order and repeats do not matter. Rare words weigh more, by their IDF.
    """
    first_with_same_text = first_equals(corpus.of_row[rows])
    _, distinct, of_row = np.unique(first_with_same_text, return_index=True, return_inverse=True)
    presence = counts_of(corpus, PLAIN, progress).rows(rows[distinct]).sign()
    count = presence.shape[0]
    idf = np.log((count + 1) / np.maximum(presence.getnnz(axis=0), 1))
    vectors = normalize(presence @ sparse.diags(np.sqrt(idf))) if presence.nnz else presence

    firsts, seconds = _candidate_pairs(presence)
    cosines = np.zeros(len(firsts))
    for chunk in chunks(len(firsts), PAIRS_AT_ONCE, DOING, progress):
        cosines[chunk] = np.ravel(vectors[firsts[chunk]].multiply(vectors[seconds[chunk]]).sum(axis=1))

    # The sum of some words' IDF is minus the log of their chance to be in one text, and there are rows² pairs.
    # So words whose IDF adds up to 2 · log(rows) are expected to meet by chance in at most one pair.
    enough_idf = 2 * np.log(len(rows) + 1)
    total_idf = presence @ idf
    shared_idf = cosines * np.sqrt(total_idf[firsts] * total_idf[seconds])
    cosines[cosines * shared_idf < enough_idf] = 0  # the more two texts differ, the more they must share
    return _Similarities(of_row, vectors, total_idf >= enough_idf, firsts, seconds, cosines)


def _mean_cosine(vectors: Matrix, labels: Indices) -> Floats:
    """Return, for each text, the mean cosine between the different texts of its set; 1 for a text that is alone.

    `vectors` has shape (texts, words), with rows of length 1. `labels` has shape (texts,), and gives each text's set.
    """
    sizes = np.bincount(labels)[labels]
    members = np.flatnonzero(sizes > 1)
    sums = one_hot(labels[members], len(labels)).T @ vectors[members]
    # For n vectors of length 1, the squared length of their sum is n plus the cosines of all n(n − 1) ordered pairs.
    squared_length = np.ravel(sums.multiply(sums).sum(axis=1))[labels]
    return np.where(sizes > 1, (squared_length - sizes) / np.maximum(sizes * (sizes - 1), 1), 1)


def copies(corpus: Corpus, rows: Indices, least_cosine: float, progress: Progress) -> Indices:
    """Label the rows whose texts are copies of each other, also with words dropped, moved or changed.

    A text is the set of its words, weighted by IDF. Two texts are copies if their cosine is high enough, and their
    shared words are too rare to meet by chance in any pair of the table's texts. So two people can both write "Great gift"
    without either being a copy. To take linear time, a text is compared only with those that share one of its rarest
    words (prefix filtering).

    Parameters
    ----------
    corpus
        The texts of the whole column.
    rows : int array of shape (n,)
        The rows to look at.
    least_cosine : float
        How similar two copies must be, from 0 to 1.

    Returns
    -------
    int array of shape (n,)
        For each row, the place in `rows` of the first row of its set.
    """
    similarities = _similarities(corpus, rows, progress)
    texts = np.arange(len(similarities.distinctive))
    of_row = similarities.of_row
    linked = similarities.cosines >= least_cosine
    sets = joined(len(texts), similarities.firsts[linked], similarities.seconds[linked])
    # If A resembles B, and B resembles C, and so on, the ends may have nothing in common. Such a set is broken up.
    is_chain = _mean_cosine(similarities.vectors, sets) < CHAIN_ALLOWANCE * least_cosine
    sets = np.where(is_chain, texts, sets)
    # Rows with a text that is not distinctive each stay alone, even if their texts are the same.
    own_sets = len(texts) + np.arange(len(rows))
    return first_equals(np.where(similarities.distinctive[of_row], sets[of_row], own_sets))


def standardised(y: Floats, classes: bool) -> Floats:
    """Return a target of shape (rows,) as centred columns whose variances add up to 1.

    Classes give one 0-or-1 column each. A number gives one column of ranks, so that no outlier can decide whether two
    rows agree. The result has shape (rows, columns).
    """
    columns = np.equal.outer(y, np.unique(y)).astype(float) if classes else stats.rankdata(y)[:, None]
    centred = columns - columns.mean(axis=0)
    spread = np.sqrt(centred.var(axis=0).sum())
    return centred / spread if spread > 0 else centred


def _agreement(target: Floats, firsts: Indices, seconds: Indices) -> float:
    """Return how well pairs of rows agree in their target: 1 if they are equal, and about 0 for unrelated rows.

    Pair i is the rows `firsts[i]` and `seconds[i]`. `target` has shape (rows, columns), and a total variance of 1.
    """
    squared_distance = ((target[firsts] - target[seconds]) ** 2).sum(axis=1)
    return float(1 - squared_distance.mean() / 2)  # between unrelated rows, the mean squared distance is 2


def _share_their_target(target: Floats, firsts: Indices, seconds: Indices) -> bool:
    """Say whether pairs of rows agree in their target, and not merely because both have the most common value.

    Pair i is the rows `firsts[i]` and `seconds[i]`. `target` has shape (rows, columns), is centred, and has a total
    variance of 1.
    """
    if len(firsts) < FEWEST_LINKS:
        return False
    covariance = (target[firsts] * target[seconds]).sum(axis=1).mean()
    return _agreement(target, firsts, seconds) >= LEAST_AGREEMENT and covariance >= LEAST_COVARIANCE


def _copies_that_matter(corpus: Corpus, rows: Indices, target: Floats, progress: Progress) -> Indices:
    """Label the rows that are copies, where a split must keep them together because they share their target.

    Very similar texts are copies, unless their targets disagree as those of stock sentences do. Each looser level of
    similarity is then added if the rows that it newly links share their target. A level is accepted or refused as a whole,
    never pair by pair. That tells copies from texts that only follow a template.

    `rows` has shape (n,), and the standardised `target` (n, columns). Returns, for each row, the place in `rows` of the
    first row of its set.
    """
    alone = np.arange(len(rows))
    labels = copies(corpus, rows, SURE_COSINE, progress)
    # Each set is judged by its first two rows, so that one large set cannot decide for all.
    later = np.flatnonzero(labels != alone)
    seconds = later[distinct_places(labels[later])]
    firsts = labels[seconds]
    if len(seconds) >= FEWEST_LINKS and _agreement(target, seconds, firsts) < UNRELATED_AGREEMENT:
        labels = alone

    for cosine in LOOSER_COSINES:
        sets = copies(corpus, rows, cosine, progress)
        if cosine < LOOSER_COSINES[0]:
            # At the loosest levels, a set with more texts than one person writes is taken for a template.
            shares_a_template = np.bincount(sets)[sets] > MOST_OF_A_PERSON
            sets = np.where(shares_a_template, alone, sets)
        looser = merged([labels, sets])
        newly_linked = np.flatnonzero((labels == alone) & (looser != labels))
        if _share_their_target(target, newly_linked, looser[newly_linked]):
            labels = looser
    return labels


def _by_shared_word(rare: Matrix, target: Floats) -> Indices:
    """Group the rows by rare words whose rows all have about the same target. No row is in two words' sets.

    `rare` is a sparse matrix of shape (rows, words), with 1 where a row has the word. `target` has shape (rows, columns),
    and a total variance of 1. Returns, for each row, the place of the first row of its set.
    """
    sizes = rare.getnnz(axis=0)
    sums = rare.T @ target
    squares = rare.T @ (target**2).sum(axis=1)
    variance = (squares - (sums**2).sum(axis=1) / sizes) / (sizes - 1)
    agreeing = rare[:, variance < NARROW_SPREAD]

    # A word that agrees only by chance is mostly in rows that have other agreeing words too. A person's word is not.
    # So the words whose rows have the fewest agreeing words choose their rows first.
    agreeing_words_per_row = (agreeing.T @ agreeing.getnnz(axis=1)) / agreeing.getnnz(axis=0)
    labels = np.arange(rare.shape[0])
    taken = np.zeros(rare.shape[0], bool)
    holders = agreeing.tocsc()
    for word in np.argsort(agreeing_words_per_row, kind="stable"):
        rows = holders.indices[holders.indptr[word] : holders.indptr[word + 1]]
        if not taken[rows].any():
            labels[rows] = rows.min()
            taken[rows] = True
    return labels


def _shuffled_among_alike(common: Matrix, target: Floats) -> Floats:
    """Return the target, shuffled among rows for which the common words predict about the same.

    That keeps the common words' link with the target, and breaks any further link that rare words have.
    `common` is a sparse 0-or-1 matrix of shape (rows, words). `target` and the result have shape (rows, columns).
    """
    # A row's prediction is the sum, over its words, of the mean target of the other rows with that word.
    word_sums = common.T @ target
    others = np.maximum(common.getnnz(axis=0) - 1, 1)
    with_own_target = common @ (word_sums / others[:, None])
    own_part = target * (common @ (1 / others))[:, None]
    predicted = with_own_target - own_part

    # Sort the rows by their likeliest class and then by its score (a number has only the score). Shuffle in short blocks.
    likeliest = predicted.argmax(axis=1)
    order = np.lexsort((predicted.max(axis=1), likeliest))
    blocks = np.arange(len(order)) // ALIKE_ROWS
    random_within_blocks = np.lexsort((np.random.default_rng(0).random(len(order)), blocks))
    shuffled = np.empty_like(target)
    shuffled[order] = target[order[random_within_blocks]]
    return shuffled


def _with_a_partner(rare: Matrix) -> Matrix:
    """Keep only the rare words that share at least half of their rows with another one, as a shop and its street do.

    `rare` is a sparse matrix of shape (rows, words), with 1 where a row has the word. The result has fewer columns.
    """
    sizes = rare.getnnz(axis=0)
    shared = (rare.T @ rare).tocoo()  # for each two words, the number of rows that have both
    needed = np.maximum(FEWEST_OF_A_PERSON, np.maximum(sizes[shared.row], sizes[shared.col]) / 2)
    are_partners = (shared.row != shared.col) & (shared.data >= needed)
    return rare[:, np.unique(shared.row[are_partners])]


def _people(presence: Matrix, target: Floats) -> Indices:
    """Label the rows that share one person's rare word, such as a street. In most tables, every row stays alone.

    Any table has rare words whose rows agree by chance, or because of what the word means. So the words count only
    if they cover far more rows than they do with a shuffled target (a conditional permutation test). One rare word for each
    person, in a small part of the rows, cannot be told from a topic's own words. Such a table needs a Group column.

    `presence` is a sparse 0-or-1 matrix of shape (rows, words), and `target` is standardised, of shape (rows, columns).
    Returns, for each row, the place of the first row of its set.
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
        labels = _by_shared_word(words, target)
        by_chance = _by_shared_word(words, shuffled)
        if in_a_set(labels).mean() - in_a_set(by_chance).mean() >= least_excess:
            return labels
    return np.arange(len(target))


def related(corpus: Corpus, rows: Indices, target: Floats, progress: Progress) -> Related:
    """Find the sets of rows that a fair split keeps on one side: copies of one text, and then one person's texts.

    Parameters
    ----------
    corpus
        The texts of the whole column.
    rows : int array of shape (n,)
        The rows to look at.
    target : array of shape (n, columns)
        Their target, from `standardised`. Loosely similar texts count as related only if they share it.

    Returns
    -------
    Related
        Its labels have shape (n,), and hold the place in `rows` of the first row of each row's set.
    """
    copied = _copies_that_matter(corpus, rows, target, progress)
    originals = np.unique(copied)  # a word in five copies is in one text
    presence = counts_of(corpus, PLAIN, progress).rows(rows[originals]).sign()
    progress(DOING, 1)
    person_of_original = originals[_people(presence, target[originals])]
    original_of_row = np.searchsorted(originals, copied)
    labels = person_of_original[original_of_row]
    return Related(labels, by_person=bool((labels != copied).any()))
