"""Tuned defaults and the search, against the baseline and against plain scikit-learn, on a folder of tables.

python benchmarks/tuning.py FOLDER defaults    each default word model against the baseline, over 10 splits
python benchmarks/tuning.py FOLDER search [SEED]  the search's test score against GridSearchCV's
python benchmarks/tuning.py FOLDER speed       the tuned defaults' time against GridSearchCV's
python benchmarks/tuning.py FOLDER search_speed
"""

import sys

import numpy as np
from harness import cold, opened_tables, timed
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_union

from cycleswap_gui.engine.models.splits import folds_of, inner_split
from cycleswap_gui.engine.models.validation import ALPHAS
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.models.search import best_recipe
from cycleswap_gui.workspace import replace_at

SCALES = {"learner__scale": ["raw", "capped", "log"]}
SCORING = {"rmse": "neg_root_mean_squared_error", "accuracy": "accuracy", "f1": "f1_macro"}


class ScaledRidge(RegressorMixin, BaseEstimator):
    def __init__(self, alpha=1.0, scale="raw"):
        self.alpha, self.scale = alpha, scale

    def fit(self, x, y):
        y = {"raw": y, "capped": np.minimum(y, np.quantile(y, 0.99)), "log": np.log1p(np.abs(y))}[self.scale]
        self.ridge_ = Ridge(self.alpha).fit(x, y)
        return self

    def predict(self, x):
        return np.expm1(self.ridge_.predict(x)) if self.scale == "log" else self.ridge_.predict(x)


def grid_search(w, features, alphas, /, **grid):
    """Fitted on the app's training rows, with the app's folds. Returns its test score and its CPU seconds."""
    problem, ((train, test),), metric = tables.problem_of(w, silent), fits.folds(w, silent), fits.metric_of(w)
    texts, folds = problem.text().values, folds_of(problem, train, inner_split(problem, train, w.split))
    place = np.empty(len(texts), int)
    place[train] = np.arange(len(train))
    learner = LogisticRegression(max_iter=2000) if problem.classes else ScaledRidge()
    grid |= {"learner__C": [1 / a for a in alphas]} if problem.classes else {"learner__alpha": alphas}
    scoring = "f1" if metric.key == "f1" and len(problem.classes) == 2 else SCORING[metric.key]
    tuner = GridSearchCV(
        Pipeline([("features", features), ("learner", learner)]),
        grid,
        scoring=scoring,
        cv=[(place[a], place[b]) for a, b in folds],
    )
    seconds = timed(lambda: tuner.fit(texts[train], problem.y[train]), 1)[1]
    predicted = (tuner.predict_proba if problem.classes else tuner.predict)(texts[test])
    return metric.score(problem.y[test], predicted), seconds


def defaults(folder):
    for name, w in opened_tables(folder, 3000):
        splits = [replace_at(w, "split.seed", seed) for seed in range(10)]
        metric = fits.metric_of(w)
        scores = np.mean(
            [[fits.tested(s, r, silent).score(metric) for r in w.recipes] for s in splits], axis=0
        )
        print(
            f"{name:44} {metric.key:8} baseline {scores[0]:10.4g}; word models",
            *(f"{s:10.4g}" for s in scores[2:]),
        )
        yield min(metric.gain(scores[0], each) for each in scores[2:]) / (abs(scores[0]) or 1)
        cold()


def speed(folder):
    """Best of two, so that no import is timed."""
    for name, w in opened_tables(folder, 1000):
        ours = timed(lambda w=w: [fits.tested(w, recipe, silent) for recipe in w.recipes[3:]], 2, cold)[1]
        weights = (
            {"learner__class_weight": ["balanced"]} if tables.problem_of(w, silent).has_rare_class else {}
        )
        theirs = sum(
            grid_search(w, kind(min_df=3), ALPHAS, **weights)[1]
            for kind in (CountVectorizer, TfidfVectorizer)
        )
        print(f"{name:44} {ours:6.2f} s against {theirs:6.1f} s: ×{theirs / ours:.0f}")
        yield theirs / ours


def search(folder):
    """The plain side tries fewer set-ups than the app: one set of features and five alphas."""
    for name, w in opened_tables(folder, 800):
        w = replace_at(w, "split.seed", int(sys.argv[3]) if sys.argv[3:] else w.split.seed)
        _, ours, winner = timed(lambda w=w: best_recipe(w, silent), 1, cold)
        metric, options = fits.metric_of(w), {"sublinear_tf": True, "min_df": 2}
        mine = fits.tested(winner.added_to(w), winner.recipe, silent).score(metric)
        features = make_union(
            TfidfVectorizer(ngram_range=(1, 2), **options),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), **options),
        )
        grid = SCALES if w.roles.task == "number" else {"learner__class_weight": ["balanced"]}
        plain, theirs = grid_search(
            w, features, (0.03, 0.1, 0.3, 1, 3) if w.roles.task == "classes" else (0.3, 1, 3, 10, 30), **grid
        )
        print(
            f"{name:44} {metric.key:8} {mine:10.4g} against {plain:10.4g}; {ours:5.1f} s against {theirs:5.1f} s"
        )
        yield metric.gain(plain, mine) / (max(abs(plain), abs(mine)) or 1)


def search_speed(folder):
    """The same features and the same grid on both sides. GridSearchCV needs minutes, so few tables and rows are used."""
    options = {"sublinear_tf": True, "min_df": 2}
    words, pairs = TfidfVectorizer(**options), TfidfVectorizer(ngram_range=(1, 2), **options)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), **options)
    counts = TfidfVectorizer(use_idf=False, norm=None, **options)
    features = [counts, words, pairs, make_union(words, letters), make_union(pairs, letters)]
    for name, w in list(opened_tables(folder, 300))[-4:-2]:
        ours = timed(lambda w=w: best_recipe(w, silent), 2, cold)[1]
        grid = {"learner__class_weight": [None, "balanced"]} if w.roles.task == "classes" else SCALES
        theirs = grid_search(w, words, ALPHAS, **{"features": features} | grid)[1]
        print(f"{name:44} {ours:6.2f} s against {theirs:6.1f} s: ×{theirs / ours:.0f}")
        yield theirs / ours


if __name__ == "__main__":
    found = list(
        {each.__name__: each for each in (defaults, speed, search, search_speed)}[sys.argv[2]](sys.argv[1])
    )
    print(
        f"least {min(found):+.3f}, median {np.median(found):+.3f}, mean {np.mean(found):+.3f}, most {max(found):+.3f}"
    )
