"""Meaning in the window."""

from functools import cache

from cycleswap_gui.content import pretrained
from cycleswap_gui.engine.meaning import embedding


def test_it_is_added_with_one_click_and_explained_by_sentences(app):
    app.go("Models", "Compare")
    app.click("add_meaning")
    assert float(app.bars()["Meaning"]) < float(app.bars()["+ Keyword flags"])
    assert len(app.rows(2)) == 3 and "no names" in app.rows(2)[0][-1]
    app.go("Models", "Inside a model")
    app.tick("detail", "Strongest sentences")
    assert list(app.bars())[-1] == "Project bike." and "Project bike." in app.headline
    app.click_bar("Project bike.")
    assert all("Project bike." in each.text for each in app.evidence())


def test_build_and_follow_a_text_show_the_nearest_texts(app):
    app.go("Features", "Build")
    app.click("meaning")
    assert "average of its sentences" in app.view.note.text() and app.cards[2].figure.id == "nearest"
    app.go("Features", "Follow a text")
    app.type("your_text", "Project bike. Brand new tyres.")
    assert "most similar meaning" in app.headline and "Project bike." in app.cards[1].figure.passages[0].text
    assert [text[0] for text in app.bars(2).values()] == ["−", "+"]
    app.type("your_text", "Fry the onions.")
    assert "very different meaning" in app.headline
    app.type("your_text", "")
    assert "blank" in app.headline
    app.pick("follow_it_to", "Words (TF-IDF)")
    assert "only zeros" in app.headline


def test_without_the_files_the_rest_works_until_a_folder_is_chosen(app, tmp_path, monkeypatch):
    (folder := tmp_path / "model").mkdir()
    (folder / pretrained.SMALL_WEIGHTS).write_bytes(pretrained.files().weights)
    (folder / pretrained.TOKENISER).write_bytes(pretrained.files().tokeniser)
    monkeypatch.setenv(pretrained.VARIABLE, str(tmp_path))
    monkeypatch.setattr(embedding, "_loaded", cache(embedding._Model))
    monkeypatch.setattr("cycleswap_gui.cache.entries", {})
    app.go("Lexicon", "Hard cases")
    app.click("add_meaning_to_the_scorers")
    assert "VADER" in app.bars() and "Meaning" not in app.bars() and not app.notice
    app.go("Models", "Compare")
    app.click("add_meaning")
    assert "File > Find the model for Meaning" in app.notice and app.bars()["Bag of words"] == "40.6"
    for each in (tmp_path, folder):
        app.menu("File", "Find the model for Meaning…")
        app.choose_file(each)
        assert ("Meaning works" in app.window.banner.label.text()) == (each is folder)
        assert app.window.banner.isVisible()
    assert float(app.bars()["Meaning"]) < 60 and not app.notice
    app.go("Lexicon", "Hard cases")
    assert app.bars()["Meaning"].endswith("of 30")
