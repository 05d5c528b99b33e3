"""Meaning's columns have no names, so views explain it by examples: near texts, and what a sentence adds."""

from dataclasses import replace

import numpy as np

from cycleswap_gui.engine.features.meaning import Meaning
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.table import Column
from cycleswap_gui.panel import Passage, Passages, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace

METHOD = (
    "A pretrained model turns each sentence into 384 numbers, and a text gets the average of its sentences. "
    "Texts that mean similar things get similar numbers."
)


def block_of(model: Model, column: str = "") -> Meaning | None:
    """The model's Meaning of this text column or, failing that, of its first."""
    blocks = [block for block in model.blocks if isinstance(block, Meaning)]
    return min(blocks, key=lambda block: block.column.name != column, default=None)


def nearest_passages(
    w: Workspace, model: Model, column: Column, row: int, progress: Progress, count: int = 3
) -> Passages | None:
    """The training texts nearest to this row's, with their targets. None without Meaning, or for a blank text."""
    if not (block := block_of(model, column.name)):
        return None
    (rows,), (similarities,) = block.nearest(column, np.array([row]), count, progress)
    if np.isnan(similarities).any():
        return None
    problem, corpus = tables.problem_of(w, progress), corpus_of(block.column, progress)
    passages = tuple(
        Passage(
            f"Similarity {wording.number(similarity, 2)} · {tables.target_text(w, problem, near)}",
            wording.clipped(" ".join(corpus.at(near).split()), 300),
        )
        for near, similarity in zip(rows, similarities, strict=True)
    )
    return Passages(block.named("The training texts with the most similar meaning"), passages, id="nearest")


def example(w: Workspace, model: Model, progress: Progress) -> list[Passages]:
    """With Meaning: the first training text that is not blank, and the two that are nearest to it."""
    if not (block := block_of(model)):
        return []
    row = next(row for row in np.sort(model.train) if block.column.values[row].strip())
    found = nearest_passages(w, model, block.column, row, progress)
    assert found
    first, *others = found.passages  # a training text is nearest to itself
    passages = replace(first, caption="A training text"), *others
    return [
        replace(
            found,
            title=block.named("One text, and the texts with the most similar meaning"),
            passages=passages,
        )
    ]
