"""Opening tables, and saving work."""

import csv
import shutil
import zipfile

import pytest
from driver import CTRL, LEFT
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from cycleswap_gui import cli, limits
from cycleswap_gui.content import catalog, lessons, views
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.ui.shell.documents import autosave


@pytest.fixture
def listings(tmp_path):
    cli.run(["generate", "--out", str(tmp_path / "listings.csv")])
    return tmp_path / "listings.csv"


def reviews(count=40, separator=","):
    return f"review{separator}stars\n" + "".join(
        f"{'a great' if n % 5 > 2 else 'a poor'} stay in room {n}{separator}{n % 5 + 1}\n"
        for n in range(count)
    )


def message(app):
    notices = [app.preview.notice, *([app.preview.view.notice] if app.preview.view else [])]
    return " ".join(notice.label.text() for notice in notices if notice.isVisible())


@pytest.mark.slow
def test_a_table_goes_from_the_menu_to_every_view(app, listings):
    app.start_opening(listings)
    assert "Predict “price”, a number, from “description”" in app.preview.view.headline.text()
    for column in ("book_value", "shop"):
        app.tick("other_columns_for_the_models", column)
    assert app.w == catalog.lecture()
    app.confirm()
    for id in views.IDS:
        assert app.go(*id.split("/")).panel, (id, app.notice)
    app.go("Models", "Compare")
    assert [app.bars()[name] for name in ("Baseline", "+ Sentiment", "Bag of words")] == [
        "93.2",
        "88.7",
        "39.3",
    ]
    app.menu("Edit", "Reset to the lecture")
    assert app.w == catalog.lecture()
    app.menu("File", "Open recent", "listings.csv")
    assert app.preview.view.panel


def test_a_number_is_cut_into_classes_and_a_made_up_leak_says_so(app, tmp_path):
    (tmp_path / "r.csv").write_text(reviews())
    app.start_opening(tmp_path / "r.csv")
    app.pick("predict_it_as", "Two classes: low and high")
    app.enter("upper_class_from", 4)
    app.confirm()
    app.go("Data", "Picture")
    app.click("data_and_roles")
    assert app.bars() == {"below 4": "24", "4 or more": "16"}
    app.pick("predict_it_as", "One class for each value")
    assert len(app.bars()) == 5
    app.go("Leakage", "Archived text")
    assert app.headline.startswith("Suppose that a status line") and "CycleSwap wrote" in app.view.note.text()


def test_each_guess_can_be_corrected(app, tmp_path):
    rows = "".join(f"un café très bon numéro {n};1.{100 + n}\n" for n in range(30))
    (tmp_path / "r.csv").write_bytes(f"texte;prix\n{rows}".encode("mac_roman"))
    app.start_opening(tmp_path / "r.csv")
    app.pick("encoding", "Western European (old Mac)")
    assert "could mean 1.1 or 1100" in message(app) and not app.preview.confirm.isEnabled()
    header = app.preview.view.board.cards[0].drawer.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(20, 10))
    app.pick("decimal_mark", "Comma: 1.200,50")
    app.confirm()
    assert app.rows(0)[0] == ["1100", "un café très bon numéro 0"]
    app.start_opening(tmp_path / "r.csv")
    app.enter("header_row_0_for_none", 0)
    assert app.preview.view.headline.text().startswith("31 rows")
    app.pick("separator", "None (one column)")
    assert "1 column" in app.preview.view.headline.text() and message(app)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 9, "not a table"),
        (reviews(10).encode(), "Only 10 rows"),
        (b"text,price\n" + b"".join(b"a nice old bike %d,5\n" % n for n in range(30)), "only one value"),
        (b"text,price\n" + b"".join(b",%d\n" % n for n in range(30)), "text"),
    ],
)
def test_bad_input_gets_a_message_in_place_and_loses_nothing(app, tmp_path, content, expected):
    app.enter("seed", 7)
    mine = app.w
    (tmp_path / "bad.csv").write_bytes(content)
    app.start_opening(tmp_path / "bad.csv")
    assert expected in message(app) and not app.preview.confirm.isEnabled()
    app.click("close")
    assert app.w == mine


def test_rows_that_are_left_out_are_counted_and_shown(app, tmp_path):
    (tmp_path / "r.csv").write_text(reviews() + "no stars here,\n,3\ntoo,many,cells\nodd stars,five\n")
    app.open_table(tmp_path / "r.csv")
    app.go("Data", "Clean")
    assert app.headline == "The models use 41 of the 44 rows."
    assert sorted((row[0], row[2]) for row in app.rows(-1)) == [
        ("42", "no stars here"),
        ("44", "too,many,cells"),
        ("45", "five"),
    ]
    app.go("Models", "Compare")
    app.click("more_notes")
    assert "1 row is left out because “stars” is missing" in app.view.note.text()


def test_a_large_table_offers_a_sample_and_results_say_so(app, tmp_path):
    (tmp_path / "r.csv").write_text(reviews(limits.SAMPLE_FROM))
    app.start_opening(tmp_path / "r.csv")
    app.click("use_a_sample_for_speed")
    app.enter("rows", 500)
    app.confirm()
    app.go("Models", "Compare")
    app.click("more_notes")
    assert "sample of 500 of the 100,000" in app.view.note.text()


def test_paste_and_drop(app, listings):
    QApplication.clipboard().setText(reviews(separator="\t"))
    app.window.tabs.bar.setFocus()
    app.press(Qt.Key.Key_V, CTRL)
    app.qtbot.waitUntil(app.preview.confirm.isEnabled)
    QTest.keyClick(app.preview, Qt.Key.Key_Return)
    app.settle()
    assert app.window.status.about.text() == "Pasted table · 40 rows · predict “stars” from “review”"
    mime, copy = QMimeData(), Qt.DropAction.CopyAction
    mime.setUrls([QUrl.fromLocalFile(listings)])
    QApplication.sendEvent(
        app.window, QDragEnterEvent(QPoint(9, 9), copy, mime, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    QApplication.sendEvent(
        app.window, QDropEvent(QPointF(9, 9), copy, mime, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    app.confirm()
    app.answer("Do not save")  # the pasted table is in no file
    assert len(app.rows(0)) == 600


def test_a_users_text_stays_text_on_screen_and_in_a_spreadsheet(app, tmp_path):
    rows = "".join(f"=1+1 is a sum of {n} 好,-{n},<i>{n % 2}</i>\n" for n in range(1, 41))
    (tmp_path / "r.csv").write_text(f"@text,<img src=x>price,<b>kind</b>\n{rows}", encoding="utf-8")
    app.open_table(tmp_path / "r.csv")
    app.go("Data", "Picture")
    assert "&lt;img" in app.cards[0].drawer.bottom.labelText
    assert {label.textFormat() for label in app.window.centralWidget().findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }
    app.go("Data", "Table")
    app.menu("File", "Copy or save a figure", "Table", "Save table as CSV…")
    app.choose_file(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    header, first, *_ = csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (header[1], first[:2]) == ("'@text", ["-1", "'=1+1 is a sum of 1 好"])


def test_a_chart_is_saved_and_copied(app, tmp_path):
    app.go("Models", "Compare")
    path = ("File", "Copy or save a figure", app.cards[0].figure.title)
    for name, start in (("c.png", b"\x89PNG"), ("c.svg", b"<?xml")):
        app.menu(*path, "Save picture…")
        app.choose_file(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert "Archived text (leaks)" in (tmp_path / "c.svg").read_text(encoding="utf-8")
    app.menu(*path, "Copy picture")
    assert QApplication.clipboard().image().width() == 2 * app.cards[0].width()
    app.menu(*path, "Copy numbers")
    assert "Baseline\t93.189" in QApplication.clipboard().text()


def test_a_workspace_opens_on_another_pc_without_its_table(launch, listings, tmp_path):
    app = launch()
    app.open_table(listings)
    app.go("Lexicon", "Try a text")
    app.type("your_text", "my own words")
    app.go("Models", "Compare")
    bars = app.bars()
    app.press(Qt.Key.Key_S, CTRL)
    app.choose_file(tmp_path / "work")
    assert not app.window.isWindowModified()
    listings.unlink()
    other = launch(tmp_path / "other home")
    other.start_opening(tmp_path / "work.cycleswap")
    other.go("Models", "Compare")
    assert other.bars() == bars and other.w.typed.text == "my own words"


def test_save_never_writes_other_work_over_a_file(app, tmp_path):
    app.enter("seed", 7)
    app.menu("File", "Save")
    app.choose_file(tmp_path / "seven.cycleswap")
    app.click("reset_to_the_lecture")
    app.menu("File", "Save")
    app.choose_file(tmp_path / "table.csv")
    assert (
        "must end in .cycleswap" in app.window.findChild(QMessageBox).text()
        and not (tmp_path / "table.csv").exists()
    )
    assert workspace_file.load(tmp_path / "seven.cycleswap").source.seed == 7


def test_a_damaged_or_newer_file_is_named_and_left_alone(app, tmp_path):
    path = tmp_path / "x.cycleswap"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("workspace.json", '{"format": 99, "anything": 1}')
    for content, expected in ((path.read_bytes(), "newer CycleSwap"), (b"PK nonsense", "damaged")):
        path.write_bytes(content)
        app.start_opening(path)
        assert expected in app.window.banner.label.text()
        assert path.read_bytes() == content and app.w == catalog.lecture()


def test_closing_asks_and_a_normal_exit_leaves_nothing_behind(launch, tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "AFTER_MS", 0)
    app = launch()
    app.enter("seed", 7)
    app.qtbot.waitUntil(lambda: any((tmp_path / "home").rglob("*.cycleswap")))
    app.window.close()
    app.answer("Cancel")
    assert app.window.isVisible()
    app.click("reset_to_the_lecture")
    assert app.question.startswith("Save your work?")
    app.answer("Cancel")
    app.window.close()
    app.answer("Save")
    app.choose_file(tmp_path / "kept")
    assert not app.window.isVisible() and workspace_file.load(tmp_path / "kept.cycleswap").source.seed == 7
    assert list((tmp_path / "home").rglob("*")) == []
    again = launch()
    assert (
        again.w == catalog.lecture()
        and not again.window.banner.isVisible()
        and again.window.files.recent == []
    )


def test_a_second_window_leaves_the_first_ones_recovery_alone(launch, tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "AFTER_MS", 0)
    app = launch()
    app.enter("seed", 7)
    app.qtbot.waitUntil(lambda: any((tmp_path / "home").rglob("*.cycleswap")))
    second = launch()
    assert not second.window.banner.isVisible()
    second.window.close()
    assert any((tmp_path / "home").rglob("*.cycleswap"))


def test_with_no_writable_home_it_runs_and_says_so_once(launch, tmp_path):
    (tmp_path / "file").touch()
    app = launch(tmp_path / "file" / "home")
    assert "Recovery after a crash is off" in app.window.banner.label.text()
    app.click("ok")
    app.enter("seed", 7)
    app.qtbot.wait(autosave.AFTER_MS + 100)
    assert not app.window.banner.isVisible() and len(app.rows(0)) == 600


def test_a_full_disk_gives_a_message_and_keeps_the_old_file(app, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    app.menu("File", "Save")
    app.choose_file(tmp_path / "work")
    app.enter("seed", 7)
    monkeypatch.setattr("os.fsync", full)
    app.menu("File", "Save")
    assert "No space left on device. The disk is full." in app.window.banner.label.text()
    assert app.window.isWindowModified()
    assert workspace_file.load(tmp_path / "work.cycleswap") == catalog.lecture()
    assert not list(tmp_path.glob(".*"))


def test_a_crash_loses_neither_another_data_sets_settings_nor_a_lesson_steps_changes(
    launch, tmp_path, monkeypatch
):
    monkeypatch.setattr(autosave, "AFTER_MS", 0)
    app = launch()
    app.enter("seed", 7)
    app.pick("data_set", catalog.card("trap").title)
    app.window.guide.start(lessons.shipped("core"))
    app.settle()
    app.enter("rows", 333)
    app.window.close()
    app.answer("Cancel")
    app.qtbot.wait(50)
    app.settle()
    shutil.copytree(tmp_path / "home", tmp_path / "crashed", ignore=shutil.ignore_patterns("*.lock"))
    again = launch(tmp_path / "crashed")
    again.click("restore_it")
    again.start_lesson("core")
    assert again.w.source.rows == 333
    again.click("leave")
    again.menu("File", "Built-in data", catalog.card(catalog.LECTURE).title)
    assert again.w.source.seed == 7


def test_saving_takes_a_number_that_is_still_being_typed(app, tmp_path):
    app.menu("File", "Save")
    app.choose_file(tmp_path / "a")
    app.type("rows", "900")
    app.press(Qt.Key.Key_S, CTRL)
    assert workspace_file.load(tmp_path / "a.cycleswap").source.rows == 900
