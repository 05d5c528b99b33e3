"""Each column's picture and facts, against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from shuffling import shuffled
from tables import listings

from cycleswap_gui import studies
from cycleswap_gui.engine.table import Column
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import distribution, outline
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.data import DataSelection

W = listings()
BANDS = replace(W, roles=replace(W.roles, target="band", task="classes", unit=""))
TABLE = tables.table_of(W, silent)


def picture(w, column, with_target=False):
    return studies.finished(
        "data/picture", replace_at(w, "looking.data", DataSelection(column, with_target)), silent
    )


def facts(grid):
    return {row[0].id: (row[1], link) for row, link in zip(grid.rows, grid.actions, strict=True)}


@settings(max_examples=60)
@given(st.lists(st.floats(-1e9, 1e9) | st.integers(0, 40) | st.just(np.nan), min_size=1, max_size=80))
def test_every_row_is_in_one_bar_and_an_ordinary_value_is_in_its_own(values):
    column = Column("x", "number", np.round(np.array(values, float), 4))
    _, chart, _ = distribution.described(column, "", "rows", silent)
    if chart.id == "counts":
        assert sum(bar.value for bar in chart.bars) == len(values)
        return
    rows = np.concatenate([each.rows for series in chart.series for each in series.evidence])
    assert sorted(rows) == np.flatnonzero(~column.missing()).tolist()
    usual = chart.series[0]
    for middle, height, evidence in zip(usual.x, usual.y, usual.evidence, strict=True):
        assert (
            height == len(evidence.rows)
            and abs(column.values[evidence.rows] - middle).max() <= 0.5001 * usual.width
        )


def test_the_facts_of_a_price_lead_to_their_rows():
    ((chart, grid),), prices = picture(W, "price").figures, TABLE["price"].values
    found = facts(grid)
    assert found["median"][0].value == np.nanmedian(prices) and found["highest"][0] == "$9,999"
    assert (
        prices[found["extreme_values"][1].rows].tolist()
        == [9999] * 4
        == prices[chart.series[1].evidence[0].rows].tolist()
    )
    assert found["blank"][1].rows.tolist() == np.flatnonzero(np.isnan(prices)).tolist()
    assert prices[found["lowest"][1].rows[0]] == np.nanmin(prices)


def test_a_text_is_pictured_by_its_length_and_a_date_by_its_days():
    lengths = [len(text.split()) for text in TABLE["description"].values]
    assert facts(picture(W, "description").figures[0][1])["median"][0].value == np.median(lengths)
    found = facts(picture(W, "listed").figures[0][1])
    assert (found["earliest"][0], found["latest"][0]) == tuple(
        str(pick(TABLE["listed"].values))[:10] for pick in (min, max)
    )


@pytest.mark.parametrize("w", [W, BANDS], ids=["number", "classes"])
def test_the_target_against_a_column_is_claimed_only_where_it_depends_on_it(w):
    assert picture(w, "rooms", True).headline.effect
    names = [column.name for column in TABLE.columns if column.name != w.roles.target]
    claims = [
        picture(v, name, True).headline.effect for v in (shuffled(w, n) for n in range(8)) for name in names
    ]
    assert np.mean(claims) <= 0.08


def test_the_bars_of_a_category_are_its_medians():
    (chart,) = picture(W, "band", True).figures[0]
    prices, bands = TABLE["price"].values, TABLE["band"].values
    assert [bar.value for bar in chart.bars] == [
        np.nanmedian(prices[bands == band]) for band in ("hi", "mid", "lo")
    ]


def test_columns_of_no_use_come_last_with_the_reason():
    listed = [(name, label.remark) for name, label in outline.outline(W, silent).of_kind()]
    assert listed[-3:] == [("id", "identifier"), ("url", "address"), ("city", "constant")]
    assert not any(remark for _, remark in listed[:-3])
