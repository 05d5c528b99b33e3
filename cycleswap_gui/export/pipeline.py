"""A recipe as pandas columns and a scikit-learn pipeline. Columns come in the engine's order, which trees notice."""

import math
import re
from collections.abc import Callable, Mapping

import msgspec

from cycleswap_gui import limits
from cycleswap_gui.content.lexicon import ratings
from cycleswap_gui.engine import text
from cycleswap_gui.engine.features import topics
from cycleswap_gui.engine.features.words import Vocabulary
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.learners import MOST_STEPS, WORDS_FOR_TREES
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.sentiment import counting
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.table import Column, coded
from cycleswap_gui.export import rows
from cycleswap_gui.export.source import Code, Nested, assigned, call, literal, unused, written
from cycleswap_gui.workspace import USUAL_DEPTH, Flag, Recipe, Workspace, learner_of, others_of, text_of

Attach = Callable[[str, str, Callable[[], bytes]], str]
"""Given what a file is, its ending and its content: the name under which it is kept beside the code."""
Step = tuple[object, object]
"""A transformer, and the column or columns that it reads."""

DENSE_FOR_TREES = 50
MOST_DENSE_CELLS = 50_000_000


def flag_pattern(flag: Flag, chinese: bool) -> str:
    """Plain words match at the start of a word, the longest first."""
    if flag.pattern:
        return text.plain(flag.words)
    start = rf"(?<![^\W{text.HAN}])" if chinese else r"\b"
    entries = sorted(text.listed(flag.words), key=len, reverse=True)
    options = [r"\s+".join(map(re.escape, entry.split())) for entry in entries]
    bounded = [entry[0].isalnum() and not text.HAS_HAN.match(entry) for entry in entries]
    if len(options) > 1 and all(bounded):
        return f"{start}({'|'.join(options)})"
    return "|".join(start * bound + option for option, bound in zip(options, bounded, strict=True)) or "(?!)"


def flags_of(recipe: Recipe) -> list[Flag]:
    return [flag for flag in recipe.flags if flag.words.strip()] if recipe.keywords else []


def own_stop_words(recipe: Recipe) -> list[str]:
    return sorted(set(text.tokens(text.plain(recipe.own_stop_words))))


def fewest_texts(recipe: Recipe) -> float:
    return recipe.min_df if recipe.min_df < 1 else math.ceil(recipe.min_df)


def _chain(*steps: object) -> object:
    return call("make_pipeline", *steps) if len(steps) > 1 else steps[0]


class Pipelines:
    """Writes one model after another. A column that an earlier model made is used again."""

    def __init__(
        self, w: Workspace, problem: Problem, taken: set[str], chinese: Mapping[str, bool], attach: Attach
    ) -> None:
        self._w, self._problem, self._taken, self._chinese, self._attach = w, problem, taken, chinese, attach
        self._made: dict[str, str] = {}
        self._scorers: dict[Scoring, str] = {}
        self.lines: list[str] = []
        """What must run before the models: the columns that need no training."""
        self._scaler = call("StandardScaler" if w.scaling == "standardise" else "PowersOfTen")

    def model(self, recipe: Recipe, evaluation: Evaluation) -> list[str]:
        """Lines that leave the recipe in a variable called model."""
        classes, lines = bool(self._problem.classes), []
        learner = learner_of(recipe, classes)
        widths = [model.columns for model in evaluation.models]
        model: object = call("DummyClassifier" if classes else "DummyRegressor")
        if learner != "mean" and max(widths):
            others = self._others(recipe)
            steps = [*others, *self._text(recipe, evaluation, others)]
            narrow = [width <= DENSE_FOR_TREES for width in widths]
            if learner in USUAL_DEPTH:
                threshold: int | None = 0 if all(narrow) else 1
            else:
                fits = max(widths) * len(self._problem.rows) <= MOST_DENSE_CELLS
                exact = learner == "least squares" and fits and (not all(narrow) or self._sparse(evaluation))
                threshold = 0 if exact else None
            lines = [
                assigned("features", call("make_column_transformer", *steps, sparse_threshold=threshold))
            ]
            either = learner in USUAL_DEPTH and any(narrow) and not all(narrow) and self._sparse(evaluation)
            between = [call("FunctionTransformer", Code("dense_if_narrow"))] if either else []
            model = _chain(Code("features"), *between, _learner(recipe, classes))
        if recipe.log_target and not classes:
            model = call(
                "TransformedTargetRegressor", model, func=Code("np.log"), inverse_func=Code("np.exp")
            )
        return [*lines, assigned("model", model)]

    @staticmethod
    def _sparse(evaluation: Evaluation) -> bool:
        return any(b.kind in ("category", "picked", "counts", "tfidf") for b in evaluation.models[0].blocks)

    def _column(self, wanted: str, value: Nested) -> str:
        if (key := written(value)) not in self._made:
            name = self._made[key] = unused(wanted, self._taken)
            self._taken.add(name)
            self.lines.append(assigned(f"data[{literal(name)}]", value))
        return self._made[key]

    def _others(self, recipe: Recipe) -> list[Step]:
        steps: list[Step] = []
        for name in others_of(self._w, recipe):
            column = self._problem.table[name]
            if column.kind in ("category", "text"):
                _add(steps, self._encoder(recipe, column), name)
                continue
            if column.kind == "date":
                name = self._column(f"{name} in years", call("years", Code(f"data[{literal(name)}]")))
            gaps = bool(column.missing()[self._problem.rows].any())
            fill = [call("SimpleImputer", strategy="median")] * gaps
            log = [call("FunctionTransformer", Code("np.log1p"))] * (column.name in recipe.logged)
            _add(steps, _chain(*fill, *log, self._scaler), name)
            if gaps:
                _add(steps, call("MissingIndicator", error_on_new=False), name)
        return steps

    def _encoder(self, recipe: Recipe, column: Column) -> Nested:
        """Trees and the cap on levels need the commonest first, with ties in the column's own order."""
        levels, _ = coded(column)
        if recipe.learner not in USUAL_DEPTH and len(levels) <= limits.LEVELS:
            return call("OneHotEncoder", handle_unknown="ignore")
        order = rows.own_order(column)
        return call("CommonestLevels", categories=[order] if order else None)

    def _text(self, recipe: Recipe, evaluation: Evaluation, others: list[Step]) -> list[Step]:
        name, steps = text_of(self._w, recipe), list[Step]()
        chinese, apply = self._chinese[name], f"data[{literal(name)}].apply"
        after = " (archived)" * recipe.archived
        if recipe.sentiment:
            scorer = self._scorer(Scoring.of(recipe.scorer, self._w.lexicon))
            if recipe.scope == "whole":
                made = self._column("sentiment" + after, call(apply, Code(f"{scorer}.score")))
            else:
                combine = Code({"lowest": "min", "highest": "max", "mean": "np.mean"}[recipe.scope])
                value = call(apply, Code("by_sentence"), scorer=Code(scorer), combine=combine)
                made = self._column(f"{recipe.scope} sentence{after}", value)
            _add(steps, "passthrough", made)
        if recipe.length:
            value = call(apply, Code("length" if chinese else "lambda text: len(text.split())"))
            _add(steps, self._scaler, self._column("length" + after, value))
        for flag in flags_of(recipe):
            function = Code("affirms" if flag.skip_negated else "mentions")
            value = call(apply, function, pattern=flag_pattern(flag, chinese))
            _add(steps, "passthrough", self._column((flag.name or flag.words) + after, value))
        if recipe.keywords and recipe.picked:
            read = [name, *(column for _, columns in others for column in columns)]  # type: ignore[attr-defined]
            picker = call(
                "PickedKeywords",
                name,
                recipe.picked,
                others=call("make_column_transformer", *others, sparse_threshold=0) if others else None,
                classes=bool(self._problem.classes) or None,
                analyzer=Code("terms") if chinese else None,
            )
            steps.append((picker, list(dict.fromkeys(read))))
        capped = recipe.learner in USUAL_DEPTH and any(
            len(block.source.columns) == WORDS_FOR_TREES
            for model in evaluation.models
            for block in model.blocks
            if isinstance(block.source, Vocabulary) and block.kind != "picked"
        )
        return steps + [(transformer, name) for transformer in _words(recipe, chinese, capped)]

    def _scorer(self, scoring: Scoring) -> str:
        if scoring not in self._scorers:
            if scoring.counts:
                words: Mapping[str, float] = counting.signs(scoring.lists)
                what, name = "word-lists", "counter_with_negation" if scoring.negation else "counter"
            else:
                words = ratings(scoring.edits)
                what, name = ("edited-lexicon", "edited_vader") if scoring.edits else ("lexicon", "vader")
            file = self._attach(
                what,
                ".json",
                lambda: msgspec.json.format(msgspec.json.encode(words, order="sorted"), indent=1),
            )
            made = call("WordCount" if scoring.counts else "Vader", file, negation=scoring.negation or None)
            self.lines.append(assigned(name, made))
            self._scorers[scoring] = name
        return self._scorers[scoring]


def _add(steps: list[Step], transformer: object, column: str) -> None:
    """Neighbours that are treated alike share a step."""
    if steps and steps[-1][0] == transformer and "CommonestLevels(" not in written(transformer):
        steps[-1] = (transformer, [*steps[-1][1], column])  # type: ignore[misc]
    else:
        steps.append((transformer, [column]))


def _words(recipe: Recipe, chinese: bool, capped: bool) -> list[object]:
    own = own_stop_words(recipe)
    stop_words: object = own or None
    if recipe.stop_words:
        stop_words = Nested("STOP_WORDS + [", tuple(("", w) for w in own), "]") if own else Code("STOP_WORDS")
    options = {"min_df": fewest_texts(recipe), "max_df": float(recipe.max_df) if recipe.max_df < 1 else None}
    by_sentence = recipe.pairs and recipe.within_sentences
    reading: dict[str, object] = {"stop_words": stop_words, "ngram_range": (1, 2) if recipe.pairs else None}
    if chinese or recipe.stem or by_sentence:
        function = Code("sentence_terms" if by_sentence else "terms")
        form = Code("stem") if recipe.stem else None
        bound = call("partial", function, stop_words=stop_words, form=form, pairs=recipe.pairs or None)
        reading = {"analyzer": bound if len(bound.items) > 1 else function}

    def vectoriser(**weights: object) -> list[object]:
        counter = call("CountVectorizer", **reading, **options)
        if capped:
            weigh = [call("TfidfTransformer", **weights)] if weights else []
            return [counter, call("CommonestWords", WORDS_FOR_TREES), *weigh]
        return [call("TfidfVectorizer", **reading, **options, **weights) if weights else counter]

    tfidf, found = vectoriser(sublinear_tf=recipe.sublinear or None), []
    if recipe.counts:
        damped = {"sublinear_tf": True, "use_idf": False, "norm": Code("None")} if recipe.sublinear else {}
        found.append(_chain(*vectoriser(**damped)))
    if recipe.tfidf:
        found.append(_chain(*tfidf))
    if recipe.components:
        found.append(_chain(*tfidf, call("PCA", recipe.components, svd_solver="arpack", random_state=0)))
    if recipe.topics:
        found.append(_chain(*tfidf, call("Topics", call("NMF", recipe.topics, **topics.SETTINGS))))
    return found


def _learner(recipe: Recipe, classes: bool) -> Nested:
    learner, balanced = learner_of(recipe, classes), "balanced" if classes and recipe.balanced else None
    if learner == "least squares":
        return call("LinearRegression")
    if learner == "ridge":
        return call("Ridge", alpha=recipe.alpha, tol=1e-9)
    if learner == "logistic":
        return call("LogisticRegression", C=1 / recipe.alpha, class_weight=balanced, max_iter=MOST_STEPS)
    kind, depth = "Classifier" if classes else "Regressor", recipe.depth or USUAL_DEPTH[learner]
    options: dict[str, object] = {"max_depth": depth, "random_state": 0}
    if learner == "tree":
        return call(f"DecisionTree{kind}", **options, class_weight=balanced)
    if learner == "boosting":
        name = "BalancedBoosting" if balanced else f"GradientBoosting{kind}"
        return call(name, n_estimators=recipe.trees, learning_rate=recipe.rate, **options)
    share = None if classes else Code("1 / 3")
    return call(f"RandomForest{kind}", recipe.trees, max_features=share, **options, class_weight=balanced)
