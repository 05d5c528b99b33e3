"""Time each Explore view, with nothing cached, against the plain library recipe for the same numbers.

python benchmarks/explore.py [TABLE ...]

Each is also timed after Compare, which has then split the texts into words.
The targets: Words, Topics and cross-fitting are at least twice as fast as their recipes, and no view is slower.
Times are processor time on one thread, the least of a few runs. Both sides start from a table in memory.
"""

import argparse
import re
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from harness import cold
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.topics import SETTINGS
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.vocabulary import Tokeniser
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import comparison, explore, tables
from cycleswap_gui.studies.data import opening
from cycleswap_gui.studies.explore import aspects, measuring, topics
from cycleswap_gui.studies.explore.shared import Choices
from cycleswap_gui.workspace import Workspace

REPEATS = 3


class Plain:
    """The recipes that a course would hand out, with the same settings as the views."""

    def __init__(self, w: Workspace) -> None:
        problem = tables.problem_of(w, silent)
        self.w, self.texts = w, pd.Series(problem.table[w.roles.text].values[problem.rows])
        self.y = pd.Series(problem.y[problem.rows])
        self.label = measuring.measured(w, silent, Choices()).label[problem.rows]
        self.listed = aspects.aspects_of(w, silent)
        self.stop_words = list(Tokeniser.of(topics.recipe_of(w)).stop_words)
        design = measuring.grouped(w, measuring.periods(w, silent, Choices()), silent, Choices()).design
        self.lines = pd.DataFrame(
            {
                "row": np.searchsorted(problem.rows, design.rows),
                "inside": design.inside,
                "period": design.periods,
                "cluster": design.clusters,
            }
        )

    def words(self) -> object:
        counts = CountVectorizer(min_df=3, stop_words=self.stop_words).fit_transform(self.texts)
        first, second = (np.asarray(counts[self.label == side].sum(axis=0))[0] + 1 for side in (1, 0))
        return np.argsort(np.log(first / first.sum()) - np.log(second / second.sum()))

    def topics(self) -> object:
        tfidf = TfidfVectorizer(min_df=3, stop_words=self.stop_words).fit_transform(self.texts)
        dominant = NMF(self.w.explore.topics, **SETTINGS).fit_transform(tfidf).argmax(axis=1)
        return self.y.groupby(dominant).agg(["mean", "sem"])

    def aspects(self) -> object:
        from plain import nltk_vader

        vader = nltk_vader()
        sentences, card = self.texts.str.split(r"(?<=[.!?])\s+").explode(), []
        for aspect in self.listed:
            pattern = rf"\b(?:{'|'.join(map(re.escape, text.listed(aspect.words)))})"
            found = sentences[sentences.str.contains(pattern, case=False)]
            scores = [vader.polarity_scores(sentence)["compound"] for sentence in found]
            card.append((self.y[found.index.unique()].agg(["mean", "sem"]), sum(scores)))
        return card

    def cross_fitting(self) -> np.ndarray:
        model = make_pipeline(TfidfVectorizer(min_df=3), LogisticRegression(max_iter=2_000))
        folds = StratifiedKFold(5, shuffle=True, random_state=self.w.split.seed)
        return cross_val_predict(model, self.texts, self.label, cv=folds)

    def measure(self) -> object:
        lines = self.lines.assign(
            label=self.label[self.lines.row], guess=self.cross_fitting()[self.lines.row]
        )
        return [
            smf.ols(f"{y} ~ inside + C(period)", lines).fit(
                cov_type="cluster", cov_kwds={"groups": lines.cluster}
            )
            for y in ("label", "guess")
        ]


def seconds(w: Workspace, work: Callable[[], object], opened: bool = False) -> float:
    cold()
    tables.problem_of(w, silent)
    if opened:
        comparison.compare(w, silent)
    start = time.process_time()
    work()
    return time.process_time() - start


def report(name: str, w: Workspace) -> None:
    plain = Plain(w)
    pairs = {
        "Words": (lambda: explore.words.study(w, silent), plain.words),
        "Topics": (lambda: explore.topics.study(w, silent), plain.topics),
        "Aspects": (lambda: explore.aspects.study(w, silent), plain.aspects),
        "Measure": (lambda: explore.measure.study(w, silent), plain.measure),
        "Cross-fitting": (lambda: measuring.measured(w, silent, Choices()), plain.cross_fitting),
    }
    print(f"{name}, {len(plain.texts):,} rows")
    for title, works in pairs.items():
        ours, theirs = np.min([[seconds(w, work) for work in works] for _ in range(REPEATS)], axis=0)
        later = min(seconds(w, works[0], opened=True) for _ in range(REPEATS))
        print(
            f"  {title:14}{ours:7.3f} s, plain {theirs:7.3f} s: {theirs / ours:.2f} times as fast; "
            f"after Compare {theirs / later:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the Explore views against plain library recipes.")
    parser.add_argument(
        "tables", nargs="*", type=Path, help="tables with a text, a target and a group column"
    )
    paths = parser.parse_args().tables
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for name in ("hotels", "wire"):
            report(name, catalog.card(name).preset)
        for path in paths:
            report(path.name, opening.open_table(path, None, silent).workspace)


if __name__ == "__main__":
    main()
