import contextlib
import gzip
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cycleswap_gui import limits
from cycleswap_gui.engine.importing import ReadOptions, build_table, guess_roles, read, read_file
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
        (b"%PDF-1.7\nwords", "t.csv", "not a table"),
        (b"<html><table></table></html>", "t.xls", "not a table"),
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
    for content, words in [
        (xlsx(SHEET)[:-40], "damaged"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
        (zipped({"table.csv": TABLE}), "unpack"),
        (xlsx(SHEET, far), "too many cells"),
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
    assert read_file(path) == TABLE * 10
    monkeypatch.setattr(limits, "BYTES", 10_000)
    with pytest.raises(UserError, match=r"0\.01 MB"):
        read_file(path)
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
        b"[" + b'{"a": 1},' * 100 + b"{}]",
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
        read_file(tmp_path / "gone.csv")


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


@given(st.binary(max_size=60) | st.lists(PIECES, max_size=40).map(lambda parts: "".join(parts).encode()))
def test_any_bytes_give_a_table_or_a_message(content):
    with contextlib.suppress(UserError):
        table = build_table(read(content, "t").source)
        assert {len(column.values) for column in table.columns} == {len(table.lines)}
        assert guess_roles(table).text


KEYS = st.sampled_from(["a", "0", "data", "columns", ""])
DOCUMENTS = st.recursive(
    st.none() | st.integers() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=10,
)


@given(DOCUMENTS)
def test_any_json_gives_a_table_or_a_message(document):
    with contextlib.suppress(UserError):
        assert len(build_table(read(json.dumps(document).encode(), "t.json").source))
