import gzip
import json
import random

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from cycleswap_gui import limits
from cycleswap_gui.engine.importing import ReadOptions, build_table, guess_roles, read
from cycleswap_gui.errors import UserError

TABLE = b"text,price\n" + b"a good bike,5\n" * 100
SHEET = {"A": [["text", "price"], ["Good", 5]]}


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        (b"", "t.csv", "empty"),
        (b"\n ,\n", "t.csv", "empty"),
        (b"text,price\n", "t.csv", "no rows"),
        (b"[]", "t.json", "no rows"),
        (random.Random(0).randbytes(3000), "t.csv", "not a table"),
        (b"%PDF-1.7\nwords", "t.csv", "a document"),
        (b"<html><table></table></html>", "t.xls", "web page.*save it as “CSV"),
        (b"<stata_dta><header>", "t.dta", "Stata file is damaged"),
        (b"\x72\x02\x01\x00\x05\x00", "t.dta", "Stata"),
        (b"$FL2@(#) IBM SPSS", "t.sav", "SPSS.*Export"),
        (b"PAR1\x15\x04", "t.parquet", "Parquet"),
        (b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "t.xlsx", "password"),
        (gzip.compress(TABLE)[:-12], "t.csv.gz", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "t.xls", "damaged"),
        (b'[\n{"a": 1},\n{"a": ', "t.json", "line 3"),
        (b"[" * 100_000, "t.json", "not a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(content, name, words):
    with pytest.raises(UserError, match=words) as refusal:
        read(content, name)
    assert refusal.value.remedy


def test_bad_workbooks(xlsx, zipped):
    far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    copies = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(3, 60_000))
    far_ods = (
        '<table:table-row table:number-rows-repeated="90000"><table:table-cell/></table:table-row>'
        '<table:table-row><table:table-cell table:number-columns-repeated="999"/>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    for content, words in [
        (xlsx(SHEET)[:-40], "damaged"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
        (xlsx(SHEET, far), "too many cells"),
        (xlsx(SHEET, '<row r="90000"><c r="ALL90000"><v>1</v></c></row>'), "too many cells"),
        (xlsx(SHEET, copies, shared="a" * 30_000), "too much text"),
        (zipped({"content.xml": far_ods}), "too many cells"),
    ]:
        with pytest.raises(UserError, match=words):
            read(content, "t.xlsx")
    with pytest.raises(UserError, match="Its sheets are: A"):
        read(xlsx(SHEET), "t.xlsx", ReadOptions(sheet="B"))


@pytest.mark.parametrize(
    "options", [ReadOptions(encoding="utf_16"), ReadOptions(encoding="none"), ReadOptions(header_row=500)]
)
def test_options_that_do_not_fit(options):
    with pytest.raises(UserError, match="Choose another"):
        read(TABLE, "t.csv", options)


def test_the_size_limit(monkeypatch, tmp_path, xlsx):
    (path := tmp_path / "t.csv").write_bytes(TABLE * 10)
    assert len(read(path, "t.csv").source.cells.lines) == 1000
    monkeypatch.setattr(limits, "BYTES", 10_000)
    with pytest.raises(UserError, match=r"0\.01 MB"):
        read(path, "t.csv")
    for bomb in gzip.compress(TABLE * 100), xlsx(SHEET, " " * 100_000):
        assert len(bomb) < limits.BYTES
        with pytest.raises(UserError, match=r"0\.01 MB"):
            read(bomb, "t")


def test_the_row_limit(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 100)
    assert len(read(TABLE, "t.csv").source.cells.lines) == 100
    for content in (
        TABLE + b"one more,6\n",
        b"\n" * 1000,
        b'{"a": 1}\n' * 101,
        b"[" + b'{"a": 1},' * 101 + b"{}]",
    ):
        with pytest.raises(UserError, match="100 rows"):
            read(content, "t")


def test_the_column_limit():
    assert len(read((b"1," * 999 + b"1\n") * 2, "t.csv").source.formats) == 1000
    for content in (b"1," * 1000 + b"1\n") * 2, b"".join(b'{"%d": 1}\n' % key for key in range(1001)):
        with pytest.raises(UserError, match="1,000 columns"):
            read(content, "t")


def test_a_missing_file(tmp_path):
    with pytest.raises(UserError, match="Could not open"):
        read(tmp_path / "gone.csv", "gone.csv")


def test_a_row_that_is_too_long():
    with pytest.raises(UserError, match="5,000,000 characters"):
        read(TABLE + b"a" * limits.ROW_CHARACTERS + b",5\n", "t.csv")


def test_a_mistake_far_down_a_json_list_has_its_line(monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 500)
    with pytest.raises(UserError, match=r"line 302, near .*oops"):
        read(b"[\n" + b'{"a": 1},\n' * 300 + b'{"a": oops}]', "t.json")


def test_a_json_object_that_is_too_large(monkeypatch):
    monkeypatch.setattr(limits, "JSON_OBJECT_BYTES", 10)
    with pytest.raises(UserError, match="JSON Lines"):
        read(b'{"rows": [{"a": 1}]}', "t.json")


def test_work_can_be_cancelled_at_every_progress_call(xlsx):
    class Cancelled(Exception):
        pass

    for content in gzip.compress(TABLE), xlsx(SHEET), b'[{"a": 1, "b": "x"}]':
        calls = []
        read(content, "t", progress=lambda *call, calls=calls: calls.append(call))
        assert all(0 <= share <= 1 for _, share in calls)
        for last in range(len(calls)):
            left = iter(range(last))

            def progress(*_, left=left):
                if next(left, None) is None:
                    raise Cancelled

            with pytest.raises(Cancelled):
                read(content, "t", progress=progress)


PIECES = st.sampled_from(
    [*',;\t"\n\n\n []{}:', "1", "2.5", "a", "good bike", "é", "1/2/24", "Total", "\0", "null"]
)


@seed(1)
@given(st.lists(PIECES, max_size=40).map("".join))
def test_whatever_follows_a_table_leaves_its_rows_alone(rest):
    table = build_table(read(TABLE + rest.encode(), "t.csv").source)
    assert table["text"].values[:100].tolist() == ["a good bike"] * 100
    assert table["price"].values[:100].tolist() == [5] * 100


@seed(1)
@given(st.lists(PIECES, max_size=40).map("".join))
def test_any_text_below_a_header_and_a_row_gives_a_table(rest):
    options = ReadOptions("utf-8", ",", header_row=1)
    table = build_table(read(f"text,price\ngood,5\n{rest}".encode(), "t.csv", options).source)
    assert table.row_numbers[0] == 2 and guess_roles(table).text
    assert {len(column.values) for column in table.columns} == {len(table.row_numbers)}


KEYS = st.sampled_from(["a", "0", "data", "columns", ""])
DOCUMENTS = st.recursive(
    st.none() | st.integers() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=10,
)


@seed(1)
@given(st.lists(DOCUMENTS, min_size=1, max_size=4), st.booleans())
def test_records_keep_their_rows_whatever_a_field_holds(values, wrapped):
    records = [{"id": row, "value": value} for row, value in enumerate(values)]
    table = build_table(read(json.dumps({"data": records} if wrapped else records).encode(), "t.json").source)
    assert table["id"].values.tolist() == list(range(len(values)))
