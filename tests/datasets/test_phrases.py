import numpy as np
import pytest

from cycleswap_gui.engine.datasets.drawing import choose
from cycleswap_gui.engine.datasets.phrases import Bank, prose
from cycleswap_gui.engine.table import strings


def test_a_phrase_with_many_wordings_is_no_likelier_than_another():
    bank = Bank([["other"], ["plain", "{a|b} {day}"]], {"day": ["Monday", "Friday"]})
    picks = bank.pick(np.random.default_rng(0), np.ones(4000))
    assert set(picks) == {"plain", "a Monday", "a Friday", "b Monday", "b Friday"}
    assert (picks == "plain").mean() == pytest.approx(0.5, abs=0.03)


def test_a_row_repeats_no_phrase():
    picks = Bank([["a", "b", "c", "d"]]).pick(np.random.default_rng(0), np.zeros((500, 3)))
    assert all(len(set(row)) == 3 for row in picks)


def test_prose_makes_sentences_and_skips_blanks():
    texts = prose(strings(["we LOVED it", ""]), strings([["", "avoid!"], ["fine", "I left"]]))
    assert list(texts) == ["We LOVED it. Avoid!", "Fine. I left."]


def test_choose_follows_each_rows_shares():
    chosen = choose(np.random.default_rng(0), np.tile([[0, 3, 0, 1], [1, 0, 0, 0]], (2000, 1)))
    assert np.bincount(chosen[::2]) / 2000 == pytest.approx([0, 0.75, 0, 0.25], abs=0.03)
    assert not chosen[1::2].any()
