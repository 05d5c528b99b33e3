import csv
import dataclasses

from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.studies.detection import findings
from cycleswap_gui.workspace import replace_at


def marked(app):
    app.go("Models", "Compare")
    return [label for label in app.bars() if label.endswith("(leaks)")]


def test_the_status_lines_are_named_priced_fixed_and_saved(app, tmp_path):
    app.go("Leakage", "Findings")
    assert app.headline.startswith(
        "Leak: 100% of the texts in “archived text” end with phrases such as “SOLD"
    )
    assert app.rows(0)[0][3:] == ["19.6", "40.6"]
    assert app.bars(1) == {"In the test": "19.6", "In real use": "52.3", "After the fix": "40.6"}
    for passage in app.cards[2].figure.passages:
        [(start, end, _)] = passage.highlights
        assert passage.text[start:end].startswith("SOLD")
    app.click_bar("In the test", 1)
    assert "SOLD" in app.evidence()[0].text
    app.window.evidence.close()

    app.click("strip_the_phrase")
    assert app.headline.startswith("Fixed: phrases removed")
    assert {row[0] for row in app.rows(0)} == {"To check"}
    assert not app.view.question.fix
    app.click("save_the_cleaned_table")
    app.choose_file(tmp_path / "clean.csv")
    with (tmp_path / "clean.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["archived_text"] for row in rows] == [row["description"] for row in rows]
    assert len(rows) == 600
    app.undo()
    assert app.rows(0)[0][0] == "Leak"


def test_an_answer_marks_and_clears_bars(app):
    app.go("Leakage", "Findings")
    app.click("yes")
    assert app.find("yes").isChecked() and not app.find("no").isChecked()
    assert app.rows(0)[0][0] == "Not a leak (your answer)"
    assert marked(app) == []
    app.go("Leakage", "Findings")
    app.click_row([row[2] for row in app.rows(0)].index("guide price"), 0)
    app.click("no")
    assert len(marked(app)) == 5


def test_dropping_a_column_reaches_the_other_tabs(app):
    app.go("Leakage", "Findings")
    app.click_row([row[2] for row in app.rows(0)].index("guide price"), 0)
    app.click("drop_the_column")
    app.go("Data", "Table")
    assert not any("guide price" in header for header in app.cards[0].figure.headers)
    assert "book_value" not in [field.name for field in app.window.document.outline.fields]


def test_the_view_says_that_it_is_checking_until_the_findings_are_there(app, monkeypatch):
    view, seen = app.go("Leakage", "Findings"), []
    monkeypatch.setattr(view.board, "draw", lambda panel: seen.append((panel.checking, panel.headline[:5])))
    app.set(replace_at(catalog.lecture(), "source.seed", 99))
    assert seen[0][0]
    assert seen[-1] == (False, "Leak:")


def test_the_checks_the_words_and_the_checklist_are_at_hand(app):
    app.go("Leakage", "Findings")
    app.pick("show", "Every check")
    assert {row[1] for row in app.rows(0)} == {"found", "passed", "not applicable"}
    app.pick("show", "Strongest words")
    app.click_bar(word := next(iter(app.bars())))
    assert word in app.evidence()[0].text.lower()
    app.window.evidence.close()
    app.pick("show", "Checklist")
    assert app.rows(0)[0][0] == "Would you know it when the model is used?"


def test_breaking_the_rules(app):
    app.go("Leakage", "Break the rules")
    kept, tested, real = map(float, app.bars().values())
    assert tested < 0.7 * min(kept, real)
    assert app.view.panel.headline.effect
    assert "5 models have been scored" in app.view.note.text()
    app.click_row(3, 1)
    assert app.headline == "Fitting the vectoriser on all rows makes no clear difference here."


def test_a_hunt_hides_the_findings_until_the_answer(app):
    app.go("Leakage", "Hunt the leak")
    app.enter("round_s_seed", 2)
    app.click("start_the_hunt")
    app.pick("clue", "Columns")
    assert next(iter(app.bars())) == "office_index"
    app.go("Leakage", "Findings")
    assert "hidden" in app.headline
    app.go("Leakage", "Hunt the leak")
    app.pick("your_answer", "A column leaks")
    app.click("commit")
    assert app.headline.startswith("Correct. A column leaks.")
    assert "office_index" in [row[2] for row in app.rows(0)]
    app.click("next_round")
    assert app.headline.startswith("Round 3")
    app.click("end_the_hunt")
    assert app.w.leakage == catalog.lecture().leakage


def test_a_click_on_a_check_that_found_something_shows_that_finding(app):
    app.set(replace_at(app.w, "recipes", app.w.recipes[:4]))  # no model reads the leaking text
    app.set(replace_at(app.w, "looking.leakage.finding", ("none",)))
    app.go("Leakage", "Findings")
    app.pick("show", "Every check")
    [row] = [number for number, cells in enumerate(app.rows(0)) if cells[1] == "found"][:1]
    reason = app.rows(0)[row][2]
    app.click_row(row, card=0)
    assert app.w.looking.leakage.finding != ("none",)
    app.pick("show", "Findings")
    assert reason.removesuffix(" It changes no score.") in app.headline


def test_a_check_whose_finding_is_fixed_does_not_say_that_it_changes_no_score():
    w = catalog.lecture()
    fixed = dataclasses.replace(findings.of(w, silent)[0], is_handled=True)
    why = findings.results(w, [fixed], silent)[fixed.candidate.kind][1]
    assert why == f"{fixed.candidate.sentence} It is already fixed."
