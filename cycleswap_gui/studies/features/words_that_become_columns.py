"""Which words become columns, and why the others do not."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.language.vocabulary import Vocabulary
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.panel import Evidence, Grid, Panel, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, one_text
from cycleswap_gui.workspace import Recipe, Workspace, replace_at, shown_text

MOST_LISTED = 300
"""Of the kept words, and of those removed for each reason, only this many are listed."""


class Words(NamedTuple):
    """Some of the words that a vocabulary counted, and why they were removed, if they were."""

    vocabulary: Vocabulary
    columns: Indices
    reason: str = ""


def study(w: Workspace, progress: Progress) -> Panel:
    """List the training texts' words that the draft's options keep as columns, and those that they remove."""
    train = fits.training_rows(w, progress)
    corpus = one_text.corpus(w, progress, w.draft)
    vocabulary = Vocabulary.learn(replace_at(w.draft, "learner", "auto"), corpus, train, progress)
    frequency = vocabulary.frequency
    removed = [
        Words(vocabulary, np.flatnonzero(frequency > vocabulary.most), "too common"),
        _stop_words(w, vocabulary, train, progress),
        Words(vocabulary, np.flatnonzero((frequency > 0) & (frequency < vocabulary.fewest)), "too rare"),
    ]
    kept_count = len(vocabulary.columns)
    removed_count = sum(len(words.columns) for words in removed)
    zeros = 1 - frequency[vocabulary.columns].sum() / (len(train) * kept_count)
    kind = "words and pairs" if vocabulary.tokeniser.pairs else "words"

    note = f"The words come from the {len(train):,} training rows. The most common are listed."
    if not w.draft.has_vocabulary:
        note += " To use them in a model, choose bag of words or TF-IDF in “Build”."
    kept = [Words(vocabulary, vocabulary.columns)]
    grids = (
        _grid(w, "kept", f"Kept: {kept_count:,}", trs("word", "texts"), kept, train),
        _grid(w, "dropped", f"Removed: {removed_count:,}", trs("word", "texts", "why"), removed, train),
    )
    return Panel(
        f"{kept_count:,} of {kept_count + removed_count:,} {kind} become columns. "
        f"In those columns, {wording.percent(zeros, 1)} of the values are 0.",
        (grids,),
        one_text.note(w, w.draft) + note,
        folded=() if removed_count else ("dropped",),
    )


def _stop_words(w: Workspace, vocabulary: Vocabulary, train: Indices, progress: Progress) -> Words:
    """Return the stop words that the training texts use. `vocabulary` never counts them, so a plain one does."""
    stop_words = vocabulary.tokeniser.stop_words
    if not stop_words:
        return Words(vocabulary, np.zeros(0, np.intp))
    every_word = Recipe(min_df=1, chinese_words=w.draft.chinese_words)
    plain = Vocabulary.learn(every_word, one_text.corpus(w, progress, w.draft), train, progress)
    columns = [column for column in plain.columns if plain.counts.names[column] in stop_words]
    return Words(plain, np.array(columns, np.intp), "stop word")


def _grid(
    w: Workspace, id: str, title: str, headers: tuple[str, ...], lists: list[Words], train: Indices
) -> Grid:
    """Return the most common words of each list, with the number of training texts that have each."""
    text_column = shown_text(w, w.draft)
    rows = []
    texts = []
    for vocabulary, columns, reason in lists:
        for column in columns[largest(vocabulary.frequency[columns], MOST_LISTED)]:
            word = vocabulary.counts.names[column]
            cells = (word, wording.whole(vocabulary.frequency[column]))
            rows.append((*cells, reason) if reason else cells)
            texts.append(Evidence.in_training(word, train, text_column, vocabulary.tokeniser))
    return Grid(title, headers, rows, frozenset({1}), wide=0, evidence=texts, id=id)
