"""The notebook's last cell gives the app's predictions for new rows."""

import csv
import io

import pytest
from kinds import recipe_of
from msgspec.structs import replace
from notebooks import EVERYTHING, assert_matches, export, run, run_all
from two_texts import two_texts

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.kinds import KINDS
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Recipe, Split, replace_at
from cycleswap_gui.workspace.data import Cleaning, Condition
from cycleswap_gui.workspace.leakage import Fix, Leakage, Phrase
from cycleswap_gui.workspace.models import TUNED, Costs

NEW = [
    ("Review", "size", "colour", "day", "title", "description"),
    ("It doesn’t disappoint… Superb, asking 450", "$1,200", "RED", "2021-03-04", "New bike", "The saddle is lovely."),
    ("Collect it on Monday. 衛生間很好 great很好 rust", "", "green", "", "", "It needs new brakes."),
    ("", "3", "", "5 May 2021", "Old racer", ""),
    ("=Terrible<br>scratches. Call first, lovely frame", "40", "007", "2022-01-01", "None", "Good gears"),
]  # fmt: skip
FIXES = (
    Fix("strip", "review", (Phrase("Superb"), Phrase("Collect it on {words}", "start"))),
    Fix("mask", "review", (Phrase("asking {number}"),)),
    Fix("cut", "review", (Phrase("Call first"),)),
    Fix("tidy", "review", traits=("capital", "longer", "!"), limit=60),
)


def with_new_rows(w, recipe):
    csv.writer(file := io.StringIO()).writerows(NEW)
    w = replace_at(replace(w, recipes=(Recipe("Baseline"), recipe)), "looking.model", 1)
    return replace(w, new_rows=studies.prediction.new_rows.read(w, file.getvalue().encode(), silent).source)


def assert_predicts(w, folder):
    names, found = run_all(w, folder), studies.models.predict_new_rows.result(w, silent).found.values
    table, classes = names["predictions"], studies.tables.problem_of(w, silent).classes
    if classes:
        assert list(table["prediction"]) == [classes[n] for n in found.argmax(axis=1)]
        assert list(table["probability"]) == pytest.approx(found.max(axis=1), abs=0.002)
    else:
        assert list(table["prediction"]) == pytest.approx(found, rel=1e-4)
    assert_matches(names["results"], w)
    return names


@pytest.mark.slow
@pytest.mark.parametrize(
    ("roles", "recipe", "scale", "split"),
    [
        ({}, replace(TUNED, tfidf=True, sentiment=True), "log", Split("time", 2)),
        ({"chinese": True}, replace(EVERYTHING, learner="forest", trees=4), "as it is", Split("time", 2)),
        ({"target": "grade", "task": "classes"}, replace(TUNED, counts=True), "as it is", Split()),
    ],
    ids=["log", "chinese", "classes"],
)
def test_new_rows_get_the_leak_fixes_and_the_apps_predictions(roles, recipe, scale, split, messy, tmp_path):
    w = replace(messy(**roles), leakage=Leakage(FIXES), split=split, target_scale=scale)
    assert "Superb" in assert_predicts(with_new_rows(w, recipe), tmp_path)["predictions"]["review"].iloc[0]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_predicts_from_several_texts_and_a_gap_that_is_new(kind, tmp_path):
    w = replace_at(two_texts(120), "roles.others", ("size",))
    assert_predicts(with_new_rows(w, recipe_of(kind)), tmp_path)


def test_it_follows_the_cleaning_and_predicts_the_rows_with_no_target(messy, tmp_path):
    w = messy(task="classes", target="grade", class_names=(("low", "cheap"), ("middle", "cheap")))
    cleaning = Cleaning((Condition("size", "<", ("800",)),), (5, 6), (("review", "What they say"),))
    w = replace(w, source=replace(w.source, cleaning=cleaning), split=Split(test_share=0.4))
    names = assert_predicts(with_new_rows(w, Recipe(tfidf=True)), tmp_path)
    assert names["data"]["size"].max() < 800 and set(names["data"]["grade"]) == {"cheap", "high"}
    assert len(names["test"]) / len(names["data"]) == pytest.approx(0.4, abs=0.03)
    w = replace(w, roles=messy().roles, recipes=w.recipes[::4], leakage=Leakage(FIXES))
    assert 0 < len(assert_predicts(w, tmp_path)["predictions"]) < 10


def test_the_student_can_put_other_rows_in_the_file_unless_features_were_exported(tmp_path):
    def edited(recipe, folder):
        folder.mkdir()
        w = replace(two_texts(120), recipes=(recipe,))
        code = [cell.source for cell in export(w, folder)[1] if cell.cell_type == "code"]
        (folder / "My-notebook-new.csv").write_text("description,title\n,New bike\n,Bike with rust\n")
        return list(run(code, folder)["predictions"]["prediction"])

    new, rusty = edited(Recipe(counts=True), tmp_path / "words")
    assert new - rusty == pytest.approx(100, abs=15)
    with pytest.raises(FileNotFoundError, match="belongs to this code"):
        edited(Recipe(meaning=True), tmp_path / "meaning")


def test_a_model_that_reads_no_column_predicts_the_mean(tmp_path):
    names = run_all(with_new_rows(two_texts(120), Recipe(learner="mean")), tmp_path)
    assert list(names["predictions"]["prediction"].unique()) == pytest.approx(
        [names["train"]["price"].mean()]
    )


def test_names_and_classes_stay_text(hostile, tmp_path):
    names = run_all(hostile, tmp_path)
    model = studies.fits.final(hostile, hostile.recipes[1], silent)
    problem, rows = studies.tables.problem_of(hostile, silent), sorted(names["test"].index)[:5]
    found = model.predict(problem.inputs, problem.rows[rows], silent)
    assert list(names["predictions"]["prediction"]) == [problem.classes[n] for n in found.argmax(axis=1)]


@pytest.mark.parametrize("costs", [Costs(threshold=0.9), Costs(miss=20)])
def test_new_rows_get_the_threshold_from_tuning(costs, tmp_path):
    w = replace_at(catalog.card("hotels").preset, "source.rows", 600)
    w = replace(w, recipes=w.recipes[:1], roles=replace(w.roles, others=("stars",)), costs=costs)
    w = replace(
        w, new_rows=studies.prediction.new_rows.read(w, b"stars,n\n1,1\n2,2\n3,3\n4,4\n5,5\n", silent).source
    )
    at, classes = studies.models.threshold.study(w, silent).threshold, ("below 4", "4 or more")
    chances = studies.models.predict_new_rows.result(w, silent).found.values[:, 1]
    wanted = [classes[int(chance >= at)] for chance in chances]
    assert wanted != [classes[int(chance >= 0.5)] for chance in chances]
    saved, notes = studies.models.predict_new_rows.saved(w, silent)
    assert list(saved["prediction"]) == wanted == list(run_all(w, tmp_path)["predictions"]["prediction"])
    assert f"{at:.2f} or more" in " ".join(notes)
