import re

import numpy as np
import pytest

from cycleswap_gui import limits
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.datasets import generate
from cycleswap_gui.workspace import Generated

NAMES = [name for name in catalog.NAMES if name != catalog.LECTURE]
GENERATED = [name for name in NAMES if catalog.card(name).generated]
DTYPES = {"number": "float64", "category": "object", "text": "object", "date": "datetime64[s]"}


@pytest.mark.parametrize("name", NAMES)
def test_the_seed_decides_the_rows(frame, name):
    first = frame(name, 700, seed=5)
    assert first.equals(frame.__wrapped__(name, 700, seed=5))
    assert not first.equals(frame(name, 700, seed=6))


@pytest.mark.parametrize("name", NAMES)
def test_the_preset_fits_its_table(frame, name):
    card = catalog.card(name)
    roles, table = card.preset.roles, generate(card.preset.source)
    used = filter(None, (roles.text, roles.target, roles.group, roles.time, roles.archived, *roles.others))
    assert not any(table[column].hidden for column in used)
    assert bool(card.truth) == any(column.hidden for column in table.columns) == card.generated
    assert not card.preset.recipes[0].has_text
    for flag in card.preset.draft.flags:
        pattern = r"\b(?:" + "|".join(map(re.escape, flag.words.split(", "))) + ")"
        assert 0.01 < frame(name)[roles.text].str.contains(pattern, case=False).mean() < 0.6, flag.name


@pytest.mark.parametrize("rows", [limits.FEWEST_ROWS, 501])
@pytest.mark.parametrize("name", GENERATED)
def test_every_slider_extreme_gives_a_whole_table(name, rows):
    rules = catalog.card(name).rules
    settings = [((rule.key, end),) for rule in rules for end in (rule.low, rule.high)]
    settings += [tuple((rule.key, getattr(rule, end)) for rule in rules) for end in ("low", "high")]
    for setting in settings:
        for column in generate(Generated(name, rows, limits.SEED, setting)).columns:
            assert column.values.shape == (rows,)
            assert column.values.dtype == DTYPES[column.kind]
            assert (name, column.name) == ("applications", "rating") or not column.missing().any()
            if column.kind == "text":
                assert not re.search(r"[{|}]|  |\.\.", "\n".join(column.values))
            elif column.levels:
                assert set(column.values) <= ({0, 1} if column.kind == "number" else set(column.levels))


@pytest.mark.parametrize("name", GENERATED)
def test_progress_is_reported_throughout(name):
    shares = [0]
    generate(Generated(name, 5000, 1), lambda _doing, share: shares.append(share))
    steps = np.diff([*shares, 1])
    assert steps.min() >= 0
    assert steps.max() < 0.11
