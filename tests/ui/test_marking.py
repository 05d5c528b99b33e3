"""The gradebook, with clicks and keys."""

import classes
import pytest
from classes import PEOPLE, hand_in, saved
from driver import on_show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from cycleswap_gui import studies
from cycleswap_gui.content import lessons
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file

ANA, WEI, JOSE = PEOPLE[:3]
LEFT = Qt.MouseButton.LeftButton


def turn(app, book, page):
    QTest.mouseClick(book.bar, LEFT, pos=book.bar.tabRect(page).center())
    app.settle()


def select(app, card, row):
    grid = card.drawer
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(row, 0)).center())
    app.settle()


def gradebook(app):
    return app.window.assignments.marking.gradebook


@pytest.fixture
def lecturer(app, tmp_path):
    workspace_file.save(classes.WORK, tmp_path / "own.cycleswap")
    app.start_opening(tmp_path / "own.cycleswap")
    return app


@pytest.fixture(scope="module")
def whole_class():
    return classes.uploads()


@pytest.mark.slow
@pytest.mark.parametrize("platform", classes.PLATFORMS)
def test_a_class_goes_from_the_download_to_the_upload(platform, lecturer, whole_class, tmp_path):
    (sent, points), app, listed = whole_class, lecturer, classes.write_list(tmp_path, platform)
    app.menu("Lessons", "For the lecturer", "Mark a zip file of hand-ins…")
    app.choose_file(packed := classes.write_zip(tmp_path / "all.zip", platform, sent))
    app.click("choose_class_list")
    app.choose_file(listed)
    book = gradebook(app)
    assert book.headline.text().startswith("116 of 120 students handed in.")
    assert book.students.figure.rows[-1][2] == "Missing"

    turn(app, book, 2)
    app.type("comment_on_answer", "Give a number.")
    app.enter("your_mark", 4)
    app.pick("earlier_comment", "Give a number.")
    for _ in range(len(points) - 1):
        QTest.keyClicks(book.reader.mark, "4")
        QTest.keyClick(book.reader.mark, Qt.Key.Key_Return)
        app.qtbot.wait(1)
    app.pick("column_for_totals", f"Totals in “{classes.FORMS[platform].column}”")
    app.click("save_marks")

    packed.unlink()
    app.menu("File", "New")
    app.start_opening(tmp_path / "own.cycleswap")
    assert gradebook(app).isVisible() and not app.window.document.is_unsaved
    app.click("save_upload")
    app.choose_file(out := tmp_path / f"upload{listed.suffix}")
    assert classes.totals(platform, listed, out) == {id: each + 4 for id, each in points.items()}
    assert "totals of 116 of 120" in gradebook(app).notice.label.text()
    (pages := tmp_path / "pages").mkdir()
    app.click("write_feedback")
    app.choose_file(pages)
    commented = [
        path.name.split()[0] for path in pages.iterdir() if "Give a number." in path.read_text("utf-8")
    ]
    assert sorted(commented) == [ANA.id, WEI.id] and len(list(pages.iterdir())) == 116


def test_the_lecturer_corrects_an_id_and_chooses_a_file(lecturer, tmp_path):
    app, folder = lecturer, tmp_path / "class"
    folder.mkdir()
    files = [
        (ANA.name, ANA.id, True),
        (WEI.name, ANA.id, False),
        (JOSE.name, JOSE.id, True),
        (JOSE.name, JOSE.id, False),
    ]
    for minutes, (name, id, right) in enumerate(files):
        (folder / f"{minutes}.cycleswap").write_bytes(saved(hand_in(name, id, right), minutes))
    app.menu("Lessons", "For the lecturer", "Mark a folder of hand-ins…")
    app.choose_file(folder)
    book = gradebook(app)

    def scores():
        return [(row[0], row[4]) for row in book.students.figure.rows]

    assert scores() == [(ANA.id, "3"), (ANA.id, "1"), (JOSE.id, "1")]
    select(app, book.students, 1)
    app.click("correct_the_id")
    on_show(app.window, QInputDialog).setTextValue(WEI.id)
    on_show(app.window, QInputDialog).accept()
    app.settle()
    turn(app, book, 3)
    select(app, book.problems, 0)
    app.click("count_this_file")
    turn(app, book, 0)
    assert scores() == [(ANA.id, "3"), (WEI.id, "1"), (JOSE.id, "3")]

    select(app, book.students, 0)
    app.click("remove_this_file")
    assert len(scores()) == 2 and (folder / "0.cycleswap").exists()
    app.undo()
    app.undo()
    assert scores() == [(ANA.id, "3"), (WEI.id, "1"), (JOSE.id, "1")]


def test_the_lecturer_reads_the_report_that_the_student_saw(app, launch, tmp_path):
    app.menu("Lessons", "Answer the example assignment")
    app.sign_in("Li Wei", "s1")
    app.pick_starting("step", "5 of")
    app.type("your_answer", "90")
    app.click("add_to_the_report")
    app.click("add_it")
    app.pick_starting("step", "9 of")
    assert app.view.id == "report/preview" and not app.window.guide.panel.writing.isVisible()
    app.type("report_title", "Sentiment adds little")
    assert "4 words and 3 figures" in app.window.assignments.desk.reading.text()
    seen = studies.report.preview.study(app.w, silent).paper
    app.click("hand_in")
    assert "9" not in app.question
    app.answer("Save it as it is…")
    (tmp_path / "class").mkdir()
    app.choose_file(tmp_path / "class" / "li.cycleswap")

    lecturer = launch(tmp_path / "office")
    lecturer.menu("Lessons", "For the lecturer", "Mark a folder of hand-ins…")
    lecturer.answer("Use the example")
    lecturer.choose_file(tmp_path / "class")
    book = gradebook(lecturer)
    turn(lecturer, book, 2)
    assert book.reader.report.isVisible() and book.reader.report.pages.count == app.view.page_view.pages.count
    assert book.marked.report_of(book.reader.entry.file, book.reader.step, silent) == seen

    lecturer.pick_starting("marked_question", "5.")
    lecturer.click("show_set_up")
    assert (lecturer.w.student.name, lecturer.w.report) == ("Li Wei", app.w.report)
    lecturer.click("leave")
    assert book.isVisible() and not (lecturer.w.student.name or lecturer.w.report.sections)


def test_a_copy_of_the_core_lesson_can_be_changed(app):
    core = lessons.shipped("core")
    app.menu("Lessons", "For the lecturer", "Edit a copy of", core.title)
    copy = lessons.own(app.w)
    assert copy.id != core.id and [step.title for step in copy.steps] == [step.title for step in core.steps]
    app.type("step_title", "My opening")
    app.click("add_this_screen")
    app.type("step_question", "Which?")
    app.click("new_choice")
    app.type("choice_1", "This")
    assert app.find("choice_1_is").currentText() == "Incorrect"
    app.click("preview_step")
    assert "one that can be correct" in app.window.teaching.own.editor.notice.label.text()
    app.pick("choice_1_is", "Correct")
    app.click("preview_step")
    assert app.window.guide.session.lesson.steps[0].title == "My opening"


@pytest.mark.slow
@pytest.mark.parametrize("name", [*lessons.SHIPPED, "example"])
def test_a_copy_of_any_lesson_has_the_same_screens(app, name):
    lesson = lessons.shipped(name)
    app.menu("Lessons", "For the lecturer", "Edit a copy of", lesson.title)
    copy = lessons.check(lessons.own(app.w), name, app.w)
    for old, new in zip(lesson.steps, copy.steps, strict=True):
        assert lessons.workspace_for(lesson, old) == lessons.workspace_for(copy, new, work=app.w)


def test_the_upload_starts_in_the_assignments_column_and_says_what_it_replaces(lecturer, tmp_path):
    app, folder = lecturer, tmp_path / "class"
    folder.mkdir()
    (folder / "ana.cycleswap").write_bytes(saved(hand_in(ANA.name, ANA.id, True), 0))
    app.menu("Lessons", "For the lecturer", "Mark a folder of hand-ins…")
    app.choose_file(folder)
    book = gradebook(app)
    own = f"{book.marked.lesson.title} (2)"
    (listed := tmp_path / "list.csv").write_text(
        f"Student,SIS User ID,Quiz (1),{own},Final Score\nPoints Possible,,5,8,(read only)\nAna,{ANA.id},0.25,,9\n"
    )
    app.click("choose_class_list")
    app.choose_file(listed)
    assert app.w.marking.column == own
    assert app.find("column_for_totals").findText("Totals in “Final Score”") == -1
    turn(app, book, 2)
    app.enter("your_mark", 4)

    app.click("save_upload")
    app.choose_file(tmp_path / "right.csv")
    assert "totals of 1 of 1" in book.notice.label.text() and "replace" not in book.notice.label.text()
    app.pick("column_for_totals", "Totals in “Quiz (1)”")
    app.click("save_upload")
    app.choose_file(tmp_path / "wrong.csv")
    assert "They replace 1 different value" in book.notice.label.text()
    app.enter("your_mark", 3)
    assert not book.notice.isVisible()
