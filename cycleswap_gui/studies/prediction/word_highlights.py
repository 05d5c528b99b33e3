"""Why a row gets its prediction: its words' effects as marks on its text, and as steps from no text to the prediction."""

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

MOST_STEPS, MOST_MARKS = 6, 8
FAINT = 0.03
"""A word is not marked if its effect is below this share of the strongest word's."""


@dataclass(frozen=True)
class Reasons:
    output: int
    start: float
    """The prediction with no text, and with the usual value in each of `others`."""
    end: float
    texts: list[Explanation]
    others: dict[str, float]
    """What each other column's value adds to the prediction with its usual value."""


def reasons(
    predictor: Predictor, inputs: Inputs, row: int, output: int, progress: Progress, others: bool = True
) -> Reasons:
    model = predictor.model
    varied = model.reads(texts=False) * others
    # The row as it is; with one column usual at a time; and with all of them usual and no text.
    count = len(varied) + 2
    given = {block.column.name: inputs[block.column.name].take(np.full(count, row)) for block in model.blocks}
    labels = []
    for n, source in enumerate(varied, 1):
        column = given[source.name]
        labels.append(f"{source.title}: {value_text(source, column, 0)}")
        column.values[[n, -1]] = usual_value(source)
    for source in model.reads(texts=True):
        given[source.name] = replace(
            given[source.name], values=strings([*given[source.name].values[:-1], ""])
        )
    found = model.predict(given, np.arange(count), progress)
    end, *without, start = (found if found.ndim == 1 else found[:, output]).tolist()
    effects = {label: end - each for label, each in zip(labels, without, strict=True)}
    return Reasons(output, start, end, predictor.explain(inputs, row, output, progress), effects)


def change_text(w: Workspace, change: float) -> str:
    """A change in a prediction, or in a probability."""
    if w.roles.task == "classes":
        return wording.amount(100 * change, "%", 0 if abs(change) >= 0.01 else 1, signed=True)
    decimals = 0 if abs(change) >= 2 else 2 if abs(change) >= 0.01 else None
    return wording.amount(
        float(f"{change:.3g}") if abs(change) >= 1e4 else change, w.roles.unit, decimals, signed=True
    )


def legend(problem: Problem, model: Model, output: int | None = None) -> str:
    """What the marks on a text mean."""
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
    """The strongest words, and those that the model has never seen."""
    strongest = sorted(explanation.words, key=lambda word: -abs(word.effect))[:most]
    least = max(FAINT * abs(strongest[0].effect) if strongest else 0, 0.0005 * (w.roles.task == "classes"))
    shown = {word for word in strongest if abs(word.effect) > least}
    return [
        (word, "unseen" if word not in shown else "up" if word.effect > 0 else "down")
        for word in explanation.words
        if word in shown or word.unseen
    ]


def marked(w: Workspace, explanation: Explanation, caption: str = "", most: int = MOST_MARKS) -> Passage:
    """The whole text, with each marked word's effect after it."""
    found, flat = tones(w, explanation, most), explanation.text.replace("\r", " ").replace("\n", " ")
    return Passage(
        caption,
        flat if flat.strip() else "(no text)",
        tuple((word.start, word.end, tone) for word, tone in found),
        tuple((word.end, change_text(w, word.effect)) for word, tone in found if tone != "unseen"),
    )


def steps(w: Workspace, predictor: Predictor, why: Reasons, title: str, tone: Tone) -> Bars:
    """The strongest reasons first. One more step holds all the rest, so the steps add up for any model."""
    problem, effects, times = predictor.problem, Counter(why.others), Counter[str]()
    for each in why.texts:
        for word in (word for word in each.words if word.effect):
            name = wording.quoted(text.lower(each.text[word.start : word.end]))
            effects.update({name: word.effect})
            times[name] += 1
    strongest = sorted((name for name in effects if effects[name]), key=lambda name: -abs(effects[name]))[
        :MOST_STEPS
    ]
    parts = [(name + f" × {times[name]}" * (times[name] > 1), float(effects[name])) for name in strongest]
    if abs(rest := why.end - why.start - sum(change for _, change in parts)) > 1e-7 * abs(why.end):
        parts.append((tr("all_the_rest"), rest))
    scale = 100 if problem.classes else 1

    def level(id: str, value: float, tone: Tone) -> Bar:
        return Bar(
            tr(id),
            scale * value,
            wording.percent(value) if problem.classes else amount(w, value),
            tone,
        )

    bars = [level("usual_row" if why.others else "with_no_text", why.start, "baseline")]
    for name, change in parts:
        bars.append(
            Bar(
                name,
                scale * change,
                change_text(w, change),
                "up" if change > 0 else "down",
                start=bars[-1].end,
            )
        )
    bars.append(level("this_row" if why.others else "with_this_text", why.end, tone))
    return Bars(title, axis(w, problem, why.output), tuple(bars), id="steps")


def axis(w: Workspace, problem: Problem, output: int) -> str:
    if problem.classes:
        return f"probability of {wording.quoted(problem.classes[output])} (%)"
    return wording.with_unit(problem.target.title, w.roles.unit)
