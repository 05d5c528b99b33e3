import json

import pytest

from cycleswap_gui.engine.importing import ReadOptions, build_table, read

RECORDS = [
    {"text": "Good bike", "price": 1.125},
    {"text": "None", "price": None},
    {"text": "Old", "price": 7},
]
SHAPES = {
    "records": RECORDS,
    "wrapped": {"count": 3, "result": {"items": RECORDS}},
    "columns": {name: [row[name] for row in RECORDS] for name in RECORDS[0]},
    "indexed columns": {name: {index: row[name] for index, row in enumerate(RECORDS)} for name in RECORDS[0]},
    "indexed rows": dict(enumerate(RECORDS)),
    "split": {"columns": list(RECORDS[0]), "data": [list(row.values()) for row in RECORDS]},
    "lists": [list(RECORDS[0]), *(list(row.values()) for row in RECORDS)],
}
TEXTS = {name: json.dumps(shape, indent=1) for name, shape in SHAPES.items()}
TEXTS["wrapped, on few lines"] = f'{{"about": {{"rows": 3}},\n"data": {json.dumps(RECORDS)}}}'
TEXTS["lines after a broken one"] = '{"text": "cut\n' + "\n".join(map(json.dumps, RECORDS))
TEXTS["lines"] = "\n".join(map(json.dumps, RECORDS))


@pytest.mark.parametrize("name", ["table.json", "Pasted table"])
@pytest.mark.parametrize("shape", TEXTS)
def test_json_shapes(shape, name):
    source = read(TEXTS[shape].encode(), name).source
    assert source.cells.names == ("text", "price")
    assert source.cells.columns == (["Good bike", "None", "Old"], ["1.125", "", "7"])
    assert build_table(source)["price"].doubt is None


def test_nested_and_uneven_records(opened):
    text = '{"a": {"b": 1}, "tags": ["x", "y"]}\nnot json\n\n{"a": {"b": 2}, "new": true, "t": "\\ud83d"},\n'
    table = opened(text, "table.jsonl")
    assert {column.name: column.values.tolist() for column in table.columns} == {
        "a.b": [1, 2],
        "tags": ["x, y", ""],
        "new": ["", "true"],
        "t": ["", "\ufffd"],
    }
    assert table.row_numbers.tolist() == [1, 4]
    assert [(row.line, row.text) for row in table.skipped] == [(2, "not json")]


def test_true_and_nan_among_texts_are_blank_and_counted():
    values = ["very good tea", True, float("nan"), None, "cold tea"]
    found = read(json.dumps([{"review": value, "new": True} for value in values]).encode(), "t.json")
    assert found.source.cells.columns == (["very good tea", "", "", "", "cold tea"], ["true"] * 5)
    assert found.notes == ("In “review”, true, false and NaN were read as empty (2 in all).",)


@pytest.mark.parametrize(
    "document",
    [
        [{"text": "Good", "tags": ["a", "b"]}, {"text": "Old", "tags": []}],
        {"text": ["Good", "Old"], "tags": [["a", "b"], []]},
        {"text": {"0": "Good", "1": "Old"}, "tags": {"0": ["a", "b"], "1": []}},
    ],
)
def test_a_field_of_lists_is_kept(document):
    found = read(json.dumps(document).encode(), "t.json")
    assert found.source.cells.columns == (["Good", "Old"], ["a, b", ""])
    assert "“tags” contains lists" in found.notes[0]


@pytest.mark.parametrize(("margin", "merged"), [([], ["A1:C1", "A3:A5"]), ([None], ["B1:D1", "B3:B5"])])
def test_merged_cells_fill_their_rows(xlsx, margin, merged):
    rows = [["Report"], ["shop", "text", "price"], ["York", "Good", 5], [None, "Old", 6], [None, "Red", 7]]
    rows += [[None, "Lost", 8]]
    found = read(xlsx({"A": [[*margin, *row] for row in rows]}, merged=merged), "t.xlsx")
    assert found.source.cells.names == ("shop", "text", "price")
    assert found.source.cells.columns[0] == ["York", "York", "York", ""]
    assert "merged cell" in found.notes[-1]


def test_a_sheet_with_titles_and_typed_cells(xlsx):
    rows = [
        ["text", "price", "sold", "boxed"],
        ["Good", 0.1 + 0.2, (45348,), True],
        ["Old", 7, (45348.5,), False],
    ]
    rows += [["New", "#DIV/0!", None, True], ["Red", 8, None, True], ["Big", 9, None, True]]
    reading = read(xlsx({"Bikes": [[], [None, "Report"], *([None, *row] for row in rows)]}), "t.xlsx")
    table = build_table(reading.source)
    assert reading.options == ReadOptions(sheet="Bikes", header_row=3)
    assert [column[:2] for column in reading.source.cells.columns] == [
        ["Good", "Old"],
        ["0.3", "7"],
        ["2024-02-26", "2024-02-26 12:00:00"],
        ["TRUE", "FALSE"],
    ]
    assert table.row_numbers.tolist() == [4, 5, 6, 7, 8]
    assert table["price"].unread == ((2, "#DIV/0!"),)


def test_a_cover_sheet_is_passed_over_and_can_be_chosen(xlsx):
    content = xlsx({"Empty": [], "Cover": [["about"], ["us"]], "Data": [["text", "price"], ["Good", 5]]})
    reading = read(content, "t.xlsx")
    assert (reading.options.sheet, reading.sheets) == ("Data", ("Empty", "Cover", "Data"))
    assert "“Cover”" in reading.notes[0]
    assert read(content, "t.xlsx", ReadOptions(sheet="Cover")).source.cells.names == ("about",)


def test_ods(opened, zipped):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [cell.format("text") + cell.format("price"), cell.format("Good")]
    rows[1] += '<table:table-cell office:value-type="float" office:value="2.5"/>'
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="A">{body}</table:table>',
    }
    assert opened(zipped(members), "t.ods")["price"].values.tolist() == [2.5]
    members["content.xml"] = members["content.xml"].replace(
        "office:value=", 'table:number-rows-spanned="2" office:value='
    )
    assert "merged cells" in read(zipped(members), "t.ods").notes[0]
