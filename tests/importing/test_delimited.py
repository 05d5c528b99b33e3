import csv
import gzip
import io

import pytest
from hypothesis import example, given, seed
from hypothesis import strategies as st
from tables import opened

from cycleswap_gui.engine.importing import ENCODINGS, SEPARATORS, ReadOptions, build_table, read

HEADER = ["shop", "description", "price"]
ROWS = [
    ["Köln", "Café racer, très légère", "1200.5"],
    ["Leeds", 'New 26" wheels; £20 off', "950"],
    ["Leeds", "Two lines\nof plain text", "80"],
    ["Köln", "None", "15"],
]
CHINESE = [["金山", "精装两房带花园，随时可以看房", "235万"], ["浦东", "交通便利，配套设施全面", "160万"]]


def written(rows, separator=",", **style):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n", **style}).writerows(rows)
    return text.getvalue()


def reading(text, **options):
    return read(text.encode() if isinstance(text, str) else text, "table.csv", ReadOptions(**options))


def cells(text, **options):
    return reading(text, **options).source.cells


def rows_of(cells):
    return [list(row) for row in zip(*cells.columns, strict=True)]


CLEAN = written([HEADER, *ROWS])
SPELLINGS = {
    **{name: CLEAN.encode(name) for name in ("utf_8", "utf_8_sig", "utf_16", "cp1252")},
    "big-endian": f"\ufeff{CLEAN}".encode("utf_16_be"),
    "gzip": gzip.compress(CLEAN.encode()),
    **{SEPARATORS[mark]: written([HEADER, *ROWS], mark) for mark in ";\t|@"},
    "all quoted": written([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "Windows lines": written([HEADER, *ROWS], lineterminator="\r\n"),
    "old Mac lines": written([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no last line break": CLEAN.rstrip(),
    "titles": f"Bikes for sale\n\nExported:,2024-01-01\n{CLEAN}",
    "padded titles": f"Bikes for sale,,\n,,\n{CLEAN}",
    "separator line": "sep=;\n" + written([HEADER, *ROWS], ";"),
    "empty rows": written([[], HEADER, ["", " ", ""], *ROWS[:2], [], *ROWS[2:], ["", "", ""]]),
    "empty columns": written([["", *row[:1], "", *row[1:], ""] for row in [HEADER, *ROWS]]),
    "trailing separators": written([HEADER, *([*row, ""] for row in ROWS)]),
    "padded names": written([[" shop", "description ", "\xa0price"], *ROWS]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_gives_the_same_cells_however_it_was_saved(spelling):
    found = cells(SPELLINGS[spelling])
    assert (list(found.names), rows_of(found), found.skipped) == (HEADER, ROWS, ())


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_resolved_options_read_the_file_the_same_way(spelling):
    content = SPELLINGS[spelling]
    content = content.encode() if isinstance(content, str) else content
    options = read(content, "table.csv").options
    assert options.encoding in ENCODINGS
    assert rows_of(read(content, "table.csv", options).source.cells) == ROWS


def test_gbk_without_a_header():
    found = reading(written(CHINESE * 3).encode("gbk"))
    assert found.options == ReadOptions("gb18030", ",", None, 0)
    assert found.source.cells.names == ("Column 1", "Column 2", "Column 3")
    assert rows_of(found.source.cells) == CHINESE * 3
    assert "GBK" in found.notes[0]


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("big5", ["房間很乾淨，服務很好", "早餐難吃，隔音很差"]),
        ("shift_jis", ["部屋はきれいで、快適でした", "朝食がおいしくなかったです"]),
        ("euc_kr", ["방이 깨끗하고 직원이 친절합니다", "아침 식사가 맛이 없었어요"]),
        ("cp1251", ["Номер чистый и очень уютный", "Завтрак был холодным"]),
        ("cp1254", ["Oda çok temizdi, kahvaltı harikaydı", "Çalışanlar ilgisiz ve yatağı kötüydü"]),
        ("cp1252", ["José was naïve", "only £5"]),
    ],
)
def test_national_encodings(encoding, texts):
    rows = [[text, "5"] for text in texts * 10]
    assert rows_of(cells(written([["text", "stars"], *rows]).encode(encoding))) == rows


@pytest.mark.parametrize("cell", ["好评", "339万元"])
def test_a_few_gbk_cells_among_english_are_offered_in_gbk(cell):
    content = ("review,value\n" + f"The room was clean,{cell}\n" * 30).encode("gbk")
    found = reading(content)
    assert found.samples[found.options.encoding] == found.source.cells.columns[1][0]
    assert found.samples["gb18030"] == cell == cells(content, encoding="gb18030").columns[1][0]


def test_plain_ascii_has_nothing_to_check():
    assert (reading("a,b\nx,1\n").samples, reading("a,b\nx,1\n").notes) == ({}, ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("chosen", [None, "cp1252"])
def test_valid_utf_8_has_nothing_to_check(encoding, chosen):
    assert reading("a,b\ncafé,1\n".encode(encoding), encoding=chosen).samples == {}


def test_a_file_that_stops_being_utf_8_far_down_is_checked():
    content = ("text,price\n" + "a café bike,5\n" * 50_000).encode() + "légère,6\n".encode("cp1252")
    assert reading(content).samples["utf-8"] == "café bike"


def test_an_accent_far_down_decides_the_encoding():
    text = "text,price\n" + "a plain bike,5\n" * 20_000 + "très légère à vendre,6\n"
    assert cells(text.encode("cp1252")).columns[0][-1] == "très légère à vendre"


@pytest.mark.parametrize("cell", ["€6", "−3", "★★★☆☆", "👩‍🔧 ✅"])
def test_symbols_do_not_hide_utf_8(cell):
    assert cells(f"a;b\n1;{cell}\n").columns[1] == [cell]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_the_encoding_is_judged_on_whole_characters(encoding):
    text = written(CHINESE * 3000, lineterminator="\r")
    assert reading(text.encode(encoding)).options.encoding == encoding


def test_damaged_characters_are_counted():
    found = reading(b"text,price\ncaf\xe9 racer,5\nbike,6\n", encoding="utf_8")
    assert found.source.cells.columns[0][0] == "caf\ufffd racer"
    assert "1 in all" in found.notes[0]


def test_rows_are_numbered_as_in_a_spreadsheet():
    found = reading(f"Bikes\n\n{CLEAN}")
    assert found.options.header_row == 3
    assert list(found.source.cells.lines) == [4, 5, 6, 7]
    assert "“Bikes”" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "header_row"),
    [
        ("good bike,5\nbad bike,6\n", 0),
        ("good bike,\nbad bike,6\nold bike,7\n", 0),
        ("good bike,pos\nbad bike,neg\nfine bike,pos\n", 0),
        ("It rides very well.,pos\nbad bike,neg\n", 0),
        ("What did you think of it?,mood\ngood bike,pos\nbad bike,neg\n", 1),
        ("text,label\ngood bike,pos\nbad bike,neg\n", 1),
        (",text,label\n0,good bike,pos\n1,bad bike,neg\n", 1),
        ("0,1\ngood bike,5\nbad bike,6\n", 1),
        ("shop,2023,2024\nYork,5,6\nBath,7,8\n", 1),
        ("text,price\ngood bike,ask\nbad bike,6\nold bike,7\nnew bike,8\n", 1),
    ],
)
def test_header_is_found(text, header_row):
    assert reading(text).options.header_row == header_row


ANSWERS = [
    [f"R_{n}", "Yes" if n % 2 else "No", str(n % 5), str(n % 3), f"Visit {n} was fine"] for n in range(9)
]
QUALTRICS = [["ResponseId", "Q1", "Q2", "Q3", "Q4"], ["Response ID", "Again?", "Food?", "Staff?", "Why?"]]
IMPORT_IDS = [f'{{"ImportId":"QID{n}"}}' for n in range(5)]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ([*QUALTRICS, IMPORT_IDS], QUALTRICS[1]),
        (QUALTRICS, QUALTRICS[1]),
        (
            [["ID", "Again?", "Rate", "", "Why?"], ["", "Response", "Food", "Staff", "Open-Ended Response"]],
            ["ID", "Again?", "Rate: Food", "Rate: Staff", "Why?"],
        ),
        (
            [["ID", "Again?", "Us", "", ""], ["No.", "", "Food", "Staff", "Why"]],
            ["ID: No.", "Again?", "Us: Food", "Us: Staff", "Us: Why"],
        ),
        ([QUALTRICS[1], ["-", "-", "(stars)", "%", "-"]], QUALTRICS[1]),
        ([QUALTRICS[1][1:]], ["Column 1", *QUALTRICS[1][1:]]),
    ],
    ids=["Qualtrics", "codes and labels", "SurveyMonkey", "one wide question", "units", "R's row names"],
)
def test_headers_of_other_programs(header, names):
    found = cells(written([*header, *ANSWERS]))
    assert (list(found.names), rows_of(found), found.skipped) == (names, ANSWERS, ())


def test_numbered_row_names_do_not_shift_the_columns():
    text = "review,price,rating\n" + "".join(f"{n},a good bike,{100 + n},{n % 5}\n" for n in range(1, 30))
    table = build_table(reading(text).source)
    assert (table["price"].values[0], table["rating"].values[0], len(table)) == (101, 1, 29)


def test_what_r_writes_with_spaces():
    found = cells('"text" "price"\n' + "".join(f'"{n}" "a good bike" {n}\n' for n in range(9)))
    assert (found.names, rows_of(found)[1]) == (("Column 1", "text", "price"), ["1", "a good bike", "1"])


def test_a_first_row_with_odd_words_is_no_second_header():
    found = cells(
        "text,price,age\nred bike,unknown,not given\n" + "".join(f"bike {n},{n},{n}\n" for n in range(9))
    )
    assert (found.names, len(found.lines)) == (("text", "price", "age"), 10)


def test_a_last_column_without_a_name_is_not_taken_for_row_names():
    found = reading("review,price\n" + "".join(f"it is a very good bike {n},5,x\n" for n in range(9)))
    assert found.source.cells.names == ("review", "price", "Column 3") and "too few names" in found.notes[0]


def test_a_chosen_header_row_is_kept():
    assert rows_of(cells(CLEAN, header_row=0)) == [HEADER, *ROWS]
    assert rows_of(cells(CLEAN, header_row=2)) == ROWS[1:]


def test_names_are_made_different():
    assert cells("a,a,,a (2)\n1,2,3,4\n").names == ("a", "a (3)", "Column 3", "a (2)")


@pytest.mark.parametrize(
    "lines",
    [
        ["review", "Good, cheap bike", "Bad", "Old, but fine", "Light, fast"],
        ["email", "a@example.org", "b@example.org"],
        ["price", "1,5", "2,25"],
    ],
)
def test_one_column_is_not_split(lines):
    assert rows_of(cells("\n".join(lines))) == [[line] for line in lines[1:]]


def test_bars_inside_a_cell_are_not_the_separator():
    assert len(cells("flat,235,2 rooms | south | 2013\n" * 5).names) == 3


def test_spaces_before_quoted_cells():
    assert cells('id, text, price\n1, "good, cheap", 5\n2, "old, slow", 6\n').columns[1][0] == "good, cheap"


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(
    "texts",
    [
        ['"Never closed', "plain", "plain too"],
        ['a 20" frame', '"Opened here', "plain", 'closed by 26"'],
        ['"Quoted" she said', 'a 26" wheel', '"Opened'],
    ],
)
def test_a_stray_quote_swallows_no_rows(texts, separator):
    rows = [[str(row), text, "5"] for row, text in enumerate(["first", "second", *texts, "last"])]
    assert (
        rows_of(cells("".join(separator.join(row) + "\n" for row in [["id", "text", "price"], *rows])))
        == rows
    )


def test_inner_quotes_that_were_not_doubled():
    found = cells('id,text,price\n1,"a "good", cheap bike",5\n2,"a \\"bad\\" bike",6\n3,plain,7\n')
    assert found.columns[1] == ['a "good", cheap bike', 'a "bad" bike', "plain"]


def test_a_cell_whose_lines_hold_commas_stays_whole():
    rows = [["good, cheap\nand light", "pos"], ["bad", "neg"], ["fine", "pos"]]
    assert rows_of(cells(written([["text", "label"], *rows]))) == rows


def test_rows_that_are_left_out_are_listed():
    found = reading(
        "id,text,price\n,,$\n1,good,5\n2,old, slow,6\nid,text,price\n3,no price\n4,fine,7\n"
        "stray words\n5,new,8\n6,red,9\nTotal,,29\n\nSource: a shop,,\n"
    )
    assert found.source.cells.columns[0] == ["1", "3", "4", "5", "6"]
    assert [row.line for row in found.source.cells.skipped] == [4, 5, 8, 11, 13]
    assert found.source.cells.skipped[0].text == "2,old, slow,6"
    assert "4 cells" in found.source.cells.skipped[0].reason
    assert found.source.cells.names == ("id", "text", "price")
    assert "header has 2 rows" in found.notes[0] and "row 6" in found.notes[1]


TEXTS = st.text('ab5 ,;\t"\n\r\\é中\u2028', max_size=12)


@seed(1)
@given(
    st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=30),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([1, 1, 1, 600]),
)
@example([("I gave it a week,2\n7,of the buttons fell off", "1")], ",", csv.QUOTE_MINIMAL, 1)
@example([("a long cell\n" * 50_000, ' "')], ",", csv.QUOTE_MINIMAL, 2)
def test_valid_csv_is_read_as_the_csv_module_reads_it(texts, separator, quoting, copies):
    rows = [["id", "a", "b"], *([str(row), *pair] for row, pair in enumerate(texts * copies))]
    text = written(rows, separator, quoting=quoting, lineterminator="\r\n")
    found = cells(text, separator=separator, encoding="utf-8", header_row=1)
    expected = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
    assert [list(found.names), *rows_of(found)] == expected == rows
    assert list(found.lines) == list(range(2, len(rows) + 1))


@pytest.mark.parametrize("last", ["fine", 'a 26" wheel', '"Never closed'])
def test_a_cell_that_looks_like_two_rows_stays_whole(last):
    text = f'review,rating\ngood,5\n"I gave it a week, 2\nof the buttons fell off",1\nbad,2\n{last},3\n'
    assert cells(text).columns[1] == ["5", "1", "2", "3"]


@seed(1)
@given(st.lists(st.text('ab "', max_size=6), min_size=1, max_size=30))
def test_in_a_file_that_does_not_quote_every_line_is_a_row(texts):
    texts = ['a 26" wheel', *texts]
    text = "id\ttext\tprice\n" + "".join(f"{row}\t{text}\t5\n" for row, text in enumerate(texts))
    assert cells(text).columns[0] == [str(row) for row in range(len(texts))]


@pytest.mark.parametrize("first_lines", range(3))
def test_a_quoted_cell_of_several_lines_stays_whole_wherever_the_files_start_ends(first_lines):
    texts = ["\n" * first_lines + "Short.", *["Nice, light, warm.\n\nToo wide, too long, too red."] * 400]
    w = opened({"text": texts, "rating": [1 + n % 5 for n in range(401)], "size": range(401)})
    assert len(w.source.cells.lines) == 401
