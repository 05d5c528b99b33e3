"""The scan on large tables, on several text columns, and on rows and names that the user changed."""

import numpy as np
import pytest
from leak_checks import first, in_compare, scan, with_fix
from msgspec.structs import replace

from cycleswap_gui import cache, studies
from cycleswap_gui.engine.leakage import fixes, sample
from cycleswap_gui.engine.leakage.scan import in_other_columns
from cycleswap_gui.engine.table import Column, Table, strings
from cycleswap_gui.panel import spreadsheet
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, leak_labels, stages
from cycleswap_gui.studies.detection import scanning
from cycleswap_gui.workspace import Recipe, replace_at
from cycleswap_gui.workspace.data import Cleaning, Condition
from cycleswap_gui.workspace.leakage import Fix, Phrase

WORDS = Recipe(counts=True)


def tagged(texts, y):
    return [f"{text} [lane={'fast' if each > 550 else 'slow'}]" for text, each in zip(texts, y, strict=True)]


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 300)


def test_a_sample_keeps_a_rare_class(workspace, reviews, small_sample):
    rare = np.arange(1200) % 40 == 0
    texts = [text + " [chargeback]" * int(each) for text, each in zip(reviews["text"], rare, strict=True)]
    w = workspace({"text": texts, "y": rare * 1}, task="classes")
    read = scanning.sample(w, silent)
    assert len(read.rows) < 330
    assert (first(w).verdict, len(first(w).rows)) == ("leak", rare[read.training].sum())


def test_compare_does_not_search_the_columns_that_no_model_reads(workspace, reviews):
    w = workspace(reviews | {"text": tagged(*reviews.values()), "title": reviews["text"]})
    w = replace(w, recipes=(Recipe(), WORDS))
    studies.finished("models/compare", w, silent)
    assert scanning.is_scanned(w, silent)
    assert not cache.holds(in_other_columns, scanning.sample(w, silent))


def test_the_checks_read_no_test_row(workspace, reviews):
    w = workspace(reviews)
    [(_, test)] = fits.folds(w, silent)
    texts = np.array(reviews["text"], object)
    texts[test] = tagged(texts[test], reviews["y"][test])
    assert scan(workspace(reviews | {"text": texts})) == []


def test_a_figure_that_is_saved_before_the_scan_is_done_says_so(workspace, reviews):
    w = replace(workspace(reviews), recipes=(Recipe(), WORDS))

    def says_so():
        chart = stages.panel_without_waiting(
            lambda asked: studies.models.compare.study(asked, silent), w
        ).figures[0][0]
        return stages.CHECKING in spreadsheet.as_clipboard_text(chart)

    assert says_so()
    leak_labels.candidates(w, silent)
    assert not says_so()


@pytest.mark.parametrize("kind", ["phrase", "target_in_text"])
def test_a_leak_in_a_second_text_marks_only_the_models_that_read_it(workspace, reviews, rng, kind):
    titles, y = [text[:20] for text in rng.permutation(reviews["text"])], reviews["y"].round(-1)
    planted = {"phrase": tagged(titles, y), "target_in_text": list(map("{} ${:.0f}".format, titles, y))}
    w = workspace(reviews | {"y": y, "title": planted[kind]}, more_texts=("title",))
    found = scan(w)[0]
    assert (found.kind, found.column, found.verdict) == (kind, "title", "leak")
    assert [leak_labels.leaks(w, r) for r in (WORDS, replace(WORDS, without_texts=("title",)))] == [
        True,
        False,
    ]
    assert not leak_labels.leaks(with_fix(w, found), WORDS)


def test_a_model_is_marked_only_if_the_leak_changes_its_score(workspace, reviews):
    w = workspace(reviews | {"text": tagged(*reviews.values())})
    for feature in ("counts", "tfidf", "characters"):
        assert leak_labels.leaks(w, Recipe(**{feature: True}))
    assert not leak_labels.leaks(w, Recipe(sentiment=True))
    assert not leak_labels.leaks(w, Recipe(length=True))


def test_one_class_in_lower_case_marks_no_model_and_is_folded_away(workspace, reviews):
    high = reviews["y"] > 550
    texts = [text.lower() if is_high else text for text, is_high in zip(reviews["text"], high, strict=True)]
    w = workspace({"text": texts, "y": np.where(high, "high", "low")}, task="classes")
    assert [(each.kind, each.matters) for each in scan(w)] == [("form", False)]
    assert not any(leak_labels.leaks(w, recipe) for recipe in w.recipes)
    assert studies.finished("leakage/findings", w, silent).folded == ("other_findings",)
    assert in_compare(w)[0].effect


def test_findings_use_the_rows_that_are_kept_and_the_new_names(workspace, reviews):
    texts = reviews["text"][:600] + tagged(reviews["text"], reviews["y"])[600:]
    w = workspace(reviews | {"text": texts, "half": np.arange(1200) // 600})

    def keeping(half):
        cleaning = Cleaning((Condition("half", "=", (half,)),), names=(("text", "Advert"),))
        return replace_at(w, "source.cleaning", cleaning)

    assert not leak_labels.leaks(keeping("0"), WORDS)
    [found] = scan(keeping("1"))
    assert "100% of the texts in “Advert”" in found.message
    fixed = studies.finished("leakage/findings", with_fix(keeping("1"), found), silent)
    assert fixed.headline.startswith("Fixed: phrases removed from “Advert”.")


def test_new_rows_get_the_fixes_to_their_texts_and_all_stay():
    texts = strings(["A fine red bike for sale. SOLD."] * 3)
    table = Table.of("new", (Column("text", "text", texts), Column("fee", "number", np.ones(3))))
    done = Fix("strip", "text", (Phrase("SOLD."),)), Fix("deduplicate", "text"), Fix("drop", "fee")
    after = fixes.replayed(table, done, silent)
    assert (after["text"].values.tolist(), len(after.columns)) == (["A fine red bike for sale."] * 3, 2)
