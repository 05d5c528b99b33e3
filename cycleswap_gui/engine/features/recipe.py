"""A recipe's blocks. Whatever is learned here comes from the training rows that are passed in."""

import numpy as np
from sklearn.decomposition import PCA

from cycleswap_gui.engine.features.block import Block, Matrix, design, scale
from cycleswap_gui.engine.features.flags import flagged
from cycleswap_gui.engine.features.others import other_blocks
from cycleswap_gui.engine.features.topics import topic_block
from cycleswap_gui.engine.features.words import PLAIN, Vocabulary, counts_of
from cycleswap_gui.engine.models.linear import unexplained
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, interruptible
from cycleswap_gui.workspace import Flag, Recipe, Scope

RAREST_KEYWORD = 0.01
"""A picked keyword is in at least this share of training rows; rarer ones only fit outliers."""


def fit_blocks(
    recipe: Recipe,
    inputs: Inputs,
    train: Indices,
    targets: Floats,
    scaling: str,
    scoring: Scoring,
    widest: int | None,
    progress: Progress,
) -> list[Block]:
    """`targets` holds the training rows' target, as one column or as one per class."""
    others = [
        block
        for name, column in inputs.others.items()
        if name not in recipe.without
        for block in other_blocks(column, name in recipe.logged, train, scaling)
    ]
    blocks = list(others)
    if recipe.sentiment:
        blocks.append(_sentiment(scoring, recipe.scope))
    if recipe.length:
        length = Block("length", "length", ["length"], lambda i, rows, p: i.corpus.lengths(p)[rows, None])
        blocks.append(scale(length, inputs.corpus.lengths(progress)[train], scaling))
    if recipe.keywords:
        blocks += [_flag(flag) for flag in recipe.flags if flag.words.strip()]
        if recipe.picked:
            x = design(others, inputs, train, progress)
            residuals = unexplained(x, targets, progress)
            blocks.append(_picked(recipe, inputs, train, residuals, progress))
    if recipe.has_words or recipe.components or recipe.topics:
        vocabulary = Vocabulary.learn(recipe, inputs.corpus, train, progress, widest)
        blocks += _words(recipe, vocabulary, inputs, train, progress)
    return blocks


def _sentiment(scoring: Scoring, scope: Scope) -> Block:
    title = "sentiment" if scope == "whole" else f"{scope} sentence score"
    return Block(
        "sentiment",
        title,
        [title],
        lambda i, rows, p: scoring.column(i.corpus, p, scope)[rows, None],
        source=scoring,
    )


def _flag(flag: Flag) -> Block:
    name = flag.name or flag.words
    return Block(
        "flag",
        name,
        [name],
        lambda i, rows, p: flagged(flag, i.corpus, p)[rows, None].astype(float),
        source=flag,
    )


def correlations(present: Matrix, residuals: Floats) -> Floats:
    """Pearson's r of each 0-or-1 column with each column of residuals; 0 where either is constant."""
    share = np.asarray(present.sum(axis=0)).reshape(-1, 1) / len(residuals)
    centred = residuals - residuals.mean(axis=0)
    spread = np.sqrt(np.maximum(share * (1 - share), 0)) * centred.std(axis=0) * len(residuals)
    return np.divide(present.T @ centred, spread, out=np.zeros_like(spread), where=spread > 0)


def _picked(recipe: Recipe, inputs: Inputs, train: Indices, residuals: Floats, progress: Progress) -> Block:
    """The words whose presence best follows what the other columns leave unexplained."""
    fewest = max(3, RAREST_KEYWORD * len(train))
    try:
        vocabulary = Vocabulary.learn(Recipe(min_df=fewest), inputs.corpus, train, progress)
    except UserError as error:
        problem = f"No word is in {np.ceil(fewest):,.0f} or more training texts, so none can be suggested."
        raise UserError(problem, "Switch “Suggest keywords” off.") from error
    present = vocabulary.count(inputs.corpus, train, False, progress).sign()
    strength = np.abs(correlations(present, residuals)).max(axis=1).round(12)
    names = vocabulary.names[np.argsort(-strength, kind="stable")[: recipe.picked]]
    return Block(
        "picked",
        "picked keywords",
        names,
        lambda i, rows, p: counts_of(i.corpus, PLAIN, p).select(names, rows).sign(),
        source=vocabulary,
    )


def _words(
    recipe: Recipe, words: Vocabulary, inputs: Inputs, train: Indices, progress: Progress
) -> list[Block]:
    def counts(inputs: Inputs, rows: Indices, progress: Progress) -> Matrix:
        return words.count(inputs.corpus, rows, recipe.sublinear, progress)

    def tfidf(inputs: Inputs, rows: Indices, progress: Progress) -> Matrix:
        return words.tfidf(inputs.corpus, rows, recipe.sublinear, progress)

    blocks = []
    if recipe.counts:
        blocks.append(Block("counts", "word counts", words.names, counts, source=words))
    if recipe.tfidf:
        blocks.append(Block("tfidf", "TF-IDF", words.names, tfidf, source=words))
    if recipe.components:
        matrix = tfidf(inputs, train, progress)
        if recipe.components >= min(matrix.shape):
            raise UserError(
                f"{recipe.components} components need more than {matrix.shape[1]:,} words "
                f"and {matrix.shape[0]:,} training rows.",
                "Ask for fewer components.",
            )
        if (matrix.max(axis=0) - matrix.min(axis=0)).max() == 0:
            raise UserError(
                "All training texts have the same words, so they have no components.", "Switch them off."
            )
        pca = PCA(recipe.components, svd_solver="arpack", random_state=0)
        interruptible(lambda _: pca.fit(matrix), "Finding components", progress)
        names = [f"component {n + 1}" for n in range(recipe.components)]
        blocks.append(
            Block(
                "components",
                "components",
                names,
                lambda i, rows, p: pca.transform(tfidf(i, rows, p)),
                source=words,
            )
        )
    if recipe.topics:
        blocks.append(topic_block(recipe.topics, words, tfidf, inputs, train, progress))
    return blocks
