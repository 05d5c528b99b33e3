"""A closing remark that is worded freely each time, such as an agent's note or a shop's reply.

No phrase repeats, but the remarks have a vocabulary of their own, which the texts' authors do not use.

1. Seeds are words that only ever stand late in their texts, and that share sentences.
2. A remark runs from its first such token to the end. Tokens that hardly occur away from the remarks are their own too,
   and so the start moves to the left.
3. Ridge predicts the target from the remark's words. Those predictions, in bands, are the candidate's *trait*: a code
   for each row, and 0 for a row with no remark. The candidate is judged by how well the codes predict the target.

Throughout, `cuts` has an entry for each text: the place in the stream of tokens where its remark starts or, if it has
none, where the text ends.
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
from cycleswap_gui.engine.leakage.quick_fits import (
    agrees_with_other_words,
    as_one_number,
    bands,
    explained_by,
    out_of_fold,
    predicted_by_words,
    row_squares,
    tfidf,
)
from cycleswap_gui.engine.leakage.sample import Sample
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

FEWEST_USES = 4
"""A token must be used so often to count as the remarks' own."""
FEWEST_REMARKS = 20
LONGEST_REMARK = 60
"""In tokens."""
LONGEST_LEAD_IN = 8
"""In tokens: the part of a remark before the first token that is known to be its own."""
MOST_LEAD_INS = 6
"""How many different tokens can stand before an own one, and still belong to the remark."""
NEARLY_ALWAYS = 0.9
LATE_BY_LUCK = 1e-3
"""A seed has so many uses that an ordinary token would be late in all of them with only this chance."""
FEWEST_SHARED_SENTENCES = 3
SHARED_Z_SCORE = 3.0
"""Two late words are linked if they share FEWEST_SHARED_SENTENCES, and that count is this far above chance."""
MOST_VOCABULARIES = 3
LEAST_EXCESS = 8.0
"""How far the squared z-scores of a vocabulary's words must be above chance. For one word, that is a z of 3."""
GROWTH_ROUNDS = 4
WHOLE_TEXT = 0.75
"""What stands before a remark must be this share of the length of a text with none. Otherwise it is the text's own end."""
PURE_REMARK = 0.6
"""The purity that remarks need. It is high, since the second half of any review says something about its rating."""
PURE_NEW_INFORMATION = 0.15
"""The same, for remarks that predict only what the rest of their texts does not."""
OPENINGS_SHOWN = 5
_NEEDLESS_SPACE = regex.compile(rf" (?=[.,:;!?)'’{UNSPACED}，。：])|(?<=[('’{UNSPACED}]) ")


class _Positions:
    """Where each token of a stream stands in its own text.

    Its arrays have an entry for each place in the stream, except `uses`, which has one for each distinct token.
    """

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.owners = stream.owners
        self.ids = stream.shapes.ids
        self.uses = np.bincount(self.ids)
        self.places = np.arange(len(self.ids))
        text_start = np.append(0, stream.ends[:-1] + 1)[self.owners]
        text_end = stream.ends[self.owners]
        # Each distance is to the edge token, so a text's first word is 1 from its start.
        self.from_start = self.places - text_start
        self.to_end = text_end - self.places

        opens_a_sentence = np.roll(stream.is_stop, 1) & ~stream.is_stop
        self.sentence: Indices = np.cumsum(opens_a_sentence)
        sentences_after = self.sentence[text_end] - self.sentence
        self.in_last_sentence = sentences_after == 0
        in_first_sentence = self.sentence - self.sentence[text_start] <= 1
        in_a_closing_sentence = (sentences_after < 2) & ~in_first_sentence
        in_second_half = self.to_end < self.from_start
        self.could_be_in_a_remark = (
            (self.from_start > 1) & (self.to_end > 0) & (self.to_end <= LONGEST_REMARK)
        )
        self.is_late = self.could_be_in_a_remark & (in_a_closing_sentence | in_second_half)

    def share_of_uses(self, chosen: Mask) -> Floats:
        """Return, for each distinct token, the share of its uses that are at the chosen places of the stream."""
        return np.bincount(self.ids, chosen) / np.maximum(self.uses, 1)

    def cuts_at(self, is_own: Mask) -> Indices:
        """Return where each text's remark starts, if it starts at its first own token; or else where the text ends.

        `is_own` says which distinct tokens are the remarks' own.
        """
        chosen = is_own[self.ids] & self.could_be_in_a_remark
        cuts = self.stream.ends.copy()
        np.minimum.at(cuts, self.owners[chosen], self.places[chosen])
        return cuts

    def has_remark(self, cuts: Indices) -> Mask:
        """Return whether each text has a remark: whether it is cut before its end."""
        return cuts < self.stream.ends

    def in_remarks(self, cuts: Indices, lead_in: int = 0) -> Mask:
        """Return whether each place of the stream is in a remark, or up to `lead_in` tokens before one."""
        is_after_the_cut = self.places >= cuts[self.owners] - lead_in
        return self.has_remark(cuts)[self.owners] & is_after_the_cut & (self.to_end > 0)


def _late_words(positions: _Positions) -> Mask:
    """Return which distinct tokens are words that nearly always stand late in a text, too often for that to be luck."""
    is_word = positions.stream.is_word
    # A word is late in all of its n uses by luck with the probability chance ** n, which is solved for n here.
    # The clip keeps the chance's log finite, and away from 0.
    chance_of_being_late = np.clip(positions.is_late[is_word].mean(), 0.01, 0.99)
    fewest_uses = np.log(LATE_BY_LUCK) / np.log(chance_of_being_late)
    is_nearly_always_late = positions.share_of_uses(positions.is_late) >= NEARLY_ALWAYS
    return is_nearly_always_late & (positions.uses >= fewest_uses) & (positions.share_of_uses(is_word) > 0)


def _vocabularies(positions: _Positions, is_late_word: Mask) -> Indices:
    """Return a label for each distinct token. Late words that often share sentences, directly or in a chain, share one."""
    chosen = is_late_word[positions.ids]
    in_sentence = sparse.csr_matrix(
        (np.ones(chosen.sum()), (positions.sentence[chosen], positions.ids[chosen])),
        shape=(positions.sentence[-1] + 1, len(is_late_word)),
    ).sign()
    sentences_of_word = in_sentence.getnnz(axis=0)
    links = (in_sentence.T @ in_sentence).tocoo()
    shared = links.data
    expected = sentences_of_word[links.row] * sentences_of_word[links.col] / positions.stream.size
    links.data = (shared >= FEWEST_SHARED_SENTENCES) & (
        shared - expected >= SHARED_Z_SCORE * np.sqrt(expected)
    )
    links.eliminate_zeros()
    _, labels = csgraph.connected_components(links)
    return labels


def _excess_over_chance(positions: _Positions, is_late_word: Mask, vocabulary: Indices, y: Floats) -> Floats:
    """Return, for each vocabulary, how much more its words are related to `y` than by chance.

    Each late word gets a squared z-score for the mean of the centred `y` over its uses, which by chance is about 1. The
    result is (their sum − the number of words) ÷ √(the number of words). `vocabulary` labels each distinct token.
    """
    sums = np.column_stack([np.bincount(positions.ids, output[positions.owners]) for output in y.T]).astype(
        float
    )
    z_squared = (
        np.where(is_late_word, row_squares(sums), 0) / np.maximum(positions.uses, 1) / row_squares(y).mean()
    )
    word_counts = np.bincount(vocabulary)
    return (np.bincount(vocabulary, z_squared) - word_counts) / np.sqrt(word_counts)


def _seeds(positions: _Positions, residuals: Floats, progress: Progress) -> list[Mask]:
    """Return a few sets of late words from which remarks may be grown. Each is a mask over the distinct tokens.

    They are the three vocabularies that follow the residuals most closely; all that follow them, together; and the
    vocabulary of the most common late word.
    """
    is_late_word = _late_words(positions)
    if not is_late_word.any():
        return []
    vocabulary = _vocabularies(positions, is_late_word)
    by_other_words = predicted_by_words(positions.stream, ~is_late_word[positions.ids], residuals, progress)
    excess = np.zeros(vocabulary.max() + 1)
    for y in (residuals, residuals - by_other_words):
        excess = np.maximum(excess, _excess_over_chance(positions, is_late_word, vocabulary, y))
    follows_the_target = excess >= LEAST_EXCESS

    strongest = largest(excess, min(MOST_VOCABULARIES, follows_the_target.sum()))
    choices = [vocabulary == label for label in strongest]
    choices.append(follows_the_target[vocabulary])
    most_common_late_word = np.argmax(np.where(is_late_word, positions.uses, 0))
    choices.append(vocabulary == vocabulary[most_common_late_word])

    is_always_last = positions.share_of_uses(positions.in_last_sentence) >= NEARLY_ALWAYS
    distinct_choices = {}
    for words in choices:
        if (words & is_always_last).any():  # words that are always in the last sentence are the surest start
            words = words & is_always_last
        if words.any():
            distinct_choices[words.tobytes()] = words
    return list(distinct_choices.values())


def _grow_remarks(positions: _Positions, is_own: Mask) -> Indices:
    """Return where each text's remark starts, beginning from some distinct tokens that are known to be the remarks' own.

    Two steps take turns: cut each text at its first own token, and count as own the tokens that hardly occur anywhere
    but in the remarks or just before them.
    """
    is_common = positions.uses >= FEWEST_USES
    for _ in range(GROWTH_ROUNDS):
        cuts = positions.cuts_at(is_own)
        near_a_remark = positions.in_remarks(cuts, LONGEST_LEAD_IN) & positions.could_be_in_a_remark
        if positions.has_remark(cuts).mean() >= NEARLY_ALWAYS:
            # Then every author's last line is near a remark too, so only the remark's own sentence counts.
            near_a_remark &= positions.sentence >= positions.sentence[cuts][positions.owners]
        is_own = is_own | (is_common & (positions.share_of_uses(near_a_remark) >= NEARLY_ALWAYS))
        is_own[positions.ids[positions.stream.is_stop]] = False
    return positions.cuts_at(is_own)


def _openings(positions: _Positions, cuts: Indices) -> list[Phrase]:
    """Return the phrases with which the remarks start, the most common first. The fix cuts a text at any of them.

    An opening is a remark's first own token, with those tokens before it, in the same sentence, that several other
    remarks have there too.
    """
    stream = positions.stream
    remark_starts = cuts[positions.has_remark(cuts)]
    # For each remark, entry n is its first own token with the n tokens before it.
    possible_openings = []
    for cut in remark_starts:
        lead_ins = range(min(LONGEST_LEAD_IN, positions.from_start[cut] - 1))
        possible_openings.append([tuple(positions.ids[cut - lead_in : cut + 1]) for lead_in in lead_ins])
    uses = Counter(opening for openings in possible_openings for opening in openings)

    chosen: Counter[tuple[int, ...]] = Counter()
    for cut, openings in zip(remark_starts, possible_openings, strict=True):
        opening = openings[0]
        for lead_in, longer in enumerate(openings[1:], 1):
            if stream.is_stop[cut - lead_in] or stream.is_sign_off[cut - lead_in]:
                break
            if uses[longer] < max(2, uses[opening] / MOST_LEAD_INS):
                break
            opening = longer
        chosen[opening] += 1
    spaced = (
        " ".join(stream.shapes.names[token] for token in opening) for opening, _ in chosen.most_common()
    )
    return [Phrase(_NEEDLESS_SPACE.sub("", words)) for words in spaced]


def _follow_whole_texts(positions: _Positions, cuts: Indices) -> bool:
    """Return whether the remarks were added to whole texts: what is left after the `cuts` is about as long as a text.

    If hardly any text lacks a remark, there is no length to compare with. Then over half of all tokens must be left.
    """
    has_remark = positions.has_remark(cuts)
    lengths_left = positions.from_start[cuts]
    if (~has_remark).sum() < FEWEST_REMARKS:
        return bool(lengths_left.sum() > len(positions.ids) / 2)
    return bool(np.median(lengths_left[has_remark]) >= WHOLE_TEXT * np.median(lengths_left[~has_remark]))


def _have_their_own_words(positions: _Positions, cuts: Indices) -> bool:
    """Return whether half of the remarks have a word that hardly occurs outside them. A sign alone is only format."""
    in_remarks = positions.in_remarks(cuts)
    is_own = (positions.share_of_uses(in_remarks) >= NEARLY_ALWAYS) & (positions.uses >= FEWEST_USES)
    with_an_own_word = np.unique(
        positions.owners[in_remarks & positions.stream.is_word & is_own[positions.ids]]
    )
    return bool(2 * len(with_an_own_word) >= positions.has_remark(cuts).sum())


def _trait_and_purity(
    sample: Sample, positions: _Positions, cuts: Indices, y: Floats, progress: Progress
) -> tuple[Indices, float]:
    """Predict `y` from the words of each text's remark, by cross-validated ridge, and cut the predictions into bands.

    Returns each text's band, which is 0 if it has no remark, and the bands' R² in the texts that have one.
    """
    has_remark = positions.has_remark(cuts)
    words, _ = tfidf(positions.stream, positions.in_remarks(cuts))
    x = sparse.hstack([words, has_remark[:, None].astype(float)], "csr")
    predicted = as_one_number(out_of_fold(x, y, progress))
    trait = bands(np.where(has_remark, predicted, np.nan))
    return trait, explained_by(trait, sample.indicators(y), has_remark)


def _first_remark(texts: list[str], opening: Phrase) -> str:
    """Return an example of a remark for the finding to quote, or "" if no text has the phrase `opening`.

    It is the end of the first text that has that phrase, from the phrase on.
    """
    cutter = Cutter([opening])  # finds the phrase in a text, whatever its spacing
    for text in texts:
        starts = [start for start, _ in cutter.spans(text)]
        if starts:
            return text[starts[0] :]
    return ""


def _candidate(
    sample: Sample, column: Column, positions: _Positions, cuts: Indices, progress: Progress
) -> Candidate | None:
    """Return the remarks that start at `cuts` as a candidate leak, or None if they say too little about the target.

    They must be nearly pure, or else predict something that the rest of their texts does not.
    """
    residuals = sample.residuals(progress)
    by_other_words = predicted_by_words(positions.stream, ~positions.in_remarks(cuts), residuals, progress)
    trait, purity = _trait_and_purity(sample, positions, cuts, residuals, progress)
    if purity < PURE_REMARK:
        trait, purity = _trait_and_purity(sample, positions, cuts, residuals - by_other_words, progress)
        if purity < PURE_NEW_INFORMATION or agrees_with_other_words(trait, residuals, by_other_words):
            return None

    has_remark = positions.has_remark(cuts)
    openings = _openings(positions, cuts)
    example = _first_remark(column.values[sample.rows[has_remark]].tolist(), openings[0])
    name = f"closing remarks such as {wording.quoted(example.rstrip('. '))}"
    share = wording.capital(wording.percent(has_remark.mean()))
    return Candidate(
        kind="note",
        column=column.name,
        evidence=tuple(map(shown, openings[:OPENINGS_SHOWN])),
        name=name,
        sentence=f"{share} of the texts in “{column.title}” have {name}.",
        sample=sample,
        trait=trait,
        fix=Fix("cut", column.name, tuple(openings)),
        predicted_by_other_words=by_other_words,
    )


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    """Search one text column for freely worded closing remarks that reveal the target.

    Words that only stand late in the texts show where the remarks start. There must be 20 remarks, after whole texts,
    with words of their own. Where honest texts also end in words of their own, the fix can cut those off too.

    Parameters
    ----------
    sample : Sample
        The training rows to read.
    column : Column
        The texts.

    Yields
    ------
    Candidate
        Its fix cuts the remarks off. Several may be the same remarks, found from different words.
    """
    stream = sample.stream(column, progress)
    if not stream.is_word.any():
        return
    positions = _Positions(stream)
    for seed_words in _seeds(positions, sample.residuals(progress), progress):
        progress("Looking for remarks", 0)
        cuts = _grow_remarks(positions, seed_words)
        if positions.has_remark(cuts).sum() < FEWEST_REMARKS:
            continue
        if not _follow_whole_texts(positions, cuts) or not _have_their_own_words(positions, cuts):
            continue
        candidate = _candidate(sample, column, positions, cuts, progress)
        if candidate:
            yield candidate
