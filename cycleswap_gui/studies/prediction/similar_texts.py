"""The training texts that are most like a given one. An embedding's columns have no names, so examples explain it."""

from dataclasses import replace

import numpy as np

from cycleswap_gui.engine.features.block import Embedding
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.table import Column
from cycleswap_gui.panel import Passage, Passages, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace


def embedding_of(model: Model, column: str = "") -> Embedding | None:
    """Return the model's embedding of the text column with this name, or else its first. None if it has none."""
    embeddings = [block for block in model.blocks if isinstance(block, Embedding)]
    for block in embeddings:
        if block.column.name == column:
            return block
    return embeddings[0] if embeddings else None


def nearest_passages(
    w: Workspace, model: Model, column: Column, row: int, progress: Progress, count: int = 3
) -> Passages | None:
    """Return the training texts nearest to this row's, with their targets.

    There are none for a model without an embedding, or for a blank text.
    """
    block = embedding_of(model, column.name)
    if not block:
        return None
    (nearest_rows,), (similarities,) = block.nearest(column, np.array([row]), count, progress)
    if np.isnan(similarities).any():
        return None
    problem = tables.problem_of(w, progress)
    corpus = corpus_of(block.column, progress)
    passages = tuple(
        Passage(
            f"Similarity {wording.number(similarity, 2)} · {tables.target_text(w, problem, near_row)}",
            wording.clipped(" ".join(corpus.at(near_row).split()), 300),
        )
        for near_row, similarity in zip(nearest_rows, similarities, strict=True)
    )
    return Passages(block.named("The training texts with the most similar meaning"), passages, id="nearest")


def example(w: Workspace, model: Model, progress: Progress) -> list[Passages]:
    """Return the first training text that is not blank, with the two nearest to it. Nothing without an embedding."""
    block = embedding_of(model)
    if not block:
        return []
    row = next(row for row in np.sort(model.train) if block.column.values[row].strip())
    nearest = nearest_passages(w, model, block.column, row, progress)
    assert nearest
    itself, *others = nearest.passages  # a training text is nearest to itself
    title = block.named("One text, and the texts with the most similar meaning")
    return [replace(nearest, title=title, passages=(replace(itself, caption="A training text"), *others))]
