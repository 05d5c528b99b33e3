"""Each row gets its side once, and related rows stay on one side."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.model_selection import train_test_split
from tables import adverts, opened, table

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.models.splits import related_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Split, cleaning, replace_at
from cycleswap_gui.workspace.data import Condition


def lines_tested(w):
    return set(tables.table_of(w, silent).row_numbers[fits.folds(w, silent)[0].test].tolist())


def share_with_a_related_training_row(w, family):
    train, test = fits.folds(w, silent)[0]
    return np.isin(family[test], family[train]).mean()


def test_the_lecture_keeps_scikit_learns_test_rows_when_a_training_row_is_left_out():
    w = catalog.lecture()
    train, test = train_test_split(np.arange(1, 601), random_state=3)
    assert lines_tested(w) == lines_tested(cleaning.with_left_out(w, [int(train[0])])) == set(test)
    assert lines_tested(cleaning.with_left_out(w, [int(test[0])])) == set(test[1:])


def test_the_class_to_find_moves_no_row():
    texts, level = adverts(200)
    w = table(texts, np.where(level > 0, "a", "b"))
    assert lines_tested(replace_at(w, "roles.sought", "a")) == lines_tested(
        replace_at(w, "roles.sought", "b")
    )


def test_a_rule_that_removes_every_test_row_is_refused_in_words():
    texts, level = adverts(200)
    w = table(texts, level, day=np.arange(200))
    w = replace(w, roles=replace(w.roles, time="day"), split=Split("time"))
    with pytest.raises(UserError, match="each row stays on its side"):
        fits.folds(cleaning.with_rule(w, Condition("day", "<", ("100",))), silent)


EDITS = {
    "exact": lambda words, rng: words,
    "dropped": lambda words, rng: [word for word in words if rng.random() > 0.15],
    "swapped": lambda words, rng: list(rng.permutation(words)),
    "reworded": lambda words, rng: [word + "ish" if rng.random() < 0.15 else word for word in words],
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("classes", [False, True])
def test_copies_stay_on_one_side_and_no_row_is_lost(edit, classes, rng):
    texts, level = adverts(400)
    family = np.append(np.arange(400), rng.integers(100, size=300))
    texts += [" ".join(EDITS[edit](texts[row].split(), rng)) for row in family[400:]]
    w = table(texts, (np.where(level > 0, "a", "b") if classes else level)[family])
    train, test = fits.folds(w, silent)[0]
    assert len(train) + len(test) == 700 and len(test) == pytest.approx(175, abs=10)
    assert share_with_a_related_training_row(w, family) < 0.05
    assert share_with_a_related_training_row(replace_at(w, "split.copies_together", False), family) > 0.4
    assert "Copies of a text stay on one side." in fits.split_text(w, silent)


@pytest.mark.parametrize(("own_words", "people"), [(1, 150), (2, 40)])
def test_different_texts_with_one_persons_rare_words_stay_on_one_side(own_words, people, rng):
    texts, level = adverts(600)
    family = np.where(np.arange(600) < 4 * people, np.arange(600) // 4 * 4, np.arange(600))
    for row in range(4 * people):
        texts[row] += "".join(f" street{family[row]}x{n}" for n in range(own_words))
    w = table(texts, level[family])
    assert share_with_a_related_training_row(w, family) < 0.02
    assert "one person's rare words" in fits.split_text(w, silent)
    unrelated = table(texts, level)
    assert not related_of(tables.problem_of(unrelated, silent), silent).by_person


def test_stock_sentences_are_no_copies_so_the_lectures_file_keeps_the_lectures_split():
    listings = tables.table_of(catalog.lecture(), silent)
    w = table(listings["description"].values, listings["price"].values)
    assert len(set(listings["description"].values)) < 570
    assert fits.folds(w, silent)[0].test.tolist() == fits.folds(catalog.lecture(), silent)[0].test.tolist()


@given(
    st.sampled_from(["random", "stratified", "group", "time"]), st.sampled_from([1, 4]), st.integers(0, 50)
)
@settings(max_examples=40)
def test_every_split_keeps_its_own_promise_and_the_copies_together(by, folds, seed):
    rng = np.random.default_rng(seed)
    texts, level = adverts(300)
    family = np.append(np.arange(300), rng.integers(1 + seed, size=100))
    shops, days = rng.integers(40, size=400), rng.integers(1000, size=400)
    columns = {"text": np.array(texts)[family], "y": np.where(level > 0.8, "a", "b")[family]}
    w = opened(columns | {"shop": shops, "day": days}, "y", "text")
    w = replace(w, roles=replace(w.roles, group="shop", time="day"))
    for train, test in fits.folds(replace(w, split=Split(by, folds, seed, copies_together=True)), silent):
        assert not set(family[train]) & set(family[test])
        assert by != "group" or not set(shops[train]) & set(shops[test])
        latest_copy = [days[family == each].max() for each in family[test]]
        assert by != "time" or days[train].max() < min(latest_copy)


def test_a_class_that_is_too_small_for_every_fold_does_not_stop_a_stratified_split():
    texts, _ = adverts(200)
    y = np.array(["rare"] * 3 + ["a"] * 97 + ["b"] * 100)
    folds = fits.folds(replace_at(table(texts, y), "split.folds", 5), silent)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(200))
    assert [np.sum(y[fold.test] == "b") for fold in folds] == [20] * 5
