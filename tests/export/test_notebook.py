import ast
import csv
import json
import math
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kinds import recipe_of
from msgspec.structs import replace
from notebooks import EVERYTHING, FLAGS, assert_matches, export, run, run_all
from sklearn import linear_model
from tables import adverts, opened
from two_texts import two_texts

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.kinds import KINDS
from cycleswap_gui.export import documents
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Flag, Lexicon, Recipe, Split, replace_at
from cycleswap_gui.workspace.cleaning import with_left_out
from cycleswap_gui.workspace.leakage import Fix, Leakage, Phrase, Ruling

ALONE = """
import json, pathlib, sys

def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("the notebook used the network")

sys.addaudithook(forbid)
sys.modules["cycleswap_gui"] = None
names = {"__name__": "__main__"}
for cell in json.loads(pathlib.Path(sys.argv[1]).read_bytes())["cells"]:
    if cell["cell_type"] == "code":
        exec("".join(cell["source"]), names)
print(json.dumps(names["results"]))
"""
FEATURES = [
    Recipe(),
    Recipe(without=("size", "colour", "day")),
    Recipe(logged=("size",), without=("day",), length=True, log_target=True),
    Recipe(sentiment=True, scorer="stock vader", scope="lowest"),
    Recipe(sentiment=True, scope="mean"),
    Recipe(sentiment=True, scorer="counting", scope="highest"),
    Recipe(sentiment=True, scorer="counting with negation"),
    Recipe(keywords=True, flags=FLAGS),
    Recipe(keywords=True, picked=3, log_target=True),
    Recipe(keywords=True, picked=3, without=("size", "colour", "day")),
    Recipe(counts=True, pairs=True, min_df=0.1, max_df=0.3, alpha=30),
    Recipe(counts=True, sublinear=True, stop_words=True, own_stop_words="Rust, great", min_df=2.5, alpha=30),
    Recipe(tfidf=True, stem=True, pairs=True, within_sentences=True, stop_words=True, sublinear=True),
    Recipe(tfidf=True, stem=True, own_stop_words="the"),
    *map(recipe_of, KINDS),
    Recipe(topics=3, learner="ridge"),
    replace(EVERYTHING, components=2, topics=2),
]
LEARNERS = [
    replace(recipe, learner=learner, trees=6, balanced=balanced, log_target=balanced, depth=4 * balanced)
    for learner in ("mean", "least squares", "tree", "forest", "boosting")
    for recipe, balanced in ((Recipe(sentiment=True), False), (EVERYTHING, True))
]


def edited(w):
    return replace(w, lexicon=Lexicon((("rust", -2.5), ("great", None), ("cheap", 1.0))))


@pytest.mark.slow
@pytest.mark.parametrize("case", ["lecture", "edited lexicon", "classifier"])
def test_it_gives_the_apps_numbers_without_the_app_or_a_network(case, messy, built_in, tmp_path):
    w = {
        "lecture": catalog.lecture(),
        "edited lexicon": edited(messy()),
        "classifier": built_in("hotels", 600),
    }[case]
    path, _ = export(w, tmp_path)
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", ALONE, path.name],
        cwd=tmp_path,
        env=os.environ | {"NLTK_DATA": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert_matches(json.loads(done.stdout), w)


@pytest.mark.slow
@pytest.mark.parametrize("recipes", [FEATURES, LEARNERS], ids=["features", "learners"])
@pytest.mark.parametrize(
    "roles",
    [{}, {"chinese": True}, {"task": "classes", "cut": 380.0}, {"target": "grade", "task": "classes"}],
    ids=["number", "chinese", "two classes", "three classes"],
)
def test_every_option_gives_the_apps_numbers(recipes, roles, messy, tmp_path):
    w = replace(edited(messy(**roles)), recipes=tuple(recipes))
    assert_matches(run_all(w, tmp_path)["results"], w)


@pytest.mark.slow
@pytest.mark.parametrize("folds", [1, 2])
@pytest.mark.parametrize("scale", ["as it is", "log", "capped", "classes"])
def test_tuned_models_on_any_scale_give_the_apps_numbers(scale, folds, messy, tmp_path):
    w = messy(task="classes", cut=420.0) if scale == "classes" else replace(messy(), target_scale=scale)
    w = replace_at(w, "split.folds", folds)
    assert_matches(run_all(w, tmp_path)["results"], w)


@pytest.mark.slow
@pytest.mark.parametrize("folds", [1, 3])
@pytest.mark.parametrize("by", ["random", "stratified", "group", "time"])
def test_every_split_gives_the_apps_numbers(by, folds, messy, built_in, tmp_path):
    recipes = (Recipe(), Recipe(tfidf=True, learner="forest", trees=3))
    for w in (messy(), built_in("hotels", 300, cut=None)):
        w = replace(w, recipes=recipes, split=Split(by, folds, 11), scaling="powers of ten")
        assert_matches(run_all(w, tmp_path)["results"], w)


@pytest.mark.parametrize(("folds", "group"), [(1, "colour"), (3, "size")])
def test_a_split_by_time_with_new_groups_gives_the_apps_numbers(folds, group, messy, tmp_path):
    w = messy(group=group, time="day")
    w = replace(
        w,
        recipes=(Recipe(), Recipe(tfidf=True, without=(group,))),
        split=Split("time", folds, new_groups=True),
    )
    assert_matches(run_all(w, tmp_path)["results"], w)
    assert "by time alone" in documents.write(w, tmp_path / "job.py", silent)


@pytest.mark.parametrize(
    "roles", [{"group": "size"}, {"group": "day"}, {"group": "colour"}, {"time": "size"}]
)
def test_groups_and_times_of_any_kind_and_with_gaps(roles, messy, tmp_path):
    w = replace(messy(**roles), recipes=(Recipe(),), split=Split(next(iter(roles)), 2))
    assert_matches(run_all(w, tmp_path)["results"], w)


def test_trees_see_only_the_commonest_words_and_levels(built_in, tmp_path):
    wide = Recipe(tfidf=True, counts=True, pairs=True, min_df=1, learner="forest", trees=4)
    w = replace(built_in("products", 3823, others=("aspects",)), recipes=(Recipe(), wide))
    names = run_all(w, tmp_path)
    assert {"CommonestWords", "CommonestLevels"} <= set(names)
    assert_matches(names["results"], w)


def test_a_gap_that_only_the_test_rows_have(tmp_path):
    rows = [
        f"the {('good', 'bad', 'odd')[n % 3]} bike,{n % 3 * 50 + n % 7},{n % 11 if n else ''}"
        for n in range(93)
    ]
    w = studies.data.opening.open_table(
        "\n".join(["review,price,age", *rows]).encode(), None, silent
    ).workspace
    roles = replace(w.roles, text="review", target="price", others=("age",))
    w = replace(w, roles=roles, recipes=(Recipe(counts=True),), split=Split(folds=3))
    assert_matches(run_all(w, tmp_path)["results"], w)


def test_a_word_that_every_text_has_is_no_keyword(tmp_path):
    rows = [f"the {('good', 'bad', 'odd')[n % 3]} bike {n},{n % 3 * 50 + n % 7}" for n in range(93)]
    w = studies.data.opening.open_table("\n".join(["review,price", *rows]).encode(), None, silent).workspace
    w = replace(w, recipes=(Recipe(keywords=True, picked=2),), split=Split(folds=5))
    assert_matches(run_all(w, tmp_path)["results"], w)


def test_each_text_column_has_its_own_features(tmp_path):
    recipes = (*map(recipe_of, KINDS), replace(EVERYTHING, without_texts=("title",)))
    w = replace(two_texts(), recipes=recipes)
    assert_matches(run_all(w, tmp_path)["results"], w)


@pytest.mark.parametrize(("chinese", "cut"), [(True, True), (True, False), (False, True)])
def test_it_asks_for_a_dictionary_only_if_chinese_is_cut(chinese, cut, messy, tmp_path, monkeypatch):
    flags = (Flag("rust", "生锈", skip_negated=True),)
    recipe = replace(
        EVERYTHING, flags=flags, pairs=True, stop_words=True, own_stop_words="状态", chinese_words=cut
    )
    w = replace(messy(chinese), recipes=(recipe,))
    for name in ("a.ipynb", "a.py"):
        assert ("pip install regex rjieba" in documents.write(w, tmp_path / name, silent)) == (
            chinese and cut
        )
        assert ("pip install regex rjieba" in (tmp_path / name).read_text("utf-8")) == (chinese and cut)
    code = [cell.source for cell in export(w, tmp_path)[1] if cell.cell_type == "code"]
    if not (chinese and cut):
        monkeypatch.setitem(sys.modules, "rjieba", None)
    assert_matches(run(code, tmp_path)["results"], w)


@pytest.mark.parametrize("cut", [True, False])
def test_own_word_lists(cut, messy, tmp_path):
    lexicon = Lexicon(own_lists=True, positive="great, 好，不错", negative="rust 生锈 错", chinese_words=cut)
    w = replace(messy(chinese=True), lexicon=lexicon, recipes=tuple(FEATURES[5:7]))
    assert_matches(run_all(w, tmp_path)["results"], w)


@pytest.mark.parametrize("folds", [1, 3])
def test_copies_cleaning_and_a_rare_class_give_the_apps_numbers(folds, tmp_path):
    texts, level = adverts(500)
    rows = [*range(500), *range(80)]
    columns = {"text": [texts[n] for n in rows], "y": ["top" if level[n] > 1.5 else "rest" for n in rows]}
    w = with_left_out(opened(columns, "y", "text"), range(200, 230))
    w = replace(w, recipes=w.recipes[::4], metric="f1", split=replace(w.split, folds=folds))
    assert w.split.copies_together and studies.fits.plan_of(w, w.recipes[1]).for_f1
    assert_matches(run_all(w, tmp_path)["results"], w)


def test_leak_fixes_reach_the_data(tmp_path):
    fixes = (Fix("strip", "archived_text", (Phrase("SOLD"),)), Fix("deduplicate", "description"))
    w = replace(catalog.lecture(), leakage=Leakage(fixes))
    names = run_all(w, tmp_path)
    assert not names["data"]["archived_text"].str.contains("SOLD").any()
    assert_matches(names["results"], w)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.builds(Recipe, stem=..., pairs=..., within_sentences=..., stop_words=..., sublinear=..., counts=...,
                 tfidf=..., length=..., sentiment=..., scorer=..., scope=..., learner=..., log_target=...,
                 trees=st.just(3)), st.booleans())  # fmt: skip
def test_options_combine(messy, tmp_path_factory, recipe, chinese):
    w = replace(messy(chinese), recipes=(recipe,))
    assert_matches(run_all(w, tmp_path_factory.mktemp("combined"))["results"], w)


def test_texts_names_and_patterns_stay_text(hostile, tmp_path):
    names = run_all(hostile, tmp_path)
    assert_matches(names["results"], hostile)
    assert list(names["results"]) == [studies.fits.label(hostile, recipe) for recipe in hostile.recipes]
    category = hostile.roles.others[1]
    assert list(names["data"][category]) == list(studies.tables.table_of(hostile, silent)[category].values)
    for cell in export(hostile, tmp_path)[1]:
        assert cell.cell_type == "code" or "<script" not in cell.source
    with (tmp_path / "My-notebook-data.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_the_lectures_notebook_is_short_and_holds_no_hidden_truth(tmp_path):
    _, cells = export(replace(catalog.lecture(), reveal=True), tmp_path)
    code = [list(filter(None, cell.source.splitlines())) for cell in cells if cell.cell_type == "code"]
    statements = [line for cell in code[:-2] for line in cell if not line.lstrip().startswith(("#", '"""'))]
    assert len(statements) < 100 and len(code[-1]) < 20
    assert max(len(line) for cell in code for line in cell) <= 110
    header = (tmp_path / "My-notebook-data.csv").read_text("utf-8-sig").partition("\n")[0]
    assert set(header.split(",")) == {"book_value", "shop", "description", "archived_text", "price"}


def test_a_leak_keeps_its_mark(tmp_path):
    w = replace(catalog.lecture(), leakage=Leakage(rulings=(Ruling("phrase", "description", "rust", True),)))
    assert [label.endswith("(leaks)") for label in run_all(w, tmp_path)["results"]] == [False] + [True] * 4
    assert "# This model leaks" in documents.code_of(replace_at(w, "looking.model", 1), silent)[1]
    assert "leaks" not in documents.code_of(replace_at(w, "looking.model", 0), silent)[1]


def test_a_model_that_cannot_be_fitted_is_named_and_the_rest_run(tmp_path):
    w = replace(
        catalog.lecture(), recipes=(Recipe("Baseline"), Recipe("Too strict", counts=True, min_df=9999))
    )
    assert "“Too strict” could not be fitted" in documents.write(w, tmp_path / "a.ipynb", silent)
    assert list(run_all(w, tmp_path)["results"]) == ["Baseline"]


@pytest.mark.parametrize("index", range(5))
def test_the_code_that_is_shown_runs_by_itself_beside_the_notebook(index, tmp_path):
    w = replace_at(catalog.lecture(), "looking.model", index)
    documents.write(w, tmp_path / "Notebook.ipynb", silent)
    label, code = documents.code_of(w, silent)
    ((name, scores),) = run([code], tmp_path)["results"].items()
    assert name == label
    assert math.isclose(scores["RMSE"], studies.comparison.chosen(w, silent).scores["rmse"], abs_tol=0.002)
    assert ("Vader" in code) == (index == 1)


@pytest.mark.parametrize(("setting", "value"), [("source.rows", 300), ("lexicon.edits", (("rust", -1.0),))])
def test_the_code_that_is_shown_never_reads_an_older_export(setting, value, tmp_path):
    older = replace_at(edited(catalog.lecture()), "looking.model", 1)
    w = replace_at(older, setting, value)
    documents.write(older, tmp_path / "Notebook.ipynb", silent)
    label, code = documents.code_of(w, silent)
    with pytest.raises(FileNotFoundError, match="Export the notebook here"):
        run([code], tmp_path)
    documents.write(w, tmp_path / "Notebook.ipynb", silent)
    expected = studies.comparison.chosen(w, silent).scores["rmse"]
    assert run([code], tmp_path)["results"][label]["RMSE"] == pytest.approx(expected, abs=0.002)


@pytest.mark.slow
def test_it_uses_nothing_that_the_oldest_versions_lack(messy, tmp_path):
    w = replace(messy(chinese=True), recipes=tuple(FEATURES), split=Split("group", 2))
    code = "\n".join(cell.source for cell in export(w, tmp_path)[1] if cell.cell_type == "code")
    ast.parse(code, feature_version=(3, 10))
    for newer in ("root_mean_squared_error", "GroupKFold(", "PCA(", "ISO8601", "]++", "]*+"):
        assert newer not in code


def test_the_penalty_is_called_alpha_where_scikit_learn_calls_it_so(messy, tmp_path, monkeypatch):
    class AsInVersion110(linear_model.LogisticRegression):
        def __init__(self, alpha=1.0, max_iter=100):
            super().__init__(C=1 / alpha, max_iter=max_iter)
            self.alpha = alpha

    w = replace(messy(target="grade", task="classes"), recipes=(Recipe(counts=True, alpha=20),))
    cells = export(w, tmp_path)[1]
    monkeypatch.setattr(linear_model, "LogisticRegression", AsInVersion110)
    assert_matches(run([cell.source for cell in cells if cell.cell_type == "code"], tmp_path)["results"], w)
