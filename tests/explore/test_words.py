import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.explore.groups import tails
from cycleswap_gui.engine.language.vocabulary import STOP_WORDS
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import evidence, explore
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.explore import Contrast

OPTIONS = {"min_df": 3, "stop_words": list(STOP_WORDS)}


def bars(w):
    return {bar.label: bar.value for bar in explore.words.study(w, silent).figures[0][0].bars}


def test_log_odds_are_those_of_naive_bayes(built_in, frame):
    w = built_in("hotels", 3000)
    reviews, words = frame(w), CountVectorizer(**OPTIONS)
    bad, good = (
        MultinomialNB().fit(words.fit_transform(reviews.review), reviews.rating >= 4).feature_log_prob_
    )
    shown = bars(w)
    assert shown == pytest.approx({word: (good - bad)[words.vocabulary_[word]] for word in shown})
    assert [value > 0 for value in shown.values()] == [True] * 8 + [False] * 8
    assert shown["refund"] < 0


def test_summed_tfidf_of_the_dearest_against_the_cheapest(frame):
    w = replace_at(catalog.lecture(), "explore.contrast.method", "tfidf")
    bikes, words = frame(w), TfidfVectorizer(**OPTIONS)
    tfidf = words.fit_transform(bikes.description).toarray()
    dear, cheap = (
        bikes.price >= bikes.price.nlargest(30).min(),
        bikes.price <= bikes.price.nsmallest(30).max(),
    )
    gap = 100 * (tfidf[dear].mean(axis=0) - tfidf[cheap].mean(axis=0))
    shown = bars(w)
    assert shown == pytest.approx({word: gap[words.vocabulary_[word]] for word in shown})
    assert list(shown.values()) == pytest.approx([*np.sort(gap)[::-1][:8], *np.sort(gap)[:8][::-1]])


def test_frequencies_of_two_values_of_any_category(built_in, frame):
    w = replace_at(
        built_in("hotels", 1000),
        "explore.contrast",
        Contrast("traveller", "family", "solo", method="frequency"),
    )
    reviews, words = frame(w), CountVectorizer(**OPTIONS)
    uses = (
        words.fit_transform(reviews.review).toarray()[reviews.traveller.isin(["family", "solo"])].sum(axis=0)
    )
    shown = bars(w)
    assert shown == {word: uses[words.vocabulary_[word]] for word in shown}
    assert list(shown.values()) == sorted(uses, reverse=True)[:16]


@pytest.mark.parametrize(
    ("typed", "pattern"), [("THE", r"\bthe\b"), ("was not", r"\bwas not"), ("scaff", r"\bscaff")]
)
def test_any_word_or_phrase_is_shown_in_context(built_in, frame, typed, pattern):
    w = replace_at(built_in("hotels", 1000), "looking.explore.word", typed)
    panel = explore.words.study(w, silent)
    marked = {p.text[a:b].lower() for p in panel.figures[0][1].passages for a, b, _ in p.highlights[:1]}
    assert marked == {typed.lower()}
    count = frame(w).review.str.contains(pattern, case=False).sum()
    assert evidence.texts(w, panel.texts, silent).note.startswith(f"{count:,} texts")


def test_groups_that_write_alike_get_no_claim(built_in):
    w = replace_at(built_in("wire", 3000, effect=0), "explore.contrast.column", "region")
    assert explore.words.study(w, silent).headline.startswith("No word clearly separates")


def test_small_groups_that_share_no_word_get_a_claim(own):
    w = own(["superb"] * 10 + ["broken"] * 10, [9] * 10 + [0] * 10)
    assert (
        explore.words.study(w, silent).headline
        == "“superb” is more common where “y” is 9. “broken” is more common where “y” is 0."
    )


@given(
    st.lists(st.integers(0, 5), min_size=2, max_size=60).filter(lambda v: len(set(v)) > 1),
    st.floats(0.01, 0.5),
)
def test_tails_are_apart_and_never_split_a_tie(values, share):
    values = np.array(values, float)
    low, high = tails(values, np.arange(len(values)), share)
    assert values[low].max() < values[high].min()
    assert (
        len(low) == (values <= values[low].max()).sum() and len(high) == (values >= values[high].min()).sum()
    )
