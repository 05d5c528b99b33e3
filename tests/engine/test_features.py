import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.snowball import EnglishStemmer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from cycleswap_gui import studies
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.flags import flagged
from cycleswap_gui.engine.language.vocabulary import (
    CHARACTERS,
    PLAIN,
    STOP_WORDS,
    Tokeniser,
    Vocabulary,
    counts_of,
)
from cycleswap_gui.engine.leakage.patterns import Finder
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.sentiment.trace import explain
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.evidence import highlights_of_word
from cycleswap_gui.workspace import Flag, Recipe, replace_at
from cycleswap_gui.workspace.leakage import Phrase

PIECES = [
    "the",
    "not",
    "rust",
    "Rusty",
    "rusted,",
    "new-tyres",
    "a",
    "é",
    "café",
    "ΟΔΟΣ",
    "it's",
    "x_1",
    "21",
    "!",
    "\n",
    "price",
]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join), min_size=4, max_size=12)
RECIPES = st.builds(
    Recipe,
    pairs=st.booleans(),
    stop_words=st.booleans(),
    stem=st.booleans(),
    sublinear=st.booleans(),
    min_df=st.sampled_from([1, 2, 0.3]),
    max_df=st.sampled_from([1.0, 0.7]),
)


@settings(max_examples=300)
@given(TEXTS, RECIPES, st.booleans())
def test_word_columns_equal_scikit_learns(texts, recipe, elsewhere):
    def tokens(passage):
        kept = [
            t
            for t in CountVectorizer().build_tokenizer()(passage)
            if not (recipe.stop_words and t in STOP_WORDS)
        ]
        return [EnglishStemmer().stem(t) for t in kept] if recipe.stem else kept

    options = {"tokenizer": tokens, "token_pattern": None, "ngram_range": (1, 1 + recipe.pairs)}
    options |= {"min_df": recipe.min_df, "max_df": recipe.max_df}
    corpus, train, test = Corpus(texts), np.arange(2, len(texts)), np.arange(2)
    try:
        plain = TfidfVectorizer(sublinear_tf=recipe.sublinear, **options).fit(texts[2:])
    except ValueError:
        with pytest.raises(UserError, match=r"min_df|no words of two letters"):
            Vocabulary.learn(recipe, corpus, train, silent)
        return
    mine, scored = Vocabulary.learn(recipe, corpus, train, silent), Corpus(texts[:2]) if elsewhere else corpus
    assert list(mine.names) == list(plain.get_feature_names_out())
    assert mine.tfidf(scored, test, recipe.sublinear, silent).toarray() == pytest.approx(
        plain.transform(texts[:2]).toarray()
    )
    counts = CountVectorizer(**options).fit(texts[2:]).transform(texts[:2])
    assert (mine.count(scored, test, False, silent) != counts).nnz == 0


@given(TEXTS, RECIPES)
def test_character_columns_equal_scikit_learns(texts, recipe):
    texts, rows = [*texts, "a  rusty\tbike 😀 好", "rust", "rust"], np.arange(len(texts) + 3)
    recipe, corpus = replace_at(recipe, "min_df", 1), Corpus(texts)
    theirs = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=recipe.sublinear, max_df=recipe.max_df
    ).fit(texts[2:])
    mine = Vocabulary.learn(recipe, corpus, rows[2:], silent, CHARACTERS)
    assert list(mine.names) == list(theirs.get_feature_names_out())
    assert mine.tfidf(corpus, rows, recipe.sublinear, silent).toarray() == pytest.approx(
        theirs.transform(texts).toarray()
    )


def decomposed(words):
    return unicodedata.normalize("NFD", words)


@pytest.mark.parametrize(
    ("passage", "words", "length"),
    [
        ("किताब अच्छी है।", {"किताब", "अच्छी", "है"}, 3),
        ("நல்ல புத்தகம்", {"நல்ல", "புத்தகம்"}, 2),
        ("كِتَاب می\u200cخواهم", {"كِتَاب", "می\u200cخواهم"}, 2),
        ("İyi iyi İYİ", {"iyi"}, 3),
        ("Café " + decomposed("café tiếng 한국"), {"café", "tiếng", "한국"}, 4),
        ("love❤️it 1️⃣ ok\ufe0f", {"love", "it", "ok"}, 3),
        ("ดีมาก", {"ดี", "ม", "า", "ก", "ดีม", "มา", "าก"}, 4),
        ("ດີ ល្អ ကို", {"ດີ", "ល្", "អ", "ល្អ", "ကို"}, 4),
    ],
)
def test_words_stay_whole_in_every_script(passage, words, length):
    corpus = Corpus([passage])
    assert set(counts_of(corpus, PLAIN, silent).names) == words
    assert corpus.lengths(silent)[0] == length
    for word in words:
        marked = {
            text.lower(corpus.at(0)[start:end])
            for start, end, _ in highlights_of_word(word, PLAIN, corpus.at(0))
        }
        assert marked == {word}


@pytest.mark.parametrize(
    ("good", "bad", "frame"),
    [
        (("मीठा", "मीठा"), ("बुरा", "बुरा"), "चाय {} है"),
        (("ดี", "ดี"), ("ดุ", "ดุ"), "หมาตัวนี้{}มาก"),
        (("İyi", "iyi"), ("Kötü", decomposed("kötü")), "{} bir oda"),
    ],
)
def test_one_telling_word_is_enough_in_any_script(good, bad, frame):
    rows = [f"{frame.format((good, bad)[n % 2][n // 2 % 2])} {n},{'ab'[n % 2]}" for n in range(60)]
    w = studies.data.opening.open_table("\n".join(["review,label", *rows]).encode(), None, silent).workspace
    w = replace_at(w, "recipes", (Recipe(counts=True), Recipe(tfidf=True, characters=True)))
    assert [model.scores["accuracy"] for model in studies.comparison.compare(w, silent).models] == [1, 1]
    counter = Scoring(counts=True, lists=(good[0], bad[0]))
    assert list(counter.column(Corpus([frame.format(word) for word in good + bad]), silent)) == [1, 1, -1, -1]


def test_a_word_list_counts_long_words_in_a_script_without_spaces():
    assert Scoring(counts=True, lists=("อร่อย, 物美价廉", "")).function()("อาหารอร่อยมาก 真是物美价廉") == 2


def test_character_marks_know_where_a_word_starts():
    assert highlights_of_word(" ru", CHARACTERS, "Rust, true rug") == [(0, 2, "accent"), (11, 13, "accent")]


def test_places_are_those_of_the_text_as_typed():
    typed = decomposed("Café… très good")
    assert [typed[word.start : word.end] for word in explain(typed, {"good": 2.0}).words] == typed.split()


def test_the_leak_detector_reads_whole_words():
    assert Stream.of(["बिक गया café " + decomposed("café")], silent).names[1:] == ["बिक", "गया", "café"]
    passage, phrases = "यह है, वे हैं " + decomposed("é"), [Phrase("है"), Phrase("é")]
    assert Finder(phrases).without(passage) == "यह , वे हैं"


UNMARKED = st.characters(max_codepoint=0x52F, exclude_categories=["M"], exclude_characters="İ")


@given(st.lists(st.text(UNMARKED, max_size=20), min_size=1, max_size=4))
def test_text_without_marks_gives_scikit_learns_tokens_and_a_length(texts):
    corpus, analyse = Corpus(texts), CountVectorizer().build_analyzer()
    assert list(counts_of(corpus, Tokeniser(), silent).names) == sorted(
        {t for each in texts for t in analyse(text.plain(each))}
    )
    assert list(corpus.lengths(silent)) == [len(each.split()) for each in texts]


def test_pairs_can_stay_within_sentences():
    corpus = Corpus(["Medium frame. Disc brakes. Disc brakes.", ""])
    assert "frame disc" in counts_of(corpus, Tokeniser(pairs=True), silent).names
    within = counts_of(corpus, Tokeniser(pairs=True, within_sentences=True), silent)
    expected = {"brakes": 2, "disc": 2, "disc brakes": 2, "frame": 1, "medium": 1, "medium frame": 1}
    assert dict(zip(within.names, within.matrix.toarray()[0], strict=True)) == expected


def test_chinese_can_give_characters_and_their_pairs():
    corpus = Corpus(["精装房，near地铁"])
    assert set(counts_of(corpus, Tokeniser(pairs=True, chinese_words=False), silent).names) == {
        "精",
        "装",
        "房",
        "精装",
        "装房",
        "near",
        "地",
        "铁",
        "地铁",
    }
    assert corpus.lengths(silent)[0] == 5


@pytest.mark.parametrize(
    ("texts", "recipe", "cause"),
    [
        (["a", "!", ""], Recipe(), "no words of two letters"),
        (["the", "the", "the"], Recipe(stop_words=True), "other than stop words"),
        (["rust"] * 3, Recipe(min_df=9), "only 3 training rows"),
        (["rust", "bike", "tyre"], Recipe(), "No word is in 3"),
        (["rust"] * 3, Recipe(max_df=0.5), "too rare or too common"),
    ],
)
def test_an_empty_vocabulary_names_its_cause(texts, recipe, cause):
    with pytest.raises(UserError, match=cause):
        Vocabulary.learn(recipe, Corpus(texts), np.arange(3), silent)


@pytest.mark.parametrize(
    ("flag", "passage", "expected"),
    [
        (Flag("", "rust"), "A bit RUSTY", True),
        (Flag("", "rust"), "my trusty bike", False),
        (Flag("", "rust|"), "clean", False),
        (Flag("", "mint，like new"), "Like\n new", True),
        (Flag("", "don't"), "I don’t know", True),
        (Flag("", "c++, $5"), "only$5", True),
        (Flag("", "a.c"), "abc", False),
        (Flag("", "ताब"), "किताब", False),
        (Flag("", "किताब"), "दो किताबें", True),
        (Flag("", "มาก"), "ดีมาก", True),
        (Flag("", "iyi"), "Çok İyi", True),
        (Flag("", "İyi"), "iyi", True),
        (Flag("", "café"), decomposed("Café"), True),
        (Flag("", decomposed("café$"), pattern=True), "café", True),
        (Flag("", "地铁, wifi"), "有wifi", True),
        (Flag("", r"\d+ speeds?", pattern=True), "21 Speed", True),
        (Flag("", "rust", skip_negated=True), "No sign of rust", False),
        (Flag("", "rust", skip_negated=True), "No dents. Rust on it", True),
        (Flag("", "rust", skip_negated=True), "no rust here, but rust there", True),
    ],
)
def test_what_a_flag_matches(flag, passage, expected):
    assert flagged(flag, Corpus([passage]), silent)[0] == expected


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [
        ("(rust", "not a valid pattern"),
        ("rust|", "match every text"),
        ("(a{1000}){1000}", "repeats too many"),
        ("(?x)(a{1 000}){1 000}", "repeats too many"),
        (r"^(\w|\w\w?|\s)+$", "takes too long"),
        ("a" * 3000, "longer than"),
    ],
)
def test_a_bad_pattern_is_refused_by_name(pattern, problem):
    with pytest.raises(UserError, match=f"“mine”.*{problem}"):
        flagged(
            Flag("mine", pattern, pattern=True),
            Corpus(["a fairly ordinary sentence about one old bicycle " * 3 + "!"]),
            silent,
        )
