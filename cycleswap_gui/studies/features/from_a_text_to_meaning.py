"""One text, followed from its sentences to its meaning, and on to what it does to a prediction."""

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.engine.explaining import out_of_distribution, word_effects
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.meaning import embedding
from cycleswap_gui.panel import Bar, Bars, Panel, Passage, Passages, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, leak_labels, tables
from cycleswap_gui.studies.prediction import predicting, similar_texts, word_highlights
from cycleswap_gui.workspace import Workspace, shown_text
from cycleswap_gui.workspace.models import MEANING

MOST_BARS = 6
ROW = np.array([0])


def study(w: Workspace, progress: Progress) -> Panel:
    problem, name = tables.problem_of(w, progress), shown_text(w, w.draft)
    rest = tuple(each for each in MEANING.texts(w.roles) if each != name)
    recipe = replace(MEANING, archived=name == w.roles.archived != w.roles.text, without_texts=rest)
    leak_labels.candidates(w, progress)
    typed = replace(w.typed, values=(*w.typed.values, (name, w.typed.text)))  # also for a further text column
    model, inputs = fits.fitted(w, recipe, progress), predicting.typed_inputs(w, [typed], progress)
    block = similar_texts.embedding_of(model)
    nearest = similar_texts.nearest_passages(w, model, inputs[name], 0, progress)
    if not (block and nearest):
        return Panel(
            "The text is blank, so Meaning counts it as an average training text.", note=recipe.method_note
        )

    output = int(model.decide(model.predict(inputs, ROW, progress)[0])) if problem.classes else 0
    what = (
        f"the probability of {wording.quoted(problem.classes[output])}"
        if problem.classes
        else "the prediction"
    )
    (explained,) = word_effects.explain(model, inputs, 0, output, progress)
    strongest = sorted(explained.words, key=lambda part: -abs(part.effect))[:MOST_BARS]
    leaks, scale = leak_labels.warnings(w, [recipe]), 100 if problem.classes else 1
    bars = tuple(
        Bar(
            explained.text[part.start : part.end],
            scale * part.effect,
            word_highlights.change_text(w, part.effect),
            "leak" if fits.leaks(w, recipe) else "up" if part.effect > 0 else "down",
        )
        for part in explained.words
        if part in strongest
    )
    count, vector = (
        len(text.sentences(text.plain(w.typed.text))),
        block.values(inputs[name], ROW, progress)[0],
    )
    steps = (
        Passage(
            f"{embedding.SIZE} numbers" + f", the average of {count:,} sentences" * (count > 1),
            "   ".join(wording.number(value, 3, signed=True) for value in vector[:5]) + "   …",
        ),
        word_highlights.marked(w, explained, "The parts of the text"),
    )

    (rows,), (similarities,) = block.nearest(inputs[name], ROW, 1, progress)
    mine, theirs = (
        set(text.tokens(text.plain(each))) for each in (w.typed.text, block.column.values[rows[0]])
    )
    said = (
        f"The training text with the most similar meaning has a similarity of {wording.number(similarities[0], 2)}. "
        f"It contains {len(mine & theirs):,} of this text's {wording.counted(len(mine), 'different word')}."
    )
    odd = [
        each.sentence
        for each in out_of_distribution.warnings_for(model, inputs, ROW, progress)[0]
        if each.kind != "value"
    ]
    return Panel(
        f"{odd[0]} The model's result for it is not reliable." if odd else said,
        (
            (Passages("Steps", steps, id="steps"), nearest),
            (Bars(f"What each part adds to {what}", "", bars, id="sentences"),),
        ),
        f"{recipe.method_note} To find what a part adds, the model reads it alone.",
        heights=(3, 2),
        warning=" ".join(leaks),
    )
