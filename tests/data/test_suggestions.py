"""What Clean suggests, and that each rule removes just the rows that it names."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from tables import opened

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.lists import list_separator
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data.suggestions import suggestions
from cycleswap_gui.workspace.cleaning import with_rule

TEXTS = [f"A bicycle with {n} gears and a bell" for n in range(200)]
PRICES = np.random.default_rng(0).lognormal(5.5, 1, 200).round().tolist()


def suggested(w):
    return suggestions(tables.table_of(w, silent), w.roles, silent)


def test_a_zero_price_extreme_prices_and_blank_texts_are_suggested():
    w = opened(
        {"text": ["", " ", *TEXTS[2:]], "price": [*PRICES[:-4], 0, 0, 0.05, 123456789]}, "price", "text"
    )
    assert [each.rows.tolist() for each in suggested(w)] == [[196, 197], [199], [198], [0, 1]]


def test_a_long_tail_and_a_count_of_zero_are_left_alone():
    low, high = np.percentile(PRICES, [25, 75])
    assert max(PRICES) > high + 3 * (high - low)
    assert suggested(opened({"text": TEXTS, "price": PRICES}, "price")) == []
    assert suggested(opened({"text": TEXTS, "likes": [0, 0, *range(198)]}, "likes")) == []
    assert suggested(catalog.lecture()) == []


def test_the_bad_end_of_a_scale_is_no_error_but_a_value_far_below_it_is():
    ratings = [*np.arange(1, 8, 0.75), *np.linspace(8, 10, 190).round(2)]
    assert suggested(opened({"text": TEXTS, "rating": ratings}, "rating")) == []
    (found,) = suggested(opened({"text": TEXTS, "rating": [*ratings[:-1], -50]}, "rating"))
    assert found.rows.tolist() == [199]


@given(st.lists(st.sampled_from(["", 0, -5000, 0.001]) | st.floats(0, 1e9).map("{:.4f}".format), max_size=6))
def test_each_rule_removes_its_rows_and_no_others(odd):
    prices, costs = [*odd, *PRICES[len(odd) :]], [*PRICES[len(odd) :], *odd]
    w = opened({"text": TEXTS, "price": prices, "cost": costs}, "price")
    w = replace(w, roles=replace(w.roles, others=("cost",)))
    for each in suggested(w):
        after = with_rule(w, each.rule)
        assert tables.table_of(after, silent).removals[0].rows.tolist() == each.rows.tolist()
        assert each.rule not in [later.rule for later in suggested(after)]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["price", "size", "price, size", "size, price"], ","),
        (["['a']", "['b']", "['a', 'b']", "['b', 'c']", "['c']"], ","),
        (["a|b", "b|c", "c|a", "a"], "|"),
        (["Paris, France", "Lyon, France", "Rome, Italy"], ""),
        ([f"{sex}, {age}" for sex in ("f", "m", "x") for age in ("young", "middle", "old")], ""),
        (["yes", "yes, often", "no", "no, never"], ""),
    ],
)
def test_lists_of_labels_are_told_from_other_commas(cells, separator):
    assert list_separator(Column("labels", "category", strings(cells))) == separator


@pytest.mark.parametrize("count", [3, 14])
def test_a_target_of_lists_says_so_and_how_to_go_on(count):
    rng = np.random.default_rng(0)
    labels = [", ".join(f"t{n}" for n in rng.choice(count, 1 + row % 2, False)) for row in range(200)]
    w = opened({"text": TEXTS, "labels": labels}, "labels", "text")
    try:
        said = " ".join(tables.caveats(tables.problem_of(w, silent)))
    except UserError as error:
        said = str(error)
    assert "are lists" in said and "Data > Clean" in said
    (suggestion,) = studies.data.clean.study(w, silent).figures[-1 if count > 3 else 1][0].actions
    assert len(tables.problem_of(suggestion.change(w), silent).classes) == count
