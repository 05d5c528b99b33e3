"""A cleaned table's exports give the app's scores."""

import pytest
from msgspec.structs import replace
from notebooks import assert_matches, run_all

from cycleswap_gui.export import documents
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Recipe, Split, replace_at
from cycleswap_gui.workspace.data import Cleaning, Condition

CLEANING = Cleaning(
    (Condition("size", "<", ("800",)), Condition("review", "lacks", ("monday",))),
    (5, 6, 7),
    (("size", "Frame"),),
)


def cleaned(w, by="random"):
    w = replace(w, recipes=(Recipe("None"), Recipe("Words", counts=True)), split=Split(by, test_share=0.4))
    names = (("high", "costly"), ("low", "usual"), ("middle", "usual")) * (w.roles.target == "grade")
    return replace_at(replace_at(w, "source.cleaning", CLEANING), "roles.class_names", names)


@pytest.mark.parametrize("by", ["random", "stratified", "group", "time"])
def test_the_notebook_follows_the_cleaning(by, messy, tmp_path):
    w = cleaned(messy(target="grade", task="classes") if by == "stratified" else messy(), by)
    assert_matches(run_all(w, tmp_path)["results"], w)
    assert "A rule keeps only rows where “Frame” is below 800" in (tmp_path / "My notebook.ipynb").read_text(
        "utf-8"
    )


def test_the_spark_job_holds_only_the_kept_rows_and_names_the_rules(messy, tmp_path):
    note = documents.write(cleaned(messy()), tmp_path / "job.py", silent)
    assert (
        "“size” is below 800" in note
        and "monday" not in (tmp_path / "job-data.jsonl").read_text("utf-8").lower()
    )
    assert "split_at_random(table, 3, 0.4)" in (tmp_path / "job.py").read_text("utf-8")
