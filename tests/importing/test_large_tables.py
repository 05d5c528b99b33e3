"""A table whose cells would not fit in memory is sampled while it is read."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from cycleswap_gui import cli, limits
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.importing import build_table, guess_roles, read
from cycleswap_gui.storage import workspace_file

ROWS = [{"id": row, "text": f"a good old bike {row % 7}", "price": row % 90} for row in range(30_000)]
CSV = "id,text,price\n" + "".join("{id},{text},{price}\n".format(**row) for row in ROWS)


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(limits, "MEMORY", 2_000_000)


@pytest.mark.parametrize("text", [CSV, json.dumps(ROWS), "\n".join(map(json.dumps, ROWS))], ids=len)
def test_the_sample_is_even_whole_and_the_same_each_time(text):
    table = build_table(read(text.encode(), "t").source)
    ids = table["id"].values
    assert table.sampled_from == 30_000 and 1_000 < len(table) < 3_000
    assert np.histogram(ids, 3, (0, 30_000))[0] / len(ids) == pytest.approx(1 / 3, abs=0.04)
    assert (table["price"].values == ids % 90).all() and len(set(table.row_numbers - ids)) == 1
    assert (build_table(read(text.encode(), "t").source)["id"].values == ids).all()


def test_a_saved_sample_still_says_what_it_is_a_sample_of(tmp_path):
    source = replace(read(CSV.encode(), "t").source, sample=100)
    workspace_file.save(catalog.for_table(source, guess_roles(build_table(source))), tmp_path / "w.cycleswap")
    table = build_table(workspace_file.load(tmp_path / "w.cycleswap").source)
    assert (len(table), table.sampled_from) == (100, 30_000)


def test_the_command_line_samples_only_when_asked(tmp_path, capsys):
    (tmp_path / "t.csv").write_text(CSV)
    command = ["compare", str(tmp_path / "t.csv"), "--target", "price"]
    assert cli.run(command) == 2 and "Add --sample N" in capsys.readouterr().err
    assert cli.run([*command, "--sample", "200"]) == 0
    assert "a sample of 200 of the 30,000 rows" in capsys.readouterr().err
