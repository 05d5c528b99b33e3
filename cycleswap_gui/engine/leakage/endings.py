"""Where a closing note begins in each text: at a label such as "UPDATE:", or where the vocabulary changes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.leakage.tokens import EDGE, STOPS, Stream
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress

FEWEST = 8
LATE, LONGEST = 25, 80
"""Tokens from the end of a text."""
ALWAYS_LATE, SHIFT, STANDARD_ERRORS = 0.95, 0.5, 2.5
"""A seed is nearly always late, and its rows' mean target is this many standard deviations from the others'."""
ROUNDS, SURE = 5, 8.0
"""SURE is a log likelihood ratio."""
MOST_LABELS, LONGEST_OPENING = 6, 10

Opening = tuple[str, ...]


class Endings:
    """A `cuts` array has, for each text, the place in the stream where its note begins; else where it ends."""

    def __init__(self, stream: Stream) -> None:
        self.stream, self.ids, self.owners = stream, stream.shapes.ids, stream.owners
        self.places = np.arange(len(self.ids))
        self.starts, self.ends = np.flatnonzero(stream.each(EDGE.__eq__)).reshape(-1, 2).T
        self.before, self.after = self.places - self.starts[self.owners], self.ends[self.owners] - self.places
        self.stop = stream.each(STOPS.__contains__)
        self.pairs = np.unique(self.ids * len(stream.names) + np.roll(self.ids, -1), return_inverse=True)[1]
        self.scores = np.zeros(len(self.ids))
        """After `by_vocabulary`: how much more a text is like a note than like a body, from each token on."""

    def inside(self, cuts: Indices) -> NDArray[np.bool_]:
        return (self.places >= cuts[self.owners]) & (self.after > 0)

    def first(self, places: Indices) -> Indices:
        cuts = self.ends.copy()
        np.minimum.at(cuts, self.owners[places], places)
        return cuts

    def by_label(self) -> Iterator[Indices]:
        """Cuts at each common label that stands late in its texts, and is followed by free words."""
        stream, opens = self.stream, np.roll(self.stop, 1)
        colon = np.roll(stream.each(":：".__contains__), -1)
        dash = np.roll(stream.each("-–—".__contains__), -1) & stream.each(str.istitle) & opens
        shouted = stream.each(lambda name: len(name) > 3 and name.isupper()) & opens
        labels = np.where(colon | dash, self.pairs, self.pairs.max() + 1 + self.ids)
        places = np.flatnonzero(stream.each(str.isalpha) & (colon | dash | shouted))
        fits = (self.before[places] > 2) & (self.after[places] > 3) & (self.after[places] <= LONGEST)
        fitting, counts = np.bincount(labels[places], fits), np.bincount(labels[places])
        good = np.flatnonzero((fitting >= FEWEST) & (fitting >= 0.8 * counts))
        for label in good[np.argsort(-counts[good], kind="stable")[:MOST_LABELS]]:
            at = places[(labels[places] == label) & fits]
            following = np.unique(self.ids[at[:, None] + np.arange(2, 5)], axis=0, return_counts=True)[1]
            if np.sort(following)[-3:].sum() < 0.8 * len(at):
                while (self.ids[at - 1] == self.ids[at[0] - 1]).all() and not self.stop[at[0] - 1]:
                    at = at - 1  # the label has several words
                yield self.first(at)

    def _seeded(self, misses: Floats) -> NDArray[np.bool_]:
        """The texts with a word, or a pair of tokens, that is only ever late and follows the target."""
        late, seeded = (self.after <= LATE) & (self.after < self.before), np.zeros(self.stream.size, bool)
        misses = (misses - misses.mean(axis=0)) / max(np.sqrt(misses.var(axis=0).sum()), 1e-9)
        words = self.stream.is_word
        for features, worded in (
            (self.stream.shapes.lower.ids, words),
            (self.pairs, words & np.roll(words, -1)),
        ):
            counts = np.bincount(features)
            usable = (counts >= FEWEST) & (np.bincount(features, late) >= ALWAYS_LATE * counts)
            at = np.flatnonzero(usable[features] & worded)
            _, codes, sizes = np.unique(features[at], return_inverse=True, return_counts=True)
            sums = np.column_stack([np.bincount(codes, each[self.owners[at]]) for each in misses.T])
            shift = np.linalg.norm(sums, axis=1) / sizes
            seeded[self.owners[at[((shift >= SHIFT) & (shift * sizes**0.5 >= STANDARD_ERRORS))[codes]]]] = (
                True
            )
        return seeded

    def by_vocabulary(self, misses: Floats, progress: Progress) -> Indices:
        """In turn: count the words inside and outside the notes, and move each cut to where they change."""
        inside = (
            self._seeded(misses)[self.owners] & (self.after <= 2 * LATE) & (self.after < 1.5 * self.before)
        )
        cuts, opens = self.ends, np.roll(self.stop, 1)
        allowed = ~self.stop & (self.after <= LONGEST)
        prior = np.where(allowed, 3.0 * opens + self.stream.each(lambda name: name[0].isupper()), -np.inf)
        for turn in range(ROUNDS):
            progress("Looking for notes", turn / ROUNDS)
            if len(np.unique(self.owners[inside])) < FEWEST:
                return self.ends
            odds, ratios = np.clip(inside.sum() / (~inside).sum(), 0.15, 2), np.full(len(inside), -0.6)
            for features in (self.stream.shapes.lower.ids, self.pairs):
                within = np.bincount(features, inside)[features]
                outside = np.bincount(features)[features] - within
                ratios += np.log((within - inside + 0.3) / ((outside - ~inside) * odds + 0.3)) / 2
            total = np.cumsum(ratios) - ratios
            self.scores = total[self.ends][self.owners] - total
            score = self.scores + prior
            best = np.maximum.reduceat(score, self.starts)[self.owners]
            cuts = self.first(np.flatnonzero((score == best) & (self.scores >= SURE / 2) & (score >= SURE)))
            inside = self.inside(cuts)
        return cuts

    def openings(self, cuts: Indices) -> tuple[list[Opening], Indices]:
        """The shortest runs that begin these notes and no other text, the commonest first; and where they cut."""
        is_cut, harmless = self.places == cuts[self.owners], self.inside(cuts) | (self.scores > SURE / 4)
        at, found, reached = np.flatnonzero(self.after > 0), [], [self.places[:0]]
        runs = self.ids[at]
        for size in range(2, LONGEST_OPENING + 1):
            going = (np.bincount(runs, is_cut[at])[runs] > 0) & (self.after[at] >= size)
            at, runs = at[going], runs[going]
            keys = runs * len(self.stream.names) + self.ids[at + size - 1]
            _, firsts, runs = np.unique(keys, return_index=True, return_inverse=True)
            begun = np.bincount(runs, is_cut[at])
            done = np.bincount(runs, ~harmless[at]) < 0.02 * begun
            found += [(-begun[n], at[firsts[n]], size) for n in np.flatnonzero(done)]
            reached.append(at[done[runs]])
            at, runs = at[~done[runs]], runs[~done[runs]]
        names = self.stream.shapes.names
        openings = [
            tuple(names[n] for n in self.ids[start : start + size]) for _, start, size in sorted(found)
        ]
        return openings, self.first(np.concatenate(reached))
