"""What the kinds that start from a vocabulary share. It is no kind itself."""

import math
from dataclasses import dataclass

from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.model import ModelCode
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import Code, Nested, call, chain
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.language.vocabulary import WORDS_FOR_TREES, Tokeniser, Vocabulary, own_stop_words
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import Evidence, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import USUAL_DEPTH, Recipe

ALL_WORDS = 10_000_000


@dataclass(frozen=True, eq=False)
class Vectorised(Block):
    vocabulary: Vocabulary
    sublinear: bool

    needs_known_words = True

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return self.vocabulary.tfidf(corpus_of(column, progress), rows, self.sublinear, progress)


class Words(Vectorised):
    of_words = True

    def term(self, name: str) -> str:
        return self.named(f"“{name}”")

    header = term

    def evidence(self, name: str) -> Evidence:
        title = f"Texts with {wording.quoted(name)}{self.within}"
        return Evidence(title, None, name, self.vocabulary.tokeniser, column=self.column.name)


def learn(training: Training, column: Column, tokeniser: Tokeniser | None = None) -> Vocabulary:
    corpus = corpus_of(column, training.progress)
    return Vocabulary.learn(training.plan.recipe, corpus, training.rows, training.progress, tokeniser)


def training_tfidf(training: Training, column: Column) -> tuple[Vocabulary, Matrix]:
    words, corpus = learn(training, column), corpus_of(column, training.progress)
    return words, words.tfidf(corpus, training.rows, training.plan.recipe.sublinear, training.progress)


def has_words(code: ModelCode, count: int, kind: type[Vectorised] = Vectorised) -> bool:
    """Does any fold's vocabulary have this many?"""
    return any(isinstance(b, kind) and len(b.vocabulary.columns) >= count for b in code.blocks)


def _bounds(recipe: Recipe) -> tuple[float, float | None]:
    fewest = recipe.min_df if recipe.min_df < 1 else math.ceil(recipe.min_df)
    return fewest, float(recipe.max_df) if recipe.max_df < 1 else None


def analyzer(function: str, recipe: Recipe, **options: object) -> object:
    bound = call("partial", Code(function), **options, cut=recipe.chinese_words or None)
    return bound if len(bound.items) > 1 else Code(function)


def notebook(code: NotebookCode, column: Column, *then: object, **weights: object) -> None:
    """Counts or, with any `weights`, TF-IDF; and `then` further transformers."""
    recipe = code.recipe_for(column)
    own = sorted(own_stop_words(recipe))
    stop_words: object = own or None
    if recipe.stop_words:
        usual = f"sorted(STOP_WORDS{' | CHINESE_STOP_WORDS' * recipe.chinese_words})"
        stop_words = Nested(f"{usual} + [", tuple(("", w) for w in own), "]") if own else Code(usual)
    by_sentence = recipe.pairs and recipe.within_sentences
    options: dict[str, object] = {"stop_words": stop_words, "ngram_range": (1, 2) if recipe.pairs else None}
    if not code.is_simple(column) or recipe.stem or by_sentence:
        form = Code("stem_of") if recipe.stem else None
        function = "sentence_terms" if by_sentence else "terms"
        options = {
            "analyzer": analyzer(
                function, recipe, stop_words=stop_words, form=form, pairs=recipe.pairs or None
            )
        }
    code.steps.append((chain(*notebook_steps(code, options, weights), *then), column.name))


def notebook_steps(
    code: NotebookCode, options: dict[str, object], weights: dict[str, object]
) -> list[Nested]:
    options["min_df"], options["max_df"] = _bounds(code.recipe)
    steps = [call("TfidfVectorizer" if weights else "CountVectorizer", **options, **weights)]
    if code.recipe.learner in USUAL_DEPTH and has_words(code, WORDS_FOR_TREES):
        steps = [call("CountVectorizer", **options), call("CommonestWords", WORDS_FOR_TREES)]
        steps += [call("TfidfTransformer", **weights)] * bool(weights)
    return steps


def spark_tokens(code: SparkCode, column: Column) -> str:
    function = "cut_into_words" if code.recipe_for(column).chinese_words else "tokens"
    return code.column(code.own("tokens", column), call(function, code.text(column)))


def spark_counts(code: SparkCode, column: Column, made: str = "counts", most: int = ALL_WORDS) -> str:
    recipe, terms = code.recipe_for(column), spark_tokens(code, column)
    code.differs("Words are not stemmed." * recipe.stem)
    code.differs(
        "The two words of a pair may come from different sentences."
        * (recipe.pairs and recipe.within_sentences)
    )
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
    code.differs("Repeated words are counted in full, not by their log." * code.recipe.sublinear)
    fewest, commonest = _bounds(code.recipe)
    most = WORDS_FOR_TREES if code.recipe.learner in USUAL_DEPTH else most
    return code.stage("feature.CountVectorizer", terms, made, minDF=fewest, maxDF=commonest, vocabSize=most)


def spark_tfidf(code: SparkCode, counts: str) -> str:
    return code.stage(
        "feature.Normalizer", code.stage("SmoothIDF", counts, f"{counts}_idf"), f"{counts}_tfidf"
    )
