"""Folders, zips, Stata and fastText files, and text that an earlier program has damaged."""

import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cycleswap_gui import limits
from cycleswap_gui.engine.importing import ReadOptions, build_table, guess_roles, read
from cycleswap_gui.engine.importing.cells.repair import repaired
from cycleswap_gui.engine.importing.readers import decoding
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Format

TEXTS = {
    f"{label}/{n:02}.txt": f"The café was {label} on day {n}.\nWe left, at last."
    for label in ("bad", "good")
    for n in range(12)
}
CSV = "text,stars\n" + "".join(f"The room was fine on day {n},{n % 5}\n" for n in range(30))


def written(folder, members):
    for name, text in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def test_a_folder_and_its_zip_give_a_row_for_each_text(tmp_path, zipped):
    litter = {".DS_Store": "x", "README.txt": "About these texts", "__MACOSX/good/._00.txt": "x"}
    members = {f"reviews/{name}": text for name, text in (TEXTS | litter).items()}
    for origin in (written(tmp_path, members), tmp_path / "reviews", zipped(members)):
        table = build_table(read(origin, "reviews").source)
        assert table.frame["text"].tolist() == list(TEXTS.values())
        assert (table.frame["label"] + "/" + table.frame["file"]).tolist() == list(TEXTS)
        roles = guess_roles(table)
        assert (roles.text, roles.target, roles.task) == ("text", "label", "classes")


def test_further_folders_become_columns(zipped, opened):
    table = opened(zipped({f"{side}/{name}": TEXTS[name] for side in ("train", "test") for name in TEXTS}))
    assert table.frame.groupby(["folder 1", "label"]).size().tolist() == [12] * 4


def test_each_text_has_its_own_encoding_and_other_files_are_named(tmp_path):
    members = TEXTS | {"good/00.txt": "The café was naïve".encode("utf-16"), "good/photo.jpg": b"\xff\xd8"}
    file = read(written(tmp_path, members), "reviews")
    assert "The café was naïve" in build_table(file.source)["text"].values
    assert "photo.jpg" in " ".join(file.notes)


def test_a_zip_of_a_table_is_that_table(zipped, opened):
    pd.testing.assert_frame_equal(opened(zipped({"data/t.csv": CSV}), "t.zip").frame, opened(CSV).frame)


def test_of_several_tables_the_largest_opens_and_another_can_be_chosen(zipped, opened):
    content = zipped({"test.csv": CSV[:200], "train.csv": CSV})
    file = read(content, "t.zip")
    assert (file.options.sheet, file.sheets) == ("train.csv", ("test.csv", "train.csv"))
    assert "test.csv" in file.notes[0]
    assert len(opened(content, sheet="test.csv")) < 10


@pytest.mark.parametrize("limit", ["BYTES", "ROWS"])
def test_folders_and_zips_have_the_limits_of_other_files(tmp_path, zipped, monkeypatch, limit):
    members = {name: text * 200 for name, text in TEXTS.items()}
    monkeypatch.setattr(limits, limit, {"BYTES": 50_000, "ROWS": 22}[limit])
    for origin in (written(tmp_path, members), zipped(members)):
        with pytest.raises(UserError, match="limit"):
            read(origin, "reviews")


def test_a_folder_with_no_data_says_what_to_choose(tmp_path):
    with pytest.raises(UserError, match="no table and no text file"):
        read(written(tmp_path, {"photo.jpg": b"\xff\xd8"}), "photos")


@pytest.mark.parametrize("version", [114, 117, 118])
def test_a_stata_file_gives_its_labels_numbers_and_dates(opened, version):
    frame = pd.DataFrame(
        {
            "review": [f"The room was fine on day {n}" for n in range(30)],
            "mood": pd.Categorical(["glad", "sad", None] * 10),
            "price": [1.234, 2.345, None] * 10,
            "day": pd.date_range("2024-01-01", periods=30),
        }
    )
    frame.to_stata(content := io.BytesIO(), write_index=False, version=version, convert_dates={"day": "td"})
    table = opened(content.getvalue(), "t.dta")
    assert [column.kind for column in table.columns] == ["text", "category", "number", "date"]
    assert table["mood"].values[:3].tolist() == ["glad", "sad", ""]
    assert table.frame["price"].fillna(0).tolist() == frame["price"].fillna(0).tolist()
    assert table.frame["day"].tolist() == frame["day"].tolist()
    with pytest.raises(UserError):
        opened(content.getvalue()[:300], "t.dta")


def test_stata_values_may_share_a_label_or_have_none(opened):
    frame, labels = pd.DataFrame({"vote": [1, 2, 3, 9] * 8}), {"vote": {1: "yes", 2: "other", 3: "other"}}
    frame.to_stata(content := io.BytesIO(), write_index=False, value_labels=labels)
    assert opened(content.getvalue(), "t.dta")["vote"].values[:4].tolist() == ["yes", "other", "other", "9"]


def test_fasttext_lines_give_a_label_and_a_text(opened):
    table = opened("".join(f"__label__{n % 2 + 1} Fine, on day {n}\n" for n in range(30)), "train.txt")
    assert table.frame.iloc[1].tolist() == [2, "Fine, on day 1"] and len(table) == 30


def test_a_file_of_sentences_loses_none_to_a_header(opened):
    lines = [f"The room was fine on day {n}, really" + ", too" * (n % 3 == 0) for n in range(30)]
    assert opened("\n".join(lines), "t.txt").frame.iloc[:, 0].tolist() == lines


def test_json_with_single_quotes_is_named_and_a_list_with_sentences_is_preferred(opened):
    comments = [{"text": f"The room was fine on day {n}", "likes": n % 7} for n in range(25)]
    with pytest.raises(UserError, match="single quotes"):
        opened(repr(comments), "t.json")
    formats = [{"id": n, "width": 4 * n, "codec": "h264"} for n in range(60)]
    assert list(opened(json.dumps({"formats": formats, "comments": comments}), "t.json").frame) == [
        "text",
        "likes",
    ]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_carriage_return_inside_a_text_does_not_cut_it(opened, order, ending):
    """The file has several blocks, so that some texts are cut where a block ends."""
    texts = [f"The{' ' if n % 3 else chr(13)}room was {'very ' * 200}fine on day {n}" for n in range(1, 900)]
    rows = [("label", "text"), *(("good", text) for text in texts)]
    content = "".join(",".join(row[::order]) + ending for row in rows)
    assert len(content) > 3 * decoding.BLOCK
    table = opened(content, separator=",")
    assert table["text"].values.tolist() == [text.replace("\r", "\n") for text in texts] and not table.skipped


def test_a_carriage_return_between_whole_rows_ends_a_row(opened):
    pd.testing.assert_frame_equal(opened(CSV.replace("\n", "\r", 5)).frame, opened(CSV).frame)


DAMAGES = {
    "misread": lambda text: text.encode().decode("latin-1"),
    "bytes": lambda text: repr(text.encode()),
    "escaped": lambda text: json.dumps(text)[1:-1],
}
WORDS = ["I", "don’t", "love", "it", "café", "–", "😍", "“fine”", "好", "so\ngood"]


@given(st.lists(st.sampled_from(WORDS), max_size=8), st.sampled_from(sorted(DAMAGES)))
def test_damage_is_undone_and_sound_text_is_left_alone(words, damage):
    text = " ".join(["It isn’t", *words])
    assert repaired(DAMAGES[damage](text)) == text == repaired(text)


@pytest.mark.parametrize(
    "text",
    [
        r"See C:\new\table",
        r"$\nu \times 2$",
        r"yes\no\maybe",
        "b'day 'party' time",
        "São Tomé",
        r"¯\_(ツ)_/¯",
    ],
)
def test_paths_formulas_and_accents_are_no_damage(text):
    assert repaired(text) == text


def test_a_repair_has_a_note_and_a_switch_and_old_formats_have_none():
    content = CSV.replace("was fine", "isnâ€™t fine").encode()
    source = read(content, "t.csv").source
    column = build_table(source)["text"]
    assert column.values[0].startswith("The room isn’t") and "“isnâ€™t” is read as “isn’t”" in column.note
    switched_off = read(content, "t.csv", ReadOptions(repair=False)).source
    as_saved_before = replace(source, formats=(Format("text"), Format("number")))
    for unrepaired in (switched_off, as_saved_before):
        column = build_table(unrepaired)["text"]
        assert column.values[0].startswith("The room isnâ€™t") and not column.note
