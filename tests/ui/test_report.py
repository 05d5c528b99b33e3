import io

import pypdf
from driver import CTRL, LEFT
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from cycleswap_gui.content import lessons
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.report.paper import Paper, Paragraph
from cycleswap_gui.ui.widgets import pages
from cycleswap_gui.workspace import Recipe, replace_at


def fill_in(app, heading, comment=""):
    app.type("Heading", heading)
    app.type("Your comment", comment)
    app.click("Add")


def add(app, heading, comment=""):
    app.click("Add to the report")
    fill_in(app, heading, comment)


def select(app, row):
    parts = app.find("Parts of the report")
    QTest.mouseClick(parts.viewport(), LEFT, pos=parts.visualItemRect(parts.item(row)).center())
    app.settle()


def headings(app):
    return [section.heading for section in app.w.report.sections]


def test_sections_are_added_arranged_and_undone(app):
    app.go("Models", "Compare")
    add(app, "Chart", "Words win.")
    app.cards[1].customContextMenuRequested.emit(QPoint(5, 5))
    menu = app.cards[1].findChild(QMenu)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[-1]).center())
    app.settle()
    fill_in(app, "Scores")
    assert [section.origin.figures for section in app.w.report.sections] == [("chart",), ("scores",)]
    app.press(Qt.Key.Key_R, CTRL)
    app.click("Cancel")
    app.go("Report", "Preview")
    assert "2 sections" in app.headline and app.view.page_view.verticalScrollBar().value() > 0
    app.click("Up")
    app.click("Add a section of text")
    app.type("Heading", "Advice")
    assert headings(app) == ["Scores", "Chart", "Advice"]
    select(app, 3)
    assert app.find("Your comment").toPlainText() == "Words win."
    app.click("Remove")
    assert headings(app) == ["Scores", "Advice"]
    app.undo()
    assert app.w.report.sections[1].comment == "Words win."


def test_a_section_is_updated_only_when_asked_and_keeps_its_words(app):
    app.go("Models", "Compare")
    add(app, "First", "Mine")
    add(app, "Second")
    old = app.w.report.sections
    app.set(replace_at(app.w, "split.seed", 5))
    app.go("Report", "Preview")
    assert "sections 1 and 2" in app.notice and app.w.report.sections == old
    app.click("Update this section")
    assert "section 1." in app.notice
    app.click("Update the figures")
    first = app.w.report.sections[0]
    assert app.notice == "" and first.figures != old[0].figures
    assert (first.heading, first.comment) == ("First", "Mine")


def test_a_figure_that_is_added_before_the_scan_ends_has_its_leak_mark(app):
    app.go("Models", "Compare")
    w = replace_at(replace_at(app.w, "source.seed", 99), "roles.archived", "")
    w = replace(
        replace_at(w, "roles.text", "archived_text"), recipes=(w.recipes[0], Recipe("Words", counts=True))
    )
    app.window.document.edit("", w)
    add(app, "Early")
    (section,) = app.w.report.sections
    assert "Words (leaks)" in [each.text for each in section.figures[0].captions]
    assert "leaks" in section.warning and "Still checking" not in section.headline


def test_neither_the_hidden_truth_nor_a_covered_result_can_be_added(app):
    app.set(replace(app.w, reveal=True))
    app.click("Add to the report")
    assert "hidden truth" in app.window.alert.label.text()
    lesson = lessons.shipped("core")
    app.window.guide.start(lesson)
    app.settle()
    while not app.view.covered:
        app.press(Qt.Key.Key_PageDown)
    app.press(Qt.Key.Key_R, CTRL)
    assert "covered" in app.window.alert.label.text() and QApplication.activeModalWidget() is None


def test_a_lessons_figure_joins_the_own_work_and_stays_behind_for_other_data(app):
    step = 'title = "T"\n[[step]]\ntitle = "S"\nview = "Models/Compare"'
    app.window.guide.start(lessons.parse(step.encode(), "mine"))
    app.settle()
    add(app, "From the lesson")
    app.window.guide.leave()
    assert headings(app) == ["From the lesson"]
    app.window.files.open_dataset("trap")
    assert headings(app) == [] and app.window.document.state.unsaved[0].workspace.report.sections


def test_no_heading_ends_a_page_and_no_paragraph_is_lost(dressed):
    blocks = []
    for n in range(40):
        blocks += [Paragraph("heading", f"Heading{n}"), Paragraph("own", "line\n" * (n % 7) + f"End{n}.")]
    pdf = pypdf.PdfReader(io.BytesIO(pages.as_pdf(Paper("T", blocks), "Inter", silent)))
    words = [page.extract_text().split() for page in pdf.pages]
    assert len(words) > 3
    for n in range(40):
        (page,) = (page for page in words if f"Heading{n}" in page)
        assert page[-1] != f"Heading{n}" and any(f"End{n}." in page for page in words)
