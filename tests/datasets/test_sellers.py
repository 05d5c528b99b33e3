import json
import re

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.datasets.phrases import world_of
from cycleswap_gui.engine.language.text import sentences
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import replace_at

BANK = world_of("sellers")["sentences"]
SUBJECT = {sentence: subject for subject, group in BANK.items() for sentence in group}


def subjects(listings):
    return listings.description.map(lambda text: {SUBJECT[each] for each in sentences(text)})


def test_the_bank_has_many_whole_and_different_sentences(pytestconfig):
    def words(text):
        return tuple(re.findall(r"\w+", text.lower()))

    every = [sentence for group in BANK.values() for sentence in group]
    assert len(set(map(words, every))) == len(every) > 800
    assert sentences(" ".join(every)) == every
    assert list(BANK)[:4] == list(world_of("cycleswap")["conditions"])
    file = pytestconfig.rootpath / "tests/files/descriptions.json"
    free = [
        part for each in json.loads(file.read_bytes())["descriptions"] for part in sentences(each["text"])
    ]
    assert not set(map(words, free)) & set(map(words, every))


def test_prices_follow_the_lectures_rules_and_the_words_are_true(frame):
    listings = frame("sellers", 1200, noise=0)
    assert list(listings) == [*frame("cycleswap"), "town"]
    said = subjects(listings)
    assert [each & set(list(BANK)[:4]) for each in said] == [{each} for each in listings.condition]
    assert not any({fault, f"no {fault}"} <= each for each in said for fault in ("rust", "scratch", "repair"))
    told = pd.DataFrame({care: [int(care in each) for each in said] for care in ("serviced", "new_tyres")})
    fit = smf.ols(
        "price ~ 0 + condition + serviced + new_tyres + shop + book_value", listings.join(told)
    ).fit()
    assert np.allclose(fit.params, [110, -50, 30, -150, 35, 25, 60, 1])


def test_dishonest_sellers_hide_every_fault(frame, changed_by):
    assert not set().union(*subjects(frame("sellers", 600, honesty=0))) & {
        "good",
        "fair",
        "poor",
        "rust",
        "repair",
    }
    assert changed_by("sellers", honesty=0.5) == {"description", "archived_text"}
    assert changed_by("sellers", condition=2) == {"price"}


def test_no_test_sentence_is_in_the_training_rows_and_a_random_split_would_look_too_good():
    w = replace_at(catalog.card("sellers").preset, "source.rows", 2000)
    texts = studies.tables.table_of(w, silent)["description"].values
    for fold in studies.fits.folds(w, silent):
        train, test = ({each for text in texts[rows] for each in sentences(text)} for rows in fold)
        assert test and not train & test

    def rmse(by, model):
        return studies.fits.tested(replace_at(w, "split.by", by), w.recipes[model], silent).score(
            studies.fits.metric_of(w)
        )

    assert rmse("random", 3) + 8 < rmse("group", 3) < rmse("group", 0) - 10
