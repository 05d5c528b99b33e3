"""The leak mark and the fixes, on a student's own table."""

import csv
import json

import numpy as np
import pytest
from PySide6.QtCore import Qt

from cycleswap_gui import cli
from cycleswap_gui.export import documents
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, leak_labels, stages, tables
from cycleswap_gui.workspace import Roles, replace_at

ROWS = 600
TEXT_MODELS = ["+ Keywords", "Bag of words", "TF-IDF"]


@pytest.fixture
def listings(rng):
    """Texts in a made-up language, whose words explain about half of the price."""
    words = np.array(["".join(rng.choice(list("bdfgklmnprstaeiou"), 6)) for _ in range(200)])
    chosen = rng.integers(len(words), size=(ROWS, 12))
    price = 500 + 60 * (chosen < 20).sum(axis=1) + rng.normal(0, 60, ROWS)
    return {
        "description": [" ".join(words[row]).capitalize() + "." for row in chosen],
        "price": price.round(-2),
    }


@pytest.fixture
def opened(app, tmp_path):
    def open_(columns):
        with (tmp_path / "own.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        app.open_table(tmp_path / "own.csv")
        app.set(replace_at(app.w, "roles", Roles("description", "price")))
        return tmp_path / "own.csv"

    return open_


def with_two_leaks(listings):
    """A third of the texts state their price, and the others end in a status line."""
    high = listings["price"] > np.median(listings["price"])
    ends = [
        f"Asking ${price:.0f}."
        if row % 3 == 0
        else "[SOLD ABOVE ASKING]"
        if high[row]
        else "[SOLD AT A DISCOUNT]"
        for row, price in enumerate(listings["price"])
    ]
    return listings | {"description": list(map("{} {}".format, listings["description"], ends))}


def marked(app):
    app.go("Models", "Compare")
    return [bar.label.removesuffix(" (leaks)") for bar in figure(app, "chart").bars if bar.tone == "leak"]


def place(app, id):
    return [card.figure.id for card in app.cards].index(id)


def figure(app, id):
    return app.cards[place(app, id)].figure


def select(app, kind, id="findings"):
    app.go("Leakage", "Findings")
    if id not in [card.figure.id for card in app.cards]:
        app.click("show_more_figures")
    app.click_row([key[0] for key in figure(app, id).keys].index(kind), place(app, id))


def apply_fix(app):
    app.click(app.view.question.fix)


def test_the_archived_column_is_marked_as_the_text_too(app):
    app.go("Data", "Table")
    app.click("more")
    app.pick("text", "archived text")
    assert marked(app) == [recipe.name for recipe in app.w.recipes[1:]]
    assert "SOLD" in app.headline
    assert not app.view.panel.headline.effect
    app.go("Lexicon", "Other scorers")
    assert [bar.label for bar in figure(app, "agreement").bars if bar.tone == "leak"] == ["Learned words"]


def test_the_mark_stays_until_both_leaks_are_fixed(app, opened, listings):
    opened(with_two_leaks(listings))
    assert marked(app) == TEXT_MODELS
    select(app, "target_in_text")
    assert "200 of the 600 texts" in app.view.panel.change
    apply_fix(app)
    assert marked(app) == TEXT_MODELS
    select(app, "phrase")
    promised = app.bars(place(app, "cost"))["After the fix"]
    apply_fix(app)
    assert (
        "findings" not in [card.figure.id for card in app.cards]
        or "leak" not in figure(app, "findings").tones
    )
    assert marked(app) == []
    assert promised in app.bars().values()
    assert app.notice == ""


def test_a_price_in_the_text_marks_only_the_models_that_can_read_it(app, opened, listings):
    stated = list(map("{} Asking ${:.0f}.".format, listings["description"], listings["price"]))
    opened(listings | {"description": stated})
    assert marked(app) == TEXT_MODELS


def test_a_text_model_is_shown_first_even_if_they_all_leak(app, opened, listings):
    opened(with_two_leaks(listings))
    assert marked(app) == TEXT_MODELS
    assert app.view.panel.selected > 0
    assert app.headline.endswith("Would a new text have it?")


def test_every_finding_starts_from_the_students_own_score(app, opened, listings):
    opened(with_two_leaks(listings))
    app.go("Models", "Compare")
    app.click_bar("Bag of words (leaks)")
    own = app.bars()["Bag of words (leaks)"]
    for kind in ("phrase", "target_in_text"):
        select(app, kind)
        assert app.bars(place(app, "cost"))["In the test"] == own


@pytest.mark.slow
def test_a_leaking_column_sits_apart_until_it_is_ticked(app, opened, listings, tmp_path, capsys):
    opened(listings | {"fee": listings["price"] * 0.05})
    assert marked(app) == []
    select(app, "column", "other_findings")
    assert "cost" not in [card.figure.id for card in app.cards]
    app.go("Data", "Table")
    app.tick("other_columns_for_the_models", "fee")
    assert marked(app) == ["Baseline", "+ Sentiment", *TEXT_MODELS]
    assert "fee" in app.headline

    app.save(tmp_path / "work.cycleswap")
    cli.run(["compare", str(tmp_path / "work.cycleswap"), "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert all(model["leaks"] for model in printed["models"])
    assert printed["best"] is None
    assert "fee" in printed["warnings"][0]
    for name in ("report.html", "notebook.ipynb", "job.py"):
        documents.write(app.w, tmp_path / name, silent)
        assert "(leaks)" in (tmp_path / name).read_text(encoding="utf-8")

    select(app, "column")
    app.click("yes")
    assert marked(app) == []


def test_bars_come_first_and_say_that_the_scan_is_not_done(app, opened, listings, monkeypatch):
    opened(with_two_leaks(listings))
    view, seen = app.go("Models", "Compare"), []
    monkeypatch.setattr(view, "drawn", seen.append)
    app.set(replace_at(app.w, "source.sample", ROWS - 50))
    *early, last = seen
    assert early
    assert all(each.checking and each.headline.endswith(stages.CHECKING) for each in early)
    assert not any(each.headline.effect for each in seen)
    assert not last.checking
    assert marked(app) == TEXT_MODELS


def test_compare_asks_and_the_fix_is_right_there(app, opened, listings):
    opened(with_two_leaks(listings))
    app.go("Models", "Compare")
    for _ in range(2):
        assert "That is more than luck" not in app.headline
        promised = app.view.panel.doubt.finding.without_it
        model = app.view.panel.doubt.finding.recipe
        app.click(app.view.question.fix)
        assert fits.tested(app.w, model, silent).score(fits.metric_of(app.w)) == promised
    assert app.headline.endswith("That is more than luck.")
    assert marked(app) == [] and app.view.question.finding is None


def test_compare_leads_to_the_evidence_and_takes_a_yes(app, opened, listings):
    opened(with_two_leaks(listings))
    app.go("Models", "Compare")
    doubted = app.view.panel.doubt.finding.candidate
    app.click("see_the_evidence")
    assert app.view.id == "leakage/findings" and doubted.sentence in app.headline
    app.go("Models", "Compare")
    app.click("yes")
    assert app.view.panel.doubt.finding.candidate is not doubted
    app.click("yes")
    assert app.headline.endswith("That is more than luck.")


def test_the_scan_runs_without_being_asked_and_the_tab_opens_on_it(app, opened, listings):
    opened(with_two_leaks(listings))
    assert stages.ask_without_waiting(lambda w: leak_labels.leaks(w, w.recipes[-1]), app.w) == (True, False)
    app.press(Qt.Key.Key_5, Qt.KeyboardModifier.ControlModifier)
    assert app.view.id == "leakage/findings"


def test_the_mark_does_not_give_a_hunt_away(app, opened, listings):
    opened(listings)
    app.go("Leakage", "Hunt the leak")
    app.click("start_the_hunt")
    while tables.planted(app.w, app.w.leakage.hunt, silent).kind != "phrase":
        app.set(replace_at(app.w, "leakage.hunt.seed", app.w.leakage.hunt.seed + 1))
    assert marked(app) == []
    assert app.notice == leak_labels.HUNT
    app.go("Leakage", "Hunt the leak")
    app.click("commit")
    assert app.w.leakage.hunt.answer and app.notice != leak_labels.HUNT
    assert "Bag of words" in marked(app)


@pytest.mark.slow
def test_splits_by_group_and_by_time_add_up(app, opened, listings, rng):
    seller, day = rng.integers(40, size=ROWS), rng.integers(360, size=ROWS)
    own = np.array(["".join(rng.choice(list("cvwxzuy"), 7)) for _ in range(52)])
    extras = zip(listings["description"], own[seller], own[40 + day // 30], strict=True)
    texts = [" ".join(rng.permutation([*text[:-1].lower().split(), *more])) for text, *more in extras]
    price = listings["price"] + rng.normal(0, 150, 40)[seller] + 50 * (day // 30)
    dates = np.datetime64("2020-01-01") + day
    opened(
        {
            "description": texts,
            "price": price.round(),
            "seller": [f"s{n}" for n in seller],
            "day": dates,
        }
    )
    app.set(replace_at(replace_at(app.w, "roles.group", "seller"), "roles.time", "day"))
    for kind in ("group", "time"):
        select(app, kind)
        app.click(f"Split by {kind}")
    [(train, test)] = fits.folds(app.w, silent)
    assert not set(seller[train]) & set(seller[test])
    assert day[train].max() < day[test].min()
    assert marked(app) == []

    app.click("more")
    app.click("new_groups_only")
    assert marked(app) == ["Baseline", "+ Sentiment", *TEXT_MODELS]
    app.go("Leakage", "Findings")
    app.click("take_back_the_fixes")
    assert app.w.split.apart == ()
