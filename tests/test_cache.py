"""The one cache: what counts as a key, what it keeps alive, and what it gives up."""

import gc
import weakref

import numpy as np
import pytest
from msgspec.structs import replace

from cycleswap_gui import cache, studies
from cycleswap_gui.content import catalog, views
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import comparison, fits
from cycleswap_gui.workspace import Recipe, replace_at


@pytest.fixture(autouse=True)
def empty(monkeypatch):
    monkeypatch.setattr(cache, "entries", {})


class Thing:
    def __init__(self, megabytes=0):
        self.values = np.zeros(megabytes * 10**6, np.uint8)


@cache.cached
def made(key, megabytes, progress):
    return Thing(megabytes)


def test_every_argument_but_progress_is_in_the_key():
    first = made("a", 0, silent)
    assert made("a", 0, print) is first
    assert made("b", 0, silent) is not first and made("a", 1, silent) is not first


def test_an_array_counts_by_its_content():
    first = made(np.arange(5000), 0, silent)
    assert made(np.arange(5000), 0, silent) is first
    assert made(np.r_[0:2500, 0, 2501:5000], 0, silent) is not first
    assert made(np.zeros(4), 0, silent) is not made(np.zeros(4, np.int64), 0, silent)


def test_a_key_keeps_nothing_alive_and_its_result_goes_with_it():
    model = Thing()
    alive = weakref.ref(model), weakref.ref(made(model, 0, silent))
    del model
    cache.trim()
    assert [each() for each in alive] == [None, None]


def test_what_the_last_job_used_stays_and_the_oldest_of_the_rest_goes(monkeypatch):
    monkeypatch.setattr(cache, "SPARE_BYTES", 5_500_000)
    for job in range(10):
        made(job, 1, silent)
        cache.trim()
    assert [job for job in range(10) if cache.holds(made, job, 1)] == [4, 5, 6, 7, 8, 9]
    for each in range(20):
        made(("one job", each), 1, silent)
    cache.trim()
    cache.trim()  # a job that was cancelled before it began
    assert all(cache.holds(made, ("one job", each), 1) for each in range(20))


def test_a_result_that_is_still_held_elsewhere_stays_the_same_object(monkeypatch):
    monkeypatch.setattr(cache, "SPARE_BYTES", 0)
    table = made("table", 5, silent)
    for job in range(2):
        cache.trim()
        made(job, 0, silent)
    assert made("table", 5, silent) is table


def evaluations(w):
    return [model.evaluation for model in comparison.compare(w, silent).models]


def test_editing_a_unit_or_a_name_refits_nothing():
    w = catalog.lecture()
    renamed = replace(w, recipes=tuple(replace(each, name=each.name + "!") for each in w.recipes))
    assert evaluations(w) == evaluations(replace_at(w, "roles.unit", "€")) == evaluations(renamed)
    assert "€" in studies.finished("models/compare", replace_at(w, "roles.unit", "€"), silent).headline


def test_a_long_comparison_is_fitted_once_and_an_old_one_is_freed(monkeypatch):
    monkeypatch.setattr(cache, "SPARE_BYTES", 0)
    w = replace(catalog.lecture(), recipes=tuple(Recipe(counts=True, alpha=n + 1) for n in range(30)))
    studies.finished("models/compare", w, silent)
    fitted = [weakref.ref(each) for each in evaluations(w)]
    cache.trim()
    assert evaluations(w) == [each() for each in fitted]
    for seed in range(2):
        fits.tested(replace_at(replace_at(w, "source.seed", seed), "source.rows", 20), Recipe(), silent)
        cache.trim()
    gc.collect()
    assert sum(each() is not None for each in fitted) < 5


def test_no_study_keeps_a_result_under_a_whole_workspace():
    w = replace_at(catalog.lecture(), "source.rows", 200)
    for id in views.IDS:
        studies.finished(id, w, silent)
    assert len(cache.entries) > 50 and not any(type(part) is type(w) for key in cache.entries for part in key)
