import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import train_test_split

from cycleswap_gui.progress import silent
from cycleswap_gui.studies import leakage, tables


def first(w):
    return leakage.scanning.scan(w, silent)[0]


def cleaned(w, finding):
    return tables.table_of(leakage.edits.with_fix(w, finding), silent)


def thirds(y):
    return np.digitize(y, np.quantile(y, [1 / 3, 2 / 3]))


def test_clean_text_passes_and_what_cannot_be_checked_says_so(workspace, reviews):
    statuses = {
        kind: each.status for kind, each in leakage.scanning.outcomes(workspace(reviews), silent).items()
    }
    assert {kind for kind, status in statuses.items() if status != "passed"} == {
        "column",
        "group",
        "time",
        "proxy",
    }
    assert set(statuses.values()) == {"passed", "not applicable"}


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
    assert first(w).kind == "phrase"
    assert cleaned(w, first(w))["text"].values.tolist() == live


def test_a_number_in_a_fixed_line_can_be_the_leak(workspace, reviews):
    texts = [f"{text} Fee charged: {y / 7:.2f}." for text, y in zip(*reviews.values(), strict=True)]
    assert first(workspace(reviews | {"text": texts})).evidence == ("Fee charged: #.",)


def test_one_strong_plain_sentence_is_only_for_review(workspace, reviews, rng):
    project = rng.random(len(reviews["y"])) < 0.15
    texts = ["Sold as seen. " * int(p) + text for p, text in zip(project, reviews["text"], strict=True)]
    found = first(workspace({"text": texts, "y": reviews["y"] - 300 * project}))
    assert (found.evidence, found.verdict) == (("Sold as seen.",), "review")
    assert found.message.endswith("Would you know this when the model is used?")


def test_a_line_that_is_handed_out_at_random_is_not_reported(workspace, reviews, rng):
    texts = [f"{text} [status: {rng.choice(['sold', 'refunded'])}]" for text in reviews["text"]]
    assert leakage.scanning.scan(workspace(reviews | {"text": texts}), silent) == ()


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
        found = first(workspace(columns, text=text))
        assert (found.kind, found.column, found.verdict) == ("target_in_text", "title", verdict)


def test_a_class_that_is_named_in_its_text(workspace, reviews):
    names = np.array(["low risk", "middling", "high risk"])[thirds(reviews["y"])]
    texts = [f"{text} {name}" for text, name in zip(reviews["text"], names, strict=True)]
    found = first(workspace({"text": texts, "y": names}, task="classes"))
    assert (found.kind, set(found.evidence)) == ("target_in_text", set(names))


def test_a_ratio_is_blamed_and_its_honest_partner_is_not(workspace, reviews, rng):
    size = rng.uniform(10, 20, len(reviews["y"]))
    w = workspace(reviews | {"size": size, "each": reviews["y"] / size}, others=("size", "each"))
    assert [(each.verdict, each.column) for each in leakage.scanning.scan(w, silent)] == [("leak", "each")]
    clean = leakage.edits.with_fix(w, first(w))
    assert clean.roles.others == ("size",)
    assert [column.name for column in tables.table_of(clean, silent).columns] == ["text", "y", "size"]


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
    price = leakage.leak_cost.price(w, first(w), silent)
    assert price.tested < min(price.left_one_out, price.fixed) < price.real
    for honest in ((sums - y) / 3, np.bincount(groups, rng.permutation(y))[groups] / 4):
        assert leakage.scanning.scan(workspace(reviews | {"shop": shops, "mean": honest}), silent) == ()


@pytest.mark.parametrize("ending", ["", " Thanks"])
def test_duplicates_are_removed_and_priced_as_scikit_learn_does(workspace, reviews, ending):
    texts, y = reviews["text"][:500], reviews["y"][:500]
    w = workspace({"text": texts + [text + ending for text in texts], "y": np.tile(y, 2)})
    assert (first(w).kind, first(w).verdict) == ("duplicates", "leak")
    assert cleaned(w, first(w))["text"].values.tolist() == texts
    w = replace(w, recipes=(w.recipes[0], w.recipes[-1]))
    train, test, y_train, y_test = train_test_split(texts, y, random_state=3)
    words = TfidfVectorizer(min_df=3).fit(train)
    predicted = Ridge(tol=1e-10).fit(words.transform(train), y_train).predict(words.transform(test))
    price = leakage.leak_cost.price(w, first(w), silent)
    assert price.fixed == pytest.approx(root_mean_squared_error(y_test, predicted), rel=1e-4)
    assert price.tested < price.real


def test_copies_with_unrelated_targets_lift_nothing(workspace, reviews, rng):
    w = workspace({"text": reviews["text"][:600] * 2, "y": rng.permutation(reviews["y"])})
    outcome = leakage.scanning.outcomes(w, silent)["duplicates"]
    assert (outcome.status, outcome.reason[:9]) == ("passed", "600 texts")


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
    found = leakage.scanning.outcomes(w, silent)[kind].findings[0]
    price, clean = leakage.leak_cost.price(w, found, silent), leakage.edits.with_fix(w, found)
    assert price.tested < price.fixed
    assert (clean.split.by, getattr(clean.roles, kind)) == (kind, *column)
    assert leakage.scanning.outcomes(clean, silent)[kind].status == "passed"
    assert (
        leakage.scanning.outcomes(workspace(reviews | column, **{kind: found.column}), silent)[kind].status
        == "passed"
    )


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
    lines = np.array(["OSLO (3 May) /", "LIMA (9 June) /", "BERN (1 July) /"])[thirds(reviews["y"])]
    texts = [
        f"{text} {line}" if rng.random() < 0.25 else text.replace(". ", f". {line} ", 1)
        for text, line in zip(reviews["text"], lines, strict=True)
    ]
    w = workspace(reviews | {"text": texts})
    assert cleaned(w, first(w))["text"].values.tolist() == reviews["text"]
