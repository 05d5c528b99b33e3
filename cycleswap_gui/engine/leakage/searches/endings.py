"""A closing remark that is worded freely each time, such as an agent's note or a shop's reply.

1. Seeds are words that only ever stand late in their texts, and that share sentences.
2. A remark runs from its first such token to the end. Tokens that hardly occur away from the remarks are its own too,
   and so the start moves to the left.
3. The trait is what ridge predicts from the remark's words.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import regex
from scipy import sparse
from scipy.sparse import csgraph

from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.language.text import UNSPACED
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.patterns import Cutter, shown
from cycleswap_gui.engine.leakage.sample import (
    Sample,
    bands,
    explained,
    leave_one_out,
    only_agrees,
    out_of_fold,
    squares,
    tfidf,
)
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

FEWEST_USES, FEWEST_REMARKS = 4, 20
LONGEST_REMARK, LONGEST_LEAD_IN = 60, 8
"""In tokens: a whole remark, and the part before the first token that is known to be its own."""
MOST_LEAD_INS = 6
"""How many different tokens can stand before an own one, and still belong to the remark."""
NEARLY_ALWAYS = 0.9
LUCK = 1e-3
"""A seed has so many uses that an ordinary token would be late in all of them with only this chance."""
SHARED_SENTENCES, SHARED_Z, MOST_VOCABULARIES = 3, 3.0, 3
TELLING_SEED = 8.0
"""How far the squared z-scores of a vocabulary's words must be above chance. For one word, that is a z of 3."""
ROUNDS = 4
WHOLE_TEXT = 0.75
"""What stands before a remark is at least this long, beside the texts with none. Else it is the text's own end."""
PURE_REMARK = 0.6
"""The purity that remarks need. The second half of any review says something about its rating."""
PURE_NEWS = 0.15
"""The same, for remarks that tell only what the rest of their texts does not."""
_NEEDLESS_SPACE = regex.compile(rf" (?=[.,:;!?)'’{UNSPACED}，。：])|(?<=[('’{UNSPACED}]) ")


class _Places:
    """Where each token of a stream stands in its text.

    *Cuts* have an entry for each text: where its remark starts, or else where the text ends.
    """

    def __init__(self, stream: Stream) -> None:
        self.stream, self.owners, self.ids = stream, stream.owners, stream.shapes.ids
        self.every = np.arange(len(self.ids))
        starts = np.append(0, stream.ends[:-1] + 1)
        self.before, self.after = self.every - starts[self.owners], stream.ends[self.owners] - self.every
        self.opens_sentence = np.roll(stream.is_stop, 1) & ~stream.is_stop
        sentence = self.sentence = np.cumsum(self.opens_sentence)
        self.in_last = sentence[stream.ends][self.owners] == sentence
        in_last_two = sentence[stream.ends][self.owners] - sentence < 2
        in_first = sentence - sentence[starts][self.owners] <= 1
        self.in_reach = (self.before > 1) & (self.after > 0) & (self.after <= LONGEST_REMARK)
        self.is_late = self.in_reach & ((in_last_two & ~in_first) | (self.after < self.before))

    def share(self, chosen: Mask) -> Floats:
        """For each kind of token, the share of its uses that are among the chosen places."""
        return np.bincount(self.ids, chosen) / np.maximum(np.bincount(self.ids), 1)

    def cuts_at(self, chosen: Mask) -> Indices:
        """At each text's first chosen place."""
        cuts = self.stream.ends.copy()
        np.minimum.at(cuts, self.owners[chosen], self.every[chosen])
        return cuts

    def inside(self, cuts: Indices, lead_in: int = 0) -> Mask:
        has_remark = cuts < self.stream.ends
        return has_remark[self.owners] & (self.every >= cuts[self.owners] - lead_in) & (self.after > 0)


def _late_words(places: _Places) -> Mask:
    """The kinds of word that are nearly always late, in more uses than luck would give."""
    stream, uses = places.stream, np.bincount(places.ids)
    late_by_chance = np.clip(places.is_late[stream.is_word].mean(), 0.01, 0.99)
    is_late = (places.share(places.is_late) >= NEARLY_ALWAYS) & (
        uses >= np.log(LUCK) / np.log(late_by_chance)
    )
    return is_late & (places.share(stream.is_word) > 0)


def _vocabularies(places: _Places, is_late: Mask) -> Indices:
    """A label for each kind of token. Late words get the same one if they share sentences more often than by luck."""
    at = is_late[places.ids]
    shape = (places.sentence[-1] + 1, len(is_late))
    in_sentence = sparse.csr_matrix((np.ones(at.sum()), (places.sentence[at], places.ids[at])), shape).sign()
    pairs, uses = (in_sentence.T @ in_sentence).tocoo(), in_sentence.getnnz(axis=0)
    expected = uses[pairs.row] * uses[pairs.col] / places.stream.size
    pairs.data = (pairs.data >= SHARED_SENTENCES) & (pairs.data - expected >= SHARED_Z * np.sqrt(expected))
    pairs.eliminate_zeros()
    return csgraph.connected_components(pairs)[1]


def _seeds(places: _Places, residuals: Floats, progress: Progress) -> list[Mask]:
    """Choices among the kinds of token: a few vocabularies that follow the target, all of those, and the commonest."""
    is_late = _late_words(places)
    if not is_late.any():
        return []
    labels, uses = _vocabularies(places, is_late), np.bincount(places.ids)
    sizes, excess = np.bincount(labels), np.zeros(labels.max() + 1)
    left = residuals - out_of_fold(tfidf(places.stream, ~is_late[places.ids])[0], residuals, progress)
    for y in (residuals, left):
        sums = np.column_stack([np.bincount(places.ids, each[places.owners]) for each in y.T]).astype(float)
        z_squared = is_late * squares(sums) / np.maximum(uses, 1) / squares(y).mean()
        excess = np.maximum(excess, (np.bincount(labels, z_squared) - sizes) / np.sqrt(sizes))
    is_telling = excess >= TELLING_SEED
    choices = [labels == label for label in largest(excess, min(MOST_VOCABULARIES, is_telling.sum()))]
    choices += [is_telling[labels], labels == labels[np.argmax(uses * is_late)]]
    # Where some of its words are always in the last sentence, those are the surest start.
    is_last = places.share(places.in_last) >= NEARLY_ALWAYS
    choices = [each & is_last if (each & is_last).any() else each for each in choices]
    return list({each.tobytes(): each for each in choices if each.any()}.values())


def _grown(places: _Places, is_own: Mask) -> Indices:
    """In turn: cut at the remarks' own tokens, and count as their own those that hardly occur anywhere else."""
    is_used = np.bincount(places.ids) >= FEWEST_USES
    for _ in range(ROUNDS):
        cuts = places.cuts_at(is_own[places.ids] & places.in_reach)
        near_a_remark = places.inside(cuts, LONGEST_LEAD_IN) & places.in_reach
        if np.mean(cuts < places.stream.ends) >= NEARLY_ALWAYS:  # then every last line is near a remark
            near_a_remark &= places.sentence >= places.sentence[cuts][places.owners]
        is_own = is_own | (is_used & (places.share(near_a_remark) >= NEARLY_ALWAYS))
        is_own[places.ids[places.stream.is_stop]] = False
    return places.cuts_at(is_own[places.ids] & places.in_reach)


def _openings(places: _Places, cuts: Indices) -> list[Phrase]:
    """How the remarks start: their first own token, with the tokens before it that several remarks have too."""
    firsts = cuts[cuts < places.stream.ends]
    lead_ins = [
        [
            tuple(places.ids[cut - size : cut + 1])
            for size in range(min(LONGEST_LEAD_IN, places.before[cut] - 1))
        ]
        for cut in firsts
    ]
    uses = Counter(opening for openings in lead_ins for opening in openings)
    chosen: Counter[tuple[int, ...]] = Counter()
    for cut, openings in zip(firsts, lead_ins, strict=True):
        size = 0
        while (
            size + 1 < len(openings)
            and not places.stream.is_stop[cut - size - 1]
            and not places.stream.is_sign_off[cut - size - 1]
            and uses[openings[size + 1]] >= max(2, uses[openings[size]] / MOST_LEAD_INS)
        ):
            size += 1
        chosen[openings[size]] += 1
    names = places.stream.shapes.names
    return [
        Phrase(_NEEDLESS_SPACE.sub("", " ".join(names[n] for n in each))) for each, _ in chosen.most_common()
    ]


def _follows_whole_texts(places: _Places, cuts: Indices) -> bool:
    has_remark, lengths = cuts < places.stream.ends, places.before[cuts]
    if (~has_remark).sum() < FEWEST_REMARKS:
        return bool(lengths.sum() > len(places.ids) / 2)
    return bool(np.median(lengths[has_remark]) >= WHOLE_TEXT * np.median(lengths[~has_remark]))


def _has_its_own_words(places: _Places, cuts: Indices) -> bool:
    """Do most remarks have a word that hardly occurs outside them? A sign alone is a matter of the format."""
    inside = places.inside(cuts)
    is_own = (places.share(inside) >= NEARLY_ALWAYS) & (np.bincount(places.ids) >= FEWEST_USES)
    having = np.unique(places.owners[inside & places.stream.is_word & is_own[places.ids]])
    return bool(2 * len(having) >= np.sum(cuts < places.stream.ends))


def _reading(
    sample: Sample, places: _Places, cuts: Indices, y: Floats, progress: Progress
) -> tuple[float, Indices]:
    """What ridge predicts of `y` from each remark's words, in bands; and first how pure those bands are."""
    has_remark = cuts < places.stream.ends
    words = tfidf(places.stream, places.inside(cuts))[0]
    predicted = out_of_fold(sparse.hstack([words, has_remark[:, None].astype(float)], "csr"), y, progress)
    reading = predicted.argmax(axis=1) if predicted.shape[1] > 2 else predicted[:, -1]
    trait, sides = bands(np.where(has_remark, reading, np.nan)), sample.sides(y)
    return explained(sides, leave_one_out(trait, sides), has_remark), trait


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    stream, residuals = sample.stream(column, progress), sample.residuals(progress)
    if not stream.is_word.any():
        return
    places = _Places(stream)
    for seeds in _seeds(places, residuals, progress):
        progress("Looking for remarks", 0)
        cuts = _grown(places, seeds)
        has_remark = cuts < stream.ends
        if has_remark.sum() < FEWEST_REMARKS or not _follows_whole_texts(places, cuts):
            continue
        if not _has_its_own_words(places, cuts):
            continue
        rest = tfidf(stream, ~places.inside(cuts))[0]
        told_by_the_rest = out_of_fold(rest, residuals, progress)
        purity, trait = _reading(sample, places, cuts, residuals, progress)
        if purity < PURE_REMARK:
            purity, trait = _reading(sample, places, cuts, residuals - told_by_the_rest, progress)
            if purity < PURE_NEWS or only_agrees(trait, residuals, told_by_the_rest):
                continue

        openings = _openings(places, cuts)
        cutter, texts = Cutter(openings[:1]), column.values[sample.rows[has_remark]]
        example = next((text[start:] for text in texts for start, _ in cutter.spans(text)), "")
        name = f"closing remarks such as {wording.quoted(example.rstrip('. '))}"
        share = wording.capital(wording.percent(has_remark.mean()))
        sentence = f"{share} of the texts in “{column.title}” have {name}."
        evidence, fix = tuple(map(shown, openings[:5])), Fix("cut", column.name, tuple(openings))
        yield Candidate(
            "note",
            column.name,
            evidence,
            name,
            sentence,
            sample,
            trait,
            fix,
            told_by_the_rest=told_by_the_rest,
        )
