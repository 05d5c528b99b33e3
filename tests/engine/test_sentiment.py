import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from plain import nltk_vader

from cycleswap_gui.content import catalog, lexicon
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.sentiment import editing
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.sentiment.trace import explain, squash
from cycleswap_gui.engine.sentiment.vader import Vader
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import spreadsheet
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.lexicon import all_rated_words, try_a_text
from cycleswap_gui.workspace import replace_at

WORDS = [
    *("good", "GOOD", "bad", "Bad", "BAD", "great", "no", "not", "never", "isn't", "don’t", "so", "this"),
    *("very", "VERY", "barely", "least", "at", "but", "BUT", "kind", "of", "kind of", "sort of", "without"),
    *(
        "the bomb",
        "the shit",
        "bad ass",
        "yeah right",
        "kiss of death",
        "cut the mustard",
        "hand to mouth",
        "just enough",
    ),
    *("rust", "bike", "I", "a", ":)", ":D", "<3", "😀", "好", "İ"),
]
MARKS = [
    "",
    "",
    "",
    "",
    ".",
    "!",
    "!!",
    "!!!!",
    "?",
    "??",
    ",",
    "...",
    "！",
    "。",
    "…",
    "(",
    ")",
    '"',
    "”",
    "-",
    "'",
]
PIECES = st.builds(
    lambda a, w, b: a + w + b,
    st.sampled_from([""] * 40 + MARKS),
    st.sampled_from(WORDS),
    st.sampled_from(MARKS),
)
TEXTS = st.lists(PIECES | st.sampled_from(WORDS), max_size=14).map(" ".join) | st.text(max_size=30)
EDITS = st.dictionaries(
    st.sampled_from(["rust", "not", "good", "but", "least", "so", "kind"]),
    st.sampled_from([None, 0.0, -2.0, 1.5]),
    max_size=1,
).map(lambda edits: tuple(edits.items()))


def inspect(typed, word=-1):
    return try_a_text.study(
        replace_at(replace_at(catalog.lecture(), "typed.text", typed), "looking.word", word), silent
    )


def passages(panel, which):
    return [each.text for each in panel.figures[1][which].passages]


@settings(max_examples=1500)
@given(TEXTS, EDITS)
@example("it was never so very good", ())
@example("kind of kind and kind", ())
def test_scores_equal_nltk_and_the_explanation_adds_up(typed, edits):
    ratings, plain = lexicon.ratings(edits), text.plain(typed)
    expected = nltk_vader(edits).polarity_scores(plain)
    assert Vader(ratings).polarity_scores(plain) == expected
    assert Vader(ratings).compound(plain) == expected["compound"]
    account = explain(typed, ratings)
    assert account.scores == expected
    parts = [step.after - step.before for word in account.words for step in word.steps]
    assert sum(parts) + account.punctuation == pytest.approx(account.total, abs=1e-9)
    assert round(squash(account.total), 4) == expected["compound"]
    for word in account.words:
        assert text.plain(typed[word.start : word.end]) == word.piece
        assert all(step.causes for step in word.steps if step.rule not in ("rating", "capitals"))


@given(TEXTS, st.integers(-1, 40))
def test_the_waterfall_reaches_the_sum_and_every_word_has_a_story(typed, place):
    panel = inspect(typed, place)
    *parts, total = panel.figures[0][0].bars
    assert sum(bar.value for bar in parts) == pytest.approx(total.value, abs=1e-9)
    assert bool(passages(panel, 0)) == bool(parts if "Chinese" in panel.headline else typed.split())
    assert all(0 <= tint.start < tint.end <= len(typed) for tint in panel.tints)


@pytest.mark.parametrize(
    ("typed", "rules", "causes"),
    [
        ("it is VERY GOOD today", ["rating", "capitals", "booster"], ["VERY"]),
        ("ok but not really good", ["rating", "booster", "negation", "but"], ["really", "not", "but"]),
        ("it is the least good", ["rating", "negation"], ["least"]),
        (
            "it was never so good",
            ["rating", "booster", "emphasis", "emphasis"],
            ["so", "never", "so", "never", "so"],
        ),
        ("this bike is the bomb", ["rating", "idiom"], ["the", "bomb"]),
        ("it is sort of good", ["rating", "booster"], ["sort", "of"]),
    ],
)
def test_each_step_names_its_rule_and_its_cause(typed, rules, causes):
    account = explain(typed, lexicon.ratings())
    steps = [word for word in account.words if word.steps][-1].steps
    assert [step.rule for step in steps] == rules
    assert [account.words[at].word for step in steps for at in step.causes] == causes


@pytest.mark.parametrize(
    ("typed", "score", "note"),
    [
        ("I don’t like it", "−0.276", "the score would be +0.361"),
        ("great！", "+0.659", "the score would be 0.000"),
        ("great。", "+0.625", "the score would be 0.000"),
        *(
            (hidden, "score of 0", "punctuation hides the rated word")
            for hidden in ("(great)", '"great"', "great...", "great!!!!", "good,cheap")
        ),
        ("The frame is good. The brakes are not good.", "+0.700", "gets the score of its first use"),
        ("Not ridden. Great bike", "−0.510", "in a later sentence"),
        ("no problems", "−0.599", "not a negation"),
        ("bad good " * 10, "−0.840", "usually near −1 or +1"),
        ("nice 😀", "+0.421", "Emoji have no rating"),
        ("a bike", "score of 0", "One-letter words"),
        ("この自転車は綺麗です", "score of 0", "not English"),
        ("el hotel es muy bonito", "score of 0", "not English"),
        ("Chain is rusty", "score of 0", "no rating for “Chain” and “rusty”"),
    ],
)
def test_each_surprise_gets_its_note(typed, score, note):
    panel = inspect(typed)
    assert score in panel.headline
    assert any(note in each for each in passages(panel, 1))


def test_an_ordinary_sentence_gets_no_note():
    assert passages(inspect("This is very good"), 1) == []


@pytest.mark.parametrize(("scope", "combine"), [("lowest", min), ("highest", max), ("mean", np.mean)])
def test_scores_by_sentence(scope, combine):
    sentences = ["Dr. Lee was great!", "The room, e.g. the bed, was bad.", "It cost 3.50"]
    each = [nltk_vader().polarity_scores(sentence)["compound"] for sentence in sentences]
    found = Scoring().scoped(Corpus(["", " ".join(sentences), " ", "Awful."]), scope, silent)
    assert found == pytest.approx([0, combine(each), 0, -0.4588])


def test_counting_with_and_without_negation():
    texts = Corpus(
        ["good good bad", "not very good", "Not now. Good!", "isn’t bad", "不好", "no no no no no good"]
    )
    lists = ("good 好", "bad")
    assert list(Scoring(counts=True, lists=lists).column(texts, silent)) == [1, 1, 1, -1, 1, 1]
    assert list(Scoring(counts=True, negation=True, lists=lists).column(texts, silent)) == [
        1,
        -1,
        1,
        1,
        -1,
        -1,
    ]
    assert list(Scoring(counts=True).column(Corpus(["superb, but flimsy and broken"]), silent)) == [-1]
    with pytest.raises(UserError, match="could never be counted"):
        Scoring(counts=True, lists=("top-notch", "")).column(texts, silent)


@given(st.text("abA !.:)(’'-", min_size=1, max_size=4) | st.sampled_from(["very", "kind", "Rust"]))
def test_an_entry_is_accepted_exactly_when_it_can_match(typed):
    entry = text.plain(typed).strip().lower()
    matches = bool(entry) and nltk_vader().__class__.polarity_scores(_only(entry), entry)["compound"] != 0
    try:
        assert editing.entry_for(typed) == entry and matches
    except UserError as error:
        assert not matches and ("cannot be rated" if entry else "Type one word") in str(error)


def _only(entry):
    analyser = object.__new__(type(nltk_vader()))
    analyser.lexicon, analyser.constants = {entry: 2.0}, nltk_vader().constants
    return analyser


def test_the_whole_lexicon_survives_export_and_import(tmp_path):
    edits = lexicon.with_ratings(
        (), {"rust": -2.25, "good": None, "bad": 1.0, ":D": None, "=1+1": 1.0, "'=)": 2.0}
    )
    path = tmp_path / "lexicon.csv"
    for wanted in ((), edits):
        path.write_bytes(
            spreadsheet.as_csv(
                all_rated_words.as_table(replace_at(catalog.lecture(), "lexicon.edits", wanted))
            )
        )
        assert all_rated_words.read(catalog.lecture(), path, silent) == wanted
    assert b"\n=" not in path.read_bytes() and b"can't stand," in path.read_bytes()


@pytest.mark.parametrize(
    "content",
    [
        "word,rating\nrust,-2.5\nmint,3\n",
        "My words\n\nWord;Rating\nRust;-2,5\n;\nmint;3\n",
        "rust\t-2.5\nmint\t3\n",
        "rating,word\n-2.5,rust\n3,mint\n",
    ],
)
def test_ratings_import_as_people_type_them(tmp_path, content):
    (tmp_path / "mine.csv").write_text(content)
    assert all_rated_words.read(catalog.lecture(), tmp_path / "mine.csv", silent) == (
        ("mint", 3.0),
        ("rust", -2.5),
    )


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ("like new,2", "Line 3.*space"),
        ("mint,9", "Line 3.*−4 to"),
        ("good,n/a", "Line 3.*−4 to"),
        ("very,1", "Line 3.*stronger"),
    ],
)
def test_a_bad_row_stops_the_import_and_is_named(tmp_path, row, why):
    (tmp_path / "mine.csv").write_text(f"word,rating\nrust,-2\n{row}\n")
    with pytest.raises(UserError, match=why):
        all_rated_words.read(catalog.lecture(), tmp_path / "mine.csv", silent)


@given(st.lists(TEXTS, min_size=1, max_size=4), st.booleans())
def test_counting_a_column_equals_counting_each_text(texts, negation):
    scoring = Scoring(counts=True, negation=negation, lists=("good 好", "bad"))
    assert list(scoring.column(Corpus(texts), silent)) == [
        scoring.function()(text.plain(each)) for each in texts
    ]
