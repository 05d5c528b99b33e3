"""Chinese is cut into words, unless a recipe asks for characters and their pairs."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rjieba
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from tables import opened

from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.chinese import CHINESE_STOP_WORDS
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.flags import flagged
from cycleswap_gui.engine.language.vocabulary import PLAIN, Tokeniser, counts_of
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import comparison
from cycleswap_gui.studies.evidence import highlights_of_word
from cycleswap_gui.workspace import Flag, Lexicon, Recipe, replace_at
from cycleswap_gui.workspace.edits import untuned

LISTS = Lexicon(
    own_lists=True,
    positive="好，不错、不錯；干净 乾淨，方便，安静，满意，便宜，舒服，推荐, friendly",
    negative="差，吵，贵，脏，远，异味，異味，失望",
)
LINES = (Path(__file__).parents[1] / "files/chinese-counts.tsv").read_text("utf-8").splitlines()[1:]
CASES = {line.split("\t")[0]: int(line.split("\t")[1]) for line in LINES}
MISREAD = {"不好不坏", "从来没这么满意过", "位置not方便"}
"""Idioms, and an English negation with no space before it."""


def words(passage, **options):
    return list(counts_of(Corpus([passage]), Tokeniser.of(Recipe(**options)), silent).names)


@pytest.mark.parametrize(
    ("typed", "tokens"),
    [
        ("房间不错，卫生间很干净。", "房间 不错 卫生间 很 干净"),
        ("衛生間很乾淨，離地鐵站不遠", "衛生間 很 乾淨 離 地鐵站 不遠"),
        ("酒店WiFi很快，ＶＩＰ房间 has a view", "酒店 wifi 很快 vip 房间 has view"),
        ("部屋がいい", "部 屋 が い い 部屋 屋が がい いい"),
    ],
)
def test_words_are_found_as_they_were_written(typed, tokens):
    assert text.tokens(text.plain(typed)) == tokens.split()


def test_the_counts_are_those_of_jieba_in_scikit_learn():
    texts = [each for each in CASES if each.encode("gb2312", "ignore").decode("gb2312") == each]
    cut = CountVectorizer(analyzer=lambda each: [word for word in rjieba.cut(each.lower()) if word.isalpha()])
    expected, found = cut.fit_transform(texts), counts_of(Corpus(texts), PLAIN, silent)
    assert list(found.names) == list(cut.get_feature_names_out()) and not (found.matrix != expected).nnz


@given(
    st.text(
        st.sampled_from("房间衛生乾淨不错ab 。の") | st.characters(min_codepoint=0x3400, max_codepoint=0x9FFF)
    )
)
def test_every_character_is_in_a_word_that_can_be_marked(passage):
    corpus, tokeniser = Corpus([passage]), Tokeniser(pairs=True)
    names, passage = counts_of(corpus, tokeniser, silent).names, corpus.at(0)
    assert set("".join(text.CHINESE.findall(passage))) <= set("".join(names))
    for name in names:
        marks = highlights_of_word(name, tokeniser, passage)
        assert marks and (" " in name or {passage[a:b] for a, b, _ in marks} == {name})


def test_stop_words_go_but_negations_stay_and_are_paired():
    assert words("这个房间的床不干净", stop_words=True, pairs=True) == sorted(
        ["房间", "床", "不", "干净", "房间 床", "床 不", "不 干净"]
    )
    assert not [word for word in CHINESE_STOP_WORDS if text.negated(word, len(word))]
    assert words("酒店的房间带阁楼，wifi不错", own_stop_words="酒店，房间、带阁楼；WiFi 的") == ["不错"]


def test_characters_and_their_pairs_keep_every_character():
    assert words("我的床", chinese_words=False, stop_words=True) == sorted(["我", "的", "床", "我的", "的床"])


def test_own_lists_count_whole_words_and_follow_negation():
    scoring = Scoring.of("counting with negation", LISTS)
    found = dict(zip(CASES, scoring.column(Corpus(list(CASES)), silent), strict=True))
    assert {case for case in CASES if found[case] != CASES[case]} == MISREAD
    assert list(found.values()) == [scoring.function()(text.plain(case)) for case in CASES]


def test_of_entries_that_overlap_only_the_longest_counts():
    lists = {"own_lists": True, "positive": "不错", "negative": "错"}
    scores = [
        Scoring.of("counting", Lexicon(**lists, chinese_words=cut)).function()("不错") for cut in (1, 0)
    ]
    assert scores == [1, 0]


def test_a_flag_takes_chinese_commas_and_skips_negated_mentions():
    corpus = Corpus(["很干净", "不是很干净", "沒有電梯", "不错，有電梯", "很吵"])
    assert flagged(Flag("", "干净，電梯", skip_negated=True), corpus, silent).tolist() == [1, 0, 0, 1, 0]


def test_a_dictionary_is_loaded_only_for_texts_that_need_it():
    script = (
        "import sys; from cycleswap_gui.engine.language.text import tokens\n"
        "for each in ('café', '\\u5e72\\u51c0', '\\u4e7e\\u6de8'):\n"
        "    tokens(each); print(sum(name in sys.modules for name in ('rjieba', 'opencc')))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"0", b"1", b"2"]


def reviews():
    sentences = {
        "房间很干净": 1,
        "服务不好": -1,
        "早餐不难吃": 1,
        "隔音太差了": -1,
        "环境并不舒适": -1,
        "我们住了两晚": 0,
    }
    chosen = np.random.default_rng(0).choice(list(sentences), (200, 3))
    ratings = [3.5 + sum(map(sentences.get, row)) for row in chosen]
    return opened({"评论": ["，".join(row) + "。" for row in chosen], "评分": ratings}, "评分", "评论")


@pytest.mark.parametrize("set_up", [lambda w: w, untuned])
def test_a_chinese_table_s_sentiment_counts_chinese_words(set_up):
    w = set_up(reviews())
    baseline, sentiment, *_ = comparison.compare(w, silent).models
    assert sentiment.scores["rmse"] < 0.1 * baseline.scores["rmse"]
    assert w.draft.scorer == "counting with negation"


def test_vader_on_a_chinese_table_says_why_it_adds_nothing():
    def warnings(w):
        compared = comparison.compare(w, silent)
        return " ".join(comparison.warnings(w, compared, compared.models[0]))

    with_vader = replace_at(reviews(), "recipes", (Recipe("Baseline"), Recipe("VADER", sentiment=True)))
    assert "these texts are Chinese" in warnings(with_vader) and "VADER" not in warnings(reviews())


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("很好", True),
        ("iPhone 很好用", True),
        ("Great bike, 很好", False),
        ("この自転車は綺麗です", False),
        ("", False),
    ],
)
def test_what_counts_as_a_chinese_text(typed, expected):
    assert text.is_chinese(typed) == expected
