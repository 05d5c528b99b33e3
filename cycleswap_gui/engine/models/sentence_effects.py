"""What each sentence of a text does to a prediction: the model is asked again without it."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.engine import text
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.progress import Progress, paced

MOST_CHARACTERS = 1_000_000
"""In all the shortened texts together. Later sentences are not tried."""


class SentenceEffect(NamedTuple):
    row: int
    sentence: str
    effect: float
    """The prediction with it, less the prediction without it."""


def explain(
    model: Model, inputs: Inputs, name: str, rows: Indices, output: int, progress: Progress
) -> list[SentenceEffect]:
    """For the text column `name`. For classes, effects are on the probability of the class `output`."""
    tried, shortened, room = list[tuple[int, str]](), [], MOST_CHARACTERS
    for row, whole in zip(
        rows, paced(inputs[name].values[rows], "Leaving sentences out", progress), strict=True
    ):
        sentences = text.sentences(text.plain(whole))
        for sentence in dict.fromkeys(sentences):
            if tried and (room := room - len(whole) - 200) < 0:
                break
            tried.append((row, sentence))
            shortened.append("\n\n".join(each for each in sentences if each != sentence))
    if not tried:
        return []
    own = np.array([row for row, _ in tried])
    without = model.predict_rewritten(inputs, own, name, shortened, progress)
    changes = model.predict(inputs, own, progress) - without
    effects = changes if changes.ndim == 1 else changes[:, output]
    return [SentenceEffect(*each, float(effect)) for each, effect in zip(tried, effects, strict=True)]
