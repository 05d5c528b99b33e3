"""The engine against plain NLTK and scikit-learn, imports aside: python benchmarks/fitting.py [ROWS]"""

import re
import sys

import numpy as np
import pandas as pd
from harness import cold, megabytes, timed
from msgspec.structs import replace
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import comparison, stages, tables
from cycleswap_gui.workspace import Recipe, replace_at


def the_notebooks_way(frame, flags):
    from plain import compounds

    frame = frame.assign(sentiment=compounds(frame.description), book_value=frame.book_value / 1000)
    for flag in flags:
        frame[flag.name] = frame.description.str.contains(flag.words.replace(", ", "|"), flags=re.IGNORECASE)
    base = ["book_value", "shop"]
    steps = [
        *(
            (LinearRegression(), [("passthrough", base + more)])
            for more in ([], ["sentiment"], [f.name for f in flags])
        ),
        *(
            (Ridge(), [("passthrough", base), (CountVectorizer(min_df=3), text)])
            for text in ("description", "archived_text")
        ),
    ]
    folds = KFold(5, shuffle=True, random_state=3)
    return [
        -cross_val_score(
            make_pipeline(make_column_transformer(*columns), learner),
            frame,
            frame.price,
            cv=folds,
            scoring="neg_root_mean_squared_error",
        ).mean()
        for learner, columns in steps
    ]


def scores(w):
    return [model.scores["rmse"] for model in comparison.compare(w, silent).models]


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 60_000
    w = replace_at(replace_at(catalog.lecture(), "source.rows", rows), "split.folds", 5)

    def fresh_rows():
        cold()
        return tables.table_of(w, silent)

    generating = timed(fresh_rows, 1)[0]
    ours, _, found = timed(lambda: scores(stages.without_the_scan(w)), before=fresh_rows)
    with_the_scan = timed(lambda: scores(w), before=fresh_rows)[0]
    one = replace(w, recipes=(Recipe(sentiment=True, counts=True),))
    _, cpu, _ = timed(lambda: scores(one), before=fresh_rows)
    peak = megabytes()
    frame = pd.DataFrame({column.name: column.values for column in fresh_rows().columns})
    plain, _, expected = timed(lambda: the_notebooks_way(frame, w.recipes[2].flags), 2)
    np.testing.assert_allclose(found, expected, atol=0.05)
    print(f"{rows:,} rows, generated in {generating:.2f} s")
    print(f"five models, five folds: {ours:.2f} s against {plain:.2f} s, {plain / ours:.1f} times as fast")
    print(
        f"with the leak scan, which the plain recipe lacks: {with_the_scan:.2f} s, {plain / with_the_scan:.1f} times"
    )
    print(f"sentiment, bag of words and 5-fold ridge: {cpu:.2f} s of CPU")
    print(f"peak memory before the plain recipe ran: {peak:.0f} MB")
