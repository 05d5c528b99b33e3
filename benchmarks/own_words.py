"""How well each model ranks freely written descriptions of bicycles, and how often it warns.

    python benchmarks/own_words.py FILE.json

The file is {"labels": "how they were made", "descriptions": [{"text": "...", "condition": 1 to 5}]}; 5 is like new.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy import stats

from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, predicting, tables
from cycleswap_gui.workspace import Recipe, TypedText, replace_at

NEW_LISTINGS = 1_000


def interval(values, conditions):
    """A 95% bootstrap interval for the rank correlation."""
    samples = np.random.default_rng(0).integers(len(values), size=(1_000, len(values)))
    found = stats.pearsonr(*(stats.rankdata(each[samples], axis=1) for each in (values, conditions)), axis=1)
    return "{:.2f} to {:.2f}".format(*np.quantile(found.statistic, [0.025, 0.975]))


def report(w, recipe, texts, conditions):
    """Every text is given the same guide price and seller, so only its words rank it."""
    predictor = predicting.predictor(w, recipe, silent)
    free = predicting.typed_inputs(w, [TypedText(text) for text in texts], silent)
    fresh = replace(w, source=replace(w.source, rows=NEW_LISTINGS, seed=w.source.seed + 1))
    found, generated = (
        predictor.predict(inputs, np.arange(rows), silent)
        for inputs, rows in ((free, len(texts)), (tables.problem_of(fresh, silent).inputs, NEW_LISTINGS))
    )
    values = found.values.round(6)
    warned = (np.mean([bool(each) for each in result.oddities]) for result in (found, generated))
    rank = stats.spearmanr(values, conditions).statistic
    return "{:>8.3f}  {:<15}{:>14.1%}{:>14.1%}".format(rank, interval(values, conditions), *warned)


def rmse(w, recipe):
    return fits.tested(w, recipe, silent).score(fits.metric_of(w))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    content = json.loads(parser.parse_args().file.read_bytes())
    texts, conditions = zip(*((d["text"], d["condition"]) for d in content["descriptions"]), strict=True)
    print(f"{len(texts)} descriptions. {content['labels']}\n")
    print(f"{'':<32}{'Spearman':>8}  {'95% interval':<15}{'warns: these':>14}{'new listings':>14}")
    lecture, sellers = catalog.lecture(), catalog.card(catalog.SELLERS).preset
    extra = {
        catalog.LECTURE: [Recipe("Meaning", meaning=True)],
        catalog.SELLERS: [replace(sellers.recipes[-1], name="Meaning + TF-IDF", tfidf=True)],
    }
    for w in (lecture, sellers):
        for recipe in (*w.recipes[1:], *extra[w.source.dataset]):
            if not recipe.archived:
                try:
                    line = report(w, recipe, texts, np.array(conditions))
                except UserError as error:
                    line = error.problem
                print(f"{w.source.dataset + ': ' + recipe.name:<32}{line}", flush=True)

    print("\nRMSE on sellers, with new sentences in the test rows (by town) and repeated ones (at random)")
    for recipe in sellers.recipes:
        try:
            scores = [rmse(replace_at(sellers, "split.by", by), recipe) for by in ("group", "random")]
        except UserError:
            continue
        print("{:<32}{:>8.1f}{:>8.1f}".format(recipe.name, *scores))


if __name__ == "__main__":
    main()
