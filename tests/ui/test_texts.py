"""Several text columns, and Chinese, through the window."""

from pathlib import Path

import pytest
from driver import id_of, named
from msgspec.structs import replace
from PySide6.QtWidgets import QWidget
from two_texts import two_texts

from cycleswap_gui.content import catalog, views
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import by_id, evidence
from cycleswap_gui.workspace import Flag, Recipe, replace_at

ABOUT_ONE_TEXT = [
    ("Explore", "Words"),
    ("Explore", "Topics"),
    ("Explore", "Aspects"),
    ("Features", "Words kept"),
    ("Features", "Follow a text"),
    ("Features", "Keyword flags"),
    ("Lexicon", "Fit to this data"),
    ("Lexicon", "Other scorers"),
]


def chinese():
    source = workspace_file.load(Path(__file__).parents[1] / "files/format-1-chinese.cycleswap")
    return catalog.for_table(source.source, source.roles)


def test_every_view_copes_and_its_words_lead_to_texts_that_hold_them():
    w = replace(two_texts(120), draft=Recipe(counts=True, flags=(Flag("new", "new"),)))
    w, checked = replace_at(w, "looking.text", "description"), 0
    for view in views.IDS:
        for figure in (each for row in by_id.finished(view, w, silent).figures for each in row):
            proofs = [
                *getattr(figure, "evidence", ()),
                *(bar.evidence for bar in getattr(figure, "bars", ())),
            ]
            for proof in [each for each in proofs if each and each.word][:20]:
                passages = evidence.texts(w, proof, silent).figures[0][0].passages
                if view == "features/follow_a_text" and not passages:
                    continue  # a typed word may be in no training text
                assert passages and passages[0].highlights, (view, proof.title)
                checked += 1
    assert checked > 30


@pytest.mark.slow
def test_one_choice_of_the_text_column_serves_every_view(app):
    app.set(replace_at(two_texts(120), "explore.topics", 3))
    app.go("Models", "Inside a model")
    app.set(replace_at(replace_at(app.w, "looking.detail", "strongest_words"), "looking.model", 3))
    assert "new" in app.bars(1) and "new" not in app.bars(0)
    app.pick("text_column", "description")
    assert "new" in app.bars(0) and "new" not in app.bars(1)
    app.click_bar("new")
    assert all("new brakes" in each.text for each in app.evidence())
    with_the_choice = []
    for id in views.IDS:
        app.window.go(id)
        app.settle()
        if any(id_of(control) == "text_column" and control.isVisible() for control in named(app.view)):
            with_the_choice.append(id)
            assert app.find("text_column").currentText() == "description" and not app.notice, id
    for place in ABOUT_ONE_TEXT:
        assert app.go(*place).id in with_the_choice and "“description”" in app.view.note.text(), place


def test_a_model_can_read_one_of_the_columns(app):
    app.set(replace(two_texts(120), draft=Recipe(length=True)))
    app.go("Features", "Build")
    app.tick("text_columns_to_read", "title")
    app.tick("text_columns_to_read", "description")
    assert app.find("text_columns_to_read").value == ("description",)
    app.click("add_to_the_comparison")
    assert app.w.recipes[-1].name == "Length, without title"


def test_chinese_shows_as_words_until_characters_are_chosen(app):
    app.set(chinese())
    app.go("Features", "Words kept")
    kept = {row[0] for row in app.rows(0)}
    assert {"不错", "卫生间"} <= kept and not {"错的", "生间"} & kept
    app.pick("cut_chinese_into", "Characters and their pairs")
    assert {"错的", "生间"} <= {row[0] for row in app.rows(0)}


def test_aspects_take_their_sentiment_from_the_chinese_lists_or_the_students_own(app):
    app.set(chinese())
    app.go("Explore", "Aspects")
    assert "count of positive words" in app.view.note.text() and len(app.rows(1)[0]) == 4
    app.go("Lexicon", "Other scorers")
    app.pick("words_to_count", "My own two lists")
    app.type("positive_words", "好，不错，干净")
    app.type("negative_words", "差、脏")
    assert "Your lists" in app.headline
    app.go("Explore", "Aspects")
    assert {row[0]: row[2] for row in app.rows(1)}["隔音"].startswith("−")


def test_an_english_table_with_one_text_shows_neither_choice(app):
    app.go("Features", "Words kept")
    shown = {each.accessibleName() for each in app.view.findChildren(QWidget) if each.isVisible()}
    assert "Fewest texts for a word" in shown and not {"Text column", "Cut Chinese into"} & shown
