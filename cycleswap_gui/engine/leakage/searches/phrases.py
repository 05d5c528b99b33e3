"""Runs of tokens that many texts repeat: a status line, a tag, a dateline, or a few words of one source.

1. Seeds are the runs of up to three tokens that follow the target most closely.
2. A seed grows to each side while nearly all its occurrences agree, and across a short gap such as a name.
3. Runs that replace each other, or come together, are one candidate.

Every honest text has words that predict its target, as "wheat" does for a story about grain. So a plain word or two in
the middle of a text is proposed only if such words give almost the whole target, or much that no other word gives.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import sparse

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.leakage.candidate import Candidate, none_of
from cycleswap_gui.engine.leakage.measure import PURE, STRONG, TRIED
from cycleswap_gui.engine.leakage.patterns import WIDEST_GAP, WORDS, shown
from cycleswap_gui.engine.leakage.sample import (
    Sample,
    explained,
    leave_one_out,
    only_agrees,
    out_of_fold,
    squares,
    tfidf,
)
from cycleswap_gui.engine.leakage.tokens import EDGE, NUMBER, STOPS, TOKEN, Stream
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

DOING = "Looking for repeated phrases"
FEWEST_TEXTS = 6
LONGEST_SEED, SEEDS_OF_A_LENGTH, LONGEST_RUN = 3, 40, 40
AGREE = 0.9
"""The share of a run's occurrences that must have the same next token, or the same place in their texts."""
PURE_RUN = 0.8
"""The purity that a run needs in the middle of a text, where authors repeat each other too."""
BY_ITS_WORDS = 0.25
"""A run's words must tell this share of what it does in its place. A sign-off is last only where nothing follows it."""
WHOLE_TEXTS = 0.1
"""A run that is so often a whole text, as "Love it!" is, was not added to its texts."""
PLAIN_WORDS_ALONE = 0.8
"""What plain words must predict together. Pure words of a real topic, such as "wheat" and "corn", reach 0.7."""
COMMON_WORDS, WORDS_BEYOND = 0.2, 0.3
"""Or they are in this share of the texts, and predict this much of what the other words leave. Opinions reach 0.2."""
TEMPLATED = 0.4
"""If more of a column's trigrams than this are common ones, its texts are made of fixed lines anyway.
There, only a last line can be a leak. Another is proposed if it is strong, or if it is first and tells news."""
MOST_CANDIDATES = 4


@dataclass(frozen=True, eq=False)
class Run:
    """In occurrence m, part n starts at `edges[n, m]` in the stream. The last row of `edges` is where the run ends."""

    parts: tuple[str, ...]
    edges: Indices

    def only(self, kept: Mask) -> "Run":
        return replace(self, edges=self.edges[:, kept])

    def tokens(self) -> Indices:
        """The places in the stream of all its occurrences."""
        return np.concatenate([np.arange(start, end) for start, end in self.edges[[0, -1]].T])

    def rows(self, stream: Stream) -> Indices:
        return np.unique(stream.owners[self.edges[0]])

    def place(self, stream: Stream) -> str:
        if stream.is_edge[self.edges[-1]].mean() >= AGREE:
            return "end"
        return "start" if stream.is_edge[self.edges[0] - 1].mean() >= AGREE else "anywhere"

    def is_often_a_whole_text(self, stream: Stream) -> bool:
        return bool(
            np.mean(stream.is_edge[self.edges[0] - 1] & stream.is_edge[self.edges[-1]]) >= WHOLE_TEXTS
        )

    def is_plain(self, stream: Stream) -> bool:
        """Is it only one or two words, with no sign and no place of its own?"""
        words = [part for part in self.parts if part not in (*STOPS, ",")]
        only_words = all(part[0].isalnum() or part in (NUMBER, WORDS) for part in words)
        is_sentence = stream.is_stop[self.edges[0] - 1].mean() >= AGREE and self.parts[-1] in STOPS
        return only_words and len(words) <= 2 and not is_sentence and self.place(stream) == "anywhere"


def _holders(stream: Stream, codes: Indices, places: Indices) -> sparse.csc_matrix:
    """A 0-or-1 matrix of shape (texts, codes), from the code that stands at each of some places."""
    shape = (stream.size, codes.max(initial=0) + 1)
    return sparse.csc_matrix((np.ones(len(places)), (stream.owners[places], codes)), shape).sign()


def _seeds(stream: Stream, residuals: Floats, sides: Floats, progress: Progress) -> tuple[list[Run], Mask]:
    """The n-grams that explain most of the residuals by more than luck, the strongest first.

    Also returns the places in the stream where a common n-gram of the longest kind starts.
    """
    ids, names = stream.shapes.ids, stream.shapes.names
    starts, grams = np.arange(len(ids)), np.zeros(len(ids), np.intp)
    found: list[tuple[float, Run]] = []
    for length in range(1, LONGEST_SEED + 1):
        progress(DOING, length / LONGEST_SEED)
        fits = stream.owners[np.minimum(starts + length - 1, len(ids) - 1)] == stream.owners[starts]
        fits &= starts + length <= len(ids)
        starts, grams = starts[fits], grams[fits]
        _, grams, uses = np.unique(grams * len(names) + ids[starts + length - 1], False, True, True)
        is_common = uses >= FEWEST_TEXTS
        starts, grams = starts[is_common[grams]], (np.cumsum(is_common) - 1)[grams[is_common[grams]]]
        holders = _holders(stream, grams, starts)
        sizes = holders.getnnz(axis=0)
        sum_of_squares = squares(holders.T @ residuals) / np.maximum(sizes * (1 - sizes / stream.size), 1)
        best = largest(sum_of_squares * (sizes >= FEWEST_TEXTS), SEEDS_OF_A_LENGTH)
        is_real = np.any([claims.leanings(holders[:, best], side > 0, TRIED) for side in sides.T], axis=0)
        for gram in best[is_real]:
            edges = starts[grams == gram] + np.arange(length + 1)[:, None]
            found.append((sum_of_squares[gram], Run(tuple(names[n] for n in ids[edges[:-1, 0]]), edges)))
    strongest_first = [run for _, run in sorted(found, key=lambda each: -each[0])]
    return strongest_first, np.isin(np.arange(len(ids)), starts)


def _trimmed(seed: Run) -> Run | None:
    """Without the edges of its texts, and without the stop of the sentence before it. None if it has no word."""
    words = [n for n, part in enumerate(seed.parts) if part[0].isalnum()]
    if not words or any(part in STOPS for part in seed.parts[words[0] : words[-1]]):
        return None
    first = max((n + 1 for n in range(words[0]) if seed.parts[n] in STOPS), default=0)
    last = next(
        (n for n in range(words[-1], len(seed.parts)) if seed.parts[n] in (EDGE, "\n")), len(seed.parts)
    )
    return Run(seed.parts[first:last], seed.edges[first : last + 1])


def _longer(run: Run, stream: Stream, side: int) -> Run | None:
    """The run with one more token on its right (1) or left (−1), if need be after a gap. None at a sentence's end."""
    ids, names = stream.shapes.ids, stream.shapes.names
    nearest = run.edges[-1] if side > 0 else run.edges[0] - 1
    ahead = np.clip(nearest + side * np.arange(WIDEST_GAP + 1)[:, None], 0, len(ids) - 1)
    is_open = np.cumsum(stream.is_stop[ahead], axis=0) - stream.is_stop[ahead] == 0
    has_ended = side > 0 and run.parts[-1] in STOPS
    for gap, reach in ((0, slice(0, 1)), *((gap, slice(1, None)) for gap in range(1, WIDEST_GAP + 1))):
        token = np.bincount(ids[ahead[gap]]).argmax()
        name, hits = names[token], ((ids[ahead] == token) & is_open)[reach]
        agree = hits.any(axis=0)
        if agree.mean() < AGREE:
            continue
        starts_a_sentence = has_ended and (gap > 0 or name[0].isalnum() or name in ("[", "(", NUMBER))
        is_sign_off = side < 0 and stream.is_sign_off[ahead[gap][ids[ahead[gap]] == token][0]]
        if name in (EDGE, "\n") or (side < 0 and name in STOPS) or starts_a_sentence or is_sign_off:
            return None
        anchor = (nearest + side * (reach.start + hits.argmax(axis=0)))[agree]
        parts, outermost = ([WORDS, name], [anchor - side, anchor]) if gap else ([name], [anchor])
        if side > 0:
            return Run((*run.parts, *parts), np.vstack([run.edges[:, agree], np.add(outermost, 1)]))
        return Run((*parts[::-1], *run.parts), np.vstack([*outermost[::-1], run.edges[:, agree]]))
    return None


def _grown(run: Run, stream: Stream) -> Run:
    for side in (1, -1):
        while len(run.parts) < LONGEST_RUN and (longer := _longer(run, stream, side)):
            run = longer
    return run


def _runs(seeds: list[Run], stream: Stream, progress: Progress) -> list[Run]:
    """The seeds at their full lengths. A long run is kept before the shorter ones that are mostly its parts."""
    grown: list[Run] = []
    longest = np.zeros(len(stream.ids), np.intp)
    for seed in filter(None, map(_trimmed, seeds)):
        progress(DOING, 1)
        if np.mean(longest[seed.tokens()] > len(seed.parts)) < AGREE:
            grown.append(run := _grown(seed, stream))
            np.maximum.at(longest, run.tokens(), len(run.parts))
    kept, taken = [], np.zeros(len(stream.ids), bool)
    for run in sorted(grown, key=lambda each: -each.edges.size):
        is_free = taken[run.edges[:-1]].sum(axis=0) == 0
        if is_free.mean() > 0.5 and is_free.sum() >= FEWEST_TEXTS:
            kept.append(run.only(is_free))
            taken[kept[-1].tokens()] = True
    return kept


def _trait(runs: list[Run], stream: Stream) -> Indices:
    """For each text, the number from 1 of the first run that it has."""
    trait = np.zeros(stream.size, np.intp)
    for number, run in reversed(list(enumerate(runs, 1))):
        trait[run.rows(stream)] = number
    return trait


def _in_any_case(run: Run, stream: Stream) -> Indices:
    """1 for each text with the run's words, in capitals or not. Letter case alone is a matter of the format."""
    trait, lowered = _trait([run], stream), stream.shapes.lower
    trait[lowered.holding(lowered.ids[run.edges[:-1, 0]].tolist())] = 1
    return trait


def _branches(run: Run, stream: Stream, place: str) -> Iterator[Run]:
    """The whole lines in this place that start with the run. Where its texts go on differently, each way is followed."""
    ids, names = stream.shapes.ids, stream.shapes.names
    following = ids[run.edges[-1]]
    for token in np.flatnonzero(np.bincount(following) >= FEWEST_TEXTS):
        if names[token] == EDGE:
            continue
        edges = run.edges[:, following == token]
        branch = _grown(Run((*run.parts, names[token]), np.vstack([edges, edges[-1] + 1])), stream)
        if branch.place(stream) == place:
            yield branch
        elif branch.parts[-1] not in STOPS and len(branch.parts) < LONGEST_RUN:
            yield from _branches(branch, stream, place)


def _siblings(family: list[Run], stream: Stream) -> Iterator[Run]:
    """Lines that open as the first does and stand in its place, but say nothing, as "SOLD." beside "SOLD at once."."""
    leader, ids = family[0], stream.shapes.ids
    starts = np.flatnonzero((ids == ids[leader.edges[0, 0]]) & (_trait(family, stream) == 0)[stream.owners])
    if leader.place(stream) != "anywhere":
        yield from _branches(
            Run(leader.parts[:1], starts + np.arange(2)[:, None]), stream, leader.place(stream)
        )


def _family(runs: list[Run], stream: Stream, is_enough_alone: bool) -> list[Run]:
    """The first run, the runs that come with it, and those of the same form that take its place in other texts."""
    leader, family = runs[0], runs[:1]
    for run in runs[1:]:
        rows = run.rows(stream)
        shared = [
            np.intersect1d(rows, each.rows(stream)).size / max(len(rows), each.edges.shape[1])
            for each in family
        ]
        same_form = (run.place(stream), run.is_plain(stream)) == (
            leader.place(stream),
            leader.is_plain(stream),
        )
        replaces = np.mean(_trait(family, stream)[rows] > 0) <= 1 - AGREE
        comes_with = max(shared) >= AGREE and not run.is_plain(stream)
        if comes_with or (same_form and (replaces or run.is_plain(stream) or not is_enough_alone)):
            family.append(run)
    return family + list(_siblings(family, stream))


def _phrase(run: Run, stream: Stream, texts: list[str]) -> Phrase:
    """The run as the first of its texts spells it."""
    owner = stream.owners[run.edges[0, 0]]
    text, edges = texts[owner], run.edges[:, 0] - np.searchsorted(stream.owners, owner) - 1
    spans, words = [match.span() for match in TOKEN.finditer(text)], ""
    for n, part in enumerate(run.parts):
        start, end = spans[edges[n]][0], spans[edges[n + 1] - 1][1]
        if n > 0 and start > spans[edges[n] - 1][1]:
            words += " "
        varies = part == WORDS or np.ptp(stream.ids[run.edges[n]]) > 0
        words += part if varies else text[start:end]
    if stream.is_edge[run.edges[-1]].all():
        return Phrase(words, "end")
    return Phrase(words, "start" if stream.is_edge[run.edges[0] - 1].all() else "anywhere")


def _candidate(sample: Sample, column: Column, family: list[Run], stream: Stream) -> Candidate:
    texts, trait = column.values[sample.rows].tolist(), _trait(family, stream)
    phrases = [_phrase(run, stream, texts) for run in family]
    evidence = tuple(dict.fromkeys(map(shown, phrases)))
    name = wording.quoted(evidence[0].removesuffix("."))
    if len(evidence) > 1:
        name = f"{'words' if family[0].is_plain(stream) else 'phrases'} such as {name}"
    where = {"start": "start with", "end": "end with", "anywhere": "contain"}[family[0].place(stream)]
    share = wording.capital(wording.percent(np.count_nonzero(trait) / len(trait)))
    sentence = f"{share} of the texts in “{column.title}” {where} {name}."
    names = (none_of(phrases), *(f"Has {wording.quoted(shown(phrase))}" for phrase in phrases))
    fix = Fix("strip", column.name, tuple(dict.fromkeys(phrases)))
    return Candidate("phrase", column.name, evidence, name, sentence, sample, trait, fix, names)


def _purity(run: Run, stream: Stream, sides: Floats) -> float:
    trait = _in_any_case(run, stream) if run.is_plain(stream) else _trait([run], stream)
    return explained(sides, leave_one_out(trait, sides), trait > 0)


def _share(runs: list[Run], stream: Stream, y: Floats) -> float:
    """What these runs explain of `y` together."""
    return explained(y, leave_one_out(_trait(runs, stream), y))


def _telling_runs(sample: Sample, seeds: list[Run], stream: Stream, progress: Progress) -> dict[Run, float]:
    """The runs that have a place of their own or are nearly pure, each with what it explains of the residuals."""
    residuals, shares = sample.residuals(progress), {}
    for run in _runs(seeds, stream, progress):
        share = _share([run], stream, residuals)
        in_any_place = explained(residuals, leave_one_out(_in_any_case(run, stream), residuals))
        if share > 0 and in_any_place < BY_ITS_WORDS * share:
            continue
        if run.place(stream) != "anywhere" or _purity(run, stream, sample.sides(residuals)) >= PURE_RUN:
            shares[run] = share
    return shares


def _are_unusual_words(
    family: list[Run], stream: Stream, sample: Sample, residuals: Floats, left: Floats
) -> bool:
    """Do plain words tell more than the words of a topic or of an opinion? `left` is what the other words leave."""
    pure = [run for run in family if _purity(run, stream, sample.sides(residuals)) >= PURE]
    if _share(pure, stream, residuals) >= PLAIN_WORDS_ALONE:
        return True
    return bool(
        np.mean(_trait(family, stream) > 0) >= COMMON_WORDS and _share(family, stream, left) >= WORDS_BEYOND
    )


def _families(shares: dict[Run, float], stream: Stream) -> Iterator[list[Run]]:
    runs = sorted(shares, key=lambda run: -shares[run])
    while runs:
        family = _family(runs, stream, shares[runs[0]] >= STRONG)
        runs = [run for run in runs if run not in family]
        yield family


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    stream, residuals = sample.stream(column, progress), sample.residuals(progress)
    seeds, is_repeated = _seeds(stream, residuals, sample.sides_and_tails(residuals), progress)
    for family in islice(_families(_telling_runs(sample, seeds, stream, progress), stream), MOST_CANDIDATES):
        trait, is_plain = _trait(family, stream), family[0].is_plain(stream)
        if is_plain and _share(family, stream, residuals) < WORDS_BEYOND:
            continue
        rest = stream.is_word.copy()
        rest[np.concatenate([run.tokens() for run in family])] = False
        told_by_the_rest = out_of_fold(tfidf(stream, rest)[0], residuals, progress)
        if is_plain and not _are_unusual_words(
            family, stream, sample, residuals, residuals - told_by_the_rest
        ):
            continue

        place = family[0].place(stream)
        is_templated = place != "end" and is_repeated[rest].sum() > TEMPLATED * rest.sum()
        is_usual_line = is_templated and (
            place == "anywhere" or only_agrees(trait, residuals, told_by_the_rest)
        )
        if is_usual_line and _share(family, stream, sample.y) < STRONG:
            continue
        found = _candidate(sample, column, family, stream)
        is_ordinary = is_plain or is_templated or family[0].is_often_a_whole_text(stream)
        yield replace(found, stands_apart=not is_ordinary, told_by_the_rest=told_by_the_rest)
