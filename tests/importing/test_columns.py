import json
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cycleswap_gui.engine.importing import ReadOptions, build_table, read
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.workspace import Cells, Format, Imported


def column(cells, form=None, name="value"):
    """Cells as they arrive in a file with semicolons, which gives no hint about decimal marks."""
    if form:
        return build_table(Imported("t", Cells([name], [cells], range(2, len(cells) + 2)), (form,)))[name]
    text = f"id;{name}\n" + "".join(f'{row};"{cell}"\n' for row, cell in enumerate(cells))
    return build_table(read(text.encode(), "t.csv").source)[name]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["$1,200", "$ 35", "USD 7"], [1200, 35, 7], "$"),
        (["1.200,50 €", "3 €", "12,- €"], [1200.5, 3, 12], "€"),
        (["1.200 €", "2.350,50 €"], [1200, 2350.5], "€"),
        (["4", "3.250", "3.500"], [4, 3.25, 3.5], ""),
        (["4", "3,250"], [4, 3.25], ""),
        (["4.0 out of 5 stars", "1.5 out of 5 stars"], [4, 1.5], "out of 5"),
        (["4/5", "3", "2,5 / 5", "Rated 1 out of 5"], [4, 3, 2.5, 1], "out of 5"),
        (["10,000.5 kms", "12 km", "7 KM"], [10_000.5, 12, 7], "km"),
        (["5 kg", "2kgs"], [5, 2], "kg"),
        (["18.9 km/l", "20 km/l"], [18.9, 20], "km/l"),
        (["64 kW", "7 KW", "5 kW"], [64, 7, 5], "kW"),
        (["74 bhp", "103.52 bhp"], [74, 103.52], "bhp"),
        (["$1,200/month", "$950/month"], [1200, 950], "$"),
        (["₹ 5.5 Lakh", "₹ 1.2 Crore"], [550_000, 12_000_000], "₹"),
        (["$40K-$70K (est.)", "$50,000 to $60,000", "$9"], [55_000, 55_000, 9], "$"),
        (["40-60k", "900-1.1k", "2000-3000"], [50_000, 1_000, 2_500], ""),
        (["3-5 years", "1 year"], [4, 1], "years"),
        (["235万", "1.5亿", "９３万"], [2_350_000, 150_000_000, 930_000], ""),
        (["$56.7M", "$537K", "$1.1bn", "$2m"], [56_700_000, 537_000, 1_100_000_000, 2_000_000], "$"),
        (["(45)", "−3", "7-", "+2", "1e-3"], [-45, -3, -7, 2, 0.001], ""),
        (["1\xa0200,5", "1'300", "0,25"], [1200.5, 1300, 0.25], ""),
        (["1,20,000", "1,234,567"], [120_000, 1_234_567], ""),
        (["1.234", "0.125"], [1.234, 0.125], ""),
        (["12.5%", "7 %"], [12.5, 7], "%"),
        (["1 star", "5 stars"], [1, 5], "stars"),
    ],
)
def test_numbers(cells, values, unit):
    found = column(cells)
    assert (found.values.tolist(), found.unit, found.doubt, found.unread) == (values, unit, None, ())


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=20),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_any_amount_is_read_back(cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert column(cells).values.tolist() == [amount / 100 for amount in cents]


def test_missing_and_unreadable_numbers():
    found = column(["1", "None", "N/A", "-", "", "ask", "2", "3", "4"])
    assert found.missing().tolist() == [False, *[True] * 5, False, False, False]
    assert found.unread == ((5, "ask"),)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["1.234", "2.345"], ["“1.234” in row 2", "1.234 or 1234", "choose the decimal mark"]),
        (["1.5", "2,5"], ["“2,5” in row 3", "choose the decimal mark"]),
        (["1,588 €", "1,620 €"], ["“1,588 €” in row 2", "1588 or 1.588"]),
        (["950", "1.200"], ["“1.200” in row 3", "1.2 or 1200"]),
        (["5 kg", "300 g"], ["two units"]),
        (["$5", "€6"], ["two units", "“€6” in row 3"]),
        (["01/01/2024", "01/02/2024"], ["“01/02/2024” in row 3", "choose day or month first"]),
        (["13/01/2024", "01/13/2024"], ["“01/13/2024” in row 3", "choose day or month first"]),
    ],
)
def test_ambiguous_cells_name_the_row_the_value_and_the_fix(cells, words):
    doubt = str(column(cells).doubt)
    assert all(word in doubt for word in words), doubt


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        (["10,000 kms", "11,250 kms"], 10_000),
        (["€1,200", "€950"], 1200),
        (["3.250", "4"], 3.25),
        (["1,588 €", "1,620 €"], None),
        (["3,250", "4"], None),
        (["1.200", "950"], None),
    ],
)
def test_commas_between_cells_settle_a_mark_only_if_nothing_speaks_against_it(opened, cells, value):
    found = opened("text,value\n" + "".join(f'a bike,"{cell}"\n' for cell in cells))["value"]
    assert (None if found.doubt else found.values[0]) == value


def test_a_chosen_mark_and_order_settle_only_the_open_columns():
    content = b'a,b,c,d\n"1,588",2.5,01/02/2024,01/13/2024\n'
    table = build_table(read(content, "t.csv", ReadOptions(decimal=",", day_first=True)).source)
    shown = [column.show(column.values[0]) for column in table.columns]
    assert shown == ["1.588", "2.5", "2024-02-01", "2024-01-13"]


@pytest.mark.parametrize(
    "cells",
    [
        ["3/4", "0/0", "12/19", "1/2"],
        ["12 High Street", "4 Mill Lane", "77 Station Road"],
        ["555-1234", "212-4455"],
        ["2019-2020", "2020-2021"],
        ["under 18", "18-24 years", "25-34 years", "35-64 years"],
        ["1st class", "2nd class", "3rd class"],
        ["3 days ago", "2 months ago"],
        ["$20 per hour", "$40,000 per year"],
        ["10:30", "11:45"],
        ["May", "June"],
    ],
)
def test_words_with_digits_are_not_numbers(cells):
    found = column(cells)
    assert found.values.tolist() == cells


def test_an_odd_word_after_one_number_is_not_a_unit():
    assert column(["$5", "$6", "$7", "$8 or trade"]).unread == ((3, "$8 or trade"),)


def test_a_range_has_a_note():
    assert "“$40K-$70K” is read as the number in its middle" in column(["$40K-$70K", "$5"]).note


def test_minus_one_may_mean_missing():
    assert "−1 may mean “missing”" in column(["-1", "4.5", "3.2"]).note
    assert column(["-1", "0", "1"]).note == column(["-1", "-2", "5"]).note == ""
    assert column(["-1", "4.5"], Format("number", negative_is_missing=True)).missing().tolist() == [
        True,
        False,
    ]


def test_a_choice_settles_the_doubt():
    number = column(["1.234", "2.345"], Format("number", ","))
    day = column(["01/02/2024"], Format("date", day_first=True))
    assert (number.values.tolist(), number.doubt) == ([1234, 2345], None)
    assert (str(day.values[0]), day.doubt) == ("2024-02-01T00:00:00", None)


def test_other_columns_settle_a_decimal_mark_with_a_note():
    reading = read(b"weight;price\n9,5;1.234\n8,25;2.345\n", "t.csv")
    assert reading.source.formats[1].decimal == ","
    assert "“1.234” was read as 1234" in reading.notes[0]


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-02-26", "2024/2/26", "26/02/2024", "2/26/24", "26.02.2024", "20240226", "02 26, 2014"],
        *["26-Feb-24", "Monday, February 26th, 2024", "2024年2月26日", "2024-02-26T01:00:00+01:00"],
        *["Feb 26, 2024 12:00 AM", "Mon Feb 26 00:00:00 +0000 2024", "2024-02-26T00:00:00.000Z"],
        *["2024/02/26 8:00:00 AM GMT+8", "2024/02/26 下午5:30:00 GMT+17:30", "25/02/2024 16:00 PST"],
        *["2024-02-25 16:00 -0800", "Mon Feb 26 2024 01:00:00 GMT+0100 (Central European Standard Time)"],
    ],
)
def test_date_spellings(cell):
    found = column([cell, cell])
    assert str(found.values[0]) in ("2024-02-26T00:00:00", "2014-02-26T00:00:00")
    assert found.doubt is None


@given(
    st.lists(st.dates(date(1950, 1, 1), date(2049, 12, 31)), max_size=10),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %B %Y", "%b %d, %Y", "%Y%m%d"]),
)
def test_any_date_is_read_back(days, spelling):
    days = [*days, date(2024, 2, 26)]
    assert column([day.strftime(spelling) for day in days]).values.astype("datetime64[D]").tolist() == days


def test_a_count_of_days_is_a_date_only_if_the_name_says_so():
    unnamed = read(b"text,sold\na bike,45348\nan old one,45349\n", "t.csv")
    assert unnamed.source.formats[1].kind == "number" and "dates from a spreadsheet" in unnamed.notes[0]
    assert str(column(["45348", "45349"], name="sold on").values[0]) == "2024-02-26T00:00:00"


def test_an_impossible_date_is_unread():
    assert column(["2024-02-26", "2024-02-30"], Format("date")).unread == ((1, "2024-02-30"),)


def test_categories_have_one_spelling():
    found = column(["yes", "Yes", " YES", "Yes", "None", "N/A", ""])
    assert (found.kind, found.values.tolist()) == ("category", ["Yes"] * 4 + ["None", "N/A", ""])


@pytest.mark.parametrize("cells", [["01234", "98765"], ["B00X5N7P0", "B00Y5N7PS"], ["12345678901234567"] * 2])
def test_codes_are_categories(cells):
    found = column(cells)
    assert (found.kind, found.values.tolist()) == ("category", cells)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>Good <b>bike</b></p><p>Cheap<br/>too</p>", "Good bike\nCheap\ntoo"),
        ('<a href="x.html">Fish &amp; chips</a>&nbsp;&#233;', "Fish & chips é"),
        ("no\xa0rust ", "no rust"),
        *((same, same) for same in ["a < b > c", "love it <3", "a<b and c>d", "cut&copy", "None", "N/A"]),
    ],
)
def test_texts(cell, text):
    assert column([cell], Format("text")).values[0] == text


@given(
    st.lists(st.text("0123456789.,-/: e$万aT\n", max_size=10) | st.text(max_size=5), min_size=1, max_size=8),
    st.sampled_from(["number", "date", "category", "text"]),
)
def test_any_cells_can_be_read_as_any_kind(cells, kind):
    found = column(cells, Format(kind))
    assert (found.kind, len(found.values)) == (kind, len(cells))
    assert all(found.missing()[row] and cells[row] == text for row, text in found.unread)


SOURCE = "id,price,sold\n" + "".join(
    f'{row},"{"ask" if row % 10 == 5 else "1,200"}",13/1/24\n' for row in range(100)
)


def test_cells_and_formats_alone_rebuild_the_table():
    source = read(SOURCE.encode(), "t.csv").source
    cells = Cells(source.cells.names, json.loads(json.dumps(source.cells.columns)), list(source.cells.lines))
    for one, other in zip(
        build_table(source).columns, build_table(replace(source, cells=cells)).columns, strict=True
    ):
        np.testing.assert_array_equal(one.values, other.values)


def test_a_format_1_workspace_reads_its_cells_as_any_other_does():
    old = workspace_file.load(Path(__file__).parents[1] / "files" / "format-1-table.cycleswap").source.formats
    number = next(form for form in old if form.kind == "number")
    assert column(["5", "1-3", "2 km"], number).values.tolist() == [5, 2, 2]


def test_changing_one_format_keeps_the_other_columns():
    source = read(SOURCE.encode(), "t.csv").source
    before = build_table(source)
    after = build_table(replace(source, formats=(Format("category"), *source.formats[1:])))
    assert after["id"].kind == "category"
    assert after["price"] is before["price"]


def test_a_sample_is_seeded_and_in_file_order():
    source = replace(read(SOURCE.encode(), "t.csv").source, sample=40, seed=1)
    table = build_table(source)
    ids = table["id"].values.tolist()
    assert (len(table), table.sampled_from, ids) == (40, 100, sorted(set(ids)))
    assert table.row_numbers.tolist() == [row + 2 for row in ids]
    assert [ids[row] for row, _ in table["price"].unread] == [row for row in ids if row % 10 == 5]
    assert build_table(source)["id"].values.tolist() == ids
    assert build_table(replace(source, seed=2))["id"].values.tolist() != ids
    assert build_table(replace(source, sample=100)).sampled_from == 0
