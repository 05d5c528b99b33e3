"""The functions for a notebook give what the command line gives."""

import doctest
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain import compounds

from cycleswap_gui import api, cli
from cycleswap_gui.engine.importing import build_table, read

ROLES = {"target": "price", "text": "description", "others": ["book_value", "shop"]}
OPTIONS = ["--target", "price", "--text", "description", "--with", "book_value,shop"]


@pytest.fixture(scope="module")
def listings():
    return api.generate(rows=240, seed=5)


@pytest.fixture
def file(listings, tmp_path):
    listings.to_csv(tmp_path / "listings.csv", index=False)
    return tmp_path / "listings.csv"


def printed(capsys, *arguments):
    assert cli.run([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_documented_examples():
    result = doctest.testmod(api)
    assert result.attempted > 10 and result.failed == 0


@pytest.mark.slow
def test_it_needs_no_qt():
    script = (
        "import sys; sys.modules['PySide6'] = None; from cycleswap_gui import api; print(len(api.compare()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "5"


def test_compare_gives_the_commands_figures_for_a_frame_and_for_a_path(listings, file, capsys):
    wanted = printed(capsys, "compare", file, *OPTIONS, "--test-share", "0.3", "--where", "price < 600")
    for table in (listings, file, str(file)):
        models = api.compare(table, **ROLES, test_share=0.3, where="price < 600")
        pd.testing.assert_frame_equal(models, pd.DataFrame(wanted["models"]))
        others = {key: value for key, value in wanted.items() if key != "models"}
        assert json.loads(json.dumps({key: models.attrs[key] for key in others})) == others


def test_find_leaks_gives_the_commands_findings(listings, file, capsys):
    wanted = printed(capsys, "leaks", file, "--target", "price", "--text", "archived_text")["findings"]
    found = api.find_leaks(listings, target="price", text="archived_text")
    assert wanted and list(found.columns) == list(wanted[0])
    assert found["message"].tolist() == [each["message"] for each in wanted]


def test_predict_gives_the_commands_numbers_and_keeps_the_rows_own_index(listings, file, tmp_path):
    new = api.generate(rows=30, seed=6).drop(columns="price").set_axis(list(range(60, 0, -2)))
    new.to_csv(tmp_path / "new.csv", index=False)
    arguments = ["predict", file, *OPTIONS, "--new", tmp_path / "new.csv", "--out", tmp_path / "out.csv"]
    assert cli.run(list(map(str, arguments))) == 0
    predicted = api.predict(listings, new, **ROLES)
    pd.testing.assert_frame_equal(predicted[new.columns], new, check_flags=False)
    numbers = ["prediction", "low", "high"]
    assert np.allclose(predicted[numbers], pd.read_csv(tmp_path / "out.csv")[numbers], rtol=1e-5)


def test_rows_without_a_target_are_predicted_and_the_frame_is_not_changed(listings):
    table = listings.set_axis([f"bike {n}" for n in range(len(listings))])
    table.loc[["bike 7", "bike 100"], "price"] = None
    before = table.copy()
    assert api.predict(table, **ROLES).index.tolist() == ["bike 7", "bike 100"]
    pd.testing.assert_frame_equal(table, before)


def test_scores_are_nltks_whatever_holds_the_texts(listings):
    texts = listings["description"][10:20]
    for given_as in (texts, list(texts), texts.to_numpy(), texts.to_frame()):
        assert api.score(given_as)["compound"].tolist() == list(compounds(texts))
    assert api.score(texts).index.equals(texts.index)
    assert api.score([None, "Great"])["compound"].tolist() == [0, 0.6249]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "needs --target"),
        ({"target": "cost"}, "no column “cost”"),
        ({"target": "price", "fold": 3}, "no option `fold`"),
        ({"target": "price", "folds": "three"}, "folds"),
        ({"target": "price", "folds": 99}, "cannot be 99"),
    ],
)
def test_bad_input_names_its_cause(listings, options, said):
    with pytest.raises(api.UserError, match=said):
        api.compare(listings, **options)


def test_a_table_must_be_a_frame_or_a_path(listings):
    with pytest.raises(api.UserError, match="not a Series"):
        api.compare(listings["price"], target="price")


@given(st.lists(st.none() | st.floats(-1e12, 1e12), min_size=1, max_size=30).filter(any))
def test_a_frames_numbers_come_through_exactly(numbers):
    frame = pd.DataFrame({"x": numbers}, dtype=float)
    column = build_table(read(frame, "frame").source)["x"]
    assert column.doubt is None
    assert np.array_equal(column.values, frame["x"], equal_nan=True)
