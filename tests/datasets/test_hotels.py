import pandas as pd
import pytest
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline


def accuracy(reviews):
    train, test = train_test_split(reviews, random_state=3)
    model = make_pipeline(TfidfVectorizer(min_df=3), LogisticRegression())
    return model.fit(train.review, train.rating >= 4).score(test.review, test.rating >= 4)


def rating_with(reviews, word):
    return reviews.rating[reviews.review.str.contains(rf"\b{word}", case=False)].mean()


def test_templated_text_is_perfect_and_realistic_text_is_not(frame):
    assert accuracy(frame("hotels", 4000, realism=0)) > 0.995
    assert 0.84 < accuracy(frame("hotels", 4000)) < 0.94


def test_sentiment_gives_away_templated_ratings_only(frame, vader):
    templated, realistic = frame("hotels", 800, realism=0), frame("hotels", 800)
    assert roc_auc_score(templated.rating >= 4, vader(templated.review)) > 0.99
    assert 0.75 < roc_auc_score(realistic.rating >= 4, vader(realistic.review)) < 0.9
    means = vader(realistic.review).groupby(realistic.experience).mean()
    assert means["bad"] + 0.2 < means["mixed"] < means["good"] - 0.2


def test_realism_changes_only_the_text(changed_by):
    assert changed_by("hotels", realism=0.2) == {"review"}


def test_wifi_and_showers_drag_ratings_down_and_views_and_location_lift_them(frame):
    reviews = frame("hotels")
    assert max(rating_with(reviews, word) for word in ("wifi", "shower")) < reviews.rating.mean() - 0.15
    assert min(rating_with(reviews, word) for word in ("view", "location")) > reviews.rating.mean() + 0.1


@pytest.mark.parametrize("aspect", ["wifi", "shower"])
def test_fixing_an_aspect_lifts_the_reviews_that_mention_it(frame, aspect):
    fixed = frame("hotels", 4000, **{aspect: 1})
    assert rating_with(fixed, aspect) > fixed.rating.mean() + 0.15


def test_nmf_finds_the_topics(frame):
    reviews = frame("hotels", 4000)
    words = TfidfVectorizer(stop_words="english", min_df=5).fit_transform(reviews.review)
    weights = NMF(7, init="nndsvda", random_state=0, max_iter=1000).fit_transform(words)
    assert adjusted_rand_score(reviews.topic, weights.argmax(axis=1)) > 0.7
    means = reviews.groupby("topic").rating.mean()
    assert (means.idxmin(), means.idxmax()) == ("billing", "celebration")


@pytest.mark.parametrize(
    ("rules", "least", "most"), [({"hotels": 0}, -0.01, 0.005), ({}, 0.005, 0.04), ({"hotels": 3}, 0.05, 0.2)]
)
def test_a_split_by_hotel_costs_as_much_as_hotels_differ(frame, rules, least, most):
    reviews = frame("hotels", **rules)
    columns, good = pd.get_dummies(reviews[["hotel", "stars", "traveller"]], dtype=float), reviews.rating >= 4

    def auc(folds):
        model = LogisticRegression(solver="liblinear")
        return roc_auc_score(
            good, cross_val_predict(model, columns, good, cv=folds, method="decision_function")
        )

    assert least < auc(KFold(5)) - auc(GroupKFold(5).split(columns, groups=reviews.hotel)) < most


def test_copies_are_whole_rows(frame):
    assert frame("hotels").review.duplicated().mean() < 0.002
    assert frame("hotels", 4000, copies=0.3).duplicated().mean() == pytest.approx(0.3, abs=0.03)
