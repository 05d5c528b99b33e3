import csv
import gzip
import json
import subprocess
import sys

import pytest
from plain import nltk_vader

from cycleswap_gui import cli
from cycleswap_gui.content import catalog
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.workspace import replace_at


@pytest.fixture
def run(capsys):
    def call(*arguments, status=0):
        assert cli.run([str(each) for each in arguments]) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        return (json.loads(out) if "--json" in arguments and not status else out), err

    return call


@pytest.fixture
def listings(run, tmp_path):
    run("generate", "--out", tmp_path / "listings.csv")
    return tmp_path / "listings.csv"


def rmse(result):
    return [round(model["rmse"], 2) for model in result["models"]]


@pytest.mark.slow
def test_the_program_compares_the_lecture_without_qt():
    script = "import sys; sys.modules['PySide6'] = None; from cycleswap_gui.cli import main; main()"
    result = json.loads(
        subprocess.run(
            [sys.executable, "-c", script, "compare", "--json"], capture_output=True, check=True
        ).stdout
    )
    assert (result["rows"], result["task"]) == (600, "regression")
    assert rmse(result) == [93.19, 88.74, 59.70, 40.57, 19.62]
    assert [model["leaks"] for model in result["models"]] == [False] * 4 + [True]


def test_generate_writes_all_but_the_truth(listings):
    rows = list(csv.DictReader(listings.read_text().splitlines()))
    assert list(rows[0]) == ["book_value", "shop", "description", "archived_text", "price"]
    assert (sum(int(row["shop"]) for row in rows), sum(int(row["price"]) for row in rows)) == (181, 314_235)


@pytest.mark.slow
@pytest.mark.parametrize("name", catalog.NAMES)
def test_each_data_set_is_written_and_compared(run, tmp_path, name):
    run("generate", "--dataset", name, "--rows", 300, "--seed", 2, "--out", tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == 300
    result, _ = run("compare", "--dataset", name, "--rows", 300, "--json")
    assert [model["name"] for model in result["models"]] == [
        recipe.name for recipe in catalog.card(name).preset.recipes
    ]


@pytest.mark.slow
def test_a_table_gets_the_ladder_and_only_the_named_columns(run, listings):
    by_name, _ = run(
        "compare",
        listings,
        "--target",
        "Price",
        "--text",
        "description",
        "--with",
        "book_value,shop",
        "--json",
    )
    assert [model["name"] for model in by_name["models"]] == [
        "Baseline",
        "+ Sentiment",
        "+ Keywords",
        "Bag of words",
        "TF-IDF",
    ]
    assert rmse(by_name)[:2] + rmse(by_name)[3:4] == [93.19, 88.74, 39.3]
    assert run("compare", listings, "--target", 5, "--text", 3, "--with", "1,2", "--json")[0] == by_name
    alone, notes = run("compare", listings, "--target", "price", "--json")
    assert alone["models"][0]["columns"] == 0 and "taken from “description”" in notes
    folded, _ = run("compare", listings, "--target", "price", "--folds", 3, "--json")
    assert rmse(folded) != rmse(alone)


@pytest.mark.slow
def test_two_values_or_a_cut_mean_classes(run, listings):
    for options in (["--target", "shop"], ["--target", "price", "--cut", 500]):
        result, _ = run("compare", listings, "--text", "description", *options, "--json")
        assert result["task"] == "classification" and {"accuracy", "f1", "auc"} <= set(result["models"][0])
    assert result["classes"] == ["below 500", "500 or more"]


def test_a_messy_file_gives_the_clean_result_and_owns_up(run, listings, tmp_path):
    rows = list(csv.DictReader(listings.read_text().splitlines()))
    lines = [
        "Bikes",
        "",
        "Description;Price",
        *(
            f"{r['description']};{int(r['price']):,},00 €".replace("1,0", "1.0")
            for r in rows
            if int(r["price"]) < 1000
        ),
    ]
    clean = tmp_path / "clean.csv"
    with clean.open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ("description", "price"),
                *((r["description"], r["price"]) for r in rows if int(r["price"]) < 1000),
            ]
        )
    (tmp_path / "messy.csv.gz").write_bytes(
        gzip.compress("\r\n".join([*lines, "No price;", "Odd price;ask me"]).encode("cp1252"))
    )
    messy, notes = run("compare", tmp_path / "messy.csv.gz", "--target", "price", "--json")
    tidy = run("compare", clean, "--target", "price", "--json")[0]
    assert len(messy["warnings"]) == 2 and not tidy["warnings"]
    assert messy | {"headline": messy["headline"].replace("€", ""), "warnings": []} == tidy
    assert (
        "1 row is left out because “Price” is missing" in notes and "could not be read as a number" in notes
    )


def test_an_ambiguous_number_is_named_and_can_be_settled(run, tmp_path):
    path = tmp_path / "open.csv"
    path.write_text("text;price\n" + "".join(f"a good old bike number {n};1.{100 + n}\n" for n in range(40)))
    assert "--decimal" in run("compare", path, "--target", "price", status=2)[1]
    small, large = (
        run("compare", path, "--target", "price", "--decimal", mark, "--json")[0] for mark in ".,"
    )
    assert large["models"][0]["rmse"] == pytest.approx(1000 * small["models"][0]["rmse"])


def test_compare_gives_verdicts_in_the_chosen_measure(run):
    found = run("compare", "--metric", "MAE", "--json")[0]
    assert [model["verdict"] for model in found["models"]][::2] == [None, "better", "better"]
    assert found["best"] == "Bag of words" and "from $77 to $33" in found["headline"]
    assert ["“Archived text” leaks" in each for each in found["warnings"]] == [True]
    assert "rmse, mae, r2" in run("compare", "--metric", "f1", status=2)[1]


def test_search_adds_the_last_model_and_untuned_gives_scikit_learns_numbers(run, tmp_path):
    run("generate", "--out", tmp_path / "t.csv")
    table = (
        "compare",
        tmp_path / "t.csv",
        "--target",
        "price",
        "--text",
        "description",
        "--with",
        "book_value,shop",
    )
    found, notes = run(*table, "--search", "--json")
    assert found["models"][-1]["name"] == "Best found" and found["models"][-1]["rmse"] < 42
    assert "The search tried" in notes
    assert rmse(run(*table, "--untuned", "--json")[0])[3] == 39.39
    assert rmse(run(*table, "--target-scale", "log", "--json")[0])[0] != 93.19


def test_a_workspace_is_a_source(run, tmp_path):
    workspace_file.save(replace_at(catalog.lecture(), "scaling", "standardise"), tmp_path / "mine.cycleswap")
    assert rmse(run("compare", tmp_path / "mine.cycleswap", "--json")[0])[3:] == [39.39, 17.01]


def test_score_keeps_row_order_and_blank_texts(run, tmp_path):
    texts = ["GREAT bike", "", "None", "great bike", "I don’t like it"]
    (tmp_path / "few.csv").write_text(
        "id,words\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts)), encoding="utf-8"
    )
    expected = [nltk_vader().polarity_scores(text.replace("’", "'")) for text in texts]
    assert run("score", tmp_path / "few.csv", "--text", "words", "--json")[0] == {"scores": expected}
    assert run("score", "--say", texts[-1], "--json")[0] == {"scores": expected[-1:]}
    assert "0.6884" in run("score", "--say", "Amazing bike!!!")[0]


def test_the_plain_output_marks_the_leak(run):
    assert "Archived text (leaks)" in run("compare")[0]


def rows(count, line):
    return ("text,price\n" + "".join(line.format(n=n) + "\n" for n in range(count))).encode()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", [], "empty"),
        (bytes(range(256)) * 20, [], "not"),
        (rows(40, "a nice bike {n},5"), [], "only one value"),
        (rows(10, "a nice bike {n},{n}"), [], "Only 10 rows"),
        (rows(40, ",{n}"), ["--text", "text"], "blank in every row"),
        (rows(40, "a nice bike {n},{n}"), ["--text", "nope"], "no column “nope”"),
        (rows(40, "a nice bike {n},{n}"), ["--with", "price"], "cannot also be an input"),
        (rows(40, "a nice bike {n},{n}"), ["--with", "text"], "free text"),
        (rows(40, "a nice bike {n},{n}"), ["--seed", "1"], "--sample"),
        (rows(40, "a nice bike {n},{n}"), ["--folds", "1"], "--folds cannot be 1"),
        (rows(40, "a nice bike {n},{n}"), ["--encoding", "klingon"], "klingon"),
        (rows(40, "a nice bike {n},{n}"), ["--rows", "5"], "built-in"),
    ],
)
def test_bad_input_exits_with_one_message(run, tmp_path, content, options, message):
    (tmp_path / "bad.csv").write_bytes(content)
    out, err = run("compare", tmp_path / "bad.csv", "--target", "price", *options, status=2)
    assert not out and message in err and err.count("\n") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["compare", "missing.csv", "--target", "a"],
        ["compare", "--dataset", "cars"],
        ["compare", "--rows", "2000000"],
        ["compare", "--seed", "-1"],
        ["compare", "--target", "price"],
        ["score"],
        ["generate", "--out", "rows.xlsx"],
        ["generate", "--out", "no/such/folder.csv"],
    ],
)
def test_bad_arguments_exit_with_one_message(run, arguments):
    out, err = run(*arguments, status=2)
    assert not out and err.count("\n") == 1


def test_leaks_names_the_status_lines_and_spares_the_live_text(run, listings):
    options = ["--target", "price", "--with", "book_value,shop", "--json"]
    first = run("leaks", listings, "--text", "archived_text", *options)[0]["findings"][0]
    assert (first["kind"], first["verdict"], first["column"]) == ("phrase", "leak", "archived_text")
    assert any("price drop" in phrase for phrase in first["evidence"])
    assert "LEAK (phrase)" in run("leaks", listings, "--text", "archived_text", *options[:-1])[0]


def test_export_goes_by_the_ending(run, tmp_path):
    run("export", "--to", tmp_path / "report.html")
    assert "40.6" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ".ipynb" in run("export", "--to", tmp_path / "report.doc", status=2)[1]


def test_spellings_of_a_class_and_of_a_column_name_are_one(run, tmp_path):
    labels = ["yes", "Yes.", "ＹＥＳ", "no", "NO", "no."] * 6
    rows = "".join(f"a {label} review of stay {n},{label}\n" for n, label in enumerate(labels))
    (tmp_path / "t.csv").write_text(f"review,Would Return\n{rows}", encoding="utf-8")
    assert run("compare", tmp_path / "t.csv", "--target", "would_return", "--json")[0]["classes"] == [
        "no",
        "yes",
    ]


def test_group_with_time_keeps_both_apart_or_says_why_not(run, tmp_path):
    def split(shop):
        rows = [f"Bike number {n} is fine,{n % 17},s{shop(n)},2020-01-{1 + n // 8:02}" for n in range(200)]
        (tmp_path / "t.csv").write_text("\n".join(["text,price,shop,day", *rows]))
        options = "--target price --text text --group shop --time day".split()
        return "".join(run("compare", tmp_path / "t.csv", *options))

    assert "later than the training rows. Rows with the same “shop” stay together" in split(lambda n: n % 20)
    assert "The split is by time alone." in split(lambda n: n // 190)


def test_a_column_that_was_guessed_to_be_archived_can_be_a_second_text_and_is_marked(run, listings):
    texts = ("--text", "description", "--text", "archived_text")
    result, _ = run("compare", listings, "--target", "price", *texts, "--with", "book_value,shop", "--json")
    assert [model["leaks"] for model in result["models"]] == [False, False, False, True, True]
