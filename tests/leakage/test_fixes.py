import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leak_checks import ruled, scan, with_fix

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.leakage.patterns import Finder
from cycleswap_gui.engine.leakage.tokens import value_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import fits, leakage, tables
from cycleswap_gui.studies.detection import leak_edits
from cycleswap_gui.studies.leakage.fix_preview import changed_spans
from cycleswap_gui.workspace import Split, replace_at
from cycleswap_gui.workspace.leakage import Fix, Phrase


@pytest.mark.parametrize(
    ("phrase", "before", "after"),
    [
        (Phrase("SOLD.", "end"), "SOLD. Sold as seen. SOLD.", "SOLD. Sold as seen."),
        (Phrase("SOLD."), "UNSOLD. SOLD. Good.", "UNSOLD. Good."),
        (Phrase("[x]", "start"), "[x] One [x]", "One [x]"),
        (Phrase("By {words} on {number}."), "Hi. By Bo Chen on 3.5. Bye.", "Hi. Bye."),
        (Phrase("By {words}."), "By one two three four.", "By one two three four."),
        (Phrase("已存档。"), "很好。已存档。便宜。", "很好。便宜。"),
        (Phrase("(a+)+$"), "aaa (a+)+$", "aaa"),
        (Phrase(""), "Text.", "Text."),
    ],
)
def test_stripping(phrase, before, after):
    assert Finder([phrase]).without(before) == after


def test_masking_takes_only_the_number():
    finder = Finder([Phrase("{number} stars"), Phrase("${number}")], masking=True)
    assert (
        finder.without("Five Stars for $1,200.50, someone stars 21 gears")
        == "# Stars for $#, someone stars 21 gears"
    )


def test_numbers_are_read_in_either_style():
    assert [value_of(n) for n in ("1,200", "1.200,5", "4.5", "0.125", "１２")] == [
        1200,
        1200.5,
        4.5,
        0.125,
        12,
    ]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_characters="§"), min_size=1).filter(lambda text: text == text.strip()))
def test_stripping_undoes_adding(text):
    finder = Finder([Phrase("§ note {number} §")])
    assert finder.without(f"{text} § note 12 §") == finder.without(f"§ note 3.5 § {text}") == text


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.data())
def test_any_table_gives_a_result_or_a_clear_message(workspace, data):
    pieces = st.lists(
        st.sampled_from(["", "a", "Good", "好", "。", ".", "\n", "5", "$", "[", "{edge}", "★", " ", "²"]),
        max_size=9,
    )
    texts = data.draw(st.lists(pieces.map(" ".join), min_size=1, max_size=8))
    rng = np.random.default_rng(data.draw(st.integers(0, 99)))
    count, levels = data.draw(st.sampled_from([20, 45, 200])), data.draw(st.sampled_from([2, 5, 40]))
    chosen = rng.integers(len(texts), size=count)
    y = (chosen + rng.integers(data.draw(st.sampled_from([1, levels])), size=count)) % levels
    columns = {
        "text": [texts[n] for n in chosen],
        "y": y,
        "title": rng.choice(texts, count),
        "same": np.ones(count),
        "gaps": np.where(rng.random(count) < 0.6, np.nan, y),
        "kind": rng.choice(list("abcdefghij"), count),
        "day": np.datetime64("2020-01-01") + rng.integers(levels, size=count),
    }
    others = data.draw(st.sampled_from([(), ("same", "gaps", "kind", "day")]))
    w = workspace(columns, task=data.draw(st.sampled_from(["number", "classes"])), others=others)
    try:
        tables.problem_of(w, silent)
    except UserError as error:
        assert re.search(
            "only one (value|row)|limit for classes|too few to train|blank in every row", str(error)
        )
        return
    for finding in scan(w):
        selected = replace_at(w, "looking.leakage.finding", finding.key)
        assert studies.finished("leakage/findings", selected, silent).headline
        assert "nan" not in finding.message.split()
        assert not finding.fix or len(tables.table_of(with_fix(w, finding), silent))
    hunting = replace_at(leak_edits.with_hunt(w, count + levels), "leakage.hunt.answer", "none")
    try:
        assert leakage.hunt_the_leak.study(hunting, silent).headline
    except UserError as error:
        assert re.search("only one (value|row)|too few", str(error))


def test_fixes_answers_and_a_hunt_are_saved(tmp_path):
    w = catalog.lecture()
    found = scan(w)
    w = leak_edits.with_hunt(ruled(with_fix(w, found[0]), found[1], False), 7)
    workspace_file.save(w, tmp_path / "a.cycleswap")
    assert workspace_file.load(tmp_path / "a.cycleswap").leakage == w.leakage


def test_a_fix_for_a_column_that_is_gone_does_nothing():
    w = catalog.lecture()
    fixes = (Fix("drop", "gone"), Fix("strip", "price", (Phrase("5"),)))
    assert tables.table_of(replace_at(w, "leakage.fixes", fixes), silent) is tables.table_of(w, silent)


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        ("Sold as seen. SOLD.", "Sold as seen.", ["SOLD."]),
        ("Only $65, was $80 new", "Only $#, was $# new", ["65", "80"]),
        ("很好。已存档。便宜。", "很好。便宜。", ["已存档。"]),
        ("Same", "Same", []),
    ],
)
def test_a_preview_marks_only_what_changes(before, after, marked):
    assert [before[start:end] for start, end in changed_spans(before, after)] == marked


def test_a_fix_that_would_undo_a_split_says_so_and_has_no_button(workspace, reviews):
    w = workspace(reviews | {"number": reviews["y"] * 2}, others=("number",), time="number")
    panel = studies.finished("leakage/findings", replace_at(w, "split.by", "time"), silent)
    assert (panel.finding.candidate.fix.action, panel.fix) == ("drop", "")
    assert "undo the split by “number”" in panel.change


def test_time_and_groups_that_cannot_both_be_kept_apart_say_why(workspace, reviews):
    days = np.datetime64("2020-01-01") + np.arange(len(reviews["y"]))
    shops = ["first"] * (len(days) - 10) + ["second"] * 10
    w = workspace(reviews | {"day": days, "shop": shops}, group="shop", time="day")
    with pytest.raises(UserError, match="cannot separate the rows by both time and group"):
        fits.folds(replace_at(w, "split", Split("time", new_groups=True)), silent)
