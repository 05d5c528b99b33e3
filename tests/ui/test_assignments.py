import csv
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from driver import on_show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog

from cycleswap_gui import cli
from cycleswap_gui.content import catalog
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.game import Round
from cycleswap_gui.workspace.marking import Grade

KEY, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def hand_in(app, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    app.click("hand_in")
    if app.question:
        app.answer("Save it as it is…")
    app.choose_file(path)


def mark(app, folder):
    app.menu("Lessons", "For the lecturer", "Mark a folder of hand-ins…")
    app.choose_file(folder)
    return app.window.assignments.marking.gradebook


def turn(app, book, page):
    QTest.mouseClick(book.bar, Qt.MouseButton.LeftButton, pos=book.bar.tabRect(page).center())
    app.settle()


def rows_of(path):
    return {row["name"]: row for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())}


def write_the_assignment(app, table):
    app.open_table(table)
    app.go("Models", "Compare")
    app.press(KEY.Key_L, CTRL)
    app.type("lesson_title", "Flats")
    app.click("is_an_assignment")
    app.enter("rows_for_each", 100)
    app.type("step_question", "Which is better?")
    for n, text in ((1, "No text"), (2, "Words")):
        app.click("new_choice")
        app.type(f"Choice {n}", text)
    app.pick("choice_1_is", "Correct if no other is")
    app.pick("choice_2_is", "Correct if…")
    app.pick_starting("choice_2_first_result", "RMSE of “Bag of words”")
    app.pick_starting("choice_2_second_result", "RMSE of “Baseline”")
    app.click("add_this_screen")
    app.type("step_question", "What is the baseline's error?")
    app.pick_starting("right_number", "RMSE of “Baseline”")
    app.type("tolerance", "0.1")
    app.enter("points", 2)
    app.click("add_this_screen")
    app.type("step_question", "Advise the board.")
    app.enter("points", 5)
    app.type("step_notes", "SECRET")
    app.click("hand_out")
    app.choose_file(table.parent / "mine.cycleswap")
    app.choose_file(table.parent / "hand-out.cycleswap")
    app.click("close", app.window.teaching.own.editor)


@pytest.mark.slow
def test_an_assignment_is_written_handed_out_answered_and_marked(launch, flats, tmp_path):
    lecturer, student, folder = launch(), launch(tmp_path / "lab"), tmp_path / "class"
    write_the_assignment(lecturer, flats)
    with zipfile.ZipFile(tmp_path / "hand-out.cycleswap") as archive:
        settings = archive.read("workspace.json").decode()
    assert not any(secret in settings for secret in ("SECRET", "{score", "otherwise"))

    errors = {}
    for name, id, choice, number, words in (
        ("Ana", "S 001", "Words", lambda: f"${errors['Ana']}", "=Use the words."),
        ("Bo", "ｓ００２", "No text", lambda: errors["Ana"], "Do nothing."),
        ("Cy", "s003", "Words", lambda: errors["Cy"].replace(".", ","), ""),
    ):
        student.menu("File", "New")
        student.start_opening(tmp_path / "hand-out.cycleswap")
        student.sign_in(name, id)
        panel = student.window.guide.panel
        student.click("no_text", panel)
        student.click(choice, panel)
        assert (
            student.headline == "Compare"
            and not panel.verdict.text()
            and "✓" not in panel.options[1].label.text()
        )
        student.click("show_more_figures")
        assert not any("When" in cell for row in student.rows(3) for cell in row)
        student.click("show_fewer_figures")
        student.click("next")
        errors[name] = student.bars()["Baseline"]
        student.type("your_answer", number())
        student.click("next")
        student.type("your_answer", words)
        hand_in(student, (tmp_path if name == "Cy" else folder / name) / "work.cycleswap")
    assert np.diff(sorted(map(float, errors.values()))).min() > 0.2, "each has their own numbers"
    assert not workspace_file.load(tmp_path / "hand-out.cycleswap").answers

    book = mark(lecturer, folder)
    assert [row[:2] + row[3:] for row in book.students.figure.rows] == [
        ("S 001", "Ana", "", "3", "1", "2", "?"),
        ("s002", "Bo", "", "0", "0", "0", "?"),
    ]
    turn(lecturer, book, 2)
    assert book.reader.answer.toPlainText() == "=Use the words." and "SECRET" in book.reader.remark.text()
    lecturer.enter("your_mark", 45)
    assert book.reader.student == 0 and not lecturer.w.grades
    lecturer.enter("your_mark", "4,5")
    assert book.reader.answer.toPlainText() == "Do nothing."
    lecturer.enter("your_mark", 1)
    lecturer.click("save_marks")
    own = tmp_path / "mine.cycleswap"

    shutil.copy(tmp_path / "work.cycleswap", folder / "late_3_attempt.zip")
    lecturer.menu("File", "New")
    lecturer.menu("Lessons", "For the lecturer", "Mark a folder of hand-ins…")
    lecturer.answer("Open my file…")
    lecturer.choose_file(own)
    lecturer.choose_file(folder)
    book = lecturer.window.assignments.marking.gradebook
    assert book.headline.text() == "3 students handed in. The average score is 3.8 of 8 points."
    turn(lecturer, book, 1)
    assert [bar.text for bar in book.success.figure.bars] == ["67%", "67%", "37%"]
    lecturer.click("save_gradebook")
    lecturer.choose_file(tmp_path / "book.csv")
    rows = rows_of(tmp_path / "book.csv")
    assert {name: row["score"] for name, row in rows.items()} == {"Ana": "7.5", "Bo": "1", "Cy": "3"}
    assert rows["Ana"]["q3_answer"] == "'=Use the words." and not any(row["problem"] for row in rows.values())
    assert cli.run(["mark", str(own), str(folder), "--out", str(tmp_path / "cli.csv")]) == 0
    assert rows_of(tmp_path / "cli.csv") == rows


@pytest.fixture
def student(app):
    app.menu("Lessons", "Answer the example assignment")
    app.sign_in("Li Wei", "s1")
    app.click("next")
    app.type("your_answer", "31")
    return app


def test_reset_to_the_lecture_is_not_offered_inside_an_assignment(student):
    student.go("Data", "Table")
    with pytest.raises(AssertionError, match="no control"):
        student.find("reset_to_the_lecture")
    student.menu("Edit")
    menu = QApplication.activePopupWidget()
    entries = [entry.iconText() for entry in menu.actions() if entry.isVisible()]
    assert "Paste a table" in entries and "Reset to the lecture" not in entries
    QTest.keyClick(menu, Qt.Key.Key_Escape)
    student.click("leave")
    assert student.find("reset_to_the_lecture")


def test_no_answer_is_lost_to_other_data_or_to_a_crash(student, launch, tmp_path):
    source = student.w.source
    student.menu("File", "Built-in data", catalog.card("trap").title)
    student.window.autosave.keep()
    student.settle()
    student.click("go_to_the_assignment")
    assert student.window.guide.panel.writing.toPlainText() == "31" and student.w.source == source
    student.type("your_answer", "32")
    student.window.close()
    assert student.question.startswith("Save your work?")
    student.answer("Cancel")

    student.window.autosave.keep()
    student.settle()
    student.window.leave(keep_copies=True)
    again = launch()
    again.click("restore_it")
    on_show(again.window, QInputDialog).setTextValue("S 1")
    on_show(again.window, QInputDialog).accept()
    again.settle()
    again.click("next")
    assert again.window.guide.panel.writing.toPlainText() == "32" and again.w.source == source


@pytest.mark.slow
def test_a_student_is_told_of_other_rows_and_the_lecturer_sees_that_set_up(student, tmp_path):
    desk, mine = student.window.assignments.desk, student.w.source
    student.go("Data", "Table")
    student.enter("seed", 5)
    student.type("your_answer", "1,250")
    assert "You changed" in desk.notice.label.text() and "Read as 1250" in desk.reading.text()
    student.click("reset", desk.notice)
    assert student.w.source == mine and not desk.notice.isVisible()
    student.click("hand_in")
    assert "Question 2 was answered on other rows" in student.question
    student.answer("Go back")
    student.set(replace_at(student.w, "game.rounds", (Round(4, "A rusty bike", True),)))
    hand_in(student, tmp_path / "class" / "li.cycleswap")

    student.menu("Lessons", "For the lecturer", "Mark a folder of hand-ins…")
    student.answer("Use the example")
    student.choose_file(tmp_path / "class")
    book = student.window.assignments.marking.gradebook
    turn(student, book, 2)
    student.pick_starting("marked_question", "2. Distinct scores")
    assert "had changed the data" in book.reader.remark.text()
    assert "Question 2 was answered on other rows" in book.book.problems().rows[0][-1]
    student.enter("your_mark", 1)
    student.click("show_set_up")
    assert (student.view.id, student.w.source.seed, book.isVisible()) == ("data/table", 5, False)
    student.click("leave")
    assert book.isVisible() and "is 1 of 18" in book.headline.text()
    student.pick("marked_question", "9. Your report")
    student.type("your_mark", "2")
    student.click("class_listings")
    assert len(student.w.grades) == 2, "a mark counts without Enter"
    assert student.w.game.pool.students[0][0].text == "A rusty bike" and "1 listing" in student.headline
    student.menu("Lessons", "For the lecturer", "Show the gradebook")
    assert book.isVisible()
    student.menu("Edit", "Reset to the lecture")
    student.answer("Do not save")
    assert not book.isVisible()


@pytest.mark.slow
def test_the_documented_file_opens_in_the_editor_and_a_corrected_one_keeps_the_marks(app, tmp_path):
    written = (Path(__file__).parents[2] / "docs/reference/assignments.md").read_text("utf-8").split("```")[1]
    for tolerance in ("0.5", "2.5"):
        (tmp_path / "a.toml").write_text(written.removeprefix("toml").replace("0.5", tolerance))
        app.menu("Lessons", "Open a lesson file…")
        app.choose_file(tmp_path / "a.toml")
        assert app.find("tolerance").text() == tolerance and not app.window.guide.session
        app.set(replace_at(app.w, "grades", (*app.w.grades, Grade(tolerance, 1))))
    assert len(app.w.grades) == 2
    app.click("preview_step")
    app.sign_in("Me", "0")
    assert app.window.guide.session.step.number == "?" and app.w.source.seed != 16
    app.type("your_answer", "40")
    hand_in(app, trial := tmp_path / "class" / "trial.cycleswap")
    assert "{score" not in workspace_file.load(trial).lesson
    app.click("leave")
    assert app.window.teaching.own.editor.isVisible() and app.w.source.seed == 16
    assert mark(app, trial.parent).book.counted[0][1].responses[0].text == "40"
