"""Any folder of tables against plain NLTK and scikit-learn: python benchmarks/real_tables.py FOLDER

Each table opens with its guessed roles. The scores of every text must equal NLTK's.
"""

import sys
from pathlib import Path

import numpy as np
from harness import cold, timed
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.progress import silent
from cycleswap_gui.storage.suffixes import SUFFIXES
from cycleswap_gui.studies import comparison, stages, tables
from cycleswap_gui.studies.data import opening
from cycleswap_gui.studies.lexicon import scores
from cycleswap_gui.workspace.edits import untuned


def plain_ladder(texts, y, classes):
    """The standard ladder without its keywords, and TF-IDF's RMSE or accuracy."""
    from plain import compounds

    train, test = train_test_split(np.arange(len(y)), test_size=0.25, random_state=3)
    sentiment = compounds(texts)[:, None]
    (LogisticRegression() if classes else LinearRegression()).fit(sentiment[train], y[train]).predict(
        sentiment[test]
    )
    for words in (CountVectorizer(min_df=3), TfidfVectorizer(min_df=3)):
        model = make_pipeline(words, LogisticRegression(max_iter=2000) if classes else Ridge())
        predicted = model.fit(texts[train], y[train]).predict(texts[test])
    return np.mean(predicted == y[test]) if classes else np.sqrt(np.mean((predicted - y[test]) ** 2))


def report(path):
    from plain import compounds, nltk_vader

    w = opening.open_table(path, None, silent).workspace
    problem = tables.problem_of(w, silent)
    every = list({t for column in problem.table.columns if column.kind == "text" for t in column.values})
    assert scores.score_all(every, silent) == [nltk_vader().polarity_scores(text.plain(t)) for t in every]
    texts = problem.table[w.roles.text].values[problem.rows]
    distinct = list(dict.fromkeys(texts))
    scoring = (
        timed(lambda: compounds(distinct), 2)[1]
        / timed(lambda: Scoring().column(Corpus(distinct), silent), before=cold)[1]
    )
    _, same, _ = timed(
        lambda: comparison.compare(stages.without_the_scan(untuned(w)), silent), 2, before=cold
    )
    _, ours, compared = timed(lambda: comparison.compare(w, silent), 1, before=cold)
    _, plain, theirs = timed(lambda: plain_ladder(texts, problem.y[problem.rows], bool(problem.classes)), 2)
    key, best = ("accuracy", max) if problem.classes else ("rmse", min)
    mine = best(model.scores[key] for model in compared.models[1:])
    print(
        f"{path.name:34} {len(problem.rows):6,} rows  {len(every):6,} equal scores  VADER ×{scoring:4.1f}  "
        f"ladder {same:5.2f} s ×{plain / same:4.1f}, tuned and checked for leaks {ours:5.2f} s ×{plain / ours:4.1f}  "
        f"{key} {mine:.4g} against {theirs:.4g}",
        flush=True,
    )


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).iterdir()):
        if path.suffix in SUFFIXES:
            report(path)
