"""One text, followed from its sentences to its meaning, and on to what it does to a prediction."""

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.engine.explaining import out_of_distribution, word_effects
from cycleswap_gui.engine.explaining.word_effects import Explanation
from cycleswap_gui.engine.features.block import Embedding
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.meaning import embedding
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column
from cycleswap_gui.panel import Bar, Bars, Panel, Passage, Passages, Tone, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, leak_labels, tables
from cycleswap_gui.studies.prediction import predicting, similar_texts, word_highlights
from cycleswap_gui.workspace import Recipe, Workspace, shown_text
from cycleswap_gui.workspace.models import MEANING

MOST_BARS = 6
ROW = np.array([0])
"""The typed text is the only row of its inputs."""


def study(w: Workspace, progress: Progress) -> Panel:
    """Show the typed text's embedding, the training texts nearest to it, and what each of its parts adds."""
    problem = tables.problem_of(w, progress)
    name = shown_text(w, w.draft)
    recipe = _recipe_reading(w, name)
    leak_labels.candidates(w, progress)
    model = fits.fitted(w, recipe, progress)
    typed = replace(w.typed, values=(*w.typed.values, (name, w.typed.text)))  # also for a further text column
    inputs = predicting.typed_inputs(w, [typed], progress)
    block = similar_texts.embedding_of(model)
    nearest = similar_texts.nearest_passages(w, model, inputs[name], 0, progress)
    if not (block and nearest):
        return Panel(
            "The text is blank, so Meaning counts it as an average training text.", note=recipe.method_note
        )

    output = int(model.decide(model.predict(inputs, ROW, progress)[0])) if problem.classes else 0
    (explanation,) = word_effects.explain(model, inputs, 0, output, progress)
    steps = (
        _first_numbers(w, block, inputs[name], progress),
        word_highlights.highlighted(w, explanation, "The parts of the text"),
    )
    (row_warnings,) = out_of_distribution.warnings_for(model, inputs, ROW, progress)
    about_the_text = [warning.sentence for warning in row_warnings if warning.kind != "value"]
    if about_the_text:
        headline = f"{about_the_text[0]} The model's result for it is not reliable."
    else:
        headline = _about_the_nearest(w, block, inputs[name], progress)
    return Panel(
        headline,
        (
            (Passages("Steps", steps, id="steps"), nearest),
            (_part_bars(w, problem, explanation, output, leak_labels.leaks(w, recipe)),),
        ),
        f"{recipe.method_note} To find what a part adds, the model reads it alone.",
        heights=(3, 2),
        warning=" ".join(leak_labels.warnings(w, [recipe])),
    )


def _recipe_reading(w: Workspace, name: str) -> Recipe:
    """Return the model “Meaning”, with this as its only text column."""
    other_texts = tuple(other for other in MEANING.texts(w.roles) if other != name)
    is_archived = name == w.roles.archived and name != w.roles.text
    return replace(MEANING, archived=is_archived, without_texts=other_texts)


def _first_numbers(w: Workspace, block: Embedding, column: Column, progress: Progress) -> Passage:
    """Return the first five numbers of the typed text's embedding."""
    sentence_count = len(text.sentences(text.plain(w.typed.text)))
    if sentence_count > 1:
        caption = f"{embedding.SIZE} numbers, the average of {sentence_count:,} sentences"
    else:
        caption = f"{embedding.SIZE} numbers"
    vector = block.values(column, ROW, progress)[0]
    numbers = [wording.number(value, 3, signed=True) for value in vector[:5]]
    return Passage(caption, "   ".join([*numbers, "…"]))


def _about_the_nearest(w: Workspace, block: Embedding, column: Column, progress: Progress) -> str:
    """Say how similar the nearest training text is, and how many words it shares with the typed text."""
    (rows,), (similarities,) = block.nearest(column, ROW, 1, progress)
    typed_words = set(text.tokens(text.plain(w.typed.text)))
    nearest_words = set(text.tokens(text.plain(block.column.values[rows[0]])))
    return (
        f"The training text with the most similar meaning has a similarity of {wording.number(similarities[0], 2)}. "
        f"It contains {len(typed_words & nearest_words):,} of this text's "
        f"{wording.counted(len(typed_words), 'different word')}."
    )


def _part_bars(w: Workspace, problem: Problem, explanation: Explanation, output: int, leaks: bool) -> Bars:
    """Return the effects of the text's strongest parts, in the text's order."""
    strongest = sorted(explanation.words, key=lambda part: -abs(part.effect))[:MOST_BARS]
    scale = 100 if problem.classes else 1
    bars = []
    for part in explanation.words:
        if part in strongest:
            direction: Tone = "up" if part.effect > 0 else "down"
            shown = word_highlights.change_text(w, part.effect)
            label = explanation.text[part.start : part.end]
            bars.append(Bar(label, scale * part.effect, shown, "leak" if leaks else direction))
    if problem.classes:
        title = f"What each part adds to the probability of {wording.quoted(problem.classes[output])}"
    else:
        title = "What each part adds to the prediction"
    return Bars(title, "", tuple(bars), id="sentences")
