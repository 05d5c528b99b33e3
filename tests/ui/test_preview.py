"""What the preview shows of a file, and the clicks that mend it."""

import pytest
from driver import LEFT
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from cycleswap_gui import limits

GBK = "Simplified Chinese (GBK)"


def start(app, tmp_path, cells, encoding="utf-8", count=40):
    rows = "".join(f"The room was clean on day {n};{cells[n % len(cells)]}\n" for n in range(count))
    (tmp_path / "t.csv").write_bytes(f"review;value\n{rows}".encode(encoding))
    app.start_opening(tmp_path / "t.csv")


def first_value(app):
    table = app.preview.view.board.cards[0].drawer.model()
    return table.data(table.index(0, 0)) + app.preview.view.document.workspace.roles.unit


def choose_first_column(app):
    header = app.preview.view.board.cards[0].drawer.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(20, 10))
    app.settle()


def test_one_click_mends_a_wrong_encoding(app, tmp_path):
    mended = "好评"
    start(app, tmp_path, [mended, "差评"], "gbk")
    assert first_value(app) != mended
    assert mended in app.find(GBK).text() and not app.find(GBK).isChecked()
    app.click(GBK)
    assert first_value(app) == mended
    assert app.find(GBK).isChecked() and app.find("encoding").currentText() == GBK
    app.confirm()
    assert app.rows(0)[0][0] + app.w.roles.unit == mended


def test_plain_ascii_asks_nothing_about_letters(app, tmp_path):
    start(app, tmp_path, ["1", "2", "3"])
    assert not app.preview.letters.isVisible()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_valid_utf_8_asks_nothing_about_letters(app, tmp_path, encoding):
    start(app, tmp_path, ["très bien", "好评"], encoding)
    assert first_value(app) == "très bien" and not app.preview.letters.isVisible()


def test_the_encoding_list_mends_a_file_that_is_valid_utf_8_by_chance(app, tmp_path):
    start(app, tmp_path, ["339元", "12元", "50元"], "gbk")
    assert first_value(app) != "339元" and not app.preview.letters.isVisible()
    app.pick("encoding", GBK)
    app.confirm()
    assert app.rows(0)[0][0] + app.w.roles.unit == "339元"


def test_a_price_that_could_mean_two_things_is_asked_about(app, tmp_path):
    start(app, tmp_path, ["1,588 €", "1,620 €", "1,431 €"])
    assert "1588 or 1.588" in app.preview.view.notice.label.text() and not app.preview.confirm.isEnabled()
    choose_first_column(app)
    app.pick("decimal_mark", "Comma: 1.200,50")
    app.confirm()
    assert app.rows(0)[0][0] == "1.588"


def test_minus_one_can_be_made_missing(app, tmp_path):
    start(app, tmp_path, ["-1", "4.5", "3.2", "2.9"])
    assert "−1 may mean “missing”" in app.preview.view.note.text()
    choose_first_column(app)
    app.click("minus_one_means_missing")
    assert app.preview.view.note.text() == "10 rows are left out because “value” is missing."


def test_a_table_too_large_for_memory_is_offered_as_a_sample(app, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY", 300_000)
    start(app, tmp_path, ["1", "2", "3"], count=5_000)
    assert "too large for memory" in app.preview.view.note.text()
    app.confirm()
    app.go("Models", "Compare")
    assert "of the 5,000 rows" in app.view.note.text()


def test_left_out_rows_are_numbered_as_in_a_spreadsheet(app, tmp_path):
    rows = "".join(f'"A stay\nof {n} nights\nin May",{n or ""}\n' for n in reversed(range(30)))
    (tmp_path / "t.csv").write_text(f"review,price\n{rows}")
    app.open_table(tmp_path / "t.csv")
    app.go("Data", "Clean")
    assert [row[0] for row in app.rows(1)] == ["31"]
