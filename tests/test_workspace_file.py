"""Every released format must keep opening. Never change or remove a file in tests/files/."""

import io
import json
import zipfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cycleswap_gui.content import catalog, lessons
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import spreadsheet
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import comparison, tables
from cycleswap_gui.workspace import Cells, Format, Imported, Roles, Skipped, replace_at

FILES = Path(__file__).parent / "files"


def is_retired(key, struct):
    """Is it a hidden switch that only repeated the results of format 1?"""
    is_column_format = "day_first" in struct  # a leak fix has `phrases` too
    is_flag = "skip_negated" in struct  # a model has `chinese_words` too
    return (
        key in ("whole_words", "all_kinds")
        or (key == "phrases" and is_column_format)
        or (key == "chinese_words" and is_flag)
    )


def holds(now, stored):
    """Everything that was stored is still there. Later versions may add settings."""
    if isinstance(stored, str) and stored.startswith('{"'):  # a lesson, or an answer's record of the screen
        return holds(json.loads(now), json.loads(stored))
    if isinstance(stored, dict):
        kept = [key for key in stored if not is_retired(key, stored)]
        return all(key in now and holds(now[key], stored[key]) for key in kept)
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(holds, now, stored))
    return now == stored


def tables_in(file):
    """The lines of a workspace's table, its new rows and its hand-ins."""
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if name.endswith(".jsonl")]
        return {name: [json.loads(line) for line in archive.read(name).splitlines()] for name in names}


def test_there_is_a_file_of_each_format():
    assert {int(path.name.split("-")[1]) for path in FILES.glob("format-*.cycleswap")} == set(
        range(1, workspace_file.FORMAT + 1)
    )


@pytest.mark.parametrize(("name", "scores"), json.loads((FILES / "scores.json").read_text()).items())
def test_a_released_file_opens_whole_and_gives_its_numbers(name, scores):
    w = workspace_file.load(FILES / name)
    with zipfile.ZipFile(FILES / name) as archive:
        stored = json.loads(archive.read("workspace.json"))["workspace"]
    if stored["leakage"]["hunt"]:
        del stored["leakage"]["hunt"]["seed"]  # it may change, so that the leak does not
    assert holds(json.loads(workspace_file.encode_settings(w))["workspace"], stored)
    assert holds(tables_in(io.BytesIO(workspace_file.encode(w, silent))), tables_in(FILES / name))
    found = [next(iter(model.scores.values())) for model in comparison.compare(w, silent).models]
    assert found == pytest.approx(scores, rel=1e-4)


@given(st.lists(st.tuples(st.text(), st.text()), min_size=1, max_size=6), st.text())
def test_any_cells_and_notes_come_back_unchanged(tmp_path_factory, rows, note):
    cells = Cells(
        ("a", "b\n"), list(zip(*rows, strict=True)), range(2, len(rows) + 2), [Skipped(9, "why", note)]
    )
    w = replace_at(
        catalog.for_table(Imported("t", cells, (Format("text"),) * 2), Roles("a", "b\n")), "notes", note
    )
    path = tmp_path_factory.getbasetemp() / "any.cycleswap"
    workspace_file.save(w, path)
    back = workspace_file.load(path)
    assert list(zip(*back.source.cells.columns, strict=True)) == rows
    assert (list(back.source.cells.lines), back.source.cells.skipped) == (list(cells.lines), cells.skipped)
    assert replace_at(back, "source.cells", cells) == w


@given(st.integers(0, 10**6), st.integers(1, 255), st.booleans())
def test_a_damaged_file_is_refused_or_opens_unchanged(tmp_path_factory, place, flip, cut):
    good = FILES / "format-1-table.cycleswap"
    content = bytearray(good.read_bytes())
    content[place % len(content)] ^= flip
    path = tmp_path_factory.getbasetemp() / "damaged.cycleswap"
    path.write_bytes(content[: place % len(content)] if cut else content)
    try:
        w = workspace_file.load(path)
    except UserError as error:
        assert "damaged" in str(error)
    else:
        whole = workspace_file.load(good)
        assert w.source.cells.columns == whole.source.cells.columns
        assert workspace_file.encode_settings(w) == workspace_file.encode_settings(whole)


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [
        ("source.rows", 10**9, "source.rows"),
        ("source.rules", (("noise", -5.0),), "“noise” cannot be -5"),
        ("source.dataset", "os", "no built-in data set"),
        ("recipes", (), "recipes"),
        ("split.folds", 0, "split.folds"),
    ],
)
def test_settings_out_of_range_are_refused(tmp_path, monkeypatch, path, value, named):
    odd = replace_at(catalog.lecture(), path, value)
    with pytest.raises(UserError, match=named):
        workspace_file.save(odd, tmp_path / "odd.cycleswap")
    assert not (tmp_path / "odd.cycleswap").exists()
    monkeypatch.setattr(workspace_file, "decode_settings", lambda *_: None)
    workspace_file.save(odd, tmp_path / "odd.cycleswap")
    with pytest.raises(UserError, match=named):
        workspace_file.load(tmp_path / "odd.cycleswap")


def test_a_format_1_answer_is_found_by_its_lesson_step_and_choice():
    lesson = lessons.shipped("core")
    step = next(step for step in lesson.steps if step.choices)
    old = json.loads(zipfile.ZipFile(FILES / "format-1-cycleswap.cycleswap").read("workspace.json"))
    said = {
        "lesson": "Text as a feature: the core lesson",
        "step": "Sentiment or flags?",
        "question": "?",
        "answer": "Keyword flags",
        "right": True,
    }
    old["workspace"]["answers"] = [said]
    (answer,) = workspace_file.decode_settings(json.dumps(old).encode(), None).answers
    assert (answer.lesson, answer.step, answer.choice) == (lesson.id, step.id, step.choices[1].id)
    assert (answer.lesson_title, answer.answer, answer.right) == (said["lesson"], "Keyword flags", True)


def stored_settings(name):
    with zipfile.ZipFile(FILES / name) as archive:
        return json.loads(archive.read("workspace.json"))


# What version 0.1.0 dealt for the seeds 0 to 9.
FORMAT_1_ROUNDS = [
    ("none", "Dossier:"),
    ("target_in_text", "Filed"),
    ("column", "Dossier:"),
    ("column", "Dossier:"),
    ("duplicates", "ROUTE"),
    ("phrase", "ROUTE"),
    ("none", "Filed"),
    ("phrase", "Dossier:"),
    ("duplicates", "ROUTE"),
    ("target_in_text", "Filed"),
]


@pytest.mark.parametrize("stored_format", [1, 2])
@pytest.mark.parametrize(("seed", "dealt"), list(enumerate(FORMAT_1_ROUNDS)))
def test_a_hunt_that_format_1_dealt_keeps_its_leak_and_its_answer(stored_format, seed, dealt):
    kind, note = dealt
    old = stored_settings(f"format-{stored_format}-cycleswap.cycleswap")
    hunt = {"seed": seed, "text": "description", "target": "price", "answer": kind}
    if stored_format == 2:
        hunt["all_kinds"] = False
    old["workspace"]["leakage"]["hunt"] = hunt
    w = workspace_file.decode_settings(json.dumps(old).encode(), None)
    plant = tables.planted(w, w.leakage.hunt, silent)
    assert plant.kind == w.leakage.hunt.answer == kind
    assert any(text.startswith(note) for text in plant.table["description"].values)


def test_format_2_switches_leave_a_lessons_steps_and_an_answers_screen_too():
    old = stored_settings("format-2-cycleswap.cycleswap")
    fix = {"action": "strip", "column": "description", "phrases": [{"words": "rust"}], "whole_words": False}
    step = {"title": "Look", "view": "models/compare", "set": {"leakage": {"fixes": [fix]}}}
    step["add"] = [{"name": "Flags", "flags": [{"name": "", "words": "rust", "chinese_words": False}]}]
    old["workspace"]["leakage"]["fixes"] = [fix]
    old["workspace"]["lesson"] = json.dumps({"title": "Mine", "step": [step]})
    answer = {"lesson": "Mine", "step": "Look", "question": "?", "answer": "Yes", "set_up": json.dumps(step)}
    old["workspace"]["answers"] = [answer]
    w = workspace_file.decode_settings(json.dumps(old).encode(), None)
    lesson = lessons.own(w)
    for each in (lesson.steps[0], msgspec.json.decode(w.answers[0].set_up, type=lessons.Step)):
        assert lessons.workspace_for(lesson, each, work=w).leakage.fixes == w.leakage.fixes != ()


def test_format_2_column_formats_lose_their_switch_in_a_lessons_steps_too():
    old = stored_settings("format-2-project.cycleswap")
    step = {
        "title": "Look",
        "view": "data/table",
        "dataset": "own",
        "set": {"source": old["workspace"]["source"]},
    }
    old["workspace"]["lesson"] = json.dumps({"title": "Mine", "step": [step]})
    assert "phrases" in step["set"]["source"]["formats"][0]
    members = workspace_file.members_of(workspace_file.load(FILES / "format-2-project.cycleswap"))
    w = workspace_file.decode_settings(json.dumps(old).encode(), members)
    lesson = lessons.own(w)
    assert lessons.workspace_for(lesson, lesson.steps[0], work=w).source.formats == w.source.formats


def test_settings_of_a_newer_format_are_refused_as_newer():
    newer = json.dumps({"format": workspace_file.FORMAT + 1, "workspace": {"unknown": 1}})
    with pytest.raises(UserError, match="newer CycleSwap"):
        workspace_file.decode_settings(newer.encode(), None)


def test_what_is_only_selected_is_not_saved():
    assert (
        "looking" not in msgspec.json.decode(workspace_file.encode_settings(catalog.lecture()))["workspace"]
    )


@given(st.text("=+-@' \t1.,−a(", max_size=6))
def test_no_cell_can_become_a_formula(text):
    written = spreadsheet.escaped(text)
    if written.lstrip().startswith(tuple("=+-@")):
        assert float(written.replace(",", "")) <= 0, "only a negative number may start like a formula"
    assert written in (text, "'" + text) and spreadsheet.unescaped(written) == text
