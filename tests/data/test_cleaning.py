"""Rules, single rows, names and the test share, against pandas and scikit-learn."""

import io
import json
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leak_checks import scan
from msgspec.structs import replace
from sklearn.model_selection import train_test_split
from tables import listings, listings_csv

from cycleswap_gui import cli, studies
from cycleswap_gui.content import authoring, catalog, lessons, views
from cycleswap_gui.content.choices import details_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Panel, spreadsheet
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.data import cleaning, opening
from cycleswap_gui.workspace import Recipe, Split, recipes, replace_at, with_format
from cycleswap_gui.workspace.cleaning import with_class_name, with_column_name, with_left_out
from cycleswap_gui.workspace.data import Condition
from cycleswap_gui.workspace.leakage import Fix

W = listings()
CELLS = pd.read_csv(io.StringIO(listings_csv()), dtype=str, keep_default_na=False)
FRAME = CELLS.assign(
    rooms=pd.to_numeric(CELLS.rooms),
    price=pd.to_numeric(CELLS.price.str[1:]),
    listed=pd.to_datetime(CELLS.listed),
)
BANDS = replace(W, roles=replace(W.roles, target="band", task="classes", unit=""))


def ruled(column, comparison, *values, w=W):
    return cleaning.with_checked_rule(w, Condition(column, comparison, values), silent)


def ids(w):
    return tables.table_of(w, silent)["id"].values.astype(int).tolist()


@settings(max_examples=40)
@given(
    st.sampled_from(["<", "<=", ">", ">=", "=", "!="]),
    st.integers(2, 3),
    st.sets(st.integers(2, 201), max_size=5),
)
def test_a_rule_on_numbers_keeps_what_pandas_keeps(comparison, value, lines):
    expected = FRAME.query(f"rooms {'==' if comparison == '=' else comparison} {value}")
    w = with_left_out(ruled("rooms", comparison, str(value)), lines)
    assert ids(w) == [n for n in expected.id.astype(int) if n + 1 not in lines]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (("price", "<", "$1,000"), ~(FRAME.price >= 1000)),
        (("price", "<=", "0.4k"), ~(FRAME.price > 400)),
        (("price", ">", "４００ dollars"), ~(FRAME.price <= 400)),
        (("price", "filled"), FRAME.price.notna()),
        (("rooms", "blank"), FRAME.rooms.isna()),
        (("rooms", "<", "2,5"), FRAME.rooms < 2.5),
        (("listed", "=", "2021"), FRAME.listed.dt.year == 2021),
        (("listed", "<=", "March 2021"), FRAME.listed < "2021-04-01"),
        (("listed", ">", "2021年3月"), FRAME.listed >= "2021-04-01"),
        (("listed", ">=", "26/02/2021"), FRAME.listed >= "2021-02-26"),
        (("listed", "<=", "20210226"), FRAME.listed <= "2021-02-26"),
        (("area", "=", " ZONE1 ", "zone2"), FRAME.area.isin(["Zone1", "Zone2"])),
        (("area", "!=", "zone1"), FRAME.area != "Zone1"),
        (("area", "lacks", "n"), FRAME.area == ""),
        (("title", "contains", "GARD"), FRAME.title.str.contains("Garden")),
        (("title", "contains", " old "), FRAME.title.str.contains("Old")),
        (("title", "contains", "“ a ”"), FRAME.title.str.contains(" A ")),
        (("title", "lacks", ".*"), FRAME.title == FRAME.title),
        (("description", "min words", "30"), FRAME.description.str.split().str.len() >= 30),
    ],
)
def test_values_are_read_as_people_type_them(rule, expected):
    assert ids(ruled(*rule)) == FRAME.id[expected].astype(int).tolist()


def test_a_day_holds_all_its_hours():
    w = opening.open_table(b"text,price,date\n" + b"a flat,1,2021-02-26 18:30\n" * 5, None, silent).workspace
    assert len(tables.table_of(ruled("date", "<=", "2021-02-26", w=w), silent)) == 5


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (("price", "<", "2 * 200"), "is not a number"),
        (("price", "<", "100-200"), "is not a number"),
        (("price", "<", "1.200"), "1.2 or 1200"),
        (("listed", "<", "01/02/2021"), "day/month or month/day"),
        (("listed", "<", "soon"), "is not a date"),
        (("area", "<", "3"), "does not contain numbers"),
        (("area", "=", "Nowhere"), "leave no row"),
        (("missing", "=", "1"), "no column"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(rule, message):
    with pytest.raises(UserError, match=message):
        ruled(*rule)


def test_rows_with_no_target_outlive_a_rule_on_it_and_the_results_own_up_to_the_rule():
    w = with_left_out(
        ruled("rooms", ">", "1", w=ruled("price", "<", "1000")),
        [int(FRAME.query("rooms > 1 and price < 1000").id.iloc[0]) + 1],
    )
    assert tables.table_of(ruled("price", "<", "1000"), silent)["price"].missing().sum() == 8
    said, small = cleaning.account(w, silent), FRAME[~(FRAME.price >= 1000)]
    assert said[:3] == [
        "A rule keeps only rows where “price” is below 1000. It removes 4 rows.",
        f"A rule keeps only rows where “rooms” is above 1. It removes {(~(small.rooms > 1)).sum()} rows (20 blank).",
        "You left out 1 row.",
    ]
    assert (
        "removes test rows too"
        in studies.finished("models/compare", replace(w, recipes=w.recipes[:1]), silent).note
    )
    assert "test rows" not in " ".join(cleaning.account(ruled("rooms", ">", "1"), silent))


def test_every_row_of_the_file_is_in_just_one_bar():
    w = reopened(catalog.lecture(), pd.concat([CELLS[:150], CELLS[:50]])).workspace
    w = with_left_out(ruled("rooms", ">", "1", w=w), range(2, 30))
    w = replace_at(w, "leakage.fixes", (Fix("deduplicate", "description"),))
    (chart,), _, (grid,) = studies.finished("data/left_out", w, silent).figures
    assert sum(bar.value for bar in chart.bars) == 200 and "Removed by a leak fix" in [
        bar.label for bar in chart.bars
    ]
    problem = tables.problem_of(w, silent)
    assert sorted([*(int(row[0]) for row in grid.rows), *problem.table.row_numbers[problem.rows]]) == [
        *range(2, 202)
    ]


@pytest.mark.parametrize("share", [0.1, 0.4])
def test_the_test_share_is_scikit_learns(share):
    w = replace(W, split=Split(test_share=share))
    rows = tables.problem_of(w, silent).rows
    assert (
        fits.folds(w, silent)[0].test.tolist()
        == train_test_split(rows, test_size=share, random_state=3)[1].tolist()
    )
    for by, role in (("time", "listed"), ("group", "id"), ("stratified", "")):
        other = replace(
            BANDS, split=Split(by, test_share=share), roles=replace(BANDS.roles, time=role, group=role)
        )
        assert len(fits.folds(other, silent)[0].test) == pytest.approx(200 * share, abs=1)
    with pytest.raises(UserError, match="2 for the test"):
        fits.folds(replace(W, split=Split(test_share=0.01)), silent)


def test_other_test_rows_start_a_new_count_of_tried_recipes_and_cleaning_does_not():
    w = recipes.removed(W, 1)
    assert recipes.tried(w) == recipes.tried(with_column_name(w, "price", "Rent")) == 5
    assert recipes.tried(with_left_out(w, [2])) == 5
    assert recipes.tried(replace_at(w, "split.test_share", 0.2)) == 4


def test_a_new_name_for_a_class_changes_no_score_and_equal_names_join_classes():
    def classes(w):
        return tables.problem_of(w, silent).classes

    two = with_class_name(
        with_class_name(BANDS, "lo", "cheap", classes(BANDS)), "mid", "cheap", classes(BANDS)
    )
    problem = tables.problem_of(two, silent)
    assert dict(zip(problem.classes, problem.class_sizes, strict=True)) == {
        "hi": (FRAME.band == "hi").sum(),
        "cheap": (FRAME.band != "hi").sum(),
    }
    plain = ruled("band", "!=", "mid", w=BANDS)
    for original in ("hi", "lo"):
        named = with_class_name(plain, original, "yes", classes(plain))
        assert "yes" in classes(named)
        assert tables.problem_of(named, silent).y.tolist() == tables.problem_of(plain, silent).y.tolist()


def test_a_class_that_its_text_names_still_leaks_under_a_new_name():
    cells = CELLS.assign(description=CELLS.description + " " + CELLS.band).to_csv(index=False)
    w = opening.guessed(opening.read(cells.encode(), None, silent).source, silent, "band", "description")
    for old, new in (("lo", "cheap"), ("mid", "usual"), ("hi", "costly")):
        w = with_class_name(w, old, new, ())
    assert "target_in_text" in {each.kind for each in scan(w)}


@pytest.mark.slow
@pytest.mark.parametrize("target", ["price", "band"])
def test_no_view_shows_a_name_that_was_replaced(target):
    cells = (
        CELLS.assign(band="old" + CELLS.band).rename(columns=lambda name: f"old{name}").to_csv(index=False)
    )
    w = opening.guessed(
        opening.read(cells.encode(), None, silent).source, silent, f"old{target}", "olddescription"
    )
    roles = replace(
        w.roles, others=("oldrooms", "oldarea"), more_texts=("oldtitle",), time="oldlisted", group="oldarea"
    )
    w = replace(w, roles=roles, recipes=(Recipe("None"), Recipe("Words", counts=True, length=True)))
    for name in CELLS:
        w = with_column_name(w, f"old{name}", f"new{name}")
    for name in ("lo", "mid", "hi") if target == "band" else ():
        w = with_class_name(w, f"old{name}", f"new{name}", ())
    old, found = [f"old{name}" for name in (*CELLS, *("lo", "mid", "hi") * (target == "band"))], {}
    details = [replace_at(w, "looking.detail", each) for each in details_of(w)]
    for id, each in [
        *((id, w) for id in views.IDS if id != "report/preview"),  # it tells of each renaming
        *(("models/inside_a_model", each) for each in details),
    ]:
        try:
            panel = studies.finished(id, each, silent)
        except UserError as refusal:
            panel = Panel(str(refusal))
        grids = [spreadsheet.as_grid(figure) for figure in chain(*panel.figures)]
        shown = [
            panel.headline,
            panel.note,
            *((grid.title, grid.headers, list(grid.rows[:20])) for grid in grids),
        ]
        found[id, each.looking.detail] = [name for name in old if name in str(shown).lower()]
    assert {key: names for key, names in found.items() if names} == {}


def test_the_cleaning_is_saved_and_the_cells_stay_whole(tmp_path):
    w = with_class_name(with_left_out(ruled("rooms", ">", "1", w=BANDS), [5, 9]), "lo", "便宜", ())
    w = replace_at(with_column_name(w, "band", "Price band"), "split.test_share", 0.3)
    workspace_file.save(w, tmp_path / "w.cycleswap")
    again = workspace_file.load(tmp_path / "w.cycleswap")
    assert replace_at(again, "source.cells", w.source.cells) == w and ids(again) == ids(w)
    assert len(again.source.cells.lines) == 200


def reopened(w, cells):
    return opening.open_table(cells.to_csv(index=False).encode(), None, silent, w)


CORRECTIONS = {
    "rows deleted and counted again": lambda c: c.iloc[9:].assign(id=range(1, 192)),
    "sorted": lambda c: c.sort_values("title"),
    "saved by a spreadsheet": lambda c: c.assign(
        price=c.price.str[1:], listed=FRAME.listed.dt.strftime("%d/%m/%Y")
    ),
    "every text rewritten": lambda c: c.assign(description=c.description.str.upper() + "!").iloc[::-1],
    "a column less and one more": lambda c: c.drop(columns="extra_1").assign(floor=c.rooms).iloc[3:],
}


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_a_corrected_file_keeps_the_set_up_and_finds_its_rows_again(correction):
    w = with_left_out(with_column_name(ruled("price", "<", "1000"), "price", "Rent"), [20, 77, 150])
    w = replace(w, roles=replace(w.roles, others=("rooms",)), recipes=w.recipes[:2], notes="mine")
    w = replace_at(w, "leakage.fixes", (Fix("drop", "band"),))
    cells = CORRECTIONS[correction](CELLS)
    opened = reopened(w, cells)
    new = opened.workspace
    assert opened.lost == () and replace(new, source=w.source) == w
    assert replace(new.source.cleaning, left_out=w.source.cleaning.left_out) == w.source.cleaning
    assert {cells.url.iloc[line - 2] for line in new.source.cleaning.left_out} == set(
        CELLS.url[[18, 75, 148]]
    )


def test_what_a_corrected_file_cannot_keep_is_named():
    w = with_left_out(ruled("rooms", ">", "0"), [9, 20])
    w = replace(w, roles=replace(w.roles, others=("rooms", "area"), time="listed"), split=Split("time"))
    opened = reopened(
        w, CELLS.drop(columns=["rooms", "listed"]).assign(price=CELLS.price.mask(CELLS.id == "8", "$99"))
    )
    new, lost = opened.workspace, " ".join(opened.lost)
    assert (new.roles.others, new.split.by, new.source.cleaning.rules) == (("area",), "random", ())
    assert new.source.cleaning.left_out == (20,)
    assert all(
        part in lost for part in ("“rooms” and “listed”", "“rooms” is above 0", "1 is changed", "test rows")
    )
    assert not reopened(w, CELLS.drop(columns="price")).is_version


def test_of_equal_rows_only_as_many_stay_out_as_were_left_out():
    twice = pd.concat([CELLS, CELLS.iloc[:1]])
    w = with_left_out(reopened(catalog.lecture(), twice).workspace, [202])
    assert reopened(w, twice.drop(index=5)).workspace.source.cleaning.left_out == (201,)
    assert reopened(w, CELLS).workspace.source.cleaning.left_out == ()


def test_a_kind_that_was_chosen_outlives_a_correction_and_one_that_was_guessed_does_not():
    dirty = CELLS.assign(rooms=CELLS.rooms.mask(CELLS.index % 2 == 0, "few"))
    w = with_format(
        reopened(catalog.lecture(), dirty).workspace, list(CELLS).index("extra_1"), kind="category"
    )
    before, after = (tables.table_of(each, silent) for each in (w, reopened(w, CELLS).workspace))
    assert (before["rooms"].kind, after["rooms"].kind, after["extra_1"].kind) == (
        "category",
        "number",
        "category",
    )


@pytest.fixture
def compare(capsys, tmp_path):
    def call(cells, *options, status=0):
        (tmp_path / "t.csv").write_text(cells.to_csv(index=False))
        source = [str(tmp_path / "t.csv"), "--target", "price", "--text", "description"]
        assert cli.run(["compare", *source, "--untuned", "--json", *options]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return call


def test_where_gives_the_score_of_scikit_learns_split_with_the_rules_applied_after_it(compare):
    cells, options = CELLS.rename(columns={"rooms": "rooms <= 4"}), ("--test-share", "0.4", "--text", "title")
    rules = ["price<1,000", "rooms <= 4 >= 2", "TITLE lacks 'tiny'", 'area != ""']
    found = compare(cells, *options, *chain(*(("--where", rule) for rule in rules)))
    kept = (FRAME.price < 1000) & (FRAME.rooms >= 2) & ~FRAME.title.str.contains("Tiny") & (FRAME.area != "")
    sides = train_test_split(FRAME.price.dropna(), test_size=0.4, random_state=3)
    train, test = (prices[kept] for prices in sides)
    assert found["rows"] == kept.sum()
    assert found["models"][0]["rmse"] == pytest.approx(np.sqrt(np.mean((test - train.mean()) ** 2)))
    assert any("removes test rows too" in warning for warning in found["warnings"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--where", "price"], "is not a rule"),
        (["--where", "price <"], "is not a rule"),
        (["--where", "price < €500"], "not in €"),
        (["--where", "cost < 5"], "no column “cost”"),
        (["--where", "area != Zone1 and area != Zone2"], "one --where for each rule"),
        (["--where", "area != 'Zone1' OR rooms>2"], "one --where for each rule"),
        (["--where", "title lacks tiny, title lacks old"], "one --where for each rule"),
        (["--where", "price > 300 & < 500"], "one --where for each rule"),
        (["--where", "price < len('abc')"], "is not a number"),
        (["--test-share", "25"], "such as 0.2"),
        (["--test-share", "nan"], "such as 0.2"),
        (["--test-share", "0.2", "--folds", "3"], "cannot be used with"),
        (["--text", "rooms"], "not text"),
    ],
)
def test_a_bad_option_is_named(compare, options, message):
    assert message in compare(CELLS, *options, status=2)


def test_where_also_cleans_built_in_data(capsys):
    assert cli.run(["compare", "--rows", "100", "--where", "shop = 1", "--json"]) == 0
    shops = tables.table_of(replace_at(catalog.lecture(), "source.rows", 100), silent)["shop"].values
    assert json.loads(capsys.readouterr().out)["rows"] == np.sum(shops == 1)


def test_a_corrected_file_with_new_headers_keeps_the_set_up():
    w = with_left_out(with_column_name(ruled("price", "<", "1000"), "price", "Cost"), [20])
    headers = {"price": "rent", "description": "advert"}
    new = reopened(w, CELLS.rename(columns=headers).iloc[3:]).workspace
    assert replace(new, source=w.source) == w
    assert new.source.cleaning == replace(
        w.source.cleaning, left_out=(17,), names=tuple(sorted(headers.items()))
    )
    assert not reopened(w, CELLS.assign(price=CELLS.rooms).rename(columns=headers)).is_version


def test_where_takes_the_longest_column_name(compare):
    cells = CELLS.assign(**{"area = floor": range(len(CELLS))})
    assert compare(cells, "--where", "area = floor < 150")["rows"] == compare(cells[:150])["rows"]


@pytest.mark.parametrize("rule", ["area != M and area != L", "area lacks and area != L"])
def test_where_takes_a_value_that_looks_like_two_rules(compare, rule):
    cells = CELLS.assign(area=["M and area != L"] * 50 + ["M"] * 150)
    assert compare(cells, "--where", rule)["rows"] == compare(cells[50:])["rows"]


def test_where_keeps_the_spaces_inside_quotes(compare):
    expected = compare(CELLS[~CELLS.title.str.contains(" A ")])["rows"]
    assert compare(CELLS, "--where", 'title lacks " a "')["rows"] == expected < compare(CELLS)["rows"]


def test_a_lessons_steps_follow_a_corrected_file():
    w = with_left_out(ruled("price", "<", "1000"), [20])
    w = authoring.with_steps(w, [authoring.screen(w, "models/compare")])
    new = reopened(w, CELLS.drop(columns="extra_1").iloc[3:, ::-1]).workspace
    shown = lessons.workspace_for(lesson := lessons.own(new), lesson.steps[0], work=new)
    assert shown.source == new.source and shown.source.cleaning.left_out == (17,)


def test_a_samples_size_is_given_before_the_rules():
    w = replace_at(ruled("rooms", ">", "1"), "source.sample", 150)
    assert "150 of the 200" in tables.caveats(tables.problem_of(w, silent))[0]
