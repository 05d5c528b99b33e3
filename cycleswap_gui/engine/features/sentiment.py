"""Sentiment: a lexicon's score for the whole text, or for its lowest, highest or mean sentence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from msgspec import json

from cycleswap_gui.content.lexicon import ratings
from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import Code, Nested, call
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language.chinese import CHINESE
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.sentiment import counting
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Scope


@dataclass(frozen=True, eq=False)
class Sentiment(Block):
    """One column: VADER's compound score from −1 to +1, or a count of positive minus negative words."""

    scoring: Scoring
    scope: Scope

    @property
    def grows_with_length(self) -> bool:
        return self.scoring.counts and self.scope == "whole"

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return self.scoring.scoped(corpus_of(column, progress), self.scope, progress)[rows, None]

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        """Return a realistic change in the score, and its words: 1 for a count of words, and 0.1 for VADER."""
        if self.scoring.counts:
            return 1, f"the {name} count{self.within} is 1 higher"
        return 0.1, f"{name}{self.within} is 0.1 higher"


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Yield the block for a text column's sentiment. A lexicon is fixed, so nothing is learned from the training rows."""
    scope = training.plan.recipe.scope
    title = "sentiment" if scope == "whole" else f"{scope} sentence score"
    yield Sentiment(column, title, [title], training.plan.scoring, scope)


def notebook(code: NotebookCode, column: Column) -> None:
    """Add a column with each text's sentiment to a notebook, with the scorer and the file of words that it needs."""
    scorer = _define_counter(code) if code.plan.scoring.counts else _define_vader(code)
    scope = code.recipe.scope
    if scope == "whole":
        made = code.applied(column, "sentiment", f"{scorer}.score")
    else:
        combine = Code({"lowest": "min", "highest": "max", "mean": "np.mean"}[scope])
        made = code.applied(column, f"{scope} sentence", "by_sentence", scorer=Code(scorer), combine=combine)
    code.add("passthrough", made)


def _define_vader(code: NotebookCode) -> str:
    """Define VADER in a notebook, with the user's edits to its lexicon. Return the name of its variable."""
    edits = code.plan.scoring.edits
    code.credits.append("VADER's lexicon is by C. J. Hutto and Eric Gilbert (MIT licence).")
    name = "edited_vader" if edits else "vader"
    lexicon = _attach_words(code, "edited-lexicon" if edits else "lexicon", ratings(edits))
    code.define(name, call("Vader", lexicon))
    return name


def _define_counter(code: NotebookCode) -> str:
    """Define the scorer that counts positive and negative words in a notebook. Return the name of its variable."""
    scoring = code.plan.scoring
    signs = counting.signs(scoring.lists)
    reads_chinese = any(code.has_chinese(column) for column in code.problem.texts(code.recipe))
    if not scoring.lists and not reads_chinese:
        # Without the built-in Chinese words, a notebook for English texts needs no packages for Chinese.
        signs = {word: sign for word, sign in signs.items() if not CHINESE.match(word)}
    if scoring.chinese_words and any(map(CHINESE.fullmatch, signs)):
        code.cuts_chinese()  # adds the packages for Chinese to the notebook's needs
    code.credits.append(
        "Unless the word lists are your own, the English words are by Minqing Hu and Bing Liu (CC BY 4.0), "
        "and any Chinese words are model-labelled."
    )
    name = "counter_with_negation" if scoring.negation else "counter"
    words = _attach_words(code, "word-lists", signs)
    cut = None if scoring.chinese_words else False  # None leaves the argument out
    code.define(name, call("WordCount", words, negation=scoring.negation or None, cut=cut))
    return name


def _attach_words(code: NotebookCode, what: str, scores: Mapping[str, float]) -> Nested:
    """Export words and their scores as a JSON file named after `what`, and return the code that reads that file."""
    file = code.attach(what, ".json", lambda: json.format(json.encode(scores, order="sorted"), indent=1))
    return call("read_json", file)


def spark(code: SparkCode, column: Column) -> None:
    """Give a Spark job each row's score as a column of the exported data, since Spark has no lexicon."""
    scores = code.plan.scoring.scoped(corpus_of(column, code.progress), code.recipe.scope, code.progress)
    code.carry(code.own("sentiment", column), scores, "Sentiment")
