"""Chinese sentiment, and Chinese words against characters and their pairs.

    python benchmarks/chinese.py                      the counting scorer on the model-labelled chinese_sentences.tsv
    python benchmarks/chinese.py TABLE TEXT TARGET    words against characters

Scores are the mean over ten random splits. Times are of CPU, on 30,000 texts that each join three of the table's.
"""

import sys
from pathlib import Path

import numpy as np
import rjieba
from harness import cold, timed
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Cells, Format, Imported, Recipe, Roles, Split, replace_at

ROWS = 30_000
WAYS = {"words": True, "characters": False}


def scores(w):
    metric = fits.metrics_of(w)[1]
    for recipe in (w.recipes[0], *w.recipes[2:]):
        for way, cut in WAYS.items():
            splits = (replace_at(w, "split.seed", seed) for seed in range(10))
            tested = [fits.tested(each, replace(recipe, chinese_words=cut), silent) for each in splits]
            score = np.mean([each.score(metric) for each in tested])
            print(
                f"{recipe.name}, {way}: {metric.title} {score:,.6g}, {tested[0].models[0].columns:,} columns"
            )


def speed(problem):
    picks = np.random.default_rng(0).choice(problem.rows, (ROWS, 3))
    texts, y = ["。".join(each) for each in problem.text().values[picks]], problem.y[picks].sum(axis=1)
    cells = Cells(("text", "y"), (texts, list(map(str, y))), range(ROWS))
    w = catalog.for_table(
        Imported("large", cells, (Format("text"), Format("number", "."))), Roles("text", "y")
    )
    w = replace(w, split=Split(folds=5), never_negative=False)

    def fresh():
        cold()
        tables.problem_of(w, silent)

    times = {}
    for way, cut in WAYS.items():
        recipe = Recipe(tfidf=True, chinese_words=cut)
        _, times[way], tested = timed(lambda recipe=recipe: fits.tested(w, recipe, silent), 2, fresh)
        print(
            f"five folds of TF-IDF and ridge, {way}: {times[way]:.2f} s, R² {tested.score(fits.metrics_of(w)[2]):.3f}"
        )
    words = TfidfVectorizer(analyzer=lambda each: list(filter(text.TOKEN.match, rjieba.cut(each))), min_df=3)
    folds = KFold(5, shuffle=True, random_state=3)
    _, plain, found = timed(lambda: cross_val_score(make_pipeline(words, Ridge()), texts, y, cv=folds), 1)
    print(
        f"jieba in scikit-learn: {plain:.2f} s, R² {found.mean():.3f}; words are {plain / times['words']:.1f} times as fast"
    )


def sentiment():
    lines = Path(__file__).with_name("chinese_sentences.tsv").read_text("utf-8").splitlines()
    labels, sentences = zip(*(line.split("\t") for line in lines), strict=True)
    signs = np.array([{"positive": 1, "neutral": 0, "negative": -1}[label] for label in labels])
    for negation in (False, True):
        scoring = Scoring(counts=True, negation=negation)
        found = np.sign([scoring.function()(text.plain(sentence)) for sentence in sentences])
        print(
            f"{scoring.title}: right for {np.mean(found == signs):.0%} of {len(signs)}, "
            f"and the opposite for {np.mean(found * signs < 0):.0%}"
        )


def words_against_characters(path, text_column, target):
    source = studies.data.opening.read(Path(path), None, silent).source
    w = studies.data.opening.guessed(source, silent, target, text_column)
    scores(w)
    speed(tables.problem_of(w, silent))


if __name__ == "__main__":
    if sys.argv[1:]:
        words_against_characters(*sys.argv[1:])
    else:
        sentiment()
