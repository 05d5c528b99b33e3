"""A study's result depends only on its arguments, and the window asks for early stages only where they save a wait."""

from functools import partial

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from tables import adverts, table

from cycleswap_gui import cache, studies
from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import leak_labels, stages
from cycleswap_gui.studies.report import sections
from cycleswap_gui.workspace import Recipe, TypedText, Workspace, replace_at
from cycleswap_gui.workspace.models import MEANING

COMPARE = "models/compare"


@pytest.fixture(autouse=True)
def cold_cache(monkeypatch):
    monkeypatch.setattr(cache, "entries", {})


def drawn(view, w):
    """Each panel that the window draws before it waits for the leak scan."""
    panels, steps = [], 0
    while steps is not None:
        panel, steps = studies.next_panel(view, partial(studies.finished, view), w, steps, silent)
        panels.append(panel)
    assert [panel.partial for panel in panels] == [True] * (len(panels) - 1) + [False]
    return panels


def bars_in(panel):
    return sum(np.isfinite(bar.value) for bar in panel.figures[0][0].bars)


def with_meaning():
    lecture = replace_at(catalog.lecture(), "source.rows", 200)
    return replace(lecture, recipes=(lecture.recipes[0], MEANING), typed=TypedText("A spotless bike"))


def test_bars_come_one_by_one_and_only_once():
    w = table(*adverts())
    assert [bars_in(panel) for panel in drawn(COMPARE, w)] == [2, 3, 4, 5]
    assert [bars_in(panel) for panel in drawn(COMPARE, w)] == [5]


def test_models_that_cannot_be_fitted_bring_no_early_stage_back():
    w = table(*adverts(90))
    w = replace(w, recipes=(w.recipes[0], *(replace(recipe, min_df=1000) for recipe in w.recipes[3:])))
    assert "could not be fitted" in drawn(COMPARE, w)[-1].warning
    assert len(drawn(COMPARE, w)) == 1


def test_a_stage_gives_the_same_panel_whatever_is_cached():
    w = table(*adverts())
    early = stages.at_stage(w, stages.Stage(steps=2, leak_scan="skip"))
    before = studies.finished(COMPARE, early, silent)
    assert bars_in(studies.finished(COMPARE, w, silent)) == 5
    after = studies.finished(COMPARE, early, silent)
    assert (before.headline, bars_in(before)) == (after.headline, bars_in(after))
    assert bars_in(after) == 2


def test_only_a_view_that_needs_the_scan_says_that_it_is_checking():
    w = replace(table(*adverts(90)), recipes=(Recipe(), Recipe(counts=True)))
    assert not drawn("data/table", w)[-1].checking
    early = drawn(COMPARE, w)[-1]
    assert early.checking and all(figure.caveat == stages.CHECKING for row in early.figures for figure in row)
    leak_labels.candidates(w, silent)
    assert not drawn(COMPARE, w)[-1].checking


def test_with_meaning_the_prediction_comes_before_the_words_effects():
    w = with_meaning()
    studies.comparison.compare(w, silent)
    first, second = drawn("lexicon/predict_from_it", w)
    assert first.words is None and first.headline == second.headline
    assert second.words and second.figures[1][0].id == "nearest"
    assert len(drawn("lexicon/predict_from_it", w)) == 1


def test_slow_parts_come_later_and_only_once():
    view = "models/inside_a_model"
    w = replace_at(with_meaning(), "looking.detail", "worst_predictions")
    assert len(drawn(view, w)) > 1
    assert len(drawn(view, w)) == 1


def test_no_file_can_ask_for_an_early_stage():
    early = stages.without_the_scan(catalog.lecture())
    assert stages.at_stage(early, stages.FINAL) == catalog.lecture()
    with pytest.raises(msgspec.ValidationError):
        msgspec.json.decode(msgspec.json.encode(early), type=Workspace)


def test_an_early_report_does_not_call_its_figures_out_of_date():
    w = replace(table(*adverts(90)), recipes=(Recipe(), Recipe(counts=True)))
    section = sections.kept(w, COMPARE, studies.finished(COMPARE, w, silent), silent)
    w = replace_at(w, "report.sections", (section,))
    assert drawn("report/preview", w)[-1].outdated == ()
