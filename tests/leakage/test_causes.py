"""What the detector must not say: the same thing twice, or more than its evidence shows."""

import numpy as np
import pytest

from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import leak_edits, scanning, tables
from cycleswap_gui.workspace import replace_at


def scan(w):
    return scanning.scan(w, silent)


def test_columns_that_repeat_the_host_are_one_finding(workspace, reviews, rng):
    hosts = rng.integers(60, size=len(reviews["y"]))
    texts = [
        f"{text} {'xyz'[h % 3]}{chr(97 + h // 3)}q" for text, h in zip(reviews["text"], hosts, strict=True)
    ]
    pages = {
        name: [f"https://rent.example/{name}/{7 * h}" for h in hosts] for name in ("page", "photo", "icon")
    }
    y = reviews["y"] + rng.normal(0, 200, 60)[hosts]
    found = scan(workspace({"text": texts, "y": y} | pages | {"host": [f"h{h}" for h in hosts]}))
    assert [(each.kind, each.column) for each in found] == [("group", "host")]


@pytest.mark.parametrize(
    ("words", "rating"), [("No one came.", 1), ("服务一流。", 1), ("Code -1 shown.", -1)]
)
def test_a_number_that_never_changes_does_not_state_the_target(workspace, reviews, rng, words, rating):
    y = rng.choice([rating, 2, 3, 4, 5], len(reviews["y"]))
    said = (y == rating) & (rng.random(len(y)) < 0.4)
    texts = [f"{words} {text}" if say else text for text, say in zip(reviews["text"], said, strict=True)]
    outcomes = scanning.outcomes(workspace({"text": texts, "y": y}), silent)
    assert outcomes["target_in_text"].status == "passed"


def test_a_description_with_numbers_is_not_a_dated_line(workspace, reviews, rng):
    rooms = rng.integers(1, 6, len(reviews["y"]))
    texts = [
        f"This is a {n} Bedroom {rng.integers(1, 3)} Bath home. {text}" if rng.random() < 0.4 else text
        for text, n in zip(reviews["text"], rooms, strict=True)
    ]
    found = scan(workspace({"text": texts, "y": reviews["y"] + 200 * rooms}))
    assert [(each.kind, each.verdict) for each in found] == [("phrase", "review")]
    assert "after the outcome" not in found[0].message


@pytest.mark.parametrize(
    "opinions",
    [
        ("Waste of money.", "Not good.", "Works well.", "Love it!"),
        ("质量太差了。", "不好用。", "物流很快。", "非常满意。"),
    ],
)
def test_short_opinions_are_no_leak_and_no_fix_empties_them(workspace, reviews, rng, opinions):
    level = np.digitize(reviews["y"], np.quantile(reviews["y"], [0.25, 0.5, 0.75]))
    texts = [
        rng.choice([opinions[n], f"{text} {opinions[n]}", text], p=[0.3, 0.2, 0.5])
        for text, n in zip(reviews["text"], level, strict=True)
    ]
    w = workspace({"text": texts, "y": level + 1})
    found = scan(w)
    fixed = [tables.table_of(leak_edits.with_fix(w, each), silent) for each in found if each.fix]
    assert [each.message for each in found if each.verdict == "leak"] == []
    assert sum(table["text"].missing().sum() for table in fixed) == 0


def test_a_tag_is_not_reported_again_as_a_format(workspace, reviews):
    texts = [text + " [cleared]" * int(y > 560) for text, y in zip(*reviews.values(), strict=True)]
    w = workspace(reviews | {"text": texts})
    assert scanning.outcomes(w, silent)["form"].status == "found"
    assert [each.kind for each in scan(w)] == ["phrase"]


def test_copies_are_not_reported_again_as_groups(workspace, reviews):
    rows = np.append(np.arange(900), np.arange(300) % 30)
    columns = {name: np.array(values)[rows] for name, values in reviews.items()}
    found = scan(workspace(columns | {"shop": [f"s{row % 300}" for row in rows]}))
    assert [each.kind for each in found] == ["duplicates"]


def test_the_lectures_words_stand_in_for_the_seller():
    found = scanning.outcomes(catalog.lecture(), silent)["proxy"].findings
    assert [each.column for each in found] == ["shop"]
    assert "warranty" in found[0].evidence


def test_rooms_that_are_near_the_price_in_thousands_do_not_state_it(workspace, reviews, rng):
    rooms = rng.integers(1, 5, len(reviews["y"]))
    texts = [f"{text} It has {n} rooms." for text, n in zip(reviews["text"], rooms, strict=True)]
    w = workspace({"text": texts, "y": (1000 * rooms * rng.normal(1, 0.15, len(rooms))).round()})
    assert scanning.outcomes(w, silent)["target_in_text"].status == "passed"


@pytest.mark.parametrize("rows", [250, 400, 1000])
def test_the_second_half_of_every_review_is_no_remark(rows):
    w = replace_at(replace_at(catalog.card("hotels").preset, "source.rows", rows), "source.seed", 1)
    assert scanning.outcomes(w, silent, only=["note"])["note"].status == "passed"


def test_two_columns_of_many_values_are_not_the_same_groups(workspace, reviews, rng):
    y = reviews["y"]
    fee = np.append(y[:1000] + rng.normal(0, 20, 1000), np.digitize(y[1000:], [560]) * 150 + 480)
    columns = {"fee": fee, "tax": y + rng.normal(0, 30, len(y))}
    assert {each.column for each in scan(workspace(reviews | columns))} == {"fee", "tax"}
