import re

import numpy as np
import pytest
from leak_checks import cleaned, first, scan, statuses, with_fix

from cycleswap_gui import studies
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import leakage, tables


def thirds(y):
    return np.digitize(y, np.quantile(y, [1 / 3, 2 / 3]))


def test_clean_text_passes_and_what_cannot_be_checked_says_so(workspace, reviews):
    said = statuses(workspace(reviews))
    assert {kind for kind, status in said.items() if status != "passed"} == {
        "column",
        "group",
        "time",
        "proxy",
    }
    assert set(said.values()) == {"passed", "not applicable"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "lines", "share"),
    [
        ("{text} {line}", ("Passed to the outlet.", "Left as it was.", "Moved to the window."), 1),
        ("{line}\n{text}", ("state: cold", "state: usual", "state: warm"), 1),
        ("{line} {text}", ("[lane=slow]", "[lane=usual]", "[lane=fast]"), 0.08),
        ("Held back. {text} {line}", ("Sent to the outlet.", "", ""), 0.5),
        ("{line}{text}", ("【滞销】", "", "【热销】"), 0.4),
        ("{text} {line}", ("Credit sent on {n} {month} 2020.", "", ""), 0.2),
        ("{text} {line}", ("(ref. A-{n}, kept back)", "", "(ref. B-{n}, sent on)"), 0.5),
    ],
)
def test_a_planted_line_is_found_and_stripped_exactly(workspace, reviews, rng, form, lines, share):
    live, planted = reviews["text"], []
    for text, level in zip(live, thirds(reviews["y"]), strict=True):
        line = lines[level].format(n=rng.integers(1, 29), month=rng.choice(["May", "June", "July", "March"]))
        planted.append(form.format(text=text, line=line) if line and rng.random() < share else text)
    w = workspace(reviews | {"text": planted})
    assert first(w).kind in ("phrase", "note")
    assert cleaned(w, first(w))["text"].values.tolist() == live


def test_a_number_in_a_fixed_line_can_be_the_leak(workspace, reviews):
    texts = [f"{text} Fee charged: {y / 7:.2f}." for text, y in zip(*reviews.values(), strict=True)]
    assert first(workspace(reviews | {"text": texts})).evidence[0].startswith("charged: ")


def test_equal_statistics_get_an_equal_verdict_whatever_the_words(workspace, reviews, rng):
    said = (reviews["y"] > 560) & (rng.random(len(reviews["y"])) < 0.8)
    found = []
    for verb in ("sold", "went"):
        texts = [
            f"{t} It {verb} above asking." if s else t for t, s in zip(reviews["text"], said, strict=True)
        ]
        found.append(first(workspace(reviews | {"text": texts})))
    assert [each.verdict for each in found] == ["leak", "leak"]
    assert found[0].without_it == found[1].without_it > found[0].with_it


def test_a_line_that_is_handed_out_at_random_is_not_reported(workspace, reviews, rng):
    texts = [f"{text} [status: {rng.choice(['sold', 'refunded'])}]" for text in reviews["text"]]
    assert scan(workspace(reviews | {"text": texts})) == []


def test_a_stated_price_is_masked_and_other_numbers_stay(workspace, reviews, rng):
    texts = [
        f"{text} Size {rng.integers(40, 60)} cm." + f" Only ${y * 10:,.0f}!" * (rng.random() < 0.3)
        for text, y in zip(*reviews.values(), strict=True)
    ]
    w = workspace({"text": texts, "y": reviews["y"] * 10})
    assert (first(w).kind, first(w).verdict) == ("target_in_text", "leak")
    for before, after in zip(texts, cleaned(w, first(w))["text"].values, strict=True):
        assert after == before.partition("$")[0] + "$#!" * ("$" in before)


@pytest.mark.parametrize(
    "forms", [("One Star", "Two Stars", "Three Stars"), ("1/3", "2/3", "3/3"), ("★", "★★", "★★★")]
)
def test_a_rating_in_another_column_is_for_review_until_a_model_reads_it(workspace, reviews, rng, forms):
    level = thirds(reviews["y"])
    titles = [
        forms[n] if rng.random() < 0.3 else text[:20] for n, text in zip(level, reviews["text"], strict=True)
    ]
    columns = {"text": reviews["text"], "y": level + 1, "title": titles}
    for text, verdict in (("text", "review"), ("title", "leak")):
        found = first(w := workspace(columns, text=text))
        assert (found.kind, found.column, found.verdict) == ("target_in_text", "title", verdict)
    if "Star" in forms[0]:  # the singular would tell the rating too
        assert {each for each in cleaned(w, found)["title"].values if "#" in each or "Star" in each} == {
            "# #"
        }


@pytest.mark.parametrize("classes", [["low risk", "middling", "high risk"], ["Kötü", "İdare eder", "İyi"]])
def test_a_class_that_is_named_in_its_text(workspace, reviews, classes):
    names = np.array(classes)[thirds(reviews["y"])]
    texts = [f"{text} {name}" for text, name in zip(reviews["text"], names, strict=True)]
    found = first(workspace({"text": texts, "y": names}, task="classes"))
    assert (found.kind, set(found.evidence)) == ("target_in_text", set(names))


def test_a_ratio_is_blamed_and_its_honest_partner_is_not(workspace, reviews, rng):
    size = rng.uniform(10, 20, len(reviews["y"]))
    w = workspace(reviews | {"size": size, "each": reviews["y"] / size}, others=("size", "each"))
    assert [(each.verdict, each.column) for each in scan(w)] == [("leak", "each")]
    clean = with_fix(w, first(w))
    assert clean.roles.others == ("size",)
    assert [column.name for column in tables.table_of(clean, silent).columns] == ["text", "y", "size"]


def test_a_class_that_is_the_gap_between_two_columns(workspace, reviews, rng):
    size, high = rng.integers(20, 200, len(reviews["y"])), reviews["y"] > 560
    columns = {
        "text": reviews["text"],
        "y": np.where(high, "yes", "no"),
        "size": size,
        "sum": 7 * size + high,
    }
    found = first(workspace(columns, task="classes"))
    assert (found.verdict, set(found.evidence)) == ("leak", {"size", "sum"})


def test_a_column_that_is_filled_in_for_one_class(workspace, reviews, rng):
    high = reviews["y"] > 600
    w = workspace(
        {"text": reviews["text"], "y": high * 1, "paid": np.where(high, rng.random(len(high)), np.nan)},
        task="classes",
    )
    assert (first(w).verdict, first(w).evidence) == ("leak", ("paid",))


def test_a_group_mean_leaks_only_if_it_includes_the_row(workspace, reviews, rng):
    groups, y = np.arange(len(reviews["y"])) % 300, reviews["y"]
    sums, shops = np.bincount(groups, y)[groups], [f"s{group}" for group in groups]
    w = workspace(reviews | {"shop": shops, "mean": (sums / 4).round(1)})
    assert (first(w).verdict, first(w).evidence) == ("leak", ("mean", "shop"))
    w = workspace(reviews | {"shop": shops, "mean": (sums / 4).round(1)}, others=("mean",))
    tested, real, left_one_out, fixed = (
        bar.value for bar in leakage.leak_cost.chart(w, first(w).finding, silent)[0].bars
    )
    assert tested < min(left_one_out, fixed) < real
    for honest in ((sums - y) / 3, np.bincount(groups, rng.permutation(y))[groups] / 4):
        assert scan(workspace(reviews | {"shop": shops, "mean": honest})) == []


def test_copies_with_unrelated_targets_lift_nothing(workspace, reviews, rng):
    w = workspace({"text": reviews["text"][:600] * 2, "y": rng.permutation(reviews["y"])})
    assert scan(w) == []


@pytest.mark.parametrize("kind", ["group", "time"])
def test_a_random_split_flatters_until_the_fix(workspace, reviews, rng, kind):
    groups = np.arange(len(reviews["y"])) // 20
    texts = [
        f"{text} {'xyz'[g % 3]}{chr(97 + g // 3)}q" for text, g in zip(reviews["text"], groups, strict=True)
    ]
    shops = [f"s{group}" for group in groups]
    column = (
        {"shop": shops} if kind == "group" else {"day": np.datetime64("2020-01-01") + np.arange(len(groups))}
    )
    w = workspace({"text": texts, "y": reviews["y"] + rng.normal(0, 100, 60)[groups]} | column)
    found = next(each for each in scan(w) if each.kind == kind)
    clean = with_fix(w, found)
    assert found.with_it < found.without_it
    assert (clean.split.by, getattr(clean.roles, kind)) == (kind, *column)
    assert statuses(clean)[kind] == "not applicable"
    assert statuses(workspace(reviews | column, **{kind: found.column}))[kind] == "passed"


@pytest.mark.parametrize("signs", [("Newsdesk.", "Newsdesk."), ("Newsdesk", "NEWSDESK")])
@pytest.mark.parametrize("line", [" Passed to the outlet.", " تم الحفظ."])
def test_a_sign_off_that_every_text_has_is_not_stripped_with_the_line_after_it(
    workspace, reviews, signs, line
):
    live = [f"{text} {signs[n % 3 == 0]}" for n, text in enumerate(reviews["text"])]
    texts = [text + line * int(level == 0) for text, level in zip(live, thirds(reviews["y"]), strict=True)]
    w = workspace(reviews | {"text": texts})
    assert cleaned(w, first(w))["text"].values.tolist() == live


def test_a_line_in_every_text_is_found_when_its_place_varies(workspace, reviews, rng):
    lines = np.array(["OSLO (3 May) /", "BERN (1 July) /"])[1 * (reviews["y"] > 550)]
    texts = [
        f"{text} {line}" if rng.random() < 0.25 else text.replace(". ", f". {line} ", 1)
        for text, line in zip(reviews["text"], lines, strict=True)
    ]
    w = workspace(reviews | {"text": texts})
    assert cleaned(w, first(w))["text"].values.tolist() == reviews["text"]


def remark(rng, high):
    verbs = ("praised", "renewed", "upgraded") if high else ("returned", "disputed", "cancelled")
    choices = (
        ("Later", "Afterwards", "Soon"),
        ("we", "they", "somebody"),
        verbs,
        ("it", "the order", "everything"),
    )
    return " ".join(rng.choice(each) for each in choices) + rng.choice([".", " twice.", " by phone!"])


@pytest.mark.parametrize("marker", ["", "UPDATE: ", "\n"])
def test_a_freely_worded_remark_is_cut_from_where_it_begins(workspace, reviews, rng, marker):
    texts = [
        f"{text} {marker}{remark(rng, y > 550)}" if rng.random() < 0.4 else text
        for text, y in zip(*reviews.values(), strict=True)
    ]
    w = workspace(reviews | {"text": texts})
    assert [each.kind for each in scan(w)] == ["note"]
    assert cleaned(w, first(w))["text"].values.tolist() == reviews["text"]


def test_a_name_before_a_remark_stays_and_a_label_goes_whole(workspace, reviews, rng):
    live = [text + " Matt" * (n % 40 == 0) for n, text in enumerate(reviews["text"])]
    for label in ("", "Agent's note: "):
        texts = [
            f"{t} {label}{remark(rng, y > 550)}" if rng.random() < 0.4 else t
            for t, y in zip(live, reviews["y"], strict=True)
        ]
        w = workspace(reviews | {"text": texts})
        assert cleaned(w, first(w))["text"].values.tolist() == live


def test_a_fix_for_texts_that_were_cut_off_says_what_is_lost(workspace, reviews):
    texts = [text[:60] if y < 560 else text for text, y in zip(*reviews.values(), strict=True)]
    panel = studies.finished("leakage/findings", workspace(reviews | {"text": texts}), silent)
    assert "get the whole texts from their source" in panel.note
    assert panel.fix == "shorten_every_text"
    assert re.search(r"It removes [34]\d% of the column's text", panel.change)


def test_a_sign_off_stays_when_the_remark_after_it_is_cut(workspace, reviews, rng):
    live = [f"{text}\nNewsdesk" for text in reviews["text"]]
    texts = [
        f"{t} {remark(rng, y > 550)}" if rng.random() < 0.4 else t
        for t, y in zip(live, reviews["y"], strict=True)
    ]
    w = workspace(reviews | {"text": texts})
    assert cleaned(w, first(w))["text"].values.tolist() == live


def test_a_labelled_remark_in_the_texts_own_words_goes_with_its_label(workspace, reviews, rng):
    texts = [
        f"{text} UPDATE: {rng.choice(reviews['text'])[:41]}" if y < 500 else text
        for text, y in zip(*reviews.values(), strict=True)
    ]
    w = workspace(reviews | {"text": texts})
    assert [(each.kind, each.verdict) for each in scan(w)] == [("note", "leak")]
    assert cleaned(w, first(w))["text"].values.tolist() == reviews["text"]


def test_a_remark_that_tells_nothing_is_not_reported(workspace, reviews, rng):
    texts = [f"{text} UPDATE: {remark(rng, rng.random() < 0.5)}" for text in reviews["text"]]
    assert scan(workspace(reviews | {"text": texts})) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "both"),
    [
        (lambda text: text.replace('"', "”"), str),
        (str.lower, str.lower),
        (lambda text: text.strip('"'), lambda text: text.strip('"')),
        (lambda text: text.replace(". ", " .  "), str),
        (lambda text: text[:60], lambda text: text[:60]),
    ],
)
def test_classes_from_two_sources_get_one_format(workspace, reviews, rng, change, both):
    live, fake = [f'"{text}"' for text in reviews["text"]], rng.random(len(reviews["y"])) < 0.5
    texts = [change(text) if is_fake else text for text, is_fake in zip(live, fake, strict=True)]
    w = workspace({"text": texts, "y": np.where(fake, "fake", "real")}, task="classes")
    assert [each.kind for each in scan(w) if each.fix] == ["form"]
    assert cleaned(w, first(w))["text"].values.tolist() == list(map(both, live))


def test_a_sorted_file_is_for_review(workspace, reviews):
    order = np.argsort(reviews["y"])
    found = scan(workspace({n: np.array(each)[order] for n, each in reviews.items()}))
    assert [(each.kind, each.verdict, each.fix) for each in found] == [("order", "review", None)]


@pytest.mark.parametrize("written", [lambda n: 5000 + n, "row{}".format])
def test_an_identifier_that_follows_the_target(workspace, reviews, rng, written):
    places = np.argsort(np.argsort(reviews["y"]))
    columns = {"id": list(map(written, places)), "key": list(map(written, rng.permutation(places)))}
    w = workspace(reviews | columns, others=("id",))
    assert [(f.kind, f.verdict, f.column) for f in scan(w)] == [("order", "leak", "id")]
    assert with_fix(w, first(w)).roles.others == ()


def test_the_time_between_two_dates(workspace, reviews, rng):
    start = np.datetime64("2015-01-01") + rng.integers(3000, size=len(reviews["y"]))
    w = workspace(reviews | {"last_day": start + (reviews["y"] // 5).astype(int), "day": start})
    assert (first(w).kind, first(w).evidence) == ("column", ("last_day", "day"))


@pytest.mark.parametrize("named", [True, False])
def test_a_fee_at_a_rate_per_tier(workspace, reviews, rng, named):
    tiers = rng.integers(3, size=len(reviews["y"]))
    fee = {"fee": (reviews["y"] * np.array([0.02, 0.1, 0.3])[tiers]).round(2)}
    w = workspace(reviews | fee | ({"tier": np.array(list("abc"))[tiers]} if named else {}))
    assert (first(w).verdict, first(w).evidence) == ("leak", ("fee", "tier")[: 1 + named])


def test_the_target_inside_an_address(workspace, reviews, rng):
    pages = [f"shop.example/{rng.integers(10**6)}/price-{y:.0f}.html" for y in reviews["y"]]
    found = scan(workspace(reviews | {"page": pages}))
    assert [(each.kind, each.column) for each in found] == [("target_in_text", "page")]


@pytest.mark.parametrize(
    ("written", "masked", "verdict"),
    [(lambda y: f"{y / 1000:.1f}k", "#k", "leak"), (lambda y: f"was ${1.15 * y:,.0f}", "was $#", "review")],
)
def test_the_target_in_another_form_or_nearly(workspace, reviews, rng, written, masked, verdict):
    y, says = np.exp(reviews["y"] / 150).round() * 100, rng.random(len(reviews["y"])) < 0.3
    live = [f"Post is ${rng.integers(5, 40)}. {text}" for text in reviews["text"]]
    w = workspace(
        {"text": [t + f" {written(v)}" * int(s) for t, v, s in zip(live, y, says, strict=True)], "y": y}
    )
    assert (first(w).kind, first(w).verdict) == ("target_in_text", verdict)
    expected = [text + f" {masked}" * int(say) for text, say in zip(live, says, strict=True)]
    assert cleaned(w, first(w))["text"].values.tolist() == expected


@pytest.mark.parametrize("form", ["[held] {}", "{} see memo", "{} 已退回"])
def test_a_tag_in_two_rows_of_a_hundred(workspace, reviews, rng, form):
    rows = rng.choice(np.argsort(reviews["y"])[:120], 24, replace=False)
    w = workspace(
        reviews | {"text": [form.format(t) if n in rows else t for n, t in enumerate(reviews["text"])]}
    )
    assert cleaned(w, first(w))["text"].values.tolist() == reviews["text"]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "share"), [("phrase", 0.1), ("note", 0.6)])
def test_what_tells_the_class_is_reported_even_if_the_text_tells_it_too(workspace, reviews, rng, kind, share):
    rare = rng.random(len(reviews["y"])) < 0.25
    live = [f"{'Profit' if r else 'Cargo'} {text}" for r, text in zip(rare, reviews["text"], strict=True)]
    added = [remark(rng, r) if kind == "note" else "[held]" * int(r) for r in rare]
    texts = [
        f"{t} {more}".strip() if rng.random() < share else t for t, more in zip(live, added, strict=True)
    ]
    w = workspace({"text": texts, "y": rare * 1}, task="classes")
    fixed = [cleaned(w, each)["text"].values.tolist() for each in scan(w) if each.kind == kind]
    assert live in fixed


@pytest.mark.parametrize("closing", ["We open at nine.", "Collect from unit {n}. Speak to {name}."])
def test_one_sellers_template_is_one_finding(workspace, reviews, rng, closing):
    rows = rng.choice(np.argsort(reviews["y"])[-180:], 70, replace=False)
    texts = list(reviews["text"])
    for row in rows:
        line = closing.format(
            n=rng.integers(60), name=rng.choice("Ana Bo Cem Dara Eli Fay Gus Hal Ivo".split())
        )
        texts[row] = f"Welcome to our shop! {texts[row]} {line} All goods are checked."
    w = workspace(reviews | {"text": texts})
    assert len([each for each in scan(w) if not each.is_handled]) == 1
    assert cleaned(w, first(w))["text"].values.tolist() == reviews["text"]
