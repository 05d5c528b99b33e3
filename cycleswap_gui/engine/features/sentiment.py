"""A lexicon's score for the text, or for its sentences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from msgspec import json

from cycleswap_gui.content.lexicon import ratings
from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import Code, call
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
    scoring: Scoring
    scope: Scope

    @property
    def grows_with_length(self) -> bool:
        return self.scoring.counts and self.scope == "whole"

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return self.scoring.scoped(corpus_of(column, progress), self.scope, progress)[rows, None]

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        if self.scoring.counts:
            return 1, f"the {name} count{self.within} is 1 higher"
        return 0.1, f"{name}{self.within} is 0.1 higher"


def fit(training: Training, column: Column) -> Iterator[Block]:
    scope = training.plan.recipe.scope
    title = "sentiment" if scope == "whole" else f"{scope} sentence score"
    yield Sentiment(column, title, [title], training.plan.scoring, scope)


def notebook(code: NotebookCode, column: Column) -> None:
    scoring, scope = code.plan.scoring, code.recipe.scope
    if scoring.counts:
        words: Mapping[str, float] = counting.signs(scoring.lists)
        if not (
            scoring.lists or any(map(code.has_chinese, code.problem.texts(code.recipe)))
        ):  # so that English needs no Chinese packages
            words = {word: sign for word, sign in words.items() if not CHINESE.match(word)}
        what, scorer = "word-lists", "counter_with_negation" if scoring.negation else "counter"
        code.credits.append(
            "Unless the word lists are your own, the English words are by Minqing Hu and Bing Liu (CC BY 4.0), "
            "and any Chinese words are model-labelled."
        )
    else:
        words = ratings(scoring.edits)
        what, scorer = ("edited-lexicon", "edited_vader") if scoring.edits else ("lexicon", "vader")
        code.credits.append("VADER's lexicon is by C. J. Hutto and Eric Gilbert (MIT licence).")
    file = code.attach(what, ".json", lambda: json.format(json.encode(words, order="sorted"), indent=1))
    kind = "WordCount" if scoring.counts else "Vader"
    cut = scoring.chinese_words
    if cut and scoring.counts and any(map(CHINESE.fullmatch, words)):
        code.cuts_chinese()
    options = {"negation": scoring.negation or None, "cut": None if cut else False}
    code.define(scorer, call(kind, call("read_json", file), **options))
    if scope == "whole":
        made = code.applied(column, "sentiment", f"{scorer}.score")
    else:
        combine = Code({"lowest": "min", "highest": "max", "mean": "np.mean"}[scope])
        made = code.applied(column, f"{scope} sentence", "by_sentence", scorer=Code(scorer), combine=combine)
    code.add("passthrough", made)


def spark(code: SparkCode, column: Column) -> None:
    scores = code.plan.scoring.scoped(corpus_of(column, code.progress), code.recipe.scope, code.progress)
    code.carry(code.own("sentiment", column), scores, "Sentiment")
