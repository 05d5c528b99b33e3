"""Whose file is whose, what is left to the lecturer, and what goes back to the platform."""

import io
import json
import os
import zipfile
from pathlib import Path

import classes
import pytest
from classes import PEOPLE, WORK, hand_in, saved
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from cycleswap_gui import cli
from cycleswap_gui.content import assignments, authoring, lessons
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import hand_ins
from cycleswap_gui.studies.marking import checking, class_list, marked_class, upload
from cycleswap_gui.studies.marking.gradebook import Gradebook
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.marking import ClassList, Grade, HandIn, HandIns

ANA, WEI, JOSE = PEOPLE[:3]
ONE_FILE = saved(hand_in(ANA.name, ANA.id))


def collected(folder, files, work=WORK, listed=None):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else saved(content))
    work = replace_at(work, "marking.hand_ins", marked_class.collect(work, folder, silent))
    return replace_at(work, "marking.class_list", listed and class_list.read(listed, silent))


def book_of(work):
    return Gradebook(marked_class.marked(work, silent), work.grades)


def with_reports_marked(work, points=4):
    grades = (Grade(entry.responses[2].id, points, "Good <b>") for _, entry in book_of(work).counted)
    return replace(work, grades=tuple(dict.fromkeys(grades)))


def problems_of(book):
    return {entry.file.name: said for entry in book.marked.entries if (said := book.problem(entry))}


def scores_of(book):
    return [(member.id, member.name, book.score(entry)) for member, entry in book.counted]


def rewritten(content, change, compression=zipfile.ZIP_DEFLATED):
    stored, file = json.loads(zipfile.ZipFile(io.BytesIO(content)).read("workspace.json")), io.BytesIO()
    change(stored)
    with zipfile.ZipFile(file, "w", compression) as archive:
        archive.writestr("workspace.json", json.dumps(stored))
    return file.getvalue()


@pytest.fixture(scope="module")
def whole_class():
    return classes.uploads()


@pytest.mark.slow
@pytest.mark.parametrize("platform", classes.PLATFORMS)
def test_a_class_goes_from_the_download_to_the_upload(platform, whole_class, tmp_path, capsys):
    (sent, points), own = whole_class, tmp_path / "own.cycleswap"
    packed, listed = (
        classes.write_zip(tmp_path / "all.zip", platform, sent),
        classes.write_list(tmp_path, platform),
    )
    out, column = tmp_path / f"up{listed.suffix}", "Grade" if platform == "Moodle" else "week 3"
    command = ["mark", own, packed, "--class-list", listed, "--column", column, "--out", out]

    work = replace_at(WORK, "marking.hand_ins", marked_class.collect(WORK, packed, silent))
    workspace_file.save(work, own)
    assert cli.run(list(map(str, command))) == 0
    assert classes.totals(platform, listed, out) == {}, "no report has its mark yet"

    work = with_reports_marked(replace_at(work, "marking.class_list", class_list.read(listed, silent)))
    workspace_file.save(work, own)
    capsys.readouterr()
    assert cli.run(list(map(str, [*command, "--feedback", tmp_path / "pages"]))) == 0
    assert classes.totals(platform, listed, out) == {id: each + 4 for id, each in points.items()}
    said = capsys.readouterr().err
    assert "116 of 120 students handed in" in said and "6 files have a problem" in said
    assert f"sent it, but the ID in it is that of {'Li, Ana' if platform == 'Canvas' else 'Ana Li'}" in said

    pages = {path.name.split()[0]: path.read_text("utf-8") for path in (tmp_path / "pages").iterdir()}
    assert pages.keys() == points.keys()
    assert all(
        part in pages[WEI.id] for part in ("7 of 8", "Correct answer", "Good &lt;b&gt;", f"By {WEI.name}")
    )
    assert ANA.id not in pages[WEI.id] and "Lena" not in pages[PEOPLE[4].id]

    book = book_of(workspace_file.load(own))
    when = {row[0]: row[2] for row in book.by_student().rows}
    assert [when[PEOPLE[n].id] for n in (5, 7, 119)] == ["Unusable file", "Other files only", "Missing"]
    assert when[JOSE.id] != when[ANA.id] and when[JOSE.id].endswith("late") == (platform == "Canvas")
    copies = [member.name for member, entry in book.counted if "nearly the same" in book.problem(entry)]
    assert len(copies) == 2 and "Omar" in copies[0] and "Lena" in copies[1]


def test_a_classmates_id_takes_nothing_from_the_classmate(tmp_path):
    files = {"a": saved(hand_in(ANA.name, ANA.id)), "b": saved(hand_in(WEI.name, ANA.id, right=False), 9)}
    work = collected(tmp_path / "in", files)
    book = book_of(work)
    assert scores_of(book) == [(ANA.id, ANA.name, 3), (ANA.id, WEI.name, 1)]
    assert (
        all("with another name" in said for said in problems_of(book).values())
        and len(problems_of(book)) == 2
    )

    listed = class_list.read(classes.write_list(tmp_path, "Canvas"), silent)
    work = with_reports_marked(replace_at(work, "marking.class_list", listed))
    book = book_of(work)
    assert f"The name fits Li, Wei ({WEI.id})" in problems_of(book)["b"]
    assert {each.id: book.total(each) for each in book.marked.members[:3] if each.row} == {
        ANA.id: 7,
        WEI.id: None,
    }

    book = book_of(replace_at(work, "marking.owners", ((book.marked.entries[1].id, WEI.id),)))
    assert [book.total(each) for each in book.marked.members[:2]] == [7, 5] and not problems_of(book)


def test_a_lone_file_with_a_missing_classmates_id_is_not_theirs(tmp_path):
    listed = classes.write_list(tmp_path, "Moodle")
    files = {
        "a": hand_in(WEI.name, ANA.id),
        "b": hand_in("何塞", JOSE.id),
        "c": hand_in("Mia Li", "u_3@example.org"),
    }
    book = book_of(collected(tmp_path / "in", files, listed=listed))
    assert [member.id for member, _ in book.counted if member.row] == [JOSE.id, PEOPLE[3].id]
    assert "another name" in problems_of(book)["b"] and "c" not in problems_of(book)


def test_swapped_name_and_id_are_named(tmp_path):
    files = {"a": hand_in(ANA.id, ANA.name)}
    assert "each other's places" in problems_of(book_of(collected(tmp_path / "in", files)))["a"]
    book = book_of(collected(tmp_path / "in", files, listed=classes.write_list(tmp_path, "Moodle")))
    assert scores_of(book) == [(ANA.id, ANA.name, 3)]


def test_the_last_file_counts_until_the_lecturer_chooses(tmp_path):
    first = hand_in(ANA.name, ANA.id)
    files = {"a": saved(replace_at(first, "report.conclusion", "Better."), 5), "z": saved(first)}
    for names in ("az", "za"):
        work = collected(tmp_path / names, dict(zip(names, files.values(), strict=True)))
        ((_, counted),) = book_of(work).counted
        assert counted.file.name == names[0] and counted.responses[2].text.startswith("Better.")
    other = next(entry for entry in book_of(work).marked.entries if not entry.counts)
    assert book_of(replace_at(work, "marking.chosen", (other.id,))).counted[0][1].id == other.id


@pytest.mark.slow
@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), max_size=6), st.booleans(), st.randoms())
def test_whatever_ids_are_typed_nobody_gets_or_loses_a_file_through_a_classmate(typed, has_list, rng):
    model = hand_in("x", "x", right=False)
    files = [
        HandIn(f"f{n}", str(n), saved=n, lesson=model.lesson, answers=model.answers[:1], student=student)
        for n, (who, id) in enumerate(typed)
        for student in [replace(model.student, name=PEOPLE[who].name, id=PEOPLE[id].id)]
    ]
    rng.shuffle(files)
    listed = ClassList("l", (("Student ID", "Name"), *((p.id, p.name) for p in PEOPLE[:4])), 0)
    marking = replace(WORK.marking, hand_ins=HandIns(files), class_list=listed if has_list else None)
    book = book_of(replace(WORK, marking=marking))
    assert all(entry.typed_name == member.name for member in book.marked.members for entry in member.entries)
    latest = {pair: f"f{n}" for n, pair in enumerate(typed)}
    assert sorted(entry.file.name for _, entry in book.counted) == sorted(latest.values())


def with_number(w, text):
    return replace(w, answers=(w.answers[0], replace(w.answers[1], answer=text)))


def test_doubt_goes_to_the_lecturer(tmp_path):
    def from_version(stored):
        stored["written_by"] = "9.9"

    good = [hand_in(each.name, each.id) for each in PEOPLE[:7]]
    shown = [w.answers[1].answer for w in good]
    files = {
        "0": with_number(good[0], f"It is {shown[0]}, and the baseline is 93.2"),
        "1": with_number(good[1], f"RMSE是{shown[1]}。"),
        "2": with_number(good[2], "ninety"),
        "3": rewritten(saved(with_number(good[3], "1")), from_version),
        "4": rewritten(saved(good[4]), from_version),
        "5": replace_at(good[5], "student.id", PEOPLE[50].id),
        "6": with_number(good[6], "1"),
    }
    book = book_of(collected(tmp_path, files))
    assert [book.mark(entry, 1) for entry in book.marked.entries] == [None, 2, None, None, 2, None, 0]
    reasons = {"0": "several numbers", "2": "could not be read", "3": "CycleSwap 9.9", "5": "other rows"}
    assert problems_of(book).keys() == reasons.keys()
    assert all(reason in problems_of(book)[name] for name, reason in reasons.items())


def test_a_changed_key_never_gives_a_silent_zero(tmp_path):
    choice, number, report = classes.STEPS
    files = {"a": hand_in(ANA.name, ANA.id), "b": hand_in(WEI.name, WEI.id, right=False)}
    retitled = authoring.with_steps(WORK, [choice, replace(number, id="New title"), report])
    book = book_of(collected(tmp_path, files, retitled))
    assert book.column(1) == [2, None]

    rewritten_step = replace(number, id="New title", question="What is the error?")
    book = book_of(collected(tmp_path, {}, authoring.with_steps(WORK, [choice, rewritten_step, report])))
    assert book.column(1) == [None, None] and book.counted[1][1].responses[1].text == "RMSE?\n1"
    assert "the key no longer has: “RMSE?”" in problems_of(book)["a"]


def test_a_copy_of_an_assignment_refuses_last_years_files(tmp_path):
    last_year = with_reports_marked(collected(tmp_path, {"a": hand_in(ANA.name, ANA.id)}))
    copy = authoring.copy_of(lessons.own(last_year), last_year)
    assert (copy.grades, copy.marking) == ((), WORK.marking)
    assert problems_of(book_of(collected(tmp_path, {}, copy))) == {
        "a": "It is for another assignment, “Week 3”."
    }


def test_stored_verdicts_outlast_a_new_version_but_not_a_new_key(tmp_path, monkeypatch):
    work = collected(tmp_path / "in", {"a": hand_in(ANA.name, ANA.id, right=False)})
    workspace_file.save(work, tmp_path / "own.cycleswap")
    work = workspace_file.load(tmp_path / "own.cycleswap")
    monkeypatch.setattr(checking, "__version__", "9.9")
    assert book_of(work).column(1) == [0]
    choice, number, report = classes.STEPS
    assert book_of(authoring.with_steps(work, [choice, replace(number, tolerance=999), report])).column(
        1
    ) == [2]
    assert not authoring.handed_out(work).marking.hand_ins


def test_late_work_joins_and_a_new_download_doubles_nothing(tmp_path):
    work = collected(tmp_path / "first", {"a": hand_in(ANA.name, ANA.id), "b.cycleswap": b"cut"})
    work = collected(tmp_path / "late", {"b.cycleswap": hand_in(WEI.name, WEI.id)}, work)
    work = collected(tmp_path / "late", {}, work)
    assert len(book_of(work).counted) == 2 and not problems_of(book_of(work))


def test_one_bad_file_is_named_and_skipped(tmp_path):
    good, folder = saved(hand_in(ANA.name, ANA.id)), tmp_path / "in"

    def as_format_1_with_null(stored):
        stored["format"], stored["workspace"]["leakage"] = 1, None

    lzma = bytearray(rewritten(good, dict, zipfile.ZIP_LZMA))
    lzma[80:120] = bytes(40)
    with zipfile.ZipFile(wrapped := io.BytesIO(), "w") as archive:
        archive.writestr("my work/w.cycleswap", saved(hand_in(WEI.name, WEI.id)))
        archive.writestr("__MACOSX/my work/._w.cycleswap", "")
    bad = {
        "null.cycleswap": rewritten(good, as_format_1_with_null),
        "lzma.cycleswap": bytes(lzma),
        "cut.zip": good[:99],
    }
    collected(folder, bad | {"wrapped.zip": wrapped.getvalue(), "notes.txt": b"Words"})

    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "a.cycleswap").write_bytes(good)
    if os.name == "posix":
        (folder / "linked").symlink_to(elsewhere)
        (elsewhere / "loop").symlink_to(folder)
        os.mkfifo(folder / "pipe.cycleswap")
        bad["pipe.cycleswap"] = b""
        deep = [folder.joinpath(*"d" * depth) for depth in range(1, 1101)]
    else:
        (folder / "a.cycleswap").write_bytes(good)
        deep = []
    for each in deep:
        each.mkdir()
    try:
        book = book_of(collected(folder, {}))
    finally:
        for each in reversed(deep):
            each.rmdir()
    assert [member.id for member, _ in book.counted] == [ANA.id, WEI.id] and problems_of(
        book
    ).keys() == bad.keys()


def test_a_hand_ins_table_is_never_read(monkeypatch):
    monkeypatch.setattr(workspace_file, "_read_cells", None)
    (file,) = hand_ins.read([Path(__file__).parent / "files/format-1-table.cycleswap"], silent)
    assert file.table and not file.problem and file.saved > 0


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 255))
def test_no_damage_to_a_platforms_zip_stops_the_reading(tmp_path_factory, place, flip):
    path = tmp_path_factory.getbasetemp() / "damaged.zip"
    content = bytearray(classes.write_zip(path, "Canvas", [(ANA, "w.cycleswap", ONE_FILE, 0)]).read_bytes())
    content[place % 200 - 100] ^= flip
    path.write_bytes(content)
    assert all(file.problem or file.student.id == ANA.id for file in hand_ins.read([path], silent))


def filled(tmp_path, listed, column=""):
    work = with_reports_marked(
        collected(tmp_path / "in", {"a": hand_in(WEI.name, WEI.id)}, listed=listed), 4.5
    )
    return upload.filled(book_of(replace_at(work, "marking.column", column))).content


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Name,Student ID\nAna Li,0002600\nWei Li,0002601\n",
            "Name,Student ID,Week 3\nAna Li,0002600,\nWei Li,0002601,7.5\n",
        ),
        (
            "Class A\n\nNAME;ID\nWei Li;2601\nAna Li;2600\n",
            "Class A\n\nNAME;ID;Week 3\nWei Li;2601;7,5\nAna Li;2600;\n",
        ),
        ("Seat,Matrikel\n1,0002600\n2,0002601\n", "Seat,Matrikel,Week 3\n1,0002600,\n2,0002601,7.5\n"),
        ("0002600\n0002601\n0002602\n", "0002600,\n0002601,7.5\n0002602,\n"),
        ("ID,Week 3\n0002600,6\n0002601,1\n", "ID,Week 3\n0002600,6\n0002601,7.5\n"),
    ],
)
def test_any_table_with_ids_is_a_class_list(text, expected, tmp_path):
    (tmp_path / "list.csv").write_bytes(text.encode())
    assert filled(tmp_path, tmp_path / "list.csv").decode() == expected


def test_a_list_without_ids_and_a_column_of_ids_are_refused(tmp_path):
    (tmp_path / "list.csv").write_text("Name,Group\nAna Li,A\nWei Li,A\nMia Li,A\n")
    with pytest.raises(UserError, match="no column of student IDs"):
        class_list.read(tmp_path / "list.csv", silent)
    with pytest.raises(UserError, match="says who each student is"):
        filled(tmp_path, classes.write_list(tmp_path, "Canvas"), "SIS User ID")


def test_the_lecturer_is_told_which_part_of_the_set_up_a_student_changed(tmp_path):
    marked = book_of(collected(tmp_path, {"ana.cycleswap": ONE_FILE})).marked
    file, step = marked.entries[0].file, marked.lesson.steps[1]
    answer, given = file.answers[1], marked.checker.screen_of(file, step)
    assert marked.changes_in(file, step, answer) == ""
    for path, value, sentence in (
        ("typed.text", "Any text", ""),
        ("split.seed", 9, "The student had changed the split."),
        ("source.cleaning.left_out", (5,), "The student had changed the cleaning."),
    ):
        set_up = assignments.set_up(replace_at(given, path, value), step.view_id)
        assert marked.changes_in(file, step, replace(answer, set_up=set_up)) == sentence
    damaged = replace(answer, set_up='{"title": "", "set": {"split": 7}}')
    assert marked.changes_in(file, step, damaged) == "The student's settings could not be read."
