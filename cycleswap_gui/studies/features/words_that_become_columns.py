"""Which words become columns, and why the others do not."""

import numpy as np

from cycleswap_gui.engine.language.vocabulary import Vocabulary
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.panel import Evidence, Grid, Panel, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, one_text
from cycleswap_gui.workspace import Recipe, Workspace, replace_at, shown_text


def study(w: Workspace, progress: Progress) -> Panel:
    column, train = shown_text(w, w.draft), fits.training_rows(w, progress)
    corpus = one_text.corpus(w, progress, w.draft)
    words = Vocabulary.learn(replace_at(w.draft, "learner", "auto"), corpus, train, progress)
    frequency = words.frequency
    stopped, plain = [], words
    if words.tokeniser.stop_words:
        plain = Vocabulary.learn(
            Recipe(min_df=1, chinese_words=w.draft.chinese_words), corpus, train, progress
        )
        stopped = [n for n in plain.columns if plain.counts.names[n] in words.tokeniser.stop_words]
    common = np.flatnonzero(frequency > words.most)
    rare = np.flatnonzero((frequency > 0) & (frequency < words.fewest))

    def commonest(of: Vocabulary, columns: Indices, why: str) -> list[tuple[Vocabulary, int, str]]:
        return [(of, n, why) for n in columns[np.argsort(-of.frequency[columns], kind="stable")[:300]]]

    def grid(title: str, entries: list[tuple[Vocabulary, int, str]], why: bool) -> Grid:
        rows = [
            (of.counts.names[n], wording.whole(of.frequency[n]), reason)[: 2 + why]
            for of, n, reason in entries
        ]
        proofs = [
            Evidence.in_training(of.counts.names[n], train, column, of.tokeniser) for of, n, _ in entries
        ]
        headers, id = trs("word", "texts", "why")[: 2 + why], "dropped" if why else "kept"
        return Grid(title, headers, rows, frozenset({1}), wide=0, evidence=proofs, id=id)

    dropped = [
        *commonest(words, common, "too common"),
        *commonest(plain, np.array(stopped, np.intp), "stop word"),
        *commonest(words, rare, "too rare"),
    ]
    lost = len(common) + len(rare) + len(stopped)
    zeros = 1 - frequency[words.columns].sum() / (len(train) * len(words.columns))
    kind = "words and pairs" if words.tokeniser.pairs else "words"
    said = (
        f"{len(words.columns):,} of {len(words.columns) + lost:,} {kind} become columns. "
        f"In those columns, {wording.percent(zeros, 1)} of the values are 0."
    )
    used = (
        "" if w.draft.has_vocabulary else " To use them in a model, choose bag of words or TF-IDF in “Build”."
    )
    kept = grid(f"Kept: {len(words.columns):,}", commonest(words, words.columns, ""), False)
    return Panel(
        said,
        ((kept, grid(f"Removed: {lost:,}", dropped, True)),),
        f"{one_text.note(w, w.draft)}The words come from the {len(train):,} training rows. "
        f"The most common are listed.{used}",
        folded=("dropped",) * (not lost),
    )
