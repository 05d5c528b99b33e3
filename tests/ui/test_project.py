"""A student's whole project, from a table to a report, with clicks and keys alone."""

import csv
import html
import random

import pypdf
import pytest
from driver import CTRL, LEFT
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cycleswap_gui.storage import workspace_file

pytestmark = pytest.mark.slow

TITLES = {"Bright loft": 30, "Quiet studio": 0, "Luxury flat": 80, "Small room": -30, "公园旁的房间": 10}
FACTS = {
    "It has a balcony.": 25,
    "The bathroom is shared.": -35,
    "The street is noisy at night.": -20,
    "The station is near.": 15,
    "Keys are in the box.": 0,
    "The kitchen is new.": 20,
    "卫生间很干净。": 10,
}
PLACES = "park river school market museum bridge library harbour bank cinema".split()
HEADER = ["listing_id", "title", "description", "beds", "price"]
TYPING_ERRORS = (7, 70, 170)


def listings(count, seed):
    rng, rows = random.Random(seed), []
    for n in rng.sample(range(10_000, 99_999), count):
        title, facts, beds = rng.choice(list(TITLES)), rng.sample(list(FACTS), 4), rng.randint(1, 4)
        price = 100 + TITLES[title] + sum(map(FACTS.get, facts)) + 20 * beds + rng.gauss(0, 12)
        rows.append(
            [
                f"L{n}",
                f"{title} near the {' and the '.join(rng.sample(PLACES, 2))}",
                " ".join(facts),
                beds,
                round(price),
            ]
        )
    return rows


def write(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path.read_bytes()


def add(app, heading, comment):
    """Returns the view's sentence, which the report must repeat."""
    said = app.headline
    app.click("add_to_the_report")
    app.type("section_heading", heading)
    app.type("your_comment", comment)
    app.click("add_it")
    return said


def select(app, part, name="Parts of the report"):
    parts = app.find(name)
    (item,) = parts.findItems(part, Qt.MatchFlag.MatchEndsWith)
    parts.scrollToItem(item)
    QTest.mouseClick(parts.viewport(), LEFT, pos=parts.visualItemRect(item).center())
    app.settle()


def squeezed(text):
    return "".join(text.split())


def test_a_whole_project(app, tmp_path):
    rows, new = listings(400, 1), listings(60, 2)
    for n in TYPING_ERRORS:
        rows[n][-1] = 9999
    new[0][1:3] = ["Дом", "Большой дом у моря с садом"]
    original = write(tmp_path / "flats.csv", HEADER, rows)
    write(tmp_path / "new.csv", HEADER[3::-1], [row[3::-1] for row in new])

    # Open the table, and read two text columns.
    app.open_table(tmp_path / "flats.csv")
    app.pick("target_to_predict", "price")
    app.pick("text", "description")
    app.tick("more_text_columns", "title")
    app.tick("other_columns_for_the_models", "beds")
    assert (app.w.roles.texts, app.w.roles.others) == (("description", "title"), ("beds",))

    # Look: the picture shows the typing errors.
    app.go("Data", "Picture")
    app.pick("column", "price")
    assert "9,999" in str(app.rows(1))
    add(app, "The prices", "Three prices were typing errors, so I removed them.")

    # Clean.
    app.click("keep_some_rows")
    app.pick("comparison", "is at most")
    app.type("value", "1000", enter=True)
    app.enter("test_share", 20)
    app.click("rename")
    app.type("new_column_name", "rent", enter=True)
    assert "397" in app.headline

    # Compare, and read the mistakes.
    app.go("Models", "Compare")
    errors = {name: float(text) for name, text in app.bars().items()}
    assert errors["Bag of words"] < 15 < 40 < errors["Baseline"]
    result = app.headline
    app.go("Models", "Inside a model")
    select(app, "Strongest words", "Detail")
    for column, word in (("title", "luxury"), ("description", "shared")):
        app.pick("text_column", column)
        assert any(word in label for label in (*app.bars(0), *app.bars(1)))
    said = [add(app, "Words that matter", "A shared bathroom costs the most. <b>卫生间</b>")]
    select(app, "Worst predictions", "Detail")
    said.append(add(app, "Mistakes", "No pattern is left."))
    add(app, "Added twice", "")

    # Predict new rows, and save them.
    app.go("Models", "Predict new rows")
    app.click("open_new_rows")
    app.choose_file(tmp_path / "new.csv")
    app.click_row(1, 0)
    said.append(add(app, "New listings", "Each has a range."))
    app.click("save_predictions")
    app.choose_file(tmp_path / "priced.csv")
    with (tmp_path / "priced.csv").open(encoding="utf-8-sig", newline="") as file:
        odd, *priced = csv.DictReader(file)
    assert odd["warning"] and [row["listing_id"] for row in priced] == [row[0] for row in new[1:]]
    held = [
        float(row["low"]) <= truth[-1] <= float(row["high"])
        for row, truth in zip(priced, new[1:], strict=True)
    ]
    assert sum(held) > 0.75 * len(held)
    assert all(float(row["high"]) - float(row["low"]) < 80 for row in priced)

    # Arrange the report. The first figure is from before the cleaning, so a new one takes its place.
    app.go("Report", "Preview")
    assert "section 1." in app.notice
    app.click("update_all")
    old, new = app.w.report.sections[:2]
    select(app, new.heading)
    app.type("your_comment", old.comment)
    select(app, old.heading)
    app.click("remove")
    app.type("section_heading", old.heading)
    select(app, "Added twice")
    app.click("remove")
    select(app, "New listings")
    app.click("section_up")
    select(app, "Title and author")
    app.type("report_title", "What a flat is worth")
    app.type("your_name", "李伟")
    app.type("your_student_id", "2027001")
    select(app, "Summary")
    app.type("your_conclusion", "Price new flats from their text.")
    for button, name in (("Save as PDF…", "report.pdf"), ("Save as HTML…", "report.html")):
        app.click(button)
        app.choose_file(tmp_path / name)

    pages = [squeezed(page.extract_text()) for page in pypdf.PdfReader(tmp_path / "report.pdf").pages]
    page, paper = squeezed(html.unescape((tmp_path / "report.html").read_text("utf-8"))), "".join(pages)
    assert 4 <= len(pages) == app.view.page_view.pages.count <= 8  # two of them for the 60 predictions
    for each in ("What a flat is worth", "2027001", "“rent”", "“title”", "397", result, "Price new flats"):
        assert squeezed(each) in pages[0] and squeezed(each) in page
    order = ["1. The prices", "2. Words that matter", "3. New listings", "4. Mistakes", "Appendix:"]
    for text in (paper, page):
        places = [text.index(squeezed(heading)) for heading in order]
        assert places == sorted(places)
        assert all(squeezed(each) in text for each in (*said, "<b>", "at most 1000", "tested on 80"))
        assert "Addedtwice" not in text and "9,999" not in text and "beforeachange" not in text
    assert "李伟" in page

    # The work is saved whole, and the table's file is as it was.
    app.press(Qt.Key.Key_S, CTRL)
    app.choose_file(tmp_path / "flats.cycleswap")
    assert workspace_file.load(tmp_path / "flats.cycleswap").report == app.w.report
    assert (tmp_path / "flats.csv").read_bytes() == original
