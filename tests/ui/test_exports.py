import html
import re
from contextlib import chdir

import pypdf
import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QMessageBox

from cycleswap_gui.ui.shell.exporting.code import CodeDialog
from cycleswap_gui.workspace import Answer, replace_at

TRAP = '<b>bold</b> <script> "quoted" back\\slash =1+1'


def export(app, item, path):
    app.menu("File", "Export", item)
    app.choose_file(path)


def show_code(app):
    app.menu("File", "Export", "Show the code")
    return next(each for each in app.window.findChildren(CodeDialog) if each.isVisible())


@pytest.mark.parametrize(
    ("item", "name", "beside"),
    [
        ("Report…", "work.html", ""),
        ("Notebook…", "work.ipynb", "work-data.csv"),
        ("Spark job…", "work.py", "work-data.jsonl"),
    ],
)
def test_each_export_is_written_with_the_files_that_it_names(app, tmp_path, item, name, beside):
    export(app, item, tmp_path / "work")
    assert "Bag of words" in (tmp_path / name).read_text("utf-8")
    if beside:
        assert (tmp_path / beside).is_file()
        assert beside in app.window.banner.label.text()


def test_the_pdf_holds_the_report_as_text_with_its_charts(app, tmp_path):
    app.set(replace(app.w, notes=TRAP, answers=(Answer("Core", "1", "Which helps more?", "Words", True),)))
    app.go("Models", "Compare")
    export(app, "Report as PDF…", tmp_path / "work.pdf")
    pages = pypdf.PdfReader(tmp_path / "work.pdf").pages
    text = "".join("".join(page.extract_text().split()) for page in pages)
    for wanted in (app.headline, TRAP, "Which helps more?", "Archived text (leaks)"):
        assert "".join(wanted.split()) in text
    export(app, "Report…", tmp_path / "work.html")
    for heading in re.findall("<h[1-4].*?>(.*)</h", (tmp_path / "work.html").read_text("utf-8")):
        assert "".join(html.unescape(heading).split()) in text
    assert all(
        word in pages[0].extract_text() for word in ("Result", "40.6", "Limits")
    )  # the chart is text too


def test_a_name_with_another_ending_is_refused(app, tmp_path):
    export(app, "Report as PDF…", tmp_path / "table.csv")
    assert "must end in .pdf" in app.window.findChild(QMessageBox).text()
    assert not (tmp_path / "table.csv").exists()


def test_an_export_that_cannot_be_made_says_why(app, tmp_path):
    app.set(replace_at(app.w, "roles.target", ""))
    export(app, "Notebook…", tmp_path / "work.ipynb")
    assert "needs a text column and a target column" in app.window.banner.label.text()
    assert not list(tmp_path.glob("work*"))


def test_the_code_is_the_selected_models_and_can_be_copied(app):
    app.go("Models", "Compare")
    app.click_bar("+ Keyword flags")
    dialog = show_code(app)
    code = app.find("code").toPlainText()
    assert "“+ Keyword flags”" in dialog.heading.text()
    assert "mentions" in code
    assert "CountVectorizer" not in code
    app.click("copy")
    assert QApplication.clipboard().text() == code
    app.click("close")
    app.click_bar("Archived text (leaks)")
    assert "# This model leaks" in show_code(app).text.toPlainText()


def test_the_code_leads_to_the_notebook(app, tmp_path):
    code = show_code(app).text.toPlainText()
    app.click("export_the_notebook")
    app.choose_file(tmp_path / "Notebook")
    with chdir(tmp_path):
        exec(code, names := {})
    assert list(names["results"]) == ["Bag of words"]
