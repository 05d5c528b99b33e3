from dataclasses import replace

import pytest
from stress import Stress

from cycleswap_gui import cache, studies
from cycleswap_gui.panel import Bar, Bars
from cycleswap_gui.storage.recovery_store import Owner
from cycleswap_gui.ui.core.document import Document

pytestmark = pytest.mark.slow


def test_a_random_user_meets_no_crash_hang_error_or_stale_result(app, tmp_path):
    user = Stress(app.window, tmp_path, seed=1)
    for _ in range(400):
        user.step()
    assert user.checked > 5


def test_two_windows_log_off_and_failing_writes_lose_no_edit(app, tmp_path):
    user = Stress(app.window, tmp_path, seed=2)
    for _ in range(6):
        user.share()
    assert user.edits_found == 72


def test_two_people_on_one_account_lose_nothing_and_see_only_their_own_work(app, tmp_path):
    user = Stress(app.window, tmp_path, seed=3)
    for _ in range(4):
        user.take_turns()
    assert user.edits_found == 48


def test_a_copy_that_opens_for_anyone_is_caught(app, tmp_path, monkeypatch):
    monkeypatch.setattr(Owner, "proof", "")
    user = Stress(app.window, tmp_path, seed=3)
    with pytest.raises(AssertionError, match=r"sees \w+'s work"):
        [user.take_turns() for _ in range(4)]


def test_an_edit_that_is_lost_with_no_question_is_caught(app, tmp_path, monkeypatch):
    monkeypatch.setattr(Document, "is_unsaved", False)
    with pytest.raises(AssertionError, match="lost with no question"):
        Stress(app.window, tmp_path, seed=2).share()


@pytest.mark.parametrize("part", ["sentence", "figure"])
def test_a_cache_key_that_leaves_out_an_input_is_caught(app, tmp_path, monkeypatch, part):
    @cache.cached
    def seed_of(_dataset):
        return app.w.source.seed

    def study(w, progress, real=studies.data.picture.study):
        seed = seed_of(w.source.dataset)
        figures = ((Bars("", "", (Bar("Seed", seed, ""),)),),)
        return replace(real(w, progress), headline=str(seed) * (part == "sentence"), figures=figures)

    monkeypatch.setattr(studies.data.picture, "study", study)
    user = Stress(app.window, tmp_path, seed=1)
    app.go("Data", "Picture")
    user.check()
    app.enter("seed", 7)
    with pytest.raises(AssertionError, match=f"a stale {part}"):
        user.check()
    assert user.checked == 1 and seed_of(app.w.source.dataset) != 7, "the warm cache is still in place"
