"""One banner shows at a time, the most important first, and none outlives what it is about."""

from driver import CTRL
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame

from cycleswap_gui.content import catalog

NOT_A_TABLE = "That is not a table"
UNSAVED_CHANGES = "kept changes to this file"


def on_show(app):
    """The text of the one banner above the views, or "welcome", or "" if there is none."""
    page = app.window.centralWidget()
    frames = page.findChildren(QFrame, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [frame for frame in frames if frame.isVisible() and frame.objectName() in ("banner", "notice")]
    assert len(shown) <= 1
    if not shown:
        return ""
    return "welcome" if shown[0] is app.window.welcome else shown[0].label.text()


def cause_an_error(app):
    QApplication.clipboard().setText("one line")
    app.menu("Edit", "Paste a table")


def export_a_notebook(app, path):
    app.menu("File", "Export", "Notebook…")
    app.choose_file(path)


def open_other_built_in_data(app):
    app.menu("File", "Built-in data", catalog.card("trap").title)


def with_unsaved_changes_on_offer(launch, tmp_path):
    earlier = launch()
    earlier.save(tmp_path / "mine.cycleswap")
    earlier.enter("seed", 7)
    earlier.window.log_off()
    app = launch()
    app.start_opening(tmp_path / "mine.cycleswap")
    assert UNSAVED_CHANGES in on_show(app)
    return app


def test_an_error_comes_before_a_question_and_that_before_a_note(launch, tmp_path):
    app = with_unsaved_changes_on_offer(launch, tmp_path)
    export_a_notebook(app, tmp_path / "work")
    assert UNSAVED_CHANGES in on_show(app)
    cause_an_error(app)
    assert NOT_A_TABLE in on_show(app) and app.window.banner.objectName() == "notice"
    app.click("close")
    assert UNSAVED_CHANGES in on_show(app) and app.window.banner.objectName() == "banner"
    app.click("not_now")
    assert "work-data.csv" in on_show(app)
    app.click("ok")
    assert on_show(app) == ""


def test_the_welcome_waits_for_other_messages_and_comes_back(app, tmp_path):
    app.press(Qt.Key.Key_N, CTRL)
    assert on_show(app) == "welcome"
    export_a_notebook(app, tmp_path / "work")
    assert "work-data.csv" in on_show(app)
    app.click("ok")
    assert on_show(app) == "welcome"
    app.click("close_the_welcome")
    assert on_show(app) == ""


def test_a_welcome_that_is_asked_for_shows_at_once_and_loses_no_question(launch, tmp_path):
    app = with_unsaved_changes_on_offer(launch, tmp_path)
    app.menu("Help", "Where to start")
    assert on_show(app) == "welcome"
    app.click("close_the_welcome")
    app.click("restore_them")
    assert app.w.source.seed == 7 and on_show(app) == ""


def test_the_newest_note_is_first_and_the_same_note_waits_once(app, tmp_path):
    for name in ("first", "first", "second"):
        export_a_notebook(app, tmp_path / name)
    assert "second-data.csv" in on_show(app)
    app.click("ok")
    assert "first-data.csv" in on_show(app)
    app.click("ok")
    assert on_show(app) == ""


def test_the_welcome_a_note_and_an_error_stay_through_an_edit_and_go_with_their_table(app, tmp_path):
    app.press(Qt.Key.Key_N, CTRL)
    export_a_notebook(app, tmp_path / "work")
    cause_an_error(app)
    app.enter("seed", 7)
    assert NOT_A_TABLE in on_show(app)
    open_other_built_in_data(app)
    assert on_show(app) == ""


def test_a_question_about_a_file_stays_until_another_document_is_open(launch, tmp_path, flats):
    app = with_unsaved_changes_on_offer(launch, tmp_path)
    open_other_built_in_data(app)
    assert UNSAVED_CHANGES in on_show(app)
    app.undo()
    app.open_table(flats)
    assert app.w.source.name == "flats.csv" and on_show(app) == ""


def test_a_warning_about_the_app_outlasts_the_document(launch, tmp_path, flats):
    (tmp_path / "file").touch()
    app = launch(tmp_path / "file" / "home")
    app.open_table(flats)
    assert "Recovery after a crash is off" in on_show(app)
