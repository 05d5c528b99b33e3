"""Each learner, split and score against plain scikit-learn and statsmodels."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import compounds
from scipy import sparse
from sklearn import dummy, ensemble, linear_model, metrics, model_selection, tree
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from cycleswap_gui.content import catalog
from cycleswap_gui.engine import linear
from cycleswap_gui.engine.datasets import generate
from cycleswap_gui.engine.explaining import effects
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models import intervals, learners, validation
from cycleswap_gui.engine.models.fitting import evaluate, fit
from cycleswap_gui.engine.models.metrics import FOR_CLASSES, FOR_NUMBERS
from cycleswap_gui.engine.models.splits import folds_of
from cycleswap_gui.engine.problem import build_problem
from cycleswap_gui.engine.table import Column, Table, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Cancelled, silent
from cycleswap_gui.studies.models.threshold import THRESHOLDS, cost_per_100
from cycleswap_gui.workspace import Costs, Generated, Recipe, Roles, Split

ROWS = 240
RNG = np.random.default_rng(1)
LISTINGS = generate(Generated("cycleswap", ROWS, 1))
FRAME = pd.DataFrame(
    {
        "text": LISTINGS["description"].values,
        "guide": LISTINGS["book_value"].values + RNG.random(ROWS),
        "gappy": np.where(RNG.random(ROWS) < 0.2, np.nan, RNG.normal(size=ROWS)),
        "town": RNG.choice(list("abcdefgh"), ROWS),
        "day": RNG.permutation(ROWS).astype(float),
        "price": LISTINGS["price"].values + RNG.random(ROWS),
        "grade": LISTINGS["condition"].values,
        "good": np.where(np.isin(LISTINGS["condition"].values, ["good", "excellent"]), "yes", "no"),
    }
)


def problem(target="price", others=("guide",), frame=FRAME, **roles):
    columns = tuple(
        Column(name, "number", values.to_numpy())
        if values.dtype == float
        else Column(name, "category", strings(values))
        for name, values in frame.items()
    )
    task = "number" if frame[target].dtype == float else "classes"
    return build_problem(Table.of("t", columns), Roles("text", target, others, **({"task": task} | roles)))


def run(posed, recipe, split=Split()):  # noqa: B008
    return evaluate(posed, Plan(recipe), folds_of(posed, posed.rows, split), silent)


def plain(learner, words=None, guide=None, **more):
    steps = [("guide", guide or StandardScaler(), ["guide"]), *((name, *step) for name, step in more.items())]
    return make_pipeline(
        ColumnTransformer([*steps, *([("text", words, "text")] if words else [])], sparse_threshold=0),
        learner,
    )


def counts():
    return CountVectorizer(min_df=3)


TREES = {"random_state": 0, "n_estimators": 12}
LOG = make_pipeline(FunctionTransformer(np.log1p), StandardScaler())


@pytest.mark.parametrize(
    ("target", "recipe", "pipeline"),
    [
        ("price", Recipe(learner="mean"), plain(dummy.DummyRegressor())),
        ("price", Recipe(counts=True, alpha=3), plain(linear_model.Ridge(3), counts())),
        (
            "price",
            Recipe(tfidf=True, pairs=True, min_df=1),
            plain(linear_model.Ridge(), TfidfVectorizer(ngram_range=(1, 2))),
        ),
        (
            "price",
            Recipe(counts=True, learner="least squares"),
            plain(linear_model.LinearRegression(), counts()),
        ),
        (
            "price",
            Recipe(components=4),
            plain(
                linear_model.LinearRegression(),
                make_pipeline(TfidfVectorizer(min_df=3), PCA(4, svd_solver="arpack")),
            ),
        ),
        (
            "price",
            Recipe(sentiment=True),
            plain(linear_model.LinearRegression(), FunctionTransformer(lambda t: compounds(t)[:, None])),
        ),
        ("price", Recipe(logged=("guide",)), plain(linear_model.LinearRegression(), guide=LOG)),
        (
            "price",
            Recipe(counts=True, learner="tree", depth=3),
            plain(tree.DecisionTreeRegressor(max_depth=3, random_state=0), counts()),
        ),
        (
            "price",
            Recipe(learner="forest", trees=12),
            plain(ensemble.RandomForestRegressor(max_depth=12, max_features=1 / 3, **TREES)),
        ),
        (
            "price",
            Recipe(counts=True, learner="boosting", trees=12, depth=2),
            plain(ensemble.GradientBoostingRegressor(max_depth=2, **TREES), counts()),
        ),
        ("grade", Recipe(learner="mean"), plain(dummy.DummyClassifier())),
        (
            "grade",
            Recipe(tfidf=True, alpha=0.5),
            plain(linear_model.LogisticRegression(C=2), TfidfVectorizer(min_df=3)),
        ),
        (
            "good",
            Recipe(counts=True, balanced=True),
            plain(linear_model.LogisticRegression(class_weight="balanced"), counts()),
        ),
        (
            "good",
            Recipe(learner="tree", balanced=True),
            plain(tree.DecisionTreeClassifier(max_depth=5, random_state=0, class_weight="balanced")),
        ),
        (
            "grade",
            Recipe(learner="forest", trees=12),
            plain(ensemble.RandomForestClassifier(max_depth=12, **TREES)),
        ),
        ("grade", Recipe(learner="boosting", trees=12), plain(ensemble.GradientBoostingClassifier(**TREES))),
    ],
)
def test_each_learner_equals_a_plain_pipeline(target, recipe, pipeline):
    train, test = model_selection.train_test_split(FRAME, test_size=0.25, random_state=3)
    pipeline.fit(train, train[target])
    mine = run(problem(target), recipe)
    assert list(mine.rows) == list(test.index)
    if target == "price":
        predicted = pipeline.predict(test)
        scores = [
            f(test[target], predicted)
            for f in (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
        ]
        assert mine.predicted == pytest.approx(predicted, abs=1e-4)
        assert [mine.score(metric) for metric in FOR_NUMBERS] == pytest.approx(scores)
    else:
        chances, y, two = pipeline.predict_proba(test), mine.problem.y[mine.rows], target == "good"
        assert mine.predicted == pytest.approx(chances, abs=1e-5)
        scores = [
            metrics.accuracy_score(y, chances.argmax(1)),
            metrics.f1_score(y, chances.argmax(1), average="binary" if two else "macro", zero_division=0),
            metrics.roc_auc_score(y, chances[:, 1] if two else chances, multi_class="ovr"),
        ]
        assert [mine.score(metric) for metric in FOR_CLASSES] == pytest.approx(scores)


def test_gaps_and_categories_are_handled_inside_each_fold():
    pipeline = plain(
        linear_model.LinearRegression(),
        gappy=(SimpleImputer(strategy="median", add_indicator=True), ["gappy"]),
        town=(OneHotEncoder(handle_unknown="ignore"), ["town"]),
    )
    cv = model_selection.KFold(4, shuffle=True, random_state=3)
    scores = model_selection.cross_val_score(
        pipeline, FRAME, FRAME.price, cv=cv, scoring="neg_root_mean_squared_error"
    )
    assert run(problem(others=("guide", "gappy", "town")), Recipe(), Split(folds=4)).score(
        FOR_NUMBERS[0]
    ) == pytest.approx(-scores.mean())


@pytest.mark.parametrize("alpha", [0.01, 1, 100])
def test_the_iterative_solver_is_exact_on_wide_counts(rng, alpha):
    x = sparse.random(
        300, linear.DIRECT_UP_TO + 100, 0.03, "csr", rng=0, data_rvs=lambda n: rng.integers(1, 9, n)
    )
    y = rng.normal(1e5, 1e3, 300)
    assert linear.solve(x, y, alpha, silent).weights == pytest.approx(
        linear_model.Ridge(alpha).fit(x.toarray(), y).coef_, abs=0.01
    )


@pytest.mark.parametrize("scaling", ["standardise", "powers of ten"])
@pytest.mark.parametrize(("times", "plus"), [(1e6, 0), (1e-6, 0), (1, 1e9)])
def test_the_size_of_a_number_column_does_not_change_least_squares(scaling, times, plus):
    moved = problem(others=("guide", "day"), frame=FRAME.assign(guide=FRAME.guide * times + plus))
    mine = evaluate(moved, Plan(Recipe(length=True), scaling), folds_of(moved, moved.rows, Split()), silent)
    assert mine.predicted == pytest.approx(
        run(problem(others=("guide", "day")), Recipe(length=True)).predicted, abs=1e-3
    )


@pytest.mark.parametrize(
    ("split", "splitter"),
    [
        (Split("stratified"), model_selection.StratifiedShuffleSplit(1, test_size=0.25, random_state=3)),
        (Split("stratified", 5), model_selection.StratifiedKFold(5, shuffle=True, random_state=3)),
        (Split("group"), model_selection.GroupShuffleSplit(1, test_size=0.25, random_state=3)),
        (Split("group", 4), model_selection.GroupKFold(4, shuffle=True, random_state=3)),
        (Split("time"), model_selection.TimeSeriesSplit(3)),
        (Split("time", 5), model_selection.TimeSeriesSplit(5)),
    ],
)
def test_each_split_equals_scikit_learns(split, splitter):
    posed = problem("grade", group="town", time="day")
    frame = FRAME.sort_values("day") if split.by == "time" else FRAME
    theirs = list(splitter.split(frame, frame.grade, *([frame.town] if split.by == "group" else [])))[
        -split.folds :
    ]
    mine = folds_of(posed, posed.rows, split)
    assert [(set(a), set(b)) for a, b in mine] == [
        (set(frame.index[a]), set(frame.index[b])) for a, b in theirs
    ]


@given(st.lists(st.integers(0, 6), min_size=ROWS, max_size=ROWS), st.integers(1, 4))
@settings(max_examples=25)
def test_a_split_by_time_never_trains_on_the_present(days, folds):
    posed = problem(frame=FRAME.assign(day=np.array(days, float)), time="day")
    try:
        parts = folds_of(posed, posed.rows, Split("time", folds))
    except UserError as error:
        assert "too few different values" in str(error)
    else:
        assert len(parts) == folds and all(np.take(days, a).max() < np.take(days, b).min() for a, b in parts)


def test_intervals_equal_statsmodels():
    posed = problem(others=("guide", "town"))
    model = run(posed, Recipe(length=True)).models[0]
    guide, town, length = effects.tested_effects(model, posed, silent)
    frame = FRAME.assign(length=FRAME.text.str.split().str.len()).iloc[model.train]
    theirs = smf.ols(f"price ~ guide + length + C(town, Treatment('{town.block.names[0]}'))", frame).fit()
    second = next(name for name in theirs.params.index if name.endswith(f"[T.{town.block.names[1]}]"))
    for each, place, name in ((guide, 0, "guide"), (length, 0, "length"), (town, 1, second)):
        value, margin = each.values[0, place], each.margins[place]
        robust = theirs.model.fit(cov_type="HC1", use_t=True)
        wider = max((list(fit.conf_int().loc[name]) for fit in (theirs, robust)), key=np.ptp)
        assert [value - margin, value + margin] == pytest.approx(wider)


def test_twin_columns_get_no_interval():
    posed = problem(others=("guide", "day"), frame=FRAME.assign(day=FRAME.guide * 2))
    model = run(posed, Recipe(length=True)).models[0]
    found = effects.tested_effects(model, posed, silent)
    assert [bool(np.isnan(each.margins[0])) for each in found] == [True, True, False]


def test_picked_keywords_follow_the_baselines_residuals():
    model = run(problem(), Recipe(keywords=True, picked=20)).models[0]
    train = FRAME.iloc[model.train]
    residuals = smf.ols("price ~ guide", train).fit().resid
    vectoriser = CountVectorizer(min_df=3, binary=True)
    present = pd.DataFrame(
        vectoriser.fit_transform(train.text).toarray(), train.index, vectoriser.get_feature_names_out()
    )
    strength = present.corrwith(residuals).abs()
    assert list(strength[model.blocks[-1].names]) == pytest.approx(list(strength.nlargest(20)))


@settings(max_examples=40)
@given(
    st.builds(
        Recipe,
        sentiment=st.booleans(),
        length=st.booleans(),
        keywords=st.booleans(),
        picked=st.just(5),
        counts=st.booleans(),
        tfidf=st.booleans(),
        pairs=st.booleans(),
        components=st.sampled_from([0, 2]),
        learner=st.sampled_from(["auto", "ridge", "tree", "boosting"]),
        trees=st.just(3),
    ),
    st.sampled_from(["price", "good"]),
    st.integers(0, 99),
)
def test_changing_test_rows_never_changes_what_was_fitted(recipe, target, seed):
    others, rng = ("guide", "gappy", "town"), np.random.default_rng(seed)
    posed = problem(target, others)
    train, test = folds_of(posed, posed.rows, Split(seed=seed))[0]
    spoiled = FRAME.copy()
    spoiled.loc[test, ["guide", "gappy", "price"]] = rng.normal(0, 1e5, (len(test), 3))
    spoiled.loc[test, ["text", "town", "good"]] = ["aaa zebra rust rust rust", "A new town", "yes"]
    models = [fit(each, Plan(recipe), train, silent) for each in (posed, problem(target, others, spoiled))]
    assert [list(b.names) for b in models[0].blocks] == [list(b.names) for b in models[1].blocks]
    first, second = (model.predict(posed.inputs, posed.rows, silent) for model in models)
    assert first == pytest.approx(second, abs=1e-6)


@pytest.mark.parametrize("target", ["price", "good"])
def test_on_a_shuffled_target_gains_are_no_commoner_than_chance(target):
    base, metric = problem(target), (FOR_NUMBERS[0] if target == "price" else FOR_CLASSES[2])
    recipes = (Recipe(sentiment=True), Recipe(keywords=True, picked=5), Recipe(tfidf=True))
    sign, gains = -1 if metric.is_error else 1, 0
    for seed in range(60):
        shuffled = replace(base, y=np.random.default_rng(seed).permutation(base.y))
        baseline, *rivals = (run(shuffled, recipe, Split(seed=seed)) for recipe in (Recipe(), *recipes))
        without = intervals.replicates(baseline, metric, silent)
        gains += any(
            sign * (rival.score(metric) - baseline.score(metric))
            > intervals.margin(intervals.replicates(rival, metric, silent) - without, 3)
            for rival in rivals
        )
    assert gains <= 3


def test_an_interval_respects_groups():
    """Each town has its own price level, so 60 test rows are worth only 8 towns."""
    frame = FRAME.assign(
        price=FRAME.price + FRAME.town.map(dict(zip("abcdefgh", np.arange(8) ** 3 * 10.0, strict=True)))
    )
    by_row, by_town = (
        intervals.margin(
            intervals.replicates(run(problem(frame=frame, group=group), Recipe()), FOR_NUMBERS[1], silent)
        )
        for group in ("", "town")
    )
    assert by_town > 2 * by_row


def test_the_cost_of_a_threshold(rng):
    y, chances = rng.integers(0, 2, 200), rng.random(200).round(1)
    tables = [metrics.confusion_matrix(y, chances >= at, labels=[0, 1]) for at in THRESHOLDS]
    assert cost_per_100(y, chances, THRESHOLDS, Costs(5, 2)) == pytest.approx(
        [(5 * t[1, 0] + 2 * t[0, 1]) / 2 for t in tables]
    )


@pytest.mark.parametrize("learner", ["logistic", "forest", "boosting"])
def test_a_fit_can_be_cancelled_from_inside_its_learner(learner):
    posed = problem("grade")

    def cancel(doing, share):
        if doing in ("Fitting", "Building trees"):
            raise Cancelled

    threads_before = set(threading.enumerate())
    with pytest.raises(Cancelled):
        fit(posed, Plan(Recipe(tfidf=True, learner=learner, trees=1000)), posed.rows, cancel)
    # The abandoned work must end too. While it runs, scikit-learn can undo a later test's warning filters.
    for thread in set(threading.enumerate()) - threads_before:
        thread.join(30)
        assert not thread.is_alive()


def test_a_class_with_one_row_is_left_out():
    posed = problem("grade", frame=FRAME.assign(grade=["odd", *FRAME.grade[1:]]))
    assert [(why, list(rows)) for why, rows in posed.left_out] == [("no other row has the same class", [0])]
    assert "odd" not in posed.classes


def test_no_model_may_see_the_hidden_truth():
    with pytest.raises(UserError, match="hidden truth"):
        build_problem(LISTINGS, Roles("description", "price", ("condition",)))
    assert "condition" not in catalog.lecture().roles.others


def test_two_groups_that_are_both_in_training_do_not_widen_an_interval():
    margins = [
        intervals.margin(intervals.replicates(run(problem(group=group), Recipe()), FOR_NUMBERS[0], silent))
        for group in ("", "good")
    ]
    assert margins[0] == margins[1]
    unseen = run(problem(group="grade"), Recipe(), Split("group"))
    assert np.isnan(intervals.margin(intervals.replicates(unseen, FOR_NUMBERS[0], silent))), (
        "one new group is one observation"
    )


def test_an_alpha_with_no_stable_answer_is_an_error_and_tuning_passes_over_it(monkeypatch):
    monkeypatch.setattr(learners, "MOST_STEPS", 12)
    posed = problem("grade", frame=FRAME.assign(grade=np.where(FRAME.text.str.contains("ust"), "a", "b")))
    with pytest.raises(UserError, match="no stable answer"):
        fit(posed, Plan(Recipe(counts=True, alpha=0.01)), posed.rows, silent)
    chosen = validation.settled(posed, Plan(Recipe(counts=True, tuned=True)), posed.rows, silent).recipe
    assert not chosen.tuned and chosen.alpha > 0.01
