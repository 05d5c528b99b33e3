"""Keywords: a 0-or-1 column for each of the user's flags, and for each word that is suggested from the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.features import vectoriser
from cycleswap_gui.engine.features.block import Block, Misread, Training, design
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import call
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.language.flags import flagged, negated_keyword, words_pattern
from cycleswap_gui.engine.language.vocabulary import Vocabulary, counts_of, fewest_for_keyword
from cycleswap_gui.engine.linear import Matrix, correlations, residuals_of
from cycleswap_gui.engine.table import Column, Indices, sampled
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Evidence, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Flag, Recipe

RARELY_NEGATED = 0.05
"""The share of a flag's training texts in which its keyword may follow a negation, for that to count as rare."""
MOST_TEXTS_CHECKED = 200
"""That share is estimated from a sample of so many texts."""
CORRELATION_DECIMALS = 12
"""Rounding to so many makes words that always occur together tie exactly, so that the alphabet decides between them."""


@dataclass(frozen=True, eq=False)
class Flagged(Block):
    """One column that is 1 if the text mentions one of a flag's words, or matches its pattern."""

    flag: Flag
    train: Indices
    """The places of the training rows."""

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return flagged(self.flag, corpus_of(column, progress), progress)[rows, None].astype(float)

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"{self.text} has the flag {wording.quoted(name)}"

    def misread(self, column: Column, rows: Indices, progress: Progress) -> Iterator[Misread]:
        """Yield a warning for each flagged text in which the keyword is negated, as in "hardly serviced".

        If that is common in the training texts, the test errors already include its effect, and there is no warning.
        """
        corpus = corpus_of(column, progress)
        for place in np.flatnonzero(flagged(self.flag, corpus, progress)[rows]).tolist():
            keyword = negated_keyword(self.flag, corpus.at(rows[place]))
            if keyword and self._is_rarely_negated(progress):
                yield Misread(place, "negated", f"has a negation before “{keyword}”, but its flag counts it.")

    @cached
    def _is_rarely_negated(self, progress: Progress) -> bool:
        """Say whether the keyword is negated in only a small share of the training texts that have the flag."""
        corpus = corpus_of(self.column, progress)
        has_flag = flagged(self.flag, corpus, progress)[self.train]
        rows = sampled(self.train[has_flag], MOST_TEXTS_CHECKED)
        negated = [row for row in rows if negated_keyword(self.flag, corpus.at(row))]
        return len(negated) <= RARELY_NEGATED * len(rows)

    def term(self, name: str) -> str:
        return self.named(f"flag “{name}”")

    def evidence(self, name: str) -> Evidence:
        """Return how to find the texts that have the flag."""
        title = f"Texts with the flag {wording.quoted(name)}{self.within}"
        return Evidence(title, flag=self.flag, column=self.column.name)


class Picked(vectoriser.Words):
    """A 0-or-1 column for each suggested keyword: the words that best predict what the other columns do not."""

    explained = 20  # so many coefficients are put into words
    needs_known_words = False

    @property
    def candidates(self) -> int:
        """How many words the keywords were chosen from. Tests of significance must allow for that choice."""
        return len(self.vocabulary.names)

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        """Return 1 where a text has a keyword, as a sparse matrix of shape (len(rows), keywords)."""
        counts = counts_of(corpus_of(column, progress), self.vocabulary.tokeniser, progress)
        return counts.select(self.names, rows).sign()

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"{self.text} has the word {wording.quoted(name)}"

    def header(self, name: str) -> str:
        return self.named(f"has “{name}”")


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Yield a block for each of the recipe's flags on a text column, and then one for its suggested keywords, if any."""
    for flag in training.plan.recipe.used_flags:
        yield Flagged(column, flag.title, [flag.title], flag, training.rows)
    if training.plan.recipe.picked:
        yield _suggest_keywords(training, column)


def _suggest_keywords(training: Training, column: Column) -> Picked:
    """Choose the words of a text column that add most to the table's other columns, using only the training rows.

    The target is first regressed on the other columns. The keywords are the words whose presence correlates most with
    the residuals, in either direction. So a word that only repeats another column is not chosen. With classes, a word's
    strongest correlation over the classes counts. Each keyword is in at least 3 training texts, and in 1% of them.
    """
    recipe = training.plan.recipe
    rows = training.rows
    progress = training.progress
    corpus = corpus_of(column, progress)
    fewest = fewest_for_keyword(len(rows))
    try:
        plain_words = Recipe(min_df=fewest, chinese_words=recipe.chinese_words)
        vocabulary = Vocabulary.learn(plain_words, corpus, rows, progress)
    except UserError as error:
        problem = f"No word is in {fewest:,} or more training texts, so none can be suggested."
        raise UserError(problem, "Switch “Suggest keywords” off.") from error

    other_blocks = [block for block in training.blocks if not block.of_text]
    others = design(other_blocks, training.problem.inputs, rows, progress)
    residuals = residuals_of(others, training.targets, progress)
    present = vocabulary.count(corpus, rows, sublinear=False, progress=progress).sign()
    strength = np.abs(correlations(present, residuals)).max(axis=1).round(CORRELATION_DECIMALS)
    keywords = vocabulary.names[largest(strength, recipe.picked)]
    return Picked(column, "picked keywords", keywords, vocabulary, sublinear=False)


def notebook(code: NotebookCode, column: Column) -> None:
    """Add a column for each flag, and a step that chooses the suggested keywords in each fold, to a notebook."""
    simple = code.is_simple(column)
    for flag in code.recipe.used_flags:
        pattern = text.plain(flag.words) if flag.pattern else words_pattern(text.listed(flag.words), simple)
        function = "affirms" if flag.skip_negated else "mentions"
        code.add("passthrough", code.applied(column, flag.title, function, pattern=pattern))
    if code.recipe.picked:
        # The step also reads the other columns, since it chooses words by the residuals of a regression on those.
        picker = call(
            "PickedKeywords",
            column.name,
            code.recipe.picked,
            others=call("make_column_transformer", *code.others, sparse_threshold=0) if code.others else None,
            classes=bool(code.problem.classes) or None,
            analyzer=None if simple else vectoriser.analyzer("terms", code.recipe_for(column)),
        )
        columns_read = [column.name, *(name for _, names in code.others for name in names)]
        code.steps.append((picker, list(dict.fromkeys(columns_read))))


def spark(code: SparkCode, column: Column) -> None:
    """Add a column for each flag, and a stage that chooses the suggested keywords, to a Spark job.

    Spark reads patterns by Java's rules, and has no rule for negation. A flag that needs either comes with the data.
    """
    for number, flag in enumerate(code.recipe.used_flags, 1):
        if flag.pattern or flag.skip_negated:
            what = "A flag with a pattern" if flag.pattern else "A flag that skips negated mentions"
            values = flagged(flag, corpus_of(column, code.progress), code.progress).astype(float)
            code.carry(code.own(flag.name or f"flag_{number}", column), values, what)
        else:
            words = words_pattern(text.listed(flag.words), code.is_simple(column))
            pattern = f"(?iU){words}"  # in Java: ignore letter case, and know every script's letters
            mentions = call("mentions", code.text(column), pattern)
            code.features.append(code.column(code.own(f"flag_{number}", column), mentions))
    if code.recipe.picked:
        tokens = vectoriser.spark_tokens(code, column)
        classes = len(code.problem.classes)
        made = code.own("picked", column)
        code.stages.append(call("PickedKeywords", tokens, made, code.recipe.picked, [*code.others], classes))
        code.features.append(made)
