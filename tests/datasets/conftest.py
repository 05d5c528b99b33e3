from functools import cache

import pandas as pd
import pytest
from nltk.sentiment.vader import SentimentIntensityAnalyzer, VaderConstants

from cycleswap_gui import assets
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.datasets import generate
from cycleswap_gui.workspace import Generated


@pytest.fixture(scope="session")
def frame():
    """A data set as a data frame, as in its preset unless told otherwise."""

    @cache
    def build(name, rows=None, seed=None, **rules):
        preset = catalog.card(name).preset.source
        source = Generated(name, rows or preset.rows, seed or preset.seed, tuple(rules.items()))
        return pd.DataFrame({column.name: column.values for column in generate(source).columns})

    return build


@pytest.fixture(scope="session")
def changed_by(frame):
    """The columns that differ when the given rules are moved."""

    def compare(name, **rules):
        before, after = frame(name, 1200), frame(name, 1200, **rules)
        return {column for column in before if not before[column].equals(after[column])}

    return compare


@pytest.fixture(scope="session")
def vader():
    """Plain NLTK's compound score of each text."""
    analyzer = SentimentIntensityAnalyzer.__new__(SentimentIntensityAnalyzer)
    analyzer.lexicon_file = assets.data("lexicons/vader_lexicon.txt").read_text(encoding="utf-8").strip()
    analyzer.lexicon = analyzer.make_lex_dict()
    analyzer.constants = VaderConstants()
    return lambda texts: texts.map(lambda text: analyzer.polarity_scores(text)["compound"])
