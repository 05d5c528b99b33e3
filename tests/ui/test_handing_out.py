"""A hand-out has only what its steps need, and its key stays with the lecturer."""

import zipfile
from pathlib import Path

import pytest
from driver import CTRL, on_show
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from cycleswap_gui.content import authoring
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies.marking import marked_class
from cycleswap_gui.workspace import Student, replace_at
from cycleswap_gui.workspace.data import Cleaning, Condition

pytestmark = pytest.mark.slow


def everything_in(path):
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def proposed(app):
    return Path(on_show(app.window, QFileDialog).directory().absolutePath())


@pytest.fixture
def lecturer(app, flats, tmp_path):
    """The table has an address in each row. Row 2 is left out by hand, and the high rents by a rule."""
    header, *rows = flats.read_text().splitlines()
    lines = [f"{row},tenant{n}@mail.example,floor{n % 3}" for n, row in enumerate(rows)]
    lines[0] = "A withdrawn advert.,700,gone@mail.example,floor1"
    lines[1] = "A palace.,9000,rich@mail.example,floor2"
    flats.write_text("\n".join([f"{header},mail,floor", *lines]))
    app.open_table(flats)
    w = replace_at(app.w, "source.cleaning", Cleaning((Condition("price", "<=", ("5000",)),), (2,)))
    w = replace_at(replace_at(w, "roles.others", ()), "roles.group", "mail")
    app.set(replace_at(w, "typed.text", "A withdrawn advert."))
    app.go("Models", "Compare")
    app.press(Qt.Key.Key_L, CTRL)
    app.click("is_an_assignment")
    app.type("step_question", "What is the baseline's error?")
    app.pick_starting("right_number", "RMSE of “Baseline”")
    app.type("tolerance", "0.1")
    for folder in ("own", "public", "class"):
        (tmp_path / folder).mkdir()
    return app


def hand_out(app, folder):
    app.click("hand_out")
    app.choose_file(folder / "own" / "key.cycleswap")
    app.choose_file(folder / "public" / "task.cycleswap")
    return folder / "public" / "task.cycleswap"


def answer_it(student, task, path):
    student.start_opening(task)
    student.sign_in("Ana", "s1")
    student.type("your_answer", student.bars()["Baseline"])
    student.click("hand_in")
    student.choose_file(path)


def test_it_has_no_column_and_no_row_that_its_steps_do_not_use(lecturer, launch, tmp_path):
    task = hand_out(lecturer, tmp_path)
    assert not any(
        secret in everything_in(task) for secret in ("mail", "floor", "withdrawn", "palace", "{score")
    )
    assert "158 rows, and the columns “description” and “price”" in lecturer.window.banner.label.text()
    answer_it(launch(tmp_path / "lab"), task, tmp_path / "class" / "ana.cycleswap")
    assert first_verdict(workspace_file.load(tmp_path / "own" / "key.cycleswap"), tmp_path / "class") == (
        True,
        (),
    )


def first_verdict(work, folder):
    [file] = marked_class.collect(work, folder, silent).files
    return file.checked.verdicts[0].right, file.checked.problems


def test_a_hand_in_with_the_whole_table_is_marked_on_the_whole_table(lecturer, launch, tmp_path):
    workspace_file.save(authoring.handed_out(lecturer.w), tmp_path / "old.cycleswap")
    answer_it(launch(tmp_path / "lab"), tmp_path / "old.cycleswap", tmp_path / "class" / "ana.cycleswap")
    assert first_verdict(lecturer.w, tmp_path / "class") == (True, ())


def test_the_lecturer_can_add_a_column_and_the_other_rows(lecturer, tmp_path):
    lecturer.click("more_for_students")
    lecturer.tick("also_hand_out", "floor")
    lecturer.click("hand_out_all_rows")
    content = everything_in(hand_out(lecturer, tmp_path))
    assert "floor2" in content and "palace" in content and "mail" not in content


def test_the_key_is_saved_first_and_never_proposed_beside_the_hand_out(lecturer, tmp_path):
    lecturer.click("hand_out")
    assert "key" in on_show(lecturer.window, QFileDialog).windowTitle()
    lecturer.choose_file(tmp_path / "own" / "key.cycleswap")
    assert "{score" in everything_in(tmp_path / "own" / "key.cycleswap")
    assert proposed(lecturer) != tmp_path / "own"
    lecturer.choose_file(tmp_path / "public" / "task.cycleswap")
    lecturer.menu("File", "Save as…")
    assert proposed(lecturer) == tmp_path / "own"


def test_a_preview_is_the_students_copy_and_leaves_nothing_in_the_document(lecturer):
    before = lecturer.w
    lecturer.click("preview_step")
    lecturer.sign_in("Somebody", "999")
    assert lecturer.w.source.cells.names == ("description", "price")
    lecturer.type("your_answer", "40")
    lecturer.click("leave")
    assert lecturer.w == before and before.student == Student()


def test_a_students_copy_cannot_be_made_to_show_more(lecturer, launch, tmp_path):
    student = launch(tmp_path / "lab")
    student.start_opening(task := hand_out(lecturer, tmp_path))
    student.sign_in("Ana", "s1")
    student.click("leave")
    student.press(Qt.Key.Key_L, CTRL)
    assert (
        student.window.teaching.own.editor is None
        and "cannot be edited" in student.window.banner.label.text()
    )
    (tmp_path / "mine.toml").write_text(
        'title = "T"\ndataset = "own"\n[[step]]\ntitle = "S"\nview = "Models/Compare"'
    )
    student.menu("Lessons", "Open a lesson file…")
    student.choose_file(tmp_path / "mine.toml")
    assert student.window.guide.session.lesson.title == "T" and student.headline == "Compare"
    student.menu("File", "Save")
    assert on_show(student.window, QFileDialog) and not workspace_file.load(task).student.id
