"""Parts of exported notebooks. Each notebook gets the imports and definitions that it uses, and no others."""

import json
from collections import namedtuple
from functools import partial
from hashlib import sha256
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import regex
from nltk.sentiment.vader import SentimentIntensityAnalyzer, VaderConstants
from scipy.sparse.linalg import aslinearoperator, svds
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import NMF
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import (
    accuracy_score,
    f1_score,
    mean_absolute_error,
    mean_squared_error,
    r2_score,
    roc_auc_score,
)
from sklearn.model_selection import GroupShuffleSplit, KFold, StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.class_weight import compute_sample_weight

from cycleswap_gui.engine.language.chinese import CHINESE_STOP_WORDS
from cycleswap_gui.engine.language.text import is_word, length, lower, negated, plain, sentences, tokens
from cycleswap_gui.engine.language.vocabulary import STOP_WORDS, fewest_for_keyword, stem_of
from cycleswap_gui.engine.leakage.formatting import Tidier
from cycleswap_gui.engine.leakage.patterns import Cutter, Finder
from cycleswap_gui.engine.models.learners import DENSE_FOR_TREES
from cycleswap_gui.engine.models.target import fit_scale, possible_values
from cycleswap_gui.engine.sentiment.counting import WordCount
from cycleswap_gui.limits import LEVELS

Phrase = namedtuple("Phrase", "words place")
Fix = namedtuple("Fix", "traits limit")


def exported_file(pattern, checksum):
    """Finds the file in this folder that contains exactly what the app had. An older export may differ."""
    for path in Path().glob(pattern):
        if sha256(path.read_bytes()).hexdigest().startswith(checksum):
            return path
    raise FileNotFoundError(f"No {pattern} in this folder belongs to this code. Export the notebook here.")


def group_folds(data, groups, count, seed):
    """The (train, test) pair of each fold. Whole groups are shuffled and shared among the folds."""
    shuffled = np.random.RandomState(seed).permutation(np.unique(groups))
    tested = (pd.Series(groups, data.index).isin(part) for part in np.array_split(shuffled, count))
    return [(data[~is_test], data[is_test]) for is_test in tested]


def sides(data, column):
    """The training rows and the test rows, as CycleSwap chose them."""
    return data[data[column] == "train"], data[data[column] == "test"]


def groups_apart(train, test, group):
    """Removes rows until no group is on both sides. In turn, one keeps its test rows and the next its training rows."""
    shared = test[group][test[group].isin(train[group])].unique()
    return train[~train[group].isin(shared[::2])], test[~test[group].isin(shared[1::2])]


def logistic_regression(alpha, **options):
    """Logistic regression with the penalty alpha. Before version 1.10, scikit-learn takes C, which is 1 ÷ alpha."""
    penalty = {"alpha": alpha} if hasattr(LogisticRegression(), "alpha") else {"C": 1 / alpha}
    return LogisticRegression(**penalty, **options)


class PowersOfTen(StandardScaler):
    """Centres a column and divides it by a power of ten, so that its values are near 1."""

    def fit(self, X, y=None):
        """Learns each column's mean, and the power of ten of its largest value."""
        super().fit(X)
        largest = np.abs(np.asarray(X, float)).max(axis=0)
        self.scale_ = 10 ** np.floor(np.log10(np.where(largest > 0, largest, 1)))
        return self


def years(dates):
    """A date as a number: the middle of 2020 is 2020.5."""
    moments = np.array(list(dates.fillna("")), "datetime64[us]")
    seconds = (moments - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")
    return seconds / (365.25 * 24 * 60 * 60) + 1970


class CommonestLevels(OneHotEncoder):
    """A 0-or-1 column for each common value in the training rows, the most common first."""

    def fit(self, X, y=None):
        """Learns which values are the most common."""
        counts = X.iloc[:, 0].value_counts()
        order = sorted(counts.index) if self.categories == "auto" else self.categories[0]
        kept = sorted((value for value in order if value in counts), key=counts.get, reverse=True)
        self.set_params(categories=[kept[:LEVELS]], handle_unknown="ignore")
        return super().fit(X)


def read_json(file):
    """The content of a JSON file."""
    return json.loads(Path(file).read_bytes())


class Vader(SentimentIntensityAnalyzer):
    """NLTK's VADER, with its word ratings given to it instead of downloaded."""

    def __init__(self, lexicon):
        self.lexicon = lexicon
        self.constants = VaderConstants()

    def score(self, text):
        """The text's sentiment, from -1 to +1."""
        return self.polarity_scores(text)["compound"]


def by_sentence(text, scorer, combine):
    """Scores each sentence, and combines the scores into one."""
    return combine([scorer.score(sentence) for sentence in sentences(text)] or [0])


def stored_meaning(*files):
    """Looks up each row's 384 numbers, which are missing for a blank text. For a new text, they are
    the mean of its sentences' vectors, scaled to length 1. With the sentence-transformers library:

        model = SentenceTransformer("intfloat/e5-small-v2")
        total = model.encode(sentences_of_the_text, prompt="query: ").sum(axis=0)
        vector = total / np.linalg.norm(total)
    """
    # At length 2.5, texts differ about as much as rows of TF-IDF do.
    vectors = 2.5 * np.vstack([np.load(file) for file in files]).astype(float)
    return FunctionTransformer(lambda texts: vectors[texts.index])


def mentions(text, pattern):
    """1 if the text matches the pattern, and 0 if it does not."""
    return int(any(found[0] for found in regex.finditer(pattern, text, regex.IGNORECASE)))


def affirms(text, pattern):
    """1 if the text matches the pattern somewhere that is not negated: "no rust" gives 0."""
    matches = regex.finditer(pattern, text, regex.IGNORECASE)
    return int(any(found[0] and not negated(text, found.start()) for found in matches))


def terms(text, stop_words=(), form=str, pairs=False, cut=False):
    """The words to count in one text, and the pairs of neighbours if they are wanted."""
    words = [form(word) for word in tokens(text, cut) if word not in stop_words]
    neighbours = pairwise(words) if pairs else []
    return words + [f"{a} {b}" for a, b in neighbours if is_word(a, cut) and is_word(b, cut)]


def sentence_terms(text, **options):
    """The terms of each sentence in turn, so that a pair never reaches across the end of a sentence."""
    return [term for sentence in sentences(text) for term in terms(sentence, **options)]


class CommonestWords(TransformerMixin, BaseEstimator):
    """Keeps the words that are in the most training texts. Trees are slow with many columns."""

    def __init__(self, count):
        self.count = count

    def fit(self, counts, y=None):
        self.kept_ = np.sort(np.argsort(-counts.getnnz(axis=0), kind="stable")[: self.count])
        return self

    def transform(self, counts):
        return counts[:, self.kept_]


class PickedKeywords(TransformerMixin, BaseEstimator):
    """Flags for the words that best explain the errors that the other columns leave, in the training rows."""

    def __init__(self, text, count, others=None, classes=False, analyzer="word"):
        self.text = text
        self.count = count
        self.others = others
        self.classes = classes
        self.analyzer = analyzer

    def fit(self, rows, y):
        """Keeps the `count` words that correlate most with the residuals, for any one class."""
        residuals = np.array(pd.get_dummies(y) if self.classes else pd.DataFrame(y), float)
        if self.others is not None:
            X = clone(self.others).fit_transform(rows)
            residuals -= LinearRegression().fit(X, residuals).predict(X)
        residuals -= residuals.mean(axis=0)

        fewest = fewest_for_keyword(len(rows))
        self.words_ = CountVectorizer(analyzer=self.analyzer, min_df=fewest, binary=True, dtype=float)
        present = self.words_.fit_transform(rows[self.text])
        uses = present.getnnz(axis=0)
        # The correlation is 0 for a word that every text has.
        spread = np.outer(np.sqrt(uses * (1 - uses / len(rows))), np.linalg.norm(residuals, axis=0))
        correlations = present.T @ residuals / np.where(spread > 0, spread, np.inf)
        strength = np.abs(correlations).max(axis=1)
        self.kept_ = np.argsort(-strength.round(12), kind="stable")[: self.count]
        return self

    def transform(self, rows):
        return self.words_.transform(rows[self.text])[:, self.kept_]


class Components(TransformerMixin, BaseEstimator):
    """Principal components. scikit-learn's own PCA takes no sparse matrix before version 1.4."""

    def __init__(self, count):
        self.count = count

    def fit(self, X, y=None):
        """Finds the axes by a singular value decomposition of X minus its means, which is never stored."""
        self.mean_ = np.asarray(X.mean(axis=0))
        means = aslinearoperator(np.ones((X.shape[0], 1))) @ aslinearoperator(self.mean_)
        start = np.random.RandomState(0).uniform(-1, 1, min(X.shape))
        axes = svds(aslinearoperator(X) - means, self.count, v0=start)[2][::-1]
        # An axis could point either way. Its largest weight is made positive.
        self.axes_ = np.transpose([axis * np.sign(max(axis, key=abs)) for axis in axes])
        return self

    def transform(self, X):
        return X @ self.axes_ - self.mean_ @ self.axes_


class Topics(TransformerMixin, BaseEstimator):
    """How much of each topic a text has. A topic's largest weight in the training texts is 1."""

    def __init__(self, nmf):
        self.nmf = nmf

    def fit(self, tfidf, y=None):
        """Learns the topics, and each one's largest weight."""
        self.nmf_ = clone(self.nmf)
        self.scaler_ = MaxAbsScaler().fit(self.nmf_.fit_transform(tfidf))
        return self

    def transform(self, tfidf):
        return self.scaler_.transform(self.nmf_.transform(tfidf))


class LeastSquares(LinearRegression):
    """Least squares for columns that always go together. An older scikit-learn fits their rounding errors."""

    def fit(self, X, y):
        """Of the solutions that fit equally well, finds the one with the smallest coefficients."""
        means = X.mean(axis=0)
        self.coef_ = np.linalg.lstsq(X - means, y - y.mean(), rcond=1e-9)[0]
        self.intercept_ = y.mean() - means @ self.coef_
        return self


class BalancedBoosting(GradientBoostingClassifier):
    """Boosted trees in which a rare class weighs as much as a common one."""

    def fit(self, X, y):
        return super().fit(X, y, sample_weight=compute_sample_weight("balanced", y))


def spare(features, count, alpha):
    """Scales the first `count` steps' columns so that alpha acts only on the text's columns.

    A column that is √alpha times as large gets a penalty of 1.
    """
    features.transformer_weights = {name: alpha**0.5 for name, _, _ in features.transformers[:count]}


class MovedDecision:
    """Predicts the class whose probability times its weight is the largest. The probabilities do not change."""

    def __init__(self, model, weights):
        self.model = model
        self.weights = np.array(weights)

    def fit(self, X, y):
        self.classes_ = self.model.fit(X, y).classes_
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(X)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) * self.weights[self.classes_]).argmax(axis=1)]


class ScaledTarget:
    """Learns the target on another scale, and predicts it in its own unit."""

    def __init__(self, model, *settings):
        self.model = model
        self.settings = settings

    def fit(self, X, y):
        """Learns the scale from the training rows, and fits the model on that scale."""
        self.scale = fit_scale(y.to_numpy(float), *self.settings)
        self.model.fit(X, self.scale.forward(y.to_numpy(float)))
        return self

    def predict(self, X):
        return self.scale.back(self.model.predict(X))


def dense_if_narrow(X):
    """Makes X an ordinary array if it has few columns, since trees are then faster."""
    return X.toarray() if X.shape[1] <= DENSE_FOR_TREES else X


def number_scores(model, test, target):
    """RMSE, MAE and R² on the test rows."""
    actual = test[target]
    predicted = model.predict(test)
    return {
        "RMSE": mean_squared_error(actual, predicted) ** 0.5,
        "MAE": mean_absolute_error(actual, predicted),
        "R²": r2_score(actual, predicted) if actual.nunique() > 1 else np.nan,
    }


def two_class_scores(model, test, target):
    """Accuracy, F1 and AUC on the test rows. F1 is for class 1."""
    actual = test[target]
    predicted = model.predict(test)
    probabilities = model.predict_proba(test)
    return {
        "Accuracy": accuracy_score(actual, predicted),
        "F1": f1_score(actual, predicted, zero_division=0),
        "AUC": roc_auc_score(actual, probabilities[:, -1]) if actual.nunique() > 1 else np.nan,
    }


def class_scores(model, test, target):
    """Accuracy, F1 and AUC on the test rows. F1 and AUC are means of each class against the rest."""
    actual = test[target]
    predicted = model.predict(test)
    probabilities = pd.DataFrame(model.predict_proba(test), columns=model.classes_)
    probabilities = probabilities.reindex(columns=actual.unique(), fill_value=0)
    areas = (roc_auc_score(actual == label, probabilities[label]) for label in probabilities)
    return {
        "Accuracy": accuracy_score(actual, predicted),
        "F1": f1_score(actual, predicted, average="macro", zero_division=0),
        "AUC": np.mean(list(areas)) if actual.nunique() > 1 else np.nan,
    }
