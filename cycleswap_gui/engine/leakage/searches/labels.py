"""The labels were made from the text, by a few keywords or by a sentiment scorer. A model then only learns that rule."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.vocabulary import PLAIN, counts_of
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.sample import Sample, bands, explained, leave_one_out, squares
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.table import Column, Floats, Indices, sampled
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

DOING = "Looking for a rule"
REPRODUCES = 0.88
"""A rule is proposed if it explains this much of the labels. VADER reaches 0.77 on the tweets that it was built from."""
MOST_WORDS, WORDS_TRIED = 24, 300
SMALLEST_GAIN = 0.004
"""A word joins a rule if it explains this much more. Rarer words would only learn single rows by heart."""
ROWS_PER_WORD = 10
"""A rule needs so many rows outside the commonest label for each word. A longer one could fit any rare class."""
SCORED_TEXTS = 400


def _decision_list(present: sparse.csc_matrix, y: Floats) -> tuple[list[int], Indices]:
    """A rule of the form "if a text has this word, then…; else if…". Each step takes the word that explains most.

    `present` has shape (rows, words). Returns the words, and for each row the number from 1 of the step that takes it.
    """
    words, steps = list[int](), np.zeros(len(y), np.intp)
    while len(words) < MOST_WORDS and (is_left := steps == 0).sum() > 1:
        residuals = (y - y[is_left].mean(axis=0)) * is_left[:, None]
        sizes, sums = present.T @ is_left.astype(float), present.T @ residuals
        between = squares(sums) / np.maximum(sizes, 1)
        within = present.T @ squares(residuals) - between
        gain = between - 3 * within  # a later step cannot mend the rows that this one gets wrong
        word = int(gain.argmax())
        if gain[word] < SMALLEST_GAIN * len(y):
            break
        words.append(word)
        steps[is_left & (present[:, word].toarray()[:, 0] > 0)] = len(words)
    return words, steps


def _sum_of_words(counts: sparse.csc_matrix, y: Floats) -> tuple[list[int], Indices]:
    """A rule that adds points for some words, by forward selection. Returns the words, and the bands of their sum."""
    x = counts.toarray() - np.asarray(counts.mean(axis=0))
    words, residuals = list[int](), y.copy()
    while len(words) < MOST_WORDS:
        lengths = (x**2).sum(axis=0)
        gain = (residuals @ x) ** 2 / np.where(lengths > 1e-6, lengths, np.inf)
        word = int(gain.argmax())
        if gain[word] < SMALLEST_GAIN * len(y):
            break
        words.append(word)
        direction = x[:, word] / np.sqrt(lengths[word])
        residuals -= direction * (direction @ residuals)
        x -= np.outer(direction, direction @ x)
    return words, bands((y - residuals).round(6))


def _keyword_rule(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    counts, y = counts_of(Corpus(column.values[sample.rows], progress), PLAIN, progress), sample.y
    every = counts.rows(np.arange(len(y))).tocsc()
    sizes = every.getnnz(axis=0)
    tried = largest(squares(every.sign().T @ y) / np.maximum(sizes, 1) * (sizes >= 3), WORDS_TRIED)
    if not len(tried):
        return
    rules = [_decision_list(every[:, tried].sign(), y)]
    if y.shape[1] <= 2:
        rules.append(_sum_of_words(every[:, tried], y[:, -1] / y[:, -1].std()))
    unusual_rows = len(y) - np.unique(y, axis=0, return_counts=True)[1].max()
    for words, trait in rules:
        if (
            0 < len(words) <= unusual_rows / ROWS_PER_WORD
            and explained(y, leave_one_out(trait, y)) >= REPRODUCES
        ):
            names = tuple(counts.names[tried[words]])
            listed = wording.joined([wording.quoted(name) for name in names], 4)
            sentence = f"A simple rule on {listed} gives almost every “{sample.problem.target.title}”."
            fix = Fix("mask", column.name, tuple(map(Phrase, names)))
            yield Candidate(
                "labels",
                column.name,
                names,
                f"the words {listed}",
                sentence,
                sample,
                trait,
                fix,
                stands_apart=False,
            )
            return


def _scorers(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    """Each scorer is first tried on a few texts, since scoring is slow."""
    for scoring, name in ((Scoring(), "VADER's score"), (Scoring(counts=True), "the count of opinion words")):
        for places in (sampled(np.arange(len(sample.rows)), SCORED_TEXTS), np.arange(len(sample.rows))):
            scores = scoring.column(Corpus(column.values[sample.rows[places]], progress), progress)
            trait, y = bands(scores), sample.y[places]
            if explained(y, leave_one_out(trait, y)) < REPRODUCES * (
                1 if len(y) == len(sample.rows) else 0.8
            ):
                break
        else:
            sentence = f"{wording.capital(name)} gives almost every “{sample.problem.target.title}”."
            yield Candidate(
                "labels",
                column.name,
                (name,),
                "labels that follow " + name,
                sentence,
                sample,
                trait,
                stands_apart=False,
            )
            return


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    progress(DOING, 0)
    yield from _keyword_rule(sample, column, progress)
    yield from _scorers(sample, column, progress)
