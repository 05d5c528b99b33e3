"""Views with parts, folded figures, the welcome, and each tab's next step."""

import pytest
from driver import CTRL
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QRadioButton, QTabBar

from cycleswap_gui import studies
from cycleswap_gui.content import catalog, lessons, views
from cycleswap_gui.panel import Bar, Bars
from cycleswap_gui.progress import silent
from cycleswap_gui.ui.lessons.ring import pointed
from cycleswap_gui.ui.widgets.controls import Ticks
from cycleswap_gui.workspace import replace_at


def start(app, *steps):
    text = 'title = "T"\n' + "".join(f'[[step]]\ntitle = "{n}"\n{step}\n' for n, step in enumerate(steps))
    app.window.guide.start(lessons.parse(text.encode(), "mine"))
    app.settle()


def ids(app):
    return [card.figure.id for card in app.cards]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tab", "view", "there", "back"),
    [
        ("Lexicon", "Word ratings", "All rated words", "Words with no rating"),
        ("Lexicon", "Compare scorers", "Hard cases", "This table"),
        ("Features", "Build", "Edit the flags…", "Close the flags"),
        ("Features", "Words to numbers", "All training texts", "A text that you type"),
        ("Models", "Predict", "A table of new rows", "A text that you type"),
    ],
)
def test_a_click_shows_the_other_part_and_is_not_work(app, tab, view, there, back):
    app.set(replace_at(app.w, "source.rows", 200))
    before, (first, second) = app.w, views.parts(views.VIEW_OF[app.go(tab, view).id])
    for control, id in ((there, second), (back, first)):
        app.click(control)
        assert (app.view.id, app.headline) == (id, studies.finished(id, app.w, silent).headline)
    assert app.w == before


def test_there_are_at_most_22_views_and_each_id_is_in_one():
    assert len(views.VIEWS) <= 22 and len(views.IDS) == sum(len(views.parts(each)) for each in views.VIEWS)


def test_the_threshold_is_offered_only_for_two_classes(app):
    app.go("Models", "Tuning")
    assert not any(radio.isVisible() for radio in app.view.findChildren(QRadioButton))
    app.set(replace_at(catalog.card("wire").preset, "source.rows", 400))
    app.choose_part("part_threshold")
    assert ids(app)[0] == "costs" and app.find("threshold").value() == app.view.panel.threshold
    app.undo()
    assert app.view.id == "models/tuning" and app.cards


def test_a_model_opens_on_bars_that_say_what_its_sentences_say(app):
    app.go("Models", "Inside a model")
    bars = app.bars()
    assert ids(app) == ["effects"] and (bars["project"], bars["“guide price” is $100 higher"]) == (
        "−$85",
        "+$95",
    )
    app.click("show_more_figures")
    for (*_, sentence), text in zip(app.rows(0), bars.values(), strict=True):
        assert f"{text.strip('+−? ')} {'higher' if '+' in text else 'lower'}" in sentence
        assert ("luck" in sentence) == ("?" in text)


def test_archived_text_is_one_of_the_ways_to_break_the_rules(app):
    app.press(Qt.Key.Key_5, Qt.KeyboardModifier.ControlModifier)
    assert ids(app) == ["scores", "live", "archived"]
    combo = app.find("break_it_with")
    app.pick("break_it_with", combo.itemText(3))
    assert ids(app) == ["scores", "sizes"] and app.w.looking.leakage.sin == combo.value == "alpha"
    app.pick("break_it_with", "Archived text")
    assert ids(app) == ["scores", "live", "archived"]


def test_a_search_shows_the_lexicon_and_keeps_every_letter(app):
    app.go("Lexicon", "Word ratings")
    app.type("search_the_lexicon", "great")
    assert app.rows(0)[0][:2] == ["great", "+3.1"] and app.find("all_rated_words").isChecked()


def test_the_flags_editor_opens_when_there_are_no_flags_and_closes_with_them(app):
    app.set(replace_at(replace_at(app.w, "draft.flags", ()), "draft.keywords", False))
    app.go("Features", "Build")
    app.click("keyword_flags")
    assert app.find("new_flag") and app.w.draft.keywords
    app.click("keyword_flags")
    assert app.view.id == "features/build" and not app.w.draft.keywords


def test_a_step_selects_its_part_and_finds_only_that_parts_controls(app):
    start(app, 'view = "Features/Words kept"\nfigure = "kept"', 'view = "Features/Words to numbers"')
    assert ids(app) == ["kept"] and pointed(app.view, "min_df") and not pointed(app.view, "your_text")
    app.choose_part("part_follow_a_text")
    assert ids(app) == ["steps", "weights"]  # the step's one figure stays with its own part
    app.choose_part("part_words_kept")
    assert ids(app) == ["kept"]
    app.window.guide.go(1)
    app.settle()
    assert app.view.id == "features/follow_a_text" and pointed(app.view, "your_text")


def test_folded_figures_come_on_request_and_keep_their_numbers_in_a_lesson(app):
    app.go("Lexicon", "Try a text")
    assert ids(app) == ["sum", "story", "notes"]
    app.click("show_more_figures")
    assert ids(app) == ["sum", "curve", "story", "notes", "sentences"]
    app.click("show_fewer_figures")
    assert len(ids(app)) == 3
    start(app, 'view = "Lexicon/Try a text"\npoint = "figure 5"')
    assert pointed(app.view, "figure 5").figure.id == "sentences"


def test_the_welcome_outlasts_stray_clicks_and_offers_three_ways_in(app):
    welcome = app.window.welcome
    app.menu("Help", "Where to start")
    app.enter("seed", 7)
    app.go("Features", "Build")
    app.click("see_the_lecture_s_chart")
    app.answer("Do not save")
    assert app.view.id == "models/compare" and app.w.source == catalog.lecture().source
    app.click("open_my_table")
    app.window.findChild(QFileDialog).reject()
    assert welcome.isVisible()
    app.click("describe_a_bike")
    assert app.view.id == "lexicon/describe_this_bike" and not welcome.isVisible()
    assert app.w.game.writing and app.window.focusWidget() is app.find("your_text")
    app.menu("Help", "Where to start")
    assert welcome.purpose.isVisible()
    app.click("follow_the_lesson")
    assert app.window.guide.session.lesson == lessons.shipped("core")
    assert not welcome.isVisible() and not app.window.tabs.next.isVisible()


def test_the_next_steps_lead_through_every_tab(app):
    app.set(replace_at(app.w, "source.rows", 200))
    tabs, seen = app.window.tabs, [0]
    while tabs.next.isVisible():
        app.click(tabs.next.property("id"))
        seen.append(tabs.bar.currentIndex())
    assert seen == list(range(len(views.TABS)))


def test_a_lesson_can_name_each_view_as_the_screen_does():
    for view in views.VIEWS:
        written = "/".join(map(views.title, view.split("/")))
        assert views.VIEW_OF[views.id_of(written)] == view


def test_an_opened_table_starts_with_one_of_its_own_texts_and_no_empty_list(app, flats):
    app.open_table(flats)
    assert app.w.typed.text in app.w.source.cells.columns[0]
    assert not [each for each in app.view.findChildren(Ticks) if each.isVisible()]
    app.go("Models", "Predict")
    assert "9 times in 10" in app.headline


def test_a_long_axis_title_stays_inside_its_chart(app):
    title = "Difference from the overall 13.4% (percentage points)"
    app.go("Models", "Compare")
    chart = app.cards[0].drawer
    chart.setFixedWidth(460)
    chart.draw(Bars("", title, (Bar("a long name for the only bar", 1, "1"),)))
    app.settle()
    label = chart.bottom.label.sceneBoundingRect()
    assert label.width() > chart.bottom.width() and label.left() >= 0 and label.right() <= chart.width()


def test_compare_draws_a_word_models_coefficients_and_writes_a_few_as_sentences(app):
    app.go("Models", "Compare")
    assert ids(app) == ["chart", "scores", "effects"] and app.bars(2)["project"] == "−$85"
    assert app.cards[2].figure.title.endswith("(7 of 106 columns)")
    app.click("show_more_figures")
    assert "“project”" in app.rows(3)[0][1]
    app.click_bar("+ Sentiment")
    assert ids(app) == ["chart", "scores", "coefficients"] and not app.view.fold.isVisible()


def test_a_tab_with_one_view_has_no_row_of_view_names(app):
    app.set(replace_at(app.w, "source.rows", 200))
    tabs = app.window.tabs
    app.press(Qt.Key.Key_7, CTRL)
    assert app.view.id == "report/preview" and app.view.isVisible()
    assert not [bar for bar in tabs.findChildren(QTabBar) if bar.isVisible()]
    app.press(Qt.Key.Key_Tab, CTRL)
    assert app.view.id == "data/table" and tabs.view_bar.isVisible()
