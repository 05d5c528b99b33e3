"""Why a row gets its prediction: its words' effects as highlights, and as steps from no text to the prediction."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from cycleswap_gui.engine.explaining.word_effects import Explanation, WordEffect
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import strings
from cycleswap_gui.panel import Bar, Bars, Passage, Tone, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.prediction.predicting import Predictor, amount, usual_value, value_text
from cycleswap_gui.workspace import Workspace

MOST_STEPS = 6
MOST_HIGHLIGHTS = 8
FAINT = 0.03
"""A word is not highlighted if its effect is below this share of the strongest word's."""
SMALLEST_PROBABILITY_CHANGE = 0.0005
"""A smaller effect on a probability would be written as 0.0%, so it is not highlighted."""


@dataclass(frozen=True)
class Reasons:
    """What leads from a usual row with no text to one row's prediction."""

    output: int
    """For classes, the class whose probability is explained."""
    start: float
    """The prediction with no text, and with the usual value in each of `others`."""
    end: float
    """The row's own prediction."""
    texts: list[Explanation]
    others: dict[str, float]
    """What each other column's value adds to the prediction with its usual value."""


def reasons(
    predictor: Predictor, inputs: Inputs, row: int, output: int, progress: Progress, others: bool = True
) -> Reasons:
    """Return the effect of each word of a row and, with `others`, of each of its other columns.

    A column's effect is measured against its median or its most common value. The model is asked about copies of
    the row: first as it is, then with one column usual at a time, and last with all of them usual and no text.
    """
    model = predictor.model
    varied = model.reads(texts=False) if others else []
    copy_count = len(varied) + 2
    copies = {
        block.column.name: inputs[block.column.name].take(np.full(copy_count, row)) for block in model.blocks
    }
    labels = []
    for copy, source in enumerate(varied, 1):
        column = copies[source.name]
        labels.append(f"{source.title}: {value_text(source, column, 0)}")
        column.values[[copy, -1]] = usual_value(source)
    for source in model.reads(texts=True):
        column = copies[source.name]
        copies[source.name] = replace(column, values=strings([*column.values[:-1], ""]))

    predicted = model.predict(copies, np.arange(copy_count), progress)
    if predicted.ndim == 2:
        predicted = predicted[:, output]
    end, *with_one_usual, start = predicted.tolist()
    effects = {label: end - value for label, value in zip(labels, with_one_usual, strict=True)}
    return Reasons(output, start, end, predictor.explain(inputs, row, output, progress), effects)


def change_text(w: Workspace, change: float) -> str:
    """Write a change in a prediction, or in a probability, with its sign. A smaller one gets more decimals."""
    size = abs(change)
    if w.roles.task == "classes":
        return wording.amount(100 * change, "%", 0 if size >= 0.01 else 1, signed=True)
    if size >= 10_000:
        return wording.amount(float(f"{change:.3g}"), w.roles.unit, 0, signed=True)
    if size >= 2:
        return wording.amount(change, w.roles.unit, 0, signed=True)
    if size >= 0.01:
        return wording.amount(change, w.roles.unit, 2, signed=True)
    return wording.amount(change, w.roles.unit, signed=True)


def legend(problem: Problem, model: Model, output: int | None = None) -> str:
    """Say what the highlights on a text mean. Without `output`, they are about each row's predicted class."""
    if not problem.classes:
        what = "the prediction"
    elif output is None:
        what = "the probability of the predicted class"
    else:
        what = f"the probability of {wording.quoted(problem.classes[output])}"
    if model.plan.recipe.explained_by_sentence:
        return (
            f"Green parts of the text raise {what}. Pink parts with a wavy line lower it. "
            "To find this, the model reads each part alone."
        )
    return (
        f"Green words raise {what}. Pink words with a wavy line lower it. "
        "Each is compared with the text without that word. "
        "The model has never seen the grey words with a dashed line."
    )


def tones(w: Workspace, explanation: Explanation, most: int) -> list[tuple[WordEffect, Tone]]:
    """Return the words to highlight, in the text's order: the `most` strongest, and those the model has never seen."""
    strongest = sorted(explanation.words, key=lambda word: -abs(word.effect))[:most]
    threshold = FAINT * abs(strongest[0].effect) if strongest else 0.0
    if w.roles.task == "classes":
        threshold = max(threshold, SMALLEST_PROBABILITY_CHANGE)
    strong = {word for word in strongest if abs(word.effect) > threshold}

    highlights: list[tuple[WordEffect, Tone]] = []
    for word in explanation.words:
        if word in strong:
            highlights.append((word, "up" if word.effect > 0 else "down"))
        elif word.unseen:
            highlights.append((word, "unseen"))
    return highlights


def highlighted(
    w: Workspace, explanation: Explanation, caption: str = "", most: int = MOST_HIGHLIGHTS
) -> Passage:
    """Return the whole text, with each highlighted word's effect after it."""
    highlights = tones(w, explanation, most)
    on_one_line = explanation.text.replace("\r", " ").replace("\n", " ")
    return Passage(
        caption,
        on_one_line if on_one_line.strip() else "(no text)",
        tuple((word.start, word.end, tone) for word, tone in highlights),
        tuple((word.end, change_text(w, word.effect)) for word, tone in highlights if tone != "unseen"),
    )


def steps(w: Workspace, predictor: Predictor, why: Reasons, title: str, tone: Tone) -> Bars:
    """Return a waterfall chart from the prediction with no text to the row's own, which gets `tone`.

    Effects add up only for word counts and flags in a linear model. One more step holds the difference, with the
    weaker words, so that the steps add up for any model.
    """
    problem = predictor.problem
    changes = _strongest_effects(why)
    rest = why.end - why.start - sum(change for _, change in changes)
    if abs(rest) > 1e-7 * abs(why.end):  # more than rounding
        changes.append((tr("all_the_rest"), rest))
    scale = 100 if problem.classes else 1

    def level(id: str, value: float, tone: Tone) -> Bar:
        shown = wording.percent(value) if problem.classes else amount(w, value)
        return Bar(tr(id), scale * value, shown, tone)

    bars = [level("usual_row" if why.others else "with_no_text", why.start, "baseline")]
    for name, change in changes:
        direction: Tone = "up" if change > 0 else "down"
        bars.append(Bar(name, scale * change, change_text(w, change), direction, start=bars[-1].end))
    bars.append(level("this_row" if why.others else "with_this_text", why.end, tone))
    return Bars(title, axis(w, problem, why.output), tuple(bars), id="steps")


def _strongest_effects(why: Reasons) -> list[tuple[str, float]]:
    """Return the labels and effects of the strongest words and columns. The uses of a repeated word are added up."""
    effects = dict(why.others)
    uses = Counter[str]()
    for explanation in why.texts:
        for word in explanation.words:
            if word.effect:
                name = wording.quoted(text.lower(explanation.text[word.start : word.end]))
                effects[name] = effects.get(name, 0) + word.effect
                uses[name] += 1
    names = sorted((name for name in effects if effects[name]), key=lambda name: -abs(effects[name]))
    return [
        (f"{name} × {uses[name]}" if uses[name] > 1 else name, float(effects[name]))
        for name in names[:MOST_STEPS]
    ]


def axis(w: Workspace, problem: Problem, output: int) -> str:
    """Return the title of an axis of predictions or, for classes, of the probability of the class `output`."""
    if problem.classes:
        return f"probability of {wording.quoted(problem.classes[output])} (%)"
    return wording.with_unit(problem.target.title, w.roles.unit)
