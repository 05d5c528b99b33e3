"""The predict command: matching a new table to the training table, and the file that it writes."""

import csv

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from tables import adverts, table

from cycleswap_gui import cli, studies
from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import recovery_store, workspace_file
from cycleswap_gui.workspace import Recipe, replace_at
from cycleswap_gui.workspace.cleaning import with_column_name
from cycleswap_gui.workspace.data import Cleaning, Condition
from cycleswap_gui.workspace.leakage import Fix, Phrase

LECTURE = catalog.lecture()
NEW = "description,book_value,shop\nLike new.,500,1\nProject bike.,300,0\n"


@pytest.fixture
def predict(tmp_path, capsys):
    """Gives the rows that were written and the notes, or the message."""

    def run(w, new, *options, status=0):
        workspace_file.save(w, tmp_path / "work.cycleswap")
        if new:
            (tmp_path / "new.csv").write_bytes(new.encode() if isinstance(new, str) else new)
        arguments = ["predict", tmp_path / "work.cycleswap", *["--new", tmp_path / "new.csv"] * bool(new)]
        code = cli.run(list(map(str, [*arguments, "--out", tmp_path / "out.csv", *options])))
        notes = capsys.readouterr().err
        assert code == status, notes
        if status:
            return notes
        with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file)), notes

    return run


def values(result):
    return [float(row["prediction"]) for row in result[0]]


def opened(content, target, text, *others):
    w = studies.data.opening.guessed(
        studies.data.opening.read(content.encode(), None, silent).source, silent, target, text
    )
    return replace_at(
        replace_at(w, "roles.others", others), "recipes", (Recipe("Base"), Recipe("Words", counts=True))
    )


def flats(line, header=""):
    return header + "".join(
        line(n, ["small dark flat", "bright new flat"][n % 2], 1000 + 7 * n + 90 * (n % 2) + n % 5) + "\n"
        for n in range(60)
    )


def test_new_rows_get_the_tested_model_s_predictions_after_their_own_columns(predict):
    tested = studies.fits.tested(LECTURE, LECTURE.recipes[3], silent)
    columns = [
        tested.problem.table[name].values[tested.rows] for name in ("description", "book_value", "shop")
    ]
    rows, notes = result = predict(
        LECTURE,
        "description,book_value,shop\n"
        + "".join(f'"{a}",{b},{c}\n' for a, b, c in zip(*columns, strict=True)),
    )
    assert list(rows[0]) == ["description", "book_value", "shop", "prediction", "low", "high", "warning"]
    assert values(result) == pytest.approx(tested.predicted) and "“Bag of words”" in notes
    assert all(
        float(row["low"]) < float(row["prediction"]) < float(row["high"]) and not row["warning"]
        for row in rows
    )


def test_classes_get_scikit_learn_s_class_and_probability(predict):
    texts, y = adverts(260)
    w = table(
        texts[:240],
        names := np.where(y[:240] > 0.5, "=high", np.where(y[:240] < -0.5, "low", "middle")).tolist(),
    )
    w = replace_at(w, "recipes", (Recipe("Base"), Recipe("Words", counts=True)))
    train = studies.fits.training_rows(w, silent)
    plain = make_pipeline(CountVectorizer(min_df=3), LogisticRegression()).fit(
        [texts[n] for n in train], [names[n] for n in train]
    )
    rows, _ = predict(w, "\n".join(["TEXT", *texts[240:]]))
    assert list(rows[0]) == ["TEXT", "prediction", "probability", "warning"]
    assert [row["prediction"] for row in rows] == [
        name.replace("=", "'=") for name in plain.predict(texts[240:])
    ]
    assert [float(row["probability"]) for row in rows] == pytest.approx(
        plain.predict_proba(texts[240:]).max(axis=1), abs=0.01
    )


@pytest.mark.parametrize(
    "new",
    [
        "SHOP;Book Value;extra;Description \n1;500,0;x;Like new.\n0;300,0;y;Project bike.\n",
        "Seller\tguide price ($)\tadvert\nShop\t$500\t<b>Like new.</b>\nprivate\t$300\tProject bike.\n",
        "description,book_value,shop,price\nLike new.,500,1,\nProject bike.,300,0,999\n",
    ],
)
def test_columns_are_found_however_they_are_named_ordered_and_written(predict, new):
    w = with_column_name(LECTURE, "description", "Advert")
    assert values(predict(w, new)) == values(predict(w, NEW))


def test_only_what_the_model_reads_is_needed_and_what_is_missing_is_named(predict):
    new = "book_value,shop\n500,1\n"
    assert "no column “description”" in predict(LECTURE, new, status=2)
    assert len(predict(LECTURE, new, "--model", "baseline")[0]) == 1
    assert "“+ Sentiment”" in predict(LECTURE, new, "--model", "Best", status=2)


def test_one_column_of_sentences_with_commas_and_a_single_row(predict):
    w = opened(flats(lambda n, text, y: f"{text} {n % 3},{y}", "text,rent\n"), "rent", "text")
    both = values(predict(w, "text\nbright, new flat\nsmall, dark flat\nsmall, dark, old flat\n"))
    assert len(both) == 3 and both[0] > both[1]
    assert values(predict(w, "text\nbright new flat\n")) == both[:1]
    assert values(predict(w, "It is a bright new flat.\nIt is a small dark flat.\n")) == both[:2]


def test_a_table_with_no_header_is_matched_by_place_with_or_without_its_target(predict):
    w = opened(flats(lambda n, text, y: f"{text},{y},{n},{n % 4}"), "Column 2", "Column 1", "Column 3")
    whole = values(predict(w, "bright new flat,,11,3\nsmall dark flat,,40,0\n"))
    assert whole == values(predict(w, "bright new flat,11,3\nsmall dark flat,40,0\n"))
    assert whole == pytest.approx([1169, 1282], abs=8)
    assert "no header row" in predict(w, "bright new flat,11\nsmall dark flat,40\n", status=2)


def test_unclear_numbers_and_dates_are_read_as_in_the_training_table(predict):
    content = flats(
        lambda n, text, y: f"{text};{y};{n * 30},5;{n % 28 + 1:02}/{n // 6 + 1:02}/2024",
        "text;rent;area;day\n",
    )
    w = opened(content, "rent", "text", "area", "day")
    unclear = values(predict(w, "text,area,day\nbright new flat,1.200,01/09/2024\n"))
    assert unclear == values(predict(w, "text,area,day\nbright new flat,1200,2024-09-01\n"))


def test_odd_values_warn_and_another_unit_is_refused(predict):
    w = opened(
        flats(lambda n, text, y: f"{text},{y},${n + 5},{'NS'[n % 3 > 0]}", "text,rent,fee,side\n"),
        "rent",
        "text",
        "fee",
        "side",
    )
    rows, _ = predict(
        w,
        "text,fee,side\n"
        + "".join(f"bright new flat,{row}\n" for row in ("$9,s", "$9,W", "ask,N", "$900,N", ",N")),
    )
    assert not rows[0]["warning"]
    for row, words in zip(rows[1:], ("“W”", "“ask”", "$5 to", "blank"), strict=True):
        assert words in row["warning"]
    assert "same unit" in predict(w, "text,fee,side\nbright new flat,£9,N\n", status=2)


def test_leak_fixes_are_replayed_and_the_file_keeps_the_text_as_it_was(predict):
    w = replace_at(LECTURE, "leakage.fixes", (Fix("strip", "description", (Phrase("Like new"),)),))
    result = predict(w, "description,book_value,shop\nLike new. Disc brakes.,500,1\nDisc brakes.,500,1\n")
    assert len(set(values(result))) == 1 and result[0][0]["description"] == "Like new. Disc brakes."


def test_a_leaking_model_is_used_only_when_it_is_asked_for_and_says_so(predict):
    new = NEW.replace("description", "archived_text")
    assert "leaks" in predict(LECTURE, new, "--model", "Archived text")[1]
    w = replace_at(LECTURE, "recipes", (LECTURE.recipes[0], LECTURE.recipes[4]))
    assert "after the fix: phrases removed" in predict(w, new)[1]
    w = replace_at(replace_at(LECTURE, "roles.archived", ""), "roles.text", "archived_text")
    w = replace_at(w, "recipes", (LECTURE.recipes[0], LECTURE.recipes[3], Recipe("No text")))
    fixed, asked = predict(w, new), predict(w, new, "--model", "Bag of words")
    assert "“Bag of words” predicts" in fixed[1] and "after the fix: phrases removed" in fixed[1]
    assert values(fixed) == pytest.approx(values(predict(LECTURE, NEW, "--model", "Bag of words")))
    assert "“Bag of words” leaks" in asked[1] and values(asked) != values(fixed)


def test_the_file_runs_no_formula_and_loses_no_column_of_the_same_name(predict, tmp_path):
    (row,), notes = predict(LECTURE, "description,book_value,shop,Low,prediction\n=1+1,500,1,-7,@mine\n")
    assert (row["description"], row["low (2)"], row["prediction (2)"]) == ("'=1+1", "-7", "'@mine")
    assert float(row["low"]) > 0 and "“Low” is saved as “low (2)”" in notes
    assert "being read" in predict(LECTURE, NEW, "--out", tmp_path / "new.csv", status=2)
    assert (tmp_path / "new.csv").read_text() == NEW


def test_without_a_table_the_rows_with_no_target_are_predicted(predict):
    w = opened(
        flats(lambda n, text, y: f"{n},{text},{'' if n in (8, 9) else y}", "id,text,rent\n"), "rent", "text"
    )
    assert [(row["id"], row["rent"]) for row in predict(w, "")[0]] == [("8", ""), ("9", "")]
    assert "no row to predict" in predict(LECTURE, "", status=2)


def test_new_rows_are_saved_with_the_workspace_and_in_its_recovery_copy(predict, tmp_path):
    w, store = (
        opened(flats(lambda n, text, y: f"{text},{y}", "text,rent\n"), "rent", "text"),
        recovery_store.Store(tmp_path / "run"),
    )
    new = replace_at(
        w, "new_rows", studies.prediction.new_rows.read(w, b"text\nbright flat\ndark flat\n", silent).source
    )
    for each in (w, new, replace_at(new, "notes", "later")):
        store.keep(recovery_store.Unsaved("work", each, ""), True, silent)
    recovered = recovery_store.copies_in(tmp_path / "run")[0].load(silent)
    assert recovered.notes == "later"
    assert [row["text"] for row in predict(recovered, "")[0]] == ["bright flat", "dark flat"]


def test_a_blank_text_in_a_single_column_keeps_its_row(predict):
    w = replace_at(LECTURE, "roles.others", ())
    rows, _ = predict(w, 'description\n\n"Like new,\nkept indoors."\n""\nProject bike.\n\n')
    assert [row["description"][:4] for row in rows] == ["", "Like", "", "Proj"]
    assert [bool(row["warning"]) for row in rows] == [True, False, True, False]


def test_a_model_that_could_not_be_fitted_is_named_when_the_best_is_chosen(predict):
    broken = Recipe("Broken", counts=True, min_df=100_000)
    assert "“Broken”" in predict(replace_at(LECTURE, "recipes", (LECTURE.recipes[0], broken)), NEW)[1]


@pytest.mark.parametrize("untuned", [False, True])
def test_predictions_and_ranges_are_possible_values(predict, untuned, rng):
    good, bad = rng.integers(3, size=(2, 200))
    lines = [
        f"{'great ' * a}{'awful ' * b}app,{3 + a - b},{20 + 40 * (2 + a - b) + n % 7}"
        for n, (a, b) in enumerate(zip(good, bad, strict=True))
    ]
    new = "text\n" + "great " * 6 + "\n" + "awful " * 6 + "\n"
    for target, lowest, highest in (("stars", 1, 5), ("price", 20, np.inf)):
        w = opened("\n".join(["text,stars,price", *lines]), target, "text")
        (high, low), _ = predict(replace_at(w, "never_negative", not untuned), new)
        assert float(low["low"]) == float(low["prediction"]) >= lowest
        assert 4 < float(high["prediction"]) <= float(high["high"]) <= highest


@pytest.mark.parametrize(
    ("header", "cell", "refused"),
    [
        ("fee (€)", "9", True),
        ("fee_EUR", "9", True),
        ("fee", "£9", True),
        ("fee in kg", "9", True),
        ("Fee (USD)", "9", False),
        ("fee", "$9", False),
    ],
)
def test_a_unit_in_a_header_counts_like_one_in_the_cells(predict, header, cell, refused):
    w = opened(flats(lambda n, text, y: f"{text},{y},{n}", "text,rent,fee ($)\n"), "rent", "text", "fee ($)")
    result = predict(w, f"text,{header}\nbright flat,{cell}\n", status=2 * refused)
    assert "same unit" in result if refused else values(result)[0] > 1000


def test_every_blank_row_is_predicted_whatever_the_rules_the_sample_and_the_fixes(predict):
    def line(n, text, y):
        return f"{n},{text},{'' if n % 10 == 3 else y}"

    w = opened(flats(line, "id,text,rent\n"), "rent", "text")
    w = replace_at(w, "source.cleaning", Cleaning((Condition("id", "<", ("50",)),), (5,)))
    w = replace_at(replace_at(w, "source.sample", 45), "leakage.fixes", (Fix("drop", "id"),))
    assert [row["id"] for row in predict(w, "")[0]] == ["3", "13", "23", "33", "43", "53"]


def test_copies_under_a_plain_split_spoil_the_score_but_the_text_model_still_predicts(predict):
    texts, level = adverts(200)
    w = replace_at(table(texts * 3, np.tile(level, 3)), "split.copies_together", False)
    assert studies.leak_labels.leaks(w, w.recipes[-1])
    _, notes = predict(w, f"text\n{texts[0]}\n")
    assert "copies kept on one side" in notes and "“Baseline”" not in notes and "leaks" not in notes
