import numpy as np
import pytest
from nltk.sentiment.vader import SentimentIntensityAnalyzer, VaderConstants
from scipy import stats
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from cycleswap_gui import cache
from cycleswap_gui.content import catalog
from cycleswap_gui.content.aspects import presets
from cycleswap_gui.content.lexicon import ratings
from cycleswap_gui.engine.explore.groups import mean_of, median_of, share_of
from cycleswap_gui.engine.features.topics import SETTINGS
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.vocabulary import Tokeniser
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import explore, tables
from cycleswap_gui.studies.explore import aspects, topics
from cycleswap_gui.studies.explore.response import Response
from cycleswap_gui.studies.explore.shared import Choices
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.explore import Aspect

HOTELS = catalog.card("hotels").preset


def found_topics(w):
    problem = tables.problem_of(w, silent)
    return topics.topics_of(problem.corpus(silent), problem.rows, topics.recipe_of(w), silent)


def test_topics_and_their_means_are_those_of_plain_nmf(built_in, frame):
    w = built_in("hotels", 2000)
    reviews = frame(w)
    words = TfidfVectorizer(min_df=3, stop_words=list(Tokeniser.of(topics.recipe_of(w)).stop_words))
    model = NMF(8, **SETTINGS)
    dominant = model.fit_transform(words.fit_transform(reviews.review)).argmax(axis=1)
    for n, topic in enumerate(found_topics(w)):
        weights = model.components_[n]
        assert [weights[words.vocabulary_[word]] for word in topic.words] == pytest.approx(
            np.sort(weights)[::-1][:8]
        )
        assert sorted(topic.rows) == list(np.flatnonzero(dominant == n))
    gaps = reviews.rating.groupby(dominant).mean() - reviews.rating.mean()
    assert {
        bar.key: bar.value for bar in explore.topics.study(w, silent).figures[0][0].bars
    } == pytest.approx(dict(gaps))


@pytest.mark.parametrize("most", [20_000, 3_000])
def test_the_planted_topics_are_found_also_from_a_sample(frame, monkeypatch, most):
    monkeypatch.setattr(topics, "MOST_FITTED", most)
    cache.entries.clear()
    truth = frame(HOTELS).topic
    shares = [truth[topic.rows].value_counts(normalize=True) for topic in found_topics(HOTELS)]
    assert {each.index[0] for each in shares if each.iloc[0] > 0.85} == set(truth)
    cache.entries.clear()


def test_a_name_never_passes_to_another_topic(built_in):
    w = built_in("hotels", 2000)
    spa = next(topic for topic in found_topics(w) if "spa" in topic.words[:3])
    w = replace_at(w, "explore.topic_names", ((spa.key, "Wellness"),))
    named = []
    for count in (2, 7, 8, 12):
        bars, grid = explore.topics.study(replace_at(w, "explore.topics", count), silent).figures[0]
        named += [row[0] for bar, row in zip(bars.bars, grid.rows, strict=True) if bar.label == "Wellness"]
    assert len(named) > 1 and all("spa" in words for words in named)


def test_the_scorecard_agrees_with_pandas_statsmodels_and_nltk(built_in, frame):
    w = built_in("hotels", 600, copies=0.2)
    reviews = frame(w)
    vader = SentimentIntensityAnalyzer.__new__(SentimentIntensityAnalyzer)
    vader.lexicon, vader.constants = ratings(), VaderConstants()
    sentences = reviews.review.map(text.sentences).explode()
    scores = aspects.scorecard(w, Response.of(w, tables.problem_of(w, silent), Choices()), silent)
    for aspect, score in zip(aspects.aspects_of(w, silent), scores, strict=True):
        pattern = rf"\b(?:{aspect.words.replace(', ', '|')})"
        mentions = reviews.review.str.contains(pattern, case=False)
        assert score.share == mentions.mean()
        assert (score.average.low, score.average.high) == pytest.approx(
            DescrStatsW(reviews.rating[mentions]).tconfint_mean()
        )
        assert score.effect_on_average == pytest.approx(
            reviews.rating.mean() - reviews.rating[~mentions].mean()
        )
        said = sentences[sentences.str.contains(pattern, case=False)]
        assert score.mentions.sentiment == pytest.approx(
            np.mean([vader.polarity_scores(s)["compound"] for s in said])
        )
        assert all(sentence in reviews.review[row] for row, sentence, _ in score.mentions.examples)


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_a_share_has_the_exact_interval(hits):
    share = share_of(1.0 * (np.arange(20) < hits))
    assert (share.low, share.high) == pytest.approx(proportion_confint(hits, 20, method="beta"))


@pytest.mark.parametrize("count", [10, 37, 400])
def test_a_median_has_scipys_interval(count):
    values = np.random.default_rng(count).lognormal(size=count)
    median = median_of(values)
    assert (median.low, median.high) == tuple(stats.quantile_test(values).confidence_interval())


def test_a_small_group_gets_no_interval_for_its_mean_if_the_table_has_a_tail():
    group = np.arange(20.0)
    assert mean_of(group, group).low < 9.5
    assert np.isnan(mean_of(group, np.r_[np.tile(group, 20), 1000]).low)


def test_one_huge_price_changes_no_aspect(own):
    prices = np.random.default_rng(0).lognormal(5, 0.3, 300).round() * np.tile([0.5, 1, 1], 100)
    texts = ["worn brakes", "red frame", "blue frame"] * 100
    listed = (Aspect("brakes", "brakes"), Aspect("red", "red"))
    panels = [
        explore.aspects.study(replace_at(own(texts, [*prices[:-1], last]), "explore.aspects", listed), silent)
        for last in (10_000, 10**9)
    ]
    assert panels[0].headline == panels[1].headline and panels[0].headline.effect
    assert panels[0].headline.startswith("“brakes”")
    assert f"median of “y” is {np.median(prices[::3]):.0f}." in panels[0].headline


def test_a_bar_says_the_difference_that_its_axis_shows(built_in):
    for bar in explore.topics.study(built_in("wire", 2000), silent).figures[0][0].bars:
        assert float(bar.text.split()[0].replace("−", "-")) == round(float(bar.value), 1)


def test_the_planted_aspects_lead_and_the_one_named_follows_the_rules(built_in):
    panel = explore.aspects.study(HOTELS, silent)
    names = [bar.label for bar in panel.figures[0][0].bars]
    assert set(names[:2]) == {"wifi", "shower"} and set(names[-2:]) == {"view", "location"}
    assert panel.headline.startswith("“shower” is clearly different")
    assert explore.aspects.study(built_in("hotels", 5000, shower=0.9), silent).headline.startswith(
        "“wifi” is clearly different"
    )
    assert (
        f"“{names[-1]}” is clearly different"
        in explore.aspects.study(replace_at(HOTELS, "explore.better", "lower"), silent).headline
    )


def test_a_split_compares_each_group_with_itself(built_in, frame):
    w = replace_at(built_in("hotels", 2000), "explore.aspects", (Aspect("view", "view"),))
    rows = explore.aspects.study(replace_at(w, "explore.aspects_by", "traveller"), silent).figures[1][0].rows
    expected = {
        name: (
            f"{each.rating[each.review.str.contains('view', case=False)].mean():.2f}",
            f"{each.rating.mean():.2f}",
        )
        for name, each in frame(w).groupby("traveller")
    }
    assert {row[0]: (row[2], row[4]) for row in rows} == expected


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("cycleswap", "Bicycles"),
        ("hotels", "Hotels"),
        ("wire", "Business news"),
        ("products", "Electronics"),
        ("trap", None),
    ],
)
def test_the_preset_follows_the_texts(built_in, name, title):
    listed = aspects.aspects_of(built_in(name, 600), silent)
    assert listed and {preset.aspects: preset.title for preset in presets()}.get(listed) == title


def test_the_headline_does_not_deny_a_bar_whose_interval_excludes_0():
    panel = explore.topics.study(catalog.lecture(), silent)
    lowest = panel.figures[0][0].bars[-1]
    assert max(lowest.whiskers) < 0 and lowest.tone == "baseline"
    assert f"is lower for “{lowest.label}”" in panel.headline
    assert panel.headline.endswith("could be luck.") and not panel.headline.effect
