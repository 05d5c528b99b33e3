"""Compare on an opened table: the chosen alpha, remedies in one click, and the search."""

import dataclasses

import numpy as np
import pytest
from tables import adverts, table

from cycleswap_gui.content import catalog
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import comparison
from cycleswap_gui.studies.models import compare
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.edits import untuned


def test_alpha_is_shown_as_chosen_and_can_be_fixed_and_seen_to_fail(app, rng):
    texts, _ = adverts(300)
    app.set(table(texts, rng.normal(100, 10, 300)))
    app.go("Models", "Compare")
    app.click_bar("Bag of words")
    assert app.view.panel.alpha.endswith("chosen on the training rows") and not app.view.panel.headline.effect
    app.click("choose_alpha")
    assert app.find("alpha").value() == 1 and not app.view.panel.alpha
    assert app.headline.endswith("That loss is more than luck.")


def test_a_skewed_target_is_the_headline_until_its_remedy_is_clicked(app):
    texts, level = adverts(1000)
    app.set(table(texts, (100 * np.exp(1.5 * level)).round()))
    app.go("Models", "Compare")
    assert app.headline.startswith("“y” is skewed") and "of the squared error" in app.headline
    app.click("log_target_and_mae")
    assert (app.find("target_scale").currentText(), app.find("measure").currentText()) == (
        "Log",
        "MAE",
    )
    assert app.headline.endswith("That is more than luck.")
    app.undo()
    assert app.headline.startswith("“y” is skewed")


@pytest.mark.slow
def test_folds_give_a_small_class_enough_test_rows(app):
    texts, level = adverts(300)
    app.set(table(texts, np.where(level >= np.sort(level)[-10], "fraud", "ok")))
    app.go("Models", "Compare")
    assert "a score needs 5" in app.headline and set(app.bars().values()) == {"too few test rows"}
    app.click("test_on_all_rows")
    assert app.bars()["Baseline"] == "0.967"


def test_the_search_adds_an_ordinary_recipe_in_one_step_of_undo(app):
    app.set(before := table(*adverts()))
    app.go("Models", "Compare")
    app.click("find_the_best_recipe")
    assert list(app.bars())[-1] == app.find("selected_model").text() == "Best found"
    assert any(
        "models on the training rows" in each.text()
        for each in app.view.top.findChildren(type(app.view.note))
    )
    app.undo()
    assert app.w == before


def test_one_huge_error_does_not_round_the_small_ones_away():
    w = catalog.lecture()
    found = comparison.compare(w, silent)
    errors = (1096.3, 912.595, 0.797, 0.0123)
    models = (
        dataclasses.replace(m, scores=m.scores | {"rmse": e})
        for m, e in zip(found.models, errors, strict=False)
    )
    grid = comparison.scores_grid(w, comparison.Comparison(tuple(models), ()))
    assert [row[2] for row in grid.rows] == ["1,096", "913", "0.797", "0.012"]


def test_the_footer_has_one_note_and_the_rest_is_a_click_away(app):
    texts, level = adverts(300)
    app.set(table(texts, (100 * np.exp(1.5 * level)).round()))
    app.window.resize(1366, 700)
    note = app.go("Models", "Compare").note
    assert app.headline.startswith("“y” is skewed")
    assert "the error (RMSE)" in note.text() and "Each model learns" not in note.text()
    app.click("more_notes")
    assert note.text() == app.view.panel.note and "Each model learns" in note.text()
    app.click("fewer_notes")
    assert note.text() == app.view.panel.main_note

    note.setText(wording.clipped(app.view.panel.note * 2, compare.LONGEST_MAIN_NOTE))
    assert note.heightForWidth(note.width()) < 2.5 * note.fontMetrics().lineSpacing()


def test_the_headline_quotes_the_baselines_bar_and_never_the_shuffled_score(app, rng):
    texts, _ = adverts(600)
    w = untuned(table(texts, np.where(rng.random(600) < 0.4, "yes", "no")))
    app.set(replace_at(w, "metric", "f1"))
    app.go("Models", "Compare")
    app.click_bar("Bag of words")
    compared = comparison.compare(app.w, silent)
    model = comparison.selected_in(app.w, compared)
    assert comparison.judgement(app.w, compared, model, silent).against == "shuffled"
    assert f"from {compared.models[0].scores['f1']:.3f} to" in app.headline
    assert not app.view.panel.headline.effect
