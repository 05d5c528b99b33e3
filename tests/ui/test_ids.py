"""Words on screen can change. What a lesson or a saved answer names cannot."""

import json
from itertools import chain
from pathlib import Path

import pytest

from cycleswap_gui import assets, studies
from cycleswap_gui.content import catalog, lessons, views
from cycleswap_gui.content.choices import details_of
from cycleswap_gui.panel import Grid, labels, spreadsheet
from cycleswap_gui.panel.wording import Cell
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.teaching.lesson import outcome
from cycleswap_gui.ui.lessons.ring import pointed
from cycleswap_gui.workspace import Recipe, replace_at

RELEASED = json.loads((Path(__file__).parents[1] / "files" / "names-0.1.json").read_text("utf-8"))


@pytest.fixture
def reworded(monkeypatch):
    other = {
        part: {id: f"~{words}~ now" for id, words in each.items()}
        for part, each in labels.catalogue().items()
    }
    monkeypatch.setattr(labels, "catalogue", lambda: other)


def test_every_released_name_is_still_an_id():
    assert {views.id_of(name) for name in RELEASED["views"]} <= set(views.IDS)
    for part in ("details", "controls", "figures"):
        assert set(RELEASED[part]) <= set(labels.catalogue()[part])
    for name, steps in RELEASED["answers"].items():
        (lesson,) = (each for each in map(lessons.shipped, lessons.SHIPPED) if each.id == name)
        assert (
            steps.items()
            <= {step.id: [choice.id for choice in step.choices] for step in lesson.steps}.items()
        )


@pytest.mark.parametrize("name", ["core", "applications"])
def test_a_lesson_says_the_same_after_every_label_is_reworded(name, request):
    lesson = lessons.shipped(name)
    steps = [step for step in lesson.steps if "{bar" in repr(step) or "{cell" in repr(step)]

    def said():
        results = [outcome(step, lessons.workspace_for(lesson, step), silent) for step in steps]
        return [(each.right, each.headline, each.explanation) for each in results]

    before = said()
    request.getfixturevalue("reworded")
    assert steps and before == said()


def test_a_lesson_finds_its_view_detail_and_control_after_they_are_reworded(reworded, launch):
    app = launch()
    step = 'view = "Models/Inside a model"\npoint = "Detail"\nset.looking.detail = "What it leans on"'
    app.window.guide.start(lessons.parse(f'title = "T"\n[[step]]\ntitle = "S"\n{step}'.encode(), "mine"))
    app.settle()
    assert app.window.tabs.view_bar.tabText(1) == "~Inside a model~ now" and app.headline.startswith(
        "The most important feature"
    )
    assert pointed(app.view, "Detail") is app.find("detail")
    assert app.find("detail").accessibleName() == "~Detail~ now"
    assert pointed(app.view, "figure importance") is pointed(app.view, "figure 1") is app.cards[0]


def test_a_saved_answer_survives_new_words_for_its_lesson_step_and_choice(app):
    source = assets.resource("lessons/quiz.toml").read_text("utf-8")
    app.window.guide.start(lessons.parse(source.encode(), "quiz"))
    app.settle()
    app.click("bag_of_words", app.window.guide.panel)
    app.click("submit_my_answer")
    source = source.replace('title = "', 'title = "New: ')
    source = source.replace('text = "Bag of words"', 'id = "Bag of words", text = "Word counts"')
    app.window.guide.start(lessons.parse(source.encode(), "quiz"))
    app.settle()
    assert [each.text for each in app.window.guide.panel.options if each.radio.isChecked()] == ["Word counts"]
    assert len(app.w.answers) == 1


@pytest.mark.slow
@pytest.mark.parametrize("dataset", ["cycleswap", "wire"])
def test_every_figure_has_its_own_id_and_every_number_cell_its_value(dataset):
    w = replace_at(replace_at(catalog.card(dataset).preset, "source.rows", 400), "draft", Recipe(tfidf=True))
    asked = [(id, w) for id in views.IDS]
    asked += [("models/inside_a_model", replace_at(w, "looking.detail", id)) for id in details_of(w)]
    for id, each in asked:
        panel = studies.finished(id, each, silent)
        figures = list(chain(*panel.figures))
        assert len({figure.id for figure in figures} - {""}) == len(figures), id
        for grid in (figure for figure in figures if isinstance(figure, Grid)):
            cells = [row[n] for row in grid.rows[:20] for n in grid.numeric]
            assert all(isinstance(cell, Cell) for cell in cells if any(map(str.isdigit, cell))), (id, grid.id)
            assert "−" not in "".join(
                spreadsheet.as_csv(Grid("", ("n",), [[cell]])).decode()
                for cell in cells
                if getattr(cell, "unit", 0) == ""
            )
