"""Each piece of hand-written numerics against the library call that could replace it: python benchmarks/numerics.py

Each line is the work of one result on screen, on 60,000 listings. A piece stays only while a user would feel the gap.
"""

import numpy as np
from harness import timed
from msgspec.structs import replace
from sklearn import metrics as library
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Ridge
from statsmodels.regression.linear_model import OLS

from cycleswap_gui import cache
from cycleswap_gui.content import catalog
from cycleswap_gui.engine import linear
from cycleswap_gui.engine.explaining import effects
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.language.vocabulary import Vocabulary
from cycleswap_gui.engine.models import importance, intervals, metrics
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.models.tuning import ALPHAS
from cycleswap_gui.workspace import Recipe, replace_at


def report(what, ours, theirs):
    mine, plain = (timed(work, before=cache.entries.clear)[0] for work in (ours, theirs))
    print(f"{what}: {mine:.3f} s against {plain:.3f} s, {plain / mine:.1f} times as fast")


if __name__ == "__main__":
    w = replace_at(replace_at(catalog.lecture(), "source.rows", 60_000), "split.folds", 5)
    tested = fits.tested(w, Recipe(counts=True), silent)
    problem, model, texts = tested.problem, tested.models[0], tested.problem.text().values
    x, y = design(model.blocks, problem.inputs, model.train, silent), problem.y[model.train]
    report(
        "word counts of five folds",
        lambda: [Vocabulary.learn(Recipe(), problem.corpus(silent), f.train, silent) for f in tested.folds],
        lambda: [CountVectorizer(min_df=3).fit(texts[fold.train]) for fold in tested.folds],
    )
    report(
        "ridge at ten alphas",
        lambda: [system.solve(y, alpha, silent) for system in [linear.System(x)] for alpha in ALPHAS],
        lambda: [Ridge(alpha, tol=linear.TOLERANCE).fit(x, y) for alpha in ALPHAS],
    )
    labels, chances = (
        (y > np.median(y)).astype(int)[:12_000],
        np.random.default_rng(0).dirichlet([1, 1], 12_000),
    )
    calls = range(5 * intervals.PARTS)
    for name, ours, theirs in [
        (
            "RMSE",
            lambda: metrics.rmse(y[:12_000], y[-12_000:]),
            lambda: library.root_mean_squared_error(y[:12_000], y[-12_000:]),
        ),
        ("F1", lambda: metrics.f1(labels, chances), lambda: library.f1_score(labels, chances.argmax(axis=1))),
        ("AUC", lambda: metrics.auc(labels, chances), lambda: library.roc_auc_score(labels, chances[:, 1])),
    ]:
        report(
            f"{name} for one bar's interval",
            lambda f=ours: [f() for _ in calls],
            lambda f=theirs: [f() for _ in calls],
        )
    fitted = Ridge().fit(x, y)
    report(
        "permutation importance",
        lambda: importance.permutation_importances(tested, metrics.FOR_NUMBERS[0], silent),
        lambda: [permutation_importance(fitted, x[:12_000].toarray(), y[:12_000]) for _ in tested.folds],
    )
    hotels = replace_at(catalog.card("hotels").preset, "source.rows", 60_000)
    hotels = replace(
        hotels, roles=replace(hotels.roles, task="number", cut=None, others=(hotels.roles.group,))
    )
    line, ratings = fits.fitted(hotels, Recipe(), silent), tables.problem_of(hotels, silent)
    x = design(line.blocks, ratings.inputs, line.train, silent)
    report(
        f"intervals of {line.columns} coefficients",
        lambda: effects.tested_effects(line, ratings, silent),
        lambda: OLS(ratings.y[line.train], x.toarray()).fit().conf_int(),
    )
