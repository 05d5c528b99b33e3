import pytest
from leak_checks import first, ruled, scan, statuses, with_fix
from msgspec.structs import replace

from cycleswap_gui import cache, studies
from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import leak_labels, leakage, tables
from cycleswap_gui.studies.detection import findings
from cycleswap_gui.workspace import Recipe, recipes, replace_at
from cycleswap_gui.workspace.edits import untuned

STATUS = {"SOLD.", "SOLD after a price drop.", "SOLD within a day, several offers."}


@pytest.fixture
def given(workspace):
    """The lecture as an opened table that has only one of its two texts."""

    def make(text, seed=16):
        table = tables.table_of(replace_at(catalog.lecture(), "source.seed", seed), silent)
        names = {"text": text, "y": "price", "book_value": "book_value", "shop": "shop"}
        w = workspace({new: table[old].values for new, old in names.items()}, others=("book_value", "shop"))
        return w, table["description"].values.tolist()

    return make


@pytest.mark.slow
@pytest.mark.parametrize("seed", [16, 0, 1, 2, 3])
def test_the_fix_for_the_status_lines_gives_back_the_live_text(given, seed):
    w, live = given("archived_text", seed)
    found = first(w)
    assert (found.kind, found.verdict, set(found.evidence)) == ("phrase", "leak", STATUS)
    clean = with_fix(w, found)
    assert tables.table_of(clean, silent)["text"].values.tolist() == live
    assert any("Sold as seen." in text for text in live)
    assert all(each.verdict == "review" for each in scan(clean))


@pytest.mark.parametrize(
    ("scaling", "tested", "fixed"), [("powers of ten", 19.6, 40.6), ("standardise", 17.0, 39.4)]
)
def test_the_price_is_the_lectures(given, scaling, tested, fixed):
    w = replace(untuned(given("archived_text")[0]), scaling=scaling)
    bars = leakage.leak_cost.chart(w, first(w).finding, silent)[0].bars
    assert (round(bars[0].value, 1), round(bars[2].value, 1)) == (tested, fixed)
    assert bars[1].value > fixed


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_the_live_text_is_no_leak(given, seed):
    assert [each.message for each in scan(given("description", seed)[0]) if each.verdict == "leak"] == []


def test_a_fix_keeps_the_other_columns_and_their_caches():
    w = catalog.lecture()
    before, after = (tables.table_of(each, silent) for each in (w, with_fix(w, scan(w)[0])))
    changed_ = [old.name for old, new in zip(before.columns, after.columns, strict=True) if old is not new]
    assert changed_ == ["archived_text"]


def test_answers_mark_and_clear_only_the_models_that_they_affect():
    w = catalog.lecture()
    found = {(each.kind, each.column): each for each in scan(w)}

    def marked(w):
        return [leak_labels.leaks(w, recipe) for recipe in (*w.recipes, Recipe(without=("book_value",)))]

    assert marked(w) == [False] * 4 + [True, False]
    assert not any(marked(ruled(w, found["phrase", "archived_text"], False)))
    assert marked(ruled(w, found["column", "book_value"], True)) == [True] * 5 + [False]


def test_recipes_count_as_tried_until_the_test_rows_change():
    w = catalog.lecture()
    assert recipes.tried(recipes.updated(w, 1, replace(w.recipes[1], name="Renamed"))) == 5
    assert recipes.tried(recipes.removed(w, 1)) == 5
    for alpha in range(2, 14):
        w = recipes.updated(w, 3, replace(w.recipes[3], alpha=float(alpha)))
    assert recipes.tried(w) == 17
    assert "17 models" in next(each for each in scan(w) if each.kind == "procedure").message
    assert recipes.tried(replace_at(w, "split.seed", 4)) == 5


def test_the_recruiters_notes_and_the_words_for_gender():
    w = catalog.card("applications").preset
    found = scan(w)
    table, rows = (
        tables.table_of(with_fix(w, found[0]), silent),
        tables.problem_of(w, silent).rows,
    )
    assert found[0].verdict == "leak"
    assert (table["archived_text"].values[rows] == table["statement"].values[rows]).all()
    assert next(each for each in found if each.kind == "proxy").column == "gender"
    fair = replace_at(w, "source.rules", (("proxy", 0.0),))
    assert statuses(fair)["proxy"] == "passed"


def test_fairness_is_checked_on_many_groups_only_if_the_user_asks():
    w = replace_at(catalog.card("hotels").preset, "source.rows", 3000)
    assert w.roles.group == "hotel" and findings.audited(w, silent) is None
    assert findings.audited(replace_at(w, "leakage.audit", "hotel"), silent).name == "hotel"


def test_generated_text_is_too_good_but_no_leak():
    found = scan(catalog.card("trap").preset)
    assert {each.verdict for each in found} == {"review"}
    assert "finds the rule" in next(each for each in found if each.kind == "too_good").message


def test_the_first_finding_has_the_lectures_three_scores():
    panel = studies.finished("leakage/findings", catalog.lecture(), silent)
    assert [bar.text for bar in panel.figures[1][0].bars] == ["19.6", "52.3", "40.6"]


def test_a_new_name_for_a_model_does_no_part_of_the_scan_again():
    w = catalog.lecture()
    first(w)
    known = len(cache.entries)
    renamed = recipes.updated(w, 3, replace(w.recipes[3], name="Renamed"))
    assert (first(renamed).candidate, len(cache.entries)) == (first(w).candidate, known)
