import pytest
import statsmodels.formula.api as smf
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score


@pytest.fixture(scope="module")
def predicted(frame):
    """Many stories, with predictions from a classifier that was trained on others."""

    def predict(rows, class_weight=None, **rules):
        train, stories = frame("wire", 8000, seed=2, **rules), frame("wire", rows, **rules)
        words = TfidfVectorizer(min_df=3)
        model = LogisticRegression(class_weight=class_weight).fit(
            words.fit_transform(train.story), train.strike
        )
        return stories.assign(predicted=model.predict(words.transform(stories.story)))

    return predict


def effect_on(outcome, stories):
    """The coast's coefficient and its standard error, with year effects and one row per place."""
    rows = stories.assign(place=stories.places.str.split(";"), year=stories.date.dt.year)
    rows = rows.explode("place", ignore_index=True)
    clusters = {"groups": rows.place.factorize()[0]}
    fit = smf.ols(f"{outcome} ~ region + C(year)", rows).fit(cov_type="cluster", cov_kwds=clusters)
    return fit.params["region"], fit.bse["region"]


def recall_by_region(stories):
    return stories[stories.strike == 1].groupby("region").predicted.mean()


def test_strikes_are_rare_and_stories_span_thirty_years_and_several_places(frame):
    stories = frame("wire")
    assert stories.strike.mean() == pytest.approx(0.08, abs=0.007)
    assert stories.strike.eq(1).equals(stories.topic == "strike")
    assert stories.date.is_monotonic_increasing
    assert stories.date.dt.year.nunique() == 30
    assert stories.places.str.contains(";").mean() == pytest.approx(0.2, abs=0.02)
    places = stories.assign(place=stories.places.str.split(";")).explode("place")
    assert places.groupby("place").region.nunique().tolist() == [1] * 40


@pytest.mark.parametrize("effect", [0, 0.04, 0.2])
def test_the_regression_finds_the_effect(frame, effect):
    stories = frame("wire", effect=effect)
    estimate, error = effect_on("strike", stories)
    assert abs(estimate - effect) < 2 * error < 0.025
    assert stories.groupby("region").chance.mean().tolist() == pytest.approx([0.06, 0.06 + effect], abs=0.002)


@pytest.mark.parametrize("strength", [0, 1])
def test_the_yearly_share_follows_inflation(frame, strength):
    stories = frame("wire", inflation=strength)
    assert stories.groupby(stories.date.dt.year).inflation.nunique().max() == 1
    years = stories.groupby(stories.date.dt.year)[["strike", "inflation"]].mean()
    slope = smf.ols("strike ~ inflation", years).fit().params["inflation"]
    assert slope == pytest.approx(strength * 0.06 / years.inflation.mean(), abs=0.003)


def test_balanced_weights_trade_precision_for_recall(predicted):
    plain, balanced = predicted(4000), predicted(4000, "balanced")
    assert precision_score(plain.strike, plain.predicted) > 0.9
    assert 0.4 < recall_score(plain.strike, plain.predicted) < 0.8
    assert precision_score(balanced.strike, balanced.predicted) < 0.8
    assert recall_score(balanced.strike, balanced.predicted) > 0.85


def test_equal_errors_shrink_the_effect_and_the_correction_restores_it(predicted):
    stories = predicted(30_000)
    inland, coast = recall_by_region(stories)
    assert inland == pytest.approx(coast, abs=0.05)
    false_alarms, hits = stories.groupby("strike").predicted.mean()
    true, shrunk = effect_on("strike", stories)[0], effect_on("predicted", stories)[0]
    assert shrunk < 0.8 * true
    assert shrunk / (hits - false_alarms) == pytest.approx(true, abs=0.006)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_guarded_papers_make_errors_differ_by_region(predicted, class_weight):
    inland, coast = recall_by_region(predicted(8000, class_weight, guarded=0.6))
    assert coast < inland - 0.1


def test_guarded_papers_change_only_the_text(changed_by):
    assert changed_by("wire", guarded=1) == {"story"}
