"""How well each model prices freely written descriptions of bicycles, and how often it warns.

    python benchmarks/own_words.py

The descriptions in blind_descriptions.json are model-written and model-labelled, and no model has learned from them.
"""

import json
from pathlib import Path

import numpy as np
from scipy import stats

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.datasets.cycleswap import draw_bikes
from cycleswap_gui.engine.datasets.phrases import world_of
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits
from cycleswap_gui.studies.prediction import own_words, predicting
from cycleswap_gui.workspace import TypedText, replace_at

LECTURE, SELLERS = catalog.lecture(), catalog.card(catalog.SELLERS).preset
WORLD = world_of(catalog.LECTURE)
BIKES_PER_TEXT = 20


def predicted(predictor, typed):
    return predictor.predict(predicting.typed_inputs(LECTURE, typed, silent), np.arange(len(typed)), silent)


def worth(description):
    return WORLD["conditions"][description["condition"]]["dollars"]


def rank_correlation(predictor, descriptions):
    """Every text gets the same guide price and seller, so only its words rank it."""
    values = predicted(predictor, [TypedText(each["text"]) for each in descriptions]).values.round(6)
    return stats.spearmanr(values, list(map(worth, descriptions))).statistic


def warned_share(predictor, descriptions):
    found = predicted(predictor, [TypedText(each["text"]) for each in descriptions])
    return np.mean([bool(warnings) for warnings in found.warnings])


def coverage(predictor, descriptions):
    """Of the ranges that are shown, the share that holds the price. Each text describes several random bicycles."""
    descriptions = descriptions * BIKES_PER_TEXT
    bikes = draw_bikes(np.random.default_rng(0), len(descriptions), catalog.rules_of(LECTURE.source))
    dollars = bikes.dollars | {"condition": np.array(list(map(worth, descriptions)))}
    for care in ("serviced", "new_tyres"):
        dollars[care] = WORLD["dollars"][care] * np.array([each[care] for each in descriptions])
    prices = bikes._replace(dollars=dollars).price

    typed = [
        TypedText(each["text"], (("book_value", float(guide)), ("shop", float(shop))))
        for each, guide, shop in zip(descriptions, bikes.guide, bikes.shop, strict=True)
    ]
    found = predicted(predictor, typed)
    shown = np.array([not warnings for warnings in found.warnings])
    return ((found.low <= prices) & (prices <= found.high))[shown].mean() if shown.any() else np.nan


def main():
    bank = json.loads(Path(__file__).with_name("blind_descriptions.json").read_bytes())
    plain, negation, new_use, off_topic = (
        [each for each in bank if each["kind"] == kind]
        for kind in ("plain", "negation", "new use", "off topic")
    )
    predictors = {own_words.LABEL: own_words.predictor(LECTURE, silent)}
    for w in (LECTURE, SELLERS):
        for recipe in w.recipes[1:]:
            if not recipe.archived:
                predictors[f"{w.source.dataset}: {recipe.name}"] = predicting.predictor(w, recipe, silent)

    print(f"{'':28}{'Spearman':>20}{'ordinary texts':>24}{'new use':>24}{'off topic':>12}")
    headers = ("plain", "negation", "no warning", "range holds", "no warning", "range holds", "no warning")
    print(f"{'':24}" + "".join(f"{header:>12}" for header in headers))
    for name, predictor in predictors.items():
        ranks = [rank_correlation(predictor, some) for some in (plain, negation)]
        shares = []
        for some in (plain + negation, new_use):
            shares += [1 - warned_share(predictor, some), coverage(predictor, some)]
        shares.append(1 - warned_share(predictor, off_topic))
        print(f"{name:26}" + "".join(f"{r:10.2f}  " for r in ranks) + "".join(f"{s:10.0%}  " for s in shares))

    print("\nRMSE on sellers, with new sentences in the test rows (by town) and repeated ones (at random)")
    for recipe in SELLERS.recipes:
        splits = (replace_at(SELLERS, "split.by", by) for by in ("group", "random"))
        scores = [fits.tested(w, recipe, silent).score(fits.metric_of(w)) for w in splits]
        print("{:<26}{:>10.1f}{:>10.1f}".format(recipe.name, *scores))


if __name__ == "__main__":
    main()
