import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline


def rmse(people, text):
    hired = people.dropna()
    model = make_pipeline(CountVectorizer(min_df=3), Ridge())
    return -cross_val_score(
        model, hired[text], hired.rating, cv=3, scoring="neg_root_mean_squared_error"
    ).mean()


def gap(values, groups):
    first, second = values.groupby(groups).mean()
    return second - first


@pytest.mark.parametrize("share", [0.1, 0.4, 1])
def test_only_the_hired_have_a_rating(frame, share):
    people = frame("applications", hired=share)
    assert people.rating.notna().equals(people.hired == 1)
    assert people.hired.mean() == pytest.approx(share, abs=0.03)


def test_the_hired_are_not_typical_applicants(frame):
    people = frame("applications")
    assert gap(people.performance, people.hired) > 4


@pytest.mark.parametrize("bias", [0, 5, 15])
def test_women_perform_equally_and_are_rated_lower_by_the_bias(frame, bias):
    people = frame("applications", bias=bias)
    assert abs(gap(people.performance, people.gender)) < 1
    assert gap(people.rating - people.performance, people.gender) == pytest.approx(-bias, abs=0.6)


@pytest.mark.parametrize(("rules", "expected"), [({}, -3.5), ({"proxy": 0}, 0), ({"bias": 0}, 0)])
def test_a_model_that_never_sees_gender_learns_the_bias_from_words(frame, rules, expected):
    people = frame("applications", **rules)
    hired = people.dropna()
    model = make_pipeline(CountVectorizer(min_df=3), Ridge()).fit(hired.statement, hired.rating)
    assert gap(pd.Series(model.predict(people.statement)), people.gender) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(("proxy", "expected"), [(0, 0.5), (1, 1)])
def test_words_reveal_gender(frame, proxy, expected):
    people = frame("applications", 1200, proxy=proxy)
    model = make_pipeline(CountVectorizer(), LogisticRegression())
    auc = cross_val_score(model, people.statement, people.gender, cv=2, scoring="roc_auc").mean()
    assert auc == pytest.approx(expected, abs=0.06)


def test_vader_marks_down_non_native_writers_who_perform_equally(frame, vader):
    people, same_style = frame("applications", 800), frame("applications", 800, style=0)
    assert gap(vader(people.statement), people.english) < -0.3
    assert abs(gap(vader(same_style.statement), people.english)) < 0.05
    assert abs(gap(frame("applications").performance, frame("applications").english)) < 1


def test_notes_follow_the_statement_and_leak(frame):
    people = frame("applications")
    for statement, archived in zip(people.statement, people.archived_text, strict=True):
        assert archived.startswith(f"{statement} Recruiter's note: ")
    honest = rmse(people, "statement")
    assert honest < 0.92 * people.rating.std()
    assert rmse(people, "archived_text") < 0.75 * honest
    assert rmse(frame("applications", leak=0), "archived_text") == pytest.approx(honest, rel=0.02)


def test_each_rule_changes_only_its_own_columns(changed_by):
    assert changed_by("applications", leak=0) == {"archived_text"}
    assert changed_by("applications", style=0) == {"statement", "archived_text"}
    assert changed_by("applications", proxy=0) == {"statement", "archived_text"}
    assert changed_by("applications", bias=0) == {"rating", "archived_text"}
    assert changed_by("applications", hired=1) == {"hired", "rating", "archived_text"}
