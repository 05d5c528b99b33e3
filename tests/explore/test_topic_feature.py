import numpy as np
import pytest
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.topics import SETTINGS
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import fits
from cycleswap_gui.workspace import Recipe, replace_at


def test_each_fold_equals_a_plain_pipeline_on_its_training_rows():
    w = replace_at(replace_at(catalog.lecture(), "roles.others", ()), "split.folds", 3)
    tested = fits.tested(w, Recipe(topics=5), silent)
    texts, y = tested.problem.table["description"].values, tested.problem.y
    for fold, predicted in zip(tested.folds, tested.predictions, strict=True):
        plain = make_pipeline(
            TfidfVectorizer(min_df=3), NMF(5, **SETTINGS), MaxAbsScaler(), LinearRegression()
        )
        expected = plain.fit(texts[fold.train], y[fold.train]).predict(texts[fold.test])
        np.testing.assert_allclose(predicted, expected, rtol=1e-3)


def test_more_topics_than_training_rows_are_refused():
    with pytest.raises(UserError, match="Ask for fewer topics"):
        fits.tested(replace_at(catalog.lecture(), "source.rows", 20), Recipe(topics=30), silent)
