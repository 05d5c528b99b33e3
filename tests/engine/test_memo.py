import numpy as np

from cycleswap_gui.engine import memo


def test_heavy_results_give_way_to_a_budget_and_light_ones_stay(monkeypatch):
    monkeypatch.setattr(memo, "MOST_BYTES", 1000)
    kept = memo.Memo(96)
    kept.get("light", lambda: "first")
    for key in range(40):
        kept.get(key, lambda: np.zeros(100))
    gone = [key for key in range(40) if kept.get(key, lambda: None) is None]
    assert gone == list(range(40 - memo.ALWAYS_KEPT))
    assert kept.get("light", lambda: "second") == "first"
