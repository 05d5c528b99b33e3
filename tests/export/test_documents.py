import ast
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.code import source
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import documents
from cycleswap_gui.panel import spreadsheet
from cycleswap_gui.progress import Cancelled, silent
from cycleswap_gui.workspace import replace_at

AWKWARD = st.text(st.sampled_from("\"'\\\n\r\0=+-@ {}#%a\u2028\u202e好") | st.characters())


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"\.ipynb"):
        documents.write(catalog.lecture(), tmp_path / "table.csv", silent)
    assert not names_in(tmp_path)


def test_a_file_beside_the_export_is_never_replaced(tmp_path):
    (tmp_path / "bikes-data.csv").write_text("the table that the user opened")
    (tmp_path / "bikes-lexicon.json").mkdir()
    for _ in range(2):
        note = documents.write(catalog.lecture(), tmp_path / "bikes.IPYNB", silent)
        assert (
            note
            == "Keep it in one folder with “bikes-data-2.csv”, “bikes-lexicon-2.json” and “bikes-new.csv”."
        )
        assert len(names_in(tmp_path)) == 6
    assert (tmp_path / "bikes-data.csv").read_text() == "the table that the user opened"
    note = documents.write(replace_at(catalog.lecture(), "source.seed", 1), tmp_path / "bikes.IPYNB", silent)
    assert "“bikes-data-3.csv”, “bikes-lexicon-2.json”" in note
    assert "bikes-data-3.csv" in (tmp_path / "bikes.IPYNB").read_text("utf-8")


@pytest.mark.parametrize("name", ["a.html", "a.ipynb", "a.py"])
def test_an_export_that_fails_leaves_nothing(name, tmp_path):
    def cancel(_doing, _share):
        raise Cancelled

    with pytest.raises(Cancelled):
        documents.write(replace_at(catalog.lecture(), "source.seed", 77), tmp_path / name, cancel)
    (tmp_path / name).mkdir()
    for path in (tmp_path / name, tmp_path / "absent" / name):
        with pytest.raises(UserError, match="Could not save"):
            documents.write(catalog.lecture(), path, silent)
    assert names_in(tmp_path) == [name]


def test_nothing_heavy_loads_before_an_export_is_asked_for():
    code = (
        "import sys, cycleswap_gui.export.documents; print({'numpy', 'jinja2', 'PySide6'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@given(AWKWARD)
def test_any_text_is_one_line_of_source_that_gives_it_back(text):
    assert len(source.literal(text).splitlines()) == 1
    value = {text: [text] * 9, "pair": (text, 1.5)}
    assert ast.literal_eval(source.written(value)) == value


@given(AWKWARD)
def test_a_guarded_cell_is_no_formula_and_comes_back_whole(text):
    assert not spreadsheet.escaped(text).lstrip().startswith(("=", "@"))
    assert spreadsheet.escaped(text).removeprefix("'") == text
