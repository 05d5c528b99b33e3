import csv
import math
import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from classes import saved
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import train_test_split
from two_texts import two_texts

from cycleswap_gui import cli, studies
from cycleswap_gui.content import assignments, authoring, catalog, choices, lessons, own_rows, views
from cycleswap_gui.content.lessons import Choice, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar
from cycleswap_gui.panel.wording import Cell
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies.marking import marked_class
from cycleswap_gui.studies.marking.gradebook import Gradebook
from cycleswap_gui.studies.teaching import key, typed_numbers
from cycleswap_gui.studies.teaching.live_results import LiveResults
from cycleswap_gui.workspace import Answer, Student, replace_at
from cycleswap_gui.workspace.game import Game, Round
from cycleswap_gui.workspace.leakage import Fix, Leakage, Ruling
from cycleswap_gui.workspace.marking import Grade
from cycleswap_gui.workspace.report import Report

WORK = marked_class.lecturers_file(Path("example"), silent)
LESSON = lessons.own(WORK)
SEED = 823505057
ESSAY = "Sentiment adds little, because the guide price already explains most of the price of a bicycle."


def answered(id, name="N", work=WORK, time=0, **given):
    """`given` is by the number of the step, as in q4="0.88". Step 9 is the report."""
    lesson, answers, report = lessons.own(work), [], Report(conclusion=given.pop("q9", ""))
    for number, text in given.items():
        step = lesson.steps[int(number[1:]) - 1]
        answers.append(Answer(lesson.id, step.id, "", text, True, text * bool(step.choices), time=time))
    return replace(
        authoring.handed_out(work), student=Student(name, id), answers=tuple(answers), report=report
    )


def book_of(folder, files, work=WORK):
    for name, w in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(saved(w, max((answer.time for answer in w.answers), default=0)))
    work = replace_at(work, "marking.hand_ins", marked_class.collect(work, folder, silent))
    return Gradebook(marked_class.marked(work, silent), work.grades)


def rows_of(book):
    table = book.table()
    return {row[0]: dict(zip(table.headers, row, strict=True)) for row in table.rows}


def test_an_id_gives_the_same_seed_however_it_is_typed_and_in_every_version():
    assert {own_rows.seed_of("example", id) for id in ("s001", " S 001", "ｓ００１", "s-001\u200b")} == {SEED}
    assert len({own_rows.seed_of(lesson, id) for lesson in "ab" for id in ("1", "01", "2")}) == 6


def test_the_key_agrees_with_plain_scikit_learn_and_a_hand_in_is_not_trusted(tmp_path):
    cli.run(["generate", "--seed", str(SEED), "--out", str(tmp_path / "rows.csv")])
    rows = pd.read_csv(tmp_path / "rows.csv")
    scores = studies.lexicon.scores.score_all(list(rows.description), silent)
    x = rows[["book_value", "shop"]].assign(sentiment=[each["compound"] for each in scores])
    x_train, x_test, y_train, y_test = train_test_split(x, rows.price, test_size=0.2, random_state=3)
    model = LinearRegression().fit(x_train, y_train)
    right = {
        "q2": str(x.sentiment.nunique()),
        "q3": "Neutral",
        "q4": f"{r2_score(y_test, model.predict(x_test)):.1%}",
        "q5": f"${root_mean_squared_error(y_test, model.predict(x_test)):.2f}",
        "q6": f"{model.coef_[2]:+.1f}",
    }
    own = answered("s001", **right)
    copied = replace(
        answered("s002", **right | {"q3": "Negative"}),
        source=lessons.with_own_rows(own, LESSON, "s001").source,
    )
    book = book_of(tmp_path, {"a.cycleswap": own, "b.cycleswap": copied})
    assert [book.marks(each)[1:6] for _, each in book.counted] == [[1] * 5, [0] * 5]


@pytest.mark.parametrize(
    ("value", "shown", "tolerance", "right", "wrong"),
    [
        (
            1234.56,
            "1,235",
            0,
            ["$1,235", "1 235", "1.234,56 €", "１２３５", "RMSE = 1235", "1235元"],
            ["1234", "-1235"],
        ),
        (
            0.8864,
            "0.886",
            0.001,
            ["88.6%", ".887", "0,886", "0。886", "R2: 0.886", "R² 是0.886。", "R^2 - 0.886", "88.6 ％"],
            ["0.888", "88.6", "0.8-0.972"],
        ),
        (
            -63.7,
            "−63.7",
            "1%",
            ["-$64", "$-63.2", "−63.7", "it is -63.7 dollars"],
            ["63.7", "-63", "nan", "1e999"],
        ),
        (19.3, "19%", 0, ["19%", "19", "0.19", "19.3"], ["20%", "1.9"]),
        (0, "0", "1%", ["0", "-0.0"], ["0.001", "", "zero"]),
    ],
)
def test_numbers_as_people_type_them(value, shown, tolerance, right, wrong):
    shown = Cell(
        shown, float(shown.replace("−", "-").replace(",", "").rstrip("%")), "%" if "%" in shown else ""
    )
    found = key.Key(Step("", tolerance=tolerance), number=Bar("", value, shown))
    assert [text for text in right + wrong if found.accepts(Answer("", "", "", text))] == right


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.floats(1, 1e7), st.sampled_from([1, -1]), st.sampled_from(["{:,.2f}", "${:.2f}", "{:+.3e}"]), st.text()
)
def test_a_number_is_right_only_within_its_tolerance(size, sign, form, anything):
    found = key.Key(Step(""), number=Bar("", sign * size, f"{sign * size:.4f}"))
    accepted = [found.accepts(Answer("", "", "", form.format(sign * size * by))) for by in (1.004, 1.03, -1)]
    assert accepted == [True, False, False]
    assert all(map(math.isfinite, typed_numbers.readings(anything)))


def test_the_students_copy_is_the_same_whatever_the_key_is():
    def other(step):
        choices = tuple(Choice(each.text, not each.right, "SECRET") for each in step.choices)
        secrets = dict.fromkeys(("headline", "explain", "notes", "holds", "tolerance"), "SECRET")
        bars = (lessons.LiveBar("SECRET", "{rows}"),) * (not step.figure)
        return replace(step, choices=choices, number=step.number and "7", bars=bars, **secrets)

    work = authoring.with_steps(WORK, list(map(other, LESSON.steps)))
    work = replace(work, grades=(Grade("SECRET", 1),), game=Game((Round(1, "SECRET"),)), reveal=True)
    copy = workspace_file.encode_settings(authoring.handed_out(work))
    assert copy == workspace_file.encode_settings(authoring.handed_out(WORK))
    assert not lessons.LIVE_RESULT.search(copy.decode())


def test_a_students_own_changes_do_not_reach_a_step():
    lesson = replace(LESSON, dataset=lessons.OWN)
    copy, own = assignments.for_students(lesson, WORK), answered("s001")
    changed = replace(own, source=replace(own.source, rows=300), split=replace(own.split, seed=9))
    for keyed, asked in zip(lesson.steps, copy.steps, strict=True):
        assert lessons.workspace_for(copy, asked, changed, changed) == key.workspace_of(
            lesson, keyed, WORK, "S001"
        )


def test_real_rows_are_sampled_and_never_all_given():
    products = catalog.card("products").preset.source
    assert (
        own_rows.count(products, 10**6) == round(0.8 * products.rows) and own_rows.count(products, 50) == 50
    )


def test_a_folder_as_a_platform_gives_it(tmp_path):
    folder, foreign = (
        tmp_path / "class",
        authoring.with_lesson(WORK, replace(LESSON, id="other", title="Week 9")),
    )
    folder.mkdir()
    files = {
        "Ana_1/work.cycleswap": answered("1", "Ana", time=5, q3="Neutral", q9="Mine."),
        "Ana_1/zz older.cycleswap": answered(" １", "ana", time=2, q3="Positive"),
        "renamed_2": answered("2", "李伟", q9=ESSAY, q2="30 or 31"),
        "3.cycleswap.zip": answered("3", "=1+1", q9=f"@{ESSAY.upper()} Truly."),
        "4.cycleswap": answered("4", q3="Neutral", q5="12"),
        "5.cycleswap": answered("5", q3="Neutral", q5="12"),
        "6.cycleswap": answered("6", q3="Neutral"),
        "7.cycleswap": answered("7", q3="Neutral"),
        "8.cycleswap": answered(
            "8", work=authoring.with_lesson(WORK, replace(LESSON, rows=300)), q3="Neutral"
        ),
        "9.cycleswap": answered("9"),
        "a.cycleswap": answered("10", "Bo", time=2, q3="Neutral"),
        "b.cycleswap": answered("10", "Cy", time=1, q3="Neutral", q9="Words."),
        "blank.cycleswap": authoring.handed_out(WORK),
        "key.cycleswap": WORK,
        "foreign.cycleswap": answered("11", work=foreign, q3="Neutral"),
        "plain.cycleswap": catalog.lecture(),
    }
    book_of(folder, files)
    shutil.copy(folder / "6.cycleswap", folder / "6 (1).cycleswap")
    (folder / "cut.cycleswap").write_bytes((folder / "6.cycleswap").read_bytes()[:500])
    (folder / "receipt.txt").write_text("Submitted")
    with zipfile.ZipFile(folder / "packed.zip", "w") as archive:
        archive.write(folder / "7.cycleswap", "7.cycleswap")
    out = tmp_path / "marks.csv"
    assert cli.run(["mark", "example", str(folder), "--out", str(out)]) == 0
    rows = {row["file"]: row for row in csv.DictReader(out.read_text("utf-8").splitlines())}
    expected = {
        "Ana_1/work.cycleswap": ("1", "^$"),
        "Ana_1/zz older.cycleswap": ("", "also in “Ana_1/work.cycleswap”"),
        "renamed_2": (
            "0",
            "question 9 are nearly the same as in “3.cycleswap.zip”. Question 2 needs your mark",
        ),
        "3.cycleswap.zip": ("0", "nearly the same as in “renamed_2”"),
        "4.cycleswap": ("1", "All answers are identical to those in “5.cycleswap”"),
        "5.cycleswap": ("1", "All answers are identical"),
        "6.cycleswap": ("1", "^$"),
        "6 (1).cycleswap": ("", "a copy of “6.cycleswap”"),
        "7.cycleswap": ("1", "^$"),
        "8.cycleswap": ("1", "other rows or settings"),
        "9.cycleswap": ("0", "no answers"),
        "a.cycleswap": ("1", "also in “b.cycleswap”, with another name"),
        "b.cycleswap": ("1", "also in “a.cycleswap”, with another name"),
        "blank.cycleswap": ("", "no student ID"),
        "key.cycleswap": ("", "lecturer's file"),
        "foreign.cycleswap": ("", "another assignment, “Week 9”"),
        "plain.cycleswap": ("", "no answers to this assignment"),
        "cut.cycleswap": ("", "damaged"),
        "packed.zip/7.cycleswap": ("", "a copy of “7.cycleswap”"),
    }
    assert rows.keys() == expected.keys()
    for name, (score, problem) in expected.items():
        assert rows[name]["score"] == score and re.search(problem, rows[name]["problem"]), rows[name]
    assert rows["3.cycleswap.zip"]["name"] == "'=1+1" and rows["3.cycleswap.zip"]["q9_answer"].startswith(
        "'@"
    )
    assert list(rows["renamed_2"])[:6] == ["file", "student_id", "name", "score", "q1_answer", "q1_mark"]


def test_a_mark_stays_with_its_words(tmp_path):
    first = book_of(tmp_path, {"a.cycleswap": answered("1", q2="3 or 4", q4="1 or 2", q9="One.")})
    work = replace(
        WORK, grades=tuple(Grade(each.id, 9) for each in first.counted[0][1].responses if each.text)
    )
    late = answered("1", time=1, q2="3 or 4", q4="1 or 3", q9=" One.\n")
    row = rows_of(book_of(tmp_path, {"b.cycleswap": late}, work))["b.cycleswap"]
    assert [row[name] for name in ("q2_mark", "q4_mark", "q9_mark", "score")] == ["1", "", "9", "10"]


def test_a_hand_in_of_the_last_release_loses_no_answer(tmp_path):
    shutil.copy(Path(__file__).parent / "files/format-2-hand-in.cycleswap", tmp_path)
    book = book_of(tmp_path, {})
    ((_, entry),) = book.counted
    texts = "\n".join(response.text for response in entry.responses)
    assert entry.file.answers and all(answer.answer.strip() in texts for answer in entry.file.answers)
    assert book.mark(entry, 8) is None and "other rows or settings" not in book.problem(entry)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cycleswap", "hotels", "wire", ""])
def test_every_number_that_a_lesson_can_quote_is_accepted_as_it_is_shown(name):
    preset, tried = catalog.card(name).preset if name else two_texts(), 0
    played = replace(preset, game=Game((Round(1, "A fine bike with new tyres.", True),)))
    screens = [(played, view) for view in views.IDS]
    screens += [
        (replace_at(preset, "looking.detail", detail), "models/inside_a_model")
        for detail in choices.details_of(preset)
    ]
    for w, view in screens:
        results = LiveResults(w, view, silent)
        for written, _, is_number in results.listed():
            if is_number:
                found = key.Key(Step("", tolerance=0), number=results.of(written))
                first = re.search(r"[-−+]?\$?\d[\d,]*(\.\d+)?(e[-+]\d+)?%?", found.text)
                is_rounded_away = first is None or found.text.startswith(("under", "over"))
                for typed in [found.text] if is_rounded_away else [found.text, first[0].replace("−", "-")]:
                    assert found.accepts(Answer("", "", "", typed)), (view, written, typed)
                assert not found.accepts(Answer("", "", "", "987654321"))
                tried += 1
    assert tried > 300


def test_a_key_that_fails_is_found_before_the_hand_out_and_stops_no_marking(tmp_path):
    steps = [replace(LESSON.steps[5], number="{coefficient + Sentiment | absent}"), LESSON.steps[2]]
    work = authoring.with_steps(WORK, steps)
    with pytest.raises(UserError, match="in step 1"):
        key.try_out(lessons.own(work), work, silent)
    (row,) = rows_of(
        book_of(tmp_path, {"a.cycleswap": answered("1", work=work, q1="5", q2="Neutral")}, work)
    ).values()
    assert (row["q1_mark"], row["q2_mark"]) == ("", "1") and "cannot be calculated" in row["problem"]


@pytest.mark.parametrize(
    ("top", "step", "message"),
    [
        ("", "question = 'Q'\nnumber = 0", "needs an assignment"),
        ("assignment = true", "question = 'Q'\nnumber = 'many'", "not one live result"),
        ("assignment = true", "question = 'Q'\nnumber = '{score None}'", "no model called"),
        ("assignment = true", "question = 'Q'\nnumber = 1\ntolerance = -1", "the tolerance"),
        ("assignment = true", "", "needs a question"),
        ("assignment = true\nrows = 3", "question = 'Q'", "at least 20 rows"),
        ("assignment = true\ndataset = 'own'", "question = 'Q'", "is for an opened table"),
        ("assignment = true\nhanded_out = true", "question = 'Q'", "students' copy"),
        ("", "question = 'Q'", "not an assignment"),
        ("assignment = true", "question = 'Q'", "is not a folder"),
    ],
)
def test_what_cannot_be_marked_is_named(top, step, message, tmp_path, capsys):
    (file := tmp_path / "a.toml").write_text(f"title = 'T'\n{top}\n[[step]]\ntitle = 'S'\n{step}")
    assert cli.run(["mark", str(file), str(tmp_path / "none"), "--out", str(tmp_path / "m.csv")]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "m.csv").exists()


def test_a_students_copy_has_none_of_the_work_that_was_done_after_its_steps():
    start = two_texts()
    lesson = lessons.Lesson(
        "T", (authoring.screen(start, "leakage/findings"),), dataset=lessons.OWN, assignment=True
    )
    asked = authoring.with_lesson(start, lesson)
    found = Leakage((Fix("drop", "size"),), (Ruling("column", "size", "", True),))
    solved = replace(asked, leakage=found, recipes=start.recipes[:2], target_scale="log")
    assert authoring.handed_out(solved) == authoring.handed_out(asked)
    practice = authoring.handed_out(authoring.with_lesson(solved, replace(lesson, assignment=False)))
    assert (practice.recipes, practice.leakage) == (start.recipes, Leakage())
