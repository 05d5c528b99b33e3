"""Where a closing note begins in each text: at a label such as "UPDATE:", or where the vocabulary changes."""

from collections import Counter
from collections.abc import Iterator
from unicodedata import category

import numpy as np
from scipy import sparse

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.progress import Progress

DOING = "Looking for remarks"
FEWEST = 8
SHORT, LATE, LONGEST = 12, 25, 80
"""Tokens from the end of a text."""
ALWAYS_LATE, SHIFT, STANDARD_ERRORS = 0.9, 0.5, 2.0
"""A seed is nearly always late, and its rows' mean target is this many standard deviations from the others'."""
ODDS = (0.02, 0.04, 0.08, 0.15, 0.25, 0.25)
"""In each round, a word counts for a note only if its uses inside notes, to those outside, are above this."""
SURE, TOKEN_COSTS = 7.0, {True: 0.6, False: 0.25}
"""Log likelihood ratios."""
WHOLE = 0.25
"""Before a note, a text is on average as long as half of the others. Before its own ending, as none."""
MOST_LABELS, LONGEST_LABEL, LONGEST_OPENING = 6, 5, 10

Opening = tuple[str, ...]


class Endings:
    """A `cuts` array has, for each text, the place in the stream where its note begins; else where it ends."""

    def __init__(self, stream: Stream, progress: Progress) -> None:
        self.stream, self.ids, self.owners = stream, stream.shapes.ids, stream.owners
        self._progress = progress
        self.places = np.arange(len(self.ids))
        self.starts, self.ends = np.flatnonzero(stream.is_edge).reshape(-1, 2).T
        self.before, self.after = self.places - self.starts[self.owners], self.ends[self.owners] - self.places
        self.stop, self.words = stream.is_stop, stream.words
        said: Indices = np.cumsum(stream.is_word) - stream.is_word
        self.in_reach = (said > said[self.starts][self.owners]) & (self.after <= LONGEST)
        """A note can begin here: after a word at least, and not too far from the end."""
        stops = np.cumsum(self.stop & np.roll(stream.is_word, 1))
        self.last = (stops[self.ends - 2][self.owners] == stops) & (stops > stops[self.starts][self.owners])
        """In a text's last sentence, if it has several."""
        words = self.words
        lasts = np.bincount(words[self.ends - 1], minlength=len(stream.names))[words]
        signed = (lasts >= stream.size / 10) & (np.bincount(words)[words] >= 0.8 * stream.size)
        self.closes = self.stop | signed | stream.each(lambda name: category(name[0]) in ("Pe", "Pf"))
        """A stop, a closing bracket or quote, or a word that the texts are signed with."""
        progress(DOING, 0)
        self.pairs = np.unique(self.ids * len(stream.names) + np.roll(self.ids, -1), return_inverse=True)[1]
        self.scores = np.zeros(len(self.ids))
        """After `by_vocabulary`: how much more a text is like a note than like a body, from each token on."""

    def inside(self, cuts: Indices) -> Mask:
        return (self.places >= cuts[self.owners]) & (self.after > 0)

    def first(self, places: Indices) -> Indices:
        cuts = self.ends.copy()
        np.minimum.at(cuts, self.owners[places], places)
        return cuts

    def _onward(self, values: Floats) -> Floats:
        """The sum from each token to its text's end."""
        total = np.cumsum(values) - values
        return total[self.ends][self.owners] - total

    def _label_start(self, at: Indices) -> int:
        """How many tokens before these belong to the label, as two do in "Agent's note:"."""
        size = 0
        for step in range(1, LONGEST_LABEL):
            token = self.ids[at[0] - step]
            if self.stop[at[0] - step] or (self.ids[at - step] != token).any():
                break
            size = step if np.count_nonzero(self.ids == token) < 2 * len(at) else size
        return size

    def by_label(self) -> Iterator[Indices]:
        """Cuts at each common label that stands late in its texts, and is followed by free words."""
        stream, opens = self.stream, np.roll(self.stop, 1)
        colon = np.roll(stream.each(":：".__contains__), -1)
        dash = np.roll(stream.each("-–—".__contains__), -1) & stream.each(str.istitle) & opens
        shouted = stream.capitals[1] & opens
        labels = np.where(colon | dash, self.pairs, self.pairs.max() + 1 + self.ids)
        places = np.flatnonzero(stream.each(str.isalpha) & (colon | dash | shouted))
        fits = self.in_reach[places] & (self.after[places] > 3)
        fitting, counts = np.bincount(labels[places], fits), np.bincount(labels[places])
        good = np.flatnonzero((fitting >= FEWEST) & (fitting >= 0.8 * counts))
        for label in good[largest(counts[good], MOST_LABELS)]:
            self._progress(DOING, 1)
            at = places[(labels[places] == label) & fits]
            following = np.unique(self.ids[at[:, None] + np.arange(2, 5)], axis=0, return_counts=True)[1]
            cuts = self.first(at - self._label_start(at))
            free = np.sort(following)[-3:].sum() < 0.8 * len(at)
            if free and np.isfinite(self._prior(cuts == self.ends)[at]).mean() > 0.6:
                yield cuts

    def _seeded(self, misses: Floats) -> Mask:
        """The texts with a word or a pair that is only ever late, and follows the target or goes with one that does."""
        words = self.stream.is_word
        late = self.last | ((self.after <= LATE) & (self.after < self.before))
        early = ~late & ((self.after > SHORT) | (self.before == 1))  # a short text's middle is neither
        fewest = max(FEWEST / 2, np.log(0.01) / np.log(late.sum() / ((late | early).sum() + 1) + 1e-9))
        held = []
        for features, worded in ((self.words, words), (self.pairs, words & np.roll(words, -1))):
            self._progress(DOING, 0)
            lates = np.bincount(features, late)
            usable = (lates >= fewest) & (lates >= ALWAYS_LATE * (lates + np.bincount(features, early)))
            at = np.flatnonzero(usable[features] & worded)
            counts = sparse.csr_matrix(
                (np.ones(len(at)), (features[at], self.owners[at])), (len(lates), len(misses))
            )
            held.append(counts[usable].sign())
        holds = sparse.vstack(held, format="csr")
        sizes = np.maximum(holds.getnnz(axis=1), 1)
        misses = (misses - misses.mean(axis=0)) / max(np.sqrt(misses.var(axis=0).sum()), 1e-9)
        shift = np.linalg.norm(holds @ misses, axis=1) / sizes
        seeds = (shift >= SHIFT) & (shift * sizes**0.5 >= STANDARD_ERRORS)
        seeded = holds.T @ seeds > 0
        if seeded.any():  # the commoner side's notes move the mean little, but are on that side only
            high = claims.upper_half(misses @ misses[seeded].sum(axis=0))
            pure = np.abs(holds @ high.astype(float) / sizes - 0.5) >= 0.45
            seeds |= pure & (claims.leanings(holds.T, high, 1) != 0)
        seeds |= holds @ seeded >= np.maximum(FEWEST / 2, 2.5 * seeded.mean() * sizes)
        return holds.T @ seeds > 0

    def _prior(self, unnoted: Mask) -> Floats:
        """The log odds of a cut at each token. What stands before a note ends as other texts end."""
        kinds = np.where(self.closes, 0, 2 - self.stream.is_word)
        usual = np.bincount(kinds[self.ends[unnoted] - 1], minlength=3) >= 0.02 * unnoted.sum()
        before, capital = np.roll(kinds, 1), self.stream.capitals[0]
        allowed = usual[before] | (before == 0) | ((before == 1) & capital & (unnoted.mean() < 0.2))
        return np.where(allowed & ~self.closes & self.in_reach, 3.0 * (before == 0) + capital, -np.inf)

    def _ratios(self, inside: Mask, least: float, strict: bool) -> Floats:
        """Each token's log likelihood ratio for being in a note. No token counts as evidence for itself."""
        odds, ratios = inside.sum() / (~inside).sum(), np.full(len(inside), -TOKEN_COSTS[strict])
        for features in (self.words, self.pairs):
            cells = 2 * features + inside
            counts = np.bincount(cells, minlength=2 * features.max() + 2).reshape(-1, 1, 2)
            outside, within = np.maximum(counts - np.eye(2), 0).reshape(-1, 2).T
            ratio = np.log((within + 0.3) / (outside * max(odds, least) + 0.3))
            if not strict:  # a word that notes and bodies both use is no evidence against a note
                ratio = np.maximum(ratio, np.minimum(np.log((within + 0.3) / (outside * odds + 0.3)), 0))
            ratios += (ratio / 2)[cells]
        return np.where(self.closes, np.minimum(ratios, 0), ratios)

    def _grown(self, seeded: Mask, strict: bool) -> Indices:
        """In turn: count the words inside and outside the notes, and move each cut to where they change."""
        inside = seeded[self.owners] & (self.after <= 2 * LATE) & (self.after < 1.5 * self.before)
        cuts, prior = self.ends, self._prior(~seeded)
        for turn, least in enumerate(ODDS):
            self._progress(DOING, turn / len(ODDS))
            if np.logical_or.reduceat(inside, self.starts).sum() < FEWEST:
                return self.ends
            self.scores = self._onward(self._ratios(inside, least, strict))
            score = self.scores + prior
            best = np.maximum.reduceat(score, self.starts)[self.owners]
            cuts = self.first(np.flatnonzero((score == best) & (self.scores >= SURE / 2) & (score >= SURE)))
            inside = self.inside(cuts := self._added(cuts, strict and not turn))
        return cuts

    def _added(self, cuts: Indices, is_first: bool) -> Indices:
        """A note follows a whole text, so words that follow far less are the text's own.

        The strict first guess may hold both, so it keeps the words that stand beyond where most texts end.
        """
        inside, words = self.inside(cuts), self.words
        usual = np.sort((cuts - self.starts)[cuts == self.ends])
        place = (np.searchsorted(usual, self.before, "right") + FEWEST / 2) / (len(usual) + FEWEST)
        body, own = (
            ((np.bincount(words, inside * each) + 1) / (np.bincount(words, inside) + 2))[words]
            for each in (place[cuts][self.owners], place)
        )
        whole = np.bincount(self.owners, inside * body) >= WHOLE * (self.ends - cuts)
        return np.where(whole, cuts, self.first(np.flatnonzero(inside & (own > 1 - WHOLE) & is_first)))

    def by_vocabulary(self, misses: Floats) -> Indices:
        """The strict rule keeps honest endings out. The other finds notes that repeat few of their words."""
        seeded = self._seeded(misses)
        cuts = self._grown(seeded, True)
        enough = np.count_nonzero(cuts < self.ends) >= seeded.sum() / 2
        return cuts if enough else self._grown(seeded, False)

    def trimmed(self, cuts: Indices) -> Indices:
        """A body's last words, such as a name, are given back if a usual opening follows, or they end others."""
        noted, words = cuts[cuts < self.ends], self.words
        begun = np.bincount(self.pairs[noted], minlength=self.pairs.max() + 1)[self.pairs]
        is_own = np.bincount(words, self.inside(cuts)) >= 0.6 * np.bincount(words)
        ahead = np.minimum(
            noted[:, None] + np.arange(1, LONGEST_OPENING), self.ends[self.owners[noted], None]
        )
        usual = begun[ahead] >= np.maximum(
            2 * begun[noted, None], np.bincount(self.pairs)[self.pairs[ahead]] / 2
        )
        unnoted = (cuts == self.ends)[self.owners] & self.stream.is_word
        final = np.bincount(words, unnoted & (self.after == 1)) > 1 + np.bincount(words, unnoted) / 2
        usual = (usual | final[words[ahead - 1]]) & (begun[ahead] >= 3) & (self.after[ahead] > 2)
        moves = usual.any(axis=1) & (~is_own[words[noted]] | (begun[noted] < 3))
        return self.first(np.where(moves, ahead[np.arange(len(noted)), usual.argmax(axis=1)], noted))

    def widened(self, cuts: Indices) -> Indices:
        """Once notes are known to be there, less evidence will do for a last sentence, or a usual opening."""
        prior, words = self._prior(cuts == self.ends), self.words
        for _ in range(2):
            inside, ratios = self.inside(cuts), np.zeros(len(words))
            odds = inside.sum() / (~inside).sum()
            for features in (words, self.pairs):
                within, outside = (np.bincount(features, each)[features] - each for each in (inside, ~inside))
                ratios += np.log((within + 2 * odds) / (outside * odds + 2 * odds)) / 2
            opens = np.bincount(self.ids, self.places == cuts[self.owners]) > 1 + np.bincount(self.ids) / 2
            likely = ((prior >= 3) & self.last) | (np.isfinite(prior) & opens[self.ids])
            more = self.first(np.flatnonzero(likely & (self._onward(ratios) >= SURE / 2)))
            cuts = np.where(cuts < self.ends, cuts, more)
        return cuts

    def openings(self, cuts: Indices) -> tuple[list[Opening], Indices]:
        """The shortest runs that begin these notes and no other text, the commonest first; and where they cut."""
        is_cut, harmless = self.places == cuts[self.owners], self.inside(cuts) | (self.scores > SURE / 4)
        at, sizes = np.flatnonzero(self.after > 0), np.zeros_like(self.places)
        runs = self.ids[at]
        for size in range(2, LONGEST_OPENING + 1):
            self._progress(DOING, 1)
            going = (np.bincount(runs, is_cut[at])[runs] > 0) & (self.after[at] >= size)
            at, runs = at[going], runs[going]
            keys = runs * len(self.stream.names) + self.ids[at + size - 1]
            runs = np.unique(keys, return_inverse=True)[1]
            begun = np.bincount(runs, is_cut[at])
            done = np.bincount(runs, ~harmless[at]) < 0.02 * begun
            sizes[at[done[runs]]] = size
            at, runs = at[~done[runs]], runs[~done[runs]]
        cuts, names = self.first(np.flatnonzero(sizes)), self.stream.shapes.names
        used = Counter(tuple(self.ids[cut : cut + sizes[cut]]) for cut in cuts[cuts < self.ends])
        return [tuple(names[n] for n in opening) for opening, _ in used.most_common()], cuts
