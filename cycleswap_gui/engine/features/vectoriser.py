"""What the kinds of feature that start from a vocabulary share: counts, TF-IDF, characters, components and topics.

It is not a kind itself. It learns the vocabulary, and writes the code that does the same in a notebook or a Spark job.
"""

import math
from dataclasses import dataclass

from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.model import ModelCode
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import Code, Nested, call, chain
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.language.vocabulary import (
    WORDS_FOR_TREES,
    Tokeniser,
    Vocabulary,
    own_stop_words,
    uses_trees,
)
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import Evidence, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Recipe

ALL_WORDS = 10_000_000
"""Spark's `CountVectorizer` always has a limit on its vocabulary. This one is meant never to be reached."""


@dataclass(frozen=True, eq=False)
class Vectorised(Block):
    """A block that starts from the TF-IDF matrix of a vocabulary. `sublinear` uses 1 + log(count) in place of a count."""

    vocabulary: Vocabulary
    sublinear: bool

    needs_known_words = True

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return self.vocabulary.tfidf(corpus_of(column, progress), rows, self.sublinear, progress)


class Words(Vectorised):
    """A block with one column for each word of its vocabulary."""

    of_words = True

    def term(self, name: str) -> str:
        return self.named(f"“{name}”")

    header = term

    def evidence(self, name: str) -> Evidence:
        """Return how to find the texts that have this word."""
        title = f"Texts with {wording.quoted(name)}{self.within}"
        return Evidence(title, None, name, self.vocabulary.tokeniser, column=self.column.name)


def learn(training: Training, column: Column, tokeniser: Tokeniser | None = None) -> Vocabulary:
    """Learn a text column's vocabulary from the training rows, with the recipe's word options or else `tokeniser`."""
    corpus = corpus_of(column, training.progress)
    return Vocabulary.learn(training.plan.recipe, corpus, training.rows, training.progress, tokeniser)


def training_tfidf(training: Training, column: Column) -> tuple[Vocabulary, Matrix]:
    """Learn a text column's vocabulary, and return it with the sparse TF-IDF matrix of shape (training rows, words)."""
    words = learn(training, column)
    corpus = corpus_of(column, training.progress)
    return words, words.tfidf(corpus, training.rows, training.plan.recipe.sublinear, training.progress)


def has_words(code: ModelCode, count: int, kind: type[Vectorised] = Vectorised) -> bool:
    """Say whether, in any fold, a block of this `kind` in the exported model has at least `count` words."""
    return any(isinstance(block, kind) and len(block.vocabulary.columns) >= count for block in code.blocks)


def _min_and_max_df(recipe: Recipe) -> tuple[float, float | None]:
    """Return a recipe's `min_df` and `max_df` for exported code. `max_df` is None if it removes nothing.

    scikit-learn reads an int as a number of texts and a float as a share, so their types matter.
    """
    min_df = recipe.min_df if recipe.min_df < 1 else math.ceil(recipe.min_df)
    max_df = float(recipe.max_df) if recipe.max_df < 1 else None
    return min_df, max_df


def analyzer(function: str, recipe: Recipe, **options: object) -> object:
    """Return the source for a vectoriser's `analyzer`: the notebook's `function`, with any options bound by `partial`.

    Options that are None are left out. If the recipe cuts Chinese into words, that is one more option.
    """
    options["cut"] = recipe.chinese_words or None
    if all(value is None for value in options.values()):
        return Code(function)
    return call("partial", Code(function), **options)


def _notebook_stop_words(recipe: Recipe) -> object:
    """Return the source for a vectoriser's `stop_words`: the built-in ones, the user's own, both, or None."""
    own = sorted(own_stop_words(recipe))
    if not recipe.stop_words:
        return own or None
    built_in = "sorted(STOP_WORDS | CHINESE_STOP_WORDS)" if recipe.chinese_words else "sorted(STOP_WORDS)"
    if not own:
        return Code(built_in)
    return Nested(f"{built_in} + [", tuple(("", word) for word in own), "]")


def notebook(code: NotebookCode, column: Column, *then: object, **weights: object) -> None:
    """Add a vectoriser for a text column to a notebook, with the recipe's word options.

    It uses scikit-learn's own options where those find the same words as the app, and otherwise the app's rules.

    Parameters
    ----------
    then
        Further transformers to follow it, such as PCA.
    weights
        Arguments for `TfidfVectorizer`. With none at all, it is a `CountVectorizer`. One that is None is not written,
        but still asks for TF-IDF.
    """
    recipe = code.recipe_for(column)
    stop_words = _notebook_stop_words(recipe)
    by_sentence = recipe.pairs and recipe.within_sentences
    options: dict[str, object]
    if code.is_simple(column) and not recipe.stem and not by_sentence:
        options = {"stop_words": stop_words, "ngram_range": (1, 2) if recipe.pairs else None}
    else:
        function = "sentence_terms" if by_sentence else "terms"
        form = Code("stem_of") if recipe.stem else None
        own_rules = analyzer(function, recipe, stop_words=stop_words, form=form, pairs=recipe.pairs or None)
        options = {"analyzer": own_rules}
    code.steps.append((chain(*notebook_steps(code, options, weights), *then), column.name))


def notebook_steps(
    code: NotebookCode, options: dict[str, object], weights: dict[str, object]
) -> list[Nested]:
    """Return the source of the scikit-learn steps that turn texts into counts or, with any `weights`, into TF-IDF.

    `options` are the arguments for finding words, and `weights` those for TF-IDF. Trees see only the most common words,
    so for a large vocabulary a step that chooses those comes between the counting and the weighting.
    """
    min_df, max_df = _min_and_max_df(code.recipe)
    options = options | {"min_df": min_df, "max_df": max_df}
    if uses_trees(code.recipe) and has_words(code, WORDS_FOR_TREES):
        steps = [call("CountVectorizer", **options), call("CommonestWords", WORDS_FOR_TREES)]
        if weights:
            steps.append(call("TfidfTransformer", **weights))
        return steps
    return [call("TfidfVectorizer" if weights else "CountVectorizer", **options, **weights)]


def spark_tokens(code: SparkCode, column: Column) -> str:
    """Add a column with each text's list of words to a Spark job, and return its name."""
    function = "cut_into_words" if code.recipe_for(column).chinese_words else "tokens"
    return code.column(code.own("tokens", column), call(function, code.text(column)))


def spark_counts(code: SparkCode, column: Column, made: str = "counts", most: int = ALL_WORDS) -> str:
    """Add the stages that count a text column's words to a Spark job, and return the name of the counts' column.

    That name starts with `made`. The vocabulary has at most `most` words. Options that Spark lacks are noted.
    """
    recipe = code.recipe_for(column)
    terms = spark_tokens(code, column)
    if recipe.stem:
        code.differs("Words are not stemmed.")
    if recipe.pairs and recipe.within_sentences:
        code.differs("The two words of a pair may come from different sentences.")
    if stop_words := sorted(Tokeniser.of(recipe).stop_words):
        terms = code.stage(
            "feature.StopWordsRemover",
            terms,
            code.own("words", column),
            stopWords=stop_words,
            caseSensitive=True,
        )
    if recipe.pairs:
        terms = code.stage("with_pairs", terms, code.own("terms", column), cut=recipe.chinese_words or None)
    return spark_counted(code, terms, code.own(made, column), most)


def spark_counted(code: SparkCode, terms: str, made: str, most: int = ALL_WORDS) -> str:
    """Add a `CountVectorizer` to a Spark job, from the column of lists `terms` to the column `made`. Return `made`.

    It keeps the `most` most common terms or, for trees, as many as the app gives them.
    """
    if code.recipe.sublinear:
        code.differs("Repeated words are counted in full, not by their log.")
    if uses_trees(code.recipe):
        most = WORDS_FOR_TREES
    min_df, max_df = _min_and_max_df(code.recipe)
    return code.stage("feature.CountVectorizer", terms, made, minDF=min_df, maxDF=max_df, vocabSize=most)


def spark_tfidf(code: SparkCode, counts: str) -> str:
    """Add the stages that turn the column `counts` into scikit-learn's TF-IDF to a Spark job. Return the result's name."""
    weighted = code.stage("SmoothIDF", counts, f"{counts}_idf")
    return code.stage("feature.Normalizer", weighted, f"{counts}_tfidf")
