"""What the detector must not say: the same thing twice, or more than its evidence shows."""

import numpy as np
import pytest
from leak_checks import cleaned, first, scan, statuses, with_fix

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import leak_labels, tables
from cycleswap_gui.workspace import replace_at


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
    assert [(each.kind, each.column) for each in found if each.column != "text"] == [("group", "host")]


@pytest.mark.parametrize(
    ("words", "rating"), [("No one came.", 1), ("服务一流。", 1), ("Code -1 shown.", -1)]
)
def test_a_number_that_never_changes_does_not_state_the_target(workspace, reviews, rng, words, rating):
    y = rng.choice([rating, 2, 3, 4, 5], len(reviews["y"]))
    said = (y == rating) & (rng.random(len(y)) < 0.4)
    texts = [f"{words} {text}" if say else text for text, say in zip(reviews["text"], said, strict=True)]
    assert statuses(workspace({"text": texts, "y": y}))["target_in_text"] == "passed"


@pytest.mark.parametrize(
    "opinions",
    [
        ("Waste of money.", "Not good.", "Works well.", "Love it!"),
        ("质量太差了。", "不好用。", "物流很快。", "非常满意。"),
    ],
)
def test_short_opinions_are_no_leak_and_a_fix_says_that_it_would_empty_them(
    workspace, reviews, rng, opinions
):
    level = np.digitize(reviews["y"], np.quantile(reviews["y"], [0.25, 0.5, 0.75]))
    texts = [
        rng.choice([opinions[n], f"{text} {opinions[n]}", text], p=[0.3, 0.2, 0.5])
        for text, n in zip(reviews["text"], level, strict=True)
    ]
    w = workspace({"text": texts, "y": level + 1})
    assert [each.message for each in scan(w) if each.verdict == "leak"] == []
    assert "texts empty." in studies.finished("leakage/findings", w, silent).change


def test_a_tag_is_not_reported_again_as_a_format(workspace, reviews):
    texts = [text + " [cleared]" * int(y > 560) for text, y in zip(*reviews.values(), strict=True)]
    w = workspace(reviews | {"text": texts})
    assert [each.kind for each in scan(w)] == ["phrase"]


def test_copies_are_not_reported_again_as_groups(workspace, reviews):
    rows = np.append(np.arange(900), np.arange(300) % 30)
    columns = {name: np.array(values)[rows] for name, values in reviews.items()}
    found = scan(workspace(columns | {"shop": [f"s{row % 300}" for row in rows]}))
    assert [each.kind for each in found] == ["duplicates"]


def test_the_lectures_words_stand_in_for_the_seller():
    found = [
        each for each in scan(replace_at(catalog.lecture(), "leakage.audit", "shop")) if each.kind == "proxy"
    ]
    assert [each.column for each in found] == ["shop"]
    assert "warranty" in found[0].evidence


def test_rooms_that_are_near_the_price_in_thousands_are_at_most_a_question(workspace, reviews, rng):
    rooms = rng.integers(1, 5, len(reviews["y"]))
    texts = [f"{text} It has {n} rooms." for text, n in zip(reviews["text"], rooms, strict=True)]
    w = workspace({"text": texts, "y": (1000 * rooms * rng.normal(1, 0.15, len(rooms))).round()})
    assert {each.verdict for each in scan(w)} == {"review"}


@pytest.mark.parametrize("rows", [250, 400, 1000])
def test_the_second_half_of_every_review_is_no_remark(rows):
    w = replace_at(replace_at(catalog.card("hotels").preset, "source.rows", rows), "source.seed", 1)
    assert statuses(w)["note"] == "passed"


def test_two_columns_of_many_values_are_not_the_same_groups(workspace, reviews, rng):
    y = reviews["y"]
    fee = np.append(y[:1000] + rng.normal(0, 20, 1000), np.digitize(y[1000:], [560]) * 150 + 480)
    columns = {"fee": fee, "tax": y + rng.normal(0, 30, len(y))}
    assert {each.column for each in scan(workspace(reviews | columns))} == {"fee", "tax"}


@pytest.mark.parametrize(("kind", "column"), [("group", "shop"), ("time", "day")])
def test_the_words_of_groups_or_periods_mark_no_model_once_the_split_is_fixed(
    workspace, reviews, rng, kind, column
):
    days = rng.integers(480, size=len(reviews["y"]))
    groups, words = days // 12, ["".join(rng.choice(list("chjqvwxyz"), 7)) for _ in range(120)]
    texts = [
        " ".join([text, *(words[3 * group + n] for n in rng.permutation(3)[:2])])
        for text, group in zip(reviews["text"], groups, strict=True)
    ]
    cells = {"shop": [f"s{group}" for group in groups], "day": np.datetime64("2020-01-01") + days}
    y = reviews["y"] + rng.normal(0, 150, 40)[groups]
    w = workspace({"text": texts, "y": y, column: cells[column]})
    [found] = [each for each in scan(w) if each.kind == kind]
    assert (found.column, found.verdict) == (column, "review")
    assert not leak_labels.leaks(with_fix(w, found), w.recipes[-1])


def test_a_line_for_each_value_of_a_status_column_stays_a_leak(workspace, reviews, rng):
    lines = [f"Sent to {''.join(rng.choice(list('chjqvwxyz'), 7))} today." for _ in range(10)]
    status = rng.integers(10, size=len(reviews["y"]))
    texts = [f"{text} {lines[n]}" for text, n in zip(reviews["text"], status, strict=True)]
    w = workspace({"text": texts, "y": reviews["y"] + 100 * status, "status": [f"s{n}" for n in status]})
    assert leak_labels.leaks(w, w.recipes[-1])


def test_a_status_line_stays_a_leak_where_the_target_follows_groups_and_dates(workspace, reviews, rng):
    shops = rng.integers(40, size=len(reviews["y"]))
    y = reviews["y"] + 10 * shops
    texts = [f"{t} [{'cleared' if n > 760 else 'held'}]" for t, n in zip(reviews["text"], y, strict=True)]
    columns = {"shop": [f"s{n:02}" for n in shops], "day": np.datetime64("2020-01-01") + 9 * shops}
    found = scan(workspace({"text": texts, "y": y} | columns))[0]
    assert (found.kind, found.verdict) == ("phrase", "leak")


@pytest.fixture
def headlines(reviews, rng):
    """In capitals, with no stops. High targets end in words of their own, and are no longer than the others."""
    high = reviews["y"] > 560
    endings = [("QTR", "YEAR", "HALF"), ("GROUP", "TOTAL", "OPER"), ("NET", "LOSS", "PAYOUT", "DIVIDEND")]
    words = [text.replace(".", "").upper().split()[: rng.integers(6, 9)] for text in reviews["text"]]
    texts = [
        " ".join([*w[:-3], *map(rng.choice, endings)] if up else w) for w, up in zip(words, high, strict=True)
    ]
    return {"text": texts, "y": reviews["y"]}


@pytest.mark.parametrize("sign", [">>", "###"])
def test_a_remark_after_a_sign_is_cut_and_not_just_its_sign(workspace, headlines, rng, sign):
    words, noted = (
        [f"q{a}{b}" for a in "abcdefghijkl" for b in "aeiouy"],
        rng.random(len(headlines["y"])) < 0.4,
    )
    texts = [
        f"{text} {sign} {' '.join(rng.choice(words, rng.integers(3, 8)))}" if note else text
        for text, note in zip(headlines["text"], noted, strict=True)
    ]
    w = workspace({"text": texts, "y": headlines["y"] - 250 * noted})
    assert np.mean(cleaned(w, first(w))["text"].values == np.array(headlines["text"], object)) > 0.98


def test_a_tag_before_a_short_text_is_no_label_of_a_remark(workspace, headlines, rng):
    tiers = rng.choice(["", "<tier:gold> ", "<tier:iron> "], len(headlines["y"]), p=[0.7, 0.15, 0.15])
    y = headlines["y"] + 200 * np.char.count(tiers, "gold") - 200 * np.char.count(tiers, "iron")
    w = workspace({"text": np.char.add(tiers, headlines["text"]), "y": y})
    fixed = tables.table_of(with_fix(w, scan(w)[0]), silent)
    assert fixed["text"].values.tolist() == headlines["text"]


def test_rows_without_a_date_are_no_period(workspace, reviews, rng):
    lost = rng.random(len(reviews["y"])) < 0.08
    days = np.where(lost, "", (np.datetime64("2020-01-01") + rng.integers(400, size=len(lost))).astype(str))
    texts = [
        text + " [withdrawn]" * int(is_lost) for text, is_lost in zip(reviews["text"], lost, strict=True)
    ]
    found = scan(workspace({"text": texts, "y": reviews["y"] - 300 * lost, "day": days}))[0]
    assert (found.column, found.verdict) == ("text", "leak")
