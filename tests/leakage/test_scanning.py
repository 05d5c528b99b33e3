"""The scan on large tables, on several text columns, and on rows and names that the user changed."""

import numpy as np
import pytest
from cycleswap_gui.engine.leakage.context import _stream
from msgspec.structs import replace

from cycleswap_gui import cache, studies
from cycleswap_gui.engine.leakage import fixes, samples
from cycleswap_gui.engine.table import Column, Table, strings
from cycleswap_gui.panel import spreadsheet
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import leak_edits, marks, scanning, tables
from cycleswap_gui.workspace import Recipe, replace_at
from cycleswap_gui.workspace.data import Cleaning, Condition
from cycleswap_gui.workspace.leakage import Fix, Phrase
from cycleswap_gui.workspace.models import FEATURES

WORDS = Recipe(counts=True)


def tagged(texts, y):
    return [f"{text} [lane={'fast' if each > 550 else 'slow'}]" for text, each in zip(texts, y, strict=True)]


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(samples, "QUICK", 300)


def test_a_sample_keeps_a_rare_class_and_counts_it_rightly(workspace, reviews, small_sample):
    rare = np.arange(1200) % 40 == 0
    texts = [text + " [chargeback]" * int(each) for text, each in zip(reviews["text"], rare, strict=True)]
    found = marks.prepare(workspace({"text": texts, "y": rare * 1}, task="classes"), silent)[0]
    assert (found[0].verdict, len(found[0].rows)) == ("leak", 30)
    context = scanning.context_of(workspace({"text": texts, "y": rare * 1}, task="classes"), silent)
    assert context.count(np.flatnonzero(rare[context.rows])) == "about 30"
    assert context.count(np.arange(len(context.rows))) == "about 1,200"


def test_marks_need_one_scan_of_what_models_read(workspace, reviews, monkeypatch):
    w = workspace(reviews | {"text": tagged(*reviews.values()), "title": reviews["text"]})
    w, calls, ranked = replace(w, recipes=(Recipe(), WORDS)), [], scanning.ranked
    monkeypatch.setattr(scanning, "ranked", lambda w, found: calls.append(set(found)) or ranked(w, found))
    for each in (w, replace_at(w, "looking.model", 0)):
        studies.finished("models/compare", each, silent)
    assert calls == [set(scanning.LEAKING)]
    title = tables.table_of(w, silent)["title"]
    assert not cache.holds(_stream, title, scanning.context_of(w, silent).rows)


def test_a_figure_that_is_saved_before_the_scan_is_done_says_so(workspace, reviews):
    w = replace(workspace(reviews), recipes=(Recipe(), WORDS))

    def says_so():
        chart = marks.drafted(lambda: studies.models.compare.study(w, silent)).figures[0][0]
        return marks.CHECKING in spreadsheet.as_clipboard_text(chart)

    assert says_so()
    marks.prepare(w, silent)
    assert not says_so()


@pytest.mark.parametrize("kind", ["phrase", "target_in_text", "form"])
def test_a_leak_in_a_second_text_marks_only_the_models_that_read_it(workspace, reviews, rng, kind):
    titles, y = [text[:20] for text in rng.permutation(reviews["text"])], reviews["y"]
    planted = {
        "phrase": tagged(titles, y),
        "target_in_text": list(map("{} ${:.0f}".format, titles, y)),
        "form": [title.upper() if each > 560 else title for title, each in zip(titles, y, strict=True)],
    }
    w = workspace(reviews | {"title": planted[kind]}, more_texts=("title",))
    found = scanning.scan(w, silent)[0]
    assert (found.kind, found.column, found.verdict) == (kind, "title", "leak")
    assert [marks.leaks(w, r) for r in (WORDS, replace(WORDS, without_texts=("title",)))] == [True, False]
    assert not marks.leaks(leak_edits.with_fix(w, found), WORDS)


def test_every_kind_of_feature_is_marked(workspace, reviews):
    w = workspace(reviews | {"text": tagged(*reviews.values())})
    switched = {name: (("x",) if name == "flags" else True) for name in FEATURES}
    assert "meaning" in switched
    assert all(marks.leaks(w, Recipe(**{name: on})) for name, on in switched.items())


def test_findings_use_the_rows_that_are_kept_and_the_new_names(workspace, reviews):
    texts = reviews["text"][:600] + tagged(reviews["text"], reviews["y"])[600:]
    w = workspace(reviews | {"text": texts, "half": np.arange(1200) // 600})

    def keeping(half):
        cleaning = Cleaning((Condition("half", "=", (half,)),), names=(("text", "Advert"),))
        return replace_at(w, "source.cleaning", cleaning)

    assert not marks.leaks(keeping("0"), WORDS)
    [found] = scanning.scan(keeping("1"), silent)
    assert "“Advert”, in 100% of the rows" in found.message
    fixed = studies.finished("leakage/findings", leak_edits.with_fix(keeping("1"), found), silent)
    assert fixed.headline.startswith("Fixed: phrases removed from “Advert”.")


def test_new_rows_get_the_fixes_to_their_texts_and_all_stay():
    texts = strings(["A fine red bike for sale. SOLD."] * 3)
    table = Table("new", (Column("text", "text", texts), Column("fee", "number", np.ones(3))))
    done = Fix("strip", "text", (Phrase("SOLD."),)), Fix("deduplicate", "text"), Fix("drop", "fee")
    after = fixes.replayed(table, done, silent)
    assert (after["text"].values.tolist(), len(after.columns)) == (["A fine red bike for sale."] * 3, 2)
