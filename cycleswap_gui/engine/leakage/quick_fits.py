"""The small, fast models with which the searches try out a possible leak.

A target `y` always has shape (n_rows, n_outputs): one column for a number, or one for each class.
A *trait* is a categorical variable: a code from 0 for each row, such as which of some phrases the row has.
"""

import numpy as np
from scipy import sparse, stats
from sklearn.feature_extraction.text import TfidfTransformer

from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.linear import Matrix, System
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.progress import Progress

FOLDS = 3
"""Every cross-validation in the search for leaks has so many folds."""
ROWS_PER_BAND = 12
"""Numbers are cut into bands of about so many rows, but into no more than MOST_BANDS."""
MOST_BANDS = 100
AGREEMENT = 0.15
"""A correlation between two predictions. In the lecture's texts, sellers' lines have over 0.2, and SOLD has under 0.1."""
RIDGE_ALPHA = 1.0
RIDGE_TOLERANCE = 1e-3
FEWEST_TEXTS_OF_A_WORD = 3
NO_VARIANCE = 1e-9
"""A sum of squares below this is only rounding error."""


def row_squares(values: Floats) -> Floats:
    """Return the sum of squares of each row of a two-dimensional array, such as residuals with a column per class."""
    return (values**2).sum(axis=1)


def r_squared(y: Floats, predicted: Floats, rows: Mask | slice = slice(None)) -> float:
    """Calculate R² in some rows, against always predicting the mean of all rows.

    Parameters
    ----------
    y, predicted : arrays of shape (n_rows, n_outputs)
        The squared errors of all outputs are added.
    rows : boolean array of shape (n_rows,), optional
        The rows that count. By default, all do.

    Returns
    -------
    float
        1 for perfect predictions, and below 0 for ones that are worse than the mean. 0 if `y` is constant.
    """
    total = row_squares(y - y.mean(axis=0))[rows].sum()
    if total > NO_VARIANCE:
        return float(1 - row_squares(y - predicted)[rows].sum() / total)
    return 0.0


def leave_one_out(trait: Indices, y: Floats, prior_rows: float = 0.1) -> Floats:
    """Predict each row by the mean target of the *other* rows with the same code (leave-one-out target encoding).

    A row's own target is left out, so a trait that gives every row its own code predicts nothing.

    Parameters
    ----------
    trait : array of shape (n_rows,)
        Each row's code, from 0.
    y : array of shape (n_rows, n_outputs)
    prior_rows : float
        Each code counts as having so many more rows with the overall mean. A row that is alone then gets that mean.

    Returns
    -------
    array of shape (n_rows, n_outputs)
    """
    overall_mean = y.mean(axis=0)
    centred = y - overall_mean
    sum_by_code = np.column_stack([np.bincount(trait, output) for output in centred.T])
    other_rows = np.bincount(trait)[trait, None] - 1
    return overall_mean + (sum_by_code[trait] - centred) / (other_rows + prior_rows)


def explained_by(trait: Indices, y: Floats, rows: Mask | slice = slice(None)) -> float:
    """Calculate how much of a target a trait explains: the R² of predicting each row from the others with its code.

    Parameters
    ----------
    trait : array of shape (n_rows,)
        Each row's code, from 0.
    y : array of shape (n_rows, n_outputs)
    rows : boolean array of shape (n_rows,), optional
        The rows in which R² is calculated. With only the rows that have the trait, the result is its *purity*.

    Returns
    -------
    float
        At most 1. It is about 0, or below, for a trait with no information.
    """
    return r_squared(y, leave_one_out(trait, y), rows)


def agrees_with_other_words(trait: Indices, y: Floats, predicted_by_other_words: Floats) -> bool:
    """Return whether a trait of a text predicts much the same as the rest of that text does.

    An author's own lines agree with each other, while a status line that was added later has new information.

    Parameters
    ----------
    trait : array of shape (n_rows,)
        Each row's code, from 0.
    y : array of shape (n_rows, n_outputs)
        A centred target.
    predicted_by_other_words : array of shape (n_rows, n_outputs)
        What the rest of each text predicts of `y`. Its cosine with the trait's predictions is compared with AGREEMENT.
    """
    predicted_by_trait = leave_one_out(trait, y)
    norms = np.sqrt(row_squares(predicted_by_trait).sum() * row_squares(predicted_by_other_words).sum())
    return bool((predicted_by_trait * predicted_by_other_words).sum() > AGREEMENT * norms)


def bands(values: Floats) -> Indices:
    """Turn numbers into a categorical variable, so that any shape of relation to the target can show.

    Parameters
    ----------
    values : array of shape (n_rows,)

    Returns
    -------
    array of shape (n_rows,)
        0 for NaN, and otherwise a code from 1 that rises with the value. If there are few different values, each has
        its own code. Otherwise they are cut by rank into bands of equal size, and equal values stay together.
    """
    is_known = ~np.isnan(values)
    band_count = int(np.clip(is_known.sum() // ROWS_PER_BAND, 2, MOST_BANDS))
    distinct, band = np.unique(values[is_known], return_inverse=True)
    if len(distinct) > band_count:
        band = (stats.rankdata(band) - 0.5) / len(band) * band_count
    codes = np.zeros(len(values), np.intp)
    codes[is_known] = 1 + band  # rounds down
    return codes


def as_one_number(predicted: Floats) -> Floats:
    """Reduce predictions of shape (n_rows, n_outputs) to one number for each row.

    That is the prediction for a number or for the second of two classes, or else the index of the predicted class.
    """
    if predicted.shape[1] > 2:
        return predicted.argmax(axis=1).astype(float)
    return predicted[:, -1]


def folds_keeping(sets: Indices) -> list[Fold]:
    """Divide rows into three seeded folds of about equal size, in which rows with the same label stay together.

    `sets` has a label for each row. The folds hold places in that array. A fold that would be empty is left out.
    """
    _, set_of_row, sizes = np.unique(sets, return_inverse=True, return_counts=True)
    order = np.random.default_rng(0).permutation(len(sizes))
    # The sets stand in a line, in that order. Each joins the third of the line in which its middle lies.
    middles = np.cumsum(sizes[order]) - sizes[order] / 2
    fold_of_set = np.empty(len(sizes), np.intp)
    fold_of_set[order] = middles * FOLDS // len(sets)
    fold_of_row = fold_of_set[set_of_row]
    return [
        Fold(np.flatnonzero(fold_of_row != n), np.flatnonzero(fold_of_row == n))
        for n in np.unique(fold_of_row)
    ]


def out_of_fold(x: Matrix, y: Floats, progress: Progress) -> Floats:
    """Predict each row by ridge regression on the other folds, as `cross_val_predict` does.

    Parameters
    ----------
    x : matrix of shape (n_rows, n_features)
        With no features, every prediction is the mean.
    y : array of shape (n_rows, n_outputs)
        Each output gets a regression of its own.

    Returns
    -------
    array of shape (n_rows, n_outputs)
    """
    predicted = np.tile(y.mean(axis=0), (len(y), 1))
    if x.shape[1] == 0:
        return predicted
    for train, test in folds_keeping(np.arange(len(y))):
        system = System(x[train], tolerance=RIDGE_TOLERANCE)
        for output, values in enumerate(y[train].T):
            system.last = None  # another output's answer is no good start
            predicted[test, output] = system.solve(values, RIDGE_ALPHA, progress).predict(x[test])
    return predicted


def tfidf(stream: Stream, kept: Mask) -> tuple[Matrix, Indices]:
    """Calculate sublinear TF-IDF from some of the tokens of some texts.

    Only words and numbers count. Letter case is ignored, and all numbers are one word.

    Parameters
    ----------
    stream : Stream
        The texts' tokens.
    kept : boolean array of shape (n_tokens,)
        The tokens to count, such as all those outside a phrase.

    Returns
    -------
    x : sparse matrix of shape (n_texts, n_words)
        It has a column for each word that is in three texts or more.
    word_ids : array of shape (n_words,)
        Each column's word, as an id of `stream.word_ids`.
    """
    counted = kept & stream.is_word
    counts = sparse.csr_matrix(
        (np.ones(counted.sum()), (stream.owners[counted], stream.word_ids[counted])),
        shape=(stream.size, stream.word_ids.max() + 1),
    )
    common = np.flatnonzero(counts.getnnz(axis=0) >= FEWEST_TEXTS_OF_A_WORD)
    if len(common) == 0:
        return counts[:, common], common
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, common]), common


def predicted_by_words(stream: Stream, kept: Mask, y: Floats, progress: Progress) -> Floats:
    """Predict `y` from some of the words of each text, by cross-validated ridge regression on their TF-IDF.

    `kept` chooses among the stream's tokens. `y` and the result have shape (n_texts, n_outputs).
    """
    x, _ = tfidf(stream, kept)
    return out_of_fold(x, y, progress)
