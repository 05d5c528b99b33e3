import pytest
from driver import LEFT
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from cycleswap_gui.content import catalog
from cycleswap_gui.workspace import replace_at


def visit(app, dataset, rows, view):
    app.go("Explore", view)
    app.set(replace_at(catalog.card(dataset).preset, "source.rows", rows))


def marked(passages):
    return {passage.text[start:end].lower() for passage in passages for start, end, _ in passage.highlights}


def test_words_of_any_two_groups_lead_to_their_texts(app):
    visit(app, "hotels", 2000, "Words")
    app.pick("compare_by", "traveller")
    app.pick("this_group", "family")
    app.pick("against", "business")
    app.pick("rank_words_by", "Summed TF-IDF")
    assert app.bars()["kids"].startswith("+") and app.bars()["conference"].startswith("−")
    app.click_bar("conference")
    assert marked(app.cards[1].figure.passages) == {"conference"}
    app.type("words_to_leave_out", "kids")
    assert "kids" not in app.bars()
    app.click("show_as_a_table")
    app.click_row(1, 0)
    assert marked(app.cards[1].figure.passages) == {app.rows(0)[1][0]}
    app.type("find_a_word", "hot water")
    app.click("read_its_texts")
    assert marked(app.evidence()) == {"hot water"}


def test_a_topic_is_named_read_and_sent_to_features(app):
    visit(app, "hotels", 2000, "Topics")
    app.enter("topics", 9)
    lowest = list(app.bars())[-1]
    app.click_bar(lowest)
    app.type("name_the_selected_topic", "Bills <b>")
    assert list(app.bars())[-1] == "Bills <b>" and "low for “Bills <b>”" in app.headline
    assert "refund" in marked(app.cards[2].figure.passages)
    app.undo()
    assert list(app.bars())[-1] == lowest
    app.click("send_to_features")
    assert (app.view.id, app.w.draft.topics) == ("features/build", 9)
    assert sum(header.startswith("topic ") for header in app.cards[1].figure.headers) == 9


def test_aspects_are_edited_split_and_swapped_for_a_preset(app):
    visit(app, "hotels", 3000, "Aspects")
    app.click("new_aspect")
    app.type("its_words", "refund, deposit")
    app.type("selected_aspect", "billing")
    assert app.headline.startswith("“billing” is clearly different") and len(app.bars()) == 10
    assert marked(app.cards[2].figure.passages) == {"refund", "deposit"}
    app.click("remove")
    assert "billing" not in app.bars()
    app.click_bar("view")
    assert app.find("its_words").toPlainText() == "view" and app.headline.startswith("“view” is ")
    app.pick("split_by", "traveller")
    app.click_row(0, 2)
    assert all(f"traveller: {app.rows(2)[0][0]}" in passage.caption for passage in app.evidence())
    assert marked(app.evidence()) == {"view"}
    app.pick("word_lists", "Bicycles")
    assert "rust" in app.bars()


def test_removing_every_aspect_says_what_to_do(app):
    app.go("Explore", "Aspects")
    for _ in app.bars():
        app.click("remove")
    assert "add an aspect" in app.notice
    app.click("new_aspect")
    app.type("its_words", "rust")
    assert list(app.bars()) == ["rust"]


def test_the_correction_holds_until_the_coast_hides_its_strikes(app):
    visit(app, "wire", 6000, "Measure")
    assert app.bars()["True effect"] == "+4.0" and "Corrected, it is" in app.headline and not app.notice
    slider = app.find("coast_papers_hide_strikes")
    for _ in range(10):
        QTest.keyClick(slider, Qt.Key.Key_Right)
    app.settle()
    assert "not reliable" in app.notice and "false negative rate is" in app.notice
    app.enter("labelled_sample", 100)
    assert app.bars()["Corrected: 100% labelled"] == app.bars()["Label"]
    assert "Corrected with 100% of the labels" in app.headline
    app.tick("in_the_group", "inland")
    assert app.bars()["True effect"] == "−4.0"
    app.click("show_more_figures")
    app.click_row(0, 1)
    assert app.evidence()[0].caption.startswith("strike story: strike")


def test_places_can_be_the_group(app):
    visit(app, "wire", 3000, "Measure")
    app.pick("group_column", "places")
    first, second = (label for _, label in app.find("in_the_group").options[:2])
    app.tick("in_the_group", first)
    assert app.find("in_the_group").value == (first,)
    app.tick("in_the_group", second)
    assert f"{first} and {second}"[:20] in app.headline and "True effect" not in app.bars()


def test_a_year_leads_to_its_stories_and_a_series_can_be_typed(app):
    visit(app, "wire", 8000, "Measure")
    app.pick("show", "The share over time")
    assert app.headline.startswith("When “inflation” is 1 higher")
    chart, label = app.cards[0].drawer, app.cards[0].figure.series[0]
    peak = label.y.argmax()
    at = chart.mapFromScene(chart.box.mapViewToScene(QPointF(label.x[peak], label.y[peak])))
    QTest.mouseClick(chart.viewport(), LEFT, pos=at)
    app.settle()
    assert len(app.evidence()) == len(label.evidence[peak].rows)
    app.type("or_type_a_series", "1990, 5\n1991, x")
    assert "Line 2" in app.notice and len(app.cards) == 1
    app.type("or_type_a_series", "1990, 5\n1991, 3\n1992, 4")
    assert list(app.cards[1].figure.series[0].x) == [5, 3, 4]


@pytest.mark.slow
@pytest.mark.parametrize("dataset", catalog.NAMES)
def test_the_explore_tab_draws_on_the_smallest_built_in_data(app, dataset):
    visit(app, dataset, 60 if dataset in ("wire", "applications") else 20, "Words")
    for view in ("words", "topics", "aspects", "measure"):
        app.window.go(f"explore/{view}")  # as a lesson does, since a few rows may have no groups to measure
        app.settle()
        assert app.view.panel and (app.cards or app.notice)
