import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.export import documents
from cycleswap_gui.export.report import drawing
from cycleswap_gui.panel import Bar, Bars
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.workspace import Answer, Split, replace_at
from cycleswap_gui.workspace.leakage import Hunt


class Page(HTMLParser):
    """`sections` holds the texts under each heading."""

    def __init__(self, w, folder):
        super().__init__()
        assert documents.write(w, folder / "report.html", silent) == ""
        self.tags, self.attributes, self.sections = [], set(), {"": []}
        self.feed((folder / "report.html").read_text("utf-8"))
        self.text = "\n".join(text for texts in self.sections.values() for text in texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        if data.strip() and self.tags[-1] == "h2":
            self.sections[data] = []
        elif data.strip():
            list(self.sections.values())[-1].append(data)


def test_it_says_what_the_screen_says(tmp_path):
    answers = (
        Answer("Core", "1", "Which helps more?", "Words", True),
        Answer("Core", "2", "Why?", "Rust", None),
    )
    w = replace(catalog.lecture(), answers=answers, notes="First line\nSecond line")
    page, chart = Page(w, tmp_path), studies.models.compare.study(w, silent)
    assert list(page.sections)[1:] == [
        *(
            "Data",
            "Split",
            "Features",
            "Comparison",
            "Leak findings",
            "Answers",
            "Notes",
            "Settings and versions",
        )
    ]
    assert chart.headline in page.sections["Comparison"]
    assert {cell for row in chart.figures[1][0].rows for cell in row} <= set(page.sections["Comparison"])
    assert studies.leakage.findings.for_report(w, silent).headline in page.sections["Leak findings"]
    assert studies.fits.split_text(w, silent) in page.sections["Split"]
    assert {"Which helps more?", "Words", "Right", "Why?", "Rust"} <= set(page.sections["Answers"])
    assert page.sections["Notes"] == [w.notes]
    assert sklearn.__version__ in page.sections["Settings and versions"]
    for section in ("Features", "Comparison"):
        assert "Archived text (leaks)" in page.sections[section]


def test_its_settings_bring_the_work_back(tmp_path):
    w = replace(
        replace_at(catalog.lecture(), "lexicon.edits", (("rust", -2.0),)), split=Split("random", 3, 8)
    )
    settings = Page(w, tmp_path).sections["Settings and versions"][-1]
    assert workspace_file.decode_settings(settings.encode(), None) == w
    assert json.loads(settings)["workspace"]["split"]["seed"] == 8


@pytest.mark.parametrize("name", catalog.NAMES)
def test_it_is_self_contained_and_the_truth_stays_hidden(name, built_in, tmp_path):
    w = built_in(name, 200)
    page = Page(replace(w, reveal=True), tmp_path)
    assert "svg" in page.tags
    assert not page.attributes & {"src", "href"}
    assert page.text == Page(w, tmp_path).text
    hidden = {column.title for column in studies.tables.table_of(w, silent).columns if column.hidden}
    assert not hidden & set(page.sections["Data"])


def test_texts_names_and_patterns_stay_text(hostile, traps, tmp_path):
    page = Page(replace(hostile, answers=tuple(Answer(trap, "1", trap, trap) for trap in traps)), tmp_path)
    assert "script" not in page.tags
    assert set(traps) <= set(page.sections["Answers"])
    assert hostile.recipes[1].flags[0].words in page.sections["Features"]
    assert hostile.roles.text in page.sections["Data"]
    assert page.sections["Notes"] == [hostile.notes]


def test_answers_are_not_lost_when_no_model_can_be_fitted(tmp_path):
    w = replace(replace_at(catalog.lecture(), "roles.target", ""), notes="My work")
    page = Page(w, tmp_path)
    assert "needs a text column and a target column" in page.sections["Comparison"][0]
    assert page.sections["Notes"] == ["My work"]


def test_a_hunt_is_owned_up_to_but_not_given_away(tmp_path):
    w = replace_at(catalog.lecture(), "leakage.hunt", Hunt(1, "description", "price"))
    page = Page(w, tmp_path)
    assert page.sections["Leak findings"] == ["The findings are hidden until the hunt has an answer."]
    assert "planted for practice" in page.text
    for name in ("a.ipynb", "a.py"):
        assert "planted for practice" in documents.write(w, tmp_path / name, silent)


NUMBERS = st.floats(-1e12, 1e12, width=64) | st.just(float("nan"))


@given(st.lists(st.tuples(st.text(), NUMBERS, NUMBERS.map(abs)), max_size=6))
def test_any_bars_are_drawn_inside_the_picture_with_their_leak_mark(entries):
    bars = tuple(Bar(f"{label} (leaks)", value, "1.0", "leak", margin) for label, value, margin in entries)
    picture = ElementTree.fromstring(drawing.draw(Bars("\0<", "&", bars)).svg())
    boxes = picture.findall("{*}rect")
    assert len(boxes) == sum((text.text or "").endswith("(leaks)") for text in picture) == len(bars)
    for box in boxes:
        assert 0 <= float(box.get("x")) <= float(box.get("x")) + float(box.get("width")) <= drawing.WIDTH
