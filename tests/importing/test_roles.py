import random

import pytest

from cycleswap_gui.engine.importing import guess_roles
from cycleswap_gui.workspace import Roles

ROWS = range(60)
RNG = random.Random(0)
WORDS = ["".join(RNG.choices("abcdefgh", k=5)) for _ in range(500)]
LONG, OTHER, SHORT = ([" ".join(RNG.choices(WORDS, k=size)) for _ in ROWS] for size in (20, 15, 3))
NUMBERS = [RNG.randint(1, 900) for _ in ROWS]
FIVE = [row % 5 + 1 for row in ROWS]


@pytest.fixture
def table(opened):
    def table(**columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        return opened("".join("\t".join(map(str, row)) + "\n" for row in rows))

    return table


def test_a_table_of_reviews(table):
    days = [f"2024-03-{row % 28 + 1:02}" for row in ROWS]
    reviews = table(
        id=ROWS, productId=FIVE, day=days, title=SHORT, body=LONG, rating=FIVE, mean_score=NUMBERS
    )
    assert guess_roles(reviews) == Roles("body", "rating", group="productId", time="day")
    assert guess_roles(reviews, "mean_score", "title") == Roles(
        "title", "mean_score", group="productId", time="day"
    )


def test_money_is_a_likely_target_and_gives_the_unit(table):
    roles = guess_roles(table(a=LONG, b=[f"${number}" for number in NUMBERS], c=FIVE))
    assert (roles.target, roles.task, roles.unit) == ("b", "number", "$")
    assert guess_roles(table(**{"a": LONG, "Rent (€)": NUMBERS})).unit == "€"


def test_the_target_is_neither_a_confidence_nor_a_year(table):
    moods, shares = ["up", "down", "flat"] * 20, [number / 1000 + 0.0001 for number in NUMBERS]
    assert (
        guess_roles(table(shop_sentiment=moods, shop_sentiment_confidence=shares, a=LONG)).target
        == "shop_sentiment"
    )
    years = [2010 + row % 8 for row in ROWS]
    assert guess_roles(table(a=LONG, goal=NUMBERS, outcomes=moods, Years=years)).target == "outcomes"
    assert guess_roles(table(a=LONG, b=NUMBERS, built=years)).target == "b"


def test_a_row_number_is_not_the_target(table):
    assert guess_roles(table(a=LONG, b=NUMBERS, c=ROWS)).target == "b"


@pytest.mark.parametrize("values", [["up", "down", "flat"] * 20, [0, 1] * 30, [2, 4, ""] * 20])
def test_words_or_two_values_mean_classes(table, values):
    assert guess_roles(table(a=LONG, b=values)) == Roles("a", "b", task="classes")


def test_a_text_with_something_added_is_the_archived_one(table):
    later = [f"{text} Sold quickly." if row % 3 == 0 else text for row, text in enumerate(LONG)]
    roles = guess_roles(table(text=later, first=LONG, price=NUMBERS))
    assert (roles.text, roles.archived) == ("first", "text")


def test_two_texts_joined_are_not_archived(table):
    joined = [f"{one} {other}" for one, other in zip(LONG, OTHER, strict=True)]
    roles = guess_roles(table(liked=LONG, disliked=OTHER, both=joined, rating=FIVE))
    assert (roles.text, roles.archived) == ("both", "")


def test_an_ambiguous_date_gets_no_role(table):
    assert guess_roles(table(a=LONG, b=NUMBERS, c=["01/02/2024", "03/04/2024"] * 30)).time == ""


def test_poor_tables_still_get_roles(table):
    assert guess_roles(table(a=LONG)) == Roles("a", "")
    assert guess_roles(table(a=NUMBERS, b=FIVE)) == Roles("a", "b")
    assert guess_roles(table(a=NUMBERS, b=[""] * 60), target="a").text == "b"


@pytest.mark.parametrize(
    ("name", "task"),
    [("label", "classes"), ("Sentiment", "classes"), ("stars", "number"), ("sentiment_score", "number")],
)
def test_small_codes_are_classes_under_a_name_that_says_so(table, name, task):
    assert guess_roles(table(text=LONG, **{name: [row % 3 for row in ROWS]})).task == task


@pytest.mark.parametrize("numbers", [list(ROWS), RNG.sample(ROWS, 60), [7 * row + row % 3 for row in ROWS]])
def test_a_row_number_is_never_the_target(table, numbers):
    assert guess_roles(table(**{"Unnamed: 0": numbers}, text=LONG)).target == ""


def test_a_nearly_empty_column_is_never_the_target(table):
    prices = [number if row < 4 else "" for row, number in enumerate(NUMBERS)]
    assert guess_roles(table(text=LONG, likes=NUMBERS, price=prices)).target == "likes"
