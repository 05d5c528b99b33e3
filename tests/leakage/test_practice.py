import numpy as np
import pytest
from leak_checks import scan, with_fix

from cycleswap_gui import cache
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.leakage.rule_breaking import trials
from cycleswap_gui.engine.models.metrics import FOR_NUMBERS
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.detection import leak_edits
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.leakage import PLANTED


@pytest.mark.slow
def test_each_round_is_what_the_detector_finds(workspace, reviews):
    kinds = set()
    for seed in range(15):
        w = leak_edits.with_hunt(workspace(reviews), seed)
        plant = tables.planted(w, w.leakage.hunt, silent)
        assert [each.kind for each in scan(w)[:1]] == [plant.kind] * (plant.kind != "none")
        assert (len(plant.table), len(plant.table.columns)) == (len(reviews["y"]), 3)
        kinds.add(plant.kind)
    assert kinds == set(PLANTED)


def test_a_seed_always_gives_the_same_round():
    w = leak_edits.with_hunt(catalog.lecture(), 5)
    texts = tables.table_of(w, silent)["description"].values
    cache.entries.clear()
    assert (tables.table_of(w, silent)["description"].values == texts).all()


def test_ending_a_hunt_takes_its_fixes_and_its_column_away():
    w = catalog.lecture()
    hunting = replace_at(leak_edits.with_hunt(w, 1), "roles.others", (*w.roles.others, "office_index"))
    ended = leak_edits.without_hunt(with_fix(hunting, scan(hunting)[0]))
    assert (ended.roles, ended.leakage) == (w.roles, w.leakage)


def test_only_peeking_at_the_target_flatters_on_noise(workspace, reviews, rng):
    problem = tables.problem_of(workspace(reviews | {"y": rng.normal(size=len(reviews["y"]))}), silent)

    def scores(sin):
        return trials(problem, sin, 400, 40, "standardise", FOR_NUMBERS[0], silent)

    _, tested, fresh = scores("keywords").mean(axis=0)
    assert tested < 0.9 * fresh
    _, tested, fresh = scores("alpha").T
    assert np.all(tested <= fresh + 1e-12)
    kept, tested, fresh = scores("vectoriser").mean(axis=0)
    assert kept != tested == pytest.approx(fresh, rel=0.01)


def test_trials_on_a_large_table_read_only_their_own_texts(monkeypatch):
    problem = tables.problem_of(replace_at(catalog.lecture(), "source.rows", 3001), silent)
    sizes, read = [], Corpus.__init__
    monkeypatch.setattr(
        Corpus, "__init__", lambda self, texts, p: sizes.append(len(texts)) or read(self, texts, p)
    )
    kept, tested, _ = trials(problem, "training", 120, 0, "standardise", FOR_NUMBERS[0], silent).mean(axis=0)
    assert 120 < max(sizes) <= 8 * 120
    assert tested < kept < 0.5 * problem.y.std(), "each text still goes with its own price"
