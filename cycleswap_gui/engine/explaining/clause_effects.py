"""What each sentence or clause of a text adds to a prediction, for a model with Meaning (sentence embeddings).

Meaning reads a word together with its neighbours, so leaving one word out gives a broken sentence and a misleading
effect. Leaving one clause out misleads too: among three complaints, the mildest would seem to raise the price.
So the model reads each part alone, and that prediction is compared with the prediction for no text.
Meaning averages a text's sentences, so the difference is then multiplied by the part's share of the text.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.progress import Progress, paced

MOST_PARTS = 5_000
"""In all the texts together, which bounds the time. Later parts are not tried."""


class Part(NamedTuple):
    """One sentence or clause of one row's text."""

    row: int
    text: str
    start: int
    """Its place in the plain form of the row's text."""
    share: float
    """Each sentence has an equal share of its text, and each clause an equal share of its sentence."""


def _parts(row: int, whole: str, by_clause: bool) -> Iterator[Part]:
    """Yield the sentences of one row's text or, with `by_clause`, the clauses of those sentences, in order."""
    sentences = text.sentences(whole)
    start = 0
    for sentence in sentences:
        pieces = text.clauses(sentence) if by_clause else [sentence]
        for piece in pieces:
            start = whole.index(piece, start)
            yield Part(row, piece, start, share=1 / (len(sentences) * len(pieces)))
            start += len(piece)


def explain(
    model: Model,
    inputs: Inputs,
    name: str,
    rows: Indices,
    output: int,
    progress: Progress,
    by_clause: bool = False,
) -> dict[Part, float]:
    """Calculate what each sentence, or each clause, of some texts adds to a model's predictions.

    A part's effect is the prediction for that part alone, minus the prediction for no text, times the part's share of
    its text. The row's other columns stay as they are.

    Parameters
    ----------
    model : Model
    inputs : dict of Column
        The table's columns by name.
    name : str
        The text column to explain.
    rows : array of shape (n_rows,)
    output : int
        For classes, the class on whose probability the effects are measured. It is not read for a number.
    by_clause : bool
        Whether sentences are cut into clauses.

    Returns
    -------
    dict
        Each part's effect, in the target's unit or as a probability. Only the first 5,000 parts are included.
    """
    parts: list[Part] = []
    texts = paced(inputs[name].values[rows], "Reading each sentence alone", progress)
    for row, whole in zip(rows.tolist(), texts, strict=True):
        if len(parts) < MOST_PARTS:
            parts += _parts(row, text.plain(whole), by_clause)
    parts = parts[:MOST_PARTS]
    if not parts:
        return {}

    their_rows = np.array([part.row for part in parts])
    alone = model.predict_rewritten(inputs, their_rows, name, [part.text for part in parts], progress)
    with_no_text = model.predict_rewritten(inputs, their_rows, name, [""] * len(parts), progress)
    changes = alone - with_no_text
    if changes.ndim == 2:
        changes = changes[:, output]
    return {part: part.share * change for part, change in zip(parts, changes.tolist(), strict=True)}
