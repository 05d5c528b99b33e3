import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from leak_checks import ruled as answered
from leak_checks import scan
from msgspec.structs import replace
from shuffling import shuffled
from tables import adverts, table
from two_texts import two_texts

from cycleswap_gui import screen_hints, studies
from cycleswap_gui.content import catalog, views
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import documents, report
from cycleswap_gui.panel import Bar, Bars, Grid, Marker, Passage, Passages, Plot, Series, spreadsheet
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import leak_labels, stages
from cycleswap_gui.studies.report import paper, preview, sections
from cycleswap_gui.workspace import Answer, Cells, Recipe, Student, TypedText, replace_at
from cycleswap_gui.workspace.cleaning import with_left_out, with_rule
from cycleswap_gui.workspace.data import Condition
from cycleswap_gui.workspace.leakage import Hunt
from cycleswap_gui.workspace.report import CHART_WIDTH, Chart, Report

SUMMARY = ["Question", "Data", "Result", "Leaks", "Limits"]
APPENDIX = "Appendix: method and settings"


class Page(HTMLParser):
    """`under` holds the texts under each heading, and `note` is what the export told the user."""

    def __init__(self, w, folder):
        super().__init__()
        self.note = documents.write(w, folder / "report.html", silent)
        self.tags, self.attributes, self.under = [], set(), {"": []}
        self.feed((folder / "report.html").read_text("utf-8"))
        self.text = "\n".join(text for texts in self.under.values() for text in texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        if data.strip() and self.tags[-1] in ("h1", "h2", "h3"):
            self.under[data] = []
        elif data.strip() and self.tags[-1] != "style":
            list(self.under.values())[-1].append(data)

    def says(self, heading):
        return " ".join(self.under[heading])


def added(w, view, **words):
    section = sections.kept(w, view, studies.finished(view, w, silent), silent)
    return replace_at(w, "report.sections", (*w.report.sections, replace(section, **words)))


def reopened(w, folder):
    workspace_file.save(w, folder / "work.cycleswap")
    return workspace_file.load(folder / "work.cycleswap")


def test_the_summary_comes_first_and_says_what_the_screen_says(tmp_path):
    answers = (
        Answer("Core", "1", "Which helps?", "Words", True),
        Answer("Core", "2", "Why?", "Rust", False, revealed=True),
    )
    w = replace(catalog.lecture(), answers=answers, notes="One\nTwo", student=Student("Li Wei", "007"))
    w = added(
        replace(w, report=Report("Bikes", "For the board.", "Use words.")), "data/picture", heading="Look"
    )
    page, chart = Page(replace_at(w, "looking.model", 1), tmp_path), studies.models.compare.study(w, silent)
    assert list(page.under)[1:12] == [
        "Bikes",
        *SUMMARY,
        "Conclusion",
        "1. Look",
        "Lesson answers",
        "Notes",
        APPENDIX,
    ]
    assert page.says("Bikes").startswith("Li Wei · 007")
    assert page.under["Question"][1] == "For the board."
    assert page.under["Result"][0] == f"Yes, the text helps. {chart.headline}"
    assert {"Archived text (leaks)", "40.6"} <= set(page.under["Result"])
    assert leak_labels.warnings(w, w.recipes)[0] in page.says("Leaks")
    assert "generated" in page.says("Limits")
    assert {cell for row in chart.figures[1][0].rows for cell in row} <= set(page.under["Models"])
    assert {"Which helps?", "Words", "Correct", "Why?", "Rust", "Revealed"} <= set(
        page.under["Lesson answers"]
    )
    assert page.under["Notes"] == [w.notes]
    assert sklearn.__version__ in page.says("Credits") and "Hutto" in page.says("Credits")
    assert "{" not in page.text and "Click" not in page.text and page.note == ""


def test_a_shuffled_target_gets_no_yes(tmp_path):
    w = replace(table(*adverts(300)), recipes=(Recipe("Baseline"), Recipe("Words", counts=True, alpha=10)))
    assert Page(w, tmp_path).says("Result").startswith("Yes")
    for seed in range(3):
        assert Page(shuffled(w, seed), tmp_path).says("Result").startswith("These test rows do not show")


def test_an_opened_table_with_a_rare_class_is_described_with_its_shares(tmp_path):
    texts, level = adverts(300)
    w = table(texts, ["high" if each > np.quantile(level, 0.9) else "usual" for each in level])
    page = Page(replace(w, recipes=w.recipes[:2]), tmp_path)
    assert "“usual” (90%) and “high” (10%)" in page.says("Data")
    assert "F1 is for “high”" in page.says("Result") and "the best F1" in page.says("Models")


def test_the_appendix_lists_the_texts_the_cleaning_and_the_fixes(tmp_path):
    w = replace(
        two_texts(), recipes=(Recipe("None"), Recipe("Titles", counts=True, without_texts=("description",)))
    )
    w = replace_at(w, "source.cleaning.names", (("title", "headline"),))
    fix = scan(catalog.lecture())[0].fix
    page = Page(replace_at(w, "leakage.fixes", (replace(fix, column="description"),)), tmp_path)
    assert "Predicting “price” from “headline” and “description”" in page.under
    assert "Text: headline, description." in page.says("Data and split")
    assert studies.data.cleaning.changes(w, silent)[0] in page.says("Data and split")
    assert fix.phrases[0].words[:20] in page.says("Data and split") and "Fixed" in page.says("Leaks")
    assert "Bag of words of “headline”" in page.says("Models")


@pytest.mark.slow
@pytest.mark.parametrize("name", catalog.NAMES)
def test_it_is_self_contained_and_the_truth_stays_hidden(name, built_in, tmp_path):
    w = built_in(name, 200)
    page = Page(replace(w, reveal=True), tmp_path)
    assert "svg" in page.tags
    assert not page.attributes & {"src", "href"}
    assert page.text == Page(w, tmp_path).text
    assert catalog.card(name).credit in page.text


def test_every_view_can_be_kept_saved_and_made_again(built_in, tmp_path):
    w = built_in("cycleswap", 150)
    for view in views.IDS:
        if studies.finished(view, w, silent).figures:
            w = added(w, view)
    again = reopened(w, tmp_path)
    assert again == w and len(w.report.sections) > 18
    assert sections.outdated(again, silent) == {}
    for section in again.report.sections:
        assert sections.as_it_is_now(again, section, silent).figures == section.figures
    assert hints_in(Page(w, tmp_path)) == []


def hints_in(page):
    """The sentences that tell the reader to do something in the app, or that name one of its tabs."""
    hint = r"(?:^|\. )((?:Click|Double-click|Select|Drag|Choose|Type|Open|See|Move|Try) [“a-zA-Z].*)|(\w+ > [A-Z].*)"
    return re.findall(hint, page.text, re.MULTILINE)


def test_hints_in_warnings_and_headlines_are_not_printed_but_the_students_words_are(tmp_path):
    w = catalog.lecture()
    tree = Recipe("Tree", counts=True, learner="tree")
    w = replace(w, roles=replace(w.roles, text="archived_text", archived=""), recipes=(w.recipes[0], tree))
    w = replace(replace_at(w, "looking.model", 1), draft=Recipe())
    w = answered(w, next(each for each in scan(w) if each.kind == "phrase"), True)
    for view in ("models/compare", "features/build", "features/keyword_flags", "explore/words"):
        w = added(w, view)
    assert "Leakage > Findings" in w.report.sections[0].warning
    assert "Choose a text feature" in w.report.sections[1].headline
    assert hints_in(Page(w, tmp_path)) == []
    own = screen_hints.MOVE_THE_BASELINE
    assert Page(replace(w, notes=own), tmp_path).under["Notes"] == [own]


def test_a_kept_figure_never_changes_and_owns_up_to_each_later_change(tmp_path):
    w = replace(table(*adverts(120)), recipes=(Recipe("Baseline"), Recipe("Words", counts=True)))
    w = reopened(added(added(w, "models/compare", heading="Scores"), "data/picture"), tmp_path)
    cells = w.source.cells
    corrected = Cells(cells.names, [cells.columns[0], ["1", *cells.columns[1][1:]]], cells.lines)
    for path, value, places, word in (
        ("split.seed", 4, [0], "the split"),
        ("recipes", w.recipes[::-1], [0], "the models"),
        ("target_scale", "capped", [0], "the models"),
        ("source.cells", corrected, [0, 1], "the data"),
        ("source.cleaning.names", (("y", "price"),), [0, 1], "the cleaning"),
        ("source", replace(w.source, name="other", seed=1), [0, 1], "different data"),
        ("typed.text", "Any text", [], ""),
        ("notes", "Any note", [], ""),
        ("new_rows", w.source, [], ""),
    ):
        said = sections.outdated(replace_at(w, path, value), silent)
        assert list(said) == places and all(word in each for each in said.values()), path
    before, after = Page(w, tmp_path), Page(replace_at(w, "split.seed", 4), tmp_path)
    assert before.under["Result"] != after.under["Result"] and "section 1" in after.note
    assert "before a change to the split" in after.says("1. Scores")
    assert "before a change" not in before.says("1. Scores")
    # The summary now has another chart, so the section prints its own.
    assert {caption.text for caption in w.report.sections[0].figures[0].captions} <= set(
        after.under["1. Scores"]
    )


def printed_figures(w):
    blocks = preview.study(w, silent).paper.blocks
    return [block for block in blocks if not isinstance(block, paper.Paragraph)]


def test_no_figure_is_printed_twice(tmp_path):
    w = replace(table(*adverts(200)), recipes=(Recipe("Baseline"), Recipe("Words", counts=True)))
    for view in ("models/compare", "models/inside_a_model", "models/inside_a_model"):
        w = added(w, view, heading="Mine")
    chart, scores, few_coefficients, *_ = w.report.sections[0].figures
    coefficients = w.report.sections[1].figures[-1]
    figures = printed_figures(w)
    titles = [figure.title for figure in figures]
    assert len({replace(figure, title="") for figure in figures}) == len(figures)
    assert titles.count(chart.title) == 1 and f"Figure 1. {scores.title}" in titles
    (number,) = (title.partition(".")[0] for title in titles if title.endswith(coefficients.title))

    page = Page(w, tmp_path)
    assert f"{chart.title}: see the summary." in page.under["1. Mine"]
    assert f"{few_coefficients.title}: see {number}." in page.under["1. Mine"]
    assert f"{coefficients.title}: see {number}." in page.under["3. Mine"]
    assert f"{scores.title}: see Figure 1." in page.under["Models"]
    assert printed_figures(replace(w, sentences=False))[0].title == f"Figure 1. {chart.title}"


def test_removed_rows_are_counted_with_their_reason_and_not_listed(tmp_path):
    texts, level = adverts(200)
    kept_row = int(np.argmin(level))
    w = with_left_out(with_rule(table(texts, level), Condition("y", "<=", ("1",))), [kept_row])
    page = Page(added(replace(w, recipes=w.recipes[:1]), "data/left_out", heading="Clean"), tmp_path)
    rule = "Removed by rule 1, which keeps only rows where “y” is at most 1"
    assert f"{rule} {sum(level > 1)} Left out one by one 1" in page.says("1. Clean")
    assert not any(text[:20] in page.text for text in texts)
    assert "Your file" not in page.text


def test_thirty_predictions_are_all_printed():
    w = replace(table(*adverts(200)), recipes=(Recipe("Baseline"), Recipe("Words", counts=True)))
    w = added(replace(w, new_rows=table(*adverts(30)).source), "models/predict_new_rows")
    predictions = w.report.sections[0].figures[0]
    assert len(predictions.rows) == 30 and "first" not in predictions.title


def test_a_leak_mark_is_kept_and_a_later_one_is_announced(tmp_path):
    w = added(catalog.lecture(), "models/compare", heading="Before")
    found = scan(w)
    page = Page(replace(w, recipes=w.recipes[:4]), tmp_path)
    assert "(leaks)" not in page.says("Result") and "Archived text (leaks)" in page.under["1. Before"]
    w = answered(w, next(each for each in found if each.kind == "column"), True)
    assert "before a change to the answers about leaks" in sections.outdated(w, silent)[0]
    assert "a leak that has no label" in Page(w, tmp_path).says("1. Before")
    assert "Baseline (leaks)" in sections.as_it_is_now(w, w.report.sections[0], silent).figures[1].rows[0]


def test_a_leak_that_the_author_denies_is_still_on_the_first_page(tmp_path):
    w = replace(catalog.lecture(), recipes=catalog.lecture().recipes[::3])
    w = replace(w, roles=replace(w.roles, text="archived_text", archived=""))
    (leak,) = (each for each in scan(w) if each.verdict == "leak")
    said = Page(answered(w, leak, False), tmp_path).says("Leaks")
    assert f"The author decided that this is not a leak: {leak.sentence}" in said and "found no" not in said


def test_an_update_follows_the_sections_own_model_and_text():
    w = replace(catalog.lecture(), typed=TypedText("Awful rust."))
    w = added(added(replace_at(w, "looking.model", 2), "models/inside_a_model"), "lexicon/try_a_text")
    later = replace(w, recipes=(w.recipes[0], *w.recipes[2:]), typed=TypedText("Lovely."))
    for section in w.report.sections:
        assert sections.as_it_is_now(later, section, silent).figures == section.figures
    with pytest.raises(UserError, match="no longer there"):
        sections.as_it_is_now(replace(w, recipes=w.recipes[:2]), w.report.sections[0], silent)


def test_texts_names_and_patterns_stay_text(hostile, traps, tmp_path):
    w, words = (
        replace(hostile, answers=tuple(Answer(trap, "1", trap, trap) for trap in traps)),
        " ".join(traps),
    )
    w = replace(w, student=Student(words, words), report=Report(words, words, words))
    page = Page(added(added(w, "models/compare", heading=words), "data/table", comment=words), tmp_path)
    assert "script" not in page.tags
    assert {words, f"1. {words}"} <= set(page.under) and words in page.under["Conclusion"]
    assert set(traps) <= set(page.under["Lesson answers"])
    assert hostile.recipes[1].flags[0].words in page.says("Models")
    assert hostile.roles.text in page.says("Data and split")
    assert page.under["Notes"] == [hostile.notes]


def test_a_file_cannot_put_markup_into_a_chart():
    stored = workspace_file.encode_settings(added(catalog.lecture(), "models/compare"))
    for old, new in ((b'"path": "', b'"path": "<script>'), (b'"#d55e00"', b'"url(a.png)"')):
        with pytest.raises(msgspec.ValidationError):
            workspace_file.decode_settings(stored.replace(old, new), None)


def test_the_students_work_is_not_lost_when_no_model_can_be_fitted(tmp_path):
    w = replace(added(catalog.lecture(), "data/picture", heading="Look", comment="Mine"), notes="My work")
    page = Page(replace_at(w, "roles.target", ""), tmp_path)
    assert page.text.count("needs a text column and a target column") == 1
    assert page.under["Notes"] == ["My work"] and page.under["1. Look"][0] == "Mine"


def test_a_hunt_is_owned_up_to_but_not_given_away(tmp_path):
    w = replace_at(catalog.lecture(), "leakage.hunt", Hunt(1, "description", "price"))
    page = Page(w, tmp_path)
    assert page.under["Leak checks"] == ["The findings are hidden until the hunt has an answer."]
    assert "added for practice" in page.text
    for name in ("a.ipynb", "a.py"):
        assert "added for practice" in documents.write(w, tmp_path / name, silent)


def test_a_draft_does_not_say_that_no_leak_was_found():
    w = replace(table(*adverts(90)), recipes=(Recipe("Baseline"), Recipe("Words", counts=True)))
    draft = stages.panel_without_waiting(lambda asked: preview.study(asked, silent), w)
    final = preview.study(w, silent)
    assert draft.checking and "found no leak" not in report.html(draft.paper)
    assert "found no leak" in report.html(final.paper)


def test_what_is_too_large_for_paper_is_cut_and_says_so():
    sheet = paper.printed(Grid("T", tuple("abcdefghij"), [["好" * 900 + " (leaks)"] * 10] * 99))
    assert sheet.title == "T (the first 15 of 99 rows and 8 of 10 columns)"
    assert all(len(cell) < 60 and cell.endswith("(leaks)") for cell in sheet.rows[0])
    wide_last = paper.printed(Grid("", tuple("abcdefghij"), [tuple("0123456789")], wide=9))
    assert wide_last.title == "The first 8 of 10 columns" and wide_last.headers == tuple("abcdefgj")
    quotes = paper.printed(Passages("T", (Passage("", "ab " * 999, ((3, 5, "up"),), ((5, "+1"),)),) * 3))
    assert quotes.title == "T (the first 1 of 3 texts)"
    assert quotes.quotes[0][1][:3] == (("ab ", ""), ("ab", "up"), ("+1", "note"))


NUMBERS = st.floats(-1e12, 1e12, width=64) | st.just(float("nan"))


def drawn(figure):
    """It can be saved, opened and read as XML, and its words start inside the picture."""
    chart = paper.printed(figure)
    assert msgspec.json.decode(msgspec.json.encode(chart), type=Chart) == chart
    assert all(0 <= each.x <= CHART_WIDTH and 0 <= each.y <= chart.height for each in chart.captions)
    return ElementTree.fromstring(report.svg(chart, "Inter"))


@given(st.lists(st.tuples(st.text(), NUMBERS, NUMBERS.map(abs)), max_size=6))
def test_any_bars_are_drawn_with_their_leak_mark(entries):
    bars = tuple(Bar(f"{label} (leaks)", value, "1.0", "leak", margin) for label, value, margin in entries)
    assert sum((each.text or "").endswith("(leaks)") for each in drawn(Bars("<", "\0&", bars))) == len(bars)


@given(st.lists(st.tuples(NUMBERS, NUMBERS), max_size=6), st.text(), NUMBERS)
def test_any_plot_is_drawn_with_each_of_its_points(points, name, ring):
    x, y = np.array(points).reshape(-1, 2).T
    series = (Series("", x, y), Series(name, x, y, style="dashed"))
    picture = drawn(plot := Plot("T", name, name, series, (Marker(ring, ring, name),)))
    assert [row[2] == "" for row in spreadsheet.as_grid(plot).rows] == [*~np.isfinite(y)] * 2
    assert len(picture.find("{*}g")) == np.isfinite(x + y).sum()


def test_the_lines_of_proxies_are_bold_and_lie_over_faint_points():
    scatter = studies.finished("features/proxies", catalog.lecture(), silent).figures[0][1]
    parts = list(drawn(scatter))
    points = [n for n, each in enumerate(parts) if each.get("fill-opacity") == "0.3"]
    lines = [n for n, each in enumerate(parts) if each.get("stroke-width") == "4"]
    assert len(points) == sum(each.style == "points" for each in scatter.series) == 2
    assert len(lines) == 3 and min(lines) > max(points)
