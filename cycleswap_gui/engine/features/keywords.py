"""Keyword flags: the student's own, and those picked from the training rows."""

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
from cycleswap_gui.engine.language.flags import denied_keyword, flagged, words_pattern
from cycleswap_gui.engine.language.vocabulary import Vocabulary, counts_of, fewest_for_keyword
from cycleswap_gui.engine.linear import Matrix, correlations, unexplained
from cycleswap_gui.engine.table import Column, Indices, sampled
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Evidence, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Flag, Recipe

RARELY_DENIED = 0.05
"""The share of a flag's training texts in which its keyword may follow a negation, for that to count as rare."""


@dataclass(frozen=True, eq=False)
class Flagged(Block):
    flag: Flag
    train: Indices

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return flagged(self.flag, corpus_of(column, progress), progress)[rows, None].astype(float)

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"{self.text} has the flag {wording.quoted(name)}"

    def misread(self, column: Column, rows: Indices, progress: Progress) -> Iterator[Misread]:
        """A flag takes "hardly serviced" for "serviced". The test errors allow for that only if it is common."""
        corpus = corpus_of(column, progress)
        for place in np.flatnonzero(flagged(self.flag, corpus, progress)[rows]).tolist():
            if (keyword := denied_keyword(self.flag, corpus.at(rows[place]))) and self._is_rarely_denied(
                progress
            ):
                yield Misread(place, "negated", f"has a negation before “{keyword}”, but its flag counts it.")

    @cached
    def _is_rarely_denied(self, progress: Progress) -> bool:
        corpus = corpus_of(self.column, progress)
        rows = sampled(self.train[flagged(self.flag, corpus, progress)[self.train]], 200)
        denied = sum(bool(denied_keyword(self.flag, corpus.at(row))) for row in rows)
        return denied <= RARELY_DENIED * len(rows)

    def term(self, name: str) -> str:
        return self.named(f"flag “{name}”")

    def evidence(self, name: str) -> Evidence:
        title = f"Texts with the flag {wording.quoted(name)}{self.within}"
        return Evidence(title, flag=self.flag, column=self.column.name)


class Picked(vectoriser.Words):
    """The words whose presence best follows what the other columns leave unexplained."""

    explained = 20
    needs_known_words = False

    @property
    def candidates(self) -> int:
        return len(self.vocabulary.names)

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        counts = counts_of(corpus_of(column, progress), self.vocabulary.tokeniser, progress)
        return counts.select(self.names, rows).sign()

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"{self.text} has the word {wording.quoted(name)}"

    def header(self, name: str) -> str:
        return self.named(f"has “{name}”")


def fit(training: Training, column: Column) -> Iterator[Block]:
    recipe, rows, progress = training.plan.recipe, training.rows, training.progress
    yield from (Flagged(column, flag.title, [flag.title], flag, rows) for flag in recipe.used_flags)
    if recipe.picked:
        corpus, fewest = corpus_of(column, progress), fewest_for_keyword(len(rows))
        try:
            plain = Recipe(min_df=fewest, chinese_words=recipe.chinese_words)
            words = Vocabulary.learn(plain, corpus, rows, progress)
        except UserError as error:
            problem = f"No word is in {fewest:,} or more training texts, so none can be suggested."
            raise UserError(problem, "Switch “Suggest keywords” off.") from error
        others = design(
            [b for b in training.blocks if not b.of_text], training.problem.inputs, rows, progress
        )
        present = words.count(corpus, rows, False, progress).sign()
        residuals = unexplained(others, training.targets, progress)
        strength = np.abs(correlations(present, residuals)).max(axis=1).round(12)
        names = words.names[largest(strength, recipe.picked)]
        yield Picked(column, "picked keywords", names, words, False)


def notebook(code: NotebookCode, column: Column) -> None:
    simple = code.is_simple(column)
    for flag in code.recipe.used_flags:
        pattern = text.plain(flag.words) if flag.pattern else words_pattern(text.listed(flag.words), simple)
        function = "affirms" if flag.skip_negated else "mentions"
        cut = False if flag.skip_negated and not flag.chinese_words else None
        code.add("passthrough", code.applied(column, flag.title, function, pattern=pattern, cut=cut))
    if code.recipe.picked:
        picker = call(
            "PickedKeywords",
            column.name,
            code.recipe.picked,
            others=call("make_column_transformer", *code.others, sparse_threshold=0) if code.others else None,
            classes=bool(code.problem.classes) or None,
            analyzer=None if simple else vectoriser.analyzer("terms", code.recipe_for(column)),
        )
        read = [column.name, *(name for _, names in code.others for name in names)]
        code.steps.append((picker, list(dict.fromkeys(read))))


def spark(code: SparkCode, column: Column) -> None:
    for number, flag in enumerate(code.recipe.used_flags, 1):
        if flag.pattern or flag.skip_negated:  # Java reads patterns differently
            what = "A flag with a pattern" if flag.pattern else "A flag that skips negated mentions"
            values = flagged(flag, corpus_of(column, code.progress), code.progress).astype(float)
            code.carry(code.own(flag.name or f"flag_{number}", column), values, what)
        else:
            pattern = "(?iU)" + words_pattern(text.listed(flag.words), code.is_simple(column))
            mentions = call("mentions", code.text(column), pattern)
            code.features.append(code.column(code.own(f"flag_{number}", column), mentions))
    if code.recipe.picked:
        tokens, classes = vectoriser.spark_tokens(code, column), len(code.problem.classes)
        made = code.own("picked", column)
        code.stages.append(call("PickedKeywords", tokens, made, code.recipe.picked, [*code.others], classes))
        code.features.append(made)
