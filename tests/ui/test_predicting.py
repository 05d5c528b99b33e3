"""Typed texts, new rows and mistakes, through the window."""

import csv
import gc

import numpy as np
import pytest
from driver import CTRL, LEFT
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from tables import adverts, table

from cycleswap_gui import studies
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Recipe, replace_at


def test_typed_words_show_their_effects_and_an_unfamiliar_text_loses_its_range(app):
    app.go("Lexicon", "Predict from it")
    app.type("your_text", "Project bike.")
    app.click_bar("Bag of words")
    assert "worth about $" in app.headline and "9 times in 10" in app.headline
    assert app.cards[0].figure.bars[4].whiskers and not app.cards[0].figure.bars[5].whiskers
    effects = {cursor.selectedText(): effect for cursor, effect in app.view.box.effects}
    assert effects["Project"] == app.bars(1)["“project”"] and effects["Project"].startswith("−$")
    gc.collect()  # the box must keep its document and its layout alive
    app.type("your_text", "Cracked frame")
    assert (
        "words that this model has never seen: “cracked”" in app.headline
        and not app.cards[0].figure.bars[4].whiskers
    )
    assert [bool(bar.whiskers) for bar in app.cards[0].figure.bars] == [True] * 4 + [False] * 2
    assert [tone for start, _, tone, *_ in app.view.panel.words if start == 0] == ["unseen"]


def test_new_rows_are_opened_pasted_explained_saved_and_undone(app, tmp_path):
    app.go("Models", "Predict new rows")
    assert "“description”" in app.headline and not app.find("save_predictions").isEnabled()
    (tmp_path / "short.csv").write_text("description,shop\nLike new.,1\n")
    app.click("open_new_rows")
    app.choose_file(tmp_path / "short.csv")
    assert "no column “guide price”" in app.notice
    QApplication.clipboard().setText(
        "description\tguide price\tseller\nLike new.\t500\tshop\nProject bike, wobbly\t300\tprivate"
    )
    app.press(Qt.Key.Key_V, CTRL)
    assert "2 new rows" in app.headline and "1 row is different from" in app.headline and not app.notice
    app.click_row(1, card=0)
    assert app.headline.startswith("Row 3: The text has words that") and "unknown words" in app.rows(0)[1][-1]
    (passage,) = app.cards[1].figure.passages
    assert {(passage.text[a:b], tone) for a, b, tone in passage.highlights} >= {
        ("Project", "down"),
        ("wobbly", "unseen"),
    }
    app.click("save_predictions")
    app.choose_file(tmp_path / "out.csv")
    saved = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert float(saved[1]["prediction"]) == pytest.approx(app.cards[2].figure.bars[-1].value)
    app.undo()
    assert app.w.new_rows.name == "short.csv"
    app.click("remove_new_rows")
    assert not app.cards


def test_a_cell_of_the_confusion_matrix_leads_to_its_texts_and_no_row_is_left_out_for_its_error(app):
    texts, y = adverts(240)
    w = table(texts, np.where(y > 0, "high", "low").tolist())
    app.set(replace_at(w, "recipes", (Recipe("Base"), Recipe("Words", counts=True))))
    tested = studies.fits.tested(app.w, app.w.recipes[1], silent)
    actual, said = tested.problem.y[tested.rows], tested.predicted.argmax(axis=1)
    app.go("Models", "Inside a model")
    app.window.document.look(detail="confusion_matrix")
    app.settle()
    chart = app.cards[0].drawer
    QTest.mouseClick(chart, LEFT, pos=chart.cell(1, 0).center().toPoint())
    app.settle()
    assert {each.text for each in app.evidence()} == {
        texts[row] for row in tested.rows[(actual == 1) & (said == 0)]
    }
    QTest.keyClick(chart, Qt.Key.Key_Up)
    QTest.keyClick(chart, Qt.Key.Key_Return)
    app.settle()
    assert len(app.evidence()) == ((actual == 0) & (said == 0)).sum()
    assert not any(passage.link for passage in app.evidence())

    app.window.document.look(detail="worst_predictions")
    app.settle()
    worst, first = (tested.predicted.max(axis=1) * (actual != said)).argmax(), app.cards[0].figure.passages[0]
    assert first.text == texts[tested.rows[worst]] and f"{tested.predicted[worst].max():.0%}" in first.caption
    assert "up" in {tone for *_, tone in first.highlights} and first.notes
    assert "Leave this row out" not in app.cards[0].drawer.toPlainText()


def test_inside_a_model_opens_on_a_model_that_has_something_to_show():
    texts, y = adverts(200)
    recipes = (
        Recipe("Base"),
        Recipe("Length", length=True),
        Recipe("Forest", counts=True, learner="forest", trees=20),
    )
    w = replace_at(table(texts, y), "recipes", recipes)
    assert studies.comparison.chosen(w, silent).recipe.name == "Forest"
    assert "“Length”" in studies.finished("models/inside_a_model", w, silent).figures[0][0].title
    assert (
        "no coefficients"
        in studies.finished("models/inside_a_model", replace_at(w, "looking.model", 2), silent).headline
    )
