"""The labels were made from the text, by a few keywords or by a sentiment scorer. A model then only learns that rule.

A candidate's *trait* is the suspect as a categorical variable: a code for each row of the sample, and 0 for a row
without it. The candidate is judged by how well those codes predict the target.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.vocabulary import PLAIN, counts_of
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.quick_fits import FEWEST_TEXTS_OF_A_WORD, bands, explained_by, row_squares
from cycleswap_gui.engine.leakage.sample import Sample
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.table import Column, Floats, Indices, sampled
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

DOING = "Looking for a rule"
LEAST_EXPLAINED = 0.88
"""A rule is proposed if it explains this much of the labels. VADER reaches 0.77 on the tweets that it was built from."""
MOST_WORDS = 24
WORDS_TRIED = 300
"""A rule has up to MOST_WORDS, chosen among so many that are each most related to the target."""
SMALLEST_GAIN = 0.004
"""A word joins a rule if it explains this much more. Rarer words would only learn single rows by heart."""
ERROR_PENALTY = 3
"""In a decision list, a step's own errors count so many times, because no later step can correct them."""
ROWS_PER_WORD = 10
"""A rule needs so many rows outside the commonest label for each word. A longer one could fit any rare class."""
ROUNDING_ERROR = 1e-6
"""A word with a smaller sum of squares left is a combination of the words already chosen, and can add nothing."""
SUM_DECIMALS = 6
"""Sums are rounded to so many, so that rounding errors do not put equal sums into different bands."""
WORDS_TO_NAME = 4
TRIAL_TEXTS = 400
TRIAL_ALLOWANCE = 0.8
"""Scoring is slow, so a scorer is first tried on TRIAL_TEXTS. There it must reach this share of LEAST_EXPLAINED."""


def _decision_list(present: sparse.csc_matrix, y: Floats) -> tuple[list[int], Indices]:
    """Fit a rule of the form "if a text has this word, then…; else if it has that word, then…".

    Each step takes the word that explains most among the rows that no earlier word took.

    Parameters
    ----------
    present : sparse matrix of shape (n_rows, n_words)
        1 where a text has a word.
    y : array of shape (n_rows, n_outputs)
        The target, with a total variance of 1.

    Returns
    -------
    words : list of int
        The rule's columns of `present`, in order.
    steps : array of shape (n_rows,)
        The number (from 1) of the step that takes each row, or 0 if none does.
    """
    words: list[int] = []
    steps = np.zeros(len(y), np.intp)
    while len(words) < MOST_WORDS:
        is_left = steps == 0
        if is_left.sum() <= 1:
            break
        residuals = np.where(is_left[:, None], y - y[is_left].mean(axis=0), 0)
        rows_of_word = present.T @ is_left.astype(float)
        explained = row_squares(present.T @ residuals) / np.maximum(rows_of_word, 1)
        unexplained = present.T @ row_squares(residuals) - explained
        gain = explained - ERROR_PENALTY * unexplained
        word = int(gain.argmax())
        if gain[word] < SMALLEST_GAIN * len(y):
            break
        words.append(word)
        steps[is_left & (present[:, word].toarray()[:, 0] > 0)] = len(words)
    return words, steps


def _sum_of_words(counts: sparse.csc_matrix, y: Floats) -> tuple[list[int], Indices]:
    """Fit a rule that adds points for some words: least squares, with the words chosen by forward selection.

    Parameters
    ----------
    counts : sparse matrix of shape (n_rows, n_words)
        How often each text has each word.
    y : array of shape (n_rows,)
        The target, centred and with a variance of 1.

    Returns
    -------
    words : list of int
        The rule's columns of `counts`, in order.
    sums : array of shape (n_rows,)
        The band (from 1) into which each row's sum of points falls.
    """
    x = counts.toarray() - np.asarray(counts.mean(axis=0))
    words: list[int] = []
    residuals = y.copy()
    while len(words) < MOST_WORDS:
        squared_norms = (x**2).sum(axis=0)
        gain = (residuals @ x) ** 2 / np.where(squared_norms > ROUNDING_ERROR, squared_norms, np.inf)
        word = int(gain.argmax())
        if gain[word] < SMALLEST_GAIN * len(y):
            break
        words.append(word)
        # Take the chosen word out of the target and out of all other words (Gram–Schmidt).
        direction = x[:, word] / np.sqrt(squared_norms[word])
        residuals -= direction * (direction @ residuals)
        x -= np.outer(direction, direction @ x)
    fitted = y - residuals
    return words, bands(fitted.round(SUM_DECIMALS))


def _keyword_rule(sample: Sample, column: Column, progress: Progress) -> Candidate | None:
    """Return the candidate that a decision list, or a sum of points, on up to 24 words gives almost every target.

    None if no such rule is found.
    """
    y = sample.y
    vocabulary = counts_of(Corpus(column.values[sample.rows], progress), PLAIN, progress)
    counts = vocabulary.rows(np.arange(len(y))).tocsc()
    texts_of_word = counts.getnnz(axis=0)
    explained = row_squares(counts.sign().T @ y) / np.maximum(texts_of_word, 1)
    tried = largest(np.where(texts_of_word >= FEWEST_TEXTS_OF_A_WORD, explained, 0), WORDS_TRIED)
    if len(tried) == 0:
        return None
    rules = [_decision_list(counts[:, tried].sign(), y)]
    if y.shape[1] <= 2:  # a number, or two classes
        rules.append(_sum_of_words(counts[:, tried], y[:, -1] / y[:, -1].std()))

    _, label_sizes = np.unique(y, axis=0, return_counts=True)
    most_words = (len(y) - label_sizes.max()) / ROWS_PER_WORD
    for words, trait in rules:
        if 0 < len(words) <= most_words and explained_by(trait, y) >= LEAST_EXPLAINED:
            names = tuple(vocabulary.names[tried[words]])
            listed = wording.joined([wording.quoted(name) for name in names], WORDS_TO_NAME)
            return Candidate(
                kind="labels",
                column=column.name,
                evidence=names,
                name=f"the words {listed}",
                sentence=f"A simple rule on {listed} gives almost every “{sample.problem.target.title}”.",
                sample=sample,
                trait=trait,
                fix=Fix("mask", column.name, tuple(map(Phrase, names))),
                stands_apart=False,
            )
    return None


def _score_bands(scoring: Scoring, sample: Sample, column: Column, progress: Progress) -> Indices | None:
    """Return the band of each text's sentiment score, if those bands give almost every target. Otherwise return None."""

    def bands_of(places: Indices) -> Indices:
        return bands(scoring.column(Corpus(column.values[sample.rows[places]], progress), progress))

    every_place = np.arange(len(sample.rows))
    if len(every_place) > TRIAL_TEXTS:
        trial = sampled(every_place, TRIAL_TEXTS)
        if explained_by(bands_of(trial), sample.y[trial]) < LEAST_EXPLAINED * TRIAL_ALLOWANCE:
            return None
    trait = bands_of(every_place)
    return trait if explained_by(trait, sample.y) >= LEAST_EXPLAINED else None


def _sentiment_rule(sample: Sample, column: Column, progress: Progress) -> Candidate | None:
    """Return the candidate that VADER, or a count of opinion words, gives almost every target; or None. It has no fix."""
    for scoring, name in ((Scoring(), "VADER's score"), (Scoring(counts=True), "the count of opinion words")):
        trait = _score_bands(scoring, sample, column, progress)
        if trait is not None:
            return Candidate(
                kind="labels",
                column=column.name,
                evidence=(name,),
                name=f"labels that follow {name}",
                sentence=f"{wording.capital(name)} gives almost every “{sample.problem.target.title}”.",
                sample=sample,
                trait=trait,
                stands_apart=False,
            )
    return None


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    """Check whether a program made the target from the text, by a rule on keywords or by a sentiment scorer.

    A target that a model or a long formula made from the text is not found, since it looks like an easy honest task.

    Parameters
    ----------
    sample : Sample
        The training rows to read.
    column : Column
        The texts.

    Yields
    ------
    Candidate
        At most one of each sort. An honest task can be that simple too, so each is only ever a question for the user.
    """
    progress(DOING, 0)
    for find_rule in (_keyword_rule, _sentiment_rule):
        candidate = find_rule(sample, column, progress)
        if candidate:
            yield candidate
