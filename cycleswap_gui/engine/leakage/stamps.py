"""Finds stamps: runs of tokens that many texts repeat, with gaps where a date, a name or an amount varies.

Short runs that follow the target, or are simply common, are seeds. A seed grows to each side for as long
as nearly all its occurrences agree. An everyday word does not grow; a status line grows to its full length.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.leakage.patterns import WIDEST_GAP, WORDS
from cycleswap_gui.engine.leakage.tokens import EDGE, NUMBER, STOPS, TOKEN, Stream
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Phrase

FEWEST = 6
LONGEST_SEED, LONGEST = 5, 40
TELLING_SEEDS, COMMON_SEEDS = 40, 20
MOST_SIBLINGS, MARKER_SHARE = 12, 20
AGREE, ALWAYS, EVERYWHERE = 0.9, 0.98, 0.8
ENTIRE = 0.25
JOINERS = frozenset(",;:)]}\"'”’，、；：）】")
"""Punctuation that belongs to the words before it."""


@dataclass(frozen=True, eq=False)
class Stamp:
    """Part n of occurrence m runs from `cuts[n, m]` to `cuts[n + 1, m]` in the stream."""

    parts: tuple[str, ...]
    cuts: Indices
    at_start: bool = False
    at_end: bool = False

    def __len__(self) -> int:
        return self.cuts.shape[1]

    def only(self, keep: Mask) -> "Stamp":
        return replace(self, cuts=self.cuts[:, keep])

    @property
    def words(self) -> list[str]:
        return [part for part in self.parts if part[0].isalnum()]

    def tokens(self) -> Indices:
        sizes = self.cuts[-1] - self.cuts[0]
        return np.repeat(self.cuts[0] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())


class Miner:
    def __init__(self, stream: Stream) -> None:
        self.stream, self.ids, self.names = stream, stream.shapes.ids, stream.shapes.names
        self.edge, self.stop = stream.is_edge, stream.is_stop
        self.spellings = np.where(stream.each(str.isupper), self.ids + len(self.names), stream.words)
        """“Not” counts as “not”, but “SOLD” is a word of its own."""
        self._uses, self._loose = np.bincount(self.spellings), ~stream.is_word
        self.repeated = np.zeros(len(self.ids), bool)
        """After `stamps`: the tokens in a repeated run as long as the longest seeds."""

    def stamps(self, live: Mask, misses: Floats, progress: Progress) -> list[Stamp]:
        """Among the `live` texts, of which `misses` is what is left to explain."""
        found: dict[object, Stamp] = {}
        held = np.zeros(len(self.ids), np.int32)
        for size, starts in self._seeds(live, misses - misses[live].mean(axis=0), progress):
            progress("Looking for repeated phrases", size / LONGEST_SEED)
            inner = held[starts[:50] + size // 2]
            if size > 1 and ((inner > 0.9 * len(starts)) & (inner < 1.1 * len(starts))).all():
                continue
            if stamp := self._grown(starts, size):
                key = (stamp.parts, stamp.at_start, stamp.at_end)
                if len(stamp) > len(found.get(key, ())):
                    found[key] = stamp
                    if self.is_whole(stamp):
                        held[stamp.tokens()] = len(stamp)
        return list(found.values())

    def siblings(self, stamp: Stamp, live: Mask) -> Iterator[Stamp]:
        """Stamps that open as this one does and then go another way, however little they explain."""
        first, second = self.ids[stamp.cuts[0, 0] : stamp.cuts[0, 0] + 2]
        starts = np.flatnonzero(self.ids == first)
        if len(starts) > MARKER_SHARE * len(stamp):
            starts = starts[self.ids[starts + 1] == second]
        starts = starts[live[self.stream.owners[starts]]]
        for size in range(2, LONGEST):
            if len(starts) < FEWEST or self.stop[starts[0] + size - 2]:
                return
            following = self.ids[starts + size - 1]
            tokens, counts = np.unique(following, return_counts=True)
            if counts.max() < AGREE * len(starts):
                commonest = largest(counts, MOST_SIBLINGS)
                branches = (starts[following == tokens[n]] for n in commonest if counts[n] >= FEWEST)
                yield from filter(None, (self._grown(branch, size) for branch in branches))
                return
            starts = starts[following == tokens[counts.argmax()]]

    def _seeds(self, live: Mask, misses: Floats, progress: Progress) -> Iterator[tuple[int, Indices]]:
        owners = self.stream.owners
        starts = np.flatnonzero(live[owners])
        grams = np.zeros(len(starts), np.intp)
        for size in range(1, LONGEST_SEED + 1):
            progress("Looking for repeated phrases", size / LONGEST_SEED)
            if size > 1:  # a seed may start at a stop and end at one, but holds none inside
                last = starts + size - 2
                inside = np.minimum(last + 1, len(owners) - 1)
                open_ = (owners[inside] == owners[starts]) & (inside > last)
                if size > 2:
                    open_ &= ~self.stop[last] | self.edge[inside]
                starts, grams = starts[open_], grams[open_]
            keys = grams * len(self.names) + self.ids[starts + size - 1]
            order = np.argsort(keys, kind="stable")
            starts, keys = starts[order], keys[order]
            grams = np.cumsum(np.diff(keys, prepend=-1) != 0) - 1
            common = np.bincount(grams) >= FEWEST
            starts, grams = starts[common[grams]], (np.cumsum(common) - 1)[grams[common[grams]]]
            if not len(starts):
                return
            bounds = np.searchsorted(grams, np.arange(grams[-1] + 2))
            holds = sparse.csr_matrix(
                (np.ones(len(starts)), owners[starts], bounds), (len(bounds) - 1, len(live)), copy=True
            )
            holds.sum_duplicates()
            counts = np.diff(holds.indptr)
            telling = ((holds.sign() @ misses) ** 2).sum(axis=1) / (counts * (1.01 - counts / live.sum()))
            chosen = largest(telling * (counts >= FEWEST), TELLING_SEEDS * min(size, 3))
            if size > 2:
                chosen = np.append(chosen, largest(counts, COMMON_SEEDS * size))
            if size > 1:
                outer = self.edge[starts[bounds[:-1]]] | self.edge[starts[bounds[:-1]] + size - 1]
                chosen = np.append(chosen, largest(counts * outer, COMMON_SEEDS))
            if size == LONGEST_SEED:
                self.repeated[(starts[:, None] + np.arange(size)).ravel()] = True
            yield from ((size, starts[bounds[gram] : bounds[gram + 1]]) for gram in dict.fromkeys(chosen))

    def _grown(self, starts: Indices, size: int) -> Stamp | None:
        parts = [self.names[token] for token in self.ids[starts[0] : starts[0] + size]]
        first = next((n for n, part in enumerate(parts) if part not in STOPS), size)
        last = size - (parts[-1] in (EDGE, "\n"))
        if first >= last:
            return None
        cuts = starts + np.arange(first, last + 1)[:, None]
        stamp = Stamp(tuple(parts[first:last]), cuts, parts[0] == EDGE and first == 1, parts[-1] == EDGE)
        for side in (1, -1):
            while len(stamp.parts) < LONGEST and (longer := self._step(stamp, side)):
                stamp = longer
        while stamp.parts and stamp.parts[0] in JOINERS and not stamp.at_start and len(stamp.parts) < 4:
            stamp = replace(stamp, parts=stamp.parts[1:], cuts=stamp.cuts[1:])
        if len(stamp.parts) > 1 and self.stream.words[stamp.cuts[0, 0]] == self._last_word:
            stamp = Stamp(stamp.parts[1:], stamp.cuts[1:], at_end=stamp.at_end)
        stamp = stamp.only(np.diff(self.stream.owners[stamp.cuts[0]], prepend=-1) != 0)
        plain = all(part in STOPS | JOINERS | {WORDS, NUMBER, *"-($€£¥"} for part in stamp.parts)
        if len(stamp) < FEWEST or (plain and stamp.parts.count(NUMBER) < 3) or self._is_sign_off(stamp):
            return None
        return stamp

    @cached_property
    def _last_word(self) -> int:
        """A word that closes most texts, and so is no part of a line added after it. -1 if there is none."""
        lasts = np.flatnonzero(self.edge)[1::2] - 1
        counts = np.bincount(self.stream.words[lasts[self.stream.is_word[lasts]]], minlength=1)
        return int(counts.argmax()) if counts.max() > self.stream.size / 2 else -1

    def _is_sign_off(self, stamp: Stamp) -> bool:
        """Nearly every text has it, and it is only the last or the first where no other line was added."""
        if not (stamp.at_start or stamp.at_end) or WORDS in stamp.parts or len(stamp) < self.stream.size / 20:
            return False
        holding = self.stream.shapes.lower.holding(self.stream.words[stamp.cuts[:-1, 0]].tolist())
        return len(holding) > EVERYWHERE * self.stream.size

    def _step(self, stamp: Stamp, side: int) -> Stamp | None:
        """One more token on the right (1) or the left (−1), if need be after a gap."""
        if stamp.at_end if side > 0 else stamp.at_start:
            return None
        beyond = stamp.cuts[-1] if side > 0 else stamp.cuts[0] - 1
        ended = side > 0 and stamp.parts[-1] in STOPS
        token, share = self._commonest(beyond)
        name = self.names[token]
        if share >= AGREE:
            crosses = name in STOPS if side < 0 else ended and (name[0].isalnum() or name == NUMBER)
            if name in (EDGE, "\n") or (crosses and not self._goes_on(beyond + min(side, 0), side)):
                return None
            agree = self.ids[beyond] == token
            return _longer(stamp.only(agree), side, [name], [beyond[agree]])
        if ended:
            return None
        ahead = np.clip(beyond + side * np.arange(WIDEST_GAP + 1)[:, None], 0, len(self.ids) - 1)
        reachable = np.cumsum(self.stop[ahead], axis=0)[:-1] == 0
        best: tuple[float, int] = (0, 0)
        for token in dict.fromkeys(self._commonest(places)[0] for places in ahead[1:]):
            if side > 0 or self.names[token] not in STOPS - {EDGE}:
                hits = (self.ids[ahead[1:]] == token) & reachable
                share = (hits.any(axis=0) & (self.ids[beyond] != token)).mean()
                best = (share, token) if share > best[0] else best
        if best[0] < (ALWAYS + AGREE) / 2 or self.names[best[1]] == "\n":
            return None
        hits = (self.ids[ahead[1:]] == best[1]) & reachable
        agree, name = hits.any(axis=0), self.names[best[1]]
        anchor = (beyond + side * (1 + hits.argmax(axis=0)))[agree]
        if name == EDGE:
            bare = len(stamp.parts) == len(stamp.words) == 1 and not self.is_whole(stamp)
            if bare or self.place(stamp) != "anywhere":  # the gap would be all the rest of a short text
                return None
            stamp = _longer(stamp.only(agree), side, [WORDS], [anchor - side])
            return replace(stamp, at_end=True) if side > 0 else replace(stamp, at_start=True)
        return _longer(stamp.only(agree), side, [WORDS, name], [anchor - side, anchor])

    def _goes_on(self, words: Indices, side: int) -> bool:
        """Is the word across a full stop always the same one, and seldom at a full stop elsewhere?"""
        token, share = self._commonest(words)
        if share < ALWAYS or self.names[token] in STOPS:
            return False
        uses = np.count_nonzero(self.stop[np.flatnonzero(self.ids == token) - side])
        return bool(uses <= max(1.1 * len(words), min(5 * len(words), EVERYWHERE * self.stream.size)))

    def _commonest(self, places: Indices) -> tuple[int, float]:
        some = self.ids[places[:: max(1, len(places) // 300)]]
        token = int((counts := np.bincount(some)).argmax())
        return token, counts[token] / len(some)

    def is_whole(self, stamp: Stamp) -> bool:
        """Does it stand by itself, as a sentence, a tag or a label does?"""
        first, last, words = stamp.parts[0], stamp.parts[-1], stamp.words
        loose, place = self._loose, self.place(stamp)
        initial, shouted = (each[stamp.cuts[:-1, 0]] for each in self.stream.capitals)
        capital = initial[0] or (len(first) > 1 and first.isalpha() and first == first.swapcase())
        after_sign = loose[stamp.cuts[0] - 1].mean()
        opens = (
            stamp.at_start
            or after_sign > 0.7
            or (loose[stamp.cuts[0, 0]] and first not in JOINERS)
            or (capital and (len(words) + (place == "end") > 2 or after_sign > 0.3))
        )
        closes = (loose[stamp.cuts[-1, 0] - 1] and last != ",") or self.stop[stamp.cuts[-1]].mean() > 0.7
        tag = bool(words) and (first in "#@" or shouted.sum() >= len(words))
        return bool(opens and closes) or tag or len(words) > (3 if place == "start" else 4)

    def is_entire(self, stamp: Stamp) -> bool:
        """Is it often all that its text says, as "Great product." is? Then nobody added it to a text."""
        alone = self.stream.lengths[self.stream.owners[stamp.cuts[0]]] <= len(stamp.words)
        return bool(alone.mean() > ENTIRE)

    def is_distinct(self, stamp: Stamp) -> bool:
        """It is long, or has a token that the texts hardly use elsewhere."""
        return len(stamp.words) > 3 or bool(
            self._uses[self.spellings[stamp.cuts[:-1, 0]]].min() < 1.25 * len(stamp)
        )

    def is_finished(self, stamp: Stamp) -> bool:
        return bool(
            stamp.parts[-1] in STOPS
            or stamp.parts[-1] in ")]}>】）"
            or self.stop[stamp.cuts[-1]].mean() > 0.7
        )

    def place(self, stamp: Stamp) -> str:
        starts, ends = self.edge[stamp.cuts[0] - 1].mean(), self.edge[stamp.cuts[-1]].mean()
        return "end" if ends > AGREE else "start" if starts > AGREE else "anywhere"

    def phrase(self, stamp: Stamp, texts: Sequence[str]) -> Phrase:
        """The stamp as one of its texts spells it."""
        owner = self.stream.owners[stamp.cuts[0, 0]]
        text, cuts = texts[owner], stamp.cuts[:, 0] - np.searchsorted(self.stream.owners, owner) - 1
        spans = [match.span() for match in TOKEN.finditer(text)]
        words = ""
        for n, part in enumerate(stamp.parts):
            start, end = spans[cuts[n]][0], spans[cuts[n + 1] - 1][1]
            varies = part == WORDS or np.ptp(self.stream.ids[stamp.cuts[n]]) > 0
            words += " " * bool(n and start > spans[cuts[n] - 1][1]) + (part if varies else text[start:end])
        if stamp.at_end or self.edge[stamp.cuts[-1]].all():
            return Phrase(words, "end")
        return Phrase(words, "start" if stamp.at_start or self.edge[stamp.cuts[0] - 1].all() else "anywhere")


def _longer(stamp: Stamp, side: int, parts: list[str], reached: list[Indices]) -> Stamp:
    """`reached` holds each new part's outermost token."""
    if side > 0:
        cuts = np.vstack([stamp.cuts, np.add(reached, 1)])
        return replace(stamp, parts=(*stamp.parts, *parts), cuts=cuts)
    return replace(stamp, parts=(*parts[::-1], *stamp.parts), cuts=np.vstack([*reached[::-1], stamp.cuts]))
