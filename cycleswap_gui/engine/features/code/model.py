"""What the writers of notebooks and of Spark jobs both know about the model that they export."""

from dataclasses import dataclass, field

import numpy as np
import regex

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Block, Plan
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus, corpus_of
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace import Recipe, replace_at

CHINESE_PACKAGES = ("regex", "rjieba", "opencc-py")
# Where scikit-learn's \w and `str.lower` differ from the app's rules: marks on letters, numbers such as ½,
# invisible joiners, the Turkish İ, and scripts without spaces.
_NOT_SIMPLE = regex.compile(rf"[\p{{M}}\p{{No}}\u200c\u200dİ{text.UNSPACED}]")


@cached
def _is_simple(corpus: Corpus, rows: Indices, progress: Progress) -> bool:
    """Say whether these rows' texts have only characters that scikit-learn's default tokeniser reads as the app does."""
    pieces = corpus.pieces(progress)
    is_unusual = [bool(_NOT_SIMPLE.search(piece)) for piece in paced(pieces.names, "Reading texts", progress)]
    unusual_pieces_per_text = pieces.sums(is_unusual)
    return not unusual_pieces_per_text[corpus.of_row[rows]].any()


@dataclass
class ModelCode:
    """A model that is being exported as code. Each kind of feature adds its own part to a subclass of this."""

    problem: Problem
    plan: Plan
    blocks: list[Block]
    """The model's features as the app fitted them, from every fold."""
    progress: Progress
    needs: list[str]
    """Packages that the code needs beyond the usual ones, as pip names them."""
    new: Inputs = field(default_factory=dict, kw_only=True)
    """The new rows that the code predicts, if it predicts any."""

    @property
    def recipe(self) -> Recipe:
        return self.plan.recipe

    def _corpora(self, column: Column) -> list[tuple[Corpus, Indices]]:
        """Return the texts of this column that the code will read, as (corpus, rows): the table's, and any new rows'."""
        corpora = [(corpus_of(column, self.progress), self.problem.rows)]
        if new := self.new.get(column.name):
            corpora.append((corpus_of(new, self.progress), np.arange(len(new.values))))
        return corpora

    def is_simple(self, column: Column) -> bool:
        """Say whether scikit-learn's own rules find the same words in this column as the app's rules do.

        They do for English and most European languages. The exported code is then shorter, since it leaves the app's out.
        """
        return all(_is_simple(corpus, rows, self.progress) for corpus, rows in self._corpora(column))

    def cuts_chinese(self) -> None:
        """Note that the code cuts Chinese into words, and so needs the packages for that."""
        self.needs += [name for name in CHINESE_PACKAGES if name not in self.needs]

    def has_chinese(self, column: Column) -> bool:
        """Say whether this text column, or its new rows to predict, has any Chinese."""
        return any(corpus.has_chinese() for corpus, _ in self._corpora(column))

    def recipe_for(self, column: Column) -> Recipe:
        """Return the recipe for code that finds the words of this column, and note any packages that this needs.

        Cutting Chinese is switched off if the column has none, so that the code needs no rules or packages for it.
        """
        cuts = self.recipe.chinese_words and self.has_chinese(column)
        if cuts:
            self.cuts_chinese()
        return replace_at(self.recipe, "chinese_words", cuts)

    def is_plain(self, column: Column) -> bool:
        """Say whether the column's texts already have plain punctuation, so that the code need not convert them."""
        corpus = corpus_of(column, self.progress)
        return all(corpus.at(row) == column.values[row] for row in self.problem.rows)
