from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline


def r2(adverts):
    columns = make_column_transformer(
        (CountVectorizer(min_df=3), "description"), ("passthrough", ["age", "electric"]), sparse_threshold=0
    )
    return cross_val_score(make_pipeline(columns, Ridge()), adverts, adverts.price).mean()


def test_r2_flatters_until_the_tie_is_loosened(frame):
    assert len(frame("trap")) == 200
    assert r2(frame("trap")) > 0.97
    assert 0.3 < r2(frame("trap", tie=0.75)) < 0.75
    assert r2(frame("trap", tie=0)) < 0.1


def test_noise_lowers_r2(frame):
    assert r2(frame("trap", noise=300)) < 0.6


def test_each_rule_changes_only_its_own_column(changed_by):
    assert changed_by("trap", tie=0.5) == {"description"}
    assert changed_by("trap", noise=100) == {"price"}
