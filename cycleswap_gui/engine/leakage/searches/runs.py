"""Runs of tokens that many texts repeat, and how they are found. `phrases.py` turns them into candidate leaks.

1. Seeds are the n-grams of up to three tokens that follow the target most closely.
2. A seed grows to each side while nearly all its occurrences agree, and across a short gap such as a name.

All numbers count as the same token. A *stream* holds the tokens of all texts in one array, with an edge token
around each text.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.leakage.measure import COMPARISONS
from cycleswap_gui.engine.leakage.patterns import WIDEST_GAP, WORDS
from cycleswap_gui.engine.leakage.quick_fits import row_squares
from cycleswap_gui.engine.leakage.tokens import EDGE, NUMBER, STOPS, Stream
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.progress import Progress

DOING = "Looking for repeated phrases"
FEWEST_TEXTS = 6
"""A run must be in so many texts."""
LONGEST_SEED = 3
SEEDS_OF_A_LENGTH = 40
LONGEST_RUN = 40
"""In tokens."""
NEARLY_ALL = 0.9
"""The share of a run's occurrences that must have the same next token, or the same place in their texts."""
WHOLE_TEXT_SHARE = 0.1
"""A run that is so often a whole text, as "Love it!" is, was not added to its texts."""
MOST_PLAIN_WORDS = 2
LEFT = -1
RIGHT = 1

Place = Literal["anywhere", "start", "end"]


@dataclass(frozen=True, eq=False)
class Run:
    """A sequence of tokens, with all the places where it occurs in a stream."""

    parts: tuple[str, ...]
    """Its tokens. NUMBER stands for any number, and WORDS for a gap of a few words."""
    bounds: Indices
    """Shape (n_parts + 1, n_occurrences): where each part starts in the stream and, in the last row, where the run ends."""

    @classmethod
    def at(cls, parts: tuple[str, ...], starts: Indices) -> "Run":
        """Make a run with no gaps, whose occurrences start at these places of the stream."""
        return cls(parts, starts + np.arange(len(parts) + 1)[:, None])

    @property
    def occurrences(self) -> int:
        return self.bounds.shape[1]

    @property
    def before(self) -> Indices:
        """The place of the token just before each occurrence."""
        return self.bounds[0] - 1

    @property
    def after(self) -> Indices:
        """The place of the token just after each occurrence."""
        return self.bounds[-1]

    def only(self, kept: Mask) -> "Run":
        """Return the run with only those of its occurrences for which `kept` is True."""
        return replace(self, bounds=self.bounds[:, kept])

    def tokens(self) -> Indices:
        """Return the places in the stream of every token of every occurrence."""
        return np.concatenate([np.arange(start, end) for start, end in self.bounds[[0, -1]].T])

    def texts(self, stream: Stream) -> Indices:
        """Return the numbers of the texts that contain the run."""
        return np.unique(stream.owners[self.bounds[0]])

    def place(self, stream: Stream) -> Place:
        """Return "end" or "start" if the run nearly always stands there in its texts, and otherwise "anywhere"."""
        if stream.is_edge[self.after].mean() >= NEARLY_ALL:
            return "end"
        if stream.is_edge[self.before].mean() >= NEARLY_ALL:
            return "start"
        return "anywhere"

    def is_often_a_whole_text(self, stream: Stream) -> bool:
        """Return whether a tenth of its occurrences are a whole text, as with "Love it!". It was then not added later."""
        return bool(np.mean(stream.is_edge[self.before] & stream.is_edge[self.after]) >= WHOLE_TEXT_SHARE)

    def is_plain(self, stream: Stream) -> bool:
        """Return whether the run is just one or two ordinary words: no sign, no sentence and no place of its own."""
        words = [part for part in self.parts if part not in (*STOPS, ",")]
        has_only_words = all(part[0].isalnum() or part in (NUMBER, WORDS) for part in words)
        if not has_only_words or len(words) > MOST_PLAIN_WORDS:
            return False
        is_a_sentence = stream.is_stop[self.before].mean() >= NEARLY_ALL and self.parts[-1] in STOPS
        return not is_a_sentence and self.place(stream) == "anywhere"


def _common_ngrams(stream: Stream, progress: Progress) -> Iterator[tuple[int, Indices, Indices]]:
    """Yield, for each length up to three, the n-grams that occur at least six times.

    Each item has the length, the places in the stream where such an n-gram starts, and for each of those places a
    number from 0 that identifies the n-gram. Only common n-grams are lengthened, since no other can give a common one.
    """
    ids = stream.shapes.ids
    starts = np.arange(len(ids))
    ngrams = np.zeros(len(ids), np.intp)
    for length in range(1, LONGEST_SEED + 1):
        progress(DOING, length / LONGEST_SEED)
        last_tokens = starts + length - 1
        is_in_one_text = stream.owners[np.minimum(last_tokens, len(ids) - 1)] == stream.owners[starts]
        fits = is_in_one_text & (last_tokens < len(ids))
        # The shorter n-gram and the token after it make one number.
        keys = ngrams[fits] * len(stream.shapes.names) + ids[last_tokens[fits]]
        _, ngrams, uses = np.unique(keys, return_inverse=True, return_counts=True)
        is_common = uses >= FEWEST_TEXTS
        number_among_common = np.cumsum(is_common) - 1
        starts = starts[fits][is_common[ngrams]]
        ngrams = number_among_common[ngrams[is_common[ngrams]]]
        yield length, starts, ngrams


def find_seeds(
    stream: Stream, residuals: Floats, indicators: Floats, progress: Progress
) -> tuple[list[Run], Mask]:
    """Find the n-grams of one to three tokens whose presence in a text explains most of the residuals.

    The 40 strongest of each length are taken, if Fisher's exact test finds them more than luck.

    Parameters
    ----------
    stream : Stream
        The tokens of n_texts texts.
    residuals : array of shape (n_texts, n_outputs)
        What the other columns leave of the target, centred.
    indicators : array of shape (n_texts, n_indicators)
        The same as 0-or-1 columns, for the test.

    Returns
    -------
    seeds : list of Run
        The strongest first.
    starts_a_common_trigram : boolean array of shape (n_tokens,)
        Where most of it is True, the texts are made of fixed lines.
    """
    ids = stream.shapes.ids
    scored: list[tuple[float, Run]] = []
    for length, starts, ngrams in _common_ngrams(stream, progress):
        shape = (stream.size, ngrams.max(initial=0) + 1)
        present = sparse.csc_matrix((np.ones(len(starts)), (stream.owners[starts], ngrams)), shape).sign()
        sizes = present.getnnz(axis=0)
        # The sum of squares that a regression on one 0-or-1 column explains.
        explained = row_squares(present.T @ residuals) / np.maximum(sizes * (1 - sizes / stream.size), 1)
        best = largest(np.where(sizes >= FEWEST_TEXTS, explained, 0), SEEDS_OF_A_LENGTH)
        directions = [
            claims.fisher_directions(present[:, best], column > 0, COMPARISONS) for column in indicators.T
        ]
        for ngram in best[np.any(directions, axis=0)]:
            its_starts = starts[ngrams == ngram]
            parts = tuple(stream.shapes.names[token] for token in ids[its_starts[0] : its_starts[0] + length])
            scored.append((explained[ngram], Run.at(parts, its_starts)))
    seeds = [run for _, run in sorted(scored, key=lambda pair: -pair[0])]
    return seeds, np.isin(np.arange(len(ids)), starts)


def _trimmed(seed: Run) -> Run | None:
    """Return a seed without the edges of its texts, a line break after it, or the stop of the sentence before it.

    None if it has no word, or if a sentence ends between its words.
    """
    words = [n for n, part in enumerate(seed.parts) if part[0].isalnum()]
    if not words or any(part in STOPS for part in seed.parts[words[0] : words[-1]]):
        return None
    stops_before = [n for n in range(words[0]) if seed.parts[n] in STOPS]
    breaks_after = [n for n in range(words[-1], len(seed.parts)) if seed.parts[n] in (EDGE, "\n")]
    start = stops_before[-1] + 1 if stops_before else 0
    end = breaks_after[0] if breaks_after else len(seed.parts)
    return Run(seed.parts[start:end], seed.bounds[start : end + 1])


def _is_outside(run: Run, token: str, side: int, gap: int) -> bool:
    """Return whether this token, `gap` tokens to the LEFT or RIGHT of a run, belongs to another line or sentence."""
    if token in (EDGE, "\n"):
        return True
    if side == LEFT:
        return token in STOPS
    # After a full stop, only a closing sign such as a bracket still belongs to the run.
    could_open_a_sentence = gap > 0 or token[0].isalnum() or token in ("[", "(", NUMBER)
    return run.parts[-1] in STOPS and could_open_a_sentence


def _extended(run: Run, token: str, places: Indices, side: int, after_a_gap: bool) -> Run:
    """Return the run with one more token on its LEFT or RIGHT. `places` has that token's place for each occurrence."""
    if side == RIGHT and after_a_gap:
        return Run((*run.parts, WORDS, token), np.vstack([run.bounds, places, places + 1]))
    if side == RIGHT:
        return Run((*run.parts, token), np.vstack([run.bounds, places + 1]))
    if after_a_gap:
        return Run((token, WORDS, *run.parts), np.vstack([places, places + 1, run.bounds]))
    return Run((token, *run.parts), np.vstack([places, run.bounds]))


def _longer(run: Run, stream: Stream, side: int) -> Run | None:
    """Return the run with the token that nearly all its occurrences have next, on their LEFT or their RIGHT.

    If they have different neighbours, such as names, the shared token may come after a gap of up to three tokens.
    Occurrences that lack it are dropped. None if there is no such token in the same sentence.
    """
    ids = stream.shapes.ids
    neighbours = run.after if side == RIGHT else run.before
    # Row d has, for each occurrence, the place that is d tokens beyond its neighbour.
    ahead = np.clip(neighbours + side * np.arange(WIDEST_GAP + 1)[:, None], 0, len(ids) - 1)
    is_stop = stream.is_stop[ahead]
    is_in_same_sentence = np.cumsum(is_stop, axis=0) - is_stop == 0
    for gap in range(WIDEST_GAP + 1):
        token_id = np.bincount(ids[ahead[gap]]).argmax()
        # The commonest token at this distance. If there is a gap, its width may differ between occurrences.
        distances = slice(0, 1) if gap == 0 else slice(1, None)
        is_match = ((ids[ahead] == token_id) & is_in_same_sentence)[distances]
        has_token = is_match.any(axis=0)
        if has_token.mean() < NEARLY_ALL:
            continue
        token = stream.shapes.names[token_id]
        example = ahead[gap][ids[ahead[gap]] == token_id][0]
        if _is_outside(run, token, side, gap) or (side == LEFT and stream.is_sign_off[example]):
            return None
        places = neighbours + side * (distances.start + is_match.argmax(axis=0))
        return _extended(run.only(has_token), token, places[has_token], side, after_a_gap=gap > 0)
    return None


def _grown(run: Run, stream: Stream) -> Run:
    """Return the run after adding, on the right and then on the left, the tokens that nearly all its occurrences share."""
    for side in (RIGHT, LEFT):
        while len(run.parts) < LONGEST_RUN:
            longer = _longer(run, stream, side)
            if longer is None:
                break
            run = longer
    return run


def _without_overlaps(runs: list[Run], stream: Stream) -> list[Run]:
    """Return the runs without the occurrences that overlap a larger run (one with more parts × occurrences).

    A run is dropped if that takes half of its occurrences or more, or leaves fewer than six.
    """
    kept = []
    is_taken = np.zeros(len(stream.ids), bool)
    for run in sorted(runs, key=lambda run: -run.bounds.size):
        is_free = is_taken[run.bounds[:-1]].sum(axis=0) == 0
        if is_free.mean() > 0.5 and is_free.sum() >= FEWEST_TEXTS:
            free_run = run.only(is_free)
            kept.append(free_run)
            is_taken[free_run.tokens()] = True
    return kept


def grow_seeds(seeds: list[Run], stream: Stream, progress: Progress) -> list[Run]:
    """Grow short n-grams into the whole phrases that they are part of, such as "SOLD" into "SOLD within a day.".

    Parameters
    ----------
    seeds : list of Run
        The strongest first. One that lies inside an earlier seed's phrase is not grown again.
    stream : Stream
        The tokens in which they occur.

    Returns
    -------
    list of Run
        No two of them overlap.
    """
    grown = []
    longest_run_at = np.zeros(len(stream.ids), np.intp)
    for seed in filter(None, map(_trimmed, seeds)):
        progress(DOING, 1)
        share_inside_longer_runs = np.mean(longest_run_at[seed.tokens()] > len(seed.parts))
        if share_inside_longer_runs < NEARLY_ALL:
            run = _grown(seed, stream)
            grown.append(run)
            np.maximum.at(longest_run_at, run.tokens(), len(run.parts))
    return _without_overlaps(grown, stream)


def continuations(run: Run, stream: Stream, place: Place) -> Iterator[Run]:
    """Yield the whole lines that begin with a run, and that stand at this place ("start" or "end") of their texts.

    Where the run's occurrences go on differently, each way that at least six of them share is followed.
    """
    next_ids = stream.shapes.ids[run.after]
    for token_id in np.flatnonzero(np.bincount(next_ids) >= FEWEST_TEXTS):
        token = stream.shapes.names[token_id]
        if token == EDGE:
            continue
        branch = run.only(next_ids == token_id)
        branch = _grown(_extended(branch, token, branch.after, RIGHT, after_a_gap=False), stream)
        if branch.place(stream) == place:
            yield branch
        elif branch.parts[-1] not in STOPS and len(branch.parts) < LONGEST_RUN:
            yield from continuations(branch, stream, place)
