import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from driver import LEFT, on_show
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split

from cycleswap_gui import limits, studies
from cycleswap_gui.content import catalog, lessons, pretrained
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import hand_ins
from cycleswap_gui.studies.prediction import game
from cycleswap_gui.workspace import Student, replace_at
from cycleswap_gui.workspace.game import TURNS, Game, GameSelection, Pool, Round

VIEW = "lexicon/describe_this_bike"
WRECK = "Terrible condition. Frame is cracked, wheel missing, barely works."


def playing(*rounds):
    return replace(catalog.lecture(), game=Game(rounds))


@pytest.fixture(scope="module")
def students(pytestconfig):
    """Twelve students' rounds, in which each text fits its bike."""
    file = pytestconfig.rootpath / "tests/files/descriptions.json"
    turn = {1: 0, 2: 2, 3: 2, 4: 3, 5: 1}
    rounds = [
        Round(4 * n + turn[each["condition"]], each["text"], True)
        for n, each in enumerate(json.loads(file.read_bytes())["descriptions"])
    ]
    return tuple(tuple(rounds[n::12]) for n in range(12))


@pytest.fixture
def folder(tmp_path, students):
    (below := tmp_path / "class" / "第二组").mkdir(parents=True)
    for n, rounds in enumerate(students):
        w = replace(playing(*rounds, Round(1, "not finished")), student=Student("Li", str(n)))
        workspace_file.save(w, (below if n % 2 else below.parent) / f"s{n}.cycleswap")
    return below.parent


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, limits.SEED))
def test_a_bike_has_its_turns_condition_and_the_lectures_price(number):
    bike = game.bike_of(number)
    assert bike.condition == TURNS[number % 4]
    worth = {"excellent": 110, "good": 30, "fair": -50, "poor": -150}[bike.condition]
    extras = 35 * ("serviced" in bike.has) + 25 * ("new_tyres" in bike.has) + 60 * bike.shop
    assert bike.price == bike.guide + worth + extras == bike.guide + sum(bike.dollars.values())


def test_saved_bikes_keep_their_facts():
    assert [game.bike_of(number).price for number in (44, 45, 46, 47)] == [150, 1370, 530, 475]


def test_students_get_different_bikes_and_meet_every_condition():
    games = [Game().dealt().dealt().dealt().dealt() for _ in range(20)]
    assert len({each.rounds[0].bike for each in games}) == 20
    for each in games:
        conditions = [TURNS[played.bike % 4] for played in each.rounds]
        assert conditions[0] in ("poor", "excellent") and set(conditions) == set(TURNS)


def test_a_round_is_played_undone_saved_and_kept_through_other_data_and_a_lesson(app, tmp_path):
    app.pick("data_set", catalog.card("trap").title)
    view = app.go("Lexicon", "Describe this bike")
    app.click("get_a_bike")
    assert (
        app.window.focusWidget() is view.box
        and view.large.isVisible()
        and not app.find("let_the_models_guess").isEnabled()
    )
    app.set(replace(app.w, game=Game((Round(44),))))
    assert "★☆☆☆☆   The whole bike" in view.facts.text()
    assert not any(word in view.facts.text() + app.headline for word in ("poor", "rust", "scratch", "repair"))
    app.type("your_text", "x" * (limits.TYPED_CHARACTERS + 1))
    assert view.box.refusal.isVisible() and not app.w.game.rounds[0].text
    app.type("your_text", WRECK)
    app.click("let_the_models_guess")

    assert f"The true price is ${game.bike_of(44).price:.0f}." in app.headline
    assert "never seen “terrible”, “cracked” and" in app.headline
    errors = {bar.label: bar.value for bar in app.cards[0].figure.bars}
    assert len(errors) == 3 and errors["Counts the lecture's words"] > max(
        100, abs(errors["Reads any words"])
    )
    assert app.w.typed.text == WRECK
    text, warning = app.cards[1].figure.passages
    assert {text.text[a:b] for a, b, tone in text.highlights if tone == "unseen"} >= {"Terrible", "missing"}
    assert "has never seen" in warning.caption and not view.box.isVisible()
    assert app.cards[2].figure.title.startswith("“Reads any words” guesses $")
    app.click_bar("Reads no text")
    assert app.cards[2].figure.title.startswith("“Reads no text” guesses $")

    app.undo()
    assert view.box.isVisible() and view.box.toPlainText() == WRECK
    app.click("let_the_models_guess")
    app.window.guide.start(lessons.shipped("quiz"))
    app.go("Lexicon", "Describe this bike")
    app.click("get_a_bike")
    app.window.guide.leave()
    app.window.files.open_dataset("cycleswap")
    app.save(tmp_path / "mine.cycleswap")
    first, second = workspace_file.load(tmp_path / "mine.cycleswap").game.rounds
    assert first == Round(44, WRECK, True) and not second.guessed


@pytest.mark.parametrize(
    "text", ["自行车很旧，刹车坏了。", "!!!", "<b>zzz</b> =1+1 🚲", "good " * 3000], ids=range(4)
)
def test_any_text_gets_a_guess_and_a_warning_in_place_of_a_range(text):
    panel = studies.finished(VIEW, playing(Round(45, text, True)), silent)
    assert all(np.isfinite(bar.value) for bar in panel.figures[0][0].bars)
    assert "9 times in 10" not in panel.figures[1][0].passages[1].caption


def test_without_meanings_files_the_others_still_play(monkeypatch):
    monkeypatch.setattr(
        studies.prediction.own_words, "predictor", lambda *_: pretrained.files("no such folder")
    )
    panel = studies.finished(VIEW, playing(Round(44, WRECK, True)), silent)
    assert len(panel.figures[0][0].bars) == 2 and "Meaning needs the files" in panel.warning
    assert len(panel.figures[1]) == 1
    (listings,) = on_class(((Round(44, WRECK, True),),)).figures[1]
    assert listings.headers.count("Counts the lecture's words") == 1


def on_class(students):
    w = replace(catalog.lecture(), game=Game(pool=Pool(students)))
    return studies.finished(VIEW, replace_at(w, "looking.game", GameSelection("class")), silent)


def test_the_classs_error_is_scikit_learns_and_one_student_is_never_more_than_luck(students):
    rows = pd.DataFrame(
        {c.name: c.values for c in studies.tables.table_of(catalog.lecture(), silent).columns}
    )
    train = train_test_split(rows, random_state=3)[0]
    table = studies.tables.table_of(game.as_table(Pool(students), silent), silent)
    pooled = pd.DataFrame({column.name: column.values for column in table.columns})
    words = CountVectorizer(min_df=3).fit(train.description)

    def x(each):
        return np.c_[words.transform(each.description).toarray(), each.book_value / 1000, each.shop]

    error = np.abs(Ridge().fit(x(train), train.price).predict(x(pooled)) - pooled.price).mean()
    panel = on_class(students)
    assert panel.figures[0][0].bars[game.LECTURE_WORDS].value == pytest.approx(error, abs=0.05)
    assert panel.headline.endswith("That is more than luck.")
    assert on_class((sum(students, ()),)).headline.endswith("That could be luck.")


def test_bad_and_repeated_files_are_listed_and_stop_nothing(folder, students):
    whole = (folder / "s0.cycleswap").read_bytes()
    shutil.copy(folder / "s0.cycleswap", folder / "s0 (1).cycleswap")
    (folder / "cut.cycleswap").write_bytes(whole[:200])
    (folder / "empty.cycleswap").touch()
    (folder / "essay.docx").write_text("Words")
    (folder / ".DS_Store").touch()
    with zipfile.ZipFile(folder / "newer.cycleswap", "w") as archive:
        archive.writestr("workspace.json", '{"format": 99}')
    workspace_file.save(playing(Round(2, "not finished")), folder / "idle.cycleswap")
    workspace_file.save(playing(*students[2][:3]), folder / "earlier.CYCLESWAP")
    pool = game.pooled([folder, folder / "gone.cycleswap"], silent)
    assert set(pool.students) == set(students)
    reasons = {
        "s0 (1).cycleswap": "already here, from “s0.cycleswap”",
        "cut.cycleswap": "damaged",
        "empty.cycleswap": "damaged",
        "newer.cycleswap": "newer CycleSwap",
        "idle.cycleswap": "no finished round",
        "earlier.CYCLESWAP": "already here, from “s2.cycleswap”",
        "gone.cycleswap": "could not be read",
    }
    assert {name for name, _ in pool.left_out} == set(reasons)
    assert all(reasons[name] in why for name, why in pool.left_out), pool.left_out
    assert (folder / "s0.cycleswap").read_bytes() == whole


def test_too_many_files_are_refused(folder, monkeypatch):
    monkeypatch.setattr(hand_ins, "MOST_FILES", 11)
    with pytest.raises(UserError, match="more than 11 files"):
        game.pooled([folder], silent)


def test_a_lecturer_collects_a_class_and_opens_it(app, folder, students, tmp_path):
    app.go("Lexicon", "Describe this bike")
    app.click("for_the_lecturer")
    (tmp_path / "nothing").mkdir()
    app.click("pool_a_folder")
    app.choose_file(tmp_path / "nothing")
    assert app.headline.startswith("No listings were found.")

    app.click("pool_files")
    dialog = on_show(app.window, QFileDialog)
    dialog.setDirectory(str(folder))
    dialog.findChild(QLineEdit, "fileNameEdit").setText('"s0.cycleswap" "s2.cycleswap"')
    dialog.accept()
    app.settle()
    assert app.headline.startswith("On 20 listings by 2 students")

    (folder / "notes.cycleswap").touch()
    app.click("pool_a_folder")
    app.choose_file(folder)
    assert app.headline.startswith("On 120 listings by 12 students")
    on_screen = f"{app.view.note.text()} {app.rows(1)}"
    assert "1 file was left out." in on_screen and "notes.cycleswap" not in on_screen and len(app.cards) == 2
    app.click("list_files_left_out")
    app.answer("Show the names")
    assert (
        app.question
        == "notes.cycleswap: It is damaged, or is not a CycleSwap workspace (File is not a zip file)."
    )
    app.answer("Close")

    rude, grid = app.rows(1)[0][:3], app.cards[1].drawer
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(0, 5)).center())
    app.click("pool_a_folder")
    app.choose_file(folder)
    assert app.headline.startswith("On 119 listings") and rude not in [row[:3] for row in app.rows(1)]
    app.click("show_hidden_listings")
    text, _, price, guess, *_ = app.rows(1)[1]
    app.click_row(1, 1)
    assert app.headline.startswith(f"The true price is {price}.")
    assert app.cards[1].figure.title.endswith(guess) and app.cards[1].figure.passages[0].text == text
    app.click("back_to_all_listings")

    app.click("open_as_a_table")
    app.answer("Save")
    app.choose_file(tmp_path / "class.cycleswap")
    table = studies.tables.table_of(app.w, silent)
    assert sorted(table["description"].values) == sorted(each.text for each in sum(students, ()))
    assert app.view.id == "data/table" and "condition" not in app.w.roles.others and app.w.split.by == "group"
    app.start_opening(tmp_path / "class.cycleswap")
    app.answer("Do not save")
    app.go("Lexicon", "Describe this bike")
    app.pick("game_page", "The class's listings")
    app.click("remove_the_class")
    assert app.w.game.pool is None and app.headline.startswith("Can a model")


def test_the_lessons_slide_marks_the_words_that_it_speaks_of(app):
    app.window.guide.start(lessons.shipped("own_words"))
    app.window.guide.go(1)
    app.press(Qt.Key.Key_F11)
    marked = {each.cursor.selectedText() for each in app.find("your_text").extraSelections()}
    assert {"Terrible", "cracked", "barely"} <= marked
