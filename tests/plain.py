"""The plain library recipes that the engine is held against."""

from functools import cache

import numpy as np
from nltk.sentiment.vader import SentimentIntensityAnalyzer, VaderConstants

from cycleswap_gui import assets


def stock_vader(edits=()):
    analyser = SentimentIntensityAnalyzer.__new__(SentimentIntensityAnalyzer)
    analyser.lexicon_file = assets.data("lexicons/vader_lexicon.txt").read_text(encoding="utf-8").strip("\n")
    analyser.constants = VaderConstants()
    analyser.lexicon = {w: r for w, r in (analyser.make_lex_dict() | dict(edits)).items() if r is not None}
    return analyser


nltk_vader = cache(stock_vader)


def compounds(texts):
    return np.array([nltk_vader().polarity_scores(text)["compound"] for text in texts])
