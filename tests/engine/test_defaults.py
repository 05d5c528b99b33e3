"""An opened table's defaults: alpha, the split, rare classes, the target's scale and the search."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from shuffling import shuffled
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from tables import adverts, table

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.models import intervals, validation
from cycleswap_gui.engine.models.splits import folds_of
from cycleswap_gui.engine.models.target import fit_scale
from cycleswap_gui.progress import Cancelled, silent
from cycleswap_gui.studies import comparison, fits
from cycleswap_gui.studies.models.search import best_recipe
from cycleswap_gui.workspace import Recipe, Split, recipes, replace_at, usual_recipe
from cycleswap_gui.workspace.edits import untuned
from cycleswap_gui.workspace.models import TUNED

TFIDF = 4


@pytest.mark.parametrize("task", ["number", "classes"])
def test_alpha_is_the_one_that_grid_search_picks(task):
    texts, level = adverts()
    w = table(texts, level if task == "number" else np.where(level > 0, "a", "b"))
    tested = fits.tested(w, w.recipes[TFIDF], silent)
    problem, (model,) = tested.problem, tested.models
    folds = folds_of(problem, model.train, Split("stratified", 5))
    if task == "number":
        learner, grid, loss = Ridge(), {"ridge__alpha": validation.ALPHAS}, "neg_mean_squared_error"
    else:
        learner, loss = LogisticRegression(max_iter=2000), "neg_brier_score"
        grid = {"logisticregression__C": [1 / alpha for alpha in validation.ALPHAS]}
    plain = GridSearchCV(
        make_pipeline(TfidfVectorizer(min_df=3), learner), grid, cv=folds, scoring=loss, refit=False
    )
    assert model.plan.recipe.alpha == validation.ALPHAS[plain.fit(np.array(texts), problem.y).best_index_]
    assert fits.alpha_text(w.recipes[TFIDF], tested).endswith("chosen on the training rows")


@pytest.mark.parametrize("scale", ["as it is", "log", "capped"])
def test_no_choice_depends_on_a_test_row(scale):
    texts, level = adverts()
    y = np.exp(level).round(3)
    w = replace(table(texts, y), target_scale=scale)
    y[fits.folds(w, silent)[0].test] *= 1000
    other = replace(table(texts, y), target_scale=scale)
    mine, theirs = (fits.tested(each, w.recipes[TFIDF], silent) for each in (w, other))
    assert mine.predicted == pytest.approx(theirs.predicted)
    assert best_recipe(w, silent) == best_recipe(other, silent)


def test_worthless_text_costs_little_even_beside_a_strong_column(rng):
    texts, _ = adverts()
    size = rng.normal(0, 1, len(texts))
    w = table(texts, 100 + 10 * size + rng.normal(0, 1, len(texts)), size=size)
    tuned, fixed = (
        [m.scores["rmse"] for m in comparison.compare(each, silent).models] for each in (w, untuned(w))
    )
    assert max(tuned[3:]) < 1.02 * tuned[0] and fixed[3] > 1.2 * fixed[0]


def test_log_copes_with_zeros_keeps_the_mean_and_predicts_nothing_below_0():
    texts, level = adverts(4000, noise=1.0)
    y = np.where(level < -1.5, 0, 100 * np.exp(level / 1.5)).round()
    w = table(texts, y)
    assert fits.tested(untuned(w), Recipe(counts=True), silent).predicted.min() < 0
    for scale in ("as it is", "log"):
        for model in comparison.compare(replace(w, target_scale=scale), silent).models:
            assert model.evaluation.predicted.min() >= 0
            assert model.evaluation.predicted.mean() == pytest.approx(y.mean(), rel=0.08), (
                scale,
                model.label,
            )


@given(
    st.lists(st.floats(0, 1e9).map(round), min_size=2, max_size=30).filter(any),
    st.sampled_from(["log", "as it is"]),
)
@settings(max_examples=50)
def test_a_scale_turns_its_own_values_back(values, kind):
    scale = fit_scale(y := np.array(values, float), kind, True)
    assert scale.back(scale.forward(y)) == pytest.approx(y, abs=1e-9 * y.max())


def test_one_models_log_is_the_log_scale_and_is_not_credited_to_its_text():
    texts, level = adverts(1200, noise=1.0)
    w = replace(shuffled(table(texts, np.exp(level).round(3) + 0.01), 0), metric="mae")
    w = replace(w, recipes=(Recipe("Baseline"), Recipe("Log", length=True, log_target=True)))
    compared = comparison.compare(w, silent)
    on_log_scale = fits.tested(replace(w, target_scale="log"), Recipe(length=True), silent)
    assert fits.tested(w, w.recipes[1], silent).predicted == pytest.approx(on_log_scale.predicted)
    assert not comparison.result(w, compared, compared.models[1], silent).effect


def test_a_rare_class_is_in_the_test_rows_and_is_really_predicted():
    texts, level = adverts(1500)
    w = table(texts, np.where(level > np.quantile(level, 0.95), "fraud", "ok"))
    careful, plain = (comparison.compare(each, silent).models[TFIDF] for each in (w, untuned(w)))
    assert careful.evaluation.problem.y[careful.evaluation.rows].sum() == 19
    assert careful.scores["f1"] > 0.3 and plain.scores["f1"] < 0.2 and fits.metric_of(w).key == "f1"


def test_too_few_test_rows_of_a_class_are_said_in_place_of_a_score():
    texts, _ = adverts(300)
    w = table(texts, ["fraud"] * 3 + ["ok"] * 297)
    panel = studies.finished("models/compare", w, silent)
    assert panel.headline == "The class “fraud” has 1 test row, but a score needs 5."
    assert {bar.text for bar in panel.figures[0][0].bars} == {"too few test rows"}


def test_an_interval_is_withheld_where_a_few_errors_decide_the_score():
    texts, level = adverts(2000)
    even, skewed = (table(texts, y.round(3)) for y in (level, np.exp(1.5 * level)))
    for w, shown in ((even, True), (skewed, False)):
        compared = comparison.compare(w, silent)
        margins = [intervals.score_margin(m.evaluation, fits.metric_of(w), silent) for m in compared.models]
        assert np.isfinite(margins).tolist() == [shown] * 5
        assert (
            any("no 95% interval" in each for each in comparison.warnings(w, compared, compared.models[1]))
            != shown
        )


def test_the_search_finds_pairs_where_order_matters_and_can_be_cancelled(rng):
    first, second = rng.integers(2, size=(2, 400))
    texts = [f"{('not', 'very')[a]} {('good', 'bad')[b]} bike" for a, b in zip(first, second, strict=True)]
    w = table(texts, 100 + 50 * (first ^ second) + rng.normal(0, 5, 400))

    def stop(_doing, share):
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        best_recipe(w, stop)
    winner = best_recipe(w, silent)
    after = winner.added_to(w)
    assert winner.recipe.pairs and "models on the training rows" in winner.account
    assert comparison.compare(after, silent).models[-1].scores["rmse"] < 7
    assert winner.added_to(replace_at(after, "looking.model", 0)) == after


def test_the_probabilities_of_a_rare_class_hold_and_only_the_decision_moves():
    texts, level = adverts(6000, noise=1.0)
    w = table(texts, np.where(level > np.quantile(level, 0.94), "yes", "no"))
    moved, plain = (
        fits.tested(replace(w, metric=key), w.recipes[TFIDF], silent) for key in ("f1", "accuracy")
    )
    assert moved.predicted == pytest.approx(plain.predicted)
    is_yes, said_yes = moved.problem.y[moved.rows] == 1, moved.decided == 1
    assert moved.predicted[said_yes, 1].mean() == pytest.approx(is_yes[said_yes].mean(), abs=0.06)
    assert f1_score(is_yes, said_yes) == pytest.approx(moved.score(fits.metric_of(w)))
    assert f1_score(is_yes, said_yes) > 1.5 * f1_score(is_yes, plain.decided)


@pytest.mark.parametrize("sizes", [(200, 60, 30, 5, 4, 3, 1, 1), (280, 24)])
def test_a_useless_feature_scores_like_the_baseline_and_small_classes_get_one_sentence(sizes, rng):
    texts, _ = adverts(sum(sizes))
    texts = [f"{text} {rng.choice(['good', 'bad', 'awful'])}" for text in texts]
    w = table(texts, rng.permutation(np.repeat([f"class {n}" for n in range(len(sizes))], sizes)))
    baseline, sentiment = comparison.compare(w, silent).models[:2]
    assert sentiment.scores["accuracy"] == pytest.approx(baseline.scores["accuracy"], abs=0.02)
    panel = studies.finished("models/compare", w, silent)
    about_sizes = [each for each in panel.note.split(". ") if "class" in each and "row" in each]
    assert len(about_sizes) == (len(sizes) > 2)


def test_a_tuned_model_does_not_make_a_built_in_data_set_tuned():
    w = replace_at(catalog.card("wire").preset, "source.rows", 2000)
    added = recipes.added(w, replace(TUNED, name="Tuned", tfidf=True))
    assert fits.metric_of(added).key == "accuracy" and usual_recipe(added) == usual_recipe(w)
    assert fits.metric_of(replace(w, tuned=True)).key == "f1"
