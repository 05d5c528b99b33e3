"""The selected recipe as a PySpark ML job. What Spark cannot do the same way is named, never hidden."""

import math

import numpy as np

from cycleswap_gui import limits
from cycleswap_gui.engine import text
from cycleswap_gui.engine.features.flags import flagged
from cycleswap_gui.engine.features.recipe import RAREST_KEYWORD
from cycleswap_gui.engine.features.words import Tokeniser, Vocabulary
from cycleswap_gui.engine.models.learners import MOST_STEPS, WORDS_FOR_TREES
from cycleswap_gui.engine.table import Column, Floats, coded
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import rows, templates
from cycleswap_gui.export.pipeline import fewest_texts, flag_pattern, flags_of
from cycleswap_gui.export.sidecars import SidecarFiles
from cycleswap_gui.export.source import Code, Nested, call, unused, written
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.workspace import USUAL_DEPTH, Recipe, Workspace, learner_of, others_of, replace_at, text_of

WORDS_FOR_COMPONENTS = 2_000
"""Spark's PCA holds a dense matrix of every word against every other."""
TREE_BINS = 256
LETTER = r"\p{L}\p{N}_"
"""Python's \\w, for Java."""


def _stage(kind: str, source: object, made: str, **options: object) -> Nested:
    return call(
        kind if kind == "SmoothIDF" else f"feature.{kind}", inputCol=source, outputCol=made, **options
    )


class _Job:
    def __init__(self, w: Workspace, recipe: Recipe, progress: Progress) -> None:
        self._w, self._recipe, self._progress = w, recipe, progress
        self._problem = problem = tables.problem_of(w, progress)
        self._evaluation = fits.tested(w, recipe, progress)
        self._learner = learner_of(recipe, bool(problem.classes))
        self._letters = rows.letters_of(problem.table[text_of(w, recipe)], problem.rows, progress)
        self._chinese = bool(text.HAS_HAN.search(self._letters))
        self.data = rows.columns_of(w, problem, [recipe])
        self.differences: list[str] = []
        self._columns = {"text": text_of(w, recipe), "target": w.roles.target}
        if w.split.by in ("group", "time"):
            self._columns[w.split.by] = getattr(w.roles, w.split.by)
        self._stages: list[object] = []
        self._features: list[str] = []
        self._numbers: dict[str, bool] = {}
        self._dates: list[str] = []
        self._categories: list[str] = []
        self._carried: list[str] = []
        self._flags: dict[str, str] = {}

    def add_column(self, wanted: str, values: Floats) -> str:
        name = unused(wanted, self.data)
        self.data[name] = Column(name, "number", values)
        return name

    def values(self) -> dict[str, object]:
        """What the template needs."""
        w, recipe, problem = self._w, self._recipe, self._problem
        self._others()
        others = list(self._features)
        self._scores_and_flags()
        picked = recipe.picked * recipe.keywords
        self._words(picked)
        if self._learner == "mean" or not self._features:
            raise UserError(
                f"{wording.quoted(recipe.name)} has nothing that Spark could learn from.",
                "Select a model that uses other columns, keywords or words.",
            )
        self._stages.append(call("feature.VectorAssembler", inputCols=self._features, outputCol="features"))
        self._stages.append(self._model())
        classes, han = len(problem.classes), text.HAN.encode("unicode_escape").decode()
        targets = f'[F.col("label") == each for each in range({classes})]' if classes else '[F.col("label")]'
        boosts = self._learner == "boosting"
        modules = {
            "Pipeline",
            "evaluation",
            "feature",
            "classification" if classes and not boosts else "regression",
        }
        modules |= {*["regression"] * bool(picked and others), *["Estimator", "Transformer"] * boosts}
        spread = "" if classes else ' * train.agg(F.stddev_pop("label")).first()[0]'
        return {
            "modules": Code(", ".join(sorted(modules))),
            "boosts": boosts,
            "scores": {
                metric.key: round(score, 4)
                for metric in fits.metrics_of(w)
                if math.isfinite(score := self._evaluation.score(metric))
            },
            "columns": self._columns,
            "classes": classes,
            "named_classes": [] if problem.is_cut else list(problem.classes),
            "cut": w.roles.cut,
            "logged": recipe.log_target and not classes,
            "plain": {old: new for old, new in rows.plain_forms(self._letters).items() if len(new) == 1},
            "dates": self._dates,
            "categories": self._categories,
            "carried": self._carried,
            "length": recipe.length and (rf"(?U)[{han}]|[^\s{han}]+" if self._chinese else r"(?U)\S+"),
            "flags": self._flags,
            "split": w.split.by,
            "seed": w.split.seed,
            "dated": bool(w.roles.time) and problem.table[w.roles.time].kind == "date",
            "numbers": self._numbers,
            "powers_of_ten": w.scaling == "powers of ten",
            "tfidf": recipe.tfidf or recipe.components,
            "picked": picked,
            "picks_by_residual": bool(picked and others),
            "others": others,
            "targets": Code(targets),
            "rarest": RAREST_KEYWORD,
            "stop_words": sorted(Tokeniser.of(recipe).stop_words) if self._counts_words else [],
            "balanced": bool(classes and recipe.balanced),
            "penalty": self._learner in ("ridge", "logistic") and Code(f"{recipe.alpha!r}{spread} / rows"),
            "stages": self._stages,
        }

    @property
    def _counts_words(self) -> bool:
        return self._recipe.has_words or self._recipe.components > 0

    def _others(self) -> None:
        for number, name in enumerate(others_of(self._w, self._recipe), 1):
            column, short = self._problem.table[name], f"other_{number}"
            self._columns[short] = name
            if column.kind in ("category", "text"):
                self._categories.append(short)
                self._stages += [
                    _stage("StringIndexer", short, f"{short}_index", handleInvalid="keep"),
                    _stage("OneHotEncoder", f"{short}_index", f"{short}_values"),
                ]
                self._features.append(f"{short}_values")
                if len(coded(column)[0]) > limits.LEVELS:
                    self.differences.append(
                        f"Every value of {wording.quoted(name)} gets a column, not only the commonest {limits.LEVELS}."
                    )
                continue
            self._dates += [short] * (column.kind == "date")
            self._numbers[short] = name in self._recipe.logged
            self._features += [
                short,
                *[f"{short}_missing"] * bool(column.missing()[self._problem.rows].any()),
            ]

    def _carry(self, short: str, wanted: str, values: Floats, what: str) -> None:
        name = self._columns[short] = self.add_column(wanted, values)
        self._carried.append(short)
        self._features.append(short)
        self.differences.append(
            f"{what} is read from the exported column {wording.quoted(name)}, which any other table must also have."
        )

    def _scores_and_flags(self) -> None:
        recipe, progress = self._recipe, self._progress
        corpus = self._problem.inputs(recipe.archived, progress).corpus
        if recipe.sentiment:
            scores = fits.plan_of(self._w, recipe).scoring.column(corpus, progress, recipe.scope)
            self._carry("sentiment", "sentiment", scores, "Sentiment")
        if recipe.length:
            self._numbers["length"] = False
            self._features.append("length")
        for number, flag in enumerate(flags_of(recipe), 1):
            short = f"flag_{number}"
            if flag.pattern or flag.skip_negated:  # Java reads patterns differently
                what = "A flag with a pattern" if flag.pattern else "A flag that skips negated mentions"
                self._carry(short, flag.name or short, flagged(flag, corpus, progress).astype(float), what)
            else:
                self._flags[short] = "(?iU)" + flag_pattern(flag, self._chinese)
                self._features.append(short)

    def _words(self, picked: int) -> None:
        recipe, stages, source = self._recipe, self._stages, "tokens"
        if recipe.topics:
            self.differences.append("Topics are left out, since Spark has no NMF.")
        if not picked and not self._counts_words:
            return
        pattern = f"[{LETTER}]{{2,}}"
        if self._chinese:
            han = text.HAN.encode("unicode_escape").decode()
            pattern = f"[{han}]|[{LETTER}&&[^{han}]]{{2,}}"
            self.differences.append("Chinese is counted by single characters, without their pairs.")
        stages.append(_stage("RegexTokenizer", "text", "tokens", pattern=pattern, gaps=False))
        if picked:
            stages.append(call("PickedKeywords"))
            self._features.append("picked")
        if not self._counts_words:
            return
        self.differences += [
            difference
            for difference, applies in {
                "Words are not stemmed.": recipe.stem,
                "Pairs of words may reach across the end of a sentence.": recipe.pairs
                and recipe.within_sentences,
                "Repeated words are counted in full, not by their log.": recipe.sublinear,
            }.items()
            if applies
        ]
        if Tokeniser.of(recipe).stop_words:
            stages.append(
                _stage("StopWordsRemover", source, "words", stopWords=Code("STOP_WORDS"), caseSensitive=True)
            )
            source = "words"
        if recipe.pairs:
            statement = f"SELECT *, concat({source}, pairs) AS terms FROM __THIS__"
            stages += [
                _stage("NGram", source, "pairs", n=2),
                call("feature.SQLTransformer", statement=statement),
            ]
            source = "terms"
        stages.append(
            _stage(
                "CountVectorizer",
                source,
                "counts",
                minDF=fewest_texts(recipe),
                maxDF=recipe.max_df if recipe.max_df < 1 else None,
                vocabSize=self._vocabulary_size(),
            )
        )
        if recipe.tfidf or recipe.components:
            stages += [_stage("SmoothIDF", "counts", "weighted"), _stage("Normalizer", "weighted", "tfidf")]
        if recipe.components:
            stages.append(_stage("PCA", "tfidf", "components", k=recipe.components))
        self._features += [name for name in ("counts", "tfidf", "components") if getattr(recipe, name)]

    def _vocabulary_size(self) -> int:
        if self._learner in USUAL_DEPTH:
            return WORDS_FOR_TREES
        if not self._recipe.components:
            return 10_000_000
        blocks = [block for block in self._evaluation.models[0].blocks if block.kind == "components"]
        words: Vocabulary = blocks[0].source
        if len(words.columns) > WORDS_FOR_COMPONENTS:
            self.differences.append(
                f"With components, only the {WORDS_FOR_COMPONENTS:,} commonest words are kept."
            )
        return WORDS_FOR_COMPONENTS

    def _model(self) -> Nested:
        recipe, learner, classes = self._recipe, self._learner, len(self._problem.classes)
        weight = "weight" if classes and recipe.balanced else None
        if learner == "least squares":
            return call("regression.LinearRegression", regParam=1e-9, maxIter=MOST_STEPS)
        if learner in ("ridge", "logistic"):
            kind = "classification.LogisticRegression" if classes else "regression.LinearRegression"
            return call(
                kind, regParam=Code("penalty"), standardization=False, maxIter=MOST_STEPS, weightCol=weight
            )
        how = "draws other random trees" if learner == "forest" else "grows trees in its own way"
        self.differences.append(f"Spark {how}, so the scores can differ.")
        module, kind = ("classification", "Classifier") if classes else ("regression", "Regressor")
        depth = recipe.depth or USUAL_DEPTH[learner]
        options: dict[str, object] = {"maxDepth": depth, "maxBins": TREE_BINS, "seed": 0}
        if learner == "tree":
            return call(f"{module}.DecisionTree{kind}", **options, weightCol=weight)
        if learner == "forest":
            return call(f"{module}.RandomForest{kind}", numTrees=recipe.trees, **options, weightCol=weight)
        return call(
            "BoostedTrees", call("regression.DecisionTreeRegressor", **options), recipe.trees, recipe.rate
        )


def job(w: Workspace, sidecars: SidecarFiles, progress: Progress) -> tuple[str, list[str]]:
    """The job's source, and notes that name the model and whatever has no Spark equivalent."""
    model, one_split = comparison.chosen(w, progress), replace_at(w, "split.folds", 1)
    made, problem = _Job(one_split, model.recipe, progress), tables.problem_of(w, progress)
    values = made.values()
    if w.split.folds > 1:
        made.differences.append(f"It tests on one held-out quarter, not on {w.split.folds} folds.")
    tested = np.zeros(len(problem.table))
    tested[fits.folds(one_split, progress)[0].test] = 1
    is_test = made.add_column("is_test", tested)
    differences = list(dict.fromkeys(made.differences))
    source = templates.render(
        "spark-job.py.j2",
        **values,
        label=model.label,
        leaks=model.leaks,
        differences=differences,
        is_test=is_test,
        file=sidecars.add("data", ".jsonl", rows.as_json_lines(made.data, problem.rows, progress)),
        code=Code,
        assign=lambda name, value, indent="": Code(written(value, f"{name} = ", indent)),
    )
    notes = [f"The job fits “{model.label}”.", *[rows.HUNT] * bool(w.leakage.hunt)]
    return source, [*notes, "Some of it has no Spark equivalent:", *differences] if differences else notes
