import io
from collections import Counter

import pypdf
import pytest
from driver import CTRL, LEFT
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from cycleswap_gui.assets import CHINESE_FONTS
from cycleswap_gui.content import lessons
from cycleswap_gui.panel import Bar, Bars
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.report.paper import Paper, Paragraph, printed, sheet
from cycleswap_gui.studies.report.sections import TYPED, outdated
from cycleswap_gui.ui.widgets import pages
from cycleswap_gui.workspace import Recipe, replace_at
from cycleswap_gui.workspace.cleaning import with_rule
from cycleswap_gui.workspace.data import Condition


def fill_in(app, heading, comment=""):
    app.type("section_heading", heading)
    app.type("your_comment", comment)
    app.click("add_it")


def add(app, heading, comment=""):
    app.click("add_to_the_report")
    fill_in(app, heading, comment)


def select(app, row):
    parts = app.find("parts_of_the_report")
    QTest.mouseClick(parts.viewport(), LEFT, pos=parts.visualItemRect(parts.item(row)).center())
    app.settle()


def headings(app):
    return [section.heading for section in app.w.report.sections]


def test_sections_are_added_arranged_and_undone(app):
    app.go("Models", "Compare")
    app.click("add_to_the_report")
    app.click("scores_on_the_test_rows")
    fill_in(app, "Chart", "Words win.")
    app.cards[1].customContextMenuRequested.emit(QPoint(5, 5))
    menu = app.cards[1].findChild(QMenu)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[-1]).center())
    app.settle()
    fill_in(app, "Scores")
    assert [section.origin.figures for section in app.w.report.sections] == [
        ("chart", "effects"),
        ("scores",),
    ]
    app.press(Qt.Key.Key_R, CTRL)
    app.click("discard_section")
    app.go("Report", "Preview")
    assert "2 sections" in app.headline and app.view.page_view.verticalScrollBar().value() > 0
    app.click("section_up")
    app.click("add_a_section_of_text")
    app.type("section_heading", "Advice")
    assert headings(app) == ["Scores", "Chart", "Advice"]
    select(app, 3)
    assert app.find("your_comment").toPlainText() == "Words win."
    app.click("remove")
    assert headings(app) == ["Scores", "Advice"]
    app.undo()
    assert app.w.report.sections[1].comment == "Words win."


def test_a_figure_never_changes_and_a_new_one_can_stand_after_it(app):
    app.go("Models", "Compare")
    add(app, "First", "Mine")
    [old] = app.w.report.sections
    app.set(replace_at(app.w, "split.seed", 5))
    app.go("Report", "Preview")
    assert "section 1." in app.notice
    app.click("update_this_section")
    kept, new = app.w.report.sections
    assert kept == old and app.notice == ""
    assert (new.heading, new.comment) == ("First, after the change", "") and new.figures != old.figures


def test_evidence_from_before_a_fix_stays_and_is_labelled(app):
    for tab, view in (("Leakage", "Findings"), ("Models", "Compare")):
        app.go(tab, view)
        add(app, view, "My comment")
    before = app.w.report.sections
    app.go("Leakage", "Findings")
    app.click("strip_the_phrase")
    app.go("Report", "Preview")
    app.click("update_all")
    assert "Its finding is no longer there" in app.window.banner.label.text()
    assert app.w.report.sections[:2] == before
    assert headings(app) == ["Findings", "Compare", "Compare, after the fix"]
    label = "This was made before the fix: phrases removed from “archived text”."
    assert outdated(app.w, silent) == {0: label, 1: label}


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
    assert "SOLD" in section.headline and "Still checking" not in section.headline


def test_neither_the_hidden_truth_nor_a_covered_result_can_be_added(app):
    app.set(replace(app.w, reveal=True))
    app.click("add_to_the_report")
    assert "hidden truth" in app.window.banner.label.text()
    lesson = lessons.shipped("core")
    app.window.guide.start(lesson)
    app.settle()
    while not app.view.covered:
        app.press(Qt.Key.Key_PageDown)
    app.press(Qt.Key.Key_R, CTRL)
    assert "covered" in app.window.banner.label.text() and QApplication.activeModalWidget() is None


def test_a_lessons_figure_joins_the_own_work_and_stays_on_another_data_set(app):
    step = 'title = "T"\n[[step]]\ntitle = "S"\nview = "Models/Compare"'
    app.window.guide.start(lessons.parse(step.encode(), "mine"))
    app.settle()
    add(app, "From the lesson")
    app.window.guide.leave()
    assert headings(app) == ["From the lesson"]
    app.window.files.open_dataset("trap")
    assert headings(app) == ["From the lesson"]


def test_pages_print_everything_once_and_keep_a_heading_a_figure_and_its_warning_together(dressed):
    blocks = []
    for n in range(24):
        chart = printed(Bars(f"Title{n}", "", (Bar(f"Bar{n}", 1, "1"),) * (1 + n % 9)))
        blocks += [Paragraph("heading", f"Heading{n}"), chart, Paragraph("warning", f"Leaks{n}")]
        blocks += [Paragraph("own", "\n".join(f"Line{n}x{m}" for m in range(3 * n)))]
        blocks += sheet("", (), [(f"Row{n}x{m}", "word " * 30 + f"End{n}x{m}") for m in range(n)])
        blocks += [Paragraph("note", "A note")]
    pdf = pypdf.PdfReader(io.BytesIO(pages.as_pdf(Paper("T", blocks), "Inter", silent)))
    words = [page.extract_text().split() for page in pdf.pages]
    every = Counter(word for page in words for word in page)
    for n in range(24):
        assert any({f"Heading{n}", f"Title{n}", f"Bar{n}", f"Leaks{n}"} <= set(page) for page in words)
        assert all(
            every[f"Line{n}x{3 * m}"] == every[f"Row{n}x{m}"] == every[f"End{n}x{m}"] == 1 for m in range(n)
        )


def test_a_table_that_goes_on_to_another_page_has_its_header_there_too(dressed):
    blocks = sheet("Long", ("Header",), [(f"Row{n}",) for n in range(60)])
    blocks += [Paragraph("chapter", "After")]
    pdf = pypdf.PdfReader(io.BytesIO(pages.as_pdf(Paper("T", blocks), "Inter", silent)))
    words = [page.extract_text().split() for page in pdf.pages]
    assert [page.count("Header") for page in words] == [1, 1, 0]
    assert sum(word.startswith("Row") for page in words for word in page) == 60


def test_the_pdf_has_compares_chart_once_and_counts_the_removed_rows(app, tmp_path):
    app.set(with_rule(app.w, Condition("price", "<=", ("500",))))
    for tab, view in (("Data", "Clean"), ("Models", "Compare")):
        app.go(tab, view)
        add(app, view)
    app.go("Report", "Preview")
    app.click("save_as_pdf")
    app.choose_file(tmp_path / "report.pdf")
    words = [
        word
        for page in pypdf.PdfReader(tmp_path / "report.pdf").pages
        for word in page.extract_text().split()
    ]
    text = "".join(words)
    assert text.count("lowerisbetter") == 1 and "seethesummary" in text
    assert "Removedbyrule1,whichkeepsonlyrowswhere" in text and "Rule1:" not in text


def test_the_note_goes_with_a_figure_that_is_left_out_unless_it_is_asked_for(app):
    app.go("Models", "Compare")
    for clicks in ((), ("scores_on_the_test_rows",), ("scores_on_the_test_rows", "with_the_note")):
        app.click("add_to_the_report")
        for name in clicks:
            app.click(name)
        fill_in(app, "Chart")
    assert [bool(section.note) for section in app.w.report.sections] == [True, False, True]


def test_only_the_figures_on_screen_are_ticked(app):
    app.go("Lexicon", "Try a text")
    for _ in range(2):
        shown = {card.figure.id for card in app.cards}
        add(app, "Words")
        assert set(app.w.report.sections[-1].origin.figures) - {TYPED} == shown
        app.view.unfold()
    assert len(app.w.report.sections[0].figures) < len(app.w.report.sections[1].figures)


def test_a_chinese_name_in_the_pdf_can_be_searched_for(dressed):
    if not any(map(QFontDatabase.hasFamily, CHINESE_FONTS)):
        pytest.skip("this computer has no Chinese font")
    names = ["王小明", "马文龙", "黄一民"]  # each has characters that look like radicals
    blocks = [Paragraph("note", name) for name in names[:2]]
    blocks.append(printed(Bars("Marks", "", (Bar(names[2], 1, "1"),))))
    [page] = pypdf.PdfReader(io.BytesIO(pages.as_pdf(Paper("T", blocks), "Inter", silent)), strict=True).pages
    assert [name for name in names if name in page.extract_text()] == names
    fonts = [font.get_object()["/BaseFont"] for font in page["/Resources"]["/Font"].values()]
    assert not any("jp" in font for font in fonts)
