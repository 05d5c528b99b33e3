"""The jobs really run, in local mode on the loopback address."""

import ast
import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from kinds import recipe_of
from msgspec.structs import replace
from tables import adverts, opened
from two_texts import two_texts

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.kinds import KINDS
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import documents
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Flag, Recipe, Split, replace_at

LOCAL = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
}
IN_TURN = """
import json, runpy, sys

sys.modules["pandas"] = None
from pyspark.sql import SparkSession

SparkSession.stop = lambda self: None  # one start-up serves every job
for sys.argv in json.loads(sys.argv[1]):
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as refusal:
        print(json.dumps({"refused": str(refusal)}))
"""


@pytest.fixture(scope="module")
def submit(tmp_path_factory):
    """Runs spark-submit, and gives each line of scores that it prints."""
    if not shutil.which("java"):
        (pytest.fail if "CI" in os.environ else pytest.skip)(
            "Spark needs Java 17, and there is no java to run"
        )
    home, scratch = Path(find_spec("pyspark").origin).parent, tmp_path_factory.mktemp("spark")
    options = [word for key, value in LOCAL.items() for word in ("--conf", f"{key}={value}")]
    variables = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}

    def submit(*arguments):
        done = subprocess.run(
            [shutil.which("spark-submit", path=home / "bin"), *options, *arguments],
            cwd=scratch,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-500:]
        return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]

    return submit


def with_model(w, recipe):
    return replace_at(replace(w, recipes=(Recipe("Baseline"), recipe)), "looking.model", 1)


def in_turn(submit, folder, commands, *options):
    (folder / "in_turn.py").write_text(IN_TURN)
    return submit(
        *options, folder / "in_turn.py", json.dumps([list(map(str, command)) for command in commands])
    )


def assert_close(printed, w):
    model = studies.comparison.chosen(w, silent)
    assert (printed["model"], printed["leaks"]) == (model.label, model.leaks)
    assert printed["test_rows"] == len(model.evaluation.rows)
    assert {key: printed[key] for key in model.scores} == pytest.approx(model.scores, rel=0.05), model.recipe


@pytest.mark.slow
def test_the_lectures_job_runs_from_any_folder(submit, tmp_path):
    (tmp_path / "my jobs").mkdir()
    path = tmp_path / "my jobs" / "_job.py"
    note = documents.write(catalog.lecture(), path, silent)
    assert note == "Keep it in one folder with “job-data.jsonl”. The job fits “Bag of words”."
    (printed,) = submit(path)
    assert_close(printed, catalog.lecture())


@pytest.mark.slow
def test_the_default_file_system_need_not_be_local(submit, messy, tmp_path):
    """viewfs shows one folder as /cluster, and nothing else of this computer."""
    w = with_model(messy(target="grade", task="classes"), Recipe(counts=True))
    here, there = tmp_path / "jobs [1] 100%", tmp_path / "there"
    for folder in (here, there):
        folder.mkdir()
        documents.write(w, folder / "job.py", silent)
    (tmp_path / "job.py").write_bytes((here / "job.py").read_bytes())
    tables = [[], ["/cluster/job-data.jsonl"], [(there / "job-data.jsonl").as_uri()]]
    *found, alone = in_turn(
        submit,
        tmp_path,
        [*([here / "job.py", *table] for table in tables), [tmp_path / "job.py"]],
        "--conf",
        "spark.hadoop.fs.defaultFS=viewfs:///",
        "--conf",
        f"spark.hadoop.fs.viewfs.mounttable.default.link./cluster={there.as_uri()}",
    )
    assert len(found) == len(tables)
    for printed in found:
        assert_close(printed, w)
    assert "one folder with job-data.jsonl" in alone["refused"]


def test_the_job_carries_the_datas_credit_and_suits_an_older_python(built_in, tmp_path):
    documents.write(built_in("products", 300), tmp_path / "job.py", silent)
    source = (tmp_path / "job.py").read_text("utf-8")
    ast.parse(source, feature_version=(3, 9))
    assert catalog.card("products").credit in source.replace("\n# ", " ")


@pytest.mark.slow
def test_jobs_land_within_5_percent_of_the_app(submit, messy, built_in, hostile, tmp_path):
    lecture, flags = (
        catalog.lecture(),
        (Flag("rust", "rust", skip_negated=True), Flag("ok", "not good, café, 生锈")),
    )
    cases = [
        replace_at(lecture, "looking.model", 4),
        with_model(lecture, Recipe(counts=True, learner="boosting", trees=15, rate=0.3)),
        with_model(
            lecture, Recipe(keywords=True, picked=8, components=4, log_target=True, logged=("book_value",))
        ),
        with_model(
            messy(), Recipe(tfidf=True, pairs=True, stop_words=True, max_df=0.5, min_df=0.02, alpha=3)
        ),
        with_model(messy(chinese=True), Recipe(sentiment=True, length=True, keywords=True, flags=flags)),
        with_model(
            messy(chinese=True), Recipe(counts=True, pairs=True, characters=True, chinese_words=False)
        ),
        with_model(messy(chinese=True), Recipe(tfidf=True, pairs=True, stop_words=True)),
        with_model(two_texts(), Recipe(tfidf=True, pairs=True, length=True, keywords=True, picked=2)),
        with_model(messy(), Recipe(tfidf=True, meaning=True)),
        with_model(built_in("hotels", 800), Recipe(tfidf=True, balanced=True)),
        with_model(built_in("hotels", 800), Recipe(counts=True, learner="boosting", trees=10, rate=0.3)),
        with_model(
            messy(target="grade", task="classes"),
            Recipe(counts=True, balanced=True),
        ),
        with_model(messy(target="grade", task="classes"), Recipe(counts=True)),
        replace_at(replace(messy(), target_scale="log"), "looking.model", 3),
        hostile,
    ]
    paths = [tmp_path / f"job{n}.py" for n in range(len(cases))]
    for w, path in zip(cases, paths, strict=True):
        documents.write(w, path, silent)
    for printed, w in zip(in_turn(submit, tmp_path, [[path] for path in paths]), cases, strict=True):
        assert_close(printed, w)


@pytest.mark.slow
def test_a_job_moves_the_decision_for_a_rare_class_as_the_app_does(submit, tmp_path):
    texts, level = adverts(1500)
    w = opened({"text": texts, "y": ["top" if each > 1.5 else "rest" for each in level]}, "y", "text")
    w = with_model(replace(w, metric="f1"), w.recipes[-1])
    assert studies.fits.plan_of(w, w.recipes[1]).for_f1
    documents.write(w, tmp_path / "job.py", silent)
    [printed] = submit(tmp_path / "job.py")
    assert_close(printed, w)


@pytest.mark.slow
def test_a_job_splits_by_itself_and_reads_other_tables(submit, messy, tmp_path):
    recipes = {"random": "boosting", "group": "forest", "time": "tree"}
    for by, learner in recipes.items():
        w = with_model(messy(target="grade", task="classes"), Recipe(counts=True, learner=learner, trees=3))
        documents.write(replace(w, split=Split(by)), tmp_path / f"by-{by}.py", silent)
    documents.write(catalog.lecture(), tmp_path / "lecture.py", silent)
    documents.write(replace_at(catalog.lecture(), "source.rows", 2000), tmp_path / "larger.ipynb", silent)
    *own, larger, wrong = in_turn(
        submit,
        tmp_path,
        [
            *([tmp_path / f"by-{by}.py", "--own-split"] for by in recipes),
            [tmp_path / "lecture.py", tmp_path / "larger-data.csv"],
            [tmp_path / "lecture.py", tmp_path / "by-time-data.jsonl"],
        ],
    )
    assert [25 < printed["test_rows"] < 100 and printed["auc"] > 0.65 for printed in own] == [True] * 3, own
    by_time = studies.comparison.chosen(replace(w, split=Split("time")), silent)  # no luck in this split
    assert own[-1]["accuracy"] == pytest.approx(by_time.scores["accuracy"], abs=0.04)
    assert 420 < larger["test_rows"] < 580
    assert 35 < larger["rmse"] < 47  # the generator's noise is 40
    assert "lacks these columns" in wrong["refused"]


@pytest.mark.slow
def test_another_table_may_have_the_classes_original_names(submit, messy, tmp_path):
    w = with_model(messy(target="grade", task="classes"), Recipe(counts=True))
    merged = replace_at(w, "roles.class_names", (("high", "costly"), ("low", "usual"), ("middle", "usual")))
    documents.write(merged, tmp_path / "job.py", silent)
    rows = [json.loads(line) for line in (tmp_path / "job-data.jsonl").read_bytes().splitlines()]
    originals = {"costly": ["high"] * 2, "usual": ["low", "middle"]}
    lines = (json.dumps(row | {"grade": originals[row["grade"]][n % 2]}) for n, row in enumerate(rows))
    (tmp_path / "other.jsonl").write_text("\n".join(lines))
    own, other = in_turn(
        submit, tmp_path, [[tmp_path / "job.py"], [tmp_path / "job.py", tmp_path / "other.jsonl"]]
    )
    assert_close(own, merged)
    assert other == pytest.approx(own)


def test_what_spark_cannot_do_is_named_in_the_note_and_in_the_job(messy, tmp_path):
    recipe = Recipe(
        sentiment=True,
        keywords=True,
        flags=(Flag("worn", "rust|scratch", pattern=True),),
        tfidf=True,
        topics=2,
        stem=True,
        sublinear=True,
        pairs=True,
        within_sentences=True,
    )
    w = replace(with_model(messy(chinese=True), recipe), split=Split(folds=4))
    note = documents.write(w, tmp_path / "job.py", silent)
    source = (tmp_path / "job.py").read_text("utf-8")
    ast.parse(source)
    for word in (
        "Sentiment",
        "“worn”",
        "Topics",
        "stemmed",
        "log",
        "different sentences",
        "4 folds",
    ):
        assert word in note
        assert word in source.partition("NO_SPARK_EQUIVALENT")[2].partition("TABLE")[0]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_in_the_job_or_is_named_as_left_out(kind, tmp_path):
    notes = [
        documents.write(with_model(catalog.lecture(), recipe), tmp_path / f"{n}.py", silent)
        for n, recipe in enumerate([Recipe(learner="ridge"), replace(recipe_of(kind), learner="ridge")])
    ]
    plain, featured = ((tmp_path / f"{n}.py").read_text("utf-8").partition("def learn")[2] for n in (0, 1))
    assert featured != plain or "left out" in notes[1]


def test_boosting_is_sparks_own_and_says_how_it_differs(messy, tmp_path):
    w = with_model(messy(target="grade", task="classes"), Recipe(counts=True, learner="boosting", trees=3))
    note = documents.write(w, tmp_path / "job.py", silent)
    assert "first tree full weight" in note and "against the rest" in note
    assert "classification.GBTClassifier(" in (tmp_path / "job.py").read_text("utf-8")


def test_a_model_with_nothing_to_learn_is_refused(tmp_path):
    with pytest.raises(UserError, match="nothing that Spark could learn from"):
        documents.write(
            with_model(catalog.lecture(), Recipe("Mean", learner="mean")), tmp_path / "job.py", silent
        )
    assert not list(tmp_path.iterdir())


def test_the_data_marks_the_apps_test_rows_and_holds_no_hidden_truth(tmp_path):
    w = replace(catalog.lecture(), reveal=True)
    documents.write(w, tmp_path / "job.py", silent)
    rows = [json.loads(line) for line in (tmp_path / "job-data.jsonl").read_bytes().splitlines()]
    assert set(rows[0]) == {"book_value", "shop", "description", "price", "is_test"}
    assert [n for n, row in enumerate(rows) if row["is_test"]] == sorted(
        studies.fits.folds(w, silent)[0].test
    )
